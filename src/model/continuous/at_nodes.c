/* The target of a continuous problem as a sum of kernels at the nodes of a rule, which is refined until two agree.
 * On a line the rule for the target goes on to many more nodes than the one that measures prediction errors. */
#include "model/continuous/quadrature.h"

#include <float.h>

enum { FIRST_NODES = 32, PROBES = 16, FIRST_ITERATED = 256 };

typedef struct {
    mxb_quadrature_rule rule;
    mxb_node_form form;
    double square_norm, misfit, coefficients;
    mxb_line_target on_line;
    double residual; /* of the system for the coefficients, on a line */
    bool stalled;    /* conjugate gradients did not converge, here or on a coarser rule */
} fitted;

static bool is_on_line(const mxb_problem *problem) {
    return mxb_continuous_of(problem)->form == MXB_ON_LINE;
}

/* values[i] = sum over the form's nodes of weight[n] K(node n, point i)^power, for a power of 1 or 2. */
static mxb_status sum_kernels(const mxb_problem *problem, mxb_points nodes, const double *weight, int power,
                              mxb_points points, double *values, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(double, x, &scratch, points.dimension);
    MXB_ARRAY(double, row, &scratch, nodes.count);
    for (size_t i = 0; i < points.count; i++) {
        mxb_point_at(points, i, x);
        mxb_kernel_row(mxb_kernel_of(problem), x, nodes, row);
        for (size_t n = 0; power == 2 && n < nodes.count; n++) {
            row[n] *= row[n];
        }
        values[i] = mxb_dot(nodes.count, row, weight);
    }
    return MXB_OK;
}

static mxb_status target_at(const mxb_problem *problem, const fitted *target, mxb_points points, double *values,
                            mxb_error *error) {
    if (!target->on_line.table.count) {
        return sum_kernels(problem, target->form.nodes, target->form.coefficient, 1, points, values, error);
    }
    mxb_branch_table_values(&target->on_line.table, points.count, points.values, values);
    return MXB_OK;
}

static mxb_status solve_densely(const mxb_problem *problem, const mxb_monitor *monitor, mxb_node_form *form,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = form->nodes.count;
    MXB_ARRAY(double, gram, &scratch, n *n);
    MXB_TRY(mxb_kernel_gram(mxb_kernel_of(problem), form->nodes, monitor, gram, error));
    MXB_TRY(mxb_ridge_coefficients(problem, problem->learner.lambda, n, mxb_plain(gram, n), form->weight, form->label,
                                   form->coefficient, error));
    mxb_gemv(n, n, mxb_plain(gram, n), form->coefficient, form->target);
    return MXB_OK;
}

static bool is_unsolved(const fitted *target) {
    return target->stalled && target->form.nodes.count > MXB_DENSE_NODES;
}

static mxb_status solve_on_line(mxb_arena *arena, const mxb_problem *problem, const mxb_monitor *monitor,
                                fitted *result, mxb_error *error) {
    bool converged = false;
    if (result->form.nodes.count >= FIRST_ITERATED && !result->stalled) {
        MXB_TRY(mxb_sum_coefficients(problem, &mxb_continuous_of(problem)->profile, monitor, &result->form, &converged,
                                     error));
        result->stalled = !converged;
    }
    if (is_unsolved(result)) {
        return MXB_OK;
    }
    MXB_TRY(converged ? MXB_OK : solve_densely(problem, monitor, &result->form, error));
    return mxb_sum_tabulate(arena, problem, &mxb_continuous_of(problem)->profile, monitor, &result->form,
                            &result->on_line, &result->residual, error);
}

/* Replaces `result`, which is the coarser fit or is empty. */
static mxb_status fit(mxb_arena *arena, const mxb_quadrature *quadrature, size_t budget, const mxb_monitor *monitor,
                      fitted *result, mxb_error *error) {
    const mxb_problem *problem = quadrature->problem;
    mxb_quadrature_rule rule;
    MXB_TRY(mxb_make_rule(arena, quadrature, budget, &rule, error));
    const size_t n = rule.nodes.count;
    mxb_node_form *form = &result->form;
    *result = (fitted){rule,
                       {rule.nodes, rule.weight, rule.label, .rest = rule.rest},
                       .misfit = rule.rest,
                       .stalled = result->stalled};
    MXB_NEW(form->coefficient, arena, n);
    MXB_NEW(form->target, arena, n);
    if (problem->has_target) {
        MXB_TRY(is_on_line(problem) ? solve_on_line(arena, problem, monitor, result, error)
                                    : solve_densely(problem, monitor, form, error));
    }
    result->square_norm =
        is_on_line(problem) ? result->on_line.square_norm : fmax(0, mxb_dot(n, form->coefficient, form->target));
    for (size_t i = 0; i < n; i++) {
        result->misfit += form->weight[i] * pow(form->target[i] - form->label[i], 2);
        result->coefficients += fabs(form->coefficient[i]);
    }
    return MXB_OK;
}

/* How far two rules differ on the integrals of K_x^2 and of K_x f_rho, at a few of the coarser one's nodes. */
static mxb_status compare_integrals(mxb_problem *problem, const mxb_node_form *forms[2], mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_points coarse = forms[0]->nodes;
    double integrals[2][2][PROBES];
    MXB_ARRAY(double, x, &scratch, coarse.dimension *PROBES);
    for (size_t at = 0; at < coarse.dimension * PROBES; at++) {
        x[at] =
            coarse.values[at / PROBES * coarse.stride + (2 * (at % PROBES) + 1) * coarse.count / (2 * (size_t)PROBES)];
    }
    const mxb_points probes = {x, PROBES, coarse.dimension, PROBES};
    for (size_t k = 0; k < 2; k++) {
        const mxb_node_form *form = forms[k];
        MXB_ARRAY(double, weighted, &scratch, form->nodes.count);
        for (size_t i = 0; i < form->nodes.count; i++) {
            weighted[i] = form->weight[i] * form->label[i];
        }
        MXB_TRY(sum_kernels(problem, form->nodes, form->weight, 2, probes, integrals[k][0], error));
        MXB_TRY(sum_kernels(problem, form->nodes, weighted, 1, probes, integrals[k][1], error));
    }
    mxb_axpy(PROBES, -1, integrals[1][0], integrals[0][0]);
    mxb_axpy(PROBES, -1, integrals[1][1], integrals[0][1]);
    mxb_numerics *numerics = &problem->numerics;
    const double size = numerics->feature_size;
    numerics->quadrature =
        mxb_quadrature_error(problem->chain, mxb_largest(PROBES, integrals[0][0]) / size / size, numerics->quadrature);
    numerics->linear_quadrature =
        mxb_quadrature_error(problem->chain, mxb_largest(PROBES, integrals[0][1]) / size, numerics->linear_quadrature);
    return MXB_OK;
}

static double long_dot(size_t n, const double *a, const double *b) {
    mxb_long_sum sum = {0};
    for (size_t i = 0; i < n; i++) {
        mxb_long_add(&sum, (mxb_pair){a[i] * b[i]});
    }
    return mxb_long_value(sum)[0];
}

/* Brings `change`, the error of the target, up to date. The distance between the two targets is at least the finer
 * one's error, for a product rule without a margin: that error falls as the spacing does, or faster. */
static mxb_status compare_targets(mxb_problem *problem, const fitted *coarse, const fitted *fine, double *change,
                                  mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = problem->chain;
    const size_t n = coarse->form.nodes.count;
    MXB_ARRAY(double, values, &scratch, n);
    MXB_TRY(target_at(problem, fine, coarse->form.nodes, values, error));
    const double product = (is_on_line(problem) ? long_dot : mxb_dot)(n, values, coarse->form.coefficient);
    const double square = coarse->square_norm + fine->square_norm - 2 * product;
    *change = chain->draws > MXB_PRODUCT_DIMENSIONS ? mxb_quadrature_error(chain, sqrt(fabs(square)), *change)
                                                    : sqrt(fabs(square));
    mxb_axpy(n, -1, coarse->form.target, values);
    problem->numerics.target_peak = mxb_largest(n, values);
    for (size_t i = 0; i < n; i++) {
        values[i] *= sqrt(coarse->form.weight[i]);
    }
    problem->numerics.target_values = mxb_norm(n, values);
    return MXB_OK;
}

/* In two or three dimensions the nodes are too few to spend on the far tails, unless the label or the kernel is large
 * there. */
static mxb_status choose_quadrature(const mxb_problem *problem, mxb_quadrature *quadrature, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = problem->chain;
    *quadrature = (mxb_quadrature){problem};
    if (chain->law == MXB_NORMAL_LAW && chain->dimension > 1 && isfinite(problem->constant[MXB_C_K])) {
        mxb_label label;
        MXB_TRY(mxb_label_open(&scratch, problem, &label, error));
        const double inner = mxb_label_bound(&label, (mxb_interval){-2, 2}, &(double){0});
        quadrature->narrow = problem->numerics.label_size <= 30 * inner;
    }
    return mxb_quadrature_choose(quadrature, MXB_DENSE_NODES, error);
}

/* A norm is the root of a sum with cancellation, so rounding hides anything below this. */
static double resolution(const mxb_problem *problem, const fitted *target) {
    const double size = problem->numerics.feature_size * target->coefficients;
    return size > 0 ? 2 * sqrt((4 + problem->numerics.cancellation) * DBL_EPSILON) * size + 64 * sqrt(DBL_MIN) : 0;
}

typedef struct {
    mxb_quadrature quadrature;
    size_t budget;
    fitted fine;
    double change; /* from the target before */
    bool settled;
} refinement;

/* Refines until the rule is good enough or has `most` nodes. The errors of its integrals are found only if runs will be
 * `measured` on it. */
static mxb_status refine(mxb_arena *arena, mxb_problem *problem, size_t most, bool measured, const mxb_monitor *monitor,
                         refinement *r, mxb_error *error) {
    mxb_numerics *numerics = &problem->numerics;
    const size_t growth = mxb_refinement(problem->chain);
    const double size = numerics->feature_size;
    while (!r->settled && r->budget * growth <= most) {
        const fitted coarse = r->fine;
        const fitted *fine = &r->fine;
        MXB_TRY(fit(arena, &r->quadrature, r->budget * growth, monitor, &r->fine, error));
        if (is_unsolved(fine)) {
            r->fine = coarse;
            r->settled = true;
            break;
        }
        r->budget *= growth;
        MXB_TRY(problem->has_target ? compare_targets(problem, &coarse, fine, &r->change, error) : MXB_OK);
        r->settled = r->change <= resolution(problem, fine);
        if (measured) {
            numerics->misfit_error =
                mxb_quadrature_error(problem->chain, fabs(fine->misfit - coarse.misfit), numerics->misfit_error);
            MXB_TRY(compare_integrals(problem, (const mxb_node_form *[]){&coarse.form, &fine->form}, error));
            r->settled = r->settled && numerics->quadrature <= 1e-13 * size * size;
        }
        r->settled =
            r->settled && mxb_label_is_settled(problem, &fine->rule, measured ? numerics->linear_quadrature : 0);
    }
    return MXB_OK;
}

static void describe_target(mxb_problem *problem, const fitted *fine, double change) {
    mxb_numerics *numerics = &problem->numerics;
    const mxb_unseen unseen = fine->rule.unseen;
    const double size = numerics->feature_size;
    const double lambda = problem->learner.lambda;
    /* Where two rules differ by a ripple with small values, their errors are nearly orthogonal, and the finer one's is
     * the smaller part: at most 0.45 of the norm, and a quarter of the values. */
    const double rounding = resolution(problem, fine) / 2;
    const bool orthogonal = problem->linear && problem->chain->draws <= MXB_PRODUCT_DIMENSIONS &&
                            4 * numerics->target_values < sqrt(lambda) * fmax(change, rounding);
    const double ripple = fmax((orthogonal ? 0.6 : 1) * change, rounding);
    numerics->target_tail = orthogonal ? ripple : 0;
    numerics->target_values /= 3;
    numerics->target_peak /= 3;
    /* The rounding of K's entries moves the values at the nodes as a change of labels would, and so does a residual. */
    const double entries = DBL_EPSILON * (1 + numerics->cancellation) * size * fine->coefficients;
    const double solving = entries * (size / sqrt(lambda)) + fine->residual / (2 * sqrt(lambda));
    /* The weights are divided by their sum, whose roundings may all have one sign. */
    const double weights = is_on_line(problem) ? (double)fine->form.nodes.count * DBL_EPSILON / 4 : 0;
    problem->constant[MXB_TARGET_ERROR] =
        ripple + (unseen.linear + unseen.kernel * numerics->fit_size) / lambda + solving + weights * numerics->fit_size;
    problem->constant[MXB_TARGET_NORM] = numerics->fit_size;
    problem->constant[MXB_APPROXIMATION] = numerics->misfit;
}

/* The eigenvalue of the rule's shortest wave, as a Rayleigh quotient. Sampled nodes have no waves, and take that of
 * random signs. */
static mxb_status finest_eigenvalue(const mxb_problem *problem, const refinement *r, double *mu, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_profile *profile = &mxb_continuous_of(problem)->profile;
    const mxb_points nodes = r->fine.form.nodes;
    const size_t axes = problem->chain->draws;
    if (profile->terms && axes == 1) {
        return mxb_line_finest_eigenvalue(profile, &r->fine.form, mu, error);
    }
    if (axes > MXB_PRODUCT_DIMENSIONS) {
        *mu = pow(problem->numerics.feature_size, 2) / (double)nodes.count;
        return MXB_OK;
    }
    MXB_ARRAY(double, wave, &scratch, nodes.count);
    MXB_ARRAY(double, image, &scratch, nodes.count);
    *mu = 0;
    for (size_t axis = 0; axis < axes; axis++) {
        MXB_TRY(mxb_shortest_wave(&r->quadrature, r->budget, axis, wave, error));
        MXB_TRY(sum_kernels(problem, nodes, wave, 1, nodes, image, error));
        *mu = fmax(*mu, mxb_dot(nodes.count, wave, image));
    }
    return MXB_OK;
}

/* Where lambda is below the eigenvalue mu of the rule's shortest wave, the target has detail between the nodes, and
 * finer rules would differ by more and not by less. A part of the label moves the target by 1 / sqrt(mu) times its L2
 * size at the rule's scale, and by at most 1 / (2 sqrt(lambda)) times that at any finer one. */
static mxb_status allow_for_detail(mxb_problem *problem, const refinement *r, mxb_error *error) {
    const double lambda = problem->learner.lambda;
    double mu = 0;
    MXB_TRY(finest_eigenvalue(problem, r, &mu, error));
    const double seen = r->change * fmax(0, sqrt(mu / lambda) - 1);
    const double projected_away = sqrt(fmax(0, r->fine.form.rest)) * fmin(1, mu / lambda) / (2 * sqrt(lambda));
    problem->constant[MXB_TARGET_ERROR] += seen + projected_away;
    return MXB_OK;
}

/* Of the rules on a line only copies are kept, since they are large. */
static mxb_status refine_on_line(mxb_arena *arena, mxb_arena *scratch, mxb_problem *problem, const mxb_monitor *monitor,
                                 refinement *r, mxb_error *error) {
    const mxb_node_form measured = r->fine.form;
    if (problem->has_target) {
        MXB_TRY(refine(scratch, problem, mxb_line_target_nodes(problem), false, monitor, r, error));
    }
    return mxb_line_keep(arena, problem, &measured, &r->fine.on_line, error);
}

mxb_status mxb_node_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_continuous *own = mxb_continuous_of(problem);
    mxb_numerics *numerics = &problem->numerics;
    const bool on_line = is_on_line(problem);
    mxb_arena *rules = on_line ? &scratch : arena;
    refinement r = {.budget = FIRST_NODES};
    problem->has_target = problem->learner.lambda > 0;
    numerics->sums_afresh = on_line;
    numerics->cancellation = on_line ? mxb_profile_cancellation(&own->profile) : 0;
    MXB_TRY(choose_quadrature(problem, &r.quadrature, error));
    MXB_TRY(fit(rules, &r.quadrature, r.budget, monitor, &r.fine, error));
    MXB_TRY(refine(rules, problem, on_line ? mxb_line_nodes(problem) : MXB_DENSE_NODES, true, monitor, &r, error));
    mxb_add_unseen(numerics, r.fine.rule.unseen);
    /* The roundings of a sum over the nodes may all have one sign, and need not differ from one rule to the next. */
    numerics->misfit_error += (double)r.fine.form.nodes.count * DBL_EPSILON / 4 * fabs(r.fine.misfit);
    if (on_line) {
        MXB_TRY(refine_on_line(arena, &scratch, problem, monitor, &r, error));
    } else {
        own->at_nodes = r.fine.form;
    }
    numerics->coefficients = r.fine.coefficients;
    numerics->misfit = sqrt(fmax(0, r.fine.misfit));
    numerics->fit_size = sqrt(r.fine.square_norm);
    if (!problem->has_target) {
        return MXB_OK;
    }
    describe_target(problem, &r.fine, r.change);
    MXB_TRY(allow_for_detail(problem, &r, error));
    return target_at(problem, &r.fine, mxb_sketch_points(&problem->sketch), problem->sketch.target, error);
}
