/* Builds a study, runs it with a progress callback, and reads the verdicts. */
#include <mixbound/mixbound.h>

#include <stdio.h>

static const char STUDY[] = "runs: 2000\n"
                            "steps: 1000\n"
                            "delta: [0.05]\n"
                            "chain: {type: two_state, flip: 0.2}\n"
                            "data: {x: [0, 1], y: [1, -1]}\n"
                            "kernel: {type: gaussian}\n"
                            "learner: {lambda: 0.1, theta: 0.75}\n";

/* Returning nonzero would cancel the run. */
static int show_progress(const mxb_progress *progress, void *user) {
    (void)user;
    (void)fprintf(stderr, "%s: %.0f of %.0f\n", progress->stage, progress->done, progress->total);
    return 0;
}

int main(void) {
    static const char *const words[] = {"not applicable", "holds", "undecided", "refuted"};
    mxb_error error;
    mxb_study *study = NULL;
    mxb_options *options = NULL;
    mxb_results *results = NULL;
    mxb_array verdict = {0};
    mxb_status status = mxb_study_parse(STUDY, &study, &error);
    status = status ? status : mxb_study_set(study, "learner.lambda", "1", &error);
    status = status ? status : mxb_options_new(&options, &error);
    if (status == MXB_OK) {
        mxb_options_set_progress(options, show_progress, NULL);
        status = mxb_run(study, options, &results, &error);
    }
    status = status ? status : mxb_results_array(results, "verdict", &verdict, &error);
    for (size_t claim = 0; claim < verdict.shape[1]; claim++) { /* over (case, claim, delta) */
        (void)printf("%-22s %s\n", mxb_results_label(results, "claim", claim), words[(int)verdict.values[claim]]);
    }
    if (status != MXB_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    mxb_results_free(results);
    mxb_options_free(options);
    mxb_study_free(study);
    return (int)status;
}
