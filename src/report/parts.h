/* What the files that make figures share. */
#ifndef MXB_REPORT_PARTS_H
#define MXB_REPORT_PARTS_H

#include "report/figure.h"

/* ---- figure.c ---- */

mxb_series *mxb_add_series(mxb_figure *figure, const char *name, mxb_mark mark, mxb_colour colour);
mxb_status mxb_add_datum(mxb_figure *figure, mxb_series *series, mxb_datum datum, mxb_error *error);
mxb_status mxb_add_curve(mxb_figure *figure, const char *name, mxb_mark mark, mxb_colour colour, size_t count,
                         const double *x, const double *y, mxb_error *error);
void mxb_sort_series(mxb_series *series);
void mxb_set_axes(mxb_figure *figure, const char *x_label, bool log_x, const char *y_label, bool log_y);
mxb_colour mxb_claim_colour(const mxb_figure *figure, const mxb_results *r, size_t claim);

/* ---- case_figures.c, sweep_figures.c, compare.c ---- */

mxb_figure_maker mxb_draw_errors, mxb_draw_ladder, mxb_draw_exceedance, mxb_draw_tail, mxb_draw_mixing,
    mxb_draw_functions;
mxb_figure_maker mxb_draw_sweep, mxb_draw_slack, mxb_draw_t_mix, mxb_draw_t_mix_slack, mxb_draw_compare;

#endif
