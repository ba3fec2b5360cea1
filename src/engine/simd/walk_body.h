/* A finite chain's walk, for all the runs of a pack. */

/* Step k for each lane by itself, for when some word ties with its cell's cut. */
static __attribute__((noinline)) void move_one_by_one(const mxb_sample_source *source, size_t k,
                                                      const uint32_t *words) {
    const uint32_t *previous = k > source->used ? source->state[k - 1] : source->current;
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        source->state[k][lane] = mxb_alias_pick(&source->problem->chain->next, previous[lane], words[lane],
                                                (mxb_tie){source->seed, source->key[lane], source->first + k});
    }
}

/* The move with whole cells. Returns false if some word ties. */
INLINE bool move_exactly(const mxb_alias_cell *cells, unsigned bits, const ivec *words, ivec *state) {
    ivec at[WORD_VECTORS];
    ivec tied = {0};
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        at[v] = state[v] << bits | words[v] >> (32 - bits);
    }
    keep_in_memory(at);
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        const wvec even = (wvec)gather(cells, (const uint32_t *)&at[v], 2);
        const wvec odd = (wvec)gather(cells, (const uint32_t *)&at[v] + 1, 2);
        const ivec cut = (ivec)join_halves(even, odd << 32);
        const ivec choices = (ivec)join_halves(even >> 32, odd);
        const ivec beyond = (ivec)((signed_ivec)(cut - words[v]) >> 31); /* in one cell, so this cannot wrap */
        tied |= (ivec)(words[v] == cut);
        state[v] = (choices >> 16 & beyond) | (choices & 0xFFFF & ~beyond);
    }
    return !any_set(tied);
}

/* `few` has the same labels if there are at most 8 states, and is NULL if not. */
INLINE void look_up_labels(const double *table, const few_labels *few, const uint32_t *state, double *label) {
    if (few) {
        look_up_few_labels(few, state, label);
        return;
    }
    UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += LANES) {
        store(label + lane, gather(table, state + lane, 1));
    }
}

/* If `noisy`, the labels hold their noise already. */
INLINE void finish_labels(const double *table, const few_labels *few, const uint32_t *state, bool noisy,
                          double *label) {
    _Alignas(64) double clean[MXB_PACK];
    look_up_labels(table, few, state, noisy ? clean : label);
    UNROLLED for (size_t lane = 0; noisy && lane < MXB_PACK; lane += LANES) {
        store(label + lane, load(clean + lane) + load(label + lane));
    }
}

/* Step k of all the runs, from `state`. */
INLINE void move_pack(const mxb_sample_source *source, const mxb_alias *alias, const brief_table *brief,
                      unsigned brief_bits, size_t k, const uint32_t *words, ivec *state, ivec *stored) {
    const bool decided = brief_bits ? move_briefly(brief, brief_bits, (const ivec *)words, state)
                                    : move_exactly(alias->cell, alias->bits, (const ivec *)words, state);
    if (__builtin_expect(!decided, 0)) {
        move_one_by_one(source, k, words);
    }
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        stored[v] = state[v] = decided ? state[v] : stored[v];
    }
}

/* Uniform noise whose words are drawn a group ahead, as the walk's own are. */
typedef struct {
    _Alignas(64) uint32_t words[4][MXB_PACK];
    generator g;
} noise_ahead;

INLINE void store_noise(const uint32_t *words, double size, double *label) {
    UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += LANES) {
        store(label + lane, noise_of(words + lane, false, size));
    }
}

/* With `brief_bits` of 0 it takes whole cells. With 2 there are at most 8 states. Labels are found a step behind, and
 * if `noisy` their noise is drawn too, to fill the time that a move waits for the last. */
INLINE void walk_with(mxb_sample_source *source, size_t from, size_t to, unsigned brief_bits, bool noisy) {
    const mxb_lane_streams streams = {{source->seed, 0, MXB_DRAW_MOVE, 0}, source->key};
    const mxb_alias alias = source->problem->chain->next;
    const uint64_t first_group = source->first / 4;
    const double *labels = source->state_label;
    uint32_t(*states)[MXB_PACK] = source->state;
    double(*label)[MXB_PACK] = source->label;
    _Alignas(64) uint32_t words[4][MXB_PACK];
    ivec state[WORD_VECTORS];
    memcpy(state, source->current, sizeof state);
    brief_table brief;
    if (brief_bits) {
        load_brief(alias.brief, &brief);
    }
    few_labels own_labels;
    const few_labels *few = brief_bits == 2 ? load_few_labels(labels, &own_labels) : NULL;
    generator g;
    start_generator(&streams, first_group + from / 4, true, &g);
    draw_words(&g, first_group + from / 4, words);
    const mxb_lane_streams noise_streams = {{source->seed, 0, MXB_DRAW_NOISE, 0}, source->key};
    const double noise_size = source->problem->samples.noise.size;
    const size_t first_label = source->used;
    noise_ahead noise;
    if (noisy) {
        start_generator(&noise_streams, first_group + from / 4, true, &noise.g);
        draw_words(&noise.g, first_group + from / 4, noise.words);
    }
    for (size_t group = from / 4; 4 * group < to; group++) {
        words_under_way next;
        words_under_way next_noise;
        begin_words(&g, first_group + group + 1, &next);
        if (noisy) {
            keep_in_memory(noise.words);
            begin_words(&noise.g, first_group + group + 1, &next_noise);
        }
        UNROLLED for (size_t i = 0; i < 4; i++) {
            const size_t k = 4 * group + i;
            if (noisy) {
                store_noise(noise.words[i], noise_size, label[k]);
                take_quarter(&g, i, &next_noise); /* the rounds' keys come from the seed alone */
            }
            if (__builtin_expect(k >= from && k < to, 1)) {
                move_pack(source, &alias, &brief, brief_bits, k, words[i], state, (ivec *)states[k]);
                if (k > first_label) {
                    finish_labels(labels, few, states[k - 1], noisy, label[k - 1]);
                }
            }
            take_quarter(&g, i, &next);
        }
        finish_words(&next, words);
        if (noisy) {
            finish_words(&next_noise, noise.words);
        }
    }
    finish_labels(labels, few, states[to - 1], noisy, label[to - 1]);
    memcpy(source->current, states[to - 1], sizeof source->current);
}

INLINE void walk_by_table(mxb_sample_source *source, size_t from, size_t to, bool noisy) {
    const mxb_alias *next = &source->problem->chain->next;
    if (!next->brief || LANES == 2) {
        walk_with(source, from, to, 0, noisy);
    } else if (next->bits == 2) {
        walk_with(source, from, to, 2, noisy);
    } else {
        walk_with(source, from, to, 1, noisy);
    }
}

/* Two generators at once need 32 registers. */
static bool walk(mxb_sample_source *source, size_t from, size_t to) {
    if (from == to) {
        return false;
    }
    const mxb_noise *noise = &source->problem->samples.noise;
    if (!source->noiseless && noise->type == MXB_UNIFORM_NOISE && noise->size != 0 && REGISTERS == 32) {
        walk_by_table(source, from, to, true);
        return true;
    }
    walk_by_table(source, from, to, false);
    return false;
}

/* ---- Where a sample is a move ---- */

/* `tie` is the position of the further bits, should they be needed. */
static __attribute__((noinline)) void pick_one_by_one(const mxb_sample_source *source, const mxb_alias *alias,
                                                      const uint32_t *words, uint64_t tie, uint32_t *state) {
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        state[lane] = mxb_alias_pick(alias, state[lane], words[lane], (mxb_tie){source->seed, source->key[lane], tie});
    }
}

/* Moves `state` on, and stores it in `after`. */
INLINE void pick_all(const mxb_sample_source *source, const mxb_alias *alias, const uint32_t *words, uint64_t tie,
                     ivec *state, uint32_t *after) {
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        ((ivec *)after)[v] = state[v];
    }
    const bool decided = move_exactly(alias->cell, alias->bits, (const ivec *)words, state);
    if (__builtin_expect(!decided, 0)) {
        pick_one_by_one(source, alias, words, tie, after);
    }
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        ((ivec *)after)[v] = state[v] = decided ? state[v] : ((ivec *)after)[v];
    }
}

INLINE void look_up_rewards(const mxb_sample_source *source, const double *by_move, uint32_t states, size_t k) {
    uint32_t move[MXB_PACK];
    for (size_t lane = 0; by_move && lane < MXB_PACK; lane++) {
        move[lane] = source->state[k][lane] * states + source->next[k][lane];
    }
    look_up_labels(by_move ? by_move : source->state_label, NULL, by_move ? move : source->state[k], source->label[k]);
}

/* Words are drawn a group ahead, and rewards are found a step behind, to fill the time that a move waits for the last.
 */
static void walk_moves(mxb_sample_source *given, size_t from, size_t to) {
    const mxb_sample_source source = *given;
    const mxb_move_form form = *source.problem->samples.moves;
    const uint32_t states = (uint32_t)source.problem->chain->states;
    const bool apart = mxb_moves_lie_apart(&form);
    const uint64_t first_group = source.first / 4;
    const mxb_lane_streams within = {{source.seed, 0, MXB_DRAW_MOVE, 1}, given->key};
    const mxb_lane_streams between = {{source.seed, 0, MXB_DRAW_MOVE, 2}, given->key};
    _Alignas(64) uint32_t words[4][MXB_PACK];
    _Alignas(64) uint32_t words_between[MXB_STEP_BLOCK][MXB_PACK];
    generator g;
    if (apart) {
        start_generator(&between, first_group + from / 4, true, &g);
    }
    for (size_t group = from / 4; apart && 4 * group < to; group++) {
        draw_words(&g, first_group + group, words_between + 4 * group);
    }
    start_generator(&within, first_group + from / 4, true, &g);
    draw_words(&g, first_group + from / 4, words);
    ivec state[WORD_VECTORS];
    memcpy(state, source.current, sizeof state);
    for (size_t group = from / 4; 4 * group < to; group++) {
        words_under_way next;
        begin_words(&g, first_group + group + 1, &next);
        UNROLLED for (size_t i = 0; i < 4; i++) {
            const size_t k = 4 * group + i;
            const uint64_t position = source.first + k;
            if (__builtin_expect(k >= from && k < to, 1)) {
                if (apart && position > 0) {
                    pick_all(given, &form.between.alias, words_between[k], 2 * position, state, source.state[k]);
                }
                UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
                    ((ivec *)source.state[k])[v] = state[v];
                }
                pick_all(given, &form.within.alias, words[i], 2 * position + 1, state, source.next[k]);
                if (k > from) {
                    look_up_rewards(&source, form.reward, states, k - 1);
                }
            }
            take_quarter(&g, i, &next);
        }
        finish_words(&next, words);
    }
    look_up_rewards(&source, form.reward, states, to - 1);
    memcpy(given->current, source.next[to - 1], sizeof given->current);
}
