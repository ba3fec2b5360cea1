/* Steps for a cohort's columns. With V the matrix of their values, k steps make V += K' G, where the rows of K are the
 * kernel's at the k states, and the rows of G are the gains. A column has the bits that it would have alone. */

enum { PANEL_STEPS = REGISTERS == 32 ? 6 : 4 }; /* in one update; more would spend too much on the gains */

/* Some steps of one lane. Their gains stay in registers while the values stream past. Holding the values instead would
 * end each tile with a burst of stores, during which the multipliers stand still. */
typedef struct {
    const double *row[PANEL_STEPS];
    vec gain[PANEL_STEPS][MXB_PANEL_VECTORS];
} rank_update;

/* The values of state j after the first `steps` of the update. */
INLINE void updated_values(const double *values, size_t vectors, size_t j, size_t steps, const rank_update *u,
                           vec *sum) {
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        sum[v] = load(values + (j * vectors + v) * LANES);
    }
    UNROLLED for (size_t i = 0; i < steps; i++) {
        const vec kernel = broadcast(u->row[i] + j);
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            sum[v] = fused(kernel, u->gain[i][v], sum[v]);
        }
    }
}

INLINE void find_gains(const mxb_panel *p, size_t vectors, size_t k, size_t lane, size_t steps, rank_update *u) {
    UNROLLED for (size_t i = 0; i < steps; i++) {
        const size_t x = p->state[(k + i) * MXB_PACK + lane];
        vec at[MXB_PANEL_VECTORS];
        updated_values(p->values + lane * p->lane_pitch, vectors, x, i, u, at);
        const vec label = broadcast(p->label + (k + i) * MXB_PACK + lane);
        u->row[i] = p->kernel + x * p->stride;
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const size_t column = (k + i) * MXB_MOST_COLUMNS + v * LANES;
            u->gain[i][v] = fused(load(p->pull + column), at[v], load(p->push + column) * label);
        }
    }
}

INLINE void update_rows(double *values, size_t vectors, size_t first, size_t rows, size_t steps, const rank_update *u) {
    UNROLLED for (size_t row = 0; row < rows; row++) {
        vec sum[MXB_PANEL_VECTORS];
        updated_values(values, vectors, first + row, steps, u, sum);
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            store(values + ((first + row) * vectors + v) * LANES, sum[v]);
        }
    }
}

INLINE void keep_gains(const mxb_panel *p, size_t vectors, size_t k, size_t lane, size_t steps, const rank_update *u) {
    if (p->coefficients) {
        UNROLLED for (size_t i = 0; i < steps; i++) {
            const size_t x = p->state[(k + i) * MXB_PACK + lane];
            double *coefficients = p->coefficients + lane * p->lane_pitch + x * vectors * LANES;
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                store(coefficients + v * LANES, load(coefficients + v * LANES) + u->gain[i][v]);
            }
        }
    }
    if (p->gain) {
        UNROLLED for (size_t i = 0; i < steps; i++) {
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                store(p->gain + ((k + i) * MXB_PACK + lane) * MXB_MOST_COLUMNS + v * LANES, u->gain[i][v]);
            }
        }
    }
}

INLINE void fused_panel_steps(const mxb_panel *p, size_t vectors, size_t k, size_t lane, size_t steps) {
    double *values = p->values + lane * p->lane_pitch;
    rank_update u;
    find_gains(p, vectors, k, lane, steps, &u);
    for (size_t j = 0; j + 2 <= p->states; j += 2) {
        update_rows(values, vectors, j, 2, steps, &u);
    }
    if (p->states % 2) {
        update_rows(values, vectors, p->states - 1, 1, steps, &u);
    }
    keep_gains(p, vectors, k, lane, steps, &u);
}

/* Takes `steps` at a time from k, for as long as there are so many, and returns the next k. */
INLINE size_t panel_sweep(const mxb_panel *p, size_t vectors, size_t k, size_t steps) {
    const size_t end = k + (p->count - k) / steps * steps;
    for (size_t lane = 0; lane < p->lanes; lane++) {
        for (size_t at = k; at < end; at += steps) {
            fused_panel_steps(p, vectors, at, lane, steps);
        }
    }
    return end;
}

/* A few states are padded to a known number. All the lanes then fit in the cache, and taking them in turn hides the
 * wait for the gains. */
INLINE size_t few_state_steps(const mxb_panel *given, size_t vectors) {
    const size_t steps = 4;
    mxb_panel p = *given;
    p.stride = MXB_ROW_ALIGNMENT;
    p.lane_pitch = MXB_ROW_ALIGNMENT * vectors * LANES;
    for (size_t left = p.count; left >= steps; left -= steps) {
        mxb_panel one = p;
        for (size_t lane = 0; lane < MXB_PACK; lane++, one.state++, one.label++, one.values += p.lane_pitch) {
            rank_update u;
            find_gains(&one, vectors, 0, 0, steps, &u);
            update_rows(one.values, vectors, 0, MXB_ROW_ALIGNMENT, steps, &u);
        }
        p.state += steps * MXB_PACK;
        p.label += steps * MXB_PACK;
        p.pull += steps * MXB_MOST_COLUMNS;
        p.push += steps * MXB_MOST_COLUMNS;
    }
    return p.count / steps * steps;
}

INLINE void panel_steps(const mxb_panel *given, size_t vectors) {
    const mxb_panel p = *given;
    const bool few = p.stride == MXB_ROW_ALIGNMENT && !p.coefficients && !p.gain;
    const size_t k = few ? few_state_steps(given, vectors) : panel_sweep(&p, vectors, 0, PANEL_STEPS);
    panel_sweep(&p, vectors, k, 1);
}

static void step_panel(const mxb_panel *panel) {
    switch (panel->vectors) {
        SIZED_CASE(1, panel_steps(panel, SIZE))
        SIZED_CASE(2, panel_steps(panel, SIZE))
#if LANES < 8
        SIZED_CASE(3, panel_steps(panel, SIZE))
        SIZED_CASE(4, panel_steps(panel, SIZE))
#endif
    default:
        break;
    }
}

/* ---- Between a panel and the cases' own vectors ---- */

static void copy_panel(double *panel, size_t vectors, size_t states, double *const *columns, bool to_columns) {
    for (size_t j = 0; j < states; j += LANES) {
        for (size_t v = 0; v < vectors; v++) {
            double *tile = panel + (j * vectors + v) * LANES;
            double *const *own = columns + v * LANES;
            vec square[LANES];
            UNROLLED for (size_t i = 0; i < LANES; i++) {
                square[i] = load(to_columns ? tile + i * vectors * LANES : own[i] + j);
            }
            transpose(square);
            UNROLLED for (size_t i = 0; i < LANES; i++) {
                store(to_columns ? own[i] + j : tile + i * vectors * LANES, square[i]);
            }
        }
    }
}

static void lay_out(double (*table)[MXB_MOST_COLUMNS], size_t count, size_t steps, const double *const *columns) {
    const size_t whole = steps / LANES * LANES;
    for (size_t k = 0; k < whole; k += LANES) {
        for (size_t column = 0; column < count; column += LANES) {
            vec square[LANES];
            UNROLLED for (size_t i = 0; i < LANES; i++) {
                square[i] = load(columns[column + i] + k);
                __builtin_prefetch(columns[column + i] + k + steps, 0, 2); /* the next block's */
            }
            transpose(square);
            UNROLLED for (size_t i = 0; i < LANES; i++) {
                store(&table[k + i][column], square[i]);
            }
        }
    }
    for (size_t k = whole; k < steps; k++) {
        for (size_t column = 0; column < covered(count); column++) {
            table[k][column] = columns[column][k];
        }
    }
}
