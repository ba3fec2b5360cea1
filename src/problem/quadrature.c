/* Rules for the stationary law of a continuous chain: product rules up to three dimensions, sampled ones beyond. */
#include "problem/parts.h"

#include "base/vmath.h"

enum { PRODUCT_DIMENSIONS = 3, PANEL = 8 };

static const uint64_t RULE_SEED = 0x6D78626F756E64;

size_t mxb_rule_growth(const mxb_chain *chain) {
    return chain->draws == 1 || chain->draws > PRODUCT_DIMENSIONS ? 2 : 4;
}

/* Node k of the Gauss-Legendre rule on (0, 1), by Newton's method. */
static void legendre_node(size_t order, size_t k, double *node, double *weight) {
    double x = cos(M_PI * ((double)k + 0.75) / ((double)order + 0.5));
    double slope = 1;
    for (int iteration = 0; iteration < 8; iteration++) {
        double value = 1;
        double previous = 0;
        for (size_t j = 1; j <= order; j++) {
            const double next = ((2 * (double)j - 1) * x * value - ((double)j - 1) * previous) / (double)j;
            previous = value;
            value = next;
        }
        slope = (double)order * (x * value - previous) / (x * x - 1);
        x -= value / slope;
    }
    *node = (1 - x) / 2;
    *weight = 1 / ((1 - x * x) * slope * slope);
}

/* Gauss-Legendre panels on (0, 1), or the midpoint rule for the normal law, which converges as fast. */
static size_t axis_rule(bool normal, size_t most, double *node, double *weight) {
    const size_t order = most > 0 && most < 8 * (size_t)PANEL ? most : PANEL;
    const size_t count = normal ? most : most / order * order;
    const double radius = fmin(12, sqrt(M_PI * (double)count));
    for (size_t i = 0; i < count; i++) {
        if (normal) {
            node[i] = radius * ((2 * (double)i + 1) / (double)count - 1);
            weight[i] = exp(-node[i] * node[i] / 2);
        } else {
            const size_t panel = i / order;
            legendre_node(order, i % order, &node[i], &weight[i]);
            node[i] = ((double)panel + node[i]) * (double)order / (double)count;
        }
    }
    mxb_normalize_rows(1, count, weight);
    return count;
}

static mxb_status product_rule(mxb_arena *arena, size_t dimension, bool normal, size_t budget, double **x,
                               mxb_rule *rule, mxb_error *error) {
    const size_t most = (size_t)(pow((double)budget, 1 / (double)dimension) + 1e-9);
    MXB_ARRAY(double, node, arena, most);
    MXB_ARRAY(double, weight, arena, most);
    const size_t side = axis_rule(normal, most, node, weight);
    if (side == 0) {
        return MXB_BAD("the quadrature has no nodes");
    }
    const size_t n = rule->nodes.count = (size_t)pow((double)side, (double)dimension);
    MXB_NEW(*x, arena, n * dimension);
    MXB_NEW(rule->weight, arena, n);
    for (size_t i = 0; i < n; i++) {
        rule->weight[i] = 1;
        for (size_t j = 0, rest = i; j < dimension; j++, rest /= side) {
            (*x)[j * n + i] = node[rest % side];
            rule->weight[i] *= weight[rest % side];
        }
    }
    return MXB_OK;
}

/* Halton's sequence in the first coordinates, and random ones after them. Each size has its own random shift, so that
 * two rules differ by as much as either errs. */
static double sampled_coordinate(size_t budget, size_t i, size_t j) {
    static const size_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
    const mxb_stream stream = {RULE_SEED, budget, MXB_DRAW_SEARCH, (uint32_t)j};
    if (j >= MXB_COUNT(primes)) {
        return mxb_stream_uniform(&stream, i);
    }
    double u = mxb_stream_uniform(&stream, 0);
    for (size_t place = primes[j]; i > 0; i /= primes[j], place *= primes[j]) {
        u += (double)(i % primes[j]) / (double)place;
    }
    return fmax(u - floor(u), 0x1p-53);
}

/* Makes the second moments of centred nodes those of independent coordinates with this deviation. */
static mxb_status match_covariance(size_t d, size_t n, double deviation, double *x, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, copy, &scratch, n *d);
    MXB_ARRAY(double, u, &scratch, n *d);
    MXB_ARRAY(double, vt, &scratch, d *(d + 1));
    for (size_t at = 0; at < n * d; at++) {
        copy[at] = x[at % d * n + at / d];
    }
    MXB_TRY(mxb_svd(n, d, copy, vt + d * d, u, vt, error));
    mxb_gemm(d, n, d, mxb_flipped(vt, d), mxb_flipped(u, d), 0, x, n); /* the nearest orthogonal columns */
    mxb_scale(n * d, deviation * sqrt((double)n), x);
    return MXB_OK;
}

/* Nodes come in opposite pairs, so their mean is exact. */
static mxb_status sampled_rule(mxb_arena *arena, size_t dimension, bool normal, size_t budget, bool exact_moments,
                               double **x, mxb_rule *rule, mxb_error *error) {
    const size_t n = rule->nodes.count = budget / 2 * 2;
    MXB_NEW(*x, arena, n * dimension);
    MXB_NEW(rule->weight, arena, n);
    for (size_t i = 0; i < n; i += 2) {
        rule->weight[i] = rule->weight[i + 1] = 1 / (double)n;
        for (size_t j = 0; j < dimension; j++) {
            const double u = sampled_coordinate(budget, i / 2, j);
            (*x)[j * n + i] = normal ? mxb_normal_quantile(u) : u - 0.5;
            (*x)[j * n + i + 1] = -(*x)[j * n + i];
        }
    }
    if (exact_moments && n >= 2 * dimension) {
        MXB_TRY(match_covariance(dimension, n, normal ? 1 : sqrt(1.0 / 12), *x, error));
    }
    for (size_t at = 0; !normal && at < n * dimension; at++) {
        (*x)[at] += 0.5;
    }
    return MXB_OK;
}

/* A custom chain's stationary law is the image of the cube under its own function. */
static mxb_status map_through_chain(mxb_arena *arena, const mxb_chain *chain, size_t n, double **x, mxb_error *error) {
    MXB_ARRAY(double, mapped, arena, n * chain->dimension);
    MXB_ARRAY(double, draws, arena, chain->draws *MXB_PACK);
    MXB_ARRAY(double, state, arena, chain->dimension *MXB_PACK);
    for (size_t first = 0; first < n; first += MXB_PACK) {
        for (size_t at = 0; at < chain->draws * MXB_PACK; at++) {
            draws[at] = (*x)[at / MXB_PACK * n + MXB_MIN(first + at % MXB_PACK, n - 1)];
        }
        chain->motion->begin(chain, draws, MXB_PACK, state);
        for (size_t at = 0; at < chain->dimension * MXB_PACK; at++) {
            mapped[at / MXB_PACK * n + MXB_MIN(first + at % MXB_PACK, n - 1)] = state[at];
        }
    }
    *x = mapped;
    return MXB_OK;
}

mxb_status mxb_make_rule(mxb_arena *arena, const mxb_problem *problem, size_t budget, bool exact_moments,
                         mxb_rule *rule, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    const bool normal = chain->law == MXB_NORMAL_LAW;
    double *x = NULL;
    *rule = (mxb_rule){0};
    MXB_TRY(mxb_require_memory(40.0 * (double)budget * (double)chain->draws, "the quadrature", "use fewer dimensions",
                               error));
    if (chain->draws <= PRODUCT_DIMENSIONS) {
        MXB_TRY(product_rule(arena, chain->draws, normal, budget, &x, rule, error));
    } else {
        MXB_TRY(sampled_rule(arena, chain->draws, normal, budget, exact_moments, &x, rule, error));
    }
    const size_t n = rule->nodes.count;
    if (chain->law == MXB_CUSTOM_LAW) {
        MXB_TRY(map_through_chain(arena, chain, n, &x, error));
    }
    rule->nodes = (mxb_points){x, n, chain->dimension, n};
    MXB_NEW(rule->label, arena, n);
    return mxb_data_evaluate(problem->data, rule->nodes, rule->label, error);
}
