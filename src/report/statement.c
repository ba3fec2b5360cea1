/* What a claim asserts, and a paragraph on its refutation. */
#include "report/words.h"

#include <string.h>

enum { LONGEST_CHANGES = 300 }; /* bytes of them that are quoted */

static const char NAME_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static mxb_claim_statement statement_of(const mxb_results *r, size_t claim) {
    const mxb_claim *built_in = mxb_built_in_claim_named(r->claim[claim]);
    return built_in && built_in->shown.usual.bound
               ? built_in->shown
               : (mxb_claim_statement){{r->claim_statement[claim], r->claim_where[claim]},
                                       .conditions = r->claim_requires[claim]};
}

static mxb_shown_bound bound_in_case(const mxb_results *r, size_t claim, size_t c) {
    const mxb_claim_statement statement = statement_of(r, claim);
    return statement.at_theta_1.bound && r->constant[MXB_THETA][c] == 1 ? statement.at_theta_1 : statement.usual;
}

const char *mxb_conditions_of(const mxb_results *r, size_t claim) {
    const char *conditions = statement_of(r, claim).conditions;
    return conditions ? conditions : "";
}

const char *mxb_source_of(const mxb_results *r, size_t claim) {
    const mxb_claim *built_in = mxb_built_in_claim_named(r->claim[claim]);
    return built_in && built_in->source ? built_in->source : r->claim_source[claim];
}

static void put_assertion(mxb_text *list, const mxb_results *r, size_t claim, mxb_shown_bound shown) {
    static const char *const senses[] = {
        [MXB_PROBABLY] = "at each t, with probability at least 1 - delta",
        [MXB_UNIFORMLY] = "with probability at least 1 - delta, at all t at once",
        [MXB_SURELY] = "on every path, at every t",
        [MXB_ON_AVERAGE] = "at each t",
    };
    const bool on_average = mxb_is_on_average(r, claim);
    mxb_putf(list, "%s, %s%s", senses[(size_t)r->claim_mode[claim]], on_average ? "E[" : "",
             r->claim_error_name[claim]);
    if (r->claim_power[claim] != 1) {
        mxb_putf(list, "^%s", mxb_exact(r->claim_power[claim]).text);
    }
    mxb_putf(list, "%s <= %s", on_average ? "]" : "", shown.bound);
    if (shown.where && shown.where[0]) {
        mxb_putf(list, ", where %s", shown.where);
    }
}

void mxb_say_statement(mxb_text *list, const mxb_results *r, size_t claim) {
    const mxb_claim_statement statement = statement_of(r, claim);
    mxb_put(list, statement.at_theta_1.bound ? "if theta < 1: " : "");
    put_assertion(list, r, claim, statement.usual);
    mxb_end_sentence(list);
    if (statement.at_theta_1.bound) {
        mxb_put(list, "if theta = 1: ");
        put_assertion(list, r, claim, statement.at_theta_1);
        mxb_end_sentence(list);
    }
}

/* Whether the text has the name as a word. If `defined`, it must begin an entry of a `where`. */
static bool has_name(const char *text, const char *name, bool defined) {
    for (const char *at = text; at && *at; at += strcspn(at, NAME_CHARACTERS)) {
        const size_t length = strspn(at, NAME_CHARACTERS);
        if (length == strlen(name) && mxb_starts_with(at, name) && (!defined || mxb_starts_with(at + length, " = "))) {
            return true;
        }
        at += length;
    }
    return false;
}

static bool takes_constant(mxb_shown_bound shown, const char *name) {
    return (has_name(shown.bound, name, false) || has_name(shown.where, name, false)) &&
           !has_name(shown.where, name, true);
}

static void add_symbol(mxb_text_table *table, const char *name, const char *meaning) {
    if (table->cells == 0) {
        mxb_header_row(table, "name|meaning");
    }
    mxb_cell_text(table, name);
    mxb_cell_text(table, meaning);
    mxb_end_row(table);
}

void mxb_tabulate_symbols(mxb_text_table *table, const mxb_results *r) {
    for (size_t error = 0; error < r->size[MXB_ERROR]; error++) {
        if (mxb_error_at(r, error)->meaning) {
            add_symbol(table, r->error[error], mxb_error_at(r, error)->meaning);
        }
    }
    for (const mxb_named_constant *each = r->constants.item; each < r->constants.item + r->constants.count; each++) {
        bool used = false;
        for (size_t claim = 0; !used && claim < r->size[MXB_CLAIM]; claim++) {
            const mxb_claim_statement statement = statement_of(r, claim);
            used = mxb_is_worth_showing(r, claim) &&
                   (takes_constant(statement.usual, each->name) || has_name(statement.conditions, each->name, false));
        }
        if (used) {
            add_symbol(table, each->name, each->meaning);
        }
    }
}

/* In a formula, t_mix is the one that the study assumes. */
static void put_constants(mxb_text *list, const mxb_results *r, size_t c, mxb_shown_bound shown) {
    size_t count = 0;
    for (const mxb_named_constant *each = r->constants.item; each < r->constants.item + r->constants.count; each++) {
        const double value = mxb_same(each->name, "t_mix") ? r->constant[MXB_T_MIX_ASSUMED][c] : each->values[c];
        if (takes_constant(shown, each->name) && !isnan(value)) {
            mxb_putf(list, "%s%s = %s", count++ ? ", " : " There ", each->name, mxb_short(value, 6).text);
            mxb_put(list, mxb_same(each->name, "t_mix") && value != each->values[c] ? " (assumed)" : "");
        }
    }
    mxb_put(list, count ? "." : "");
}

static void put_instance(mxb_text *list, const mxb_results *r, size_t c) {
    mxb_putf(list, " It was tested by simulation with mixbound %s, on ", r->version);
    mxb_putf(list, r->title[0] ? "the study \"%s\"" : "the study at hand%s", r->title);
    if (r->size[MXB_AXIS] > 0) {
        mxb_put(list, " with ");
        mxb_put_case_name(list, r, c);
    }
    const char *changes = strstr(r->command, " --set ");
    if (changes && strlen(changes) > LONGEST_CHANGES) {
        changes = " --set, as the results file records";
    }
    mxb_putf(list, "%s%s.", changes ? ", changed by" : "", changes ? changes : "");
}

/* It is left out where the floor could account for a hundredth of it, and else rounded down by more than that. */
static void put_size_of_failure(mxb_text *list, const mxb_results *r, size_t test) {
    const double factor = r->claim_mode[mxb_claim_of(r, test)] == MXB_SURELY ? r->factor[test] : r->factor_low[test];
    size_t time = 0;
    while (time < r->size[MXB_T] && r->t[time] != r->slack_t[test]) {
        time++;
    }
    if (!(factor > 1.05) || isinf(factor) || time == r->size[MXB_T]) {
        return;
    }
    const mxb_wide size = mxb_wide_times(mxb_get_bound(r, test * r->size[MXB_T] + time), factor);
    const mxb_floor floor = mxb_test_floor(r, test, time);
    if (mxb_wide_less(mxb_floor_at(&floor, size), mxb_wide_times(size, 0.01))) {
        mxb_putf(list, " To hold, the bound on the error would have to be at least %s times as large.",
                 mxb_short(0.98 * factor, 3).text);
    }
}

static void say_refutation_in_full(mxb_text *list, const mxb_results *r, size_t test) {
    const size_t c = mxb_case_of(r, test);
    const size_t claim = mxb_claim_of(r, test);
    const mxb_shown_bound shown = bound_in_case(r, claim, c);
    const char *source = mxb_source_of(r, claim);
    const char *conditions = mxb_conditions_of(r, claim);
    mxb_putf(list, "The claim %s%s%s%s states that, ", r->claim[claim], source[0] ? " (" : "", source,
             source[0] ? ")" : "");
    put_assertion(list, r, claim, shown);
    const mxb_error_info *info = mxb_error_named(r->claim_error_name[claim]);
    mxb_put(list, ".");
    if (info->meaning) {
        mxb_putf(list, " Here \"%s\" is %s.", info->name, info->meaning);
    }
    put_instance(list, r, c);
    put_constants(list, r, c, shown);
    if (conditions[0]) {
        mxb_putf(list, " Its conditions (%s) are met%s.", conditions,
                 mxb_is_conditional(r, test) ? ", given what is assumed" : "");
    }
    mxb_put(list, " The claim");
    mxb_put_refutation(list, r, test);
    put_size_of_failure(list, r, test);
    if (mxb_rests_on_chance(r, test) && mxb_results_are_finished(r) && !(r->extended > 0) && !r->work.retested) {
        mxb_putf(list, " The chance of any false refutation in this study is at most %.3g.", 1 - r->confidence);
    }
    mxb_putf(list,
             " Numerical error is allowed for. The study that the results file holds defines the instance in full, and "
             "reproduces "
             "the runs with the seed %s.",
             r->seed);
    mxb_putf(list, "%s%s", *mxb_outdated_warning(r) ? " " : "", mxb_outdated_warning(r));
    mxb_end_sentence(list);
}

void mxb_say_for_review(mxb_text *list, const mxb_results *r) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const size_t test = mxb_telling_test(r, claim);
        if (r->verdict[test] == MXB_REFUTED) {
            say_refutation_in_full(list, r, test);
        }
    }
}
