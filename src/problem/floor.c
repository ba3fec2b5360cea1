/* The numerical uncertainty of each error at each recorded time. docs/method.md derives the terms.
 *
 * Floors come from the sizes of the operands and not from the runs, so every run meets the same thresholds. */
#include "problem/parts.h"

#include <float.h>

static const double UNIT = 4 * DBL_EPSILON; /* the rounding of one step */
static const double LEAST_SHRINK = 0x1p-100;

/* Sums over the steps so far. A `fading` sum forgets at the rate at which the iteration does. */
typedef struct {
    uint64_t t;
    double gamma, largest_gamma;
    double reach, reach2;     /* of gamma, and of its square */
    double contracting_reach; /* of gamma, over the steps that do not overshoot */
    double log_scale;         /* of ln |1 - gamma kappa| */
    double drift;             /* of 1 / |1 - gamma kappa|: each step's rounding, relative to what the step leaves */
    double fading_steps, fading_reach, fading_reach2;
} history;

/* x' = q x + add, `count` times over. */
static double fade(double x, double q, double add, double count) {
    const double left = pow(q, count);
    return left * x + add * (q < 1 - 1e-9 ? (1 - left) / (1 - q) : count);
}

/* Floors need only sizes, so late steps are taken many at a time. */
static void advance(const mxb_problem *problem, history *h, uint64_t until) {
    const double kappa = fmax(0, problem->constant[MXB_KAPPA]);
    while (h->t < until) {
        const uint64_t stride = MXB_MIN(until - h->t, 1 + h->t / 256);
        const double count = (double)stride;
        const double gamma = h->gamma = mxb_step_at(&problem->steps, h->t + stride / 2);
        const double shrink = fmax(fabs(1 - gamma * kappa), LEAST_SHRINK);
        const double q = fmin(shrink, 1);
        h->largest_gamma = fmax(h->largest_gamma, gamma);
        h->reach += count * gamma;
        h->reach2 += count * gamma * gamma;
        h->contracting_reach += count * gamma * fmax(0, fmin(1, 2 - gamma * problem->constant[MXB_ETA]));
        h->log_scale += count * log(shrink);
        h->drift += count / q;
        h->fading_steps = fade(h->fading_steps, q, 1, count);
        h->fading_reach = fade(h->fading_reach, q, gamma, count);
        h->fading_reach2 = fade(h->fading_reach2, q * q, gamma * gamma, count);
        h->t += stride;
    }
}

double mxb_problem_reach(const mxb_problem *problem) {
    history h = {.t = 1};
    advance(problem, &h, problem->last);
    return h.reach;
}

/* How much faster than kappa alone the slowest direction contracts, on average. */
static double extra_curvature(const mxb_problem *problem) {
    return problem->numerics.mean_curvature - fmax(0, problem->constant[MXB_KAPPA]);
}

bool mxb_problem_may_carry_coefficients(const mxb_problem *problem) {
    return extra_curvature(problem) * mxb_problem_reach(problem) <= 3;
}

/* Rounding can excite the slowest direction, so it is measured against how that falls: the shrinking by kappa, which
 * is certain, and the mean curvature, less a margin for paths that stray from the mean. */
static mxb_wide slowest_decay(const mxb_problem *problem, const history *h) {
    const double extra = extra_curvature(problem);
    const double spread = problem->constant[MXB_ETA] - problem->constant[MXB_KAPPA];
    const double margin = problem->constant_a ? 0 : 3 * spread * sqrt(problem->constant[MXB_T_MIX] * h->reach2);
    const double credit = extra > 0 ? fmax(0, extra * h->contracting_reach - margin - 3) : 0;
    return mxb_wide_exp(h->log_scale - credit);
}

/* What the missing tail of the kernel does to a sum of kernels. */
typedef struct {
    double across;   /* the norm of the part that is missed */
    double feedback; /* the size of that part's values, which disturb the rest like label noise */
} tail_effect;

/* The coefficients have 1-norm `whole`. Their mean part has L2 size `steady`, and their random part 2-norm `random`. */
static tail_effect miss(const mxb_problem *problem, const history *h, double whole, double steady, double random) {
    const mxb_numerics *numerics = &problem->numerics;
    const double repeats = 1 + 2 * problem->constant[MXB_D_SUM];
    double tail = numerics->tail;
    double across = sqrt(tail) * whole;
    if (numerics->tail_top < tail && isfinite(repeats)) {
        across = fmin(across, sqrt(numerics->tail_top) * steady + random * sqrt(tail * repeats));
        return (tail_effect){across, sqrt(numerics->tail_top) * across + tail * fmin(whole, random * (repeats - 1))};
    }
    if (problem->at_nodes.nodes.count) { /* squared norms are carried from step to step */
        tail = UNIT * sqrt(h->fading_steps + 1) * pow(numerics->feature_size, 2);
        across = sqrt(tail) * whole;
    }
    return (tail_effect){across, tail * whole};
}

static double rounding(const mxb_problem *problem, double steps) {
    return UNIT * (steps + 1 + 4 * problem->numerics.conditioning * sqrt(steps + 1));
}

/* A bound on `initial` scales with r1, so the target's own rounding is only a slightly different start. */
static mxb_floor initial_floor(const mxb_problem *problem, const history *h, double relative) {
    const mxb_numerics *numerics = &problem->numerics;
    const double r1 = problem->constant[MXB_R1];
    const double value = numerics->feature_size * r1;
    const tail_effect tail = miss(problem, h, r1 > 0 ? numerics->coefficients + value * h->reach : 0,
                                  numerics->coefficients, value * sqrt(h->reach2));
    const double target =
        problem->chain->states || r1 == 0 ? 0 : problem->constant[MXB_TARGET_ERROR] - numerics->target_tail;
    const mxb_wide decay = slowest_decay(problem, h);
    return (mxb_floor){
        relative, mxb_wide_times(decay, rounding(problem, h->drift) * r1 + target + tail.feedback * sqrt(h->reach)),
        mxb_wide_times(decay, tail.across)};
}

static mxb_floor sum_of(const mxb_floor *a, const mxb_floor *b) {
    return (mxb_floor){fmax(a->relative, b->relative), mxb_wide_add(a->absolute, b->absolute),
                       mxb_wide_add(a->across, b->across)};
}

static mxb_floor larger_of(const mxb_floor *a, const mxb_floor *b) {
    return (mxb_floor){fmax(a->relative, b->relative), mxb_wide_max(a->absolute, b->absolute),
                       mxb_wide_max(a->across, b->across)};
}

static void floors_now(const mxb_problem *problem, const history *h, mxb_floor now[MXB_ERROR_KINDS]) {
    const mxb_numerics *numerics = &problem->numerics;
    const double *constant = problem->constant;
    const double size = numerics->feature_size;
    const double residual = numerics->residual;
    const double relative = UNIT * ((double)h->t + 4 + numerics->conditioning * numerics->conditioning);
    /* The iterate is carried whole, so it is rounded at its own size, and at that of the largest step. */
    const double wandered = residual * sqrt(fmin(h->fading_reach, size * size * h->fading_reach2));
    const double centre = problem->has_target ? constant[MXB_TARGET_NORM] : residual * sqrt(h->reach);
    const double norm = centre + (problem->has_target ? constant[MXB_R1] : 0);
    const double operands = centre + h->largest_gamma * size * residual;
    const double carried = problem->at_nodes.nodes.count ? numerics->coefficients : 0;
    const tail_effect tail = miss(problem, h, carried + 2 * residual * h->fading_reach,
                                  numerics->misfit * h->fading_reach, residual * sqrt(h->fading_reach2));
    const double arithmetic = rounding(problem, h->fading_steps) * operands;
    const double exposure =
        fmin(1, (fabs(constant[MXB_KAPPA]) + (problem->quadratic ? constant[MXB_ETA] : size * size)) * h->reach);
    const double target = problem->has_target ? constant[MXB_TARGET_ERROR] - numerics->target_tail : 0;
    const double disturbed = arithmetic + tail.feedback * sqrt(h->fading_reach);
    now[MXB_SAMPLING] = (mxb_floor){relative, mxb_wide_of(disturbed + target * exposure), mxb_wide_of(tail.across)};
    now[MXB_INITIAL] = problem->has_target ? initial_floor(problem, h, relative) : (mxb_floor){0};
    now[MXB_TOTAL] = sum_of(&now[MXB_INITIAL], &now[MXB_SAMPLING]);
    now[MXB_TOTAL].absolute = mxb_wide_add(now[MXB_TOTAL].absolute, mxb_wide_of(target * (1 - exposure)));

    /* The prediction error does not depend on the target, but on a continuous space it depends on the quadrature. */
    const double reached = norm + wandered;
    const double noise = problem->chain->states ? 0 : UNIT * size * size;
    const double square = (numerics->quadrature + noise) * reached * reached +
                          2 * numerics->linear_quadrature * reached + numerics->misfit_error;
    const double start_tail = sqrt(numerics->tail_top) * mxb_wide_value(now[MXB_INITIAL].across);
    now[MXB_PREDICTION] = (mxb_floor){relative,
                                      mxb_wide_of(size * rounding(problem, h->fading_steps) * (operands + norm) +
                                                  UNIT * residual + 2 * tail.feedback + start_tail),
                                      mxb_wide_of(sqrt(square))};
}

void mxb_problem_floors(const mxb_problem *problem, mxb_floor *floors) {
    history h = {.t = 1};
    mxb_floor now[MXB_ERROR_KINDS] = {{0}};
    for (size_t time = 0; time < problem->times; time++) {
        /* An average is as uncertain as its worst term, so times between the recorded ones count too. */
        do {
            advance(problem, &h, MXB_MIN(problem->time[time], 2 * h.t));
            floors_now(problem, &h, now);
            now[MXB_AVERAGED] = larger_of(&now[MXB_AVERAGED], &now[MXB_TOTAL]);
            now[MXB_AVERAGED_PREDICTION] = larger_of(&now[MXB_AVERAGED_PREDICTION], &now[MXB_PREDICTION]);
        } while (h.t < problem->time[time]);
        for (size_t kind = 0; kind < problem->errors; kind++) {
            mxb_floor *floor = &floors[kind * problem->times + time];
            *floor = problem->measured[kind] ? now[kind] : (mxb_floor){NAN, {NAN, 0}, {NAN, 0}};
            if (h.t == 1 && problem->measured[kind] && kind != MXB_PREDICTION && kind != MXB_AVERAGED_PREDICTION) {
                *floor = (mxb_floor){.relative = UNIT}; /* r1 and 0, by definition */
            }
        }
    }
}
