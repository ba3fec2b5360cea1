/* The second largest eigenvalue modulus of a chain that has no whole matrix. Each class is solved alone. */
#include "chain/parts.h"

#include "linalg/krylov.h"
#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

enum { SOLVED_WHOLE = 512, POWER = 16, LEAST_PRODUCTS = 300 };

static const double MOST_WORK = 2e10;
static const double LEAST_CLEAR_VALUE = 1e-14; /* of the power; a smaller one may be all rounding */

/* A power of a class's block, less its stationary part if it is closed. The power spreads out the largest moduli. */
typedef struct {
    size_t states;
    mxb_moves moves;
    const double *law; /* or NULL */
    double *spare;
    const mxb_monitor *monitor;
} class_power;

static mxb_status apply(void *context, const double *x, double *y, mxb_error *error) {
    const class_power *c = context;
    for (size_t k = 0; k < POWER; k++) {
        double *out = k % 2 ? y : c->spare;
        MXB_TRY(mxb_sparse_multiply(c->monitor, c->states, &c->moves, 1, x, out, error));
        const double mean = c->law ? mxb_dot(c->states, c->law, out) : 0;
        for (size_t i = 0; i < c->states; i++) {
            out[i] -= mean;
        }
        x = out;
    }
    return mxb_tick(c->monitor, "finding eigenvalues", 0, 0, error);
}

static mxb_status solve_whole(const class_power *c, double *modulus, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = c->states;
    const mxb_classes one = {1, mxb_arena_alloc(&scratch, n, sizeof(size_t))};
    double defect = 0;
    MXB_TRY(one.of ? MXB_OK : MXB_NO_MEMORY());
    MXB_TRY(mxb_balance_class(n, &c->moves, &one, 0, c->spare, &defect, error));
    MXB_ARRAY(double, block, &scratch, n *n);
    mxb_sparse_spread(n, n, &c->moves, block);
    return mxb_block_modulus(n, block, defect <= 1e-9, c->law != NULL, modulus, error);
}

static mxb_status class_modulus(const mxb_chain *chain, class_power *c, double *modulus, mxb_error *error) {
    const double work = POWER * (double)(c->moves.start[c->states] + 8 * c->states);
    const mxb_eigenproblem problem = {c->states, apply, c, NULL, 1e-11, (size_t)fmax(LEAST_PRODUCTS, MOST_WORK / work)};
    mxb_eigenvalue found = {0};
    MXB_TRY(c->states > SOLVED_WHOLE ? mxb_largest_eigenvalue(&problem, &found, NULL, error) : MXB_OK);
    *modulus = found.converged && found.modulus > LEAST_CLEAR_VALUE ? pow(found.modulus, 1.0 / POWER) : NAN;
    const bool must_find = c->states <= SOLVED_WHOLE || !(chain->mixing.bounded || mxb_chain_is_large(chain));
    return isnan(*modulus) && must_find ? solve_whole(c, modulus, error) : MXB_OK;
}

mxb_status mxb_sparse_modulus(const mxb_chain *chain, const mxb_monitor *monitor, double *modulus, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_classes *classes = &chain->classes;
    const size_t n = chain->states;
    MXB_ARRAY(size_t, end, &scratch, classes->count + 1); /* of each class in `member` */
    MXB_ARRAY(size_t, member, &scratch, n);
    MXB_ARRAY(double, law, &scratch, 2 * n);
    MXB_ARRAY(uint32_t, place, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        end[classes->of[i] + 1]++;
    }
    for (size_t which = 1; which < classes->count; which++) {
        end[which] += end[which - 1];
    }
    for (size_t i = 0; i < n; i++) {
        law[end[classes->of[i]]] = chain->stationary[i];
        member[end[classes->of[i]]++] = i;
    }
    *modulus = 0;
    for (size_t which = 0, first = 0; which < classes->count && !isnan(*modulus); first = end[which++]) {
        MXB_SCRATCH(block);
        class_power c = {end[which] - first, .law = which == classes->closed ? law + first : NULL, law + n, monitor};
        double own = 0;
        MXB_TRY(mxb_sparse_block(&block, &chain->moves, c.states, member + first, place, &c.moves, error));
        MXB_TRY(class_modulus(chain, &c, &own, error));
        *modulus = own <= *modulus ? *modulus : own;
    }
    return MXB_OK;
}
