/* Restarts side by side: each draws some random instances, and improves the best with NLopt's Subplex. Restarts share
 * nothing, so the threads cannot change the answer. The best of all is then polished. */
#include "hunt/hunt.h"

#include <nlopt.h>
#include <stdatomic.h>
#include <string.h>

enum { SEARCH_TIMES = 30, LEAST_RESTARTS = 8, TRIES_A_RESTART = 200 };

static const double CLEAR_FAILURE = 0.5; /* a restart that finds this slack has done enough */

typedef struct {
    const mxb_hunt_space *space;
    const mxb_monitor *monitor;
    uint64_t budget;
    _Atomic uint64_t tried;
    uint64_t tries;
    _Atomic double least; /* only for show */
    struct restart *restart;

} search;

typedef struct restart {
    search *search;
    const mxb_monitor *monitor;
    nlopt_opt optimiser;
    double *point;
    mxb_outcome best;
    uint64_t tried;
    mxb_error failure;
} restart;

static mxb_status score_point(restart *r, const double *point, bool may_screen, double *value, mxb_error *error) {
    MXB_SCRATCH(scratch);
    search *s = r->search;
    mxb_node *tree = NULL;
    mxb_outcome outcome;
    MXB_TRY(mxb_tick(r->monitor, "hunting", 0, 0, error));
    MXB_TRY(mxb_space_instance(&scratch, s->space, point, &tree, error));
    MXB_TRY(mxb_set_times(&scratch, s->space, tree, SEARCH_TIMES, error));
    MXB_TRY(mxb_try(s->space, tree, s->space->search_runs, may_screen ? r->best.log_slack : INFINITY, r->monitor,
                    &outcome, error));
    r->tried++;
    s->tried++;
    *value = outcome.log_slack;
    if (outcome.log_slack < r->best.log_slack) {
        r->best = outcome;
        memmove(r->point, point, s->space->variables * sizeof *point);
        s->least = fmin(s->least, outcome.log_slack);
    }
    return MXB_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): NLopt's signature */
static double objective(unsigned count, const double *point, double *gradient, void *user) {
    (void)count;
    (void)gradient;
    restart *r = user;
    double value = MXB_NO_SLACK;
    mxb_error error;
    if (r->failure.status == MXB_OK && score_point(r, point, false, &value, &error) != MXB_OK) {
        r->failure = error;
        nlopt_force_stop(r->optimiser);
    }
    return value;
}

static mxb_status descend(restart *r, uint64_t budget, double step, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = r->search->space->variables;
    if (budget == 0 || r->best.log_slack < log(CLEAR_FAILURE)) {
        return MXB_OK;
    }
    MXB_ARRAY(double, point, &scratch, n);
    memcpy(point, r->point, n * sizeof *point);
    r->optimiser = nlopt_create(NLOPT_LN_SBPLX, (unsigned)n);
    if (!r->optimiser) {
        return MXB_NO_MEMORY();
    }
    double value = 0;
    nlopt_set_min_objective(r->optimiser, objective, r);
    nlopt_set_lower_bounds1(r->optimiser, 0);
    nlopt_set_upper_bounds1(r->optimiser, 1);
    nlopt_set_initial_step1(r->optimiser, step);
    nlopt_set_xtol_abs1(r->optimiser, 1e-4);
    nlopt_set_stopval(r->optimiser, log(CLEAR_FAILURE));
    nlopt_set_maxeval(r->optimiser, (int)budget);
    const nlopt_result result = nlopt_optimize(r->optimiser, point, &value);
    nlopt_destroy(r->optimiser);
    if (r->failure.status != MXB_OK) {
        *error = r->failure;
        return error->status;
    }
    return result == NLOPT_OUT_OF_MEMORY ? MXB_NO_MEMORY() : MXB_OK;
}

/* Trouble lives at the ends of ranges, so a random coordinate falls on an end a third of the time. */
static mxb_status run_restart(void *context, size_t index, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    search *s = context;
    restart *r = &s->restart[index];
    const size_t n = s->space->variables;
    MXB_ARRAY(double, point, &scratch, n);
    r->monitor = monitor;
    for (uint32_t draw = 0; draw < (index ? 1 + s->budget / 5 : 1) && r->best.log_slack >= log(CLEAR_FAILURE); draw++) {
        double value = 0;
        for (size_t j = 0; j < n; j++) {
            const double u = mxb_stream_uniform(&(mxb_stream){s->space->seed, index, MXB_DRAW_SEARCH, draw}, j);
            point[j] = fmin(1, fmax(0, 1.5 * u - 0.25));
        }
        if (index == 0) {
            mxb_space_origin(s->space, point);
        }
        MXB_TRY(score_point(r, point, true, &value, error));
    }
    return descend(r, s->budget - MXB_MIN(r->tried, s->budget), 0.25, error);
}

/* Puts the count and the best slack into what the caller is shown. */
static int show_progress(const mxb_progress *progress, void *user) {
    search *s = user;
    mxb_error error;
    char stage[64];
    (void)progress;
    mxb_format(stage, sizeof stage, s->least < MXB_NO_SLACK ? "hunting; least slack so far %.4g" : "hunting",
               exp(s->least));
    return mxb_tick(s->monitor, stage, (double)s->tried, (double)s->tries, &error) != MXB_OK;
}

mxb_status mxb_search(const mxb_hunt_space *space, uint64_t tries, const mxb_monitor *monitor, double *point,
                      mxb_outcome *outcome, uint64_t *tried, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const uint64_t spread = tries - tries / 8;
    const size_t restarts = MXB_MIN(spread, MXB_MAX(LEAST_RESTARTS, MXB_MIN(spread / TRIES_A_RESTART, 4096)));
    search s = {.space = space, .monitor = monitor, .budget = spread / restarts, .tries = tries, .least = INFINITY};
    const mxb_monitor shown = {show_progress, &s, monitor->threads, 0};
    MXB_NEW(s.restart, &scratch, restarts);
    for (size_t i = 0; i < restarts; i++) {
        s.restart[i] = (restart){.search = &s, .best = {.log_slack = INFINITY}};
        MXB_NEW(s.restart[i].point, &scratch, space->variables);
    }
    mxb_status status = mxb_parallel_for(&shown, "hunting", restarts, run_restart, &s, error);
    restart *best = s.restart;
    for (size_t i = 0; i < restarts; i++) {
        best = s.restart[i].best.log_slack < best->best.log_slack ? &s.restart[i] : best;
    }
    best->monitor = &shown;
    status = status == MXB_OK ? descend(best, tries - spread, 0.05, error) : status;
    memcpy(point, best->point, space->variables * sizeof *point);
    *outcome = best->best;
    *tried = s.tried;
    return status;
}
