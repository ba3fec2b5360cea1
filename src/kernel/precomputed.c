/* A Gram matrix that the user gives. That it is positive semidefinite is checked when it is factored. */
#include "kernel/kernel.h"

#include "linalg/linalg.h"

#include <math.h>

typedef struct {
    mxb_node *matrix, *file;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, matrix, MXB_ANY), .help = "the rows of the Gram matrix"},
    {MXB_PARAM(settings, file, MXB_ANY), .help = "a file that holds it"},
    {0},
};

mxb_status mxb_precomputed_gram(mxb_arena *arena, const mxb_kernel *kernel, mxb_inputs *inputs, size_t n,
                                const char *const *labels, double **gram, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const settings *config = kernel->config;
    if (!config->matrix && !config->file) {
        return MXB_BAD_AT(kernel->section->place, "kernel.matrix is missing; give the rows, or name a kernel.file");
    }
    mxb_grid grid;
    const mxb_source source = {.section = "kernel", .options = kernel->table_options};
    MXB_TRY(mxb_grid_load(&scratch, inputs, config->matrix, config->file, source, "kernel.matrix", MXB_SQUARE, &grid,
                          error));
    if (grid.matrix.rows != n) {
        return MXB_BAD_AT(mxb_grid_place(&grid, 0),
                          "the kernel's matrix has %zu rows, and the chain has %zu states; "
                          "give one row for each",
                          grid.matrix.rows, n);
    }
    MXB_ARRAY(size_t, row_of, &scratch, n);
    MXB_TRY(mxb_grid_match_names(&grid, labels, row_of, error));
    MXB_NEW(*gram, arena, n * n);
    const double *values = grid.matrix.values;
    const double tolerance = 1e-12 * mxb_largest(n * n, values);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            const double there = values[row_of[i] * n + row_of[j]];
            const double back = values[row_of[j] * n + row_of[i]];
            if (fabs(there - back) > tolerance) {
                return MXB_BAD_AT(mxb_grid_place(&grid, row_of[i]),
                                  "column %zu has %.15g, and its mirror image has "
                                  "%.15g; a kernel's matrix must be symmetric",
                                  row_of[j] + 1, there, back);
            }
            (*gram)[i * n + j] = kernel->scale * (there + back) / 2;
        }
    }
    return MXB_OK;
}

const mxb_kernel_type mxb_kernel_precomputed = {
    .name = "precomputed", .params = params, .config_size = sizeof(settings)};
