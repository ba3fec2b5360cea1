#include "engine/samples.h"

#include "base/vmath.h"
#include "engine/isa.h"

#include <string.h>

mxb_status mxb_sampler_new(mxb_arena *arena, const mxb_problem *problem, const mxb_isa *isa, uint64_t seed,
                           mxb_sampler *sampler, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    const size_t width = MXB_MAX(chain->dimension, chain->draws);
    const size_t block = width <= 4 ? MXB_STEP_BLOCK : width <= 128 ? 16 : 4;
    /* The odd cache line keeps the coordinates of one sample out of each other's cache sets. */
    *sampler =
        (mxb_sampler){.problem = problem, .isa = isa, .seed = seed, .block = block, .stride = block * MXB_PACK + 8};
    MXB_NEW(sampler->state, arena, block);
    MXB_NEW(sampler->label, arena, block);
    MXB_NEW(sampler->words, arena, block);
    MXB_NEW(sampler->work, arena, 2 * block * MXB_PACK);
    MXB_NEW(sampler->x, arena, chain->dimension * sampler->stride);
    MXB_NEW(sampler->draws, arena, chain->draws * sampler->stride);
    MXB_NEW(sampler->position, arena, chain->dimension * MXB_PACK);
    MXB_NEW(sampler->columns, arena, chain->dimension);
    MXB_NEW(sampler->state_label, arena, chain->states + MXB_LANE_STATES);
    if (problem->data && problem->data->label) {
        memcpy(sampler->state_label, problem->data->label, chain->states * sizeof(double));
    }
    for (size_t j = 0; j < chain->dimension; j++) {
        sampler->columns[j] = (mxb_column){sampler->x + j * sampler->stride, 1};
    }
    return MXB_OK;
}

void mxb_sampler_begin(mxb_sampler *sampler, uint64_t pack) {
    sampler->first_run = pack * MXB_PACK;
    sampler->drawn = 0;
}

static mxb_stream stream_for(const mxb_sampler *sampler, mxb_purpose purpose, size_t index) {
    return (mxb_stream){sampler->seed, sampler->first_run, purpose, (uint32_t)index};
}

static void draw_uniform(const mxb_sampler *sampler, mxb_purpose purpose, size_t index, size_t count, double *out) {
    const mxb_stream stream = stream_for(sampler, purpose, index);
    sampler->isa->draw_uniform(&stream, sampler->drawn / 2, (count + 1) / 2, out, out + MXB_PACK, 2 * (size_t)MXB_PACK);
}

/* Box and Muller: the two uniform numbers of a group give the normal ones of two steps. */
static void draw_normal(const mxb_sampler *sampler, mxb_purpose purpose, size_t index, size_t count, double deviation,
                        double *out) {
    const mxb_stream stream = stream_for(sampler, purpose, index);
    const size_t pairs = (count + 1) / 2;
    const size_t size = pairs * MXB_PACK;
    double *radius = sampler->work;
    double *cosine = radius + size;
    double *sine = cosine + size;
    sampler->isa->draw_uniform(&stream, sampler->drawn / 2, pairs, radius, cosine, MXB_PACK);
    mxb_vlog(radius, size);
    mxb_scale(size, 2, cosine);
    mxb_vsincospi(cosine, sine, size);
    sampler->isa->polar_to_normal(pairs, radius, cosine, sine, deviation, out);
}

static void draw_noise(const mxb_sampler *sampler, size_t count) {
    const mxb_data_use *use = &sampler->problem->data_use;
    const mxb_stream stream = stream_for(sampler, MXB_DRAW_NOISE, 0);
    if (use->noise_size == 0) {
        memset(sampler->label, 0, count * sizeof *sampler->label);
    } else if (use->noise_type == MXB_NORMAL_NOISE) {
        draw_normal(sampler, MXB_DRAW_NOISE, 0, count, use->noise_size, sampler->label[0]);
    } else {
        sampler->isa->draw_noise(&stream, sampler->drawn / 4, (count + 3) / 4, use->noise_type == MXB_SIGN_NOISE,
                                 use->noise_size, sampler->label);
    }
}

static void walk(mxb_sampler *sampler, size_t count) {
    const mxb_problem *problem = sampler->problem;
    const mxb_stream stream = stream_for(sampler, MXB_DRAW_MOVE, 0);
    sampler->isa->draw_words(&stream, sampler->drawn / 4, (count + 3) / 4, sampler->words);
    for (size_t lane = 0; sampler->drawn == 0 && lane < MXB_PACK; lane++) {
        const size_t start = problem->chain_use.start_state;
        const uint32_t state = start != MXB_STATIONARY
                                   ? (uint32_t)start
                                   : mxb_alias_pick(&problem->chain->first, 0, sampler->words[0][lane], sampler->seed,
                                                    sampler->first_run + lane, 0);
        sampler->current[lane] = sampler->state[0][lane] = state;
    }
    sampler->isa->walk(sampler, sampler->drawn == 0, count);
}

/* Turns uniform numbers into the number of moves that each thinned step makes. */
static void count_moves(const mxb_chain *chain, size_t size, double *moves) {
    if (!chain->move_cdf || chain->thin == 1) {
        const double hold = chain->move_cdf ? chain->move_cdf[0] : -1;
        const double most = (double)chain->thin;
        for (size_t i = 0; i < size; i++) {
            moves[i] = moves[i] > hold ? most : 0;
        }
        return;
    }
    for (size_t i = 0; i < size; i++) {
        size_t low = 0;
        for (size_t high = chain->thin; low < high;) {
            const size_t middle = (low + high) / 2;
            low = moves[i] > chain->move_cdf[middle] ? middle + 1 : low;
            high = low > middle ? high : middle;
        }
        moves[i] = (double)low;
    }
}

static void wander(mxb_sampler *sampler, size_t count) {
    const mxb_chain *chain = sampler->problem->chain;
    const mxb_motion *motion = chain->motion;
    const size_t stride = sampler->stride;
    for (size_t i = 0; i < chain->draws; i++) {
        if (motion->normal_draws) {
            draw_normal(sampler, MXB_DRAW_MOVE, i, count, 1, sampler->draws + i * stride);
        } else {
            draw_uniform(sampler, MXB_DRAW_MOVE, i, count, sampler->draws + i * stride);
        }
    }
    double *moves = sampler->work;
    if (chain->move_cdf) {
        draw_uniform(sampler, MXB_DRAW_HOLD, 0, count, moves);
    } else {
        memset(moves, 0, MXB_PACK * sizeof *moves);
    }
    const size_t moves_step = chain->move_cdf ? MXB_PACK : 0;
    count_moves(chain, chain->move_cdf ? count * MXB_PACK : MXB_PACK, moves);
    for (size_t k = 0; k < count; k++) {
        const bool first = sampler->drawn + k == 0;
        if (first && chain->start) {
            for (size_t at = 0; at < chain->dimension * MXB_PACK; at++) {
                sampler->position[at] = chain->start[at / MXB_PACK];
            }
        } else if (first || chain->independent) {
            motion->begin(chain, sampler->draws + k * MXB_PACK, stride, sampler->position);
        } else {
            motion->move(chain, moves + k * moves_step, sampler->draws + k * MXB_PACK, stride, sampler->position);
        }
        for (size_t j = 0; j < chain->dimension; j++) {
            memcpy(sampler->x + j * stride + k * MXB_PACK, sampler->position + j * MXB_PACK, sizeof(double[MXB_PACK]));
        }
    }
    for (size_t j = 0; motion->observe && j < chain->dimension; j++) {
        motion->observe(chain, sampler->x + j * stride, count * MXB_PACK);
    }
}

mxb_status mxb_sampler_next(mxb_sampler *sampler, size_t count, mxb_error *error) {
    const mxb_problem *problem = sampler->problem;
    draw_noise(sampler, count);
    if (problem->chain->states) {
        walk(sampler, count);
    } else {
        const size_t size = count * MXB_PACK;
        wander(sampler, count);
        mxb_formula_block(&problem->data->formula, sampler->columns, size, sampler->work);
        if (!(mxb_dot(size, sampler->work, sampler->work) < INFINITY)) { /* this finds the value, and says why */
            MXB_TRY(mxb_data_evaluate(problem->data,
                                      (mxb_points){sampler->x, size, problem->chain->dimension, sampler->stride},
                                      sampler->work, error));
        }
        mxb_axpy(size, 1, sampler->work, sampler->label[0]);
    }
    sampler->drawn += count;
    return MXB_OK;
}
