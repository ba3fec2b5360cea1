/* The space in which each function is a vector of coordinates. Most engines build on it. */
#ifndef MXB_ENGINE_VECTORS_H
#define MXB_ENGINE_VECTORS_H

#include "engine/isa.h"
#include "engine/space.h"

/* An engine that needs more starts a struct of its own with this one. */
typedef struct {
    /* The engine sets these. */
    mxb_space space;
    mxb_frame frame;
    bool in_lanes;   /* a column is [size][MXB_PACK], and not [MXB_PACK][width] */
    bool carries;    /* coefficients follow the values */
    bool defers_sum; /* the steps leave their gains, and the sum of iterates gets the frame's rows later */

    size_t width;    /* doubles for each run */
    double *vectors; /* [columns][MXB_PACK * width] */
    double *pending; /* [MXB_PACK][states]: multiples of each row that the sum has yet to gain; NULL on a large chain */
    uint64_t pending_steps;

    /* Not part of the state. */
    double *first_vectors; /* e and u at t = 1 */
    double (*gain)[MXB_PACK][2];
    double *work;
    double *shrunk; /* [3 stride]: room for the target and the offset, made smaller */
} mxb_vectors;

/* Allocates the rest. `work` gets that many doubles, and at least two columns' worth. */
mxb_status mxb_vectors_open(mxb_arena *arena, mxb_vectors *v, size_t work, mxb_error *error);

static inline mxb_vectors *mxb_as_vectors(mxb_space *space) {
    return (mxb_vectors *)(void *)space;
}

static inline double *mxb_vectors_column(const mxb_vectors *v, size_t column) {
    return v->vectors + column * MXB_PACK * v->width;
}

/* Where coordinate j of a lane is, within a column. */
static inline size_t mxb_vectors_place(const mxb_vectors *v, size_t lane, size_t j) {
    return v->in_lanes ? j * MXB_PACK + lane : lane * v->width + j;
}

extern const double mxb_no_push[MXB_STEP_BLOCK]; /* zeros */

/* Points a segment at the vectors; and, after its steps, applies the gains to coefficients and averages. */
void mxb_vectors_attach(mxb_vectors *v, mxb_segment *segment);
void mxb_vectors_collect(mxb_vectors *v, const mxb_segment *segment);
/* The part of that which is for averages. */
void mxb_vectors_defer_sum(mxb_vectors *v, const mxb_segment *segment);

/* gap[size][MXB_PACK] is the iterate that a measurement is of, less `centre`; both are shrunk. */
void mxb_vectors_gap(const mxb_vectors *v, const mxb_measurement *m, const double *centre, double *gap);

/* The operations of a space. */
void mxb_vectors_reset(mxb_space *space);
void mxb_vectors_combine(mxb_space *space, size_t to, double keep, size_t from, const double *factor);
double mxb_vectors_size_of_e(const mxb_space *space, size_t lane);
void mxb_vectors_settle(mxb_space *space);
void mxb_vectors_measure(mxb_space *space, const mxb_measurement *m);
void mxb_vectors_load(mxb_space *space, size_t column, const double *function);
void mxb_vectors_nudge(mxb_space *space, size_t column, const mxb_sample *sample, const double *size);
void mxb_vectors_read_error(const mxb_space *space, size_t column, double *error);
void mxb_vectors_copy_lane(mxb_space *space, size_t to, const mxb_space *parent, size_t from);

/* Those that every such space has, for the start of its type. */
#define MXB_VECTOR_OPERATIONS                                                                                          \
    .reset = mxb_vectors_reset, .combine = mxb_vectors_combine, .size_of_e = mxb_vectors_size_of_e,                    \
    .copy_lane = mxb_vectors_copy_lane, .read_error = mxb_vectors_read_error, .load = mxb_vectors_load,                \
    .nudge = mxb_vectors_nudge

#endif
