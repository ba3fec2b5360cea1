#include "problem/steps.h"

#include "base/vmath.h"

#include <string.h>

enum { TABULATED = 16384, SERIES_TERMS = 8 };

/* Where t_mix is only bounded, a step size takes it as claims do. */
static const double *variable(const mxb_steps *steps, size_t which) {
    return &steps->constants[which == MXB_T_MIX && isnan(steps->constants[which]) ? MXB_T_MIX_ASSUMED : which];
}

static void fill_from_formula(const mxb_steps *steps, uint64_t first, size_t count, double *gamma) {
    double t[MXB_STEP_BLOCK];
    double lambda[MXB_STEP_BLOCK];
    mxb_column variables[MXB_STEP_VARIABLES] = {[MXB_STEP_VARIABLES - 1] = {t, 1}};
    for (size_t i = 0; i < MXB_STEP_VARIABLES - 1; i++) {
        variables[i] = (mxb_column){variable(steps, i), 0};
    }
    for (size_t i = 0; i < count; i++) {
        t[i] = (double)(first + i);
    }
    if (steps->learner->lambda_changes) {
        mxb_lambda_fill(steps->learner, steps->constants[MXB_STEPS], first, count, lambda);
        variables[MXB_LAMBDA] = (mxb_column){lambda, 1};
    }
    mxb_formula_block(&steps->learner->formula, variables, count, gamma);
}

/* Past the table, (t + i)^-theta is t^-theta times a binomial series in i / t <= 2^-7, exact to rounding. */
static void fill_from_series(double theta, double scale, uint64_t first, size_t count, double *gamma) {
    double coefficient[SERIES_TERMS] = {scale * mxb_pow((double)first, -theta)};
    for (int k = 1; k < SERIES_TERMS; k++) {
        coefficient[k] = coefficient[k - 1] * (1 - theta - k) / (k * (double)first);
    }
    for (int i = 0; i < (int)count; i++) {
        double sum = coefficient[SERIES_TERMS - 1];
        for (int k = SERIES_TERMS - 2; k >= 0; k--) {
            sum = sum * i + coefficient[k];
        }
        gamma[i] = sum;
    }
}

void mxb_steps_fill(const mxb_steps *steps, uint64_t first, size_t count, double *gamma) {
    const double theta = steps->learner->theta;
    if (first + count - 1 <= steps->tabulated) {
        memcpy(gamma, steps->table + first - 1, count * sizeof *gamma);
    } else if (steps->learner->step) {
        fill_from_formula(steps, first, count, gamma);
    } else if (first >= TABULATED) {
        fill_from_series(theta, 1 / steps->constants[MXB_ETA], first, count, gamma);
    } else {
        for (size_t i = 0; i < count; i++) {
            gamma[i] = mxb_pow((double)(first + i), -theta) / steps->constants[MXB_ETA];
        }
    }
}

double mxb_step_at(const mxb_steps *steps, uint64_t t) {
    double gamma = 0;
    mxb_steps_fill(steps, t, 1, &gamma);
    return gamma;
}

void mxb_lambdas_at(const mxb_steps *steps, uint64_t first, size_t count, double *lambda) {
    const mxb_learner_settings *learner = steps->learner;
    if (learner->lambda_changes) {
        mxb_lambda_fill(learner, steps->constants[MXB_STEPS], first, count, lambda);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        lambda[i] = learner->lambda > 0 ? learner->lambda : 0;
    }
}

double mxb_lambda_at(const mxb_steps *steps, uint64_t t) {
    double lambda = 0;
    mxb_lambdas_at(steps, t, 1, &lambda);
    return lambda;
}

mxb_interval mxb_steps_range(const mxb_steps *steps, uint64_t first, uint64_t count) {
    const uint64_t last = first + count - 1;
    if (!steps->learner->step || count == 1) {
        return (mxb_interval){mxb_step_at(steps, last), mxb_step_at(steps, first)};
    }
    mxb_interval variables[MXB_STEP_VARIABLES] = {[MXB_STEP_VARIABLES - 1] = {(double)first, (double)last}};
    for (size_t i = 0; i < MXB_STEP_VARIABLES - 1; i++) {
        variables[i] = (mxb_interval){*variable(steps, i), *variable(steps, i)};
    }
    if (steps->learner->lambda_changes) {
        variables[MXB_LAMBDA] = mxb_lambda_range(steps->learner, steps->constants[MXB_STEPS], first, last);
    }
    return mxb_formula_range(&steps->learner->formula, variables);
}

mxb_status mxb_step_check(const mxb_steps *steps, uint64_t t, double gamma, mxb_error *error) {
    if (gamma >= 0 && gamma < INFINITY) {
        return MXB_OK;
    }
    return MXB_BAD_AT(mxb_node_place(steps->learner->section, "step"),
                      "learner.step, '%.200s', is %g at t = %.0f; it "
                      "must be finite and not negative",
                      steps->learner->step, isnan(gamma) ? NAN : gamma, (double)t);
}

/* Interval arithmetic clears most formulas at once; where it cannot, the range is halved, down to single blocks. */
static mxb_status check_range(const mxb_steps *steps, uint64_t first, uint64_t last, const mxb_monitor *monitor,
                              mxb_error *error) {
    if (last - first < MXB_STEP_BLOCK) {
        double gamma[MXB_STEP_BLOCK];
        const size_t count = last - first + 1;
        mxb_steps_fill(steps, first, count, gamma);
        for (size_t i = 0; i < count; i++) {
            MXB_TRY(mxb_step_check(steps, first + i, gamma[i], error));
        }
        return mxb_tick(monitor, "checking the step sizes", (double)last, steps->constants[MXB_STEPS], error);
    }
    const mxb_interval range = mxb_steps_range(steps, first, last - first + 1);
    if (range.low >= 0 && range.high < INFINITY) {
        return MXB_OK;
    }
    MXB_TRY(check_range(steps, first, first + (last - first) / 2, monitor, error));
    return check_range(steps, first + (last - first) / 2 + 1, last, monitor, error);
}

mxb_status mxb_steps_prepare(mxb_arena *arena, const mxb_learner_settings *learner, const double *constants,
                             uint64_t last, const mxb_monitor *monitor, mxb_steps *steps, mxb_error *error) {
    *steps = (mxb_steps){.learner = learner, .constants = constants};
    if (!learner->step && !(constants[MXB_ETA] > 0 && constants[MXB_ETA] < INFINITY)) {
        return MXB_BAD_AT(mxb_node_place(learner->section, "theta"),
                          "eta is %g here, so the step 1 / (eta t^theta) has "
                          "no meaning; give learner.step instead of learner.theta",
                          constants[MXB_ETA]);
    }
    for (mxb_constant which = MXB_T_MIX + 1; learner->step && which <= MXB_RADIUS; which++) {
        if (isnan(constants[which]) && mxb_formula_uses(&learner->formula, which)) {
            return MXB_BAD_AT(mxb_node_place(learner->section, "step"),
                              "learner.step uses %s, which this case does not have; give a number",
                              mxb_step_constant_names[which]);
        }
    }
    if (learner->step && last > 1) {
        MXB_TRY(check_range(steps, 1, last - 1, monitor, error));
    }
    const size_t count = MXB_MIN(last, TABULATED);
    MXB_NEW(steps->table, arena, count);
    for (size_t done = 0; done < count; done += MXB_STEP_BLOCK) {
        mxb_steps_fill(steps, done + 1, MXB_MIN(MXB_STEP_BLOCK, count - done), steps->table + done);
    }
    steps->tabulated = count;
    return MXB_OK;
}
