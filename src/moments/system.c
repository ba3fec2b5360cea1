/* Describes a problem to the recursions. */
#include "moments/moments.h"

#include "moments/recursion.h"

/* In kernel regression Y = (w*(x) - y) phi + shrinkage w*. That is no use if the two parts cancel. */
static mxb_status split_gradients(mxb_arena *arena, const mxb_problem *problem, double unit, mxb_moment_system *system,
                                  mxb_error *error) {
    const mxb_frame *frame = mxb_moment_form_of(problem).frame;
    const mxb_noise *noise = &problem->samples.noise;
    double size = 0;
    MXB_ARRAY(double, residuals, arena, system->states);
    MXB_ARRAY(double, variance, arena, system->states);
    MXB_ARRAY(double, rest, arena, system->size);
    mxb_axpy(system->size, system->shrinkage, frame->target, rest);
    for (size_t i = 0; i < system->states; i++) {
        const double value = mxb_dot(system->size, frame->rows + i * frame->stride, frame->target);
        const double label = problem->samples.state_label[i];
        residuals[i] = (value - mxb_noise_mean_factor(noise) * label) / sqrt(unit);
        variance[i] = mxb_noise_variance(noise, label) / unit;
        size += problem->chain->stationary[i] * mxb_norm(system->size, system->gradients + i * system->size);
    }
    system->variance = variance;
    if (mxb_norm(system->size, rest) <= 16 * size) {
        system->residuals = residuals;
        system->rest = rest;
    }
    return MXB_OK;
}

static mxb_status describe_moves(mxb_arena *arena, const mxb_problem *problem, double unit, mxb_moment_system *system,
                                 mxb_error *error) {
    const mxb_frame *frame = mxb_moment_form_of(problem).frame;
    const mxb_noise *noise = &problem->samples.noise;
    const mxb_moves *moves = &system->departures;
    MXB_ARRAY(double, value, arena, system->states);
    MXB_ARRAY(double, residuals, arena, moves->start[system->states]);
    MXB_ARRAY(double, variance, arena, moves->start[system->states]);
    mxb_gemv(system->states, frame->size, mxb_plain(frame->rows, frame->stride), frame->target, value);
    for (size_t i = 0; i < system->states; i++) {
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            const double reward = mxb_move_reward(problem, i, moves->to[m]);
            const double drop = value[i] - problem->samples.moves->discount * value[moves->to[m]];
            residuals[m] = (drop - mxb_noise_mean_factor(noise) * reward) / sqrt(unit);
            variance[m] = mxb_noise_variance(noise, reward) / unit;
        }
    }
    system->residuals = residuals;
    system->variance = variance;
    return MXB_OK;
}

static mxb_status describe_gradients(mxb_arena *arena, const mxb_problem *problem, double unit,
                                     mxb_moment_system *system, mxb_error *error) {
    if (problem->samples.moves) {
        return describe_moves(arena, problem, unit, system, error);
    }
    MXB_ARRAY(double, gradients, arena, system->states * system->size);
    mxb_moment_form_of(problem).mean_gradients(problem, gradients);
    mxb_scale(system->states * system->size, 1 / unit, gradients);
    system->gradients = gradients;
    return system->matrices ? MXB_OK : split_gradients(arena, problem, unit, system, error);
}

mxb_status mxb_describe_system(mxb_arena *arena, const mxb_problem *problem, size_t part, double unit,
                               mxb_moment_system *system, mxb_error *error) {
    const mxb_moment_form form = mxb_moment_form_of(problem);
    const mxb_move_form *of_moves = problem->samples.moves;
    const size_t n = problem->chain->states;
    const size_t r = form.size;
    MXB_ARRAY(double, law, arena, n);
    mxb_first_law(problem, law);
    *system = (mxb_moment_system){.states = n,
                                  .size = r,
                                  .first_law = law,
                                  .first_error = part == MXB_SAMPLING ? NULL : form.frame->first_error,
                                  .shrinkage = problem->shrinkage / unit,
                                  .matrices = form.matrices,
                                  .matrix_factor = 1 / unit,
                                  .departures = of_moves ? of_moves->within.moves : problem->chain->moves,
                                  .of_moves = of_moves,
                                  .sums = part == MXB_AVERAGE_PART ? mxb_moment_sums(problem) : 0};
    if (!form.matrices) {
        MXB_ARRAY(double, rows, arena, n *r);
        for (size_t i = 0; i < n; i++) {
            mxb_axpy(r, 1 / sqrt(unit), form.frame->rows + i * form.frame->stride, rows + i * r);
        }
        system->rows = rows;
    }
    MXB_TRY(part == MXB_INITIAL ? MXB_OK : describe_gradients(arena, problem, unit, system, error));
    return mxb_sparse_transpose(arena, n, &problem->chain->moves, &system->arrivals, error);
}
