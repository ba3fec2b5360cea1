/* Two doubles a vector, in the compiler's own vector types: no header or instruction of any one CPU. */
#define LANES 2
#define ISA mxb_isa_portable
#define ISA_NAME "portable"
#include "engine/simd/vector_body.h"

INLINE vec fused(vec a, vec b, vec c) {
    return a * b + c;
}

INLINE wvec multiply_low_halves(wvec a, wvec b) {
    return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF);
}

INLINE vec broadcast(const double *from) {
    return splat(*from);
}

INLINE vec root(vec a) {
    return (vec){sqrt(a[0]), sqrt(a[1])};
}

INLINE duo sum_two(vec a, vec b) {
    return (duo){a[0], b[0]} + (duo){a[1], b[1]};
}

typedef const uint32_t *selector;

INLINE selector select_states(const uint32_t *state) {
    return state;
}

INLINE vec look_up(const double *table, selector which, bool few) {
    (void)few;
    return (vec){table[which[0]], table[which[1]]};
}

INLINE ivec look_up_words(const uint32_t *table, ivec at) {
    return (ivec){table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
}

INLINE void look_up_two(const double *table, const uint32_t *state, vec found[2]) {
    found[0] = look_up(table, state, false);
    found[1] = look_up(table, state + LANES, false);
}

INLINE bool any_set(ivec mask) {
    return (((wvec)mask)[0] | ((wvec)mask)[1]) != 0;
}

#include "engine/simd/all_body.h"
