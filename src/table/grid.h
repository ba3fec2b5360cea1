/* Matrices from files: dense with or without labels, and Matrix Market. edges.h adds edge lists. */
#ifndef MXB_TABLE_GRID_H
#define MXB_TABLE_GRID_H

#include "table/array.h"
#include "table/entries.h"
#include "table/labels.h"

/* What a file shows about the direction of its edges, if it is taken as a graph. */
typedef enum {
    MXB_DIRECTION_UNSAID,
    MXB_UNDIRECTED,
    MXB_DIRECTION_HINTED, /* by names that lists of undirected edges have too */
    MXB_PERHAPS_DIRECTED,
    MXB_DIRECTED,
    MXB_DIRECTED_BY_PROGRAM /* which no default overrides */
} mxb_direction;

typedef struct {
    mxb_matrix matrix; /* its values are NULL if the grid is sparse */
    mxb_sparse sparse;
    const char **labels; /* of the rows, or NULL; in a square matrix the columns are put in the same order */
    const char *path;
    size_t *line; /* [rows]: where each row is, or first has an entry */
    mxb_direction direction;
    const char *clue; /* why it is or may be directed, as a clause */
    mxb_input input;  /* takes the warnings about its rows; all zero if it has none */
} mxb_grid;

/* The shape that is expected: rows = fixed + per_column * columns. */
typedef struct {
    size_t fixed, per_column;
    bool any_width; /* so nothing but its heading tells a column of numbered states from one of values */
    bool sparse;    /* the grid is wanted in that form, whatever the file's */
} mxb_grid_shape;

#define MXB_SQUARE ((mxb_grid_shape){0, 1})
#define MXB_SPARSE_SQUARE ((mxb_grid_shape){0, 1, .sparse = true})

/* A dense one. It checks the limits and the memory first. */
mxb_status mxb_grid_new(mxb_arena *arena, mxb_place place, size_t rows, size_t columns, mxb_grid *grid,
                        mxb_error *error);
/* A sparse one, whose entries are yet to be collected. */
mxb_status mxb_grid_new_sparse(mxb_arena *arena, mxb_place place, size_t rows, size_t columns, mxb_grid *grid,
                               mxb_error *error);
/* Gives the grid the form that is wanted. */
mxb_status mxb_grid_convert(mxb_arena *arena, mxb_place place, bool sparse, mxb_grid *grid, mxb_error *error);

/* Refuses a negative entry of a sparse square grid, but drops rounding error. `what` names an entry. */
mxb_status mxb_grid_require_nonnegative(mxb_grid *grid, const char *what, mxb_error *error);
/* row_of[i] is the row for state i: by label where the grid has the states' names, else in order. If `states` is
 * NULL, their names are their numbers: from 0, or from 1 if the grid has no row 0. */
mxb_status mxb_grid_match(const mxb_grid *grid, const char *const *states, size_t *row_of, mxb_error *error);
/* The same, but a text file stays in order if `states` is NULL, with a warning if its numbers are not. */
mxb_status mxb_grid_match_names(const mxb_grid *grid, const char *const *states, size_t *row_of, mxb_error *error);

static inline mxb_place mxb_grid_place(const mxb_grid *grid, size_t row) {
    return (mxb_place){grid->path, grid->line[row]};
}

/* ---- grid_read.c ---- */

/* Dense or Matrix Market, whichever the table is. */
mxb_status mxb_grid_read(mxb_arena *arena, mxb_table *table, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error);
/* From the one of `inline_rows` and `file` that is given; `label` is the key of the first, which may be {file: NAME}.
 */
mxb_status mxb_grid_load(mxb_arena *arena, mxb_inputs *inputs, const mxb_node *inline_rows, const mxb_node *file,
                         mxb_source source, const char *label, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error);

/* ---- array_grid.c ---- */

/* The grid is sparse if the array is. */
mxb_status mxb_grid_of_array(mxb_arena *arena, const mxb_input *input, mxb_grid *grid, mxb_error *error);

/* ---- dense.c ---- */

mxb_status mxb_dense_read(mxb_arena *arena, mxb_table *table, mxb_grid_shape shape, mxb_grid *grid, mxb_error *error);

/* ---- market.c ---- */

/* Whether it has the banner, or is named .mtx and starts with a line of sizes. */
bool mxb_is_market(const mxb_table *table);
bool mxb_has_market_banner(const mxb_table *table);
/* Whether the first row gives the size of a square matrix and the number of rows below, whose ids fit in it. */
bool mxb_has_size_line(const mxb_table *table);
/* The grid is sparse. */
mxb_status mxb_market_read(mxb_arena *arena, mxb_table *table, mxb_grid *grid, mxb_error *error);

/* ---- explain.c ---- */

/* The header of a table whose rows and columns mostly have the same labels, or NULL. */
const mxb_row *mxb_cross_table_header(const mxb_table *table);
/* Passes the status of a reading on. If that is a refusal, and the table's layout is the cause, it says so. */
mxb_status mxb_explain_layout(const mxb_table *table, mxb_status status, mxb_error *error);

#endif
