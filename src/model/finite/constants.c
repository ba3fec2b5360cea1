/* The constants of kernel regression on a finite chain that only claims and settings use. */
#include "model/finite/finite.h"

#include <float.h>

/* E[A] acts on the kernel's exact features, or else on the span of the K_x, in which every iterate lies. */
static void describe_spectrum(mxb_problem *problem) {
    const mxb_finite *own = mxb_finite_of(problem);
    const mxb_gram *gram = own->gram;
    const double lambda = problem->learner.lambda;
    const bool whole = gram->whole;
    const size_t distinct = mxb_distinct_points(gram);
    problem->constant[MXB_DIMENSION] = (double)(whole ? gram->rank : distinct);
    if (!own->spectrum || problem->learner.loss == MXB_LOGISTIC_LOSS) {
        return;
    }
    const double top = pow(own->spectrum->singular[0], 2);
    const double bottom = pow(own->spectrum->singular[gram->rank - 1], 2);
    const double rounding = 4 * DBL_EPSILON * sqrt((double)gram->states);
    problem->numerics.eigenvalue_error =
        rounding * (top + lambda) + (whole ? 0 : gram->residual + (gram->rank == distinct ? bottom : 0));
    mxb_set_symmetric_spectrum(problem, lambda + (whole && bottom > rounding * top ? bottom : 0), lambda + top);
}

/* E |Y|^2 in one state, where Y is (slope + noise) K_x + lambda f_lambda. */
static double gradient_square(const mxb_problem *problem, size_t state, double fitted) {
    const mxb_finite *own = mxb_finite_of(problem);
    const mxb_frame *frame = &own->features;
    const bool logistic = problem->learner.loss == MXB_LOGISTIC_LOSS;
    const double lambda = problem->learner.lambda;
    const double label = mxb_data_of(problem)->label[state];
    const double slope = logistic ? mxb_logistic_slope(fitted, label) : fitted - label;
    const double diagonal = own->gram->diagonal[state];
    const double variance = mxb_noise_variance(&problem->samples.noise, problem->samples.state_label[state]);
    double square = 0;
    for (size_t j = 0; j < frame->size; j++) {
        square += pow(slope * frame->rows[state * frame->stride + j] + lambda * frame->target[j], 2);
    }
    if (!frame->size) {
        const double pull = lambda * problem->constant[MXB_TARGET_NORM];
        square = fmax(0, slope * (slope * diagonal + 2 * lambda * fitted) + pull * pull);
    }
    return square + (diagonal > 0 ? diagonal * variance / (logistic ? 4 : 1) : 0);
}

static void describe_gradients(mxb_problem *problem, const double *fitted) {
    double *constant = problem->constant;
    double largest = 0;
    constant[MXB_S2] = constant[MXB_RESIDUAL_MAX] = 0;
    for (size_t i = 0; i < problem->chain->states; i++) {
        const double square = gradient_square(problem, i, fitted[i]);
        const double residual = mxb_farthest_label(&problem->samples.noise, problem->samples.state_label[i], fitted[i]);
        constant[MXB_S2] += problem->chain->stationary[i] > 0 ? problem->chain->stationary[i] * square : 0;
        constant[MXB_RESIDUAL_MAX] = fmax(constant[MXB_RESIDUAL_MAX], residual);
        largest = fmax(largest, square);
    }
    const double pull = problem->learner.lambda * constant[MXB_TARGET_NORM];
    problem->numerics.s2_error = mxb_finite_of(problem)->features.size ? 0 : 16 * DBL_EPSILON * pull * pull;
    problem->numerics.burst = largest / constant[MXB_S2];
}

/* B is -y K_x. */
static mxb_status describe_forcing(mxb_problem *problem, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    const mxb_noise *noise = &problem->samples.noise;
    double *constant = problem->constant;
    double span[2] = {INFINITY, -INFINITY};
    MXB_ARRAY(double, mean, &scratch, gram->rank);
    constant[MXB_B_MAX] = 0;
    for (size_t i = 0; i < gram->states; i++) {
        const double *features = gram->rank ? gram->features + i * gram->rank : &(double){0};
        const double label = problem->samples.state_label[i];
        mxb_axpy(gram->rank, problem->chain->stationary[i] * mxb_data_of(problem)->label[i], features, mean);
        constant[MXB_B_MAX] = fmax(constant[MXB_B_MAX], sqrt(gram->diagonal[i]) * mxb_farthest_label(noise, label, 0));
        mxb_span_label(noise, label, features[0], span);
    }
    constant[MXB_B_MEAN] = gram->rank ? mxb_norm(gram->rank, mean) : NAN;
    constant[MXB_B_RANGE] = constant[MXB_DIMENSION] == 1 ? span[1] - span[0] : NAN;
    return MXB_OK;
}

mxb_status mxb_finite_constants(mxb_problem *problem, const double *fitted, mxb_error *error) {
    describe_spectrum(problem);
    if (problem->has_target) {
        describe_gradients(problem, fitted);
    }
    return problem->learner.loss == MXB_LOGISTIC_LOSS ? MXB_OK : describe_forcing(problem, error);
}
