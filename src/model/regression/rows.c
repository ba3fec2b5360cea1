#include "model/regression/rows.h"

#include <string.h>

/* row_of[state], from the labels in one column. With `error` NULL it only tells whether they are the chain's. */
static bool match_column(const mxb_data *data, const mxb_labels *states, size_t column, size_t *row_of,
                         mxb_error *error) {
    const mxb_records *records = &data->table->records;
    memset(row_of, 0xFF, states->count * sizeof *row_of);
    for (size_t row = 0; row < records->rows; row++) {
        const mxb_place place = mxb_row_place(&data->table->columns.table, records->row[row]);
        const char *name = mxb_cell(records->row[row], column);
        mxb_labels_expect(states, &data->table->columns.table,
                          (size_t)(records->row[row] - data->table->columns.table.row), column);
        const size_t state = mxb_labels_find(states, name);
        if (state == SIZE_MAX && error) {
            mxb_set_error(error, MXB_BAD_INPUT, place,
                          "the chain has no state '%.60s'; the nearest is '%.60s'. Give "
                          "one row for each state, and no others",
                          name, mxb_labels_nearest(states->name, states->count, name));
        } else if (state != SIZE_MAX && row_of[state] != SIZE_MAX && error) {
            mxb_set_error(error, MXB_BAD_INPUT, place, "the state '%.60s' has a row already, on line %zu; keep one",
                          name, records->row[row_of[state]]->line);
        }
        if (state == SIZE_MAX || row_of[state] != SIZE_MAX) {
            return false;
        }
        row_of[state] = row;
    }
    return true;
}

/* An unused column that lists the states in another order; or SIZE_MAX. */
static size_t find_hidden_order(const mxb_data *data, const mxb_labels *states, size_t *row_of) {
    const mxb_columns *columns = &data->table->columns;
    for (size_t column = 0; column < data->table->records.row[0]->filled; column++) {
        bool used = false;
        for (size_t i = 0; i < columns->count; i++) {
            used = used || columns->column[i] == column;
        }
        const bool matches = !used && match_column(data, states, column, row_of, NULL);
        for (size_t state = 0; matches && state < states->count; state++) {
            if (row_of[state] != state) {
                return column;
            }
        }
    }
    return SIZE_MAX;
}

/* Rows are taken in order by default. A column that lists the states in another order makes that doubtful. */
static mxb_status refuse_hidden_order(const mxb_data *data, const mxb_labels *states, size_t *row_of,
                                      mxb_error *error) {
    const size_t column = find_hidden_order(data, states, row_of);
    return column == SIZE_MAX ? MXB_OK
                              : MXB_BAD_AT(data->file->place,
                                           "column %zu of '%s' lists the chain's states in another order; name it "
                                           "in data.state, or set data.state: none to take the rows as they come",
                                           column + 1, data->file->text);
}

/* Where the states have no names, shuffled numbers may be meant for them or not. */
static mxb_status warn_of_hidden_numbers(const mxb_data *data, size_t *row_of, mxb_error *error) {
    for (size_t first = 0; first <= 1; first++) {
        MXB_SCRATCH(scratch);
        const char **names = NULL;
        mxb_labels numbers;
        MXB_TRY(mxb_serial_names(&scratch, data->rows, first, &names, error));
        MXB_TRY(mxb_labels_from(&scratch, names, data->rows, &numbers, error));
        const size_t column = find_hidden_order(data, &numbers, row_of);
        if (column != SIZE_MAX) {
            return mxb_warn(&data->table->columns.table.source.input, 0, error,
                            "column %zu numbers the rows out of order, and they are taken as they come; sort the "
                            "file by it, or set data.state: none if that is meant",
                            column + 1);
        }
    }
    return MXB_OK;
}

/* For the rows of all of a chain's states. One that the state column lacks is left at SIZE_MAX. */
static mxb_status match_all(const mxb_data *data, const mxb_grid *array, const mxb_chain *chain, size_t *row_of,
                            mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    const bool by_name =
        data->file && mxb_data_names_states(data) && (chain->labels || !mxb_same(chain->type->name, "sticky"));
    const bool doubts_order = data->file && !data->state && chain->labels;
    mxb_labels states;
    MXB_ARRAY(mxb_word, rooms, &scratch, n);
    MXB_ARRAY(const char *, names, &scratch, n);
    for (size_t i = 0; (by_name || doubts_order) && i < n; i++) {
        names[i] = mxb_state_name(chain, i, &rooms[i]);
    }
    MXB_TRY(by_name || doubts_order ? mxb_labels_from(&scratch, names, n, &states, error) : MXB_OK);
    if (by_name) {
        const mxb_columns *columns = &data->table->columns;
        return match_column(data, &states, columns->column[columns->count - 1], row_of, error) ? MXB_OK : MXB_BAD_INPUT;
    }
    if (data->rows && data->rows != n) {
        const mxb_node *given = data->file ? data->file : data->x ? data->x : data->y;
        return MXB_BAD_AT(given->place, "data.%s has %zu rows, and the chain has %zu states; give one for each state",
                          given->key, data->rows, n);
    }
    if (array->labels) {
        return mxb_grid_match(array, chain->labels, row_of, error);
    }
    MXB_TRY(doubts_order ? refuse_hidden_order(data, &states, row_of, error) : MXB_OK);
    const bool has_own_order = !chain->labels && !mxb_same(chain->type->name, "sticky");
    MXB_TRY(data->file && !data->state && has_own_order ? warn_of_hidden_numbers(data, row_of, error) : MXB_OK);
    for (size_t i = 0; i < n; i++) {
        row_of[i] = i;
    }
    return MXB_OK;
}

/* Where the chain is one component of a graph, the data may have rows for the other nodes too. */
mxb_status mxb_match_rows(const mxb_data *data, const mxb_grid *array, const mxb_chain *chain, size_t *row_of,
                          mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_whole_graph *graph = &chain->whole;
    const bool for_whole =
        graph->states && ((data->file && mxb_data_names_states(data)) || data->rows == graph->states);
    const mxb_chain whole = {chain->type, .states = graph->states, .labels = graph->labels};
    MXB_ARRAY(size_t, row_in_whole, &scratch, graph->states);
    MXB_TRY(match_all(data, array, for_whole ? &whole : chain, for_whole ? row_in_whole : row_of, error));
    for (size_t i = 0; i < chain->states; i++) {
        row_of[i] = for_whole ? row_in_whole[graph->origin[i]] : row_of[i];
        if (data->file && row_of[i] == SIZE_MAX) {
            mxb_word room;
            return MXB_BAD_AT(data->file->place, "'%s' has no row for the state '%.60s'; give each state one",
                              data->file->text, mxb_state_name(chain, i, &room));
        }
    }
    return MXB_OK;
}
