/* Kernel regression on a continuous chain: its constants, and the choice of a form for its target. */
#include "problem/parts.h"

#include <float.h>

enum { MOST_FEATURES = 2048, SPLITS = 18, PROBE_NODES = 4096 };

/* No coordinate of a standard normal sample passes this, but with a chance of 2e-21. */
static const double NORMAL_REACH = 9.5;

typedef struct {
    const mxb_formula *formula;
    mxb_interval *box;
    size_t *used, uses; /* the coordinates that the formula has */
    double reached;     /* a value that |y| is known to take */
} label_search;

/* An upper bound on |y| over the box. Halving a box tightens interval arithmetic. */
static double bound_label(const label_search *search, size_t depth) {
    const mxb_interval range = mxb_formula_range(search->formula, search->box);
    const double bound = fmax(-range.low, range.high);
    if (bound <= search->reached || depth == SPLITS || search->uses == 0) {
        return bound;
    }
    mxb_interval *side = &search->box[search->used[depth % search->uses]];
    const mxb_interval whole = *side;
    const double middle = isinf(whole.low) && isinf(whole.high) ? 0
                          : isinf(whole.high)                   ? 2 * whole.low + 1
                          : isinf(whole.low)                    ? 2 * whole.high - 1
                                                                : (whole.low + whole.high) / 2;
    *side = (mxb_interval){whole.low, middle};
    const double left = bound_label(search, depth + 1);
    *side = (mxb_interval){middle, whole.high};
    const double right = isinf(left) ? left : bound_label(search, depth + 1);
    *side = whole;
    return fmin(bound, fmax(left, right));
}

mxb_status mxb_continuous_bounds(mxb_problem *problem, double *largest_diagonal, double *largest_label,
                                 mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = problem->chain;
    const bool bounded = chain->law == MXB_ON_CUBE;
    const size_t d = chain->dimension;
    mxb_rule rule;
    MXB_TRY(mxb_make_rule(&scratch, problem, d > 64 ? PROBE_NODES / 16 : PROBE_NODES, false, &rule, error));
    label_search search = {&problem->data->formula, NULL, NULL, 0, mxb_largest(rule.nodes.count, rule.label)};
    MXB_NEW(search.box, &scratch, d);
    MXB_NEW(search.used, &scratch, d);
    MXB_ARRAY(double, x, &scratch, d);
    for (size_t j = 0; j < d; j++) {
        search.box[j] = bounded ? (mxb_interval){0, 1} : (mxb_interval){-INFINITY, INFINITY};
        search.used[search.uses] = j;
        search.uses += mxb_formula_uses(search.formula, j);
    }
    MXB_TRY(mxb_check_stated_m(problem, search.reached, error));
    *largest_label = fmax(search.reached, bound_label(&search, 0)) * (1 + 4 * DBL_EPSILON);
    *largest_diagonal = mxb_kernel_largest_diagonal(problem->kernel, bounded ? (double)d : INFINITY);

    /* Floors need finite sizes even where the bounds are infinite: those of likely samples. */
    double label = 0;
    double diagonal = 0;
    for (size_t i = 0; i < rule.nodes.count; i++) {
        double own = 0;
        mxb_point_at(rule.nodes, i, x);
        mxb_kernel_row(problem->kernel, x, (mxb_points){x, 1, d, 1}, &own);
        label += rule.weight[i] * rule.label[i] * rule.label[i];
        diagonal += rule.weight[i] * own;
        if (!(own <= fmin(1e100, *largest_diagonal * (1 + 1e-9)))) {
            return MXB_BAD_AT(problem->kernel->section->place,
                              "K(x, x) reaches %g, above its stated bound or 1e100; "
                              "rescale the kernel",
                              own);
        }
    }
    problem->numerics.feature_size = sqrt(isinf(*largest_diagonal) ? 9 * diagonal : *largest_diagonal);
    problem->numerics.residual = 2 * fmin(*largest_label, 4 * sqrt(label)) + mxb_likely_noise(&problem->data_use);
    return MXB_OK;
}

static mxb_status place_sketch(mxb_problem *problem, mxb_error *error) {
    mxb_sketch *sketch = &problem->sketch;
    if (problem->chain->dimension > 1 || problem->chain->law == MXB_CUSTOM_LAW) {
        return MXB_OK;
    }
    sketch->count = MXB_SKETCH_POINTS;
    for (size_t k = 0; k < sketch->count; k++) {
        const double u = ((double)k + 0.5) / MXB_SKETCH_POINTS;
        sketch->x[k] = problem->chain->law == MXB_ON_CUBE ? u : 6 * u - 3;
        sketch->target[k] = NAN;
    }
    return mxb_data_evaluate(problem->data, mxb_sketch_points(sketch), sketch->regression, error);
}

mxb_status mxb_continuous_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    const double lambda = problem->learner.lambda;
    double *constant = problem->constant;
    double *start = NULL;
    MXB_TRY(mxb_read_start(arena, problem, 1, &start, error));
    MXB_TRY(place_sketch(problem, error));
    const double radius = chain->law == MXB_CUSTOM_LAW
                              ? INFINITY
                              : NORMAL_REACH + (chain->start ? mxb_largest(chain->dimension, chain->start) : 0);
    const bool bounded = chain->law == MXB_ON_CUBE;
    const mxb_domain domain = {chain->dimension,     bounded ? 0 : -radius,
                               bounded ? 1 : radius, fmin(mxb_problem_reach(problem), 1 / lambda),
                               MOST_FEATURES,        !bounded};
    if (!problem->by_nodes) {
        MXB_TRY(mxb_kernel_expand(arena, problem->kernel, domain, &problem->in_basis.basis, error));
    }
    problem->numerics.mean_curvature = lambda;
    MXB_TRY((problem->in_basis.basis.count ? mxb_basis_target : mxb_node_target)(arena, problem, monitor, error));
    constant[MXB_R1] = constant[MXB_TARGET_NORM];
    const double m = constant[MXB_M];
    const double c = constant[MXB_C_K];
    if (lambda > 0) {
        constant[MXB_SIGMA] = lambda <= c * c ? m * c + m * constant[MXB_ETA] / (2 * sqrt(lambda)) : 2 * m * c;
    }
    return MXB_OK;
}
