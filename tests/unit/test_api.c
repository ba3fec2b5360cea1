/* Promises of the public API that the program does not exercise. */
#include "support.h"

#include <pthread.h>

#define MODEL "runs: 400\nsteps: 200\ndata: {y: sin(4 * x)}\nlearner: {lambda: 0.1, theta: 0.75}\n"

static const char CUSTOM[] = MODEL "chain: {type: custom}\nkernel: {type: custom}\n";
static const char BUILT_IN[] = MODEL "chain: {type: sticky, dimension: 1}\nkernel: {type: gaussian}\n";

static void redraw(const double *uniform, double *x, void *user UNUSED) {
    x[0] = uniform[0];
}

static double gaussian(const double *x, const double *y, size_t dimension UNUSED, void *user UNUSED) {
    return exp(-(x[0] - y[0]) * (x[0] - y[0]) / 2);
}

typedef struct {
    const char *text;
    mxb_options *options;
    mxb_results *results;
    mxb_status status;
} job;

static void *run_job(void *argument) {
    job *j = argument;
    mxb_error error;
    mxb_study *study = NULL;
    j->status = mxb_study_parse(j->text, &study, &error);
    if (j->status == MXB_OK) {
        mxb_study_use_chain(study, &(mxb_custom_chain){1, 1, 1, redraw, redraw, NULL});
        mxb_study_use_kernel(study, &(mxb_custom_kernel){gaussian, 1, NULL});
        j->status = mxb_run(study, j->options, &j->results, &error);
    }
    mxb_study_free(study);
    return NULL;
}

/* Two studies at once, of which one has its own copy of the other's chain and kernel. */
static void custom_parts_match_the_built_in_ones(void **state UNUSED) {
    job jobs[2] = {{.text = CUSTOM}, {.text = BUILT_IN}};
    pthread_t threads[2];
    mxb_array squares[2];
    mxb_error error;
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    }
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(jobs[i].status, MXB_OK);
        assert_ok(mxb_results_array(jobs[i].results, "mean_square", &squares[i], &error));
    }
    for (size_t at = 0; at < squares[0].shape[1] * squares[0].shape[2]; at++) {
        assert_close(squares[0].values[at], squares[1].values[at], 1e-8);
    }
    assert_string_equal(mxb_results_label(jobs[0].results, "error", 1), "sampling");
    assert_null(mxb_results_label(jobs[0].results, "error", 4));
    mxb_results_free(jobs[0].results);
    mxb_results_free(jobs[1].results);
}

static int cancel_once_running(const mxb_progress *progress, void *user UNUSED) {
    return mxb_same(progress->stage, "running");
}

static void a_callback_cancels(void **state UNUSED) {
    mxb_error error;
    job j = {.text = "{runs: 1e6, steps: 1e6, exact: false, chain: {type: two_state, flip: 0.5}, data: {y: x},"
                     " kernel: {type: gaussian}, learner: {lambda: 1, theta: 0.6}}"};
    assert_ok(mxb_options_new(&j.options, &error));
    mxb_options_set_progress(j.options, cancel_once_running, NULL);
    run_job(&j);
    assert_int_equal(j.status, MXB_STOPPED);
    assert_non_null(j.results);
    assert_false(mxb_results_refuted(j.results));
    mxb_results_free(j.results);
    mxb_options_free(j.options);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(custom_parts_match_the_built_in_ones),
                                       cmocka_unit_test(a_callback_cancels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
