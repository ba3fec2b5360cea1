/* Vectors of LANES doubles. An instruction set's file includes this, defines the few operations that need its own
 * instructions, and then includes all_body.h. Each file of this kind is included once, so none has a guard. */
#include "base/vmath.h"
#include "engine/isa.h"

#include <string.h>

#ifdef MXB_COMPACT /* under sanitizers, the unrolled code would take minutes to compile */
#define INLINE static inline
#define UNROLLED
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#endif

typedef double vec __attribute__((vector_size(8 * LANES)));
typedef uint64_t wvec __attribute__((vector_size(8 * LANES)));
typedef uint32_t ivec __attribute__((vector_size(8 * LANES), may_alias));
typedef int32_t signed_ivec __attribute__((vector_size(8 * LANES)));
typedef double duo __attribute__((vector_size(16)));
typedef double unaligned_vec __attribute__((vector_size(8 * LANES), aligned(8)));

enum { PACK_VECTORS = MXB_PACK / LANES };

INLINE vec load(const double *from) {
    return *(const unaligned_vec *)from;
}

INLINE void store(double *to, vec value) {
    *(unaligned_vec *)to = value;
}

INLINE vec splat(double value) {
    return value - (vec){0};
}

/* The part of a padded row that whole vectors must cover. */
INLINE size_t covered(size_t size) {
    return mxb_round_up(size, LANES);
}
