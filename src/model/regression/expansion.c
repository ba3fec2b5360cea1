/* The exact engine for any kernel: every function is a sum of kernels, at the target's nodes and at the samples so far.
 * A run costs steps^2 / 2 kernel values. On a finite chain the target is known at every state, so it is one term.
 *
 * Each run also keeps its functions' values at the nodes, and their inner products, so no norm needs a double sum. */
#include "model/regression/kernel_sum.h"

#include "engine/isa.h"
#include "engine/space.h"

#include <string.h>

enum { BLOCK = 32, TILE = 512, MOST_COLUMNS = MXB_MOST_TIMES + MXB_COLUMN_SNAPSHOTS + MXB_MOST_RULE_COLUMNS + 1 };

typedef struct {
    double *
        centres; /* [dimension + 1][capacity]; on a finite chain the last row has the target's product with each term */
    double *coefficient; /* [columns][capacity] */
    double *at_nodes;    /* [columns][nodes] */
    double *products;    /* [columns][columns] */
} run_functions;

typedef struct {
    mxb_space space;
    const mxb_node_form *form;
    size_t columns; /* the space's, and then the target */
    bool finite;
    size_t dimension;
    size_t nodes; /* 0 on a finite chain if no recorded error needs the values there */
    size_t lead;  /* the terms that make the target */
    size_t capacity, count;
    double square;     /* of the target's norm */
    uint64_t newest_t; /* of the sample that `add` last made a centre */
    run_functions run[MXB_PACK];

    /* Not part of the state. */
    double *x, *target_at, *to_nodes, *tile, *inner, *values, *added, *image;
} expansion;

static expansion *as_expansion(mxb_space *space) {
    return (expansion *)(void *)space;
}

/* e starts at -f_lambda, and u at f_lambda. */
static void reset(mxb_space *space) {
    expansion *own = as_expansion(space);
    const mxb_node_form *form = own->form;
    const size_t m = own->columns;
    double sign[MOST_COLUMNS] = {[MXB_COLUMN_E] = -1, [MXB_COLUMN_U] = 1};
    sign[m - 1] = 1;
    own->count = own->lead;
    own->newest_t = 0;
    for (run_functions *run = own->run; run < own->run + MXB_PACK; run++) {
        for (size_t c = 0; c < m; c++) {
            for (size_t i = 0; i < own->lead; i++) {
                run->coefficient[c * own->capacity + i] = sign[c] * (own->finite ? 1 : form->coefficient[i]);
            }
            for (size_t i = 0; i < own->nodes; i++) {
                run->at_nodes[c * own->nodes + i] = sign[c] * form->target[i];
            }
            for (size_t other = 0; other < m; other++) {
                run->products[c * m + other] = sign[c] * sign[other] * own->square;
            }
        }
    }
}

static void blend(size_t count, size_t step, double *to, double keep, const double *from, double factor) {
    for (size_t i = 0; i < count * step; i += step) {
        to[i] = keep == 0 ? factor * from[i] : keep * to[i] + factor * from[i];
    }
}

static void combine(mxb_space *space, size_t to, double keep, size_t from, const double *factor) {
    const expansion *own = as_expansion(space);
    const size_t m = own->columns;
    for (size_t lane = 0; lane < own->space.lanes; lane++) {
        const run_functions *run = &own->run[lane];
        blend(own->count, 1, run->coefficient + to * own->capacity, keep, run->coefficient + from * own->capacity,
              factor[lane]);
        blend(own->nodes, 1, run->at_nodes + to * own->nodes, keep, run->at_nodes + from * own->nodes, factor[lane]);
        blend(m, 1, run->products + to * m, keep, run->products + from * m, factor[lane]);
        blend(m, m, run->products + to, keep, run->products + from, factor[lane]);
    }
}

/* By its coefficients, since its norm may be all rounding. */
static double size_of_e(const mxb_space *space, size_t lane) {
    const expansion *own = (const expansion *)(const void *)space;
    return lane < own->space.lanes
               ? mxb_largest(own->count, own->run[lane].coefficient) * own->space.problem->numerics.feature_size
               : 0;
}

static mxb_points centres_of(const expansion *own, const run_functions *run, size_t first, size_t count) {
    return (mxb_points){run->centres + first, count, own->dimension, own->capacity};
}

/* Makes a lane's sample point k of own->x. */
static void take_sample(const expansion *own, const mxb_sample *sample, size_t lane, size_t k) {
    const mxb_points points = {sample->x, MXB_PACK, own->dimension, sample->stride};
    mxb_point_at(own->finite ? own->form->nodes : points, own->finite ? sample->state[lane] : lane,
                 own->x + k * own->dimension);
    own->target_at[k] = own->finite ? own->form->target[sample->state[lane]] : 0;
}

static void make_centre(const expansion *own, const run_functions *run, size_t k, size_t term) {
    for (size_t j = 0; j < own->dimension; j++) {
        run->centres[j * own->capacity + term] = own->x[k * own->dimension + j];
    }
    run->centres[own->dimension * own->capacity + term] = own->target_at[k];
}

/* On a continuous chain `evaluate` has done this. */
static void find_kernel_at_nodes(const expansion *own, size_t count) {
    for (size_t k = 0; own->finite && own->nodes && k < count; k++) {
        mxb_kernel_row(mxb_kernel_of(own->space.problem), own->x + k * own->dimension, own->form->nodes,
                       own->to_nodes + k * own->nodes);
    }
}

/* values[columns][BLOCK]: every function at the `count` points in own->x, from its first `centres` terms. */
static void evaluate(const expansion *own, const run_functions *run, size_t centres, size_t count) {
    for (size_t first = 0, width = own->lead; first < centres; first += width, width = MXB_MIN(TILE, centres - first)) {
        double *tile = first ? own->tile : own->finite ? own->target_at : own->to_nodes;
        for (size_t k = 0; tile != own->target_at && k < count; k++) {
            mxb_kernel_row(mxb_kernel_of(own->space.problem), own->x + k * own->dimension,
                           centres_of(own, run, first, width), tile + k * width);
        }
        mxb_gemm(own->columns, count, width, mxb_plain(run->coefficient + first, own->capacity),
                 mxb_flipped(tile, width), first ? 1 : 0, own->values, BLOCK);
    }
}

/* Takes steps `first` to `first` + `count` - 1 of one run, whose expansion has `centres` terms. */
static void step_block(const expansion *own, const mxb_segment *s, size_t lane, size_t first, size_t count,
                       size_t centres) {
    const run_functions *run = &own->run[lane];
    const size_t m = own->columns;
    const size_t d = own->dimension;
    for (size_t k = 0; k < count; k++) {
        const mxb_sample sample = {
            .state = s->state[first + k], .x = s->x + (first + k) * MXB_PACK, .stride = s->x_stride};
        take_sample(own, &sample, lane, k);
        make_centre(own, run, k, centres + k);
    }
    evaluate(own, run, centres, count);
    find_kernel_at_nodes(own, count);
    memset(own->added, 0, m * BLOCK * sizeof(double));
    double *a = own->added;
    double *b = own->added + BLOCK;
    for (size_t k = 0; k < count; k++) {
        double *inner = own->inner + k * BLOCK;
        mxb_kernel_row(mxb_kernel_of(own->space.problem), own->x + k * d, centres_of(own, run, centres, count), inner);
        a[k] = s->pull[first + k] * (own->values[k] + mxb_dot(k, inner, a));
        b[k] = s->pull[first + k] * (own->values[BLOCK + k] + mxb_dot(k, inner, b)) +
               s->push[first + k] * s->label[first + k][lane];
        if (s->later) {
            own->added[(size_t)MXB_COLUMN_SUM * BLOCK + k] = s->later[first + k] * (s->e_factor[lane] * a[k] + b[k]);
        }
    }
    /* With A the new coefficients, V the old values and G the points' Gram matrix, the products gain A (V + A G)' + V
     * A'. */
    const mxb_operand added = mxb_plain(own->added, BLOCK);
    memcpy(own->image, own->values, m * BLOCK * sizeof(double));
    mxb_gemm(m, count, count, added, mxb_plain(own->inner, BLOCK), 1, own->image, BLOCK);
    mxb_gemm(m, m, count, added, mxb_flipped(own->image, BLOCK), 1, run->products, m);
    mxb_gemm(m, m, count, mxb_plain(own->values, BLOCK), mxb_flipped(own->added, BLOCK), 1, run->products, m);
    if (own->nodes) {
        mxb_gemm(m, own->nodes, count, added, mxb_plain(own->to_nodes, own->nodes), 1, run->at_nodes, own->nodes);
    }
    for (size_t c = 0; c < m; c++) {
        memcpy(run->coefficient + c * own->capacity + centres, own->added + c * BLOCK, count * sizeof(double));
    }
}

static void step(mxb_space *space, mxb_segment *segment) {
    expansion *own = as_expansion(space);
    for (size_t lane = 0; lane < own->space.lanes; lane++) {
        for (size_t first = 0; first < segment->count; first += BLOCK) {
            step_block(own, segment, lane, first, MXB_MIN(BLOCK, segment->count - first), own->count + first);
        }
    }
    own->count += segment->count;
}

/* The inner products that a measurement needs, of e, u and the target w. */
typedef struct {
    double ee, eu, ew, uu, uw, ww;
} inner_products;

/* From the coefficients, for a run whose carried products have overflowed. e and u are multiplied by `scale`. */
static inner_products sum_products(const expansion *own, const run_functions *run, size_t e, size_t u, double scale,
                                   double shrink) {
    const size_t d = own->dimension;
    const size_t column[] = {e, u, own->columns - 1};
    const double factor[] = {scale, scale, shrink};
    double sum[3][3] = {{0}};
    const double *with_target = run->centres + d * own->capacity;
    for (size_t first = 0, count = 0; first < own->count && isfinite(sum[0][0] + sum[1][1]); first += count) {
        const bool is_target = own->finite && first == 0;
        count = is_target ? 1 : MXB_MIN(BLOCK, own->count - first);
        for (size_t k = 0; k < count; k++) {
            mxb_point_at(centres_of(own, run, first, count), k, own->x + k * d);
            own->target_at[k] = with_target[first + k];
        }
        evaluate(own, run, own->count, count);
        for (size_t c = 0; is_target && c < own->columns; c++) {
            own->values[c * BLOCK] = mxb_dot(own->count, run->coefficient + c * own->capacity, with_target);
        }
        for (size_t k = 0; k < count; k++) {
            for (size_t a = 0; a < 3; a++) {
                const double coefficient = factor[a] * run->coefficient[column[a] * own->capacity + first + k];
                for (size_t b = a; b < 3; b++) {
                    sum[a][b] += coefficient * (factor[b] * own->values[column[b] * BLOCK + k]);
                }
            }
        }
    }
    return (inner_products){sum[0][0], sum[0][1], sum[0][2], sum[1][1], sum[1][2], sum[2][2]};
}

static inner_products carried_products(const expansion *own, const run_functions *run, size_t e, size_t u,
                                       double scale) {
    const size_t m = own->columns;
    const double *with_e = run->products + e * m;
    const double *with_u = run->products + u * m;
    return (inner_products){scale * (scale * with_e[e]), scale * (scale * with_e[u]), scale * with_e[m - 1],
                            scale * (scale * with_u[u]), scale * with_u[m - 1],       run->products[m * m - 1]};
}

static void measure(mxb_space *space, const mxb_measurement *what) {
    const expansion *own = as_expansion(space);
    const double scale = what->scale;
    const double shrink = what->shrink;
    double *const *out = what->out;
    const mxb_node_form *form = own->form;
    for (size_t lane = 0; lane < own->space.lanes; lane++) {
        const run_functions *run = &own->run[lane];
        const inner_products p = shrink == 1 ? carried_products(own, run, what->e, what->u, scale)
                                             : sum_products(own, run, what->e, what->u, shrink * scale, shrink);
        const double ratio = what->e_factor[lane];
        out[MXB_INITIAL][lane] = p.ee;
        out[MXB_SAMPLING][lane] = p.uu - 2 * p.uw + p.ww;
        out[MXB_TOTAL][lane] = out[MXB_SAMPLING][lane] + ratio * (ratio * p.ee + 2 * (p.eu - p.ew));
        double square = shrink * (shrink * form->rest);
        double weighted = 0;
        for (size_t i = 0; i < own->nodes; i++) {
            const double value =
                scale * (ratio * run->at_nodes[what->e * own->nodes + i] + run->at_nodes[what->u * own->nodes + i]);
            const double miss = shrink * (value - form->label[i]);
            const double gap = shrink * (value - form->target[i]);
            square += form->weight[i] * miss * miss;
            weighted += form->weight[i] * gap * gap;
        }
        out[MXB_PREDICTION][lane] = square;
        if (out[MXB_OUT_WEIGHTED]) {
            out[MXB_OUT_WEIGHTED][lane] = weighted;
        }
    }
    mxb_fill_unwanted_lanes(space, what);
}

static void sketch(mxb_space *space, size_t lane, double *values) {
    const expansion *own = as_expansion(space);
    const mxb_sketch *points = &own->space.problem->sketch;
    for (size_t first = 0; first < points->count; first += BLOCK) {
        const size_t count = MXB_MIN(BLOCK, points->count - first);
        memcpy(own->x, points->x + first, count * sizeof(double));
        memcpy(own->target_at, points->target + first, count * sizeof(double));
        evaluate(own, &own->run[lane], own->count, count);
        memcpy(values + first, own->values + (size_t)MXB_COLUMN_SPARE * BLOCK, count * sizeof(double));
    }
}

static void copy_lane(mxb_space *space, size_t to, const mxb_space *parent, size_t from) {
    expansion *own = as_expansion(space);
    const expansion *theirs = (const expansion *)(const void *)parent;
    const run_functions *out = &own->run[to];
    const run_functions *in = &theirs->run[from];
    const size_t m = own->columns;
    own->count = theirs->count;
    own->newest_t = theirs->newest_t;
    for (size_t j = 0; j <= own->dimension; j++) {
        memmove(out->centres + j * own->capacity, in->centres + j * own->capacity, own->count * sizeof(double));
    }
    for (size_t c = 0; c < m; c++) {
        memmove(out->coefficient + c * own->capacity, in->coefficient + c * own->capacity, own->count * sizeof(double));
    }
    memmove(out->at_nodes, in->at_nodes, m * own->nodes * sizeof(double));
    memmove(out->products, in->products, m * m * sizeof(double));
}

/* Leaves every function's value at a lane's x in own->values. */
static void evaluate_at(const expansion *own, const mxb_sample *sample, size_t lane) {
    take_sample(own, sample, lane, 0);
    evaluate(own, &own->run[lane], own->count, 1);
}

static void evaluate_column(mxb_space *space, size_t column, const mxb_sample *sample, double *values) {
    const expansion *own = as_expansion(space);
    mxb_fill_lanes(values, 0);
    for (size_t lane = 0; lane < space->lanes; lane++) {
        evaluate_at(own, sample, lane);
        values[lane] = own->values[column * BLOCK];
    }
}

static void add(mxb_space *space, size_t column, const mxb_sample *sample, const double *factor) {
    expansion *own = as_expansion(space);
    const size_t m = own->columns;
    const size_t d = own->dimension;
    const bool is_new = own->newest_t != sample->t;
    const size_t centre = own->count - !is_new;
    for (size_t lane = 0; lane < space->lanes; lane++) {
        const run_functions *run = &own->run[lane];
        double diagonal = 0;
        evaluate_at(own, sample, lane);
        mxb_kernel_row(mxb_kernel_of(space->problem), own->x, (mxb_points){own->x, 1, d, 1}, &diagonal);
        make_centre(own, run, 0, centre);
        find_kernel_at_nodes(own, 1);
        for (size_t c = 0; c < m; c++) {
            double *coefficient = &run->coefficient[c * own->capacity + centre];
            *coefficient = (is_new ? 0 : *coefficient) + (c == column ? factor[lane] : 0);
            run->products[column * m + c] += factor[lane] * own->values[c * BLOCK];
            run->products[c * m + column] += factor[lane] * own->values[c * BLOCK];
        }
        run->products[column * m + column] += factor[lane] * factor[lane] * diagonal;
        mxb_axpy(own->nodes, factor[lane], own->to_nodes, run->at_nodes + column * own->nodes);
    }
    own->count = centre + 1;
    own->newest_t = sample->t;
}

/* The function is its coefficients at the nodes, and then its values there. The chain must be continuous. */
static void load(mxb_space *space, size_t column, const double *function) {
    const expansion *own = as_expansion(space);
    const size_t m = own->columns;
    for (const run_functions *run = own->run; run < own->run + space->lanes; run++) {
        memset(run->coefficient + column * own->capacity, 0, own->count * sizeof(double));
        memcpy(run->coefficient + column * own->capacity, function, own->nodes * sizeof(double));
        memcpy(run->at_nodes + column * own->nodes, function + own->nodes, own->nodes * sizeof(double));
        for (size_t c = 0; c < m; c++) {
            run->products[column * m + c] = run->products[c * m + column] =
                mxb_dot(own->nodes, function, run->at_nodes + c * own->nodes);
        }
    }
}

/* Along the sample's kernel, with a sign that is a hash of t. */
static void nudge(mxb_space *space, size_t column, const mxb_sample *sample, const double *size) {
    const double sign = sample->t * sample->t * 0x9E3779B97F4A7C15 >> 63 ? -1 : 1;
    double factor[MXB_PACK];
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        factor[lane] = sign * size[lane] / space->problem->numerics.feature_size;
    }
    add(space, column, sample, factor);
}

static const mxb_space_type SPACE = {.reset = reset,
                                     .combine = combine,
                                     .size_of_e = size_of_e,
                                     .measure = measure,
                                     .sketch = sketch,
                                     .copy_lane = copy_lane,
                                     .descend = mxb_descend_least_squares,
                                     .evaluate = evaluate_column,
                                     .add = add,
                                     .load = load,
                                     .nudge = nudge};

static size_t watched_nodes(const mxb_problem *problem) {
    const bool *measured = problem->measured;
    const bool wanted = measured[MXB_PREDICTION] || measured[MXB_AVERAGED_PREDICTION] || measured[MXB_WEIGHTED] ||
                        measured[MXB_AVERAGED_WEIGHTED];
    return wanted || !problem->chain->states ? mxb_regression_of(problem)->nodes->nodes.count : 0;
}

static mxb_status open_expansion(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    const mxb_problem *problem = common->problem;
    const mxb_node_form *form = mxb_regression_of(problem)->nodes;
    const size_t d = form->nodes.dimension;
    MXB_ARRAY(expansion, own, arena, 1);
    *own = (expansion){*common, form, .finite = problem->chain->states > 0, .dimension = d,
                       .nodes = watched_nodes(problem)};
    own->space.type = &SPACE;
    const size_t m = own->columns = common->columns + 1;
    own->lead = own->finite ? 1 : own->nodes;
    own->capacity = own->lead + mxb_last_sample(problem);
    own->square = mxb_dot(form->nodes.count, form->coefficient, form->target);
    for (run_functions *run = own->run; run < own->run + MXB_PACK; run++) {
        MXB_NEW(run->centres, arena, (d + 1) * own->capacity);
        MXB_NEW(run->coefficient, arena, m * own->capacity);
        MXB_NEW(run->at_nodes, arena, m * own->nodes);
        MXB_NEW(run->products, arena, m * m);
        for (size_t j = 0; !own->finite && j < d; j++) {
            memcpy(run->centres + j * own->capacity, form->nodes.values + j * own->nodes, own->nodes * sizeof(double));
        }
        run->centres[d * own->capacity] = own->square;
    }
    MXB_NEW(own->x, arena, BLOCK * d);
    MXB_NEW(own->target_at, arena, BLOCK);
    MXB_NEW(own->to_nodes, arena, BLOCK * own->nodes);
    MXB_NEW(own->tile, arena, (size_t)BLOCK * TILE);
    MXB_NEW(own->inner, arena, (size_t)BLOCK * BLOCK);
    MXB_NEW(own->values, arena, m * BLOCK);
    MXB_NEW(own->added, arena, m * BLOCK);
    MXB_NEW(own->image, arena, m * BLOCK);
    *space = &own->space;
    return MXB_OK;
}

static double nodes_of(const mxb_problem *problem) {
    return (double)watched_nodes(problem);
}

static const char *why_not(const mxb_problem *problem) {
    return mxb_regression_of(problem)->nodes->nodes.count > 0 ? NULL
           : problem->chain->states
               ? "it runs only kernel problems on continuous chains, and on large ones whose kernel has no short factor"
               : "the target was found for another engine";
}

static double cycles_a_step(const mxb_problem *problem, mxb_setting setting) {
    (void)setting;
    const double kernel_value = (14 + (double)problem->samples.points.dimension) *
                                (problem->linear ? 1 : 3 * (double)MXB_MAX(problem->rule_columns, 1));
    return kernel_value * (nodes_of(problem) + (double)mxb_last_sample(problem) / 2);
}

/* The centres are counted as a share of the columns. */
static double column_length(const mxb_problem *problem) {
    return ((double)mxb_last_sample(problem) + 2 * nodes_of(problem)) *
           (1 + (double)problem->samples.points.dimension / 8);
}

#define EXPANSION_ENGINE(engine_name)                                                                                  \
    .name = (engine_name), .runs = "kernel problems", .why_not = why_not, .cycles_a_step = cycles_a_step,              \
    .slows = true, .first_terms = nodes_of, .cycles_a_measurement = 80, .column_length = column_length,                \
    .open = open_expansion

const mxb_engine mxb_engine_expansion = {EXPANSION_ENGINE("expansion"), .needs = {.form = MXB_AT_NODES}, .step = step};
const mxb_engine mxb_engine_expansion_plain = {EXPANSION_ENGINE(MXB_PLAIN_ENGINE)};
