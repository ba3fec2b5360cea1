/* The figure `compare`: one error of several cases, on one pair of axes. */
#include "report/parts.h"

#include "stats/fit.h"

#include <string.h>

enum { MOST_CASES = MXB_GREY + 1, SLOPE_UNITS = 8 };

static size_t first_case(const mxb_view *v) {
    return v->results->size[MXB_CASE] <= MOST_CASES ? 0 : v->c;
}

static size_t end_of_cases(const mxb_view *v) {
    return MXB_MIN(first_case(v) + MOST_CASES, v->results->size[MXB_CASE]);
}

size_t mxb_compared_error(const mxb_results *r) {
    const size_t preferred[] = {mxb_find_error(r, MXB_TOTAL), mxb_find_error(r, MXB_PREDICTION)};
    for (size_t i = 0; i < MXB_COUNT(preferred) + r->size[MXB_ERROR]; i++) {
        const size_t error = i < MXB_COUNT(preferred) ? preferred[i] : i - MXB_COUNT(preferred);
        bool everywhere = true;
        for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
            everywhere &= mxb_is_measured(r, c, error);
        }
        if (everywhere) {
            return error;
        }
    }
    return mxb_usual_error(r, 0);
}

size_t mxb_delivered_error(const mxb_results *r, size_t c, size_t error) {
    static const mxb_error_kind pairs[][2] = {
        {MXB_TOTAL, MXB_AVERAGED}, {MXB_PREDICTION, MXB_AVERAGED_PREDICTION}, {MXB_WEIGHTED, MXB_AVERAGED_WEIGHTED}};
    for (size_t i = 0; i < MXB_COUNT(pairs); i++) {
        const size_t averaged = mxb_find_error(r, pairs[i][1]);
        if (error == mxb_find_error(r, pairs[i][0]) && mxb_is_measured(r, c, averaged)) {
            return averaged;
        }
    }
    return error;
}

/* Whether case c's sketch of a function lies further from case 0's than that. */
static bool sketches_differ(const double *sketches, size_t c, double tolerance) {
    bool differ = false;
    for (size_t i = 0; i < MXB_SKETCH_POINTS; i++) {
        differ |= fabs(sketches[c * MXB_SKETCH_POINTS + i] - sketches[i]) > tolerance;
    }
    return differ;
}

/* The results know a target by its norm and its sketch, and the regression function by the labels' size and its sketch.
 */
bool mxb_compared_targets_differ(const mxb_results *r) {
    const mxb_error_info *compared = mxb_error_at(r, mxb_compared_error(r));
    const bool predicts = compared == &mxb_errors[MXB_PREDICTION] || compared == &mxb_errors[MXB_AVERAGED_PREDICTION];
    const double *norm = r->constant[MXB_TARGET_NORM];
    const double *known_to = r->constant[MXB_TARGET_ERROR];
    const double *label_size = r->constant[MXB_M];
    bool differ = false;
    for (size_t c = 1; c < r->size[MXB_CASE]; c++) {
        const double tolerance = fmax(1e-9 * norm[0], known_to[c] + known_to[0]);
        differ |= predicts ? islessgreater(label_size[c], label_size[0]) ||
                                 sketches_differ(r->sketch_regression, c, 1e-9 * label_size[0])
                           : fabs(norm[c] - norm[0]) > tolerance ||
                                 sketches_differ(r->sketch_target, c, tolerance * r->constant[MXB_C_K][0]);
    }
    return differ;
}

static size_t error_of_case(const mxb_view *v, size_t c) {
    return v->as_delivered ? mxb_delivered_error(v->results, c, v->error) : v->error;
}

static bool goes_by_samples(const mxb_view *v) {
    bool differ = false;
    for (size_t c = first_case(v); c < end_of_cases(v); c++) {
        differ |= mxb_samples_a_step(v->results, c) != mxb_samples_a_step(v->results, first_case(v));
    }
    return v->clock == MXB_BY_SAMPLES || (v->clock == MXB_BY_EITHER && differ);
}

/* Short, for the key: a variant's name, and each other key without its section. */
static mxb_status name_case(mxb_figure *figure, const mxb_view *v, size_t c, const char **name, mxb_error *error) {
    const mxb_results *r = v->results;
    MXB_TEXT(text);
    mxb_put(&text, r->size[MXB_AXIS] ? "" : "median");
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        const char *key = r->axis_key[axis];
        const bool named = mxb_is_variant_axis(r, axis);
        mxb_putf(&text, "%s%s%s%s", axis ? ", " : "",
                 named              ? ""
                 : strchr(key, '.') ? strchr(key, '.') + 1
                                    : key,
                 named ? "" : " = ", r->axis_text[c * r->size[MXB_AXIS] + axis]);
    }
    mxb_put(&text, error_of_case(v, c) != v->error ? " (its average)" : "");
    return mxb_text_keep(&text, figure->arena, name, error);
}

static double quantile_of(const mxb_view *v, size_t c, double above, size_t time) {
    return v->results
        ->quantiles[mxb_at_quantile(v->results, c, error_of_case(v, c), mxb_find_p(v->results, above), time)];
}

static double largest_median(const mxb_view *v, size_t c) {
    double largest = 0;
    for (size_t time = 0; time < mxb_case_times(v->results, c); time++) {
        largest = fmax(largest, quantile_of(v, c, 0.5, time));
    }
    return largest;
}

/* A case that blows up would flatten all the others, so it leaves the figure far above the calmest. */
static double ceiling_of(const mxb_view *v) {
    double least = INFINITY;
    double first = 0;
    for (size_t c = first_case(v); c < end_of_cases(v); c++) {
        least = largest_median(v, c) > 0 ? fmin(least, largest_median(v, c)) : least;
        first = fmax(first, quantile_of(v, c, 0.5, 0));
    }
    return fmin(1e4 * fmax(least, first), 1e299);
}

/* Under replay several t have used the same samples, and the last of them stands for all. */
static mxb_status add_case(const mxb_view *v, size_t c, mxb_figure *figure, mxb_error *error) {
    const mxb_results *r = v->results;
    const double *x = goes_by_samples(v) ? r->samples + c * r->size[MXB_T] : r->t;
    const double ceiling = ceiling_of(v);
    const char *name = NULL;
    MXB_TRY(name_case(figure, v, c, &name, error));
    mxb_series *series = mxb_add_series(figure, name, MXB_LINE_IN_BAND, (mxb_colour)(c - first_case(v)));
    for (size_t time = 0, times = mxb_case_times(r, c); time < times; time++) {
        const mxb_datum d = {x[time], quantile_of(v, c, 0.5, time), quantile_of(v, c, 0.75, time),
                             fmin(quantile_of(v, c, 0.25, time), ceiling)};
        if (d.x > 0 && d.y > 1e-300 && d.y < ceiling && (time + 1 == times || x[time + 1] > x[time])) {
            MXB_TRY(mxb_add_datum(figure, series, d, error));
        }
    }
    return MXB_OK;
}

/* Of the points from that x on; NaN if they are too few. */
static double slope_from(const mxb_series *series, double from) {
    double weights[MXB_MOST_TIMES];
    size_t first = 0;
    while (first < series->count && series->data[first].x < from) {
        first++;
    }
    for (size_t i = first; i < series->count; i++) {
        weights[i - first] = log(series->data[i].x);
    }
    mxb_slope_weights(series->count - first, weights, weights);
    double slope = first + MXB_LEAST_FITTED <= series->count ? 0 : NAN;
    for (size_t i = first; i < series->count; i++) {
        slope += weights[i - first] * log(series->data[i].y);
    }
    return slope;
}

/* The slope is that of the first case's last decade, in eighths, or else -1/2. The line runs just under all bands. */
static mxb_status add_reference(mxb_figure *figure, mxb_error *error) {
    const mxb_series *first = figure->series;
    const double end = first->data[first->count - 1].x;
    const double begin = fmax(end / 10, first->data[0].x);
    const double fitted = round(SLOPE_UNITS * slope_from(first, begin));
    int above = fitted < 0 && fitted >= -4 * SLOPE_UNITS ? (int)-fitted : SLOPE_UNITS / 2;
    int below = SLOPE_UNITS;
    for (; above % 2 == 0 && below > 1; below /= 2) {
        above /= 2;
    }
    const double slope = -(double)above / below;
    double height = INFINITY; /* at the end */
    for (const mxb_series *series = first; series < first + figure->count; series++) {
        for (const mxb_datum *d = series->data; d < series->data + series->count; d++) {
            const bool beside = d->x >= begin && d->x <= end && d->low > 0;
            height = beside ? fmin(height, 0.8 * d->low * pow(end / d->x, slope)) : height;
        }
    }
    MXB_ARRAY(char, name, figure->arena, 32);
    mxb_format(name, 32, below > 1 ? "slope -%d/%d" : "slope -%d", above, below);
    return begin < end ? mxb_add_curve(figure, name, MXB_THIN_LINE, MXB_BLACK, 2, (double[]){begin, end},
                                       (double[]){height * pow(begin / end, slope), height}, error)
                       : MXB_OK;
}

static void say_of_case(const mxb_view *v, size_t c, const mxb_series *series, mxb_text *notes) {
    const mxb_results *r = v->results;
    const size_t last = mxb_case_times(r, c) - 1;
    const char *remark = series->count == 0                      ? "left out, since that error is absent, 0 or infinite"
                         : largest_median(v, c) >= ceiling_of(v) ? "grows out of the figure"
                         : r->diverged[c * r->size[MXB_T] + last] > 0 ? "some runs diverged"
                         : r->floor[mxb_at_cell(r, c, error_of_case(v, c), last)] > 0.1 * quantile_of(v, c, 0.5, last)
                             ? "the numerical floor is over a tenth of the last error"
                             : NULL;
    if (remark) {
        mxb_putf(notes, "%.40s: %s.", series->name, remark);
        mxb_end_sentence(notes);
    }
}

static void say_of_the_choice(const mxb_view *v, mxb_text *notes) {
    const mxb_results *r = v->results;
    if (r->size[MXB_CASE] > MOST_CASES) {
        mxb_putf(notes, "These are cases %zu to %zu of %zu; --case chooses the first.", first_case(v),
                 end_of_cases(v) - 1, r->size[MXB_CASE]);
        mxb_end_sentence(notes);
    }
    if (!goes_by_samples(v) && goes_by_samples(&(mxb_view){r, v->c})) {
        mxb_put(notes, "The cases use different numbers of samples for each update.");
        mxb_end_sentence(notes);
    }
}

mxb_status mxb_draw_compare(const mxb_view *v, mxb_figure *figure, mxb_text *notes, mxb_error *error) {
    const mxb_results *r = v->results;
    char label[80];
    mxb_format(label, sizeof label, "%s error", r->error[v->error]);
    for (char *at = label; (at = strchr(at, '_'));) {
        *at = ' ';
    }
    mxb_set_axes(figure, goes_by_samples(v) ? "samples" : "t", true, label, true);
    mxb_format(figure->title, sizeof figure->title, "Median and quartiles of the %s", label);
    for (size_t c = first_case(v); c < end_of_cases(v); c++) {
        MXB_TRY(add_case(v, c, figure, error));
        say_of_case(v, c, &figure->series[figure->count - 1], notes);
        figure->count -= figure->series[figure->count - 1].count == 0;
    }
    say_of_the_choice(v, notes);
    return figure->count ? add_reference(figure, error) : MXB_OK;
}
