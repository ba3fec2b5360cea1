/* What a hunt tells its user. */
#include "hunt/hunt.h"
#include "report/words.h"

#include <string.h>

static bool has_delta(const mxb_results *r) {
    return r->claim_mode[0] == MXB_PROBABLY || r->claim_mode[0] == MXB_UNIFORMLY;
}

static void say_slack(mxb_text *words, const mxb_results *r) {
    size_t d = 0;
    for (size_t other = 1; other < r->size[MXB_DELTA]; other++) {
        d = r->slack[other] < r->slack[d] ? other : d;
    }
    mxb_putf(words, "On the fresh seed %s the tightest instance has ", r->seed);
    if (isnan(r->slack[d])) {
        mxb_put(words, "no slack to measure");
        return;
    }
    mxb_putf(words, "slack %s, at t = %s", mxb_slack_word(r, d, r->slack[d]).text, mxb_grouped(r->slack_t[d]).text);
    if (has_delta(r)) {
        mxb_putf(words, " and delta = %s", mxb_exact(r->delta[d]).text);
    }
}

/* Why the claim is undecided at one delta. */
static void say_reason(mxb_text *words, const mxb_results *r, size_t d) {
    const bool uniform = r->claim_mode[0] == MXB_UNIFORMLY;
    double above = uniform ? r->exceedances_any[d] : 0;
    double near = 0;
    for (size_t at = d * r->size[MXB_T]; at < (d + 1) * r->size[MXB_T]; at++) {
        above = fmax(above, r->exceedances[at]);
        near = fmax(near, r->near_exceedances[at]);
    }
    if (has_delta(r)) {
        mxb_putf(words, "At delta = %s, ", mxb_exact(r->delta[d]).text);
    }
    mxb_putf(words, "%s of %s runs exceed the bound %s", mxb_grouped(above).text, mxb_grouped(r->runs[0]).text,
             uniform ? "at some t" : "at the worst t");
    if (r->undecided_reason[d] >= MXB_RARE_MOVE) {
        mxb_putf(words, ". The tails cannot decide it: %s",
                 mxb_tail_obstacle_advice((mxb_obstacle)r->undecided_reason[d]));
        return;
    }
    if (r->undecided_reason[d] == MXB_FLOOR_IN_THE_WAY) {
        mxb_putf(words,
                 ", but at least %s come within the numerical floor of it, so rounding may explain them. More runs "
                 "cannot decide that; narrow the ranges under hunt.",
                 mxb_grouped(fmax(near - above, 1)).text);
        return;
    }
    mxb_putf(words,
             ". These runs are too few to tell that share from delta, and about %s may be enough. Run the study below "
             "with that many on a new seed, or hunt with more --tries, which also allows more runs.",
             mxb_grouped(r->runs_to_decide[d]).text);
}

static void say_reason_on_average(mxb_text *words, const mxb_results *r) {
    if (r->undecided_reason[0] == MXB_TOO_FEW_RUNS) {
        mxb_putf(words, "%s runs are too few to tell the mean from its bound, and about %s may be enough.",
                 mxb_grouped(r->runs[0]).text, mxb_grouped(r->runs_to_decide[0]).text);
    } else {
        mxb_putf(words, "The reason: %s", mxb_average_obstacle_advice((mxb_obstacle)r->undecided_reason[0]));
    }
}

void mxb_put_hunt_account(mxb_text *out, const mxb_results *r, uint64_t tried, bool fresh_seed, mxb_way way) {
    MXB_TEXT(words);
    size_t d = 0;
    const mxb_verdict verdict = mxb_worst_verdict(r, 0, 0, &d);
    if (verdict == MXB_REFUTED) {
        mxb_putf(&words, "Found a counter-example in %s tries, ", mxb_grouped((double)tried).text);
        mxb_putf(&words,
                 r->decided_exactly[0] > 0 ? "and confirmed it by exact moments.%.0s"
                 : fresh_seed              ? "and confirmed it on the fresh seed %s."
                              : "on a rare path. The study keeps the search's seed %s, which has that path.",
                 r->seed);
        if (way != MXB_WAYS) {
            mxb_put(&words, way == MXB_LATER
                                ? " The bound falls faster than the error, so the hunt went on to a later t."
                                : " The bound grows more slowly in 1 / delta than the quantile, so the hunt went on to "
                                  "a smaller delta.");
        }
        mxb_end_sentence(&words);
        mxb_say_refutations(&words, r, 0);
    } else if (verdict == MXB_UNDECIDED) {
        mxb_putf(&words, "The hunt leaves %s undecided after %s tries. That is no proof either way. ", r->claim[0],
                 mxb_grouped((double)tried).text);
        say_slack(&words, r);
        mxb_put(&words, ".");
        mxb_end_sentence(&words);
        if (mxb_is_on_average(r, 0)) {
            say_reason_on_average(&words, r);
        } else {
            say_reason(&words, r, d);
        }
    } else {
        mxb_putf(&words, "Found no counter-example to %s in %s tries. That is no proof. ", r->claim[0],
                 mxb_grouped((double)tried).text);
        say_slack(&words, r);
        mxb_putf(&words, ", and the verdict: %s.", mxb_verdict_words(verdict));
        mxb_end_sentence(&words);
        mxb_say_crossing(&words, r, 0, 0);
        mxb_say_estimated_tails(&words, r, 0);
        mxb_say_tail_check(&words, r, 0);
    }
    out->failed |= words.failed;
    MXB_EACH_SENTENCE(sentence, &words) {
        mxb_put_wrapped(out, "", sentence);
    }
}
