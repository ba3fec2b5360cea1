#include "engine/columns.h"

#include <string.h>

mxb_status mxb_case_columns_open(mxb_arena *arena, const mxb_engine *engine, mxb_space *const *spaces, size_t members,
                                 mxb_case_columns **columns, mxb_error *error) {
    *columns = NULL;
    if (members < 2 || !engine->step_columns || !mxb_as_vectors(spaces[0])->frame.by_value) {
        return MXB_OK;
    }
    MXB_ARRAY(mxb_case_columns, c, arena, 1);
    const mxb_frame *frame = &mxb_as_vectors(spaces[0])->frame;
    *c = (mxb_case_columns){engine, spaces[0]->isa, members, .states = frame->size, .stride = frame->stride};
    c->rows = c->stride;
    /* With few states the gains are much of the work, and those of a narrow panel stay in registers. */
    const size_t vectors = c->states <= MXB_ROW_ALIGNMENT && !engine->couples ? 2 : MXB_PANEL_VECTORS;
    c->pitch = MXB_MIN(vectors * mxb_simd_width(c->isa->level), MXB_MOST_COLUMNS);
    for (size_t i = 0; i < members; i++) {
        c->member[i] = mxb_as_vectors(spaces[i]);
        c->rows = c->member[i]->carries ? 2 * c->stride : c->rows;
    }
    MXB_NEW(c->panels, arena, MXB_PACK * c->rows * MXB_MOST_COLUMNS);
    MXB_NEW(c->unused, arena, 2 * c->stride);
    MXB_NEW(c->pull, arena, MXB_STEP_BLOCK);
    MXB_NEW(c->push, arena, MXB_STEP_BLOCK);
    if (c->member[0]->pending) {
        MXB_NEW(c->gain, arena, MXB_STEP_BLOCK);
    }
    *columns = c;
    return MXB_OK;
}

void mxb_case_columns_begin(mxb_case_columns *c) {
    if (!c) {
        return;
    }
    c->count = 0;
    for (size_t i = 0; i < c->members; i++) {
        const mxb_parts parts = c->member[i]->space.parts;
        if (parts != MXB_U_ALONE) {
            c->origin[c->count++] = (mxb_column_origin){c->member[i], i, MXB_COLUMN_E};
        }
        if (parts != MXB_E_ALONE) {
            c->origin[c->count++] = (mxb_column_origin){c->member[i], i, MXB_COLUMN_U};
        }
    }
    c->state = MXB_SPACES_AHEAD;
}

static size_t vectors_from(const mxb_case_columns *c, size_t first) {
    const size_t width = mxb_simd_width(c->isa->level);
    return mxb_round_up(MXB_MIN(c->count - first, c->pitch), width) / width;
}

static size_t lane_pitch(const mxb_case_columns *c, size_t first) {
    return c->rows * vectors_from(c, first) * mxb_simd_width(c->isa->level);
}

static double *panel_from(const mxb_case_columns *c, size_t first) {
    return c->panels + first * MXB_PACK * c->rows;
}

/* The values of one lane of a panel, or else its coefficients. */
static void copy_lane(const mxb_case_columns *c, size_t first, size_t lane, bool coefficients, bool to_spaces) {
    double *own[MXB_MOST_COLUMNS];
    for (size_t i = 0; i < c->pitch; i++) {
        const mxb_column_origin *origin = &c->origin[first + i];
        own[i] = c->unused + (to_spaces ? c->stride : 0);
        if (first + i < c->count && (!coefficients || origin->vectors->carries)) {
            own[i] = mxb_vectors_column(origin->vectors, origin->name) + lane * origin->vectors->width +
                     (coefficients ? c->stride : 0);
        }
    }
    double *panel = panel_from(c, first) + lane * lane_pitch(c, first) + (coefficients ? lane_pitch(c, first) / 2 : 0);
    c->isa->copy_panel(panel, vectors_from(c, first), c->states, own, to_spaces);
}

static void copy(mxb_case_columns *c, bool to_spaces) {
    for (size_t first = 0; first < c->count; first += c->pitch) {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            copy_lane(c, first, lane, false, to_spaces);
            if (c->rows > c->stride) {
                copy_lane(c, first, lane, true, to_spaces);
            }
        }
    }
    c->state = MXB_IN_STEP;
}

void mxb_case_columns_show(mxb_case_columns *c) {
    if (c && c->state == MXB_COLUMNS_AHEAD) {
        copy(c, true);
    }
}

void mxb_case_columns_give_back(mxb_case_columns *c) {
    mxb_case_columns_show(c);
    if (c) {
        c->state = MXB_SPACES_AHEAD;
    }
}

static void hand_out_gains(const mxb_case_columns *c, const mxb_segment *segments) {
    for (size_t column = 0; column < c->count; column++) {
        const mxb_column_origin origin = c->origin[column];
        for (size_t k = 0; k < segments->count; k++) {
            for (size_t lane = 0; lane < MXB_PACK; lane++) {
                origin.vectors->gain[k][lane][origin.name] = c->gain[k][lane][column];
            }
        }
    }
    for (size_t i = 0; i < c->members; i++) {
        mxb_vectors_defer_sum(c->member[i], &segments[i]);
    }
}

static void lay_out_factors(const mxb_case_columns *c, const mxb_segment *segments) {
    const double *pull[MXB_MOST_COLUMNS];
    const double *push[MXB_MOST_COLUMNS];
    for (size_t column = 0; column < MXB_MOST_COLUMNS; column++) {
        const mxb_column_origin *origin = &c->origin[column];
        pull[column] = column < c->count ? segments[origin->member].pull : mxb_no_push;
        push[column] = column < c->count && origin->name == MXB_COLUMN_U ? segments[origin->member].push : mxb_no_push;
    }
    c->isa->lay_out(c->pull, c->count, segments->count, pull);
    c->isa->lay_out(c->push, c->count, segments->count, push);
}

void mxb_case_columns_step(mxb_case_columns *c, const mxb_segment *segments) {
    if (c->state == MXB_SPACES_AHEAD) {
        copy(c, false);
    }
    lay_out_factors(c, segments);
    c->engine->step_columns(c, segments);
    c->state = MXB_COLUMNS_AHEAD;
    if (c->gain) {
        hand_out_gains(c, segments);
    }
}

mxb_panel mxb_case_columns_panel(const mxb_case_columns *c, const mxb_segment *samples, size_t first) {
    double *values = panel_from(c, first);
    return (mxb_panel){.count = samples->count,
                       .lanes = MXB_PACK,
                       .vectors = vectors_from(c, first),
                       .state = samples->state[0],
                       .label = samples->label[0],
                       .pull = c->pull[0] + first,
                       .push = c->push[0] + first,
                       .kernel = c->member[0]->frame.rows,
                       .states = c->states,
                       .stride = c->stride,
                       .values = values,
                       .lane_pitch = lane_pitch(c, first),
                       .coefficients = c->rows > c->stride ? values + lane_pitch(c, first) / 2 : NULL,
                       .gain = c->gain ? c->gain[0][0] + first : NULL};
}
