/* Numbers as people write them: either decimal mark, grouped digits, percentages, fractions, Fortran's D exponent. */
#include "table/table.h"

#include <math.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

bool mxb_cell_is_missing(const char *cell) {
    return !(*cell >= '0' && *cell <= '9') &&
           mxb_word_index("|na|n/a|#n/a|#nv|<na>|nan|-nan|null|\\n|?|inf|+inf|-inf|infinity|-infinity|#div/0!|#value!|"
                          "#ref!|#num!|#name?|#null!",
                          cell) >= 0;
}

/* No program writes a missing value in these ways. */
static bool is_likely_name(const char *cell) {
    return mxb_same(cell, "Nan") || mxb_same(cell, "Na");
}

bool mxb_label_is_missing(const mxb_table *table, const char *cell) {
    switch (table->source.options.missing) {
    case MXB_MISSING_KEPT:
        return !cell[0];
    case MXB_MISSING_DROPPED:
        return mxb_cell_is_missing(cell);
    default:
        return mxb_cell_is_missing(cell) && !is_likely_name(cell);
    }
}

/* The length of a mark that may group thousands. */
static size_t group_mark(const char *at, char other_mark) {
    static const char *const marks[] = {" ", "'", "_", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; *at && i < MXB_COUNT(marks); i++) {
        if (*at == marks[i][0] && mxb_starts_with(at, marks[i])) {
            return strlen(marks[i]);
        }
    }
    return *at == other_mark;
}

/* Reads one number and returns what follows it, or NULL. `out` has room for all of `at`. */
static const char *scan(const char *at, mxb_decimal decimal, char *out, double *value) {
    const char mark = decimal == MXB_DECIMAL_COMMA ? ',' : '.';
    char *end = out;
    if (mxb_starts_with(at, "\xE2\x88\x92")) { /* a typographic minus */
        *end++ = '-';
        at += 3;
    } else if (*at == '-' || *at == '+') {
        *end++ = *at++;
    }
    size_t digits = strspn(at, DIGITS);
    const bool may_group = digits >= 1 && digits <= 3 && *at != '0';
    for (size_t run = digits, gap = 1; gap > 0; run = 3) {
        end = mempcpy(end, at, run);
        at += run;
        gap = may_group ? group_mark(at, mark == '.' ? ',' : '.') : 0;
        gap = gap && strspn(at + gap, DIGITS) == 3 ? gap : 0;
        at += gap;
    }
    if (*at == mark) {
        const size_t run = strspn(++at, DIGITS);
        *end++ = '.';
        end = mempcpy(end, at, run);
        at += run;
        digits += run;
    }
    if (*at && strchr("eEdD", *at)) {
        const size_t sign = at[1] == '-' || at[1] == '+';
        const size_t run = strspn(at + 1 + sign, DIGITS);
        if (run == 0) {
            return NULL;
        }
        *end++ = 'e';
        end = mempcpy(end, at + 1, sign + run);
        at += 1 + sign + run;
    }
    *end = '\0';
    *value = mxb_strtod(out, NULL);
    return digits ? at : NULL;
}

bool mxb_cell_parse(const char *cell, mxb_decimal decimal, double *value) {
    char plain[400];
    if (strlen(cell) >= sizeof plain) {
        return false;
    }
    const char *rest = scan(cell, decimal, plain, value);
    if (rest && *rest) {
        rest += group_mark(rest, ' ');
        double divisor = 100;
        if (*rest == '/') {
            rest = scan(rest + 1 + (rest[1] == ' '), decimal, plain, &divisor);
        } else {
            rest = *rest == '%' ? rest + 1 : NULL;
        }
        *value /= divisor;
    }
    return rest && !*rest && isfinite(*value);
}

bool mxb_cell_is_number(const char *cell) {
    double value = 0;
    return mxb_cell_parse(cell, MXB_DECIMAL_POINT, &value) || mxb_cell_parse(cell, MXB_DECIMAL_COMMA, &value);
}

void mxb_table_learn_decimal(mxb_table *table, size_t first, size_t column) {
    for (size_t i = first; table->decimal == MXB_DECIMAL_UNKNOWN && i < table->rows; i++) {
        const char *cell = mxb_cell(&table->row[i], column);
        double value = 0;
        if (strpbrk(cell, ".,")) {
            const bool point = mxb_cell_parse(cell, MXB_DECIMAL_POINT, &value);
            if (point != mxb_cell_parse(cell, MXB_DECIMAL_COMMA, &value)) {
                table->decimal = point ? MXB_DECIMAL_POINT : MXB_DECIMAL_COMMA;
            }
        }
    }
}

static mxb_word column_name(size_t column, const char *name) {
    mxb_word word;
    mxb_format(word.text, sizeof word.text, name ? "column %zu ('%.24s')" : "column %zu%.0s", column + 1,
               name ? name : "");
    return word;
}

static mxb_status refuse_missing(const mxb_table *table, const mxb_row *row, size_t column, const char *name,
                                 const char *advice, mxb_error *error) {
    return MXB_BAD_AT(mxb_row_place(table, row), "%s has a missing or non-finite value ('%s'); fill it in%s",
                      column_name(column, name).text, mxb_cell(row, column), advice);
}

mxb_status mxb_table_drop(const mxb_table *table, const mxb_row *row, size_t column, const char *name, bool is_label,
                          mxb_error *error) {
    const char *cell = mxb_cell(row, column);
    const char *section = table->source.section;
    if (table->source.options.missing == MXB_MISSING_DROPPED) {
        return is_label && is_likely_name(cell)
                   ? mxb_warn(&table->source.input, 0, error,
                              "rows with '%s' are dropped as missing; if it is a name, set %s.missing: keep", cell,
                              section)
                   : MXB_OK;
    }
    char keep[64] = "";
    char advice[160];
    if (is_label && cell[0]) {
        mxb_format(keep, sizeof keep, ", set %s.missing: keep if it is a name", section);
    }
    mxb_format(advice, sizeof advice, "%s, or set %s.missing: drop to leave such rows out", keep, section);
    return refuse_missing(table, row, column, name, advice, error);
}

mxb_status mxb_table_number(const mxb_table *table, const mxb_row *row, size_t column, const char *name, double *value,
                            mxb_error *error) {
    const char *cell = mxb_cell(row, column);
    const mxb_place place = mxb_row_place(table, row);
    const char *section = table->source.section;
    if (row->numbers && column < row->count && isfinite(row->numbers[column])) {
        *value = row->numbers[column];
        return MXB_OK;
    }
    if (mxb_cell_parse(cell, table->decimal, value)) {
        /* 1.234 is a decimal, except in the semicolon files of countries that group digits with a point. */
        double other = 0;
        if (table->decimal == MXB_DECIMAL_UNKNOWN && strpbrk(cell, table->separator == ';' ? ".," : ",") &&
            mxb_cell_parse(cell, MXB_DECIMAL_COMMA, &other) && other != *value) {
            return MXB_BAD_AT(place, "'%s' in %s could be %s or %s; set %s.decimal to point or comma", cell,
                              column_name(column, name).text, mxb_exact(*value).text, mxb_exact(other).text, section);
        }
        return MXB_OK;
    }
    if (mxb_cell_is_missing(cell)) {
        return refuse_missing(table, row, column, name, "", error);
    }
    if (mxb_cell_is_number(cell)) {
        return MXB_BAD_AT(place,
                          "'%s' in %s has another decimal mark than the rest of the file or %s.decimal; use "
                          "one mark throughout",
                          cell, column_name(column, name).text, section);
    }
    return MXB_BAD_AT(place,
                      "'%.60s' in %s is not a finite number; mend it, or set %s.separator or %s.skip if the "
                      "file was taken apart wrongly",
                      cell, column_name(column, name).text, section, section);
}
