#include "learn/learner.h"

#include "study/study.h"

#include <string.h>

enum { FIRST_CAPACITY = 256 };

/* The learner may outlive the study, so it owns all of its settings. */
static mxb_status copy_section(mxb_arena *arena, const mxb_study *study, const char *name, mxb_node **section,
                               mxb_error *error) {
    const mxb_node *given = mxb_node_get(study->root, name);
    const mxb_place place = {name, 0};
    return given ? mxb_node_copy(arena, given, place, section, error)
                 : mxb_node_new(arena, MXB_MAP, place, section, error);
}

static mxb_status configure(mxb_learner *learner, const mxb_study *study, mxb_error *error) {
    mxb_arena *arena = &learner->arena;
    mxb_node *kernel = NULL;
    mxb_node *settings = NULL;
    MXB_TRY(copy_section(arena, study, "kernel", &kernel, error));
    MXB_TRY(copy_section(arena, study, "learner", &settings, error));
    if (kernel->kind == MXB_MAP && !mxb_node_get(kernel, "type")) {
        MXB_TRY(mxb_node_set_text(arena, kernel, "type", "gaussian", error));
    }
    if (settings->kind == MXB_MAP && !mxb_node_get(settings, "lambda")) {
        MXB_TRY(mxb_node_set_text(arena, settings, "lambda", "0.01", error));
    }
    if (settings->kind == MXB_MAP && !mxb_node_get(settings, "theta") && !mxb_node_get(settings, "step")) {
        MXB_TRY(mxb_node_set_text(arena, settings, "theta", "0.6", error));
    }
    MXB_TRY(mxb_kernel_bind(arena, kernel, study->has_custom_kernel ? &study->custom_kernel : NULL, &learner->kernel,
                            error));
    MXB_TRY(mxb_kernel_accepts(&learner->kernel, learner->dimension, error));
    MXB_TRY(mxb_learner_bind(arena, settings, &learner->settings, error));
    if (learner->settings.start || learner->settings.average == MXB_AVERAGE_TAIL) {
        return MXB_BAD("the online learner starts at 0 and averages `all` or `none`; remove learner.%s",
                       learner->settings.start ? "start" : "average");
    }
    const mxb_profile profile = mxb_kernel_profile(&learner->kernel, learner->dimension);
    if (profile.terms) {
        const mxb_line_sums sums = learner->settings.average ? MXB_SUM_VALUES : MXB_NO_SUMS;
        return mxb_line_open(&learner->line_arena, &profile, sums, FIRST_CAPACITY, &learner->line, error);
    }
    const mxb_domain domain = {learner->dimension, -INFINITY, INFINITY, 0, MXB_MOST_DIMENSIONS, true};
    MXB_TRY(mxb_kernel_expand(arena, &learner->kernel, domain, &learner->basis, error));
    learner->terms = learner->capacity = learner->basis.count;
    MXB_NEW(learner->coefficient, arena, learner->terms);
    MXB_NEW(learner->average, arena, learner->terms);
    MXB_NEW(learner->row, arena, learner->terms);
    return MXB_OK;
}

mxb_status mxb_learner_open(const mxb_study *study, size_t dimension, mxb_learner **learner, mxb_error *error) {
    mxb_arena arena = {0};
    *learner = NULL;
    if (dimension < 1 || dimension > MXB_MOST_DIMENSIONS) {
        return MXB_BAD("x has %zu dimensions; it must have from 1 to %d", dimension, MXB_MOST_DIMENSIONS);
    }
    MXB_NEW(*learner, &arena, 1);
    **learner = (mxb_learner){.arena = arena, .dimension = dimension, .t = 1};
    return configure(*learner, study, error);
}

mxb_status mxb_learner_start(mxb_learner *learner, mxb_sample_limits limits, mxb_error *error) {
    double *constant = learner->constant;
    constant[MXB_STEPS] = limits.steps;
    constant[MXB_LAMBDA] = constant[MXB_KAPPA] = learner->settings.lambda;
    constant[MXB_ETA] = learner->settings.lambda + limits.largest_diagonal;
    constant[MXB_ALPHA] = constant[MXB_KAPPA] / constant[MXB_ETA];
    constant[MXB_C_K] = sqrt(limits.largest_diagonal);
    constant[MXB_M] = limits.largest_label;
    constant[MXB_T_MIX] = constant[MXB_T_MIX_ASSUMED] = NAN;
    return mxb_steps_prepare(&learner->arena, &learner->settings, constant, 1, &(mxb_monitor){0}, &learner->steps,
                             error);
}

mxb_status mxb_learner_new(const mxb_study *study, size_t dimension, mxb_learner **learner, mxb_error *error) {
    mxb_status status = mxb_learner_open(study, dimension, learner, error);
    if (status == MXB_OK) {
        const mxb_sample_limits limits = {mxb_kernel_largest_diagonal(&(*learner)->kernel, INFINITY), NAN, NAN};
        status = mxb_learner_start(*learner, limits, error);
    }
    if (status != MXB_OK) {
        mxb_learner_free(*learner);
        *learner = NULL;
    }
    return status;
}

void mxb_learner_free(mxb_learner *learner) {
    if (learner) {
        mxb_arena_release(&learner->line_arena);
        mxb_arena arena = learner->arena; /* which holds the learner itself */
        mxb_arena_release(&arena);
    }
}

static mxb_status grow_line(mxb_learner *learner, mxb_error *error) {
    MXB_SCRATCH(grown);
    const mxb_line *old = &learner->line;
    mxb_line line;
    if (old->capacity == MXB_MOST_CENTRES) {
        return MXB_BAD("the learner holds at most 2^31 distinct points");
    }
    MXB_TRY(mxb_line_open(&grown, &old->profile, old->sums, 2 * old->capacity, &line, error));
    mxb_line_copy(&line, old);
    learner->line = line;
    mxb_arena_release(&learner->line_arena);
    mxb_arena_adopt(&learner->line_arena, &grown);
    return MXB_OK;
}

static mxb_status make_room(mxb_learner *learner, mxb_error *error) {
    if (learner->line.capacity) {
        return learner->line.centres < learner->line.capacity ? MXB_OK : grow_line(learner, error);
    }
    if (learner->basis.count || learner->terms < learner->capacity) {
        return MXB_OK;
    }
    const size_t capacity = MXB_MAX(FIRST_CAPACITY, 2 * learner->capacity);
    MXB_ARRAY(double, coefficient, &learner->arena, capacity);
    MXB_ARRAY(double, average, &learner->arena, capacity);
    MXB_ARRAY(double, centres, &learner->arena, capacity * learner->dimension);
    MXB_NEW(learner->row, &learner->arena, capacity);
    const size_t bytes = learner->terms * sizeof(double);
    memcpy(coefficient, learner->coefficient, bytes);
    memcpy(average, learner->average, bytes);
    for (size_t j = 0; learner->centres && j < learner->dimension; j++) {
        memcpy(centres + j * capacity, learner->centres + j * learner->capacity, bytes);
    }
    learner->coefficient = coefficient;
    learner->average = average;
    learner->centres = centres;
    learner->capacity = capacity;
    return MXB_OK;
}

typedef struct {
    double iterate, prediction; /* the second is the average's, if there is one */
} values;

/* Leaves the route to x, or each term's value at x in `row`. */
static values evaluate(mxb_learner *learner, const double *x) {
    const bool averages = learner->settings.average;
    if (learner->line.capacity) {
        mxb_line_find(1, &learner->line, x, &learner->route);
        const mxb_line_entry at_x = mxb_line_values(&learner->line, &learner->route);
        return (values){at_x.function[0], averages ? at_x.sum[0] / (double)learner->t : at_x.function[0]};
    }
    if (learner->basis.count) {
        mxb_monomials(&learner->basis, x, learner->row);
    } else if (learner->terms) {
        mxb_kernel_row(&learner->kernel, x,
                       (mxb_points){learner->centres, learner->terms, learner->dimension, learner->capacity},
                       learner->row);
    }
    const double iterate = mxb_dot(learner->terms, learner->row, learner->coefficient);
    return (values){iterate, averages ? mxb_dot(learner->terms, learner->row, learner->average) : iterate};
}

double mxb_learner_predict(mxb_learner *learner, const double *x) {
    MXB_SERIAL_BLAS();
    return evaluate(learner, x).prediction;
}

/* w = keep w + gain K_x, where x was the last to be evaluated and t has been counted. */
static void update_line(mxb_learner *learner, double keep, double gain) {
    const double share = learner->settings.average ? 1 : 0; /* of the new w that the sum gains */
    mxb_line_apply(&learner->line, (mxb_line_change){{keep, 1}, {share * keep, 0}});
    mxb_line_add(&learner->line, &learner->route, (mxb_line_entry){{gain, 0}, {share * gain, 0}});
}

/* The same for terms that are in arrays. */
static void update_terms(mxb_learner *learner, const double *x, double keep, double gain) {
    mxb_scale(learner->terms, keep, learner->coefficient);
    if (learner->basis.count) {
        mxb_axpy(learner->terms, gain, learner->row, learner->coefficient);
    } else {
        for (size_t j = 0; j < learner->dimension; j++) {
            learner->centres[j * learner->capacity + learner->terms] = x[j];
        }
        learner->coefficient[learner->terms++] = gain;
    }
    if (learner->settings.average) {
        const double t = (double)learner->t;
        mxb_scale(learner->terms, 1 - 1 / t, learner->average);
        mxb_axpy(learner->terms, 1 / t, learner->coefficient, learner->average);
    }
}

mxb_status mxb_learner_step(mxb_learner *learner, const double *x, double y, double *prediction, mxb_error *error) {
    const double gamma = mxb_step_at(&learner->steps, learner->t);
    MXB_TRY(mxb_step_check(&learner->steps, learner->t, gamma, error));
    if (!isfinite(y + mxb_dot(learner->dimension, x, x))) {
        return MXB_BAD("sample %.0f has a value that is not finite", (double)learner->t);
    }
    MXB_TRY(make_room(learner, error));
    const values at_x = evaluate(learner, x);
    *prediction = at_x.prediction;
    learner->gamma = gamma;
    learner->residual = y - at_x.iterate;
    const double gain = gamma * learner->residual;
    if (!isfinite(gain)) {
        return MXB_BAD("the iteration diverged at sample %.0f, with a step of %g; use a smaller learner.step, or "
                       "standardize x",
                       (double)learner->t, gamma);
    }
    const double keep = 1 - gamma * learner->settings.lambda;
    learner->t++;
    if (learner->line.capacity) {
        update_line(learner, keep, gain);
    } else {
        update_terms(learner, x, keep, gain);
    }
    return MXB_OK;
}

mxb_status mxb_learner_update(mxb_learner *learner, const double *x, double y, mxb_error *error) {
    MXB_SERIAL_BLAS();
    double prediction = 0;
    return mxb_learner_step(learner, x, y, &prediction, error);
}
