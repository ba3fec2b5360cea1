/* A chain's storage, and the small helpers that every type may use. */
#include "chain/parts.h"

#include "base/limits.h"
#include "chain/recurrence.h"

#include <math.h>
#include <string.h>

size_t mxb_matrix_size(const mxb_chain *chain) {
    return chain->circulant ? chain->states : chain->states * chain->states;
}

mxb_status mxb_chain_allocate(mxb_arena *arena, mxb_chain *chain, size_t states, bool circulant, mxb_error *error) {
    if (states > MXB_MOST_DENSE_STATES) {
        return MXB_BAD_AT(chain->section->place, "the chain has %zu states, past the limit of %d", states,
                          MXB_MOST_DENSE_STATES);
    }
    chain->states = states;
    chain->circulant = circulant;
    MXB_TRY(mxb_require_memory(8.0 * (double)mxb_matrix_size(chain), "the chain", "use fewer states", error));
    MXB_NEW(chain->base, arena, mxb_matrix_size(chain));
    return MXB_OK;
}

mxb_status mxb_spread_moves(mxb_arena *arena, const mxb_chain *chain, const mxb_moves *moves, double **matrix,
                            mxb_error *error) {
    MXB_NEW(*matrix, arena, mxb_matrix_size(chain));
    mxb_sparse_spread(chain->states, chain->states, moves, *matrix);
    return MXB_OK;
}

mxb_status mxb_lazy_moves(mxb_arena *arena, size_t states, const mxb_moves *moves, double lazy, mxb_moves *lazy_moves,
                          mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, stay, &scratch, states);
    for (size_t i = 0; i < states; i++) {
        stay[i] = lazy;
    }
    return mxb_sparse_add_diagonal(arena, states, 1 - lazy, moves, stay, lazy_moves, error);
}

const char *mxb_state_name(const mxb_chain *chain, size_t state, mxb_word *room) {
    if (chain->labels) {
        return chain->labels[state];
    }
    mxb_format(room->text, sizeof room->text, "%zu", state);
    return room->text;
}

void mxb_copy_draws(const mxb_chain *chain, const double *draws, size_t stride, double *state) {
    for (size_t j = 0; j < chain->dimension; j++) {
        memcpy(state + j * MXB_PACK, draws + j * stride, MXB_PACK * sizeof *state);
    }
}

mxb_status mxb_enter_cube(const mxb_chain *chain, double *point, mxb_error *error) {
    for (size_t j = 0; j < chain->dimension; j++) {
        if (point[j] < 0 || point[j] > 1) {
            return MXB_BAD_AT(mxb_node_place(chain->section, "start"),
                              "chain.start has the coordinate %s; this chain "
                              "lives between 0 and 1",
                              mxb_exact(point[j]).text);
        }
    }
    return MXB_OK;
}

mxb_interval mxb_chain_support(const mxb_chain *chain) {
    return chain->law == MXB_ON_CUBE ? (mxb_interval){0, 1}
           : chain->recurrence       ? chain->recurrence->support
                                     : (mxb_interval){-INFINITY, INFINITY};
}

mxb_interval mxb_chain_reach(const mxb_chain *chain) {
    if (chain->law != MXB_NORMAL_LAW) {
        return chain->recurrence ? chain->recurrence->reach : mxb_chain_support(chain);
    }
    double radius = MXB_NORMAL_REACH;
    for (size_t j = 0; chain->start && j < chain->dimension; j++) {
        radius = fmax(radius, MXB_NORMAL_REACH + fabs(chain->start[j]));
    }
    return (mxb_interval){-radius, radius};
}

double mxb_chain_least_mass(const mxb_chain *chain) {
    double least = NAN;
    for (size_t i = 0; i < chain->states; i++) {
        least = fmin(least, chain->stationary[i]);
    }
    return least;
}

void mxb_chain_graph(const mxb_chain *chain, double *weights) {
    const size_t n = chain->states;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            weights[i * n + j] = chain->weights.start
                                     ? mxb_sparse_entry(&chain->weights, i, j) + mxb_sparse_entry(&chain->weights, j, i)
                                     : chain->stationary[i] * mxb_chain_own_entry(chain, i, j) +
                                           chain->stationary[j] * mxb_chain_own_entry(chain, j, i);
        }
    }
}
