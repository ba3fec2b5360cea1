/* Four doubles a vector, with fused multiply-add. */
#define LANES 4
#define SIMD_NAME(prefix) prefix##avx2
#define SIMD_LEVEL MXB_AVX2
#include "simd/vector.h"

#include <immintrin.h>

INLINE vec fused(vec a, vec b, vec c) {
    return _mm256_fmadd_pd(a, b, c);
}

INLINE wvec multiply_low_halves(wvec a, wvec b) {
    return (wvec)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

INLINE wvec join_halves(wvec low, wvec high) {
    return (wvec)_mm256_blend_epi32((__m256i)low, (__m256i)high, 0xAA);
}

/* As a load. Given splats, the compiler would multiply scalars and then shuffle, which costs more. */
INLINE vec broadcast(const double *from) {
    return _mm256_broadcast_sd(from);
}

INLINE vec gather(const void *table, const uint32_t *at, size_t step) {
    const double *entries = table;
    return _mm256_blend_pd(_mm256_blend_pd(broadcast(entries + at[0]), broadcast(entries + at[step]), 2),
                           _mm256_blend_pd(broadcast(entries + at[2 * step]), broadcast(entries + at[3 * step]), 8),
                           12);
}

INLINE void gather_pairs(const double *const row[LANES], size_t at, vec pair[2]) {
    const vec even = _mm256_loadu2_m128d(row[2] + at, row[0] + at);
    const vec odd = _mm256_loadu2_m128d(row[3] + at, row[1] + at);
    pair[0] = _mm256_unpacklo_pd(even, odd);
    pair[1] = _mm256_unpackhi_pd(even, odd);
}

INLINE wvec widen(const uint32_t *words) {
    return (wvec)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)words));
}

/* Each word less 2^31. */
INLINE vec from_middle(const uint32_t *words) {
    return _mm256_cvtepi32_pd(_mm_xor_si128(_mm_loadu_si128((const __m128i *)words), _mm_set1_epi32(INT32_MIN)));
}

INLINE vec root(vec a) {
    return _mm256_sqrt_pd(a);
}

INLINE duo sum_two(vec a, vec b) {
    const vec pairs = _mm256_unpacklo_pd(a, b) + _mm256_unpackhi_pd(a, b);
    return _mm256_castpd256_pd128(pairs) + _mm256_extractf128_pd(pairs, 1);
}

INLINE vec sum_each(const vec v[LANES]) {
    const vec first = _mm256_unpacklo_pd(v[0], v[1]) + _mm256_unpackhi_pd(v[0], v[1]);
    const vec second = _mm256_unpacklo_pd(v[2], v[3]) + _mm256_unpackhi_pd(v[2], v[3]);
    return _mm256_permute2f128_pd(first, second, 0x21) + _mm256_blend_pd(first, second, 0xC);
}

INLINE void zip(vec a, vec b, vec zipped[2]) {
    const vec even = _mm256_unpacklo_pd(a, b);
    const vec odd = _mm256_unpackhi_pd(a, b);
    zipped[0] = _mm256_permute2f128_pd(even, odd, 0x20);
    zipped[1] = _mm256_permute2f128_pd(even, odd, 0x31);
}

/* AVX2 cannot permute doubles across a whole vector, so a look-up picks within pairs and then blends. */
typedef struct {
    __m256i odd;
    __m256d second_pair, second_four;
} selector;

INLINE selector select_states(const uint32_t *state) {
    const wvec wide = widen(state);
    return (selector){(__m256i)(wide + wide), (__m256d)(wide << 62), (__m256d)(wide << 61)};
}

INLINE vec look_up_four(const double *table, selector which) {
    return _mm256_blendv_pd(_mm256_permutevar_pd(_mm256_broadcast_pd((const __m128d *)table), which.odd),
                            _mm256_permutevar_pd(_mm256_broadcast_pd((const __m128d *)(table + 2)), which.odd),
                            which.second_pair);
}

INLINE vec look_up(const double *table, selector which, bool few) {
    const vec low = look_up_four(table, which);
    return few ? low : (vec)_mm256_blendv_pd(low, look_up_four(table + 4, which), which.second_four);
}

INLINE bool any_set(ivec mask) {
    return _mm256_movemask_epi8((__m256i)mask) != 0;
}
