/* Sparse matrices, row by row. */
#ifndef MXB_LINALG_SPARSE_H
#define MXB_LINALG_SPARSE_H

#include "base/memory.h"
#include "base/parallel.h"

/* Row i has the entries start[i] to start[i + 1] - 1, by rising column. The names are those of a chain's moves. */
typedef struct {
    size_t *start; /* [rows + 1] */
    uint32_t *to;  /* mxb_sparse_new leaves room past the end, for loops that look ahead */
    double *chance;
} mxb_sparse;

mxb_status mxb_sparse_new(mxb_arena *arena, size_t rows, size_t entries, mxb_sparse *a, mxb_error *error);
/* The entries that are not 0. */
mxb_status mxb_sparse_of(mxb_arena *arena, size_t rows, size_t columns, const double *dense, mxb_sparse *a,
                         mxb_error *error);
/* Into a matrix of zeros. */
void mxb_sparse_spread(size_t rows, size_t columns, const mxb_sparse *a, double *dense);
/* 0 if there is none. */
double mxb_sparse_entry(const mxb_sparse *a, size_t row, size_t column);
void mxb_sparse_drop_zeros(size_t rows, mxb_sparse *a);
double mxb_sparse_row_sum(const mxb_sparse *a, size_t row);
void mxb_sparse_normalize(size_t rows, mxb_sparse *a);

/* These take square matrices, with n rows. */

mxb_status mxb_sparse_transpose(mxb_arena *arena, size_t n, const mxb_sparse *a, mxb_sparse *flipped, mxb_error *error);
/* factor a + diag(diagonal), without its zeros. */
mxb_status mxb_sparse_add_diagonal(mxb_arena *arena, size_t n, double factor, const mxb_sparse *a,
                                   const double *diagonal, mxb_sparse *sum, mxb_error *error);

/* The rows and the columns in `member`, which rise. `place` has a 0 for each row of a, before and after. */
mxb_status mxb_sparse_block(mxb_arena *arena, const mxb_sparse *a, size_t count, const size_t *member, uint32_t *place,
                            mxb_sparse *block, mxb_error *error);

enum { MXB_SPARSE_BLOCK = 8 };

/* y = a x, where x and y are [n][width], and width is 1 or MXB_SPARSE_BLOCK. The monitor's threads share the rows. */
mxb_status mxb_sparse_multiply(const mxb_monitor *monitor, size_t n, const mxb_sparse *a, size_t width, const double *x,
                               double *y, mxb_error *error);

#endif
