/* Fills in what results know before any run. */
#include "batch/plan.h"

#include "base/escape.h"
#include "base/machine.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

mxb_status mxb_extend_list(mxb_arena *arena, const char **list, const char *more, mxb_error *error) {
    for (size_t length = 0; *more; more += length + strspn(more + length, "; ")) {
        MXB_TEXT(padded);
        MXB_TEXT(entry);
        length = strcspn(more, ";");
        mxb_putf(&padded, "; %s;", *list);
        mxb_putf(&entry, "; %.*s;", (int)length, more);
        MXB_TRY(mxb_text_check(&padded, error));
        MXB_TRY(mxb_text_check(&entry, error));
        if (!strstr(padded.data, entry.data)) {
            mxb_text_clear(&padded);
            mxb_putf(&padded, "%s%s%.*s", *list, **list ? "; " : "", (int)length, more);
            MXB_TRY(mxb_text_keep(&padded, arena, list, error));
        }
    }
    return MXB_OK;
}

/* Keeps the list falling, and free of repeats. */
static void add_chance(double *list, size_t *count, double chance) {
    size_t at = 0;
    while (at < *count && list[at] > chance) {
        at++;
    }
    if (at == *count || list[at] != chance) {
        memmove(list + at + 1, list + at, ((*count)++ - at) * sizeof *list);
        list[at] = chance;
    }
}

/* The chances above the plain runs' quantiles. */
static size_t list_chances(const mxb_cases *cases, double *above) {
    static const double always[] = {0.95, 0.75, 0.5, 0.25, 0.05};
    size_t count = 0;
    for (size_t i = 0; i < MXB_COUNT(always) + cases->deltas; i++) {
        add_chance(above, &count, i < MXB_COUNT(always) ? always[i] : cases->delta[i - MXB_COUNT(always)]);
    }
    return count;
}

/* Those of the tails: each delta, and each decade down to the first below them all. */
static size_t list_tail_chances(const mxb_cases *cases, double *above) {
    size_t count = 0;
    for (size_t d = 0; d < cases->deltas; d++) {
        add_chance(above, &count, cases->delta[d]);
    }
    const double least = above[count - 1];
    for (uint64_t power = 10; above[count - 1] >= least; power *= 10) {
        add_chance(above, &count, 1 / (double)power);
    }
    return count;
}

mxb_status mxb_describe_runs(const mxb_cases *cases, mxb_results *r, mxb_error *error) {
    MXB_TEXT(text);
    r->runs_asked = (double)cases->runs;
    for (size_t c = 0; c < cases->count; c++) {
        r->runs_wanted[c] = (double)cases->runs;
        r->populations_wanted[c] = (double)cases->tails.populations;
    }
    mxb_put_document(&text, cases->resolved);
    return mxb_text_keep(&text, &r->arena, &r->study, error);
}

static mxb_status describe_input(const mxb_input *input, size_t i, mxb_results *r, mxb_error *error) {
    MXB_TRY(mxb_keep(input->name, &r->arena, &r->input_name[i], error));
    if (input->digest) {
        char whole[PATH_MAX];
        MXB_TRY(mxb_keep(input->digest, &r->arena, &r->input_digest[i], error));
        return mxb_keep(realpath(input->path, whole) ? whole : input->path, &r->arena, &r->input_path[i], error);
    }
    mxb_put_bytes(&r->input[i], input->bytes, input->length);
    return mxb_text_check(&r->input[i], error);
}

static mxb_status describe_provenance(const mxb_cases *cases, mxb_results *r, mxb_error *error) {
    MXB_TEXT(text);
    char word[128];
    mxb_put(&text, "mixbound run ");
    mxb_put_shell(&text, cases->study->path ? cases->study->path : "study.yaml");
    mxb_put(&text, cases->study->changes);
    MXB_TRY(mxb_text_keep(&text, &r->arena, &r->command, error));
    MXB_TRY(mxb_keep(cases->title, &r->arena, &r->title, error));
    mxb_format(word, sizeof word, "%" PRIu64, cases->seed);
    MXB_TRY(mxb_keep(word, &r->arena, &r->seed, error));
    mxb_machine_cpu_name(word, sizeof word);
    MXB_TRY(mxb_keep(word, &r->arena, &r->cpu, error));
    r->version = mxb_version();
    r->blas_core = mxb_blas_core();
    r->engine = r->isa = "";
    r->stream_version = MXB_STREAM_VERSION;
    r->bounds_version = MXB_BOUNDS_VERSION;
    r->confidence = cases->confidence;
    r->looks = mxb_cases_stop_early(cases) ? MXB_LOOKS : 1;
    for (size_t i = 0; i < cases->inputs.count; i++) {
        MXB_TRY(describe_input(&cases->inputs.input[i], i, r, error));
    }
    return MXB_OK;
}

static mxb_status describe_sweep(const mxb_cases *cases, mxb_results *r, mxb_error *error) {
    for (size_t a = 0; a < cases->axes; a++) {
        const mxb_axis *axis = &cases->axis[a];
        MXB_TRY(mxb_keep(axis->key, &r->arena, &r->axis_key[a], error));
        r->axis_step[a] = (double)axis->step;
        r->axis_count[a] = (double)axis->values->count;
        for (size_t c = 0; c < cases->count; c++) {
            MXB_TEXT(text);
            const mxb_node *value = mxb_axis_value(axis, c);
            if (value->kind == MXB_SCALAR) {
                mxb_put(&text, value->text);
            } else {
                mxb_put_node(&text, value);
            }
            MXB_TRY(mxb_text_keep(&text, &r->arena, &r->axis_text[c * cases->axes + a], error));
        }
    }
    return MXB_OK;
}

void mxb_describe_samples(const mxb_cases *cases, mxb_results *r) {
    for (size_t c = 0; c < cases->count; c++) {
        const mxb_case *item = &cases->item[c];
        for (size_t time = 0, times = mxb_case_times(r, c); time < times; time++) {
            const uint64_t drawn = mxb_samples_drawn(&item->problem.learner, (uint64_t)r->t[time]);
            r->samples[c * r->size[MXB_T] + time] = (double)drawn * (double)item->chain.thin;
        }
    }
}

static mxb_status describe_coordinates(const mxb_cases *cases, const double *above, mxb_results *r, mxb_error *error) {
    for (size_t c = 0; c < cases->count; c++) {
        r->case_number[c] = (double)c;
        r->constant[MXB_STEPS][c] = (double)cases->item[c].problem.last;
        r->tail_size[c] = (double)cases->tails.size;
        r->work.stale[c] = true;
    }
    for (size_t i = 0; i < cases->tails.times; i++) {
        r->tail_t[i] = (double)cases->tails.time[i];
    }
    for (size_t i = 0; i < cases->times; i++) {
        r->t[i] = (double)cases->time[i];
    }
    for (size_t i = 0; i < cases->errors.count; i++) {
        r->error[i] = mxb_error_name(cases->errors.kind[i]);
    }
    mxb_describe_samples(cases, r);
    memcpy(r->delta, cases->delta, cases->deltas * sizeof *r->delta);
    for (size_t p = 0; p < r->size[MXB_P]; p++) {
        char decimal[32];
        mxb_format(decimal, sizeof decimal, "%.15f", 1 - above[p]);
        r->p[p] = mxb_strtod(decimal, NULL);
        r->above_p[p] = above[p];
    }
    for (size_t i = 0; i < cases->claims; i++) {
        MXB_TRY(mxb_results_name_claim(r, i, &cases->claim[i], error));
    }
    return MXB_OK;
}

mxb_status mxb_results_for(const mxb_cases *cases, mxb_results **results, mxb_error *error) {
    double above[MXB_MOST_DELTAS + 5] = {0};
    double tail_p[MXB_MOST_TAIL_CHANCES] = {0};
    MXB_TRY(mxb_results_new(results, error));
    mxb_results *r = *results;
    r->size[MXB_CASE] = cases->count;
    r->size[MXB_T] = cases->times;
    r->size[MXB_ERROR] = cases->errors.count;
    r->size[MXB_CLAIM] = cases->claims;
    r->size[MXB_DELTA] = cases->deltas;
    r->size[MXB_P] = list_chances(cases, above);
    r->size[MXB_TAIL_T] = cases->tails.times;
    r->size[MXB_TAIL_P] = cases->tails.times ? list_tail_chances(cases, tail_p) : 0;
    r->size[MXB_AXIS] = cases->axes;
    r->size[MXB_INPUT] = cases->inputs.count;
    /* A saved tally takes some 4 kB a cell, once in memory and once in the image. */
    const double tallies =
        (double)(cases->count * cases->errors.count * cases->times) * fmin(8000, 100 + 8 * (double)cases->runs) +
        (double)(cases->count * cases->tails.errors.count * cases->tails.times * cases->tails.populations) * 3 *
            fmin(20000, 20 * (double)cases->tails.size);
    MXB_TRY(mxb_require_memory(tallies, "the tallies", "use fewer cases or times", error));
    MXB_TRY(mxb_results_allocate(r, error));
    MXB_TRY(mxb_describe_runs(cases, r, error));
    MXB_TRY(describe_provenance(cases, r, error));
    MXB_TRY(describe_sweep(cases, r, error));
    memcpy(r->tail_p, tail_p, r->size[MXB_TAIL_P] * sizeof *tail_p);
    return describe_coordinates(cases, above, r, error);
}

/* Evenly in log k, as far as the curve has points there. */
static void thin_curve(const mxb_mixing *mixing, double *k, double *d) {
    const double ratio = pow(mixing->curve[mixing->points - 1].k, 1.0 / (MXB_CURVE_POINTS - 3));
    size_t kept = 0;
    for (size_t i = 0; i < mixing->points && kept < MXB_CURVE_POINTS; i++) {
        if (kept == 0 || mixing->curve[i].k >= k[kept - 1] * ratio || mixing->curve[i].k == mixing->t_mix) {
            k[kept] = mixing->curve[i].k;
            d[kept++] = mixing->curve[i].d;
        }
    }
}

static double floor_of(const mxb_floor *floor, double value) {
    return mxb_wide_value(mxb_floor_at(floor, mxb_wide_of(value)));
}

static mxb_status describe_floors(mxb_results *r, size_t c, const mxb_problem *problem, mxb_error *error) {
    static const mxb_floor none = {NAN, {NAN, 0}, {NAN, 0}};
    MXB_SCRATCH(scratch);
    const size_t times = problem->times;
    const double *constant = problem->constant;
    MXB_ARRAY(mxb_floor, floors, &scratch, MXB_ERROR_KINDS * times);
    mxb_problem_floors(problem, floors);
    for (size_t cell = 0; cell < problem->errors.count * times; cell++) {
        const mxb_error_kind kind = problem->errors.kind[cell / times];
        mxb_set_floor(r, mxb_at_cell(r, c, cell / times, cell % times),
                      problem->measured[kind] ? &floors[kind * times + cell % times] : &none);
    }
    /* The floor at t = 1 knows which part of the target's error changes its norm only to second order. */
    r->r1_doubt[c] = problem->time[0] == 1 && problem->has_target && problem->splits
                         ? floor_of(&floors[MXB_INITIAL * times], constant[MXB_R1])
                         : constant[MXB_TARGET_ERROR];
    const mxb_numerics *numerics = &problem->numerics;
    const double of_gradient = numerics->most_curvature * constant[MXB_TARGET_ERROR];
    r->eigenvalue_doubt[c] = numerics->eigenvalue_error;
    r->s2_doubt[c] =
        isfinite(constant[MXB_S2]) ? numerics->s2_error + of_gradient * (2 * sqrt(constant[MXB_S2]) + of_gradient) : 0;
    r->burst[c] = mxb_problem_burst(problem);
    r->may_stall[c] = mxb_problem_may_stall(problem);
    r->noise_degrees[c] = problem->samples.noise.degrees > 0 && problem->samples.noise.size > 0
                              ? problem->samples.noise.degrees
                              : INFINITY;
    r->misfit_doubt[c] =
        !problem->why_no_prediction ? floor_of(&floors[MXB_PREDICTION * times], constant[MXB_APPROXIMATION]) : 0;
    return MXB_OK;
}

mxb_status mxb_describe_case(mxb_results *r, size_t c, const mxb_case *item, mxb_error *error) {
    const mxb_problem *problem = &item->problem;
    const mxb_mixing *mixing = &problem->chain->mixing;
    const mxb_sketch *sketch = &problem->sketch;
    const mxb_case_facts facts = mxb_facts_of(problem);
    mxb_results_set_facts(r, c, &facts);
    r->exact_due[c] = item->exact;
    r->chain_note[c] = mixing->caveat ? mixing->caveat : "";
    MXB_TRY(describe_floors(r, c, problem, error));
    if (mixing->points > 0) {
        thin_curve(mixing, r->curve_k + c * MXB_CURVE_POINTS, r->curve_d + c * MXB_CURVE_POINTS);
    }
    memcpy(r->sketch_x + c * MXB_SKETCH_POINTS, sketch->x, sketch->count * sizeof(double));
    memcpy(r->sketch_regression + c * MXB_SKETCH_POINTS, sketch->regression, sketch->count * sizeof(double));
    memcpy(r->sketch_target + c * MXB_SKETCH_POINTS, sketch->target, sketch->count * sizeof(double));
    return MXB_OK;
}
