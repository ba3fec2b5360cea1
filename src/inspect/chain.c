/* mxb_describe_chain and mxb_trace: the two commands that need only a case's chain. */
#include "base/escape.h"
#include "base/options.h"
#include "engine/source.h"
#include "study/cases.h"

#include <inttypes.h>

enum { MOST_STATES_WITH_SLEM = 50000 };

static mxb_status open_chain(const mxb_study *study, size_t index, bool chain_only, const mxb_monitor *monitor,
                             mxb_cases *cases, mxb_chain **chain, mxb_error *error) {
    MXB_TRY(mxb_cases_resolve(study, study->root, chain_only, cases, error));
    MXB_TRY(mxb_cases_read(cases, monitor, error));
    MXB_TRY(mxb_blas_require_buffers(monitor->threads, error));
    return mxb_cases_prepare_chain(cases, index, monitor, chain, error);
}

mxb_status mxb_describe_chain(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                              mxb_error *error) {
    MXB_SERIAL_BLAS();
    MXB_CASES(cases);
    MXB_TEXT(out);
    options = mxb_options_or_defaults(options);
    const mxb_monitor monitor = mxb_monitor_for(options);
    mxb_chain *chain = NULL;
    MXB_TRY(mxb_require_format(options, "text|json", "a chain is described", error));
    MXB_TRY(open_chain(study, options->case_index, true, &monitor, &cases, &chain, error));
    const bool stated = chain->mixing_method == MXB_MIXING_BOUNDS && mxb_node_get(chain->section, "t_mix");
    MXB_TRY(stated || chain->states > MOST_STATES_WITH_SLEM ? MXB_OK
                                                            : mxb_chain_spectrum(chain, false, &monitor, error));
    if (!options->has_case && cases.item[cases.count - 1].problem.chain != chain) {
        mxb_note(&monitor, "the sweep changes the chain; this is case 0, and --case chooses another");
    }
    if (study->chain_file && !mxb_node_at(study->root, "chain.type")) {
        mxb_note(&monitor, "the file was read as a %s; --set chain.type=matrix, graph or sequence reads it otherwise",
                 chain->type->name);
    }
    (options->format == MXB_AS_JSON ? mxb_put_chain_json : mxb_put_chain_text)(&out, chain);
    mxb_put(&out, options->format == MXB_AS_JSON ? "\n" : "");
    return mxb_text_flush(&out, write, user, error);
}

static void put_sample(mxb_text *out, const mxb_problem *problem, mxb_sample sample, size_t lane) {
    const mxb_points points = problem->samples.points;
    const size_t state = sample.state[lane];
    const uint64_t t = (sample.t - 1) / problem->learner.batch + 1;
    mxb_putf(out, problem->chain->states ? "%" PRIu64 ",%zu" : "%" PRIu64 ",%.0zu", t, state);
    if (problem->samples.moves) {
        mxb_putf(out, ",%" PRIu32, sample.next[lane]);
    }
    for (size_t j = 0; j < points.dimension; j++) {
        mxb_putf(out, ",%.17g",
                 problem->chain->states ? points.values[j * points.stride + state]
                                        : sample.x[j * sample.stride + lane]);
    }
    if (problem->samples.labelled) {
        mxb_putf(out, ",%.17g", sample.label[lane]);
    }
    mxb_put(out, "\n");
}

mxb_status mxb_trace(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                     mxb_error *error) {
    MXB_SERIAL_BLAS();
    MXB_CASES(cases);
    MXB_TEXT(out);
    options = mxb_options_or_defaults(options);
    const mxb_monitor monitor = mxb_monitor_for(options);
    const mxb_isa *isa = NULL;
    mxb_chain *chain = NULL;
    mxb_sample_source source;
    if (!options->has_run) {
        return MXB_BAD("say which run to trace, from 0, as in --run 0");
    }
    MXB_TRY(mxb_isa_find(options->isa, &isa, error));
    MXB_TRY(open_chain(study, options->case_index, false, &monitor, &cases, &chain, error));
    mxb_case *item = &cases.item[options->case_index];
    const mxb_problem *problem = &item->problem;
    if (problem->model->ready_samples) {
        const mxb_model_context context = mxb_model_context_of(&cases, options->case_index, &monitor);
        MXB_TRY(problem->model->ready_samples(&context, &item->problem, error));
    }
    MXB_TRY(mxb_source_open(&cases.arena, problem, isa, cases.seed, &source, error));
    mxb_source_begin(&source, options->run / MXB_PACK * MXB_PACK);
    mxb_put(&out, "t,state");
    for (size_t j = 0; j < problem->samples.points.dimension; j++) {
        mxb_putf(&out, ",x%zu", j + 1);
    }
    mxb_put(&out, problem->samples.moves ? ",next,reward\n" : problem->samples.labelled ? ",y\n" : "\n");
    mxb_samples samples;
    for (uint64_t t = 1, end = mxb_last_sample(problem); t < end; t += samples.count) {
        MXB_TRY(mxb_source_next(&source, end - t, end, &samples, error));
        for (size_t k = 0; k < samples.count; k++) {
            put_sample(&out, problem, mxb_sample_at(&samples, k), options->run % MXB_PACK);
        }
        MXB_TRY(mxb_text_flush(&out, write, user, error));
        MXB_TRY(mxb_tick(&monitor, "", 0, 0, error));
    }
    return mxb_text_flush(&out, write, user, error);
}
