/* The figures: what each shows, from the results alone. */
#include "report/figure.h"

#include "report/words.h"
#include "stats/binomial.h"

#include <stdlib.h>
#include <string.h>

/* A series past the limit is left out. */
static mxb_series *add_series(mxb_figure *figure, const char *name, mxb_mark mark, mxb_colour colour) {
    mxb_series *series = &figure->series[MXB_MIN(figure->count, MXB_MOST_SERIES - 1)];
    figure->count = MXB_MIN(figure->count + 1, MXB_MOST_SERIES);
    *series = (mxb_series){.name = name, .mark = mark, .colour = colour};
    return series;
}

static mxb_status add_datum(mxb_figure *figure, mxb_series *series, mxb_datum datum, mxb_error *error) {
    MXB_GROW(series->data, figure->arena, series->count, series->capacity);
    series->data[series->count++] = datum;
    return MXB_OK;
}

static mxb_status add_curve(mxb_figure *figure, const char *name, mxb_mark mark, mxb_colour colour, size_t count,
                            const double *x, const double *y, mxb_error *error) {
    mxb_series *series = add_series(figure, name, mark, colour);
    for (size_t i = 0; i < count; i++) {
        MXB_TRY(add_datum(figure, series, (mxb_datum){x[i], y[i], NAN, NAN, NULL}, error));
    }
    return MXB_OK;
}

static void set_axes(mxb_figure *figure, const char *x_label, bool log_x, const char *y_label, bool log_y) {
    mxb_format(figure->x_label, sizeof figure->x_label, "%s", x_label);
    mxb_format(figure->y_label, sizeof figure->y_label, "%s", y_label);
    figure->log_x = log_x;
    figure->log_y = log_y;
}

static bool shows_claim(const mxb_view *v, size_t c, size_t claim) {
    const mxb_results *r = v->results;
    return r->applies[c * r->size[MXB_CLAIM] + claim] > 0 &&
           (v->claim == SIZE_MAX ? r->claim_error[claim] == (double)v->error : claim == v->claim);
}

static mxb_colour usual_colour(const mxb_results *r, size_t claim) {
    static const mxb_colour users[] = {MXB_PURPLE, MXB_SKY, MXB_GREY};
    if (claim >= MXB_BUILT_IN_CLAIMS) {
        return users[(claim - MXB_BUILT_IN_CLAIMS) % MXB_COUNT(users)];
    }
    return mxb_starts_with(r->claim[claim], "proved")   ? MXB_GREEN
           : mxb_starts_with(r->claim[claim], "moment") ? MXB_ORANGE
                                                        : MXB_VERMILION;
}

/* The claim's usual colour, unless the figure has used it and has another to spare. */
static mxb_colour claim_colour(const mxb_figure *figure, const mxb_results *r, size_t claim) {
    bool used[MXB_GREY + 1] = {false};
    for (size_t s = 0; s < figure->count; s++) {
        used[figure->series[s].colour] |= figure->series[s].count > 0;
    }
    const mxb_colour choices[] = {usual_colour(r, claim), MXB_GREY, MXB_PURPLE, MXB_SKY, MXB_BLUE, MXB_BLACK};
    for (size_t i = 0; i < MXB_COUNT(choices); i++) {
        if (!used[choices[i]]) {
            return choices[i];
        }
    }
    return choices[0];
}

static const double *bounds_of(const mxb_view *v, size_t claim, size_t delta) {
    return v->results->bound + mxb_at_test(v->results, v->c, claim, delta) * v->results->size[MXB_T];
}

static const double *quantiles_of(const mxb_view *v, double above) {
    return v->results->quantiles + mxb_at_quantile(v->results, v->c, v->error, mxb_find_p(v->results, above), 0);
}

static mxb_status make_errors(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t times = mxb_case_times(r, v->c);
    const size_t first = mxb_at_cell(r, v->c, v->error, 0);
    const bool sure = v->error == MXB_INITIAL;
    set_axes(figure, "t", true, r->error[v->error], true);
    double least = INFINITY;
    for (size_t band = 0; band < 2; band++) {
        mxb_series *series =
            add_series(figure, band ? "25% to 75% of runs" : "5% to 95% of runs", MXB_BAND, band ? MXB_BLUE : MXB_SKY);
        for (size_t i = 0; i < times; i++) {
            const double low = quantiles_of(v, band ? 0.75 : 0.95)[i];
            const double high = quantiles_of(v, band ? 0.25 : 0.05)[i];
            MXB_TRY(add_datum(figure, series, (mxb_datum){r->t[i], high, low, high, NULL}, error));
            least = low > 0 ? fmin(least, low) : least;
        }
    }
    /* An error that falls to nothing, or a vast bound, would flatten all else. */
    figure->y_floor = isfinite(least) ? fmax(least * 1e-4, r->largest[first] * 1e-40) : 0;
    figure->y_ceiling = 1e12 * mxb_largest(times, r->largest + first);
    MXB_TRY(add_curve(figure, "median", MXB_LINE, MXB_BLUE, times, r->t, quantiles_of(v, 0.5), error));
    MXB_TRY(sure ? add_curve(figure, "largest", MXB_DASHED, MXB_BLUE, times, r->t, r->largest + first, error) : MXB_OK);
    mxb_series *exact = add_series(figure, "exact root mean square", MXB_POINTS, MXB_BLACK);
    mxb_series *floor = add_series(figure, "numerical floor", MXB_DASHED, MXB_GREY);
    for (size_t i = 0; i < times; i++) {
        MXB_TRY(add_datum(figure, exact, (mxb_datum){r->t[i], sqrt(r->exact_mean_square[first + i]), NAN, NAN, NULL},
                          error));
        if (r->floor[first + i] > 0.1 * quantiles_of(v, 0.5)[i]) {
            MXB_TRY(add_datum(figure, floor, (mxb_datum){r->t[i], r->floor[first + i], NAN, NAN, NULL}, error));
        }
    }
    const size_t unbounded = figure->count;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (shows_claim(v, v->c, claim)) {
            MXB_TRY(add_curve(figure, r->claim[claim], MXB_LINE, claim_colour(figure, r, claim), times, r->t,
                              bounds_of(v, claim, v->delta), error));
        }
    }
    if (figure->count == unbounded) {
        mxb_format(figure->title, sizeof figure->title, "The %s error; %s", r->error[v->error],
                   v->claim == SIZE_MAX ? "no claim applies" : "the claim does not apply");
    } else {
        mxb_format(figure->title, sizeof figure->title, "The %s error, and bounds%s%s", r->error[v->error],
                   sure ? "" : " at delta = ", sure ? "" : mxb_exact(r->delta[v->delta]).text);
    }
    return MXB_OK;
}

static int by_x(const void *a, const void *b) {
    const double x = ((const mxb_datum *)a)->x;
    const double y = ((const mxb_datum *)b)->x;
    return (x > y) - (x < y);
}

static mxb_status make_ladder(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t last = mxb_case_times(r, v->c) - 1;
    const bool sure = v->error == MXB_INITIAL;
    const double measured =
        sure ? r->largest[mxb_at_cell(r, v->c, v->error, last)] : quantiles_of(v, r->delta[v->delta])[last];
    mxb_format(figure->title, sizeof figure->title, "Bounds on %s at t = %s, delta = %s", r->error[v->error],
               mxb_grouped(r->t[last]).text, mxb_exact(r->delta[v->delta]).text);
    set_axes(figure, r->error[v->error], true, "", false);
    mxb_series *rungs = add_series(figure, "", MXB_RUNGS, MXB_BLUE);
    for (size_t claim = 0; measured > 0 && claim <= r->size[MXB_CLAIM]; claim++) {
        const bool is_bound = claim < r->size[MXB_CLAIM];
        const double x = is_bound ? bounds_of(v, claim, v->delta)[last] : measured;
        if (is_bound ? shows_claim(v, v->c, claim) && x > 0 && isfinite(x) : rungs->count > 0) {
            MXB_TEXT(label);
            mxb_datum rung = {x, 0, NAN, NAN, sure ? "largest of the runs" : "measured quantile"};
            mxb_putf(&label, "%.28s (%sx)", is_bound ? r->claim[claim] : "", mxb_short(x / measured, 2).text);
            MXB_TRY(is_bound ? mxb_text_keep(&label, figure->arena, &rung.label, error) : MXB_OK);
            MXB_TRY(add_datum(figure, rungs, rung, error));
        }
    }
    if (rungs->count > 0) {
        qsort(rungs->data, rungs->count, sizeof *rungs->data, by_x);
    }
    for (size_t i = 0; i < rungs->count; i++) {
        rungs->data[i].y = (double)i;
    }
    return MXB_OK;
}

static mxb_status add_shares(const mxb_view *v, size_t claim, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const double *counts = r->exceedances + mxb_at_test(r, v->c, claim, v->delta) * r->size[MXB_T];
    const uint64_t runs = (uint64_t)r->runs[v->c];
    const double level = mxb_results_levels(r, 0).holding;
    mxb_series *series = add_series(figure, r->claim[claim], MXB_ERROR_BARS, claim_colour(figure, r, claim));
    mxb_datum datum = {0};
    for (size_t i = 0; i < mxb_case_times(r, v->c); i++) {
        if (i == 0 || counts[i] != counts[i - 1]) {
            datum = (mxb_datum){0, counts[i] / (double)runs, mxb_binomial_lower_limit((uint64_t)counts[i], runs, level),
                                mxb_binomial_upper_limit((uint64_t)counts[i], runs, level), NULL};
        }
        datum.x = r->t[i];
        MXB_TRY(add_datum(figure, series, datum, error));
    }
    return MXB_OK;
}

/* Without a chosen claim it shows those that some run exceeds, or else the one with the least slack. */
static mxb_status make_exceedance(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    size_t tightest = SIZE_MAX;
    mxb_format(figure->title, sizeof figure->title, "Share of runs above the bound, with its interval");
    set_axes(figure, "t", true, "share of runs", false);
    for (size_t claim = 0; r->runs[v->c] > 0 && claim < r->size[MXB_CLAIM]; claim++) {
        const size_t test = mxb_at_test(r, v->c, claim, v->delta);
        if (r->applies[v->c * r->size[MXB_CLAIM] + claim] == 0 || (v->claim != SIZE_MAX && claim != v->claim)) {
            continue;
        }
        MXB_TRY(r->exceedances_any[test] > 0 ? add_shares(v, claim, figure, error) : MXB_OK);
        if (tightest == SIZE_MAX || r->slack_last[test] < r->slack_last[mxb_at_test(r, v->c, tightest, v->delta)]) {
            tightest = claim;
        }
    }
    MXB_TRY(figure->count == 0 && tightest != SIZE_MAX ? add_shares(v, tightest, figure, error) : MXB_OK);
    const double ends[] = {r->t[0], r->constant[MXB_STEPS][v->c]};
    const double level[] = {r->delta[v->delta], r->delta[v->delta]};
    return figure->count ? add_curve(figure, "delta", MXB_DASHED, MXB_BLACK, 2, ends, level, error) : MXB_OK;
}

static mxb_status make_tail(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t last = mxb_case_times(r, v->c) - 1;
    const double *quantiles = r->tail_quantiles + (v->c * r->size[MXB_ERROR] + v->error) * MXB_TAIL_POINTS;
    const double *deltas = r->tail_delta + v->c * MXB_TAIL_POINTS;
    mxb_format(figure->title, sizeof figure->title, "The tail of %s at t = %s", r->error[v->error],
               mxb_grouped(r->t[last]).text);
    set_axes(figure, "1 / delta", true, "1 - delta quantile", true);
    mxb_series *measured = add_series(figure, "measured", MXB_JOINED_POINTS, MXB_BLUE);
    mxb_series *shape = add_series(figure, "the bounds' 1 / sqrt(delta), from the median", MXB_DASHED, MXB_VERMILION);
    for (size_t k = 0; k < MXB_TAIL_POINTS; k++) {
        MXB_TRY(add_datum(figure, measured, (mxb_datum){1 / deltas[k], quantiles[k], NAN, NAN, NULL}, error));
        MXB_TRY(add_datum(figure, shape,
                          (mxb_datum){1 / deltas[k], quantiles[0] * sqrt(deltas[0] / deltas[k]), NAN, NAN, NULL},
                          error));
    }
    return MXB_OK;
}

static mxb_status make_mixing(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const double *k = r->curve_k + v->c * MXB_CURVE_POINTS;
    mxb_format(figure->title, sizeof figure->title, "The chain's distance from stationarity; t_mix = %s",
               mxb_grouped(r->constant[MXB_T_MIX][v->c]).text);
    set_axes(figure, "k", true, "d(k)", false);
    MXB_TRY(add_curve(figure, "d(k)", MXB_JOINED_POINTS, MXB_BLUE, MXB_CURVE_POINTS, k,
                      r->curve_d + v->c * MXB_CURVE_POINTS, error));
    double ends[] = {1, 10};
    for (size_t i = 0; i < MXB_CURVE_POINTS; i++) {
        ends[1] = fmax(ends[1], k[i]);
    }
    return add_curve(figure, "1/4", MXB_DASHED, MXB_BLACK, 2, ends, (double[]){0.25, 0.25}, error);
}

static mxb_status make_functions(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const size_t first = v->c * MXB_SKETCH_POINTS;
    const double *x = r->sketch_x + first;
    const bool few = r->constant[MXB_STATES][v->c] <= 40;
    mxb_format(figure->title, sizeof figure->title, "What was learned by t = %s",
               mxb_grouped(r->constant[MXB_STEPS][v->c]).text);
    set_axes(figure, "x", false, "f(x)", false);
    MXB_TRY(add_curve(figure, "f_rho", few ? MXB_POINTS : MXB_DASHED, MXB_BLACK, MXB_SKETCH_POINTS, x,
                      r->sketch_regression + first, error));
    for (size_t run = 0; run < MXB_SKETCH_RUNS; run++) {
        MXB_TRY(add_curve(figure, run ? "" : "the first runs", MXB_LINE, MXB_SKY, MXB_SKETCH_POINTS, x,
                          r->sketch_runs + first * MXB_SKETCH_RUNS + run * MXB_SKETCH_POINTS, error));
    }
    return add_curve(figure, "f_lambda", MXB_LINE, MXB_VERMILION, MXB_SKETCH_POINTS, x, r->sketch_target + first,
                     error);
}

static mxb_status add_across(const mxb_view *v, const double *x, size_t claim, mxb_series *series, mxb_figure *figure,
                             mxb_error *error) {
    const mxb_results *r = v->results;
    for (size_t k = 0; k < (size_t)r->axis_count[v->axis]; k++) {
        const size_t c = mxb_case_along(r, v->c, v->axis, k);
        const double y = claim == SIZE_MAX ? r->mean_square[mxb_at_cell(r, c, v->error, mxb_case_times(r, c) - 1)]
                                           : r->slack_last[mxb_at_test(r, c, claim, v->delta)];
        MXB_TRY(isfinite(x[c]) ? add_datum(figure, series, (mxb_datum){x[c], y, NAN, NAN, NULL}, error) : MXB_OK);
    }
    if (series->count > 0) {
        qsort(series->data, series->count, sizeof *series->data, by_x);
    }
    return MXB_OK;
}

static mxb_status add_fit(const mxb_view *v, const double *x, mxb_figure *figure, mxb_error *error) {
    const mxb_series *points = &figure->series[0];
    const mxb_trend trend = mxb_fit_across(v->results, v->c, v->axis, v->error, x);
    if (!figure->log_x || isnan(trend.slope)) {
        return MXB_OK;
    }
    double offset = 0;
    for (size_t i = 0; i < points->count; i++) {
        offset += (log(points->data[i].y) - trend.slope * log(points->data[i].x)) / (double)points->count;
    }
    MXB_TEXT(label);
    const char *name = NULL;
    const double ends[] = {points->data[0].x, points->data[points->count - 1].x};
    /* The standard error is that of the runs alone, and would lend weight to a line that misses the points. */
    double miss = 0;
    for (size_t i = 0; i < points->count; i++) {
        miss = fmax(miss, fabs(log(points->data[i].y) - trend.slope * log(points->data[i].x) - offset));
    }
    const bool poor = miss > log(1.5);
    mxb_putf(&label, "fitted slope %s%s", mxb_estimate(trend.slope, poor ? NAN : trend.error).text,
             poor ? ", a poor fit" : "");
    MXB_TRY(mxb_text_keep(&label, figure->arena, &name, error));
    return add_curve(figure, name, MXB_DASHED, MXB_BLACK, 2, ends,
                     (double[]){exp(offset) * pow(ends[0], trend.slope), exp(offset) * pow(ends[1], trend.slope)},
                     error);
}

/* Along one axis of the sweep, with the other keys as in the view's case. */
static mxb_status make_across(mxb_view v, bool by_t_mix, bool slack, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v.results;
    v.axis = by_t_mix ? mxb_mixing_axis(r) : v.axis;
    if (v.axis >= r->size[MXB_AXIS] || r->axis_count[v.axis] < 2) {
        return MXB_OK;
    }
    MXB_ARRAY(double, x, figure->arena, r->size[MXB_CASE]);
    bool numeric = true;
    bool positive = true;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        x[c] = by_t_mix ? r->constant[MXB_T_MIX][c] : mxb_axis_number(r, c, v.axis);
        numeric = numeric && !isnan(x[c]);
        positive = positive && x[c] > 0;
    }
    for (size_t c = 0; !numeric && c < r->size[MXB_CASE]; c++) {
        x[c] = (double)c;
    }
    const char *key = by_t_mix ? "t_mix" : r->axis_key[v.axis];
    mxb_format(figure->title, sizeof figure->title, "%s of %s at the last t, against %s",
               slack ? "Slack" : "Mean square", r->error[v.error], key);
    set_axes(figure, numeric ? key : "case", positive, slack ? "bound / quantile" : "mean square", true);
    if (!slack) {
        MXB_TRY(
            add_across(&v, x, SIZE_MAX, add_series(figure, "measured", MXB_JOINED_POINTS, MXB_BLUE), figure, error));
        return add_fit(&v, x, figure, error);
    }
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (v.claim == SIZE_MAX ? r->claim_error[claim] == (double)v.error : claim == v.claim) {
            MXB_TRY(add_across(&v, x, claim,
                               add_series(figure, r->claim[claim], MXB_JOINED_POINTS, claim_colour(figure, r, claim)),
                               figure, error));
        }
    }
    return MXB_OK;
}

static mxb_status make_sweep(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    return make_across(*v, false, false, figure, error);
}

static mxb_status make_slack(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    return make_across(*v, false, true, figure, error);
}

static mxb_status make_t_mix(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    return make_across(*v, true, false, figure, error);
}

static mxb_status make_t_mix_slack(const mxb_view *v, mxb_figure *figure, mxb_error *error) {
    return make_across(*v, true, true, figure, error);
}

const mxb_figure_type mxb_figure_types[] = {
    {"errors", make_errors, "that error is not measured, or is 0 throughout"},
    {"ladder", make_ladder, "no claim with a finite bound applies to that error, or the error is 0"},
    {"exceedance", make_exceedance, "no claim applies, or there are no runs yet"},
    {"tail", make_tail, "that error is not measured, or is 0"},
    {"mixing", make_mixing, "the chain has no curve"},
    {"functions", make_functions, "it needs kernel regression with x in one dimension"},
    {"sweep", make_sweep, "it needs a sweep, and an error above 0"},
    {"slack", make_slack, "it needs a sweep, and a claim that applies"},
    {"t_mix", make_t_mix, "it needs a sweep that changes t_mix"},
    {"t_mix_slack", make_t_mix_slack, "it needs a sweep that changes t_mix, and a claim that applies"},
    {0},
};

const mxb_figure_type *mxb_find_figure(const char *name) {
    const mxb_figure_type *type = mxb_figure_types;
    while (type->name && !mxb_same(type->name, name)) {
        type++;
    }
    return type->name ? type : NULL;
}

mxb_status mxb_make_figure(mxb_arena *arena, const mxb_figure_type *type, const mxb_view *view, mxb_figure *figure,
                           mxb_error *error) {
    *figure = (mxb_figure){.arena = arena, .partial = !mxb_results_are_finished(view->results)};
    MXB_TRY(type->make(view, figure, error));
    size_t filled = 0;
    for (size_t s = 0; s < figure->count; s++) {
        mxb_series *series = &figure->series[s];
        size_t kept = 0;
        for (size_t i = 0; i < series->count; i++) {
            const mxb_datum d = series->data[i];
            if (fabs(d.x) < 1e300 && fabs(d.y) < 1e300 && (!figure->log_x || d.x > 1e-300) &&
                (!figure->log_y || d.y > 1e-300)) {
                series->data[kept++] = d;
            }
        }
        series->count = kept;
        figure->series[filled] = *series;
        filled += kept > 0;
    }
    figure->count = filled;
    return MXB_OK;
}

size_t mxb_usual_delta(const mxb_results *r) {
    size_t delta = r->size[MXB_DELTA] - 1;
    while (delta > 0 && r->delta[delta] != 0.05) {
        delta--;
    }
    return delta;
}
