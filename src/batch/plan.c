#include "batch/plan.h"

#include "moments/moments.h"

void mxb_plan_release(mxb_plan *plan) {
    mxb_results_release(&plan->results);
    mxb_cases_release(&plan->cases);
}

mxb_status mxb_plan_open(const mxb_study *study, const mxb_node *root, const mxb_options *options, mxb_plan *plan,
                         mxb_error *error) {
    mxb_engine_needs needs;
    MXB_TRY(mxb_isa_find(options->isa, &plan->isa, error));
    MXB_TRY(mxb_engine_needs_of(options->engine, &needs, error));
    MXB_TRY(mxb_cases_resolve(study, root, false, &plan->cases, error));
    const mxb_monitor monitor = {options->callback, options->user, 1};
    MXB_TRY(mxb_cases_read(&plan->cases, &monitor, error));
    MXB_TRY(mxb_results_for(&plan->cases, &plan->results, error));
    plan->given_study = plan->results->study;
    return plan->cases.keep_runs && !options->shard ? mxb_require_room_for_runs(plan->results, plan->cases.runs, error)
                                                    : MXB_OK;
}

mxb_status mxb_plan_spare_inputs(const mxb_plan *plan, const mxb_options *options, mxb_error *error) {
    for (size_t i = 0; i < plan->cases.inputs.count; i++) {
        MXB_TRY(mxb_require_other_output(options, plan->cases.inputs.input[i].path, error));
    }
    return mxb_require_other_output(options, plan->cases.study->path, error);
}

/* The moment bound is the only one that waits for exact moments; with `only_moment` the others are left alone. */
static mxb_status set_claims(mxb_plan *plan, size_t c, bool only_moment, const mxb_monitor *monitor, mxb_error *error) {
    const mxb_cases *cases = &plan->cases;
    const mxb_problem *problem = &cases->item[c].problem;
    mxb_results *r = plan->results;
    const size_t sampling = mxb_find_error(r, MXB_SAMPLING);
    const bool has_exact = cases->item[c].exact && sampling < r->size[MXB_ERROR];
    const double *exact = has_exact ? r->exact_mean_square + mxb_at_cell(r, c, sampling, 0) : NULL;
    const mxb_claim_input input = {mxb_facts_of(problem), problem->time, problem->times,    cases->delta,
                                   cases->deltas,         exact,         .monitor = monitor};
    for (size_t claim = 0; claim < cases->claims; claim++) {
        if (!only_moment || cases->claim[claim].takes_moments) {
            MXB_TRY(mxb_blame_case(cases, c, mxb_results_set_claim(r, c, claim, &cases->claim[claim], &input, error),
                                   error));
        }
    }
    return MXB_OK;
}

static void choose_certified_errors(mxb_plan *plan, size_t c) {
    const mxb_cases *cases = &plan->cases;
    bool *certifies = cases->item[c].problem.certifies;
    for (size_t i = 0; i < cases->claims; i++) {
        certifies[cases->claim[i].error] |=
            mxb_claims_mean_square(&cases->claim[i]) && plan->results->applies[c * cases->claims + i] > 0;
    }
}

static mxb_status describe_tile(void *context, size_t c, const mxb_monitor *monitor, mxb_error *error) {
    mxb_plan *plan = context;
    MXB_TRY(mxb_describe_case(plan->results, c, &plan->cases.item[c], error));
    MXB_TRY(set_claims(plan, c, false, monitor, error));
    choose_certified_errors(plan, c);
    return MXB_OK;
}

static mxb_status choose_engines(mxb_plan *plan, const char *name, int threads, mxb_error *error) {
    mxb_cases *cases = &plan->cases;
    mxb_results *r = plan->results;
    MXB_NEW(plan->cohort, &cases->arena, cases->count);
    MXB_NEW(plan->engine, &cases->arena, cases->count);
    MXB_TRY(mxb_form_cohorts(cases, name, plan->cohort, error));
    for (size_t c = 0; c < cases->count; c++) {
        const mxb_cohort *cohort = plan->cohort[c];
        const mxb_problem *problem = &cases->item[c].problem;
        const mxb_setting setting = {mxb_isa_level(plan->isa), cohort->count};
        plan->engine[c] = plan->engine[cohort->c[0]];
        MXB_TRY(plan->engine[c] ? MXB_OK : mxb_engine_find(name, problem, setting, &plan->engine[c], error));
        MXB_TRY(mxb_require_memory(threads * (double)cohort->count * mxb_engine_bytes(plan->engine[c], problem),
                                   "the runs under way", "use fewer threads or steps", error));
        r->case_engine[c] = mxb_engine_name(plan->engine[c]);
        MXB_TRY(mxb_extend_list(&r->arena, &r->engine, r->case_engine[c], error));
    }
    r->isa = mxb_simd_name(mxb_isa_level(plan->isa));
    return MXB_OK;
}

mxb_status mxb_plan_prepare(mxb_plan *plan, const mxb_options *options, const mxb_monitor *monitor, mxb_error *error) {
    mxb_cases *cases = &plan->cases;
    mxb_engine_needs needs;
    MXB_TRY(mxb_engine_needs_of(options->engine, &needs, error));
    MXB_TRY(mxb_blas_require_buffers(monitor->threads, error));
    MXB_TRY(mxb_cases_prepare(cases, needs, monitor, error));
    MXB_TRY(choose_engines(plan, options->engine, monitor->threads, error));
    MXB_TRY(mxb_plan_tails(plan, monitor, error));
    MXB_NEW(plan->tile_done, &cases->arena, cases->count * MXB_MOMENT_PARTS);
    return mxb_parallel_for(monitor, "computing the bounds", cases->count, describe_tile, plan, error);
}

mxb_status mxb_plan_moment_bounds(mxb_plan *plan, size_t c, mxb_error *error) {
    return set_claims(plan, c, true, NULL, error);
}

static mxb_status make_rules(mxb_plan *plan, size_t c, mxb_error *error) {
    const mxb_results *r = plan->results;
    mxb_case *item = &plan->cases.item[c];
    mxb_tally_rules *rules = &plan->rules[c];
    const mxb_tally_shape shape = rules->shape = mxb_case_shape(r, c);
    MXB_NEW(rules->measured, &item->arena, shape.errors);
    for (size_t position = 0; position < shape.errors; position++) {
        rules->measured[position] = item->problem.measured[item->problem.errors.kind[position]];
    }
    MXB_NEW(rules->test, &item->arena, shape.tests);
    for (size_t test = 0; test < shape.tests; test++) {
        if (r->applies[(c * shape.tests + test) / r->size[MXB_DELTA]] > 0) {
            MXB_ARRAY(mxb_threshold, thresholds, &item->arena, shape.times);
            rules->test[test] = mxb_results_test(r, c * shape.tests + test, thresholds);
        }
    }
    return mxb_tally_rules_finish(rules, &item->arena, error);
}

mxb_status mxb_plan_arm(mxb_plan *plan, mxb_error *error) {
    MXB_NEW(plan->rules, &plan->cases.arena, plan->cases.count);
    for (size_t c = 0; c < plan->cases.count; c++) {
        MXB_TRY(set_claims(plan, c, true, NULL, error));
        MXB_TRY(make_rules(plan, c, error));
    }
    return MXB_OK;
}
