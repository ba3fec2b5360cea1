/* The second and third stages: reading the inputs, and the heavy work. Each chain is made once, by the first case that
 * needs it, and models share their own work likewise. */
#include "study/cases.h"

#include "engine/growth.h"
#include "moments/moments.h"
#include "rule/rules.h"
#include "study/recorded.h"

enum { SMALL_STATES = 256, ALWAYS_SLEM = 512 };

static const unsigned CHAIN_PARTS = MXB_PART_STATES | MXB_PART_MOVES | MXB_PART_VARIANT;

static mxb_case *case_of(mxb_problem *problem) {
    return (mxb_case *)(void *)((char *)problem - offsetof(mxb_case, problem));
}

static bool sized_by_data(const mxb_chain *chain) {
    return mxb_same(chain->type->name, "sticky") && !mxb_node_get(chain->section, "states") &&
           !mxb_node_get(chain->section, "dimension");
}

static unsigned chain_parts(const mxb_model_context *context, const mxb_case *item) {
    const unsigned parts = CHAIN_PARTS | (sized_by_data(&item->chain) ? MXB_PART_POINTS | MXB_PART_LABELS : 0);
    const mxb_problem *alike = context->first_alike(context, parts);
    const bool holds_start = alike != &item->problem && !alike->chain->states; /* a continuous chain does */
    return parts | (holds_start ? MXB_PART_START : 0);
}

static mxb_status read_case(mxb_cases *cases, size_t index, mxb_error *error) {
    mxb_case *item = &cases->item[index];
    mxb_problem *problem = &item->problem;
    const mxb_study *study = cases->study;
    mxb_model_context context = mxb_model_context_of(cases, index, NULL);
    context.chain_parts = chain_parts(&context, item);
    mxb_chain_context for_chain = {.arena = &item->arena,
                                   .inputs = &cases->inputs,
                                   .custom = study->has_custom_chain ? &study->custom_chain : NULL};
    if (problem->model && problem->model->count_rows) {
        MXB_TRY(problem->model->count_rows(&context, problem, &for_chain.data_rows, error));
    }
    mxb_chain *chain = &case_of(context.first_alike(&context, context.chain_parts))->chain;
    problem->chain = chain;
    MXB_TRY(chain == &item->chain ? mxb_chain_read(for_chain, chain, error) : MXB_OK);
    MXB_TRY(mxb_chain_find_start(&item->arena, chain, &problem->chain_use, error));
    if (!problem->model) {
        return MXB_OK;
    }
    problem->model = mxb_model_for_chain(problem->model, chain);
    problem->custom |= chain->from_program;
    MXB_TRY(cases->chain_only ? MXB_OK : mxb_lambda_choose(&problem->learner, problem->times, problem->time, error));
    MXB_TRY(problem->model->read(&context, problem, error));
    return cases->chain_only ? MXB_OK : mxb_rule_check(problem, error);
}

static mxb_status read_cases(mxb_cases *cases, mxb_error *error) {
    double kept = 0;
    double working = 0;
    double checked = 0;
    for (size_t i = 0; i < cases->count; i++) {
        const mxb_case *item = &cases->item[i];
        MXB_TRY(mxb_blame_case(cases, i, read_case(cases, i, error), error));
        const double states = (double)item->problem.chain->states;
        double own[2] = {0, 0};
        if (item->problem.chain == &item->chain) {
            mxb_chain_memory(&item->chain, &own[0], &own[1]);
        }
        const mxb_model *model = item->problem.model;
        const double large = model && model->bytes ? model->bytes(&item->problem) : 0;
        kept += own[0] + large + 100 * states + 8 * (double)MXB_MIN(item->problem.last, 16384);
        working = fmax(working, fmax(own[1], large));
        if (kept + working > checked * 1.01) {
            checked = kept + working;
            MXB_TRY(mxb_require_memory(checked, "the study's chains and kernels", "use fewer states or cases", error));
        }
    }
    return MXB_OK;
}

mxb_status mxb_cases_read(mxb_cases *cases, const mxb_monitor *monitor, mxb_error *error) {
    cases->inputs.monitor = monitor;
    const mxb_status status = read_cases(cases, error);
    cases->inputs.monitor = NULL;
    return status;
}

typedef struct stage {
    mxb_cases *cases;
    unsigned needs; /* of the claims */
    mxb_status (*work)(const struct stage *s, const mxb_model_context *context, mxb_case *item, mxb_error *error);
} stage;

static mxb_status stage_tile(void *given, size_t index, const mxb_monitor *monitor, mxb_error *error) {
    const stage *s = given;
    const mxb_model_context context = mxb_model_context_of(s->cases, index, monitor);
    return mxb_blame_case(s->cases, index, s->work(s, &context, &s->cases->item[index], error), error);
}

/* Small pieces of work go side by side. Large ones go in turn, and share the threads within. */
static mxb_status run_stage(stage *s, const char *name, bool side_by_side, const mxb_monitor *monitor,
                            mxb_error *error) {
    if (side_by_side && s->cases->count > 1) {
        return mxb_parallel_for(monitor, name, s->cases->count, stage_tile, s, error);
    }
    for (size_t i = 0; i < s->cases->count; i++) {
        MXB_TRY(stage_tile(s, i, monitor, error));
    }
    return MXB_OK;
}

static mxb_status analyse_chain(const stage *s, const mxb_model_context *context, mxb_case *item, mxb_error *error) {
    if (item->problem.chain != &item->chain) {
        return MXB_OK;
    }
    MXB_TRY(mxb_chain_analyse(&item->arena, &item->chain, context->monitor, error));
    const bool cheap = item->chain.states <= ALWAYS_SLEM || item->chain.circulant;
    const bool wanted = cheap || s->needs & (MXB_NEEDS_CHAIN_SPECTRUM | MXB_NEEDS_RIGHT_GAP);
    return wanted ? mxb_chain_spectrum(&item->chain, s->needs & MXB_NEEDS_RIGHT_GAP, context->monitor, error) : MXB_OK;
}

static mxb_status factor(const stage *s, const mxb_model_context *context, mxb_case *item, mxb_error *error) {
    (void)s;
    const mxb_model *model = item->problem.model;
    MXB_TRY(model->ready_samples ? model->ready_samples(context, &item->problem, error) : MXB_OK);
    return model->factor ? model->factor(context, &item->problem, error) : MXB_OK;
}

static mxb_status fulfil(const stage *s, const mxb_model_context *context, mxb_case *item, mxb_error *error) {
    (void)s;
    return item->problem.model->fulfil ? item->problem.model->fulfil(context, &item->problem, error) : MXB_OK;
}

static mxb_status build_problem(const stage *s, const mxb_model_context *context, mxb_case *item, mxb_error *error) {
    (void)s;
    MXB_TRY(mxb_problem_build(context, &item->problem, error));
    if (item->problem.rule->prepare) {
        item->problem.rule->prepare(&item->problem);
    }
    return mxb_measure_growth(&item->problem, error);
}

/* Decides which cases get exact moments, and tells each model what is wanted of it. */
static mxb_status choose_extras(mxb_cases *cases, mxb_preparation wanted, mxb_error *error) {
    const bool claimed = mxb_claims_need(cases->claim, cases->claims) & MXB_NEEDS_KERNEL_SPECTRUM;
    wanted.spectrum |= cases->tails.populations > 0;
    for (size_t i = 0; i < cases->count; i++) {
        mxb_case *item = &cases->item[i];
        mxb_problem *problem = &item->problem;
        problem->wants_spectrum = claimed || mxb_late_step_constant(&problem->learner) != MXB_CONSTANTS;
        item->exact = !problem->why_no_moments && (cases->exact == MXB_EXACT_ON ||
                                                   (cases->exact == MXB_EXACT_AUTO && mxb_moments_are_cheap(problem)));
        if (item->exact) {
            MXB_TRY(mxb_require_memory(mxb_moments_bytes(problem), "exact moments", "set exact: false", error));
        }
        if (problem->model->request) {
            const mxb_model_context context = mxb_model_context_of(cases, i, NULL);
            const mxb_target_form form = wanted.form == MXB_ANY_FORM ? item->stored_form : wanted.form;
            problem->model->request(&context, problem,
                                    (mxb_preparation){wanted.spectrum || problem->wants_spectrum || item->exact, form});
        }
    }
    return MXB_OK;
}

static mxb_status choose_exact_averages(const mxb_cases *cases, mxb_case *item, mxb_error *error) {
    mxb_problem *problem = &item->problem;
    problem->exact_averages = item->exact && problem->average != MXB_NO_AVERAGE &&
                              (cases->exact == MXB_EXACT_ON || mxb_exact_averages_are_cheap(problem));
    return problem->exact_averages
               ? mxb_require_memory(mxb_moments_bytes(problem), "exact moments", "set exact: false", error)
               : MXB_OK;
}

static void give_warnings(mxb_cases *cases, const mxb_monitor *monitor) {
    for (size_t i = 0; !cases->variant && i < cases->inputs.warnings; i++) {
        mxb_note(monitor, "warning: %s", cases->inputs.warning[i]);
    }
    cases->inputs.warnings = 0;
}

mxb_status mxb_cases_prepare(mxb_cases *cases, mxb_preparation wanted, const mxb_monitor *monitor, mxb_error *error) {
    give_warnings(cases, monitor);
    size_t states = 0;
    for (size_t i = 0; i < cases->count; i++) {
        states = MXB_MAX(states, cases->item[i].problem.chain->states);
    }
    stage s = {cases, mxb_claims_need(cases->claim, cases->claims), analyse_chain};
    MXB_TRY(run_stage(&s, "analysing the chains", states <= SMALL_STATES, monitor, error));
    s.work = factor;
    MXB_TRY(run_stage(&s, "factoring the kernels", states <= SMALL_STATES, monitor, error));
    MXB_TRY(choose_extras(cases, wanted, error));
    s.work = fulfil;
    MXB_TRY(run_stage(&s, "finding the kernels' spectra", states <= 8 * (size_t)SMALL_STATES, monitor, error));
    s.work = build_problem;
    MXB_TRY(run_stage(&s, "finding the targets", states <= 8 * (size_t)SMALL_STATES, monitor, error));
    for (size_t i = 0; i < cases->count; i++) { /* only now is it known which errors are measured */
        MXB_TRY(choose_exact_averages(cases, &cases->item[i], error));
        bool needed = false;
        for (size_t part = 0; part < MXB_MOMENT_PARTS; part++) {
            needed |= mxb_needs_moment_part(&cases->item[i].problem, part);
        }
        cases->item[i].exact &= needed;
    }
    return mxb_require_measured_error(cases, error);
}

mxb_status mxb_cases_prepare_chain(mxb_cases *cases, size_t index, const mxb_monitor *monitor, mxb_chain **chain,
                                   mxb_error *error) {
    if (index >= cases->count) {
        return MXB_BAD("there is no case %zu; the study has cases 0 to %zu", index, cases->count - 1);
    }
    give_warnings(cases, monitor);
    mxb_case *owner = cases->item;
    while (&owner->chain != cases->item[index].problem.chain) {
        owner++;
    }
    *chain = &owner->chain;
    return mxb_chain_analyse(&owner->arena, *chain, monitor, error);
}
