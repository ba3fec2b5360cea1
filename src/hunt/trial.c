/* One instance, run and scored. All trials share the study's seed, so that they differ only by the instance. */
#include "batch/crew.h"
#include "hunt/hunt.h"
#include "moments/moments.h"
#include "stats/binomial.h"

/* A failure this unlikely by chance is strong enough to show again on a fresh seed. */
static const double BEYOND_DOUBT = 1e-15;

mxb_status mxb_set_times(mxb_arena *arena, const mxb_hunt_space *space, mxb_node *tree, size_t count,
                         mxb_error *error) {
    double last = 1;
    double previous = 0;
    mxb_node *list = NULL;
    mxb_node_number(mxb_node_get(tree, "steps"), &last);
    const double first = fmin((double)space->from, last);
    MXB_TRY(mxb_node_new(arena, MXB_LIST, tree->place, &list, error));
    for (size_t k = 0; k < count && previous < last; k++) {
        mxb_node *t = NULL;
        previous = fmax(previous + 1, round(first * pow(last / first, (double)k / (double)(count - 1))));
        MXB_TRY(mxb_node_scalar(arena, mxb_exact(previous).text, tree->place, &t, error));
        MXB_TRY(mxb_node_append(arena, list, t, error));
    }
    return mxb_node_set(arena, tree, "times", list, error);
}

static void note_slack(mxb_outcome *outcome, mxb_wide slack, double t, double delta) {
    const double logarithm = fmax(-MXB_NO_SLACK, mxb_wide_log(slack));
    if (!isnan(slack.fraction) && logarithm < outcome->log_slack) {
        outcome->log_slack = logarithm;
        outcome->t = t;
        outcome->delta = delta;
    }
}

/* By Markov's inequality no quantile is above the root mean square over sqrt(delta). */
static mxb_status screen(const mxb_hunt_space *space, mxb_plan *plan, const mxb_monitor *monitor, mxb_outcome *outcome,
                         mxb_error *error) {
    mxb_results *r = plan->results;
    const size_t part = MXB_MIN((size_t)space->error, MXB_TOTAL);
    MXB_TRY(mxb_exact_moments(&plan->cases.item[0].problem, part, monitor, r->size[MXB_T], r->exact_mean_square,
                              r->exact_bias, error));
    for (size_t at = 0; at < r->size[MXB_DELTA] * r->size[MXB_T]; at++) {
        const size_t time = at % r->size[MXB_T];
        const double delta = r->delta[at / r->size[MXB_T]];
        const double most = sqrt(r->exact_mean_square[mxb_at_cell(r, 0, (size_t)space->error, time)] / delta);
        note_slack(outcome,
                   mxb_wide_times(mxb_get_bound(r, mxb_at_test(r, 0, space->claim, 0) * r->size[MXB_T] + at), 1 / most),
                   r->t[time], delta);
    }
    return MXB_OK;
}

static void score(const mxb_hunt_space *space, const mxb_results *r, const mxb_tally *tally, mxb_outcome *outcome) {
    const size_t times = tally->shape.times;
    const size_t kind = (size_t)space->error;
    for (size_t d = 0; d < r->size[MXB_DELTA]; d++) {
        const size_t test = mxb_at_test(r, 0, space->claim, d);
        const bool sure = space->mode == MXB_SURELY;
        const uint64_t rank = sure ? tally->runs : mxb_quantile_ranks(tally->runs, r->delta[d], 0.1).middle;
        const uint64_t enough =
            sure ? MXB_MIN(10, tally->runs) : mxb_binomial_critical(tally->runs, r->delta[d], BEYOND_DOUBT);
        for (size_t time = 0; time < times; time++) {
            const mxb_floor floor = mxb_get_floor(r, mxb_at_cell(r, 0, kind, time));
            const mxb_wide quantile = mxb_histogram_rank(&tally->histogram[kind * times + time], rank).low;
            const mxb_wide cleared =
                isinf(quantile.fraction) ? quantile : mxb_wide_sub(quantile, mxb_floor_at(&floor, quantile));
            if (cleared.fraction > 0) {
                note_slack(outcome, mxb_wide_div(mxb_get_bound(r, test * times + time), cleared), r->t[time],
                           r->delta[d]);
            }
            const bool uniform_end = space->mode == MXB_UNIFORMLY && time + 1 == times;
            if ((uniform_end ? tally->crossed_ever[test] : tally->crossings[test * times + time]).above >= enough) {
                outcome->failing_t = fmin(outcome->failing_t, r->t[time]);
            }
            if (uniform_end && outcome->log_slack < MXB_NO_SLACK) {
                note_slack(outcome, mxb_wide_div(mxb_wide_of(1), mxb_histogram_rank(&tally->ratio[test], rank).low),
                           r->t[time], r->delta[d]);
            }
        }
    }
}

static mxb_status watch(mxb_crew *crew, bool idle, mxb_error *error) {
    (void)idle;
    return mxb_tick(crew->user, "trying an instance", 0, 0, error);
}

static mxb_status run_trial(const mxb_hunt_space *space, const mxb_node *tree, uint64_t runs, double to_beat,
                            mxb_monitor monitor, mxb_outcome *outcome, mxb_error *error) {
    MXB_PLAN(plan);
    MXB_CREW(crew);
    MXB_TALLY(tally);
    MXB_TRY(mxb_plan_open(space->study, tree, &space->options, &plan, error));
    plan.cases.exact = space->needs_moments ? plan.cases.exact : MXB_EXACT_OFF;
    MXB_TRY(mxb_plan_prepare(&plan, &space->options, &monitor, error));
    const mxb_results *r = plan.results;
    const mxb_problem *problem = &plan.cases.item[0].problem;
    if (r->applies[space->claim] == 0) { /* it leads back towards positive definite matrices */
        outcome->log_slack += fmax(0, -problem->constant[MXB_ALPHA]);
        return MXB_OK;
    }
    const double run_seconds = (double)runs * mxb_engine_seconds_a_run(plan.engine[0], problem);
    if (to_beat < MXB_NO_SLACK && space->mode == MXB_PROBABLY && !space->needs_moments &&
        space->error <= MXB_PREDICTION && problem->features.size && mxb_moments_seconds(problem) < run_seconds) {
        mxb_outcome least = *outcome;
        MXB_TRY(screen(space, &plan, &monitor, &least, error));
        if (least.log_slack > to_beat) {
            return MXB_OK;
        }
    }
    MXB_TRY(mxb_plan_moments(&plan, 0, 1, &monitor, error));
    MXB_TRY(mxb_plan_arm(&plan, error));
    MXB_TRY(mxb_crew_open(&crew, &plan, monitor.threads, error));
    crew.chores = watch;
    crew.user = &monitor;
    mxb_queue_push(&crew.queue, (mxb_chunk){0, {0, runs}});
    MXB_TRY(mxb_crew_work(&crew, error));
    MXB_TRY(mxb_tally_reset(&tally, mxb_case_shape(r, 0), error));
    MXB_TRY(mxb_tally_decode(&tally, r->tally[0].data, r->tally[0].length, error));
    score(space, r, &tally, outcome);
    return MXB_OK;
}

mxb_status mxb_try(const mxb_hunt_space *space, const mxb_node *tree, uint64_t runs, double to_beat,
                   const mxb_monitor *monitor, mxb_outcome *outcome, mxb_error *error) {
    *outcome = (mxb_outcome){MXB_NO_SLACK, NAN, NAN, NAN};
    const mxb_status status = run_trial(space, tree, runs, to_beat, *monitor, outcome, error);
    if (status == MXB_BAD_INPUT) {
        outcome->log_slack = MXB_NO_SLACK + 2;
    }
    return status == MXB_BAD_INPUT ? MXB_OK : status;
}
