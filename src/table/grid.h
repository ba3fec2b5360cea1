/* Matrices from files: dense with or without labels, Matrix Market, and edge lists. */
#ifndef MXB_TABLE_GRID_H
#define MXB_TABLE_GRID_H

#include "table/labels.h"

typedef struct {
    mxb_matrix matrix;
    const char **labels; /* of the rows, or NULL; in a square matrix the columns are put in the same order */
    const char *path;
    size_t *line; /* [rows]: where each row is, or first has an entry */
} mxb_grid;

/* The shape that is expected: rows = fixed + per_column * columns. */
typedef struct {
    size_t fixed, per_column;
} mxb_grid_shape;

#define MXB_SQUARE ((mxb_grid_shape){0, 1})

/* Dense or Matrix Market, whichever the table is. */
mxb_status mxb_grid_read(mxb_arena *arena, mxb_table *table, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error);
/* From the one of `inline_rows` and `file` that is given; `label` is the key of the first. */
mxb_status mxb_grid_load(mxb_arena *arena, mxb_inputs *inputs, const mxb_node *inline_rows, const mxb_node *file,
                         mxb_source source, const char *label, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error);
/* Checks the limits and the memory first. */
mxb_status mxb_grid_new(mxb_arena *arena, mxb_place place, size_t rows, size_t columns, mxb_grid *grid,
                        mxb_error *error);
/* Stores one entry of a sparse file. `seen` has a flag for each entry, and repeats follow the table's options. */
mxb_status mxb_grid_put(mxb_grid *grid, const mxb_table *table, const mxb_row *row, size_t i, size_t j, double value,
                        bool *seen, mxb_error *error);

/* `what` names an entry in the message. */
mxb_status mxb_grid_require_nonnegative(const mxb_grid *grid, const char *what, mxb_error *error);
/* row_of[i] is the row for state i: by label where the grid and the chain both have names, else in order. */
mxb_status mxb_grid_match(const mxb_grid *grid, const char *const *states, size_t *row_of, mxb_error *error);

static inline mxb_place mxb_grid_place(const mxb_grid *grid, size_t row) {
    return (mxb_place){grid->path, grid->line[row]};
}

/* ---- dense.c ---- */

mxb_status mxb_dense_read(mxb_arena *arena, mxb_table *table, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error);

/* ---- market.c ---- */

bool mxb_is_market(const mxb_table *table);
mxb_status mxb_market_read(mxb_arena *arena, mxb_table *table, mxb_grid *grid, mxb_error *error);

/* ---- edges.c ---- */

/* Each edge is stored in the direction given. `weight` is a column's name or number, "none", or NULL to work it out. */
mxb_status mxb_edges_read(mxb_arena *arena, mxb_table *table, const char *weight, mxb_grid *grid, mxb_error *error);

/* Whether a header has columns such as source and target. */
bool mxb_names_edges(const mxb_table *table);

#endif
