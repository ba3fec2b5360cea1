/* Which figures the report shows, and how they go into it. */
#include "base/escape.h"
#include "report/page.h"

#include <string.h>

void mxb_gallery_release(mxb_gallery *g) {
    for (size_t i = 0; i < g->count; i++) {
        mxb_text_release(&g->figures[i]);
    }
}

/* As a data URL. Runs of blanks shrink, and what could end the attribute or the URL is encoded. A browser parses every
 * `src` at once, even in a closed fold, but an image in a style only when it is shown; `deferred` chooses that. */
static void put_image(mxb_text *out, const char *svg, const char *end, const char *title, bool deferred) {
    mxb_put(out, "<img width=\"560\" height=\"420\" loading=\"lazy\" alt=\"");
    mxb_put_html(out, title);
    mxb_put(out, deferred ? "\" style='content:url(\"data:image/svg+xml," : "\" src='data:image/svg+xml,");
    for (const char *at = svg; at < end; at++) {
        const size_t plain = MXB_MIN(strcspn(at, " \t\n\r'\"#%&<>\\"), (size_t)(end - at));
        if (plain > 0) {
            mxb_put_bytes(out, at, plain);
            at += plain - 1;
        } else if (strchr(" \t\n\r", *at)) {
            mxb_put(out, strchr(" \t\n\r", at[1]) ? "" : " ");
        } else {
            mxb_putf(out, *at == '"' && !deferred ? "%c" : "%%%02X", (unsigned char)*at);
        }
    }
    mxb_put(out, deferred ? "\")'>\n" : "'>\n");
}

typedef struct {
    mxb_text script, titles;
    size_t leading_case; /* or SIZE_MAX */
} drawing;

static void release_drawing(drawing *d) {
    mxb_text_release(&d->script);
    mxb_text_release(&d->titles);
}

static mxb_status draw(drawing *d, const char *name, mxb_view view, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_figure figure;
    MXB_TRY(mxb_make_figure(&scratch, mxb_find_figure(name), &view, &figure, error));
    if (figure.count > 0) {
        mxb_put_gnuplot(&d->script, &figure, MXB_SVG);
        mxb_putf(&d->titles, "%s%s%s", figure.title, figure.notes[0] ? ". " : "", figure.notes);
        mxb_end_sentence(&d->titles);
    }
    return MXB_OK;
}

static bool refutes_a_bound(mxb_view view) {
    const mxb_results *r = view.results;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        size_t delta = 0;
        if (r->claim_error[claim] == (double)view.error && mxb_worst_verdict(r, view.c, claim, &delta) == MXB_REFUTED) {
            return true;
        }
    }
    return false;
}

/* A large sweep keeps to the figures that matter most, so that its page can still be mailed. */
static mxb_status draw_case(drawing *d, mxb_view view, mxb_error *error) {
    static const char *const others[] = {"ladder", "exceedance", "tail", "mixing", "functions"};
    const mxb_view usual = view;
    const bool fully = view.results->size[MXB_CASE] <= MXB_FULLY_DRAWN_CASES || view.c == 0;
    for (view.error = 0; view.error < view.results->size[MXB_ERROR]; view.error++) {
        MXB_TRY(fully || view.error == usual.error || refutes_a_bound(view) ? draw(d, "errors", view, error) : MXB_OK);
    }
    for (size_t i = 0; fully && i < MXB_COUNT(others); i++) {
        MXB_TRY(draw(d, others[i], usual, error));
    }
    return MXB_OK;
}

static mxb_status draw_sweep(drawing *d, mxb_view view, mxb_error *error) {
    const mxb_results *r = view.results;
    MXB_TRY(r->size[MXB_CASE] > 1
                ? draw(d, "compare", (mxb_view){r, 0, mxb_compared_error(r), .as_delivered = true}, error)
                : MXB_OK);
    const size_t averaged = mxb_find_error(view.results, MXB_AVERAGED_PREDICTION);
    if (averaged < view.results->size[MXB_ERROR] && view.error == mxb_find_error(view.results, MXB_PREDICTION)) {
        view.error = averaged;
    }
    for (view.axis = 0; view.axis < view.results->size[MXB_AXIS]; view.axis++) {
        if (!mxb_is_variant_axis(r, view.axis)) {
            MXB_TRY(draw(d, "sweep", view, error));
            MXB_TRY(draw(d, "slack", view, error));
        }
    }
    MXB_TRY(draw(d, "t_mix", view, error));
    return draw(d, "t_mix_slack", view, error);
}

/* The gravest verdict of the claims that the study names; or else of the refutations and the catalogue's other entries.
 * SIZE_MAX if there is none. */
static size_t leading_test(const mxb_results *r, bool named) {
    size_t best = SIZE_MAX;
    int gravest = mxb_verdict_gravity(MXB_NOT_APPLICABLE);
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        const size_t test = mxb_telling_test(r, claim);
        const int gravity = mxb_verdict_gravity((mxb_verdict)r->verdict[test]);
        const bool may_lead = named ? mxb_is_named_by_study(r, claim)
                                    : r->verdict[test] == MXB_REFUTED || !mxb_built_in_claim_named(r->claim[claim]);
        if (may_lead && gravity > gravest) {
            best = test;
            gravest = gravity;
        }
    }
    return best;
}

static mxb_status draw_leading(drawing *d, mxb_view view, mxb_error *error) {
    const mxb_results *r = view.results;
    const size_t named = leading_test(r, true);
    const size_t test = named != SIZE_MAX ? named : leading_test(r, false);
    const bool compares = mxb_is_comparison(r) && r->size[MXB_CASE] > 1;
    if (compares && named == SIZE_MAX) {
        return draw(d, "compare", (mxb_view){r, 0, mxb_compared_error(r), .as_delivered = true}, error);
    }
    bool by_tails = r->populations[0] > 0;
    if (test != SIZE_MAX) {
        const size_t claim = mxb_claim_of(r, test);
        view = (mxb_view){r, mxb_case_of(r, test), (size_t)r->claim_error[claim], test % r->size[MXB_DELTA], 0, claim};
        by_tails =
            r->claim_mode[claim] == MXB_PROBABLY && (r->verdict[test] != MXB_REFUTED || r->refuted_by_tails[test] > 0);
    }
    d->leading_case = view.c;
    return draw(d, by_tails && mxb_tail_times(r, view.c, view.error) > 0 ? "tail" : "errors", view, error);
}

static void put_caption(mxb_text *out, const mxb_results *r, size_t c) {
    MXB_TEXT(name);
    mxb_put_case_name(&name, r, c);
    out->failed |= name.failed;
    mxb_putf(out, "<figcaption class=\"small\">Case %zu: ", c);
    mxb_put_html(out, mxb_text_string(&name));
    mxb_put(out, "</figcaption>\n");
}

static mxb_status draw_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    (void)monitor;
    mxb_gallery *g = context;
    const mxb_results *r = g->results;
    const size_t c = tile < r->size[MXB_CASE] ? tile : 0;
    const mxb_view view = {r, c, mxb_usual_error(r, c), mxb_usual_delta(r), 0, SIZE_MAX};
    __attribute__((cleanup(release_drawing))) drawing d = {.leading_case = SIZE_MAX};
    MXB_TEXT(pictures);
    if (g->lacks_gnuplot || c >= MXB_DRAWN_CASES) {
        return MXB_OK;
    }
    MXB_TRY((tile < r->size[MXB_CASE] ? draw_case : tile + 1 < g->count ? draw_sweep : draw_leading)(&d, view, error));
    MXB_TRY(mxb_text_check(&d.titles, error));
    bool installed = true;
    const mxb_status status = d.titles.length ? mxb_run_gnuplot(&d.script, &pictures, &installed, error) : MXB_OK;
    if (!installed) {
        g->lacks_gnuplot = true;
        return MXB_OK;
    }
    MXB_TRY(status);
    const char *end = mxb_text_string(&pictures);
    MXB_EACH_SENTENCE(title, &d.titles) {
        const char *start = strstr(end, "<svg");
        end = start ? strstr(start, "</svg>") : NULL;
        if (!end) {
            return MXB_FAIL(MXB_SYSTEM, "gnuplot drew fewer figures than it was given");
        }
        put_image(&g->figures[tile], start, end += strlen("</svg>"), title, c >= MXB_FULLY_DRAWN_CASES);
    }
    if (d.leading_case != SIZE_MAX && d.titles.length > 0 && r->size[MXB_AXIS] > 0) {
        put_caption(&g->figures[tile], r, d.leading_case);
    }
    return mxb_text_check(&g->figures[tile], error);
}

mxb_status mxb_draw_gallery(mxb_gallery *g, mxb_arena *arena, const mxb_monitor *monitor, mxb_error *error) {
    MXB_NEW(g->figures, arena, g->results->size[MXB_CASE] + 2);
    g->count = g->results->size[MXB_CASE] + 2;
    return mxb_parallel_for(monitor, "drawing the figures", g->count, draw_tile, g, error);
}
