/* TD(0) with a run in each lane. */

INLINE bool any_outside(vec square, double radius) {
    return any_set((ivec)(square > splat(radius * radius)));
}

/* What scales each lane back on to the ball. A square that has overflowed spoils its run for all to see. */
INLINE vec projection_factor(vec square, double radius) {
    const wvec outside = (wvec)(square > splat(radius * radius));
    const vec shrink = radius / root(square) + 0 * square;
    return (vec)(((wvec)shrink & outside) | ((wvec)splat(1) & ~outside));
}

/* ---- Any number of features ---- */

/* `here` and `there` are the features of the move's two states. `reward` is NULL for e. */
INLINE void step_td_column(const mxb_td_steps *s, const double *here, const double *there, const double *reward,
                           double gamma, double *w) {
    const size_t size = s->frame->size;
    vec gain[PACK_VECTORS];
    vec square[PACK_VECTORS];
    UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
        gain[v] = reward ? load(reward + v * LANES) : (vec){0};
        square[v] = (vec){0};
    }
    for (size_t j = 0; j < size; j++) {
        UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
            const size_t at = j * MXB_PACK + v * LANES;
            gain[v] = fused(fused(splat(s->discount), load(there + at), -load(here + at)), load(w + at), gain[v]);
        }
    }
    UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
        gain[v] *= gamma;
    }
    for (size_t j = 0; j < size; j++) {
        UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
            const size_t at = j * MXB_PACK + v * LANES;
            const vec entry = fused(gain[v], load(here + at), load(w + at));
            square[v] = fused(entry, entry, square[v]);
            store(w + at, entry);
        }
    }
    UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
        if (any_outside(square[v], s->radius)) {
            const vec factor = projection_factor(square[v], s->radius);
            for (size_t at = v * LANES; at < size * MXB_PACK; at += MXB_PACK) {
                store(w + at, factor * load(w + at));
            }
        }
    }
}

static void many_td_steps(const mxb_td_steps *given) {
    const mxb_frame frame = *given->frame; /* local copies cannot alias the columns */
    mxb_td_steps s = *given;
    s.frame = &frame;
    double *here = s.work;
    double *there = s.work + frame.stride * MXB_PACK;
    for (size_t k = 0; k < s.samples.count; k++) {
        if (k > 0 && s.chained) {
            double *spare = here;
            here = there;
            there = spare;
        } else {
            rows_in_lanes(&frame, s.samples.state[k], here);
        }
        rows_in_lanes(&frame, s.samples.next[k], there);
        for (size_t at = 0; s.sum && at < frame.size * MXB_PACK; at += LANES) {
            store(s.sum + at, load(s.sum + at) + (s.e ? load(s.w + at) + load(s.e + at) : load(s.w + at)));
        }
        step_td_column(&s, here, there, s.samples.label[k], s.gamma[k], s.w);
        if (s.e) {
            step_td_column(&s, here, there, NULL, s.gamma[k], s.e);
        }
        if (s.shadow) {
            step_td_column(&s, here, there, s.samples.label[k], s.gamma[k], s.shadow);
        }
    }
}

/* ---- A few features, whose loops unroll ---- */

enum { MOST_TD_COLUMNS = 3, TD_VECTORS = LANES == 2 ? 2 : PACK_VECTORS };

INLINE void features_of_states(const mxb_frame *frame, const uint32_t *state, size_t size, vec *features) {
    const double *row[LANES];
    find_rows(frame, state, row);
    UNROLLED for (size_t j = 0; j < size; j += 2) {
        gather_pairs(row, j, features + j);
    }
}

/* The columns are w, then e if there is one, and then the shadow if there is one. */
typedef struct {
    size_t size, count;
    double *column[MOST_TD_COLUMNS];
    bool projects;
} td_columns;

/* For vector v of the lanes at step k. It leaves the features of the move's end in `there`. */
INLINE void find_td_gains(const mxb_td_steps *s, td_columns c, size_t k, size_t v, const vec *here, vec *there,
                          vec gain[MOST_TD_COLUMNS]) {
    const mxb_frame frame = {.stride = MXB_ROW_ALIGNMENT, .rows = s->frame->rows};
    const vec gamma = broadcast(s->gamma + k);
    const vec push = gamma * load(s->samples.label[k] + v * LANES);
    vec rise[MXB_LANE_STATES];
    features_of_states(&frame, s->samples.next[k] + v * LANES, c.size, rise);
    UNROLLED for (size_t j = 0; j < c.size; j++) {
        there[j] = rise[j];
        rise[j] = fused(splat(s->discount), rise[j], -here[j]);
    }
    UNROLLED for (size_t i = 0; i < c.count; i++) {
        vec w[MXB_LANE_STATES];
        UNROLLED for (size_t j = 0; j < c.size; j++) {
            w[j] = load(c.column[i] + j * MXB_PACK + v * LANES);
        }
        gain[i] = fused(gamma, lane_dot(rise, w, c.size), i == 1 && !c.projects && s->e ? 0 * push : push);
    }
}

INLINE void apply_td_gains(td_columns c, size_t v, const vec *here, const vec gain[MOST_TD_COLUMNS], double radius) {
    vec square[MOST_TD_COLUMNS];
    ivec outside = {0};
    UNROLLED for (size_t i = 0; i < c.count; i++) {
        vec w[MXB_LANE_STATES];
        UNROLLED for (size_t j = 0; j < c.size; j++) {
            double *entry = c.column[i] + j * MXB_PACK + v * LANES;
            store(entry, w[j] = fused(gain[i], here[j], load(entry)));
        }
        square[i] = lane_dot(w, w, c.size);
        outside |= (ivec)(square[i] > splat(radius * radius));
    }
    if (c.projects && __builtin_expect(any_set(outside), 0)) {
        UNROLLED for (size_t i = 0; i < c.count; i++) {
            const vec factor = projection_factor(square[i], radius);
            UNROLLED for (size_t j = 0; j < c.size; j++) {
                double *entry = c.column[i] + j * MXB_PACK + v * LANES;
                store(entry, factor * load(entry));
            }
        }
    }
}

/* A step is a long chain of operations that wait for one another. So several vectors of lanes take its first
 * half, and then they take the second. */
INLINE void few_td_steps(const mxb_td_steps *given, size_t size, size_t count, bool projects) {
    const mxb_frame frame = {.stride = MXB_ROW_ALIGNMENT, .rows = given->frame->rows};
    mxb_td_steps s = *given;
    s.frame = &frame;
    const td_columns columns = {size, count, {s.w, s.e ? s.e : s.shadow, s.shadow}, projects};
    vec features[2][PACK_VECTORS][MXB_LANE_STATES];
    for (size_t k = 0; k < s.samples.count; k++) {
        vec gain[TD_VECTORS][MOST_TD_COLUMNS];
        for (size_t v = 0; (k == 0 || !s.chained) && v < PACK_VECTORS; v++) {
            features_of_states(&frame, s.samples.state[k] + v * LANES, size, features[k % 2][v]);
        }
        for (size_t at = 0; s.sum && at < size * MXB_PACK; at += LANES) {
            store(s.sum + at, load(s.sum + at) + (s.e ? load(s.w + at) + load(s.e + at) : load(s.w + at)));
        }
        for (size_t first = 0; first < PACK_VECTORS; first += TD_VECTORS) {
            UNROLLED for (size_t i = 0; i < TD_VECTORS; i++) {
                const size_t v = first + i;
                find_td_gains(&s, columns, k, v, features[k % 2][v], features[1 - k % 2][v], gain[i]);
            }
            UNROLLED for (size_t i = 0; i < TD_VECTORS; i++) {
                apply_td_gains(columns, first + i, features[k % 2][first + i], gain[i], s.radius);
            }
        }
    }
}

/* A projection has no e. */
INLINE void sized_td_steps(const mxb_td_steps *s, size_t size) {
    const size_t columns = 1 + (size_t)(s->e != NULL) + (size_t)(s->shadow != NULL);
    if (s->radius > 0) {
        columns == 1 ? few_td_steps(s, size, 1, true) : few_td_steps(s, size, 2, true);
    } else if (columns == 3) {
        few_td_steps(s, size, 3, false);
    } else {
        columns == 1 ? few_td_steps(s, size, 1, false) : few_td_steps(s, size, 2, false);
    }
}

static void step_td(const mxb_td_steps *steps) {
    switch (steps->frame->size) {
        SMALL_SIZES(sized_td_steps(steps, SIZE))
    default:
        many_td_steps(steps);
    }
}
