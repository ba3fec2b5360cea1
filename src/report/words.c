#include "report/words.h"

#include <string.h>

enum { LISTED_PARTIAL_CASES = 4 };

static void end_sentence(mxb_text *list) {
    mxb_put_bytes(list, "", 1);
}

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
        *delta =
            verdict[d] > verdict[*delta] || (verdict[d] == verdict[*delta] && slack[d] < slack[*delta]) ? d : *delta;
    }
    return (mxb_verdict)verdict[*delta];
}

bool mxb_claim_ever_applies(const mxb_results *r, size_t claim) {
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        if (r->applies[c * r->size[MXB_CLAIM] + claim] > 0) {
            return true;
        }
    }
    return false;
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
    if (r->looks > 1) {
        mxb_putf(list, " The study may stop early, so the level is divided among %.0f looks.", r->looks);
    }
    if (strchr(r->cpu, ';') || strchr(r->isa, ';') || strchr(r->blas_core, ';')) {
        mxb_putf(list, " Its runs were made on different kinds of CPU (%s; %s; %s), which agree to rounding.", r->cpu,
                 r->isa, r->blas_core);
    }
    end_sentence(list);
}

void mxb_say_if_partial(mxb_text *list, const mxb_results *r) {
    double done = 0;
    double wanted = 0;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        done += r->runs[c];
        wanted += r->runs_wanted[c];
    }
    if (mxb_results_are_finished(r)) {
        return;
    }
    mxb_putf(list, "This file is partial: %s of %s runs are done (%.0f%%), so every verdict is provisional.",
             mxb_grouped(done).text, mxb_grouped(wanted).text, floor(100 * done / wanted));
    end_sentence(list);
    for (size_t c = 0, listed = 0; c < r->size[MXB_CASE] && listed <= LISTED_PARTIAL_CASES; c++) {
        const bool as_before =
            c > 0 && r->done[c].length == r->done[c - 1].length &&
            memcmp(mxb_text_string(&r->done[c]), mxb_text_string(&r->done[c - 1]), r->done[c].length) == 0;
        if (mxb_case_is_finished(r, c) || as_before) {
            continue;
        }
        if (listed++ == LISTED_PARTIAL_CASES) {
            mxb_put(list, "Further cases lack other runs.");
        } else {
            mxb_putf(list, r->size[MXB_CASE] > 1 ? "Missing runs, from case %zu on: " : "Missing runs: %.0zu", c);
            mxb_put_missing(list, &r->done[c], (uint64_t)r->runs_wanted[c]);
            mxb_put(list, ".");
        }
        end_sentence(list);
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
            mxb_putf(list, "%s%s=%s", separator, mxb_constants[shown[i]].name, mxb_short(value, 6).text);
            separator = ", ";
        }
    }
    end_sentence(list);
}

void mxb_say_refutations(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        size_t d = 0;
        if (mxb_worst_verdict(r, c, claim, &d) != MXB_REFUTED) {
            continue;
        }
        const size_t test = mxb_at_test(r, c, claim, d);
        size_t at = test * r->size[MXB_T];
        for (size_t time = 0; time + 1 < r->size[MXB_T] && r->t[time] < r->refuted_t[test]; time++) {
            at++;
        }
        mxb_putf(list, "%s is refuted%s: first at t = %s, where the bound is %s and %s of %s runs exceed it",
                 r->claim[claim], mxb_results_are_finished(r) ? "" : " so far", mxb_grouped(r->refuted_t[test]).text,
                 mxb_wide_word(mxb_get_bound(r, at), 6).text, mxb_grouped(r->exceedances[at]).text,
                 mxb_grouped(r->runs[c]).text);
        if (r->claim_mode[claim] == MXB_UNIFORMLY) {
            mxb_putf(list, "; %s do at some recorded t", mxb_grouped(r->exceedances_any[test]).text);
        }
        if (r->claim_mode[claim] == MXB_SURELY) {
            mxb_put(list, ", though it is claimed for every path.");
        } else {
            mxb_putf(list, ", against a share of delta = %s allowed.", mxb_exact(r->delta[d]).text);
        }
        if (r->claim_note[c * r->size[MXB_CLAIM] + claim][0]) {
            mxb_putf(list, " This is %s.", r->claim_note[c * r->size[MXB_CLAIM] + claim]);
        }
        if (r->claim_mode[claim] != MXB_SURELY && (r->extended > 0 || r->retested)) {
            mxb_putf(list, " %s after runs had been seen, so confirm it with a fresh seed.",
                     r->retested ? "The claim was chosen" : "The batch was extended");
        }
        end_sentence(list);
    }
}

static void say_undecided(mxb_text *list, const mxb_results *r, size_t c, size_t claim) {
    double runs = 0;
    for (size_t d = 0; d < r->size[MXB_DELTA]; d++) {
        runs = fmax(runs, r->runs_to_decide[mxb_at_test(r, c, claim, d)]);
    }
    if (isinf(runs)) {
        mxb_putf(list, "%s is undecided: runs lie closer to its bound than %s can tell, and more runs would not help.",
                 r->claim[claim], r->retested ? "rounding or the stored histogram" : "the arithmetic");
    } else if (runs > 0) {
        mxb_putf(list, "%s is undecided; about %s runs would be likely to decide it.", r->claim[claim],
                 mxb_short(runs * 1.05, 2).text);
    }
    if (runs > 0) {
        end_sentence(list);
    }
}

/* Claims that share a note share a sentence. The sketched ones are mentioned only where theta is 1. */
static void say_notes(mxb_text *list, const mxb_results *r, size_t c) {
    const char *const *notes = r->claim_note + c * r->size[MXB_CLAIM];
    const double *applies = r->applies + c * r->size[MXB_CLAIM];
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        bool said = !notes[claim][0] || (mxb_starts_with(r->claim[claim], "sketched.") && applies[claim] == 0 &&
                                         !(r->constant[MXB_THETA][c] == 1 && r->constant[MXB_ALPHA][c] >= 0.5));
        for (size_t earlier = 0; earlier < claim; earlier++) {
            said = said || mxb_same(notes[earlier], notes[claim]);
        }
        for (size_t other = claim; !said && other < r->size[MXB_CLAIM]; other++) {
            if (mxb_same(notes[other], notes[claim])) {
                mxb_putf(list, "%s%s", other > claim ? ", " : "", r->claim[other]);
            }
        }
        if (!said) {
            mxb_putf(list, ": %s%s.", applies[claim] > 0 ? "" : "not applicable, since ", notes[claim]);
            end_sentence(list);
        }
    }
}

static void say_floors(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        size_t worst = 0;
        double share = 0;
        for (size_t time = 0; time < mxb_case_times(r, c) && share < 1; time++) {
            const double own = r->floor[mxb_at_cell(r, c, error, time)] /
                               r->quantiles[mxb_at_quantile(r, c, error, mxb_find_p(r, 0.5), time)];
            worst = own > share ? time : worst;
            share = fmax(share, own);
        }
        if (share >= 1) {
            mxb_putf(list,
                     "At t = %s the median of %s is below its floor, the numerical uncertainty; such values only "
                     "say that it is that small.",
                     mxb_grouped(r->t[worst]).text, r->error[error]);
        } else if (share > 0.01) {
            mxb_putf(list,
                     "The numerical uncertainty of %s (rounding, truncation and the target's own error) is up to "
                     "%.2g%% of its median, at t = %s. Verdicts allow for it.",
                     r->error[error], 100 * share, mxb_grouped(r->t[worst]).text);
        }
        if (share > 0.01) {
            end_sentence(list);
        }
    }
}

/* Rare paths can carry the mean square of `initial`, so it is left out; so are standard errors within rounding. */
static double standard_errors_off(const mxb_results *r, size_t error, size_t at) {
    const double rounding = r->floor[at] * (2 * sqrt(r->mean_square[at]) + r->floor[at]);
    const bool telling = error != MXB_INITIAL && r->mean_square_se[at] > rounding && isfinite(r->mean_square_se[at]);
    return telling ? (r->mean_square[at] - r->exact_mean_square[at]) / r->mean_square_se[at] : NAN;
}

static void say_self_check(mxb_text *list, const mxb_results *r, size_t c) {
    double largest = NAN;
    size_t compared = 0;
    for (size_t cell = 0; cell < r->size[MXB_ERROR] * r->size[MXB_T]; cell++) {
        const double off = standard_errors_off(r, cell / r->size[MXB_T], mxb_at_cell(r, c, 0, 0) + cell);
        largest = fmax(largest, fabs(off));
        compared += isnan(off) ? 0 : 1;
    }
    if (compared > 0) {
        mxb_putf(list, "Self-check: %zu mean squares are at most %.2g standard errors from the exact ones%s.", compared,
                 largest,
                 largest > 5 ? ", which is more than chance explains unless runs are few or rare paths matter" : "");
        end_sentence(list);
    }
}

static void say_approximation(mxb_text *list, const mxb_results *r, size_t c) {
    if (isnan(r->constant[MXB_APPROXIMATION][c])) {
        return;
    }
    mxb_putf(list, "Approximation error |f_lambda - f_rho| = %s", mxb_short(r->constant[MXB_APPROXIMATION][c], 4).text);
    if (!isnan(r->constant[MXB_APPROXIMATION_BOUND][c])) {
        mxb_putf(list, "; at beta = %g Lemma 2.2 allows %s, and Proposition 2.1 allows %s for %s in its own norm",
                 r->constant[MXB_BETA][c], mxb_short(r->constant[MXB_APPROXIMATION_BOUND][c], 4).text,
                 mxb_short(r->constant[MXB_APPROXIMATION_BETA_BOUND][c], 4).text,
                 mxb_short(r->constant[MXB_APPROXIMATION_BETA][c], 4).text);
    }
    mxb_put(list, ".");
    end_sentence(list);
}

void mxb_say_remarks(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t claim = 0; r->runs[c] > 0 && claim < r->size[MXB_CLAIM]; claim++) {
        say_undecided(list, r, c, claim);
    }
    say_notes(list, r, c);
    if (r->retested) {
        return;
    }
    const double diverged = r->diverged[c * r->size[MXB_T] + mxb_case_times(r, c) - 1];
    if (diverged > 0) {
        mxb_putf(list, "%s runs diverged; their error counts as infinite. Try a smaller step.",
                 mxb_grouped(diverged).text);
        end_sentence(list);
    }
    if (isnan(r->constant[MXB_R1][c])) {
        mxb_put(list,
                "At lambda = 0 this problem has no target that can be computed, so only prediction errors are given.");
        end_sentence(list);
    }
    say_floors(list, r, c);
    say_self_check(list, r, c);
    say_approximation(list, r, c);
}

void mxb_say_legend(mxb_text *list, const mxb_results *r) {
    mxb_putf(list,
             "holds: at every recorded t the share of runs above the bound is at most delta, with confidence %s; "
             "for a claim about every path it means only that no run exceeded. refuted: the chance of any false "
             "refutation here is at most %.3g.",
             mxb_exact(r->confidence).text, 1 - r->confidence);
    end_sentence(list);
    mxb_put(list,
            "slack: the bound over the measured 1 - delta quantile, or over the largest error for a claim about "
            "every path; below 1 the bound is too small. factor: the smallest constant multiple of the bound that "
            "would hold, with its interval. rate: r in square ~ t^-r over the last decade of t.");
    end_sentence(list);
    if (mxb_same(r->claim[0], "published.initial")) {
        mxb_put(list,
                "published: Roy and Saminger-Platz, arXiv:2410.08361, as version 2 prints it. proved, moment: the "
                "bounds in mixbound's manual. initial: what is left of the first error. sampling: what the "
                "samples add. total: the two together. prediction: the L2 distance to the regression function.");
        end_sentence(list);
    }
}

static void tabulate_test(mxb_text *table, const mxb_results *r, size_t c, size_t claim, size_t d) {
    const size_t test = mxb_at_test(r, c, claim, d);
    const bool every_path = r->claim_mode[claim] == MXB_SURELY;
    const size_t error = c * r->size[MXB_ERROR] + (size_t)r->claim_error[claim];
    mxb_cell_text(table, r->claim[claim]);
    mxb_cellf(table, "%s%s",
              every_path && !mxb_depends_on_delta(r, c, claim) ? "every path" : mxb_exact(r->delta[d]).text,
              r->claim_mode[claim] == MXB_UNIFORMLY ? ", all t" : "");
    mxb_cellf(table, "%s%s%s",
              r->verdict[test] == MXB_REFUTED ? "REFUTED" : mxb_verdict_name((mxb_verdict)r->verdict[test]),
              mxb_starts_with(r->claim_note[c * r->size[MXB_CLAIM] + claim], "conditional") ? " (conditional)" : "",
              mxb_results_are_finished(r) ? "" : " (provisional)");
    mxb_cell_number(table, r->slack[test], 3);
    mxb_cell_text(table, isnan(r->slack_t[test]) ? "-" : mxb_grouped(r->slack_t[test]).text);
    mxb_cell_number(table, r->slack_last[test], 3);
    if (every_path) {
        mxb_cellf(table, "at least %s", mxb_short(r->factor[test], 3).text);
    } else {
        mxb_cellf(table, "%s [%s, %s]", mxb_short(r->factor[test], 3).text, mxb_short(r->factor_low[test], 3).text,
                  mxb_short(r->factor_high[test], 3).text);
    }
    mxb_cellf(table, "%s / %s", mxb_short(r->claim_rate[test], 3).text, mxb_short(r->rate[error], 3).text);
    mxb_end_row(table);
}

void mxb_tabulate_claims(mxb_text *table, const mxb_results *r, size_t c) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const size_t rows =
            r->claim_mode[claim] != MXB_SURELY || mxb_depends_on_delta(r, c, claim) ? r->size[MXB_DELTA] : 1;
        for (size_t d = 0; r->applies[c * r->size[MXB_CLAIM] + claim] > 0 && d < rows; d++) {
            if (table->length == 0) {
                mxb_header_row(table, "claim|delta|verdict|least slack|at t|last slack|factor|rate: bound / runs");
            }
            tabulate_test(table, r, c, claim, d);
        }
    }
}

void mxb_tabulate_errors(mxb_text *table, const mxb_results *r, size_t c) {
    const size_t last = mxb_case_times(r, c) - 1;
    mxb_cellf(table, "error at t = %s", mxb_grouped(r->t[last]).text);
    mxb_header_row(table, "median|95% below|largest|root mean sq.|exact|off, in s.e.|rate");
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        const size_t at = mxb_at_cell(r, c, error, last);
        if (mxb_is_measured(r, c, error)) {
            mxb_cell_text(table, r->error[error]);
            mxb_cell_number(table, r->quantiles[mxb_at_quantile(r, c, error, mxb_find_p(r, 0.5), last)], 3);
            mxb_cell_number(table, r->quantiles[mxb_at_quantile(r, c, error, mxb_find_p(r, 0.05), last)], 3);
            mxb_cell_number(table, r->largest[at], 3);
            mxb_cell_number(table, sqrt(r->mean_square[at]), 4);
            mxb_cell_number(table, sqrt(r->exact_mean_square[at]), 4);
            mxb_cell_number(table, standard_errors_off(r, error, at), 2);
            mxb_cell_text(
                table,
                mxb_estimate(r->rate[c * r->size[MXB_ERROR] + error], r->rate_se[c * r->size[MXB_ERROR] + error]).text);
            mxb_end_row(table);
        }
    }
    if (!isnan(r->exact_bias[c * r->size[MXB_T] + last])) {
        mxb_putf(table, "bias\t\t\t\t\t%s\t\t\t\n", mxb_short(r->exact_bias[c * r->size[MXB_T] + last], 4).text);
    }
}

void mxb_tabulate_trends(mxb_text *table, const mxb_results *r) {
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        const mxb_constant against = mxb_same(r->axis_key[axis], "steps") ? MXB_STEPS : MXB_T_MIX;
        for (size_t c = 0; (against == MXB_STEPS || axis == mxb_mixing_axis(r)) && c < r->size[MXB_CASE]; c++) {
            if (mxb_case_along(r, c, axis, 0) != c || r->axis_count[axis] < 2) {
                continue;
            }
            if (table->length == 0) {
                mxb_putf(table, "last mean square ~\talong\tfrom case\t");
                for (size_t error = MXB_SAMPLING; error < r->size[MXB_ERROR]; error++) {
                    mxb_cellf(table, "s for %s", r->error[error]);
                }
                mxb_end_row(table);
            }
            mxb_cellf(table, "%s^s", mxb_constants[against].name);
            mxb_cell_text(table, r->axis_key[axis]);
            mxb_cellf(table, "%zu", c);
            for (size_t error = MXB_SAMPLING; error < r->size[MXB_ERROR]; error++) {
                const mxb_trend trend = mxb_fit_across(r, c, axis, error, r->constant[against]);
                mxb_cell_text(table, mxb_estimate(trend.slope, trend.error).text);
            }
            mxb_end_row(table);
        }
    }
}

void mxb_tabulate_overview(mxb_text *table, const mxb_results *r) {
    mxb_header_row(table, "claim|cases: holds|undecided|refuted|not applicable|least slack");
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        size_t count[MXB_REFUTED + 1] = {0};
        double slack = NAN;
        for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
            size_t d = 0;
            count[mxb_worst_verdict(r, c, claim, &d)]++;
            for (d = 0; d < r->size[MXB_DELTA]; d++) {
                slack = fmin(slack, r->slack[mxb_at_test(r, c, claim, d)]);
            }
        }
        if (count[MXB_NOT_APPLICABLE] < r->size[MXB_CASE]) {
            mxb_cell_text(table, r->claim[claim]);
            for (size_t verdict = MXB_HOLDS; verdict <= MXB_REFUTED + 1; verdict++) {
                mxb_cellf(table, "%zu", count[verdict % MXB_COUNT(count)]);
            }
            mxb_cell_number(table, slack, 3);
            mxb_end_row(table);
        }
    }
}
