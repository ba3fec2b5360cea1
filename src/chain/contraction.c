/* How much P shrinks the functions of mean 0 in L2(pi). With s its norm on them,
 *     1 - s^2 = the least of (|f|^2 - |P f|^2) / Var f,  and  |f|^2 - |P f|^2 = sum over z of pi(z) Var of f under P(z,
 * .). */
#include "chain/parts.h"

#include "linalg/krylov.h"
#include "linalg/linalg.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char STAGE[] = "bounding the mixing time";
static const double TOLERANCE = 0.08;  /* as a share of 1 - s^2 */
static const double WORK_A_STATE = 12; /* of Lanczos's own, for each product */
enum { SOLVED_WHOLE = 64 };            /* states */

/* Two states are joined if one state z leads to both. Their conductance is pi(z) P(z, x) P(z, y). */
typedef struct {
    size_t count;
    uint32_t *order, *parent, *depth; /* the root's depth is 1 */
    double *conductance;              /* to the parent */
} tree;

static mxb_status grow_tree(mxb_arena *arena, const mxb_flow *flow, const mxb_monitor *monitor, tree *t,
                            mxb_error *error) {
    const size_t n = flow->states;
    const mxb_moves *moves = &flow->moves;
    MXB_NEW(t->order, arena, n);
    MXB_NEW(t->parent, arena, n);
    MXB_NEW(t->depth, arena, n);
    MXB_NEW(t->conductance, arena, n);
    MXB_ARRAY(bool, used, arena, n);
    for (uint32_t i = 0; i < n; i++) {
        t->order[0] = flow->law[i] > flow->law[t->order[0]] ? i : t->order[0];
        used[i] = flow->law[i] == 0;
    }
    t->depth[t->order[0]] = 1;
    t->count = 1;
    for (size_t head = 0; head < t->count; head++) {
        const uint32_t x = t->order[head];
        MXB_TRY(head % 65536 == 65535 ? mxb_tick(monitor, STAGE, 0, 0, error) : MXB_OK);
        for (size_t a = flow->arrivals.start[x]; a < flow->arrivals.start[x + 1]; a++) {
            const size_t z = flow->arrivals.to[a];
            for (size_t m = used[z] ? 0 : moves->start[z], end = used[z] ? 0 : moves->start[z + 1]; m < end; m++) {
                const uint32_t y = moves->to[m];
                if (!t->depth[y]) {
                    t->depth[t->order[t->count++] = y] = t->depth[x] + 1;
                } else if (t->depth[y] != t->depth[x] + 1) {
                    continue;
                }
                const double conductance = flow->law[z] * flow->arrivals.chance[a] * moves->chance[m];
                if (conductance >= t->conductance[y]) {
                    t->conductance[y] = conductance;
                    t->parent[y] = x;
                }
            }
            used[z] = true;
        }
    }
    return MXB_OK;
}

/* Any function gives an upper bound, and the depth gives a good one where the chain is long and thin. */
static double quotient_of_depth(const mxb_flow *flow, const uint32_t *depth) {
    const mxb_moves *moves = &flow->moves;
    double mean = 0;
    double variance = 0;
    double lost = 0;
    for (size_t z = 0; z < flow->states; z++) {
        mean += flow->law[z] * depth[z];
    }
    for (size_t z = 0; z < flow->states; z++) {
        const double first = depth[moves->to[moves->start[z]]];
        double sums[2] = {0, 0};
        for (size_t m = moves->start[z]; m < moves->start[z + 1]; m++) {
            const double rise = depth[moves->to[m]] - first;
            sums[0] += moves->chance[m] * rise;
            sums[1] += moves->chance[m] * rise * rise;
        }
        lost += flow->law[z] * (sums[1] * (1 + 1e-12) - sums[0] * sums[0]);
        variance += flow->law[z] * (depth[z] - mean) * (depth[z] - mean);
    }
    return variance > 0 ? fmin(1, lost / variance * (1 + 1e-6)) : 1;
}

/* Var f is at most the mean of (f - f(root))^2, and by Cauchy and Schwarz that is at most the sum, over the tree's
 * edges, of the square of f's rise times the mean depth of all that lies below the edge. */
mxb_status mxb_contraction_by_paths(const mxb_flow *flow, const mxb_monitor *monitor, mxb_contraction *found,
                                    mxb_error *error) {
    MXB_SCRATCH(scratch);
    tree t;
    MXB_TRY(grow_tree(&scratch, flow, monitor, &t, error));
    MXB_ARRAY(double, load, &scratch, flow->states);
    *found = (mxb_contraction){1, quotient_of_depth(flow, t.depth)};
    for (size_t k = t.count; k-- > 1;) {
        const size_t y = t.order[k];
        load[y] += flow->law[y] * (t.depth[y] - 1);
        load[t.parent[y]] += load[y];
        found->least = load[y] > 0 ? fmin(found->least, t.conductance[y] / load[y] * (1 - 1e-6)) : found->least;
    }
    for (size_t i = 0; i < flow->states; i++) {
        found->least = flow->law[i] > 0 && !t.depth[i] ? 0 : found->least;
    }
    return MXB_OK;
}

/* I - (P^power)* P^power, on sqrt(pi) times the functions of mean 0; and the identity on the rest. */
typedef struct {
    const mxb_flow *flow;
    size_t power;
    const mxb_monitor *monitor;
    double *root, *inverse_root; /* of pi; both are 0 where it is */
    double *f, *spare;
} shrinking;

static mxb_status take_power(shrinking *s, const mxb_moves *moves, mxb_error *error) {
    for (size_t k = 0; k < s->power; k++) {
        double *moved = s->spare;
        MXB_TRY(mxb_sparse_multiply(s->monitor, s->flow->states, moves, 1, s->f, moved, error));
        s->spare = s->f;
        s->f = moved;
    }
    return mxb_tick(s->monitor, STAGE, 0, 0, error);
}

static mxb_status apply(void *context, const double *x, double *y, mxb_error *error) {
    shrinking *s = context;
    const size_t n = s->flow->states;
    const double mean = mxb_dot(n, s->root, x);
    for (size_t i = 0; i < n; i++) {
        s->f[i] = x[i] * s->inverse_root[i] - mean;
    }
    MXB_TRY(take_power(s, &s->flow->moves, error));
    for (size_t i = 0; i < n; i++) {
        s->f[i] *= s->flow->law[i];
    }
    MXB_TRY(take_power(s, &s->flow->arrivals, error));
    for (size_t i = 0; i < n; i++) {
        y[i] = x[i] - s->f[i] * s->inverse_root[i];
    }
    return MXB_OK;
}

static mxb_status solve_whole(shrinking *s, mxb_enclosure *least, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = s->flow->states;
    MXB_ARRAY(double, matrix, &scratch, n *n);
    MXB_ARRAY(double, vector, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        vector[i] = 1;
        MXB_TRY(apply(s, vector, matrix + i * n, error));
        vector[i] = 0;
    }
    MXB_TRY(mxb_symmetric_eigenvalues(n, matrix, vector, error));
    *least = (mxb_enclosure){n, vector[0], vector[0]};
    return MXB_OK;
}

static double work_of_a_product(const mxb_flow *flow, size_t power) {
    return 2 * (double)power * (double)(flow->moves.start[flow->states] + flow->states) +
           WORK_A_STATE * (double)flow->states;
}

double mxb_lanczos_budget(const mxb_flow *flow) {
    const double product = work_of_a_product(flow, 1);
    return fmax(400 * product, fmin(2e10, 1e5 * product));
}

/* To 12 bits, so that the bounds seldom depend on the instruction set. */
static double round_by(double (*direction)(double), double value) {
    return value > 0 ? ldexp(direction(ldexp(value, 12 - ilogb(value))), ilogb(value) - 12) : 0;
}

mxb_status mxb_contraction_by_lanczos(const mxb_flow *flow, size_t power, double *budget, const mxb_monitor *monitor,
                                      mxb_contraction *found, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = flow->states;
    const double work = work_of_a_product(flow, power);
    shrinking s = {flow, power, monitor};
    MXB_NEW(s.root, &scratch, n);
    MXB_NEW(s.inverse_root, &scratch, n);
    MXB_NEW(s.f, &scratch, n);
    MXB_NEW(s.spare, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        s.root[i] = sqrt(flow->law[i]);
        s.inverse_root[i] = s.root[i] > 0 ? 1 / s.root[i] : 0;
    }
    const mxb_eigenproblem problem = {n, apply, &s, NULL, TOLERANCE, (size_t)fmax(0, *budget / work)};
    const double unit = 32 * DBL_EPSILON * (double)power;
    mxb_enclosure least;
    MXB_TRY(n <= SOLVED_WHOLE ? solve_whole(&s, &least, error)
                              : mxb_enclose_least_eigenvalue(&problem, 16 * unit, &least, error));
    *budget -= work * (double)least.products;
    const double rounding = unit * (4 + log2((double)n) + sqrt((double)least.products));
    found->least = fmax(found->least, round_by(floor, least.low - rounding));
    found->most = fmin(found->most, round_by(ceil, least.high + rounding));
    return MXB_OK;
}
