/* The stationary law of a large chain that has no closed form: sweeps of Gauss and Seidel, and a bound on their error.
 */
#include "chain/parts.h"

#include "linalg/krylov.h"
#include "linalg/linalg.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char STAGE[] = "finding the stationary law";
static const double DAMPING = 0.15;            /* of a whole sweep, without which it might go round in circles */
static const double SETTLED = 8 * DBL_EPSILON; /* the largest relative change in a sweep */
static const double SWEPT_MOVES = 1e10;
static const double SMALL_ERROR = 1e-11, MOST_ERROR = 1e-3;
enum { PLAIN_SWEEPS = 300 };

/* The closed class alone. */
typedef struct {
    size_t states;
    mxb_moves moves, arrivals;
    uint32_t *order; /* along the moves, so that one sweep carries mass far */
    double *exit;    /* the chance to leave each state */
    const mxb_monitor *monitor;
} balance;

/* A sum with its rounding put back, since a hub has a million terms. */
static double inflow(const balance *b, size_t j, const double *law) {
    double sum = 0;
    double lost = 0;
    for (size_t m = b->arrivals.start[j]; m < b->arrivals.start[j + 1]; m++) {
        const double term = (b->arrivals.to[m] != j ? b->arrivals.chance[m] * law[b->arrivals.to[m]] : 0) - lost;
        const double next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

static mxb_status sweep(void *context, const double *law, double *swept, mxb_error *error) {
    const balance *b = context;
    memcpy(swept, law, b->states * sizeof *law);
    for (size_t k = 0; k < b->states; k++) {
        swept[b->order[k]] = inflow(b, b->order[k], swept) / b->exit[b->order[k]];
    }
    for (size_t i = 0; i < b->states; i++) {
        swept[i] += DAMPING * (law[i] - swept[i]);
    }
    return mxb_tick(b->monitor, STAGE, 0, 0, error);
}

static mxb_status sweep_until_settled(balance *b, size_t most, double *law, bool *settled, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, swept, &scratch, b->states);
    *settled = false;
    for (size_t k = 0; k < most && !*settled; k++) {
        MXB_TRY(sweep(b, law, swept, error));
        const double scale = ldexp(1, -ilogb(mxb_largest(b->states, swept)));
        *settled = true;
        for (size_t i = 0; i < b->states; i++) {
            *settled &= fabs(swept[i] - law[i]) <= SETTLED * swept[i] + 1e-290;
            law[i] = swept[i] * scale > 1e-300 ? swept[i] * scale : 0;
        }
    }
    mxb_normalize_rows(1, b->states, law);
    return MXB_OK;
}

/* Where sweeps are slow, the law is the leading eigenvector of one. */
static mxb_status solve(balance *b, double *law, mxb_error *error) {
    const size_t most = (size_t)fmax(PLAIN_SWEEPS, SWEPT_MOVES / (double)(b->moves.start[b->states] + 40 * b->states));
    bool settled = false;
    for (size_t i = 0; i < b->states; i++) {
        law[i] = 1;
    }
    MXB_TRY(sweep_until_settled(b, PLAIN_SWEEPS, law, &settled, error));
    if (settled) {
        return MXB_OK;
    }
    mxb_eigenvalue found = {0};
    const mxb_eigenproblem problem = {b->states, sweep, b, law, DBL_EPSILON, most};
    MXB_TRY(b->states >= MXB_LEAST_KRYLOV ? mxb_largest_eigenvalue(&problem, &found, law, error) : MXB_OK);
    for (size_t i = 0; i < b->states; i++) {
        law[i] = fabs(law[i]);
    }
    return sweep_until_settled(b, most, law, &settled, error);
}

/* Let L be the chain made half lazy, and r = law L - law. The law is off by the sum of r L^k, so its distance in L2(pi)
 * is at most that of r, over 1 less the norm of L on the functions of mean 0. That is at least half of 1 - norm^2. */
static mxb_status bound_error(const balance *b, const double *law, double *bound, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = b->states;
    double square = 0;
    for (size_t j = 0; j < n; j++) {
        const double outflow = law[j] * b->exit[j];
        const double residual = fabs(inflow(b, j, law) - outflow) + 4 * DBL_EPSILON * outflow;
        square += law[j] > 0 ? residual * (residual / law[j]) : 0;
    }
    mxb_flow lazy = {n, .law = law};
    mxb_contraction gap;
    MXB_TRY(mxb_lazy_moves(&scratch, n, &b->moves, 0.5, &lazy.moves, error));
    MXB_TRY(mxb_lazy_moves(&scratch, n, &b->arrivals, 0.5, &lazy.arrivals, error));
    MXB_TRY(mxb_contraction_by_paths(&lazy, b->monitor, &gap, error));
    const bool would_gain_little = gap.most < 100 * gap.least && 2 * sqrt(square) <= MOST_ERROR * gap.least;
    if (!(sqrt(square) <= SMALL_ERROR * gap.least) && sqrt(square) < MOST_ERROR * gap.most && !would_gain_little) {
        double budget = mxb_lanczos_budget(&lazy);
        MXB_TRY(mxb_contraction_by_lanczos(&lazy, 1, &budget, b->monitor, &gap, error));
    }
    *bound = 2 * sqrt(square) / gap.least; /* doubled, since the norm was taken under the computed law */
    return MXB_OK;
}

static mxb_status open_balance(mxb_arena *arena, const mxb_chain *chain, const size_t *member, balance *b,
                               mxb_error *error) {
    const size_t n = b->states;
    b->moves = chain->own;
    if (n < chain->states) {
        MXB_ARRAY(uint32_t, place, arena, chain->states);
        MXB_TRY(mxb_sparse_block(arena, &chain->own, n, member, place, &b->moves, error));
    }
    mxb_moves arrivals;
    MXB_TRY(mxb_sparse_transpose(arena, n, &b->moves, &arrivals, error));
    b->arrivals = arrivals;
    MXB_NEW(b->order, arena, n);
    MXB_NEW(b->exit, arena, n);
    MXB_ARRAY(uint32_t, depth, arena, n);
    mxb_breadth_first(&b->moves, 0, b->order, depth);
    for (size_t i = 0; i < n; i++) {
        long double exit = 0;
        for (size_t m = b->moves.start[i]; m < b->moves.start[i + 1]; m++) {
            exit += b->moves.to[m] != i ? b->moves.chance[m] : 0;
        }
        b->exit[i] = (double)exit;
    }
    return MXB_OK;
}

mxb_status mxb_iterate_stationary(mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(size_t, member, &scratch, chain->states);
    balance b = {mxb_class_members(chain, &chain->classes, chain->classes.closed, member), .monitor = monitor};
    MXB_ARRAY(double, law, &scratch, b.states);
    double bound = 0;
    MXB_TRY(open_balance(&scratch, chain, member, &b, error));
    MXB_TRY(solve(&b, law, error));
    MXB_TRY(bound_error(&b, law, &bound, error));
    if (!(bound <= MOST_ERROR)) {
        return MXB_BAD_AT(
            mxb_node_place(chain->section, "file"),
            "the stationary law of this chain of %s states could not be found to within %g, as the chain "
            "mixes too slowly and is not reversible; join its parts more strongly, or use at most %d states",
            mxb_grouped((double)chain->states).text, MOST_ERROR, MXB_MOST_DENSE_STATES);
    }
    memset(chain->stationary, 0, chain->states * sizeof *law);
    for (size_t i = 0; i < b.states; i++) {
        chain->stationary[member[i]] = law[i];
    }
    chain->law_error += bound;
    return MXB_OK;
}
