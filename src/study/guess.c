/* What kind of chain a bare file holds. */
#include "study/study.h"

#include "table/edges.h"
#include "table/series.h"

#include <math.h>
#include <string.h>

static bool rows_sum_to_one(size_t n, const mxb_sparse *matrix) {
    for (size_t i = 0; i < n; i++) {
        if (fabs(mxb_sparse_row_sum(matrix, i) - 1) > 0.05) {
            return false;
        }
    }
    return true;
}

static const char *type_from_keys(const mxb_node *section) {
    static const char *const signs[][2] = {{"column", "sequence"}, {"normalize", "matrix"}, {"by", "matrix"},
                                           {"walk", "graph"},      {"directed", "graph"},   {"weight", "graph"},
                                           {"format", "graph"},    {"bipartite", "graph"},  {"group", "sequence"},
                                           {"component", "graph"}};
    for (size_t i = 0; i < MXB_COUNT(signs); i++) {
        if (mxb_node_get(section, signs[i][0])) {
            return signs[i][1];
        }
    }
    return NULL;
}

static bool is_fractional(const char *cell, char separator) {
    const mxb_decimal usual = separator == ';' ? MXB_DECIMAL_COMMA : MXB_DECIMAL_POINT; /* so 1,001 is whole */
    const mxb_decimal other = separator == ';' ? MXB_DECIMAL_POINT : MXB_DECIMAL_COMMA;
    double value = 0;
    return (mxb_cell_parse(cell, usual, &value) || mxb_cell_parse(cell, other, &value)) && value != floor(value);
}

/* An edge list has a few columns and whole-number or named nodes. A faulty matrix stays a matrix, so that the fault
 * is named and not read as edges. */
static bool looks_like_edges(const mxb_table *table) {
    const mxb_row *last = &table->row[table->rows - 1];
    const bool nearly_square = table->rows <= last->count + 1;
    for (const mxb_row *row = nearly_square ? table->row : last; row <= last; row++) {
        if (is_fractional(mxb_cell(row, 1), table->separator)) {
            return false;
        }
    }
    return last->filled <= 4 && !mxb_cross_table_header(table);
}

/* Zeros and ones, with no loops. */
static bool is_adjacency(size_t n, const mxb_sparse *matrix) {
    for (size_t i = 0; i < n; i++) {
        for (size_t m = matrix->start[i]; m < matrix->start[i + 1]; m++) {
            if (matrix->chance[m] != 1 || matrix->to[m] == i) {
                return false;
            }
        }
    }
    return !rows_sum_to_one(n, matrix);
}

/* Under a header, a first column that counts the rows or holds dates is time, and no node. */
static bool looks_like_series(const mxb_table *table) {
    bool timed = table->rows > 4 && !mxb_cell_is_number(table->row[0].cell[0]) && table->row[1].filled == 2;
    for (size_t i = 1; timed && i < table->rows; i++) {
        const char *cell = table->row[i].cell[0];
        timed = (mxb_cell_is_number(cell) && mxb_is_serial(cell, i - 1, table->row[1].cell[0])) ||
                (strspn(cell, "0123456789") == 4 && cell[4] == '-');
    }
    return timed;
}

/* For a table that is no square matrix. */
static const char *type_of_list(const mxb_table *table) {
    const bool one_line = table->rows == 1 || (table->rows == 2 && table->row->filled == 1 && table->row[1].filled > 4);
    if (mxb_names_edges(table)) {
        return "graph";
    }
    if (table->row[table->rows - 1].filled == 1 || one_line || looks_like_series(table) || mxb_names_series(table)) {
        return "sequence";
    }
    return looks_like_edges(table) ? "graph" : "matrix";
}

static mxb_status guess_from_table(mxb_arena *arena, mxb_table *table, mxb_node *section, const char **type,
                                   mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_grid grid;
    const mxb_status status = mxb_grid_read(&scratch, table, MXB_SPARSE_SQUARE, &grid, error);
    if (status == MXB_SYSTEM || (status != MXB_OK && mxb_is_market(table))) {
        return status;
    }
    const size_t width = table->row[table->rows - 1].filled;
    if (mxb_is_market(table)) {
        const size_t n = grid.matrix.rows;
        mxb_sparse columns;
        MXB_TRY(mxb_sparse_transpose(&scratch, n, &grid.sparse, &columns, error));
        *type = rows_sum_to_one(n, &grid.sparse) || rows_sum_to_one(n, &columns) ? "matrix" : "graph";
    } else if (mxb_declares_edges(table) && (status != MXB_OK || width <= 3 || mxb_konect_header(table).format)) {
        *type = "graph";
    } else if (status != MXB_OK) {
        *type = type_of_list(table);
    } else if (is_adjacency(grid.matrix.rows, &grid.sparse) && width > 2) {
        *type = "graph";
        return mxb_node_set_text(arena, section, "format", "matrix", error);
    } else {
        const bool listed = mxb_names_edges(table) && width <= 3 && grid.matrix.rows == width;
        *type = listed && !rows_sum_to_one(width, &grid.sparse) ? "graph" : "matrix";
    }
    return MXB_OK;
}

static mxb_status guess_from_array(const mxb_input *input, const char **type, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_array_input array;
    MXB_TRY(mxb_array_unpack(&scratch, input, &array, error));
    const size_t n = array.rows;
    *type = array.columns == 1 && (n > 1 || array.kind == MXB_TABLE_ARRAY) ? "sequence"
            : array.columns <= 3 || array.kind != MXB_DENSE_ARRAY          ? "graph"
                                                                           : "matrix";
    if (array.kind > MXB_SPARSE_ARRAY || array.columns != n) {
        return MXB_OK;
    }
    mxb_grid grid;
    mxb_sparse columns;
    MXB_TRY(mxb_grid_of_array(&scratch, input, &grid, error));
    MXB_TRY(mxb_grid_convert(&scratch, (mxb_place){input->path, 0}, true, &grid, error));
    MXB_TRY(mxb_sparse_transpose(&scratch, n, &grid.sparse, &columns, error));
    const bool stochastic = rows_sum_to_one(n, &grid.sparse) || rows_sum_to_one(n, &columns);
    *type = !stochastic && (array.kind == MXB_SPARSE_ARRAY || is_adjacency(n, &grid.sparse)) ? "graph" : "matrix";
    return MXB_OK;
}

mxb_status mxb_guess_chain_type(mxb_arena *arena, mxb_inputs *inputs, mxb_node *section, mxb_error *error) {
    if (mxb_node_get(section, "type") || !mxb_node_get(section, "file")) {
        return MXB_OK;
    }
    const char *type = type_from_keys(section);
    if (!type) {
        MXB_SCRATCH(scratch);
        mxb_source source = {.section = "chain"};
        for (const mxb_param *param = mxb_table_params; param->name; param++) {
            mxb_node *value = mxb_node_get(section, param->name);
            MXB_TRY(value ? mxb_bind_value(param, value, param->name, &source.options, error) : MXB_OK);
        }
        mxb_table table;
        MXB_TRY(mxb_inputs_get(inputs, mxb_node_get(section, "file"), &source.input, error));
        const bool is_array = mxb_is_array(&source.input);
        MXB_TRY(is_array ? guess_from_array(&source.input, &type, error)
                         : mxb_table_read(&scratch, &source, &table, error));
        MXB_TRY(is_array ? MXB_OK : guess_from_table(arena, &table, section, &type, error));
    }
    return mxb_node_set_text(arena, section, "type", type, error);
}
