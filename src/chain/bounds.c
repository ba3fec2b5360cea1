/* Bounds on the mixing time of a chain that is too large for the exact one. "Large chains" in docs/method.md proves
 * them.
 */
#include "chain/parts.h"

#include <math.h>

static const double PUSHED_MOVES = 2e9, QUICKLY_PUSHED_MOVES = 5e7;
static const double WORTH_A_HIGHER_POWER = 0.8; /* the bound must fall to this share of the last */

/* Something is at most height exp(-rate k) after k moves. */
typedef struct {
    double height, rate;
} decay;

static double moves_to_quarter(decay bound) {
    return bound.rate > 0 ? log(4 * bound.height) / bound.rate : INFINITY;
}

/* From a start in the closed class, d(k) <= sqrt(1 / pi_min - 1) s^floor(k / power) / 2, where s^2 = 1 - gap. */
static decay decay_within(const mxb_chain *chain, double gap, size_t power) {
    double least = 1;
    for (size_t i = 0; i < chain->states; i++) {
        least = chain->classes.of[i] == chain->classes.closed ? fmin(least, chain->stationary[i]) : least;
    }
    const double sure = 1 - 4 * chain->law_error;
    const double rate = -log1p(-fmin(gap * sure, 1 - 1e-12)) / 2 / (double)power;
    return (decay){exp(rate * (double)(power - 1)) / (2 * sqrt(least) * sure), least > 0 ? rate : 0};
}

/* A chain that is not reversible may leave some function as long as it was, and yet shrink it in a few more steps. */
static mxb_status bound_within(const mxb_chain *chain, const mxb_flow *flow, double budget, const mxb_monitor *monitor,
                               decay *best, double *most_gap, mxb_error *error) {
    mxb_contraction gap = {0, 1};
    MXB_TRY(budget > 0 ? mxb_contraction_by_lanczos(flow, 1, &budget, monitor, &gap, error) : MXB_OK);
    if (gap.least < gap.most / 2) {
        mxb_contraction by_paths;
        MXB_TRY(mxb_contraction_by_paths(flow, monitor, &by_paths, error));
        gap = (mxb_contraction){fmax(gap.least, by_paths.least), fmin(gap.most, by_paths.most)};
    }
    *most_gap = gap.most;
    *best = decay_within(chain, gap.least, 1);
    bool promising = !chain->reversible && gap.least < 0.5;
    budget = budget != 0 ? mxb_lanczos_budget(flow) : 0;
    for (size_t power = 2; promising && budget > 0; power *= 2) {
        gap = (mxb_contraction){0, 1};
        MXB_TRY(mxb_contraction_by_lanczos(flow, power, &budget, monitor, &gap, error));
        const decay bound = decay_within(chain, gap.least, power);
        const double before = moves_to_quarter(*best);
        promising = gap.most < 1 && gap.least < 0.5 &&
                    (isinf(before) || moves_to_quarter(bound) < WORTH_A_HIGHER_POWER * before);
        *best = moves_to_quarter(bound) < before ? bound : *best;
    }
    return MXB_OK;
}

/* The chance not to have entered the closed class yet. If every start has entered it by step j with the chance a, that
 * is at most (1 - a)^floor(k / j). */
static mxb_status bound_escape(const mxb_chain *chain, size_t most, const mxb_monitor *monitor, decay *escape,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    MXB_ARRAY(double, entered, &scratch, 2 * n);
    for (size_t i = 0; i < n; i++) {
        entered[i] = chain->classes.of[i] == chain->classes.closed;
    }
    double least = 0;
    size_t steps = 0;
    for (; steps < most && least < 0.75; steps++) {
        double *next = entered + (steps + 1) % 2 * n;
        MXB_TRY(mxb_sparse_multiply(monitor, n, &chain->moves, 1, entered + steps % 2 * n, next, error));
        MXB_TRY(mxb_tick(monitor, "bounding the mixing time", 0, 0, error));
        least = 0.75;
        for (size_t i = 0; i < n; i++) {
            least = MXB_MIN(least, next[i]);
        }
    }
    least *= 1 - 1e-6;
    *escape = (decay){1 / (1 - least), -log1p(-least) / (double)steps};
    return MXB_OK;
}

/* The k moves are split between the two, so that both fall alike. */
static decay one_after_other(decay first, decay second) {
    const double rate = first.rate > 0 && second.rate > 0 ? 1 / (1 / first.rate + 1 / second.rate) : 0;
    return (decay){first.height * exp(first.rate) + second.height, rate};
}

static double moves_a_step(const mxb_chain *chain) {
    return mxb_walk_takes_variants(chain) ? (double)chain->thin : 1;
}

static double bounded_distance(const mxb_chain *chain, double k) {
    const mxb_mixing *mixing = &chain->mixing;
    return mixing->bound_rate > 0 ? fmin(1, exp(log(mixing->bound_height) - mixing->bound_rate * k)) : 1;
}

/* In moves. A reversible chain has t_mix >= (t_rel - 1) ln 2, and 1 - slem is at most 1 - sqrt(1 - most_gap). */
static mxb_status bound_from_below(const mxb_chain *chain, const mxb_moves *arrivals, size_t most, double most_gap,
                                   const mxb_monitor *monitor, double *low, mxb_error *error) {
    const double gap = -expm1(log1p(-fmin(1, most_gap * (1 + 1e-6 + 4 * chain->law_error))) / 2);
    *low = chain->reversible && gap > 0 ? fmin(MXB_MOST_T_MIX, (1 / gap - 1) * M_LN2) : 1;
    size_t steps = 1;
    if (*low < (double)most) {
        MXB_TRY(mxb_push_slow_starts(chain, arrivals, 0.25 + 1e-9 + chain->law_error, most, monitor, &steps, error));
    }
    *low = fmax(*low, (double)steps);
    return MXB_OK;
}

/* Leaves the upper bound in t_mix. */
static mxb_status bound_from_above(mxb_arena *arena, mxb_chain *chain, const mxb_flow *flow, double budget,
                                   size_t most_steps, const mxb_monitor *monitor, double *most_gap, mxb_error *error) {
    mxb_mixing *mixing = &chain->mixing;
    decay bound;
    MXB_TRY(bound_within(chain, flow, budget, monitor, &bound, most_gap, error));
    if (chain->classes.count > 1) {
        decay escape;
        MXB_TRY(bound_escape(chain, 2 * most_steps, monitor, &escape, error));
        bound = one_after_other(escape, bound);
    }
    mixing->bound_height = bound.height;
    mixing->bound_rate = bound.rate * moves_a_step(chain);
    MXB_TRY(mxb_mixing_trace(arena, chain, bounded_distance, 1e-12, mixing, error));
    mxb_mixing_envelope(mixing);
    return MXB_OK;
}

mxb_status mxb_bound_mixing(mxb_arena *arena, mxb_chain *chain, const mxb_moves *arrivals, bool quickly,
                            const mxb_monitor *monitor, mxb_error *error) {
    mxb_mixing *mixing = &chain->mixing;
    const mxb_mixing unbounded = *mixing;
    const mxb_flow flow = {chain->states, chain->moves, *arrivals, chain->stationary};
    const double size = (double)(chain->moves.start[chain->states] + 3 * chain->states) + 1000;
    const size_t most_steps = (size_t)(quickly ? fmax(4, QUICKLY_PUSHED_MOVES / size) : fmax(64, PUSHED_MOVES / size));
    double most_gap = 1;
    double low = 1;
    MXB_TRY(bound_from_above(arena, chain, &flow, quickly ? 0 : mxb_lanczos_budget(&flow), most_steps, monitor,
                             &most_gap, error));
    MXB_TRY(bound_from_below(chain, arrivals, most_steps, most_gap, monitor, &low, error));
    low = ceil(low / moves_a_step(chain));
    if (low > mixing->t_mix) { /* Lanczos's start was one of the unlucky few, so only what is proved is kept */
        *mixing = unbounded;
        MXB_TRY(bound_from_above(arena, chain, &flow, 0, most_steps, monitor, &most_gap, error));
    }
    mixing->low = low;
    mixing->high = mixing->t_mix;
    mixing->t_mix = NAN;
    mixing->bounded = true;
    mixing->caveat = isinf(mixing->high) ? "no upper bound on t_mix was found; state it in chain.t_mix"
                                         : "t_mix is only bounded, and each d(k) is an upper bound";
    return MXB_OK;
}
