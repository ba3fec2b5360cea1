/* Alias tables: one 32-bit word picks from any finite law, with further bits on the rare tie. */
#ifndef MXB_RNG_ALIAS_H
#define MXB_RNG_ALIAS_H

#include "base/memory.h"
#include "rng/rng.h"

/* The top bits of the word choose a cell. A word below `cut` takes choice[0], and one above it choice[1]. */
typedef struct {
    uint32_t cut;
    uint16_t choice[2];
} mxb_alias_cell;

enum { MXB_SHORT_ALIAS = 32 };

/* A table that fits in registers. It has at most 16 outcomes. */
typedef struct {
    uint8_t cut[2][MXB_SHORT_ALIAS];  /* the top 16 bits: their low byte, and their high one */
    uint8_t choices[MXB_SHORT_ALIAS]; /* choice[0] + 16 choice[1] */
} mxb_brief_alias;

/* A state, with the cells that hold its own moves. So a walk reads one cell a step, and nothing else. */
typedef struct {
    uint32_t state, first, width;
} mxb_ragged_row;

typedef struct {
    uint32_t cut; /* a share of the cell, in units of 2^-32 */
    float remainder;
    mxb_ragged_row choice[2];
} mxb_ragged_cell;

/* There are three layouts. */
typedef struct {
    /* Padded: each row has 2^bits cells. */
    unsigned bits;          /* at least 1 */
    mxb_alias_cell *cell;   /* [rows][2^bits] */
    double *remainder;      /* the chance of choice[0] when the word equals `cut` */
    mxb_brief_alias *brief; /* NULL unless there are at most 4 cells a row and MXB_SHORT_ALIAS in all */

    /* Folded: it picks what the padded one would, but keeps only the first of a run of cells that have one outcome. */
    size_t *start; /* [rows + 1], or NULL if the table is padded */

    /* Ragged: a row has as many cells as outcomes. */
    mxb_ragged_cell *ragged; /* or NULL */
} mxb_alias;

/* The laws of the rows: row i has outcomes start[i] to start[i + 1] - 1, whose chances sum to 1. */
typedef struct {
    size_t rows;
    const size_t *start;
    const uint32_t *outcome;
    const double *chance;
} mxb_laws;

/* Padded, or folded if a few long rows would make that huge. Outcomes are below 2^16. */
mxb_status mxb_alias_build(mxb_arena *arena, mxb_laws laws, mxb_alias *alias, mxb_error *error);
/* `onward` is the `start` of the table that the outcomes are rows of. */
mxb_status mxb_alias_build_ragged(mxb_arena *arena, mxb_laws laws, const size_t *onward, mxb_alias *alias,
                                  mxb_error *error);

/* Where the further bits for a tie come from: a position in one of the streams MXB_DRAW_REFINE. */
typedef struct {
    uint64_t seed, run, position;
    uint32_t index;
} mxb_tie;

uint32_t mxb_alias_pick(const mxb_alias *alias, size_t row, uint32_t word, mxb_tie tie);

static inline mxb_ragged_row mxb_ragged_row_of(const size_t *start, size_t row) {
    return (mxb_ragged_row){(uint32_t)row, (uint32_t)start[row], (uint32_t)(start[row + 1] - start[row])};
}

/* The whole part of word * width / 2^32 chooses the cell, and the rest chooses within it. */
static inline const mxb_ragged_cell *mxb_ragged_cell_for(const mxb_ragged_cell *cells, mxb_ragged_row row,
                                                         uint32_t word) {
    return cells + row.first + ((uint64_t)word * row.width >> 32);
}

/* NULL if the word is so near the cut, or the end of the cell, that further bits must decide. */
static inline const mxb_ragged_row *mxb_ragged_choice(const mxb_ragged_cell *cell, uint32_t width, uint32_t word) {
    const uint32_t within = word * width;
    return cell->cut - within < width || ~within < width ? NULL : &cell->choice[within > cell->cut];
}

#endif
