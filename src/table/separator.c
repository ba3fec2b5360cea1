/* Works out what parts the cells, from the first few hundred records. */
#include "table/table.h"

#include <string.h>

enum { SAMPLE = 200, CANDIDATES = 4, TAB = 0, COMMA = 3 };

/* In order of precedence: a file with semicolons may have decimal commas as well. */
static const char MARKS[CANDIDATES + 1] = "\t;|,";

size_t mxb_comment_mark(const char *line) {
    static const char *const errors[] = {"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
    const size_t indent = strspn(line, " \t");
    line += indent;
    if (*line != '#' && *line != '%') {
        if (mxb_starts_with(line, "```")) {
            return indent + 3; /* a fence, copied from Markdown */
        }
        return mxb_starts_with(line, "//") ? indent + 2 : 0;
    }
    for (size_t i = 0; i < MXB_COUNT(errors); i++) {
        if (mxb_starts_with(line, errors[i])) {
            return 0; /* a spreadsheet's missing value, which must not vanish */
        }
    }
    return indent + 1;
}

typedef struct {
    size_t marks[CANDIDATES];
    size_t words;
    bool all_numbers; /* every word is a number, or has no comma or digit in it */
    bool inner_space; /* some blank that is no tab stands between two digits */
} record;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static void judge_word(record *r, const char *word, size_t length) {
    char copy[64];
    mxb_format(copy, sizeof copy, "%.*s", (int)MXB_MIN(length, sizeof copy - 1), word);
    r->words++;
    if (r->all_numbers && strchr(copy, ',')) {
        r->all_numbers = mxb_cell_is_number(copy) && copy[0] != ',' && is_digit(copy[strlen(copy) - 1]);
    }
}

/* Returns the start of the next record. */
static const char *scan_record(const char *line, record *r) {
    *r = (record){.all_numbers = true};
    const char *at = line + strspn(line, " \t");
    while (*at != '\n') {
        const char *word = at;
        for (; !strchr(" \t\n", *at); at++) {
            const bool opens = *at == '"' && (at == word || strchr(",;|\"", at[-1]));
            const char *close = opens ? strchr(at + 1, '"') : NULL;
            if (*at == '{' && at == word && r->words == 2 && at[strcspn(at, "}\n")] == '}') {
                close = strchr(at, '}'); /* an edge's attributes, from networkx */
            }
            const char *mark = strchr(MARKS, *at);
            if (close) {
                at = close;
            } else if (mark) {
                r->marks[mark - MARKS]++;
            }
        }
        judge_word(r, word, (size_t)(at - word));
        const char *next = at + strspn(at, " \t");
        const bool tabbed = memchr(at, '\t', (size_t)(next - at)) != NULL;
        const bool padding = *next == '\n' || strchr(",;|", at[-1]) || strchr(",;|", *next);
        r->marks[TAB] += tabbed && !padding;
        r->inner_space |= !tabbed && is_digit(at[-1]) && (is_digit(*next) || *next == '-');
        at = next;
    }
    return at + 1;
}

/* How many records share the commonest count of a mark. */
static size_t steadiness(const record *records, size_t count, size_t candidate) {
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = i; records[i].marks[candidate] && j < count; j++) {
            same += records[j].marks[candidate] == records[i].marks[candidate];
        }
        best = MXB_MAX(best, same);
    }
    return best;
}

/* "0,9 0,1" and "1 2<tab>3" are numbers with blanks between them. A timestamp or "1 234,5" is not. */
static bool blanks_part_numbers(const char *line, const record *r) {
    const size_t length = strcspn(line, "\n");
    if (!r->all_numbers || !r->inner_space || memchr(line, ':', length)) {
        return false;
    }
    for (const char *at = line; at + 1 < line + length; at++) {
        if (is_digit(at[0]) && at[1] == ' ' && is_digit(at[2]) && strspn(at + 2, "0123456789") != 3) {
            return true;
        }
    }
    return r->marks[TAB] == 0;
}

char mxb_guess_separator(const char *text) {
    record records[SAMPLE];
    const char *last = text;
    size_t count = 0;
    while (*text && count < SAMPLE) {
        if (mxb_comment_mark(text) || text[strspn(text, " \t")] == '\n') {
            text = strchr(text, '\n') + 1;
        } else {
            last = text;
            text = scan_record(text, &records[count++]);
        }
    }
    if (count == 0) {
        return '\0';
    }
    const record *bottom = &records[count - 1];
    size_t best = CANDIDATES;
    size_t best_score = 0;
    for (size_t candidate = 0; candidate < CANDIDATES; candidate++) {
        const size_t score = steadiness(records, count, candidate);
        const bool under_titles = score >= 2 && count - score <= 6 && bottom->marks[candidate];
        if ((2 * score > count || under_titles) && score > best_score) {
            best = candidate;
            best_score = score;
        }
    }
    if (best < CANDIDATES) {
        return (char)((best == TAB || best == COMMA) && blanks_part_numbers(last, bottom) ? ' ' : MARKS[best]);
    }
    size_t wordy = 0;
    for (size_t i = 0; i < count; i++) {
        wordy += records[i].words > 1;
    }
    return (char)(10 * wordy >= 9 * count || (count - wordy <= 2 && 2 * wordy >= count && bottom->words > 1) ? ' ' : 0);
}
