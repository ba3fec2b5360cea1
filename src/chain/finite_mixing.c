/* Chooses how a finite chain's mixing is found: by squaring its matrix, by pushing each start along its moves, or only
 * within bounds. */
#include "chain/parts.h"

#include "base/machine.h"

#include <math.h>

/* Work is counted in moves that a block of starts is pushed along, which take about a nanosecond each. */
static const double MOST_WORK = 4e12;
static const double FLOPS_A_MOVE = 50; /* what dgemm does in that time */
enum { MOST_PUSHED_STEPS = 1 << 20 };

static double work_of_a_step(const mxb_chain *chain, const mxb_moves *moves) {
    const double n = (double)chain->states;
    return n / MXB_SPARSE_BLOCK * ((double)moves->start[chain->states] + 3 * n);
}

static mxb_status refuse_exact(const mxb_chain *chain, mxb_error *error) {
    return MXB_BAD_AT(mxb_node_place(chain->section, "mixing"),
                      "an exact t_mix of this chain of %s states would take hours, or more memory than there is; set "
                      "chain.mixing to bounds",
                      mxb_grouped((double)chain->states).text);
}

mxb_status mxb_require_affordable_mixing(const mxb_chain *chain, mxb_error *error) {
    const bool asked = mxb_chain_is_large(chain) && chain->mixing_method == MXB_MIXING_EXACT && !chain->independent;
    return asked && 8 * (double)chain->thin * work_of_a_step(chain, &chain->own) > MOST_WORK
               ? refuse_exact(chain, error)
               : MXB_OK;
}

static bool can_square(const mxb_chain *chain) {
    return !mxb_chain_is_large(chain) && 64 * pow((double)chain->states, 2) < mxb_machine_memory();
}

/* The steps up to which pushing is the cheaper way, or at least a possible one. */
static size_t affordable_steps(const mxb_chain *chain) {
    const double step = work_of_a_step(chain, &chain->moves);
    const double product = 2 * pow((double)chain->states, 3) / FLOPS_A_MOVE;
    const double squaring = product * (4 + 2 * log2(2 + 10 * product / step));
    return (size_t)fmin(MOST_PUSHED_STEPS, (mxb_chain_is_large(chain) ? MOST_WORK : squaring) / step);
}

/* The curve goes on to twice t_mix, which sharpens its envelope. *done is false if it would cost too much. */
static mxb_status mix_by_pushing(mxb_arena *arena, mxb_chain *chain, const mxb_moves *arrivals,
                                 const mxb_monitor *monitor, bool *done, mxb_error *error) {
    const size_t thin = mxb_walk_takes_variants(chain) ? chain->thin : 1;
    const size_t most = affordable_steps(chain);
    size_t least = 0;
    MXB_TRY(mxb_push_slow_starts(chain, arrivals, 0.25, most / 2, monitor, &least, error));
    for (size_t points = 2 * ((least + thin - 1) / thin); !*done && points * thin <= most; points *= 2) {
        MXB_SCRATCH(scratch);
        MXB_ARRAY(double, d, &scratch, points *thin);
        MXB_TRY(mxb_push_all_starts(chain, arrivals, points * thin, monitor, d, error));
        *done = mxb_is_mixed(d[points * thin - 1]);
        for (size_t k = 1; *done && k <= points; k++) {
            MXB_TRY(mxb_mixing_record(arena, &chain->mixing, (double)k, d[k * thin - 1], error));
            chain->mixing.t_mix = k == 1 || !mxb_is_mixed(d[(k - 1) * thin - 1]) ? (double)k : chain->mixing.t_mix;
        }
    }
    return MXB_OK;
}

static mxb_status mix_along_moves(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_mixing_method method = (mxb_mixing_method)chain->mixing_method;
    const bool exact = method == MXB_MIXING_EXACT || (method == MXB_MIXING_AUTO && !mxb_chain_is_large(chain));
    mxb_moves arrivals;
    bool done = false;
    MXB_TRY(mxb_sparse_transpose(&scratch, chain->states, &chain->moves, &arrivals, error));
    MXB_TRY(exact ? mix_by_pushing(arena, chain, &arrivals, monitor, &done, error) : MXB_OK);
    if (exact && !done && can_square(chain)) {
        MXB_TRY(mxb_spread_moves(arena, chain, &chain->moves, &chain->matrix, error));
        return mxb_mixing_by_squaring(arena, chain, monitor, error);
    }
    if (done || method == MXB_MIXING_EXACT) {
        return done ? MXB_OK : refuse_exact(chain, error);
    }
    const bool quickly = method == MXB_MIXING_BOUNDS && mxb_node_get(chain->section, "t_mix");
    return mxb_bound_mixing(arena, chain, &arrivals, quickly, monitor, error);
}

mxb_status mxb_finite_mixing(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    mxb_mixing *mixing = &chain->mixing;
    const bool periodic = chain->classes.period > 1;
    if (chain->matrix && chain->mixing_method != MXB_MIXING_BOUNDS) {
        MXB_TRY(mxb_mixing_by_squaring(arena, chain, monitor, error));
    } else {
        const double first = mxb_first_distance(chain);
        if (periodic || first <= MXB_ROUNDING_OF_D) {
            mixing->t_mix = periodic ? INFINITY : 1;
            MXB_TRY(mxb_mixing_record(arena, mixing, 1, first, error));
        } else {
            MXB_TRY(mix_along_moves(arena, chain, monitor, error));
        }
    }
    if (mixing->bounded) {
        return MXB_OK;
    }
    if (isinf(mixing->t_mix)) {
        mixing->caveat = periodic ? "the chain is periodic, so it never mixes; set chain.lazy, say to 0.5"
                                  : "t_mix is above 1e30, and is taken as infinite";
    }
    mxb_mixing_envelope(mixing);
    return MXB_OK;
}
