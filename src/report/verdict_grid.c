/* The report's table of verdicts. */
#include "base/escape.h"
#include "report/page.h"

#include <string.h>

static const double SHADED_DECADES = 5;

/* A bound that holds is deep blue where it is tight, and fades as it grows loose. One that is refuted deepens with the
 * size of its failure. */
static void put_shade(mxb_text *out, mxb_verdict verdict, double slack) {
    if (verdict == MXB_UNDECIDED || isnan(slack)) {
        return;
    }
    const bool refuted = verdict == MXB_REFUTED;
    const double share = fmin(1, fmax(0, (refuted ? -log10(slack) : log10(slack)) / SHADED_DECADES));
    const double depth = refuted ? 0.3 + 0.45 * share : 0.62 - 0.58 * share;
    const int *full = refuted ? (const int[]){0xD5, 0x5E, 0x00} : (const int[]){0x00, 0x72, 0xB2};
    mxb_put(out, " style=\"background:#");
    for (size_t i = 0; i < 3; i++) {
        mxb_putf(out, "%02x", (unsigned)lround(255 - depth * (255 - full[i])));
    }
    mxb_put(out, "\"");
}

static void put_key(mxb_text *out) {
    static const double slacks[] = {1e-5, 0.01, 0.9, 1.1, 10, 100, 1e3, 1e4, 1e5};
    mxb_put(out, "<p class=\"small key\">Slack: ");
    for (size_t i = 0; i < MXB_COUNT(slacks); i++) {
        mxb_put(out, "<span");
        put_shade(out, slacks[i] < 1 ? MXB_REFUTED : MXB_HOLDS, slacks[i]);
        mxb_putf(out, ">%s</span> ", mxb_short(slacks[i], 2).text);
    }
    mxb_put(out, "</p>\n");
}

static void put_grid_cell(mxb_text *out, const mxb_results *r, size_t c, size_t claim) {
    size_t d = 0;
    const mxb_verdict verdict = mxb_worst_verdict(r, c, claim, &d);
    const size_t test = mxb_at_test(r, c, claim, d);
    const char *caveat = mxb_verdict_caveat(r, test);
    if (verdict != MXB_NOT_APPLICABLE) {
        mxb_putf(out, "<td class=\"v%d\"", (int)verdict);
        put_shade(out, verdict, r->slack[test]);
        mxb_putf(out, ">%s%s%s<br>%s</td>",
                 verdict == MXB_HOLDS_ESTIMATED ? "holds,<br>estimated" : mxb_verdict_name(verdict),
                 verdict == MXB_UNDECIDED ? ":<br>"
                 : caveat[0]              ? " "
                                          : "",
                 caveat, mxb_slack_word(r, test, r->slack[test]).text);
    } else if (mxb_claim_ever_applies(r, claim)) {
        mxb_put(out, "<td class=\"v0\">not<br>applicable</td>");
    }
}

void mxb_put_verdict_grid(mxb_text *out, const mxb_results *r) {
    mxb_put(out, "<div class=\"scroll\"><table id=\"grid\"><tr><th>case</th>");
    for (size_t axis = 0; axis < r->size[MXB_AXIS] + r->size[MXB_CLAIM]; axis++) {
        if (axis < r->size[MXB_AXIS] || mxb_claim_ever_applies(r, axis - r->size[MXB_AXIS])) {
            const char *name = axis < r->size[MXB_AXIS] ? r->axis_key[axis] : r->claim[axis - r->size[MXB_AXIS]];
            const size_t family = (axis < r->size[MXB_AXIS] || mxb_built_in_claim_named(name)) &&
                                          name[strspn(name, "abcdefghijklmnopqrstuvwxyz")] == '.'
                                      ? strcspn(name, ".") + 1
                                      : 0;
            mxb_putf(out, "<th>%.*s%s", (int)family, name, family ? "<br>" : "");
            mxb_put_html(out, name + family);
            mxb_put(out, "</th>");
        }
    }
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        mxb_putf(out, "</tr>\n<tr><td><a href=\"#case-%zu\">case %zu</a></td>", c, c);
        for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
            char value[41];
            mxb_format(value, sizeof value, "%s", r->axis_text[c * r->size[MXB_AXIS] + axis]);
            mxb_put(out, "<td>");
            mxb_put_html(out, value);
            mxb_put(out, "</td>");
        }
        for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
            put_grid_cell(out, r, c, claim);
        }
    }
    mxb_put(out, "</tr></table></div>\n");
    if (mxb_any_claim_applies(r)) {
        put_key(out);
    }
}
