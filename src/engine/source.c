#include "engine/source.h"

#include "chain/recurrence.h"
#include "engine/draws.h"
#include "engine/sparse_walk.h"

#include <string.h>

static mxb_status open_block(mxb_arena *arena, const mxb_problem *problem, const mxb_isa *isa, uint64_t seed,
                             mxb_sample_source *source, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    const size_t width = MXB_MAX(chain->dimension, chain->draws);
    const size_t block = width <= 4 ? MXB_STEP_BLOCK : width <= 128 ? 16 : 4;
    /* The odd cache line keeps the coordinates of one sample out of each other's cache sets. */
    *source = (mxb_sample_source){
        .problem = problem, .isa = isa, .seed = seed, .block = block, .stride = block * MXB_PACK + 8};
    MXB_NEW(source->state, arena, block);
    MXB_NEW(source->next, arena, block);
    MXB_NEW(source->label, arena, block);
    MXB_NEW(source->work, arena, 3 * block * MXB_PACK);
    MXB_NEW(source->x, arena, MXB_MAX(chain->dimension, 1) * source->stride);
    MXB_NEW(source->draws, arena,
            (chain->recurrence ? 2 * (size_t)MXB_RECURRENCE_DRAWS : chain->draws) * source->stride);
    MXB_NEW(source->position, arena, chain->dimension * MXB_PACK);
    MXB_NEW(source->columns, arena, chain->dimension);
    source->trail = source->x;
    if (chain->motion && chain->motion->observe) {
        MXB_NEW(source->trail, arena, chain->dimension * source->stride);
    }
    source->state_label = problem->samples.state_label;
    if (!source->state_label || chain->states < MXB_LANE_STATES) {
        MXB_ARRAY(double, padded, arena, chain->states + MXB_LANE_STATES);
        mxb_axpy(source->state_label ? chain->states : 0, 1, source->state_label, padded);
        source->state_label = padded;
    }
    return MXB_OK;
}

mxb_status mxb_source_open(mxb_arena *arena, const mxb_problem *problem, const mxb_isa *isa, uint64_t seed,
                           mxb_sample_source *source, mxb_error *error) {
    MXB_TRY(open_block(arena, problem, isa, seed, source, error));
    if (problem->learner.replay.buffer <= 1) {
        return MXB_OK;
    }
    MXB_NEW(source->in_order, arena, 1);
    MXB_TRY(open_block(arena, problem, isa, seed, source->in_order, error));
    return mxb_replay_open(arena, source, error);
}

mxb_status mxb_source_open_resting(mxb_arena *arena, const mxb_problem *problem, mxb_sample_source *source,
                                   mxb_error *error) {
    *source = (mxb_sample_source){.problem = problem};
    MXB_NEW(source->position, arena, problem->chain->dimension * MXB_PACK);
    if (problem->learner.replay.buffer > 1) {
        MXB_NEW(source->in_order, arena, 1);
        *source->in_order = (mxb_sample_source){.problem = problem, .position = source->position};
    }
    return MXB_OK;
}

void mxb_source_begin(mxb_sample_source *source, mxb_key first_key) {
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        source->key[lane] = first_key + lane;
    }
    source->first = source->used = source->drawn = 0;
    if (source->in_order) {
        mxb_source_begin(source->in_order, first_key);
    }
}

/* Returns true if the labels have their noise. */
static bool walk(mxb_sample_source *source, size_t count) {
    const mxb_problem *problem = source->problem;
    const bool starting = source->first + source->used == 0;
    for (size_t lane = 0; starting && lane < MXB_PACK; lane++) {
        size_t state = problem->chain_use.start_state;
        if (state == MXB_STATIONARY) {
            uint32_t words[4];
            mxb_stream_words(&(mxb_stream){source->seed, source->key[lane], MXB_DRAW_MOVE, 0}, 0, words);
            state = mxb_alias_pick(&problem->chain->first, 0, words[0], (mxb_tie){source->seed, source->key[lane]});
        }
        source->current[lane] = source->state[0][lane] = (uint32_t)state;
        source->label[0][lane] = source->state_label[state];
    }
    const bool sparse = mxb_needs_sparse_walk(problem);
    if (problem->samples.moves) {
        (sparse ? mxb_sparse_walk_moves : source->isa->walk_moves)(source, source->used, count);
        return false;
    }
    const size_t from = starting ? 1 : source->used;
    if (sparse) {
        mxb_sparse_walk(source, from, count);
        return false;
    }
    return source->isa->walk(source, from, count);
}

static mxb_status set_labels(mxb_sample_source *source, size_t count, mxb_error *error) {
    const mxb_problem *problem = source->problem;
    const mxb_points points = {source->x + source->used * MXB_PACK, (count - source->used) * MXB_PACK,
                               problem->chain->dimension, source->stride};
    for (size_t j = 0; j < points.dimension; j++) {
        source->columns[j] = (mxb_column){points.values + j * points.stride, 1};
    }
    MXB_TRY(problem->model->label(problem, points, source->columns, source->work, error));
    memset(source->label[source->used], 0, points.count * sizeof(double)); /* and then a sum, so that no label is -0 */
    mxb_axpy(points.count, 1, source->work, source->label[source->used]);
    return MXB_OK;
}

static mxb_status refill(const mxb_sample_source *source, uint64_t end, mxb_error *error) {
    const size_t size = source->problem->learner.replay.buffer;
    mxb_samples samples;
    source->in_order->noiseless = source->noiseless;
    for (size_t at = 0; at < size; at += samples.count) {
        MXB_TRY(mxb_source_next(source->in_order, size - at, (end + size - 2) / size * size + 1, &samples, error));
        mxb_replay_store(source, at, &samples);
    }
    return MXB_OK;
}

static mxb_status replay(const mxb_sample_source *source, size_t count, uint64_t end, mxb_error *error) {
    const mxb_replay_settings settings = source->problem->learner.replay;
    const bool random = settings.order == MXB_RANDOM_ORDER;
    if (random) {
        mxb_draw_for_block(source, MXB_DRAW_REPLAY, 0, count, 0, source->work);
    }
    for (size_t k = source->used; k < count; k++) {
        MXB_TRY((source->first + k) % settings.buffer == 0 ? refill(source, end, error) : MXB_OK);
        mxb_replay_take(source, k, random ? source->work + k * MXB_PACK : NULL);
    }
    return MXB_OK;
}

/* Draws the block's samples from `used` on. Random numbers go by position, so those before are skipped. */
static mxb_status draw_block(mxb_sample_source *source, uint64_t end, mxb_error *error) {
    const size_t count = source->drawn = MXB_MIN(source->block, end - 1 - source->first);
    if (source->in_order) {
        return replay(source, count, end, error);
    }
    bool noisy = false;
    if (source->problem->chain->states) {
        noisy = walk(source, count);
    } else {
        MXB_TRY(mxb_wander(source, count, error));
        MXB_TRY(set_labels(source, count, error));
    }
    if (!noisy) {
        mxb_add_noise(source, count);
    }
    return MXB_OK;
}

mxb_status mxb_source_next(mxb_sample_source *source, uint64_t most, uint64_t end, mxb_samples *samples,
                           mxb_error *error) {
    if (source->used == source->block) {
        source->first += source->block;
        source->used = source->drawn = 0;
    }
    if (source->used >= source->drawn) {
        MXB_TRY(draw_block(source, end, error));
    }
    const mxb_samples block = {source->first + 1,
                               MXB_MIN(source->drawn, source->used + most),
                               (const uint32_t(*)[MXB_PACK])source->state,
                               (const double(*)[MXB_PACK])source->label,
                               source->x,
                               source->stride,
                               (const uint32_t(*)[MXB_PACK])source->next};
    *samples = mxb_samples_after(block, source->used);
    source->used = block.count;
    return MXB_OK;
}

/* Puts lane `to` where lane `from` of the parent stood after the last sample that it handed out. */
static void take_place(mxb_sample_source *source, size_t to, const mxb_sample_source *parent, size_t from) {
    const bool ahead = parent->used < parent->drawn;
    source->current[to] = ahead
                              ? (source->problem->samples.moves ? parent->next : parent->state)[parent->used - 1][from]
                              : parent->current[from];
    for (size_t j = 0; j < source->problem->chain->dimension; j++) {
        source->position[j * MXB_PACK + to] =
            ahead ? parent->trail[j * parent->stride + (parent->used - 1) * MXB_PACK + from]
                  : parent->position[j * MXB_PACK + from];
    }
}

/* What was drawn ahead is given up, to be drawn again with the new keys. */
void mxb_source_clone(mxb_sample_source *source, size_t to, const mxb_sample_source *parent, size_t from, mxb_key key) {
    for (size_t lane = 0; source->used < source->drawn && lane < MXB_PACK; lane++) {
        take_place(source, lane, source, lane);
    }
    source->drawn = 0;
    if (source->in_order) {
        mxb_source_clone(source->in_order, to, parent->in_order, from, key);
    } else {
        take_place(source, to, parent, from);
    }
    source->first = parent->first;
    source->used = parent->used;
    source->key[to] = key;
}
