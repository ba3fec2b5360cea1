/* Elementary functions over arrays, in place. SLEEF's `cinz` forms give the same bits on every CPU. */
#ifndef MXB_BASE_VMATH_H
#define MXB_BASE_VMATH_H

#include <stddef.h>

/* For a function of plain loops: it is also compiled for wider vectors, which give the same bits. */
#if defined(MXB_HAVE_X86) && !defined(__clang__)
#define MXB_WIDEST __attribute__((target_clones("avx2", "default"), flatten))
#else
#define MXB_WIDEST
#endif

void mxb_vexp(double *x, size_t count);
void mxb_vlog(double *x, size_t count);
void mxb_vsin(double *x, size_t count);
void mxb_vcos(double *x, size_t count);
/* The standard normal distribution function, and its inverse. */
void mxb_normal_to_uniform(double *x, size_t count);
double mxb_normal_quantile(double p);
/* sine[i] = sin(pi x[i]) and x[i] = cos(pi x[i]). */
void mxb_vsincospi(double *x, double *sine, size_t count);
double mxb_pow(double base, double exponent);

#endif
