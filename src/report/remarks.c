/* The sentences that say what to beware of, in a case and across a sweep. */
#include "report/remarks.h"

static void say_obstacle(mxb_text *list, const mxb_results *r, size_t c, size_t claim, size_t test) {
    const size_t time = mxb_nearest_time(r, c, test);
    const mxb_wide bound = mxb_get_bound(r, test * r->size[MXB_T] + time);
    const mxb_floor floor = mxb_test_floor(r, test, time);
    if (mxb_is_on_average(r, claim)) {
        mxb_putf(list, "%s is undecided: %s", r->claim[claim],
                 mxb_average_obstacle_advice((mxb_obstacle)r->undecided_reason[test]));
    } else if (r->undecided_reason[test] >= MXB_RARE_MOVE) {
        mxb_putf(list, "%s is undecided at delta = %s: %s", r->claim[claim],
                 mxb_exact(r->delta[test % r->size[MXB_DELTA]]).text,
                 mxb_tail_obstacle_advice((mxb_obstacle)r->undecided_reason[test]));
    } else if (!isinf(r->runs_to_decide[test])) {
        mxb_putf(list, "%s is undecided at delta = %s: its tail lies closer to its bound than the arithmetic can tell.",
                 r->claim[claim], mxb_exact(r->delta[test % r->size[MXB_DELTA]]).text);
    } else if (r->undecided_reason[test] == MXB_HISTOGRAM_IN_THE_WAY) {
        mxb_putf(list, "%s is undecided: at t = %s runs lie closer to its bound than the stored histogram can tell. %s",
                 r->claim[claim], mxb_grouped(r->t[time]).text,
                 r->work.retested ? "Add it to the study's claims, and run again."
                                  : "Run the study again, with --force.");
    } else if (r->strained[c * r->size[MXB_T] + time] > 0) {
        mxb_putf(list,
                 "%s is undecided: by t = %s overshooting steps had amplified the rounding of %s runs beyond the usual "
                 "floor. Try a smaller step.",
                 r->claim[claim], mxb_grouped(r->t[time]).text,
                 mxb_grouped(r->strained[c * r->size[MXB_T] + time]).text);
    } else {
        mxb_putf(list,
                 "%s is undecided: runs lie closer to its bound than the arithmetic can tell, and more runs would not "
                 "help. The floor is in the way at t = %s, where it is %s and the bound is %s.",
                 r->claim[claim], mxb_grouped(r->t[time]).text, mxb_wide_word(mxb_floor_at(&floor, bound), 2).text,
                 mxb_wide_word(bound, 6).text);
    }
    mxb_end_sentence(list);
}

/* One delta may lack runs while the floor is in the way of another. */
static void say_undecided(mxb_text *list, const mxb_results *r, size_t c, size_t claim) {
    double runs = 0;
    size_t blocked = SIZE_MAX;
    for (size_t test = mxb_at_test(r, c, claim, 0); test < mxb_at_test(r, c, claim + 1, 0); test++) {
        runs = r->undecided_reason[test] == MXB_TOO_FEW_RUNS ? fmax(runs, r->runs_to_decide[test]) : runs;
        blocked = r->undecided_reason[test] > MXB_TOO_FEW_RUNS ? test : blocked;
    }
    if (blocked != SIZE_MAX) {
        say_obstacle(list, r, c, claim, blocked);
    }
    if (runs > 0) {
        mxb_putf(list, "%s is undecided; about %s runs would be likely to decide it%s, and %s are too few.",
                 r->claim[claim], mxb_short(runs * 1.05, 2).text, blocked != SIZE_MAX ? " at the other deltas" : "",
                 mxb_grouped(r->runs[c]).text);
        mxb_end_sentence(list);
    }
}

void mxb_say_crossing(mxb_text *list, const mxb_results *r, size_t c, size_t claim) {
    size_t first = mxb_at_test(r, c, claim, 0);
    for (size_t test = first; test < mxb_at_test(r, c, claim + 1, 0); test++) {
        first = isnan(r->crossing_t[first]) || r->crossing_t[test] < r->crossing_t[first] ? test : first;
    }
    size_t delta = 0;
    const mxb_verdict verdict = mxb_worst_verdict(r, c, claim, &delta);
    if (!isnan(r->crossing_t[first]) && verdict != MXB_REFUTED) {
        mxb_putf(list,
                 "%s %s so far, but its bound falls faster than the error. If both went on as they end, the curves "
                 "would cross near t = %s; raise steps to see%s.",
                 r->claim[claim], verdict == MXB_HOLDS ? "holds" : "is not refuted",
                 mxb_short(r->crossing_t[first], 2).text,
                 mxb_built_in_claim_named(r->claim[claim]) ? "" : ", if the claim speaks of so late a t");
        mxb_end_sentence(list);
    }
}

/* A uniform claim's factor is that of whole paths. Only the case with the largest speaks. */
static void say_uniform_slack(mxb_text *list, const mxb_results *r, size_t c, size_t claim) {
    size_t worst = SIZE_MAX;
    double factor = 0;
    for (size_t at = 0; r->claim_mode[claim] == MXB_UNIFORMLY && at < r->size[MXB_CASE] * r->size[MXB_DELTA]; at++) {
        const size_t test = mxb_at_test(r, at / r->size[MXB_DELTA], claim, at % r->size[MXB_DELTA]);
        worst = r->factor[test] > factor ? test : worst;
        factor = fmax(factor, r->factor[test]);
    }
    if (worst != SIZE_MAX && mxb_case_of(r, worst) == c) {
        mxb_putf(list,
                 "%s is claimed at all t at once, which asks more than a slack or a quantile at each t shows. "
                 "Over whole paths its least slack is %s.",
                 r->claim[claim], mxb_slack_word(r, worst, 1 / factor).text);
        mxb_end_sentence(list);
    }
}

static void say_few_runs(mxb_text *list, const mxb_results *r, size_t c) {
    double delta = 0;
    bool recounted = false;
    for (size_t test = mxb_at_test(r, c, 0, 0); test < mxb_at_test(r, c + 1, 0, 0); test++) {
        delta = r->slack_at_most[test] > 0 ? fmax(delta, r->delta[test % r->size[MXB_DELTA]]) : delta;
        recounted = recounted || r->recounted[test] > 0;
    }
    if (delta > 0) {
        mxb_putf(
            list,
            "At delta = %s or less there are too few runs for the quantile, so the largest run stands in for it%s. "
            "The true slack is then at most the one shown, and may be far smaller.",
            mxb_exact(delta).text, mxb_has_tails(r) ? " wherever there is no tail" : "");
        mxb_end_sentence(list);
    }
    if (recounted) {
        mxb_put(list, "Some runs were made under other bounds or floors. They were counted again from their "
                      "histograms, on the side that decides less.");
        mxb_end_sentence(list);
    }
}

static void say_absent_errors(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        if (mxb_is_absent(r, c, error)) {
            mxb_putf(list,
                     "The error %s is absent, since some runs were made by a build that did not measure it. To get "
                     "it, run the study again, with --force.",
                     r->error[error]);
            mxb_end_sentence(list);
        }
    }
}

static void say_bent_errors(mxb_text *list, const mxb_results *r, size_t c) {
    size_t count = 0;
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        if (r->no_power_law[c * r->size[MXB_ERROR] + error] > 0) {
            mxb_putf(list, "%s%s", count++ ? ", " : "For ", r->error[error]);
        }
    }
    if (count > 0) {
        mxb_put(list, " no power law fits the last decade of t, so no rate is given. Such an error may fall faster "
                      "than any power, level off, or not have settled yet.");
        mxb_end_sentence(list);
    }
}

static void say_samples_used(mxb_text *list, const mxb_results *r, size_t c) {
    const double each = mxb_samples_a_step(r, c);
    const size_t last = mxb_case_times(r, c) - 1;
    if (each > 1) {
        mxb_putf(list,
                 "This case used %s samples of the chain for each update: %s by t = %s. Compare its errors at equal "
                 "samples, not at equal t.",
                 mxb_grouped(each).text, mxb_grouped(r->samples[c * r->size[MXB_T] + last]).text,
                 mxb_grouped(r->t[last]).text);
        mxb_end_sentence(list);
    }
}

static bool is_passed_over(const mxb_results *r, size_t c, size_t claim) {
    return r->claim_quiet[claim] > 0 && r->applies[c * r->size[MXB_CLAIM] + claim] == 0;
}

static bool is_unsaid(const mxb_results *r, size_t c, size_t claim, const bool *wanted) {
    return is_passed_over(r, c, claim) || (wanted && !wanted[claim]);
}

static void say_sources(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (r->claim_source[claim][0] && r->applies[c * r->size[MXB_CLAIM] + claim] > 0) {
            mxb_putf(list, "Source of %s: %s%s", r->claim[claim], r->claim_source[claim],
                     mxb_ends_with(r->claim_source[claim], ".") ? "" : ".");
            mxb_end_sentence(list);
        }
    }
}

static void say_passed_over(mxb_text *list, const mxb_results *r, size_t c) {
    size_t passed_over = 0;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        passed_over += is_passed_over(r, c, claim);
    }
    if (passed_over > 0) {
        mxb_putf(list, "%zu entries of the catalogue do not apply; `mixbound check` says why.", passed_over);
        mxb_end_sentence(list);
    }
}

/* Claims that share a note share a sentence. */
void mxb_say_notes(mxb_text *list, const mxb_results *r, size_t c, const bool *wanted) {
    const char *const *notes = r->claim_note + c * r->size[MXB_CLAIM];
    const double *applies = r->applies + c * r->size[MXB_CLAIM];
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const mxb_claim *built_in = mxb_built_in_claim_named(r->claim[claim]);
        bool said = !notes[claim][0] || is_unsaid(r, c, claim, wanted) ||
                    (built_in && mxb_claim_fails_quietly(built_in, notes[claim]));
        for (size_t earlier = 0; earlier < claim; earlier++) {
            said = said || (mxb_same(notes[earlier], notes[claim]) && !is_unsaid(r, c, earlier, wanted));
        }
        for (size_t other = claim; !said && other < r->size[MXB_CLAIM]; other++) {
            if (mxb_same(notes[other], notes[claim]) && !is_unsaid(r, c, other, wanted)) {
                mxb_putf(list, "%s%s", other > claim ? ", " : "", r->claim[other]);
            }
        }
        if (!said) {
            mxb_putf(list, ": %s%s.", applies[claim] > 0 ? "" : "not applicable, since ", notes[claim]);
            mxb_end_sentence(list);
        }
    }
}

static void say_all_notes(mxb_text *list, const mxb_results *r, size_t c) {
    mxb_say_notes(list, r, c, NULL);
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
            mxb_end_sentence(list);
        }
    }
}

/* Rare paths can carry the mean square of `initial`, so it is left out; so are standard errors within rounding. */
double mxb_standard_errors_off(const mxb_results *r, size_t error, size_t at) {
    const double rounding = r->floor[at] * (2 * sqrt(r->mean_square[at]) + r->floor[at]);
    const bool telling =
        !mxb_error_at(r, error)->pathwise && r->mean_square_se[at] > rounding && isfinite(r->mean_square_se[at]);
    return telling ? (r->mean_square[at] - r->exact_mean_square[at]) / r->mean_square_se[at] : NAN;
}

static void say_self_check(mxb_text *list, const mxb_results *r, size_t c) {
    double largest = NAN;
    size_t compared = 0;
    for (size_t cell = 0; cell < r->size[MXB_ERROR] * r->size[MXB_T]; cell++) {
        const double off = mxb_standard_errors_off(r, cell / r->size[MXB_T], mxb_at_cell(r, c, 0, 0) + cell);
        largest = fmax(largest, fabs(off));
        compared += isnan(off) ? 0 : 1;
    }
    if (compared > 0) {
        mxb_putf(list, "Self-check: %zu mean squares are at most %.2g standard errors from the exact ones%s.", compared,
                 largest, largest > 5 ? MXB_BEYOND_CHANCE " unless runs are few or rare paths matter" : "");
        mxb_end_sentence(list);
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
    mxb_end_sentence(list);
}

static void say_divergence(mxb_text *list, const mxb_results *r, size_t c) {
    const double diverged = r->diverged[c * r->size[MXB_T] + mxb_case_times(r, c) - 1];
    if (diverged > 0) {
        mxb_putf(list, "%s runs diverged; their error counts as infinite. Try a smaller step.",
                 mxb_grouped(diverged).text);
        mxb_end_sentence(list);
    }
}

static void say_no_target(mxb_text *list, const mxb_results *r, size_t c) {
    if (isnan(r->constant[MXB_R1][c])) {
        mxb_put(list,
                "At lambda = 0 this problem has no target that can be computed, so only prediction errors are given.");
        mxb_end_sentence(list);
    }
}

const mxb_remark mxb_remarks[] = {
    {.of_claim = say_undecided, .weight = MXB_WARNING},
    {.of_claim = mxb_say_crossing, .weight = MXB_WARNING},
    {.of_claim = say_uniform_slack, .weight = MXB_WARNING},
    {mxb_suggest_tails, MXB_WARNING},
    {mxb_say_estimated_tails, MXB_WARNING},
    {mxb_say_tail_check, MXB_WARNING_IF_FAILED},
    {say_few_runs, MXB_WARNING},
    {say_samples_used, MXB_WARNING},
    {say_sources, MXB_DETAIL},
    {say_passed_over, MXB_WARNING},
    {say_all_notes, MXB_DETAIL},
    {say_divergence, MXB_WARNING, true},
    {say_no_target, MXB_WARNING, true},
    {say_absent_errors, MXB_WARNING, true},
    {say_bent_errors, MXB_DETAIL, true},
    {say_floors, MXB_WARNING, true},
    {say_self_check, MXB_WARNING_IF_FAILED, true},
    {say_approximation, MXB_DETAIL, true},
};

const size_t mxb_remark_count = MXB_COUNT(mxb_remarks);

size_t mxb_subjects_of(const mxb_remark *kind, const mxb_results *r) {
    return kind->of_claim ? r->size[MXB_CLAIM] : !(kind->of_errors && r->work.retested);
}

void mxb_say_remark(mxb_text *list, const mxb_remark *kind, const mxb_results *r, size_t c, size_t claim) {
    if (kind->of_case) {
        kind->of_case(list, r, c);
    } else if (r->runs[c] > 0) {
        kind->of_claim(list, r, c, claim);
    }
}

void mxb_say_remarks(mxb_text *list, const mxb_results *r, size_t c) {
    for (const mxb_remark *kind = mxb_remarks; kind < mxb_remarks + mxb_remark_count; kind++) {
        for (size_t claim = 0; claim < mxb_subjects_of(kind, r); claim++) {
            mxb_say_remark(list, kind, r, c, claim);
        }
    }
}

/* ---- Across a sweep ---- */

void mxb_say_unequal_samples(mxb_text *list, const mxb_results *r, size_t c, size_t axis) {
    size_t least = mxb_case_along(r, c, axis, 0);
    size_t most = least;
    for (size_t k = 1; k < (size_t)r->axis_count[axis]; k++) {
        const size_t other = mxb_case_along(r, c, axis, k);
        least = mxb_samples_a_step(r, other) < mxb_samples_a_step(r, least) ? other : least;
        most = mxb_samples_a_step(r, other) > mxb_samples_a_step(r, most) ? other : most;
    }
    if (least != most) {
        mxb_putf(list, "For each update, case %zu used %s times the samples of case %zu.", most,
                 mxb_short(mxb_samples_a_step(r, most) / mxb_samples_a_step(r, least), 3).text, least);
        mxb_end_sentence(list);
    }
}

void mxb_say_sweep_remarks(mxb_text *list, const mxb_results *r) {
    const size_t mixing = mxb_mixing_axis(r);
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        mxb_say_unequal_samples(list, r, 0, axis);
    }
    mxb_case_list infinite = {0};
    for (size_t c = 0; mixing < r->size[MXB_AXIS] && c < r->size[MXB_CASE]; c++) {
        if (isinf(r->constant[MXB_T_MIX][c])) {
            mxb_list_case(&infinite, c);
        }
    }
    if (infinite.count > 0) {
        mxb_put(list, "Left out of fits and figures against t_mix: ");
        mxb_put_case_list(list, &infinite);
        mxb_put(list, ", since t_mix is infinite.");
        mxb_end_sentence(list);
    }
}
