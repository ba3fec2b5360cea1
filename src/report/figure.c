/* The pieces from which figures are made. */
#include "report/parts.h"

#include <stdlib.h>

const char *const mxb_colour_codes[] = {"#0072B2", "#D55E00", "#009E73", "#E69F00",
                                        "#CC79A7", "#56B4E9", "#000000", "#777777"};

/* A series past the limit takes the place of the last one. */
mxb_series *mxb_add_series(mxb_figure *figure, const char *name, mxb_mark mark, mxb_colour colour) {
    mxb_series *series = &figure->series[MXB_MIN(figure->count, MXB_MOST_SERIES - 1)];
    figure->left_out += figure->count == MXB_MOST_SERIES;
    figure->count = MXB_MIN(figure->count + 1, MXB_MOST_SERIES);
    *series = (mxb_series){.name = name, .mark = mark, .colour = colour};
    return series;
}

static int by_x(const void *a, const void *b) {
    const double x = ((const mxb_datum *)a)->x;
    const double y = ((const mxb_datum *)b)->x;
    return (x > y) - (x < y);
}

void mxb_sort_series(mxb_series *series) {
    if (series->count > 0) {
        qsort(series->data, series->count, sizeof *series->data, by_x);
    }
}

mxb_status mxb_add_datum(mxb_figure *figure, mxb_series *series, mxb_datum datum, mxb_error *error) {
    MXB_GROW(series->data, figure->arena, series->count, series->capacity);
    series->data[series->count++] = datum;
    return MXB_OK;
}

mxb_status mxb_add_curve(mxb_figure *figure, const char *name, mxb_mark mark, mxb_colour colour, size_t count,
                         const double *x, const double *y, mxb_error *error) {
    mxb_series *series = mxb_add_series(figure, name, mark, colour);
    for (size_t i = 0; i < count; i++) {
        MXB_TRY(mxb_add_datum(figure, series, (mxb_datum){x[i], y[i], NAN, NAN, NULL}, error));
    }
    return MXB_OK;
}

double mxb_off_scale(const mxb_figure *figure, const mxb_series *series) {
    double least = INFINITY;
    for (size_t i = 0; i < series->count; i++) {
        least = fmin(least, series->data[i].y);
    }
    return figure->y_ceiling > 0 && least > figure->y_ceiling ? least : 0;
}

void mxb_set_axes(mxb_figure *figure, const char *x_label, bool log_x, const char *y_label, bool log_y) {
    mxb_format(figure->x_label, sizeof figure->x_label, "%s", x_label);
    mxb_format(figure->y_label, sizeof figure->y_label, "%s", y_label);
    figure->log_x = log_x;
    figure->log_y = log_y;
}

static mxb_colour usual_colour(const mxb_results *r, size_t claim) {
    static const mxb_colour users[] = {MXB_PURPLE, MXB_SKY, MXB_GREY};
    static const mxb_colour by_origin[] = {
        [MXB_FROM_PAPER] = MXB_VERMILION, [MXB_FROM_PROOF] = MXB_GREEN, [MXB_FROM_MOMENTS] = MXB_ORANGE};
    const mxb_claim *built_in = mxb_built_in_claim_named(r->claim[claim]);
    if (built_in) {
        return by_origin[built_in->origin];
    }
    size_t earlier_users = 0;
    for (size_t earlier = 0; earlier < claim; earlier++) {
        earlier_users += !mxb_built_in_claim_named(r->claim[earlier]) && mxb_claim_ever_applies(r, earlier);
    }
    return users[earlier_users % MXB_COUNT(users)];
}

/* The claim's usual colour, unless the figure has used it and has another to spare. */
mxb_colour mxb_claim_colour(const mxb_figure *figure, const mxb_results *r, size_t claim) {
    bool used[MXB_GREY + 1] = {false};
    for (size_t s = 0; s < figure->count; s++) {
        used[figure->series[s].colour] |= figure->series[s].count > 0;
    }
    const mxb_colour choices[] = {
        usual_colour(r, claim), MXB_GREY, MXB_PURPLE, MXB_SKY, MXB_BLUE, MXB_BLACK, MXB_GREEN, MXB_ORANGE,
        MXB_VERMILION};
    for (size_t i = 0; i < MXB_COUNT(choices); i++) {
        if (!used[choices[i]]) {
            return choices[i];
        }
    }
    return choices[0];
}

size_t mxb_usual_delta(const mxb_results *r) {
    size_t delta = r->size[MXB_DELTA] - 1;
    while (delta > 0 && r->delta[delta] != 0.05) {
        delta--;
    }
    return delta;
}

size_t mxb_usual_error(const mxb_results *r, size_t c) {
    const size_t sampling = mxb_find_error(r, MXB_SAMPLING);
    const size_t prediction = mxb_find_error(r, MXB_PREDICTION);
    if (mxb_is_measured(r, c, sampling)) {
        return sampling;
    }
    size_t first = 0;
    while (first + 1 < r->size[MXB_ERROR] && !mxb_is_measured(r, c, first)) {
        first++;
    }
    return mxb_is_measured(r, c, prediction) ? prediction : first;
}
