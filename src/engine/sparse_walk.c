/* On a large graph each step waits for memory. So a lane asks for its next cell as soon as it knows its state, and that
 * arrives while the other lanes move. The state's label and features are asked for then too, and read much later. */
#include "engine/sparse_walk.h"

#include "engine/isa.h"

#include <string.h>

/* The streams MXB_DRAW_MOVE. A thinned sample of a large chain takes further ones, from FURTHER on. */
enum { PLAIN, WITHIN, BETWEEN, FURTHER };
enum { LINE = 8, MOST_LINES_AHEAD = 4 }; /* doubles in a cache line; lines of a state's features to ask for */

typedef struct {
    _Alignas(64) uint32_t word[MXB_STEP_BLOCK + 4][MXB_PACK];
} block_words;

bool mxb_needs_sparse_walk(const mxb_problem *problem) {
    const mxb_move_form *form = problem->samples.moves;
    return form ? form->within.alias.start || form->between.alias.start : problem->chain->next.start != NULL;
}

static void draw(const mxb_sample_source *source, uint32_t stream, size_t from, size_t to, block_words *words) {
    const mxb_lane_streams streams = {{source->seed, 0, MXB_DRAW_MOVE, stream}, source->key};
    source->isa->draw_words(&streams, (source->first + from) / 4, (to + 3) / 4 - from / 4, words->word + from / 4 * 4);
}

static inline void expect_state(const mxb_sample_form *samples, uint32_t state) {
    __builtin_prefetch(samples->state_label + state, 0, 2);
    for (size_t at = 0; at < samples->row_stride && at < (size_t)LINE * MOST_LINES_AHEAD; at += LINE) {
        __builtin_prefetch(samples->rows + state * samples->row_stride + at, 0, 2);
    }
}

/* One move in each lane, in place. The `run` of the tie is filled in here. */
static void move(const mxb_sample_source *source, const mxb_alias *alias, const uint32_t *word, mxb_tie tie,
                 uint32_t *state) {
    for (size_t lane = 0; alias->ragged && lane < MXB_PACK; lane++) {
        __builtin_prefetch(
            mxb_ragged_cell_for(alias->ragged, mxb_ragged_row_of(alias->start, state[lane]), word[lane]));
    }
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        tie.run = source->key[lane];
        state[lane] = mxb_alias_pick(alias, state[lane], word[lane], tie);
    }
}

/* From one sample to the next, for a chain that leaves thinning and independence to the walk. */
static void travel(const mxb_sample_source *source, const uint32_t *word, mxb_tie tie, size_t k, uint64_t moves,
                   uint32_t *state) {
    const mxb_chain *chain = source->problem->chain;
    if (chain->independent) {
        memset(state, 0, MXB_PACK * sizeof *state);
    }
    move(source, chain->independent ? &chain->first : &chain->next, word, tie, state);
    _Alignas(64) uint32_t further[4][MXB_PACK];
    for (uint32_t made = 0; !chain->independent && made + 1 < moves; made++) {
        if (made % 4 == 0) {
            const mxb_lane_streams streams = {{source->seed, 0, MXB_DRAW_MOVE, FURTHER + made / 4}, source->key};
            source->isa->draw_words(&streams, source->first + k, 1, further);
        }
        tie.index = 1 + made;
        move(source, &chain->next, further[made % 4], tie, state);
    }
}

static void walk_ragged(const mxb_sample_source *source, const block_words *words, size_t from, size_t to) {
    const mxb_alias alias = source->problem->chain->next;
    const mxb_sample_form samples = source->problem->samples;
    mxb_ragged_row row[MXB_PACK];
    const mxb_ragged_cell *cell[MXB_PACK];
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        row[lane] = mxb_ragged_row_of(alias.start, source->current[lane]);
        cell[lane] = mxb_ragged_cell_for(alias.ragged, row[lane], words->word[from][lane]);
    }
    for (size_t k = from; k < to; k++) {
        const uint32_t *word = words->word[k];
        const uint32_t *next_word = words->word[MXB_MIN(k + 1, to - 1)];
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            const mxb_ragged_row *choice = mxb_ragged_choice(cell[lane], row[lane].width, word[lane]);
            if (__builtin_expect(choice != NULL, 1)) {
                row[lane] = *choice;
            } else {
                const mxb_tie tie = {source->seed, source->key[lane], source->first + k};
                row[lane] = mxb_ragged_row_of(alias.start, mxb_alias_pick(&alias, row[lane].state, word[lane], tie));
            }
            cell[lane] = mxb_ragged_cell_for(alias.ragged, row[lane], next_word[lane]);
            __builtin_prefetch(cell[lane]);
            expect_state(&samples, source->state[k][lane] = row[lane].state);
        }
    }
}

void mxb_sparse_walk(mxb_sample_source *source, size_t from, size_t to) {
    const mxb_chain *chain = source->problem->chain;
    block_words words;
    if (from == to) {
        return;
    }
    draw(source, PLAIN, from, to, &words);
    const bool plain = chain->next.ragged && !mxb_walk_takes_variants(chain);
    if (plain) {
        walk_ragged(source, &words, from, to);
    }
    for (size_t k = from; !plain && k < to; k++) {
        const mxb_tie tie = {source->seed, 0, source->first + k};
        if (mxb_walk_takes_variants(chain)) {
            travel(source, words.word[k], tie, k, chain->thin, source->current);
        } else {
            move(source, &chain->next, words.word[k], tie, source->current);
        }
        memcpy(source->state[k], source->current, sizeof source->current);
    }
    for (size_t at = from * MXB_PACK; at < to * MXB_PACK; at++) {
        source->label[at / MXB_PACK][at % MXB_PACK] = source->state_label[source->state[at / MXB_PACK][at % MXB_PACK]];
    }
    memcpy(source->current, source->state[to - 1], sizeof source->current);
}

void mxb_sparse_walk_moves(mxb_sample_source *source, size_t from, size_t to) {
    const mxb_problem *problem = source->problem;
    const mxb_move_form *form = problem->samples.moves;
    const bool travels = mxb_walk_takes_variants(problem->chain);
    block_words within;
    block_words between;
    draw(source, WITHIN, from, to, &within);
    draw(source, BETWEEN, from, to, &between);
    for (size_t k = from; k < to; k++) {
        const uint64_t position = source->first + k;
        const mxb_tie tie = {source->seed, 0, 2 * position};
        if (position > 0 && travels) {
            travel(source, between.word[k], tie, k, problem->chain->thin - 1, source->current);
        } else if (position > 0 && mxb_moves_lie_apart(form)) {
            move(source, &form->between.alias, between.word[k], tie, source->current);
        }
        memcpy(source->state[k], source->current, sizeof source->current);
        move(source, &form->within.alias, within.word[k], (mxb_tie){source->seed, 0, 2 * position + 1},
             source->current);
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            source->next[k][lane] = source->current[lane];
            source->label[k][lane] = mxb_move_reward(problem, source->state[k][lane], source->next[k][lane]);
        }
    }
}
