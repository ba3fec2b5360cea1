#include "base/markup.h"

#include "base/escape.h"
#include "base/format.h"
#include "base/unicode.h"

#include <string.h>

/* The text around the cells of a table. The rule follows the header. */
typedef struct {
    void (*put)(mxb_text *out, const char *printable);
    const char *before_row, *between, *after_row;
    const char *rule, *rule_for_each_column, *after_rule;
} row_style;

static size_t count_columns(const mxb_text_table *table, size_t most) {
    size_t count = 0;
    while (count < table->cells && count < most && table->cell[count].column == count) {
        count++;
    }
    return count;
}

static void put_rows(mxb_text *out, const mxb_text_table *table, size_t columns, const row_style *style) {
    for (size_t i = 0; i < table->cells; i++) {
        const size_t column = table->cell[i].column;
        if (column < columns) {
            mxb_put(out, column == 0 ? style->before_row : style->between);
            style->put(out, table->cell[i].text);
            mxb_put(out, column + 1 == columns ? style->after_row : "");
        }
        if (i + 1 == columns) {
            mxb_put(out, style->rule);
            for (size_t k = 0; k < columns; k++) {
                mxb_put(out, style->rule_for_each_column);
            }
            mxb_put(out, style->after_rule);
        }
    }
}

/* ---- LaTeX ---- */

enum { LONGEST_UNBROKEN = 26 }; /* characters in a cell */

/* pdfLaTeX knows accented Latin letters, but not the symbols that bounds are written with. */
static const char *math_symbol(uint32_t code) {
    static const char *const greek[] = {
        "\\alpha", "\\beta",   "\\gamma",   "\\delta",  "\\varepsilon", "\\zeta", "\\eta",  "\\theta", "\\iota",
        "\\kappa", "\\lambda", "\\mu",      "\\nu",     "\\xi",         "o",      "\\pi",   "\\rho",   "\\varsigma",
        "\\sigma", "\\tau",    "\\upsilon", "\\varphi", "\\chi",        "\\psi",  "\\omega"};
    static const struct {
        uint32_t code;
        const char *symbol;
    } others[] = {
        {0x393, "\\Gamma"}, {0x39E, "\\Xi"},     {0x3D5, "\\phi"},     {0x3F5, "\\epsilon"}, {0x2032, "{}^\\prime"},
        {0x2113, "\\ell"},  {0x2208, "\\in"},    {0x2260, "\\ne"},     {0xB1, "\\pm"},       {0xD7, "\\times"},
        {0x394, "\\Delta"}, {0x398, "\\Theta"},  {0x39B, "\\Lambda"},  {0x3A0, "\\Pi"},      {0x3A3, "\\Sigma"},
        {0x3A6, "\\Phi"},   {0x3A8, "\\Psi"},    {0x3A9, "\\Omega"},   {0x2016, "\\|"},      {0x2212, "-"},
        {0x221A, "\\surd"}, {0x221E, "\\infty"}, {0x2248, "\\approx"}, {0x2264, "\\le"},     {0x2265, "\\ge"}};
    for (size_t i = 0; i < MXB_COUNT(others); i++) {
        if (others[i].code == code) {
            return others[i].symbol;
        }
    }
    return code >= 0x3B1 && code < 0x3B1 + MXB_COUNT(greek) ? greek[code - 0x3B1] : NULL;
}

/* Accented letters, dashes and quotes that need no other font encoding. */
static bool is_in_base_fonts(const char *at, size_t length, uint32_t code) {
    char own[5];
    mxb_format(own, sizeof own, "%.*s", (int)length, at);
    return code < 0x80 || (code >= 0xC0 && code < 0x17F && !strstr("ÐÞðþ÷ĄąĘęĮįŲųĐđŊŋĦħĸĿŀŉŦŧ", own)) ||
           strstr("–—‘’“”…", own);
}

static const char *latex_command(char c) {
    static const char special[] = "\\~^<>|\"`";
    static const char *const commands[] = {"\\textbackslash{}",  "\\textasciitilde{}", "\\textasciicircum{}",
                                           "\\textless{}",       "\\textgreater{}",    "\\textbar{}",
                                           "\\texttt{\\char34}", "\\textasciigrave{}"};
    const char *found = strchr(special, c);
    return found ? commands[found - special] : NULL;
}

static void put_latex(mxb_text *out, const char *printable) {
    for (const char *at = printable; *at;) {
        uint32_t code = 0;
        const size_t length = MXB_MAX(mxb_utf8_character(at, &code), 1);
        if (math_symbol(code)) {
            mxb_putf(out, "\\ensuremath{%s}", math_symbol(code));
        } else if (!is_in_base_fonts(at, length, code)) {
            mxb_putf(out, "\\ifdefined\\Umathcode %.*s\\else{[U+%04X]}\\fi{}", (int)length, at, (unsigned)code);
        } else if (latex_command(*at)) {
            mxb_put(out, latex_command(*at));
        } else if (strchr("{}$&#_%", *at)) {
            mxb_putf(out, "\\%c", *at);
        } else if (at == printable && strchr("[* ", *at)) { /* the end of the last row would take it */
            mxb_putf(out, "{}%c", *at);
        } else {
            mxb_put_bytes(out, at, length);
            mxb_put(out, strchr("-',", *at) && at[1] == *at ? "{}" : ""); /* no ligature */
        }
        at += length;
    }
}

static void put_latex_paragraph(mxb_text *out, const char *raw) {
    MXB_TEXT(shown);
    mxb_put_printable(&shown, raw);
    out->failed |= shown.failed;
    mxb_put(out, "\\noindent ");
    put_latex(out, mxb_text_string(&shown));
    mxb_put(out, "\n\n");
}

static size_t longest_in(const mxb_text_table *table, size_t column) {
    size_t longest = 0;
    for (size_t i = 0; i < table->cells; i++) {
        longest = table->cell[i].column == column ? MXB_MAX(longest, strlen(table->cell[i].text)) : longest;
    }
    return longest;
}

static void put_latex_table(mxb_text *out, mxb_text_table *table, size_t columns) {
    columns = count_columns(table, columns);
    if (columns > 0) {
        mxb_put(out, "\\begin{center}\\footnotesize\n\\begin{tabular}{@{}");
        for (size_t column = 0; column < columns; column++) {
            mxb_put(out, longest_in(table, column) > LONGEST_UNBROKEN ? "p{0.34\\linewidth}" : "l");
        }
        mxb_put(out, "@{}}\n\\hline\n");
        put_rows(out, table, columns, &(row_style){put_latex, "", " & ", " \\\\\n", "\\hline\n", "", ""});
        mxb_put(out, "\\hline\n\\end{tabular}\n\\end{center}\n\n");
    }
    out->failed |= table->failed;
    mxb_text_table_release(table);
}

const mxb_markup mxb_latex = {put_latex_paragraph, put_latex_table};

/* ---- Markdown ---- */

/* Some dialects ignore a backslash before these three, so they become entities. */
static const char *entity(char c) {
    return c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : NULL;
}

static void put_markdown(mxb_text *out, const char *printable) {
    for (const char *at = printable; *at; at++) {
        const bool starts_link = mxb_starts_with(at, "://") || (at - printable >= 3 && mxb_starts_with(at - 3, "www."));
        if (entity(*at)) {
            mxb_put(out, entity(*at));
        } else {
            mxb_putf(out, "%s%c", starts_link || strchr("\\`*_[]|#~$^{}@", *at) ? "\\" : "", *at);
        }
    }
}

/* The start of a line could make it a list, a rule or code. */
static void put_markdown_paragraph(mxb_text *out, const char *raw) {
    MXB_TEXT(shown);
    mxb_put_printable(&shown, raw + strspn(raw, " "));
    out->failed |= shown.failed;
    const char *text = mxb_text_string(&shown);
    const size_t digits = strspn(text, "0123456789");
    mxb_put_bytes(out, text, digits);
    mxb_put(out, text[digits] && strchr(digits ? ".)" : "-+=:", text[digits]) ? "\\" : "");
    put_markdown(out, text + digits);
    mxb_put(out, "\n\n");
}

static void put_markdown_table(mxb_text *out, mxb_text_table *table, size_t columns) {
    put_rows(out, table, count_columns(table, columns),
             &(row_style){put_markdown, "| ", " | ", " |\n", "|", "---|", "\n"});
    mxb_put(out, table->cells ? "\n" : "");
    out->failed |= table->failed;
    mxb_text_table_release(table);
}

const mxb_markup mxb_markdown = {put_markdown_paragraph, put_markdown_table};
