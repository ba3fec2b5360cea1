/* Each tile of rows has its own decomposition U S V'. That of the stacked S V' gives the singular values and vt of the
 * whole, and its left factor turns each tile's U. */
#include "linalg/linalg.h"

#include <string.h>

enum { LEAST_ROWS = 2048, ROWS_A_COLUMN = 8 };

typedef struct {
    size_t m, n, tiles;
    double *a, *u;
    double *stacked, *turns; /* [tiles][n][n] */
} tall;

static size_t first_row(const tall *t, size_t tile) {
    return tile * t->m / t->tiles;
}

static mxb_status split_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    (void)monitor;
    MXB_SCRATCH(scratch);
    const tall *t = context;
    const size_t n = t->n;
    const size_t first = first_row(t, tile);
    double *vt = t->stacked + tile * n * n;
    MXB_ARRAY(double, s, &scratch, n);
    MXB_TRY(mxb_svd(first_row(t, tile + 1) - first, n, t->a + first * n, s, t->u + first * n, vt, error));
    for (size_t j = 0; j < n; j++) {
        mxb_scale(n, s[j], vt + j * n);
    }
    return MXB_OK;
}

static mxb_status turn_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    (void)monitor;
    (void)error;
    const tall *t = context;
    const size_t n = t->n;
    const size_t first = first_row(t, tile);
    const size_t rows = first_row(t, tile + 1) - first;
    const double *own = memcpy(t->a + first * n, t->u + first * n, rows * n * sizeof *own);
    mxb_gemm(rows, n, n, mxb_plain(own, n), mxb_plain(t->turns + tile * n * n, n), 0, t->u + first * n, n);
    return MXB_OK;
}

mxb_status mxb_tall_svd(const mxb_monitor *monitor, const char *stage, size_t m, size_t n, double *a, double *s,
                        double *u, double *vt, mxb_error *error) {
    MXB_SCRATCH(scratch);
    tall t = {m, n, m / MXB_MAX(LEAST_ROWS, ROWS_A_COLUMN * n), a, u};
    if (t.tiles < 2) {
        return mxb_svd(m, n, a, s, u, vt, error);
    }
    MXB_NEW(t.stacked, &scratch, t.tiles * n * n);
    MXB_NEW(t.turns, &scratch, t.tiles * n * n);
    MXB_TRY(mxb_parallel_for(monitor, stage, t.tiles, split_tile, &t, error));
    MXB_TRY(mxb_tall_svd(monitor, stage, t.tiles * n, n, t.stacked, s, t.turns, vt, error));
    return mxb_parallel_for(monitor, stage, t.tiles, turn_tile, &t, error);
}
