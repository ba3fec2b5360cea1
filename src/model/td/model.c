/* The moves, the constants and the fixed point of TD(0). */
#include "model/td/td.h"

#include "moments/moments.h"
#include "problem/history.h"

#include <float.h>
#include <string.h>

/* A sample is one step of the chain itself. Thinning and independence decide only where the next one starts. */
static mxb_status ready_samples(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    mxb_move_form *form = &mxb_td_of(problem)->moves;
    form->within = (mxb_transition){chain->moves, chain->next};
    if ((chain->thin == 1 && !chain->independent) || mxb_walk_takes_variants(chain)) {
        return MXB_OK;
    }
    form->between = form->within;
    MXB_TRY(mxb_chain_own_steps(context->arena, chain, 1, context->monitor, &form->within, error));
    return chain->independent
               ? MXB_OK
               : mxb_chain_own_steps(context->arena, chain, chain->thin - 1, context->monitor, &form->between, error);
}

static double bytes(const mxb_problem *problem) {
    double kept = 0;
    if ((problem->chain->thin > 1 || problem->chain->independent) && !mxb_chain_is_large(problem->chain)) {
        mxb_chain_memory(problem->chain, &kept, &(double){0});
    }
    return 2 * kept + 64 * pow((double)mxb_td_of(problem)->tables.size, 2);
}

static const double *features_of(const mxb_problem *problem, size_t state) {
    const mxb_td_tables *tables = &mxb_td_of(problem)->tables;
    return tables->rows + state * tables->stride;
}

/* phi(s) - discount phi(s') */
static void difference(const mxb_problem *problem, size_t from, size_t to, double *out) {
    const size_t d = mxb_td_of(problem)->tables.size;
    memcpy(out, features_of(problem, from), d * sizeof *out);
    mxb_axpy(d, -problem->samples.moves->discount, features_of(problem, to), out);
}

/* a b' has the norm |a| |b|, and in two or more dimensions its symmetric part has the least eigenvalue
 * (a.b - |a| |b|) / 2. */
static mxb_status bound(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    (void)context;
    MXB_SCRATCH(scratch);
    const mxb_moves *moves = &problem->samples.moves->within.moves;
    const size_t d = mxb_td_of(problem)->tables.size;
    const double likely_noise = mxb_likely_noise(&problem->samples.noise);
    mxb_numerics *numerics = &problem->numerics;
    double kappa = INFINITY;
    double eta = 0;
    double longest = 0;
    MXB_ARRAY(double, b, &scratch, d);
    for (size_t i = 0; i < problem->chain->states; i++) {
        const double length = mxb_norm(d, features_of(problem, i));
        longest = fmax(longest, length);
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            difference(problem, i, moves->to[m], b);
            const double norm = length * mxb_norm(d, b);
            const double along = mxb_dot(d, features_of(problem, i), b);
            const double least = d == 1 ? along : (along - norm) / 2;
            kappa = fmin(kappa, fabs(least) <= 4 * DBL_EPSILON * (double)d * norm ? 0 : least);
            eta = fmax(eta, norm);
            const double reward = fabs(mxb_move_reward(problem, i, moves->to[m])) + likely_noise;
            numerics->label_size = fmax(numerics->label_size, length * reward);
        }
    }
    numerics->least_curvature = problem->constant[MXB_KAPPA] = fmin(kappa, eta);
    numerics->most_curvature = problem->constant[MXB_ETA] = eta;
    numerics->feature_size = 1;
    numerics->uneven = numerics->exact_sigma = true;
    numerics->length = d;
    numerics->terms_over_eta = fmin(longest * longest / eta, 1 / DBL_EPSILON);
    problem->symmetric = problem->samples.moves->discount == 0 || d == 1;
    return mxb_check_linear_sizes(problem, "a reward times a feature", "the square of a feature", error);
}

/* E[A] is Phi' D (Phi - discount P Phi). Leaves -E[B] in `target`. */
static mxb_status take_means(mxb_arena *arena, const mxb_problem *problem, double *target, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_td *own = mxb_td_of(problem);
    const mxb_moves *moves = &own->moves.within.moves;
    const size_t n = problem->chain->states;
    const size_t d = own->tables.size;
    const double factor = mxb_noise_mean_factor(&problem->samples.noise);
    MXB_NEW(own->mean, arena, d * d);
    MXB_NEW(own->covariance, arena, d * d);
    MXB_ARRAY(double, weighted, &scratch, n *d);
    MXB_ARRAY(double, drop, &scratch, (n + 1) * d);
    for (size_t i = 0; i < n; i++) {
        mxb_axpy(d, problem->chain->stationary[i], features_of(problem, i), weighted + i * d);
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            difference(problem, i, moves->to[m], drop + n * d);
            mxb_axpy(d, moves->chance[m], drop + n * d, drop + i * d);
            mxb_axpy(d, moves->chance[m] * factor * mxb_move_reward(problem, i, moves->to[m]), weighted + i * d,
                     target);
        }
    }
    mxb_gemm(d, d, n, mxb_flipped(weighted, d), mxb_plain(drop, d), 0, own->mean, d);
    mxb_gemm(d, d, n, mxb_flipped(weighted, d), mxb_plain(own->tables.rows, own->tables.stride), 0, own->covariance, d);
    return MXB_OK;
}

/* Sets the constants that go over the moves: those of Y, of B and of the rewards. */
static mxb_status measure_moves(mxb_problem *problem, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_td *own = mxb_td_of(problem);
    const mxb_moves *moves = &own->moves.within.moves;
    const mxb_noise *noise = &problem->samples.noise;
    const size_t d = own->tables.size;
    double *constant = problem->constant;
    double largest_square = 0;
    MXB_ARRAY(double, b, &scratch, d);
    constant[MXB_SIGMA] = constant[MXB_S2] = constant[MXB_B_MAX] = constant[MXB_R_MAX] = constant[MXB_PHI_MAX] = 0;
    for (size_t i = 0; i < problem->chain->states; i++) {
        const double length = mxb_norm(d, features_of(problem, i));
        constant[MXB_PHI_MAX] = fmax(constant[MXB_PHI_MAX], length);
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            const double reward = mxb_move_reward(problem, i, moves->to[m]);
            constant[MXB_R_MAX] = fmax(constant[MXB_R_MAX], mxb_farthest_label(noise, reward, 0));
            if (length == 0) {
                continue;
            }
            difference(problem, i, moves->to[m], b);
            const double value = mxb_dot(d, b, own->frame.target);
            const double miss = value - mxb_noise_mean_factor(noise) * reward;
            const double square = length * length * (miss * miss + mxb_noise_variance(noise, reward));
            const double chance = problem->chain->stationary[i] * moves->chance[m];
            constant[MXB_SIGMA] = fmax(constant[MXB_SIGMA], length * mxb_farthest_label(noise, reward, value));
            constant[MXB_B_MAX] = fmax(constant[MXB_B_MAX], length * mxb_farthest_label(noise, reward, 0));
            constant[MXB_S2] += chance > 0 ? chance * square : 0;
            largest_square = fmax(largest_square, square);
        }
    }
    problem->numerics.burst = largest_square / constant[MXB_S2];
    return MXB_OK;
}

static bool next_matters(const mxb_problem *problem) {
    const mxb_td *own = mxb_td_of(problem);
    const mxb_moves *moves = &own->moves.within.moves;
    bool matters = false;
    for (size_t i = 0; i < problem->chain->states; i++) {
        const size_t first = moves->to[moves->start[i]];
        for (size_t m = moves->start[i] + 1; !matters && m < moves->start[i + 1]; m++) {
            matters = mxb_move_reward(problem, i, moves->to[m]) != mxb_move_reward(problem, i, first);
            for (size_t j = 0; own->moves.discount > 0 && j < own->tables.size; j++) {
                matters |= features_of(problem, moves->to[m])[j] != features_of(problem, first)[j];
            }
        }
    }
    return matters;
}

static mxb_status solve(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_td *own = mxb_td_of(problem);
    const size_t d = own->tables.size;
    mxb_frame *frame = &own->frame;
    *frame = (mxb_frame){.size = d, .stride = own->tables.stride, .rows = own->tables.rows};
    MXB_TRY(mxb_frame_allocate(context->arena, frame, error));
    MXB_TRY(take_means(context->arena, problem, frame->target, error));
    MXB_TRY(mxb_solve_linear(problem, own->mean, frame, error));
    if (!problem->has_target) {
        return MXB_BAD_AT(mxb_node_place(((const mxb_td_keys *)problem->settings)->section, "features"),
                          "TD(0) has no one fixed point here: td.features are linearly dependent on the states that "
                          "the chain keeps visiting%s",
                          own->moves.discount > 1 - 1e-9
                              ? ", or at a discount of 1 they span a constant; give a terminal state features of 0"
                              : "; remove a column");
    }
    MXB_TRY(measure_moves(problem, error));
    MXB_ARRAY(double, copy, &scratch, d *(d + 1));
    MXB_TRY(mxb_least_symmetric_eigenvalue(d, own->covariance, copy, &problem->constant[MXB_OMEGA], error));
    own->moves.next_matters = next_matters(problem);
    problem->constant[MXB_DISCOUNT] = own->moves.discount;
    problem->numerics.eigenvalue_error *= fmax(1, copy[d * d + d - 1] / problem->constant[MXB_ETA]);
    memcpy(copy, own->covariance, d * d * sizeof *copy);
    return mxb_frame_set_metric(context->arena, problem, copy, frame, error);
}

static void describe_moments(const mxb_problem *problem, mxb_moment_form *form) {
    *form = (mxb_moment_form){mxb_td_of(problem)->tables.size, &mxb_td_of(problem)->frame};
}

const mxb_model mxb_model_td = {
    .sections = (const char *const[]){"td", NULL},
    .parts = (const mxb_key_part[]){{"td.noise", 0}, {"td", MXB_PART_CURVATURE}, {0}},
    .general = true,
    .bind = mxb_td_bind,
    .read = mxb_td_read,
    .bytes = bytes,
    .ready_samples = ready_samples,
    .bound = bound,
    .solve = solve,
    .engines = (const mxb_engine *const[]){&mxb_engine_td, &mxb_engine_td_plain, NULL},
    .describe_moments = describe_moments,
    .write_inline = mxb_td_write_inline,
    .state_lists = (const mxb_state_list[]){{"td.features"}, {"td.reward", true}, {0}},
    .floor_advice =
        "The features are nearly dependent, or the discount is near 1; features nearer to orthogonal would narrow it"};
