/* The list of the variables that results hold: the rows of variable_rows.h, and then the constants. */
#ifndef MXB_RESULTS_VARIABLES_H
#define MXB_RESULTS_VARIABLES_H

#include "results/results.h"

typedef enum {
    MXB_REALS,
    MXB_COUNTS, /* 64-bit integers in the file */
    MXB_VERDICTS,
    MXB_FLAGS, /* small integers, 0 at first */
    MXB_TEXTS,
    MXB_BYTE_BLOBS, /* an mxb_text each; in the file, end to end, with their ends in <name>_end */
    MXB_RANGE_BLOBS /* an mxb_ranges each, stored in the same way */
} mxb_variable_type;

typedef enum { MXB_REQUIRED, MXB_OPTIONAL /* older files lack it */, MXB_WITH_TAILS } mxb_presence;

typedef struct {
    const char *path; /* with its group, if it is not in the root */
    const char *meaning;
    size_t offset; /* of its pointer in mxb_results */
    mxb_variable_type type;
    mxb_dim dim[5];
    mxb_presence presence;
    const mxb_named_constant *constant; /* in place of `offset`, if it is one */
} mxb_variable;

size_t mxb_variable_count(const mxb_results *r);
mxb_variable mxb_variable_at(const mxb_results *r, size_t index);
size_t mxb_variable_rank(const mxb_variable *variable);
bool mxb_variable_has(const mxb_variable *variable, mxb_dim dim);
size_t mxb_variable_item_size(const mxb_variable *variable);
/* As a double, which cannot overflow. */
double mxb_variable_length(const mxb_variable *variable, const size_t size[MXB_DIMS]);
mxb_status mxb_variable_allocate(mxb_results *results, const mxb_variable *variable, mxb_error *error);
/* Marks entries as absent. */
void mxb_variable_blank(mxb_results *results, const mxb_variable *variable, size_t first, size_t count);

/* Whether the variable has a place in the file of these results. */
static inline bool mxb_variable_is_stored(const mxb_results *r, const mxb_variable *variable) {
    return mxb_variable_length(variable, r->size) > 0 && !(variable->constant && variable->constant->absent) &&
           (variable->presence != MXB_WITH_TAILS || mxb_has_tails(r));
}

static inline void *mxb_variable_data(const mxb_results *results, const mxb_variable *variable) {
    if (variable->constant) {
        return variable->constant->values;
    }
    return *(void *const *)(const void *)((const char *)results + variable->offset);
}

/* The name of a root dimension, which is also that of its coordinate. */
const char *mxb_dim_name(mxb_dim dim);

typedef struct {
    const char *name;
    size_t offset;
    mxb_variable_type type;
    bool optional;
} mxb_attribute;

extern const mxb_attribute mxb_attributes[];

#define MXB_VERDICT_WORDS "not_applicable holds undecided refuted holds_estimated"

/* ---- access.c ---- */

/* It holds numbers if all of the key's values are, and else text. It has no data of its own. */
mxb_variable mxb_swept_variable(const mxb_results *r, size_t axis);

/* ---- constants.c ---- */

/* The constants of a file that does not list its own. Spaces part the names. */
extern const char mxb_released_constants[];

mxb_status mxb_constants_allocate(mxb_results *r, mxb_error *error);
/* Marks the named constants as present, and adds those that no fact names. */
mxb_status mxb_constants_hold(mxb_results *r, const char *names, mxb_error *error);

/* ---- hdf5_write.c, hdf5_read.c ---- */

mxb_status mxb_image_write(const mxb_results *results, mxb_text *image, mxb_error *error);
mxb_status mxb_image_read(const char *path, const void *image, size_t length, mxb_results *results, mxb_error *error);
/* The format's version as the image states it, or 0. It reads only what HDF5 itself has checksums for. */
long mxb_image_version(const void *image, size_t length);

#endif
