/* The engine in which OpenBLAS makes the products with kernel rows. It runs every finite kernel problem.
 *
 * By value it is blocked: a stretch of steps is taken within the Gram matrix of the few states that it visits, and
 * each of their rows is then added once. On a slow chain that is far less work than a row a step. For a cohort, adding
 * those rows to all the columns is one dgemm. */
#include "model/finite/finite.h"

#include <string.h>

enum { BLOCK_STATES = 12, COHORT_BLOCK_STATES = 24, PILOT_STEPS = 4096 };

static const double LEAST_LEFT = 1.0 / 64;

typedef struct {
    size_t most, count;
    uint32_t state[COHORT_BLOCK_STATES];
} visited;

/* The state's place in the list, to which it is added if new; `most` if the list is full. */
static size_t visit(visited *list, uint8_t *place, uint32_t state) {
    if (place[state] < list->count && list->state[place[state]] == state) {
        return place[state];
    }
    if (list->count == list->most) {
        return list->most;
    }
    place[state] = (uint8_t)list->count;
    list->state[list->count] = state;
    return list->count++;
}

typedef double pair __attribute__((vector_size(16))); /* for e, and for u */

/* Takes one run's steps from `first` until it has seen too many states, and returns where it stopped. The rows' totals
 * are rounded at the size that e had at the start, so it also stops once e may have fallen far. */
static size_t step_block(const mxb_segment *s, const mxb_gram *kernel, size_t lane, size_t first, uint8_t *place) {
    const mxb_frame *frame = s->frame;
    double *u = s->u + lane * s->width;
    double *e = s->e ? s->e + lane * s->width : NULL;
    visited list = {BLOCK_STATES};
    uint8_t local[MXB_STEP_BLOCK];
    size_t end = first;
    for (double left = 1; end < s->count && left > LEAST_LEFT; end++) {
        const uint32_t state = s->state[end][lane];
        const size_t at = visit(&list, place, (uint32_t)kernel->twin[state]);
        if (at == BLOCK_STATES) {
            break;
        }
        const double factor = fabs(1 + s->pull[end] * kernel->diagonal[state]);
        left *= MXB_MIN(factor, 1);
        local[end] = (uint8_t)at;
    }
    double gram[BLOCK_STATES][BLOCK_STATES];
    pair value[BLOCK_STATES];
    pair total[BLOCK_STATES];
    for (size_t i = 0; i < list.count; i++) {
        for (size_t j = 0; j <= i; j++) {
            gram[i][j] = gram[j][i] = frame->rows[list.state[i] * frame->stride + list.state[j]];
        }
        value[i] = (pair){e ? e[list.state[i]] : 0, u[list.state[i]]};
        total[i] = (pair){0, 0};
    }
    for (size_t k = first; k < end; k++) {
        const size_t i = local[k];
        const pair gain = s->pull[k] * value[i] + (pair){0, s->push[k] * s->label[k][lane]};
        for (size_t j = 0; j < list.count; j++) {
            value[j] += gain * gram[i][j];
        }
        total[i] += gain;
        if (s->gain) {
            s->gain[k][lane][0] = gain[0];
            s->gain[k][lane][1] = gain[1];
        }
    }
    for (size_t i = 0; i < list.count; i++) {
        if (e) {
            mxb_axpy(frame->size, total[i][0], frame->rows + list.state[i] * frame->stride, e);
        }
        mxb_axpy(frame->size, total[i][1], frame->rows + list.state[i] * frame->stride, u);
    }
    return end;
}

static void step_in_features(const mxb_segment *s, size_t lane) {
    const mxb_frame *frame = s->frame;
    double *u = s->u + lane * s->width;
    double *e = s->e ? s->e + lane * s->width : NULL;
    for (size_t k = 0; k < s->count; k++) {
        const double *row = frame->rows + s->state[k][lane] * frame->stride;
        const double a = e ? s->pull[k] * mxb_dot(frame->stride, row, e) : 0;
        const double b = s->pull[k] * mxb_dot(frame->stride, row, u) + s->push[k] * s->label[k][lane];
        if (e) {
            mxb_axpy(frame->stride, a, row, e);
        }
        mxb_axpy(frame->stride, b, row, u);
        if (s->gain) {
            s->gain[k][lane][0] = a;
            s->gain[k][lane][1] = b;
        }
    }
}

typedef struct {
    mxb_vectors vectors;
    uint8_t *place; /* [states]: work space for `visit` */
    double *rows;   /* [COHORT_BLOCK_STATES][stride]: the kernel's, at the visited states */
} blas_space;

static void step(mxb_space *space, mxb_segment *segment) {
    blas_space *own = (blas_space *)(void *)space;
    const bool by_value = own->vectors.frame.by_value;
    mxb_vectors_attach(&own->vectors, segment);
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        if (!by_value) {
            step_in_features(segment, lane);
        }
        for (size_t k = 0; by_value && k < segment->count;) {
            k = step_block(segment, mxb_finite_of(space->problem)->gram, lane, k, own->place);
        }
    }
    mxb_vectors_collect(&own->vectors, segment);
}

/* ---- A cohort ---- */

/* The problem within the visited states, for a panel. */
typedef struct {
    _Alignas(64) double values[COHORT_BLOCK_STATES * MXB_MOST_COLUMNS];
    double totals[COHORT_BLOCK_STATES * MXB_MOST_COLUMNS];
    double gram[COHORT_BLOCK_STATES][COHORT_BLOCK_STATES];
    uint32_t state[MXB_STEP_BLOCK][MXB_PACK]; /* only the first lane is used */
    visited list;
} block;

/* As step_block does, by the column that may fall fastest. `strongest` is the most negative pull of each step. */
static size_t plan_block(const mxb_case_columns *c, const mxb_segment *s, const double *strongest, size_t lane,
                         size_t first, block *b) {
    const blas_space *own = (const blas_space *)(const void *)c->member[0];
    const mxb_gram *kernel = mxb_finite_of(own->vectors.space.problem)->gram;
    size_t end = first;
    b->list = (visited){COHORT_BLOCK_STATES};
    for (double left = 1; end < s->count && left > LEAST_LEFT; end++) {
        const uint32_t state = s->state[end][lane];
        const size_t at = visit(&b->list, own->place, (uint32_t)kernel->twin[state]);
        if (at == COHORT_BLOCK_STATES) {
            break;
        }
        left *= 1 + strongest[end] * kernel->diagonal[state];
        b->state[end][0] = (uint32_t)at;
    }
    return end;
}

static void gather_rows(const mxb_case_columns *c, block *b, double *rows) {
    const double *kernel = c->member[0]->frame.rows;
    for (size_t i = 0; i < b->list.count; i++) {
        const double *row = kernel + b->list.state[i] * c->stride;
        memcpy(rows + i * c->stride, row, c->states * sizeof *row);
        for (size_t j = 0; j < b->list.count; j++) {
            b->gram[i][j] = row[b->list.state[j]];
        }
    }
}

static void take_block(const mxb_isa *isa, const mxb_panel *whole, const double *rows, size_t lane, size_t first,
                       size_t end, block *b) {
    const size_t count = b->list.count;
    const size_t pitch = whole->vectors * mxb_simd_width(isa->level);
    const size_t sample = first * MXB_PACK + lane;
    double *values = whole->values + lane * whole->lane_pitch;
    for (size_t i = 0; i < count; i++) {
        memcpy(b->values + i * pitch, values + b->list.state[i] * pitch, pitch * sizeof *values);
    }
    memset(b->totals, 0, count * pitch * sizeof *b->totals);
    isa->step_panel(&(mxb_panel){.count = end - first,
                                 .lanes = 1,
                                 .vectors = whole->vectors,
                                 .state = b->state[first],
                                 .label = whole->label + sample,
                                 .pull = whole->pull + first * MXB_MOST_COLUMNS,
                                 .push = whole->push + first * MXB_MOST_COLUMNS,
                                 .kernel = b->gram[0],
                                 .states = count,
                                 .stride = COHORT_BLOCK_STATES,
                                 .values = b->values,
                                 .coefficients = b->totals,
                                 .gain = whole->gain ? whole->gain + sample * MXB_MOST_COLUMNS : NULL});
    mxb_gemm(whole->states, pitch, count, mxb_flipped(rows, whole->stride), mxb_plain(b->totals, pitch), 1, values,
             pitch);
    for (size_t i = 0; whole->coefficients && i < count; i++) {
        mxb_axpy(pitch, 1, b->totals + i * pitch,
                 whole->coefficients + lane * whole->lane_pitch + b->list.state[i] * pitch);
    }
}

static void step_columns(mxb_case_columns *c, const mxb_segment *samples) {
    double *rows = ((const blas_space *)(const void *)c->member[0])->rows;
    block b;
    double strongest[MXB_STEP_BLOCK] = {0};
    for (size_t k = 0; k < samples->count; k++) {
        for (size_t column = 0; column < c->count; column++) {
            strongest[k] = MXB_MIN(strongest[k], c->pull[k][column]);
        }
    }
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        for (size_t first = 0, end = 0; first < samples->count; first = end) {
            end = plan_block(c, samples, strongest, lane, first, &b);
            gather_rows(c, &b, rows);
            for (size_t column = 0; column < c->count; column += c->pitch) {
                const mxb_panel whole = mxb_case_columns_panel(c, samples, column);
                take_block(c->isa, &whole, rows, lane, first, end, &b);
            }
        }
    }
}

/* ---- The engine ---- */

static mxb_status open_blas(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    MXB_ARRAY(blas_space, own, arena, 1);
    MXB_NEW(own->place, arena, common->problem->chain->states);
    MXB_NEW(own->rows, arena,
            common->resting ? 0 : COHORT_BLOCK_STATES * mxb_finite_of(common->problem)->values.stride);
    *space = &own->vectors.space;
    return mxb_finite_space_open(arena, common, mxb_usual_frame(common->problem), false, &own->vectors, error);
}

/* Rows added a step, on a few paths of a fixed seed. That depends on the chain alone. */
static double rows_a_step(const mxb_chain *chain, size_t most) {
    uint8_t place[MXB_MOST_DENSE_STATES] = {0};
    visited list = {most};
    size_t rows = 0;
    uint32_t state = 0;
    for (uint64_t k = 0; k < PILOT_STEPS; k++) {
        uint32_t words[4];
        const bool fresh = k % MXB_STEP_BLOCK == 0;
        mxb_stream_words(&(mxb_stream){0, 0, MXB_DRAW_SEARCH, 0}, k, words);
        state =
            mxb_alias_pick(fresh ? &chain->first : &chain->next, fresh ? 0 : state, words[0], (mxb_tie){.position = k});
        if (fresh || visit(&list, place, state) == most) {
            rows += list.count;
            list.count = 0;
            visit(&list, place, state);
        }
    }
    return (double)(rows + list.count) / PILOT_STEPS;
}

static double cycles_a_step(const mxb_problem *problem, mxb_setting setting) {
    const mxb_frame *frame = mxb_usual_frame(problem);
    const double vectors = (double)frame->size / (double)mxb_simd_width(setting.level);
    if (!frame->by_value) {
        return 50 + 8 * vectors;
    }
    if (setting.together == 1) {
        return 40 + rows_a_step(problem->chain, BLOCK_STATES) * (70 + 4.7 * vectors);
    }
    const double columns = mxb_column_vectors(setting);
    const double row = 60 + (double)frame->size * (1.7 + columns);
    return (35 + 16 * columns + rows_a_step(problem->chain, COHORT_BLOCK_STATES) * row) / (double)setting.together;
}

const mxb_engine mxb_engine_blas = {MXB_FINITE_ENGINE("blas"),
                                    .why_not = mxb_why_no_frame,
                                    .cycles_a_step = cycles_a_step,
                                    .cycles_a_measurement = 80,
                                    .open = open_blas,
                                    .step = step,
                                    .step_columns = step_columns,
                                    .couples = true};
