/* Putting claims and runs into results. */
#include "results/results.h"

#include "stats/recount.h"

#include <pthread.h>

static double floor_at_start(const mxb_results *r, size_t c, size_t error, double value) {
    const mxb_floor floor = mxb_get_floor(r, mxb_at_cell(r, c, error, 0));
    return mxb_wide_value(mxb_floor_at(&floor, mxb_wide_of(value)));
}

/* Files of the first release store neither doubt, but they all record the prediction error. */
static double doubt_of_r1(const mxb_results *r, size_t c, const double *constant) {
    return isnan(constant[MXB_R1]) ? 0 : isnan(r->r1_doubt[c]) ? constant[MXB_TARGET_ERROR] : r->r1_doubt[c];
}

static double doubt_of_misfit(const mxb_results *r, size_t c, const double *constant) {
    const size_t prediction = mxb_find_error(r, MXB_PREDICTION);
    return mxb_is_measured(r, c, prediction) ? floor_at_start(r, c, prediction, constant[MXB_APPROXIMATION])
                                             : fmax(0, r->misfit_doubt[c]);
}

static mxb_status keep_source(mxb_results *r, size_t index, const mxb_claim *claim, mxb_error *error) {
    MXB_TEXT(source);
    const char *const parts[] = {claim->source, claim->version, claim->read_from};
    for (size_t i = 0; i < MXB_COUNT(parts); i++) {
        if (parts[i]) {
            mxb_putf(&source, "%s%s%s", source.length ? "; " : "", i == 2 ? "read from " : "", parts[i]);
        }
    }
    return mxb_text_keep(&source, &r->arena, &r->claim_source[index], error);
}

static mxb_status keep_terms(mxb_results *r, size_t index, const mxb_claim *claim, mxb_error *error) {
    MXB_TEXT(where);
    MXB_TEXT(conditions);
    for (size_t i = 0; i < claim->definitions; i++) {
        mxb_putf(&where, "%s%s = %s", i ? "; " : "", claim->where[i].name, claim->where[i].text);
    }
    for (size_t i = 0; i < claim->requirements; i++) {
        mxb_putf(&conditions, "%s%s", i ? "; " : "", claim->requirement[i].text);
    }
    MXB_TRY(mxb_text_keep(&where, &r->arena, &r->claim_where[index], error));
    return mxb_text_keep(&conditions, &r->arena, &r->claim_requires[index], error);
}

mxb_status mxb_results_name_claim(mxb_results *r, size_t index, const mxb_claim *claim, mxb_error *error) {
    const size_t position = mxb_find_error(r, (mxb_error_kind)claim->error);
    /* The first release refuses a file in which claim_error is no position. */
    r->claim_error[index] = position < r->size[MXB_ERROR] ? (double)position : 0;
    r->claim_error_name[index] = mxb_error_name((size_t)claim->error);
    r->claim_mode[index] = claim->statistic;
    r->claim_power[index] = mxb_claim_power(claim);
    r->claim_quiet[index] = claim->author == MXB_ANY_ENTRY;
    MXB_TRY(claim->author == MXB_BUILT_IN ? MXB_OK : keep_source(r, index, claim, error));
    MXB_TRY(keep_terms(r, index, claim, error));
    MXB_TRY(mxb_keep(claim->name, &r->arena, &r->claim[index], error));
    return mxb_keep(claim->bound ? claim->bound : claim->source, &r->arena, &r->claim_statement[index], error);
}

/* For the figure. A formula that makes sense only at the study's own deltas gets no curve. */
static mxb_status set_tail_bounds(mxb_results *r, size_t c, size_t index, const mxb_claim *claim, mxb_claim_input input,
                                  mxb_error *error) {
    MXB_SCRATCH(scratch);
    size_t times = r->size[MXB_TAIL_T];
    while (times > 0 && r->tail_t[times - 1] > r->constant[MXB_STEPS][c]) {
        times--;
    }
    if (times == 0) {
        return MXB_OK;
    }
    input.times = mxb_recorded_position(r, times - 1) + 1;
    input.delta = r->tail_p;
    input.deltas = r->size[MXB_TAIL_P];
    MXB_ARRAY(mxb_wide, bounds, &scratch, input.deltas * input.times);
    const mxb_status status = mxb_claim_bound(claim, &input, bounds, error);
    for (size_t p = 0; status == MXB_OK && p < input.deltas; p++) {
        r->tail_bounds[(c * r->size[MXB_CLAIM] + index) * input.deltas + p] =
            mxb_wide_value(bounds[(p + 1) * input.times - 1]);
    }
    return status == MXB_BAD_INPUT ? MXB_OK : status;
}

/* An entry of the catalogue whose formula has no value here does not apply. A user is told of the fault. */
static mxb_status set_bounds(mxb_results *r, size_t c, size_t index, const mxb_claim *claim,
                             const mxb_claim_input *input, mxb_text *why_not, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const double *constant = input->facts.constant;
    MXB_ARRAY(mxb_wide, bounds, &scratch, input->deltas * input->times);
    MXB_ARRAY(mxb_wide, doubts, &scratch, input->deltas * input->times);
    MXB_ARRAY(bool, clears, &scratch, input->deltas * input->times);
    const mxb_status status = mxb_claim_bound(claim, input, bounds, error);
    if (status == MXB_BAD_INPUT && claim->author >= MXB_NAMED_ENTRY) {
        mxb_put(why_not, "its bound is not a number, 0 or more, at every recorded t");
        return MXB_OK;
    }
    MXB_TRY(status);
    const mxb_constant_doubts own = {doubt_of_r1(r, c, constant), doubt_of_misfit(r, c, constant),
                                     r->eigenvalue_doubt[c], r->s2_doubt[c]};
    MXB_TRY(mxb_claim_doubt(claim, input, own, bounds, doubts, error));
    MXB_TRY(mxb_claim_clears_ceiling(claim, input, own, bounds, clears, error));
    for (size_t k = 0; k < input->deltas * input->times; k++) {
        const size_t cell = mxb_at_test(r, c, index, k / input->times) * r->size[MXB_T] + k % input->times;
        mxb_set_bound(r, cell, bounds[k]);
        mxb_set_bound_doubt(r, cell, doubts[k]);
        r->clears_ceiling[cell] = clears[k];
    }
    return claim->statistic == MXB_ON_AVERAGE ? MXB_OK : set_tail_bounds(r, c, index, claim, *input, error);
}

/* Threads set the claims of different cases at once, and share the arena. */
static mxb_status keep_note(mxb_results *r, size_t at, const mxb_text *note, mxb_error *error) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    const mxb_status status = mxb_text_keep(note, &r->arena, &r->claim_note[at], error);
    pthread_mutex_unlock(&mutex);
    return status;
}

mxb_status mxb_results_set_claim(mxb_results *r, size_t c, size_t index, const mxb_claim *claim,
                                 const mxb_claim_input *given, mxb_error *error) {
    MXB_TEXT(why_not);
    MXB_MIXING_TIMES(mixing, given->facts.problem ? given->facts.problem->chain : NULL);
    mixing.monitor = given->monitor;
    mxb_claim_input input = *given;
    input.mixing = mixing.chain ? &mixing : NULL;
    const size_t at = c * r->size[MXB_CLAIM] + index;
    const size_t position = mxb_find_error(r, (mxb_error_kind)claim->error);
    const bool absent = mxb_is_absent(r, c, position);
    MXB_TRY(mxb_say_why_not(&why_not, claim, &input, absent || mxb_is_measured(r, c, position), error));
    mxb_put(&why_not, absent && why_not.length == 0 ? mxb_absent_error_note : "");
    const mxb_status status = why_not.length ? MXB_OK : set_bounds(r, c, index, claim, &input, &why_not, error);
    if (mixing.failure.status != MXB_OK) {
        *error = mixing.failure;
        return error->status;
    }
    MXB_TRY(status);
    r->applies[at] = why_not.length == 0;
    if (why_not.length > 0 || why_not.failed) {
        return keep_note(r, at, &why_not, error);
    }
    const char *proviso = mxb_claim_proviso(claim, &input);
    r->claim_note[at] = proviso ? proviso : "";
    return MXB_OK;
}

/* Every statistic of a case rests on all of its runs, so what only some of them measured is left out. */
static void forget_absent_errors(const mxb_results *r, size_t c, mxb_tally *tally) {
    for (size_t kind = 0; kind < tally->shape.errors; kind++) {
        if (mxb_is_absent(r, c, kind)) {
            mxb_tally_forget_error(tally, kind);
        }
    }
    for (size_t test = 0; test < tally->shape.tests; test++) {
        if (mxb_is_absent(r, c, (size_t)r->claim_error[test / r->size[MXB_DELTA]])) {
            mxb_tally_forget_test(tally, test);
        }
    }
}

mxb_status mxb_results_add_tally(mxb_results *r, size_t c, mxb_tally *tally, const mxb_ranges *done, mxb_error *error) {
    MXB_TEXT(encoded);
    MXB_TRY(mxb_tally_decode(tally, r->tally[c].data, r->tally[c].length, error));
    forget_absent_errors(r, c, tally);
    mxb_tally_encode(tally, &encoded);
    mxb_ranges_add_all(&r->done[c], done);
    MXB_TRY(mxb_ranges_check(&r->done[c], error));
    MXB_TRY(mxb_text_check(&encoded, error));
    if (tally->runs != mxb_ranges_size(&r->done[c])) {
        r->done[c].failed = true; /* so that this is never saved */
        return MXB_FAIL(MXB_SYSTEM, "the tally of case %zu does not match its list of runs", c);
    }
    const mxb_text old = r->tally[c];
    r->tally[c] = encoded;
    encoded = old;
    r->work.stale[c] = true;
    return MXB_OK;
}

mxb_status mxb_results_tally(const mxb_results *r, size_t c, mxb_tally *tally, mxb_error *error) {
    MXB_TRY(mxb_tally_reset(tally, mxb_case_shape(r, c), error));
    return mxb_tally_decode(tally, r->tally[c].data, r->tally[c].length, error);
}

mxb_threshold mxb_test_threshold(const mxb_results *r, size_t test, size_t time, const mxb_floor *floor) {
    const size_t at = test * r->size[MXB_T] + time;
    const mxb_threshold usual = mxb_threshold_for(mxb_get_bound(r, at), floor);
    return r->clears_ceiling[at] > 0 ? mxb_threshold_beyond_doubt(usual) : usual;
}

mxb_test mxb_results_test(const mxb_results *r, size_t test, mxb_threshold *thresholds) {
    const size_t row = test / r->size[MXB_DELTA];
    const size_t c = row / r->size[MXB_CLAIM];
    const size_t claim = row % r->size[MXB_CLAIM];
    const size_t kind = (size_t)r->claim_error[claim];
    if (r->applies[row] == 0 || mxb_is_on_average(r, claim)) {
        return (mxb_test){0};
    }
    for (size_t time = 0, times = mxb_case_times(r, c); time < times; time++) {
        const mxb_floor floor = mxb_test_floor(r, test, time);
        thresholds[time] = mxb_test_threshold(r, test, time, &floor);
    }
    return (mxb_test){kind, r->claim_mode[claim] == MXB_UNIFORMLY, thresholds};
}
