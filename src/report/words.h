/* The tables and sentences that the summary and the report share. They draw on the results alone.
 *
 * Tables are as in base/layout.h. Sentences are plain text, each ended by a NUL, and still need escaping. */
#ifndef MXB_REPORT_WORDS_H
#define MXB_REPORT_WORDS_H

#include "base/layout.h"
#include "results/results.h"

/* A self-check that has these words is a warning. */
#define MXB_BEYOND_CHANCE ", which is more than chance explains"

enum { MXB_MAIN_COLUMNS = 5 };

#define MXB_EACH_SENTENCE(sentence, list)                                                                              \
    for (const char *sentence = (list)->data;                                                                          \
         !(list)->failed && (sentence) && (sentence) < (list)->data + (list)->length;                                  \
         (sentence) += strlen(sentence) + 1) /* NOLINT(bugprone-macro-parentheses): a name */

static inline void mxb_end_sentence(mxb_text *list) {
    mxb_put_bytes(list, "", 1);
}

/* The runs, the seed and the level. */
void mxb_say_scope(mxb_text *list, const mxb_results *r);
/* That the file is partial, and what it lacks; nothing if it is whole. */
void mxb_say_if_partial(mxb_text *list, const mxb_results *r);
void mxb_say_constants(mxb_text *list, const mxb_results *r, size_t c);
/* A sentence for each claim that case c refutes. */
void mxb_say_refutations(mxb_text *list, const mxb_results *r, size_t c);
/* Goes on from the claim's name. */
void mxb_put_refutation(mxb_text *list, const mxb_results *r, size_t test);
/* Of the remarks on all the cases, those that bear on a verdict. Each kind is said once. */
void mxb_say_warnings(mxb_text *list, const mxb_results *r);
/* What is undecided or not applicable, and what to beware of. */
void mxb_say_remarks(mxb_text *list, const mxb_results *r, size_t c);
/* That the runs would cross the claim's bound later, if they would. */
void mxb_say_crossing(mxb_text *list, const mxb_results *r, size_t c, size_t claim);
/* What the fits across the sweep leave out, and whether its cases used the same samples. */
void mxb_say_sweep_remarks(mxb_text *list, const mxb_results *r);
/* That cases along the axis through case c used more samples a step than others; nothing if they did not. */
void mxb_say_unequal_samples(mxb_text *list, const mxb_results *r, size_t c, size_t axis);
/* How to read the tables. */
void mxb_say_legend(mxb_text *list, const mxb_results *r);

/* At the case's last t. */
void mxb_cell_quantile(mxb_text_table *table, const mxb_results *r, size_t c, size_t error, double above);
void mxb_cell_least_slack(mxb_text_table *table, const mxb_results *r, size_t claim);
/* Its first MXB_MAIN_COLUMNS columns fit on paper. */
void mxb_tabulate_claims(mxb_text_table *table, const mxb_results *r, size_t c);
void mxb_tabulate_errors(mxb_text_table *table, const mxb_results *r, size_t c);
/* The last error of each case, if the study is a comparison. */
void mxb_tabulate_comparison(mxb_text_table *table, const mxb_results *r);
/* Fitted exponents across the sweep; nothing if it changes neither t_mix nor steps. */
void mxb_tabulate_trends(mxb_text_table *table, const mxb_results *r);
/* Each claim over all the cases: in words, and as counts. */
void mxb_tabulate_verdicts(mxb_text_table *table, const mxb_results *r);
void mxb_tabulate_overview(mxb_text_table *table, const mxb_results *r);

/* As in a sentence. */
static inline const char *mxb_verdict_words(mxb_verdict verdict) {
    return verdict == MXB_HOLDS_ESTIMATED ? "holds, estimated" : mxb_verdict_name(verdict);
}

/* Over a claim's deltas: the gravest verdict, and the delta that has it with the least slack. */
mxb_verdict mxb_worst_verdict(const mxb_results *r, size_t c, size_t claim, size_t *delta);
/* Over its cases too, where a verdict that is not conditional comes first. */
size_t mxb_telling_test(const mxb_results *r, size_t claim);
/* How many standard errors the mean square of a cell is from the exact one; NaN if that tells nothing. */
double mxb_standard_errors_off(const mxb_results *r, size_t error, size_t at);

static inline size_t mxb_case_of(const mxb_results *r, size_t test) {
    return test / (r->size[MXB_CLAIM] * r->size[MXB_DELTA]);
}

static inline size_t mxb_claim_of(const mxb_results *r, size_t test) {
    return test / r->size[MXB_DELTA] % r->size[MXB_CLAIM];
}

static inline bool mxb_rests_on_chance(const mxb_results *r, size_t test) {
    return r->claim_mode[mxb_claim_of(r, test)] != MXB_SURELY && r->decided_exactly[test / r->size[MXB_DELTA]] == 0;
}

static inline bool mxb_claim_ever_applies(const mxb_results *r, size_t claim) {
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        if (r->applies[c * r->size[MXB_CLAIM] + claim] > 0) {
            return true;
        }
    }
    return false;
}

static inline bool mxb_any_claim_applies(const mxb_results *r) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (mxb_claim_ever_applies(r, claim)) {
            return true;
        }
    }
    return false;
}

/* The study names it, so that its reader will look for it. */
static inline bool mxb_is_named_by_study(const mxb_results *r, size_t claim) {
    return !mxb_built_in_claim_named(r->claim[claim]) && !(r->claim_quiet[claim] > 0);
}

static inline bool mxb_is_worth_showing(const mxb_results *r, size_t claim) {
    return mxb_is_named_by_study(r, claim) || mxb_claim_ever_applies(r, claim);
}

bool mxb_has_variants(const mxb_results *r);
/* Whether the study is more about its errors than about claims: it has variants, or no claim applies. */
bool mxb_is_comparison(const mxb_results *r);
/* The error that a figure of case c shows unless one is chosen. */
size_t mxb_usual_error(const mxb_results *r, size_t c);
/* The same for several cases. */
size_t mxb_compared_error(const mxb_results *r);
/* That error of what case c delivers: of its average, if it keeps one. */
size_t mxb_delivered_error(const mxb_results *r, size_t c, size_t error);
/* Whether the compared error is measured from targets that are not the same in all cases. */
bool mxb_compared_targets_differ(const mxb_results *r);

/* Whether bounds on t_mix are all that is known of it. */
static inline bool mxb_mixing_is_bounded(const mxb_results *r, size_t c) {
    return isnan(r->constant[MXB_T_MIX][c]) && !isnan(r->constant[MXB_T_MIX_LOW][c]);
}

static inline bool mxb_is_conditional(const mxb_results *r, size_t test) {
    return mxb_starts_with(r->claim_note[test / r->size[MXB_DELTA]], "conditional");
}

static inline bool mxb_holds_so_far(const mxb_results *r, size_t test) {
    return (r->verdict[test] == MXB_HOLDS || r->verdict[test] == MXB_HOLDS_ESTIMATED) && !isnan(r->crossing_t[test]);
}

/* Collects cases, to be written as "case 3" or "cases 0, 1, 2, 3, 4 and 7 more". */
typedef struct {
    size_t count, first[5];
} mxb_case_list;

void mxb_list_case(mxb_case_list *list, size_t c);
void mxb_put_case_list(mxb_text *out, const mxb_case_list *list);

/* "so far", or why the verdict is undecided, or nothing. */
const char *mxb_verdict_caveat(const mxb_results *r, size_t test);
/* "1.15", or "at most 1.15" where the runs are too few. */
mxb_word mxb_slack_word(const mxb_results *r, size_t test, double slack);
/* "0.748 +- 0.004" */
mxb_word mxb_estimate(double value, double error);

/* ---- conclusion.c ---- */

void mxb_say_conclusion(mxb_text *list, const mxb_results *r);
/* For each refuted claim, its most telling refutation. */
void mxb_say_main_refutations(mxb_text *list, const mxb_results *r);

/* ---- statement.c ---- */

/* What a claim asserts: a sentence for each of its formulas. */
void mxb_say_statement(mxb_text *list, const mxb_results *r, size_t claim);
/* Either may be empty. */
const char *mxb_conditions_of(const mxb_results *r, size_t claim);
const char *mxb_source_of(const mxb_results *r, size_t claim);
/* The errors, and the constants that the formulas of the claims name, with their meanings. */
void mxb_tabulate_symbols(mxb_text_table *table, const mxb_results *r);
/* For each refuted claim, a paragraph that can stand alone. */
void mxb_say_for_review(mxb_text *list, const mxb_results *r);

/* ---- records.c ---- */

/* A record for each case, claim and delta. */
void mxb_put_csv_records(mxb_text *out, const mxb_results *r);
void mxb_put_json_records(mxb_text *out, const mxb_results *r);

/* ---- average_words.c ---- */

bool mxb_has_average_claims(const mxb_results *r);

/* Whether a verdict can be "holds, estimated". */
static inline bool mxb_may_estimate(const mxb_results *r) {
    return mxb_has_tails(r) || mxb_has_average_claims(r);
}

/* "root mean square", "mean", or "mean of order 4". */
mxb_word mxb_mean_name(double power);
/* Goes on from "the bound is 0.3 and ", at that position in `t`. */
void mxb_put_average_refutation(mxb_text *list, const mxb_results *r, size_t c, size_t claim, size_t time);
/* The cause and the remedy, to follow a colon. */
const char *mxb_average_obstacle_advice(mxb_obstacle obstacle);
void mxb_say_average_legend(mxb_text *list, const mxb_results *r);

/* ---- tail_words.c ---- */

/* Goes on from "the bound is 0.3 and ". */
void mxb_put_tail_refutation(mxb_text *list, const mxb_results *r, size_t c, size_t test);
/* The cause and the remedy, to follow a colon. */
const char *mxb_tail_obstacle_advice(mxb_obstacle obstacle);
/* If a small delta is undecided for want of runs. */
void mxb_suggest_tails(mxb_text *list, const mxb_results *r, size_t c);
/* What an estimated verdict speaks of. */
void mxb_say_estimated_tails(mxb_text *list, const mxb_results *r, size_t c);
/* How the tails compare with the plain runs. */
void mxb_say_tail_check(mxb_text *list, const mxb_results *r, size_t c);
void mxb_tabulate_tails(mxb_text_table *table, const mxb_results *r, size_t c);

#endif
