#include "table/table.h"

#include "table/array.h"
#include "table/decode.h"
#include "table/foreign.h"

#include <string.h>

#define OPTION(field, key, words)                                                                                      \
    .name = (key), .kind = MXB_CHOICE, .offset = offsetof(mxb_table_options, field), .choices = (words)

const mxb_param mxb_table_params[] = {
    {OPTION(separator, "separator", "auto|comma|semicolon|tab|space|pipe|none"), .help = "what parts the cells"},
    {OPTION(decimal, "decimal", "auto|point|comma"), .help = "the decimal mark"},
    {OPTION(header, "header", "auto|true|false"), .help = "whether the first row holds names"},
    {OPTION(comments, "comments", "auto|true|false"), .help = "whether rows that start with # or % are comments"},
    {OPTION(missing, "missing", "refuse|drop|keep"), .help = "what to do with rows that lack a value"},
    {OPTION(match_case, "match_case", "auto|true|false"), .help = "whether 'Dry' and 'dry' are different labels"},
    {OPTION(match_numbers, "match_numbers", "auto|true|false"), .help = "whether '2' and '2.0' are one label"},
    {OPTION(repeated, "repeated", "refuse|sum|once"), .help = "what to do with an edge that is given twice"},
    {MXB_PARAM(mxb_table_options, skip, MXB_WHOLE), .most = 1000000000, .help = "how many lines to pass over"},
    {MXB_PARAM(mxb_table_options, encoding, MXB_STRING), .help = "the name of the file's encoding"},
    {0},
};

enum { MOST_PREAMBLE = 4096 };

static const char NO_BREAK_SPACE[] = "\xC2\xA0";
static const char SEPARATORS[] = {'?', ',', ';', '\t', ' ', '|', '\0'};

/* Cells are written one after another into `store`, which is as long as the text. */
typedef struct {
    char separator;
    char *store;
    char **cell;
    size_t cells, lines;
} splitter;

/* The length of the blank or no-break space that starts the text, or 0. */
static size_t leading_blank(const char *text, size_t length) {
    if (length >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0) {
        return 2;
    }
    return length > 0 && (*text == ' ' || *text == '\t');
}

static size_t trailing_blank(const char *text, size_t length) {
    if (length >= 2 && memcmp(text + length - 2, NO_BREAK_SPACE, 2) == 0) {
        return 2;
    }
    return length > 0 && leading_blank(text + length - 1, 1);
}

/* Trims the text, which may already lie at the end of the store. */
static void add_cell(splitter *s, const char *text, size_t length) {
    for (size_t blank = leading_blank(text, length); blank > 0; blank = leading_blank(text, length)) {
        text += blank;
        length -= blank;
    }
    while (trailing_blank(text, length) > 0) {
        length -= trailing_blank(text, length);
    }
    memmove(s->store, text, length);
    s->store[length] = '\0';
    s->cell[s->cells++] = s->store;
    s->store += length + 1;
}

/* As in RFC 4180, a quoted cell may hold separators, line ends and doubled quotes. `at` follows the opening quote.
 * Returns what follows the closing one, or NULL if there is none. */
static char *add_quoted_cell(splitter *s, char *at) {
    size_t length = 0;
    for (; *at; at++) {
        if (*at == '"' && *++at != '"') {
            add_cell(s, s->store, length);
            return at;
        }
        s->store[length++] = *at;
    }
    return NULL;
}

/* Each of these returns the end of the record that starts at `line`, or NULL if its quotes are broken. */

static char *split_on_blanks(splitter *s, char *line) {
    const size_t first = s->cells; /* after two nodes, {...} is one cell */
    for (line += strspn(line, " \t"); *line != '\n'; line += strspn(line, " \t")) {
        const size_t quoted = *line == '"';
        const size_t braced = *line == '{' && s->cells == first + 2 ? strcspn(line, "}\n") : 0;
        const size_t length = braced && line[braced] == '}' && line[braced + 1] == '\n'
                                  ? braced + 1
                                  : strcspn(line + quoted, quoted ? "\"\n" : " \t\n");
        if (quoted && (line[length + 1] != '"' || !strchr(" \t\n", line[length + 2]))) {
            return NULL;
        }
        add_cell(s, line + quoted, length);
        line += length + 2 * quoted;
    }
    return line + 1;
}

static char *split_on_separator(splitter *s, char *at) {
    const char stops[] = {'\n', '"', s->separator, '\0'};
    for (;; at++) {
        at += strspn(at, " ");
        if (*at == '"') {
            at = add_quoted_cell(s, at + 1);
            if (!at) {
                return NULL;
            }
            at += strspn(at, " ");
        } else {
            const size_t length = strcspn(at, stops);
            add_cell(s, at, length);
            at += length;
        }
        if (*at == '\n') {
            return at + 1;
        }
        if (*at != s->separator) {
            return NULL;
        }
    }
}

static size_t count_of(const char *from, const char *to, char wanted) {
    size_t count = 0;
    for (; from < to; from++) {
        count += *from == wanted;
    }
    return count;
}

static mxb_row row_since(const splitter *s, size_t first_cell, size_t line) {
    mxb_row row = {line, s->cells - first_cell, s->cells - first_cell, s->cell + first_cell};
    while (row.filled > 0 && !row.cell[row.filled - 1][0]) {
        row.filled--;
    }
    return row;
}

/* Splits a comment as a row would be. Quotes in it are not followed, so it can never swallow what comes next. */
static mxb_row split_comment(splitter *s, char *line, size_t number) {
    const size_t first = s->cells;
    const char stops[] = {'\n', s->separator, s->separator == ' ' ? '\t' : '\0', '\0'};
    for (bool more = true; more;) {
        const size_t length = strcspn(line, stops);
        if (length > 0 || s->separator != ' ') {
            add_cell(s, line, length);
        }
        more = line[length] != '\n';
        line += length + 1;
    }
    return row_since(s, first, number);
}

static mxb_status read_comment(mxb_table *table, splitter *s, char *line, size_t number, mxb_error *error) {
    char *words = line + mxb_comment_mark(line);
    const mxb_row comment = split_comment(s, words, number);
    if (table->rows == 0) {
        table->commented = comment;
    } else if (table->source.options.comments == MXB_AUTO && !strchr(" \t\n#%-=", *words) &&
               comment.filled == table->row[table->rows - 1].filled && !mxb_starts_with(table->first_line, "%%")) {
        return MXB_BAD_AT(mxb_row_place(table, &comment),
                          "this line could be a comment or a row; set %s.comments to "
                          "true to pass over such lines, or to false to read them",
                          table->source.section);
    }
    return MXB_OK;
}

static mxb_status split_rows(mxb_table *table, splitter *s, char *at, size_t line, mxb_error *error) {
    while (*at) {
        MXB_TRY(mxb_input_tick(&table->source.input, "reading a file", line, s->lines, error));
        char *next = strchr(at, '\n') + 1;
        if (table->source.options.comments != MXB_NO && mxb_comment_mark(at)) {
            MXB_TRY(read_comment(table, s, at, line, error));
        } else {
            const size_t first = s->cells;
            next = s->separator == ' ' ? split_on_blanks(s, at) : split_on_separator(s, at);
            const mxb_row row = row_since(s, first, line);
            if (!next) {
                return MXB_BAD_AT(mxb_row_place(table, &row),
                                  "a quote here is never closed, or stands inside a cell; "
                                  "put the whole cell in quotes and double the quotes within it");
            }
            if (row.filled > 0) {
                table->row[table->rows++] = row;
            } else {
                table->blank_line[table->blank_count++] = line;
            }
        }
        line += count_of(at, next, '\n');
        at = next;
    }
    return MXB_OK;
}

/* A table that a spreadsheet holds to the right of column A starts with empty columns. */
static void drop_empty_margin(mxb_table *table) {
    size_t margin = SIZE_MAX;
    for (size_t i = 0; i < table->rows; i++) {
        size_t empty = 0;
        while (!table->row[i].cell[empty][0]) {
            empty++;
        }
        margin = MXB_MIN(margin, empty);
    }
    for (mxb_row *row = table->row; row < table->row + table->rows; row++) {
        *row = (mxb_row){row->line, row->count - margin, row->filled - margin, row->cell + margin};
    }
}

static mxb_status make_room(mxb_arena *arena, mxb_table *table, splitter *s, const mxb_text *text, mxb_error *error) {
    const char *end = text->data + text->length;
    const size_t lines = s->lines = count_of(text->data, end, '\n');
    size_t cells = lines + count_of(text->data, end, s->separator);
    cells += s->separator == ' ' ? count_of(text->data, end, '\t') : 0;
    MXB_TRY(mxb_require_memory(3.0 * (double)text->length + 16.0 * (double)cells + 48.0 * (double)lines,
                               table->source.input.path, "use a smaller file", error));
    MXB_NEW(s->store, arena, text->length + 1);
    MXB_NEW(s->cell, arena, cells);
    MXB_NEW(table->row, arena, lines);
    MXB_NEW(table->blank_line, arena, lines);
    return MXB_OK;
}

/* What NumPy, R and MATLAB show on the screen, as opposed to what they save. */
static bool is_printed_matrix(const char *text) {
    text += strspn(text, " \t");
    const size_t length = strcspn(text, "\n");
    return mxb_starts_with(text, "[[") || mxb_starts_with(text, "array([") || mxb_starts_with(text, "[,1]") ||
           (*text == '[' && strcspn(text, "]") + 2 >= length && memchr(text, ';', length) && !text[length + 1]);
}

/* Text that was copied from a terminal may carry its colour codes. */
static void drop_colour_codes(mxb_text *text) {
    char *kept = strchr(text->data, '\033');
    if (!kept) {
        return;
    }
    for (const char *at = kept; *at;) {
        const char *end = mxb_starts_with(at, "\033[") ? at + 2 + strspn(at + 2, "0123456789;") : NULL;
        if (end && (*end == 'm' || *end == 'K')) {
            at = end + 1;
        } else {
            *kept++ = *at++;
        }
    }
    *kept = '\0';
    text->length = (size_t)(kept - text->data);
}

static mxb_status keep_top(mxb_arena *arena, mxb_table *table, const char *text, mxb_error *error) {
    const char *end = text;
    while (*end && end < text + MOST_PREAMBLE && (*end == '\n' || mxb_comment_mark(end))) {
        end = strchr(end, '\n') + 1;
    }
    table->first_line = mxb_arena_copy(arena, text, MXB_MIN(strcspn(text, "\n"), 200));
    table->preamble = mxb_arena_copy(arena, text, MXB_MIN((size_t)(end - text), MOST_PREAMBLE));
    return table->first_line && table->preamble ? MXB_OK : MXB_NO_MEMORY();
}

mxb_status mxb_table_read(mxb_arena *arena, const mxb_source *source, mxb_table *table, mxb_error *error) {
    *table = (mxb_table){.source = *source, .decimal = (mxb_decimal)source->options.decimal};
    if (mxb_is_array(&source->input)) {
        return mxb_table_of_array(arena, table, error);
    }
    MXB_TEXT(text);
    MXB_TRY(mxb_decode_text(source->input.path, source->input.bytes, source->input.length, source->options.encoding,
                            source->section, &text, error));
    drop_colour_codes(&text);
    char *at = text.data;
    size_t line = 1;
    for (; *at && (line <= source->options.skip || *at == '\n'); line++) {
        at = strchr(at, '\n') + 1;
    }
    MXB_TRY(keep_top(arena, table, at, error));
    if (source->options.separator == MXB_AUTO && is_printed_matrix(at)) {
        return MXB_BAD_AT(((mxb_place){source->input.path, line}),
                          "this is a matrix in brackets, as a program prints it; "
                          "save it with numpy.savetxt, write.csv or writematrix, or remove the brackets");
    }
    MXB_TRY(mxb_require_plain_table(source->input.path, at, error));
    if (mxb_starts_with(at, "sep=") && at[4] != '\n' && at[4] != '"' && at[5] == '\n') { /* a hint for Excel */
        table->separator = at[4];
        at += 6;
        line++;
    } else {
        table->separator = mxb_guess_separator(at);
    }
    if (source->options.separator != MXB_AUTO) {
        table->separator = SEPARATORS[source->options.separator];
    }
    splitter s = {.separator = table->separator};
    MXB_TRY(make_room(arena, table, &s, &text, error));
    MXB_TRY(split_rows(table, &s, at, line, error));
    if (table->rows == 0) {
        return MXB_BAD_AT(mxb_row_place(table, NULL), "the file has no rows of data");
    }
    drop_empty_margin(table);
    return MXB_OK;
}

mxb_status mxb_table_check_width(const mxb_table *table, const mxb_row *row, size_t width, mxb_error *error) {
    if (row->count >= width && row->filled <= width) {
        return MXB_OK;
    }
    const char *section = table->source.section;
    return MXB_BAD_AT(mxb_row_place(table, row),
                      "this row, which starts with '%.40s', has %zu cell%s where %zu %s "
                      "expected; mend it, start it with '# ' if it is a note, or set %s.separator if cells were split "
                      "wrongly",
                      row->cell[0], row->filled, row->filled == 1 ? "" : "s", width, width == 1 ? "is" : "are",
                      section);
}
