/* Powers of a transition matrix, and from them d(k) and t_mix. Squaring finds t_mix in about 2 log2(t_mix) products. */
#include "chain/parts.h"

#include "base/machine.h"
#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

enum { MOST_LEVELS = 104, MOST_CURVE_POINTS = 8192 };

static const char STAGE[] = "finding the mixing time";
static const double NEGLIGIBLE_CHANCE = 1e-150; /* dropped, since products of such would be subnormal and slow */
static const double CURVE_FLOPS = 4e9;

/* Rows are rescaled to sum to 1, so that rounding does not compound over many squarings. */
static mxb_status multiply(const mxb_chain *chain, const double *a, const double *b, const mxb_monitor *monitor,
                           double *product, mxb_error *error) {
    const size_t n = chain->states;
    if (chain->circulant) {
        memset(product, 0, n * sizeof *product);
        for (size_t shift = 0; shift < n; shift++) {
            if (a[shift] > 0) {
                mxb_axpy(n - shift, a[shift], b, product + shift);
                mxb_axpy(shift, a[shift], b + n - shift, product);
            }
        }
    } else {
        MXB_TRY(mxb_multiply(monitor, STAGE, n, n, n, mxb_plain(a, n), mxb_plain(b, n), product, error));
    }
    for (size_t at = 0; at < mxb_matrix_size(chain); at++) {
        product[at] = product[at] < NEGLIGIBLE_CHANCE ? 0 : product[at];
    }
    mxb_normalize_rows(chain->circulant ? 1 : n, n, product);
    return n > 64 ? mxb_tick(monitor, STAGE, 0, 0, error) : MXB_OK;
}

static void swap(double **a, double **b) {
    double *first = *a;
    *a = *b;
    *b = first;
}

/* *a = *a b, through a spare matrix. */
static mxb_status advance(const mxb_chain *chain, double **a, const double *b, double **spare,
                          const mxb_monitor *monitor, mxb_error *error) {
    MXB_TRY(multiply(chain, *a, b, monitor, *spare, error));
    swap(a, spare);
    return MXB_OK;
}

mxb_status mxb_matrix_power(const mxb_chain *chain, const double *matrix, double exponent, const mxb_monitor *monitor,
                            double *power, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t size = mxb_matrix_size(chain);
    MXB_ARRAY(double, result, &scratch, size);
    MXB_ARRAY(double, spare, &scratch, size);
    memcpy(result, matrix, size * sizeof *result);
    for (int bit = ilogb(exponent) - 1; bit >= 0; bit--) {
        MXB_TRY(advance(chain, &result, result, &spare, monitor, error));
        if (fmod(floor(ldexp(exponent, -bit)), 2) == 1) {
            MXB_TRY(advance(chain, &result, matrix, &spare, monitor, error));
        }
    }
    memcpy(power, result, size * sizeof *result);
    return MXB_OK;
}

static double distance(const mxb_chain *chain, const double *power) {
    const size_t n = chain->states;
    double largest = 0;
    for (const double *row = power; row < power + mxb_matrix_size(chain); row += n) {
        double sum = 0;
        double lost = 0; /* Kahan's sum: a tie with 1/4 must be seen with any number of states */
        for (size_t j = 0; j < n; j++) {
            const double term = fabs(row[j] - chain->stationary[j]) - lost;
            const double next = sum + term;
            lost = (next - sum) - term;
            sum = next;
        }
        largest = fmax(largest, sum / 2);
    }
    return fmin(largest, 1);
}

/* P^(2^level) for every `stride`-th level. The stride doubles when memory runs short; the others are made again. */
typedef struct {
    mxb_arena arena[MOST_LEVELS];
    const double *power[MOST_LEVELS];
    int stride, most_kept;
} repeated_squares;

static void release_squares(repeated_squares *squares) {
    for (int level = 0; level < MOST_LEVELS; level++) {
        mxb_arena_release(&squares->arena[level]);
    }
}

static mxb_status keep_square(const mxb_chain *chain, repeated_squares *squares, int level, const double *power,
                              mxb_error *error) {
    if (level / squares->stride > squares->most_kept) {
        for (int dropped = squares->stride; dropped < level; dropped += 2 * squares->stride) {
            mxb_arena_release(&squares->arena[dropped]);
        }
        squares->stride *= 2;
    }
    if (level % squares->stride == 0) {
        MXB_ARRAY(double, copy, &squares->arena[level], mxb_matrix_size(chain));
        squares->power[level] = memcpy(copy, power, mxb_matrix_size(chain) * sizeof *copy);
    }
    return MXB_OK;
}

typedef struct {
    mxb_arena *arena;
    mxb_chain *chain;
    const mxb_monitor *monitor;
    double *current, *other, *spare;
} workspace;

static mxb_status measure(workspace *w, const double *power, double k, double *d, mxb_error *error) {
    *d = distance(w->chain, power);
    return mxb_mixing_record(w->arena, &w->chain->mixing, k, *d, error);
}

/* Leaves P^(2^level) in w->other. */
static mxb_status fetch_square(workspace *w, const repeated_squares *squares, int level, mxb_error *error) {
    const int kept = level - level % squares->stride;
    memcpy(w->other, squares->power[kept], mxb_matrix_size(w->chain) * sizeof(double));
    for (int made = kept; made < level; made++) {
        MXB_TRY(advance(w->chain, &w->other, w->other, &w->spare, w->monitor, error));
    }
    return MXB_OK;
}

/* P^(2^top) is the last power of two that has not mixed. Adds lower powers for as long as the product has not. */
static mxb_status bisect_t_mix(workspace *w, const repeated_squares *squares, int top, mxb_error *error) {
    double unmixed = ldexp(1, top);
    MXB_TRY(fetch_square(w, squares, top, error));
    swap(&w->current, &w->other);
    for (int level = top - 1; level >= MXB_MAX(0, top - 52); level--) {
        double d = 0;
        MXB_TRY(fetch_square(w, squares, level, error));
        MXB_TRY(multiply(w->chain, w->current, w->other, w->monitor, w->spare, error));
        MXB_TRY(measure(w, w->spare, unmixed + ldexp(1, level), &d, error));
        if (!mxb_is_mixed(d)) {
            unmixed += ldexp(1, level);
            swap(&w->current, &w->spare);
        }
    }
    w->chain->mixing.t_mix = unmixed + ldexp(1, MXB_MAX(0, top - 52));
    return MXB_OK;
}

static mxb_status find_t_mix(workspace *w, mxb_error *error) {
    const mxb_chain *chain = w->chain;
    const double bytes = 8.0 * (double)mxb_matrix_size(chain);
    __attribute__((cleanup(release_squares)))
    repeated_squares squares = {.power = {chain->matrix}, .stride = 1, .most_kept = MOST_LEVELS};
    if (bytes > 1e6) {
        squares.most_kept = (int)fmax(2, fmin(MOST_LEVELS, mxb_machine_memory() / 4 / bytes));
    }
    memcpy(w->current, chain->matrix, (size_t)bytes);
    int top = -1;
    for (int level = 0; level < MOST_LEVELS; level++) {
        double d = 0;
        MXB_TRY(measure(w, w->current, ldexp(1, level), &d, error));
        if (!mxb_is_mixed(d)) {
            top = level;
            if (ldexp(1, level) >= MXB_MOST_T_MIX || chain->classes.period > 1) {
                w->chain->mixing.t_mix = INFINITY;
                return MXB_OK;
            }
            MXB_TRY(level ? keep_square(chain, &squares, level, w->current, error) : MXB_OK);
        } else if (d < 1e-7 || level > top + (chain->states > 2048 ? 1 : 5)) {
            break; /* the powers past t_mix sharpen the envelope of d */
        }
        MXB_TRY(advance(chain, &w->current, w->current, &w->spare, w->monitor, error));
    }
    w->chain->mixing.t_mix = 1;
    return top < 0 ? MXB_OK : bisect_t_mix(w, &squares, top, error);
}

/* As many points an octave as a fixed amount of arithmetic buys; for most small chains that is every k. */
static mxb_status fill_curve(workspace *w, mxb_error *error) {
    const mxb_chain *chain = w->chain;
    const size_t size = mxb_matrix_size(chain);
    const double last = isfinite(chain->mixing.t_mix) ? 64 * chain->mixing.t_mix : 64;
    const double affordable = fmin(MOST_CURVE_POINTS, CURVE_FLOPS / (2 * (double)size * (double)chain->states));
    const double per_octave = exp2(floor(log2(affordable / log2(last))));
    if (per_octave < 2) {
        return MXB_OK;
    }
    memcpy(w->current, chain->matrix, size * sizeof(double));
    memcpy(w->other, chain->matrix, size * sizeof(double));
    double k = 1;
    double stride = 1;
    double d = distance(chain, w->current);
    while (k < last && d > 1e-13) {
        if (k >= 2 * per_octave * stride) {
            MXB_TRY(advance(chain, &w->other, w->other, &w->spare, w->monitor, error));
            stride *= 2;
        }
        MXB_TRY(advance(chain, &w->current, w->other, &w->spare, w->monitor, error));
        k += stride;
        MXB_TRY(measure(w, w->current, k, &d, error));
    }
    return MXB_OK;
}

mxb_status mxb_mixing_by_squaring(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    workspace w = {arena, chain, monitor, NULL, NULL, NULL};
    MXB_NEW(w.current, &scratch, mxb_matrix_size(chain));
    MXB_NEW(w.other, &scratch, mxb_matrix_size(chain));
    MXB_NEW(w.spare, &scratch, mxb_matrix_size(chain));
    MXB_TRY(find_t_mix(&w, error));
    return fill_curve(&w, error);
}
