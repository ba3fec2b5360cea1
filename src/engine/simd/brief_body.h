/* A move of all the runs of a pack by an alias table that fits in registers. It looks at the top 16 bits of each word,
 * and returns false if those cannot decide. */

#if LANES == 8

typedef struct {
    __m512i half[2];
} brief_table;

INLINE void load_brief(const mxb_brief_alias *brief, brief_table *table) {
    _Alignas(64) uint32_t cells[MXB_SHORT_ALIAS];
    for (size_t i = 0; i < MXB_SHORT_ALIAS; i++) {
        cells[i] = (uint32_t)brief->cut[1][i] << 24 | (uint32_t)brief->cut[0][i] << 16 | brief->choices[i];
    }
    memcpy(table, cells, sizeof cells);
}

INLINE bool move_briefly(const brief_table *table, unsigned bits, const ivec *words, ivec *state) {
    const ivec at = *state << bits | *words >> (32 - bits);
    const ivec cell = (ivec)_mm512_permutex2var_epi32(table->half[0], (__m512i)at, table->half[1]);
    const signed_ivec word = (signed_ivec)(*words >> 16);
    const signed_ivec cut = (signed_ivec)(cell >> 16);
    const ivec beyond = (ivec)((cut - word) >> 31);
    *state = ((cell >> 4 & beyond) | (cell & ~beyond)) & 15;
    return _mm512_cmpeq_epi32_mask((__m512i)word, (__m512i)cut) == 0;
}

typedef vec few_labels;

INLINE const few_labels *load_few_labels(const double *labels, few_labels *few) {
    *few = load(labels);
    return few;
}

INLINE void look_up_few_labels(const few_labels *few, const uint32_t *state, double *label) {
    UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += LANES) {
        store(label + lane, look_up((const double *)few, select_states(state + lane), false));
    }
}

#elif LANES == 4

/* Byte shuffles are far faster than permutations of a whole vector. So each run has 16 bits of one vector. */
typedef uint16_t shorts __attribute__((vector_size(32)));
typedef mxb_brief_alias brief_table;

INLINE void load_brief(const mxb_brief_alias *brief, brief_table *table) {
    *table = *brief;
}

/* A shuffle picks from 16 bytes, and gives 0 where its index has the top bit. */
INLINE shorts look_up_bytes(const uint8_t *table, shorts at) {
    const __m256i first = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    const __m256i second = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table + 1));
    return (shorts)(_mm256_shuffle_epi8(first, (__m256i)(at + 0x8070)) |
                    _mm256_shuffle_epi8(second, (__m256i)(at + 0x80F0)));
}

INLINE bool move_briefly(const brief_table *table, unsigned bits, const ivec *words, ivec *state) {
    const shorts word = (shorts)_mm256_blend_epi16((__m256i)(words[0] >> 16), (__m256i)words[1], 0xAA);
    const shorts at = (shorts)((state[0] | state[1] << 16) << bits) | word >> (16 - bits);
    const shorts cut = look_up_bytes(table->cut[0], at) | look_up_bytes(table->cut[1], at) << 8;
    const shorts choices = look_up_bytes(table->choices, at);
    const __m256i beyond = _mm256_cmpgt_epi16((__m256i)(word - cut), _mm256_setzero_si256());
    const ivec next = (ivec)_mm256_blendv_epi8((__m256i)(choices & 15), (__m256i)(choices >> 4), beyond);
    state[0] = next & 15;
    state[1] = next >> 16;
    return !any_set((ivec)(word == cut));
}

/* Only 32-bit words can be permuted across a whole vector, so the halves of the labels are looked up apart. */
typedef struct {
    ivec low, high;
} few_labels;

INLINE const few_labels *load_few_labels(const double *labels, few_labels *few) {
    for (size_t i = 0; i < MXB_LANE_STATES; i++) {
        few->low[i] = (uint32_t)mxb_bits_of(labels[i]);
        few->high[i] = (uint32_t)(mxb_bits_of(labels[i]) >> 32);
    }
    return few;
}

INLINE void look_up_few_labels(const few_labels *few, const uint32_t *state, double *label) {
    UNROLLED for (size_t lane = 0; lane < MXB_PACK; lane += 2 * (size_t)LANES) {
        const __m256i which = _mm256_permute4x64_epi64(_mm256_loadu_si256((const __m256i *)(state + lane)), 0xD8);
        const __m256i low = _mm256_permutevar8x32_epi32((__m256i)few->low, which);
        const __m256i high = _mm256_permutevar8x32_epi32((__m256i)few->high, which);
        store(label + lane, (vec)_mm256_unpacklo_epi32(low, high));
        store(label + lane + LANES, (vec)_mm256_unpackhi_epi32(low, high));
    }
}

#else /* there is no such move */

typedef char brief_table, few_labels;

#define load_few_labels(labels, few) (few)
#define look_up_few_labels(few, state, label) (void)(few)
#define load_brief(brief, table) (void)(table)
#define move_briefly(table, bits, words, state) ((void)(table), false)

#endif
