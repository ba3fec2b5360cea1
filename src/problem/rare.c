/* What a problem shows of runs that are rare, and yet may carry a mean. These are signs, and not bounds. */
#include "problem/problem.h"

#include <math.h>

static const double LONG_STAY = 10; /* samples */

/* From a given start, common states too are rare until the chain has mixed, if only an unlikely move leads there. */
static double wait_from_start(const mxb_problem *problem) {
    const mxb_chain *chain = problem->chain;
    const bool has_start = chain->states ? problem->chain_use.start_state != MXB_STATIONARY : chain->start != NULL;
    return has_start ? fmin(chain->mixing.high, 1 / mxb_chain_least_move(chain)) : 1;
}

double mxb_problem_burst(const mxb_problem *problem) {
    const mxb_chain *chain = problem->chain;
    const double flip = fmin(problem->samples.noise.flip, 1 - problem->samples.noise.flip);
    const double flipped = fmin(1 / flip, pow(problem->constant[MXB_SIGMA], 2) / problem->constant[MXB_S2]);
    const double once = fmax(1, fmax(problem->numerics.burst, flip > 0 ? flipped : 1));
    const double whole = chain->states ? 1 / mxb_chain_least_mass(chain) : 1; /* if one state carried all of the mean */
    const double lasting = fmax(once, fmin(once * mxb_chain_rare_dwell(chain), whole));
    return mxb_problem_overshoots(problem) ? INFINITY : lasting * wait_from_start(problem);
}

bool mxb_problem_may_stall(const mxb_problem *problem) {
    return !problem->constant_a && fmax(mxb_chain_rare_dwell(problem->chain), wait_from_start(problem)) >= LONG_STAY;
}
