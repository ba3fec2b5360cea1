/* What the files of this module share. */
#ifndef MXB_PROBLEM_PARTS_H
#define MXB_PROBLEM_PARTS_H

#include "problem/problem.h"

/* A problem first gets the constants that its steps need; then these find the target and the rest. */
mxb_status mxb_finite_target(mxb_arena *arena, mxb_problem *problem, mxb_error *error);
mxb_status mxb_quadratic_target(mxb_arena *arena, mxb_problem *problem, mxb_error *error);
mxb_status mxb_continuous_bounds(mxb_problem *problem, double *largest_diagonal, double *largest_label,
                                 mxb_error *error);
mxb_status mxb_continuous_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error);
mxb_status mxb_basis_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error);
mxb_status mxb_node_target(mxb_arena *arena, mxb_problem *problem, const mxb_monitor *monitor, mxb_error *error);

mxb_status mxb_frame_allocate(mxb_arena *arena, mxb_frame *frame, mxb_error *error);
/* Refuses a data.m that a label of this size, with its noise, exceeds. */
mxb_status mxb_check_stated_m(const mxb_problem *problem, double label, mxb_error *error);
mxb_status mxb_lambda_is_lost(const mxb_problem *problem, mxb_error *error);

/* learner.start as `count` numbers; zeros if it is absent or 0. */
mxb_status mxb_read_start(mxb_arena *arena, const mxb_problem *problem, size_t count, double **start, mxb_error *error);

/* The coefficients c of f_lambda on n points: (diag(weight) K + lambda) c = diag(weight) y. */
mxb_status mxb_ridge_coefficients(const mxb_problem *problem, size_t n, mxb_operand gram, const double *weight,
                                  const double *y, double *c, mxb_error *error);

/* Nodes and weights for the stationary law of a continuous chain, with the label at each. */
typedef struct {
    mxb_points nodes;
    double *weight, *label;
} mxb_rule;

/* At most `budget` nodes. With `exact_moments`, sampled nodes are adjusted to have the law's mean and covariance. */
mxb_status mxb_make_rule(mxb_arena *arena, const mxb_problem *problem, size_t budget, bool exact_moments,
                         mxb_rule *rule, mxb_error *error);
/* The factor by which the budget must grow for a rule that is clearly finer. */
size_t mxb_rule_growth(const mxb_chain *chain);

#endif
