#include "tails/blindness.h"

#include "base/vmath.h"
#include "moments/moments.h"
#include "problem/history.h"

static const double HARMLESS_SHARE = 0.01; /* of delta */
static const double MOST_PUSHED_MOVES = 1e8;
static const double SETTLED = 0.01;         /* how near each state's chance comes to its stationary one */
static const double MOST_NORMAL_JUMP = 3;   /* in standard deviations; a decade's runs hold about one such draw */
static const double MOST_UNSEEN_GROWTH = 4; /* of an error, before the scores show it */

/* ---- States and moves that a population is too small to meet ---- */

/* Where a sample is a move, that has to be met as a whole. */
static double chance_of_rare(const mxb_moves *moves, size_t states, const double *law, double rare, bool as_whole) {
    double sum = 0;
    for (size_t i = 0; i < states; i++) {
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            const double chance = law[i] * moves->chance[m];
            sum += (as_whole ? chance : fmin(law[i], moves->chance[m])) < rare ? chance : 0;
        }
    }
    return sum;
}

static double unmet_by_one_sample(const mxb_tail *tail, const double *law) {
    const mxb_chain *chain = tail->problem.chain;
    const mxb_move_form *of_moves = tail->problem.samples.moves;
    const double rare = 1 / (double)tail->size;
    return chance_of_rare(&chain->moves, chain->states, law, rare, false) +
           (of_moves ? chance_of_rare(&of_moves->within.moves, chain->states, law, rare, true) : 0);
}

static bool is_settled(const mxb_chain *chain, const double *law) {
    bool settled = true;
    for (size_t i = 0; i < chain->states; i++) {
        settled &= fabs(law[i] - chain->stationary[i]) <= SETTLED * chain->stationary[i] + 1e-40;
    }
    return settled;
}

/* A state counts at each time when it is rare, however common it is at others. */
static mxb_status unmet_on_states(const mxb_tail *tail, double samples, double *unmet, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_chain *chain = tail->problem.chain;
    const size_t n = chain->states;
    const double affordable = MOST_PUSHED_MOVES / (double)(chain->moves.start[n] + 100);
    MXB_ARRAY(double, law, &scratch, 2 * n);
    mxb_first_law(&tail->problem, law);
    for (uint64_t k = 0; (double)k < samples; k++) {
        const double *now = law + k % 2 * n;
        if (is_settled(chain, now) || (double)k > affordable) {
            *unmet += is_settled(chain, now) ? (samples - (double)k) * unmet_by_one_sample(tail, now) : 1;
            break;
        }
        *unmet += unmet_by_one_sample(tail, now);
        mxb_push_forward(chain, 1, now, law + (k + 1) % 2 * n);
    }
    return MXB_OK;
}

/* A bound on the chance that a run has any such thing. From a fixed start, a continuous chain that remembers has
 * places that it rarely reaches. */
static mxb_status find_unmet_chance(const mxb_tail *tail, double *unmet, mxb_error *error) {
    const mxb_chain *chain = tail->problem.chain;
    const double samples = (double)mxb_samples_drawn(&tail->problem.learner, tail->t);
    const double rare = 1 / (double)tail->size;
    const double flip = fmin(tail->problem.samples.noise.flip, 1 - tail->problem.samples.noise.flip);
    *unmet = flip < rare ? samples * flip : 0;
    if (mxb_walk_takes_variants(chain)) { /* its moves are not listed */
        *unmet = 1;
        return MXB_OK;
    }
    if (chain->states) {
        return unmet_on_states(tail, samples, unmet, error);
    }
    const double moving = chain->independent ? 1 : (1 - chain->hold) * (double)chain->thin;
    *unmet += (moving < rare ? samples * moving : 0) + (chain->start && !chain->mixing.memoryless);
    return MXB_OK;
}

/* ---- Jumps ---- */

/* To reach a tail z deviations out, a step with the share s of the variance takes a draw of z sqrt(s). The many samples
 * of a batch or a buffer make a draw that is as good as unbounded. Student's tail is all one draw. */
static bool needs_large_draw(const mxb_tail *tail, double delta) {
    const mxb_noise *noise = &tail->problem.samples.noise;
    const double share = fmin(1, tail->guide.largest_share * fmax(1, tail->guide.mean.leverage));
    const bool many = tail->problem.learner.batch > 1 || tail->problem.learner.replay.buffer > 1;
    return (noise->type == MXB_STUDENT_NOISE && noise->size > 0) ||
           ((many || isinf(mxb_noise_bound(noise))) && -mxb_normal_quantile(delta) * sqrt(share) > MOST_NORMAL_JUMP);
}

/* Where some samples stretch an error, a run of them may lift a direction that is too quiet for the scores to follow.
 * Momentum stretches one in any case, unless its steps are short. */
static bool may_burst(const mxb_tail *tail) {
    mxb_problem worst = tail->problem;
    worst.shadowed = false;
    const mxb_history history = mxb_whole_history(&worst);
    const bool swings = worst.learner.momentum > 0 && history.largest_gamma * worst.numerics.most_curvature > 1;
    return !worst.constant_a && (swings || history.log_peak > log(MOST_UNSEEN_GROWTH)) &&
           !(tail->guide.quietest * MOST_UNSEEN_GROWTH >= 1);
}

mxb_status mxb_find_blindness(const mxb_tail *tail, size_t deltas, const double *delta, mxb_obstacle *blindness,
                              mxb_error *error) {
    const mxb_problem *problem = &tail->problem;
    double unmet = 0;
    bool jumps = false;
    MXB_TRY(find_unmet_chance(tail, &unmet, error));
    MXB_TRY(problem->model->may_jump ? problem->model->may_jump(problem, &jumps, error) : MXB_OK);
    jumps = jumps || may_burst(tail);
    for (size_t d = 0; d < deltas; d++) {
        blindness[d] = unmet > HARMLESS_SHARE * delta[d]                   ? MXB_RARE_MOVE
                       : jumps || needs_large_draw(tail, delta[d])         ? MXB_LARGE_JUMP
                       : !tail->guide.mean.coordinates || !problem->splits ? MXB_NO_FORECAST
                                                                           : MXB_NO_OBSTACLE;
    }
    return MXB_OK;
}
