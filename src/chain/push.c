/* d(k) with no matrix: blocks of starts are pushed along the moves, in memory that is linear in the states.
 *
 * What is pushed is the law less pi, and its sum is put back to 0 at each step. So d keeps its digits as it falls. */
#include "chain/parts.h"

#include "base/vmath.h"

#include <math.h>
#include <pthread.h>

enum { BLOCK = MXB_SPARSE_BLOCK, STRETCH = 128, BLOCKS_A_TILE = 8 };

static const char STAGE[] = "finding the mixing time";

double mxb_first_distance(const mxb_chain *chain) {
    if (chain->independent || mxb_walk_takes_variants(chain)) {
        return chain->independent ? 0 : 1; /* a bound, in the second case */
    }
    const mxb_moves *moves = &chain->moves;
    double largest = 0;
    for (size_t i = 0; i < chain->states; i++) {
        double excess = 0;
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            excess += MXB_MAX(0, moves->chance[m] - chain->stationary[moves->to[m]]);
        }
        largest = MXB_MAX(largest, excess);
    }
    return fmin(largest, 1);
}

typedef struct {
    const mxb_chain *chain;
    const mxb_moves *arrivals;
    double *gap, *spare; /* [states][BLOCK] */
    double sum[BLOCK];   /* that rounding has left in the gap */
} block;

static mxb_status new_block(mxb_arena *arena, const mxb_chain *chain, const mxb_moves *arrivals, block *b,
                            mxb_error *error) {
    *b = (block){chain, arrivals};
    MXB_NEW(b->gap, arena, BLOCK * chain->states);
    MXB_NEW(b->spare, arena, BLOCK * chain->states);
    return MXB_OK;
}

static void begin(block *b, const size_t start[BLOCK]) {
    for (size_t at = 0; at < BLOCK * b->chain->states; at++) {
        b->gap[at] = -b->chain->stationary[at / BLOCK];
    }
    for (size_t k = 0; k < BLOCK; k++) {
        b->gap[start[k] * BLOCK + k] += 1;
        b->sum[k] = 0;
    }
}

/* Takes the last step's sum out, and returns the largest distance. Sums go by stretches, so that a tie with 1/4 is seen
 * with any number of states. */
MXB_WIDEST static double measure(size_t n, const double *restrict law, double *restrict gap, double *restrict sum) {
    double stray[BLOCK];
    double size[BLOCK] = {0};
    for (size_t k = 0; k < BLOCK; k++) {
        stray[k] = sum[k];
        sum[k] = 0;
    }
    for (size_t first = 0; first < n; first += STRETCH) {
        double part[2][BLOCK] = {{0}};
        for (size_t i = first; i < MXB_MIN(n, first + STRETCH); i++) {
#ifndef MXB_COMPACT /* sanitizers forbid it */
#pragma omp simd
#endif
            for (size_t k = 0; k < BLOCK; k++) {
                const double entry = gap[i * BLOCK + k] -= stray[k] * law[i];
                part[0][k] += entry;
                part[1][k] += fabs(entry);
            }
        }
        for (size_t k = 0; k < BLOCK; k++) {
            sum[k] += part[0][k];
            size[k] += part[1][k];
        }
    }
    double largest = 0;
    for (size_t k = 0; k < BLOCK; k++) {
        largest = MXB_MAX(largest, size[k] / 2);
    }
    return fmin(largest, 1);
}

static mxb_status step(block *b, const mxb_monitor *monitor, double *d, mxb_error *error) {
    double *pushed = b->spare;
    MXB_TRY(mxb_sparse_multiply(monitor, b->chain->states, b->arrivals, BLOCK, b->gap, pushed, error));
    b->spare = b->gap;
    b->gap = pushed;
    *d = measure(b->chain->states, b->chain->stationary, b->gap, b->sum);
    return MXB_OK;
}

/* The rarest state, the one that is left least, those farthest from the likeliest and from that one, and some others.
 */
static mxb_status choose_slow_starts(const mxb_chain *chain, const mxb_moves *arrivals, size_t start[BLOCK],
                                     mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    size_t likeliest = 0;
    double longest_stay = 0;
    for (size_t k = 0; k < BLOCK; k++) {
        start[k] = k * n / BLOCK;
    }
    for (size_t i = 0; i < n; i++) {
        const double stay = mxb_sparse_entry(&chain->moves, i, i);
        likeliest = chain->stationary[i] > chain->stationary[likeliest] ? i : likeliest;
        start[1] = chain->stationary[i] < chain->stationary[start[1]] ? i : start[1];
        start[3] = stay > longest_stay ? i : start[3];
        longest_stay = MXB_MAX(longest_stay, stay);
    }
    MXB_ARRAY(uint32_t, order, &scratch, n);
    MXB_ARRAY(uint32_t, depth, &scratch, 2 * n);
    start[5] = order[mxb_breadth_first(arrivals, likeliest, order, depth) - 1];
    start[7] = order[mxb_breadth_first(arrivals, start[5], order, depth + n) - 1];
    return MXB_OK;
}

mxb_status mxb_push_slow_starts(const mxb_chain *chain, const mxb_moves *arrivals, double accuracy, size_t most,
                                const mxb_monitor *monitor, size_t *steps, mxb_error *error) {
    MXB_SCRATCH(scratch);
    size_t start[BLOCK];
    block b;
    MXB_TRY(choose_slow_starts(chain, arrivals, start, error));
    MXB_TRY(new_block(&scratch, chain, arrivals, &b, error));
    begin(&b, start);
    for (*steps = 1; *steps <= most; ++*steps) {
        double d = 0;
        MXB_TRY(step(&b, monitor, &d, error));
        MXB_TRY(mxb_tick(monitor, STAGE, 0, 0, error));
        if (d <= accuracy) {
            break;
        }
    }
    return MXB_OK;
}

typedef struct {
    const mxb_chain *chain;
    const mxb_moves *arrivals;
    size_t steps;
    double *d;
    pthread_mutex_t lock;
} all_starts;

static mxb_status push_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    all_starts *all = context;
    const size_t n = all->chain->states;
    block b;
    MXB_TRY(new_block(&scratch, all->chain, all->arrivals, &b, error));
    MXB_ARRAY(double, largest, &scratch, all->steps);
    for (size_t i = 0; i < BLOCKS_A_TILE && (tile * BLOCKS_A_TILE + i) * BLOCK < n; i++) {
        size_t start[BLOCK];
        for (size_t k = 0; k < BLOCK; k++) {
            start[k] = MXB_MIN((tile * BLOCKS_A_TILE + i) * BLOCK + k, n - 1);
        }
        begin(&b, start);
        for (size_t k = 0; k < all->steps; k++) {
            double d = 0;
            MXB_TRY(step(&b, monitor, &d, error));
            MXB_TRY(
                mxb_tick(monitor, STAGE, (double)(i * all->steps + k), (double)(BLOCKS_A_TILE * all->steps), error));
            largest[k] = MXB_MAX(largest[k], d);
        }
    }
    pthread_mutex_lock(&all->lock);
    for (size_t k = 0; k < all->steps; k++) {
        all->d[k] = MXB_MAX(all->d[k], largest[k]);
    }
    pthread_mutex_unlock(&all->lock);
    return MXB_OK;
}

mxb_status mxb_push_all_starts(const mxb_chain *chain, const mxb_moves *arrivals, size_t steps,
                               const mxb_monitor *monitor, double *d, mxb_error *error) {
    const size_t starts = (size_t)BLOCK * BLOCKS_A_TILE;
    all_starts all = {chain, arrivals, steps, d, PTHREAD_MUTEX_INITIALIZER};
    for (size_t k = 0; k < steps; k++) {
        d[k] = 0;
    }
    return mxb_parallel_for(monitor, STAGE, (chain->states + starts - 1) / starts, push_tile, &all, error);
}
