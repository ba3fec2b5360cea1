/* mxb_summary: the conclusion first, and then each case. */
#include "base/markup.h"
#include "base/options.h"
#include "report/words.h"

#include <string.h>

static void put_sentences(mxb_text *out, mxb_text *list, const char *indent) {
    out->failed |= list->failed;
    MXB_EACH_SENTENCE(sentence, list) {
        mxb_put_wrapped(out, indent, sentence);
    }
    mxb_text_clear(list);
}

static void put_table(mxb_text *out, mxb_text_table *table, const char *indent) {
    mxb_put(out, table->cells ? "\n" : "");
    mxb_put_aligned(out, table, indent);
}

static void put_case(mxb_text *out, const mxb_results *r, size_t c) {
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    if (r->size[MXB_AXIS] > 0) {
        mxb_putf(&work, "Case %zu: ", c);
        mxb_put_case_name(&work, r, c);
        mxb_put(out, "\n");
        put_sentences(out, &work, "");
    }
    mxb_say_constants(&work, r, c);
    put_sentences(out, &work, "  ");
    mxb_tabulate_claims(&table, r, c);
    put_table(out, &table, "  ");
    mxb_tabulate_tails(&table, r, c);
    put_table(out, &table, "  ");
    if (!r->work.retested && r->runs[c] > 0) {
        mxb_tabulate_errors(&table, r, c);
        put_table(out, &table, "  ");
    }
    mxb_say_refutations(&work, r, c);
    mxb_say_remarks(&work, r, c);
    mxb_put(out, work.length ? "\n" : "");
    put_sentences(out, &work, "  ");
}

static void say_opening(mxb_text *list, const mxb_results *r) {
    if (r->title[0]) {
        mxb_put(list, r->title);
        mxb_end_sentence(list);
    }
    mxb_say_conclusion(list, r);
    if (*mxb_outdated_warning(r)) {
        mxb_put(list, mxb_outdated_warning(r));
        mxb_end_sentence(list);
    }
    mxb_say_scope(list, r);
    mxb_say_if_partial(list, r);
}

static void put_plain_paragraph(mxb_text *out, const char *raw) {
    mxb_put_wrapped(out, "", raw);
}

static void put_plain_table(mxb_text *out, mxb_text_table *table, size_t columns) {
    (void)columns; /* a terminal has room for all */
    put_table(out, table, "");
}

static const mxb_markup plain_text = {put_plain_paragraph, put_plain_table};

static void put_paragraphs(mxb_text *out, mxb_text *list, const mxb_markup *markup) {
    out->failed |= list->failed;
    MXB_EACH_SENTENCE(sentence, list) {
        markup->paragraph(out, sentence);
    }
    mxb_text_clear(list);
}

static void put_brief(mxb_text *out, const mxb_results *r, const mxb_markup *markup) {
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    say_opening(&work, r);
    put_paragraphs(out, &work, markup);
    mxb_tabulate_verdicts(&table, r);
    markup->table(out, &table, SIZE_MAX);
    if (!r->work.retested) {
        mxb_tabulate_comparison(&table, r);
        markup->table(out, &table, SIZE_MAX);
    }
    mxb_say_main_refutations(&work, r);
    mxb_say_warnings(&work, r);
    mxb_put(out, work.length && markup == &plain_text ? "\n" : "");
    put_paragraphs(out, &work, markup);
}

static void put_detail(mxb_text *out, const mxb_results *r) {
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    mxb_put(out, r->size[MXB_AXIS] > 0 ? "" : "\n");
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        put_case(out, r, c);
    }
    mxb_put(out, "\n");
    mxb_say_legend(&work, r);
    put_sentences(out, &work, "");
    if (!r->work.retested) {
        mxb_tabulate_trends(&table, r);
        put_table(out, &table, "");
    }
    if (r->size[MXB_CASE] > 1) {
        mxb_say_sweep_remarks(&work, r);
        mxb_put(out, work.length ? "\n" : "");
        put_sentences(out, &work, "");
        mxb_tabulate_overview(&table, r);
        put_table(out, &table, "");
    }
    out->failed |= work.failed;
}

/* For a paper or a review: the refutations in full, and each case's verdicts. */
static void put_detail_for_print(mxb_text *out, const mxb_results *r, const mxb_markup *markup) {
    MXB_TEXT(work);
    MXB_TEXT_TABLE(table);
    mxb_say_for_review(&work, r);
    put_paragraphs(out, &work, markup);
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        mxb_tabulate_claims(&table, r, c);
        if (r->size[MXB_AXIS] > 0 && table.cells > 0) {
            mxb_putf(&work, "Case %zu: ", c);
            mxb_put_case_name(&work, r, c);
            put_paragraphs(out, &work, markup);
        }
        markup->table(out, &table, MXB_MAIN_COLUMNS);
    }
}

mxb_status mxb_summary(const mxb_results *results, const mxb_options *options, mxb_write_fn write, void *user,
                       mxb_error *error) {
    MXB_TEXT(out);
    options = mxb_options_or_defaults(options);
    if (options->format != MXB_AS_TEXT && *mxb_outdated_warning(results)) {
        const mxb_monitor monitor = mxb_monitor_for(options);
        mxb_note(&monitor, "warning: %s", mxb_outdated_warning(results));
    }
    if (options->format == MXB_AS_TEXT) {
        put_brief(&out, results, &plain_text);
        if (!options->brief) {
            put_detail(&out, results);
        }
    } else if (options->format == MXB_AS_JSON) {
        mxb_put_json_records(&out, results);
    } else if (options->format == MXB_AS_CSV) {
        mxb_put_csv_records(&out, results);
    } else {
        const mxb_markup *markup = options->format == MXB_AS_LATEX ? &mxb_latex : &mxb_markdown;
        put_brief(&out, results, markup);
        if (!options->brief) {
            put_detail_for_print(&out, results, markup);
        }
    }
    return mxb_text_flush(&out, write, user, error);
}
