/* A few eigenvalues of a large operator, by ARPACK. The start is fixed, so the answer does not change from run to run.
 */
#ifndef MXB_LINALG_KRYLOV_H
#define MXB_LINALG_KRYLOV_H

#include "base/memory.h"

typedef struct {
    size_t size; /* at least MXB_LEAST_KRYLOV */
    mxb_status (*apply)(void *context, const double *x, double *y, mxb_error *error);
    void *context;
    const double *start; /* or NULL for a scrambled one */
    double tolerance;    /* on the residual, as a share of the eigenvalue */
    size_t most_products;
} mxb_eigenproblem;

enum { MXB_LEAST_KRYLOV = 8 };

typedef struct {
    bool converged;
    size_t products;
    double value;    /* or its modulus, if it is complex */
    double residual; /* as ARPACK estimates it; only for a symmetric operator */
} mxb_eigenvalue;

/* Of a symmetric operator, by Lanczos's method. */
mxb_status mxb_least_eigenvalue(const mxb_eigenproblem *problem, mxb_eigenvalue *found, mxb_error *error);
/* Of any operator, by Arnoldi's. `vector` may be NULL; it gets the eigenvector, if that is real. */
mxb_status mxb_largest_eigenvalue(const mxb_eigenproblem *problem, mxb_eigenvalue *found, double *vector,
                                  mxb_error *error);

#endif
