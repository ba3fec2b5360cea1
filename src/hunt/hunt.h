/* The search for the instance on which a claim is tightest. An instance is a study's tree, with no sweep or files. */
#ifndef MXB_HUNT_HUNT_H
#define MXB_HUNT_HUNT_H

#include "batch/plan.h"

typedef struct {
    const char *key;
    bool free_matrix, logarithmic, whole;
    double low, high;
} mxb_knob;

typedef struct {
    const mxb_study *study;
    mxb_options options; /* for the trials: the caller's, with nothing to save or report */
    mxb_node *base;
    mxb_knob *knob;
    size_t knobs, variables;
    bool symmetric; /* every A stays so */
    uint64_t from, seed, runs, search_runs;
    size_t claim;
    mxb_claim_mode mode;
    int error;
    bool needs_moments;
} mxb_hunt_space;

/* ---- space.c ---- */

/* Reads the `hunt` section, and makes the study's case self-contained. */
mxb_status mxb_space_open(mxb_arena *arena, mxb_plan *plan, mxb_hunt_space *space, mxb_error *error);
/* The instance at a point of the unit cube. */
mxb_status mxb_space_instance(mxb_arena *arena, const mxb_hunt_space *space, const double *point, mxb_node **tree,
                              mxb_error *error);
/* The point that is nearest to the study as it was given. */
void mxb_space_origin(const mxb_hunt_space *space, double *point);

/* The numbers of a scalar or of nested lists, in order. `values` may be NULL, to count them. */
size_t mxb_leaves(const mxb_node *node, double *values);
/* Sets a key to a node of the same shape with other numbers. */
mxb_status mxb_set_leaves(mxb_arena *arena, mxb_node *tree, const char *key, const double *values, mxb_error *error);
mxb_status mxb_set_number(mxb_arena *arena, mxb_node *tree, const char *key, double value, mxb_error *error);

/* ---- trial.c ---- */

typedef struct {
    double log_slack; /* the least, with the floor taken off; large if the instance is invalid or the claim does not
                         apply */
    double t, delta;  /* where that is */
    double failing_t; /* the first t at which the claim fails beyond doubt, or NaN */
} mxb_outcome;

#define MXB_NO_SLACK 1000.0

/* Sets `times`: about `count` of them, from the hunt's first t to the instance's last. */
mxb_status mxb_set_times(mxb_arena *arena, const mxb_hunt_space *space, mxb_node *tree, size_t count, mxb_error *error);
/* Runs an instance. If exact moments are cheaper and show that its log slack is above `to_beat`, it makes no runs. */
mxb_status mxb_try(const mxb_hunt_space *space, const mxb_node *tree, uint64_t runs, double to_beat,
                   const mxb_monitor *monitor, mxb_outcome *outcome, mxb_error *error);

/* ---- search.c ---- */

/* Leaves the best point that was seen, also when it is stopped. */
mxb_status mxb_search(const mxb_hunt_space *space, uint64_t tries, const mxb_monitor *monitor, double *point,
                      mxb_outcome *outcome, uint64_t *tried, mxb_error *error);

/* ---- simplify.c ---- */

/* Makes a failing instance simpler, for as long as it still fails. */
mxb_status mxb_simplify(mxb_arena *arena, const mxb_hunt_space *space, const mxb_monitor *monitor, mxb_node **tree,
                        mxb_error *error);

#endif
