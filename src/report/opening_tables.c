/* The tables that follow the conclusion. */
#include "report/words.h"

enum { MOST_COMPARED = 16 }; /* cases */

/* " at delta = 0.01, 0.05", unless every delta has the verdict. */
static void put_deltas(mxb_text *out, const mxb_results *r, size_t claim, mxb_verdict verdict) {
    const double *verdicts = r->verdict + mxb_at_test(r, 0, claim, 0);
    size_t count = 0;
    for (size_t d = 0; d < r->size[MXB_DELTA]; d++) {
        count += verdicts[d] == (double)verdict;
    }
    for (size_t d = 0, said = 0; count < r->size[MXB_DELTA] && d < r->size[MXB_DELTA]; d++) {
        if (verdicts[d] == (double)verdict) {
            mxb_putf(out, "%s%s", said++ ? ", " : " at delta = ", mxb_exact(r->delta[d]).text);
        }
    }
}

/* " (too few runs, conditional)", or nothing. `condition` may be empty. */
static void put_caveats(mxb_text *out, const bool *obstacles, const char *condition) {
    size_t count = 0;
    for (mxb_obstacle obstacle = MXB_TOO_FEW_RUNS; obstacle < MXB_OBSTACLES; obstacle++) {
        if (obstacles[obstacle]) {
            mxb_putf(out, "%s%s", count++ ? ", " : " (", mxb_obstacle_name(obstacle));
        }
    }
    if (condition[0]) {
        mxb_putf(out, "%s%s", count++ ? ", " : " (", condition);
    }
    mxb_put(out, count ? ")" : "");
}

/* A sweep counts each case's gravest verdict, and a single case names the deltas. */
static void put_share(mxb_text *out, const mxb_results *r, size_t claim, mxb_verdict verdict) {
    const size_t cases = r->size[MXB_CASE];
    size_t count = 0;
    bool so_far = false;
    size_t conditional = 0;
    bool obstacles[MXB_OBSTACLES] = {false};
    for (size_t c = 0; c < cases; c++) {
        size_t worst = 0;
        const bool counts = mxb_worst_verdict(r, c, claim, &worst) == verdict || cases == 1;
        bool found = false;
        for (size_t test = mxb_at_test(r, c, claim, 0); counts && test < mxb_at_test(r, c, claim + 1, 0); test++) {
            found |= r->verdict[test] == (double)verdict;
            obstacles[(size_t)r->undecided_reason[test]] |= verdict == MXB_UNDECIDED;
            so_far |= r->verdict[test] == (double)verdict && mxb_holds_so_far(r, test);
        }
        count += found;
        conditional += found && mxb_is_conditional(r, mxb_at_test(r, c, claim, 0));
    }
    if (count == 0) {
        return;
    }
    const bool first = out->length == 0;
    mxb_putf(out, "%s%s%s", first ? "" : "; ", verdict == MXB_REFUTED ? "REFUTED" : mxb_verdict_words(verdict),
             so_far ? " so far" : "");
    put_caveats(out, obstacles, conditional == 0 ? "" : conditional < count ? "some conditional" : "conditional");
    if (cases == 1) {
        put_deltas(out, r, claim, verdict);
    } else if (first) {
        mxb_putf(out, " in %zu of %zu cases", count, cases);
    } else {
        mxb_putf(out, " in %zu", count);
    }
}

void mxb_tabulate_verdicts(mxb_text_table *table, const mxb_results *r) {
    static const mxb_verdict order[] = {MXB_REFUTED, MXB_UNDECIDED, MXB_HOLDS_ESTIMATED, MXB_HOLDS, MXB_NOT_APPLICABLE};
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (!mxb_is_worth_showing(r, claim)) {
            continue;
        }
        if (table->cells == 0) {
            mxb_header_row(table, mxb_results_are_finished(r) ? "claim|verdict|least slack"
                                                              : "claim|provisional verdict|least slack");
        }
        MXB_TEXT(words);
        for (size_t i = 0; i < MXB_COUNT(order); i++) {
            put_share(&words, r, claim, order[i]);
        }
        table->failed |= words.failed;
        mxb_cell_text(table, r->claim[claim]);
        mxb_cell_text(table, mxb_text_string(&words));
        mxb_cell_least_slack(table, r, claim);
        mxb_end_row(table);
    }
}

bool mxb_has_variants(const mxb_results *r) {
    bool found = false;
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        found |= mxb_is_variant_axis(r, axis);
    }
    return found;
}

bool mxb_is_comparison(const mxb_results *r) {
    return mxb_has_variants(r) || !mxb_any_claim_applies(r);
}

void mxb_tabulate_comparison(mxb_text_table *table, const mxb_results *r) {
    const size_t error = mxb_compared_error(r);
    if (!mxb_is_comparison(r) || r->size[MXB_CASE] > MOST_COMPARED) {
        return;
    }
    mxb_cell_text(table, "case");
    mxb_cell_text(table, "last t");
    mxb_cell_text(table, "samples");
    mxb_cellf(table, "median %s", r->error[error]);
    mxb_header_row(table, "95% below");
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        MXB_TEXT(name);
        const size_t last = mxb_case_times(r, c) - 1;
        const double samples = r->samples[c * r->size[MXB_T] + last];
        const size_t delivered = mxb_delivered_error(r, c, error);
        mxb_put_case_name(&name, r, c);
        mxb_put(&name, delivered == error ? "" : name.length ? " (its average)" : "its average");
        table->failed |= name.failed;
        mxb_cellf(table, "%zu%s%s", c, name.length ? ": " : "", mxb_text_string(&name));
        mxb_cell_text(table, mxb_grouped(r->t[last]).text);
        mxb_cell_text(table, samples < 0 ? "-" : mxb_grouped(samples).text);
        mxb_cell_quantile(table, r, c, delivered, 0.5);
        mxb_cell_quantile(table, r, c, delivered, 0.05);
        mxb_end_row(table);
    }
}
