/* Matrix Market: coordinate or array; real, integer or pattern; general, symmetric or skew-symmetric. */
#include "table/grid.h"

#include "base/file.h"

#include <math.h>
#include <string.h>

static const char BLANKS[] = " \t,;\xC2\xA0"; /* between the words of the banner; the last is a no-break space */

typedef struct {
    bool array, pattern;
    int mirror; /* entry (j, i) is this times entry (i, j); 0 if general */
} banner;

bool mxb_has_market_banner(const mxb_table *table) {
    char start[16];
    const char *line = table->first_line + strspn(table->first_line, " %");
    mxb_format(start, sizeof start, "%.12s", line);
    return line != table->first_line && mxb_same_folded(start, "MatrixMarket");
}

static bool is_whole(const mxb_row *row, size_t column, double most, double *value) {
    return mxb_cell_parse(mxb_cell(row, column), MXB_DECIMAL_POINT, value) && *value == floor(*value) && *value >= 0 &&
           *value <= most;
}

/* Whether the first row is three whole numbers, of which the first two bound the ids below. */
static bool read_sizes(const mxb_table *table, double sizes[3]) {
    bool fits = table->rows > 1 && table->row->filled == 3;
    for (size_t j = 0; fits && j < 3; j++) {
        fits = is_whole(table->row, j, 1e15, &sizes[j]);
    }
    for (const mxb_row *row = table->row + 1; fits && row < table->row + table->rows; row++) {
        double id = 0;
        fits = row->filled <= 3 && is_whole(row, 0, sizes[0], &id) && is_whole(row, 1, sizes[1], &id);
    }
    return fits;
}

bool mxb_has_size_line(const mxb_table *table) {
    double sizes[3];
    return read_sizes(table, sizes) && sizes[0] > 1 && sizes[0] == sizes[1] && sizes[2] == (double)table->rows - 1;
}

bool mxb_is_market(const mxb_table *table) {
    double sizes[3];
    return mxb_has_market_banner(table) ||
           (mxb_has_extension(table->source.input.name, ".mtx") && read_sizes(table, sizes) && sizes[0] > 1 &&
            (sizes[2] == (double)table->rows - 1 || (sizes[0] == sizes[1] && sizes[2] >= (double)table->rows)));
}

static mxb_status read_banner(const mxb_table *table, banner *kind, mxb_error *error) {
    if (!mxb_has_market_banner(table)) {
        *kind = (banner){.pattern = table->row[table->rows - 1].filled == 2};
        return MXB_OK;
    }
    static const char *const allowed[] = {"matrix", "coordinate|array", "real|double|integer|unsigned-integer|pattern",
                                          "general|symmetric|hermitian|skew-symmetric"};
    static const int mirrors[] = {0, 1, 1, -1};
    int found[MXB_COUNT(allowed)];
    const char *at = table->first_line + strspn(table->first_line, " %");
    for (size_t i = 0; i < MXB_COUNT(allowed); i++) {
        char word[32];
        at += strcspn(at, BLANKS);
        at += strspn(at, BLANKS);
        mxb_format(word, sizeof word, "%.*s", (int)strcspn(at, BLANKS), at);
        found[i] = mxb_word_index(allowed[i], word);
        if (found[i] < 0) {
            return MXB_BAD_AT(((mxb_place){table->source.input.path, 1}),
                              "the Matrix Market header has '%s' where it needs one of %s", word, allowed[i]);
        }
    }
    *kind = (banner){found[1] == 1, found[2] == 4, mirrors[found[3]]};
    return MXB_OK;
}

static mxb_status read_count(const mxb_table *table, const mxb_row *row, size_t column, double least, double most,
                             size_t *count, mxb_error *error) {
    double value = 0;
    MXB_TRY(mxb_table_number(table, row, column, NULL, &value, error));
    if (value != floor(value) || value < least || value > most) {
        return MXB_BAD_AT(mxb_row_place(table, row),
                          "'%s' in column %zu must be a whole number from %.0f to %.0f; "
                          "Matrix Market counts from 1",
                          mxb_cell(row, column), column + 1, least, most);
    }
    *count = (size_t)value;
    return MXB_OK;
}

static mxb_status read_entries(mxb_arena *arena, mxb_table *table, banner kind, mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_matrix *matrix = &grid->matrix;
    mxb_entries entries;
    MXB_TRY(mxb_entries_new(&scratch, table, (kind.mirror ? 2 : 1) * (table->rows - 1), &entries, error));
    const size_t width = kind.array ? 1 : 3 - (size_t)kind.pattern;
    mxb_table_learn_decimal(table, 1, width - 1);
    size_t i = kind.mirror < 0; /* an array runs down its columns, from the diagonal if it is mirrored */
    size_t j = 0;
    for (const mxb_row *row = table->row + 1; row < table->row + table->rows; row++) {
        double value = 1;
        MXB_TRY(
            mxb_input_tick(&table->source.input, "reading a matrix", (size_t)(row - table->row), table->rows, error));
        MXB_TRY(mxb_table_check_width(table, row, width, error));
        if (!kind.array) {
            MXB_TRY(read_count(table, row, 0, 1, (double)matrix->rows, &i, error));
            MXB_TRY(read_count(table, row, 1, 1, (double)matrix->columns, &j, error));
            i--;
            j--;
        }
        if (!kind.pattern) {
            MXB_TRY(mxb_table_number(table, row, width - 1, NULL, &value, error));
        }
        mxb_entries_add(&entries, row, i, j, value);
        if (kind.mirror && i != j) {
            mxb_entries_add(&entries, row, j, i, kind.mirror * value);
        }
        if (kind.array && ++i == matrix->rows) {
            j++;
            i = kind.mirror ? j + (kind.mirror < 0) : 0;
        }
    }
    for (size_t k = entries.count; k-- > 0;) {
        grid->line[entries.entry[k].row] = entries.line[k];
    }
    return mxb_entries_collect(arena, &entries, matrix->rows, (mxb_repeats)table->source.options.repeated,
                               &grid->sparse, error);
}

mxb_status mxb_market_read(mxb_arena *arena, mxb_table *table, mxb_grid *grid, mxb_error *error) {
    banner kind;
    MXB_TRY(read_banner(table, &kind, error));
    if (table->separator == '\0' || (kind.array && table->separator == ',' && table->row->filled == 1)) {
        mxb_source source = table->source;
        source.options.separator = MXB_SEPARATOR_SPACE;
        MXB_TRY(mxb_table_read(arena, &source, table, error)); /* most lines of an array hold one number */
    }
    const mxb_row *sizes = table->row;
    const mxb_place place = mxb_row_place(table, sizes);
    size_t rows = 0;
    size_t columns = 0;
    MXB_TRY(mxb_table_check_width(table, sizes, kind.array ? 2 : 3, error));
    MXB_TRY(read_count(table, sizes, 0, 1, 1e15, &rows, error));
    MXB_TRY(read_count(table, sizes, 1, 1, 1e15, &columns, error));
    if ((kind.mirror && rows != columns) || (kind.array && kind.pattern)) {
        return MXB_BAD_AT(place, "the header is impossible: a symmetric matrix is square, and an array has values");
    }
    size_t entries = !kind.mirror ? rows * columns : kind.mirror > 0 ? rows * (rows + 1) / 2 : rows * (rows - 1) / 2;
    if (!kind.array) {
        MXB_TRY(read_count(table, sizes, 2, 0, 1e15, &entries, error));
    }
    MXB_TRY(mxb_grid_new_sparse(arena, place, rows, columns, grid, error));
    if (entries != table->rows - 1) {
        return MXB_BAD_AT(place, "this line promises %zu entries, and %zu follow; is the file cut short?", entries,
                          table->rows - 1);
    }
    MXB_TRY(read_entries(arena, table, kind, grid, error));
    for (size_t i = 0; i < rows; i++) {
        grid->line[i] = grid->line[i] ? grid->line[i] : sizes->line;
    }
    return mxb_serial_names(arena, grid->matrix.rows, 1, &grid->labels, error); /* as the file numbers them */
}
