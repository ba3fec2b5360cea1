/* What kind of chain a bare file holds. */
#include "study/study.h"

#include "table/grid.h"

#include <math.h>

static bool rows_sum_to_one(const mxb_matrix *matrix) {
    for (size_t i = 0; i < matrix->rows; i++) {
        double sum = 0;
        for (size_t j = 0; j < matrix->columns; j++) {
            sum += matrix->values[i * matrix->columns + j];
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
            type = rows_sum_to_one(&grid.matrix) ? "matrix" : "graph";
        } else if (status != MXB_OK && (width == 1 || table.rows == 1)) {
            type = "sequence";
        } else {
            type = looks_like_edges(&table, status == MXB_OK) ? "graph" : "matrix";
        }
    }
    return mxb_node_set_text(arena, section, "type", type, error);
}
