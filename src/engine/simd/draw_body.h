/* Random123's Philox4x32-10 with a key in each lane. All instruction sets give the same bits.
 *
 * Each 32-bit word has a 64-bit lane to itself. The multiplier reads only the low half, so the high one is left to
 * fill with rubbish, and no round needs a shuffle. */

enum { ROUNDS = 10, WORD_LANES = 2 * LANES, WORD_VECTORS = MXB_PACK / WORD_LANES };
enum { CHAINS = LANES == 4 ? 4 : 2 }; /* vectors that are worked on together, to hide the multiplier's latency */

static const uint64_t FIRST_MULTIPLIER = 0xD2511F53;
static const uint64_t SECOND_MULTIPLIER = 0xCD9E8D57;

/* Each product of the first two rounds depends on the lane or on the group, but not on both. `lane` has the lanes'
 * share of the last three words after those rounds. It lasts for as long as the group's high half does. */
typedef struct {
    wvec key[ROUNDS][2];
    wvec lane[PACK_VECTORS][3];
    ivec packed[WORD_VECTORS][3]; /* the same in 32-bit lanes, for words_body.h */
    const mxb_lane_streams *streams;
    bool interleaved; /* even lanes go through one chain, and odd lanes through the other */
} generator;

static void place_lanes(generator *g, uint64_t group) {
    uint32_t counter[4];
    mxb_stream_counter(&g->streams->stream, group, counter);
    UNROLLED for (size_t vector = 0; vector < PACK_VECTORS; vector++) {
        const mxb_key *key = g->streams->key + (g->interleaved ? vector / 2 * 2 * LANES + vector % 2 : vector * LANES);
        wvec run;
        UNROLLED for (size_t i = 0; i < LANES; i++) {
            run[i] = key[g->interleaved ? 2 * i : i];
        }
        const wvec second = multiply_low_halves(run, SECOND_MULTIPLIER + (wvec){0});
        const wvec first = multiply_low_halves(second >> 32 ^ (run >> 32 << 8 | counter[1]) ^ g->key[0][0],
                                               FIRST_MULTIPLIER + (wvec){0});
        g->lane[vector][0] = second ^ g->key[1][0];
        g->lane[vector][1] = first >> 32 ^ g->key[1][1];
        g->lane[vector][2] = first;
    }
    for (size_t at = 0; LANES == 4 && g->interleaved && at < 3 * (size_t)WORD_VECTORS; at++) {
        g->packed[at / 3][at % 3] =
            (ivec)join_halves(g->lane[at / 3 * 2][at % 3], g->lane[at / 3 * 2 + 1][at % 3] << 32);
    }
}

INLINE void start_generator(const mxb_lane_streams *streams, uint64_t group, bool interleaved, generator *g) {
    uint32_t key[2] = {(uint32_t)streams->stream.seed, (uint32_t)(streams->stream.seed >> 32)};
    for (int round = 0; round < ROUNDS; round++, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
        g->key[round][0] = (wvec)(key[0] + (ivec){0});
        g->key[round][1] = (wvec)(key[1] + (ivec){0});
    }
    g->streams = streams;
    g->interleaved = interleaved;
    place_lanes(g, group);
}

/* The group's share of the words after two rounds. Groups must come in order. */
typedef struct {
    uint64_t first, second;
} group_share;

INLINE group_share enter_group(generator *g, uint64_t group) {
    if (__builtin_expect((uint32_t)group == 0 && group > 0, 0)) {
        place_lanes(g, group);
    }
    const uint64_t first = FIRST_MULTIPLIER * (uint32_t)group;
    return (group_share){first,
                         SECOND_MULTIPLIER * (uint32_t)(first >> 32 ^ g->streams->stream.index ^ g->key[0][1][0])};
}

INLINE void begin_chain(const generator *g, group_share share, size_t vector, wvec word[4]) {
    word[0] = g->lane[vector][0] ^ share.second >> 32;
    word[1] = share.second + (wvec){0};
    word[2] = g->lane[vector][1] ^ share.first;
    word[3] = g->lane[vector][2];
}

INLINE void take_round(const generator *g, size_t round, wvec word[4]) {
    const wvec first = multiply_low_halves(word[0], FIRST_MULTIPLIER + (wvec){0});
    const wvec second = multiply_low_halves(word[2], SECOND_MULTIPLIER + (wvec){0});
    word[0] = second >> 32 ^ (word[1] ^ g->key[round][0]);
    word[2] = first >> 32 ^ (word[3] ^ g->key[round][1]);
    word[1] = second;
    word[3] = first;
}

INLINE void generate(generator *g, uint64_t group, size_t vector, wvec word[CHAINS][4]) {
    const group_share share = enter_group(g, group);
    UNROLLED for (size_t c = 0; c < CHAINS; c++) {
        begin_chain(g, share, vector + c, word[c]);
    }
    UNROLLED for (size_t round = 2; round < ROUNDS; round++) {
        UNROLLED for (size_t c = 0; c < CHAINS; c++) {
            take_round(g, round, word[c]);
        }
    }
}

/* Runs the statements that follow for each group `at` and each vector's first `lane`, with its four words in `w`. */
#define FOR_EACH_DRAW(...)                                                                                             \
    generator g;                                                                                                       \
    start_generator(streams, group, false, &g);                                                                        \
    for (size_t at = 0; at < groups; at++) {                                                                           \
        for (size_t vector = 0; vector < PACK_VECTORS; vector += CHAINS) {                                             \
            wvec word[CHAINS][4];                                                                                      \
            generate(&g, group + at, vector, word);                                                                    \
            UNROLLED for (size_t c = 0; c < CHAINS; c++) {                                                             \
                const size_t lane = (vector + c) * LANES;                                                              \
                const wvec *w = word[c];                                                                               \
                __VA_ARGS__                                                                                            \
            }                                                                                                          \
        }                                                                                                              \
    }

/* As mxb_uniform_of. */
INLINE vec uniform_of(wvec high, wvec low) {
    return (vec)(UINT64_C(0x3FF) << 52 | high << 32 >> 12 | low << 32 >> 44) - (1 - 0x1p-53);
}

static void draw_uniform(const mxb_lane_streams *streams, uint64_t group, size_t groups, double *first, double *second,
                         size_t step) {
    FOR_EACH_DRAW(store(first + at * step + lane, uniform_of(w[0], w[1]));
                  store(second + at * step + lane, uniform_of(w[2], w[3]));)
}

static void polar_to_normal(size_t pairs, const double *logarithm, const double *cosine, const double *sine,
                            double deviation, double *out) {
    for (size_t at = 0; at < pairs * MXB_PACK; at += LANES) {
        const vec radius = root(-2 * load(logarithm + at)) * deviation;
        double *even = out + at + at / MXB_PACK * MXB_PACK;
        store(even, radius * load(cosine + at));
        store(even + MXB_PACK, radius * load(sine + at));
    }
}
