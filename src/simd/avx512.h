/* Eight doubles a vector. The tests also build this file on SIMDe, which supplies the intrinsics on any CPU. */
#define LANES 8
#ifndef SIMD_NAME
#define SIMD_NAME(prefix) prefix##avx512
#include <immintrin.h>
#endif
#define SIMD_LEVEL MXB_AVX512
#include "simd/vector.h"

INLINE vec fused(vec a, vec b, vec c) {
    return (vec)_mm512_fmadd_pd((__m512d)a, (__m512d)b, (__m512d)c);
}

INLINE wvec multiply_low_halves(wvec a, wvec b) {
    return (wvec)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

/* The low half of each entry from one, and the high half from the other. */
INLINE wvec join_halves(wvec low, wvec high) {
    return (low & 0xFFFFFFFF) | (high & ~(uint64_t)0xFFFFFFFF);
}

INLINE vec broadcast(const double *from) {
    return splat(*from);
}

INLINE __m256d gather_four(const double *table, const uint32_t *at, size_t step) {
    const __m256d first = _mm256_blend_pd(_mm256_broadcast_sd(table + at[0]), _mm256_broadcast_sd(table + at[step]), 2);
    const __m256d second =
        _mm256_blend_pd(_mm256_broadcast_sd(table + at[2 * step]), _mm256_broadcast_sd(table + at[3 * step]), 8);
    return _mm256_blend_pd(first, second, 12);
}

/* Entries at[0], at[step] and so on, of 8 bytes each. On most CPUs plain loads are faster than the instruction. */
INLINE vec gather(const void *table, const uint32_t *at, size_t step) {
    return (vec)_mm512_insertf64x4(_mm512_castpd256_pd512(gather_four(table, at, step)),
                                   gather_four(table, at + 4 * step, step), 1);
}

INLINE __m512d gather_four_pairs(const double *const *row, size_t at) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu2_m128d(row[2] + at, row[0] + at)),
                              _mm256_loadu2_m128d(row[6] + at, row[4] + at), 1);
}

/* Entries `at` and `at` + 1 of each lane's row. */
INLINE void gather_pairs(const double *const row[LANES], size_t at, vec pair[2]) {
    const __m512d even = gather_four_pairs(row, at);
    const __m512d odd = gather_four_pairs(row + 1, at);
    pair[0] = (vec)_mm512_unpacklo_pd(even, odd);
    pair[1] = (vec)_mm512_unpackhi_pd(even, odd);
}

/* GCC 12 makes five instructions of __builtin_convertvector here. */
INLINE wvec widen(const uint32_t *words) {
    return (wvec)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)words));
}

INLINE vec from_middle(const uint32_t *words) {
    return (vec)(widen(words) | (wvec)splat(0x1p52)) - (0x1p52 + 0x1p31);
}

INLINE vec root(vec a) {
    return (vec)_mm512_sqrt_pd((__m512d)a);
}

INLINE duo sum_two(vec a, vec b) {
    const __m512d pairs =
        _mm512_add_pd(_mm512_unpacklo_pd((__m512d)a, (__m512d)b), _mm512_unpackhi_pd((__m512d)a, (__m512d)b));
    const __m256d fours = _mm256_add_pd(_mm512_castpd512_pd256(pairs), _mm512_extractf64x4_pd(pairs, 1));
    return (duo)_mm_add_pd(_mm256_castpd256_pd128(fours), _mm256_extractf128_pd(fours, 1));
}

INLINE vec add_neighbours(vec a, vec b) {
    return (vec)_mm512_add_pd(_mm512_unpacklo_pd((__m512d)a, (__m512d)b), _mm512_unpackhi_pd((__m512d)a, (__m512d)b));
}

INLINE vec add_quarters(vec a, vec b) {
    const wvec even = {0, 1, 4, 5, 8, 9, 12, 13};
    return (vec)_mm512_add_pd(_mm512_permutex2var_pd((__m512d)a, (__m512i)even, (__m512d)b),
                              _mm512_permutex2var_pd((__m512d)a, (__m512i)(even + 2), (__m512d)b));
}

/* Entry i is the sum of the entries of v[i]. */
INLINE vec sum_each(const vec v[LANES]) {
    return add_quarters(add_quarters(add_neighbours(v[0], v[1]), add_neighbours(v[2], v[3])),
                        add_quarters(add_neighbours(v[4], v[5]), add_neighbours(v[6], v[7])));
}

/* The entries of a and b by turns. */
INLINE void zip(vec a, vec b, vec zipped[2]) {
    const wvec first = {0, 8, 1, 9, 2, 10, 3, 11};
    zipped[0] = (vec)_mm512_permutex2var_pd((__m512d)a, (__m512i)first, (__m512d)b);
    zipped[1] = (vec)_mm512_permutex2var_pd((__m512d)a, (__m512i)(first + 4), (__m512d)b);
}

typedef wvec selector;

INLINE selector select_states(const uint32_t *state) {
    return widen(state);
}

INLINE vec look_up(const double *table, selector which, bool few) {
    (void)few;
    return (vec)_mm512_permutexvar_pd((__m512i)which, (__m512d)load(table));
}

INLINE bool any_set(ivec mask) {
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
}
