/* Chooses the reader of a matrix: rows in the study, a dense file, or Matrix Market. */
#include "table/grid.h"

static mxb_status check_shape(const mxb_grid *grid, mxb_grid_shape shape, mxb_place place, mxb_error *error) {
    const size_t expected = shape.fixed + shape.per_column * grid->matrix.columns;
    if (grid->matrix.rows != expected) {
        return MXB_BAD_AT(place, "the matrix has %zu rows of %zu numbers, where %zu rows are needed", grid->matrix.rows,
                          grid->matrix.columns, expected);
    }
    return MXB_OK;
}

mxb_status mxb_grid_read(mxb_arena *arena, mxb_table *table, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error) {
    if (mxb_is_market(table)) {
        MXB_TRY(mxb_market_read(arena, table, grid, error));
        MXB_TRY(check_shape(grid, shape, mxb_row_place(table, table->row), error));
    } else {
        const mxb_status status = mxb_dense_read(arena, table, shape, grid, error);
        MXB_TRY(shape.fixed == 0 && shape.per_column == 1 ? mxb_explain_layout(table, status, error) : status);
    }
    return mxb_grid_convert(arena, mxb_row_place(table, table->row), shape.sparse, grid, error);
}

static mxb_status read_input(mxb_arena *arena, const mxb_source *source, mxb_grid_shape shape, mxb_grid *grid,
                             mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_table table;
    if (mxb_is_array(&source->input)) {
        const mxb_place place = {source->input.path, 0};
        MXB_TRY(mxb_grid_of_array(arena, &source->input, grid, error));
        MXB_TRY(check_shape(grid, shape, place, error));
        return mxb_grid_convert(arena, place, shape.sparse, grid, error);
    }
    MXB_TRY(mxb_table_read(&scratch, source, &table, error));
    return mxb_grid_read(arena, &table, shape, grid, error);
}

mxb_status mxb_grid_load(mxb_arena *arena, mxb_inputs *inputs, const mxb_node *inline_rows, const mxb_node *file,
                         mxb_source source, const char *label, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error) {
    if (inline_rows && file) {
        return MXB_BAD_AT(file->place, "%s and %s.file are both given; keep one", label, source.section);
    }
    file = inline_rows && inline_rows->count == 1 ? mxb_node_get(inline_rows, "file") : file;
    if (file) {
        MXB_TRY(mxb_inputs_get(inputs, file, &source.input, error));
        MXB_TRY(read_input(arena, &source, shape, grid, error));
        grid->input = source.input;
        return MXB_OK;
    }
    if (!inline_rows) {
        return MXB_BAD_AT((mxb_place){0}, "%s is missing; give the rows, or name a %s.file", label, source.section);
    }
    *grid = (mxb_grid){.path = inline_rows->place.file};
    MXB_TRY(mxb_node_matrix(arena, inline_rows, label, &grid->matrix, error));
    MXB_NEW(grid->line, arena, inline_rows->count);
    for (size_t i = 0; i < inline_rows->count; i++) {
        grid->line[i] = inline_rows->items[i]->place.line;
    }
    MXB_TRY(check_shape(grid, shape, inline_rows->place, error));
    return mxb_grid_convert(arena, inline_rows->place, shape.sparse, grid, error);
}
