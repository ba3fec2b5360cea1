/* Kernel regression on a finite chain. Each Gram matrix and spectrum is made once, by the first case that needs it. */
#include "model/finite/finite.h"

#include "engine/growth.h"
#include "moments/moments.h"
#include "problem/inline.h"

#include <string.h>

static bool fits(const mxb_chain *chain) {
    return chain->states > 0;
}

static unsigned gram_parts(const mxb_problem *problem) {
    return MXB_PART_STATES | MXB_PART_POINTS | MXB_PART_CURVATURE |
           (mxb_kernel_of(problem)->type == &mxb_kernel_diffusion ? MXB_PART_MOVES : 0);
}

static bool same_points(mxb_points a, mxb_points b) {
    return a.count == b.count && a.dimension == b.dimension &&
           (a.values == b.values ||
            memcmp((const void *)a.values, (const void *)b.values, 8 * a.count * a.dimension) == 0);
}

static mxb_status read_inputs(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    const mxb_kernel *kernel = mxb_kernel_of(problem);
    MXB_ARRAY(mxb_finite, own, context->arena, 1);
    problem->state = own;
    ((mxb_regression *)problem->settings)->nodes = &own->at_states;
    MXB_TRY(mxb_regression_read(context, problem, error));
    if (context->chain_only) {
        return MXB_OK;
    }
    MXB_TRY(kernel->type->row ? mxb_kernel_accepts(kernel, problem->samples.points.dimension, error) : MXB_OK);
    if (problem->learner.loss == MXB_LOGISTIC_LOSS) {
        problem->why_no_prediction = problem->why_no_weighted = "the logistic loss has only the error in norm";
        MXB_TRY(mxb_require_signs(problem, error));
    }
    const mxb_problem *alike = context->first_alike(context, gram_parts(problem));
    const bool shares = alike != problem && same_points(alike->samples.points, problem->samples.points);
    own->own_gram = (mxb_gram){.kernel = kernel, .data = mxb_data_of(problem), .chain = chain};
    own->gram = shares ? mxb_finite_of(alike)->gram : &own->own_gram;
    MXB_TRY(shares ? MXB_OK : mxb_gram_plan(&own->own_gram, error));
    const bool has_no_factor = mxb_chain_is_large(chain) && !own->gram->exact_rank && !own->gram->most_rank;
    MXB_TRY(has_no_factor ? mxb_require_no_factor(problem, error) : MXB_OK);
    if (shares || kernel->type != &mxb_kernel_precomputed) {
        return MXB_OK;
    }
    return mxb_precomputed_gram(context->arena, kernel, context->inputs, chain->states, chain->labels,
                                &own->own_gram.given, error);
}

static bool owns_gram(const mxb_problem *problem) {
    return mxb_finite_of(problem)->gram == &mxb_finite_of(problem)->own_gram;
}

static double bytes(const mxb_problem *problem) {
    return owns_gram(problem) ? mxb_gram_bytes(mxb_finite_of(problem)->gram) : 0;
}

static mxb_status factor(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    mxb_gram *gram = &mxb_finite_of(problem)->own_gram;
    MXB_TRY(owns_gram(problem) ? mxb_gram_build(context->arena, gram, context->monitor, error) : MXB_OK);
    if (!mxb_chain_is_large(problem->chain) || mxb_finite_of(problem)->gram->rank > 0) { /* large cases go in turn */
        return MXB_OK;
    }
    problem->why_no_moments = "exact moments need a factor of the kernel";
    if (owns_gram(problem) && mxb_is_listed(problem, MXB_PREDICTION)) {
        mxb_note(context->monitor,
                 "the kernel has no short factor, so the prediction error makes each step visit all %s states; "
                 "`errors: [initial, sampling, total]` leaves it out",
                 mxb_grouped((double)problem->chain->states).text);
    }
    return mxb_require_no_factor(problem, error);
}

static void request(const mxb_model_context *context, mxb_problem *problem, mxb_preparation wanted) {
    mxb_finite *own = mxb_finite_of(problem);
    const bool demanded = wanted.spectrum || !problem->linear || problem->learner.lambda == 0 ||
                          !isnan(mxb_regression_of(problem)->use.beta);
    if (mxb_spectrum_is_due(own->gram, demanded)) {
        mxb_finite *owner = mxb_finite_of(context->first_alike(context, gram_parts(problem) | MXB_PART_MOVES));
        owner = owner->gram == own->gram ? owner : own;
        owner->spectrum_wanted = true;
        own->spectrum = &owner->own_spectrum;
    }
}

static mxb_status fulfil(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    mxb_finite *own = mxb_finite_of(problem);
    if (!own->spectrum_wanted) {
        return MXB_OK;
    }
    MXB_TRY(mxb_tick(context->monitor, "finding the kernel's spectrum", 0, 0, error));
    return mxb_spectrum_build(context->arena, own->gram, problem->chain->stationary, context->monitor,
                              &own->own_spectrum, error);
}

static mxb_status bound(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    (void)context;
    const double diagonal = mxb_finite_of(problem)->gram->largest_diagonal;
    const double label = mxb_largest(problem->chain->states, problem->samples.state_label);
    problem->numerics.label_size = label;
    problem->numerics.feature_size = sqrt(diagonal);
    problem->numerics.exact_sigma = true;
    MXB_TRY(mxb_check_stated_m(problem, label, error));
    return mxb_regression_constants(problem, diagonal, label, error);
}

static void multiply(const mxb_problem *problem, size_t size, size_t state, double gamma, double *vector,
                     double *work) { /* NOLINT(readability-non-const-parameter): other models write to it */
    (void)work;
    mxb_multiply_in_features(problem, size, gamma, mxb_finite_of(problem)->gram->features + state * size, vector);
}

static void describe_growth(const mxb_problem *problem, mxb_growth_trial *trial) {
    *trial = (mxb_growth_trial){.size = mxb_finite_of(problem)->gram->rank, .flops_an_entry = 10, .multiply = multiply};
}

static void mean_gradients(const mxb_problem *problem, double *gradients) {
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    for (size_t i = 0; i < problem->chain->states; i++, gradients += frame->size) {
        const double *row = frame->rows + i * frame->stride;
        memcpy(gradients, row, frame->size * sizeof *row);
        mxb_scale(frame->size, mxb_dot(frame->size, row, frame->target) - mxb_data_of(problem)->label[i], gradients);
        mxb_axpy(frame->size, problem->learner.lambda, frame->target, gradients);
    }
}

static void describe_moments(const mxb_problem *problem, mxb_moment_form *form) {
    const mxb_finite *own = mxb_finite_of(problem);
    *form = (mxb_moment_form){own->gram->rank, &own->features, NULL, mean_gradients};
}

static mxb_status write_inline(mxb_arena *arena, const mxb_problem *problem, const mxb_node *hunt, mxb_node *tree,
                               mxb_error *error) {
    const size_t n = problem->chain->states;
    const double *given = mxb_finite_of(problem)->gram->given;
    if (given) {
        mxb_keep_only(mxb_node_get(tree, "kernel"), "type|scale");
        MXB_ARRAY(double, matrix, arena, n *n);
        mxb_axpy(n * n, 1 / mxb_kernel_of(problem)->scale, given, matrix);
        MXB_TRY(mxb_set_array(arena, tree, "kernel.matrix", matrix, (size_t[4]){n, n}, (size_t[4]){n, 1}, error));
    }
    if (!mxb_data_of(problem)->file && !mxb_node_get(hunt, "data.x") && !mxb_node_get(hunt, "data.y") &&
        mxb_node_get(hunt, "chain.states")) {
        return MXB_OK; /* the data must follow the number of states */
    }
    const mxb_points points = problem->samples.points;
    mxb_keep_only(mxb_node_get(tree, "data"), "noise|m|beta");
    MXB_TRY(mxb_set_array(arena, tree, "data.x", points.values,
                          (size_t[4]){n, points.dimension > 1 ? points.dimension : 0}, (size_t[4]){1, points.stride},
                          error));
    return mxb_set_array(arena, tree, "data.y", problem->samples.state_label, (size_t[4]){n}, (size_t[4]){1}, error);
}

static const mxb_engine *const ENGINES[] = {&mxb_engine_lanes,
                                            &mxb_engine_features,
                                            &mxb_engine_simd,
                                            &mxb_engine_blas,
                                            &mxb_engine_lazy,
                                            &mxb_engine_finite_plain,
                                            &mxb_engine_expansion,
                                            &mxb_engine_expansion_plain,
                                            NULL};

static const mxb_state_list STATE_LISTS[] = {{"kernel.matrix", true}, {"data.x"}, {"data.y"}, {"learner.start"}, {0}};

const mxb_model mxb_model_finite = {MXB_REGRESSION_MODEL,
                                    .classifies = true,
                                    .fits = fits,
                                    .read = read_inputs,
                                    .bytes = bytes,
                                    .factor = factor,
                                    .request = request,
                                    .fulfil = fulfil,
                                    .bound = bound,
                                    .solve = mxb_finite_target,
                                    .solve_other = mxb_finite_other_target,
                                    .engines = ENGINES,
                                    .describe_growth = describe_growth,
                                    .describe_moments = describe_moments,
                                    .write_inline = write_inline,
                                    .state_lists = STATE_LISTS,
                                    .floor_advice = "The target is ill-conditioned; a larger lambda would narrow it"};
