/* The second largest eigenvalue modulus, and the right gap.
 *
 * The matrix is block triangular by classes, so each class is solved alone, which keeps repeated eigenvalues of
 * transient states well conditioned. A class in detailed balance is made symmetric first. A gap near rounding is read
 * from a high power of the matrix, where it is wide. */
#include "chain/parts.h"

#include "linalg/linalg.h"

#include <math.h>

enum { ALWAYS_RIGHT_GAP = 256 }; /* states */

static const double STIFF_T_MIX = 1e5;

/* The largest modulus in one class, without the eigenvalue 1 of the closed class. */
static mxb_status class_modulus(const mxb_chain *chain, const double *matrix, size_t which, double *modulus,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(size_t, member, &scratch, chain->states);
    MXB_ARRAY(double, weights, &scratch, chain->states);
    const size_t n = mxb_class_members(chain, &chain->classes, which, member);
    MXB_ARRAY(double, block, &scratch, n *n);
    double defect = 0;
    MXB_TRY(mxb_balance_class(chain->states, &chain->moves, &chain->classes, which, weights, &defect, error));
    for (size_t at = 0; at < n * n; at++) {
        block[at] = mxb_chain_entry(chain, matrix, member[at / n], member[at % n]);
    }
    return mxb_block_modulus(n, block, defect <= 1e-9, which == chain->classes.closed, modulus, error);
}

/* The eigenvalues of a circulant matrix are the Fourier coefficients of its first row. */
static mxb_status circulant_modulus(size_t n, const double *row, double *modulus, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, wave, &scratch, 2 * n);
    for (size_t j = 0; j < n; j++) {
        wave[2 * j] = cos(2 * M_PI * (double)j / (double)n);
        wave[2 * j + 1] = sin(2 * M_PI * (double)j / (double)n);
    }
    *modulus = 0;
    for (size_t k = 1; 2 * k <= n; k++) {
        double real = 0;
        double imaginary = 0;
        for (size_t j = 0, phase = 0; j < n; j++, phase = phase + k < n ? phase + k : phase + k - n) {
            real += row[j] * wave[2 * phase];
            imaginary += row[j] * wave[2 * phase + 1];
        }
        *modulus = fmax(*modulus, hypot(real, imaginary));
    }
    return MXB_OK;
}

static mxb_status second_modulus(const mxb_chain *chain, const double *matrix, const mxb_monitor *monitor,
                                 double *largest, mxb_error *error) {
    if (chain->circulant) {
        return circulant_modulus(chain->states, matrix, largest, error);
    }
    *largest = 0;
    for (size_t which = 0; which < chain->classes.count; which++) {
        double modulus = 0;
        MXB_TRY(mxb_tick(monitor, "finding eigenvalues", 0, 0, error));
        MXB_TRY(class_modulus(chain, matrix, which, &modulus, error));
        *largest = fmax(*largest, modulus);
    }
    return MXB_OK;
}

/* The second eigenvalue of the Laplacian of the stationary flows, which is I - (P + P*) / 2 made symmetric. */
static mxb_status find_right_gap(mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(size_t, member, &scratch, chain->states);
    const size_t n = mxb_class_members(chain, &chain->classes, chain->classes.closed, member);
    MXB_ARRAY(double, laplacian, &scratch, n *n);
    MXB_ARRAY(double, values, &scratch, n);
    double size = 0;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            const double chance = i == j ? 0 : mxb_sparse_entry(&chain->moves, member[i], member[j]);
            const double flow = chance * sqrt(chain->stationary[member[i]]) / sqrt(chain->stationary[member[j]]);
            laplacian[i * n + i] += chance;
            laplacian[i * n + j] -= flow / 2;
            laplacian[j * n + i] -= flow / 2;
        }
        size = fmax(size, laplacian[i * n + i]);
    }
    if (n == 1 || !(mxb_largest(n * n, laplacian) <= 2)) { /* a mass may have underflowed */
        chain->right_gap = n == 1 ? 1 : NAN;
        return MXB_OK;
    }
    MXB_TRY(mxb_symmetric_eigenvalues(n, laplacian, values, error));
    chain->right_gap = values[1] > 1e-8 * size ? values[1] : NAN;
    return MXB_OK;
}

mxb_status mxb_chain_spectrum(mxb_chain *chain, bool wants_right_gap, const mxb_monitor *monitor, mxb_error *error) {
    if (!chain->states || !isnan(chain->slem)) {
        return MXB_OK;
    }
    const bool gets_right_gap = chain->states <= ALWAYS_RIGHT_GAP || (wants_right_gap && !mxb_chain_is_large(chain));
    MXB_TRY(gets_right_gap ? find_right_gap(chain, error) : MXB_OK);
    const double t_mix = chain->mixing.low;
    double modulus = chain->mixing.memoryless ? 0 : 1;
    double exponent = mxb_walk_takes_variants(chain) ? 1 / (double)chain->thin : 1;
    if (!chain->mixing.memoryless && isfinite(t_mix)) {
        MXB_TRY(chain->matrix ? second_modulus(chain, chain->matrix, monitor, &modulus, error)
                              : mxb_sparse_modulus(chain, monitor, &modulus, error));
        if (chain->matrix && t_mix > STIFF_T_MIX && modulus > 1 - 1 / STIFF_T_MIX) {
            MXB_SCRATCH(scratch);
            MXB_ARRAY(double, power, &scratch, mxb_matrix_size(chain));
            exponent = exp2(floor(log2(t_mix / 16)));
            MXB_TRY(mxb_matrix_power(chain, chain->matrix, exponent, monitor, power, error));
            MXB_TRY(second_modulus(chain, power, monitor, &modulus, error));
        }
    }
    if (chain->mixing.bounded && modulus > 1 - 1e-8) { /* the gap has lost its digits */
        return MXB_OK;
    }
    const double logarithm = log(modulus > 1 ? 1 : modulus) / exponent;
    chain->slem = exp(logarithm);
    chain->gap = fabs(expm1(logarithm));
    return MXB_OK;
}
