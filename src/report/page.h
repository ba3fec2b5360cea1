/* The parts of the report. */
#ifndef MXB_REPORT_PAGE_H
#define MXB_REPORT_PAGE_H

#include "report/figure.h"

enum { MXB_FULLY_DRAWN_CASES = 24, MXB_DRAWN_CASES = 400 };

/* ---- gallery.c ---- */

/* The page's figures, as HTML. Those of each case, those of the sweep and the leading one take one gnuplot each. */
typedef struct {
    const mxb_results *results;
    mxb_text *figures; /* [cases + 2] */
    size_t count;
    _Atomic bool lacks_gnuplot;
} mxb_gallery;

void mxb_gallery_release(mxb_gallery *g);
mxb_status mxb_draw_gallery(mxb_gallery *g, mxb_arena *arena, const mxb_monitor *monitor, mxb_error *error);

static inline const mxb_text *mxb_sweep_figures(const mxb_gallery *g) {
    return &g->figures[g->count - 2];
}

/* The one that shows the conclusion, with its caption. */
static inline const mxb_text *mxb_leading_figure(const mxb_gallery *g) {
    return &g->figures[g->count - 1];
}

/* ---- verdict_grid.c ---- */

/* A cell for each case and claim, coloured by verdict and slack, and a key to the colours. */
void mxb_put_verdict_grid(mxb_text *out, const mxb_results *r);

#endif
