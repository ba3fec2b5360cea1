/* The engines that are thin covers on an instruction set's loops, and the rule that picks the default. */
#include "engine/worker.h"

static const double CYCLES_A_SECOND = 3e9;

const mxb_frame *mxb_frame_for(const mxb_engine *engine, const mxb_problem *problem) {
    return problem->values.size && !engine->in_features ? &problem->values : &problem->features;
}

const char *mxb_needs_finite_kernel(const mxb_problem *problem) {
    return problem->gram ? NULL : "it runs only kernel problems on finite chains";
}

/* ---- simd and features: fused loops, by value where K is well conditioned, and in features of its numerical rank ----
 */

static void step_fused(mxb_worker *worker, mxb_segment *segment) {
    mxb_vectors_attach(worker, segment);
    (worker->frame.by_value ? worker->isa->step_values : worker->isa->step_features)(segment);
    mxb_vectors_collect(worker, segment);
}

static double features_cycles(const mxb_problem *problem) {
    return 12 + 0.6 * (double)problem->features.stride;
}

static double simd_cycles(const mxb_problem *problem) {
    const double size = (double)problem->values.size;
    return size > 0 ? 11 + (size > 256 ? 0.42 : 0.28) * size : features_cycles(problem);
}

static const char *features_objection(const mxb_problem *problem) {
    return problem->features.size ? mxb_needs_finite_kernel(problem) : "it needs a finite problem's features";
}

static const mxb_engine simd = {.name = "simd",
                                .store = &mxb_vector_store,
                                .objection = mxb_needs_finite_kernel,
                                .cycles_a_step = simd_cycles,
                                .step = step_fused};
static const mxb_engine features = {.name = "features",
                                    .store = &mxb_vector_store,
                                    .in_features = true,
                                    .objection = features_objection,
                                    .cycles_a_step = features_cycles,
                                    .step = step_fused};

/* ---- lanes: a run in each SIMD lane ---- */

static const char *lanes_objection(const mxb_problem *problem) {
    return problem->chain->states <= MXB_LANE_STATES ? features_objection(problem) : "it takes at most 8 states";
}

static double lanes_cycles(const mxb_problem *problem) {
    return 7 + (problem->chain->states <= 4 ? 1.1 : 1.6) * (double)problem->features.size;
}

static mxb_status open_lanes(mxb_arena *arena, mxb_worker *worker, mxb_error *error) {
    const mxb_frame *frame = &worker->frame;
    MXB_ARRAY(double, table, arena, frame->size *MXB_LANE_STATES);
    for (size_t i = 0; i < worker->problem->chain->states; i++) {
        for (size_t j = 0; j < frame->size; j++) {
            table[j * MXB_LANE_STATES + i] = frame->rows[i * frame->stride + j];
        }
    }
    worker->own = table;
    return MXB_OK;
}

static void step_lanes(mxb_worker *worker, mxb_segment *segment) {
    mxb_vectors_attach(worker, segment);
    worker->isa->step_lanes(segment, worker->own, worker->problem->chain->states);
    mxb_vectors_collect(worker, segment);
}

static const mxb_engine lanes = {.name = "lanes",
                                 .store = &mxb_vector_store,
                                 .in_lanes = true,
                                 .in_features = true,
                                 .objection = lanes_objection,
                                 .cycles_a_step = lanes_cycles,
                                 .open = open_lanes,
                                 .step = step_lanes};

/* ---- quadratic ---- */

static const char *quadratic_objection(const mxb_problem *problem) {
    return problem->quadratic ? NULL : "it runs only quadratic problems";
}

static double quadratic_cycles(const mxb_problem *problem) {
    return 8 + 0.3 * (double)problem->quadratic->size * (double)problem->quadratic->stride;
}

static void step_quadratic(mxb_worker *worker, mxb_segment *segment) {
    mxb_vectors_attach(worker, segment);
    worker->isa->step_quadratic(segment, worker->problem->quadratic, worker->work);
}

static const mxb_engine quadratic = {.name = "quadratic",
                                     .store = &mxb_vector_store,
                                     .objection = quadratic_objection,
                                     .cycles_a_step = quadratic_cycles,
                                     .step = step_quadratic};

/* ---- basis: a continuous chain in a short expansion of the kernel, in time linear in the steps ---- */

static const char *basis_objection(const mxb_problem *problem) {
    return problem->in_basis.basis.count
               ? NULL
               : "it needs a continuous chain, and a linear, polynomial or spline kernel, or a "
                 "Gaussian one in one or two dimensions, with at most about 2,000 features";
}

static double basis_cycles(const mxb_problem *problem) {
    return 30 + 25 * (double)problem->chain->draws + (double)problem->in_basis.basis.count;
}

static void step_basis(mxb_worker *worker, mxb_segment *segment) {
    mxb_vectors_attach(worker, segment);
    worker->isa->step_basis(segment, &worker->problem->in_basis.basis, worker->work);
}

static const mxb_engine basis = {.name = "basis",
                                 .store = &mxb_vector_store,
                                 .in_lanes = true,
                                 .objection = basis_objection,
                                 .cycles_a_step = basis_cycles,
                                 .step = step_basis};

/* ---- The choice ---- */

static const mxb_engine *const ENGINES[] = {
    &lanes, &features, &simd, &mxb_engine_blas, &quadratic, &basis, &mxb_engine_expansion};

static mxb_status by_name(const char *name, const mxb_engine **engine, mxb_error *error) {
    *engine = NULL;
    for (size_t i = 0; i < MXB_COUNT(ENGINES); i++) {
        *engine = mxb_same(ENGINES[i]->name, name) ? ENGINES[i] : *engine;
    }
    if (!*engine && name && !mxb_same(name, "auto")) {
        return MXB_BAD(
            "unknown engine '%.60s'; choose simd, lanes, features, blas, quadratic, basis, expansion or auto", name);
    }
    return MXB_OK;
}

mxb_status mxb_engine_needs_of(const char *name, mxb_engine_needs *needs, mxb_error *error) {
    const mxb_engine *engine = NULL;
    MXB_TRY(by_name(name, &engine, error));
    *needs = (mxb_engine_needs){engine && engine->in_features, engine == &mxb_engine_expansion};
    return MXB_OK;
}

double mxb_engine_seconds_a_run(const mxb_engine *engine, const mxb_problem *problem) {
    const double measuring = engine->in_lanes ? 45 : 80;
    return (engine->cycles_a_step(problem) * (double)problem->last + measuring * (double)problem->times) /
           CYCLES_A_SECOND;
}

/* The default is the engine that the model of cost finds cheapest. The model has fixed constants, and no timing. */
mxb_status mxb_engine_find(const char *name, const mxb_problem *problem, const mxb_engine **engine, mxb_error *error) {
    MXB_TRY(by_name(name, engine, error));
    if (*engine) {
        const char *objection = (*engine)->objection(problem);
        return objection ? MXB_BAD("the engine '%s' cannot run this problem: %s; leave --engine out", name, objection)
                         : MXB_OK;
    }
    double least = INFINITY;
    for (size_t i = 0; i < MXB_COUNT(ENGINES); i++) {
        const double seconds =
            ENGINES[i]->objection(problem) ? INFINITY : mxb_engine_seconds_a_run(ENGINES[i], problem);
        if (seconds < least) {
            least = seconds;
            *engine = ENGINES[i];
        }
    }
    return MXB_OK;
}

const char *mxb_engine_name(const mxb_engine *engine) {
    return engine->name;
}

double mxb_engine_bytes(const mxb_engine *engine, const mxb_problem *problem) {
    const double dimension = (double)problem->chain->dimension;
    const double columns = (double)mxb_columns_needed(problem) + 5;
    const double width =
        (double)(2 * problem->values.stride + problem->features.stride + problem->in_basis.basis.count);
    const double centres =
        engine == &mxb_engine_expansion ? (double)(problem->last + 2 * problem->at_nodes.nodes.count) : 0;
    return 8.0 * MXB_PACK * (columns * (width + centres) + dimension * (centres + 32));
}
