/* What a study found, in a sentence. */
#include "report/words.h"

enum { MOST_NAMED = 3 }; /* claims in a clause */

/* In the order in which they are said. */
typedef enum { REFUTED, UNDECIDED, SO_FAR, ESTIMATED, HOLDING, INAPPLICABLE, OUTCOMES } outcome;

static const char *const VERBS[OUTCOMES][2] = {
    [REFUTED] = {"is refuted", "are refuted"},
    [UNDECIDED] = {"is undecided", "are undecided"},
    [SO_FAR] = {"holds so far, but may fail at a later t", "hold so far, but may fail at a later t"},
    [ESTIMATED] = {"holds by an estimate", "hold by an estimate"},
    [HOLDING] = {"holds", "hold"},
    [INAPPLICABLE] = {"does not apply", "do not apply"},
};

/* OUTCOMES for a claim that is not worth a word. */
static outcome outcome_of(const mxb_results *r, size_t claim) {
    const mxb_verdict verdict = (mxb_verdict)r->verdict[mxb_telling_test(r, claim)];
    if (verdict == MXB_NOT_APPLICABLE) {
        return mxb_is_named_by_study(r, claim) ? INAPPLICABLE : OUTCOMES;
    }
    if (verdict == MXB_REFUTED || verdict == MXB_UNDECIDED) {
        return verdict == MXB_REFUTED ? REFUTED : UNDECIDED;
    }
    for (size_t at = 0; at < r->size[MXB_CASE] * r->size[MXB_DELTA]; at++) {
        if (mxb_holds_so_far(r, mxb_at_test(r, at / r->size[MXB_DELTA], claim, at % r->size[MXB_DELTA]))) {
            return SO_FAR;
        }
    }
    return verdict == MXB_HOLDS ? HOLDING : ESTIMATED;
}

/* The claims that share an outcome. */
typedef struct {
    size_t count, named;
    size_t name[MOST_NAMED];
    bool conditional, partly; /* somewhere; and some case lacks one of them */
} clause;

/* One firm refutation settles a claim, but it holds firmly only if it does so in every case. */
static void add_to_clause(clause *group, const mxb_results *r, size_t claim, outcome wanted) {
    group->count++;
    group->conditional |= mxb_is_conditional(r, mxb_telling_test(r, claim));
    for (size_t c = 0; wanted > UNDECIDED && wanted != INAPPLICABLE && c < r->size[MXB_CASE]; c++) {
        group->conditional |= mxb_is_conditional(r, mxb_at_test(r, c, claim, 0));
        group->partly |= r->applies[c * r->size[MXB_CLAIM] + claim] == 0;
    }
}

/* Of the study's own claims, or of the others. Those others are not named if they hold. */
static clause gather(const mxb_results *r, outcome wanted, bool own) {
    clause group = {0};
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (mxb_is_named_by_study(r, claim) == own && outcome_of(r, claim) == wanted) {
            add_to_clause(&group, r, claim, wanted);
            if (group.named < MOST_NAMED && (own || wanted != HOLDING)) {
                group.name[group.named++] = claim;
            }
        }
    }
    return group;
}

static void put_subject(mxb_text *list, const mxb_results *r, const clause *group, bool first) {
    const size_t others = group->count - group->named;
    for (size_t i = 0; i < group->named; i++) {
        mxb_putf(list, "%s%s", i == 0 ? "" : i + 1 == group->count ? " and " : ", ", r->claim[group->name[i]]);
    }
    if (others > 0 && group->named > 0) {
        mxb_putf(list, " and %zu more", others);
    } else if (others == 1) {
        mxb_put(list, first ? "one built-in claim" : "one other claim");
    } else if (others > 1) {
        mxb_putf(list, "%zu %s claims", others, first ? "built-in" : "other");
    }
}

static void put_cases(mxb_text *list, const mxb_results *r, size_t claim, mxb_verdict verdict) {
    size_t count = 0;
    for (size_t c = 0, d = 0; c < r->size[MXB_CASE]; c++) {
        count += mxb_worst_verdict(r, c, claim, &d) == verdict;
    }
    mxb_putf(list, " in %zu of %zu cases", count, r->size[MXB_CASE]);
}

static void put_predicate(mxb_text *list, const mxb_results *r, const clause *group, outcome kind) {
    mxb_putf(list, " %s", VERBS[kind][group->count > 1]);
    if (kind <= UNDECIDED && r->size[MXB_CASE] > 1 && group->count == 1) {
        put_cases(list, r, group->name[0], kind == REFUTED ? MXB_REFUTED : MXB_UNDECIDED);
    } else if (kind <= UNDECIDED && r->size[MXB_CASE] > 1) {
        mxb_put(list, ", each in at least one case");
    } else if (group->partly && kind != SO_FAR) {
        mxb_put(list, group->count > 1 ? " where they apply" : " where it applies");
    }
    const bool several = group->count > 1 || (kind > UNDECIDED && r->size[MXB_CASE] > 1);
    mxb_put(list, !group->conditional ? "" : several ? " (at least in part conditionally)" : " (conditionally)");
}

static size_t last_median(const mxb_results *r, size_t c, size_t error) {
    return mxb_at_quantile(r, c, mxb_delivered_error(r, c, error), mxb_find_p(r, 0.5), mxb_case_times(r, c) - 1);
}

/* Variants can be ranked if they aim at one target, and have used the same samples within 1%. */
static bool can_rank(const mxb_results *r, size_t error) {
    const double first_samples = r->samples[mxb_case_times(r, 0) - 1];
    bool can = mxb_has_variants(r) && r->size[MXB_CASE] > 1 && !mxb_compared_targets_differ(r);
    for (size_t c = 0; can && c < r->size[MXB_CASE]; c++) {
        const double samples = r->samples[c * r->size[MXB_T] + mxb_case_times(r, c) - 1];
        can = !isnan(r->quantiles[last_median(r, c, error)]) && fabs(samples - first_samples) <= 0.01 * first_samples;
    }
    return can;
}

static double last_floor(const mxb_results *r, size_t c, size_t error) {
    return r->floor[mxb_at_cell(r, c, mxb_delivered_error(r, c, error), mxb_case_times(r, c) - 1)];
}

/* A variant leads only if its median's interval lies below those of all the others, each widened by its floor. */
static void put_leader(mxb_text *list, const mxb_results *r, size_t error) {
    size_t best = 0;
    for (size_t c = 1; c < r->size[MXB_CASE]; c++) {
        best = r->quantiles[last_median(r, c, error)] < r->quantiles[last_median(r, best, error)] ? c : best;
    }
    const double high = r->quantiles_high[last_median(r, best, error)] + last_floor(r, best, error);
    bool clear = true;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        const double low = r->quantiles_low[last_median(r, c, error)];
        clear &= c == best || high < (isinf(low) ? low : low - last_floor(r, c, error));
    }
    if (!clear) {
        mxb_putf(list, "; these runs cannot tell which variant's median %s error ends lowest", r->error[error]);
        return;
    }
    mxb_putf(list, "; in these runs the median %s error ends lowest for ", r->error[error]);
    mxb_put_case_name(list, r, best);
    mxb_put(list, mxb_delivered_error(r, best, error) != error ? " (its average)" : "");
}

void mxb_say_conclusion(mxb_text *list, const mxb_results *r) {
    size_t clauses = 0;
    mxb_put(list, mxb_results_are_finished(r) ? "Conclusion: " : "Provisional conclusion: ");
    for (int own = 1; own >= 0; own--) {
        for (outcome kind = REFUTED; kind < OUTCOMES; kind++) {
            const clause group = gather(r, kind, own);
            if (group.count > 0) {
                mxb_put(list, clauses ? "; " : "");
                put_subject(list, r, &group, clauses++ == 0);
                put_predicate(list, r, &group, kind);
            }
        }
    }
    mxb_put(list, clauses ? "" : "no claim applies to this study, so there is no verdict");
    if (can_rank(r, mxb_compared_error(r))) {
        put_leader(list, r, mxb_compared_error(r));
    }
    mxb_put(list, ".");
    mxb_end_sentence(list);
}

void mxb_say_main_refutations(mxb_text *list, const mxb_results *r) {
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const size_t test = mxb_telling_test(r, claim);
        if (r->verdict[test] != MXB_REFUTED) {
            continue;
        }
        if (r->size[MXB_CASE] > 1) {
            mxb_putf(list, "In case %zu (", mxb_case_of(r, test));
            mxb_put_case_name(list, r, mxb_case_of(r, test));
            mxb_put(list, "), ");
        }
        mxb_put(list, r->claim[claim]);
        mxb_put_refutation(list, r, test);
        mxb_end_sentence(list);
    }
}
