/* One case, with its target, constants and step sizes. Once built it never changes, and all threads share it. */
#ifndef MXB_PROBLEM_PROBLEM_H
#define MXB_PROBLEM_PROBLEM_H

#include "chain/chain.h"
#include "kernel/kernel.h"
#include "linalg/linalg.h"
#include "problem/errors.h"
#include "problem/noise.h"
#include "problem/steps.h"
#include "stats/measure.h"

typedef struct mxb_model mxb_model;
struct mxb_model_context;

/* Rows that an engine streams through are padded with zeros to whole vectors of its instruction set. */
enum { MXB_ROW_ALIGNMENT = 8 };

/* Coordinates in which the iterate is a vector. */
typedef struct {
    bool by_value;       /* they are f at the states; otherwise they are orthonormal */
    size_t size, stride; /* size is 0 if the problem lacks this frame */
    const double *rows;  /* [states][stride]: K_x of each state, so that a step adds a multiple of a row; or NULL */
    /* Vectors are [stride]. By value they are [2 stride], and go on with the coefficient of each K_x. */
    double *first_error;     /* w_1 - w*, or 0 if there is no target */
    double *target;          /* w*, or w_1 if there is none */
    double *weight, *offset; /* |f - f_rho|^2 = |weight w - offset|^2 + rest, entry by entry */
    double rest;
    /* By value, the entries at the `rank` pivots, times the upper triangular whiten[rank][stride], are orthonormal. */
    size_t rank;
    const size_t *pivot;
    const double *whiten;
    /* The weighted error of v is |metric v|, for a matrix [size][size]. If that is NULL, its square is
     * |weight v|^2 + lambda |v|^2. */
    const double *metric;
} mxb_frame;

/* A matrix A and a vector Y = A w* + B for each state. */
typedef struct {
    size_t size, stride;
    double *columns;   /* [states][size][stride]: each A, transposed */
    double *gradients; /* [states][stride] */
} mxb_matrices;

/* Where a sample is a move (s, s') of a finite chain, and its label is the reward. */
typedef struct {
    mxb_transition within;  /* from s to s' */
    mxb_transition between; /* from s' to the next sample's s; all 0 if they are the same */
    const double *reward;   /* [states][states], or NULL if it goes by s, in `state_label` */
    double discount;
    bool next_matters; /* some two moves from one state differ in A or in B */
} mxb_move_form;

static inline bool mxb_moves_lie_apart(const mxb_move_form *form) {
    return form->between.moves.start != NULL;
}

/* What a sample has besides the chain's state. */
typedef struct {
    bool labelled;
    mxb_points points;         /* of each state; on a continuous chain only their dimension. That is 0 without x */
    const double *state_label; /* [states], before the noise; or NULL */
    mxb_noise noise;
    double label_cycles;        /* a rough cost, where each label comes from a formula */
    const mxb_move_form *moves; /* or NULL */
    const double *rows; /* [states][row_stride]: what the steps will read of each state, for a walk to fetch ahead */
    size_t row_stride;
} mxb_sample_form;

/* A standard normal number passes this about once in 1e9. */
#define MXB_LIKELY_NORMAL 6.0

/* What the floors need to know of a problem, besides its constants. Where a bound is infinite, these are the sizes of
 * likely samples. */
typedef struct {
    double least_curvature;  /* kappa, or more if every A(z) has more on the directions that errors can take */
    double most_curvature;   /* eta */
    double mean_curvature;   /* the least eigenvalue of the symmetric part of E[A], or a lower bound on it */
    double target_curvature; /* the least singular value of E[A] on the directions that the target uses */
    double most_weight;      /* the largest eigenvalue of the weighted error's matrix, if it may be above eta */
    double mean_growth;      /* the largest real part of an eigenvalue of -E[A], if that is positive */
    bool uneven;             /* some A(z) may expand while others contract */
    size_t length;           /* of the sums that a step takes */
    double terms_over_eta;   /* where A is a difference, whose terms may nearly cancel: their size over eta; else 0 */
    bool least_squares;      /* a step adds gamma (y - f(x)) K_x */
    bool carries_squares;    /* squared norms are sums with cancellation, and the target is a sum of kernels */
    bool sums_afresh;        /* those sums are made anew for each measurement, so their rounding does not pile up */
    bool expands_misfit;     /* the prediction error comes from an expanded square */
    bool exact_sigma;        /* sigma is the largest gradient at the target, and not only a bound on it */

    double feature_size; /* C_K; 1 in a quadratic problem */
    double label_size;   /* of f_rho, or of B */
    double residual;     /* of f(x) - y, noise included */
    double misfit;       /* the L2 size of the part of f_rho that is not fitted */
    double start_size;   /* of the terms that make up w_1 */
    double fit_size;     /* the norm of the target, or of the best fit where there is none */

    double conditioning;   /* as in mxb_gram; 0 in features */
    double cancellation;   /* as in mxb_profile_cancellation, where kernels are summed by their branches; else 0 */
    double tail, tail_top; /* as in mxb_basis: the part of K that the computation misses */
    double coefficients;   /* the 1-norm of the coefficients of w_1 - w* */
    double target_tail;    /* the part of the target's error that lies in the tail, and so adds in quadrature */
    double target_values;  /* if that part is a quadrature's error: the L2 size of its values; else 0 */
    double target_peak;    /* and the largest of them, which a sample may meet */
    /* The quadrature's error in |f - f_rho|^2, for f of norm 1: in its square, its linear and its constant term. */
    double quadrature, linear_quadrature, misfit_error;
    double law_error; /* where the stationary law is not exact: how far a mean may be off, over its deviation */

    double eigenvalue_error; /* of mu, mu_max and omega */
    double s2_error;         /* beyond what the target's error makes */
    double burst;            /* the largest mean of |Y|^2 in one state, over s2; or a continuous chain's like sign */
} mxb_numerics;

enum { MXB_TRIAL_STEP_SIZES = 24 };

/* The growth of errors that trial paths show, at a falling ladder of step sizes. */
typedef struct {
    size_t rungs; /* 0 if it was not measured */
    double gamma[MXB_TRIAL_STEP_SIZES];
    double rate[MXB_TRIAL_STEP_SIZES]; /* of the logarithm of a norm, in a step */
    double log_burst;                  /* the allowance for stretches that grow faster than that */
    uint64_t until;                    /* no step from this t on overshoots */
} mxb_growth;

/* Where a one-dimensional problem's functions are drawn. */
enum { MXB_SKETCH_POINTS = 128, MXB_SKETCH_RUNS = 3 };

typedef struct {
    size_t count;
    size_t state[MXB_SKETCH_POINTS];
    double x[MXB_SKETCH_POINTS], regression[MXB_SKETCH_POINTS], target[MXB_SKETCH_POINTS];
} mxb_sketch;

static inline mxb_points mxb_sketch_points(const mxb_sketch *sketch) {
    return (mxb_points){sketch->x, sketch->count, 1, sketch->count};
}

/* The target of another lambda than the problem's own. */
typedef struct {
    uint64_t t;
    double lambda;
    const double *shift; /* the problem's target less this one, as a space's `load` takes it */
    double norm, from_start;
    double error; /* if it may be more than that of the problem's target */
} mxb_path_target;

typedef struct {
    /* Given by the study. */
    uint64_t last;        /* the last t */
    const uint64_t *time; /* the recorded ones, rising */
    size_t times;
    mxb_error_list errors;
    const mxb_chain *chain;
    mxb_chain_use chain_use;
    mxb_learner_settings learner;
    const struct mxb_rule *rule;
    const void *rule_settings;
    bool linear;                     /* the rule is w -= gamma (A w + B) */
    bool added_rule;                 /* it is none of those that the learner's own keys choose */
    bool splits;                     /* the rule keeps `initial` and `sampling` apart */
    bool has_floors;                 /* it is known how the rule amplifies rounding */
    size_t rule_columns;             /* those that the rule needs besides the usual ones */
    const char *why_other_algorithm; /* NULL if it is the paper's, in which the linear rule takes each state in turn */

    bool wants_spectrum;             /* a claim or a setting uses constants that are costly in a large problem */
    bool certifies[MXB_ERROR_KINDS]; /* a claim rests on the exact mean square, so its rounding must be known */

    /* The model, and what only its own files read. */
    const mxb_model *model;
    void *settings, *state;

    /* What the model tells everything else. */
    mxb_place place; /* of its sections */
    mxb_sample_form samples;
    bool custom;                /* it calls a program's own chain or kernel, which the study's text does not describe */
    double shrinkage;           /* the multiple of the identity that is part of every A, and that steps apply lazily */
    bool symmetric;             /* every A(z) is */
    bool constant_a;            /* A(z) is the same for every z */
    const char *why_indefinite; /* what to say if kappa is not positive */
    const char *why_no_moments; /* NULL if the problem can have exact moments */
    const char *why_no_prediction; /* NULL if it has a prediction error */
    const char *why_no_weighted;   /* NULL if it has a weighted error, given a target */
    bool has_target;
    double start_norm; /* |w_1|; it is needed only for a projection */
    double constant[MXB_CONSTANTS];
    mxb_numerics numerics;
    mxb_sketch sketch;

    /* What follows from that. */
    mxb_steps steps;
    bool measured[MXB_ERROR_KINDS]; /* it is recorded, and has a meaning in this case */
    mxb_average average;            /* the learner's, if a measured error needs it */
    mxb_growth growth;
    bool shadowed; /* the floors assume calm steps, and each run measures how far that is off; see rule/shadow.h */
    const mxb_path_target *path; /* if lambda changes */
    size_t path_times;
    bool exact_averages; /* exact moments, if they are on, cover the averages too */
} mxb_problem;

mxb_status mxb_problem_build(const struct mxb_model_context *context, mxb_problem *problem, mxb_error *error);

/* The samples that a run uses, and one more, as `last` is one more than its updates. */
static inline uint64_t mxb_last_sample(const mxb_problem *problem) {
    return mxb_samples_used(&problem->learner, problem->last) + 1;
}

/* Before the noise. */
static inline double mxb_move_reward(const mxb_problem *problem, size_t from, size_t to) {
    const double *by_move = problem->samples.moves->reward;
    return by_move ? by_move[from * problem->chain->states + to] : problem->samples.state_label[from];
}

/* The most tail averages that are under way at one time, each from half of a recorded t until that t. */
size_t mxb_open_tail_averages(const mxb_problem *problem);

static inline bool mxb_is_listed(const mxb_problem *problem, mxb_error_kind kind) {
    return mxb_error_position(&problem->errors, kind) < problem->errors.count;
}

/* ---- rare.c ---- */

/* How many times the mean square a rare run's squared error may be. It is infinite if steps may overshoot. */
double mxb_problem_burst(const mxb_problem *problem);
/* Whether a rare run may long stay where it learns less than the others. */
bool mxb_problem_may_stall(const mxb_problem *problem);

/* ---- floor.c ---- */

/* floors[MXB_ERROR_KINDS][times], whether or not the errors are measured. */
void mxb_problem_floors(const mxb_problem *problem, mxb_floor *floors);
/* Whether `initial` keeps enough digits if norms come from coefficients that are carried beside the values. */
bool mxb_problem_may_carry_coefficients(const mxb_problem *problem);
/* Whether the steps may make an error grow a thousandfold. */
bool mxb_problem_overshoots(const mxb_problem *problem);
/* A rough guess at the total or the prediction error at the last t, made without any run. */
double mxb_typical_error(const mxb_problem *problem, mxb_error_kind kind);

#endif
