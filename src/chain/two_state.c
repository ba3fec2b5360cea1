/* Two states, each left with its own chance. */
#include "chain/parts.h"

typedef struct {
    mxb_node *flip;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, flip, MXB_ANY), .required = true, .help = "the chance to change state: p, or [p01, p10]"},
    {0},
};

static mxb_status read_two_state(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    const mxb_node *flip = ((const settings *)chain->config)->flip;
    const size_t count = flip->kind == MXB_SCALAR ? 1 : 2;
    double *chances = NULL;
    MXB_TRY(mxb_node_vector(context->arena, flip, "chain.flip", count, &chances, error));
    MXB_TRY(mxb_chain_allocate(context->arena, chain, 2, false, error));
    for (size_t i = 0; i < 2; i++) {
        const double chance = chances[i % count];
        if (chance < 0 || chance > 1) {
            return MXB_BAD_AT(flip->place, "chain.flip is %s; it must be from 0 to 1", mxb_exact(chance).text);
        }
        chain->base[2 * i + i] = 1 - chance;
        chain->base[2 * i + 1 - i] = chance;
    }
    return MXB_OK;
}

const mxb_chain_type mxb_chain_two_state = {"two_state", params, sizeof(settings), false, read_two_state};
