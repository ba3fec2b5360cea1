/* The target and the frames of kernel regression on a finite chain. */
#include "model/finite/finite.h"

#include "problem/history.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const double DEFAULT_BETA = 0.5;

static bool is_logistic(const mxb_problem *problem) {
    return problem->learner.loss == MXB_LOGISTIC_LOSS;
}

/* The mean derivative of the loss. */
static double slope_of(const mxb_problem *problem, double value, double mean_label) {
    return is_logistic(problem) ? mxb_logistic_slope(value, mean_label) : value - mean_label;
}

/* f_rho is the stationary mean of the labels of the states that are one point to the learner. They have the same x, and
 * the same K_x: a kernel that is given as a matrix may keep states with equal x apart. */
static mxb_status find_regression(mxb_arena *arena, const mxb_problem *problem, double **regression, mxb_error *error) {
    const size_t n = problem->chain->states;
    const double *stationary = problem->chain->stationary;
    const double *label = mxb_data_of(problem)->label;
    const size_t *same_x = mxb_data_of(problem)->twin;
    const size_t *same_row = mxb_finite_of(problem)->gram->twin;
    MXB_ARRAY(size_t, first, arena, n);
    MXB_ARRAY(double, mass, arena, n);
    MXB_ARRAY(double, shift, arena, n);
    MXB_NEW(*regression, arena, n);
    for (size_t i = 0; i < n; i++) {
        first[i] = MXB_MAX(same_x[i], same_row[i]);
        while (same_x[first[i]] != same_x[i] || same_row[first[i]] != same_row[i]) {
            first[i]++;
        }
        mass[first[i]] += stationary[i];
        shift[first[i]] += stationary[i] * (label[i] - label[first[i]]);
    }
    for (size_t i = 0; i < n; i++) {
        (*regression)[i] = label[first[i]] + (mass[first[i]] > 0 ? shift[first[i]] / mass[first[i]] : 0);
    }
    return MXB_OK;
}

/* Below this a singular value is rounding. */
static double null_level(const mxb_problem *problem) {
    return 16 * DBL_EPSILON * sqrt((double)mxb_finite_of(problem)->gram->states) *
           mxb_finite_of(problem)->spectrum->singular[0];
}

/* Lemma 2.2 and Proposition 2.1, where f_rho = T^beta g for some g. */
static void compare_with_source_condition(mxb_problem *problem) {
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    double *constant = problem->constant;
    const double beta = constant[MXB_BETA] =
        isnan(mxb_regression_of(problem)->use.beta) ? DEFAULT_BETA : mxb_regression_of(problem)->use.beta;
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

/* At lambda = 0 the target is the least-norm one, so it matters whether a singular value below rounding is 0 or only
 * small. It is 0 if it stays that small when every point and every feature is scaled to the same size, and if the
 * others are well above it. */
static mxb_status has_least_norm_target(const mxb_problem *problem, bool *determined, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    const double *singular = mxb_finite_of(problem)->spectrum->singular;
    const size_t n = gram->states;
    const size_t r = gram->rank;
    size_t kept = 0;
    while (kept < r && singular[kept] > null_level(problem)) {
        kept++;
    }
    *determined = kept == r || kept == 0 || singular[kept - 1] > 1e-4 * singular[0];
    if (kept == r || !*determined) {
        return MXB_OK;
    }
    MXB_ARRAY(double, even, &scratch, n *r);
    MXB_ARRAY(double, sizes, &scratch, r);
    for (size_t i = 0; i < n; i++) {
        const double *row = gram->features + i * r;
        const bool counts = problem->chain->stationary[i] > 0 && gram->diagonal[i] > 0;
        mxb_axpy(r, counts ? 1 / mxb_norm(r, row) : 0, row, even + i * r);
        for (size_t j = 0; j < r; j++) {
            sizes[j] = fmax(sizes[j], fabs(even[i * r + j]));
        }
    }
    for (size_t at = 0; gram->exact_rank && at < n * r; at++) { /* only exact features keep their digits when small */
        even[at] = sizes[at % r] > 0 ? even[at] / sizes[at % r] : 0;
    }
    MXB_TRY(mxb_svd(n, r, even, sizes, NULL, NULL, error));
    *determined = sizes[kept] <= 16 * DBL_EPSILON * sqrt((double)n) * sizes[0];
    return MXB_OK;
}

/* With T diagonal it needs no solve. Returns the least curvature among the directions that it uses. */
static double least_squares_target(const mxb_problem *problem, double lambda, double *target) {
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    double least = INFINITY;
    for (size_t j = 0; j < frame->size; j++) {
        const double s = frame->weight[j];
        if (lambda > 0 || s > null_level(problem)) {
            target[j] = s * frame->offset[j] / (s * s + lambda);
            least = s * s + lambda;
        }
    }
    return least;
}

static mxb_status solve_least_squares(mxb_problem *problem, mxb_error *error) {
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    const double lambda = problem->learner.lambda;
    const double least = least_squares_target(problem, lambda, frame->target);
    const double spanned = frame->weight[frame->size - 1];
    const bool sound = gram->whole;
    problem->numerics.mean_curvature = lambda + (sound ? spanned * spanned : 0);
    problem->numerics.target_curvature = sound ? least : lambda;
    problem->has_target = lambda > 0;
    if (lambda == 0 && sound) {
        MXB_TRY(has_least_norm_target(problem, &problem->has_target, error));
    }
    if (problem->has_target) {
        compare_with_source_condition(problem);
    }
    return MXB_OK;
}

static mxb_status solve_logistic(mxb_problem *problem, mxb_error *error) {
    mxb_logistic_fit fit;
    MXB_TRY(
        mxb_logistic_target(problem, problem->learner.lambda, mxb_finite_of(problem)->features.target, &fit, error));
    problem->numerics.mean_curvature = problem->learner.lambda;
    problem->numerics.target_curvature = fit.curvature;
    problem->constant[MXB_TARGET_ERROR] = 2 * fit.last_step;
    problem->has_target = true;
    return MXB_OK;
}

static mxb_status build_features(mxb_arena *arena, mxb_problem *problem, const double *regression, const double *start,
                                 mxb_error *error) {
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    const mxb_spectrum *spectrum = mxb_finite_of(problem)->spectrum;
    const size_t n = gram->states;
    const size_t r = gram->rank;
    mxb_frame *frame = &mxb_finite_of(problem)->features;
    *frame = (mxb_frame){.size = r, .stride = spectrum->stride, .rows = spectrum->rows};
    problem->samples.rows = frame->rows;
    problem->samples.row_stride = frame->stride;
    MXB_SCRATCH(scratch);
    MXB_TRY(mxb_frame_allocate(arena, frame, error));
    MXB_ARRAY(double, weighted, &scratch, n);
    MXB_ARRAY(double, explained, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        weighted[i] = sqrt(problem->chain->stationary[i]) * regression[i];
    }
    mxb_gemv(r, n, mxb_flipped(spectrum->left, r), weighted, frame->offset);
    mxb_gemv(n, r, mxb_plain(spectrum->left, r), frame->offset, explained);
    mxb_axpy(n, -1, weighted, explained);
    frame->rest = r < n ? mxb_dot(n, explained, explained) : 0;
    mxb_gemv(r, n, mxb_flipped(frame->rows, frame->stride), start, frame->first_error);
    problem->start_norm = mxb_norm(r, frame->first_error);
    memcpy(frame->weight, spectrum->singular, r * sizeof *frame->weight);
    MXB_TRY((is_logistic(problem) ? solve_logistic : solve_least_squares)(problem, error));
    if (problem->has_target) {
        mxb_axpy(r, -1, frame->target, frame->first_error);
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
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    const mxb_frame *features = &mxb_finite_of(problem)->features;
    const size_t n = gram->states;
    const mxb_operand matrix = mxb_plain(gram->matrix, gram->stride);
    mxb_frame *frame = &mxb_finite_of(problem)->values;
    *frame = (mxb_frame){.by_value = true,
                         .size = n,
                         .stride = gram->stride,
                         .rows = gram->matrix,
                         .rank = gram->rank,
                         .pivot = gram->pivot,
                         .whiten = gram->whiten};
    MXB_TRY(mxb_frame_allocate(arena, frame, error));
    MXB_ARRAY(double, work, arena, 2 * n);
    if (features->size) {
        const mxb_operand rows = mxb_plain(features->rows, features->stride);
        mxb_gemv(n, features->size, rows, features->target, frame->target);
        mxb_gemv(n, features->size, rows, features->first_error, frame->first_error);
    } else {
        MXB_TRY(mxb_ridge_coefficients(problem, problem->learner.lambda, n, matrix, problem->chain->stationary,
                                       regression, work, error));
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

/* |Y| = |(f_lambda(x) - y) K_x + lambda f_lambda| is convex in y, so it is largest at an end of the noise. It is summed
 * in units of eta, in which its square stays within range. */
static double largest_gradient(const mxb_problem *problem, const double *fitted) {
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    const double unit = problem->constant[MXB_ETA] > 0 ? ldexp(1, ilogb(problem->constant[MXB_ETA])) : 1;
    const double lambda = problem->learner.lambda / unit;
    const double noise = mxb_noise_bound(&problem->samples.noise);
    const double pull = lambda * problem->constant[MXB_TARGET_NORM];
    double largest = isinf(noise) ? INFINITY : 0;
    for (size_t end = 0; isfinite(noise) && end < 2 * mxb_finite_of(problem)->gram->states; end++) {
        const size_t i = end / 2;
        const double label = mxb_flipped_label(&problem->samples.noise, problem->samples.state_label[i], end % 2);
        const double residual = (slope_of(problem, fitted[i], label) + (end % 2 ? noise : -noise)) / unit;
        double square = 0;
        for (size_t j = 0; j < frame->size; j++) {
            const double entry = residual * frame->rows[i * frame->stride + j] + lambda * frame->target[j];
            square += entry * entry;
        }
        if (!frame->size) {
            square = residual * (residual * mxb_finite_of(problem)->gram->diagonal[i] + 2 * lambda * fitted[i]) +
                     pull * pull;
        }
        largest = fmax(largest, unit * sqrt(fmax(square, 0)));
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
    const size_t n = mxb_finite_of(problem)->gram->states;
    mxb_sketch *sketch = &problem->sketch;
    MXB_ARRAY(placed_state, order, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        order[i] = (placed_state){mxb_data_of(problem)->points.values[i], i};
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

static void describe_kernel(mxb_problem *problem) {
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    mxb_numerics *numerics = &problem->numerics;
    double least_diagonal = INFINITY;
    problem->constant_a = !is_logistic(problem);
    for (size_t i = 0; i < gram->states; i++) {
        least_diagonal = fmin(least_diagonal, gram->diagonal[i]);
        problem->constant_a = problem->constant_a && gram->twin[i] == 0;
    }
    numerics->conditioning = gram->conditioning;
    numerics->tail = numerics->tail_top = gram->whole ? 0 : gram->residual;
    numerics->length = gram->rank;
    numerics->uneven = least_diagonal < 0.99 * gram->largest_diagonal;
    numerics->most_curvature = problem->constant[MXB_ETA];
    /* With a single feature every step acts on all of an error. */
    const bool single = gram->rank == 1 && numerics->tail == 0 && !is_logistic(problem);
    numerics->least_curvature = problem->learner.lambda + (single ? least_diagonal : 0);
}

static void describe_target(mxb_problem *problem, const double *regression, const double *start, const double *fitted) {
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    const double *stationary = problem->chain->stationary;
    const double lambda = problem->learner.lambda;
    double *constant = problem->constant;
    mxb_numerics *numerics = &problem->numerics;
    double misfit = 0;
    double mean_miss = 0; /* lambda times the 1-norm of the target's coefficients */
    double start_coefficients = 0;
    for (size_t i = 0; i < gram->states; i++) {
        const double miss = slope_of(problem, fitted[i], regression[i]);
        misfit += stationary[i] * pow(miss, 2);
        mean_miss += stationary[i] * fabs(miss);
        start_coefficients += fabs(start[i]);
        numerics->start_size += fabs(start[i]) * sqrt(gram->diagonal[i]);
    }
    const double label = numerics->label_size;
    numerics->misfit = sqrt(misfit);
    numerics->coefficients = start_coefficients + (lambda > 0 ? mean_miss / lambda : 0);
    numerics->residual = (is_logistic(problem) ? 2 : label) + mxb_likely_noise(&problem->samples.noise) +
                         mxb_largest(gram->states, fitted);
    if (!problem->has_target) {
        constant[MXB_TARGET_NORM] = constant[MXB_R1] = NAN;
        return;
    }
    numerics->fit_size = constant[MXB_TARGET_NORM];
    constant[MXB_APPROXIMATION] = is_logistic(problem) ? NAN : numerics->misfit;
    constant[MXB_SIGMA] = largest_gradient(problem, fitted);
    /* Rounding in the equation for the target, over the curvature that resists it. */
    const double imbalance =
        constant[MXB_ETA] * constant[MXB_TARGET_NORM] + constant[MXB_C_K] * (label + gram->conditioning * mean_miss);
    const double unconverged = is_logistic(problem) || gram->rank == 0 ? constant[MXB_TARGET_ERROR] : 0;
    constant[MXB_TARGET_ERROR] =
        unconverged + 2 * mxb_step_rounding(problem) * (imbalance / numerics->target_curvature);
    if (numerics->tail > 0) { /* what the features miss of it, and what that does to the rest */
        numerics->target_tail = sqrt(numerics->tail) * mean_miss / lambda;
        constant[MXB_TARGET_ERROR] += numerics->target_tail * (1 + sqrt(numerics->tail / lambda));
    }
}

mxb_status mxb_finite_target(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    mxb_arena *arena = context->arena;
    MXB_SCRATCH(scratch);
    const size_t n = mxb_finite_of(problem)->gram->states;
    const mxb_frame *features = &mxb_finite_of(problem)->features;
    double *regression = NULL;
    double *start = NULL;
    MXB_TRY(mxb_take_mean_labels(arena, problem, error));
    MXB_TRY(find_regression(&scratch, problem, &regression, error));
    MXB_TRY(mxb_read_start(&scratch, problem, n, &start, error));
    describe_kernel(problem);
    if (mxb_finite_of(problem)->spectrum) {
        MXB_TRY(build_features(arena, problem, regression, start, error));
    }
    if (mxb_finite_of(problem)->gram->matrix) {
        MXB_TRY(build_values(arena, problem, regression, start, error));
    }
    MXB_ARRAY(double, fitted, &scratch, n);
    if (features->size) {
        mxb_gemv(n, features->size, mxb_plain(features->rows, features->stride), features->target, fitted);
        problem->constant[MXB_TARGET_NORM] = mxb_norm(features->size, features->target);
        problem->constant[MXB_R1] = mxb_norm(features->size, features->first_error);
    } else if (mxb_finite_of(problem)->gram->rank == 0) {
        MXB_TRY(mxb_target_at_states(context, problem, regression, error));
        memcpy(fitted, mxb_finite_of(problem)->at_states.target, n * sizeof *fitted);
    } else {
        memcpy(fitted, mxb_finite_of(problem)->values.target, n * sizeof *fitted);
    }
    describe_target(problem, regression, start, fitted);
    MXB_TRY(mxb_finite_constants(problem, fitted, error));
    return mxb_data_of(problem)->points.dimension == 1 ? draw_sketch(problem, regression, fitted, error) : MXB_OK;
}

mxb_status mxb_finite_other_target(mxb_arena *arena, const mxb_problem *problem, mxb_path_target *other,
                                   mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    const size_t r = frame->size;
    MXB_ARRAY(double, shift, arena, r);
    MXB_ARRAY(double, target, &scratch, r);
    if (is_logistic(problem)) {
        mxb_logistic_fit fit;
        MXB_TRY(mxb_logistic_target(problem, other->lambda, target, &fit, error));
        const double rounding = problem->constant[MXB_TARGET_ERROR] * problem->numerics.target_curvature;
        other->error = 2 * fit.last_step + rounding / fit.curvature;
    } else {
        least_squares_target(problem, other->lambda, target);
    }
    other->norm = mxb_norm(r, target);
    for (size_t j = 0; j < r; j++) {
        shift[j] = frame->target[j] - target[j];
        target[j] = frame->first_error[j] + shift[j];
    }
    other->shift = shift;
    other->from_start = mxb_norm(r, target);
    return MXB_OK;
}
