/* Steps for runs whose vectors lie apart, one after another. */

enum { FUSED_STEPS = 4, CACHED_BYTES = 12288 };

/* How many runs to interleave: enough to hide latency, and few enough for their vectors to stay in the first cache. */
INLINE size_t runs_together(size_t length) {
    size_t runs = MXB_PACK;
    while (runs > 1 && runs * 2 * length * sizeof(double) > CACHED_BYTES) {
        runs /= 2;
    }
    return runs;
}

/* How a loop is compiled. With `known` sizes it unrolls; `both` is false if there is no e; `keep` stores the gains. */
typedef struct {
    size_t length;
    bool known, both, keep;
} shape;

/* By value, f(x) is one entry, and a step adds a multiple of a row of K. The gains of several steps follow from a few
 * entries alone, so one pass over the vectors applies them all. The bits are those of single steps. */
INLINE void fused_value_steps(const mxb_segment *s, shape form, size_t k, size_t lane, size_t steps, const vec *pulls,
                              double (*pushed)[MXB_PACK]) {
    double *u = s->u + lane * s->width;
    double *e = form.both ? s->e + lane * s->width : u;
    const double *row[FUSED_STEPS];
    vec a[FUSED_STEPS];
    vec b[FUSED_STEPS];
    UNROLLED for (size_t i = 0; i < steps; i++) {
        const size_t x = s->state[k + i][lane];
        row[i] = s->frame->rows + x * s->frame->stride;
        vec at_e = in_register(broadcast(e + x)); /* else GCC multiplies first, and broadcasts later */
        vec at_u = broadcast(u + x);
        UNROLLED for (size_t earlier = 0; earlier < i; earlier++) {
            const vec kernel = broadcast(row[earlier] + x);
            at_e = fused(a[earlier], kernel, at_e);
            at_u = fused(b[earlier], kernel, at_u);
        }
        a[i] = pulls[i] * at_e;
        b[i] = fused(pulls[i], at_u, broadcast(&pushed[i][lane]));
        if (form.keep && form.both) {
            s->gain[k + i][lane][0] = a[i][0];
        }
        if (form.keep) {
            s->gain[k + i][lane][1] = b[i][0];
        }
    }
    _Pragma("GCC unroll 10") for (size_t j = 0; j < form.length; j += LANES) {
        vec new_e = load(e + j);
        vec new_u = load(u + j);
        UNROLLED for (size_t i = 0; i < steps; i++) {
            const vec kernel = in_register(load(row[i] + j));
            new_e = fused(a[i], kernel, new_e);
            new_u = fused(b[i], kernel, new_u);
        }
        if (form.both) {
            store(e + j, new_e);
        }
        store(u + j, new_u);
    }
}

/* Takes steps `steps` at a time from k, for as long as there are so many, and returns the next k. */
INLINE size_t value_sweep(const mxb_segment *s, shape form, size_t k, size_t first, size_t runs, size_t steps) {
    for (; k + steps <= s->count; k += steps) {
        vec pulls[FUSED_STEPS];
        _Alignas(64) double pushed[FUSED_STEPS][MXB_PACK];
        UNROLLED for (size_t i = 0; i < steps; i++) {
            const vec push = broadcast(s->push + k + i);
            pulls[i] = broadcast(s->pull + k + i);
            UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += LANES) {
                store(&pushed[i][lane], push * load(&s->label[k + i][lane]));
            }
        }
        const size_t at_once = steps == 2 ? 4 : 1; /* short vectors, so a loop's own work would count */
        for (size_t some = first; some < first + runs; some += at_once) {
            UNROLLED for (size_t i = 0; i < at_once; i++) {
                fused_value_steps(s, form, k, some + i, steps, pulls, pushed);
            }
        }
    }
    return k;
}

INLINE void value_steps(const mxb_segment *given, shape form) {
    mxb_frame frame = *given->frame; /* local copies cannot alias the vectors */
    mxb_segment s = *given;
    s.frame = &frame;
    if (form.known) { /* then one register addresses both vectors */
        s.width = frame.stride = mxb_round_up(form.length, MXB_ROW_ALIGNMENT);
        s.e = form.both ? s.u - MXB_PACK * s.width : NULL;
    }
    const size_t together = runs_together(form.length);
    /* More steps at once spare loads and stores, but their gains take longer. */
    const size_t steps = form.known && form.length <= 2 * (size_t)LANES ? 2 : FUSED_STEPS;
    for (size_t first = 0; first < MXB_PACK; first += together) {
        const size_t k = value_sweep(&s, form, 0, first, together, steps);
        value_sweep(&s, form, k, first, together, 1);
    }
}

/* Calls `function` with a shape whose `both` is a constant. */
#define WITH_SHAPE(function, segment, length, known, keep)                                                             \
    ((segment)->e ? function(segment, (shape){length, known, true, keep})                                              \
                  : function(segment, (shape){length, known, false, keep}))

#define KNOWN_SHAPE(function) WITH_SHAPE(function, segment, (size_t)SIZE *LANES, true, false)

static void step_values(const mxb_segment *segment) {
    const size_t length = covered(segment->frame->size);
    if (segment->gain) {
        WITH_SHAPE(value_steps, segment, length, false, true);
        return;
    }
    switch (length / LANES) {
#if LANES > 2
        SMALL_SIZES(KNOWN_SHAPE(value_steps))
#endif
#if LANES == 4
        SIZED_CASE(9, KNOWN_SHAPE(value_steps))
        SIZED_CASE(10, KNOWN_SHAPE(value_steps))
#endif
    default:
        WITH_SHAPE(value_steps, segment, length, false, false);
    }
}

/* In features, one pass applies the gains of the last step and evaluates the functions at the next point. It leaves
 * at[0] and at[1] to be summed. */
INLINE void feature_pass(shape form, double *e, double *u, const double *last, const double gain[2][MXB_PACK],
                         size_t lane, const double *next, vec at[2][LANES]) {
    const vec a = broadcast(&gain[0][lane]);
    const vec b = broadcast(&gain[1][lane]);
    vec at_e = {0};
    vec at_u = {0};
    _Pragma("GCC unroll 8") for (size_t j = 0; j < form.length; j += LANES) {
        const vec applied = in_register(load(last + j));
        const vec feature = in_register(load(next + j));
        const vec new_u = fused(b, applied, load(u + j));
        if (form.both) {
            const vec new_e = fused(a, applied, load(e + j));
            at_e = fused(new_e, feature, at_e);
            store(e + j, new_e);
        }
        at_u = fused(new_u, feature, at_u);
        store(u + j, new_u);
    }
    at[0][lane % LANES] = at_e;
    at[1][lane % LANES] = at_u;
}

/* The sums of a vector's worth of runs are taken together. */
INLINE void feature_steps(const mxb_segment *given, shape form) {
    const mxb_segment s = *given;
    const double *rows = s.frame->rows;
    const size_t stride = form.known ? mxb_round_up(form.length, MXB_ROW_ALIGNMENT) : s.frame->stride;
    double *e = form.both ? s.u - MXB_PACK * stride : s.u;
    const size_t together = MXB_MAX(runs_together(stride), LANES);
    _Alignas(64) double gain[2][MXB_PACK] = {{0}};
    for (size_t first = 0; first < MXB_PACK; first += together) {
        for (size_t k = 0; k <= s.count; k++) { /* the first pass applies nothing, and the last evaluates in vain */
            const size_t now = MXB_MIN(k, s.count - 1);
            const uint32_t *last = s.state[k ? k - 1 : 0];
            const vec pull = broadcast(s.pull + now);
            for (size_t some = first; some < first + together; some += LANES) {
                vec at[2][LANES];
                UNROLLED for (size_t i = 0; i < LANES; i++) {
                    const size_t lane = some / LANES * LANES + i;
                    feature_pass(form, e + lane * stride, s.u + lane * stride, rows + last[lane] * stride, gain, lane,
                                 rows + s.state[now][lane] * stride, at);
                }
                if (form.both) {
                    store(gain[0] + some, pull * sum_each(at[0]));
                }
                store(gain[1] + some, fused(pull, sum_each(at[1]), s.push[now] * load(&s.label[now][some])));
            }
            for (size_t lane = first; form.keep && k < s.count && lane < first + together; lane++) {
                s.gain[k][lane][0] = gain[0][lane];
                s.gain[k][lane][1] = gain[1][lane];
            }
        }
    }
}

static void step_features(const mxb_segment *segment) {
    const size_t length = covered(segment->frame->size);
    switch (segment->gain ? 0 : length / LANES) {
#if LANES > 2
        SIZED_CASE(1, KNOWN_SHAPE(feature_steps))
        SIZED_CASE(2, KNOWN_SHAPE(feature_steps))
        SIZED_CASE(3, KNOWN_SHAPE(feature_steps))
        SIZED_CASE(4, KNOWN_SHAPE(feature_steps))
#endif
#if LANES == 4
        SIZED_CASE(5, KNOWN_SHAPE(feature_steps))
        SIZED_CASE(6, KNOWN_SHAPE(feature_steps))
#endif
    default:
        WITH_SHAPE(feature_steps, segment, length, false, segment->gain != NULL);
    }
}

/* Here u is the sampling error itself, and the scale is 1. */
INLINE void matrix_step(const mxb_segment *s, bool both, size_t k, size_t lane, const mxb_matrices *matrices,
                        size_t size, double *work) {
    const size_t stride = mxb_round_up(size, MXB_ROW_ALIGNMENT);
    const size_t state = s->state[k][lane];
    const double *columns = matrices->columns + state * size * stride;
    const vec gamma = splat(-s->gamma[k]);
    double *u = s->u + lane * stride;
    double *e = both ? s->e + lane * stride : u;
    for (size_t block = 0; block < stride; block += MXB_ROW_ALIGNMENT) {
        enum { VECTORS = MXB_ROW_ALIGNMENT / LANES };
        const size_t vectors = size < MXB_ROW_ALIGNMENT ? covered(size) / LANES : VECTORS;
        vec on_e[VECTORS] = {{0}};
        vec on_u[VECTORS] = {{0}};
        for (size_t j = 0; j < size; j++) {
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                const vec column = load(columns + j * stride + block + v * LANES);
                on_e[v] = fused(column, splat(e[j]), on_e[v]);
                on_u[v] = fused(column, splat(u[j]), on_u[v]);
            }
        }
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const size_t at = block + v * LANES;
            if (s->sum) {
                double *sum = s->sum + lane * stride + at;
                store(sum,
                      load(sum) + (both ? fused(splat(s->e_factor[lane]), load(e + at), load(u + at)) : load(u + at)));
            }
            const vec gradient = on_u[v] + load(matrices->gradients + state * stride + at);
            if (both) {
                store((stride > MXB_ROW_ALIGNMENT ? work : e) + at, fused(gamma, on_e[v], load(e + at)));
            }
            store((stride > MXB_ROW_ALIGNMENT ? work + stride : u) + at, fused(gamma, gradient, load(u + at)));
        }
    }
    if (stride > MXB_ROW_ALIGNMENT && both) {
        memcpy(e, work, stride * sizeof *e);
    }
    if (stride > MXB_ROW_ALIGNMENT) {
        memcpy(u, work + stride, stride * sizeof *u);
    }
}

INLINE void matrix_steps(const mxb_segment *given, const mxb_matrices *matrices, size_t size, double *work) {
    const mxb_matrices own = *matrices;
    const mxb_segment s = *given;
    for (size_t at = 0; s.e && at < s.count * MXB_PACK; at++) {
        matrix_step(&s, true, at / MXB_PACK, at % MXB_PACK, &own, size, work);
    }
    for (size_t at = 0; !s.e && at < s.count * MXB_PACK; at++) {
        matrix_step(&s, false, at / MXB_PACK, at % MXB_PACK, &own, size, work);
    }
}

static void step_matrices(const mxb_segment *segment, const mxb_matrices *matrices, double *work) {
    switch (matrices->size) {
        SMALL_SIZES(matrix_steps(segment, matrices, SIZE, work))
    default:
        if (matrices->size > MXB_ROW_ALIGNMENT) {
            matrix_steps(segment, matrices, matrices->size, work);
        }
    }
}
