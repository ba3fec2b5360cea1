/* Going on from a file whose chain and kernel a program supplied. The study's text cannot tell if those changed. */
#include "support.h"

#include "base/file.h"

#include <stdio.h>
#include <string.h>

static const char PATH[] = "own_parts.h5";

/* Whatever the turn, the stationary law, t_mix and the target are the same. */
static void step(const double *uniform, double *x, void *turn) {
    x[0] = uniform[0] < 0.5 ? 2 * uniform[0] : fmod(x[0] + *(const double *)turn, 1);
}

static void draw(const double *uniform, double *x, void *user UNUSED) {
    x[0] = uniform[0];
}

static double cauchy(const double *x, const double *y, size_t dimension UNUSED, void *width) {
    return 1 / (1 + *(const double *)width * (x[0] - y[0]) * (x[0] - y[0]));
}

static mxb_status run_with(double turn, double width, const char *runs, mxb_error *error) {
    mxb_study *study = NULL;
    mxb_options *options = NULL;
    mxb_results *results = NULL;
    char text[256];
    mxb_format(text, sizeof text,
               "{runs: %s, steps: 20, chain: {type: custom}, kernel: {type: custom}, data: {y: sin(4 * x)},"
               " learner: {lambda: 0.1, theta: 0.75}}",
               runs);
    assert_int_equal(mxb_study_parse(text, &study, error), MXB_OK);
    assert_int_equal(mxb_options_new(&options, error), MXB_OK);
    assert_int_equal(mxb_options_set(options, "output", PATH, error), MXB_OK);
    mxb_study_use_chain(study, &(mxb_custom_chain){1, 1, 2, draw, step, &turn});
    mxb_study_use_kernel(study, &(mxb_custom_kernel){cauchy, 1, &width});
    const mxb_status status = mxb_run(study, options, &results, error);
    mxb_results_free(results);
    mxb_options_free(options);
    mxb_study_free(study);
    return status;
}

static void a_changed_chain_or_kernel_is_refused(void **state UNUSED) {
    MXB_TEXT(before);
    MXB_TEXT(after);
    mxb_error error;
    (void)remove(PATH);
    assert_ok(run_with(0.3, 9, "32", &error));
    assert_ok(mxb_read_file(PATH, (mxb_place){0}, SIZE_MAX / 4, NULL, &before, &error));
    assert_int_equal(run_with(0.3, 4, "64", &error), MXB_BAD_INPUT);
    assert_non_null(strstr(error.message, "its chain or kernel was another"));
    assert_int_equal(run_with(0.31, 9, "64", &error), MXB_BAD_INPUT);
    assert_non_null(strstr(error.message, "its chain or kernel was another"));
    assert_ok(mxb_read_file(PATH, (mxb_place){0}, SIZE_MAX / 4, NULL, &after, &error));
    assert_int_equal(after.length, before.length);
    assert_memory_equal(after.data, before.data, before.length);
    assert_ok(run_with(0.3, 9, "64", &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_changed_chain_or_kernel_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
