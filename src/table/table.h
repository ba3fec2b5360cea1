/* The one reader under every file of numbers or labels: from bytes to rows of trimmed cells. */
#ifndef MXB_TABLE_TABLE_H
#define MXB_TABLE_TABLE_H

#include "base/params.h"
#include "table/inputs.h"

typedef enum { MXB_AUTO, MXB_YES, MXB_NO } mxb_maybe;
typedef enum { MXB_DECIMAL_UNKNOWN, MXB_DECIMAL_POINT, MXB_DECIMAL_COMMA } mxb_decimal;
enum { MXB_SEPARATOR_SPACE = 4 }; /* among the choices of the key `separator` */
typedef enum { MXB_REPEATS_REFUSED, MXB_REPEATS_SUMMED, MXB_REPEATS_ONCE } mxb_repeats;
typedef enum { MXB_MISSING_REFUSED, MXB_MISSING_DROPPED, MXB_MISSING_KEPT } mxb_missing;

/* Keys that settle how a file is read. Zero is always "work it out, or refuse". */
typedef struct {
    int separator, decimal, header, comments, missing, match_case, match_numbers, repeated;
    uint64_t skip;
    const char *encoding;
} mxb_table_options;

extern const mxb_param mxb_table_params[];

typedef struct {
    mxb_input input;
    const char *section; /* where the keys above belong, for advice */
    mxb_table_options options;
} mxb_source;

typedef struct {
    size_t line;
    size_t count;  /* cells */
    size_t filled; /* up to the last cell that is not empty; at least 1 */
    char **cell;
    const double *numbers; /* in a table that was an array: the cells' values, or NaN; else NULL */
} mxb_row;

typedef struct {
    mxb_source source;
    const char *first_line;
    const char *preamble; /* the comments at the top, as they were written */
    char separator;       /* ' ' for any run of blanks, and '\0' for one column */
    mxb_decimal decimal;
    size_t rows;
    mxb_row *row;      /* without comments and blank rows */
    mxb_row commented; /* the last comment above the first row, where numpy.savetxt puts a header; count may be 0 */
    size_t *blank_line, blank_count;
} mxb_table;

/* The table has at least one row. */
mxb_status mxb_table_read(mxb_arena *arena, const mxb_source *source, mxb_table *table, mxb_error *error);

static inline const char *mxb_cell(const mxb_row *row, size_t column) {
    return column < row->count ? row->cell[column] : "";
}

static inline mxb_place mxb_row_place(const mxb_table *table, const mxb_row *row) {
    return (mxb_place){table->source.input.path, row ? row->line : 0};
}

/* Refuses a row that does not have `width` cells. */
mxb_status mxb_table_check_width(const mxb_table *table, const mxb_row *row, size_t width, mxb_error *error);

/* ---- array_table.c ---- */

/* For a table that has its source. */
mxb_status mxb_table_of_array(mxb_arena *arena, mxb_table *table, mxb_error *error);
/* Comes before the cells of a column are read as labels. */
mxb_status mxb_table_spell(mxb_arena *arena, const mxb_table *table, size_t column, mxb_error *error);

/* ---- separator.c ---- */

/* 0 if the line is data, else the length of its comment mark. */
size_t mxb_comment_mark(const char *line);
/* `text` is whole lines. */
char mxb_guess_separator(const char *text);

/* ---- number.c ---- */

bool mxb_cell_is_missing(const char *cell); /* empty, NA and the like, or not finite */
/* The same for a cell that names a state or a subject, where "Nan" is a name, and on request "NA" too. */
bool mxb_label_is_missing(const mxb_table *table, const char *cell);
bool mxb_cell_is_number(const char *cell); /* with either decimal mark */
bool mxb_cell_parse(const char *cell, mxb_decimal decimal, double *value);
/* Learns the decimal mark from a column, from row `first` on. Call it for each column before reading any. */
void mxb_table_learn_decimal(mxb_table *table, size_t first, size_t column);
/* `name` is the column's, or NULL. */
mxb_status mxb_table_number(const mxb_table *table, const mxb_row *row, size_t column, const char *name, double *value,
                            mxb_error *error);
/* Refuses a row for its missing cell, or lets the caller drop it if the options say so. */
mxb_status mxb_table_drop(const mxb_table *table, const mxb_row *row, size_t column, const char *name, bool is_label,
                          mxb_error *error);

#endif
