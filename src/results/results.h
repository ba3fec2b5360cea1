/* What a study found. Results are named arrays with dimensions, all listed in variable_rows.h.
 *
 * The tallies and the ranges of finished runs are the state. All statistics are derived from them, case by case. */
#ifndef MXB_RESULTS_RESULTS_H
#define MXB_RESULTS_RESULTS_H

#include "claim/verdict.h"
#include "results/ranges.h"
#include "table/inputs.h"

#define MXB_FORMAT_VERSION 1
/* Raise this with any change to a target, a bound or a floor. Stored runs are then checked before they are kept, and a
 * merged file takes its bounds from the later build. */
#define MXB_BOUNDS_VERSION 2

typedef enum {
    MXB_NO_DIM,
    MXB_CASE,
    MXB_T,
    MXB_ERROR,
    MXB_CLAIM,
    MXB_DELTA,
    MXB_P,
    MXB_RUN,    /* 0 without keep_runs; a shard has only its own */
    MXB_TAIL_T, /* these two are 0 without tails */
    MXB_TAIL_P,
    MXB_ROOT_DIMS,
    MXB_AXIS = MXB_ROOT_DIMS,
    MXB_INPUT,
    MXB_GROUP,
    MXB_WIDE_PART,  /* fraction and exponent */
    MXB_FLOOR_PART, /* relative, and the two wide numbers */
    MXB_CURVE_POINT,
    MXB_TAIL_POINT,
    MXB_SKETCH_POINT,
    MXB_SKETCH_RUN,
    MXB_DIMS
} mxb_dim;

enum { MXB_CURVE_POINTS = 96, MXB_TAIL_POINTS = 24, MXB_LOOKS = 30, MXB_FIRST_LOOK = 256 };
enum { MXB_MOST_TAIL_CHANCES = MXB_MOST_DELTAS + 13, MXB_MOST_OFF = 5 /* standard errors that chance explains */ };

typedef struct {
    const char *name, *meaning;
    double *values; /* [case] */
    bool whole;
    bool absent; /* the file was written without it; its values are NaN */
} mxb_named_constant;

/* Working memory, which is never saved. */
typedef struct {
    bool *stale;           /* [case]: its statistics are older than its tally */
    bool incomplete;       /* the file lacked variables that were added later */
    bool retested;         /* the one claim was chosen after the runs, and counted from histograms */
    size_t tallied_claims; /* as many as the tallies count for, if claims have been dropped since; else 0 */
} mxb_results_work;

/* Numbers of every kind are doubles in memory; their type says what they are in the file. */
#define MXB_HELD_AS_REALS double
#define MXB_HELD_AS_COUNTS double
#define MXB_HELD_AS_VERDICTS double
#define MXB_HELD_AS_FLAGS double
#define MXB_HELD_AS_TEXTS const char *
#define MXB_HELD_AS_BYTE_BLOBS mxb_text
#define MXB_HELD_AS_RANGE_BLOBS mxb_ranges

struct mxb_results {
    mxb_arena arena;
    size_t size[MXB_DIMS];
    const char *path; /* that they were read from, or NULL */
    mxb_results_work work;

    /* The file's attributes. */
    const char *title, *study, *command, *seed;
    const char *version, *engine, *isa, *blas_core, *cpu; /* lists, if parts of the work differ in them */
    double seconds, setup_seconds, confidence, runs_asked, looks, stream_version, bounds_version;
    double extended; /* 1 if `runs` was raised after some results had been seen */

    /* The arrays. */
#define VARIABLE(field, path, type, ...) MXB_HELD_AS_##type *field;
#include "results/variable_rows.h"
#undef VARIABLE

    /* Today's facts in the order of their table, and then those that only another build knows. */
    struct {
        mxb_named_constant *item;
        size_t count, capacity;
    } constants;
    double *constant[MXB_CONSTANTS]; /* the values of those that the models compute */
};

#define MXB_RESULTS(name) __attribute__((cleanup(mxb_results_release))) mxb_results *name = NULL

void mxb_results_release(mxb_results **results);
/* No sizes and no arrays yet. */
mxb_status mxb_results_new(mxb_results **results, mxb_error *error);
/* Allocates every variable at `size`: numbers NaN, counts -1, and texts empty. */
mxb_status mxb_results_allocate(mxb_results *results, mxb_error *error);
double mxb_results_bytes(const size_t size[MXB_DIMS]);
/* Refuses results that would not fit in memory. */
mxb_status mxb_require_room(const size_t size[MXB_DIMS], mxb_error *error);

/* ---- Positions ---- */

/* In an array over (case, error, t). */
static inline size_t mxb_at_cell(const mxb_results *r, size_t c, size_t error, size_t time) {
    return (c * r->size[MXB_ERROR] + error) * r->size[MXB_T] + time;
}

/* Over (case, error, p, t). */
static inline size_t mxb_at_quantile(const mxb_results *r, size_t c, size_t error, size_t p, size_t time) {
    return ((c * r->size[MXB_ERROR] + error) * r->size[MXB_P] + p) * r->size[MXB_T] + time;
}

/* Over (case, claim, delta). Times size[MXB_T], it starts a row over (case, claim, delta, t). */
static inline size_t mxb_at_test(const mxb_results *r, size_t c, size_t claim, size_t delta) {
    return (c * r->size[MXB_CLAIM] + claim) * r->size[MXB_DELTA] + delta;
}

/* Over (case, error, tail_p, tail_t). */
static inline size_t mxb_at_tail_quantile(const mxb_results *r, size_t c, size_t error, size_t p, size_t time) {
    return ((c * r->size[MXB_ERROR] + error) * r->size[MXB_TAIL_P] + p) * r->size[MXB_TAIL_T] + time;
}

/* Over (case, delta, tail_t). */
static inline size_t mxb_at_blindness(const mxb_results *r, size_t c, size_t delta, size_t time) {
    return (c * r->size[MXB_DELTA] + delta) * r->size[MXB_TAIL_T] + time;
}

static inline bool mxb_has_tails(const mxb_results *r) {
    return r->size[MXB_TAIL_T] > 0;
}

/* A position in `error` is not an mxb_error_kind, since results may hold any errors in any order. These two return
 * size[MXB_ERROR] for an error that is not recorded. */
size_t mxb_find_error_named(const mxb_results *r, const char *name);

static inline size_t mxb_find_error(const mxb_results *r, mxb_error_kind kind) {
    return mxb_find_error_named(r, mxb_error_name(kind));
}

static inline const mxb_error_info *mxb_error_at(const mxb_results *r, size_t error) {
    return mxb_error_named(r->error[error]);
}

/* The position in `p` with that chance above it. */
size_t mxb_find_p(const mxb_results *r, double above);
size_t mxb_case_times(const mxb_results *r, size_t c);
mxb_tally_shape mxb_case_shape(const mxb_results *r, size_t c);
mxb_wide mxb_get_bound(const mxb_results *r, size_t at);
void mxb_set_bound(mxb_results *r, size_t at, mxb_wide bound);
mxb_wide mxb_get_bound_doubt(const mxb_results *r, size_t at); /* NaN if the file is older than such doubts */
void mxb_set_bound_doubt(mxb_results *r, size_t at, mxb_wide doubt);
/* The uncertainty of the gap between a claim's bound and its error: the error's floor, and the bound's own doubt. */
mxb_floor mxb_test_floor(const mxb_results *r, size_t test, size_t time);
mxb_floor mxb_get_floor(const mxb_results *r, size_t at);
void mxb_set_floor(mxb_results *r, size_t at, const mxb_floor *floor);

static inline bool mxb_is_measured(const mxb_results *r, size_t c, size_t error) {
    return error < r->size[MXB_ERROR] && !isnan(r->floor_parts[mxb_at_cell(r, c, error, 0) * r->size[MXB_FLOOR_PART]]);
}

/* Whether the case has no statistics of an error, because some of its runs were made without it. */
static inline bool mxb_is_absent(const mxb_results *r, size_t c, size_t error) {
    return error < r->size[MXB_ERROR] && r->error_absent[c * r->size[MXB_ERROR] + error] > 0;
}

/* Whether the study records the error that a claim bounds. If not, the claim applies to no case. */
static inline bool mxb_has_claim_error(const mxb_results *r, size_t claim) {
    return mxb_same(r->error[(size_t)r->claim_error[claim]], r->claim_error_name[claim]);
}

static inline bool mxb_is_on_average(const mxb_results *r, size_t claim) {
    return r->claim_mode[claim] == MXB_ON_AVERAGE;
}

/* Whether the claim's conditions let that time count. A bound that waits for exact moments is NaN too. */
static inline bool mxb_has_bound(const mxb_results *r, size_t test, size_t time) {
    return !isnan(r->bound[test * r->size[MXB_T] + time]);
}

static inline bool mxb_case_is_finished(const mxb_results *r, size_t c) {
    return (double)mxb_ranges_size(&r->done[c]) >= r->runs_wanted[c] &&
           (double)mxb_ranges_size(&r->tail_done[c]) >= r->populations_wanted[c];
}

/* The steps of the chain that one update takes. */
double mxb_samples_a_step(const mxb_results *r, size_t c);
bool mxb_results_are_finished(const mxb_results *r);
/* What every view must say of results that a build with earlier targets, bounds or floors judged; else "". */
const char *mxb_outdated_warning(const mxb_results *r);
bool mxb_depends_on_delta(const mxb_results *r, size_t c, size_t claim);
/* Its cases are different algorithms, so no line or fit goes along it. */
static inline bool mxb_is_variant_axis(const mxb_results *r, size_t axis) {
    return mxb_same(r->axis_key[axis], "variant");
}

/* "learner.lambda = 0.1, learner.theta = 1", or nothing without a sweep. */
void mxb_put_case_name(mxb_text *out, const mxb_results *r, size_t c);

/* ---- constants.c ---- */

/* NULL if there is none. */
mxb_named_constant *mxb_constant_named(const mxb_results *r, const char *name);
/* Asks for every fact of a case, and keeps the answers. */
void mxb_results_set_facts(mxb_results *r, size_t c, const mxb_case_facts *facts);
/* The facts of a case, as far as the results hold them. */
mxb_status mxb_results_facts(const mxb_results *r, size_t c, mxb_arena *arena, mxb_case_facts *facts, mxb_error *error);
/* Takes the constants that are absent from `into`. */
void mxb_adopt_constants(mxb_results *into, const mxb_results *other);

/* ---- align.c ---- */

/* Gives `r` the errors and claims of `like`, in their order, so that the two can be compared and `r` absorbed. They
 * must agree in the other dimensions. An error that `r` lacked is absent, and a claim that it lacked does not apply. */
mxb_status mxb_results_align(mxb_results *r, const mxb_results *like, mxb_error *error);

/* ---- absent.c ---- */

/* Makes an error absent from a case, and the claims about it not applicable, with this note. */
void mxb_results_drop_error(mxb_results *r, size_t c, size_t error);
extern const char mxb_absent_error_note[];

/* ---- record.c ---- */

/* Sets the name, the error and the statistic of claim number `index`. The errors must have their names. */
mxb_status mxb_results_name_claim(mxb_results *r, size_t index, const mxb_claim *claim, mxb_error *error);
/* Sets whether claim number `index` applies to case c, its note and its bounds. */
mxb_status mxb_results_set_claim(mxb_results *r, size_t c, size_t index, const mxb_claim *claim,
                                 const mxb_claim_input *given, mxb_error *error);
/* Adds the runs `done`, which must be new. The tally is used up. */
mxb_status mxb_results_add_tally(mxb_results *r, size_t c, mxb_tally *tally, const mxb_ranges *done, mxb_error *error);
mxb_status mxb_results_tally(const mxb_results *r, size_t c, mxb_tally *tally, mxb_error *error);
/* What runs are counted against at a position over (case, claim, delta). `thresholds` has room for the case's times. */
mxb_test mxb_results_test(const mxb_results *r, size_t test, mxb_threshold *thresholds);
mxb_threshold mxb_test_threshold(const mxb_results *r, size_t test, size_t time, const mxb_floor *floor);

/* ---- kept.c ---- */

static inline size_t mxb_run_length(const mxb_results *r) {
    return r->size[MXB_ERROR] * r->size[MXB_T];
}

/* Gives `run_errors` a row for each run of the set, and moves the finished ones there. */
mxb_status mxb_results_keep_runs(mxb_results *r, const mxb_ranges *runs, mxb_error *error);
mxb_status mxb_require_room_for_runs(const mxb_results *r, uint64_t rows, mxb_error *error);
/* [error][t], or NULL if the run has no row. */
double *mxb_errors_of_run(const mxb_results *r, size_t c, uint64_t run);
void mxb_copy_run_errors(mxb_results *to, const mxb_results *from, size_t c);

/* ---- compare.c ---- */

/* One case in two results of the same layout. */
typedef struct {
    const mxb_results *now, *old;
    size_t c;
    bool trusts_old; /* its floors and its target_error count too, and not only those of `now` */
} mxb_comparison;

/* These two name what differs, or return NULL. A model is a chain, a kernel and labels. */
const char *mxb_target_difference(const mxb_comparison *pair);
const char *mxb_model_difference(const mxb_comparison *pair);
/* But for rounding. */
bool mxb_constants_agree(const mxb_comparison *pair);
/* How far apart the two sides may put an error of this size. */
mxb_wide mxb_allowed_difference(const mxb_comparison *pair, size_t error, size_t time, mxb_wide value);

/* ---- absorb.c ---- */

/* Takes the other's exact moments, if they are still due, and the bounds that were waiting for them. */
void mxb_adopt_moments(mxb_results *into, const mxb_results *other, size_t c);
/* Adds the other's runs, which must be new, as counted against the bounds and floors of `into`. */
mxb_status mxb_absorb_runs(mxb_results *into, const mxb_results *other, size_t c, mxb_error *error);

/* ---- derive.c ---- */

/* Brings the statistics of stale cases up to date. */
mxb_status mxb_results_derive(mxb_results *r, int threads, mxb_error *error);
/* The levels of each test, if the study had `more_cells` cells besides its own. */
mxb_levels mxb_results_levels(const mxb_results *r, size_t more_cells);

/* ---- judge.c ---- */

/* What one claim at one delta is judged on. */
typedef struct {
    const mxb_tally *tally;
    const mxb_crossings *crossings;
    mxb_crossings ever;
    const mxb_histogram *ratio; /* of a uniform claim */
    mxb_levels levels;
} mxb_evidence;

void mxb_results_judge(mxb_results *r, size_t c, size_t claim, size_t delta, const mxb_evidence *evidence);

/* ---- average.c ---- */

/* What is known of a claim on average at one time. Power means are on the scale of the norm, as the bound is. */
typedef struct {
    mxb_verdict verdict; /* not applicable if the time does not count */
    mxb_obstacle obstacle;
    bool exact;
    mxb_wide mean, low, high; /* from runs, `low` is only a rough limit */
    double evidence;          /* of the runs against the claim */
    double runs_to_decide;
} mxb_mean_finding;

/* `tally` may be NULL, to ask only the exact moments. */
mxb_status mxb_find_mean(const mxb_results *r, size_t c, size_t claim, size_t time, const mxb_tally *tally,
                         mxb_levels levels, mxb_mean_finding *finding, mxb_error *error);
/* Judges the case's claims on average, which mxb_results_judge passes over. Every delta gets the same verdict. */
mxb_status mxb_judge_averages(mxb_results *r, size_t c, const mxb_tally *tally, mxb_levels levels, mxb_error *error);

/* ---- tails.c ---- */

/* How many of `tail_t` the case has for that error; 0 if it has no such tails. */
size_t mxb_tail_times(const mxb_results *r, size_t c, size_t kind);
/* From a position in `tail_t` to that in `t`. */
size_t mxb_recorded_position(const mxb_results *r, size_t time);
size_t mxb_find_tail_p(const mxb_results *r, double delta);
/* After the plain runs have been judged, and before the case is qualified. */
mxb_status mxb_judge_tails(mxb_results *r, size_t c, const mxb_tally *tally, mxb_levels levels, mxb_error *error);

/* ---- trend.c ---- */

typedef struct {
    double slope, error;
    double offset; /* of the line, in logarithms */
    bool misses;   /* the line misses a point by far, so no power law fits */
    bool too_few;  /* it rests on fewer than MXB_LEAST_FITTED points */
} mxb_trend;

enum { MXB_LEAST_FITTED = 3 }; /* points of a slope that is shown; two lie on a line whatever the law */

bool mxb_has_times_for_rates(const mxb_results *r, size_t c);
/* Fits the rate in t of each error of a case. */
void mxb_fit_rates(mxb_results *r, size_t c, const mxb_tally *tally);
/* The rate r in bound^2 ~ t^-r, over the same decade. */
double mxb_bound_rate(const mxb_results *r, size_t c, size_t test);
/* Whether the mean square, or the bound, is plainly no power of t over that decade. */
bool mxb_error_is_bent(const mxb_results *r, size_t error, const mxb_tally *tally);
bool mxb_bound_is_bent(const mxb_results *r, size_t c, size_t test);
/* The t at which the runs would reach the bound, if both went on as they end. NaN if they are not closing in. */
double mxb_crossing_time(const mxb_results *r, size_t c, size_t claim, size_t delta, const mxb_tally *tally);
/* The slope of the log mean square at the last t against log x[case], over the cases that differ from case c only along
 * the axis. */
mxb_trend mxb_fit_across(const mxb_results *r, size_t c, size_t axis, size_t error, const double *x);
/* The axis along which t_mix changes most often; size[MXB_AXIS] if there is none. */
size_t mxb_mixing_axis(const mxb_results *r);
/* The case with value `k` on the axis, and otherwise like case c. */
size_t mxb_case_along(const mxb_results *r, size_t c, size_t axis, size_t k);
/* NaN if the swept value is no number. */
double mxb_axis_number(const mxb_results *r, size_t c, size_t axis);

/* ---- qualify.c ---- */

/* Set the flags of a case that has been judged, of the fits across the sweep, and of both. */
void mxb_qualify_case(mxb_results *r, size_t c, const mxb_tally *tally);
void mxb_qualify_sweep(mxb_results *r);
mxb_status mxb_results_qualify(mxb_results *r, mxb_error *error);
/* The position in `t` at which most runs are too near a bound to tell. */
size_t mxb_nearest_time(const mxb_results *r, size_t c, size_t test);

/* ---- one_claim.c: such results can be read, but not added to or saved ---- */

/* Drops every claim but one. */
void mxb_results_keep_claim(mxb_results *r, size_t claim);
/* Drops every claim, and makes room for a new one. */
mxb_status mxb_results_clear_claims(mxb_results *r, mxb_error *error);

/* ---- file.c ---- */

/* As mxb_results_open, but the results may lack variables that were added later. */
mxb_status mxb_results_read(const char *path, mxb_results **results, mxb_error *error);
/* From the bytes of the file at that path. */
mxb_status mxb_results_decode(const char *path, const mxb_text *file, mxb_results **results, mxb_error *error);
mxb_status mxb_results_save(const mxb_results *r, const char *path, mxb_error *error);

#endif
