/* A kernel that a program supplies through the library. */
#include "kernel/kernel.h"

static void custom_row(const mxb_kernel *kernel, const double *x, mxb_points points, double *out) {
    const mxb_custom_kernel *custom = kernel->config;
    double y[MXB_MOST_CUSTOM_DIMENSIONS];
    for (size_t i = 0; i < points.count; i++) {
        mxb_point_at(points, i, y);
        out[i] = custom->value(x, y, points.dimension, custom->user);
    }
}

static double custom_diagonal(const mxb_kernel *kernel, double radius2) {
    (void)radius2;
    return ((const mxb_custom_kernel *)kernel->config)->largest_diagonal;
}

const mxb_kernel_type mxb_kernel_custom = {
    .name = "custom", .config_size = sizeof(mxb_custom_kernel), .row = custom_row, .diagonal = custom_diagonal};
