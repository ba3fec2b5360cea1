/* Every instruction set draws what Random123 does, and runs each engine as the portable one does. */
#include "support.h"

#include "batch/plan.h"
#include "engine/isa.h"
#include "moments/recursion.h"

extern const mxb_isa mxb_isa_emulated;
extern const mxb_recursion_type mxb_recursion_emulated, mxb_joint_emulated;

static size_t list_sets(const mxb_isa *sets[4]) {
    static const char *const names[] = {"portable", "avx2", "avx512"};
    size_t count = 0;
    for (size_t i = 0; i < MXB_COUNT(names); i++) {
        mxb_error error;
        count += mxb_isa_find(names[i], &sets[count], &error) == MXB_OK;
    }
    sets[count] = &mxb_isa_emulated;
    return count + 1;
}

static void vector_draws_are_random123s(void **state UNUSED) {
    const mxb_isa *sets[4];
    const uint64_t group = (UINT64_C(1) << 32) - 1;
    for (size_t set = list_sets(sets); set-- > 0;) {
        mxb_stream stream = {UINT64_C(0x123456789ABCDEF), 0, MXB_DRAW_NOISE, 7};
        mxb_key keys[MXB_PACK];
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            keys[lane] = (UINT64_C(5) << 32) + 32 + lane * UINT64_C(0x345678901);
        }
        const mxb_lane_streams streams = {stream, keys};
        double noise[8][MXB_PACK] = {{0}};
        double signs[8][MXB_PACK] = {{0}};
        double uniform[4][MXB_PACK];
        sets[set]->add_noise(&streams, group, 2, false, 1, noise);
        sets[set]->add_noise(&streams, group, 2, true, 3, signs);
        sets[set]->draw_uniform(&streams, group, 2, uniform[0], uniform[1], 2 * (size_t)MXB_PACK);
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            stream.run = keys[lane];
            for (size_t i = 0; i < 8; i++) {
                uint32_t expected[4];
                mxb_stream_words(&stream, group + i / 4, expected);
                assert_close(noise[i][lane], (expected[i % 4] + 0.5) * 0x1p-31 - 1, 0);
                assert_close(signs[i][lane], expected[i % 4] >> 31 ? 3 : -3, 0);
                assert_close(uniform[i / 2][lane], mxb_stream_uniform(&stream, 2 * group + i / 2), 0);
            }
        }
    }
}

#define MODEL "data: {y: sin(5 * x), noise: {type: uniform, size: 1}}\nlearner: {lambda: 0.05, theta: 0.8}\n"

static void prepare(const char *text, const char *engine, mxb_study **study, mxb_plan *plan) {
    mxb_error error;
    const mxb_options options = {.engine = engine};
    assert_ok(mxb_study_parse(text, study, &error));
    assert_ok(mxb_plan_open(*study, (*study)->root, &options, plan, &error));
    assert_ok(mxb_plan_prepare(plan, &options, &(mxb_monitor){.threads = 1}, &error));
}

/* It crosses the step at which the number of a group of words outgrows 32 bits, and is long enough for short cells to
 * tie. Now and then a lane is cloned from itself, so that the rest of a block is drawn again from within a group. */
static void compare_walks(const char *text) {
    MXB_STUDY(study);
    MXB_PLAN(plan);
    const mxb_isa *sets[4];
    prepare(text, NULL, &study, &plan);
    const mxb_problem *problem = &plan.cases.item[0].problem;
    for (size_t set = list_sets(sets); set-- > 0;) {
        mxb_error error;
        mxb_sample_source source;
        mxb_samples samples;
        uint32_t state[MXB_PACK] = {0};
        assert_ok(mxb_source_open(&plan.cases.arena, problem, sets[set], 9, &source, &error));
        mxb_source_begin(&source, 32);
        source.first = (UINT64_C(1) << 34) - 2 * source.block;
        for (size_t steps = 0; steps < 30000; steps += samples.count) {
            assert_ok(mxb_source_next(&source, 51, UINT64_MAX, &samples, &error));
            for (size_t at = 0; at < samples.count * MXB_PACK; at++) {
                const size_t lane = at % MXB_PACK;
                const uint64_t step = samples.t - 1 + at / MXB_PACK;
                uint32_t words[4];
                mxb_stream_words(&(mxb_stream){9, 32 + lane, MXB_DRAW_MOVE, 0}, step / 4, words);
                state[lane] =
                    mxb_alias_pick(&problem->chain->next, state[lane], words[step % 4], (mxb_tie){9, 32 + lane, step});
                assert_int_equal(samples.state[at / MXB_PACK][lane], state[lane]);
                mxb_stream_words(&(mxb_stream){9, 32 + lane, MXB_DRAW_NOISE, 0}, step / 4, words);
                const double noise = problem->samples.noise.size * ((words[step % 4] + 0.5) * 0x1p-31 - 1);
                assert_close(samples.label[at / MXB_PACK][lane], problem->samples.state_label[state[lane]] + noise, 0);
            }
            if (steps % 3 == 0) {
                mxb_source_clone(&source, 0, &source, 0, 32);
            }
        }
    }
}

#define WALK "runs: 16\nsteps: 9\nlearner: {lambda: 1, theta: 1}\nkernel: {type: laplace}\n"
#define QUIET WALK "data: {y: sin(5 * x) + 2}\n"
#define NOISY WALK "data: {y: sin(5 * x) + 2, noise: {type: uniform, size: 0.5}}\n"

static void vector_walks_are_those_of_the_alias_tables(void **state UNUSED) {
    compare_walks(QUIET "chain: {type: cycle, states: 7, lazy: 0.3}");
    compare_walks(QUIET "chain: {type: cycle, states: 13, forward: 0.3}");
    compare_walks(QUIET "chain: {type: cycle, states: 50, lazy: 0.3}");
    compare_walks(QUIET "chain: {type: sticky, states: 37}");
    compare_walks(NOISY "chain: {type: cycle, states: 7, lazy: 0.3}");
    compare_walks(NOISY "chain: {type: cycle, states: 13, forward: 0.3}");
    compare_walks(NOISY "chain: {type: sticky, states: 37}");
}

enum { TIMES = 4, CELLS = MXB_ERROR_KINDS * TIMES };

/* The cases from `first`, as one cohort. */
static void run_together(mxb_plan *plan, const mxb_isa *isa, size_t first, size_t count, mxb_lanes (*cells)[CELLS]) {
    MXB_SCRATCH(arena);
    mxb_error error;
    mxb_cohort_paths cohort = {count};
    mxb_pack_job job = {.pack = 5, .lanes = MXB_PACK};
    for (size_t i = 0; i < count; i++) {
        job.cells[i] = cells[first + i];
        assert_ok(mxb_paths_new(&arena, plan->engine[first], isa, &plan->cases.item[first + i].problem, 3,
                                &cohort.member[i], &error));
    }
    assert_ok(mxb_cohort_paths_join(&arena, &cohort, &error));
    assert_ok(mxb_paths_run(&cohort, &job, &error));
}

static void compare_cells(const mxb_plan *plan, mxb_lanes (*found)[CELLS], mxb_lanes (*expected)[CELLS],
                          double tolerance) {
    for (size_t c = 0; c < plan->cases.count; c++) {
        const mxb_problem *problem = &plan->cases.item[c].problem;
        for (size_t at = 0; at < problem->errors.count * TIMES * MXB_PACK; at++) {
            if (problem->measured[problem->errors.kind[at / MXB_PACK / TIMES]]) {
                const mxb_wide ratio = mxb_wide_div(mxb_lane(&found[c][at / MXB_PACK], at % MXB_PACK),
                                                    mxb_lane(&expected[c][at / MXB_PACK], at % MXB_PACK));
                assert_close(mxb_wide_value(ratio), 1, tolerance);
            }
        }
    }
}

/* Five cases fill no whole number of vectors. In a cohort each has the bits that it has alone, but for BLAS. */
static void compare_sets_with(const char *engine, const char *sections, const char *settings) {
    enum { CASES = 5 };
    static mxb_lanes portable[CASES][CELLS];
    static mxb_lanes alone[CASES][CELLS];
    static mxb_lanes together[CASES][CELLS];
    MXB_STUDY(study);
    MXB_PLAN(plan);
    MXB_TEXT(text);
    const mxb_isa *sets[4];
    mxb_putf(&text, "runs: 16\nsteps: 1500\ntimes: [2, 7, 300]\nexact: false\n%s\n%s}\n", sections, settings);
    prepare(text.data, engine, &study, &plan);
    assert_int_equal(plan.cohort[0]->count, CASES);
    for (size_t set = 0, count = list_sets(sets); set < count; set++) {
        for (size_t c = 0; c < CASES; c++) {
            run_together(&plan, sets[set], c, 1, set ? alone : portable);
        }
        run_together(&plan, sets[set], 0, CASES, together);
        compare_cells(&plan, set ? alone : together, portable, 1e-9);
        compare_cells(&plan, together, set ? alone : portable, plan.engine[0]->couples ? 1e-9 : 0);
    }
}

#define THETAS "sweep: {learner.theta: [0.3, 0.55, 0.7, 0.8, 1]"

static void compare_sets(const char *engine, const char *sections) {
    compare_sets_with(engine, sections, THETAS);
    compare_sets_with(engine, sections, THETAS ", learner.average: [tail]");
    compare_sets_with(engine, sections, "errors: [sampling]\n" THETAS);
    compare_sets_with(engine, sections, "errors: [initial]\n" THETAS);
}

static void engines_agree_across_instruction_sets(void **state UNUSED) {
    compare_sets("lanes", MODEL "kernel: {type: laplace}\nchain: {type: cycle, states: 3, lazy: 0.3}");
    compare_sets("lanes", MODEL "kernel: {type: laplace}\nchain: {type: cycle, states: 7, lazy: 0.3}");
    compare_sets("simd", MODEL "kernel: {type: laplace}\nchain: {type: cycle, states: 7, lazy: 0.3}");
    compare_sets("simd", MODEL "kernel: {type: laplace}\nchain: {type: sticky, states: 37}");
    compare_sets("simd", MODEL "kernel: {type: laplace}\nchain: {type: sticky, states: 330}");
    compare_sets("blas", MODEL "kernel: {type: laplace}\nchain: {type: sticky, states: 70, stay: 0.7}");
    compare_sets("features", MODEL "kernel: {type: gaussian, length: 0.2}\nchain: {type: sticky, states: 50}");
    compare_sets("basis", MODEL "kernel: {type: gaussian, length: 0.3}\nchain: {type: circle, step: 0.2}");
    compare_sets("basis", MODEL "kernel: {type: polynomial}\nchain: {type: sticky, dimension: 1, stay: 0.5}");
    compare_sets("quadratic",
                 "learner: {theta: 0.8}\nchain: {type: two_state, flip: 0.3}\nquadratic: {B: [[1, 0], [0, 2]],\n"
                 "  A: [[[1, 0.5], [0, 0.2]], [[0.1, 0], [0.3, 1]]]}");
}

enum { STATES = 2, SIZE = 11, STRIDE = 16, STEPS = 6 };

/* Adds each path's share of the mean and the mean squares of v after the last step. */
static void add_paths(const mxb_moment_system *s, const double chance[STATES][STATES], double g, double *mean,
                      double *squares) {
    for (unsigned path = 0; path < 1U << STEPS; path++) {
        double v[SIZE];
        double weight = s->first_law[path & 1];
        memcpy(v, s->first_error, sizeof v);
        for (size_t k = 0; k < STEPS; k++) {
            const size_t z = path >> k & 1;
            double image[SIZE] = {0};
            weight *= k ? chance[path >> (k - 1) & 1][z] : 1;
            for (size_t at = 0; at < (size_t)SIZE * SIZE; at++) {
                const size_t i = at / SIZE;
                const size_t j = at % SIZE;
                image[i] +=
                    v[j] * (s->matrices ? s->matrices->columns[(z * SIZE + j) * STRIDE + i]
                                        : s->rows[z * SIZE + i] * s->rows[z * SIZE + j] + (i == j) * s->shrinkage);
            }
            for (size_t i = 0; i < SIZE; i++) {
                v[i] -= g * (image[i] + s->gradients[z * SIZE + i]);
            }
        }
        for (size_t i = 0; i < SIZE; i++) {
            mean[i] += weight * v[i];
            squares[i] += weight * v[i] * v[i];
        }
    }
}

static void compare_with_paths(const mxb_recursion_type *type, const mxb_moment_system *system,
                               const double chance[STATES][STATES]) {
    MXB_SCRATCH(arena);
    mxb_error error;
    mxb_recursion *recursion = NULL;
    double expected[2][SIZE] = {{0}};
    double found[STATES][2][SIZE];
    add_paths(system, chance, 0.1, expected[0], expected[1]);
    assert_ok(type->open(&arena, system, &recursion, &error));
    for (size_t k = 0; k < STEPS; k++) {
        type->step(recursion, 0.1);
    }
    for (size_t at = 0; at < STATES * (size_t)SIZE; at++) {
        found[at / SIZE][0][at % SIZE] = type->mean(recursion, at / SIZE, at % SIZE);
        found[at / SIZE][1][at % SIZE] = type->square(recursion, at / SIZE, at % SIZE, at % SIZE);
    }
    for (size_t at = 0; at < 2 * (size_t)SIZE; at++) {
        assert_close(found[0][at / SIZE][at % SIZE] + found[1][at / SIZE][at % SIZE], expected[at / SIZE][at % SIZE],
                     1e-12);
    }
}

/* The size ends within a tile. */
static void each_instruction_set_gives_the_moments_of_all_paths(void **state UNUSED) {
    static const double chance[STATES][STATES] = {{0.9, 0.1}, {0.3, 0.7}};
    const mxb_recursion_type *const types[MXB_SIMD_LEVELS] = {MXB_SIMD_TABLES(mxb_recursion_)};
    const mxb_recursion_type *const joint[MXB_SIMD_LEVELS] = {MXB_SIMD_TABLES(mxb_joint_)};
    double numbers[5 * SIZE];
    double columns[STATES * SIZE * STRIDE] = {0};
    for (size_t i = 0; i < MXB_COUNT(numbers); i++) {
        numbers[i] = sin((double)(i * i + 1));
    }
    for (size_t i = 0; i < MXB_COUNT(columns); i++) {
        columns[i] = i % STRIDE < SIZE ? cos((double)(i * i)) : 0;
    }
    const mxb_moment_system rank_one = {
        .states = STATES,
        .size = SIZE,
        .arrivals = {(size_t[]){0, 2, 4}, (uint32_t[]){0, 1, 0, 1}, (double[]){0.9, 0.3, 0.1, 0.7}},
        .departures = {(size_t[]){0, 2, 4}, (uint32_t[]){0, 1, 0, 1}, (double[]){0.9, 0.1, 0.3, 0.7}},
        .first_law = (double[]){0.4, 0.6},
        .first_error = numbers,
        .gradients = numbers + SIZE,
        .rows = numbers + 3 * (size_t)SIZE,
        .shrinkage = 0.2};
    mxb_moment_system dense = rank_one;
    dense.rows = NULL;
    dense.shrinkage = 0;
    dense.matrices = &(mxb_matrices){SIZE, STRIDE, columns};
    dense.matrix_factor = 1;
    double gradients[STATES * SIZE];
    mxb_moment_system split = rank_one;
    split.residuals = (double[]){0.7, -1.3};
    split.rest = rank_one.gradients;
    split.gradients = gradients;
    for (size_t i = 0; i < MXB_COUNT(gradients); i++) {
        gradients[i] = split.residuals[i / SIZE] * split.rows[i] + split.rest[i % SIZE];
    }
    const mxb_isa *sets[4];
    for (size_t set = list_sets(sets); set-- > 0;) {
        const mxb_recursion_type *type =
            sets[set] == &mxb_isa_emulated ? &mxb_recursion_emulated : types[sets[set]->level];
        compare_with_paths(type, &rank_one, chance);
        compare_with_paths(type, &split, chance);
        compare_with_paths(type, &dense, chance);
        type = sets[set] == &mxb_isa_emulated ? &mxb_joint_emulated : joint[sets[set]->level];
        compare_with_paths(type, &rank_one, chance);
        compare_with_paths(type, &dense, chance);
    }
}

/* Adds up exactly what share of the words each outcome gets. */
static void alias_tables_honour_tiny_chances(void **state UNUSED) {
    MXB_SCRATCH(arena);
    mxb_error error;
    mxb_alias alias;
    const double chance[] = {1e-15, 0.3, 3e-11, 0.7 - 1e-15 - 3e-11, 0};
    long double mass[5] = {0};
    assert_ok(
        mxb_alias_build(&arena, (mxb_laws){1, (size_t[]){0, 5}, (uint32_t[]){0, 1, 2, 3, 4}, chance}, &alias, &error));
    for (uint32_t column = 0; column < 8; column++) {
        const long double own =
            (alias.cell[column].cut - (column << 29) + (long double)alias.remainder[column]) * 0x1p-32L;
        mass[alias.cell[column].choice[0]] += own;
        mass[alias.cell[column].choice[1]] += 0.125L - own;
    }
    for (size_t i = 0; i < 5; i++) {
        assert_close((double)mass[i], chance[i], 1e-14);
    }
    /* On a tie the rare outcome has the remainder's chance, 0.129. Six deviations: a false alarm once in 5e8. */
    double rare = 0;
    for (uint64_t step = 0; step < 100000; step++) {
        rare += mxb_alias_pick(&alias, 0, alias.cell[2].cut, (mxb_tie){1, 2, step}) == 2;
    }
    assert_close(rare / 100000, 3e-11 * 0x1p32, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_draws_are_random123s), cmocka_unit_test(vector_walks_are_those_of_the_alias_tables),
        cmocka_unit_test(each_instruction_set_gives_the_moments_of_all_paths),
        cmocka_unit_test(engines_agree_across_instruction_sets), cmocka_unit_test(alias_tables_honour_tiny_chances)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
