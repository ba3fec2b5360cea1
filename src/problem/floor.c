/* The numerical uncertainty of each error at each recorded time. "Floors" in docs/method.md derives the terms.
 *
 * Floors come from the sizes of the operands and not from the runs. engine/strain.h widens them for a rare run. */
#include "problem/history.h"

#include <float.h>

/* Past this a run may have overflowed. */
static const double OVERFLOW_SIZE = 1e270;

bool mxb_problem_may_carry_coefficients(const mxb_problem *problem) {
    const double extra = problem->numerics.mean_curvature - fmax(0, problem->constant[MXB_KAPPA]);
    return extra * mxb_whole_history(problem).reach <= 3;
}

bool mxb_problem_overshoots(const mxb_problem *problem) {
    return mxb_whole_history(problem).log_peak > log(1e3);
}

static double log_burst(const mxb_history *h) {
    return h->growth ? h->growth->log_burst : h->problem->shadowed ? log(MXB_SHADOWED_BURST) : 0;
}

/* The most that any vector from t = 1 is left with: the certain factors, and the mean curvature, less a margin for
 * paths that stray from the mean. */
static mxb_wide slowest_decay(const mxb_history *h) {
    const mxb_problem *problem = h->problem;
    if (problem->shadowed) { /* a shadow shows that errors do not grow, and not how fast they fall */
        return mxb_wide_of(MXB_SHADOWED_BURST);
    }
    const double spread = problem->numerics.most_curvature - problem->numerics.least_curvature;
    const double t_mix = problem->constant[MXB_T_MIX_HIGH];
    const double margin = 3 + spread * (3 * sqrt(t_mix * h->reach2) + t_mix * h->largest_gamma);
    return mxb_wide_exp(h->log_decay + log_burst(h) - (h->credit > margin ? h->credit - margin : 0));
}

/* A sum of kernels, made by steps. */
typedef struct {
    double whole;  /* the 1-norm of its coefficients */
    double steady; /* the L2 size of their mean part */
    double random; /* the 2-norm of the rest */
    double reach, largest_step;
} kernel_sum;

/* What the missing tail of the kernel does to it. */
typedef struct {
    double across;    /* the norm of the part that is missed */
    double values;    /* the size of that part's values */
    double disturbed; /* the norm of what those values, like noise on the labels, make of the rest */
} tail_effect;

static tail_effect miss(const mxb_history *h, kernel_sum sum) {
    const mxb_numerics *numerics = &h->problem->numerics;
    const double repeats = mxb_chain_repeats(h->problem);
    double tail = numerics->tail;
    if (h->problem->numerics.carries_squares) { /* each term of a squared norm is rounded */
        tail = DBL_EPSILON * (4 * sqrt(h->fading_steps + 1) + numerics->cancellation) * pow(numerics->feature_size, 2);
    } else if (numerics->tail_top < tail && isfinite(repeats)) {
        /* A tail of many small eigenvalues has small values, but where a point comes again. */
        const double top = sqrt(numerics->tail_top);
        const double across = fmin(sqrt(tail) * sum.whole, hypot(top * sum.steady, sum.random * sqrt(tail * repeats)));
        const double again = tail * fmin(sum.whole, sum.random * (repeats - 1));
        return (tail_effect){across, top * across + again,
                             top * across * sqrt(sum.reach) +
                                 again * sqrt(fmin(sum.reach, sum.largest_step * repeats))};
    }
    const double values = tail * sum.whole;
    return tail > 0 ? (tail_effect){sqrt(tail) * sum.whole, values, values * sqrt(sum.reach)} : (tail_effect){0};
}

/* A quadrature's error in the target is a ripple, whose values are far smaller than its norm. This is their size at the
 * samples of some steps. A few samples may all meet its peak, as at the end of an interval; many see its L2 size. */
static double ripple_at_samples(const mxb_problem *problem, double reach, double largest_step) {
    const double at_one_place = fmin(1, largest_step * mxb_chain_repeats(problem) / reach);
    return hypot(problem->numerics.target_values, problem->numerics.target_peak * sqrt(at_one_place));
}

/* The ripple is nearly orthogonal to a sum of kernels: their product is at most its values times the L2 size of the
 * sum's coefficients. Those are `spread` over the law, or are `sampled`. `share` of the ripple is in the error. Its
 * values disturb the steps, by sqrt(gamma) of them each, or by more where a step goes past the label. */
static void add_ripple(tail_effect *tail, const mxb_history *h, double share, double spread, kernel_sum sampled,
                       double margin) {
    const mxb_numerics *numerics = &h->problem->numerics;
    const double met = ripple_at_samples(h->problem, sampled.reach, sampled.largest_step);
    const double product =
        hypot(sqrt(numerics->target_values) * sqrt(2 * share * spread), sqrt(met) * sqrt(2 * share * sampled.random));
    tail->across = hypot(tail->across, hypot(share * numerics->target_tail, product));
    tail->disturbed += margin * met * sqrt(sampled.reach) * fmax(1, sqrt(h->largest_gamma) * numerics->feature_size);
}

/* So many roundings, and those that the conditioning of K magnifies, whose signs are random. */
static mxb_wide rounding(const mxb_history *h, mxb_wide count) {
    const mxb_wide roundings = mxb_wide_add(count, mxb_wide_of(1));
    const mxb_wide gain = mxb_wide_exp(h->log_gain);
    const mxb_wide random = mxb_wide_sqrt(mxb_wide_mul(roundings, gain));
    return mxb_wide_times(mxb_wide_add(roundings, mxb_wide_times(random, 4 * h->problem->numerics.conditioning)),
                          mxb_step_rounding(h->problem));
}

static double target_error_along(const mxb_problem *problem) {
    return problem->has_target ? fmax(0, problem->constant[MXB_TARGET_ERROR] - problem->numerics.target_tail) : 0;
}

/* Squares below the range of a double are lost. */
static double underflow(const mxb_problem *problem) {
    const mxb_numerics *numerics = &problem->numerics;
    return numerics->residual > 0 || numerics->start_size > 0 ? sqrt(DBL_MIN * (double)(numerics->length + 4)) : 0;
}

/* The start is off by the target's error, and each step rounds what is left. Either may excite the slowest direction.
 */
static mxb_floor initial_floor(const mxb_history *h, double relative) {
    const mxb_problem *problem = h->problem;
    const mxb_numerics *numerics = &problem->numerics;
    const double r1 = problem->constant[MXB_R1];
    const double value = numerics->feature_size * r1;
    tail_effect tail = miss(h, (kernel_sum){numerics->coefficients + value * h->net_reach, numerics->coefficients,
                                            value * sqrt(h->net_reach2), h->net_reach, h->net_largest});
    if (numerics->carries_squares && numerics->target_tail > 0) {
        const kernel_sum sampled = {
            .random = r1 * sqrt(h->net_reach), .reach = h->net_reach, .largest_step = h->net_largest};
        add_ripple(&tail, h, 1, numerics->misfit / problem->shrinkage, sampled, 2);
    }
    const double steps = h->drift + 1 + 4 * numerics->conditioning * sqrt(h->drift + 1);
    const double arithmetic =
        mxb_step_rounding(problem) * (steps * r1 + (1 + numerics->conditioning) * numerics->start_size);
    const mxb_wide decay = slowest_decay(h);
    const double lost = problem->linear ? 0 : underflow(problem); /* only that rule gives e an exponent of its own */
    return (mxb_floor){relative, mxb_wide_times(decay, arithmetic + target_error_along(problem) + tail.disturbed),
                       mxb_wide_add(mxb_wide_times(decay, tail.across), mxb_wide_of(lost))};
}

static double centre_size(const mxb_problem *problem) {
    return problem->has_target ? problem->constant[MXB_TARGET_NORM] : problem->numerics.start_size;
}

/* The iterate is carried whole, so it is rounded at its own size, and at that of the largest step. A step of least
 * squares adds at most gamma residual^2 to a squared norm. */
static double iterate_size(const mxb_history *h) {
    const mxb_numerics *numerics = &h->problem->numerics;
    const double size = numerics->feature_size;
    const double reach = fmin(h->fading_reach, 1 / fmax(0, numerics->mean_curvature));
    const double wandered = numerics->least_squares ? fmin(sqrt(reach), size * reach) : 0;
    return centre_size(h->problem) + numerics->residual * (h->largest_gamma * size + wandered);
}

/* The 2-norm of the coefficients that the steps have added. By Bernstein's inequality the sum of their squares stays
 * below twice its mean plus about its largest possible term. */
static double random_coefficients(const mxb_history *h) {
    const double residual = h->problem->numerics.residual;
    return fmin(hypot(sqrt(2 * h->typical_squares), residual * h->largest_step), residual * sqrt(h->fading_reach2));
}

static tail_effect tail_of_steps(const mxb_history *h) {
    const mxb_numerics *numerics = &h->problem->numerics;
    const double carried = h->problem->numerics.carries_squares ? numerics->coefficients : 0;
    return miss(h, (kernel_sum){carried + numerics->residual * h->fading_reach, numerics->misfit * h->fading_reach,
                                random_coefficients(h), h->fading_reach, h->largest_step});
}

static mxb_floor sampling_floor(const mxb_history *h, double relative) {
    const mxb_problem *problem = h->problem;
    tail_effect tail = tail_of_steps(h);
    if (problem->numerics.carries_squares && problem->numerics.target_tail > 0) {
        /* The mean of the coefficients cancels the target's, and their random part is left, with what it sets off. */
        const double random = random_coefficients(h) * sqrt(fmin(mxb_chain_repeats(problem), (double)h->t));
        const double share = fmin(1 + (h->largest_gamma * problem->shrinkage > 1), problem->shrinkage * h->reach);
        const kernel_sum sampled = {.random = 3 * random, .reach = h->fading_reach, .largest_step = h->largest_step};
        /* A first step passes on the whole value at its sample, and between nodes that may be 3 times the estimate. */
        add_ripple(&tail, h, share, 0, sampled, 6);
    }
    const double exposure = fmin(1, problem->numerics.most_curvature * h->reach); /* to the target's error */
    const double disturbed = tail.disturbed + target_error_along(problem) * exposure;
    const mxb_wide burst = mxb_wide_exp(log_burst(h));
    const mxb_wide gain = mxb_wide_mul(burst, mxb_wide_exp(h->log_gain));
    const mxb_wide arithmetic = mxb_wide_times(mxb_wide_mul(burst, rounding(h, h->heap)), iterate_size(h));
    const double lost = problem->numerics.residual > 0 ? underflow(problem) : 0;
    return (mxb_floor){relative, mxb_wide_add(arithmetic, mxb_wide_times(gain, disturbed)),
                       mxb_wide_add(mxb_wide_times(gain, tail.across), mxb_wide_of(lost))};
}

/* The prediction error does not depend on the target, but on a continuous space it depends on the quadrature. */
static mxb_floor prediction_floor(const mxb_history *h, const mxb_floor *initial, double relative) {
    const mxb_problem *problem = h->problem;
    const mxb_numerics *numerics = &problem->numerics;
    const double size = numerics->feature_size;
    const double norm = iterate_size(h) + numerics->start_size + (problem->has_target ? problem->constant[MXB_R1] : 0);
    const mxb_wide burst = mxb_wide_exp(log_burst(h));
    const mxb_wide gain = mxb_wide_mul(burst, mxb_wide_exp(h->log_gain));
    const mxb_wide arithmetic = mxb_wide_times(mxb_wide_mul(burst, rounding(h, h->heap)), size * norm);
    const double start_tail = problem->has_target ? 0 : numerics->tail * numerics->coefficients;
    const double disturbed = 2 * (tail_of_steps(h).values + start_tail) + 4 * DBL_EPSILON * numerics->residual;
    mxb_wide absolute = mxb_wide_add(arithmetic, mxb_wide_times(gain, disturbed));
    absolute = mxb_wide_add(absolute, mxb_wide_times(initial->across, 2 * sqrt(numerics->tail_top)));

    const double form_rounding = numerics->expands_misfit ? mxb_step_rounding(problem) * size * size : 0;
    const double jitter = size * random_coefficients(h) * sqrt(fmin(mxb_chain_repeats(problem), (double)h->t));
    const double likely_norm = numerics->fit_size + fmin(norm, jitter);
    const mxb_wide reached = mxb_wide_times(mxb_wide_exp(h->log_gain), likely_norm);
    /* A sampled law moves the mean of a square by its deviation, which is at most the largest value times its root. */
    if (numerics->law_error > 0) {
        const mxb_wide largest_miss =
            mxb_wide_add(mxb_wide_of(2 * numerics->label_size), mxb_wide_times(reached, size));
        absolute = mxb_wide_add(absolute, mxb_wide_times(largest_miss, numerics->law_error / 2));
        relative += numerics->law_error; /* for a run that has outgrown that size */
    }
    mxb_wide square = mxb_wide_times(reached, numerics->quadrature + form_rounding);
    square = mxb_wide_mul(reached, mxb_wide_add(square, mxb_wide_of(2 * numerics->linear_quadrature)));
    square = mxb_wide_add(square, mxb_wide_of(numerics->misfit_error));
    return (mxb_floor){relative, absolute, mxb_wide_add(mxb_wide_sqrt(square), mxb_wide_of(underflow(problem)))};
}

/* A bound on the largest eigenvalue of E[A], which is finite even where eta is not. */
static double curvature_of_mean(const mxb_history *h) {
    const mxb_problem *problem = h->problem;
    return problem->numerics.most_curvature - problem->shrinkage + mxb_lambda_at(&problem->steps, h->t);
}

/* sqrt(v' S v) moves by at most the root of S's largest eigenvalue times what v does. The part of v that is orthogonal
 * to the rest is so only under lambda's share of S, and has small values. S itself is rounded, or comes from a rule. */
static mxb_floor weighted_floor(const mxb_history *h, const mxb_floor *total) {
    const mxb_problem *problem = h->problem;
    const mxb_numerics *numerics = &problem->numerics;
    const double most = fmax(numerics->most_weight, curvature_of_mean(h));
    const double lambda = mxb_lambda_at(&problem->steps, h->t);
    mxb_wide absolute = mxb_wide_times(total->absolute, sqrt(most));
    absolute = mxb_wide_add(absolute, mxb_wide_times(total->across, 2 * sqrt(numerics->tail_top)));
    absolute = mxb_wide_add(absolute, mxb_wide_of(numerics->target_values));

    const double jitter =
        numerics->feature_size * random_coefficients(h) * sqrt(fmin(mxb_chain_repeats(problem), (double)h->t));
    const double norm = problem->constant[MXB_R1] + problem->constant[MXB_TARGET_NORM] + fmin(iterate_size(h), jitter);
    const double form = numerics->quadrature +
                        (numerics->expands_misfit || numerics->most_weight > 0 ? mxb_step_rounding(problem) * most : 0);
    const double share = (form + numerics->law_error * most) / numerics->mean_curvature; /* of v' S v, at most */
    const bool as_share = share >= 0 && share < (numerics->law_error > 0 ? 0.2 : 1e-8);
    const double off = as_share ? 0 : sqrt(form + numerics->law_error * most) * norm;
    mxb_wide across =
        mxb_wide_add(mxb_wide_times(total->across, sqrt(lambda)), mxb_wide_times(mxb_wide_exp(h->log_gain), off));
    across = mxb_wide_add(across, mxb_wide_of(underflow(problem) * fmax(1, sqrt(most))));
    return (mxb_floor){total->relative + (as_share ? share : 0), absolute, across};
}

/* A projection divides by a norm, which misses what is `across`. That moves the iterate at every step. */
static void allow_for_projection(const mxb_history *h, mxb_floor now[MXB_ERROR_KINDS]) {
    const mxb_wide across = now[MXB_TOTAL].across;
    const mxb_wide each =
        mxb_wide_min(across, mxb_wide_times(mxb_wide_mul(across, across), 1 / h->problem->constant[MXB_RADIUS]));
    const mxb_wide all = mxb_wide_mul(each, h->heap);
    now[MXB_TOTAL].absolute = mxb_wide_add(now[MXB_TOTAL].absolute, all);
    now[MXB_PREDICTION].absolute =
        mxb_wide_add(now[MXB_PREDICTION].absolute, mxb_wide_times(all, h->problem->numerics.feature_size));
}

/* A run that overflows is taken to be beyond every bound. An infinite floor says that it may not be: steps that shrink
 * it have come since; or the kernel is so far from 1 that its coefficients overflow long before its errors; or all that
 * grew may have been rounding. Where the samples differ, only noise on the labels is sure to excite what grows. */
static void allow_for_overflow(const mxb_history *h, mxb_floor now[MXB_ERROR_KINDS]) {
    const mxb_problem *problem = h->problem;
    const mxb_numerics *numerics = &problem->numerics;
    const double *constant = problem->constant;
    const double lopsided = fabs(log(numerics->feature_size));
    const double room = log(OVERFLOW_SIZE) - log(fmax(1, fmax(iterate_size(h), constant[MXB_R1]))) - lopsided;
    if (!(h->log_peak + log_burst(h) > room)) {
        return;
    }
    const double doubt = 1e3 * constant[MXB_TARGET_ERROR];
    const double noise = problem->samples.noise.size;
    const bool may_miss = numerics->uneven && numerics->length > 1;
    const bool no_start = may_miss || constant[MXB_R1] <= doubt;
    const bool no_kicks = (may_miss && !(noise > 1e-7 * numerics->residual)) ||
                          (numerics->exact_sigma ? constant[MXB_SIGMA] <= doubt * constant[MXB_ETA]
                                                 : numerics->misfit + noise <= 1e-7 * numerics->residual);
    const bool unwatched = numerics->uneven && !problem->growth.rungs;
    const bool always = h->rho <= 1 || h->log_calm_peak > room || lopsided > log(1e25) || unwatched || !problem->linear;
    const bool in_doubt[] = {[MXB_INITIAL] = no_start,
                             [MXB_SAMPLING] = no_kicks,
                             [MXB_TOTAL] = no_start && no_kicks,
                             [MXB_PREDICTION] = no_start && no_kicks};
    for (size_t kind = 0; kind < MXB_COUNT(in_doubt); kind++) {
        if ((always || in_doubt[kind]) && now[kind].absolute.fraction > 0) {
            now[kind].absolute = mxb_wide_of(INFINITY);
        }
    }
}

static mxb_floor larger_of(const mxb_floor *a, const mxb_floor *b) {
    return (mxb_floor){fmax(a->relative, b->relative), mxb_wide_max(a->absolute, b->absolute),
                       mxb_wide_max(a->across, b->across)};
}

/* NaN comes from an infinite term. */
static void make_definite(mxb_floor *floor) {
    floor->absolute = isnan(floor->absolute.fraction) ? mxb_wide_of(INFINITY) : floor->absolute;
    floor->across = isnan(floor->across.fraction) ? mxb_wide_of(INFINITY) : floor->across;
}

static void floors_now(const mxb_history *h, mxb_floor now[MXB_ERROR_KINDS]) {
    const mxb_problem *problem = h->problem;
    const double conditioning = problem->numerics.conditioning;
    const double relative = mxb_step_rounding(problem) * ((double)h->t + 4 + conditioning * conditioning);
    const mxb_floor initial = now[MXB_INITIAL] = problem->has_target ? initial_floor(h, relative) : (mxb_floor){0};
    const mxb_floor sampling = now[MXB_SAMPLING] = sampling_floor(h, relative);
    now[MXB_TOTAL] = (mxb_floor){relative, mxb_wide_add(initial.absolute, sampling.absolute),
                                 mxb_wide_add(initial.across, sampling.across)};
    /* The total is w_t - w*, so it is off by the target's error at any t, and by no more. */
    const mxb_wide target = mxb_wide_of(target_error_along(problem));
    if (mxb_wide_less(now[MXB_TOTAL].absolute, target)) {
        now[MXB_TOTAL].absolute = mxb_wide_add(now[MXB_TOTAL].absolute, target);
    }
    now[MXB_TOTAL].across = mxb_wide_max(now[MXB_TOTAL].across, mxb_wide_of(problem->numerics.target_tail));
    now[MXB_PREDICTION] = prediction_floor(h, &initial, relative);
    if (problem->learner.project) {
        allow_for_projection(h, now);
    }
    allow_for_overflow(h, now);
    if (!problem->has_floors && h->t > 1) {
        now[MXB_TOTAL].absolute = now[MXB_PREDICTION].absolute = mxb_wide_of(INFINITY);
    }
    if (h->t == 1) { /* r1 and 0, by definition */
        now[MXB_TOTAL] = initial;
        now[MXB_SAMPLING] = (mxb_floor){.relative = relative};
    }
    for (size_t kind = 0; kind <= MXB_PREDICTION; kind++) {
        make_definite(&now[kind]);
    }
    now[MXB_WEIGHTED] = weighted_floor(h, &now[MXB_TOTAL]);
    make_definite(&now[MXB_WEIGHTED]);
}

/* An average is as uncertain as its worst term, and its sum of t terms is rounded t times. */
static mxb_floor floor_of_average(const mxb_history *h, mxb_floor worst, double size) {
    const mxb_problem *problem = h->problem;
    const double norm = iterate_size(h) + (problem->has_target ? problem->constant[MXB_R1] : 0);
    const double roundings = ((double)h->t - 1) * (1 + problem->numerics.conditioning / sqrt((double)h->t));
    const mxb_wide summing =
        mxb_wide_times(mxb_wide_exp(h->log_peak + log_burst(h)), mxb_step_rounding(problem) * roundings * size * norm);
    worst.absolute = mxb_wide_add(worst.absolute, summing);
    if (problem->numerics.carries_squares && !problem->numerics.sums_afresh) {
        worst.across = mxb_wide_times(worst.across, pow((double)h->t / (h->fading_steps + 1), 0.25) + 1);
    }
    make_definite(&worst);
    return worst;
}

/* With `only_lower`, a floor is set only if that lowers it. */
static void set_floors(mxb_history h, bool only_lower, mxb_floor *floors) {
    const mxb_problem *problem = h.problem;
    mxb_floor now[MXB_ERROR_KINDS];
    floors_now(&h, now);
    mxb_floor worst_total = now[MXB_TOTAL];
    mxb_floor worst_prediction = now[MXB_PREDICTION];
    for (size_t time = 0; time < problem->times; time++) {
        while (h.t < problem->time[time]) { /* the times between the recorded ones count towards an average */
            mxb_history_advance(&h, MXB_MIN(problem->time[time], 2 * h.t));
            floors_now(&h, now);
            worst_total = larger_of(&worst_total, &now[MXB_TOTAL]);
            worst_prediction = larger_of(&worst_prediction, &now[MXB_PREDICTION]);
        }
        now[MXB_AVERAGED] = floor_of_average(&h, worst_total, 1);
        now[MXB_AVERAGED_PREDICTION] = floor_of_average(&h, worst_prediction, problem->numerics.feature_size);
        now[MXB_AVERAGED_WEIGHTED] = weighted_floor(&h, &now[MXB_AVERAGED]);
        make_definite(&now[MXB_AVERAGED_WEIGHTED]);
        for (size_t kind = 0; kind < MXB_ERROR_KINDS; kind++) {
            mxb_floor *floor = &floors[kind * problem->times + time];
            if (!only_lower || mxb_wide_less(now[kind].absolute, floor->absolute)) {
                *floor = now[kind];
            }
        }
    }
}

void mxb_problem_floors(const mxb_problem *problem, mxb_floor *floors) {
    set_floors(mxb_history_begin(problem, NULL), false, floors);
    if (problem->growth.rungs) {
        set_floors(mxb_history_begin(problem, &problem->growth), true, floors);
    }
}

double mxb_typical_error(const mxb_problem *problem, mxb_error_kind kind) {
    mxb_history h = mxb_history_begin(problem, problem->growth.rungs ? &problem->growth : NULL);
    mxb_history_advance(&h, problem->last);
    if (kind == MXB_PREDICTION) {
        return sqrt(fmax(0, mxb_typical_residual2(&h) -
                                mxb_noise_variance(&problem->samples.noise, problem->numerics.label_size)));
    }
    /* Steps along the directions with more curvature are forgotten sooner, which about halves the norm. */
    const double repeats = fmin(mxb_chain_repeats(problem), (double)h.t);
    const double jitter = !problem->numerics.least_squares
                              ? problem->constant[MXB_SIGMA] * sqrt(h.fading_reach2 * repeats)
                              : problem->numerics.feature_size * sqrt(h.typical_squares * repeats);
    return hypot(jitter, problem->constant[MXB_R1] * exp(fmin(0, h.log_decay - h.credit))) / 2;
}
