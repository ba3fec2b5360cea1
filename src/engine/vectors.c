#include "engine/vectors.h"

#include <string.h>

const double mxb_no_push[MXB_STEP_BLOCK];

mxb_status mxb_vectors_open(mxb_arena *arena, mxb_vectors *v, size_t work, mxb_error *error) {
    const mxb_frame *frame = &v->frame;
    v->width = v->in_lanes ? frame->size : frame->stride * (v->carries ? 2 : 1);
    const size_t column = MXB_PACK * v->width;
    MXB_NEW(v->vectors, arena, v->space.columns * column);
    if (v->defers_sum && !mxb_chain_is_large(v->space.problem->chain)) {
        MXB_NEW(v->pending, arena, MXB_PACK * v->space.problem->chain->states);
    }
    if (v->space.resting) {
        return MXB_OK;
    }
    MXB_NEW(v->shrunk, arena, 3 * frame->stride);
    MXB_NEW(v->first_vectors, arena, 2 * column);
    MXB_NEW(v->work, arena, MXB_MAX(2 * column, work));
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        for (size_t j = 0; j < v->width; j++) {
            v->first_vectors[mxb_vectors_place(v, lane, j)] = frame->first_error[j];
            v->first_vectors[column + mxb_vectors_place(v, lane, j)] = frame->target[j];
        }
    }
    if (v->defers_sum || v->carries) {
        MXB_NEW(v->gain, arena, MXB_STEP_BLOCK);
    }
    return MXB_OK;
}

void mxb_vectors_reset(mxb_space *space) {
    mxb_vectors *v = mxb_as_vectors(space);
    const size_t bytes = MXB_PACK * v->width * sizeof(double);
    memcpy(v->vectors, v->first_vectors, 2 * bytes);
    if (v->space.columns > MXB_COLUMN_SUM) {
        memset(mxb_vectors_column(v, MXB_COLUMN_SUM), 0, bytes);
    }
    if (v->pending && v->pending_steps > 0) {
        memset(v->pending, 0, MXB_PACK * v->space.problem->chain->states * sizeof(double));
        v->pending_steps = 0;
    }
}

void mxb_vectors_combine(mxb_space *space, size_t to, double keep, size_t from, const double *factor) {
    const mxb_vectors *v = mxb_as_vectors(space);
    const bool in_lanes = v->in_lanes;
    const size_t rows = in_lanes ? v->width : MXB_PACK;
    const size_t length = in_lanes ? MXB_PACK : v->width;
    double *out = mxb_vectors_column(v, to);
    const double *in = mxb_vectors_column(v, from);
    if (!space->problem->linear) { /* other rules do this at every step */
        space->isa->blend(out, keep, in, factor, v->width, in_lanes);
        return;
    }
    for (size_t row = 0; row < rows; row++, out += length, in += length) {
        if (in_lanes) {
            for (size_t j = 0; j < MXB_PACK; j++) {
                out[j] = keep == 0 ? factor[j] * in[j] : keep * out[j] + factor[j] * in[j];
            }
        } else if (keep == 1) {
            mxb_axpy(length, factor[row], in, out);
        } else {
            const double own = factor[row];
            for (size_t j = 0; j < length; j++) {
                out[j] = keep == 0 ? own * in[j] : keep * out[j] + own * in[j];
            }
        }
    }
}

double mxb_vectors_size_of_e(const mxb_space *space, size_t lane) {
    const mxb_vectors *v = (const mxb_vectors *)(const void *)space;
    double largest = 0;
    for (size_t j = 0; j < v->frame.size; j++) {
        largest = MXB_MAX(largest, fabs(v->vectors[mxb_vectors_place(v, lane, j)]));
    }
    return v->frame.by_value ? largest / v->space.problem->constant[MXB_C_K] : largest;
}

/* An e that goes alone takes the place of u, with no push. */
void mxb_vectors_attach(mxb_vectors *v, mxb_segment *segment) {
    const mxb_parts parts = v->space.parts;
    segment->e = parts == MXB_E_AND_U ? mxb_vectors_column(v, MXB_COLUMN_E) : NULL;
    segment->u = mxb_vectors_column(v, parts == MXB_E_ALONE ? MXB_COLUMN_E : MXB_COLUMN_U);
    segment->push = parts == MXB_E_ALONE ? mxb_no_push : segment->push;
    segment->sum = segment->later ? mxb_vectors_column(v, MXB_COLUMN_SUM) : NULL;
    segment->width = v->width;
    segment->frame = &v->frame;
    segment->gain = v->gain;
}

void mxb_vectors_defer_sum(mxb_vectors *v, const mxb_segment *segment) {
    const size_t states = v->space.problem->chain->states;
    const bool both = v->space.parts == MXB_E_AND_U;
    for (size_t k = 0; v->defers_sum && k < segment->count; k++, v->pending_steps++) {
        double factor[MXB_PACK];
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            const double *gain = v->gain[k][lane];
            factor[lane] = segment->later[k] * (both ? segment->e_factor[lane] * gain[0] + gain[1] : gain[1]);
        }
        for (size_t lane = 0; v->pending && lane < MXB_PACK; lane++) {
            v->pending[lane * states + segment->state[k][lane]] += factor[lane];
        }
        if (!v->pending) {
            v->space.isa->add_rows(&v->frame, segment->state[k], factor, mxb_vectors_column(v, MXB_COLUMN_SUM),
                                   v->width);
        }
    }
}

void mxb_vectors_collect(mxb_vectors *v, const mxb_segment *segment) {
    for (size_t part = segment->e ? 0 : 1; v->carries && part < 2; part++) {
        double *coefficients = (part ? segment->u : segment->e) + v->frame.stride;
        for (size_t lane = 0; lane < MXB_PACK; lane++, coefficients += v->width) {
            for (size_t k = 0; k < segment->count; k++) {
                coefficients[segment->state[k][lane]] += segment->gain[k][lane][part];
            }
        }
    }
    mxb_vectors_defer_sum(v, segment);
}

/* After few steps the rows that were visited are added one by one; after many, all at once. */
void mxb_vectors_settle(mxb_space *space) {
    mxb_vectors *v = mxb_as_vectors(space);
    if (!v->pending || v->pending_steps == 0) {
        return;
    }
    const size_t n = v->space.problem->chain->states;
    const mxb_frame *frame = &v->frame;
    const bool at_once = v->in_lanes || 4 * v->pending_steps > n;
    double *sum = mxb_vectors_column(v, MXB_COLUMN_SUM);
    if (v->in_lanes) {
        mxb_gemm(frame->size, MXB_PACK, n, mxb_flipped(frame->rows, frame->stride), mxb_flipped(v->pending, n), 1, sum,
                 MXB_PACK);
    } else if (at_once) {
        mxb_gemm(MXB_PACK, frame->size, n, mxb_plain(v->pending, n), mxb_plain(frame->rows, frame->stride), 1, sum,
                 v->width);
    }
    for (size_t lane = 0; lane < MXB_PACK; lane++, sum += v->width) {
        const double *pending = v->pending + lane * n;
        for (size_t i = 0; !at_once && i < n; i++) {
            if (pending[i] != 0) {
                mxb_axpy(frame->size, pending[i], frame->rows + i * frame->stride, sum);
            }
        }
        if (v->carries) {
            mxb_axpy(n, 1, pending, sum + frame->stride);
        }
    }
    memset(v->pending, 0, MXB_PACK * n * sizeof(double));
    v->pending_steps = 0;
}

static mxb_frame shrunk_frame(const mxb_vectors *v, double shrink) {
    mxb_frame frame = v->frame;
    const size_t stride = frame.stride;
    frame.target = v->shrunk;
    frame.offset = v->shrunk + 2 * stride;
    frame.rest = shrink * (shrink * frame.rest);
    memset(v->shrunk, 0, 3 * stride * sizeof(double));
    mxb_axpy(frame.by_value ? 2 * stride : stride, shrink, v->frame.target, frame.target);
    mxb_axpy(stride, shrink, v->frame.offset, frame.offset);
    return frame;
}

void mxb_vectors_gap(const mxb_vectors *v, const mxb_measurement *m, const double *centre, double *gap) {
    const double *e = mxb_vectors_column(v, m->e);
    const double *u = mxb_vectors_column(v, m->u);
    const double scale = m->shrink * m->scale;
    for (size_t j = 0; j < v->frame.size; j++) {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            const size_t at = mxb_vectors_place(v, lane, j);
            gap[j * MXB_PACK + lane] = scale * (m->e_factor[lane] * e[at] + u[at]) - m->shrink * centre[j];
        }
    }
}

static void weigh(const mxb_vectors *v, const mxb_measurement *m) {
    const mxb_frame *frame = &v->frame;
    double *gap = v->work;
    double *image = gap + frame->size * MXB_PACK;
    double *square = m->out[MXB_OUT_WEIGHTED];
    mxb_vectors_gap(v, m, frame->target, gap);
    if (frame->metric) {
        mxb_gemm(frame->size, MXB_PACK, frame->size, mxb_plain(frame->metric, frame->size), mxb_plain(gap, MXB_PACK), 0,
                 image, MXB_PACK);
    }
    mxb_fill_lanes(square, 0);
    for (size_t at = 0; at < frame->size * MXB_PACK; at++) {
        const double entry = frame->metric ? image[at] : frame->weight[at / MXB_PACK] * gap[at];
        square[at % MXB_PACK] += entry * entry;
    }
}

void mxb_vectors_measure(mxb_space *space, const mxb_measurement *m) {
    const mxb_vectors *v = mxb_as_vectors(space);
    mxb_frame shrunk;
    if (m->shrink != 1) {
        shrunk = shrunk_frame(v, m->shrink);
    }
    const mxb_probe probe = {.e = mxb_vectors_column(v, m->e),
                             .u = mxb_vectors_column(v, m->u),
                             .e_factor = m->e_factor,
                             .scale = m->shrink * m->scale,
                             .width = v->width,
                             .frame = m->shrink != 1 ? &shrunk : &v->frame,
                             .whitening = v->frame.by_value && !v->carries,
                             .work = v->work,
                             .out = {m->out[0], m->out[1], m->out[2], m->out[3]}};
    (v->in_lanes ? space->isa->measure_lanes : space->isa->measure_apart)(&probe);
    if (m->out[MXB_OUT_WEIGHTED]) {
        weigh(v, m);
    }
}

void mxb_vectors_load(mxb_space *space, size_t column, const double *function) {
    const mxb_vectors *v = mxb_as_vectors(space);
    for (size_t at = 0; at < v->frame.size * MXB_PACK; at++) {
        mxb_vectors_column(v, column)[mxb_vectors_place(v, at % MXB_PACK, at / MXB_PACK)] = function[at / MXB_PACK];
    }
}

/* The direction is a hash of t. The frame must be orthonormal. */
void mxb_vectors_nudge(mxb_space *space, size_t column, const mxb_sample *sample, const double *size) {
    const mxb_vectors *v = mxb_as_vectors(space);
    uint64_t hash = sample->t;
    for (size_t j = 0; j < v->frame.size; j++) {
        hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9 + 0x9E3779B97F4A7C15;
        const double share = ((double)(hash >> 40) * 0x1p-22 - 2) / sqrt((double)v->frame.size);
        double *first = mxb_vectors_column(v, column) + mxb_vectors_place(v, 0, j);
        for (size_t lane = 0, step = mxb_vectors_place(v, 1, 0); lane < MXB_PACK; lane++) {
            first[lane * step] += share * size[lane];
        }
    }
}

void mxb_vectors_read_error(const mxb_space *space, size_t column, double *restrict error) {
    const mxb_vectors *v = (const mxb_vectors *)(const void *)space;
    const double *values = mxb_vectors_column(v, column);
    const size_t step = mxb_vectors_place(v, 1, 0);
    for (size_t j = 0; j < v->frame.size; j++, error += MXB_PACK) {
        const double *first = values + mxb_vectors_place(v, 0, j);
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            error[lane] = first[lane * step] - v->frame.target[j];
        }
    }
}

/* An e that is left out is 0 in both. */
void mxb_vectors_copy_lane(mxb_space *space, size_t to, const mxb_space *parent, size_t from) {
    mxb_vectors *v = mxb_as_vectors(space);
    const mxb_vectors *theirs = (const mxb_vectors *)(const void *)parent;
    for (size_t column = space->parts == MXB_U_ALONE ? MXB_COLUMN_U : 0; column < space->columns; column++) {
        double *out = mxb_vectors_column(v, column) + mxb_vectors_place(v, to, 0);
        const double *in = mxb_vectors_column(theirs, column) + mxb_vectors_place(v, from, 0);
        if (column != MXB_COLUMN_SPARE && !v->in_lanes) {
            memmove(out, in, v->width * sizeof *out);
        }
        for (size_t j = 0; column != MXB_COLUMN_SPARE && v->in_lanes && j < v->width; j++) {
            out[j * MXB_PACK] = in[j * MXB_PACK];
        }
    }
    if (v->pending) {
        const size_t n = space->problem->chain->states;
        memmove(v->pending + to * n, theirs->pending + from * n, n * sizeof(double));
        v->pending_steps = theirs->pending_steps;
    }
}
