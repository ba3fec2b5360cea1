/* From a graph's weights to the moves of a walk on it. */
#ifndef MXB_CHAIN_GRAPH_WALK_H
#define MXB_CHAIN_GRAPH_WALK_H

#include "chain/parts.h"

#define MXB_SAME_WEIGHT 1e-12 /* relative */

typedef struct {
    bool directed, metropolis, largest_component;
} mxb_walk_settings;

/* The grid is sparse and square, and has no negative weight. */
mxb_status mxb_walk_on_graph(mxb_arena *arena, mxb_grid *grid, mxb_walk_settings settings, mxb_chain *chain,
                             mxb_error *error);

/* A graph beside its reverse, to go through each node's neighbours with the weights of both directions. */
typedef struct {
    mxb_sparse out, in;
} mxb_edge_pairs;

typedef struct {
    size_t from, next_out, next_in;
    uint32_t to;
    double there, back; /* one may be 0 */
} mxb_edge_pair;

mxb_status mxb_pair_edges(mxb_arena *arena, size_t n, const mxb_sparse *weights, mxb_edge_pairs *pairs,
                          mxb_error *error);

/* It stands before the node's first neighbour. */
static inline mxb_edge_pair mxb_first_pair(const mxb_edge_pairs *pairs, size_t node) {
    return (mxb_edge_pair){node, pairs->out.start[node], pairs->in.start[node]};
}

static inline bool mxb_next_pair(const mxb_edge_pairs *pairs, mxb_edge_pair *edge) {
    const uint32_t out = edge->next_out < pairs->out.start[edge->from + 1] ? pairs->out.to[edge->next_out] : UINT32_MAX;
    const uint32_t in = edge->next_in < pairs->in.start[edge->from + 1] ? pairs->in.to[edge->next_in] : UINT32_MAX;
    edge->to = MXB_MIN(out, in);
    if (edge->to == UINT32_MAX) {
        return false;
    }
    edge->there = out == edge->to ? pairs->out.chance[edge->next_out++] : 0;
    edge->back = in == edge->to ? pairs->in.chance[edge->next_in++] : 0;
    return true;
}

#endif
