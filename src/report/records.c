/* The verdicts as a record for each case, claim and delta, in CSV or JSON. */
#include "base/escape.h"
#include "base/json.h"
#include "report/words.h"

/* Fields go to `json` if there is one, else to `csv`, whose header is a record that writes names in place of values. */
typedef struct {
    mxb_json *json;
    mxb_text *csv;
    bool names_only;
    size_t fields;
    bool failed; /* for want of memory */
} record;

/* Returns whether the value is to follow. */
static bool begin_csv_field(record *rec, const char *name) {
    mxb_put(rec->csv, rec->fields++ == 0 ? "" : ",");
    if (rec->names_only) {
        mxb_put_csv(rec->csv, name);
    }
    return !rec->names_only;
}

static void text_field(record *rec, const char *name, const char *value) {
    if (rec->json) {
        mxb_json_set_text(rec->json, name, value);
    } else if (begin_csv_field(rec, name)) {
        mxb_put_csv(rec->csv, value);
    }
}

static void number_field(record *rec, const char *name, double value) {
    if (rec->json) {
        mxb_json_set_number(rec->json, name, value);
    } else if (begin_csv_field(rec, name)) {
        mxb_put_csv_number(rec->csv, value);
    }
}

static void flag_field(record *rec, const char *name, bool value) {
    if (rec->json) {
        mxb_json_set_flag(rec->json, name, value);
    } else if (begin_csv_field(rec, name)) {
        mxb_put(rec->csv, value ? "true" : "false");
    }
}

static void put_note(record *rec, const mxb_results *r, const char *of_claim) {
    MXB_TEXT(note);
    const char *warning = mxb_outdated_warning(r);
    mxb_putf(&note, "%s%s%s", of_claim, *of_claim && *warning ? ". " : "", warning);
    text_field(rec, "note", mxb_text_string(&note));
    rec->failed |= note.failed;
}

/* The fields that say how far the others can be trusted. */
static void put_caveats(record *rec, const mxb_results *r, size_t c, size_t claim, size_t test) {
    const size_t error = (size_t)r->claim_error[claim];
    const double samples = r->samples[c * r->size[MXB_T] + mxb_case_times(r, c) - 1];
    text_field(rec, "undecided_reason", mxb_obstacle_name((mxb_obstacle)r->undecided_reason[test]));
    flag_field(rec, "slack_at_most", r->slack_at_most[test] > 0);
    number_field(rec, "crossing_t", r->crossing_t[test]);
    flag_field(rec, "no_power_law",
               mxb_has_claim_error(r, claim) && r->no_power_law[c * r->size[MXB_ERROR] + error] > 0);
    flag_field(rec, "claim_no_power_law", r->claim_no_power_law[test] > 0);
    flag_field(rec, "recounted", r->recounted[test] > 0);
    number_field(rec, "samples", samples < 0 ? NAN : samples);
}

/* At the time of the tails with the largest share. */
static void put_tails(record *rec, const mxb_results *r, size_t c, size_t test) {
    const size_t first = test * r->size[MXB_TAIL_T];
    size_t at = first;
    for (size_t other = first; other < first + r->size[MXB_TAIL_T]; other++) {
        at = r->tail_share[other] >= r->tail_share[at] ? other : at;
    }
    number_field(rec, "populations", r->populations[c]);
    number_field(rec, "tail_t", isnan(r->tail_share[at]) ? NAN : r->tail_t[at - first]);
    number_field(rec, "tail_share", r->tail_share[at]);
    number_field(rec, "tail_share_low", r->tail_share_low[at]);
    number_field(rec, "tail_share_high", r->tail_share_high[at]);
    flag_field(rec, "refuted_by_tails", r->refuted_by_tails[test] > 0);
}

static void put_record(record *rec, const mxb_results *r, size_t test) {
    const size_t c = mxb_case_of(r, test);
    const size_t claim = mxb_claim_of(r, test);
    const size_t error = (size_t)r->claim_error[claim];
    const bool recorded = mxb_has_claim_error(r, claim);
    double refuted_bound = NAN;
    double refuted_count = NAN;
    for (size_t time = 0; time < r->size[MXB_T]; time++) {
        refuted_bound = r->t[time] == r->refuted_t[test] ? r->bound[test * r->size[MXB_T] + time] : refuted_bound;
        refuted_count = r->t[time] == r->refuted_t[test] ? r->exceedances[test * r->size[MXB_T] + time] : refuted_count;
    }
    number_field(rec, "case", (double)c);
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        if (isnan(mxb_axis_number(r, c, axis)) || mxb_is_variant_axis(r, axis)) {
            text_field(rec, r->axis_key[axis], r->axis_text[c * r->size[MXB_AXIS] + axis]);
        } else {
            number_field(rec, r->axis_key[axis], mxb_axis_number(r, c, axis));
        }
    }
    text_field(rec, "claim", r->claim[claim]);
    text_field(rec, "error", r->claim_error_name[claim]);
    text_field(rec, "holds", mxb_mode_name((size_t)r->claim_mode[claim]));
    number_field(rec, "delta", r->delta[test % r->size[MXB_DELTA]]);
    text_field(rec, "verdict", mxb_verdict_name((mxb_verdict)r->verdict[test]));
    flag_field(rec, "provisional", !mxb_results_are_finished(r));
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"runs", r->runs[c]},
        {"slack", r->slack[test]},
        {"slack_t", r->slack_t[test]},
        {"slack_last", r->slack_last[test]},
        {"factor", r->factor[test]},
        {"factor_low", r->factor_low[test]},
        {"factor_high", r->factor_high[test]},
        {"refuted_t", r->refuted_t[test]},
        {"refuted_bound", refuted_bound},
        {"refuted_count", refuted_count < 0 ? NAN : refuted_count},
        {"exceedances_any", r->exceedances_any[test] < 0 ? NAN : r->exceedances_any[test]},
        {"runs_to_decide", r->runs_to_decide[test]},
        {"claim_rate", r->claim_rate[test]},
        {"rate", recorded ? r->rate[c * r->size[MXB_ERROR] + error] : NAN},
        {"rate_se", recorded ? r->rate_se[c * r->size[MXB_ERROR] + error] : NAN},
        {"t_mix", r->constant[MXB_T_MIX][c]},
    };
    for (size_t i = 0; i < MXB_COUNT(numbers); i++) {
        number_field(rec, numbers[i].name, numbers[i].value);
    }
    put_note(rec, r, r->claim_note[c * r->size[MXB_CLAIM] + claim]);
    put_caveats(rec, r, c, claim, test);
    number_field(rec, "power", r->claim_power[claim]);
    flag_field(rec, "decided_exactly", r->decided_exactly[c * r->size[MXB_CLAIM] + claim] > 0);
    text_field(rec, "source", r->claim_source[claim]);
    if (mxb_has_tails(r)) {
        put_tails(rec, r, c, test);
    }
    number_field(rec, "t_mix_low", r->constant[MXB_T_MIX_LOW][c]);
    number_field(rec, "t_mix_high", r->constant[MXB_T_MIX_HIGH][c]);
}

void mxb_put_csv_records(mxb_text *out, const mxb_results *r) {
    put_record(&(record){.csv = out, .names_only = true}, r, 0);
    mxb_put(out, "\n");
    for (size_t test = 0; test < mxb_at_test(r, r->size[MXB_CASE], 0, 0); test++) {
        record rec = {.csv = out};
        put_record(&rec, r, test);
        out->failed |= rec.failed;
        mxb_put(out, "\n");
    }
}

/* One record a line, and only one in memory at a time. */
void mxb_put_json_records(mxb_text *out, const mxb_results *r) {
    mxb_put(out, "[");
    for (size_t test = 0; test < mxb_at_test(r, r->size[MXB_CASE], 0, 0); test++) {
        MXB_JSON(json);
        record rec = {.json = &json};
        put_record(&rec, r, test);
        out->failed |= rec.failed;
        mxb_put(out, test == 0 ? "\n  " : ",\n  ");
        mxb_put_json(out, &json, MXB_ONE_LINE);
    }
    mxb_put(out, "\n]\n");
}
