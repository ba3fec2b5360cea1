/* The samples of a pack of runs. Engines and `trace` both get them from here. */
#ifndef MXB_ENGINE_SOURCE_H
#define MXB_ENGINE_SOURCE_H

#include "engine/engine.h"

/* With the seed, it fixes every random number of a lane. A plain run's key is its number. Keys are below 2^40. */
typedef uint64_t mxb_key;

/* Consecutive samples of a pack, in the order of their use. */
typedef struct {
    uint64_t t; /* the number of the first, from 1; without batches it makes w_{t + 1} from w_t */
    size_t count;
    const uint32_t (*state)[MXB_PACK]; /* on a finite chain */
    const double (*label)[MXB_PACK];   /* noise included */
    const double *x; /* on a continuous chain: coordinate j of sample k is at j * stride + k * MXB_PACK */
    size_t stride;
    const uint32_t (*next)[MXB_PACK]; /* where a sample is a move */
} mxb_samples;

/* One sample for each lane. Coordinate j of a lane's x is x[j * stride + lane]. */
typedef struct {
    uint64_t t;
    const uint32_t *state;
    const double *label, *x;
    size_t stride;
    const uint32_t *next;
} mxb_sample;

static inline mxb_sample mxb_sample_at(const mxb_samples *samples, size_t k) {
    return (mxb_sample){samples->t + k,  samples->state[k], samples->label[k], samples->x + k * MXB_PACK,
                        samples->stride, samples->next[k]};
}

/* All but the first `skipped`. */
static inline mxb_samples mxb_samples_after(mxb_samples samples, size_t skipped) {
    samples.t += skipped;
    samples.count -= skipped;
    samples.state += skipped;
    samples.next += skipped;
    samples.label += skipped;
    samples.x += skipped * MXB_PACK;
    return samples;
}

/* Samples are drawn a block at a time, on a grid that starts at t = 1, and handed out as they are asked for. */
typedef struct mxb_sample_source {
    const mxb_problem *problem;
    const mxb_isa *isa;
    uint64_t seed;
    mxb_key key[MXB_PACK];
    bool noiseless; /* no step that is taken reads a label */
    size_t block;   /* a multiple of 4 */
    uint64_t first; /* how many samples came before this block */
    size_t used;    /* of this block */
    size_t drawn;   /* where the block's samples end; 0 if they are yet to be drawn */

    uint32_t (*state)[MXB_PACK], (*next)[MXB_PACK]; /* [block] */
    double (*label)[MXB_PACK];                      /* [block] */
    double *x;
    double *trail; /* the chain's own states, of which x is a function; the same array if x is the state */
    size_t stride;

    /* Where the chains stand: after the block if it is drawn, else after the samples that are used. */
    uint32_t current[MXB_PACK];
    double *position;

    /* Under replay the chains stand in a source of their own, which fills the buffer. */
    struct mxb_sample_source *in_order;
    struct mxb_replay_buffer *buffer;

    const double *state_label; /* at least a whole vector of them */
    double *draws, *work;
    mxb_column *columns;
} mxb_sample_source;

mxb_status mxb_source_open(mxb_arena *arena, const mxb_problem *problem, const mxb_isa *isa, uint64_t seed,
                           mxb_sample_source *source, mxb_error *error);
/* One that draws nothing, and only keeps where the chains stand. */
mxb_status mxb_source_open_resting(mxb_arena *arena, const mxb_problem *problem, mxb_sample_source *source,
                                   mxb_error *error);
/* Goes back to t = 1, with the keys that count up from `first_key`. */
void mxb_source_begin(mxb_sample_source *source, mxb_key first_key);
/* Gives up to `most` samples, and at least one; they never reach into another block. It draws none from number `end`
 * on, but to fill a buffer. Fails if a formula gives a state or a label that cannot be used. */
mxb_status mxb_source_next(mxb_sample_source *source, uint64_t most, uint64_t end, mxb_samples *samples,
                           mxb_error *error);
/* Lane `to` goes on from where lane `from` of the parent stands, with that key. The source takes the parent's t. Under
 * replay both must have used all that they drew, and that must be whole buffers. */
void mxb_source_clone(mxb_sample_source *source, size_t to, const mxb_sample_source *parent, size_t from, mxb_key key);

#endif
