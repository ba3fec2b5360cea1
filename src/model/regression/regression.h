/* Kernel regression, A = K_x (x) K_x + lambda and B = -y K_x: what its finite and its continuous model share. */
#ifndef MXB_MODEL_REGRESSION_REGRESSION_H
#define MXB_MODEL_REGRESSION_REGRESSION_H

#include "model/regression/data.h"
#include "problem/model.h"

/* A problem's `settings`. */
typedef struct {
    mxb_data own_data;
    const mxb_data *clean; /* this case's, or that of an earlier one with the same data */
    /* The same; but once the target is sought, its labels are their means under the noise, which make f_rho. */
    const mxb_data *data;
    mxb_data_use use;
    mxb_kernel kernel;
    const struct mxb_node_form *nodes; /* the model's, for the engine `expansion` */
} mxb_regression;

static inline const mxb_regression *mxb_regression_of(const mxb_problem *problem) {
    return problem->settings;
}

static inline const mxb_data *mxb_data_of(const mxb_problem *problem) {
    return mxb_regression_of(problem)->data;
}

static inline const mxb_kernel *mxb_kernel_of(const mxb_problem *problem) {
    return &mxb_regression_of(problem)->kernel;
}

/* The start of both models' tables. */
#define MXB_REGRESSION_MODEL                                                                                           \
    .sections = mxb_regression_sections, .parts = mxb_regression_parts, .regularised = true,                           \
    .bind = mxb_regression_bind, .count_rows = mxb_regression_count_rows

extern const char *const mxb_regression_sections[];
extern const mxb_key_part mxb_regression_parts[];

mxb_status mxb_regression_bind(const mxb_model_context *context, mxb_node *tree, mxb_problem *problem,
                               mxb_error *error);
mxb_status mxb_regression_count_rows(const mxb_model_context *context, mxb_problem *problem, size_t *rows,
                                     mxb_error *error);
/* Joins the data to the chain, and describes the samples. */
mxb_status mxb_regression_read(const mxb_model_context *context, mxb_problem *problem, mxb_error *error);
/* Sets the constants that follow from the bounds on K(x, x) and on |f_rho|, and checks the problem's scales. */
mxb_status mxb_regression_constants(mxb_problem *problem, double largest_diagonal, double largest_label,
                                    mxb_error *error);

/* Comes before the target is sought. */
mxb_status mxb_take_mean_labels(mxb_arena *arena, mxb_problem *problem, mxb_error *error);

/* Refuses a data.m that a label of this size, with its noise, exceeds. */
mxb_status mxb_check_stated_m(const mxb_problem *problem, double label, mxb_error *error);
mxb_status mxb_lambda_is_lost(const mxb_problem *problem, mxb_error *error);
/* The coefficients c of f_lambda on n points: (diag(weight) K + lambda) c = diag(weight) y. */
mxb_status mxb_ridge_coefficients(const mxb_problem *problem, double lambda, size_t n, mxb_operand gram,
                                  const double *weight, const double *y, double *c, mxb_error *error);
/* vector = (I - gamma A) vector, in features. */
void mxb_multiply_in_features(const mxb_problem *problem, size_t size, double gamma, const double *features,
                              double *vector);

#endif
