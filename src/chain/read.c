/* The list of chain types, and the reading of a study's `chain` section. */
#include "chain/parts.h"

#include "base/unicode.h"

#include <math.h>

/* One row for each type, which is defined in its own file as mxb_chain_NAME. */
#define CHAINS(ROW)                                                                                                    \
    ROW(matrix)                                                                                                        \
    ROW(graph_walk) ROW(sequence) ROW(two_state) ROW(cycle) ROW(sticky) ROW(circle) ROW(ar1) ROW(formula) ROW(custom)

#define DECLARE(name) extern const mxb_chain_type mxb_chain_##name;
#define ADDRESS(name) &mxb_chain_##name,

CHAINS(DECLARE)

static const mxb_chain_type *const TYPES[] = {CHAINS(ADDRESS)};

static const mxb_param common_params[] = {
    {MXB_PARAM(mxb_chain, lazy, MXB_FRACTION), .fallback = "0", .help = "the chance to stay put"},
    {MXB_PARAM(mxb_chain, thin, MXB_WHOLE), .least = 1, .most = 1000000, .fallback = "1",
     .help = "k, to use each k-th sample"},
    {MXB_PARAM(mxb_chain, independent, MXB_FLAG), .fallback = "false", .help = "true or false"},
    {.name = "mixing",
     .kind = MXB_CHOICE,
     .offset = offsetof(mxb_chain, mixing_method),
     .choices = "auto|exact|bounds",
     .help = "how t_mix is found"},
    {0},
};

static const mxb_param use_params[] = {
    {MXB_PARAM(mxb_chain_use, start, MXB_ANY), .fallback = "stationary", .help = "where the chain starts"},
    {MXB_PARAM(mxb_chain_use, t_mix, MXB_NONNEGATIVE), .help = "the mixing time that claims should assume"},
    {0},
};

mxb_status mxb_chain_bind(mxb_arena *arena, mxb_node *section, mxb_chain *chain, mxb_chain_use *use, mxb_error *error) {
    const char *names[MXB_COUNT(TYPES)];
    size_t index = 0;
    for (size_t i = 0; i < MXB_COUNT(TYPES); i++) {
        names[i] = TYPES[i]->name;
    }
    MXB_TRY(mxb_bind_type(section, "chain", names, MXB_COUNT(TYPES), &index, error));
    *chain = (mxb_chain){.type = TYPES[index], .section = section, .slem = NAN, .gap = NAN, .right_gap = NAN};
    MXB_TRY(mxb_node_fork(arena, section, &chain->written, error));
    MXB_ARRAY(char, config, arena, chain->type->config_size);
    chain->config = config;
    const mxb_binding bindings[] = {
        {mxb_type_params, NULL},
        {chain->type->params, config},
        {common_params, chain},
        {use_params, use},
        {chain->type->reads_files ? mxb_table_params : NULL, &chain->table_options},
    };
    return mxb_bind(arena, section, "chain", bindings, MXB_COUNT(bindings), error);
}

mxb_status mxb_chain_read(mxb_chain_context context, mxb_chain *chain, mxb_error *error) {
    context.source = (mxb_source){.section = "chain", .options = chain->table_options};
    chain->hold = chain->lazy;
    MXB_TRY(chain->type->read(&context, chain, error));
    if (chain->hold == 1 && chain->states != 1) {
        return MXB_BAD_AT(mxb_node_place(chain->section, chain->lazy == 1 ? "lazy" : "stay"),
                          "a chain that stays put with chance 1 never moves; use a chance below 1");
    }
    return mxb_require_affordable_mixing(chain, error);
}

static bool find_state(const mxb_chain *chain, const char *label, bool (*match)(const char *, const char *),
                       size_t *state) {
    for (*state = 0; *state < chain->states; ++*state) {
        mxb_word room;
        if (match(mxb_state_name(chain, *state, &room), label)) {
            return true;
        }
    }
    return false;
}

static mxb_status find_label(const mxb_chain *chain, const mxb_node *label, size_t *state, mxb_error *error) {
    mxb_name_buffer buffer;
    if (find_state(chain, label->text, mxb_same, state) || find_state(chain, label->text, mxb_same_folded, state) ||
        find_state(chain, mxb_normalize(label->text, MXB_NFC, &buffer), mxb_same_folded, state)) {
        return MXB_OK;
    }
    return MXB_BAD_AT(label->place,
                      "chain.start names the state '%.60s', which the chain lacks; the nearest is '%.60s'", label->text,
                      chain->labels ? mxb_labels_nearest(chain->labels, chain->states, label->text) : "0");
}

mxb_status mxb_chain_find_start(mxb_arena *arena, mxb_chain *chain, mxb_chain_use *use, mxb_error *error) {
    const mxb_node *start = use->start;
    use->start_state = MXB_STATIONARY;
    if (mxb_same_folded(start->text, "stationary")) {
        return MXB_OK;
    }
    if (chain->states == 0) {
        use->start_state = 0;
        MXB_TRY(mxb_node_vector(arena, start, "chain.start", chain->dimension, &chain->start, error));
        return chain->motion->enter ? chain->motion->enter(chain, chain->start, error) : MXB_OK;
    }
    if (start->count == 1 && mxb_node_get(start, "label")) {
        return find_label(chain, mxb_node_get(start, "label"), &use->start_state, error);
    }
    double position = 0;
    if (!mxb_node_number(start, &position) || position < 0 || position >= (double)chain->states ||
        position != floor(position)) {
        return MXB_BAD_AT(start->place,
                          "chain.start is '%.60s'; it must be stationary, a position from 0 to %zu, or "
                          "{label: NAME}",
                          start->text, chain->states - 1);
    }
    use->start_state = (size_t)position;
    return MXB_OK;
}
