#include "base/layout.h"

#include "base/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 32, LINE_WIDTH = 110 };

mxb_word mxb_short(double value, int digits) {
    mxb_word word = {"-"};
    if (isnan(value)) {
        return word;
    }
    mxb_format(word.text, sizeof word.text, "%.*g", digits, value);
    char *exponent = strchr(word.text, 'e');
    if (exponent && value >= 10 && value < 1e5) {
        return mxb_grouped(mxb_strtod(word.text, NULL));
    }
    if (exponent) {
        mxb_format(exponent, 8, "e%ld", strtol(exponent + 1, NULL, 10));
    }
    return word;
}

void mxb_cell_text(mxb_text *table, const char *text) {
    mxb_put_printable(table, text);
    mxb_put(table, "\t");
}

void mxb_cellf(mxb_text *table, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    mxb_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    mxb_cell_text(table, text);
}

void mxb_cell_number(mxb_text *table, double value, int digits) {
    mxb_cell_text(table, mxb_short(value, digits).text);
}

void mxb_header_row(mxb_text *table, const char *cells) {
    for (; *cells; cells++) {
        mxb_put_bytes(table, *cells == '|' ? "\t" : cells, 1);
    }
    mxb_put(table, "\t\n");
}

void mxb_end_row(mxb_text *table) {
    mxb_put(table, "\n");
}

static size_t characters(const char *text, size_t bytes) {
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++) {
        count += ((unsigned char)text[i] & 0xC0) != 0x80;
    }
    return count;
}

void mxb_put_aligned(mxb_text *out, mxb_text *table, const char *indent) {
    size_t width[MOST_COLUMNS] = {0};
    out->failed |= table->failed;
    for (int pass = 0; pass < 2 && !table->failed; pass++) {
        size_t column = 0;
        size_t padding = 0;
        for (const char *at = mxb_text_string(table); *at; at++) {
            const size_t length = strcspn(at, "\t\n");
            size_t *own = &width[column % MOST_COLUMNS];
            *own = MXB_MAX(*own, characters(at, length));
            if (pass == 1 && length > 0) {
                mxb_putf(out, "%s%*s%.*s", column == 0 ? indent : "", (int)padding, "", (int)length, at);
                padding = 0;
            }
            padding += *own + 2 - characters(at, length) + (column == 0 && length == 0 ? strlen(indent) : 0);
            at += length;
            column++;
            if (*at == '\n') {
                mxb_put(out, pass == 1 ? "\n" : "");
                column = padding = 0;
            }
        }
    }
    mxb_text_clear(table);
}

void mxb_put_html_table(mxb_text *out, mxb_text *table) {
    out->failed |= table->failed;
    const char *tag = "th";
    mxb_put(out, "<div class=\"scroll\"><table><tr>");
    for (char *at = table->failed ? NULL : table->data; at && *at; at++) {
        if (*at == '\n') {
            mxb_put(out, at[1] ? "</tr>\n<tr>" : "</tr>");
            tag = "td";
            continue;
        }
        char *cell = at;
        at += strcspn(at, "\t");
        *at = '\0';
        mxb_putf(out, "<%s>", tag);
        mxb_put_html(out, cell);
        mxb_putf(out, "</%s>", tag);
    }
    mxb_put(out, "</table></div>\n");
    mxb_text_clear(table);
}

void mxb_put_wrapped(mxb_text *out, const char *indent, const char *text) {
    MXB_TEXT(shown);
    mxb_put_printable(&shown, text);
    out->failed |= shown.failed;
    size_t used = 0;
    for (const char *word = mxb_text_string(&shown); *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const bool breaks = used > 0 && used + 1 + length > LINE_WIDTH;
        const char *lead = used == 0 || breaks ? indent : " ";
        mxb_putf(out, "%s%s%.*s", breaks ? "\n" : "", lead, (int)length, word);
        used = (breaks ? 0 : used) + strlen(lead) + length;
        word += length;
    }
    mxb_put(out, "\n");
}
