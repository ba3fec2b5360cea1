/* What kind of chain a bare file holds. */
#include "study/study.h"

#include "table/grid.h"
#include "table/labels.h"

#include <math.h>
#include <string.h>

static bool sums_to_one(const mxb_matrix *matrix, bool by_column) {
    for (size_t i = 0; i < matrix->rows; i++) {
        double sum = 0;
        for (size_t j = 0; j < matrix->columns; j++) {
            sum += matrix->values[by_column ? j * matrix->columns + i : i * matrix->columns + j];
        }
        if (fabs(sum - 1) > 0.05) {
            return false;
        }
    }
    return true;
}

static const char *type_from_keys(const mxb_node *section) {
    static const char *const signs[][2] = {{"column", "sequence"}, {"normalize", "matrix"}, {"by", "matrix"},
                                           {"walk", "graph"},      {"directed", "graph"},   {"weight", "graph"},
                                           {"format", "graph"}};
    for (size_t i = 0; i < MXB_COUNT(signs); i++) {
        if (mxb_node_get(section, signs[i][0])) {
            return signs[i][1];
        }
    }
    return NULL;
}

/* An edge list has a few columns and whole-number or named nodes. A faulty matrix stays a matrix, so that the fault
 * is named and not read as edges. */
static bool looks_like_edges(const mxb_table *table, bool square) {
    const mxb_row *last = &table->row[table->rows - 1];
    double node = 0;
    const bool fractional = (mxb_cell_parse(mxb_cell(last, 1), MXB_DECIMAL_POINT, &node) ||
                             mxb_cell_parse(mxb_cell(last, 1), MXB_DECIMAL_COMMA, &node)) &&
                            node != floor(node);
    return !square && !fractional && last->filled <= 4;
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
        mxb_grid grid;
        MXB_TRY(mxb_inputs_get(inputs, mxb_node_get(section, "file"), &source.input, error));
        MXB_TRY(mxb_table_read(&scratch, &source, &table, error));
        const mxb_status status = mxb_grid_read(&scratch, &table, MXB_SQUARE, &grid, error);
        const size_t width = table.row[table.rows - 1].filled;
        if (status == MXB_SYSTEM || (status != MXB_OK && mxb_is_market(&table))) {
            return status;
        }
        if (mxb_is_market(&table)) {
            type = sums_to_one(&grid.matrix, false) || sums_to_one(&grid.matrix, true) ? "matrix" : "graph";
        } else if (mxb_names_edges(&table) && (status != MXB_OK || (width <= 3 && grid.matrix.rows == width &&
                                                                    !sums_to_one(&grid.matrix, false)))) {
            type = "graph";
        } else if (status != MXB_OK && (width == 1 || table.rows == 1 || looks_like_series(&table))) {
            type = "sequence";
        } else {
            type = looks_like_edges(&table, status == MXB_OK) ? "graph" : "matrix";
        }
    }
    return mxb_node_set_text(arena, section, "type", type, error);
}
