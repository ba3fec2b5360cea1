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
    bool conditional;
} clause;

/* The study's own claims are named first. Of those that hold, only they are. */
static clause gather(const mxb_results *r, outcome wanted) {
    clause group = {0};
    for (int own = 1; own >= 0; own--) {
        for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
            if (mxb_is_named_by_study(r, claim) != own || outcome_of(r, claim) != wanted) {
                continue;
            }
            group.count++;
            group.conditional |= mxb_is_conditional(r, mxb_telling_test(r, claim));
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
        mxb_putf(list, " and %zu other claim%s", others, others > 1 ? "s" : "");
    } else if (others == 1) {
        mxb_put(list, first ? "the one claim that applies" : "the other claim that applies");
    } else if (others > 1) {
        mxb_putf(list, "%s %zu claims that apply", first ? "all" : "the other", others);
    }
}

static void put_cases(mxb_text *list, const mxb_results *r, size_t claim, mxb_verdict verdict) {
    size_t count = 0;
    for (size_t c = 0, d = 0; c < r->size[MXB_CASE]; c++) {
        count += mxb_worst_verdict(r, c, claim, &d) == verdict;
    }
    mxb_putf(list, " in %zu of %zu cases", count, r->size[MXB_CASE]);
}

void mxb_say_conclusion(mxb_text *list, const mxb_results *r) {
    size_t clauses = 0;
    mxb_put(list, mxb_results_are_finished(r) ? "Conclusion: " : "Provisional conclusion: ");
    for (outcome each = REFUTED; each < OUTCOMES; each++) {
        const clause group = gather(r, each);
        if (group.count == 0) {
            continue;
        }
        mxb_put(list, clauses ? "; " : "");
        put_subject(list, r, &group, clauses++ == 0);
        mxb_putf(list, " %s", VERBS[each][group.count > 1]);
        if (each <= UNDECIDED && r->size[MXB_CASE] > 1 && group.count == 1) {
            put_cases(list, r, group.name[0], each == REFUTED ? MXB_REFUTED : MXB_UNDECIDED);
        } else if (each <= UNDECIDED && r->size[MXB_CASE] > 1) {
            mxb_put(list, ", each in at least one case");
        }
        mxb_put(list, !group.conditional ? "" : group.count > 1 ? " (some conditionally)" : " (conditionally)");
    }
    mxb_put(list,
            clauses ? "." : "no claim applies to this study, so there is no verdict, and only its errors are given.");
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
