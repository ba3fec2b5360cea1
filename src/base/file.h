/* Whole files: read at once, and replaced so that no reader ever sees half of one. */
#ifndef MXB_BASE_FILE_H
#define MXB_BASE_FILE_H

#include "base/parallel.h"
#include "base/text.h"

/* A gzipped file is unpacked, and the limit holds for the unpacked bytes too. A fault is reported at `named_at`, the
 * place that named the file, which may be empty. `monitor` may be NULL. */
mxb_status mxb_read_file(const char *path, mxb_place named_at, size_t most_bytes, const mxb_monitor *monitor,
                         mxb_text *bytes, mxb_error *error);
/* Reads up to `size` bytes from the start of a file. Returns an errno value. */
int mxb_read_head(const char *path, char *head, size_t size, size_t *count);
/* Writes beside the file, syncs, and renames. On failure the old file is untouched. A symbolic link stays one, even if
 * it points to nothing yet, and a stream is written to. */
mxb_status mxb_replace_file(const char *path, const void *bytes, size_t count, mxb_error *error);
bool mxb_file_exists(const char *path);
/* A pipe, a terminal, /dev/null, or a descriptor of this process such as /dev/stdout, wherever that leads. */
bool mxb_is_stream(const char *path);
bool mxb_same_file(const char *a, const char *b);
const char *mxb_base_name(const char *path);
/* Whether the name ends with an extension such as ".mtx", in any letter case and perhaps before ".gz". */
bool mxb_has_extension(const char *path, const char *extension);

/* The sole right to write a path, held through a hidden lock file beside it. */
typedef struct {
    int descriptor;
    mxb_text path;
} mxb_file_lock;

#define MXB_FILE_LOCK(name) __attribute__((cleanup(mxb_unlock_file))) mxb_file_lock name = {.descriptor = -1}

/* Also proves that the folder can be written, and clears what a killed writer left. Where the file system has no
 * locks, or only locks that are local to a node, two writers may go on, since replacing a file is safe in itself. */
mxb_status mxb_lock_file(const char *path, mxb_file_lock *lock, mxb_error *error);
void mxb_unlock_file(mxb_file_lock *lock);

#endif
