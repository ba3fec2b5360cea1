/* The figures across a sweep: along one of its axes, with the other keys as in the view's case. */
#include "report/parts.h"

static bool is_chosen(const mxb_view *v, size_t claim) {
    return v->claim == SIZE_MAX ? v->results->claim_error[claim] == (double)v->error : claim == v->claim;
}

/* A claim's last slack, or with SIZE_MAX the last mean square. */
static double height(const mxb_view *v, size_t c, size_t claim) {
    const mxb_results *r = v->results;
    return claim == SIZE_MAX ? r->mean_square[mxb_at_cell(r, c, v->error, mxb_case_times(r, c) - 1)]
                             : r->slack_last[mxb_at_test(r, c, claim, v->delta)];
}

/* Why a case has no point in a series, or NULL. Only t_mix can be an infinite x. */
static const char *why_left_out(const mxb_view *v, size_t c, size_t claim, double x) {
    const mxb_results *r = v->results;
    const double y = height(v, c, claim);
    if (isinf(x)) {
        return "t_mix is infinite";
    }
    if (r->runs[c] == 0) {
        return "no runs are done";
    }
    if (claim != SIZE_MAX && r->applies[c * r->size[MXB_CLAIM] + claim] == 0) {
        return "not every claim applies";
    }
    if (!mxb_is_measured(r, c, v->error)) {
        return "this error is not measured";
    }
    if (y > 1e-300 && y < 1e300) {
        return NULL;
    }
    return height(v, c, SIZE_MAX) >= 1e300 ? "runs diverged" : "the value is 0 or infinite";
}

/* Sets reason[case] for the cases that it leaves out, unless the claim never applies. */
static mxb_status add_across(const mxb_view *v, const double *x, size_t claim, mxb_figure *figure, const char **reason,
                             mxb_error *error) {
    const mxb_results *r = v->results;
    const bool is_slack = claim != SIZE_MAX;
    mxb_series *series = mxb_add_series(figure, is_slack ? r->claim[claim] : "measured", MXB_JOINED_POINTS,
                                        is_slack ? mxb_claim_colour(figure, r, claim) : MXB_BLUE);
    for (size_t k = 0; k < (size_t)r->axis_count[v->axis]; k++) {
        const size_t c = mxb_case_along(r, v->c, v->axis, k);
        const char *why = why_left_out(v, c, claim, x[c]);
        reason[c] = why ? why : reason[c];
        MXB_TRY(why ? MXB_OK
                    : mxb_add_datum(figure, series, (mxb_datum){x[c], height(v, c, claim), NAN, NAN, NULL}, error));
    }
    mxb_sort_series(series);
    return MXB_OK;
}

static mxb_status add_fit(const mxb_view *v, const double *x, mxb_figure *figure, mxb_error *error) {
    const mxb_series *points = &figure->series[0];
    const mxb_trend line = mxb_fit_across(v->results, v->c, v->axis, v->error, x);
    if (!figure->log_x || isnan(line.slope) || line.too_few || points->count == 0) {
        return MXB_OK;
    }
    MXB_TEXT(label);
    const char *name = NULL;
    const double ends[] = {points->data[0].x, points->data[points->count - 1].x};
    const double heights[] = {exp(line.offset + line.slope * log(ends[0])),
                              exp(line.offset + line.slope * log(ends[1]))};
    mxb_putf(&label, "fitted slope %s%s", mxb_estimate(line.slope, line.misses ? NAN : line.error).text,
             line.misses ? ", a poor fit" : "");
    MXB_TRY(mxb_text_keep(&label, figure->arena, &name, error));
    return mxb_add_curve(figure, name, MXB_DASHED, MXB_BLACK, 2, ends, heights, error);
}

static mxb_status add_slacks(const mxb_view *v, const double *x, mxb_figure *figure, const char **reason,
                             mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    bool few = false;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        bool applies = false;
        for (size_t k = 0; is_chosen(v, claim) && k < (size_t)r->axis_count[v->axis]; k++) {
            const size_t c = mxb_case_along(r, v->c, v->axis, k);
            applies = applies || r->applies[c * r->size[MXB_CLAIM] + claim] > 0;
            few = few || r->slack_at_most[mxb_at_test(r, c, claim, v->delta)] > 0;
        }
        MXB_TRY(applies ? add_across(v, x, claim, figure, reason, error) : MXB_OK);
    }
    if (few) {
        mxb_put(notes, "There are too few runs for the quantile: the true slack is at most the one shown.");
        mxb_end_sentence(notes);
    }
    return MXB_OK;
}

/* Cases that share a reason share a sentence. The reasons are used up. */
static void say_left_out(mxb_text *notes, const char **reason, size_t cases) {
    for (size_t first = 0; first < cases; first++) {
        const char *own = reason[first];
        mxb_case_list list = {0};
        for (size_t c = first; own && c < cases; c++) {
            if (reason[c] == own) {
                mxb_list_case(&list, c);
                reason[c] = NULL;
            }
        }
        if (own) {
            mxb_put(notes, "Left out: ");
            mxb_put_case_list(notes, &list);
            mxb_putf(notes, ", since %s.", own);
            mxb_end_sentence(notes);
        }
    }
}

static mxb_status make_across(mxb_view v, bool by_t_mix, bool slack, mxb_figure *figure, mxb_text *notes,
                              mxb_error *error) {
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
    mxb_set_axes(figure, numeric ? key : "case", positive, slack ? "bound / quantile" : "mean square", true);
    MXB_ARRAY(const char *, reason, figure->arena, r->size[MXB_CASE]);
    if (slack) {
        MXB_TRY(add_slacks(&v, x, figure, reason, notes, error));
    } else {
        MXB_TRY(add_across(&v, x, SIZE_MAX, figure, reason, error));
        MXB_TRY(add_fit(&v, x, figure, error));
    }
    say_left_out(notes, reason, r->size[MXB_CASE]);
    mxb_say_unequal_samples(notes, r, v.c, v.axis);
    return MXB_OK;
}

mxb_status mxb_draw_sweep(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    return make_across(*v, false, false, figure, notes, error);
}

mxb_status mxb_draw_slack(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    return make_across(*v, false, true, figure, notes, error);
}

mxb_status mxb_draw_t_mix(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    return make_across(*v, true, false, figure, notes, error);
}

mxb_status mxb_draw_t_mix_slack(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    return make_across(*v, true, true, figure, notes, error);
}
