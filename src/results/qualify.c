/* The flags that say how far a statistic can be trusted. They follow from the tally and the other statistics, so a file
 * that lacks them gets them when it is opened. */
#include "results/results.h"

/* With less than one run expected beyond a quantile, the most extreme run stands in for it. */
static bool is_beyond_runs(uint64_t runs, double above) {
    return runs > 0 && fmin(above, 1 - above) * (double)runs < 1 - 1e-12;
}

size_t mxb_nearest_time(const mxb_results *r, size_t c, size_t test) {
    const double *above = r->exceedances + test * r->size[MXB_T];
    const double *near = r->near_exceedances + test * r->size[MXB_T];
    size_t worst = 0;
    for (size_t time = 1, times = mxb_case_times(r, c); time < times; time++) {
        worst = near[time] - above[time] > near[worst] - above[worst] ? time : worst;
    }
    return worst;
}

static mxb_obstacle find_obstacle(const mxb_results *r, size_t c, size_t test) {
    if (r->verdict[test] != MXB_UNDECIDED) {
        return MXB_NO_OBSTACLE;
    }
    if (!isinf(r->runs_to_decide[test])) {
        return r->tail_obstacle[test] > 0 ? (mxb_obstacle)r->tail_obstacle[test] : MXB_TOO_FEW_RUNS;
    }
    const size_t time = mxb_nearest_time(r, c, test);
    const mxb_wide bound = mxb_get_bound(r, test * r->size[MXB_T] + time);
    const mxb_floor floor = mxb_test_floor(r, test, time);
    const bool bins_are_wider =
        mxb_wide_less(mxb_floor_at(&floor, bound), mxb_wide_times(bound, 0.5 / MXB_OCTAVE_BINS));
    return (r->work.retested || r->recounted[test] > 0) && bins_are_wider ? MXB_HISTOGRAM_IN_THE_WAY
                                                                          : MXB_FLOOR_IN_THE_WAY;
}

static bool may_cross(const mxb_results *r, size_t claim) {
    const mxb_claim *built_in = mxb_built_in_claim_named(r->claim[claim]);
    return !built_in || !built_in->never_crossed;
}

static void qualify_test(mxb_results *r, size_t c, size_t claim, size_t delta, const mxb_tally *tally) {
    const size_t test = mxb_at_test(r, c, claim, delta);
    const bool stands = r->verdict[test] != MXB_REFUTED && r->verdict[test] != MXB_NOT_APPLICABLE;
    const bool on_average = mxb_is_on_average(r, claim);
    r->undecided_reason[test] = on_average ? r->undecided_reason[test] : (double)find_obstacle(r, c, test);
    r->slack_at_most[test] = r->claim_mode[claim] != MXB_SURELY && !on_average && r->delta[delta] <= 0.5 &&
                             is_beyond_runs(tally->runs, r->delta[delta]);
    r->claim_no_power_law[test] = isfinite(r->claim_rate[test]) && mxb_bound_is_bent(r, c, test);
    r->crossing_t[test] = stands && may_cross(r, claim) ? mxb_crossing_time(r, c, claim, delta, tally) : NAN;
}

/* No run was compared with the claim's bound, so a count of 0 would be false. */
static void blank_counts(mxb_results *r, size_t c, size_t claim) {
    for (size_t test = mxb_at_test(r, c, claim, 0); test < mxb_at_test(r, c, claim + 1, 0); test++) {
        r->exceedances_any[test] = -1;
        for (size_t at = test * r->size[MXB_T]; at < (test + 1) * r->size[MXB_T]; at++) {
            r->exceedances[at] = r->near_exceedances[at] = -1;
        }
    }
}

void mxb_qualify_case(mxb_results *r, size_t c, const mxb_tally *tally) {
    for (size_t p = 0; p < r->size[MXB_P]; p++) {
        r->quantiles_beyond_runs[c * r->size[MXB_P] + p] = is_beyond_runs(tally->runs, r->above_p[p]);
    }
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        const size_t at = c * r->size[MXB_ERROR] + error;
        r->no_power_law[at] = isfinite(r->rate[at]) && mxb_error_is_bent(r, error, tally);
    }
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (mxb_is_on_average(r, claim) || !mxb_has_claim_error(r, claim) ||
            mxb_is_absent(r, c, (size_t)r->claim_error[claim])) {
            blank_counts(r, c, claim);
        }
        for (size_t delta = 0; r->applies[c * r->size[MXB_CLAIM] + claim] > 0 && delta < r->size[MXB_DELTA]; delta++) {
            qualify_test(r, c, claim, delta, tally);
        }
    }
}

void mxb_qualify_sweep(mxb_results *r) {
    const size_t axis = mxb_mixing_axis(r);
    const size_t errors = r->size[MXB_ERROR];
    for (size_t at = 0; axis < r->size[MXB_AXIS] && at < r->size[MXB_CASE] * errors; at++) {
        const size_t c = at / errors;
        const size_t error = at % errors;
        const size_t first = mxb_case_along(r, c, axis, 0) * errors + error;
        r->t_mix_no_power_law[at] = first < at ? r->t_mix_no_power_law[first]
                                               : mxb_fit_across(r, c, axis, error, r->constant[MXB_T_MIX]).misses;
    }
}

mxb_status mxb_results_qualify(mxb_results *r, mxb_error *error) {
    MXB_TALLY(tally);
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        MXB_TRY(mxb_results_tally(r, c, &tally, error));
        mxb_qualify_case(r, c, &tally);
    }
    mxb_qualify_sweep(r);
    return MXB_OK;
}
