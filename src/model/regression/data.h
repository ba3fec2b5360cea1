/* The `data` section: where each state lies, its label, and the noise on it. */
#ifndef MXB_MODEL_REGRESSION_DATA_H
#define MXB_MODEL_REGRESSION_DATA_H

#include "chain/chain.h"
#include "formula/formula.h"
#include "kernel/kernel.h"
#include "linalg/linalg.h"
#include "problem/noise.h"

/* The keys of the section that belong to a case. Data that differ only in them are the same data. */
typedef struct {
    mxb_node *noise_section;
    mxb_noise noise;
    double m, beta;
} mxb_data_use;

typedef struct {
    const mxb_node *section;
    mxb_node *x, *y, *file;
    const char *state;
    bool standardize;
    mxb_table_options table_options;

    size_t rows;        /* 0 if the section does not say how many states there are */
    mxb_matrix given_x; /* values is NULL where x is not given */
    double *given_y;    /* NULL where y is a formula */
    struct mxb_data_table *table;
    mxb_grid x_array, y_array; /* where they are files of their own; their labels may be NULL */

    /* Once attached to a chain. */
    mxb_formula formula; /* if y is one */
    mxb_points points;
    double *label; /* [states] */
    size_t *twin;  /* the first state with the same x */
} mxb_data;

mxb_status mxb_data_bind(mxb_arena *arena, mxb_node *section, mxb_data *data, mxb_data_use *use, mxb_error *error);
/* Reads lists and the file. */
mxb_status mxb_data_read(mxb_arena *arena, mxb_inputs *inputs, mxb_data *data, mxb_error *error);
/* Gives each of the chain's states its point and label; on a continuous chain, parses the formula. */
mxb_status mxb_data_attach(mxb_arena *arena, mxb_data *data, const mxb_chain *chain, mxb_error *error);
/* The formula at each point. A value that is not finite is refused. */
mxb_status mxb_data_evaluate(const mxb_data *data, mxb_points points, double *values, mxb_error *error);

/* The names in a list, or the one name in a scalar, with room for two more. */
mxb_status mxb_column_names(mxb_arena *arena, const mxb_node *node, const char ***names, size_t *count,
                            mxb_error *error);
/* The mean and the standard deviation of `count` values, `stride` apart; the deviation of a constant is given as 1. */
void mxb_mean_and_deviation(const double *values, size_t count, size_t stride, double *mean, double *deviation);

#endif
