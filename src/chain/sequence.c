/* A chain fitted to an observed series, by counting its transitions. */
#include "chain/parts.h"

#include "linalg/linalg.h"

#include "table/columns.h"

typedef struct {
    mxb_node *file;
    const char *column;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, file, MXB_ANY), .required = true, .help = "a table with one observed state a row"},
    {MXB_PARAM(settings, column, MXB_STRING), .help = "the column of states"},
    {0},
};

static mxb_status read_sequence(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const settings *config = chain->config;
    mxb_source source = context->source;
    mxb_columns columns;
    mxb_records series;
    mxb_labels labels;
    MXB_TRY(mxb_inputs_get(context->inputs, config->file, &source.input, error));
    MXB_TRY(mxb_columns_open(&scratch, &source, &config->column, config->column != NULL, &columns, error));
    MXB_TRY(mxb_columns_read(&scratch, &columns, 0, &series, error));
    MXB_TRY(mxb_labels_new(context->arena, source.options.match_case, "chain", &labels, error));
    size_t state = 0;
    for (size_t i = 0; i < series.rows; i++) {
        MXB_TRY(mxb_labels_add(&labels, mxb_cell(series.row[i], columns.column[0]),
                               mxb_row_place(&columns.table, series.row[i]), &state, error));
    }
    mxb_labels_sort(&labels);
    const size_t n = labels.count;
    MXB_TRY(mxb_chain_allocate(context->arena, chain, n, false, error));
    MXB_ARRAY(bool, left, &scratch, n);
    MXB_ARRAY(const mxb_row *, seen_at, &scratch, n);
    chain->labels = labels.name;
    for (size_t i = 0; i < series.rows; i++) {
        const size_t next = mxb_labels_find(&labels, mxb_cell(series.row[i], columns.column[0]));
        if (i > 0 && !series.after_gap[i]) {
            chain->base[state * n + next]++;
            left[state] = true;
        }
        state = next;
        seen_at[state] = series.row[i];
    }
    for (size_t i = 0; i < n; i++) {
        if (!left[i]) {
            return MXB_BAD_AT(mxb_row_place(&columns.table, seen_at[i]),
                              "the state '%.60s' is never left, so the "
                              "series says nothing of where it leads; remove it, or give a longer series",
                              labels.name[i]);
        }
    }
    mxb_normalize_rows(n, n, chain->base);
    return MXB_OK;
}

const mxb_chain_type mxb_chain_sequence = {"sequence", params, sizeof(settings), true, read_sequence};
