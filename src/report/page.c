/* mxb_report: one HTML page that needs nothing else. It has no script, and its figures are SVG images within it. */
#include "report/page.h"
#include "base/escape.h"
#include "base/options.h"

#include <string.h>

enum { OPEN_CASES = 8, LISTED_REFUTATIONS = 12 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src "
    "'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\"><style>\n"
    "body{font:16px/1.45 system-ui,sans-serif;color:#1b1b1b;background:#fff;max-width:1180px;margin:0 "
    "auto;padding:1em;overflow-wrap:anywhere}\n"
    "p{max-width:60em}h2{margin-top:1.6em;border-bottom:1px solid #ccc}a{color:#005a8c}nav a{margin-right:1.2em}\n"
    ".scroll{overflow:auto;margin:.8em "
    "0;max-height:85vh}table{border-collapse:collapse;font-size:14px;white-space:nowrap}\n"
    "th,td{padding:.25em .7em;text-align:left;border-bottom:1px solid "
    "#e3e3e3}th{position:sticky;top:0;background:#f4f4f4}\n"
    ".v0{color:#666}.v1{background:#dcecf7}.v2{background:#fdf3c4}.v3{background:#f6c9ab;font-weight:600}\n"
    ".v4{background:#eef5fa;font-style:italic}\n"
    ".partial{background:#fdf3c4;border-left:5px solid #E69F00;padding:.5em .8em}.small{font-size:14px;color:#444}\n"
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));gap:1em}img{width:100%;"
    "height:auto}\n"
    ".conclusion{font-size:1.25em;font-weight:600}figure{margin:1em 0;max-width:640px}.key span{padding:.2em .6em;"
    "white-space:nowrap;color:#1b1b1b}.key{line-height:2}\n"
    "blockquote{margin:1em 0;padding:.6em 1em;max-width:58em;border-left:5px solid #D55E00;background:#fbf4ef;"
    "user-select:all}\n"
    ".lines td:nth-child(n+3){white-space:nowrap}h1{line-height:1.2}.lines "
    "table{white-space:normal;overflow-wrap:normal}dt{font-weight:600;margin-top:1em}dd{margin:.2em 0 0 1em}dd "
    "p{margin:.2em 0}.formula{font:14px/1.5 ui-monospace,monospace}\n"
    "details{border-bottom:1px solid #e3e3e3;padding:.4em 0}summary{cursor:pointer;font-weight:600}\n"
    "pre{background:#f4f4f4;padding:.8em;white-space:pre-wrap;font-size:14px}\n</style>\n";

static void put_paragraphs(mxb_text *out, mxb_text *list, const char *style) {
    out->failed |= list->failed;
    MXB_EACH_SENTENCE(sentence, list) {
        mxb_putf(out, "<p class=\"%s\">", style);
        mxb_put_html(out, sentence);
        mxb_put(out, "</p>\n");
    }
    mxb_text_clear(list);
}

static void put_case_label(mxb_text *out, const mxb_results *r, size_t c) {
    MXB_TEXT(name);
    mxb_put_case_name(&name, r, c);
    out->failed |= name.failed;
    mxb_putf(out, "Case %zu%s", c, name.length ? ": " : "");
    mxb_put_html(out, mxb_text_string(&name));
}

static void put_refutations(mxb_text *out, const mxb_results *r) {
    MXB_TEXT(list);
    size_t listed = 0;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        mxb_say_refutations(&list, r, c);
        MXB_EACH_SENTENCE(sentence, &list) {
            mxb_put(out, listed++ == LISTED_REFUTATIONS ? "<details><summary>Further refutations</summary>\n" : "");
            mxb_putf(out, "<p><a href=\"#case-%zu\">", c);
            put_case_label(out, r, c);
            mxb_put(out, "</a>. ");
            mxb_put_html(out, sentence);
            mxb_put(out, "</p>\n");
        }
        mxb_text_clear(&list);
    }
    out->failed |= list.failed;
    mxb_put(out, listed > LISTED_REFUTATIONS ? "</details>\n" : "");
}

static void put_figures(mxb_text *out, const mxb_text *figures) {
    mxb_putf(out, "<div class=\"figures\">\n%s</div>\n", mxb_text_string(figures));
}

/* The anchor is inside the fold, so that following a link opens it. */
static void put_case(mxb_text *out, const mxb_gallery *g, size_t c) {
    const mxb_results *r = g->results;
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    mxb_putf(out, "<details%s><summary>", r->size[MXB_CASE] <= OPEN_CASES ? " open" : "");
    put_case_label(out, r, c);
    mxb_putf(out, "</summary><div id=\"case-%zu\" style=\"scroll-margin-top:3em\">\n", c);
    mxb_say_constants(&work, r, c);
    put_paragraphs(out, &work, "small");
    mxb_tabulate_claims(&table, r, c);
    mxb_put_html_table(out, &table);
    mxb_tabulate_tails(&table, r, c);
    mxb_put_html_table(out, &table);
    mxb_tabulate_errors(&table, r, c);
    mxb_put_html_table(out, &table);
    mxb_say_refutations(&work, r, c);
    mxb_say_remarks(&work, r, c);
    put_paragraphs(out, &work, "");
    put_figures(out, &g->figures[c]);
    if (c >= MXB_DRAWN_CASES) {
        mxb_putf(
            out,
            "<p>Past %d cases the page leaves out the figures; <code>mixbound plot --case %zu</code> draws them.</p>",
            MXB_DRAWN_CASES, c);
    }
    mxb_put(out, "<p><a href=\"#verdicts\">Back to the verdicts</a></p></div></details>\n");
}

static void put_provenance(mxb_text *out, const mxb_results *r) {
    MXB_TEXT_TABLE(table);
    const char *const facts[][2] = {{"mixbound", r->version},    {"engine", r->engine}, {"instruction set", r->isa},
                                    {"BLAS core", r->blas_core}, {"CPU", r->cpu},       {"seed", r->seed}};
    mxb_put(out, "<h2 id=\"study\">The study</h2>\n<pre>");
    mxb_put_html(out, r->study);
    mxb_put(out, "</pre>\n");
    mxb_header_row(&table, "provenance|");
    for (size_t i = 0; i < MXB_COUNT(facts) + r->size[MXB_INPUT]; i++) {
        mxb_cell_text(&table, i < MXB_COUNT(facts) ? facts[i][0] : "input");
        mxb_cell_text(&table, i < MXB_COUNT(facts) ? facts[i][1] : r->input_name[i - MXB_COUNT(facts)]);
        mxb_end_row(&table);
    }
    mxb_cell_text(&table, "time taken");
    mxb_cell_text(&table, mxb_duration(r->seconds).text);
    mxb_end_row(&table);
    mxb_put_html_table(out, &table);
    mxb_put(out, "<p>To reproduce these results:</p>\n<pre>");
    mxb_put_html(out, r->command);
    mxb_put(out, "</pre>\n");
}

static void put_conclusion(mxb_text *out, const mxb_gallery *g) {
    const mxb_results *r = g->results;
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    mxb_say_conclusion(&work, r);
    put_paragraphs(out, &work, "conclusion");
    if (*mxb_outdated_warning(r)) {
        mxb_put(&work, mxb_outdated_warning(r));
        mxb_end_sentence(&work);
    }
    mxb_say_if_partial(&work, r);
    put_paragraphs(out, &work, "partial");
    mxb_put(out,
            g->lacks_gnuplot ? "<p class=\"partial\">" MXB_INSTALL_GNUPLOT ", and make the report again.</p>\n" : "");
    if (mxb_leading_figure(g)->length > 0) {
        mxb_putf(out, "<figure>%s</figure>\n", mxb_text_string(mxb_leading_figure(g)));
    }
    mxb_say_scope(&work, r);
    put_paragraphs(out, &work, "");
    mxb_put(out, "<div class=\"lines\">\n");
    mxb_tabulate_verdicts(&table, r);
    mxb_put_html_table(out, &table);
    mxb_tabulate_comparison(&table, r);
    mxb_put_html_table(out, &table);
    mxb_put(out, "</div>\n");
    mxb_say_warnings(&work, r);
    put_paragraphs(out, &work, "small");
}

static void put_review(mxb_text *out, const mxb_results *r) {
    MXB_TEXT(list);
    mxb_say_for_review(&list, r);
    out->failed |= list.failed;
    mxb_put(out, list.length ? "<h2 id=\"review\">For a review</h2>\n" : "");
    MXB_EACH_SENTENCE(paragraph, &list) {
        mxb_put(out, "<blockquote>");
        mxb_put_html(out, paragraph);
        mxb_put(out, "</blockquote>\n");
    }
}

static void put_statements(mxb_text *out, const mxb_results *r) {
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    mxb_put(out, "<h2 id=\"claims\">What is claimed</h2>\n<dl>\n");
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        if (!mxb_is_worth_showing(r, claim)) {
            continue;
        }
        const char *conditions = mxb_conditions_of(r, claim);
        const char *source = mxb_source_of(r, claim);
        mxb_put(out, "<dt>");
        mxb_put_html(out, r->claim[claim]);
        mxb_put(out, "</dt><dd>");
        mxb_say_statement(&work, r, claim);
        put_paragraphs(out, &work, "formula");
        mxb_putf(&work, "Conditions: %s.", conditions[0] ? conditions : "none given");
        mxb_end_sentence(&work);
        mxb_putf(&work, "Source: %s%s", source[0] ? source : "the study", mxb_ends_with(source, ".") ? "" : ".");
        put_paragraphs(out, &work, "small");
        mxb_put(out, "</dd>\n");
    }
    mxb_put(out, "</dl>\n<div class=\"lines\">\n");
    mxb_tabulate_symbols(&table, r);
    mxb_put_html_table(out, &table);
    mxb_put(out, "</div>\n");
}

static bool shows_claims(const mxb_results *r) {
    bool any = false;
    for (size_t claim = 0; claim < r->size[MXB_CLAIM]; claim++) {
        any |= mxb_is_worth_showing(r, claim);
    }
    return any;
}

static void put_page(mxb_text *out, const mxb_gallery *g) {
    const mxb_results *r = g->results;
    const char *title = r->title[0] ? r->title : "mixbound report";
    const bool swept = r->size[MXB_CASE] > 1;
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    mxb_putf(out, "%s<title>", HEAD);
    mxb_put_html(out, title);
    mxb_put(out, "</title></head><body>\n<h1>");
    mxb_put_html(out, title);
    mxb_put(out, "</h1>\n");
    put_conclusion(out, g);
    mxb_putf(
        out,
        "<nav><a href=\"#verdicts\">Verdicts</a> %s%s<a href=\"#cases\">Cases</a> <a href=\"#study\">Study</a></nav>\n",
        shows_claims(r) ? "<a href=\"#claims\">Claims</a> " : "", swept ? "<a href=\"#sweep\">Sweep</a> " : "");
    put_review(out, r);
    mxb_put(out, "<h2 id=\"verdicts\">Verdicts</h2>\n");
    mxb_put(&work, "Each cell has the claim's gravest verdict over the deltas, and under it the least slack at the "
                   "deltas that have that verdict.");
    put_paragraphs(out, &work, "");
    if (r->size[MXB_CASE] > OPEN_CASES) {
        mxb_tabulate_overview(&table, r);
        mxb_put_html_table(out, &table);
    }
    mxb_put_verdict_grid(out, r);
    put_refutations(out, r);
    mxb_say_sweep_remarks(&work, r);
    put_paragraphs(out, &work, "");
    mxb_say_legend(&work, r);
    put_paragraphs(out, &work, "small");
    if (shows_claims(r)) {
        put_statements(out, r);
    }
    if (swept) {
        mxb_put(out, "<h2 id=\"sweep\">Across the sweep</h2>\n<p>The first figure compares the cases. Each "
                     "other varies one key, with the rest as in case 0.</p>\n");
        mxb_tabulate_trends(&table, r);
        mxb_put_html_table(out, &table);
        put_figures(out, mxb_sweep_figures(g));
    }
    mxb_put(out, "<h2 id=\"cases\">Cases</h2>\n");
    if (r->size[MXB_CASE] > MXB_FULLY_DRAWN_CASES && !g->lacks_gnuplot) {
        mxb_put(out, "<p>To keep the page small, only case 0 has every figure. The others show the main error, and any "
                     "whose bound is refuted; <code>mixbound plot --case C</code> draws the rest.</p>\n");
    }
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        put_case(out, g, c);
    }
    put_provenance(out, r);
    mxb_put(out, "</body></html>\n");
}

mxb_status mxb_report(const mxb_results *results, const mxb_options *options, mxb_write_fn write, void *user,
                      mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_TEXT(page);
    options = mxb_options_or_defaults(options);
    const mxb_monitor monitor = mxb_monitor_for(options);
    __attribute__((cleanup(mxb_gallery_release))) mxb_gallery g = {.results = results};
    MXB_TRY(mxb_require_other_output(options, results->path, error));
    MXB_TRY(mxb_require_replaceable(options, MXB_REPORT_FILE, error));
    MXB_TRY(mxb_draw_gallery(&g, &scratch, &monitor, error));
    if (g.lacks_gnuplot) {
        mxb_note(&monitor, MXB_INSTALL_GNUPLOT ". The report has only its tables.");
    }
    if (*mxb_outdated_warning(results)) {
        mxb_note(&monitor, "warning: %s", mxb_outdated_warning(results));
    }
    put_page(&page, &g);
    return mxb_deliver(&page, options, write, user, error);
}
