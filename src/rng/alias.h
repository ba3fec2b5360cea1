/* Alias tables: one 32-bit word picks from any finite law, with further bits on the rare tie. */
#ifndef MXB_RNG_ALIAS_H
#define MXB_RNG_ALIAS_H

#include "rng/rng.h"

/* The top bits of the word choose a cell. A word below `cut` takes choice[0], and one above it choice[1]. */
typedef struct {
    uint32_t cut;
    uint16_t choice[2];
} mxb_alias_cell;

typedef struct {
    unsigned bits;        /* each row has 2^bits cells; at least 1 */
    mxb_alias_cell *cell; /* [rows][2^bits] */
    double *remainder;    /* the chance of choice[0] when the word equals `cut` */
    /* For a table of at most MXB_SHORT_ALIAS cells, which fits in registers, else NULL: each cell in 32 bits, as the 16
     * bits of `cut` after those that choose the cell, then choice[1] and choice[0]. */
    uint32_t *brief;
} mxb_alias;

enum { MXB_SHORT_ALIAS = 32 };

mxb_status mxb_alias_new(mxb_arena *arena, size_t rows, size_t widest, mxb_alias *alias, mxb_error *error);
/* `work` holds 2^bits doubles and `queue` as many indices. The chances must sum to 1. */
void mxb_alias_fill(mxb_alias *alias, size_t row, size_t count, const uint32_t *outcome, const double *chance,
                    double *work, uint32_t *queue);

uint32_t mxb_alias_settle_tie(const mxb_alias *alias, size_t cell, uint64_t seed, uint64_t run, uint64_t step);

static inline uint32_t mxb_alias_pick(const mxb_alias *alias, size_t row, uint32_t word, uint64_t seed, uint64_t run,
                                      uint64_t step) {
    const size_t at = (size_t)(((uint64_t)row << 32 | word) >> (32 - alias->bits));
    const mxb_alias_cell *cell = &alias->cell[at];
    return word == cell->cut ? mxb_alias_settle_tie(alias, at, seed, run, step) : cell->choice[word > cell->cut];
}

#endif
