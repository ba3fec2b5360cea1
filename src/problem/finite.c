/* The target and the frames of kernel regression on a finite chain. */
#include "problem/parts.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const double DEFAULT_BETA = 0.5;

/* Below this a singular value is rounding. */
static double null_level(const mxb_problem *problem) {
    return 16 * DBL_EPSILON * sqrt((double)problem->gram->states) * problem->spectrum->singular[0];
}

/* Lemma 2.2 and Proposition 2.1, where f_rho = T^beta g for some g. */
static void compare_with_source_condition(mxb_problem *problem) {
    const mxb_frame *frame = &problem->features;
    double *constant = problem->constant;
    const double beta = constant[MXB_BETA] = isnan(problem->data_use.beta) ? DEFAULT_BETA : problem->data_use.beta;
    const double lambda = constant[MXB_LAMBDA];
    double outside = frame->rest;
    double source = 0;
    double distance = 0;
    for (size_t j = 0; j < frame->size; j++) {
        const double eigenvalue = frame->weight[j] * frame->weight[j];
        const double mass = frame->offset[j] * frame->offset[j];
        if (frame->weight[j] <= null_level(problem)) {
            outside += mass;
        } else {
            source += mass / pow(eigenvalue, 2 * beta);
            distance += mass * pow(lambda / (eigenvalue + lambda), 2) / pow(eigenvalue, beta);
        }
    }
    if (lambda > 0 && sqrt(outside) <= 1e-9 * mxb_norm(frame->size, frame->offset)) {
        constant[MXB_APPROXIMATION_BOUND] = pow(lambda, beta) * sqrt(source);
        constant[MXB_APPROXIMATION_BETA] = sqrt(distance);
        constant[MXB_APPROXIMATION_BETA_BOUND] = pow(frame->weight[0], beta) * sqrt(source);
    }
}

/* With T diagonal the target needs no solve. At lambda = 0 it is the least-norm one, which a kernel that is singular
 * only by rounding does not determine. */
static mxb_status build_features(mxb_arena *arena, mxb_problem *problem, const double *regression, const double *start,
                                 mxb_error *error) {
    const mxb_gram *gram = problem->gram;
    const mxb_spectrum *spectrum = problem->spectrum;
    const size_t n = gram->states;
    const size_t r = gram->rank;
    const double lambda = problem->learner.lambda;
    mxb_frame *frame = &problem->features;
    *frame = (mxb_frame){.size = r, .stride = spectrum->stride, .rows = spectrum->rows};
    MXB_TRY(mxb_frame_allocate(arena, frame, error));
    MXB_ARRAY(double, weighted, arena, n);
    MXB_ARRAY(double, explained, arena, n);
    for (size_t i = 0; i < n; i++) {
        weighted[i] = sqrt(problem->chain->stationary[i]) * regression[i];
    }
    mxb_gemv(r, n, mxb_flipped(spectrum->left, r), weighted, frame->offset);
    mxb_gemv(n, r, mxb_plain(spectrum->left, r), frame->offset, explained);
    mxb_axpy(n, -1, weighted, explained);
    frame->rest = r < n ? mxb_dot(n, explained, explained) : 0;
    mxb_gemv(r, n, mxb_flipped(frame->rows, frame->stride), start, frame->first_error);
    double least = INFINITY; /* the least curvature among the directions that the target uses */
    for (size_t j = 0; j < r; j++) {
        const double s = frame->weight[j] = spectrum->singular[j];
        if (lambda > 0 || s > null_level(problem)) {
            frame->target[j] = s * frame->offset[j] / (s * s + lambda);
            least = s * s + lambda;
        }
    }
    const double spanned = spectrum->singular[r - 1];
    const bool sound = gram->matrix || gram->residual == 0;
    problem->numerics.mean_curvature = lambda + (sound ? spanned * spanned : 0);
    problem->numerics.target_curvature = sound ? least : lambda;
    problem->has_target = lambda > 0 || sound;
    if (problem->has_target) {
        mxb_axpy(r, -1, frame->target, frame->first_error);
        compare_with_source_condition(problem);
    } else {
        memcpy(frame->target, frame->first_error, r * sizeof(double));
        memset(frame->first_error, 0, r * sizeof(double));
    }
    return MXB_OK;
}

/* Appends the coefficients to a vector of values, and returns its norm. `work` holds 2 rank numbers. */
static double add_coefficients(const mxb_gram *gram, double *vector, double *work) {
    const size_t r = gram->rank;
    for (size_t i = 0; i < r; i++) {
        work[i] = vector[gram->pivot[i]];
    }
    mxb_gemv(r, r, mxb_flipped(gram->whiten, gram->stride), work, work + r);
    mxb_gemv(r, r, mxb_plain(gram->whiten, gram->stride), work + r, work);
    for (size_t i = 0; i < gram->states; i++) {
        vector[i] = vector[gram->twin[i]];
    }
    for (size_t i = 0; i < r; i++) {
        vector[gram->stride + gram->pivot[i]] = work[i];
    }
    return mxb_norm(r, work + r);
}

static mxb_status build_values(mxb_arena *arena, mxb_problem *problem, const double *regression, const double *start,
                               mxb_error *error) {
    const mxb_gram *gram = problem->gram;
    const mxb_frame *features = &problem->features;
    const size_t n = gram->states;
    const mxb_operand matrix = mxb_plain(gram->matrix, gram->stride);
    mxb_frame *frame = &problem->values;
    *frame = (mxb_frame){.by_value = true, .size = n, .stride = gram->stride, .rows = gram->matrix};
    MXB_TRY(mxb_frame_allocate(arena, frame, error));
    MXB_ARRAY(double, work, arena, 2 * n);
    if (features->size) {
        const mxb_operand rows = mxb_plain(features->rows, features->stride);
        mxb_gemv(n, features->size, rows, features->target, frame->target);
        mxb_gemv(n, features->size, rows, features->first_error, frame->first_error);
    } else {
        MXB_TRY(mxb_ridge_coefficients(problem, n, matrix, problem->chain->stationary, regression, work, error));
        mxb_gemv(n, n, matrix, work, frame->target);
        mxb_gemv(n, n, matrix, start, frame->first_error);
        mxb_axpy(n, -1, frame->target, frame->first_error);
        problem->numerics.mean_curvature = problem->numerics.target_curvature = problem->learner.lambda;
        problem->has_target = true;
    }
    for (size_t i = 0; i < n; i++) {
        frame->weight[i] = sqrt(problem->chain->stationary[i]);
        frame->offset[i] = frame->weight[i] * regression[i];
    }
    problem->constant[MXB_TARGET_NORM] = add_coefficients(gram, frame->target, work);
    problem->constant[MXB_R1] = add_coefficients(gram, frame->first_error, work);
    return MXB_OK;
}

/* |Y| = |(f_lambda(x) - y) K_x + lambda f_lambda| is convex in y, so it is largest at an end of the noise. */
static double largest_gradient(const mxb_problem *problem, const double *fitted) {
    const mxb_frame *frame = &problem->features;
    const double lambda = problem->learner.lambda;
    const double noise = mxb_noise_bound(&problem->data_use);
    const double pull = lambda * problem->constant[MXB_TARGET_NORM];
    double largest = isinf(noise) ? INFINITY : 0;
    for (size_t end = 0; isfinite(noise) && end < 2 * problem->gram->states; end++) {
        const size_t i = end / 2;
        const double residual = fitted[i] - problem->data->label[i] + (end % 2 ? noise : -noise);
        double square = 0;
        for (size_t j = 0; j < frame->size; j++) {
            const double entry = residual * frame->rows[i * frame->stride + j] + lambda * frame->target[j];
            square += entry * entry;
        }
        if (!frame->size) {
            square = residual * (residual * problem->gram->diagonal[i] + 2 * lambda * fitted[i]) + pull * pull;
        }
        largest = fmax(largest, sqrt(fmax(square, 0)));
    }
    return largest;
}

typedef struct {
    double x;
    size_t state;
} placed_state;

static int by_position(const void *a, const void *b) {
    const placed_state *p = a;
    const placed_state *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->state > q->state) - (p->state < q->state);
}

static mxb_status draw_sketch(mxb_problem *problem, const double *regression, const double *fitted, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = problem->gram->states;
    mxb_sketch *sketch = &problem->sketch;
    MXB_ARRAY(placed_state, order, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        order[i] = (placed_state){problem->data->points.values[i], i};
    }
    qsort(order, n, sizeof *order, by_position);
    sketch->count = MXB_MIN(n, MXB_SKETCH_POINTS);
    for (size_t k = 0; k < sketch->count; k++) {
        const placed_state at = order[k ? k * (n - 1) / (sketch->count - 1) : 0];
        sketch->state[k] = at.state;
        sketch->x[k] = at.x;
        sketch->regression[k] = regression[at.state];
        sketch->target[k] = problem->has_target ? fitted[at.state] : NAN;
    }
    return MXB_OK;
}

static void describe_target(mxb_problem *problem, const double *regression, const double *start, const double *fitted) {
    const mxb_gram *gram = problem->gram;
    const double *stationary = problem->chain->stationary;
    const double lambda = problem->learner.lambda;
    double *constant = problem->constant;
    mxb_numerics *numerics = &problem->numerics;
    double misfit = 0;
    problem->constant_a = true;
    for (size_t i = 0; i < gram->states; i++) {
        misfit += stationary[i] * pow(fitted[i] - regression[i], 2);
        numerics->coefficients +=
            fabs(start[i]) + (lambda > 0 ? stationary[i] * fabs(fitted[i] - regression[i]) / lambda : 0);
        problem->constant_a = problem->constant_a && gram->twin[i] == 0;
    }
    const double label = mxb_largest(gram->states, problem->data->label);
    numerics->conditioning = gram->conditioning;
    numerics->tail = numerics->tail_top = gram->matrix ? 0 : gram->residual;
    numerics->feature_size = constant[MXB_C_K];
    numerics->residual = label + mxb_likely_noise(&problem->data_use) + mxb_largest(gram->states, fitted);
    if (!problem->has_target) {
        constant[MXB_TARGET_NORM] = constant[MXB_R1] = NAN;
        return;
    }
    constant[MXB_APPROXIMATION] = sqrt(misfit);
    constant[MXB_SIGMA] = largest_gradient(problem, fitted);
    /* Rounding in the equation for the target, over the curvature that resists it. */
    const double imbalance = constant[MXB_ETA] * constant[MXB_TARGET_NORM] + constant[MXB_C_K] * label;
    constant[MXB_TARGET_ERROR] = 8 * DBL_EPSILON * imbalance / numerics->target_curvature;
}

mxb_status mxb_finite_target(mxb_arena *arena, mxb_problem *problem, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = problem->gram->states;
    const mxb_frame *features = &problem->features;
    double *regression = NULL;
    double *start = NULL;
    MXB_TRY(mxb_data_regression(&scratch, problem->data, problem->chain, &regression, error));
    MXB_TRY(mxb_read_start(&scratch, problem, n, &start, error));
    if (problem->spectrum) {
        MXB_TRY(build_features(arena, problem, regression, start, error));
    }
    if (problem->gram->matrix) {
        MXB_TRY(build_values(arena, problem, regression, start, error));
    }
    MXB_ARRAY(double, fitted, &scratch, n);
    if (features->size) {
        mxb_gemv(n, features->size, mxb_plain(features->rows, features->stride), features->target, fitted);
        problem->constant[MXB_TARGET_NORM] = mxb_norm(features->size, features->target);
        problem->constant[MXB_R1] = mxb_norm(features->size, features->first_error);
    } else {
        memcpy(fitted, problem->values.target, n * sizeof *fitted);
    }
    describe_target(problem, regression, start, fitted);
    return problem->data->points.dimension == 1 ? draw_sketch(problem, regression, fitted, error) : MXB_OK;
}
