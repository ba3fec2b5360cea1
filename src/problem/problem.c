#include "problem/path.h"
#include "problem/radius.h"

#include <float.h>

static const double LEAST_SIZE = 1e-145;
static const double MOST_SIZE = 1e153;

static void describe_chain(mxb_problem *problem) {
    const mxb_chain *chain = problem->chain;
    double *constant = problem->constant;
    const double stated = problem->chain_use.t_mix;
    const bool unknown = isnan(chain->mixing.high);
    constant[MXB_T_MIX] = unknown ? stated : chain->mixing.t_mix;
    constant[MXB_T_MIX_LOW] = unknown ? stated : chain->mixing.low;
    constant[MXB_T_MIX_HIGH] = unknown ? stated : chain->mixing.high;
    constant[MXB_T_MIX_ASSUMED] = isnan(stated) ? chain->mixing.high : stated;
    constant[MXB_STATES] = chain->states ? (double)chain->states : NAN;
    constant[MXB_PI_MIN] = mxb_chain_least_mass(chain);
    constant[MXB_SLEM] = chain->slem;
    constant[MXB_T_REL] = 1 / chain->gap;
    constant[MXB_D_SUM] = chain->mixing.d_sum;
    constant[MXB_RIGHT_GAP] = chain->right_gap;
    if (chain->mixing.points > 0 && chain->mixing.rate > 0 && !chain->mixing.from_start) {
        const double at_start = chain->states ? 1 - constant[MXB_PI_MIN] : 1; /* d(0) */
        constant[MXB_D_HEIGHT] = fmax(chain->mixing.height, at_start);
        constant[MXB_D_RATE] = chain->mixing.rate;
    }
}

mxb_status mxb_check_size(const mxb_problem *problem, const char *what, mxb_wide size, mxb_error *error) {
    if (size.fraction > 0 && !(mxb_wide_value(size) >= LEAST_SIZE && mxb_wide_value(size) <= MOST_SIZE)) {
        return MXB_BAD_AT(
            problem->place,
            "%s is %s; rescale the problem to bring it between %g and %g, where its square can be computed", what,
            mxb_wide_word(size, 3).text, LEAST_SIZE, MOST_SIZE);
    }
    return MXB_OK;
}

void mxb_set_symmetric_spectrum(mxb_problem *problem, double least, double largest) {
    double *constant = problem->constant;
    constant[MXB_MU] = fmin(least, constant[MXB_ETA]);
    constant[MXB_MU_MAX] = fmin(largest, constant[MXB_ETA]);
    constant[MXB_LYAPUNOV_MIN] = least > 0 ? 1 / (2 * largest) : NAN;
    constant[MXB_LYAPUNOV_MAX] = least > 0 ? 1 / (2 * least) : NAN;
}

bool mxb_starts_at_zero(const mxb_problem *problem) {
    double value = 0;
    return !problem->learner.start || (mxb_node_number(problem->learner.start, &value) && value == 0);
}

mxb_status mxb_read_start(mxb_arena *arena, const mxb_problem *problem, size_t count, double **start,
                          mxb_error *error) {
    const mxb_node *node = problem->learner.start;
    if (mxb_starts_at_zero(problem)) {
        MXB_NEW(*start, arena, count);
        return MXB_OK;
    }
    MXB_TRY(mxb_node_vector(arena, node, "learner.start", count, start, error));
    return mxb_largest(count, *start) > 1e100
               ? MXB_BAD_AT(node->place, "learner.start has entries above 1e100; rescale it")
               : MXB_OK;
}

mxb_status mxb_frame_allocate(mxb_arena *arena, mxb_frame *frame, mxb_error *error) {
    MXB_NEW(frame->first_error, arena, 2 * frame->stride);
    MXB_NEW(frame->target, arena, 2 * frame->stride);
    MXB_NEW(frame->weight, arena, frame->stride);
    MXB_NEW(frame->offset, arena, frame->stride);
    return MXB_OK;
}

mxb_status mxb_frame_set_metric(mxb_arena *arena, mxb_problem *problem, double *matrix, mxb_frame *frame,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t d = frame->size;
    if (!mxb_is_listed(problem, MXB_WEIGHTED) && !mxb_is_listed(problem, MXB_AVERAGED_WEIGHTED)) {
        return MXB_OK;
    }
    MXB_ARRAY(double, work, &scratch, d *(d + 1));
    MXB_ARRAY(double, root, arena, d *d);
    double *values = work + d * d;
    mxb_axpy(d * d, 1, matrix, work);
    MXB_TRY(mxb_symmetric_eigenvalues(d, work, values, error));
    if (values[0] < -4 * DBL_EPSILON * problem->constant[MXB_ETA]) {
        problem->why_no_weighted = "the symmetric part of E[A] is not positive semidefinite";
        return MXB_OK;
    }
    MXB_TRY(mxb_svd(d, d, matrix, values, work, root, error));
    for (size_t j = 0; j < d; j++) {
        mxb_scale(d, sqrt(values[j]), root + j * d);
    }
    frame->metric = root;
    problem->numerics.most_weight = values[0];
    return MXB_OK;
}

size_t mxb_open_tail_averages(const mxb_problem *problem) {
    size_t most = 0;
    for (size_t i = 0, j = 0; i < problem->times; i++) {
        while (j < problem->times && problem->time[j] / 2 <= problem->time[i]) {
            j++;
        }
        most = MXB_MAX(most, j - i);
    }
    return most;
}

static void choose_errors(mxb_problem *problem) {
    const bool averaged = problem->learner.average != MXB_NO_AVERAGE;
    bool *measured = problem->measured;
    measured[MXB_INITIAL] = measured[MXB_SAMPLING] = problem->has_target && problem->splits;
    measured[MXB_TOTAL] = problem->has_target;
    measured[MXB_PREDICTION] = !problem->why_no_prediction;
    measured[MXB_WEIGHTED] = problem->has_target && !problem->why_no_weighted;
    measured[MXB_AVERAGED_WEIGHTED] = averaged && measured[MXB_WEIGHTED];
    measured[MXB_AVERAGED] = averaged && measured[MXB_TOTAL];
    measured[MXB_AVERAGED_PREDICTION] = averaged && measured[MXB_PREDICTION];
    for (mxb_error_kind kind = 0; kind < MXB_ERROR_KINDS; kind++) {
        measured[kind] &= mxb_is_listed(problem, kind);
    }
    const bool needed = measured[MXB_AVERAGED] || measured[MXB_AVERAGED_PREDICTION] || measured[MXB_AVERAGED_WEIGHTED];
    problem->average = needed ? (mxb_average)problem->learner.average : MXB_NO_AVERAGE;
}

/* Under the true law of a finite chain, a mean may differ by law_error times the root of the mean square. That of the
 * gradient at the target moves the target, as far as the curvature lets it. */
static void allow_for_law(mxb_problem *problem) {
    mxb_numerics *numerics = &problem->numerics;
    double *constant = problem->constant;
    const double share = numerics->law_error = problem->chain->law_error;
    const double gradient =
        constant[MXB_ETA] * constant[MXB_TARGET_NORM] + numerics->feature_size * numerics->label_size;
    const double curvature = numerics->target_curvature;
    constant[MXB_TARGET_ERROR] +=
        share * gradient / fmax(curvature - share * constant[MXB_ETA], fmax(0, constant[MXB_KAPPA]));
    numerics->eigenvalue_error += share * constant[MXB_ETA];
    numerics->s2_error += constant[MXB_S2] > 0 && isfinite(constant[MXB_S2])
                              ? share * constant[MXB_S2] * sqrt(fmax(1, numerics->burst))
                              : 0;
}

static mxb_status prepare_steps(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    return mxb_steps_prepare(context->arena, &problem->learner, problem->constant, problem->last, context->monitor,
                             &problem->steps, error);
}

mxb_status mxb_problem_build(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    double *constant = problem->constant;
    for (size_t i = 0; i < MXB_CONSTANTS; i++) {
        constant[i] = NAN;
    }
    constant[MXB_STEPS] = (double)problem->last;
    constant[MXB_THETA] = problem->learner.theta;
    describe_chain(problem);
    MXB_TRY(problem->model->bound(context, problem, error));
    MXB_TRY(problem->learner.lambda_changes ? mxb_path_bound(context, problem, error) : MXB_OK);
    constant[MXB_ALPHA] = constant[MXB_KAPPA] / constant[MXB_ETA];
    const bool steps_wait = mxb_late_step_constant(&problem->learner) != MXB_CONSTANTS;
    problem->steps = (mxb_steps){&problem->learner, constant};
    MXB_TRY(steps_wait ? MXB_OK : prepare_steps(context, problem, error));
    MXB_TRY(problem->model->solve(context, problem, error));
    if (mxb_chain_is_large(problem->chain)) {
        allow_for_law(problem);
    }
    MXB_TRY(problem->learner.lambda_changes ? mxb_path_solve(context, problem, error) : MXB_OK);
    MXB_TRY(problem->learner.project ? mxb_find_radius(problem, error) : MXB_OK);
    MXB_TRY(steps_wait ? prepare_steps(context, problem, error) : MXB_OK);
    choose_errors(problem);
    const double largest = fmax(constant[MXB_TARGET_NORM], constant[MXB_R1]);
    return largest > 1 ? mxb_check_size(problem, "the norm of the target or the start", mxb_wide_of(largest), error)
                       : MXB_OK;
}
