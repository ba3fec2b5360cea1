/* Whether stored results belong to a study. */
#include "batch/plan.h"

#include "base/file.h"

#include <string.h>

static double no_kernel(const double *x, const double *y, size_t dimension, void *user) {
    (void)x;
    (void)y;
    (void)dimension;
    (void)user;
    return NAN;
}

mxb_status mxb_stored_study(const mxb_results *stored, mxb_study **study, mxb_cases *cases, mxb_error *error) {
    MXB_TRY(mxb_study_from_text(stored->path, stored->study, strlen(stored->study), study, error));
    mxb_study_use_kernel(*study, &(mxb_custom_kernel){no_kernel, 1, NULL}); /* it is only compared, never run */
    MXB_TRY(mxb_cases_resolve(*study, (*study)->root, false, cases, error));
    for (size_t i = 0; i < stored->size[MXB_INPUT]; i++) {
        mxb_input input = {stored->input_name[i], stored->input_name[i], stored->input[i].data,
                           stored->input[i].length};
        if (stored->input_digest[i][0]) { /* where it was, or else under its name from here */
            input = (mxb_input){input.name,
                                mxb_file_exists(stored->input_path[i]) || !mxb_file_exists(input.name)
                                    ? stored->input_path[i]
                                    : input.name,
                                .digest = stored->input_digest[i]};
        }
        MXB_TRY(mxb_inputs_add(&cases->inputs, input, error));
    }
    return MXB_OK;
}

mxb_status mxb_require_same_study(const mxb_results *stored, const mxb_cases *cases, const char *advice,
                                  mxb_error *error) {
    MXB_STUDY(study);
    MXB_CASES(was);
    MXB_TEXT(difference);
    MXB_TRY(mxb_stored_study(stored, &study, &was, error));
    mxb_put_difference(&difference, &was, cases);
    MXB_TRY(mxb_text_check(&difference, error));
    if (difference.length) {
        return MXB_BAD_AT(((mxb_place){stored->path, 0}), "this file holds another study: %s; %s", difference.data,
                          advice);
    }
    return MXB_OK;
}

static const char *layout_difference(const mxb_results *a, const mxb_results *b) {
    static const mxb_dim shared[] = {MXB_CASE, MXB_T, MXB_DELTA, MXB_P, MXB_TAIL_T, MXB_TAIL_P};
    if (a->stream_version != b->stream_version) {
        return "its stream_version differs, so its runs drew other samples";
    }
    for (size_t i = 0; i < MXB_COUNT(shared); i++) {
        if (a->size[shared[i]] != b->size[shared[i]]) {
            return "it records other times or deltas";
        }
    }
    return NULL;
}

/* Engines whose targets have one form have the same floors. */
static mxb_target_form form_of(const mxb_results *r, size_t c) {
    mxb_engine_needs needs;
    mxb_error unknown;
    return mxb_engine_needs_of(r->case_engine[c], &needs, &unknown) == MXB_OK ? needs.form : MXB_ANY_FORM;
}

void mxb_keep_stored_forms(mxb_cases *cases, const mxb_results *stored) {
    for (size_t c = 0; c < MXB_MIN(cases->count, stored->size[MXB_CASE]); c++) {
        cases->item[c].stored_form = form_of(stored, c);
    }
}

mxb_status mxb_require_same_layout(const mxb_results *r, const mxb_results *other, const char *advice,
                                   mxb_error *error) {
    const char *cause = layout_difference(r, other);
    const mxb_place place = {other->path, 0};
    if (cause) {
        return MXB_BAD_AT(place, "this file cannot be combined with the study: %s; %s", cause, advice);
    }
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        if (form_of(r, c) != form_of(other, c)) {
            return MXB_BAD_AT(place,
                              "this file was run with the engine '%s', whose floors differ from those of '%s'; make "
                              "all the runs with one --engine, or %s",
                              other->case_engine[c], r->case_engine[c], advice);
        }
    }
    return MXB_OK;
}

mxb_status mxb_absorb_provenance(mxb_results *into, const mxb_results *other, mxb_error *error) {
    into->seconds += other->seconds;
    into->setup_seconds += other->setup_seconds;
    into->extended = fmax(into->extended, other->extended);
    MXB_TRY(mxb_extend_list(&into->arena, &into->version, other->version, error));
    MXB_TRY(mxb_extend_list(&into->arena, &into->engine, other->engine, error));
    MXB_TRY(mxb_extend_list(&into->arena, &into->isa, other->isa, error));
    MXB_TRY(mxb_extend_list(&into->arena, &into->blas_core, other->blas_core, error));
    return mxb_extend_list(&into->arena, &into->cpu, other->cpu, error);
}
