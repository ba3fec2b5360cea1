#include "kernel/low_rank.h"

#include "linalg/linalg.h"

#include <math.h>

enum { TILE = 4096, SAMPLED_FOR_EACH_RANK = 3 };

typedef struct {
    const mxb_kernel *kernel;
    mxb_points points;
    mxb_low_rank *factor;
    double *left;    /* the diagonal of what is not yet factored */
    double *x, *row; /* the pivot's point, and its row of the factor so far */
    double root;     /* of what is left there */
} factoring;

static mxb_status add_to_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    (void)monitor;
    (void)error;
    const factoring *f = context;
    const size_t n = f->points.count;
    const size_t rank = f->factor->rank;
    const mxb_points some = {f->points.values + tile * TILE, MXB_MIN(TILE, n - tile * TILE), f->points.dimension,
                             f->points.stride};
    double *columns = f->factor->columns + tile * TILE;
    double *column = columns + rank * n;
    double known[TILE] = {0};
    mxb_kernel_row(f->kernel, f->x, some, column);
    if (rank) {
        mxb_gemv(some.count, rank, mxb_flipped(columns, n), f->row, known);
    }
    for (size_t i = 0; i < some.count; i++) {
        column[i] = (column[i] - known[i]) / f->root;
        f->left[tile * TILE + i] -= column[i] * column[i];
    }
    return MXB_OK;
}

static size_t largest_at(size_t n, const double *values) {
    size_t at = 0;
    for (size_t i = 1; i < n; i++) {
        at = values[i] > values[at] ? i : at;
    }
    return at;
}

/* What is left is positive semidefinite, so none of its entries passes the largest on its diagonal. */
mxb_status mxb_low_rank_factor(mxb_arena *arena, const mxb_kernel *kernel, mxb_points points, size_t most_rank,
                               const mxb_monitor *monitor, mxb_low_rank *factor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = points.count;
    const mxb_monitor silent = {.threads = monitor->threads};
    factoring f = {kernel, points, factor};
    *factor = (mxb_low_rank){0};
    MXB_NEW(factor->columns, arena, n * most_rank);
    MXB_NEW(factor->diagonal, arena, n);
    MXB_NEW(f.left, &scratch, n);
    MXB_NEW(f.x, &scratch, points.dimension);
    MXB_NEW(f.row, &scratch, most_rank);
    for (size_t i = 0; i < n; i++) {
        mxb_point_at(points, i, f.x);
        mxb_kernel_row(kernel, f.x, (mxb_points){f.x, 1, points.dimension, 1}, &f.left[i]);
        factor->diagonal[i] = f.left[i];
    }
    const double largest = mxb_largest(n, f.left);
    for (size_t pivot = largest_at(n, f.left); factor->rank < most_rank && f.left[pivot] > MXB_FULL_RESIDUAL * largest;
         pivot = largest_at(n, f.left)) {
        mxb_point_at(points, pivot, f.x);
        mxb_point_at((mxb_points){factor->columns, n, factor->rank, n}, pivot, f.row);
        f.root = sqrt(f.left[pivot]);
        MXB_TRY(mxb_parallel_for(&silent, "", (n + TILE - 1) / TILE, add_to_tile, &f, error));
        MXB_TRY(mxb_tick(monitor, "factoring the kernel", pow((double)++factor->rank, 2), pow((double)most_rank, 2),
                         error));
    }
    factor->residual = largest > 0 ? mxb_largest(n, f.left) / largest : 0;
    return MXB_OK;
}

mxb_status mxb_low_rank_forecast(const mxb_kernel *kernel, mxb_points points, size_t most_rank, double *residual,
                                 mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t count = MXB_MIN(points.count, SAMPLED_FOR_EACH_RANK * most_rank);
    MXB_ARRAY(double, sample, &scratch, count *points.dimension);
    for (size_t at = 0; at < count * points.dimension; at++) {
        const double share = fmod((double)(at % count) * 0.6180339887498949, 1); /* evenly, and with no period */
        sample[at] = points.values[at / count * points.stride + (size_t)(share * (double)points.count)];
    }
    mxb_low_rank factor;
    MXB_TRY(mxb_low_rank_factor(&scratch, kernel, (mxb_points){sample, count, points.dimension, count}, most_rank,
                                &(mxb_monitor){.threads = 1}, &factor, error));
    *residual = factor.residual;
    return MXB_OK;
}
