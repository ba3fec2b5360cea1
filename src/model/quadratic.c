/* The general problem: a matrix A and a vector B for each state. */
#include "engine/growth.h"
#include "engine/vectors.h"
#include "moments/moments.h"
#include "problem/inline.h"

#include <float.h>
#include <string.h>

/* A problem's `settings`. Once read, one serves all the cases with the same section and chain. */
typedef struct {
    const mxb_node *section;
    mxb_table_options table_options;
    size_t size, stride;
    double *columns; /* [states][size][stride]: each A, transposed */
    double *b;       /* [states][stride] */
    double kappa, eta;
    bool symmetric, constant;
} given_problem;

/* A problem's `state`. */
typedef struct {
    const given_problem *quadratic;
    mxb_frame frame;
    mxb_matrices matrices;
    double *no_gradients; /* zeros, for an e that goes alone */
} solved;

static solved *solved_of(const mxb_problem *problem) {
    return problem->state;
}

/* ---- Reading ---- */

typedef struct {
    mxb_node *A, *B;
} keys;

static const mxb_param params[] = {
    {MXB_PARAM(keys, A, MXB_ANY), .required = true,
     .help = "a matrix for each state, or a file with them one under another"},
    {MXB_PARAM(keys, B, MXB_ANY), .required = true, .help = "a vector for each state, or a file with one on each row"},
    {0},
};

static mxb_status bind(const mxb_model_context *context, mxb_node *tree, mxb_problem *problem, mxb_error *error) {
    mxb_node *section = mxb_node_get(tree, "quadratic");
    keys given = {0};
    MXB_ARRAY(given_problem, quadratic, context->arena, 1);
    quadratic->section = section;
    problem->settings = quadratic;
    problem->place = section->place;
    const mxb_binding bindings[] = {{params, &given}, {mxb_table_params, &quadratic->table_options}};
    return mxb_bind(context->arena, section, "quadratic", bindings, MXB_COUNT(bindings), error);
}

static mxb_status load(mxb_arena *arena, mxb_inputs *inputs, const given_problem *quadratic, const mxb_node *node,
                       mxb_grid_shape shape, mxb_grid *grid, mxb_error *error) {
    const mxb_source source = {.section = "quadratic", .options = quadratic->table_options};
    const mxb_node *file = mxb_file_named_by(node);
    return mxb_grid_load(arena, inputs, file ? NULL : node, file, source, shape.fixed ? "quadratic.B" : "quadratic.A",
                         shape, grid, error);
}

/* Lays the rows of a list of matrices one under another, as a file has them. */
static mxb_status stack_rows(mxb_arena *arena, const mxb_node *list, size_t states, const mxb_node **stacked,
                             mxb_error *error) {
    *stacked = list;
    if (list->kind != MXB_LIST) {
        return MXB_OK;
    }
    if (list->count != states) {
        return MXB_BAD_AT(list->place,
                          "quadratic.A has %zu entries, and the chain has %zu states; give a list with a "
                          "matrix for each state",
                          list->count, states);
    }
    mxb_node *rows = NULL;
    MXB_TRY(mxb_node_new(arena, MXB_LIST, list->place, &rows, error));
    for (size_t i = 0; i < states; i++) {
        mxb_node *matrix = list->items[i];
        if (matrix->count != list->items[0]->count || matrix->kind == MXB_MAP) {
            return MXB_BAD_AT(matrix->place,
                              "matrix %zu of quadratic.A has %zu rows, and the first has %zu; make them "
                              "the same size",
                              i + 1, matrix->count, list->items[0]->count);
        }
        for (size_t j = 0; j < MXB_MAX(matrix->count, 1); j++) {
            MXB_TRY(mxb_node_append(arena, rows, matrix->count ? matrix->items[j] : matrix, error));
        }
    }
    *stacked = rows;
    return MXB_OK;
}

static mxb_status measure_matrices(given_problem *quadratic, size_t states, const double *stacked, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t d = quadratic->size;
    MXB_ARRAY(double, work, &scratch, d *(d + 1));
    quadratic->kappa = INFINITY;
    quadratic->symmetric = quadratic->constant = true;
    for (const double *a = stacked; a < stacked + states * d * d; a += d * d) {
        double least = 0;
        MXB_TRY(mxb_least_symmetric_eigenvalue(d, a, work, &least, error));
        memcpy(work, a, d * d * sizeof *a);
        MXB_TRY(mxb_svd(d, d, work, work + d * d, NULL, NULL, error));
        const double norm = work[d * d];
        quadratic->kappa = fmin(quadratic->kappa, fabs(least) <= 4 * DBL_EPSILON * (double)d * norm ? 0 : least);
        quadratic->eta = fmax(quadratic->eta, norm);
        for (size_t at = 0; at < d * d; at++) {
            quadratic->symmetric &= fabs(a[at] - a[at % d * d + at / d]) <= 4 * DBL_EPSILON * norm;
            quadratic->constant &= a[at] == stacked[at];
        }
    }
    quadratic->kappa = fmin(quadratic->kappa, quadratic->eta);
    return MXB_OK;
}

/* An A of one column has a row for each state, and so may have their labels. */
static mxb_status warn_of_shuffled_a(const mxb_grid *a, const mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const char *const *states = chain->labels;
    mxb_labels rows;
    MXB_TRY(mxb_labels_from(&scratch, a->labels, chain->states, &rows, error));
    MXB_TRY(states ? MXB_OK : mxb_number_states_like(&scratch, &rows, chain->states, &states, error));
    for (size_t i = 0; i < chain->states; i++) {
        const size_t row = mxb_labels_find(&rows, states[i]);
        if (row != i && row != SIZE_MAX) {
            return mxb_warn(&a->input, 0, error,
                            "the rows of A are labelled in another order than the chain's states, "
                            "and are taken as they come; give them in the chain's order");
        }
    }
    return MXB_OK;
}

static mxb_status read_matrices(mxb_arena *arena, mxb_inputs *inputs, const mxb_chain *chain, given_problem *quadratic,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    const mxb_place place = quadratic->section->place;
    if (n == 0) {
        return MXB_BAD_AT(place, "a quadratic problem needs a finite chain; give one with states");
    }
    mxb_grid a;
    mxb_grid b;
    const mxb_node *stacked = NULL;
    MXB_TRY(stack_rows(&scratch, mxb_node_get(quadratic->section, "A"), n, &stacked, error));
    MXB_TRY(load(&scratch, inputs, quadratic, stacked, (mxb_grid_shape){0, n}, &a, error));
    MXB_TRY(
        load(&scratch, inputs, quadratic, mxb_node_get(quadratic->section, "B"), (mxb_grid_shape){n, 0}, &b, error));
    const size_t d = quadratic->size = a.matrix.columns;
    if (b.matrix.columns != d) {
        return MXB_BAD_AT(mxb_grid_place(&b, 0), "each B has %zu entries, and each A has %zu columns; make them agree",
                          b.matrix.columns, d);
    }
    const double largest = fmax(mxb_largest(n * d * d, a.matrix.values), mxb_largest(n * d, b.matrix.values));
    if (largest > 1e100) {
        return MXB_BAD_AT(place, "A or B has an entry of size %g; rescale it to at most 1e100", largest);
    }
    MXB_ARRAY(size_t, row_of, &scratch, n);
    MXB_TRY(a.labels && d == 1 ? warn_of_shuffled_a(&a, chain, error) : MXB_OK);
    MXB_TRY(mxb_grid_match_names(&b, chain->labels, row_of, error));
    const size_t stride = quadratic->stride = mxb_round_up(d, MXB_ROW_ALIGNMENT);
    MXB_NEW(quadratic->columns, arena, n * d * stride);
    MXB_NEW(quadratic->b, arena, n * stride);
    for (size_t i = 0; i < n; i++) {
        if (row_of[i] != i) {
            return MXB_BAD_AT(mxb_grid_place(&b, row_of[i]),
                              "the rows of B are labelled in another order than the "
                              "chain's states, and A has no labels; give both in the chain's order");
        }
        memcpy(quadratic->b + i * stride, b.matrix.values + i * d, d * sizeof(double));
        for (size_t at = 0; at < d * d; at++) {
            quadratic->columns[(i * d + at % d) * stride + at / d] = a.matrix.values[i * d * d + at];
        }
    }
    return measure_matrices(quadratic, n, a.matrix.values, error);
}

static mxb_status read_inputs(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    const mxb_problem *owner = context->first_alike(context, MXB_PART_STATES | MXB_PART_MOVES | MXB_PART_CURVATURE);
    MXB_ARRAY(solved, own, context->arena, 1);
    problem->state = own;
    own->quadratic = owner->settings;
    MXB_TRY(owner == problem ? read_matrices(context->arena, context->inputs, problem->chain, problem->settings, error)
                             : MXB_OK);
    problem->symmetric = own->quadratic->symmetric;
    problem->constant_a = own->quadratic->constant;
    problem->why_indefinite = "A is not positive definite";
    problem->why_no_prediction = "a quadratic problem has no prediction error";
    return MXB_OK;
}

/* ---- The target ---- */

static mxb_status bound(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    (void)context;
    const given_problem *quadratic = solved_of(problem)->quadratic;
    mxb_numerics *numerics = &problem->numerics;
    numerics->least_curvature = problem->constant[MXB_KAPPA] = quadratic->kappa;
    numerics->most_curvature = problem->constant[MXB_ETA] = quadratic->eta;
    numerics->uneven = !quadratic->constant || !quadratic->symmetric;
    numerics->length = quadratic->size * quadratic->size;
    numerics->feature_size = 1;
    for (size_t i = 0; i < problem->chain->states; i++) {
        numerics->label_size =
            fmax(numerics->label_size, mxb_norm(quadratic->size, quadratic->b + i * quadratic->stride));
    }
    numerics->exact_sigma = true;
    return mxb_check_linear_sizes(problem, "the size of B", "the size of A", error);
}

static mxb_status solve_mean(mxb_arena *arena, mxb_problem *problem, mxb_frame *frame, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const given_problem *quadratic = solved_of(problem)->quadratic;
    const size_t d = quadratic->size;
    const size_t stride = quadratic->stride;
    MXB_ARRAY(double, mean, &scratch, d *d);
    MXB_ARRAY(double, symmetric, &scratch, d *d);
    for (size_t i = 0; i < problem->chain->states; i++) {
        const double mass = problem->chain->stationary[i];
        mxb_axpy(d, -mass, quadratic->b + i * stride, frame->target);
        for (size_t at = 0; at < d * d; at++) {
            mean[at] += mass * quadratic->columns[(i * d + at % d) * stride + at / d];
        }
    }
    MXB_TRY(mxb_solve_linear(problem, mean, frame, error));
    if (!problem->has_target) {
        return MXB_BAD_AT(mxb_node_place(quadratic->section, "A"),
                          "the stationary mean of A is singular, so there is "
                          "no one target; add a multiple of the identity to A");
    }
    for (size_t at = 0; at < d * d; at++) {
        symmetric[at] = (mean[at] + mean[at % d * d + at / d]) / 2;
    }
    return mxb_frame_set_metric(arena, problem, symmetric, frame, error);
}

static mxb_status solve(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    mxb_arena *arena = context->arena;
    const given_problem *quadratic = solved_of(problem)->quadratic;
    const size_t n = problem->chain->states;
    const size_t d = quadratic->size;
    const size_t stride = quadratic->stride;
    double *constant = problem->constant;
    MXB_ARRAY(double, gradients, arena, n *stride);
    MXB_NEW(solved_of(problem)->no_gradients, arena, n * stride);
    mxb_frame *frame = &solved_of(problem)->frame;
    *frame = (mxb_frame){.size = d, .stride = stride};
    solved_of(problem)->matrices = (mxb_matrices){d, stride, quadratic->columns, gradients};
    MXB_TRY(mxb_frame_allocate(arena, frame, error));
    MXB_TRY(solve_mean(arena, problem, frame, error));
    constant[MXB_SIGMA] = constant[MXB_S2] = 0;
    double span[2] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < n; i++) {
        double *gradient = gradients + i * stride;
        mxb_gemv(d, d, mxb_flipped(quadratic->columns + i * d * stride, stride), frame->target, gradient);
        mxb_axpy(d, 1, quadratic->b + i * stride, gradient);
        constant[MXB_SIGMA] = fmax(constant[MXB_SIGMA], mxb_norm(d, gradient));
        constant[MXB_S2] += problem->chain->stationary[i] * mxb_dot(d, gradient, gradient);
        mxb_span_label(&problem->samples.noise, quadratic->b[i * stride], 1, span);
    }
    constant[MXB_B_MAX] = problem->numerics.label_size;
    constant[MXB_B_RANGE] = d == 1 ? span[1] - span[0] : NAN;
    problem->numerics.burst = constant[MXB_SIGMA] * constant[MXB_SIGMA] / constant[MXB_S2];
    constant[MXB_SIGMA_PRINTED] = constant[MXB_SIGMA];
    return MXB_OK;
}

/* ---- The engines ---- */

/* image = A vector */
static void apply(const mxb_problem *problem, size_t state, const double *vector, double *image) {
    const mxb_matrices *a = &solved_of(problem)->matrices;
    memset(image, 0, a->size * sizeof *image);
    for (size_t j = 0; j < a->size; j++) {
        mxb_axpy(a->size, vector[j], a->columns + (state * a->size + j) * a->stride, image);
    }
}

static void add_gradient(mxb_space *space, size_t to, size_t from, const mxb_sample *sample, double factor,
                         bool forced) {
    const mxb_vectors *v = mxb_as_vectors(space);
    const given_problem *quadratic = solved_of(space->problem)->quadratic;
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        apply(space->problem, sample->state[lane], mxb_vectors_column(v, from) + lane * v->width, v->work);
        mxb_axpy(quadratic->size, forced, quadratic->b + sample->state[lane] * quadratic->stride, v->work);
        mxb_axpy(quadratic->size, factor, v->work, mxb_vectors_column(v, to) + lane * v->width);
    }
}

static void descend(mxb_space *space, size_t column, const mxb_sample *sample, double gamma) {
    add_gradient(space, column, column, sample, -gamma, true);
}

/* Where Y is 0, only the first error spreads, through the differences among the A. */
static mxb_status describe_mean(const mxb_space *space, mxb_arena *arena, mxb_mean_dynamics *mean, mxb_error *error) {
    const mxb_chain *chain = space->problem->chain;
    const mxb_matrices *a = &solved_of(space->problem)->matrices;
    const size_t d = a->size;
    const double sigma = space->problem->constant[MXB_SIGMA];
    MXB_ARRAY(double, matrix, arena, d *d);
    MXB_ARRAY(double, spread, arena, d *d);
    for (size_t i = 0; i < chain->states; i++) {
        const double *y = a->gradients + i * a->stride;
        for (size_t at = 0; at < d * d; at++) {
            matrix[at] += chain->stationary[i] * a->columns[(i * d + at % d) * a->stride + at / d];
            spread[at] +=
                chain->stationary[i] * (sigma > 0 ? y[at / d] / sigma * (y[at % d] / sigma) : at / d == at % d);
        }
    }
    *mean = (mxb_mean_dynamics){d, d, .matrix = matrix, .spread = spread};
    return MXB_OK;
}

static const mxb_space_type SPACE = {MXB_VECTOR_OPERATIONS, .describe_mean = describe_mean,
                                     .measure = mxb_vectors_measure, .descend = descend, .add_gradient = add_gradient};

/* Under the linear rule u is the sampling error itself, so its origin is the target. */
static mxb_status open_space(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    MXB_ARRAY(mxb_vectors, v, arena, 1);
    *v = (mxb_vectors){*common, solved_of(common->problem)->frame};
    v->space.type = &SPACE;
    if (common->problem->linear) {
        MXB_NEW(v->frame.target, arena, v->frame.stride);
    }
    *space = &v->space;
    return mxb_vectors_open(arena, v, 0, error);
}

static void step(mxb_space *space, mxb_segment *segment) {
    mxb_vectors *v = mxb_as_vectors(space);
    mxb_matrices matrices = solved_of(space->problem)->matrices;
    matrices.gradients = space->parts == MXB_E_ALONE ? solved_of(space->problem)->no_gradients : matrices.gradients;
    mxb_vectors_attach(v, segment);
    space->isa->step_matrices(segment, &matrices, v->work);
}

static double column_length(const mxb_problem *problem) {
    return (double)solved_of(problem)->quadratic->stride;
}

static double cycles_a_step(const mxb_problem *problem, mxb_setting setting) {
    const double products = (double)solved_of(problem)->quadratic->size * column_length(problem);
    return (4 + 1.2 * products / (double)mxb_simd_width(setting.level)) * (problem->linear ? 1 : 10);
}

#define ENGINE(engine_name)                                                                                            \
    .name = (engine_name), .runs = "quadratic problems", .cycles_a_step = cycles_a_step, .cycles_a_measurement = 80,   \
    .column_length = column_length, .open = open_space

static const mxb_engine FAST = {ENGINE("quadratic"), .step = step, .sums_iterates = true};
static const mxb_engine PLAIN = {ENGINE(MXB_PLAIN_ENGINE)};

/* ---- For the floors, the exact moments and the hunt ---- */

static void multiply(const mxb_problem *problem, size_t size, size_t state, double gamma, double *vector,
                     double *work) {
    apply(problem, state, vector, work);
    mxb_axpy(size, -gamma, work, vector);
}

static void describe_growth(const mxb_problem *problem, mxb_growth_trial *trial) {
    const size_t size = solved_of(problem)->quadratic->size;
    *trial = (mxb_growth_trial){size, size, 2 * (double)size + 8, NULL, multiply};
}

static void mean_gradients(const mxb_problem *problem, double *gradients) {
    const mxb_matrices *a = &solved_of(problem)->matrices;
    for (size_t i = 0; i < problem->chain->states; i++) {
        memcpy(gradients + i * a->size, a->gradients + i * a->stride, a->size * sizeof *gradients);
    }
}

static void describe_moments(const mxb_problem *problem, mxb_moment_form *form) {
    const solved *own = solved_of(problem);
    *form = (mxb_moment_form){own->quadratic->size, &own->frame, &own->matrices, mean_gradients};
}

static mxb_status write_inline(mxb_arena *arena, const mxb_problem *problem, const mxb_node *hunt, mxb_node *tree,
                               mxb_error *error) {
    (void)hunt;
    const given_problem *q = solved_of(problem)->quadratic;
    const size_t n = problem->chain->states;
    const size_t d = q->size;
    mxb_keep_only(mxb_node_get(tree, "quadratic"), "A|B");
    MXB_TRY(mxb_set_array(arena, tree, "quadratic.A", q->columns, (size_t[4]){n, d, d},
                          (size_t[4]){d * q->stride, 1, q->stride}, error));
    return mxb_set_array(arena, tree, "quadratic.B", q->b, (size_t[4]){n, d}, (size_t[4]){q->stride, 1}, error);
}

const mxb_model mxb_model_quadratic = {
    .sections = (const char *const[]){"quadratic", NULL},
    .parts = (const mxb_key_part[]){{"quadratic", MXB_PART_CURVATURE}, {0}},
    .bind = bind,
    .read = read_inputs,
    .bound = bound,
    .solve = solve,
    .engines = (const mxb_engine *const[]){&FAST, &PLAIN, NULL},
    .describe_growth = describe_growth,
    .describe_moments = describe_moments,
    .write_inline = write_inline,
    .state_lists = (const mxb_state_list[]){{"quadratic.A"}, {"quadratic.B"}, {0}},
    .matrices_key = "quadratic.A",
    .floor_advice = "The mean of A is ill-conditioned; adding a multiple of the identity would narrow it"};
