/* The list of figures, and how one is made. */
#include "report/parts.h"

const mxb_figure_type mxb_figure_types[] = {
    {"errors", mxb_draw_errors, "that error is not measured, or is 0 throughout"},
    {"ladder", mxb_draw_ladder, "no claim with a finite bound applies to that error, or the error is 0"},
    {"exceedance", mxb_draw_exceedance, "no claim applies, or there are no runs yet"},
    {"tail", mxb_draw_tail, "that error is not measured, or is 0"},
    {"mixing", mxb_draw_mixing, "the chain's mixing is unknown"},
    {"functions", mxb_draw_functions, "it needs kernel regression with x in one dimension"},
    {"sweep", mxb_draw_sweep, "it needs a sweep, and an error above 0"},
    {"slack", mxb_draw_slack, "it needs a sweep, and a claim that applies"},
    {"t_mix", mxb_draw_t_mix, "it needs a sweep that changes t_mix, which must be known exactly"},
    {"t_mix_slack", mxb_draw_t_mix_slack, "it needs a sweep that changes t_mix, and a claim that applies"},
    {"compare", mxb_draw_compare, "that error is not measured, or is 0 throughout"},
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
    MXB_TEXT(notes);
    MXB_TRY(type->make(view, figure, &notes, error));
    if (figure->left_out > 0) {
        mxb_putf(&notes, "%zu more claims are left out; choose one with --claim.", figure->left_out);
        mxb_end_sentence(&notes);
    }
    for (size_t i = 0; i + 1 < notes.length; i++) {
        notes.data[i] = (char)(notes.data[i] ? notes.data[i] : ' ');
    }
    MXB_TRY(mxb_text_keep(&notes, arena, &figure->notes, error));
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
