/* An array as a matrix. */
#include "table/grid.h"

#include <math.h>
#include <string.h>

static mxb_status require_finite(const mxb_input *input, const mxb_array_input *array, mxb_error *error) {
    for (size_t k = 0; k < array->count; k++) {
        if (!isfinite(array->value[k])) {
            const size_t row = mxb_array_is_sparse(array) ? array->place[2 * k] : k / array->columns;
            const size_t column = mxb_array_is_sparse(array) ? array->place[2 * k + 1] : k % array->columns;
            return MXB_BAD_AT(((mxb_place){input->path, row + 1}),
                              "entry %zu of row %zu is missing or not finite (%g); fill it in", column + 1, row + 1,
                              array->value[k]);
        }
    }
    return MXB_OK;
}

/* state[i] is where row i goes. */
static mxb_status name_rows(mxb_arena *arena, const mxb_input *input, const mxb_array_input *array, uint32_t *state,
                            mxb_grid *grid, mxb_error *error) {
    for (size_t i = 0; i < array->rows; i++) {
        state[i] = (uint32_t)i;
        grid->line[i] = i + 1;
    }
    if (array->texts == 0) {
        return MXB_OK;
    }
    mxb_labels labels;
    MXB_TRY(mxb_labels_from(arena, array->text, array->rows, &labels, error));
    for (size_t i = 0; labels.count < array->rows && i < array->rows; i++) {
        if (mxb_labels_find(&labels, array->text[i]) != i) {
            return MXB_BAD_AT(((mxb_place){input->path, i + 1}),
                              "the label '%.60s' is there twice; give each row or node its own", array->text[i]);
        }
    }
    MXB_TRY(mxb_array_is_sparse(array) ? mxb_labels_sort(&labels, state, error) : MXB_OK);
    grid->labels = labels.name;
    return MXB_OK;
}

static mxb_status collect(mxb_arena *arena, const mxb_input *input, const mxb_array_input *array, const uint32_t *state,
                          mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_table origin = {.source = {*input, "chain"}};
    const bool both_ways = array->kind == MXB_UNDIRECTED_GRAPH;
    mxb_entries entries;
    MXB_TRY(mxb_entries_new(&scratch, &origin, (both_ways ? 2 : 1) * array->count, &entries, error));
    for (size_t k = 0; k < array->count; k++) {
        const size_t row = state[array->place[2 * k]];
        const size_t column = array->texts ? state[array->place[2 * k + 1]] : array->place[2 * k + 1];
        mxb_entries_add(&entries, &(mxb_row){0}, row, column, array->value[k]);
        if (both_ways && row != column) {
            mxb_entries_add(&entries, &(mxb_row){0}, column, row, array->value[k]);
        }
    }
    grid->direction = both_ways                           ? MXB_UNDIRECTED
                      : array->kind == MXB_DIRECTED_GRAPH ? MXB_DIRECTED_BY_PROGRAM
                                                          : MXB_DIRECTION_UNSAID;
    return mxb_entries_collect(arena, &entries, array->rows, MXB_REPEATS_SUMMED, &grid->sparse, error);
}

mxb_status mxb_grid_of_array(mxb_arena *arena, const mxb_input *input, mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_place place = {input->path, 0};
    mxb_array_input array;
    MXB_TRY(mxb_array_unpack(&scratch, input, &array, error));
    if (array.kind == MXB_TABLE_ARRAY) {
        return MXB_BAD_AT(place, "this is a table, and a matrix is needed here");
    }
    MXB_TRY(require_finite(input, &array, error));
    const bool sparse = mxb_array_is_sparse(&array);
    MXB_TRY((sparse ? mxb_grid_new_sparse : mxb_grid_new)(arena, place, array.rows, array.columns, grid, error));
    MXB_ARRAY(uint32_t, state, &scratch, array.rows);
    MXB_TRY(name_rows(arena, input, &array, state, grid, error));
    if (sparse) {
        return collect(arena, input, &array, state, grid, error);
    }
    memcpy(grid->matrix.values, array.value, array.count * sizeof *array.value);
    return MXB_OK;
}
