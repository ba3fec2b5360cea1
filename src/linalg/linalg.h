/* Dense linear algebra on row-major matrices. BLAS always runs on one thread, so its bits never depend on a team. */
#ifndef MXB_LINALG_LINALG_H
#define MXB_LINALG_LINALG_H

#include "base/memory.h"
#include "base/parallel.h"

/* Holds OpenBLAS to one thread, from here to the end of the enclosing scope. */
#define MXB_SERIAL_BLAS() __attribute__((cleanup(mxb_blas_leave), unused)) const int blas_team_ = mxb_blas_enter()

int mxb_blas_enter(void);
void mxb_blas_leave(const int *team);
const char *mxb_blas_core(void);
/* OpenBLAS hangs if it cannot map a buffer for each thread, so a tight address-space limit is refused here. */
mxb_status mxb_blas_require_buffers(int threads, mxb_error *error);

double mxb_dot(size_t n, const double *x, const double *y);
double mxb_norm(size_t n, const double *x);
double mxb_largest(size_t n, const double *x); /* in absolute value */
void mxb_axpy(size_t n, double a, const double *x, double *y);
void mxb_scale(size_t n, double a, double *x);

/* Divides each row by its sum. */
void mxb_normalize_rows(size_t rows, size_t columns, double *a);

/* A matrix as an operand: `stride` apart from row to row, and used transposed if `flip`. */
typedef struct {
    const double *values;
    size_t stride;
    bool flip;
} mxb_operand;

static inline mxb_operand mxb_plain(const double *values, size_t stride) {
    return (mxb_operand){values, stride, false};
}

static inline mxb_operand mxb_flipped(const double *values, size_t stride) {
    return (mxb_operand){values, stride, true};
}

/* y[m] = a[m x n] x[n] */
void mxb_gemv(size_t m, size_t n, mxb_operand a, const double *x, double *y);
/* c[m x n] = a[m x k] b[k x n] + keep c */
void mxb_gemm(size_t m, size_t n, size_t k, mxb_operand a, mxb_operand b, double keep, double *c, size_t c_stride);
/* c = a b, in fixed tiles of rows shared among the monitor's threads. */
mxb_status mxb_multiply(const mxb_monitor *monitor, const char *stage, size_t m, size_t n, size_t k, mxb_operand a,
                        mxb_operand b, double *c, mxb_error *error);

/* The functions below overwrite `a`. */

/* Pivoted Cholesky of a symmetric matrix, until no diagonal entry above `tolerance` is left. Afterwards
 * a[i][j] for j <= min(i, rank - 1) is the factor's row for the original row pivot[i]. */
mxb_status mxb_pivoted_cholesky(size_t n, double *a, double tolerance, size_t *pivot, size_t *rank, mxb_error *error);
/* Inverts the lower triangle of the leading n x n block. */
void mxb_invert_lower(size_t n, double *a, size_t stride);
/* b = a^-1 b, for a matrix that is known to be regular. */
mxb_status mxb_solve(size_t n, double *a, double *b, mxb_error *error);
/* b = a^-1 b for a symmetric positive definite matrix; *solved is false if it is not one. */
void mxb_solve_definite(size_t n, double *a, double *b, bool *solved);
/* Ascending. */
mxb_status mxb_symmetric_eigenvalues(size_t n, double *a, double *values, mxb_error *error);
mxb_status mxb_eigenvalues(size_t n, double *a, double *real, double *imaginary, mxb_error *error);
/* The p with a' p + p a = I, in the orthonormal basis of a's Schur form; so it has the true eigenvalues. *stable is
 * false, and p is not made, unless every eigenvalue of a has a positive real part. */
mxb_status mxb_lyapunov(size_t n, double *a, double *p, bool *stable, mxb_error *error);
/* a[m x n] = u[m x n] diag(s) vt[n x n], for m >= n, with s descending. u and vt may both be NULL. */
mxb_status mxb_svd(size_t m, size_t n, double *a, double *s, double *u, double *vt, mxb_error *error);
/* The same with u and vt, for m far above n: by tiles of rows, which the monitor's threads share. */
mxb_status mxb_tall_svd(const mxb_monitor *monitor, const char *stage, size_t m, size_t n, double *a, double *s,
                        double *u, double *vt, mxb_error *error);

#endif
