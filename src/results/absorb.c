/* Adding the runs of other results of the same problem, whose bounds and floors may differ. */
#include "results/results.h"

#include "stats/recount.h"

#include <string.h>

static void copy_rows(double *to, const double *from, size_t row, size_t length) {
    memcpy(to + row * length, from + row * length, length * sizeof *to);
}

void mxb_adopt_moments(mxb_results *into, const mxb_results *other, size_t c) {
    const size_t times = into->size[MXB_T];
    const size_t bounds = into->size[MXB_CLAIM] * into->size[MXB_DELTA] * times;
    bool computed = false;
    for (size_t at = mxb_at_cell(other, c, 0, 0); at < mxb_at_cell(other, c + 1, 0, 0); at++) {
        computed = computed || !isnan(other->exact_mean_square[at]);
    }
    if (into->exact_due[c] == 0 || other->exact_due[c] > 0 || !computed) {
        return;
    }
    copy_rows(into->exact_mean_square, other->exact_mean_square, c, into->size[MXB_ERROR] * times);
    copy_rows(into->padded_mean_square, other->padded_mean_square, c, into->size[MXB_ERROR] * times);
    copy_rows(into->exact_bias, other->exact_bias, c, times);
    for (size_t at = c * bounds; at < (c + 1) * bounds; at++) {
        mxb_set_bound(into, at, mxb_get_bound(isnan(into->bound[at]) ? other : into, at));
    }
    into->exact_due[c] = 0;
}

/* The other runs were measured from a target that may lie a little apart. Without a margin for that, a bound that is
 * tight at r1 would seem to be crossed by all of them. */
static void allow_for_shift(const mxb_results *into, const mxb_results *other, size_t c, size_t test,
                            mxb_threshold *thresholds) {
    const double r1 = fmax(into->constant[MXB_R1][c], other->constant[MXB_R1][c]);
    const double shift = 2 * fabs(into->constant[MXB_R1][c] - other->constant[MXB_R1][c]);
    for (size_t time = 0; shift > 0 && time < mxb_case_times(into, c); time++) {
        mxb_floor floor = mxb_test_floor(into, test, time);
        floor.relative += shift / fmax(r1, mxb_wide_value(thresholds[time].bound));
        thresholds[time] = mxb_test_threshold(into, test, time, &floor);
    }
}

static bool is_same_test(const mxb_test *a, const mxb_test *b, size_t times) {
    return a->threshold && b->threshold ? memcmp(a->threshold, b->threshold, times * sizeof *a->threshold) == 0
                                        : a->threshold == b->threshold;
}

static mxb_status recount(mxb_results *into, const mxb_results *other, size_t c, mxb_tally *tally, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_tally_shape shape = tally->shape;
    MXB_ARRAY(mxb_threshold, old_thresholds, &scratch, shape.times);
    MXB_ARRAY(mxb_threshold, thresholds, &scratch, shape.times);
    for (size_t index = 0; tally->runs > 0 && index < shape.tests; index++) {
        const size_t test = c * shape.tests + index;
        const mxb_test was = mxb_results_test(other, test, old_thresholds);
        const mxb_test now = mxb_results_test(into, test, thresholds);
        if (now.threshold) {
            allow_for_shift(into, other, c, test, thresholds);
        }
        const bool inexact = !is_same_test(&was, &now, shape.times) && mxb_tally_recount(tally, index, &was, &now);
        const bool is_new = !was.threshold;
        into->recounted[test] =
            now.threshold && (into->recounted[test] > 0 || other->recounted[test] > 0 || inexact || is_new);
    }
    return MXB_OK;
}

mxb_status mxb_absorb_runs(mxb_results *into, const mxb_results *other, size_t c, mxb_error *error) {
    MXB_TALLY(tally);
    into->work.stale[c] = true;
    if (other->done[c].count > 0 && other->done[c].range->from == 0) {
        copy_rows(into->sketch_runs, other->sketch_runs, c, (size_t)MXB_SKETCH_RUNS * MXB_SKETCH_POINTS);
    }
    mxb_copy_run_errors(into, other, c);
    MXB_TRY(mxb_results_tally(other, c, &tally, error));
    for (size_t kind = 0; tally.runs > 0 && kind < into->size[MXB_ERROR]; kind++) {
        if (mxb_is_absent(other, c, kind) && mxb_is_measured(into, c, kind)) {
            mxb_results_drop_error(into, c, kind);
        }
    }
    MXB_TRY(recount(into, other, c, &tally, error));
    return mxb_results_add_tally(into, c, &tally, &other->done[c], error);
}
