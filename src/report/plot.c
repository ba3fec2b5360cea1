/* mxb_plot: one figure as a picture, or its numbers as CSV or JSON. */
#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/options.h"
#include "report/figure.h"

static mxb_status find_name(const char *flag, const char *wanted, const char *const *names, size_t count, size_t *index,
                            mxb_error *error) {
    MXB_TEXT(known);
    for (size_t i = 0; wanted && i < count; i++) {
        if (mxb_same(names[i], wanted)) {
            *index = i;
            return MXB_OK;
        }
        mxb_putf(&known, "%s%s", i ? ", " : "", names[i]);
    }
    MXB_TRY(mxb_text_check(&known, error));
    return wanted ? MXB_BAD("%s is '%.60s'; the choices here are: %s", flag, wanted, count ? known.data : "none")
                  : MXB_OK;
}

static mxb_status choose_view(const mxb_results *r, const mxb_options *options, mxb_view *view, mxb_error *error) {
    *view = (mxb_view){r, options->case_index, 0, mxb_usual_delta(r), 0, SIZE_MAX};
    if (view->c >= r->size[MXB_CASE]) {
        return MXB_BAD("there is no case %zu; the file has cases 0 to %zu", view->c, r->size[MXB_CASE] - 1);
    }
    const bool compares = mxb_same(options->figure, "compare");
    view->error = compares ? mxb_compared_error(r) : mxb_usual_error(r, view->c);
    MXB_TRY(find_name("--claim", options->claim, r->claim, r->size[MXB_CLAIM], &view->claim, error));
    view->error =
        options->claim && mxb_has_claim_error(r, view->claim) ? (size_t)r->claim_error[view->claim] : view->error;
    MXB_TRY(find_name("--error", options->error, r->error, r->size[MXB_ERROR], &view->error, error));
    view->as_delivered = !options->error && !options->claim;
    size_t clock = 0;
    MXB_TRY(compares ? find_name("--x", options->x, (const char *const[]){"t", "samples"}, 2, &clock, error)
                     : find_name("--x", options->x, r->axis_key, r->size[MXB_AXIS], &view->axis, error));
    view->clock = !options->x ? MXB_BY_EITHER : clock ? MXB_BY_SAMPLES : MXB_BY_T;
    mxb_word words[MXB_MOST_DELTAS];
    const char *deltas[MXB_MOST_DELTAS];
    for (size_t d = 0; d < r->size[MXB_DELTA]; d++) {
        words[d] = mxb_exact(r->delta[d]);
        deltas[d] = words[d].text;
    }
    return find_name("--delta", isnan(options->delta) ? NULL : mxb_exact(options->delta).text, deltas,
                     r->size[MXB_DELTA], &view->delta, error);
}

static void put_numbers(mxb_text *out, const mxb_figure *figure) {
    mxb_put(out, "series,x,y,low,high\n");
    for (const mxb_series *series = figure->series; series < figure->series + figure->count; series++) {
        const mxb_series *named = series;
        while (!named->name[0] && named > figure->series) {
            named--;
        }
        for (const mxb_datum *d = series->data; d < series->data + series->count; d++) {
            const double numbers[] = {d->x, series->mark == MXB_BAND ? NAN : d->y, d->low, d->high};
            mxb_put_csv(out, d->label ? d->label : named->name);
            for (size_t i = 0; i < MXB_COUNT(numbers); i++) {
                mxb_put(out, ",");
                mxb_put_csv_number(out, numbers[i]);
            }
            mxb_put(out, "\n");
        }
    }
    if (figure->notes[0]) {
        mxb_put_csv(out, figure->notes);
        mxb_put(out, ",,,,\n");
    }
}

static void describe_series(mxb_json *json, const mxb_figure *figure, const mxb_series *series) {
    static const char *const marks[] = {[MXB_LINE] = "line",
                                        [MXB_DASHED] = "dashed",
                                        [MXB_POINTS] = "points",
                                        [MXB_JOINED_POINTS] = "joined_points",
                                        [MXB_BAND] = "band",
                                        [MXB_ERROR_BARS] = "error_bars",
                                        [MXB_RUNGS] = "rungs",
                                        [MXB_THIN_LINE] = "thin_line",
                                        [MXB_LINE_IN_BAND] = "line_in_band"};
    mxb_json_set_text(json, "name", series->name);
    mxb_json_set_text(json, "mark", marks[series->mark]);
    mxb_json_set_text(json, "colour", mxb_colour_codes[series->colour]);
    mxb_json_set_flag(json, "off_scale", mxb_off_scale(figure, series) > 0);
    for (const mxb_datum *d = series->data; d < series->data + series->count; d++) {
        mxb_json_append_number(json, "x", d->x);
        mxb_json_append_number(json, "y", d->y);
        mxb_json_append_number(json, "low", d->low);
        mxb_json_append_number(json, "high", d->high);
        if (d->label) {
            mxb_json_append_text(json, "labels", d->label);
        }
    }
}

/* All that another program needs to draw it. */
static void put_description(mxb_text *out, const mxb_figure *figure) {
    MXB_JSON(json);
    mxb_json_set_text(&json, "title", figure->title);
    mxb_json_set_text(&json, "x_label", figure->x_label);
    mxb_json_set_text(&json, "y_label", figure->y_label);
    mxb_json_set_flag(&json, "log_x", figure->log_x);
    mxb_json_set_flag(&json, "log_y", figure->log_y);
    mxb_json_set_number(&json, "y_floor", figure->y_floor);
    mxb_json_set_flag(&json, "partial", figure->partial);
    mxb_json_set_text(&json, "notes", figure->notes);
    for (const mxb_series *series = figure->series; series < figure->series + figure->count; series++) {
        MXB_JSON(entry);
        describe_series(&entry, figure, series);
        mxb_json_append_object(&json, "series", &entry);
    }
    mxb_put_json(out, &json, MXB_ONE_LINE);
    mxb_put(out, "\n");
}

/* A figure may be shown with nothing around it. The warning comes first, since long notes are cut short. */
static mxb_status warn_if_outdated(mxb_figure *figure, const mxb_results *r, mxb_error *error) {
    MXB_TEXT(notes);
    const char *warning = mxb_outdated_warning(r);
    mxb_putf(&notes, "%s%s%s", warning, *warning && *figure->notes ? " " : "", figure->notes);
    return mxb_text_keep(&notes, figure->arena, &figure->notes, error);
}

mxb_status mxb_plot(const mxb_results *results, const mxb_options *options, mxb_write_fn write, void *user,
                    mxb_error *error) {
    static const char *const endings[] = {".svg", ".png", ".pdf", ".csv"};
    MXB_SCRATCH(scratch);
    MXB_TEXT(script);
    MXB_TEXT(out);
    options = mxb_options_or_defaults(options);
    const char *names[32];
    size_t count = 0;
    size_t index = 0;
    size_t format = 0;
    for (; mxb_figure_types[count].name; count++) {
        names[count] = mxb_figure_types[count].name;
    }
    MXB_TRY(find_name("--figure", options->figure ? options->figure : "", names, count, &index, error));
    MXB_TRY(mxb_require_format(options, "text|csv|json", "a figure is written", error));
    while (options->output && options->format == MXB_AS_TEXT && !mxb_ends_with(options->output, endings[format])) {
        if (++format == MXB_COUNT(endings)) {
            return MXB_BAD("the output '%s' must end in .svg, .png, .pdf or .csv", options->output);
        }
    }
    MXB_TRY(mxb_require_other_output(options, results->path, error));
    mxb_view view;
    mxb_figure figure;
    MXB_TRY(choose_view(results, options, &view, error));
    MXB_TRY(mxb_make_figure(&scratch, &mxb_figure_types[index], &view, &figure, error));
    if (figure.count == 0) {
        return MXB_BAD("there is nothing to draw for '%s': %s%s%s", names[index], mxb_figure_types[index].lacking,
                       figure.notes[0] ? ". " : "", figure.notes);
    }
    MXB_TRY(warn_if_outdated(&figure, results, error));
    if (figure.notes[0]) {
        const mxb_monitor monitor = mxb_monitor_for(options);
        mxb_note(&monitor, "%s", figure.notes);
    }
    if (options->format == MXB_AS_JSON) {
        put_description(&out, &figure);
    } else if (format > MXB_PDF || options->format == MXB_AS_CSV) {
        put_numbers(&out, &figure);
    } else {
        bool installed = false;
        mxb_put_gnuplot(&script, &figure, (mxb_picture_format)format);
        MXB_TRY(mxb_run_gnuplot(&script, &out, &installed, error));
    }
    return mxb_deliver(&out, options, write, user, error);
}
