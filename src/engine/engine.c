/* What an engine will cost. */
#include "engine/space.h"

static const double CYCLES_A_SECOND = 3e9;

static double sampling_cycles(const mxb_problem *problem, mxb_simd_level level) {
    const mxb_chain *chain = problem->chain;
    const double vectors = 8 / (double)mxb_simd_width(level);
    if (!chain->states) {
        return (8 + 12 * (double)chain->draws) * vectors + problem->samples.label_cycles;
    }
    return 2.6 * vectors + (chain->next.brief    ? 0
                            : !chain->next.start ? 1.5
                                                 : 30) *
                               (mxb_walk_takes_variants(chain) ? (double)chain->thin : 1);
}

double mxb_engine_seconds_a_run(const mxb_engine *engine, const mxb_problem *problem, mxb_setting setting) {
    const double sampling = sampling_cycles(problem, setting.level) / (double)setting.together;
    const double stepping = (sampling + engine->cycles_a_step(problem, setting)) * (double)mxb_last_sample(problem);
    return (stepping + engine->cycles_a_measurement * (double)problem->times) / CYCLES_A_SECOND;
}

double mxb_engine_share_by(const mxb_engine *engine, const mxb_problem *problem, uint64_t t) {
    const double last = (double)problem->last;
    const double share = (double)t / last;
    if (!engine->slows) {
        return share;
    }
    const double first = engine->first_terms(problem);
    return share * (first + (double)t / 2) / (first + last / 2);
}

/* Snapshots wait in a ring, from time / 2 until that time. */
size_t mxb_columns_needed(const mxb_problem *problem) {
    const size_t waiting = problem->average == MXB_AVERAGE_TAIL ? mxb_open_tail_averages(problem) : 0;
    return problem->rule_columns +
           (problem->average == MXB_NO_AVERAGE ? MXB_COLUMN_SUM : MXB_COLUMN_SNAPSHOTS + waiting);
}

double mxb_engine_bytes(const mxb_engine *engine, const mxb_problem *problem) {
    const double columns = (double)mxb_columns_needed(problem) + 5;
    const double dimension = (double)problem->chain->dimension;
    const double buffer = (double)(problem->learner.replay.buffer - 1) * (2 + dimension);
    return 8.0 * MXB_PACK * (columns * engine->column_length(problem) + 32 * dimension + buffer);
}
