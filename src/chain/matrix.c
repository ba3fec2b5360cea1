/* A transition matrix, inline or from a file. */
#include "chain/parts.h"

#include <math.h>

static const double ROW_SUM_TOLERANCE = 1.000001e-6;

typedef struct {
    mxb_node *matrix, *file, *labels;
    bool normalize;
    int by;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, matrix, MXB_ANY), .help = "the rows of the matrix"},
    {MXB_PARAM(settings, file, MXB_ANY), .help = "a file that holds the matrix"},
    {MXB_PARAM(settings, labels, MXB_ANY), .help = "a name for each state"},
    {MXB_PARAM(settings, normalize, MXB_FLAG), .fallback = "false", .help = "true to rescale counts or rounded rows"},
    {MXB_PARAM(settings, by, MXB_CHOICE), .choices = "row|column", .fallback = "row", .help = "row or column"},
    {0},
};

static bool rows_sum_to_one(size_t n, const mxb_sparse *matrix) {
    size_t row = 0;
    while (row < n && fabs(mxb_sparse_row_sum(matrix, row) - 1) <= ROW_SUM_TOLERANCE) {
        row++;
    }
    return row == n;
}

/* The rows of `moves` are the grid's columns if the study says so. */
static mxb_status check_sums(const settings *config, const mxb_grid *grid, const mxb_moves *moves, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = grid->matrix.rows;
    const bool by_column = config->by == 1;
    const char *line = by_column ? "column" : "row";
    const char *other = by_column ? "row" : "column";
    for (size_t i = 0; i < n; i++) {
        const mxb_place place = mxb_grid_place(grid, by_column ? 0 : i);
        const double sum = mxb_sparse_row_sum(moves, i);
        if (sum == 0 || !isfinite(sum)) {
            return MXB_BAD_AT(place,
                              "%s %zu sums to %g, so its state has nowhere to go; give it a transition, if only "
                              "to itself",
                              line, i + 1, sum);
        }
        if (config->normalize || fabs(sum - 1) <= ROW_SUM_TOLERANCE) {
            continue;
        }
        mxb_sparse flipped;
        MXB_TRY(mxb_sparse_transpose(&scratch, n, moves, &flipped, error));
        if (rows_sum_to_one(n, &flipped)) {
            return MXB_BAD_AT(place, "%s %zu sums to %.12g, not 1, but every %s does; set chain.by: %s", line, i + 1,
                              sum, other, other);
        }
        return MXB_BAD_AT(place,
                          "%s %zu sums to %.12g, not 1; set chain.normalize: true to rescale counts or "
                          "rounded values",
                          line, i + 1, sum);
    }
    return MXB_OK;
}

static mxb_status read_labels(mxb_arena *arena, const mxb_node *list, mxb_chain *chain, mxb_error *error) {
    if (list->kind != MXB_LIST || list->count != chain->states) {
        return MXB_BAD_AT(list->place, "chain.labels has %zu names; it must be a list of %zu, one for each state",
                          list->count, chain->states);
    }
    mxb_labels labels;
    MXB_TRY(mxb_labels_new(arena, MXB_YES, "chain", &labels, error));
    for (size_t i = 0; i < list->count; i++) {
        MXB_TRY(mxb_labels_add_new(&labels, list->items[i]->text, list->items[i]->place, error));
    }
    chain->labels = labels.name;
    return MXB_OK;
}

/* chain.labels goes by position, which is hardly what is meant if the file has those very names in another order. */
static mxb_status warn_of_swapped_labels(const mxb_grid *grid, const mxb_chain *chain, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_labels own;
    MXB_TRY(mxb_labels_from(&scratch, grid->labels, chain->states, &own, error));
    size_t swapped = SIZE_MAX;
    for (size_t i = chain->states; i-- > 0;) {
        const size_t row = mxb_labels_find(&own, chain->labels[i]);
        if (row == SIZE_MAX) {
            return MXB_OK;
        }
        swapped = row != i ? i : swapped;
    }
    if (swapped == SIZE_MAX) {
        return MXB_OK;
    }
    return mxb_warn(&grid->input, 0, error,
                    "chain.labels has this matrix's own names in another order, so the row '%.60s' becomes the state "
                    "'%.60s'; leave chain.labels out to keep the names with their rows",
                    grid->labels[swapped], chain->labels[swapped]);
}

static mxb_status read_matrix(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    const settings *config = chain->config;
    if (!config->matrix && !config->file) {
        return MXB_BAD_AT(chain->section->place, "chain.matrix is missing; give the rows, or name a chain.file");
    }
    mxb_grid grid;
    MXB_TRY(mxb_grid_load(context->arena, context->inputs, config->matrix, config->file, context->source,
                          "chain.matrix", MXB_SPARSE_SQUARE, &grid, error));
    MXB_TRY(mxb_grid_require_nonnegative(&grid, "a transition's chance", error));
    const size_t n = chain->states = grid.matrix.rows;
    chain->labels = grid.labels;
    chain->own = grid.sparse;
    MXB_TRY(config->by == 1 ? mxb_sparse_transpose(context->arena, n, &grid.sparse, &chain->own, error) : MXB_OK);
    MXB_TRY(check_sums(config, &grid, &chain->own, error));
    mxb_sparse_normalize(n, &chain->own);
    MXB_TRY(config->labels ? read_labels(context->arena, config->labels, chain, error) : MXB_OK);
    return config->labels && grid.labels ? warn_of_swapped_labels(&grid, chain, error) : MXB_OK;
}

const mxb_chain_type mxb_chain_matrix = {"matrix", params, sizeof(settings), true, read_matrix};
