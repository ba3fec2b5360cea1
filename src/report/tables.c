/* The tables of claims, errors and trends. */
#include "report/words.h"

static mxb_word rate_word(double rate, double error, bool no_power_law) {
    return no_power_law ? (mxb_word){"no power law"} : mxb_estimate(rate, error);
}

static void put_verdict(mxb_text_table *table, const mxb_results *r, size_t test) {
    const char *caveat = mxb_verdict_caveat(r, test);
    const bool undecided = r->verdict[test] == MXB_UNDECIDED;
    mxb_cellf(table, "%s%s%s%s%s",
              r->verdict[test] == MXB_REFUTED ? "REFUTED" : mxb_verdict_words((mxb_verdict)r->verdict[test]),
              undecided   ? ": "
              : caveat[0] ? " "
                          : "",
              caveat, mxb_is_conditional(r, test) ? " (conditional)" : "",
              mxb_results_are_finished(r) ? "" : " (provisional)");
}

static void tabulate_test(mxb_text_table *table, const mxb_results *r, size_t c, size_t claim, size_t d) {
    const size_t test = mxb_at_test(r, c, claim, d);
    const bool every_path = r->claim_mode[claim] == MXB_SURELY;
    const size_t error = c * r->size[MXB_ERROR] + (size_t)r->claim_error[claim];
    mxb_cell_text(table, r->claim[claim]);
    mxb_cellf(table, "%s%s",
              mxb_is_on_average(r, claim)                        ? "on average"
              : every_path && !mxb_depends_on_delta(r, c, claim) ? "every path"
                                                                 : mxb_exact(r->delta[d]).text,
              r->claim_mode[claim] == MXB_UNIFORMLY ? ", all t" : "");
    put_verdict(table, r, test);
    mxb_cell_text(table, mxb_slack_word(r, test, r->slack[test]).text);
    mxb_cell_text(table, isnan(r->slack_t[test]) ? "-" : mxb_grouped(r->slack_t[test]).text);
    mxb_cell_text(table, mxb_slack_word(r, test, r->slack_last[test]).text);
    if (every_path || r->slack_at_most[test] > 0) {
        mxb_cellf(table, "at least %s", mxb_short(r->factor[test], 3).text);
    } else {
        mxb_cellf(table, "%s [%s, %s]", mxb_short(r->factor[test], 3).text, mxb_short(r->factor_low[test], 3).text,
                  mxb_short(r->factor_high[test], 3).text);
    }
    if (!mxb_has_times_for_rates(r, c)) {
        mxb_cell_text(table, "-");
    } else if (r->claim_no_power_law[test] > 0 && r->no_power_law[error] > 0) {
        mxb_cell_text(table, "no power laws");
    } else {
        mxb_cellf(
            table, "%s / %s",
            rate_word(fabs(r->claim_rate[test]) < 1e-12 ? 0 : r->claim_rate[test], NAN, r->claim_no_power_law[test] > 0)
                .text,
            rate_word(r->rate[error], NAN, r->no_power_law[error] > 0).text);
    }
    mxb_end_row(table);
}

void mxb_tabulate_claims(mxb_text_table *table, const mxb_results *r, size_t c) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const bool has_delta = r->claim_mode[claim] == MXB_PROBABLY || r->claim_mode[claim] == MXB_UNIFORMLY;
        const size_t rows = has_delta || mxb_depends_on_delta(r, c, claim) ? r->size[MXB_DELTA] : 1;
        for (size_t d = 0; r->applies[c * r->size[MXB_CLAIM] + claim] > 0 && d < rows; d++) {
            if (table->cells == 0) {
                mxb_header_row(table, "claim|delta|verdict|least slack|at t|last slack|factor|rate: bound / runs");
            }
            tabulate_test(table, r, c, claim, d);
        }
    }
}

void mxb_cell_quantile(mxb_text_table *table, const mxb_results *r, size_t c, size_t error, double above) {
    const size_t p = mxb_find_p(r, above);
    const bool beyond = above < 0.5 && r->quantiles_beyond_runs[c * r->size[MXB_P] + p] > 0;
    mxb_cellf(table, "%s%s", beyond ? "at least " : "",
              mxb_short(r->quantiles[mxb_at_quantile(r, c, error, p, mxb_case_times(r, c) - 1)], 3).text);
}

void mxb_tabulate_errors(mxb_text_table *table, const mxb_results *r, size_t c) {
    const size_t last = mxb_case_times(r, c) - 1;
    mxb_cellf(table, "error at t = %s", mxb_grouped(r->t[last]).text);
    mxb_header_row(table, "median|95% below|largest|root mean sq.|exact|off, in s.e.|rate");
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        const size_t at = mxb_at_cell(r, c, error, last);
        const size_t fit = c * r->size[MXB_ERROR] + error;
        if (mxb_is_measured(r, c, error)) {
            mxb_cell_text(table, r->error[error]);
            mxb_cell_quantile(table, r, c, error, 0.5);
            mxb_cell_quantile(table, r, c, error, 0.05);
            mxb_cell_number(table, r->largest[at], 3);
            mxb_cell_number(table, sqrt(r->mean_square[at]), 4);
            mxb_cell_number(table, sqrt(r->exact_mean_square[at]), 4);
            mxb_cell_number(table, mxb_standard_errors_off(r, error, at), 2);
            mxb_cell_text(table, !mxb_has_times_for_rates(r, c)
                                     ? "-"
                                     : rate_word(r->rate[fit], r->rate_se[fit], r->no_power_law[fit] > 0).text);
            mxb_end_row(table);
        }
    }
    if (!isnan(r->exact_bias[c * r->size[MXB_T] + last])) {
        mxb_cell_text(table, "bias");
        for (size_t column = 1; column < 8; column++) { /* it has a number only under "exact" */
            mxb_cell_text(table, column == 5 ? mxb_short(r->exact_bias[c * r->size[MXB_T] + last], 4).text : "");
        }
        mxb_end_row(table);
    }
}

/* The first error from this position on whose mean square is worth a fit. */
static size_t next_fitted(const mxb_results *r, size_t error) {
    while (error < r->size[MXB_ERROR] && mxb_error_at(r, error)->pathwise) {
        error++;
    }
    return error;
}

void mxb_tabulate_trends(mxb_text_table *table, const mxb_results *r) {
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        const mxb_constant against = mxb_same(r->axis_key[axis], "steps") ? MXB_STEPS : MXB_T_MIX;
        for (size_t c = 0; (against == MXB_STEPS || axis == mxb_mixing_axis(r)) && c < r->size[MXB_CASE]; c++) {
            if (mxb_case_along(r, c, axis, 0) != c || r->axis_count[axis] < MXB_LEAST_FITTED) {
                continue;
            }
            if (table->cells == 0) {
                mxb_cell_text(table, "last mean square ~");
                mxb_cell_text(table, "along");
                mxb_cell_text(table, "from case");
                for (size_t error = next_fitted(r, 0); error < r->size[MXB_ERROR]; error = next_fitted(r, error + 1)) {
                    mxb_cellf(table, "s for %s", r->error[error]);
                }
                mxb_end_row(table);
            }
            mxb_cellf(table, "%s^s", mxb_fact_of_model(against)->name);
            mxb_cell_text(table, r->axis_key[axis]);
            mxb_cellf(table, "%zu", c);
            for (size_t error = next_fitted(r, 0); error < r->size[MXB_ERROR]; error = next_fitted(r, error + 1)) {
                const mxb_trend trend = mxb_fit_across(r, c, axis, error, r->constant[against]);
                mxb_cell_text(table, trend.too_few ? "-" : rate_word(trend.slope, trend.error, trend.misses).text);
            }
            mxb_end_row(table);
        }
    }
}

/* "3", or "3 (2 too few runs, 1 floor in the way)". */
static void put_count(mxb_text_table *table, const mxb_results *r, size_t claim, mxb_verdict verdict) {
    MXB_TEXT(details);
    size_t count = 0;
    size_t so_far = 0;
    size_t obstacles[MXB_OBSTACLES] = {0};
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        size_t d = 0;
        if (mxb_worst_verdict(r, c, claim, &d) == verdict) {
            count++;
            so_far += mxb_holds_so_far(r, mxb_at_test(r, c, claim, d));
            obstacles[(size_t)r->undecided_reason[mxb_at_test(r, c, claim, d)]]++;
        }
    }
    if (so_far > 0) {
        mxb_putf(&details, " (%zu so far", so_far);
    }
    for (mxb_obstacle obstacle = MXB_TOO_FEW_RUNS; obstacle < MXB_OBSTACLES; obstacle++) {
        if (obstacles[obstacle] > 0) {
            mxb_putf(&details, "%s%zu %s", details.length ? ", " : " (", obstacles[obstacle],
                     mxb_obstacle_name(obstacle));
        }
    }
    table->failed |= details.failed;
    mxb_cellf(table, "%zu%s%s", count, mxb_text_string(&details), details.length ? ")" : "");
}

void mxb_cell_least_slack(mxb_text_table *table, const mxb_results *r, size_t claim) {
    double slack = NAN;
    size_t least_sure = mxb_at_test(r, 0, claim, 0);
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        for (size_t test = mxb_at_test(r, c, claim, 0); test < mxb_at_test(r, c, claim + 1, 0); test++) {
            slack = fmin(slack, r->slack[test]);
            least_sure = r->slack_at_most[test] > 0 ? test : least_sure;
        }
    }
    mxb_cell_text(table, mxb_slack_word(r, least_sure, slack).text);
}

void mxb_tabulate_overview(mxb_text_table *table, const mxb_results *r) {
    static const mxb_verdict columns[] = {MXB_HOLDS, MXB_HOLDS_ESTIMATED, MXB_UNDECIDED, MXB_REFUTED,
                                          MXB_NOT_APPLICABLE};
    if (!mxb_any_claim_applies(r)) {
        return;
    }
    mxb_header_row(table, mxb_may_estimate(r)
                              ? "claim|cases: holds|holds, estimated|undecided|refuted|not applicable|least slack"
                              : "claim|cases: holds|undecided|refuted|not applicable|least slack");
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (mxb_claim_ever_applies(r, claim)) {
            mxb_cell_text(table, r->claim[claim]);
            for (size_t i = 0; i < MXB_COUNT(columns); i++) {
                if (columns[i] != MXB_HOLDS_ESTIMATED || mxb_may_estimate(r)) {
                    put_count(table, r, claim, columns[i]);
                }
            }
            mxb_cell_least_slack(table, r, claim);
            mxb_end_row(table);
        }
    }
}
