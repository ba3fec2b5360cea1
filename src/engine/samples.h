/* The samples of a pack of runs, a block of steps at a time. Engines and `trace` both get them from here. */
#ifndef MXB_ENGINE_SAMPLES_H
#define MXB_ENGINE_SAMPLES_H

#include "engine/engine.h"

typedef struct {
    const mxb_problem *problem;
    const mxb_isa *isa;
    uint64_t seed, first_run;
    uint64_t drawn; /* samples so far */
    size_t block;   /* the most that one call gives; a multiple of 4 */

    uint32_t (*state)[MXB_PACK]; /* [block], on a finite chain */
    double (*label)[MXB_PACK];   /* [block] */
    double *x;                   /* on a continuous chain: coordinate j of sample k is at j * stride + k * MXB_PACK */
    size_t stride;

    uint32_t current[MXB_PACK];
    uint32_t (*words)[MXB_PACK];
    double *state_label; /* padded, for look-ups by whole vectors */
    double *position, *draws, *work;
    mxb_column *columns;
} mxb_sampler;

mxb_status mxb_sampler_new(mxb_arena *arena, const mxb_problem *problem, const mxb_isa *isa, uint64_t seed,
                           mxb_sampler *sampler, mxb_error *error);
void mxb_sampler_begin(mxb_sampler *sampler, uint64_t pack);
/* Every call but a run's last asks for a whole block. Fails if the formula gives a label that is not finite. */
mxb_status mxb_sampler_next(mxb_sampler *sampler, size_t count, mxb_error *error);

#endif
