/* From a chain that has been read to its stationary law, its mixing and the tables that sample it. */
#include "chain/parts.h"

#include <math.h>

enum { ALWAYS_WHOLE = 1024 }; /* states */

/* Whether the analysis starts from the whole matrix. Thinning and independence fill it. */
static bool is_kept_whole(const mxb_chain *chain) {
    return chain->base || chain->states <= ALWAYS_WHOLE ||
           (!mxb_chain_is_large(chain) && (chain->thin > 1 || chain->independent));
}

/* Moves take 12 bytes each. A cell of an alias table takes 16 if its rows are padded to a power of two, and else 32. */
void mxb_chain_memory(const mxb_chain *chain, double *kept, double *working) {
    const double n = (double)chain->states;
    if (chain->states && !is_kept_whole(chain)) {
        const double moves = (double)chain->own.start[chain->states] + n;
        *kept = (mxb_chain_is_large(chain) ? 56 : 150) * moves + 100 * n;
        *working = 24 * moves + 300 * n;
        return;
    }
    const double matrix = 8.0 * (double)mxb_matrix_size(chain);
    const bool sparse = chain->type->sparse && chain->thin == 1 && !chain->independent;
    *kept =
        2 * matrix + (sparse ? 100 * n : 12 * n * n + 16 * n * exp2(ceil(log2(n + 1e-9)))) + 8.0 * (double)chain->thin;
    *working = 7 * matrix;
}

static mxb_status own_power(const mxb_chain *chain, uint64_t steps, const mxb_monitor *monitor, double *matrix,
                            mxb_error *error) {
    for (size_t at = 0; at < mxb_matrix_size(chain); at++) {
        matrix[at] = (1 - chain->lazy) * chain->base[at] + (at % (chain->states + 1) ? 0 : chain->lazy);
    }
    return steps > 1 ? mxb_matrix_power(chain, matrix, (double)steps, monitor, matrix, error) : MXB_OK;
}

static mxb_status vary_matrix(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_NEW(chain->matrix, arena, mxb_matrix_size(chain));
    for (size_t at = 0; chain->independent && at < mxb_matrix_size(chain); at++) {
        chain->matrix[at] = chain->stationary[at % chain->states];
    }
    MXB_TRY(chain->independent ? MXB_OK : own_power(chain, chain->thin, monitor, chain->matrix, error));
    MXB_TRY(mxb_list_moves(arena, chain, chain->matrix, &chain->moves, error));
    return mxb_find_classes(arena, chain, &chain->moves, &chain->classes, error);
}

/* The classes stay those of the chain itself. */
static mxb_status vary_moves(mxb_arena *arena, mxb_chain *chain, mxb_error *error) {
    size_t *period = &chain->classes.period;
    *period = chain->lazy > 0 || chain->independent ? 1 : *period;
    if (mxb_common_divisor(*period, chain->thin) > 1) {
        return MXB_BAD_AT(mxb_node_place(chain->section, "thin"),
                          "the chain has the period %zu, and thinning a periodic chain splits it, so set chain.lazy",
                          *period);
    }
    return chain->lazy > 0 ? mxb_lazy_moves(arena, chain->states, &chain->own, chain->lazy, &chain->moves, error)
                           : MXB_OK;
}

static mxb_status fill_alias(mxb_arena *arena, const mxb_chain *chain, size_t rows, const mxb_moves *moves,
                             mxb_alias *alias, mxb_error *error) {
    const mxb_laws laws = {rows, moves->start, moves->to, moves->chance};
    return mxb_chain_is_large(chain) ? mxb_alias_build_ragged(arena, laws, chain->moves.start, alias, error)
                                     : mxb_alias_build(arena, laws, alias, error);
}

static mxb_status build_alias_tables(mxb_arena *arena, mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(uint32_t, every_state, &scratch, chain->states);
    for (size_t i = 0; i < chain->states; i++) {
        every_state[i] = (uint32_t)i;
    }
    const mxb_moves first = {(size_t[]){0, chain->states}, every_state, chain->stationary};
    MXB_TRY(fill_alias(arena, chain, chain->states, &chain->moves, &chain->next, error));
    return fill_alias(arena, chain, 1, &first, &chain->first, error);
}

mxb_status mxb_chain_own_steps(mxb_arena *arena, const mxb_chain *chain, uint64_t steps, const mxb_monitor *monitor,
                               mxb_transition *transition, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, matrix, &scratch, mxb_matrix_size(chain));
    MXB_TRY(own_power(chain, steps, monitor, matrix, error));
    MXB_TRY(mxb_list_moves(arena, chain, matrix, &transition->moves, error));
    return fill_alias(arena, chain, chain->states, &transition->moves, &transition->alias, error);
}

/* A reader may have seen that the chain is reversible. */
static mxb_status test_balance(mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    double defect = 0;
    if (!mxb_chain_is_large(chain) || !(chain->reversible || chain->independent)) {
        MXB_ARRAY(double, weights, &scratch, chain->states);
        MXB_TRY(mxb_balance_class(chain->states, &chain->moves, &chain->classes, chain->classes.closed, weights,
                                  &defect, error));
    }
    chain->reversible = defect <= 1e-9;
    return MXB_OK;
}

static mxb_status analyse_finite(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const bool varies = chain->lazy > 0 || chain->thin > 1 || chain->independent;
    MXB_NEW(chain->stationary, arena, chain->states);
    chain->moves = chain->own;
    if (chain->base) {
        MXB_TRY(mxb_list_moves(varies ? &scratch : arena, chain, chain->base, &chain->moves, error));
    } else if (is_kept_whole(chain)) {
        MXB_TRY(mxb_spread_moves(arena, chain, &chain->own, &chain->base, error));
    }
    MXB_TRY(mxb_chain_is_large(chain) ? mxb_tick(monitor, "finding the classes", 0, 0, error) : MXB_OK);
    MXB_TRY(mxb_find_classes(arena, chain, &chain->moves, &chain->classes, error));
    MXB_TRY(mxb_find_stationary(chain, &chain->moves, monitor, error));
    mxb_arena_release(&scratch);
    chain->matrix = chain->base;
    if (varies) {
        MXB_TRY(chain->base ? vary_matrix(arena, chain, monitor, error) : vary_moves(arena, chain, error));
    }
    MXB_TRY(test_balance(chain, error));
    MXB_TRY(mxb_finite_mixing(arena, chain, monitor, error));
    MXB_TRY(mxb_chain_is_large(chain) ? mxb_tick(monitor, "making the alias tables", 0, 0, error) : MXB_OK);
    return build_alias_tables(arena, chain, error);
}

/* The number of moves in a thinned step is binomial. Masses are built outwards from the mode, so none overflows. */
static mxb_status tabulate_moves(mxb_arena *arena, mxb_chain *chain, mxb_error *error) {
    const size_t n = chain->thin;
    const double odds = (1 - chain->hold) / chain->hold;
    MXB_ARRAY(double, mass, arena, n + 1);
    const size_t mode = MXB_MIN(n, (size_t)((double)(n + 1) * (1 - chain->hold)));
    mass[mode] = 1;
    for (size_t m = mode; m < n; m++) {
        mass[m + 1] = mass[m] * odds * (double)(n - m) / (double)(m + 1);
    }
    for (size_t m = mode; m > 0; m--) {
        mass[m - 1] = mass[m] / odds * (double)m / (double)(n - m + 1);
    }
    for (size_t m = 1; m <= n; m++) {
        mass[m] += mass[m - 1];
    }
    for (size_t m = 0; m < n; m++) {
        mass[m] /= mass[n];
    }
    chain->move_cdf = mass;
    return MXB_OK;
}

static mxb_status analyse_continuous(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    chain->reversible = chain->independent || !(chain->from_program || chain->recurrence);
    MXB_TRY(chain->motion->find_law ? chain->motion->find_law(arena, chain, monitor, error) : MXB_OK);
    if (chain->independent) {
        chain->mixing.t_mix = 1;
        chain->slem = 0;
        chain->gap = 1;
        MXB_TRY(mxb_mixing_record(arena, &chain->mixing, 1, 0, error));
        mxb_mixing_envelope(&chain->mixing);
        return MXB_OK;
    }
    if (chain->hold > 0) {
        MXB_TRY(tabulate_moves(arena, chain, error));
    }
    return chain->motion->mixing(arena, chain, error);
}

mxb_status mxb_chain_analyse(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_TRY((chain->states ? analyse_finite : analyse_continuous)(arena, chain, monitor, error));
    if (!chain->mixing.bounded) {
        chain->mixing.low = chain->mixing.high = chain->mixing.t_mix;
    }
    return MXB_OK;
}
