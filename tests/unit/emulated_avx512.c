/* The AVX-512 source on SIMDe's plain versions of the intrinsics, so that its logic is tested on any CPU. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

/* SIMDe 0.7 lacks this one. */
#ifndef _mm512_cvtepu32_epi64
static inline __m512i widen_eight(__m256i narrow) {
    return _mm512_maskz_permutexvar_epi32(0x5555, _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0),
                                          _mm512_castsi256_si512(narrow));
}
#define _mm512_cvtepu32_epi64 widen_eight /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#endif

#define SIMD_NAME(prefix) prefix##emulated
#include "engine/simd/avx512.c" /* NOLINT(bugprone-suspicious-include): the point of this file */

#include "moments/simd/all_body.h"
