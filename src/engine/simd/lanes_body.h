/* Steps with a run in each lane: no step needs a sum across a vector. */

/* Few states: their features are looked up by permuting a short table. `vectors` of lanes are stepped together. */
INLINE void lane_steps(const mxb_segment *given, const double *table, size_t size, bool few) {
    enum { MOST_VECTORS = 2 };
    const mxb_segment s = *given;
    const size_t vectors = size <= 3 || LANES == 8 ? MOST_VECTORS : 1;
    for (size_t first = 0; first < MXB_PACK; first += vectors * LANES) {
        vec e[MOST_VECTORS][MXB_LANE_STATES];
        vec u[MOST_VECTORS][MXB_LANE_STATES];
        UNROLLED for (size_t at = 0; at < vectors * size; at++) {
            e[at / size][at % size] = load(s.e + at % size * MXB_PACK + first + at / size * LANES);
            u[at / size][at % size] = load(s.u + at % size * MXB_PACK + first + at / size * LANES);
        }
        for (size_t k = 0; k < s.count; k++) {
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                const size_t lane = first + v * LANES;
                const selector which = select_states(&s.state[k][lane]);
                vec feature[MXB_LANE_STATES];
                vec at_e[2] = {{0}};
                vec at_u[2] = {{0}};
                UNROLLED for (size_t j = 0; j < size; j++) {
                    feature[j] = look_up(table + j * MXB_LANE_STATES, which, few);
                    at_e[j % 2] = j < 2 ? feature[j] * e[v][j] : fused(feature[j], e[v][j], at_e[j % 2]);
                    at_u[j % 2] = j < 2 ? feature[j] * u[v][j] : fused(feature[j], u[v][j], at_u[j % 2]);
                }
                const vec pull = splat(s.pull[k]);
                const vec a = pull * (size > 1 ? at_e[0] + at_e[1] : at_e[0]);
                const vec b = fused(pull, size > 1 ? at_u[0] + at_u[1] : at_u[0], s.push[k] * load(&s.label[k][lane]));
                UNROLLED for (size_t j = 0; j < size; j++) {
                    e[v][j] = fused(a, feature[j], e[v][j]);
                    u[v][j] = fused(b, feature[j], u[v][j]);
                }
                for (size_t i = 0; s.gain && i < LANES; i++) {
                    s.gain[k][lane + i][0] = a[i];
                    s.gain[k][lane + i][1] = b[i];
                }
            }
        }
        UNROLLED for (size_t at = 0; at < vectors * size; at++) {
            store(s.e + at % size * MXB_PACK + first + at / size * LANES, e[at / size][at % size]);
            store(s.u + at % size * MXB_PACK + first + at / size * LANES, u[at / size][at % size]);
        }
    }
}

static void step_lanes(const mxb_segment *segment, const double *table, size_t states) {
    switch (segment->frame->size) {
        SMALL_SIZES(SIZE <= 4 && states <= 4 ? lane_steps(segment, table, SIZE, true)
                                             : lane_steps(segment, table, SIZE, false))
    default:
        break;
    }
}

/* waves[i] for i from `first` to 2 harmonics, as mxb_basis numbers them, by repeated rotation. `weight` may be NULL. */
INLINE void make_waves(const double *cosine, const double *sine, size_t harmonics, size_t first, const double *weight,
                       double *waves) {
    vec real[PACK_VECTORS];
    vec imaginary[PACK_VECTORS];
    UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
        real[v] = load(cosine + v * LANES);
        imaginary[v] = load(sine + v * LANES);
        store(waves + v * LANES, splat(weight ? weight[0] : 1));
    }
    for (size_t i = 1 - first; i < 2 * harmonics + 1 - first; i += 2) {
        const vec size = splat(weight ? weight[i] : 1);
        UNROLLED for (size_t v = 0; v < PACK_VECTORS; v++) {
            const vec c = load(cosine + v * LANES);
            const vec s = load(sine + v * LANES);
            store(waves + i * MXB_PACK + v * LANES, size * real[v]);
            store(waves + (i + 1) * MXB_PACK + v * LANES, size * imaginary[v]);
            const vec turned = fused(real[v], c, -(imaginary[v] * s));
            imaginary[v] = fused(imaginary[v], c, real[v] * s);
            real[v] = turned;
        }
    }
}

/* out = weight * a * b, for all lanes. */
INLINE void lane_product(double *out, double weight, const double *a, const double *b) {
    UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += LANES) {
        store(out + lane, b ? weight * load(a + lane) * load(b + lane) : weight * load(a + lane));
    }
}

/* `angles` is [dimension][2][MXB_STEP_BLOCK][MXB_PACK], and `spare` has room for the waves or the monomials. */
static void make_features(const mxb_segment *s, size_t k, const mxb_basis *basis, const double *angles, double *spare,
                          double *features) {
    const size_t plane = (size_t)MXB_STEP_BLOCK * MXB_PACK;
    const double *x = s->x + k * MXB_PACK;
    angles += k * MXB_PACK;
    if (basis->identity) {
        for (size_t i = 0; i < basis->count; i++) {
            lane_product(features + i * MXB_PACK, basis->weight[i], x + i * s->x_stride, NULL);
        }
    } else if (basis->harmonics && basis->dimension == 1) {
        make_waves(angles, angles + plane, basis->harmonics, basis->index[0], basis->weight, features);
    } else if (basis->harmonics) {
        double *second = spare + (2 * basis->harmonics + 1) * MXB_PACK;
        make_waves(angles, angles + plane, basis->harmonics, 0, NULL, spare);
        make_waves(angles + 2 * plane, angles + 3 * plane, basis->harmonics, 0, NULL, second);
        for (size_t i = 0; i < basis->count; i++) {
            lane_product(features + i * MXB_PACK, basis->weight[i], spare + (size_t)basis->index[2 * i] * MXB_PACK,
                         second + (size_t)basis->index[2 * i + 1] * MXB_PACK);
        }
    } else {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            spare[lane] = 1;
        }
        for (size_t i = 0; i < basis->count; i++) {
            if (i > 0) {
                lane_product(spare + i * MXB_PACK, 1, spare + (size_t)basis->parent[i] * MXB_PACK,
                             x + basis->index[i] * s->x_stride);
            }
            lane_product(features + i * MXB_PACK, basis->weight[i], spare + i * MXB_PACK, NULL);
        }
    }
}

/* Applies the last step's gains to two vectors of lanes, evaluates at the next point, and leaves its gains. */
INLINE void basis_pass(const mxb_segment *s, size_t k, size_t first, size_t size, const double *last,
                       const double *next, double gains[3][MXB_PACK], bool averaged) {
    vec gain[3][2];
    vec at_e[2] = {{0}};
    vec at_u[2] = {{0}};
    UNROLLED for (size_t at = 0; at < 6; at++) {
        gain[at / 2][at % 2] = load(gains[at / 2] + first + at % 2 * LANES);
    }
    for (size_t row = first; row < size * MXB_PACK; row += MXB_PACK) {
        UNROLLED for (size_t v = 0; v < 2; v++) {
            const size_t at = row + v * LANES;
            const vec feature = load(last + at);
            const vec new_e = fused(gain[0][v], feature, load(s->e + at));
            const vec new_u = fused(gain[1][v], feature, load(s->u + at));
            at_e[v] = fused(new_e, load(next + at), at_e[v]);
            at_u[v] = fused(new_u, load(next + at), at_u[v]);
            store(s->e + at, new_e);
            store(s->u + at, new_u);
            if (averaged) {
                store(s->sum + at, fused(gain[2][v], feature, load(s->sum + at)));
            }
        }
    }
    UNROLLED for (size_t v = 0; v < 2; v++) {
        const size_t lane = first + v * LANES;
        const vec a = s->pull[k] * at_e[v];
        const vec b = fused(splat(s->pull[k]), at_u[v], s->push[k] * load(&s->label[k][lane]));
        store(gains[0] + lane, a);
        store(gains[1] + lane, b);
        if (averaged) {
            store(gains[2] + lane, s->later[k] * fused(load(s->e_factor + lane), a, b));
        }
    }
}

static void step_basis(const mxb_segment *segment, const mxb_basis *basis, double *work) {
    const mxb_segment s = *segment;
    const size_t plane = (size_t)MXB_STEP_BLOCK * MXB_PACK;
    const size_t length = basis->count * MXB_PACK;
    double *angles = work + 2 * length;
    double *spare = angles + (basis->harmonics ? 2 * basis->dimension * plane : 0);
    for (size_t j = 0; basis->harmonics && j < basis->dimension; j++) {
        for (size_t at = 0; at < s.count * MXB_PACK; at += LANES) {
            store(angles + 2 * j * plane + at, basis->frequency * load(s.x + j * s.x_stride + at));
        }
        mxb_vsincospi(angles + 2 * j * plane, angles + (2 * j + 1) * plane, s.count * MXB_PACK);
    }
    double gains[3][MXB_PACK] = {{0}};
    for (size_t k = 0; k <= s.count; k++) { /* the first pass applies nothing, and the last evaluates in vain */
        const size_t now = MXB_MIN(k, s.count - 1);
        const double *last = work + (k ? k - 1 : 0) % 2 * length;
        double *next = work + now % 2 * length;
        if (k < s.count) {
            make_features(&s, k, basis, angles, spare, next);
        }
        for (size_t first = 0; first < MXB_PACK; first += 2 * (size_t)LANES) {
            if (s.sum) {
                basis_pass(&s, now, first, basis->count, last, next, gains, true);
            } else {
                basis_pass(&s, now, first, basis->count, last, next, gains, false);
            }
        }
    }
}
