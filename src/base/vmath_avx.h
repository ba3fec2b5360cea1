/* The four-wide halves of vmath.h. Each does as many whole fours as there are, and returns how many values that is. */
#ifndef MXB_BASE_VMATH_AVX_H
#define MXB_BASE_VMATH_AVX_H

#include <stddef.h>

size_t mxb_avx_exp(double *x, size_t count);
size_t mxb_avx_log(double *x, size_t count);
size_t mxb_avx_sin(double *x, size_t count);
size_t mxb_avx_cos(double *x, size_t count);
size_t mxb_avx_erfc(double *x, size_t count);
size_t mxb_avx_sincospi(double *x, double *sine, size_t count);

#endif
