/* Putting together results of one study: to go on from a file, and to merge parts. */
#include "batch/plan.h"

#include "base/file.h"

#include <inttypes.h>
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
        const mxb_input input = {stored->input_name[i], stored->input_name[i], stored->input[i].data,
                                 stored->input[i].length};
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

/* The same study can still give other numbers: through a program's own chain or kernel, or another form of the target.
 */
static const char *mismatch(const mxb_results *a, const mxb_results *b) {
    static const mxb_dim shared[] = {MXB_CASE, MXB_T, MXB_ERROR, MXB_CLAIM, MXB_DELTA, MXB_P};
    if (a->stream_version != b->stream_version) {
        return "its stream_version differs, so its runs drew other samples";
    }
    for (size_t i = 0; i < MXB_COUNT(shared); i++) {
        if (a->size[shared[i]] != b->size[shared[i]]) {
            return "it records other times or claims";
        }
    }
    for (size_t c = 0; c < a->size[MXB_CASE]; c++) {
        if (mxb_same(a->case_engine[c], "expansion") != mxb_same(b->case_engine[c], "expansion")) {
            return "it was run with another engine, whose floors differ";
        }
        const double uncertain = 4 * fmax(a->constant[MXB_TARGET_ERROR][c], b->constant[MXB_TARGET_ERROR][c]);
        if (fabs(a->constant[MXB_R1][c] - b->constant[MXB_R1][c]) > 1e-3 * a->constant[MXB_R1][c] + uncertain ||
            fabs(a->constant[MXB_ETA][c] / b->constant[MXB_ETA][c] - 1) > 1e-9 ||
            fabs(a->constant[MXB_T_MIX][c] / b->constant[MXB_T_MIX][c] - 1) > 1e-6) {
            return "its constants differ, so its chain or kernel was another";
        }
    }
    return NULL;
}

static void copy_rows(double *to, const double *from, size_t first, size_t count) {
    memcpy(to + first, from + first, count * sizeof *to);
}

static mxb_status absorb_case(mxb_results *into, const mxb_results *other, size_t c, mxb_error *error) {
    const size_t times = into->size[MXB_T];
    const size_t cells = into->size[MXB_ERROR] * times;
    if (into->exact_due[c] > 0 && other->exact_due[c] == 0) {
        const size_t bounds = into->size[MXB_CLAIM] * into->size[MXB_DELTA] * times;
        copy_rows(into->exact_mean_square, other->exact_mean_square, c * cells, cells);
        copy_rows(into->exact_bias, other->exact_bias, c * times, times);
        for (size_t at = c * bounds; at < (c + 1) * bounds; at++) {
            mxb_set_bound(into, at, mxb_get_bound(isnan(into->bound[at]) ? other : into, at));
        }
        into->exact_due[c] = 0;
    }
    const mxb_range *ranges = mxb_ranges_of(&other->done[c]);
    for (size_t i = 0; i < mxb_ranges_count(&other->done[c]); i++) {
        if (ranges[i].from == 0) {
            const size_t length = (size_t)MXB_SKETCH_RUNS * MXB_SKETCH_POINTS;
            copy_rows(into->sketch_runs, other->sketch_runs, c * length, length);
        }
        if (ranges[i].to <= MXB_MIN(into->size[MXB_RUN], other->size[MXB_RUN])) {
            memcpy(into->run_errors + (c * into->size[MXB_RUN] + ranges[i].from) * cells,
                   other->run_errors + (c * other->size[MXB_RUN] + ranges[i].from) * cells,
                   (ranges[i].to - ranges[i].from) * cells * sizeof(double));
        }
    }
    into->stale[c] = true;
    return mxb_results_add_runs(into, c, other->tally[c].data, other->tally[c].length, &other->done[c], error);
}

mxb_status mxb_absorb(mxb_results *into, const mxb_results *other, const char *advice, mxb_error *error) {
    const char *cause = mismatch(into, other);
    if (cause) {
        return MXB_BAD_AT(((mxb_place){other->path, 0}), "this file cannot be combined with the study: %s; %s", cause,
                          advice);
    }
    for (size_t c = 0; c < into->size[MXB_CASE]; c++) {
        MXB_TRY(absorb_case(into, other, c, error));
    }
    into->seconds += other->seconds;
    into->setup_seconds += other->setup_seconds;
    into->extended = fmax(into->extended, other->extended);
    MXB_TRY(mxb_extend_list(&into->arena, &into->version, other->version, error));
    MXB_TRY(mxb_extend_list(&into->arena, &into->engine, other->engine, error));
    MXB_TRY(mxb_extend_list(&into->arena, &into->isa, other->isa, error));
    MXB_TRY(mxb_extend_list(&into->arena, &into->blas_core, other->blas_core, error));
    return mxb_extend_list(&into->arena, &into->cpu, other->cpu, error);
}

/* Finds which earlier part holds runs that `part` has too, by reading them again. */
static mxb_status refuse_overlap(const char *const *paths, size_t count, const mxb_results *part, size_t c,
                                 mxb_error *error) {
    for (size_t i = 0; i < count; i++) {
        MXB_RESULTS(earlier);
        MXB_TRY(mxb_results_open(paths[i], &earlier, error));
        const mxb_range common = c < earlier->size[MXB_CASE]
                                     ? mxb_ranges_first_common(&earlier->done[c], &part->done[c])
                                     : (mxb_range){0, 0};
        if (common.from < common.to) {
            return MXB_BAD_AT(((mxb_place){part->path, 0}),
                              "this part overlaps '%s': both hold runs %" PRIu64 " to %" PRIu64
                              " of case %zu; leave one out",
                              paths[i], common.from, common.to - 1, c);
        }
    }
    return MXB_BAD_AT(((mxb_place){part->path, 0}), "this part overlaps an earlier one; leave one out");
}

static mxb_status merge_part(const char *const *paths, size_t index, const mxb_cases *cases, mxb_results **merged,
                             mxb_error *error) {
    static const char advice[] = "merge only parts of one study";
    MXB_RESULTS(part);
    MXB_TRY(mxb_results_open(paths[index], &part, error));
    MXB_TRY(mxb_require_same_study(part, cases, advice, error));
    for (size_t c = 0; c < MXB_MIN(part->size[MXB_CASE], (*merged)->size[MXB_CASE]); c++) {
        const mxb_range common = mxb_ranges_first_common(&(*merged)->done[c], &part->done[c]);
        MXB_TRY(common.from < common.to ? refuse_overlap(paths, index, part, c, error) : MXB_OK);
    }
    if (part->runs_asked <= (*merged)->runs_asked) {
        return mxb_absorb(*merged, part, advice, error);
    }
    MXB_TRY(mxb_absorb(part, *merged, advice, error)); /* the part that asks for the most runs describes the whole */
    mxb_results *smaller = *merged;
    *merged = part;
    part = smaller;
    return MXB_OK;
}

/* The output may be replaced only if no run would be lost, and never if it is one of the parts. */
static mxb_status check_output(const char *output, const mxb_results *merged, const mxb_cases *cases,
                               mxb_error *error) {
    static const char advice[] = "choose another output, or pass --force to replace it";
    MXB_RESULTS(old);
    MXB_TRY(mxb_results_open(output, &old, error));
    MXB_TRY(mxb_require_same_study(old, cases, advice, error));
    for (size_t c = 0; c < MXB_MIN(old->size[MXB_CASE], merged->size[MXB_CASE]); c++) {
        for (size_t i = 0; i < mxb_ranges_count(&old->done[c]); i++) {
            const mxb_range lost = mxb_ranges_first_gap(&merged->done[c], mxb_ranges_of(&old->done[c])[i]);
            if (lost.from < lost.to) {
                return MXB_BAD_AT(((mxb_place){output, 0}), "this file holds runs that the parts lack; %s", advice);
            }
        }
    }
    return MXB_OK;
}

mxb_status mxb_merge(const char *const *paths, size_t count, const mxb_options *options, mxb_results **results,
                     mxb_error *error) {
    options = mxb_options_or_defaults(options);
    const mxb_monitor monitor = mxb_monitor_for(options);
    *results = NULL;
    if (count == 0) {
        return MXB_BAD("there is nothing to merge; name the parts");
    }
    for (size_t i = 0; i < count; i++) {
        MXB_TRY(mxb_require_other_output(options, paths[i], error));
    }
    MXB_FILE_LOCK(lock);
    MXB_RESULTS(merged);
    MXB_RESULTS(first); /* keeps the inputs that `cases` points to */
    MXB_STUDY(study);
    MXB_CASES(cases);
    MXB_TRY(options->output ? mxb_lock_file(options->output, &lock, error) : MXB_OK);
    MXB_TRY(mxb_results_open(paths[0], &first, error));
    MXB_TRY(mxb_results_open(paths[0], &merged, error));
    MXB_TRY(mxb_stored_study(first, &study, &cases, error));
    for (size_t i = 1; i < count; i++) {
        MXB_TRY(mxb_tick(&monitor, "merging", (double)i, (double)count, error));
        MXB_TRY(merge_part(paths, i, &cases, &merged, error));
    }
    MXB_TRY(mxb_results_derive(merged, monitor.threads, error));
    if (options->output) {
        MXB_TRY(mxb_file_exists(options->output) && !options->force
                    ? check_output(options->output, merged, &cases, error)
                    : MXB_OK);
        MXB_TRY(mxb_results_save(merged, options->output, error));
    }
    *results = merged;
    merged = NULL;
    return MXB_OK;
}
