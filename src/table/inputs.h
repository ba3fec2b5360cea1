/* The files that a study names. Each is read once and kept, so that a results file can carry them. Of a large one
 * that carries only a digest and the path. */
#ifndef MXB_TABLE_INPUTS_H
#define MXB_TABLE_INPUTS_H

#include "base/node.h"
#include "base/parallel.h"

typedef struct mxb_inputs mxb_inputs;

typedef struct {
    const char *name; /* as the study writes it */
    const char *path; /* where it was found, for messages */
    const char *bytes;
    size_t length;
    mxb_inputs *owner;  /* takes the warnings about it; may be NULL */
    const char *digest; /* of one that is too large for a results file; else NULL. Then `bytes` may be NULL too */
} mxb_input;

struct mxb_inputs {
    mxb_arena *arena;
    const char *folder;      /* empty or ending in '/'; NULL if nothing may be read from disk */
    const mxb_inputs *given; /* in memory, and taken before any file of the same name; may be NULL */
    size_t count, capacity;
    mxb_input *input;
    bool bare; /* a chain's file is being described by itself, so there is no study whose defaults must be kept */
    size_t warnings, warning_capacity;
    const char **warning;       /* each is different */
    const mxb_monitor *monitor; /* while the files are being read; or NULL */
};

/* The origin of nodes that were set outside the study's file. */
#define MXB_SET_ORIGIN "--set"

/* `name` is the node that names the file. */
mxb_status mxb_inputs_get(mxb_inputs *inputs, const mxb_node *name, mxb_input *input, mxb_error *error);
/* Keeps the pointers, not copies. An input with no bytes is read from its path when it is asked for. */
mxb_status mxb_inputs_add(mxb_inputs *inputs, mxb_input input, mxb_error *error);

/* Gives the input a copy of the bytes, and a digest if it needs one. */
mxb_status mxb_input_keep(mxb_inputs *inputs, const mxb_text *bytes, mxb_input *input, mxb_error *error);
/* The length and two checksums. */
mxb_word mxb_input_digest(const mxb_input *input);

/* For each turn of a long loop over a file's rows. Now and then it shows progress, and lets the user cancel. */
static inline mxb_status mxb_input_tick(const mxb_input *input, const char *stage, size_t done, size_t total,
                                        mxb_error *error) {
    const bool due = done % 65536 == 65535 && input->owner && input->owner->monitor;
    return due ? mxb_tick(input->owner->monitor, stage, (double)done, (double)total, error) : MXB_OK;
}

/* Keeps a warning about a line of the file, or about all of it if `line` is 0. It fails only for lack of memory. */
mxb_status mxb_warn(const mxb_input *input, size_t line, mxb_error *error, const char *format, ...) MXB_PRINTF(4, 5);
/* For a default that is likely to misread the file. A study keeps it, with a warning; a bare file is refused. */
mxb_status mxb_doubt(const mxb_input *input, size_t line, mxb_error *error, const char *format, ...) MXB_PRINTF(4, 5);

#endif
