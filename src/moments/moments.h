/* Exact mean squares on a finite chain, from the moments of each error jointly with the chain's state. */
#ifndef MXB_MOMENTS_MOMENTS_H
#define MXB_MOMENTS_MOMENTS_H

#include "problem/problem.h"

/* The three recursions are independent: part MXB_INITIAL, MXB_SAMPLING or MXB_TOTAL. */
enum { MXB_MOMENT_PARTS = 3 };

/* Rough costs of all three parts, from the chain and its Gram matrix or A. Time is infinite on a continuous chain. */
double mxb_moments_seconds(const mxb_problem *problem);
double mxb_moments_bytes(const mxb_problem *problem);
/* The rule of `exact: auto`: a few seconds' work. */
bool mxb_moments_are_cheap(const mxb_problem *problem);

/* Fills row `part` of mean_square[errors][row_length], if that error is measured. The total also gives the prediction
 * error and bias[times]. The problem must have its features. */
mxb_status mxb_exact_moments(const mxb_problem *problem, size_t part, const mxb_monitor *monitor, size_t row_length,
                             double *mean_square, double *bias, mxb_error *error);

/* The law of z_1, into law[states]. */
void mxb_first_law(const mxb_problem *problem, double *law);
/* to[j] = sum over i of P_ij from[i], where each entry is `length` numbers. */
void mxb_push_forward(const mxb_chain *chain, size_t length, const double *from, double *to);
/* The mean of Y(z) in each state, [states][size], in features. */
void mxb_mean_gradients(const mxb_problem *problem, double *gradients);

#endif
