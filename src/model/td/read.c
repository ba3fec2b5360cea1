/* The `td` section. */
#include "model/td/td.h"

#include "problem/inline.h"

#include <string.h>

static const double LARGEST_FEATURE = 1e50, LARGEST_REWARD = 1e100;

static const mxb_param params[] = {
    {MXB_PARAM(mxb_td_keys, features, MXB_ANY), .required = true,
     .help = "a row for each state, a file with those, or tabular"},
    {MXB_PARAM(mxb_td_keys, reward, MXB_ANY), .required = true,
     .help = "a number for each state that is left, a matrix with one for each move, or a file"},
    {MXB_PARAM(mxb_td_keys, discount, MXB_FRACTION), .required = true, .help = "from 0 to 1, such as 0.9"},
    {MXB_PARAM(mxb_td_keys, noise, MXB_ANY), .help = "the type and size of the noise on rewards"},
    {0},
};

mxb_status mxb_td_bind(const mxb_model_context *context, mxb_node *tree, mxb_problem *problem, mxb_error *error) {
    mxb_node *section = mxb_node_get(tree, "td");
    MXB_ARRAY(mxb_td_keys, keys, context->arena, 1);
    keys->section = section;
    problem->settings = keys;
    problem->place = section->place;
    const mxb_binding bindings[] = {{params, keys}, {mxb_table_params, &keys->table_options}};
    MXB_TRY(mxb_bind(context->arena, section, "td", bindings, MXB_COUNT(bindings), error));
    return mxb_noise_bind(context->arena, keys->noise, "td.noise", &problem->samples.noise, error);
}

/* A matrix with a row for each state, in the chain's order. */
typedef struct {
    mxb_grid grid;
    size_t *row_of;
} state_rows;

static mxb_status load(mxb_arena *arena, mxb_inputs *inputs, const mxb_problem *problem, const mxb_node *node,
                       mxb_grid_shape shape, state_rows *rows, mxb_error *error) {
    const mxb_td_keys *keys = problem->settings;
    const bool features = node == keys->features;
    const mxb_node *file = mxb_file_named_by(node);
    const mxb_source source = {.section = "td", .options = keys->table_options};
    MXB_TRY(mxb_grid_load(arena, inputs, file ? NULL : node, file, source, features ? "td.features" : "td.reward",
                          shape, &rows->grid, error));
    const mxb_matrix *matrix = &rows->grid.matrix;
    const double largest = mxb_largest(matrix->rows * matrix->columns, matrix->values);
    const double most = features ? LARGEST_FEATURE : LARGEST_REWARD;
    if (largest > most) {
        return MXB_BAD_AT(node->place, "td.%s has an entry of size %g; rescale it to at most %g", node->key, largest,
                          most);
    }
    MXB_NEW(rows->row_of, arena, matrix->rows);
    return mxb_grid_match(&rows->grid, problem->chain->labels, rows->row_of, error);
}

static mxb_status read_features(const mxb_model_context *context, const mxb_problem *problem, mxb_td_tables *tables,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_node *node = ((const mxb_td_keys *)problem->settings)->features;
    const size_t n = problem->chain->states;
    const bool tabular = node->kind == MXB_SCALAR && mxb_same_folded(node->text, "tabular");
    state_rows given = {0};
    MXB_TRY(tabular ? MXB_OK
                    : load(&scratch, context->inputs, problem, node, (mxb_grid_shape){n, 0, true}, &given, error));
    const size_t d = tables->size = tabular ? n : given.grid.matrix.columns;
    if (d > MXB_MOST_DIMENSIONS) {
        return MXB_BAD_AT(node->place,
                          "td.features is tabular, and so takes at most %d states; give fewer features, in a file",
                          MXB_MOST_DIMENSIONS);
    }
    if (d > n) {
        return MXB_BAD_AT(node->place,
                          "td.features has %zu columns and only %zu rows, so they are linearly dependent; give "
                          "a row for each state, and at most that many features",
                          d, n);
    }
    tables->stride = mxb_round_up(d, MXB_ROW_ALIGNMENT);
    MXB_TRY(mxb_require_memory(8.0 * (double)(n + 8 * d) * (double)d, "the features", "use fewer of them", error));
    MXB_NEW(tables->rows, context->arena, n * tables->stride);
    for (size_t i = 0; i < n; i++) {
        double *row = tables->rows + i * tables->stride;
        if (tabular) {
            row[i] = 1;
        } else {
            memcpy(row, given.grid.matrix.values + given.row_of[i] * d, d * sizeof *row);
        }
    }
    return MXB_OK;
}

static mxb_status read_rewards(const mxb_model_context *context, const mxb_problem *problem, mxb_td_tables *tables,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_node *node = ((const mxb_td_keys *)problem->settings)->reward;
    const size_t n = problem->chain->states;
    state_rows given;
    if (mxb_node_number(node, &(double){0})) {
        return MXB_BAD_AT(node->place, "td.reward is one number; give a list with one for each of the %zu states", n);
    }
    MXB_TRY(load(&scratch, context->inputs, problem, node, (mxb_grid_shape){n, 0, true}, &given, error));
    const size_t columns = given.grid.matrix.columns;
    tables->by_move = columns > 1;
    if (tables->by_move && columns != n) {
        return MXB_BAD_AT(node->place,
                          "td.reward has %zu columns; give one number for each state, or one for each of "
                          "the %zu states that it may move to",
                          columns, n);
    }
    /* As a square, its columns are matched to their labels too. */
    MXB_TRY(tables->by_move ? load(&scratch, context->inputs, problem, node, MXB_SQUARE, &given, error) : MXB_OK);
    MXB_NEW(tables->reward, context->arena, n * columns);
    for (size_t i = 0; i < n; i++) {
        const double *row = given.grid.matrix.values + given.row_of[i] * columns;
        for (size_t j = 0; j < columns; j++) {
            tables->reward[i * columns + j] = row[tables->by_move ? given.row_of[j] : 0] + 0.0; /* not -0 */
        }
    }
    return MXB_OK;
}

mxb_status mxb_td_read(const mxb_model_context *context, mxb_problem *problem, mxb_error *error) {
    const mxb_problem *owner = context->first_alike(context, MXB_PART_STATES | MXB_PART_MOVES | MXB_PART_CURVATURE);
    if (problem->chain->states == 0) {
        return MXB_BAD_AT(problem->place, "td needs a finite chain; give one with states");
    }
    MXB_ARRAY(mxb_td, own, context->arena, 1);
    problem->state = own;
    own->tables = mxb_td_of(owner)->tables;
    MXB_TRY(owner == problem ? read_features(context, problem, &own->tables, error) : MXB_OK);
    MXB_TRY(owner == problem ? read_rewards(context, problem, &own->tables, error) : MXB_OK);
    own->moves.discount = ((const mxb_td_keys *)problem->settings)->discount;
    own->moves.reward = own->tables.by_move ? own->tables.reward : NULL;
    problem->samples.labelled = true;
    problem->samples.state_label = own->tables.by_move ? NULL : own->tables.reward;
    problem->samples.moves = &own->moves;
    problem->why_indefinite = "A is not positive definite";
    problem->why_no_prediction = "a td problem has no prediction error; `weighted` is the error of its values";
    return MXB_OK;
}

mxb_status mxb_td_write_inline(mxb_arena *arena, const mxb_problem *problem, const mxb_node *hunt, mxb_node *tree,
                               mxb_error *error) {
    (void)hunt;
    const mxb_td_tables *tables = &mxb_td_of(problem)->tables;
    const size_t n = problem->chain->states;
    const size_t columns = tables->by_move ? n : 0;
    mxb_keep_only(mxb_node_get(tree, "td"), "features|reward|discount|noise");
    MXB_TRY(mxb_set_array(arena, tree, "td.features", tables->rows, (size_t[4]){n, tables->size},
                          (size_t[4]){tables->stride, 1}, error));
    return mxb_set_array(arena, tree, "td.reward", tables->reward, (size_t[4]){n, columns},
                         (size_t[4]){MXB_MAX(columns, 1), 1}, error);
}
