#include "table/columns.h"

#include "base/unicode.h"
#include "table/grid.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_SEARCH = 100, LONGEST_LABEL = 40 };

/* Names match whatever their letter case, blanks, hyphens and underscores, and however their accents are stored. */
static bool similar(const char *a, const char *b) {
    mxb_name_buffer buffers[2];
    a = mxb_normalize(a, MXB_NFKC_CASEFOLD, &buffers[0]);
    b = mxb_normalize(b, MXB_NFKC_CASEFOLD, &buffers[1]);
    for (;; a++, b++) {
        a += strspn(a, " \t\n_-");
        b += strspn(b, " \t\n_-");
        const char x[] = {*a, '\0'};
        const char y[] = {*b, '\0'};
        if (!mxb_same_folded(x, y) || !*a) {
            return !*a && !*b;
        }
    }
}

static size_t count_matches(const mxb_row *row, const char *name, bool (*match)(const char *, const char *),
                            size_t *column) {
    size_t matches = 0;
    for (size_t j = 0; j < row->filled; j++) {
        if (match(row->cell[j], name)) {
            *column = j;
            matches++;
        }
    }
    return matches;
}

/* How many cells have the name; an exact match hides the others. */
static size_t find_name(const mxb_row *row, const char *name, size_t *column) {
    const size_t exact = count_matches(row, name, mxb_same, column);
    return exact > 0 ? exact : count_matches(row, name, similar, column);
}

static size_t names_in(const mxb_columns *columns, const mxb_row *row) {
    size_t found = 0;
    for (size_t i = 0; i < columns->count; i++) {
        found += find_name(row, columns->name[i], &columns->column[i]) > 0;
    }
    return found;
}

/* The median width of the last rows, which a footnote cannot sway. */
static size_t body_width(const mxb_table *table) {
    const size_t sample = MXB_MIN(table->rows, 9);
    size_t width = 0;
    for (size_t i = table->rows - sample; i < table->rows; i++) {
        size_t as_wide = 0;
        for (size_t j = table->rows - sample; j < table->rows; j++) {
            as_wide += table->row[j].filled >= table->row[i].filled;
        }
        width = 2 * as_wide >= sample ? MXB_MAX(width, table->row[i].filled) : width;
    }
    return width;
}

static mxb_status no_header(const mxb_columns *columns, const mxb_row *likeliest, mxb_error *error) {
    const mxb_table *table = &columns->table;
    size_t lacking = 0;
    size_t column = 0;
    while (lacking + 1 < columns->count && find_name(likeliest, columns->name[lacking], &column)) {
        lacking++;
    }
    const char *name = columns->name[lacking];
    return MXB_BAD_AT(mxb_row_place(table, likeliest),
                      "there is no column '%.60s'; the nearest here is '%.60s'. If "
                      "the file has no header, set %s.header: false and name columns by number, from 1",
                      name, mxb_labels_nearest((const char *const *)likeliest->cell, likeliest->filled, name),
                      table->source.section);
}

static mxb_status find_header(mxb_columns *columns, size_t width, const mxb_row **header, mxb_error *error) {
    const mxb_table *table = &columns->table;
    const mxb_row *likeliest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < MXB_MIN(table->rows, HEADER_SEARCH); i++) {
        const mxb_row *row = &table->row[i];
        const mxb_row *next = i + 1 < table->rows ? row + 1 : NULL;
        const bool is_title =
            row->filled < width && next && names_in(columns, next) == columns->count && !mxb_same(next->cell[0], "1");
        const size_t found = is_title ? 0 : names_in(columns, row);
        if (found == columns->count) {
            *header = row;
            columns->first = i + 1;
            return MXB_OK;
        }
        if (i == 0 && table->commented.filled >= width && names_in(columns, &table->commented) == columns->count) {
            *header = &table->commented;
            return MXB_OK;
        }
        if (found > most || (!likeliest && row->filled + 1 >= width && row->filled > (width > 1))) {
            likeliest = row;
            most = found;
        }
    }
    columns->lacks_name = true;
    return no_header(columns, likeliest ? likeliest : table->row, error);
}

/* R's write.table names every column but the first, which holds row names. An unquoted decimal comma, or a blank in
 * a label, makes rows one cell longer too, so only names that cannot be such a thing are believed. */
static bool has_row_names(const mxb_columns *columns) {
    const mxb_table *table = &columns->table;
    const char *first = table->row[columns->first].cell[0];
    const bool numbered = mxb_cell_is_number(first);
    const bool quoted = table->first_line[0] == '"';
    for (size_t i = columns->first; i < MXB_MIN(table->rows, columns->first + HEADER_SEARCH); i++) {
        const char *name = table->row[i].cell[0];
        if (numbered && !quoted && !mxb_same(name, mxb_exact((double)(i - columns->first + 1)).text)) {
            return false;
        }
        for (size_t j = columns->first; j < i; j++) {
            if (mxb_same(name, table->row[j].cell[0])) {
                return false;
            }
        }
    }
    return !(numbered && table->separator == ',' && !quoted && table->rows - columns->first < 4);
}

static mxb_status locate_by_name(mxb_columns *columns, size_t *width, mxb_error *error) {
    const mxb_table *table = &columns->table;
    const mxb_row *header = table->row;
    MXB_TRY(find_header(columns, *width, &header, error));
    if (columns->first == table->rows) {
        return MXB_BAD_AT(mxb_row_place(table, header), "there are no rows under this header");
    }
    const size_t shift = header->filled + 1 == *width && header->count < *width && has_row_names(columns);
    columns->header = header;
    columns->shift = shift;
    /* Under a header that ends in empty cells, the columns that they head may hold anything. */
    *width = header->count >= *width ? MXB_MAX(*width, header->filled) : header->filled + shift;
    for (size_t i = 0; i < columns->count; i++) {
        if (find_name(header, columns->name[i], &columns->column[i]) > 1) {
            return MXB_BAD_AT(mxb_row_place(table, header), "more than one column is named '%.60s'; rename one",
                              columns->name[i]);
        }
        columns->column[i] += shift;
    }
    for (size_t i = columns->first; header->filled > 1 && i < table->rows; i++) {
        const mxb_row *row = &table->row[i];
        if (mxb_same(row->cell[0], header->cell[0]) && mxb_same(mxb_cell(row, 1), header->cell[1])) {
            return MXB_BAD_AT(mxb_row_place(table, row), "the header is repeated here; remove this line");
        }
    }
    return MXB_OK;
}

static mxb_status locate_by_number(mxb_columns *columns, size_t width, mxb_error *error) {
    for (size_t i = 0; i < columns->count; i++) {
        char *end = NULL;
        columns->column[i] = strtoul(columns->name[i], &end, 10) - 1;
        if (*end || columns->column[i] >= width) {
            columns->lacks_name = true;
            return MXB_BAD_AT(mxb_row_place(&columns->table, NULL),
                              "without a header the columns are named 1 to %zu, "
                              "and '%.60s' is none of them",
                              width, columns->name[i]);
        }
    }
    return MXB_OK;
}

/* A long run of digits or letters, such as 0110100... or GATTACA..., has a state in each. */
static mxb_status split_characters(mxb_arena *arena, mxb_row *row, mxb_error *error) {
    const char *run = row->cell[0];
    const size_t length = strlen(run);
    MXB_TRY(mxb_require_memory(64.0 * (double)length, "the series", "use a shorter one", error));
    MXB_ARRAY(char, store, arena, 2 * length);
    MXB_NEW(row->cell, arena, length);
    for (size_t i = 0; i < length; i++) {
        store[2 * i] = run[i];
        row->cell[i] = store + 2 * i;
    }
    row->count = row->filled = length;
    return MXB_OK;
}

static bool is_run_of_characters(const mxb_row *row) {
    const size_t length = strspn(row->cell[0], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
    return row->filled == 1 && length > LONGEST_LABEL && !row->cell[0][length];
}

/* A lone line, perhaps under a heading, is a series written across. */
static mxb_status turn_upright(mxb_arena *arena, mxb_table *table, mxb_error *error) {
    mxb_row across = table->row[table->rows - 1];
    const bool headed = table->rows == 2 && table->row->filled == 1 && table->source.options.header != MXB_NO &&
                        !mxb_cell_is_number(table->row->cell[0]) && !is_run_of_characters(table->row) &&
                        (across.filled > 2 || is_run_of_characters(&across));
    if (table->rows > 1 && !headed) {
        return MXB_OK;
    }
    MXB_TRY(is_run_of_characters(&across) ? split_characters(arena, &across, error) : MXB_OK);
    MXB_NEW(table->row, arena, across.filled);
    table->rows = across.filled;
    for (size_t i = 0; i < table->rows; i++) {
        table->row[i] = (mxb_row){across.line, 1, 1, across.cell + i, across.numbers ? across.numbers + i : NULL};
    }
    table->source.options.header = MXB_NO;
    return MXB_OK;
}

/* A first line that recurs is a state. One that does not is a header if it is a word above numbers, or says so. */
static mxb_status find_lone_header(mxb_columns *columns, mxb_error *error) {
    const mxb_table *table = &columns->table;
    const char *top = table->row->cell[0];
    bool above_numbers = !mxb_cell_is_number(top) && !mxb_cell_is_missing(top);
    for (size_t i = 1; i < table->rows; i++) {
        const char *cell = table->row[i].cell[0];
        if (mxb_same(top, cell)) {
            return MXB_OK;
        }
        above_numbers = above_numbers && (mxb_cell_is_number(cell) || mxb_cell_is_missing(cell));
    }
    if (!above_numbers && mxb_word_index("state|states|status|sequence|series|value|values|label", top) < 0) {
        return MXB_BAD_AT(mxb_row_place(table, table->row),
                          "'%.60s' could be a header or the first state; set %s.header to true or false", top,
                          table->source.section);
    }
    columns->first = 1;
    return MXB_OK;
}

static mxb_status locate_only_column(mxb_arena *arena, mxb_columns *columns, mxb_error *error) {
    static const char *const unnamed[] = {NULL};
    mxb_table *table = &columns->table;
    const char *section = table->source.section;
    MXB_TRY(turn_upright(arena, table, error));
    if (body_width(table) != 1) {
        const mxb_status status =
            MXB_BAD_AT(mxb_row_place(table, table->row),
                       "the file has %zu columns; name that of the states with %s.column and any of subjects with "
                       "%s.group, or set %s.separator: none if each line is one label",
                       body_width(table), section, section, section);
        return mxb_explain_layout(table, status, error);
    }
    columns->name = unnamed;
    columns->count = 1;
    columns->first = table->source.options.header == MXB_YES;
    return table->source.options.header == MXB_AUTO ? find_lone_header(columns, error) : MXB_OK;
}

mxb_status mxb_columns_open(mxb_arena *arena, const mxb_source *source, const char *const *names, size_t count,
                            mxb_columns *columns, mxb_error *error) {
    *columns = (mxb_columns){.count = count, .name = names};
    MXB_NEW(columns->column, arena, count + 1);
    mxb_table *table = &columns->table;
    MXB_TRY(mxb_table_read(arena, source, table, error));
    size_t width = count ? body_width(table) : 1;
    if (count == 0) {
        MXB_TRY(locate_only_column(arena, columns, error));
    } else if (table->source.options.header == MXB_NO) {
        MXB_TRY(locate_by_number(columns, width, error));
    } else {
        MXB_TRY(locate_by_name(columns, &width, error));
    }
    columns->width = width;
    for (size_t i = columns->first; i < table->rows; i++) {
        MXB_TRY(mxb_table_check_width(table, &table->row[i], width, error));
    }
    const mxb_row *last = &table->row[table->rows - 1];
    if (width > 1 && !last->numbers &&
        mxb_word_index("total|totals|grand total|sum|mean|average", last->cell[0]) >= 0) {
        return MXB_BAD_AT(mxb_row_place(table, last),
                          "'%s' looks like a row of totals, which is no sample; remove "
                          "it, or start it with '# '",
                          last->cell[0]);
    }
    return MXB_OK;
}

/* In a single column a blank line is an empty cell, unless the whole file is double-spaced. */
static bool blanks_are_gaps(const mxb_columns *columns) {
    const mxb_table *table = &columns->table;
    bool double_spaced = true;
    for (size_t i = columns->first; i < table->rows; i++) {
        if (table->row[i].filled > 1) {
            return false;
        }
        double_spaced = double_spaced && (i == columns->first || table->row[i].line > table->row[i - 1].line + 1);
    }
    return !double_spaced;
}

static size_t first_missing(const mxb_columns *columns, size_t numeric, const mxb_row *row) {
    for (size_t i = 0; i < columns->count; i++) {
        const char *cell = mxb_cell(row, columns->column[i]);
        if (i < numeric ? mxb_cell_is_missing(cell) : mxb_label_is_missing(&columns->table, cell)) {
            return i;
        }
    }
    return columns->count;
}

mxb_status mxb_columns_read(mxb_arena *arena, mxb_columns *columns, size_t numeric, mxb_records *records,
                            mxb_error *error) {
    mxb_table *table = &columns->table;
    *records = (mxb_records){0};
    MXB_NEW(records->values, arena, table->rows * numeric);
    MXB_NEW(records->row, arena, table->rows);
    MXB_NEW(records->after_gap, arena, table->rows + 1);
    for (size_t j = 0; j < numeric; j++) {
        mxb_table_learn_decimal(table, columns->first, columns->column[j]);
    }
    for (size_t j = numeric; j < columns->count; j++) {
        MXB_TRY(mxb_table_spell(arena, table, columns->column[j], error));
    }
    size_t blank = blanks_are_gaps(columns) ? 0 : table->blank_count;
    for (const mxb_row *row = table->row + columns->first; row < table->row + table->rows; row++) {
        for (; blank < table->blank_count && table->blank_line[blank] < row->line; blank++) {
            const mxb_row empty = {.line = table->blank_line[blank]};
            MXB_TRY(records->rows > 0 ? mxb_table_drop(table, &empty, 0, columns->name[0], false, error) : MXB_OK);
            records->after_gap[records->rows] = true;
        }
        MXB_TRY(
            mxb_input_tick(&table->source.input, "reading a table", (size_t)(row - table->row), table->rows, error));
        const size_t lacking = first_missing(columns, numeric, row);
        if (lacking < columns->count) {
            MXB_TRY(mxb_table_drop(table, row, columns->column[lacking], columns->name[lacking], lacking >= numeric,
                                   error));
            records->after_gap[records->rows] = true;
            continue;
        }
        for (size_t j = 0; j < numeric; j++) {
            MXB_TRY(mxb_table_number(table, row, columns->column[j], columns->name[j],
                                     &records->values[records->rows * numeric + j], error));
        }
        records->row[records->rows++] = row;
    }
    return records->rows ? MXB_OK : MXB_BAD_AT(mxb_row_place(table, NULL), "no row has all of its values");
}
