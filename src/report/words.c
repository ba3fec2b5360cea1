#include "report/words.h"

#include <string.h>

enum { LISTED_PARTIAL_CASES = 4 };

mxb_word mxb_estimate(double value, double error) {
    mxb_word word = mxb_short(value, 3);
    if (isfinite(value) && isfinite(error)) {
        const int decimals = (int)fmax(0, fmin(4, 1 - floor(log10(error))));
        mxb_format(word.text, sizeof word.text, "%.*f +- %.*f", decimals, value, decimals,
                   error > 0 ? fmax(error, 1e-4) : 0);
    }
    return word;
}

mxb_verdict mxb_worst_verdict(const mxb_results *r, size_t c, size_t claim, size_t *delta) {
    const double *verdict = r->verdict + mxb_at_test(r, c, claim, 0);
    const double *slack = r->slack + mxb_at_test(r, c, claim, 0);
    *delta = 0;
    for (size_t d = 1; d < r->size[MXB_DELTA]; d++) {
        const int graver =
            mxb_verdict_gravity((mxb_verdict)verdict[d]) - mxb_verdict_gravity((mxb_verdict)verdict[*delta]);
        *delta = graver > 0 || (graver == 0 && slack[d] < slack[*delta]) ? d : *delta;
    }
    return (mxb_verdict)verdict[*delta];
}

size_t mxb_telling_test(const mxb_results *r, size_t claim) {
    size_t best = mxb_at_test(r, 0, claim, 0);
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        size_t d = 0;
        const int graver = mxb_verdict_gravity(mxb_worst_verdict(r, c, claim, &d)) -
                           mxb_verdict_gravity((mxb_verdict)r->verdict[best]);
        const size_t test = mxb_at_test(r, c, claim, d);
        const int firmer = (int)mxb_is_conditional(r, best) - (int)mxb_is_conditional(r, test);
        const int better = graver ? graver : firmer ? firmer : r->slack[test] < r->slack[best];
        best = better > 0 ? test : best;
    }
    return best;
}

mxb_word mxb_slack_word(const mxb_results *r, size_t test, double slack) {
    mxb_word word;
    mxb_format(word.text, sizeof word.text, "%s%s", r->slack_at_most[test] > 0 && !isnan(slack) ? "at most " : "",
               mxb_short(slack, 3).text);
    return word;
}

const char *mxb_verdict_caveat(const mxb_results *r, size_t test) {
    return mxb_holds_so_far(r, test) ? "so far" : mxb_obstacle_name((mxb_obstacle)r->undecided_reason[test]);
}

void mxb_list_case(mxb_case_list *list, size_t c) {
    if (list->count < MXB_COUNT(list->first)) {
        list->first[list->count] = c;
    }
    list->count++;
}

void mxb_put_case_list(mxb_text *out, const mxb_case_list *list) {
    const size_t listed = MXB_MIN(list->count, MXB_COUNT(list->first));
    mxb_put(out, list->count > 1 ? "cases" : "case");
    for (size_t i = 0; i < listed; i++) {
        mxb_putf(out, "%s%zu", i == 0 ? " " : i + 1 == list->count ? " and " : ", ", list->first[i]);
    }
    if (list->count > listed) {
        mxb_putf(out, " and %zu more", list->count - listed);
    }
}

void mxb_say_scope(mxb_text *list, const mxb_results *r) {
    const size_t cases = r->size[MXB_CASE];
    double least = INFINITY;
    for (size_t c = 0; c < cases; c++) {
        least = fmin(least, r->runs[c]);
    }
    const double most = mxb_largest(cases, r->runs);
    mxb_putf(list, "%zu case%s of %s%s%s run%s, up to t = %s. Seed %s, confidence %s.", cases, cases == 1 ? "" : "s",
             least < most ? mxb_grouped(least).text : "", least < most ? " to " : "", mxb_grouped(most).text,
             most == 1 ? "" : "s", mxb_grouped(r->t[r->size[MXB_T] - 1]).text, r->seed, mxb_exact(r->confidence).text);
    if (mxb_has_tails(r)) {
        mxb_putf(list, " Tails come from %s populations of %s runs.",
                 mxb_grouped(mxb_largest(cases, r->populations)).text, mxb_grouped(r->tail_size[0]).text);
    }
    if (r->looks > 1) {
        mxb_putf(list, " The study may stop early, so the level is divided among %.0f looks.", r->looks);
    }
    if (strchr(r->cpu, ';') || strchr(r->isa, ';') || strchr(r->blas_core, ';')) {
        mxb_putf(list, " Its runs were made on different kinds of CPU (%s; %s; %s), which agree to rounding.", r->cpu,
                 r->isa, r->blas_core);
    }
    mxb_end_sentence(list);
}

void mxb_say_if_partial(mxb_text *list, const mxb_results *r) {
    double done = 0;
    double wanted = 0;
    double populations = 0;
    double populations_wanted = 0;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        done += r->runs[c];
        wanted += r->runs_wanted[c];
        populations += r->populations[c];
        populations_wanted += r->populations_wanted[c];
    }
    if (mxb_results_are_finished(r)) {
        return;
    }
    mxb_putf(list, "This file is partial: %s of %s runs are done (%.0f%%)", mxb_grouped(done).text,
             mxb_grouped(wanted).text, floor(100 * done / wanted));
    if (mxb_has_tails(r)) {
        mxb_putf(list, ", and %s of %s populations", mxb_grouped(populations).text,
                 mxb_grouped(populations_wanted).text);
    }
    mxb_put(list, ", so every verdict is provisional.");
    mxb_end_sentence(list);
    for (size_t c = 0, listed = 0; c < r->size[MXB_CASE] && listed <= LISTED_PARTIAL_CASES; c++) {
        const bool as_before = c > 0 && mxb_ranges_equal(&r->done[c], &r->done[c - 1]);
        if (r->runs[c] >= r->runs_wanted[c] || as_before) {
            continue;
        }
        if (listed++ == LISTED_PARTIAL_CASES) {
            mxb_put(list, "Further cases lack other runs.");
        } else {
            mxb_putf(list, r->size[MXB_CASE] > 1 ? "Missing runs, from case %zu on: " : "Missing runs: %.0zu", c);
            mxb_put_missing(list, &r->done[c], (uint64_t)r->runs_wanted[c]);
            mxb_put(list, ".");
        }
        mxb_end_sentence(list);
    }
}

void mxb_say_constants(mxb_text *list, const mxb_results *r, size_t c) {
    static const mxb_constant shown[] = {
        MXB_STATES, MXB_T_MIX, MXB_T_MIX_ASSUMED, MXB_LAMBDA,        MXB_THETA, MXB_KAPPA, MXB_ETA, MXB_ALPHA,
        MXB_C_K,    MXB_M,     MXB_SIGMA,         MXB_SIGMA_PRINTED, MXB_R1};
    const char *separator = "";
    for (size_t i = 0; i < MXB_COUNT(shown); i++) {
        const double value = r->constant[shown[i]][c];
        const bool repeats =
            (shown[i] == MXB_T_MIX_ASSUMED || shown[i] == MXB_SIGMA_PRINTED || shown[i] == MXB_KAPPA) &&
            value == r->constant[shown[i] == MXB_KAPPA ? MXB_LAMBDA : shown[i - 1]][c];
        if (!isnan(value) && !repeats) {
            mxb_putf(list, "%s%s=%s", separator, mxb_fact_of_model(shown[i])->name, mxb_short(value, 6).text);
            separator = ", ";
        }
        if (shown[i] == MXB_T_MIX && mxb_mixing_is_bounded(r, c)) {
            mxb_putf(list, "%st_mix_low=%s, t_mix_high=%s", separator, mxb_short(r->constant[MXB_T_MIX_LOW][c], 6).text,
                     mxb_short(r->constant[MXB_T_MIX_HIGH][c], 6).text);
            separator = ", ";
        }
    }
    mxb_end_sentence(list);
}

/* `at` is over (case, claim, delta, t). */
static void put_exceedances(mxb_text *list, const mxb_results *r, size_t c, size_t claim, size_t at) {
    const size_t test = at / r->size[MXB_T];
    if (r->refuted_by_tails[test] > 0) {
        mxb_put_tail_refutation(list, r, c, test);
    } else {
        mxb_putf(list, "%s of %s runs exceed it", mxb_grouped(r->exceedances[at]).text, mxb_grouped(r->runs[c]).text);
    }
    if (r->claim_mode[claim] == MXB_SURELY) {
        mxb_put(list, ", though it is claimed for every path.");
    } else {
        mxb_putf(list, ", against a share of delta = %s allowed.", mxb_exact(r->delta[test % r->size[MXB_DELTA]]).text);
    }
}

void mxb_put_refutation(mxb_text *list, const mxb_results *r, size_t test) {
    const size_t row = test / r->size[MXB_DELTA];
    const size_t c = mxb_case_of(r, test);
    const size_t claim = mxb_claim_of(r, test);
    size_t at = test * r->size[MXB_T];
    for (size_t time = 0; time + 1 < r->size[MXB_T] && r->t[time] < r->refuted_t[test]; time++) {
        at++;
    }
    const bool is_root = r->claim_power[claim] != 1 && !mxb_is_on_average(r, claim);
    mxb_putf(list, " is refuted%s: ", mxb_results_are_finished(r) ? "" : " so far");
    if (r->claim_mode[claim] == MXB_UNIFORMLY && r->refuted_by_tails[test] == 0) {
        mxb_putf(list,
                 "%s of %s runs exceed its bound at some recorded t, against a share of delta = %s allowed. The "
                 "first of them do so at t = %s.",
                 mxb_grouped(r->exceedances_any[test]).text, mxb_grouped(r->runs[c]).text,
                 mxb_exact(r->delta[test % r->size[MXB_DELTA]]).text, mxb_grouped(r->refuted_t[test]).text);
    } else {
        mxb_putf(list, "first at t = %s, where the bound%s is %s and ", mxb_grouped(r->refuted_t[test]).text,
                 is_root ? ", on the error itself," : "", mxb_wide_word(mxb_get_bound(r, at), 6).text);
        if (mxb_is_on_average(r, claim)) {
            mxb_put_average_refutation(list, r, c, claim, at % r->size[MXB_T]);
        } else {
            put_exceedances(list, r, c, claim, at);
        }
    }
    if (r->claim_note[row][0]) {
        mxb_putf(list, " This is %s.", r->claim_note[row]);
    }
    if (mxb_rests_on_chance(r, test) && (r->extended > 0 || r->work.retested)) {
        mxb_putf(list, " %s after runs had been seen, so confirm it with a fresh seed.",
                 r->work.retested ? "The claim was chosen" : "The batch was extended");
    }
}

void mxb_say_refutations(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        size_t d = 0;
        if (mxb_worst_verdict(r, c, claim, &d) == MXB_REFUTED) {
            mxb_put(list, r->claim[claim]);
            mxb_put_refutation(list, r, mxb_at_test(r, c, claim, d));
            mxb_end_sentence(list);
        }
    }
}

static const char *legend_of(const mxb_results *r, size_t claim) {
    const mxb_claim *built_in = mxb_built_in_claim_named(r->claim[claim]);
    return built_in ? built_in->legend : NULL;
}

/* Results that were narrowed to one claim, by `summary --claim` or a hunt, go without. */
static void say_built_in_claims(mxb_text *list, const mxb_results *r) {
    if (r->work.tallied_claims > 0) {
        return;
    }
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const char *legend = legend_of(r, claim);
        for (size_t earlier = 0; legend && earlier < claim; earlier++) {
            legend = mxb_same(legend_of(r, earlier), legend) ? NULL : legend;
        }
        if (legend) {
            mxb_putf(list, "%s ", legend);
        }
    }
    mxb_put(list, "initial: what is left of the first error. sampling: what the samples add. total: the two together. "
                  "prediction: the L2 distance to the regression function.");
    if (MXB_MIN(mxb_find_error(r, MXB_WEIGHTED), mxb_find_error(r, MXB_AVERAGED_WEIGHTED)) < r->size[MXB_ERROR]) {
        mxb_put(list, " weighted: the total in the norm of E[A]; in td, the D-norm of the values.");
    }
    mxb_end_sentence(list);
}

void mxb_say_legend(mxb_text *list, const mxb_results *r) {
    mxb_putf(list,
             "holds: at every recorded t the share of runs above the bound is at most delta, with confidence %s; "
             "for a claim about every path it means only that no run exceeded. refuted: the chance of any false "
             "refutation here is at most %.3g.",
             mxb_exact(r->confidence).text, 1 - r->confidence);
    mxb_end_sentence(list);
    if (mxb_has_tails(r)) {
        mxb_put(list,
                "holds, estimated: at the times of the tails, an approximate interval puts the chance of exceeding "
                "the bound below delta. Unlike a refutation, that is no guarantee.");
        mxb_end_sentence(list);
    }
    mxb_put(list,
            "slack: the bound over the measured 1 - delta quantile, or over the largest error for a claim about "
            "every path; below 1 the bound is too small. factor: the smallest constant multiple of the bound that "
            "would hold, with its interval. rate: r in square ~ t^-r over the last decade of t.");
    mxb_end_sentence(list);
    mxb_say_average_legend(list, r);
    say_built_in_claims(list, r);
}
