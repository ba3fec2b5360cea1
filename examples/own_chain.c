/* Tests the bounds on a chain and a kernel that the program supplies. */
#include <mixbound/mixbound.h>

#include <math.h>
#include <stdio.h>

static void draw(const double *uniform, double *x, void *user) {
    (void)user;
    x[0] = uniform[0];
}

/* Turns the circle by a third, or with chance 1/2 starts afresh. So d(k) = 2^-k, and t_mix = 2. */
static void step(const double *uniform, double *x, void *user) {
    (void)user;
    x[0] = uniform[0] < 0.5 ? 2 * uniform[0] : fmod(x[0] + 1.0 / 3, 1);
}

static double cauchy(const double *x, const double *y, size_t dimension, void *user) {
    (void)dimension;
    (void)user;
    return 1 / (1 + 9 * (x[0] - y[0]) * (x[0] - y[0]));
}

static int print(const char *bytes, size_t count, void *file) {
    return fwrite(bytes, 1, count, file) != count;
}

int main(void) {
    mxb_error error;
    mxb_study *study = NULL;
    mxb_results *results = NULL;
    mxb_status status =
        mxb_study_parse("{runs: 200, steps: 200, delta: [0.1], chain: {type: custom}, kernel: {type: custom},"
                        " data: {y: sin(2 * pi * x)}, learner: {lambda: 0.1, theta: 0.75}}",
                        &study, &error);
    if (status == MXB_OK) {
        mxb_study_use_chain(
            study, &(mxb_custom_chain){.dimension = 1, .draws = 1, .t_mix = 2, .stationary = draw, .step = step});
        mxb_study_use_kernel(study, &(mxb_custom_kernel){.value = cauchy, .largest_diagonal = 1});
        status = mxb_run(study, NULL, &results, &error);
    }
    status = status ? status : mxb_summary(results, NULL, print, stdout, &error);
    if (status != MXB_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    mxb_results_free(results);
    mxb_study_free(study);
    return (int)status;
}
