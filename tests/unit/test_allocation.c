/* Fails each of the library's allocations in turn. Every failure must come back as an error, with nothing leaked. */
#include "support.h"

#include "base/file.h"

#include <stdatomic.h>
#include <stdio.h>

static atomic_long countdown, live;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chooses these names */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

void *__wrap_calloc(size_t count, size_t size) {
    void *block = --countdown == 0 ? NULL : __real_calloc(count, size);
    live += block != NULL;
    return block;
}

void *__wrap_realloc(void *block, size_t size) {
    void *moved = --countdown == 0 ? NULL : __real_realloc(block, size);
    live += moved && !block;
    return moved;
}

void __wrap_free(void *block) {
    live -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

#define COMMON "runs: 20\nsteps: 3\ndelta: 0.5\ntimes: 1\nlearner: {lambda: 0.1, theta: 0.75}\n"

static const char FINITE[] = COMMON "chain: {type: graph, file: allocation.csv, lazy: 0.1}\nkernel: {type: diffusion}\n"
                                    "data: {file: allocation.csv, y: weight, state: source}\nkeep_runs: true\n"
                                    "claims: [{name: a, error: total, bound: 1 / t, holds: uniformly}]\n";
static const char OTHERS[] = COMMON "chain: {type: sticky, dimension: 1}\ndata: {y: x}\nkernel: {type: linear}\n";
static const char HUNTED[] =
    "{runs: 16, steps: 2, delta: 0.5, chain: {type: two_state, flip: 0.4}, learner: {theta: 0.75},"
    "quadratic: {A: [1, 2], B: [1, 0]}, hunt: {chain.flip: [0.1, 0.9]}}";

typedef struct {
    mxb_study *study;
    mxb_options *options;
    mxb_results *results[2];
} objects;

static void release(objects *o) {
    mxb_study_free(o->study);
    mxb_options_free(o->options);
    mxb_results_free(o->results[0]);
    mxb_results_free(o->results[1]);
}

static mxb_status open_study(const char *text, objects *o, mxb_error *error) {
    MXB_TRY(mxb_options_new(&o->options, error));
    MXB_TRY(mxb_options_set(o->options, "threads", "1", error));
    return mxb_study_parse(text, &o->study, error);
}

static mxb_status run_to_a_file(objects *o, mxb_error *error) {
    (void)remove("allocation.h5");
    MXB_TRY(open_study(FINITE, o, error));
    MXB_TRY(mxb_options_set(o->options, "output", "allocation.h5", error));
    return mxb_run(o->study, o->options, &o->results[0], error);
}

static mxb_status use_the_file(objects *o, mxb_error *error) {
    MXB_TRY(open_study("", o, error));
    MXB_TRY(mxb_merge((const char *[]){"allocation.h5"}, 1, o->options, &o->results[0], error));
    MXB_TRY(mxb_summary(o->results[0], o->options, NULL, NULL, error));
    MXB_TRY(mxb_options_set(o->options, "figure", "errors", error));
    MXB_TRY(mxb_options_set(o->options, "format", "csv", error));
    MXB_TRY(mxb_plot(o->results[0], o->options, NULL, NULL, error));
    MXB_TRY(mxb_options_set(o->options, "claim", "total <= 1", error));
    return mxb_results_retest(&o->results[0], o->options, error);
}

static mxb_status inspect_and_learn(objects *o, mxb_error *error) {
    MXB_TRY(open_study(OTHERS, o, error));
    MXB_TRY(mxb_options_set(o->options, "run", "0", error));
    MXB_TRY(mxb_check(o->study, o->options, NULL, NULL, error));
    MXB_TRY(mxb_trace(o->study, o->options, NULL, NULL, error));
    MXB_TRY(mxb_describe_chain(o->study, o->options, NULL, NULL, error));
    mxb_study_free(o->study);
    MXB_TRY(mxb_study_parse("", &o->study, error));
    MXB_TRY(mxb_study_set(o->study, "kernel.length", "2", error));
    MXB_TRY(mxb_options_set(o->options, "y", "weight", error));
    MXB_TRY(mxb_options_set(o->options, "lags", "1", error));
    return mxb_learn(o->study, "allocation.csv", o->options, NULL, NULL, error);
}

static mxb_status hunt(objects *o, mxb_error *error) {
    MXB_TRY(open_study(HUNTED, o, error));
    MXB_TRY(mxb_options_set(o->options, "claim", "proved.initial", error));
    MXB_TRY(mxb_options_set(o->options, "tries", "1", error));
    return mxb_hunt(o->study, o->options, NULL, NULL, &o->results[0], error);
}

static void fail_each(mxb_status (*scenario)(objects *, mxb_error *)) {
    for (long turn = 1;; turn++) {
        objects o = {0};
        mxb_error error = {0};
        const long before = live;
        countdown = turn;
        const mxb_status status = scenario(&o, &error);
        const bool failed_one = countdown <= 0;
        countdown = -1;
        release(&o);
        if (live != before || status != (failed_one ? MXB_SYSTEM : MXB_OK)) {
            fail_msg("allocation %ld: status %d, %ld leaked, '%s'", turn, (int)status, live - before, error.message);
        }
        if (!failed_one) {
            assert_true(turn > 100);
            return;
        }
    }
}

static void every_failure_is_reported(void **state UNUSED) {
    static const char table[] = "source,target,weight\na,b,1\nb,c,2\nc,a,3\n";
    mxb_error error;
    assert_ok(mxb_replace_file("allocation.csv", table, strlen(table), &error));
    fail_each(run_to_a_file);
    fail_each(use_the_file);
    fail_each(inspect_and_learn);
    fail_each(hunt);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
