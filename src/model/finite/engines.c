/* The space of a finite kernel problem, and the engines that are thin covers on an instruction set's loops. */
#include "model/finite/finite.h"

const mxb_frame *mxb_usual_frame(const mxb_problem *problem) {
    const mxb_finite *own = mxb_finite_of(problem);
    return own->values.size ? &own->values : &own->features;
}

const char *mxb_why_no_frame(const mxb_problem *problem) {
    return mxb_usual_frame(problem)->size ? NULL : "the kernel has no short factor on so many states";
}

double mxb_finite_column_length(const mxb_problem *problem) {
    return (double)(2 * mxb_finite_of(problem)->values.stride + mxb_finite_of(problem)->features.stride);
}

/* ---- The space ---- */

static double value_at(const mxb_vectors *v, size_t column, size_t lane, size_t state) {
    const double *vector = mxb_vectors_column(v, column);
    if (v->frame.by_value) {
        return vector[mxb_vectors_place(v, lane, state)];
    }
    const double *row = v->frame.rows + state * v->frame.stride;
    if (!v->in_lanes) {
        return mxb_dot(v->frame.size, row, vector + lane * v->width);
    }
    double own[MXB_LANE_STATES];
    for (size_t j = 0; j < v->frame.size; j++) {
        own[j] = vector[mxb_vectors_place(v, lane, j)];
    }
    return mxb_dot(v->frame.size, row, own);
}

static void sketch(mxb_space *space, size_t lane, double *values) {
    const mxb_sketch *points = &space->problem->sketch;
    for (size_t k = 0; k < points->count; k++) {
        values[k] = value_at(mxb_as_vectors(space), MXB_COLUMN_SPARE, lane, points->state[k]);
    }
}

/* The engines that call these two have their runs apart. */
static void evaluate(mxb_space *space, size_t column, const mxb_sample *sample, double *values) {
    const mxb_vectors *v = mxb_as_vectors(space);
    const double *vector = mxb_vectors_column(v, column);
    if (!v->frame.by_value) {
        space->isa->dot_rows(&v->frame, sample->state, vector, v->width, values);
        return;
    }
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        values[lane] = vector[lane * v->width + sample->state[lane]];
    }
}

static void add(mxb_space *space, size_t column, const mxb_sample *sample, const double *factor) {
    const mxb_vectors *v = mxb_as_vectors(space);
    space->isa->add_rows(&v->frame, sample->state, factor, mxb_vectors_column(v, column), v->width);
}

/* The features diagonalise E[phi phi'], so a function's coordinate j is E[f phi_j] over that eigenvalue. */
static mxb_status describe_mean(const mxb_space *space, mxb_arena *arena, mxb_mean_dynamics *mean, mxb_error *error) {
    const mxb_frame *own = &((const mxb_vectors *)(const void *)space)->frame;
    const mxb_frame *features = &mxb_finite_of(space->problem)->features;
    const double least = 1e-7 * mxb_largest(features->size, features->weight);
    MXB_ARRAY(double, eigenvalues, arena, features->size);
    MXB_ARRAY(double, basis, arena, own->by_value ? features->size * own->size : 0);
    for (size_t j = 0; j < features->size; j++) {
        eigenvalues[j] = features->weight[j] * features->weight[j];
        for (size_t i = 0; own->by_value && features->weight[j] > least && i < own->size; i++) {
            basis[j * own->size + i] =
                space->problem->chain->stationary[i] * features->rows[i * features->stride + j] / eigenvalues[j];
        }
    }
    *mean = (mxb_mean_dynamics){own->size, features->size, own->by_value ? basis : NULL};
    return mxb_describe_kernel_mean(arena, space->problem, eigenvalues, mean, error);
}

static const mxb_space_type SPACE = {MXB_VECTOR_OPERATIONS,
                                     .describe_mean = describe_mean,
                                     .settle = mxb_vectors_settle,
                                     .measure = mxb_vectors_measure,
                                     .sketch = sketch,
                                     .evaluate = evaluate,
                                     .add = add,
                                     .descend = mxb_descend_least_squares};

/* A norm from values alone costs rank^2. Carrying the coefficients makes it linear, for a little more at each step. */
static bool should_carry(const mxb_problem *problem) {
    const double rank = (double)mxb_finite_of(problem)->gram->rank;
    const double measurements = (double)problem->times * (problem->average == MXB_NO_AVERAGE ? 1 : 2);
    return measurements * rank * (rank / 8 - 1) > 4 * (double)problem->last &&
           mxb_problem_may_carry_coefficients(problem);
}

mxb_status mxb_finite_space_open(mxb_arena *arena, const mxb_space *common, const mxb_frame *frame, bool in_lanes,
                                 mxb_vectors *vectors, mxb_error *error) {
    const mxb_problem *problem = common->problem;
    *vectors =
        (mxb_vectors){*common, *frame, in_lanes, .carries = problem->linear && frame->by_value && should_carry(problem),
                      .defers_sum = problem->linear && problem->average != MXB_NO_AVERAGE};
    vectors->space.type = &SPACE;
    return mxb_vectors_open(arena, vectors, 0, error);
}

static mxb_status open_in(mxb_arena *arena, const mxb_space *common, const mxb_frame *frame, mxb_space **space,
                          mxb_error *error) {
    MXB_ARRAY(mxb_vectors, vectors, arena, 1);
    *space = &vectors->space;
    return mxb_finite_space_open(arena, common, frame, false, vectors, error);
}

/* ---- simd and features: fused loops, for runs that lie apart ---- */

static mxb_status open_usual(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    return open_in(arena, common, mxb_usual_frame(common->problem), space, error);
}

static mxb_status open_features(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    return open_in(arena, common, &mxb_finite_of(common->problem)->features, space, error);
}

static void step_fused(mxb_space *space, mxb_segment *segment) {
    mxb_vectors *v = mxb_as_vectors(space);
    mxb_vectors_attach(v, segment);
    (v->frame.by_value ? space->isa->step_values : space->isa->step_features)(segment);
    mxb_vectors_collect(v, segment);
}

static double vectors_for(size_t size, mxb_setting setting) {
    return ceil((double)size / (double)mxb_simd_width(setting.level));
}

static double features_cycles(const mxb_problem *problem, mxb_setting setting) {
    const double vectors = vectors_for(mxb_finite_of(problem)->features.size, setting);
    return 3 + (vectors > 6 ? 4 : 3) * vectors;
}

static double simd_cycles(const mxb_problem *problem, mxb_setting setting) {
    const size_t states = mxb_finite_of(problem)->values.size;
    if (states == 0) {
        return features_cycles(problem, setting);
    }
    if (setting.together > 1 && mxb_columns_pay(states, 2 * setting.together)) {
        const double a_vector = states <= MXB_ROW_ALIGNMENT ? 7.5 : 2 + 0.55 * (double)states;
        return (4 + a_vector * mxb_column_vectors(setting)) / (double)setting.together;
    }
    return 2.8 + (states > 256 ? 1.5 : 1.3) * vectors_for(states, setting);
}

static void step_columns(mxb_case_columns *columns, const mxb_segment *samples) {
    for (size_t first = 0; first < columns->count; first += columns->pitch) {
        const mxb_panel panel = mxb_case_columns_panel(columns, samples, first);
        columns->isa->step_panel(&panel);
    }
}

static const char *why_not_features(const mxb_problem *problem) {
    return mxb_finite_of(problem)->features.size ? NULL : "it needs a finite problem's features";
}

const mxb_engine mxb_engine_simd = {
    MXB_FINITE_ENGINE("simd"), .why_not = mxb_why_no_frame, .cycles_a_step = simd_cycles, .cycles_a_measurement = 80,
    .open = open_usual,        .step = step_fused,          .step_columns = step_columns};
const mxb_engine mxb_engine_features = {MXB_FINITE_ENGINE("features"),
                                        .needs = {.spectrum = true},
                                        .why_not = why_not_features,
                                        .cycles_a_step = features_cycles,
                                        .cycles_a_measurement = 80,
                                        .open = open_features,
                                        .step = step_fused};

/* ---- lanes: a run in each SIMD lane ---- */

typedef struct {
    mxb_vectors vectors;
    double *table; /* [size][MXB_LANE_STATES]: the states' features */
} lane_space;

static const char *why_not_lanes(const mxb_problem *problem) {
    return problem->chain->states <= MXB_LANE_STATES ? why_not_features(problem) : "it takes at most 8 states";
}

static double lanes_cycles(const mxb_problem *problem, mxb_setting setting) {
    const double size = (double)mxb_finite_of(problem)->features.size;
    const double in_avx2 = problem->chain->states <= 4 ? 6.6 : 11; /* longer tables take more permutations */
    const double a_vector =
        setting.level == MXB_AVX2 ? in_avx2 * size : 5 + (setting.level == MXB_AVX512 ? 2.7 : 4) * size;
    return a_vector / (double)mxb_simd_width(setting.level);
}

static mxb_status open_lanes(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    const mxb_frame *frame = &mxb_finite_of(common->problem)->features;
    MXB_ARRAY(lane_space, own, arena, 1);
    MXB_NEW(own->table, arena, frame->size * MXB_LANE_STATES);
    for (size_t i = 0; i < common->problem->chain->states; i++) {
        for (size_t j = 0; j < frame->size; j++) {
            own->table[j * MXB_LANE_STATES + i] = frame->rows[i * frame->stride + j];
        }
    }
    *space = &own->vectors.space;
    return mxb_finite_space_open(arena, common, frame, true, &own->vectors, error);
}

static void step_lanes(mxb_space *space, mxb_segment *segment) {
    lane_space *own = (lane_space *)(void *)space;
    mxb_vectors_attach(&own->vectors, segment);
    space->isa->step_lanes(segment, own->table, space->problem->chain->states);
    mxb_vectors_collect(&own->vectors, segment);
}

const mxb_engine mxb_engine_lanes = {
    MXB_FINITE_ENGINE("lanes"), .needs = {.spectrum = true}, .why_not = why_not_lanes, .cycles_a_step = lanes_cycles,
    .cycles_a_measurement = 45, .open = open_lanes,          .step = step_lanes};

/* ---- plain: in features, where a norm is cheap ---- */

static double plain_cycles(const mxb_problem *problem, mxb_setting setting) {
    const double iterates = (double)MXB_MAX(problem->rule_columns, 1);
    return 20 + 6 * iterates * vectors_for(mxb_finite_of(problem)->features.size, setting);
}

const mxb_engine mxb_engine_finite_plain = {MXB_FINITE_ENGINE(MXB_PLAIN_ENGINE), .why_not = mxb_why_no_frame,
                                            .cycles_a_step = plain_cycles, .cycles_a_measurement = 80,
                                            .open = open_features};
