/* The minimiser of the regularised logistic risk on a finite chain, by Newton's method in the kernel's features. */
#include "model/finite/finite.h"

#include <float.h>
#include <string.h>

enum { MOST_ITERATIONS = 500, MOST_HALVINGS = 60 };

typedef struct {
    const mxb_problem *problem;
    const mxb_frame *frame;
    double lambda;
    double *fitted, *slope;   /* [states] */
    double *scaled, *hessian; /* [states][size] and [size][size] */
    double *step, *trial;     /* [size] */
} newton;

double mxb_logistic_slope(double value, double mean_label) {
    return (1 - mean_label) / 2 / (1 + exp(-value)) - (1 + mean_label) / 2 / (1 + exp(value));
}

/* Sets `fitted`, and `slope` times the stationary law. */
static void evaluate(const newton *n, const double *w) {
    const mxb_problem *problem = n->problem;
    const size_t states = problem->chain->states;
    mxb_gemv(states, n->frame->size, mxb_plain(n->frame->rows, n->frame->stride), w, n->fitted);
    for (size_t i = 0; i < states; i++) {
        n->slope[i] = problem->chain->stationary[i] * mxb_logistic_slope(n->fitted[i], mxb_data_of(problem)->label[i]);
    }
}

static void fill_hessian(const newton *n) {
    const size_t states = n->problem->chain->states;
    const size_t r = n->frame->size;
    for (size_t i = 0; i < states; i++) {
        memcpy(n->scaled + i * r, n->frame->rows + i * n->frame->stride, r * sizeof(double));
        mxb_scale(r, sqrt(n->problem->chain->stationary[i]) / (2 * cosh(n->fitted[i] / 2)), n->scaled + i * r);
    }
    mxb_gemm(r, r, states, mxb_flipped(n->scaled, r), mxb_plain(n->scaled, r), 0, n->hessian, r);
    for (size_t j = 0; j < r; j++) {
        n->hessian[j * r + j] += n->lambda;
    }
}

/* Of the risk at w. */
static void take_gradient(const newton *n, const double *w, double *gradient) {
    evaluate(n, w);
    mxb_gemv(n->frame->size, n->problem->chain->states, mxb_flipped(n->frame->rows, n->frame->stride), n->slope,
             gradient);
    mxb_axpy(n->frame->size, n->lambda, w, gradient);
}

/* The risk is convex, so it has fallen if it still falls at the end of the step. Near the minimum, where no value
 * changes by much, the whole step is safe. */
static void take_step(const newton *n, double *w) {
    const size_t r = n->frame->size;
    double *gradient = n->trial + r;
    const double change = mxb_norm(r, n->step) * n->problem->numerics.feature_size;
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++) {
        memcpy(n->trial, w, r * sizeof *w);
        mxb_axpy(r, -ldexp(1, -halvings), n->step, n->trial);
        take_gradient(n, n->trial, gradient);
        if (ldexp(change, -halvings) < 0.5 || mxb_dot(r, gradient, n->step) >= 0) {
            break;
        }
    }
    memcpy(w, n->trial, r * sizeof *w);
}

/* Goes on until the steps, having become tiny, no longer shrink. *last is the norm of the one that was not taken. */
static bool converge(const newton *n, double *w, double *last) {
    const size_t r = n->frame->size;
    const double unit = 1 / n->problem->numerics.feature_size;
    *last = INFINITY;
    for (size_t done = 0; done < MOST_ITERATIONS; done++) {
        bool solved = false;
        take_gradient(n, w, n->step);
        fill_hessian(n);
        mxb_solve_definite(r, n->hessian, n->step, &solved);
        const double before = *last;
        *last = mxb_norm(r, n->step);
        if (!solved || !isfinite(*last)) {
            return false;
        }
        if (*last < 1e-5 * unit && *last >= before / 2) {
            return true;
        }
        take_step(n, w);
    }
    return false;
}

mxb_status mxb_logistic_target(const mxb_problem *problem, double lambda, double *w, mxb_logistic_fit *fit,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_frame *frame = &mxb_finite_of(problem)->features;
    const size_t states = problem->chain->states;
    const size_t r = frame->size;
    newton n = {problem, frame, lambda};
    MXB_NEW(n.fitted, &scratch, states);
    MXB_NEW(n.slope, &scratch, states);
    MXB_NEW(n.scaled, &scratch, states * r);
    MXB_NEW(n.hessian, &scratch, r * r);
    MXB_NEW(n.step, &scratch, r);
    MXB_NEW(n.trial, &scratch, 2 * r);
    memset(w, 0, r * sizeof *w);
    const bool converged = converge(&n, w, &fit->last_step);
    if (converged) {
        fill_hessian(&n);
        MXB_TRY(mxb_symmetric_eigenvalues(r, n.hessian, n.step, error));
        fit->curvature = fmax(lambda, n.step[0] - 4 * DBL_EPSILON * (double)r * n.step[r - 1]);
    }
    const mxb_gram *gram = mxb_finite_of(problem)->gram;
    if (!converged || !(fit->curvature > 0) || (lambda == 0 && !gram->whole)) {
        return MXB_BAD_AT(mxb_node_place(problem->learner.section, "lambda"),
                          "at learner.lambda = %g the logistic risk has no minimiser that can be computed, as when the "
                          "labels can be separated; raise it",
                          lambda);
    }
    return MXB_OK;
}

mxb_status mxb_require_signs(const mxb_problem *problem, mxb_error *error) {
    const mxb_node *section = mxb_data_of(problem)->section;
    if (problem->samples.noise.size > 0) {
        return MXB_BAD_AT(mxb_node_place(section, "noise"),
                          "learner.loss: logistic needs labels of +1 and -1, so its only data.noise is flip");
    }
    for (size_t i = 0; i < problem->chain->states; i++) {
        if (fabs(problem->samples.state_label[i]) != 1) {
            mxb_word room;
            return MXB_BAD_AT(mxb_node_place(section, "y"),
                              "learner.loss: logistic needs labels of +1 and -1, but data.y is %s at the state '%.60s'",
                              mxb_exact(problem->samples.state_label[i]).text,
                              mxb_state_name(problem->chain, i, &room));
        }
    }
    return MXB_OK;
}
