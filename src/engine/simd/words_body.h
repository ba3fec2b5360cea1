/* One group of Philox's words for a whole pack, from an interleaved generator. It is made in four quarters, so that a
 * walk can draw its next words while its moves wait for one another. */

#if LANES == 4

/* With 16 registers, a pack fits only if the words fill 32-bit lanes. One shuffle collects the high halves of the
 * products, but swaps the middle two of every four lanes. The low halves join them a round later, when a second swap
 * has put that right. So words 1 and 3 are always one swap away from words 0 and 2. */
typedef struct {
    ivec word[WORD_VECTORS][4];
} words_under_way;

INLINE ivec swap_middles(ivec words) {
    return (ivec)_mm256_shuffle_epi32((__m256i)words, 0xD8);
}

INLINE ivec swapped_high_halves(ivec words, uint32_t multiplier) {
    const wvec factor = (wvec)(multiplier + (ivec){0});
    return (ivec)_mm256_shuffle_ps((__m256)multiply_low_halves((wvec)words, factor),
                                   (__m256)multiply_low_halves((wvec)words >> 32, factor), 0xDD);
}

INLINE void begin_words(generator *g, uint64_t group, words_under_way *w) {
    const group_share share = enter_group(g, group);
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        w->word[v][0] = g->packed[v][0] ^ (uint32_t)(share.second >> 32);
        w->word[v][1] = (uint32_t)share.second + (ivec){0};
        w->word[v][2] = g->packed[v][1] ^ (uint32_t)share.first;
        w->word[v][3] = swap_middles(g->packed[v][2]);
    }
}

INLINE void take_round_of_words(const generator *g, size_t round, words_under_way *w) {
    UNROLLED for (size_t v = 0; v < WORD_VECTORS; v++) {
        ivec *word = w->word[v];
        const ivec first = word[0];
        const ivec second = word[2];
        word[0] = swapped_high_halves(second, (uint32_t)SECOND_MULTIPLIER) ^ (word[1] ^ (ivec)g->key[round][0]);
        word[2] = swapped_high_halves(first, (uint32_t)FIRST_MULTIPLIER) ^ (word[3] ^ (ivec)g->key[round][1]);
        word[1] = second * (uint32_t)SECOND_MULTIPLIER;
        word[3] = first * (uint32_t)FIRST_MULTIPLIER;
    }
}

INLINE ivec finished_word(const words_under_way *w, size_t v, size_t i) {
    return i % 2 ? swap_middles(w->word[v][i]) : w->word[v][i];
}

#else

typedef struct {
    wvec word[PACK_VECTORS][4];
} words_under_way;

INLINE void begin_words(generator *g, uint64_t group, words_under_way *w) {
    const group_share share = enter_group(g, group);
    UNROLLED for (size_t vector = 0; vector < PACK_VECTORS; vector++) {
        begin_chain(g, share, vector, w->word[vector]);
    }
}

INLINE void take_round_of_words(const generator *g, size_t round, words_under_way *w) {
    UNROLLED for (size_t vector = 0; vector < PACK_VECTORS; vector++) {
        take_round(g, round, w->word[vector]);
    }
}

INLINE ivec finished_word(const words_under_way *w, size_t v, size_t i) {
    return (ivec)join_halves(w->word[2 * v][i], w->word[2 * v + 1][i] << 32);
}

#endif

INLINE void take_quarter(const generator *g, size_t quarter, words_under_way *w) {
    take_round_of_words(g, 2 + 2 * quarter, w);
    take_round_of_words(g, 3 + 2 * quarter, w);
}

INLINE void finish_words(const words_under_way *w, uint32_t words[4][MXB_PACK]) {
    UNROLLED for (size_t at = 0; at < 4 * (size_t)WORD_VECTORS; at++) {
        ((ivec *)words[at % 4])[at / 4] = finished_word(w, at / 4, at % 4);
    }
}

INLINE void draw_words(generator *g, uint64_t group, uint32_t words[4][MXB_PACK]) {
    words_under_way w;
    begin_words(g, group, &w);
    UNROLLED for (size_t quarter = 0; quarter < 4; quarter++) {
        take_quarter(g, quarter, &w);
    }
    finish_words(&w, words);
}

/* Uniform noise is the midpoint of one of 2^32 cells of [-size, size]. Its sign is the word's top bit. */
INLINE vec noise_of(const uint32_t *words, bool signs, double size) {
    if (signs) {
        return (vec)((wvec)splat(-size) ^ widen(words) >> 31 << 63);
    }
    const vec whole = from_middle(words);
    /* Either way there is one rounding. */
    return LANES > 2 ? fused(whole, splat(size * 0x1p-31), splat(size * 0x1p-32)) : (whole + 0.5) * (size * 0x1p-31);
}

INLINE void add_noise_of(uint32_t words[4][MXB_PACK], size_t i, bool signs, double size, double *label) {
    UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += LANES) {
        store(label + lane, load(label + lane) + noise_of(&words[i][lane], signs, size));
    }
}

static void add_noise(const mxb_lane_streams *streams, uint64_t group, size_t groups, bool signs, double size,
                      double (*label)[MXB_PACK]) {
    _Alignas(64) uint32_t words[4][MXB_PACK];
    generator g;
    start_generator(streams, group, true, &g);
    draw_words(&g, group, words);
    for (size_t at = 0; at < groups; at++) {
        words_under_way next;
        keep_in_memory(words);
        begin_words(&g, group + at + 1, &next);
        UNROLLED for (size_t i = 0; i < 4; i++) {
            take_quarter(&g, i, &next);
            add_noise_of(words, i, signs, size, label[4 * at + i]);
        }
        finish_words(&next, words);
    }
}

static void draw_block_of_words(const mxb_lane_streams *streams, uint64_t group, size_t groups,
                                uint32_t (*words)[MXB_PACK]) {
    generator g;
    start_generator(streams, group, true, &g);
    for (size_t i = 0; i < groups; i++) {
        draw_words(&g, group + i, words + 4 * i);
    }
}
