/* Inputs that are not text: NumPy's .npy files, and what a program hands over in memory.
 *
 * The latter are packed into bytes, so that a results file can carry them as it does any input. After the mark come
 * five 64-bit numbers: the kind, the rows, the columns, the values and the texts. Then come the values, as doubles; for
 * a sparse kind the 32-bit row and column of each; and the texts, each ended by a NUL. Numbers are little-endian. */
#ifndef MXB_TABLE_ARRAY_H
#define MXB_TABLE_ARRAY_H

#include "table/inputs.h"

typedef enum {
    MXB_DENSE_ARRAY,
    MXB_SPARSE_ARRAY,
    MXB_UNDIRECTED_GRAPH,
    MXB_DIRECTED_GRAPH,
    MXB_TABLE_ARRAY
} mxb_array_kind;

typedef struct {
    mxb_array_kind kind;
    size_t rows, columns;
    size_t count, texts;
    const double *value;   /* [count]; row-major unless the kind is sparse */
    const uint32_t *place; /* [count][2], if it is */
    /* The rows' labels, if any. A graph has the name of its weights after them, which may be empty. A table has
     * instead, for each column, 'n' for numbers or 't' for texts, followed by its heading; and then the cells of each
     * column of texts. */
    const char *const *text;
} mxb_array_input;

static inline bool mxb_array_is_sparse(const mxb_array_input *array) {
    return array->kind != MXB_DENSE_ARRAY && array->kind != MXB_TABLE_ARRAY;
}

bool mxb_is_array(const mxb_input *input);
/* The array may point into the input's bytes. */
mxb_status mxb_array_unpack(mxb_arena *arena, const mxb_input *input, mxb_array_input *array, mxb_error *error);
void mxb_array_pack(mxb_text *bytes, const mxb_array_input *array);

/* ---- npy.c ---- */

bool mxb_is_npy(const mxb_input *input);
/* A vector is one column, and the matrices of a three-dimensional array lie one under another. */
mxb_status mxb_npy_read(mxb_arena *arena, const mxb_input *input, mxb_array_input *array, mxb_error *error);

#endif
