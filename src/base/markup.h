/* Paragraphs and tables in LaTeX and in Markdown, in which all text stays text. */
#ifndef MXB_BASE_MARKUP_H
#define MXB_BASE_MARKUP_H

#include "base/layout.h"

typedef struct {
    void (*paragraph)(mxb_text *out, const char *raw);
    /* Writes the first so many columns, and empties the table. */
    void (*table)(mxb_text *out, mxb_text_table *table, size_t columns);
} mxb_markup;

extern const mxb_markup mxb_latex;    /* needs no package */
extern const mxb_markup mxb_markdown; /* CommonMark, with GitHub's tables */

#endif
