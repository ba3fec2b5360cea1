#include "linalg/sparse.h"

#include "base/vmath.h"
#include "linalg/linalg.h"

enum { TILE_ROWS = 16384, LOOK_AHEAD = 32 };

mxb_status mxb_sparse_new(mxb_arena *arena, size_t rows, size_t entries, mxb_sparse *a, mxb_error *error) {
    MXB_NEW(a->start, arena, rows + 2);
    MXB_NEW(a->to, arena, entries + LOOK_AHEAD);
    MXB_NEW(a->chance, arena, entries);
    return MXB_OK;
}

mxb_status mxb_sparse_of(mxb_arena *arena, size_t rows, size_t columns, const double *dense, mxb_sparse *a,
                         mxb_error *error) {
    size_t count = 0;
    for (size_t at = 0; at < rows * columns; at++) {
        count += dense[at] != 0;
    }
    MXB_TRY(mxb_sparse_new(arena, rows, count, a, error));
    count = 0;
    for (size_t i = 0; i < rows; i++, dense += columns) {
        for (size_t j = 0; j < columns; j++) {
            if (dense[j] != 0) {
                a->to[count] = (uint32_t)j;
                a->chance[count++] = dense[j];
            }
        }
        a->start[i + 1] = count;
    }
    return MXB_OK;
}

void mxb_sparse_spread(size_t rows, size_t columns, const mxb_sparse *a, double *dense) {
    for (size_t i = 0; i < rows; i++) {
        for (size_t m = a->start[i]; m < a->start[i + 1]; m++) {
            dense[i * columns + a->to[m]] = a->chance[m];
        }
    }
}

double mxb_sparse_entry(const mxb_sparse *a, size_t row, size_t column) {
    size_t low = a->start[row];
    size_t high = a->start[row + 1];
    if (low + column < high && a->to[low + column] == column) { /* as in a full row */
        return a->chance[low + column];
    }
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (a->to[middle] == column) {
            return a->chance[middle];
        }
        *(a->to[middle] < column ? &low : &high) = middle + (a->to[middle] < column);
    }
    return 0;
}

void mxb_sparse_drop_zeros(size_t rows, mxb_sparse *a) {
    for (size_t i = 0, m = 0, kept = 0; i < rows; i++) {
        for (; m < a->start[i + 1]; m++) {
            a->to[kept] = a->to[m];
            a->chance[kept] = a->chance[m];
            kept += a->chance[m] != 0;
        }
        a->start[i + 1] = kept;
    }
}

double mxb_sparse_row_sum(const mxb_sparse *a, size_t row) {
    double sum = 0;
    for (size_t m = a->start[row]; m < a->start[row + 1]; m++) {
        sum += a->chance[m];
    }
    return sum;
}

void mxb_sparse_normalize(size_t rows, mxb_sparse *a) {
    for (size_t i = 0; i < rows; i++) {
        mxb_normalize_rows(1, a->start[i + 1] - a->start[i], a->chance + a->start[i]);
    }
}

mxb_status mxb_sparse_transpose(mxb_arena *arena, size_t n, const mxb_sparse *a, mxb_sparse *flipped,
                                mxb_error *error) {
    const size_t count = a->start[n];
    MXB_TRY(mxb_sparse_new(arena, n, count, flipped, error));
    size_t *next = flipped->start + 1; /* where each row goes on; in the end, where the next one starts */
    for (size_t m = 0; m < count; m++) {
        next[a->to[m] + 1]++;
    }
    for (size_t i = 1; i < n; i++) {
        next[i] += next[i - 1];
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t m = a->start[i]; m < a->start[i + 1]; m++) {
            __builtin_prefetch(&next[a->to[m + LOOK_AHEAD]]);
            const size_t at = next[a->to[m]]++;
            flipped->to[at] = (uint32_t)i;
            flipped->chance[at] = a->chance[m];
        }
    }
    return MXB_OK;
}

mxb_status mxb_sparse_add_diagonal(mxb_arena *arena, size_t n, double factor, const mxb_sparse *a,
                                   const double *diagonal, mxb_sparse *sum, mxb_error *error) {
    MXB_TRY(mxb_sparse_new(arena, n, a->start[n] + n, sum, error));
    for (size_t i = 0, m = 0, count = 0; i < n; i++) {
        for (bool passed = false; m < a->start[i + 1] || !passed; count++) {
            const bool on_diagonal = !passed && (m == a->start[i + 1] || a->to[m] >= i);
            const bool listed = m < a->start[i + 1] && (!on_diagonal || a->to[m] == i);
            sum->to[count] = on_diagonal ? (uint32_t)i : a->to[m];
            sum->chance[count] = (listed ? factor * a->chance[m++] : 0) + (on_diagonal ? diagonal[i] : 0);
            passed |= on_diagonal;
        }
        sum->start[i + 1] = count;
    }
    mxb_sparse_drop_zeros(n, sum);
    return MXB_OK;
}

mxb_status mxb_sparse_block(mxb_arena *arena, const mxb_sparse *a, size_t count, const size_t *member, uint32_t *place,
                            mxb_sparse *block, mxb_error *error) {
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        most += a->start[member[i] + 1] - a->start[member[i]];
    }
    MXB_TRY(mxb_sparse_new(arena, count, most, block, error));
    for (size_t i = 0; i < count; i++) {
        place[member[i]] = (uint32_t)i + 1;
    }
    for (size_t i = 0, kept = 0; i < count; i++) {
        for (size_t m = a->start[member[i]]; m < a->start[member[i] + 1]; m++) {
            if (place[a->to[m]]) {
                block->to[kept] = place[a->to[m]] - 1;
                block->chance[kept++] = a->chance[m];
            }
        }
        block->start[i + 1] = kept;
    }
    for (size_t i = 0; i < count; i++) {
        place[member[i]] = 0;
    }
    return MXB_OK;
}

typedef struct {
    size_t n, width;
    mxb_sparse a;
    const double *x;
    double *y;
} product;

/* A long row is summed in stretches, so that the many equal terms of a hub do not all round one way. */
static inline void multiply_rows(product p, size_t width, size_t first, size_t end) {
    enum { STRETCH = 256 };
    for (size_t i = first, m = p.a.start[first]; i < end; i++) {
        double sum[MXB_SPARSE_BLOCK] = {0};
        while (m < p.a.start[i + 1]) {
            double part[MXB_SPARSE_BLOCK] = {0};
            for (const size_t stop = MXB_MIN(p.a.start[i + 1], m + STRETCH); m < stop; m++) {
                const double *x = p.x + p.a.to[m] * width;
                __builtin_prefetch(p.x + p.a.to[m + LOOK_AHEAD] * width);
                for (size_t k = 0; k < width; k++) {
                    part[k] += p.a.chance[m] * x[k];
                }
            }
            for (size_t k = 0; k < width; k++) {
                sum[k] += part[k];
            }
        }
        for (size_t k = 0; k < width; k++) {
            p.y[i * width + k] = sum[k];
        }
    }
}

MXB_WIDEST static mxb_status multiply_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    (void)monitor;
    (void)error;
    const product p = *(const product *)context;
    const size_t end = MXB_MIN(p.n, (tile + 1) * TILE_ROWS);
    if (p.width == 1) {
        multiply_rows(p, 1, tile * TILE_ROWS, end);
    } else {
        multiply_rows(p, MXB_SPARSE_BLOCK, tile * TILE_ROWS, end);
    }
    return MXB_OK;
}

mxb_status mxb_sparse_multiply(const mxb_monitor *monitor, size_t n, const mxb_sparse *a, size_t width, const double *x,
                               double *y, mxb_error *error) {
    product p = {n, width, *a, x, NULL};
    p.y = y;
    if (n <= TILE_ROWS) {
        return multiply_tile(&p, 0, monitor, error);
    }
    /* On a busy machine, threads would wait for each other longer than a small product takes. */
    const mxb_monitor silent = {.threads = a->start[n] * width >= 1 << 20 ? monitor->threads : 1};
    return mxb_parallel_for(&silent, "", (n + TILE_ROWS - 1) / TILE_ROWS, multiply_tile, &p, error);
}
