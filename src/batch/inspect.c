#include "batch/inspect.h"

#include "batch/resume.h"

typedef struct {
    const mxb_plan *plan;
    const mxb_results *stored;
    const char **difference; /* [case] */
} inspection;

/* The first build's errors became infinite near 1e154, where today's stay finite. A few such runs among many would
 * escape a replay. */
static bool may_have_overflowed(const mxb_results *stored, size_t c) {
    bool infinite = false;
    for (size_t at = mxb_at_cell(stored, c, 0, 0); at < mxb_at_cell(stored, c + 1, 0, 0); at++) {
        infinite = infinite || isinf(stored->largest[at]);
    }
    return infinite && stored->bounds_version == 1;
}

static mxb_status inspect_case(void *context, size_t c, const mxb_monitor *monitor, mxb_error *error) {
    const inspection *job = context;
    const mxb_results *now = job->plan->results;
    const bool custom = job->plan->cases.item[c].problem.custom;
    const bool same_build = job->stored->bounds_version == now->bounds_version;
    const mxb_comparison pair = {now, job->stored, c, custom || same_build};
    const char *difference = mxb_target_difference(&pair);
    difference = difference || !custom ? difference : mxb_model_difference(&pair);
    if (!difference && may_have_overflowed(job->stored, c)) {
        difference = "errors that overflowed";
    }
    if (!difference && job->stored->bounds_version == 1 && job->plan->cases.item[c].problem.growth.rungs) {
        difference = "runs whose strain was never measured";
    }
    if (!difference && (custom || !same_build || !mxb_constants_agree(&pair))) {
        bool agrees = false;
        MXB_TRY(mxb_replay(job->plan, &pair, monitor, &agrees, error));
        difference = agrees ? NULL : "the errors of runs that were made again";
    }
    job->difference[c] = difference;
    return MXB_OK;
}

mxb_status mxb_inspect_runs(const mxb_plan *plan, mxb_results *stored, const char *advice, const mxb_monitor *monitor,
                            const char **difference, mxb_error *error) {
    inspection job = {plan, stored, difference};
    MXB_TRY(mxb_require_same_layout(plan->results, stored, advice, error));
    MXB_TRY(mxb_results_align(stored, plan->results, error));
    return mxb_parallel_for(monitor, "checking the stored runs", plan->cases.count, inspect_case, &job, error);
}

/* Cases have different engines only if none was asked for. */
static const char *engine_asked_for(const mxb_results *stored, const char *otherwise) {
    for (size_t c = 1; c < stored->size[MXB_CASE]; c++) {
        if (!mxb_same(stored->case_engine[c], stored->case_engine[0])) {
            return otherwise;
        }
    }
    return stored->case_engine[0];
}

mxb_status mxb_plan_stored(const mxb_results *stored, const mxb_monitor *monitor, mxb_study **study, mxb_plan *plan,
                           mxb_error *error) {
    mxb_options options = *mxb_options_or_defaults(NULL);
    options.engine = engine_asked_for(stored, options.engine);
    MXB_TRY(mxb_isa_find(options.isa, &plan->isa, error));
    MXB_TRY(mxb_stored_study(stored, study, &plan->cases, error));
    MXB_TRY(mxb_cases_read(&plan->cases, monitor, error));
    for (size_t c = 0; c < plan->cases.count; c++) {
        if (plan->cases.item[c].problem.custom) {
            return MXB_BAD("a custom kernel comes from a program, through mxb_study_use_kernel");
        }
    }
    mxb_keep_stored_forms(&plan->cases, stored);
    MXB_TRY(mxb_results_for(&plan->cases, &plan->results, error));
    return mxb_plan_prepare(plan, &options, monitor, error);
}
