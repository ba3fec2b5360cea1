#include "base/escape.h"

#include <math.h>
#include <string.h>

static const char REPLACEMENT_CHARACTER[] = "\xEF\xBF\xBD";

void mxb_put_printable(mxb_text *out, const char *raw) {
    const size_t room = 4 * strlen(raw) + 8;
    if (mxb_text_reserve(out, room)) {
        mxb_printable(out->data + out->length, room, raw);
        out->length += strlen(out->data + out->length);
    }
}

/* Copies the character at `raw`, and returns the bytes that it took. */
static size_t put_character(mxb_text *out, const char *raw) {
    const size_t length = mxb_utf8_length(raw, 4);
    mxb_put_bytes(out, length ? raw : REPLACEMENT_CHARACTER, length ? length : 3);
    return length ? length : 1;
}

void mxb_put_html(mxb_text *out, const char *raw) {
    while (*raw) {
        if (strchr("<>&\"'", *raw)) {
            mxb_putf(out, "&#%d;", *raw++);
        } else if ((unsigned char)*raw < 0x20 && *raw != '\n' && *raw != '\t') {
            mxb_put(out, REPLACEMENT_CHARACTER);
            raw++;
        } else {
            raw += put_character(out, raw);
        }
    }
}

void mxb_put_json(mxb_text *out, const char *raw) {
    mxb_put(out, "\"");
    while (*raw) {
        const unsigned char *b = (const unsigned char *)raw;
        if (*raw == '"' || *raw == '\\') {
            mxb_putf(out, "\\%c", *raw++);
        } else if (b[0] < 0x20 || b[0] == 0x7F) {
            mxb_putf(out, "\\u%04x", (unsigned)*raw++);
        } else if (b[0] == 0xC2 && b[1] >= 0x80 && b[1] < 0xA0) {
            mxb_putf(out, "\\u%04x", b[1]);
            raw += 2;
        } else if (b[0] == 0xE2 && b[1] == 0x80 && (b[2] == 0xA8 || b[2] == 0xA9)) { /* line ends to YAML */
            mxb_putf(out, "\\u%04x", 0x2000U + b[2] - 0x80U);
            raw += 3;
        } else {
            raw += put_character(out, raw);
        }
    }
    mxb_put(out, "\"");
}

void mxb_put_json_number(mxb_text *out, double value) {
    mxb_put(out, isfinite(value) ? mxb_exact(value).text : "null");
}

static bool is_signed_number(const char *raw) {
    char *end = NULL;
    return raw[strspn(raw, "+-0123456789.eE")] == '\0' && isfinite(mxb_strtod(raw, &end)) && end != raw && !*end;
}

void mxb_put_csv(mxb_text *out, const char *raw) {
    MXB_TEXT(shown);
    const char first = raw[strspn(raw, " ")];
    if (first && strchr("=+-@", first) && !is_signed_number(raw)) {
        mxb_put(&shown, "'");
    }
    mxb_put_printable(&shown, raw);
    out->failed |= shown.failed;
    const char *cell = mxb_text_string(&shown);
    const char *quote = strpbrk(cell, ",;\"") ? "\"" : "";
    mxb_put(out, quote);
    for (; *cell; cell++) {
        mxb_put_bytes(out, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    }
    mxb_put(out, quote);
}

void mxb_put_csv_number(mxb_text *out, double value) {
    mxb_put(out, isnan(value) ? "" : mxb_exact(value).text);
}

void mxb_put_shell(mxb_text *out, const char *raw) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./=,:";
    if (raw[0] && raw[strspn(raw, plain)] == '\0') {
        mxb_put(out, raw);
        return;
    }
    mxb_put(out, "'");
    for (; *raw; raw++) {
        mxb_put_bytes(out, *raw == '\'' ? "'\\''" : raw, *raw == '\'' ? 4 : 1);
    }
    mxb_put(out, "'");
}
