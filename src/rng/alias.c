#include "rng/alias.h"

#include <math.h>

enum { ALWAYS_PADDED = 1 << 21, MOST_PADDING = 8 };

/* One row, as cells of equal chance. The share `own` of a cell goes to one outcome, and the rest to another. */
typedef struct {
    double *own;
    uint32_t (*outcome)[2];
    uint32_t *queue;
} row_cells;

static mxb_status new_row_cells(mxb_arena *arena, size_t width, row_cells *cells, mxb_error *error) {
    MXB_NEW(cells->own, arena, width);
    MXB_NEW(cells->outcome, arena, width);
    MXB_NEW(cells->queue, arena, width);
    return MXB_OK;
}

/* Vose's method. A tiny chance is only ever multiplied by the width, so it keeps its digits. */
static void share_out(mxb_laws laws, size_t row, uint32_t width, row_cells cells) {
    const size_t count = laws.start[row + 1] - laws.start[row];
    const uint32_t *outcome = laws.outcome + laws.start[row];
    double *own = cells.own;
    uint32_t *queue = cells.queue;
    uint32_t small = 0;     /* queue[0..small) hold less than a cell */
    uint32_t large = width; /* queue[large..width) hold a cell or more */
    size_t likeliest = 0;
    for (uint32_t i = 0; i < width; i++) {
        own[i] = i < count ? laws.chance[laws.start[row] + i] * width : 0;
        likeliest = own[i] > own[likeliest] ? i : likeliest;
        queue[own[i] < 1 ? small++ : --large] = i;
    }
    while (small > 0 && large < width) {
        const uint32_t light = queue[--small];
        const uint32_t heavy = queue[large];
        cells.outcome[light][0] = outcome[light < count ? light : heavy];
        cells.outcome[light][1] = outcome[heavy];
        own[heavy] -= 1 - own[light];
        if (own[heavy] < 1) {
            large++;
            queue[small++] = heavy;
        }
    }
    for (uint32_t i = 0; i < width; i++) { /* what is left fills its cell, but for rounding */
        if (i < small || i >= large) {
            const uint32_t left = queue[i];
            cells.outcome[left][0] = cells.outcome[left][1] = outcome[left < count ? left : likeliest];
            own[left] = 0;
        }
    }
}

static size_t widest_row(mxb_laws laws) {
    size_t widest = 0;
    for (size_t i = 0; i < laws.rows; i++) {
        widest = MXB_MAX(widest, laws.start[i + 1] - laws.start[i]);
    }
    return widest;
}

static void set_cell(mxb_alias *alias, size_t at, uint32_t column, row_cells cells) {
    const uint32_t *outcome = cells.outcome[column];
    const double words = ldexp(cells.own[column], 32 - (int)alias->bits);
    const uint32_t cut = (column << (32 - alias->bits)) + (uint32_t)words;
    alias->cell[at] = (mxb_alias_cell){cut, {(uint16_t)outcome[0], (uint16_t)outcome[1]}};
    alias->remainder[at] = words - floor(words);
    if (alias->brief) {
        alias->brief->cut[0][at] = (uint8_t)(cut >> 16);
        alias->brief->cut[1][at] = (uint8_t)(cut >> 24);
        alias->brief->choices[at] = (uint8_t)(outcome[0] | outcome[1] << 4);
    }
}

static bool repeats_last(row_cells cells, uint32_t column) {
    const uint32_t only = cells.outcome[column][0];
    return column > 0 && cells.outcome[column][1] == only && cells.outcome[column - 1][0] == only &&
           cells.outcome[column - 1][1] == only;
}

/* A folded row has a cell for each outcome, and a run of the padding for each outcome that fills some of that. */
mxb_status mxb_alias_build(mxb_arena *arena, mxb_laws laws, mxb_alias *alias, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t widest = widest_row(laws);
    const size_t moves = laws.start[laws.rows];
    for (*alias = (mxb_alias){1}; ((size_t)1 << alias->bits) < widest;) {
        alias->bits++;
    }
    const uint32_t width = UINT32_C(1) << alias->bits;
    const size_t padded = laws.rows * width;
    const bool folded = padded > ALWAYS_PADDED && padded > MOST_PADDING * moves;
    row_cells cells;
    MXB_TRY(new_row_cells(&scratch, width, &cells, error));
    MXB_NEW(alias->cell, arena, folded ? 3 * moves : padded);
    MXB_NEW(alias->remainder, arena, folded ? 3 * moves : padded);
    if (folded) {
        MXB_NEW(alias->start, arena, laws.rows + 1);
    } else if (alias->bits <= 2 && padded <= MXB_SHORT_ALIAS) {
        MXB_NEW(alias->brief, arena, 1);
    }
    for (size_t row = 0, at = 0; row < laws.rows; row++) {
        share_out(laws, row, width, cells);
        for (uint32_t column = 0; column < width; column++) {
            if (!folded || !repeats_last(cells, column)) {
                set_cell(alias, at++, column, cells);
            }
        }
        if (folded) {
            alias->start[row + 1] = at;
        }
    }
    return MXB_OK;
}

mxb_status mxb_alias_build_ragged(mxb_arena *arena, mxb_laws laws, const size_t *onward, mxb_alias *alias,
                                  mxb_error *error) {
    enum { LOOK_AHEAD = 32 };
    MXB_SCRATCH(scratch);
    const size_t moves = laws.start[laws.rows];
    row_cells cells;
    *alias = (mxb_alias){0};
    MXB_TRY(new_row_cells(&scratch, widest_row(laws), &cells, error));
    MXB_NEW(alias->ragged, arena, moves);
    MXB_NEW(alias->start, arena, laws.rows + 1);
    for (size_t row = 0, at = 0; row < laws.rows; row++) {
        const uint32_t width = mxb_ragged_row_of(laws.start, row).width;
        share_out(laws, row, width, cells);
        for (uint32_t column = 0; column < width; column++, at++) {
            const double words = cells.own[column] * 0x1p32;
            const uint32_t *outcome = cells.outcome[column];
            __builtin_prefetch(&onward[laws.outcome[MXB_MIN(at + LOOK_AHEAD, moves - 1)]]);
            alias->ragged[at] =
                (mxb_ragged_cell){(uint32_t)words,
                                  (float)(words - (uint32_t)words),
                                  {mxb_ragged_row_of(onward, outcome[0]), mxb_ragged_row_of(onward, outcome[1])}};
        }
        alias->start[row + 1] = at;
    }
    return MXB_OK;
}

static double further_bits(mxb_tie tie) {
    return mxb_stream_uniform(&(mxb_stream){tie.seed, tie.run, MXB_DRAW_REFINE, tie.index}, tie.position);
}

/* The further bits are the fraction of the word. */
static uint32_t pick_ragged(const mxb_alias *alias, mxb_ragged_row row, uint32_t word, mxb_tie tie) {
    const mxb_ragged_cell *cell = mxb_ragged_cell_for(alias->ragged, row, word);
    const mxb_ragged_row *choice = mxb_ragged_choice(cell, row.width, word);
    if (choice) {
        return choice->state;
    }
    const double more = further_bits(tie) * row.width;
    double within = word * row.width;
    if (more >= 0x1p32 - within && cell + 1 < alias->ragged + row.first + row.width) {
        within -= 0x1p32;
        cell++;
    }
    return cell->choice[more >= cell->cut - within + cell->remainder].state;
}

/* The last cell of the row that does not start after the word. A cut lies in its own cell. */
static size_t find_folded(const mxb_alias *alias, size_t row, uint32_t word) {
    const uint32_t last_of_cell = word | UINT32_MAX >> alias->bits;
    size_t at = alias->start[row];
    for (size_t count = alias->start[row + 1] - at; count > 1; count -= count / 2) {
        at += alias->cell[at + count / 2].cut <= last_of_cell ? count / 2 : 0;
    }
    return at;
}

uint32_t mxb_alias_pick(const mxb_alias *alias, size_t row, uint32_t word, mxb_tie tie) {
    if (alias->ragged) {
        return pick_ragged(alias, mxb_ragged_row_of(alias->start, row), word, tie);
    }
    const size_t at =
        alias->start ? find_folded(alias, row, word) : (size_t)(((uint64_t)row << 32 | word) >> (32 - alias->bits));
    const mxb_alias_cell *cell = &alias->cell[at];
    return cell->choice[word == cell->cut ? further_bits(tie) >= alias->remainder[at] : word > cell->cut];
}
