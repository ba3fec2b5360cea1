/* The sentences and the table that are about tails. */
#include "report/words.h"

static const double SMALL_DELTA = 1e-3; /* from here down, populations are cheaper than plain runs */

static size_t first_tail_time(const mxb_results *r, size_t test) {
    size_t time = 0;
    while (time + 1 < r->size[MXB_TAIL_T] && r->tail_t[time] < r->refuted_t[test]) {
        time++;
    }
    return time;
}

void mxb_put_tail_refutation(mxb_text *list, const mxb_results *r, size_t c, size_t test) {
    const size_t at = test * r->size[MXB_TAIL_T] + first_tail_time(r, test);
    mxb_putf(list, "%s populations of %s runs put the chance of exceeding it at %s",
             mxb_grouped(r->populations[c]).text, mxb_grouped(r->tail_size[c]).text,
             mxb_short(r->tail_share[at], 2).text);
    if (r->tail_share_low[at] > 0) {
        mxb_putf(list, ", and rigorously above %s", mxb_short(r->tail_share_low[at], 2).text);
    }
}

const char *mxb_tail_obstacle_advice(mxb_obstacle obstacle) {
    switch (obstacle) {
    case MXB_RARE_MOVE:
        return "at some t the chain has a move or a state that is rarer than one in tails.size, and a tail that comes "
               "from it would not be seen. A stationary start or a larger tails.size may help.";
    case MXB_LARGE_JUMP:
        return "a few rare samples may carry the tail, since noise, labels or the kernel can be far larger than usual, "
               "or steps can stretch an error, and such a tail would not be seen.";
    case MXB_NO_FORECAST:
        return "a run's error cannot be forecast under this engine or rule, and without that a tail may come out too "
               "light.";
    case MXB_TAILS_DISAGREE:
        return "the populations disagree with the plain runs, or those with the exact moments. Raise tails.size.";
    default:
        return "the populations are too few, or too unlike each other, to tell its chance from delta. Raise "
               "tails.populations or tails.size.";
    }
}

void mxb_suggest_tails(mxb_text *list, const mxb_results *r, size_t c) {
    bool wanted[2] = {false, false}; /* for sampling and for total */
    for (size_t test = mxb_at_test(r, c, 0, 0); test < mxb_at_test(r, c + 1, 0, 0); test++) {
        const size_t claim = test / r->size[MXB_DELTA] % r->size[MXB_CLAIM];
        const int which = mxb_word_index("sampling|total", r->claim_error_name[claim]);
        if (which >= 0 && r->undecided_reason[test] == MXB_TOO_FEW_RUNS && r->claim_mode[claim] == MXB_PROBABLY &&
            r->delta[test % r->size[MXB_DELTA]] <= SMALL_DELTA &&
            !mxb_tail_times(r, c, (size_t)r->claim_error[claim])) {
            wanted[which] = true;
        }
    }
    if (wanted[0] || wanted[1]) {
        wanted[0] |= mxb_tail_times(r, c, mxb_find_error(r, MXB_SAMPLING)) > 0; /* those that it has must stay */
        wanted[1] |= mxb_tail_times(r, c, mxb_find_error(r, MXB_TOTAL)) > 0;
        mxb_putf(list,
                 "So small a delta is decided far sooner by splitting: add `tails: %s` to the study, and run it "
                 "into a new file.",
                 !wanted[1]  ? "true"
                 : wanted[0] ? "{errors: [sampling, total]}"
                             : "{errors: [total]}");
        mxb_end_sentence(list);
    }
}

static void say_estimated(mxb_text *list, const mxb_results *r, size_t c, size_t kind) {
    const size_t times = mxb_tail_times(r, c, kind);
    size_t count = 0;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        bool estimated = false;
        for (size_t test = mxb_at_test(r, c, claim, 0); test < mxb_at_test(r, c, claim + 1, 0); test++) {
            estimated |= r->verdict[test] == MXB_HOLDS_ESTIMATED && r->claim_error[claim] == (double)kind &&
                         !mxb_is_on_average(r, claim);
        }
        mxb_putf(list, "%s%s", !estimated ? "" : count++ ? ", " : "For ", estimated ? r->claim[claim] : "");
    }
    for (size_t time = 0; count > 0 && time < times; time++) {
        mxb_putf(list, "%s%s",
                 time == 0          ? ", \"holds, estimated\" speaks only of t = "
                 : time + 1 < times ? "; "
                                    : " and ",
                 mxb_grouped(r->tail_t[time]).text);
    }
    if (count > 0) {
        mxb_put(list, ", and rests on an approximate interval.");
        mxb_end_sentence(list);
    }
}

void mxb_say_tail_check(mxb_text *list, const mxb_results *r, size_t c) {
    if (r->populations[c] == 0) {
        return;
    }
    double largest = NAN;
    double deepest = 1;
    for (size_t at = mxb_at_tail_quantile(r, c, 0, 0, 0); at < mxb_at_tail_quantile(r, c + 1, 0, 0, 0); at++) {
        largest = fmax(largest, fabs(r->tail_off[at]));
        deepest =
            isnan(r->tail_off[at]) ? deepest : fmin(deepest, r->tail_p[at / r->size[MXB_TAIL_T] % r->size[MXB_TAIL_P]]);
    }
    if (isnan(largest)) {
        mxb_put(list, "The tails were not compared with the plain runs; that takes 200 runs and 8 populations.");
    } else {
        mxb_putf(
            list,
            "Self-check: down to a chance of %s, the tails are at most %.2g standard errors from the plain runs%s.",
            mxb_short(deepest, 3).text, largest, largest > MXB_MOST_OFF ? MXB_BEYOND_CHANCE : "");
    }
    mxb_end_sentence(list);
}

void mxb_say_estimated_tails(mxb_text *list, const mxb_results *r, size_t c) {
    for (size_t kind = 0; r->populations[c] > 0 && kind < r->size[MXB_ERROR]; kind++) {
        say_estimated(list, r, c, kind);
    }
}

static void tabulate_share(mxb_text_table *table, const mxb_results *r, size_t test, size_t time) {
    const size_t at = test * r->size[MXB_TAIL_T] + time;
    const size_t row = test / r->size[MXB_DELTA];
    const size_t claim = row % r->size[MXB_CLAIM];
    const size_t quantile = mxb_at_tail_quantile(r, row / r->size[MXB_CLAIM], (size_t)r->claim_error[claim],
                                                 mxb_find_tail_p(r, r->delta[test % r->size[MXB_DELTA]]), time);
    if (table->cells == 0) {
        mxb_header_row(table,
                       "tails|delta|t|bound|1 - delta quantile|chance above the bound|at least|at most, estimated");
    }
    mxb_cell_text(table, r->claim[claim]);
    mxb_cell_text(table, mxb_exact(r->delta[test % r->size[MXB_DELTA]]).text);
    mxb_cell_text(table, mxb_grouped(r->tail_t[time]).text);
    mxb_cell_number(table, r->bound[test * r->size[MXB_T] + mxb_recorded_position(r, time)], 4);
    mxb_cell_number(table, r->tail_quantiles[quantile], 4);
    mxb_cell_text(table, r->tail_share[at] > 0 ? mxb_short(r->tail_share[at], 2).text : "not reached");
    mxb_cell_number(table, r->tail_share_low[at], 2);
    mxb_cell_number(table, r->tail_share_high[at], 2);
    mxb_end_row(table);
}

/* The deltas that the plain runs reach are left out, unless tails gave the verdict. */
void mxb_tabulate_tails(mxb_text_table *table, const mxb_results *r, size_t c) {
    for (size_t test = mxb_at_test(r, c, 0, 0); r->populations[c] > 0 && test < mxb_at_test(r, c + 1, 0, 0); test++) {
        const bool by_runs =
            r->verdict[test] == MXB_HOLDS || (r->verdict[test] == MXB_REFUTED && r->refuted_by_tails[test] == 0);
        for (size_t time = 0; time < r->size[MXB_TAIL_T]; time++) {
            if (!isnan(r->tail_share[test * r->size[MXB_TAIL_T] + time]) && (!by_runs || r->slack_at_most[test] > 0)) {
                tabulate_share(table, r, test, time);
            }
        }
    }
}
