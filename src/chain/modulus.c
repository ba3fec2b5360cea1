/* The second largest eigenvalue modulus of one class, from its whole block of the matrix. */
#include "chain/parts.h"

#include "linalg/linalg.h"

#include <math.h>

mxb_status mxb_block_modulus(size_t n, double *block, bool balanced, bool closed, double *modulus, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, real, &scratch, n);
    MXB_ARRAY(double, imaginary, &scratch, n);
    for (size_t i = 0; balanced && i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            block[i * n + j] = block[j * n + i] = sqrt(block[i * n + j]) * sqrt(block[j * n + i]);
        }
    }
    MXB_TRY(balanced ? mxb_symmetric_eigenvalues(n, block, real, error)
                     : mxb_eigenvalues(n, block, real, imaginary, error));
    size_t unit = 0;
    for (size_t i = 0; i < n; i++) {
        unit = real[i] > real[unit] ? i : unit;
    }
    *modulus = 0;
    for (size_t i = 0; i < n; i++) {
        *modulus = i == unit && closed ? *modulus : fmax(*modulus, hypot(real[i], imaginary[i]));
    }
    return MXB_OK;
}
