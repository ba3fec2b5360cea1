/* Stays, or else is drawn afresh from the uniform law: on some states, on the data's rows, or on the unit cube. */
#include "chain/parts.h"

#include "base/limits.h"

#include <math.h>

typedef struct {
    double stay;
    uint64_t states, dimension;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, stay, MXB_FRACTION), .fallback = "0", .help = "the chance not to be drawn afresh"},
    {MXB_PARAM(settings, states, MXB_WHOLE), .least = 1, .most = MXB_MOST_DENSE_STATES, .help = "the number of states"},
    {MXB_PARAM(settings, dimension, MXB_WHOLE), .least = 1, .most = MXB_MOST_DIMENSIONS, .help = "that of the cube"},
    {0},
};

static void move(const mxb_chain *chain, const double *moves, const double *draws, size_t stride, double *state) {
    for (size_t j = 0; j < chain->dimension; j++, state += MXB_PACK, draws += stride) {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            state[lane] = moves[lane] > 0 ? draws[lane] : state[lane];
        }
    }
}

static double distance(const mxb_chain *chain, double k) {
    return pow(chain->hold, k * (double)chain->thin);
}

mxb_status mxb_chain_sticky_mixing(mxb_arena *arena, mxb_chain *chain, mxb_error *error) {
    mxb_mixing *result = &chain->mixing;
    mxb_set_slem(chain, 1 - chain->hold, 1);
    MXB_TRY(mxb_mixing_trace(arena, chain, distance, 1e-12, result, error));
    mxb_mixing_envelope(result);
    if (!result->memoryless) {
        result->height = 1;
        result->rate = -log1p(-chain->gap);
        result->d_sum = chain->slem / chain->gap;
    }
    return MXB_OK;
}

static const mxb_motion motion = {
    .begin = mxb_copy_draws, .move = move, .enter = mxb_enter_cube, .mixing = mxb_chain_sticky_mixing};

static mxb_status read_sticky(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    const settings *config = chain->config;
    chain->hold = chain->lazy + (1 - chain->lazy) * config->stay;
    if (config->dimension && config->states) {
        return MXB_BAD_AT(mxb_node_place(chain->section, "dimension"),
                          "chain.states and chain.dimension are both given; keep one");
    }
    if (config->dimension) {
        chain->dimension = chain->draws = config->dimension;
        chain->motion = &motion;
        return MXB_OK;
    }
    const size_t n = config->states ? config->states : context->data_rows;
    if (n == 0) {
        return MXB_BAD_AT(chain->section->place, "a sticky chain needs chain.states or chain.dimension, or data with "
                                                 "one row for each state");
    }
    MXB_TRY(mxb_chain_allocate(context->arena, chain, n, true, error));
    for (size_t j = 0; j < n; j++) {
        chain->base[j] = (1 - config->stay) / (double)n + (j ? 0 : config->stay);
    }
    return MXB_OK;
}

const mxb_chain_type mxb_chain_sticky = {"sticky", params, sizeof(settings), false, read_sticky};
