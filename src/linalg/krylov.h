/* A few eigenvalues of a large operator. The start is fixed, so the answer does not change from run to run. */
#ifndef MXB_LINALG_KRYLOV_H
#define MXB_LINALG_KRYLOV_H

#include "base/memory.h"

typedef struct {
    size_t size; /* at least MXB_LEAST_KRYLOV */
    mxb_status (*apply)(void *context, const double *x, double *y, mxb_error *error);
    void *context;
    const double *start; /* or NULL for a scrambled one */
    double tolerance;    /* as a share of the eigenvalue */
    size_t most_products;
} mxb_eigenproblem;

enum { MXB_LEAST_KRYLOV = 8 };

typedef struct {
    bool converged;
    size_t products;
    double modulus;
} mxb_eigenvalue;

/* By ARPACK's Arnoldi iteration. `vector` may be NULL; it gets the eigenvector, if that is real. */
mxb_status mxb_largest_eigenvalue(const mxb_eigenproblem *problem, mxb_eigenvalue *found, double *vector,
                                  mxb_error *error);
/* Entries that pass for independent and uniform on (-1/2, 1/2). */
void mxb_scrambled_start(size_t size, double *start);

/* ---- lanczos.c ---- */

typedef struct {
    size_t products;
    double low, high;
} mxb_enclosure;

/* Encloses the least eigenvalue of a symmetric operator whose spectrum lies in [0, 1], but for rounding. It stops when
 * the two ends are within the tolerance, when `high` is below `negligible`, or when the products are spent. `low` is
 * wrong for less than a share 1e-6 of all starts, whatever the operator. */
mxb_status mxb_enclose_least_eigenvalue(const mxb_eigenproblem *problem, double negligible, mxb_enclosure *found,
                                        mxb_error *error);

#endif
