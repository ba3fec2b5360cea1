/* A study resolved into validated cases, in three stages of rising cost: resolve, read, prepare. */
#ifndef MXB_STUDY_CASES_H
#define MXB_STUDY_CASES_H

#include "claim/claim.h"
#include "model/models.h"
#include "study/study.h"

typedef enum { MXB_EXACT_AUTO, MXB_EXACT_ON, MXB_EXACT_OFF } mxb_exact_choice;

typedef struct {
    const char *key;
    const mxb_node *values;
    size_t step;   /* cases from one value to the next */
    unsigned part; /* what it changes, so that cases can share the rest */
} mxb_axis;

typedef struct {
    uint64_t populations; /* 0 in a study without tails */
    size_t size;
    mxb_error_list errors;
    uint64_t time[MXB_MOST_TAIL_TIMES]; /* rising; all are recorded */
    size_t times;
} mxb_tail_settings;

/* Of the heavy objects, a case owns those that no earlier case can share with it. The problem points to the owners'. */
typedef struct {
    mxb_arena arena;
    mxb_node *tree;
    mxb_problem problem;
    mxb_chain chain;
    bool exact;                  /* it gets exact moments */
    mxb_target_form stored_form; /* that of the runs which it adds to, if any */
} mxb_case;

typedef struct {
    mxb_arena arena;
    const mxb_study *study;
    mxb_inputs inputs;
    bool variant;       /* of a study whose warnings have been given, such as a trial of a hunt */
    bool chain_only;    /* the other sections may be absent */
    mxb_node *resolved; /* the study with its defaults filled in */

    const char *title;
    uint64_t runs, seed;
    double confidence;
    bool keep_runs;
    int exact;
    double stop_precision; /* NaN unless the study stops on it */
    bool stop_decided;
    double *delta;
    size_t deltas;
    uint64_t *time; /* of all the cases together */
    size_t times;
    mxb_error_list errors;
    mxb_tail_settings tails;
    mxb_claim *claim;
    size_t claims;
    mxb_axis *axis;
    size_t axes;
    mxb_case *item;
    size_t count;
} mxb_cases;

#define MXB_CASES(name) __attribute__((cleanup(mxb_cases_release))) mxb_cases name = {0}

void mxb_cases_release(mxb_cases *cases);

/* Checks every key, and reads no file. `root` is the study's own or a variant of it. With `chain_only`, the other
 * sections may be absent. */
mxb_status mxb_cases_resolve(const mxb_study *study, const mxb_node *root, bool chain_only, mxb_cases *cases,
                             mxb_error *error);
/* Reads the files, and refuses a study that would not fit in memory. */
mxb_status mxb_cases_read(mxb_cases *cases, const mxb_monitor *monitor, mxb_error *error);

mxb_status mxb_cases_prepare(mxb_cases *cases, mxb_preparation wanted, const mxb_monitor *monitor, mxb_error *error);
/* Analyses only one case's chain, which is enough to describe it or draw samples. */
mxb_status mxb_cases_prepare_chain(mxb_cases *cases, size_t index, const mxb_monitor *monitor, mxb_chain **chain,
                                   mxb_error *error);

static inline bool mxb_cases_stop_early(const mxb_cases *cases) {
    return cases->stop_decided || !isnan(cases->stop_precision);
}

/* A case's value on that axis; of a variant, its name. */
const mxb_node *mxb_axis_value(const mxb_axis *axis, size_t index);

/* "learner.lambda = 0.1, learner.theta = 1" */
void mxb_put_case(mxb_text *out, const mxb_cases *cases, size_t index);
/* Adds the case's name to an error that arose in it, if there is a sweep. */
mxb_status mxb_blame_case(const mxb_cases *cases, size_t index, mxb_status status, mxb_error *error);
/* Describes the first difference that matters between two resolved studies; writes nothing if there is none. */
void mxb_put_difference(mxb_text *out, const mxb_cases *was, const mxb_cases *now);

/* For the model of one case. `monitor` may be NULL. */
mxb_model_context mxb_model_context_of(mxb_cases *cases, size_t index, const mxb_monitor *monitor);

#endif
