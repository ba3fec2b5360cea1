/* What follows from a curve d(k), for any kind of chain. */
#include "chain/parts.h"

#include <math.h>
#include <string.h>

mxb_status mxb_mixing_record(mxb_arena *arena, mxb_mixing *mixing, double k, double d, mxb_error *error) {
    MXB_GROW(mixing->curve, arena, mixing->points, mixing->capacity);
    size_t at = mixing->points;
    while (at > 0 && mixing->curve[at - 1].k > k) {
        at--;
    }
    if (at == 0 || mixing->curve[at - 1].k < k) {
        memmove(mixing->curve + at + 1, mixing->curve + at, (mixing->points++ - at) * sizeof *mixing->curve);
        mixing->curve[at] = (struct mxb_distance){k, d};
    }
    return MXB_OK;
}

/* d never rises, and d(k + m) <= 2 d(m) d(k). So a point m with 2 d(m) < 1 gives a geometric envelope, whose height is
 * set by the k up to m. The one with the least sum is kept. */
void mxb_mixing_envelope(mxb_mixing *mixing) {
    const struct mxb_distance *curve = mixing->curve;
    mixing->memoryless = curve[0].d <= MXB_ROUNDING_OF_D;
    mixing->height = mixing->memoryless ? 0 : 1;
    mixing->rate = mixing->memoryless ? INFINITY : 0;
    mixing->d_sum = mixing->memoryless ? 0 : INFINITY;
    if (mixing->memoryless || isinf(mixing->t_mix)) {
        return;
    }
    double least = INFINITY;
    double head = 0; /* the sum of d(k) for k <= m */
    for (size_t m = 0; m < mixing->points; m++) {
        head += curve[m].d + (m ? (curve[m].k - curve[m - 1].k - 1) * curve[m - 1].d : 0);
        const double contraction = 2 * (curve[m].d + MXB_ROUNDING_OF_D);
        if (contraction >= 1) {
            continue;
        }
        mixing->d_sum = fmin(mixing->d_sum, head / (1 - contraction));
        if (m % (1 + m / 16) != 0 && m + 1 < mixing->points) {
            continue;
        }
        const double rate = -log(contraction) / curve[m].k;
        double height = 0;
        for (size_t i = 0; i <= m; i++) {
            height =
                fmax(height, (curve[i].d + MXB_ROUNDING_OF_D) * exp(rate * (i < m ? curve[i + 1].k - 1 : curve[m].k)));
        }
        if (height / expm1(rate) < least) {
            least = height / expm1(rate);
            mixing->height = height;
            mixing->rate = rate;
        }
    }
    mixing->d_sum = fmin(mixing->d_sum, 1.5 * mixing->t_mix - 1);
}

mxb_status mxb_mixing_trace(mxb_arena *arena, const mxb_chain *chain, double (*distance)(const mxb_chain *, double k),
                            double least, mxb_mixing *mixing, mxb_error *error) {
    mixing->distance = distance;
    double unmixed = 0;
    double mixed = 1;
    while (mixed < MXB_MOST_T_MIX && !mxb_is_mixed(distance(chain, mixed))) {
        unmixed = mixed;
        mixed *= 2;
    }
    while (mixed - unmixed > fmax(1, mixed * 0x1p-52)) {
        const double k = floor((unmixed + mixed) / 2);
        if (mxb_is_mixed(distance(chain, k))) {
            mixed = k;
        } else {
            unmixed = k;
        }
    }
    mixing->t_mix = mixed < MXB_MOST_T_MIX ? mixed : INFINITY;
    double k = 1;
    double d = 1;
    while (d > least && k <= (isinf(mixing->t_mix) ? 1 : 1000 * mixed)) {
        d = distance(chain, k);
        MXB_TRY(mxb_mixing_record(arena, mixing, k, d, error));
        k += ceil(k / 64);
    }
    return isinf(mixing->t_mix) ? MXB_OK : mxb_mixing_record(arena, mixing, mixed, distance(chain, mixed), error);
}

void mxb_set_slem(mxb_chain *chain, double gap_below_one, double gap_above_minus_one) {
    const double logarithm = (double)chain->thin * log1p(-fmin(gap_below_one, gap_above_minus_one));
    chain->slem = exp(logarithm);
    chain->gap = -expm1(logarithm);
}

/* The ceiling is ours: without it the printed bound is false. */
double mxb_ergodic_t_mix(const mxb_mixing *mixing) {
    if (mixing->memoryless) {
        return 1;
    }
    return mixing->rate > 0 ? fmax(1, ceil(log(4 * mixing->height) / mixing->rate - 1e-9)) : NAN;
}

double mxb_spectral_t_mix(const mxb_chain *chain) {
    const double least = mxb_chain_least_mass(chain);
    return chain->reversible && least > 0 && chain->gap > 0 ? ceil(log(4 / least) / chain->gap) : NAN;
}
