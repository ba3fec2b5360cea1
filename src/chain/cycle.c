/* A walk on a ring of states. */
#include "chain/parts.h"

#include "base/limits.h"

typedef struct {
    uint64_t states;
    double forward;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, states, MXB_WHOLE), .least = 1, .most = MXB_MOST_DENSE_STATES, .required = true,
     .help = "the number of states"},
    {MXB_PARAM(settings, forward, MXB_FRACTION), .fallback = "0.5", .help = "the chance of a step on, not back"},
    {0},
};

static mxb_status read_cycle(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    const settings *config = chain->config;
    MXB_TRY(mxb_chain_allocate(context->arena, chain, config->states, true, error));
    chain->base[1 % config->states] += config->forward;
    chain->base[config->states - 1] += 1 - config->forward;
    return MXB_OK;
}

const mxb_chain_type mxb_chain_cycle = {"cycle", params, sizeof(settings), false, read_cycle, .sparse = true};
