/* A kernel on a finite chain's states, factored. One serves all the cases with the same points and kernel. */
#ifndef MXB_MODEL_FINITE_GRAM_H
#define MXB_MODEL_FINITE_GRAM_H

#include "model/regression/data.h"
#include "problem/problem.h"

typedef struct {
    const mxb_kernel *kernel;
    const mxb_data *data;
    const mxb_chain *chain; /* the diffusion kernel's graph */
    double *given;          /* the precomputed kernel's matrix */

    size_t states;
    size_t exact_rank; /* of the kernel's own features, if it has them */
    size_t most_rank;  /* of a factor that is made with no matrix; 0 if none is to be tried */
    size_t rank;       /* 0 if the chain is large, and the kernel has no short factor */
    double *features;  /* [states][rank]: their inner products are K, but for `residual` */
    double residual;   /* the largest entry of K that the features miss; 0 if they are exact */
    bool whole;        /* no direction of the K_x is lost in rounding, so the least eigenvalue can be trusted */
    double *diagonal, largest_diagonal;
    size_t *twin; /* the first state with the same K_x */

    double conditioning; /* C_K sqrt(trace K^-1), if K on the distinct points is well conditioned; else 0 */

    /* Only then, and with a whole matrix: a function's values determine its norm. */
    size_t stride;
    double *matrix; /* [states][stride] */
    size_t *pivot;  /* [rank]: the distinct points */
    double *whiten; /* [rank][stride], upper triangular: the values at the pivots, times this, are the features */
} mxb_gram;

/* Decides quickly how it will be factored, and refuses a kernel that cannot be used on so many states. */
mxb_status mxb_gram_plan(mxb_gram *gram, mxb_error *error);
size_t mxb_distinct_points(const mxb_gram *gram);
double mxb_gram_bytes(const mxb_gram *gram);
mxb_status mxb_gram_build(mxb_arena *arena, mxb_gram *gram, const mxb_monitor *monitor, mxb_error *error);

/* The features turned so that the covariance operator T is diagonal. One serves all cases with this Gram matrix and
 * stationary law. */
typedef struct {
    size_t stride;
    double *singular; /* [rank], falling: T has their squares on its diagonal */
    double *left;     /* [states][rank]: T's eigenfunctions, times sqrt(pi) */
    double *rows;     /* [states][stride] */
} mxb_spectrum;

/* Small problems always get a spectrum, and large well-conditioned ones only on demand. */
bool mxb_spectrum_is_due(const mxb_gram *gram, bool demanded);
mxb_status mxb_spectrum_build(mxb_arena *arena, const mxb_gram *gram, const double *stationary,
                              const mxb_monitor *monitor, mxb_spectrum *spectrum, mxb_error *error);

#endif
