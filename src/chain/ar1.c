/* x' = c x + sqrt(1 - c^2) N(0, I). It is only geometrically ergodic: from far enough out it is as slow as one likes.
 */
#include "chain/parts.h"

#include "base/limits.h"
#include "base/vmath.h"

#include <math.h>

typedef struct {
    double correlation;
    uint64_t dimension;
    bool copula;
    double keep, renew; /* the two weights of a whole thinned step */
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, correlation, MXB_REAL), .required = true, .help = "a number between -1 and 1"},
    {MXB_PARAM(settings, dimension, MXB_WHOLE), .least = 1, .most = MXB_MOST_DIMENSIONS, .fallback = "1",
     .help = "that of x"},
    {MXB_PARAM(settings, copula, MXB_FLAG), .fallback = "false", .help = "true to map x to the unit cube"},
    {0},
};

static void move(const mxb_chain *chain, const double *moves, const double *draws, size_t stride, double *state) {
    const settings *config = chain->config;
    double keep[MXB_PACK];
    double renew[MXB_PACK];
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        const bool whole = moves[lane] == (double)chain->thin;
        keep[lane] = whole ? config->keep : moves[lane] == 0 ? 1 : mxb_pow(config->correlation, moves[lane]);
        renew[lane] = whole ? config->renew : sqrt((1 - keep[lane]) * (1 + keep[lane]));
    }
    for (size_t j = 0; j < chain->dimension; j++, state += MXB_PACK, draws += stride) {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            state[lane] = keep[lane] * state[lane] + renew[lane] * draws[lane];
        }
    }
}

static void observe(const mxb_chain *chain, double *values, size_t count) {
    if (((const settings *)chain->config)->copula) {
        mxb_normal_to_uniform(values, count);
    }
}

static mxb_status enter(const mxb_chain *chain, double *point, mxb_error *error) {
    for (size_t j = 0; ((const settings *)chain->config)->copula && j < chain->dimension; j++) {
        if (point[j] <= 0 || point[j] >= 1) {
            return MXB_BAD_AT(mxb_node_place(chain->section, "start"),
                              "chain.start has the coordinate %s; with the "
                              "copula it must be above 0 and below 1",
                              mxb_exact(point[j]).text);
        }
        point[j] = mxb_normal_quantile(point[j]);
    }
    return MXB_OK;
}

static double chi_square_cdf(double freedom, double value) {
    const double s = freedom / 2;
    const double x = value / 2;
    if (x <= 0 || x > s + 12 * sqrt(s) + 40) {
        return x > 0;
    }
    int sign = 0;
    double sum = 0;
    double term = exp(s * log(x) - x - lgamma_r(s + 1, &sign));
    for (int i = 1; term > 1e-17 * sum; i++) {
        sum += term;
        term *= x / (s + i);
    }
    return sum;
}

/* The mass that N(mean e1, variance I) gives to the ball whose diameter runs from low e1 to high e1. */
static double ball_mass(size_t dimension, double mean, double variance, double low, double high) {
    enum { NODES = 400 };
    const double deviation = sqrt(variance);
    if (dimension == 1) {
        return (erfc((low - mean) / deviation / M_SQRT2) - erfc((high - mean) / deviation / M_SQRT2)) / 2;
    }
    const double from = fmax(low, mean - 9 * deviation);
    const double to = fmin(high, mean + 9 * deviation);
    double mass = 0;
    for (int i = 0; from < to && i < NODES; i++) { /* nodes crowd to the ends, where the ball's surface is */
        const double u = (i + 0.5) / NODES;
        const double x = from + (to - from) * (u - sin(2 * M_PI * u) / (2 * M_PI));
        const double z = (x - mean) / deviation;
        mass += (1 - cos(2 * M_PI * u)) * exp(-z * z / 2) *
                chi_square_cdf((double)dimension - 1, (x - low) * (high - x) / variance);
    }
    return mass * (to - from) / (NODES * deviation * sqrt(2 * M_PI));
}

static double start_radius(const mxb_chain *chain) {
    double radius = 0;
    for (size_t j = 0; j < chain->dimension; j++) {
        radius = hypot(radius, chain->start[j]);
    }
    return radius;
}

/* TV(N(a z, (1 - a^2) I), N(0, I)) after `moves` moves. The first density is the larger on a ball. */
static double distance_after(const mxb_chain *chain, double moves) {
    const double a = pow(fabs(((const settings *)chain->config)->correlation), moves);
    const double z = start_radius(chain);
    if (a < 1e-9) {
        return a * z / sqrt(2 * M_PI);
    }
    const double variance = (1 - a) * (1 + a);
    const double spread = -(double)chain->dimension * log1p(-a * a);
    const double high = (z + sqrt(variance * (spread + z * z))) / a;
    const double low = (z * z - variance * spread / (a * a)) / high;
    return fmax(0,
                ball_mass(chain->dimension, a * z, variance, low, high) - ball_mass(chain->dimension, 0, 1, low, high));
}

static double distance(const mxb_chain *chain, double k) {
    return distance_after(chain, k * (double)chain->thin);
}

static double lazy_bound(const mxb_chain *chain, double k) {
    return fmin(1, chain->mixing.height * exp(-chain->mixing.rate * k));
}

/* N(z): the least N with d <= N |c|^m after every number m >= 1 of moves, which are `unit` at a time. */
static double start_constant(const mxb_chain *chain, double unit) {
    const double c = fabs(((const settings *)chain->config)->correlation);
    double largest = start_radius(chain) / sqrt(2 * M_PI); /* the limit */
    for (uint64_t k = 1; c > 0 && (k == 1 || pow(c, (double)k * unit) > 1e-3); k += 1 + k / 64) {
        const double moves = (double)k * unit;
        largest = fmax(largest, distance_after(chain, moves) / pow(c, moves));
    }
    return largest;
}

static mxb_status mixing(mxb_arena *arena, mxb_chain *chain, mxb_error *error) {
    const double c = ((const settings *)chain->config)->correlation;
    mxb_mixing *result = &chain->mixing;
    /* The eigenvalues of one step are hold + (1 - hold) c^j. */
    mxb_set_slem(chain, (1 - chain->hold) * (1 - fmax(c, c * c)), 1 + chain->hold + (1 - chain->hold) * c);
    if (c == 0) {
        return mxb_chain_sticky_mixing(arena, chain, error);
    }
    if (!chain->start) {
        *result = (mxb_mixing){.t_mix = INFINITY,
                               .d_sum = INFINITY,
                               .height = 1,
                               .caveat = "AR(1) is only geometrically ergodic; give chain.start a point to use the "
                                         "paper's version with N(z)"};
        return mxb_mixing_record(arena, result, 1, 1, error);
    }
    const bool lazy = chain->hold > 0;
    result->rate = -(double)chain->thin * log1p(-(1 - chain->hold) * (1 - fabs(c)));
    result->height = lazy ? fmax(1, start_constant(chain, 1)) : start_constant(chain, (double)chain->thin);
    MXB_TRY(mxb_mixing_trace(arena, chain, lazy ? lazy_bound : distance, 1e-4, result, error));
    result->from_start = true;
    result->t_mix = mxb_ergodic_t_mix(result);
    result->d_sum = INFINITY;
    result->caveat = lazy ? "t_mix is the paper's geometric version, with N(z) at the starting point; d(k) is an upper "
                            "bound from that point"
                          : "t_mix is the paper's geometric version, with N(z) at the starting point; d(k) is from "
                            "that point";
    return MXB_OK;
}

static const mxb_motion motion = {
    .normal_draws = true, .begin = mxb_copy_draws, .move = move, .observe = observe, .enter = enter, .mixing = mixing};

static mxb_status read_ar1(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    (void)context;
    settings *config = chain->config;
    if (fabs(config->correlation) >= 1) {
        return MXB_BAD_AT(mxb_node_place(chain->section, "correlation"),
                          "chain.correlation is %g; it must be above -1 and below 1", config->correlation);
    }
    config->keep = mxb_pow(config->correlation, (double)chain->thin);
    config->renew = sqrt((1 - config->keep) * (1 + config->keep));
    chain->dimension = chain->draws = config->dimension;
    chain->law = config->copula ? MXB_ON_CUBE : MXB_NORMAL_LAW;
    chain->motion = &motion;
    return MXB_OK;
}

const mxb_chain_type mxb_chain_ar1 = {"ar1", params, sizeof(settings), false, read_ar1};
