#include "kernel/kernel.h"

#include "base/vmath.h"

/* waves[dimension][2 harmonics + 1] */
static void evaluate_waves(const mxb_basis *basis, const double *x, double *waves, double *work, double *features) {
    const size_t width = 2 * basis->harmonics + 1;
    double *sine = work + basis->harmonics;
    for (size_t j = 0; j < basis->dimension; j++) {
        for (size_t k = 0; k < basis->harmonics; k++) {
            work[k] = (double)(k + 1) * basis->frequency * x[j];
        }
        mxb_vsincospi(work, sine, basis->harmonics);
        waves[j * width] = 1;
        for (size_t k = 0; k < basis->harmonics; k++) {
            waves[j * width + 2 * k + 1] = work[k];
            waves[j * width + 2 * k + 2] = sine[k];
        }
    }
    for (size_t i = 0; i < basis->count; i++) {
        features[i] = basis->weight[i];
        for (size_t j = 0; j < basis->dimension; j++) {
            features[i] *= waves[j * width + basis->index[i * basis->dimension + j]];
        }
    }
}

void mxb_monomials(const mxb_basis *basis, const double *x, double *features) {
    for (size_t i = 0; i < basis->count; i++) {
        features[i] = basis->identity ? x[i] : i ? features[basis->parent[i]] * x[basis->index[i]] : 1;
    }
    for (size_t i = 0; i < basis->count; i++) {
        features[i] *= basis->weight[i];
    }
}

mxb_status mxb_basis_evaluate(const mxb_basis *basis, mxb_points points, double *features, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, x, &scratch, basis->dimension);
    MXB_ARRAY(double, waves, &scratch, basis->dimension *(2 * basis->harmonics + 1));
    MXB_ARRAY(double, work, &scratch, 2 * basis->harmonics);
    for (size_t p = 0; p < points.count; p++, features += basis->count) {
        mxb_point_at(points, p, x);
        if (basis->harmonics) {
            evaluate_waves(basis, x, waves, work, features);
        } else {
            mxb_monomials(basis, x, features);
        }
    }
    return MXB_OK;
}
