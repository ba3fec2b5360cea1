#include "chain/graph_walk.h"

#include <math.h>
#include <string.h>

mxb_status mxb_pair_edges(mxb_arena *arena, size_t n, const mxb_sparse *weights, mxb_edge_pairs *pairs,
                          mxb_error *error) {
    pairs->out = *weights;
    return mxb_sparse_transpose(arena, n, weights, &pairs->in, error);
}

/* An edge may be given in one direction or in both. Of two weights that differ by rounding, the earlier row's is kept.
 */
static mxb_status mirror(mxb_arena *arena, const mxb_chain *chain, mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    mxb_edge_pairs pairs;
    mxb_sparse *both = &grid->sparse;
    MXB_TRY(mxb_pair_edges(&scratch, n, &grid->sparse, &pairs, error));
    MXB_TRY(mxb_sparse_new(arena, n, 2 * pairs.out.start[n], both, error));
    for (size_t i = 0, count = 0; i < n; i++) {
        for (mxb_edge_pair edge = mxb_first_pair(&pairs, i); mxb_next_pair(&pairs, &edge); count++) {
            const bool twice = edge.there != 0 && edge.back != 0;
            if (twice && i < edge.to && fabs(edge.there - edge.back) > MXB_SAME_WEIGHT * edge.there) {
                mxb_word rooms[2];
                return MXB_BAD_AT(mxb_grid_place(grid, i),
                                  "the edge from '%.40s' to '%.40s' has weight %g, and the way "
                                  "back has %g; set chain.directed: true if that is meant",
                                  mxb_state_name(chain, i, &rooms[0]), mxb_state_name(chain, edge.to, &rooms[1]),
                                  edge.there, edge.back);
            }
            both->to[count] = edge.to;
            both->chance[count] = !twice ? edge.there + edge.back : i < edge.to ? edge.there : edge.back;
        }
        both->start[i + 1] = count;
    }
    return MXB_OK;
}

/* The states keep the names that they had, which may be their positions. */
static mxb_status name_kept_states(mxb_arena *arena, mxb_chain *chain, mxb_grid *grid, mxb_error *error) {
    mxb_whole_graph *whole = &chain->whole;
    whole->labels = chain->labels;
    MXB_TRY(whole->labels ? MXB_OK : mxb_serial_names(arena, whole->states, 0, &whole->labels, error));
    MXB_NEW(chain->labels, arena, chain->states);
    for (size_t i = 0; i < chain->states; i++) {
        chain->labels[i] = whole->labels[whole->origin[i]];
        grid->line[i] = grid->line[whole->origin[i]];
    }
    return MXB_OK;
}

/* Of several that are largest, the one with the first node. */
static mxb_status keep_largest_component(mxb_arena *arena, mxb_chain *chain, mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    const mxb_sparse all = grid->sparse;
    mxb_classes components;
    MXB_TRY(mxb_find_components(&scratch, n, &all, &components, error));
    MXB_ARRAY(size_t, size, &scratch, components.count);
    for (size_t i = 0; i < n; i++) {
        size[components.of[i]]++;
    }
    size_t largest = components.of[0];
    for (size_t i = 0; i < n; i++) {
        largest = size[components.of[i]] > size[largest] ? components.of[i] : largest;
    }
    if (size[largest] == n) {
        return MXB_OK;
    }
    if (size[largest] == 1) {
        return MXB_BAD_AT(mxb_node_place(chain->section, "component"),
                          "no two nodes lead to each other, so the largest component is a single node; set "
                          "chain.directed: false to walk each edge both ways");
    }
    chain->whole.states = n;
    MXB_NEW(chain->whole.origin, arena, size[largest]);
    chain->states = mxb_class_members(chain, &components, largest, chain->whole.origin);
    MXB_ARRAY(uint32_t, place, &scratch, n);
    MXB_TRY(mxb_sparse_block(arena, &all, chain->states, chain->whole.origin, place, &grid->sparse, error));
    return name_kept_states(arena, chain, grid, error);
}

static mxb_status find_degrees(const mxb_chain *chain, const mxb_grid *grid, bool directed, double *degree,
                               mxb_error *error) {
    for (size_t i = 0; i < chain->states; i++) {
        degree[i] = mxb_sparse_row_sum(&grid->sparse, i);
        if (degree[i] == 0 || !isfinite(degree[i])) {
            mxb_word room;
            return MXB_BAD_AT(mxb_grid_place(grid, i),
                              "the edges out of node '%.60s' weigh %g in all, so the walk cannot leave it; remove the "
                              "node, give it an edge, or set chain.component: largest%s",
                              mxb_state_name(chain, i, &room), degree[i],
                              directed ? "; chain.directed: false walks each edge both ways" : "");
        }
    }
    return MXB_OK;
}

/* The simple walk proposes, and the uniform law is the target: P_ij = min(Q_ij, Q_ji). */
static mxb_status metropolize(mxb_arena *arena, size_t n, const mxb_moves *simple, mxb_moves *moves, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_edge_pairs pairs;
    MXB_TRY(mxb_pair_edges(&scratch, n, simple, &pairs, error));
    MXB_ARRAY(double, rejected, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        for (mxb_edge_pair edge = mxb_first_pair(&pairs, i); mxb_next_pair(&pairs, &edge);) {
            if (edge.there > edge.back) {
                simple->chance[edge.next_out - 1] = edge.back;
                rejected[i] += edge.there - edge.back;
            }
        }
        rejected[i] = rejected[i] > 1e-14 ? rejected[i] : 0; /* rounding must not break a period */
    }
    return mxb_sparse_add_diagonal(arena, n, 1, simple, rejected, moves, error);
}

/* Whether the weights are whole numbers, and as much enters each node as leaves it. */
static mxb_status is_eulerian(size_t n, const mxb_sparse *weights, const double *degree, bool *eulerian,
                              mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, entering, &scratch, n);
    *eulerian = true;
    for (size_t m = 0; *eulerian && m < weights->start[n]; m++) {
        entering[weights->to[m]] += weights->chance[m];
        *eulerian = weights->chance[m] == floor(weights->chance[m]) && entering[weights->to[m]] < 0x1p53;
    }
    for (size_t i = 0; i < n; i++) {
        *eulerian &= entering[i] == degree[i];
    }
    return MXB_OK;
}

mxb_status mxb_walk_on_graph(mxb_arena *arena, mxb_grid *grid, mxb_walk_settings settings, mxb_chain *chain,
                             mxb_error *error) {
    chain->states = grid->matrix.rows;
    chain->labels = grid->labels;
    MXB_TRY(settings.directed ? MXB_OK : mirror(arena, chain, grid, error));
    MXB_TRY(settings.largest_component ? keep_largest_component(arena, chain, grid, error) : MXB_OK);
    const size_t n = chain->states;
    mxb_moves *moves = &grid->sparse;
    if (!mxb_chain_is_large(chain)) {
        MXB_TRY(mxb_lazy_moves(arena, n, moves, 0, &chain->weights, error)); /* a copy */
    }
    MXB_ARRAY(double, degree, arena, n);
    MXB_TRY(find_degrees(chain, grid, settings.directed, degree, error));
    bool has_closed_form = !settings.directed || settings.metropolis;
    chain->reversible = has_closed_form;
    MXB_TRY(has_closed_form ? MXB_OK : is_eulerian(n, moves, degree, &has_closed_form, error));
    chain->known_law = has_closed_form ? degree : NULL;
    for (size_t i = 0; i < n; i++) {
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            moves->chance[m] /= degree[i];
        }
        degree[i] = settings.metropolis ? 1 : degree[i];
    }
    const size_t edges = moves->start[n];
    mxb_sparse_drop_zeros(n, moves);
    if (moves->start[n] < edges) { /* some chance has underflowed */
        chain->reversible = false;
        chain->known_law = NULL;
    }
    chain->own = *moves;
    return settings.metropolis ? metropolize(arena, n, moves, &chain->own, error) : MXB_OK;
}
