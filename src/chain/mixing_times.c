/* The mixing time at any accuracy: from the chain's curve where that tells it, and else by bisection. */
#include "chain/parts.h"

#include "linalg/linalg.h"

#include <string.h>

static const double LEAST_PLAIN_D = 1e-9; /* below this, a d from powers of P has lost digits to rounding */
static const double TIE = 8e-14;

void mxb_mixing_times_release(mxb_mixing_times *times) {
    mxb_arena_release(&times->arena);
}

/* *a = *a b, for matrices with entries of either sign. */
static void multiply(const mxb_chain *chain, double **a, const double *b, double **spare) {
    const size_t n = chain->states;
    double *product = *spare;
    if (chain->circulant) {
        memset(product, 0, n * sizeof *product);
        for (size_t shift = 0; shift < n; shift++) {
            mxb_axpy(n - shift, (*a)[shift], b, product + shift);
            mxb_axpy(shift, (*a)[shift], b + n - shift, product);
        }
    } else {
        mxb_gemm(n, n, n, mxb_plain(*a, n), mxb_plain(b, n), 0, product, n);
    }
    *spare = *a;
    *a = product;
}

/* P^k - pi is a product of such differences, each for at most t_mix steps. So it keeps its digits however small it is.
 */
static mxb_status finite_distance(const mxb_chain *chain, double k, const mxb_monitor *monitor, double *d,
                                  mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    const size_t size = mxb_matrix_size(chain);
    const double stretch = fmin(k, chain->mixing.t_mix);
    const double rest = fmod(k, stretch);
    const double count = round((k - rest) / stretch);
    MXB_ARRAY(double, factor, &scratch, size);
    MXB_ARRAY(double, product, &scratch, size);
    MXB_ARRAY(double, spare, &scratch, size);
    MXB_TRY(mxb_matrix_power(chain, chain->matrix, stretch, monitor, factor, error));
    for (size_t at = 0; at < size; at++) {
        product[at] = factor[at] -= chain->stationary[at % n];
    }
    for (int bit = ilogb(count) - 1; bit >= 0; bit--) {
        MXB_TRY(mxb_tick(monitor, "finding t_mix_at", 0, 0, error));
        multiply(chain, &product, product, &spare);
        if (fmod(floor(ldexp(count, -bit)), 2) == 1) {
            multiply(chain, &product, factor, &spare);
        }
    }
    if (rest > 0) {
        MXB_TRY(mxb_matrix_power(chain, chain->matrix, rest, monitor, factor, error));
        multiply(chain, &product, factor, &spare);
    }
    *d = 0;
    for (const double *row = product; row < product + size; row += n) {
        double sum = 0;
        for (size_t j = 0; j < n; j++) {
            sum += fabs(row[j]);
        }
        *d = fmax(*d, sum / 2);
    }
    return MXB_OK;
}

/* Records d at every k up to this one. */
static mxb_status push_to(mxb_mixing_times *times, size_t k, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = times->chain;
    const size_t thin = mxb_walk_takes_variants(chain) ? chain->thin : 1;
    mxb_moves arrivals;
    MXB_ARRAY(double, d, &scratch, k *thin);
    MXB_TRY(mxb_sparse_transpose(&scratch, chain->states, &chain->moves, &arrivals, error));
    MXB_TRY(mxb_push_all_starts(chain, &arrivals, k * thin, monitor, d, error));
    for (size_t i = 1; i <= k; i++) {
        MXB_TRY(mxb_mixing_record(&times->arena, &times->known, (double)i, d[i * thin - 1], error));
    }
    return MXB_OK;
}

static mxb_status record_distance(mxb_mixing_times *times, double k, mxb_error *error) {
    const mxb_chain *chain = times->chain;
    const mxb_monitor *monitor = times->monitor ? times->monitor : &(mxb_monitor){.threads = 1};
    double d = 0;
    if (chain->mixing.distance) {
        d = chain->mixing.distance(chain, k);
    } else if (chain->matrix) {
        MXB_TRY(finite_distance(chain, k, monitor, &d, error));
    } else {
        return push_to(times, (size_t)k, monitor, error);
    }
    return mxb_mixing_record(&times->arena, &times->known, k, d, error);
}

typedef struct {
    struct mxb_distance unmixed, mixed;
} bracket;

static void narrow(bracket *b, struct mxb_distance point, double accuracy) {
    if (point.k > b->unmixed.k && point.k < b->mixed.k) {
        *(point.d <= accuracy * (1 + TIE) ? &b->mixed : &b->unmixed) = point;
    }
}

/* log d is nearly linear in k, so every other guess interpolates. */
static double next_guess(bracket b, double accuracy, bool interpolates) {
    if (isinf(b.mixed.k)) {
        return fmax(1, 2 * b.unmixed.k);
    }
    const double share = log(b.unmixed.d / accuracy) / log(b.unmixed.d / b.mixed.d);
    const double k = ceil(b.unmixed.k + (b.mixed.k - b.unmixed.k) * (interpolates && share > 0 ? share : 0.5));
    return fmax(b.unmixed.k + 1, fmin(k, b.mixed.k - 1));
}

static mxb_status search(mxb_mixing_times *times, double accuracy, double *k, mxb_error *error) {
    const mxb_chain *chain = times->chain;
    bracket b = {{0, 1}, {INFINITY, 0}};
    for (size_t i = 0; i < chain->mixing.points && (!chain->states || chain->mixing.curve[i].d > LEAST_PLAIN_D); i++) {
        narrow(&b, chain->mixing.curve[i], accuracy);
    }
    for (size_t turn = 0;; turn++) {
        for (size_t i = 0; i < times->known.points; i++) {
            narrow(&b, times->known.curve[i], accuracy);
        }
        if (b.mixed.k - b.unmixed.k <= fmax(1, b.unmixed.k * 0x1p-50) || b.unmixed.k >= MXB_MOST_T_MIX) {
            break;
        }
        MXB_TRY(record_distance(times, next_guess(b, accuracy, turn % 3 != 2), error));
    }
    *k = b.mixed.k;
    return MXB_OK;
}

double mxb_t_mix_at(void *times, double accuracy) {
    mxb_mixing_times *own = times;
    const mxb_mixing *mixing = &own->chain->mixing;
    if (!(accuracy >= 0) || mixing->points == 0) {
        return NAN;
    }
    if (accuracy >= 1 || mixing->memoryless) {
        return 1;
    }
    if (accuracy == 0 || isinf(mixing->high)) {
        return INFINITY;
    }
    double k = NAN;
    const bool can_compute = own->chain->states || mixing->distance;
    return can_compute && own->failure.status == MXB_OK && search(own, accuracy, &k, &own->failure) == MXB_OK ? k : NAN;
}
