/* What the files of this module share. */
#ifndef MXB_CHAIN_PARTS_H
#define MXB_CHAIN_PARTS_H

#include "chain/chain.h"

/* ---- chain.c ---- */

/* Doubles in a matrix of this chain. */
size_t mxb_matrix_size(const mxb_chain *chain);
/* Allocates `base`: one row if circulant, else all. */
mxb_status mxb_chain_allocate(mxb_arena *arena, mxb_chain *chain, size_t states, bool circulant, mxb_error *error);
/* A whole matrix. */
mxb_status mxb_spread_moves(mxb_arena *arena, const mxb_chain *chain, const mxb_moves *moves, double **matrix,
                            mxb_error *error);
/* With that chance the chain stays put, and else it makes one of the moves. */
mxb_status mxb_lazy_moves(mxb_arena *arena, size_t states, const mxb_moves *moves, double lazy, mxb_moves *lazy_moves,
                          mxb_error *error);
void mxb_copy_draws(const mxb_chain *chain, const double *draws, size_t stride, double *state);
mxb_status mxb_enter_cube(const mxb_chain *chain, double *point, mxb_error *error);

/* ---- sticky.c ---- */

/* The mixing of any chain that forgets all at each move. */
mxb_status mxb_chain_sticky_mixing(mxb_arena *arena, mxb_chain *chain, mxb_error *error);

/* ---- structure.c ---- */

size_t mxb_common_divisor(size_t a, size_t b);
/* Lists the states that the root leads to, nearest first, and returns how many they are. `depth` starts as zeros, and
 * gets 1 at the root. */
size_t mxb_breadth_first(const mxb_moves *moves, size_t root, uint32_t *order, uint32_t *depth);
/* Sets only the classes' `count` and `of`. */
mxb_status mxb_find_components(mxb_arena *arena, size_t n, const mxb_moves *moves, mxb_classes *classes,
                               mxb_error *error);
size_t mxb_first_member(const mxb_classes *classes, size_t which);
/* Lists the states of a class, and returns how many they are. */
size_t mxb_class_members(const mxb_chain *chain, const mxb_classes *classes, size_t which, size_t *member);

mxb_status mxb_list_moves(mxb_arena *arena, const mxb_chain *chain, const double *matrix, mxb_moves *moves,
                          mxb_error *error);
/* Refuses a chain with more than one closed class. */
mxb_status mxb_find_classes(mxb_arena *arena, const mxb_chain *chain, const mxb_moves *moves, mxb_classes *classes,
                            mxb_error *error);
void mxb_put_class(mxb_text *out, const mxb_chain *chain, const mxb_classes *classes, size_t which, size_t most);

/* ---- stationary.c ---- */

/* Looks for weights, summing to 1 over one class, that the moves keep in detailed balance. *defect is the largest
 * relative imbalance of an edge, and infinite if an edge has no way back. */
mxb_status mxb_balance_class(size_t n, const mxb_moves *moves, const mxb_classes *classes, size_t which,
                             double *weights, double *defect, mxb_error *error);
/* Sets the chain's stationary law and its error, from its own moves and their classes. */
mxb_status mxb_find_stationary(mxb_chain *chain, const mxb_moves *moves, const mxb_monitor *monitor, mxb_error *error);

/* ---- iterate.c ---- */

/* The same for a large chain that is not in detailed balance. */
mxb_status mxb_iterate_stationary(mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error);

/* ---- finite_mixing.c ---- */

/* Refuses `mixing: exact` for a chain that is plainly too large for it. */
mxb_status mxb_require_affordable_mixing(const mxb_chain *chain, mxb_error *error);
/* By the method that the study asks for, or else by the cheapest that will do. */
mxb_status mxb_finite_mixing(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error);

/* ---- push.c ---- */

/* d(1), in a time that is linear in the moves. */
double mxb_first_distance(const mxb_chain *chain);
/* The first k at which a few starts that look slow have all come within `accuracy`; or most + 1. Here and below
 * `arrivals` are the chain's moves transposed, and a step is one of those moves. */
mxb_status mxb_push_slow_starts(const mxb_chain *chain, const mxb_moves *arrivals, double accuracy, size_t most,
                                const mxb_monitor *monitor, size_t *steps, mxb_error *error);
/* d[k - 1] = d(k) for k up to `steps`, from every start. */
mxb_status mxb_push_all_starts(const mxb_chain *chain, const mxb_moves *arrivals, size_t steps,
                               const mxb_monitor *monitor, double *d, mxb_error *error);

/* ---- contraction.c ---- */

/* Some moves, the same transposed, and their stationary law. */
typedef struct {
    size_t states;
    mxb_moves moves, arrivals;
    const double *law;
} mxb_flow;

/* Bounds on 1 - s^2, where s is the norm of a power of P on the functions of mean 0 in L2(pi). */
typedef struct {
    double least, most;
} mxb_contraction;

/* For P itself, by Poincare's inequality along a tree. It takes linear time, and is often far from sharp. */
mxb_status mxb_contraction_by_paths(const mxb_flow *flow, const mxb_monitor *monitor, mxb_contraction *found,
                                    mxb_error *error);
/* Narrows *found by Lanczos's method, with at most *budget multiplications, which it lowers. */
mxb_status mxb_contraction_by_lanczos(const mxb_flow *flow, size_t power, double *budget, const mxb_monitor *monitor,
                                      mxb_contraction *found, mxb_error *error);
/* The usual budget. */
double mxb_lanczos_budget(const mxb_flow *flow);

/* ---- bounds.c ---- */

/* Bounds on t_mix and on d. `quickly` leaves out all but the work that takes linear time. */
mxb_status mxb_bound_mixing(mxb_arena *arena, mxb_chain *chain, const mxb_moves *arrivals, bool quickly,
                            const mxb_monitor *monitor, mxb_error *error);

/* ---- sparse_spectrum.c ---- */

/* The second largest eigenvalue modulus of the chain's moves, or NaN if it could not be found. */
mxb_status mxb_sparse_modulus(const mxb_chain *chain, const mxb_monitor *monitor, double *modulus, mxb_error *error);

/* ---- modulus.c ---- */

/* The largest modulus of the eigenvalues of a class's own block, which is overwritten; without the 1 if it is closed.
 */
mxb_status mxb_block_modulus(size_t n, double *block, bool balanced, bool closed, double *modulus, mxb_error *error);

/* ---- powers.c ---- */

mxb_status mxb_matrix_power(const mxb_chain *chain, const double *matrix, double exponent, const mxb_monitor *monitor,
                            double *power, mxb_error *error);
/* t_mix and the curve. */
mxb_status mxb_mixing_by_squaring(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error);

/* ---- mixing.c ---- */

/* A tie with 1/4 counts as mixed. */
static inline bool mxb_is_mixed(double d) {
    return d <= 0.25 + 2e-14;
}

/* Keeps the curve in order of k. */
mxb_status mxb_mixing_record(mxb_arena *arena, mxb_mixing *mixing, double k, double d, mxb_error *error);
/* Sets height, rate and d_sum from the curve and t_mix. */
void mxb_mixing_envelope(mxb_mixing *mixing);
/* t_mix and the curve, down to `least`, from a formula for d. */
mxb_status mxb_mixing_trace(mxb_arena *arena, const mxb_chain *chain, double (*distance)(const mxb_chain *, double k),
                            double least, mxb_mixing *mixing, mxb_error *error);

/* From how far the other eigenvalues of one step, before thinning, stay from 1 and from -1. */
void mxb_set_slem(mxb_chain *chain, double gap_below_one, double gap_above_minus_one);

#define MXB_MOST_T_MIX 0x1p100
#define MXB_ROUNDING_OF_D 1e-15

#endif
