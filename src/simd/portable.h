/* Two doubles a vector, in the compiler's own vector types: no header or instruction of any one CPU. */
#define LANES 2
#define SIMD_NAME(prefix) prefix##portable
#define SIMD_LEVEL MXB_PORTABLE
#include "simd/vector.h"

INLINE vec fused(vec a, vec b, vec c) {
    return a * b + c;
}

INLINE wvec multiply_low_halves(wvec a, wvec b) {
    return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF);
}

INLINE wvec join_halves(wvec low, wvec high) {
    return (low & 0xFFFFFFFF) | (high & ~(uint64_t)0xFFFFFFFF);
}

INLINE vec broadcast(const double *from) {
    return splat(*from);
}

INLINE vec gather(const void *table, const uint32_t *at, size_t step) {
    typedef double any_double __attribute__((may_alias));
    return (vec){((const any_double *)table)[at[0]], ((const any_double *)table)[at[step]]};
}

INLINE void gather_pairs(const double *const row[LANES], size_t at, vec pair[2]) {
    pair[0] = (vec){row[0][at], row[1][at]};
    pair[1] = (vec){row[0][at + 1], row[1][at + 1]};
}

INLINE wvec widen(const uint32_t *words) {
    return (wvec){words[0], words[1]};
}

INLINE vec from_middle(const uint32_t *words) {
    return (vec)(widen(words) | (wvec)splat(0x1p52)) - (0x1p52 + 0x1p31);
}

INLINE vec root(vec a) {
    return (vec){sqrt(a[0]), sqrt(a[1])};
}

INLINE duo sum_two(vec a, vec b) {
    return (duo){a[0], b[0]} + (duo){a[1], b[1]};
}

INLINE vec sum_each(const vec v[LANES]) {
    return sum_two(v[0], v[1]);
}

INLINE void zip(vec a, vec b, vec zipped[2]) {
    zipped[0] = (vec){a[0], b[0]};
    zipped[1] = (vec){a[1], b[1]};
}

typedef const uint32_t *selector;

INLINE selector select_states(const uint32_t *state) {
    return state;
}

INLINE vec look_up(const double *table, selector which, bool few) {
    (void)few;
    return (vec){table[which[0]], table[which[1]]};
}

INLINE bool any_set(ivec mask) {
    return (((wvec)mask)[0] | ((wvec)mask)[1]) != 0;
}
