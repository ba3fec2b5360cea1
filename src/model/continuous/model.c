/* Kernel regression on a continuous chain: its constants, and the choice of a form for its target. */
#include "model/continuous/quadrature.h"

#include "engine/growth.h"
#include "kernel/line.h"
#include "problem/history.h"

#include <float.h>

enum { MOST_FEATURES = 2048, PROBE_NODES = 4096 };

/* For one thread. The tree keeps every sample, so beyond this a basis stays the default. */
static const double MOST_TREE_BYTES = 4e9;

static double start_reach(const mxb_chain *chain) {
    return chain->start ? mxb_largest(chain->dimension, chain->start) : 0;
}

/* The bound on |y|, and its size on likely samples, which is finite even where the bound is not. */
static mxb_status bound_labels(mxb_problem *problem, const mxb_quadrature_rule *probe, double *bound,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = problem->chain;
    const mxb_interval space = mxb_chain_support(chain);
    const double seen = mxb_largest(probe->nodes.count, probe->label);
    double reached = seen;
    mxb_label label;
    MXB_TRY(mxb_label_open(&scratch, problem, &label, error));
    *bound = mxb_label_bound(&label, space, &reached) * (1 + 4 * DBL_EPSILON);
    const double allowed = mxb_regression_of(problem)->use.m - mxb_noise_bound(&problem->samples.noise);
    if (reached <= allowed && allowed < *bound) {
        reached = fmax(reached, mxb_label_search(&label, space, allowed * (1 + 1e-9)));
    }
    MXB_TRY(mxb_check_stated_m(problem, reached, error));
    double likely = *bound;
    if (chain->law == MXB_NORMAL_LAW) {
        const double radius = MXB_LIKELY_NORMAL + start_reach(chain);
        likely = fmin(likely, mxb_label_bound(&label, (mxb_interval){-radius, radius}, &(double){0}));
    } else if (chain->recurrence) {
        likely = fmin(likely, mxb_label_bound(&label, mxb_chain_reach(chain), &(double){0}));
    }
    problem->numerics.label_size = isfinite(likely) ? likely : seen;
    problem->numerics.residual = 2 * problem->numerics.label_size + mxb_likely_noise(&problem->samples.noise);
    return MXB_OK;
}

static double largest_diagonal_on(const mxb_problem *problem, mxb_interval span) {
    const double farthest = fmax(-span.low, span.high);
    return mxb_kernel_largest_diagonal(mxb_kernel_of(problem), (double)problem->chain->dimension * farthest * farthest);
}

/* The bound on K(x, x), and its sizes on likely samples. */
static mxb_status bound_kernel(mxb_problem *problem, const mxb_quadrature_rule *probe, double *bound,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = problem->chain;
    const size_t d = chain->dimension;
    mxb_numerics *numerics = &problem->numerics;
    MXB_ARRAY(double, x, &scratch, d);
    *bound = largest_diagonal_on(problem, mxb_chain_support(chain));
    double mean = 0;
    double most = 0;
    for (size_t i = 0; i < probe->nodes.count; i++) {
        double own = 0;
        mxb_point_at(probe->nodes, i, x);
        mxb_kernel_row(mxb_kernel_of(problem), x, (mxb_points){x, 1, d, 1}, &own);
        mean += probe->weight[i] * own;
        most = fmax(most, own);
        if (!(own <= fmin(1e100, *bound * (1 + 1e-9)))) {
            return MXB_BAD_AT(mxb_kernel_of(problem)->section->place,
                              "K(x, x) reaches %g, above its stated bound or 1e100; rescale the kernel", own);
        }
    }
    const double radius = sqrt((double)d) * (1 + start_reach(chain)) + MXB_LIKELY_NORMAL;
    const double likely = chain->law == MXB_NORMAL_LAW
                              ? mxb_kernel_largest_diagonal(mxb_kernel_of(problem), radius * radius)
                              : largest_diagonal_on(problem, mxb_chain_reach(chain));
    numerics->feature_size = sqrt(isinf(*bound) ? 9 * mean : *bound);
    numerics->most_curvature = problem->learner.lambda + (isfinite(likely) ? likely : fmax(most, 9 * mean));
    numerics->least_curvature = problem->learner.lambda;
    numerics->uneven = mean < 0.99 * *bound;
    return MXB_OK;
}

static mxb_status bound(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    (void)context;
    MXB_SCRATCH(scratch);
    const size_t nodes = problem->chain->dimension > 64 ? PROBE_NODES / 16 : PROBE_NODES;
    mxb_quadrature_rule probe;
    double largest_label = 0;
    double largest_diagonal = 0;
    MXB_TRY(mxb_make_nodes(&scratch, &(mxb_quadrature){problem}, nodes, &probe, error));
    MXB_TRY(bound_labels(problem, &probe, &largest_label, error));
    MXB_TRY(bound_kernel(problem, &probe, &largest_diagonal, error));
    return mxb_regression_constants(problem, largest_diagonal, largest_label, error);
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
    return mxb_data_evaluate(mxb_data_of(problem), mxb_sketch_points(sketch), sketch->regression, error);
}

/* Whether `tree` is the default. The basis, if there is one, has been made. */
static bool prefers_line(const mxb_problem *problem) {
    const mxb_basis *basis = &mxb_continuous_of(problem)->in_basis.basis;
    if (!basis->count) {
        return true;
    }
    if (basis->is_chosen || mxb_engine_bytes(&mxb_engine_tree, problem) > MOST_TREE_BYTES) {
        return false;
    }
    const mxb_setting usual = {MXB_AVX2, 1}; /* the floors follow the form, so it must not depend on the machine */
    return basis->is_crude ||
           mxb_engine_tree.cycles_a_step(problem, usual) < mxb_engine_basis.cycles_a_step(problem, usual);
}

/* A form that the problem cannot have is passed over here, and the engine that asked for it says why. */
static mxb_status choose_form(mxb_arena *arena, mxb_problem *problem, mxb_error *error) {
    mxb_continuous *own = mxb_continuous_of(problem);
    const mxb_chain *chain = problem->chain;
    const double lambda = problem->learner.lambda;
    const mxb_interval reach = mxb_chain_reach(chain);
    const bool bounded = chain->law == MXB_ON_CUBE;
    /* Step sizes that wait for the target are taken to be as long as is usual. */
    const double travel = problem->steps.tabulated ? mxb_whole_history(problem).reach
                                                   : (double)problem->last / problem->numerics.most_curvature;
    const mxb_domain domain = {chain->dimension, reach.low, reach.high, fmin(travel, 1 / lambda),
                               MOST_FEATURES,    !bounded,  lambda > 0};
    if (own->form != MXB_AT_NODES) {
        MXB_TRY(mxb_kernel_expand(arena, mxb_kernel_of(problem), domain, &own->in_basis.basis, error));
    }
    const bool has_line = own->profile.terms > 0 && problem->linear && problem->last <= MXB_MOST_CENTRES;
    if (has_line && (own->form == MXB_ON_LINE || (own->form == MXB_ANY_FORM && prefers_line(problem)))) {
        own->in_basis.basis = (mxb_basis){0};
        own->form = MXB_ON_LINE;
    } else {
        own->form = own->in_basis.basis.count ? MXB_IN_BASIS : MXB_AT_NODES;
    }
    return MXB_OK;
}

static mxb_status solve(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    mxb_arena *arena = context->arena;
    const mxb_continuous *own = mxb_continuous_of(problem);
    const double lambda = problem->learner.lambda;
    double *constant = problem->constant;
    if (!mxb_starts_at_zero(problem)) {
        return MXB_BAD_AT(
            problem->learner.start->place,
            "learner.start gives a coefficient for each state, so on a continuous chain it can only be 0");
    }
    MXB_TRY(mxb_take_mean_labels(arena, problem, error));
    MXB_TRY(place_sketch(problem, error));
    MXB_TRY(choose_form(arena, problem, error));
    problem->numerics.mean_curvature = lambda;
    problem->numerics.expands_misfit = true;
    problem->numerics.carries_squares = own->in_basis.basis.count == 0;
    MXB_TRY((own->in_basis.basis.count ? mxb_basis_target : mxb_node_target)(arena, problem, context->monitor, error));
    MXB_TRY(mxb_allow_for_sampled_law(problem, context->monitor, error));
    constant[MXB_R1] = constant[MXB_TARGET_NORM];
    const double m = constant[MXB_M];
    const double c = constant[MXB_C_K];
    if (lambda > 0) {
        constant[MXB_SIGMA] = lambda <= c * c ? m * c + m * constant[MXB_ETA] / (2 * sqrt(lambda)) : 2 * m * c;
    }
    return mxb_continuous_constants(problem, error);
}

static bool fits(const mxb_chain *chain) {
    return chain->states == 0;
}

static mxb_status read_inputs(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    MXB_ARRAY(mxb_continuous, own, context->arena, 1);
    problem->state = own;
    ((mxb_regression *)problem->settings)->nodes = &own->at_nodes;
    problem->why_no_moments = "exact moments need a finite chain";
    MXB_TRY(mxb_regression_read(context, problem, error));
    if (context->chain_only) {
        return MXB_OK;
    }
    problem->samples.label_cycles = mxb_formula_block_cycles(&mxb_data_of(problem)->formula);
    own->profile = mxb_kernel_profile(mxb_kernel_of(problem), problem->chain->dimension);
    return mxb_kernel_accepts(mxb_kernel_of(problem), problem->chain->dimension, error);
}

/* A target on a line has its table, and the rule that measures its prediction errors. */
static double bytes(const mxb_problem *problem) {
    const size_t terms = mxb_continuous_of(problem)->profile.terms;
    const size_t table = problem->learner.lambda > 0 ? (2 * terms + 1) * mxb_line_target_nodes(problem) : 0;
    return terms ? 8 * (double)(table + 9 * mxb_line_nodes(problem)) : 0;
}

static void request(const mxb_model_context *context, mxb_problem *problem, mxb_preparation wanted) {
    (void)context;
    mxb_continuous_of(problem)->form = wanted.form;
}

static mxb_status label(const mxb_problem *problem, mxb_points points, const mxb_column *columns, double *labels,
                        mxb_error *error) {
    const mxb_data *clean = mxb_regression_of(problem)->clean;
    mxb_formula_block(&clean->formula, columns, points.count, labels);
    if (mxb_dot(points.count, labels, labels) < INFINITY) {
        return MXB_OK;
    }
    return mxb_data_evaluate(clean, points, labels, error); /* this finds the value, and says why */
}

/* The work space starts with the features. */
static void load(const mxb_problem *problem, const mxb_sample *sample, size_t lane, double *work) {
    const mxb_basis *basis = &mxb_continuous_of(problem)->in_basis.basis;
    mxb_basis_at(basis, (mxb_points){sample->x, MXB_PACK, basis->dimension, sample->stride}, lane, work + basis->count,
                 work);
}

static void multiply(const mxb_problem *problem, size_t size, size_t state, double gamma, double *vector,
                     double *work) {
    (void)state;
    mxb_multiply_in_features(problem, size, gamma, work, vector);
}

static void describe_growth(const mxb_problem *problem, mxb_growth_trial *trial) {
    const mxb_basis *basis = &mxb_continuous_of(problem)->in_basis.basis;
    *trial = (mxb_growth_trial){basis->count, basis->count + mxb_basis_point_work(basis), 10, load, multiply};
}

static const mxb_engine *const ENGINES[] = {&mxb_engine_basis,           &mxb_engine_tree,
                                            &mxb_engine_expansion,       &mxb_engine_basis_plain,
                                            &mxb_engine_expansion_plain, NULL};

const mxb_model mxb_model_continuous = {
    MXB_REGRESSION_MODEL,
    .fits = fits,
    .read = read_inputs,
    .bytes = bytes,
    .request = request,
    .bound = bound,
    .solve = solve,
    .solve_other = mxb_continuous_other_target,
    .engines = ENGINES,
    .label = label,
    .may_jump = mxb_continuous_may_jump,
    .describe_growth = describe_growth,
    .floor_advice =
        "The target comes from a quadrature; a smoother kernel, fewer dimensions or a larger lambda would narrow it"};
