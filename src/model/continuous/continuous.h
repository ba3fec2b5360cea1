/* Kernel regression on a continuous chain: what the model's files share. */
#ifndef MXB_MODEL_CONTINUOUS_CONTINUOUS_H
#define MXB_MODEL_CONTINUOUS_CONTINUOUS_H

#include "engine/engine.h"
#include "model/regression/kernel_sum.h"

/* The problem in the features of a basis. Around `reference`, with d = w - reference,
 * |f - f_rho|^2 = d.(covariance d + 2 gradient) + misfit. */
typedef struct {
    mxb_basis basis;    /* count is 0 if the problem is not in this form */
    double *reference;  /* the target if there is one */
    double *covariance; /* [count][count], or its diagonal if `diagonal` */
    double *gradient;
    double misfit;
    bool diagonal;
} mxb_basis_form;

enum { MXB_DENSE_NODES = 2048 }; /* the most that a dense solve takes */

/* The problem on a line. Its target may come from a finer rule than the one that measures prediction errors. */
typedef struct {
    mxb_line_target target; /* 0 if there is none */
    mxb_sorted sketch, nodes;
    double *weight, *label, *at_node; /* in the nodes' sorted order; `at_node` is f_lambda there */
    double rest;
} mxb_line_form;

/* A problem's `state`. */
typedef struct {
    mxb_target_form form; /* the one that was asked for, until the target is found */
    mxb_profile profile;
    mxb_basis_form in_basis;
    mxb_node_form at_nodes;
    mxb_line_form on_line;
} mxb_continuous;

static inline mxb_continuous *mxb_continuous_of(const mxb_problem *problem) {
    return problem->state;
}

mxb_status mxb_basis_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error);
mxb_status mxb_node_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error);
/* vector = (covariance + ridge)^-1 vector, unless that matrix is not definite. */
mxb_status mxb_basis_ridge(const mxb_basis_form *form, double ridge, double *vector, bool *solved, mxb_error *error);
mxb_status mxb_continuous_other_target(mxb_arena *arena, const mxb_problem *problem, mxb_path_target *other,
                                       mxb_error *error);
mxb_status mxb_continuous_may_jump(const mxb_problem *problem, bool *may, mxb_error *error);
/* As in mxb_numerics. */
mxb_status mxb_continuous_burst(const mxb_problem *problem, double *burst, mxb_error *error);
/* Once the target and its error are found. */
mxb_status mxb_continuous_constants(mxb_problem *problem, mxb_error *error);
/* Widens the target's error, once it is found. */
mxb_status mxb_allow_for_sampled_law(mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error);

/* ---- on_line.c ---- */

/* The most nodes on which a problem on a line measures its prediction errors, and on which it finds its target. */
size_t mxb_line_nodes(const mxb_problem *problem);
size_t mxb_line_target_nodes(const mxb_problem *problem);

/* About the eigenvalue of E[K_x (x) K_x] for the shortest wave that a rule's nodes can show. */
mxb_status mxb_line_finest_eigenvalue(const mxb_profile *profile, const mxb_node_form *rule, double *eigenvalue,
                                      mxb_error *error);
/* Makes the problem's `on_line`, which keeps no pointer into the rule or the target. */
mxb_status mxb_line_keep(mxb_arena *arena, const mxb_problem *problem, const mxb_node_form *rule,
                         const mxb_line_target *target, mxb_error *error);

/* ---- Engines ---- */

extern const mxb_engine mxb_engine_basis, mxb_engine_basis_plain, mxb_engine_tree;

#define MXB_CONTINUOUS_PROBLEMS "kernel problems on continuous chains"

#endif
