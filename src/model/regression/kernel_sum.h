/* A target that is a sum of kernels: at the nodes of a quadrature rule, or at all the states of a large chain. */
#ifndef MXB_MODEL_REGRESSION_KERNEL_SUM_H
#define MXB_MODEL_REGRESSION_KERNEL_SUM_H

#include "engine/engine.h"
#include "kernel/sweep.h"
#include "model/regression/regression.h"

/* f_lambda is the sum of coefficient[i] K(node i, .). */
typedef struct mxb_node_form {
    mxb_points nodes;                              /* count is 0 if the problem is not in this form */
    double *weight, *label, *coefficient, *target; /* [nodes]; `target` is f_lambda there */
    double rest;                                   /* |f - f_rho|^2 is this plus the sum of weight (f - label)^2 */
} mxb_node_form;

/* f_lambda on a line. */
typedef struct {
    mxb_branch_table table;
    double square_norm;
} mxb_line_target;

/* Finds form->coefficient with no matrix, unless the system is too ill-conditioned to converge. `profile` is the
 * kernel's, and may have no terms. */
mxb_status mxb_sum_coefficients(const mxb_problem *problem, const mxb_profile *profile, const mxb_monitor *monitor,
                                mxb_node_form *form, bool *converged, mxb_error *error);
/* From form->coefficient, makes form->target, its norm and, on a line, its table. `residual` is the norm of what the
 * system is off by. */
mxb_status mxb_sum_tabulate(mxb_arena *arena, const mxb_problem *problem, const mxb_profile *profile,
                            const mxb_monitor *monitor, mxb_node_form *form, mxb_line_target *target, double *residual,
                            mxb_error *error);

/* expansion.c: the engines for a problem whose `nodes` are set. */
extern const mxb_engine mxb_engine_expansion, mxb_engine_expansion_plain;

#endif
