/* The figures of one case. */
#include "report/parts.h"

#include "stats/binomial.h"

static bool shows_claim(const mxb_view *v, size_t c, size_t claim) {
    const mxb_results *r = v->results;
    return r->applies[c * r->size[MXB_CLAIM] + claim] > 0 &&
           (v->claim == SIZE_MAX ? r->claim_error[claim] == (double)v->error : claim == v->claim);
}

/* Of the claims that are shown: the first on average with that power, or size[MXB_CLAIM]. */
static size_t first_with_power(const mxb_view *v, double power) {
    const mxb_results *r = v->results;
    size_t claim = 0;
    while (claim < r->size[MXB_CLAIM] &&
           !(shows_claim(v, v->c, claim) && mxb_is_on_average(r, claim) && r->claim_power[claim] == power)) {
        claim++;
    }
    return claim;
}

static bool shows_only_averages(const mxb_view *v) {
    size_t counts[2] = {0, 0};
    for (size_t claim = 0; claim < v->results->size[MXB_CLAIM]; claim++) {
        counts[mxb_is_on_average(v->results, claim)] += shows_claim(v, v->c, claim);
    }
    return counts[0] == 0 && counts[1] > 0;
}

static const double *power_means_of(const mxb_view *v, size_t claim) {
    return v->results->power_mean + (v->c * v->results->size[MXB_CLAIM] + claim) * v->results->size[MXB_T];
}

static const double *bounds_of(const mxb_view *v, size_t claim, size_t delta) {
    return v->results->bound + mxb_at_test(v->results, v->c, claim, delta) * v->results->size[MXB_T];
}

static const double *quantiles_of(const mxb_view *v, double above) {
    return v->results->quantiles + mxb_at_quantile(v->results, v->c, v->error, mxb_find_p(v->results, above), 0);
}

static void say_undecided(const mxb_view *v, mxb_obstacle obstacle, mxb_text *notes) {
    const mxb_results *r = v->results;
    size_t count = 0;
    size_t last = 0;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (shows_claim(v, v->c, claim) &&
            r->undecided_reason[mxb_at_test(r, v->c, claim, v->delta)] == (double)obstacle) {
            count++;
            last = claim;
        }
    }
    if (count == 1) {
        mxb_putf(notes, "%.40s is undecided: %s.", r->claim[last], mxb_obstacle_name(obstacle));
    } else if (count > 1) {
        mxb_putf(notes, "%zu claims are undecided: %s.", count, mxb_obstacle_name(obstacle));
    }
    if (count > 0) {
        mxb_end_sentence(notes);
    }
}

/* Of the claims that are shown: why some are undecided, and which the runs would cross first. */
static void say_verdicts(const mxb_view *v, mxb_text *notes) {
    const mxb_results *r = v->results;
    double soonest = INFINITY;
    const char *name = NULL;
    for (mxb_obstacle obstacle = MXB_TOO_FEW_RUNS; obstacle < MXB_OBSTACLES; obstacle++) {
        say_undecided(v, obstacle, notes);
    }
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const double t = r->crossing_t[mxb_at_test(r, v->c, claim, v->delta)];
        if (shows_claim(v, v->c, claim) && t < soonest) {
            soonest = t;
            name = r->claim[claim];
        }
    }
    if (name) {
        mxb_putf(notes, "The runs would cross %.40s near t = %s.", name, mxb_short(soonest, 2).text);
        mxb_end_sentence(notes);
    }
}

static bool lacks_runs_for(const mxb_view *v, double above) {
    const mxb_results *r = v->results;
    return above <= 0.5 && r->quantiles_beyond_runs[v->c * r->size[MXB_P] + mxb_find_p(r, above)] > 0;
}

static void say_of_the_runs(const mxb_view *v, mxb_text *notes) {
    const mxb_results *r = v->results;
    const double diverged = r->diverged[v->c * r->size[MXB_T] + mxb_case_times(r, v->c) - 1];
    if (mxb_samples_a_step(r, v->c) > 1) {
        mxb_putf(notes, "Each step uses %s samples of the chain.", mxb_grouped(mxb_samples_a_step(r, v->c)).text);
        mxb_end_sentence(notes);
    }
    if (diverged > 0) {
        mxb_putf(notes, "%s runs diverged; infinite values are left out.", mxb_grouped(diverged).text);
        mxb_end_sentence(notes);
    }
}

/* Curves at each t cannot show how many runs ever exceed a bound. */
static void say_uniform_shares(const mxb_view *v, mxb_text *notes) {
    const mxb_results *r = v->results;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const double ever = r->exceedances_any[mxb_at_test(r, v->c, claim, v->delta)];
        if (shows_claim(v, v->c, claim) && r->claim_mode[claim] == MXB_UNIFORMLY && ever > 0) {
            mxb_putf(notes, "%.40s is for all t at once: %s of %s runs exceed it at some t.", r->claim[claim],
                     mxb_grouped(ever).text, mxb_grouped(r->runs[v->c]).text);
            mxb_end_sentence(notes);
        }
    }
}

static void say_of_errors(const mxb_view *v, mxb_text *notes) {
    if (lacks_runs_for(v, 0.05)) {
        mxb_put(notes, "With too few runs, the outer band is only their range.");
        mxb_end_sentence(notes);
    }
    say_of_the_runs(v, notes);
    say_verdicts(v, notes);
    say_uniform_shares(v, notes);
}

/* Each bound, and what those on average are to be compared with, unless the exact points show that. A bound for a
 * single t is a point. */
static mxb_status add_bounds(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t times = mxb_case_times(r, v->c);
    const bool has_exact = !isnan(r->exact_mean_square[mxb_at_cell(r, v->c, v->error, 0)]);
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const double power = r->claim_power[claim];
        if (first_with_power(v, power) == claim && !(power == 2 && has_exact)) {
            MXB_TEXT(words);
            const char *label = NULL;
            mxb_putf(&words, "%s of the runs", mxb_mean_name(power).text);
            MXB_TRY(mxb_text_keep(&words, figure->arena, &label, error));
            MXB_TRY(mxb_add_curve(figure, label, MXB_JOINED_POINTS, MXB_BLACK, times, r->t, power_means_of(v, claim),
                                  error));
        }
    }
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        size_t counted = 0;
        for (size_t time = 0; time < times; time++) {
            counted += mxb_has_bound(r, mxb_at_test(r, v->c, claim, v->delta), time);
        }
        if (shows_claim(v, v->c, claim)) {
            MXB_TRY(mxb_add_curve(figure, r->claim[claim], counted == 1 ? MXB_POINTS : MXB_LINE,
                                  mxb_claim_colour(figure, r, claim), times, r->t, bounds_of(v, claim, v->delta),
                                  error));
        }
    }
    return MXB_OK;
}

mxb_status mxb_draw_errors(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t times = mxb_case_times(r, v->c);
    const size_t first = mxb_at_cell(r, v->c, v->error, 0);
    const bool chosen = v->claim != SIZE_MAX && shows_claim(v, v->c, v->claim) && !mxb_is_on_average(r, v->claim);
    const bool sure = chosen ? r->claim_mode[v->claim] == MXB_SURELY : mxb_error_at(r, v->error)->pathwise;
    mxb_set_axes(figure, "t", true, r->error[v->error], true);
    say_of_errors(v, notes);
    double least = INFINITY;
    for (size_t band = 0; band < 2; band++) {
        mxb_series *series = mxb_add_series(figure, band ? "25% to 75% of runs" : "5% to 95% of runs", MXB_BAND,
                                            band ? MXB_BLUE : MXB_SKY);
        for (size_t i = 0; i < times; i++) {
            const double low = quantiles_of(v, band ? 0.75 : 0.95)[i];
            const double high = quantiles_of(v, band ? 0.25 : 0.05)[i];
            MXB_TRY(mxb_add_datum(figure, series, (mxb_datum){r->t[i], high, low, high, NULL}, error));
            least = low > 0 ? fmin(least, low) : least;
        }
    }
    /* An error that falls to nothing, or a vast bound, would flatten all else. */
    figure->y_floor = isfinite(least) ? fmax(least * 1e-4, r->largest[first] * 1e-40) : 0;
    figure->y_ceiling = 1e12 * mxb_largest(times, r->largest + first);
    MXB_TRY(mxb_add_curve(figure, "median", MXB_LINE, MXB_BLUE, times, r->t, quantiles_of(v, 0.5), error));
    MXB_TRY(sure ? mxb_add_curve(figure, "largest", MXB_DASHED, MXB_BLUE, times, r->t, r->largest + first, error)
                 : MXB_OK);
    if (chosen && !sure) {
        MXB_TRY(mxb_add_curve(figure, lacks_runs_for(v, r->delta[v->delta]) ? "largest" : "1 - delta quantile",
                              MXB_DASHED, MXB_BLUE, times, r->t, quantiles_of(v, r->delta[v->delta]), error));
    }
    mxb_series *exact = mxb_add_series(figure, "exact root mean square", MXB_POINTS, MXB_BLACK);
    mxb_series *floor = mxb_add_series(figure, "numerical floor", MXB_DASHED, MXB_GREY);
    for (size_t i = 0; i < times; i++) {
        MXB_TRY(mxb_add_datum(figure, exact,
                              (mxb_datum){r->t[i], sqrt(r->exact_mean_square[first + i]), NAN, NAN, NULL}, error));
        if (r->floor[first + i] > 0.1 * quantiles_of(v, 0.5)[i]) {
            MXB_TRY(mxb_add_datum(figure, floor, (mxb_datum){r->t[i], r->floor[first + i], NAN, NAN, NULL}, error));
        }
    }
    const size_t unbounded = figure->count;
    MXB_TRY(add_bounds(v, figure, error));
    if (shows_only_averages(v)) {
        mxb_format(figure->title, sizeof figure->title, "The %s error, and bounds on average", r->error[v->error]);
    } else if (figure->count == unbounded) {
        mxb_format(figure->title, sizeof figure->title, "The %s error; %s", r->error[v->error],
                   v->claim == SIZE_MAX ? "no claim applies" : "the claim does not apply");
    } else {
        mxb_format(figure->title, sizeof figure->title, "The %s error, and bounds%s%s", r->error[v->error],
                   sure ? "" : " at delta = ", sure ? "" : mxb_exact(r->delta[v->delta]).text);
    }
    return MXB_OK;
}

/* The 1 - delta quantile at the last t, by splitting; NaN if there is none, or if the runs reach it. */
static double far_quantile(const mxb_view *v) {
    const mxb_results *r = v->results;
    const size_t times = r->populations[v->c] > 0 ? mxb_tail_times(r, v->c, v->error) : 0;
    if (times == 0 || r->tail_t[times - 1] != r->constant[MXB_STEPS][v->c] || !lacks_runs_for(v, r->delta[v->delta])) {
        return NAN;
    }
    return r
        ->tail_quantiles[mxb_at_tail_quantile(r, v->c, v->error, mxb_find_tail_p(r, r->delta[v->delta]), times - 1)];
}

mxb_status mxb_draw_ladder(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t last = mxb_case_times(r, v->c) - 1;
    const bool sure = mxb_error_at(r, v->error)->pathwise;
    const bool split = !isnan(far_quantile(v));
    const double measured = sure    ? r->largest[mxb_at_cell(r, v->c, v->error, last)]
                            : split ? far_quantile(v)
                                    : quantiles_of(v, r->delta[v->delta])[last];
    mxb_format(figure->title, sizeof figure->title, "Bounds on %s at t = %s, delta = %s", r->error[v->error],
               mxb_grouped(r->t[last]).text, mxb_exact(r->delta[v->delta]).text);
    mxb_set_axes(figure, r->error[v->error], true, "", false);
    const bool only_averages = shows_only_averages(v);
    if (only_averages) {
        mxb_format(figure->title, sizeof figure->title, "Bounds on %s at t = %s, on average", r->error[v->error],
                   mxb_grouped(r->t[last]).text);
    }
    const bool few = !only_averages && !sure && !split && lacks_runs_for(v, r->delta[v->delta]);
    mxb_series *rungs = mxb_add_series(figure, "", MXB_RUNGS, MXB_BLUE);
    for (size_t claim = 0; (measured > 0 || only_averages) && claim < r->size[MXB_CLAIM]; claim++) {
        const bool on_average = mxb_is_on_average(r, claim);
        mxb_datum rung = {bounds_of(v, claim, v->delta)[last], 0, NAN, NAN, NULL};
        if (first_with_power(v, r->claim_power[claim]) == claim && power_means_of(v, claim)[last] > 0) {
            mxb_datum mean = {power_means_of(v, claim)[last], 0, NAN, NAN, NULL};
            MXB_TRY(mxb_keep(mxb_mean_name(r->claim_power[claim]).text, figure->arena, &mean.label, error));
            MXB_TRY(mxb_add_datum(figure, rungs, mean, error));
        }
        if (shows_claim(v, v->c, claim) && rung.x > 0 && isfinite(rung.x)) {
            MXB_TEXT(label);
            mxb_putf(&label, "%.28s (%s%sx)", r->claim[claim], few && !on_average ? "at most " : "",
                     mxb_short(rung.x / (on_average ? power_means_of(v, claim)[last] : measured), 2).text);
            MXB_TRY(mxb_text_keep(&label, figure->arena, &rung.label, error));
            MXB_TRY(mxb_add_datum(figure, rungs, rung, error));
        } else if (shows_claim(v, v->c, claim)) {
            mxb_putf(notes, "%.40s is left out: its bound is %s.", r->claim[claim], mxb_short(rung.x, 2).text);
            mxb_end_sentence(notes);
        }
    }
    const mxb_datum runs = {measured, 0, NAN, NAN,
                            sure || few ? "largest of the runs"
                            : split     ? "quantile by splitting"
                                        : "measured quantile"};
    MXB_TRY(rungs->count > 0 && !only_averages ? mxb_add_datum(figure, rungs, runs, error) : MXB_OK);
    if (few) {
        mxb_put(notes, "There are too few runs for the quantile at this delta.");
        mxb_end_sentence(notes);
    }
    say_of_the_runs(v, notes);
    mxb_sort_series(rungs);
    for (size_t i = 0; i < rungs->count; i++) {
        rungs->data[i].y = (double)i;
    }
    return MXB_OK;
}

/* The upper limit also counts the runs that are too near the bound to tell, as the verdict does. */
static mxb_status add_shares(const mxb_view *v, size_t claim, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const double *counts = r->exceedances + mxb_at_test(r, v->c, claim, v->delta) * r->size[MXB_T];
    const double *near = r->near_exceedances + mxb_at_test(r, v->c, claim, v->delta) * r->size[MXB_T];
    const uint64_t runs = (uint64_t)r->runs[v->c];
    const double level = mxb_results_levels(r, 0).holding;
    mxb_series *series = mxb_add_series(figure, r->claim[claim], MXB_ERROR_BARS, mxb_claim_colour(figure, r, claim));
    mxb_view own = *v;
    own.claim = claim;
    say_verdicts(&own, notes);
    mxb_datum datum = {0};
    for (size_t i = 0; i < mxb_case_times(r, v->c); i++) {
        if (i == 0 || counts[i] != counts[i - 1] || near[i] != near[i - 1]) {
            datum = (mxb_datum){0, counts[i] / (double)runs, mxb_binomial_lower_limit((uint64_t)counts[i], runs, level),
                                mxb_binomial_upper_limit((uint64_t)near[i], runs, level), NULL};
        }
        datum.x = r->t[i];
        MXB_TRY(mxb_has_bound(r, mxb_at_test(r, v->c, claim, v->delta), i) ? mxb_add_datum(figure, series, datum, error)
                                                                           : MXB_OK);
    }
    return MXB_OK;
}

/* Without a chosen claim it shows those that some run exceeds, or else the one with the least slack. */
mxb_status mxb_draw_exceedance(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    size_t tightest = SIZE_MAX;
    mxb_format(figure->title, sizeof figure->title, "Share of runs above the bound, with its interval");
    mxb_set_axes(figure, "t", true, "share of runs", false);
    for (size_t claim = 0; r->runs[v->c] > 0 && claim < r->size[MXB_CLAIM]; claim++) {
        const size_t test = mxb_at_test(r, v->c, claim, v->delta);
        if (r->applies[v->c * r->size[MXB_CLAIM] + claim] == 0 || mxb_is_on_average(r, claim) ||
            (v->claim != SIZE_MAX && claim != v->claim)) {
            continue;
        }
        MXB_TRY(r->exceedances_any[test] > 0 ? add_shares(v, claim, figure, notes, error) : MXB_OK);
        if (tightest == SIZE_MAX || r->slack_last[test] < r->slack_last[mxb_at_test(r, v->c, tightest, v->delta)]) {
            tightest = claim;
        }
    }
    MXB_TRY(figure->count == 0 && tightest != SIZE_MAX ? add_shares(v, tightest, figure, notes, error) : MXB_OK);
    const double ends[] = {r->t[0], r->constant[MXB_STEPS][v->c]};
    const double level[] = {r->delta[v->delta], r->delta[v->delta]};
    return figure->count ? mxb_add_curve(figure, "delta", MXB_DASHED, MXB_BLACK, 2, ends, level, error) : MXB_OK;
}

static void name_tail(const mxb_view *v, double t, mxb_figure *figure) {
    mxb_format(figure->title, sizeof figure->title, "The tail of %s at t = %s", v->results->error[v->error],
               mxb_grouped(t).text);
    mxb_set_axes(figure, "1 / delta", true, "1 - delta quantile", true);
}

/* The plain runs' quantiles at the last t. */
static mxb_status add_run_tail(const mxb_view *v, mxb_series *series, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const double *quantiles = r->run_tail_quantiles + (v->c * r->size[MXB_ERROR] + v->error) * MXB_TAIL_POINTS;
    const double *deltas = r->run_tail_delta + v->c * MXB_TAIL_POINTS;
    for (size_t k = 0; k < MXB_TAIL_POINTS; k++) {
        MXB_TRY(mxb_add_datum(figure, series, (mxb_datum){1 / deltas[k], quantiles[k], NAN, NAN, NULL}, error));
    }
    return MXB_OK;
}

static mxb_status draw_far_tail(const mxb_view *v, size_t time, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t chances = r->size[MXB_TAIL_P] - 1; /* the last lies beyond every delta */
    double x[MXB_MOST_TAIL_CHANCES];
    name_tail(v, r->tail_t[time], figure);
    mxb_series *band = mxb_add_series(figure, "confidence band", MXB_BAND, MXB_BLUE);
    mxb_series *middle = mxb_add_series(figure, "by splitting", MXB_LINE, MXB_BLUE);
    for (size_t p = 0; p < chances; p++) {
        const size_t at = mxb_at_tail_quantile(r, v->c, v->error, p, time);
        const mxb_datum datum = {x[p] = 1 / r->tail_p[p], r->tail_quantiles[at], r->tail_quantiles_low[at],
                                 r->tail_quantiles_high[at], NULL};
        MXB_TRY(mxb_add_datum(figure, band, datum, error));
        MXB_TRY(mxb_add_datum(figure, middle, datum, error));
    }
    if (r->tail_t[time] == r->constant[MXB_STEPS][v->c]) {
        MXB_TRY(add_run_tail(v, mxb_add_series(figure, "plain runs", MXB_POINTS, MXB_BLACK), figure, error));
    }
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const double *bounds = r->tail_bounds + (v->c * r->size[MXB_CLAIM] + claim) * r->size[MXB_TAIL_P];
        if (shows_claim(v, v->c, claim) && !mxb_is_on_average(r, claim)) {
            MXB_TRY(mxb_add_curve(figure, r->claim[claim], MXB_DASHED, mxb_claim_colour(figure, r, claim), chances, x,
                                  bounds, error));
        }
    }
    for (size_t d = 0; d < r->size[MXB_DELTA]; d++) {
        const mxb_obstacle blindness = (mxb_obstacle)r->tail_blindness[mxb_at_blindness(r, v->c, d, time)];
        if (blindness) {
            mxb_putf(notes, "The true tail may be heavier: %s.", mxb_obstacle_name(blindness));
            mxb_end_sentence(notes);
            break;
        }
    }
    return MXB_OK;
}

mxb_status mxb_draw_tail(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t times = mxb_tail_times(r, v->c, v->error);
    say_of_the_runs(v, notes);
    if (times > 0 && r->populations[v->c] > 0) {
        return draw_far_tail(v, times - 1, figure, notes, error);
    }
    const double median = r->run_tail_quantiles[(v->c * r->size[MXB_ERROR] + v->error) * MXB_TAIL_POINTS];
    const double *deltas = r->run_tail_delta + v->c * MXB_TAIL_POINTS;
    name_tail(v, r->t[mxb_case_times(r, v->c) - 1], figure);
    MXB_TRY(add_run_tail(v, mxb_add_series(figure, "measured", MXB_JOINED_POINTS, MXB_BLUE), figure, error));
    mxb_series *shape =
        mxb_add_series(figure, "the bounds' 1 / sqrt(delta), from the median", MXB_DASHED, MXB_VERMILION);
    for (size_t k = 0; k < MXB_TAIL_POINTS; k++) {
        const mxb_datum datum = {1 / deltas[k], median * sqrt(deltas[0] / deltas[k]), NAN, NAN, NULL};
        MXB_TRY(mxb_add_datum(figure, shape, datum, error));
    }
    return MXB_OK;
}

mxb_status mxb_draw_mixing(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const double *k = r->curve_k + v->c * MXB_CURVE_POINTS;
    const double *distance = r->curve_d + v->c * MXB_CURVE_POINTS;
    if (isnan(distance[0])) {
        return MXB_OK;
    }
    mxb_format(figure->title, sizeof figure->title, "The chain's distance from stationarity; t_mix = %s",
               mxb_grouped(r->constant[MXB_T_MIX][v->c]).text);
    if (mxb_mixing_is_bounded(r, v->c)) {
        mxb_format(figure->title, sizeof figure->title, "An upper bound on the chain's distance from stationarity");
        mxb_putf(notes, "t_mix is from %s to %s.", mxb_grouped(r->constant[MXB_T_MIX_LOW][v->c]).text,
                 mxb_grouped(r->constant[MXB_T_MIX_HIGH][v->c]).text);
        mxb_end_sentence(notes);
    }
    mxb_set_axes(figure, "k", true, "d(k)", false);
    MXB_TRY(mxb_add_curve(figure, "d(k)", MXB_JOINED_POINTS, MXB_BLUE, MXB_CURVE_POINTS, k, distance, error));
    double ends[] = {1, 10};
    for (size_t i = 0; i < MXB_CURVE_POINTS; i++) {
        ends[1] = fmax(ends[1], k[i]);
    }
    return mxb_add_curve(figure, "1/4", MXB_DASHED, MXB_BLACK, 2, ends, (double[]){0.25, 0.25}, error);
}

mxb_status mxb_draw_functions(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t first = v->c * MXB_SKETCH_POINTS;
    const double *x = r->sketch_x + first;
    const bool few = r->constant[MXB_STATES][v->c] <= 40;
    mxb_format(figure->title, sizeof figure->title, "What was learned by t = %s",
               mxb_grouped(r->constant[MXB_STEPS][v->c]).text);
    say_of_the_runs(v, notes);
    mxb_set_axes(figure, "x", false, "f(x)", false);
    MXB_TRY(mxb_add_curve(figure, "f_rho", few ? MXB_POINTS : MXB_DASHED, MXB_BLACK, MXB_SKETCH_POINTS, x,
                          r->sketch_regression + first, error));
    for (size_t run = 0; run < MXB_SKETCH_RUNS; run++) {
        MXB_TRY(mxb_add_curve(figure, run ? "" : "the first runs", MXB_LINE, MXB_SKY, MXB_SKETCH_POINTS, x,
                              r->sketch_runs + first * MXB_SKETCH_RUNS + run * MXB_SKETCH_POINTS, error));
    }
    return mxb_add_curve(figure, "f_lambda", MXB_LINE, MXB_VERMILION, MXB_SKETCH_POINTS, x, r->sketch_target + first,
                         error);
}
