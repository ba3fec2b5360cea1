#include "base/vmath_avx.h"

#include <immintrin.h>
#include <sleef.h>

#define DEFINE_IN_FOURS(name, vector)                                                                                  \
    size_t mxb_avx_##name(double *x, size_t count) {                                                                   \
        size_t i = 0;                                                                                                  \
        for (; i + 4 <= count; i += 4) {                                                                               \
            _mm256_storeu_pd(x + i, vector(_mm256_loadu_pd(x + i)));                                                   \
        }                                                                                                              \
        return i;                                                                                                      \
    }

DEFINE_IN_FOURS(exp, Sleef_cinz_expd4_u10avx)
DEFINE_IN_FOURS(log, Sleef_cinz_logd4_u35avx)
DEFINE_IN_FOURS(sin, Sleef_cinz_sind4_u35avx)
DEFINE_IN_FOURS(cos, Sleef_cinz_cosd4_u35avx)
DEFINE_IN_FOURS(erfc, Sleef_cinz_erfcd4_u15avx)

size_t mxb_avx_sincospi(double *x, double *sine, size_t count) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const Sleef___m256d_2 both = Sleef_cinz_sincospid4_u35avx(_mm256_loadu_pd(x + i));
        _mm256_storeu_pd(sine + i, both.x);
        _mm256_storeu_pd(x + i, both.y);
    }
    return i;
}
