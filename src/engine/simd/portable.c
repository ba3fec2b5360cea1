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

#include "engine/simd/all_body.h"
