/* Kernel regression on a finite chain: what the model's files share. */
#ifndef MXB_MODEL_FINITE_FINITE_H
#define MXB_MODEL_FINITE_FINITE_H

#include "engine/columns.h"
#include "model/finite/gram.h"
#include "model/regression/kernel_sum.h"

/* A problem's `state`. The pointers are to this case's own objects, or to those of an earlier case that it shares. */
typedef struct {
    const mxb_gram *gram;
    const mxb_spectrum *spectrum; /* may be NULL */
    mxb_frame values, features;   /* at least one has a size, */
    mxb_node_form at_states;      /* unless the kernel has no factor */

    mxb_gram own_gram;
    mxb_spectrum own_spectrum;
    bool spectrum_wanted;
} mxb_finite;

static inline mxb_finite *mxb_finite_of(const mxb_problem *problem) {
    return problem->state;
}

/* ---- target.c ---- */

mxb_status mxb_finite_target(const mxb_model_context *context, mxb_problem *problem, mxb_error *error);
mxb_status mxb_finite_other_target(mxb_arena *arena, const mxb_problem *problem, mxb_path_target *other,
                                   mxb_error *error);

/* ---- at_states.c: a large chain whose kernel has no factor ---- */

/* Refuses a learner that needs one. */
mxb_status mxb_require_no_factor(const mxb_problem *problem, mxb_error *error);
/* Sets the target, its norm, r1, and the part of its error that the solver leaves. */
mxb_status mxb_target_at_states(const mxb_model_context *context, mxb_problem *problem, const double *regression,
                                mxb_error *error);

/* ---- constants.c ---- */

/* Once the target is found; `fitted` has its value at each state. */
mxb_status mxb_finite_constants(mxb_problem *problem, const double *fitted, mxb_error *error);

/* ---- logistic.c ---- */

typedef struct {
    double curvature; /* the least eigenvalue of the risk's Hessian at the target */
    double last_step; /* of Newton's method */
} mxb_logistic_fit;

/* Refuses labels other than +-1. */
mxb_status mxb_require_signs(const mxb_problem *problem, mxb_error *error);
/* The mean derivative of the loss, at a state with that value and that mean label. */
double mxb_logistic_slope(double value, double mean_label);
/* In the problem's frame of features. */
mxb_status mxb_logistic_target(const mxb_problem *problem, double lambda, double *w, mxb_logistic_fit *fit,
                               mxb_error *error);

/* ---- engines.c, blas.c, lazy.c ---- */

extern const mxb_engine mxb_engine_lanes, mxb_engine_features, mxb_engine_simd, mxb_engine_blas, mxb_engine_lazy,
    mxb_engine_finite_plain;

/* The start of an engine's table. */
#define MXB_FINITE_ENGINE(engine_name)                                                                                 \
    .name = (engine_name), .runs = "kernel problems on finite chains", .column_length = mxb_finite_column_length

/* For an engine's `why_not`. */
const char *mxb_why_no_frame(const mxb_problem *problem);
/* By value where K is well conditioned, and else in features of its numerical rank. */
const mxb_frame *mxb_usual_frame(const mxb_problem *problem);
double mxb_finite_column_length(const mxb_problem *problem);
mxb_status mxb_finite_space_open(mxb_arena *arena, const mxb_space *common, const mxb_frame *frame, bool in_lanes,
                                 mxb_vectors *vectors, mxb_error *error);

#endif
