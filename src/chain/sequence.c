/* A chain fitted to an observed series, by counting its transitions. */
#include "chain/parts.h"

#include "table/series.h"

typedef struct {
    mxb_node *file;
    const char *column, *group;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, file, MXB_ANY), .required = true, .help = "a table with one observed state a row"},
    {MXB_PARAM(settings, column, MXB_STRING), .help = "the column of states"},
    {MXB_PARAM(settings, group, MXB_STRING), .help = "the column that tells subjects apart, or none"},
    {0},
};

static mxb_status read_sequence(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const settings *config = chain->config;
    mxb_source source = context->source;
    mxb_series series;
    mxb_labels labels;
    MXB_TRY(mxb_inputs_get(context->inputs, config->file, &source.input, error));
    MXB_TRY(mxb_series_read(&scratch, &source, config->column, config->group, &series, error));
    const mxb_table *table = &series.columns.table;
    const mxb_label_cells cells = {series.columns.first, {series.state, series.state}, NULL};
    MXB_TRY(mxb_labels_for(context->arena, table, cells, &labels, error));
    MXB_ARRAY(size_t, state, &scratch, series.count);
    for (size_t i = 0; i < series.count; i++) {
        MXB_TRY(mxb_input_tick(&source.input, "reading the states", i, series.count, error));
        MXB_TRY(mxb_labels_add(&labels, mxb_cell(series.row[i], series.state), mxb_row_place(table, series.row[i]),
                               &state[i], error));
    }
    MXB_TRY(mxb_labels_warn_of_twins(&labels, error));
    const size_t n = chain->states = labels.count;
    MXB_ARRAY(uint32_t, renumbered, &scratch, n);
    MXB_ARRAY(const mxb_row *, seen_at, &scratch, n);
    MXB_TRY(mxb_labels_sort(&labels, renumbered, error));
    chain->labels = labels.name;
    mxb_entries moves;
    MXB_TRY(mxb_entries_new(&scratch, table, series.count, &moves, error));
    for (size_t i = 0; i < series.count; i++) {
        state[i] = renumbered[state[i]];
        seen_at[state[i]] = series.row[i];
        if (!series.starts[i]) {
            mxb_entries_add(&moves, series.row[i], state[i - 1], state[i], 1);
        }
    }
    MXB_TRY(mxb_entries_collect(context->arena, &moves, n, MXB_REPEATS_SUMMED, &chain->own, error));
    for (size_t i = 0; i < n; i++) {
        if (chain->own.start[i] == chain->own.start[i + 1]) {
            return MXB_BAD_AT(mxb_row_place(table, seen_at[i]),
                              "the state '%.60s' is never left, so the series says nothing of where it leads; remove "
                              "it, give a longer series, or repeat this row if the state is absorbing",
                              labels.name[i]);
        }
    }
    mxb_sparse_normalize(n, &chain->own);
    return MXB_OK;
}

const mxb_chain_type mxb_chain_sequence = {"sequence", params, sizeof(settings), true, read_sequence};
