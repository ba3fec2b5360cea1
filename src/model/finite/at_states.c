/* With no factor of the kernel, the target is a sum of kernels at all the states, and the engine is `expansion`. */
#include "model/finite/finite.h"

#include <float.h>
#include <string.h>

mxb_status mxb_require_no_factor(const mxb_problem *problem, mxb_error *error) {
    const mxb_learner_settings *learner = &problem->learner;
    const char *key = learner->lambda_changes || learner->lambda == 0 ? "lambda"
                      : learner->loss == MXB_LOGISTIC_LOSS            ? "loss"
                      : !mxb_starts_at_zero(problem)                  ? "start"
                                                                      : NULL;
    return key ? MXB_BAD_AT(
                     mxb_node_place(learner->section, key),
                     "this kernel has no short factor on %s states, and then the learner needs a fixed lambda above 0, "
                     "the square loss and a start at 0; change learner.%s, or use a linear, polynomial or smoother "
                     "kernel",
                     mxb_grouped((double)problem->chain->states).text, key)
               : MXB_OK;
}

/* A residual r of (W K W + lambda) z = W y moves the target by at most |r| / (2 sqrt(lambda)). */
mxb_status mxb_target_at_states(const mxb_model_context *context, mxb_problem *problem, const double *regression,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = problem->chain->states;
    const double lambda = problem->learner.lambda;
    const mxb_points points = problem->samples.points;
    const mxb_profile profile = mxb_kernel_profile(mxb_kernel_of(problem), points.dimension);
    mxb_node_form *form = &mxb_finite_of(problem)->at_states;
    mxb_numerics *numerics = &problem->numerics;
    *form = (mxb_node_form){points, problem->chain->stationary};
    MXB_NEW(form->label, context->arena, n);
    MXB_NEW(form->coefficient, context->arena, n);
    MXB_NEW(form->target, context->arena, n);
    memcpy(form->label, regression, n * sizeof *regression);
    bool converged = false;
    MXB_TRY(mxb_sum_coefficients(problem, &profile, context->monitor, form, &converged, error));
    MXB_TRY(converged ? MXB_OK : mxb_lambda_is_lost(problem, error));
    mxb_line_target target;
    double residual = 0;
    MXB_TRY(mxb_sum_tabulate(&scratch, problem, &profile, context->monitor, form, &target, &residual, error));
    double coefficients = 0;
    for (size_t i = 0; i < n; i++) {
        coefficients += fabs(form->coefficient[i]);
    }
    numerics->cancellation = sqrt((double)n) + (profile.terms ? mxb_profile_cancellation(&profile) : 0);
    residual += DBL_EPSILON * numerics->cancellation * pow(numerics->feature_size, 2) * coefficients;
    numerics->carries_squares = problem->has_target = true;
    numerics->length = mxb_last_sample(problem);
    numerics->mean_curvature = numerics->target_curvature = lambda;
    problem->constant[MXB_TARGET_NORM] = problem->constant[MXB_R1] = sqrt(target.square_norm);
    problem->constant[MXB_TARGET_ERROR] = residual / (2 * sqrt(lambda));
    return MXB_OK;
}
