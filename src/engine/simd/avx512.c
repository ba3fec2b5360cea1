/* Eight doubles a vector. The tests also build this file on SIMDe, which supplies the intrinsics on any CPU. */
#define LANES 8
#ifndef ISA
#define ISA mxb_isa_avx512
#include <immintrin.h>
#endif
#define ISA_NAME "avx512"
#include "engine/simd/vector_body.h"

INLINE vec fused(vec a, vec b, vec c) {
    return (vec)_mm512_fmadd_pd((__m512d)a, (__m512d)b, (__m512d)c);
}

INLINE wvec multiply_low_halves(wvec a, wvec b) {
    return (wvec)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

INLINE vec broadcast(const double *from) {
    return splat(*from);
}

INLINE vec root(vec a) {
    return (vec)_mm512_sqrt_pd((__m512d)a);
}

INLINE duo sum_two(vec a, vec b) {
    const vec pairs = __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14) +
                      __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
    return (__builtin_shufflevector(pairs, pairs, 0, 1) + __builtin_shufflevector(pairs, pairs, 4, 5)) +
           (__builtin_shufflevector(pairs, pairs, 2, 3) + __builtin_shufflevector(pairs, pairs, 6, 7));
}

typedef wvec selector;

INLINE selector select_states(const uint32_t *state) {
    typedef uint32_t narrow __attribute__((vector_size(32), aligned(4), may_alias));
    return __builtin_convertvector(*(const narrow *)state, wvec);
}

INLINE vec look_up(const double *table, selector which, bool few) {
    (void)few;
    return (vec)_mm512_permutexvar_pd((__m512i)which, (__m512d)load(table));
}

INLINE ivec look_up_words(const uint32_t *table, ivec at) {
    const ivec *rows = (const ivec *)table;
    return (ivec)_mm512_permutex2var_epi32((__m512i)rows[0], (__m512i)at, (__m512i)rows[1]);
}

INLINE void look_up_two(const double *table, const uint32_t *state, vec found[2]) {
    found[0] = look_up(table, select_states(state), false);
    found[1] = look_up(table, select_states(state + LANES), false);
}

INLINE bool any_set(ivec mask) {
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
}

#include "engine/simd/all_body.h"
