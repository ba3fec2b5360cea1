/* A bound that uses r1, or another constant that comes from the target, is as uncertain as that constant. */
#include "claim/claim.h"

#include <string.h>

static const uint64_t CEILING_STEPS = UINT64_C(1) << 22;
static const double ROUNDING = 1e-9; /* of a product of so many factors, as a share */

/* A constant with its uncertainty. If `twin` has the same value, the two are one number and move together. */
typedef struct {
    mxb_constant constant, twin;
    double doubt;
} uncertain;

/* The gap between a bound and a multiple of r1. */
typedef struct {
    const mxb_claim *claim;
    const mxb_wide *bound;    /* [deltas][times] */
    const mxb_wide *multiple; /* [times] */
} gap;

/* Raises worst[deltas][times] to the changes in the gap that `shift` in one constant makes. */
static mxb_status try_shift(gap g, mxb_claim_input input, uncertain source, double shift, mxb_wide *moved,
                            mxb_wide *worst, mxb_error *error) {
    double constant[MXB_CONSTANTS];
    memcpy(constant, input.facts.constant, sizeof constant);
    const double value = constant[source.constant];
    const bool below_eta = source.constant == MXB_MU || source.constant == MXB_MU_MAX;
    constant[source.constant] =
        value < 0 ? value + shift : fmax(0, fmin(value + shift, below_eta ? constant[MXB_ETA] : INFINITY));
    constant[source.twin] = constant[source.twin] == value ? constant[source.constant] : constant[source.twin];
    const double r1_change = constant[MXB_R1] - input.facts.constant[MXB_R1];
    input.facts.constant = constant;
    input.picked = g.bound;
    mxb_error refusal;
    const mxb_status status = mxb_claim_bound(g.claim, &input, moved, &refusal);
    if (status != MXB_OK && status != MXB_BAD_INPUT) {
        *error = refusal;
        return status;
    }
    const bool defined = status == MXB_OK;
    for (size_t at = 0; at < input.deltas * input.times; at++) {
        if (isnan(g.bound[at].fraction) && g.claim->bound) {
            continue;
        }
        mxb_wide change = mxb_wide_sub(moved[at], g.bound[at]);
        if (g.multiple[at % input.times].fraction != 0) {
            change = mxb_wide_sub(change, mxb_wide_times(g.multiple[at % input.times], r1_change));
        }
        change.fraction = fabs(change.fraction);
        worst[at] = !defined || isnan(change.fraction) ? mxb_wide_of(INFINITY) : mxb_wide_max(worst[at], change);
    }
    return MXB_OK;
}

static mxb_status doubt_of_gap(gap g, const mxb_claim_input *input, mxb_constant_doubts doubts, mxb_wide *doubt,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    const double *constant = input->facts.constant;
    const size_t cells = input->deltas * input->times;
    const double target = constant[MXB_TARGET_ERROR];
    /* The target minimises approximation^2 + lambda norm^2, so to first order the two terms move by opposite amounts.
     */
    const double square = constant[MXB_LAMBDA] * target * (2 * constant[MXB_TARGET_NORM] + target);
    const double misfit = doubts.misfit + fmin(sqrt(square), square / constant[MXB_APPROXIMATION]);
    /* A sigma that is only a bound comes from a formula, and not from the target. A file does not say which it is. */
    const mxb_problem *problem = input->facts.problem;
    const double sigma = problem && !problem->numerics.exact_sigma ? 0 : constant[MXB_ETA] * target;
    const bool as_printed = constant[MXB_SIGMA] == constant[MXB_SIGMA_PRINTED];
    const bool from_zero = constant[MXB_R1] == constant[MXB_TARGET_NORM];
    const double lyapunov = 2 * doubts.eigenvalue * constant[MXB_LYAPUNOV_MAX]; /* as a share of P */
    const uncertain sources[] = {{MXB_R1, MXB_TARGET_NORM, doubts.r1},
                                 {MXB_TARGET_NORM, MXB_TARGET_NORM, from_zero ? 0 : target},
                                 {MXB_APPROXIMATION, MXB_APPROXIMATION, misfit},
                                 {MXB_SIGMA, as_printed ? MXB_SIGMA_PRINTED : MXB_SIGMA, sigma},
                                 {MXB_MU, MXB_MU, doubts.eigenvalue},
                                 {MXB_MU_MAX, MXB_MU_MAX, doubts.eigenvalue},
                                 {MXB_OMEGA, MXB_OMEGA, doubts.eigenvalue},
                                 {MXB_S2, MXB_S2, doubts.s2},
                                 {MXB_RESIDUAL_MAX, MXB_RESIDUAL_MAX, constant[MXB_C_K] * target},
                                 {MXB_LYAPUNOV_MIN, MXB_LYAPUNOV_MIN, lyapunov * constant[MXB_LYAPUNOV_MIN]},
                                 {MXB_LYAPUNOV_MAX, MXB_LYAPUNOV_MAX, lyapunov * constant[MXB_LYAPUNOV_MAX]},
                                 {MXB_RIGHT_GAP, MXB_RIGHT_GAP, 1e-7 * constant[MXB_RIGHT_GAP]}};
    MXB_ARRAY(mxb_wide, moved, &scratch, cells);
    MXB_ARRAY(mxb_wide, worst, &scratch, cells);
    memset(doubt, 0, cells * sizeof *doubt);
    for (const uncertain *source = sources; source < sources + MXB_COUNT(sources); source++) {
        const bool in_multiple = source->constant == MXB_R1 && g.multiple[0].fraction != 0;
        if (!(source->doubt > 0) || !(in_multiple || mxb_claim_follows(g.claim, source->constant) ||
                                      mxb_claim_follows(g.claim, source->twin))) {
            continue;
        }
        memset(worst, 0, cells * sizeof *worst);
        MXB_TRY(try_shift(g, *input, *source, source->doubt, moved, worst, error));
        MXB_TRY(try_shift(g, *input, *source, -source->doubt, moved, worst, error));
        for (size_t at = 0; at < cells; at++) {
            doubt[at] = mxb_wide_add(doubt[at], worst[at]);
        }
    }
    return MXB_OK;
}

mxb_status mxb_claim_doubt(const mxb_claim *claim, const mxb_claim_input *input, mxb_constant_doubts doubts,
                           const mxb_wide *bound, mxb_wide *doubt, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(mxb_wide, is_r1, &scratch, input->times);
    for (size_t time = 0; time < input->times; time++) {
        is_r1[time] = mxb_wide_of(mxb_error_is_r1(&mxb_errors[claim->error], (double)input->time[time]));
    }
    return doubt_of_gap((gap){claim, bound, is_r1}, input, doubts, doubt, error);
}

/* The most that the steps can leave of any vector, at each recorded time. It is infinite past CEILING_STEPS. */
static void find_contraction(const mxb_claim_input *input, mxb_wide *left) {
    const double *constant = input->facts.constant;
    double gamma[MXB_STEP_BLOCK];
    mxb_wide product = mxb_wide_of(1);
    uint64_t t = 1;
    for (size_t time = 0; time < input->times; time++) {
        while (t < input->time[time] && input->time[time] <= CEILING_STEPS) {
            const size_t count = MXB_MIN(input->time[time] - t, MXB_STEP_BLOCK);
            mxb_steps_fill(&input->facts.problem->steps, t, count, gamma);
            for (size_t k = 0; k < count; k++) {
                const double least = gamma[k] * constant[MXB_KAPPA];
                product = mxb_wide_times(product, fmax(fabs(1 - least), fabs(1 - gamma[k] * constant[MXB_ETA])));
            }
            t += count;
        }
        left[time] = t == input->time[time] ? product : mxb_wide_of(INFINITY);
    }
}

mxb_status mxb_claim_clears_ceiling(const mxb_claim *claim, const mxb_claim_input *input, mxb_constant_doubts doubts,
                                    const mxb_wide *bound, bool *clears, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_problem *problem = input->facts.problem;
    const double *constant = input->facts.constant;
    const size_t cells = input->deltas * input->times;
    memset(clears, 0, cells * sizeof *clears);
    const bool has_ceiling = claim->error == MXB_INITIAL && problem && problem->linear && problem->symmetric &&
                             !problem->learner.lambda_changes && isfinite(constant[MXB_ETA]);
    const bool target_matters = constant[MXB_TARGET_ERROR] > ROUNDING * constant[MXB_R1];
    if (!has_ceiling || !target_matters || !(doubts.r1 < constant[MXB_R1])) {
        return MXB_OK;
    }
    MXB_ARRAY(mxb_wide, left, &scratch, input->times);
    MXB_ARRAY(mxb_wide, doubt, &scratch, cells);
    find_contraction(input, left);
    MXB_TRY(doubt_of_gap((gap){claim, bound, left}, input, doubts, doubt, error));
    for (size_t at = 0; at < cells; at++) {
        const mxb_wide ceiling = mxb_wide_times(left[at % input->times], constant[MXB_R1]);
        clears[at] = mxb_wide_less(mxb_wide_add(ceiling, doubt[at]), mxb_wide_times(bound[at], 1 + ROUNDING));
    }
    return MXB_OK;
}
