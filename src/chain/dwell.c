/* How long a chain stays among its rare states, and how unlikely its moves are. */
#include "chain/chain.h"

#include <math.h>

static const double RARE = 0.1; /* of a typical state's mass */

/* Moves out of one state: to any other, or to those with at least that mass. */
static double chance_to_leave(const mxb_chain *chain, size_t state, double least_mass) {
    const mxb_moves *moves = &chain->moves;
    double chance = 0;
    for (size_t m = moves->start[state]; m < moves->start[state + 1]; m++) {
        chance += moves->to[m] != state && chain->stationary[moves->to[m]] >= least_mass ? moves->chance[m] : 0;
    }
    return chance;
}

/* The mean length of a stay among the states with less mass than `limit`; 0 if there is none. */
static double stay_below(const mxb_chain *chain, double limit) {
    double mass = 0;
    double flow = 0;
    for (size_t i = 0; i < chain->states; i++) {
        if (chain->stationary[i] > 0 && chain->stationary[i] < limit) {
            mass += chain->stationary[i];
            flow += chain->stationary[i] * chance_to_leave(chain, i, limit);
        }
    }
    return mass > 0 ? mass / flow : 0;
}

double mxb_chain_rare_dwell(const mxb_chain *chain) {
    const double *mass = chain->stationary;
    double typical = 0;
    double longest = 0;
    for (size_t i = 0; i < chain->states; i++) {
        typical += mass[i] * mass[i];
    }
    for (size_t i = 0; i < chain->states; i++) {
        longest = fmax(longest, mass[i] > 0 && mass[i] < RARE * typical ? 1 / chance_to_leave(chain, i, 0) : 0);
    }
    for (int decade = 1; chain->states && decade <= 12; decade++) {
        const double stay = stay_below(chain, typical * pow(RARE, decade));
        if (stay == 0) {
            break;
        }
        longest = fmax(longest, stay);
    }
    return fmax(1, longest);
}

double mxb_chain_least_move(const mxb_chain *chain) {
    double least = !chain->states ? 1 - chain->hold : mxb_walk_takes_variants(chain) ? 0 : 1;
    for (size_t m = 0; chain->states && m < chain->moves.start[chain->states]; m++) {
        least = fmin(least, chain->moves.chance[m]);
    }
    return least;
}
