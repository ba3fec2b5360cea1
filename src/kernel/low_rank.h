/* A pivoted Cholesky factor of a kernel on many points, with no matrix. It costs points times rank^2. */
#ifndef MXB_KERNEL_LOW_RANK_H
#define MXB_KERNEL_LOW_RANK_H

#include "kernel/kernel.h"

typedef struct {
    size_t rank;
    double *columns;  /* [rank][points] */
    double *diagonal; /* of K */
    double residual;  /* the most that the factor misses of any entry, as a share of the largest */
} mxb_low_rank;

/* What a factor that has gone on to rounding leaves. */
#define MXB_FULL_RESIDUAL 1e-14

/* It stops there, or at that rank. */
mxb_status mxb_low_rank_factor(mxb_arena *arena, const mxb_kernel *kernel, mxb_points points, size_t most_rank,
                               const mxb_monitor *monitor, mxb_low_rank *factor, mxb_error *error);
/* The residual at that rank on a sample of the points. It is quick, and that on all of them is seldom less. */
mxb_status mxb_low_rank_forecast(const mxb_kernel *kernel, mxb_points points, size_t most_rank, double *residual,
                                 mxb_error *error);

#endif
