/* Tables of text, for the terminal or a page. */
#ifndef MXB_BASE_LAYOUT_H
#define MXB_BASE_LAYOUT_H

#include "base/text.h"

/* Cells are appended in order, and each row is ended. Their text is made printable, and so holds no tab or newline. */
void mxb_cell_text(mxb_text *table, const char *text);
void mxb_cellf(mxb_text *table, const char *format, ...) MXB_PRINTF(2, 3);
/* With `digits` significant digits; a dash for NaN. */
void mxb_cell_number(mxb_text *table, double value, int digits);
/* Adds a whole row from cells parted by '|'. */
void mxb_header_row(mxb_text *table, const char *cells);
void mxb_end_row(mxb_text *table);

/* These write the table and empty it. The first row is the header. */
void mxb_put_aligned(mxb_text *out, mxb_text *table, const char *indent);
void mxb_put_html_table(mxb_text *out, mxb_text *table);
/* Prose, broken into lines of at most 110 characters. */
void mxb_put_wrapped(mxb_text *out, const char *indent, const char *text);

/* For people: 0.0123, 45.6, 7,890 or 1.23e9. */
mxb_word mxb_short(double value, int digits);

#endif
