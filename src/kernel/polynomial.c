/* Kernels of the inner product: linear, and (x.y + offset)^degree. */
#include "kernel/kernel.h"

#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

typedef struct {
    double offset;
    uint64_t degree;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, offset, MXB_NONNEGATIVE), .fallback = "1", .help = "what is added to x.y"},
    {MXB_PARAM(settings, degree, MXB_WHOLE), .least = 1, .most = 30, .fallback = "2", .help = "the power"},
    {0},
};

static void linear_row(const mxb_kernel *kernel, const double *x, mxb_points points, double *out) {
    (void)kernel;
    memset(out, 0, points.count * sizeof *out);
    for (size_t j = 0; j < points.dimension; j++) {
        mxb_axpy(points.count, x[j], points.values + j * points.stride, out);
    }
}

static double linear_diagonal(const mxb_kernel *kernel, double radius2) {
    (void)kernel;
    return radius2;
}

static mxb_status linear_expand(mxb_arena *arena, const mxb_kernel *kernel, mxb_domain domain, mxb_basis *basis,
                                mxb_error *error) {
    (void)kernel;
    if (domain.dimension <= domain.most) {
        MXB_NEW(basis->weight, arena, domain.dimension);
        basis->identity = true;
        for (; basis->count < domain.dimension; basis->count++) {
            basis->weight[basis->count] = 1;
        }
    }
    return MXB_OK;
}

static double polynomial_of(const mxb_kernel *kernel, double product) {
    const settings *config = kernel->config;
    double power = 1;
    for (uint64_t k = 0; k < config->degree; k++) {
        power *= product + config->offset;
    }
    return power;
}

static void polynomial_row(const mxb_kernel *kernel, const double *x, mxb_points points, double *out) {
    linear_row(kernel, x, points, out);
    for (size_t i = 0; i < points.count; i++) {
        out[i] = polynomial_of(kernel, out[i]);
    }
}

/* The multinomial theorem. Each monomial is its parent times a coordinate no earlier than the parent's last. */
static mxb_status polynomial_expand(mxb_arena *arena, const mxb_kernel *kernel, mxb_domain domain, mxb_basis *basis,
                                    mxb_error *error) {
    const settings *config = kernel->config;
    double monomials = 1;
    for (uint64_t k = 1; k <= config->degree; k++) {
        monomials = monomials * (double)(domain.dimension + k) / (double)k;
    }
    if (monomials > (double)domain.most) {
        return MXB_OK;
    }
    const size_t count = (size_t)round(monomials);
    MXB_NEW(basis->weight, arena, count);
    MXB_NEW(basis->index, arena, count);
    MXB_NEW(basis->parent, arena, count);
    MXB_ARRAY(uint32_t, degree, arena, count);
    MXB_ARRAY(uint32_t, repeats, arena, count); /* the power of its last coordinate */
    basis->weight[basis->count++] = 1;
    for (uint32_t parent = 0; parent < basis->count && degree[parent] < config->degree; parent++) {
        for (uint32_t j = basis->index[parent]; j < domain.dimension; j++) {
            const size_t i = basis->count++;
            basis->parent[i] = parent;
            basis->index[i] = j;
            degree[i] = degree[parent] + 1;
            repeats[i] = j == basis->index[parent] ? repeats[parent] + 1 : 1;
            basis->weight[i] = basis->weight[parent] * (double)(config->degree - degree[parent]) / repeats[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        basis->weight[i] = sqrt(basis->weight[i] * pow(config->offset, (double)(config->degree - degree[i])));
    }
    return MXB_OK;
}

const mxb_kernel_type mxb_kernel_linear = {
    .name = "linear", .row = linear_row, .diagonal = linear_diagonal, .expand = linear_expand};
const mxb_kernel_type mxb_kernel_polynomial = {.name = "polynomial",
                                               .params = params,
                                               .config_size = sizeof(settings),
                                               .row = polynomial_row,
                                               .diagonal = polynomial_of,
                                               .expand = polynomial_expand};
