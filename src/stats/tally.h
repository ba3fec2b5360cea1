/* All that is kept of one case's runs. Tallies merge in any order to the same bits, in memory that `runs` does not
 * set. */
#ifndef MXB_STATS_TALLY_H
#define MXB_STATS_TALLY_H

#include "stats/histogram.h"
#include "stats/sum.h"

enum { MXB_GROUPS = 64 }; /* pack number modulo this, for the jackknife */

typedef struct {
    size_t errors, times, tests; /* a test is one claim at one delta; a cell is one error at one time */
} mxb_tally_shape;

/* A bound at one time. A run beyond `above` counts towards refuted, and one beyond `near` against holds. */
typedef struct {
    mxb_wide bound, above, near;
} mxb_threshold;

mxb_threshold mxb_threshold_for(mxb_wide bound, const mxb_floor *floor);
/* For a bound that no true error crosses. Only a run that was computed beyond it counts against holds. */
mxb_threshold mxb_threshold_beyond_doubt(mxb_threshold usual);

typedef struct {
    size_t error;
    bool uniform;                   /* keep each run's largest error / bound */
    const mxb_threshold *threshold; /* [times]; NULL if the claim does not apply */
} mxb_test;

/* What runs are tested against. */
typedef struct {
    mxb_tally_shape shape;
    bool *measured; /* [errors] */
    mxb_test *test;
    double *harmless; /* [cells]: errors up to this cross no threshold; set by mxb_tally_rules_finish */
} mxb_tally_rules;

mxb_status mxb_tally_rules_finish(mxb_tally_rules *rules, mxb_arena *arena, mxb_error *error);

typedef struct {
    uint64_t above, near;
} mxb_crossings;

typedef struct {
    mxb_arena arena;
    mxb_tally_shape shape;
    uint64_t runs, group_runs[MXB_GROUPS];
    mxb_histogram *histogram;    /* [cells] */
    mxb_sum *squares;            /* [groups][cells], of finite errors */
    mxb_sum *fourths;            /* [cells] */
    uint64_t *diverged;          /* [times] */
    uint64_t *strained;          /* [times]: runs that the floors do not cover, as in mxb_lanes */
    mxb_crossings *crossings;    /* [tests][times] */
    mxb_crossings *crossed_ever; /* [tests] */
    mxb_histogram *ratio;        /* [tests], for uniform ones */
    struct mxb_lane_masks {
        unsigned above, near;
    } * masks; /* [tests], work space */
} mxb_tally;

#define MXB_TALLY(name) __attribute__((cleanup(mxb_tally_release))) mxb_tally name = {0}

/* Empties the tally and gives it a shape. */
mxb_status mxb_tally_reset(mxb_tally *tally, mxb_tally_shape shape, mxb_error *error);
void mxb_tally_release(mxb_tally *tally);

/* Adds lanes `from` to `to` - 1 of pack number `pack`. `cells` is [errors][times], with every lane filled. */
mxb_status mxb_tally_add(mxb_tally *tally, const mxb_tally_rules *rules, const mxb_lanes *cells, uint64_t pack,
                         size_t from, size_t to, mxb_error *error);
mxb_status mxb_tally_merge(mxb_tally *tally, const mxb_tally *other, mxb_error *error);
void mxb_tally_encode(const mxb_tally *tally, mxb_text *out);
/* Adds an encoded tally of the same shape. No bytes at all stand for no runs. */
mxb_status mxb_tally_decode(mxb_tally *tally, const void *bytes, size_t count, mxb_error *error);

static inline size_t mxb_tally_cells(mxb_tally_shape shape) {
    return shape.errors * shape.times;
}

uint64_t mxb_tally_most_strained(const mxb_tally *tally);
mxb_wide mxb_tally_mean_square(const mxb_tally *tally, size_t cell);
/* The mean square without each group in turn, and last with all of them. */
void mxb_tally_jackknife(const mxb_tally *tally, size_t cell, mxb_wide means[MXB_GROUPS + 1]);
mxb_wide mxb_tally_mean_square_error(const mxb_tally *tally, size_t cell);

#endif
