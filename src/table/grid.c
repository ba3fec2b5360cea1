#include "table/grid.h"

#include "base/limits.h"

#include <math.h>

static const double ROUNDING = 1e-12; /* as a share of the largest entry of a row */

static mxb_status allocate_dense(mxb_arena *arena, mxb_place place, mxb_matrix *matrix, mxb_error *error) {
    const double size = (double)matrix->rows * (double)matrix->columns;
    if (matrix->columns > MXB_MOST_DENSE_STATES || size > (double)MXB_MOST_DENSE_STATES * MXB_MOST_DENSE_STATES) {
        return MXB_BAD_AT(place,
                          "this is a %zu x %zu matrix, past the limit of %d states for one that is kept whole; only a "
                          "chain may be larger, as an edge list or in Matrix Market's coordinate form",
                          matrix->rows, matrix->columns, MXB_MOST_DENSE_STATES);
    }
    MXB_TRY(mxb_require_memory(24 * size, place.file, "use fewer states", error));
    MXB_NEW(matrix->values, arena, matrix->rows * matrix->columns);
    return MXB_OK;
}

mxb_status mxb_grid_new(mxb_arena *arena, mxb_place place, size_t rows, size_t columns, mxb_grid *grid,
                        mxb_error *error) {
    *grid = (mxb_grid){.matrix = {rows, columns, NULL}, .path = place.file};
    MXB_TRY(allocate_dense(arena, place, &grid->matrix, error));
    MXB_NEW(grid->line, arena, rows);
    return MXB_OK;
}

mxb_status mxb_grid_new_sparse(mxb_arena *arena, mxb_place place, size_t rows, size_t columns, mxb_grid *grid,
                               mxb_error *error) {
    if (MXB_MAX(rows, columns) > MXB_MOST_STATES) {
        return MXB_BAD_AT(place, "this is a %zu x %zu matrix, past the limit of %d states", rows, columns,
                          MXB_MOST_STATES);
    }
    MXB_TRY(mxb_require_memory(100.0 * (double)rows, place.file, "use fewer states", error));
    *grid = (mxb_grid){.matrix = {rows, columns, NULL}, .path = place.file};
    MXB_NEW(grid->line, arena, rows);
    return MXB_OK;
}

mxb_status mxb_grid_convert(mxb_arena *arena, mxb_place place, bool sparse, mxb_grid *grid, mxb_error *error) {
    mxb_matrix *matrix = &grid->matrix;
    if (sparse && matrix->values) {
        MXB_TRY(mxb_sparse_of(arena, matrix->rows, matrix->columns, matrix->values, &grid->sparse, error));
        matrix->values = NULL;
    } else if (!sparse && !matrix->values) {
        MXB_TRY(allocate_dense(arena, place, matrix, error));
        mxb_sparse_spread(matrix->rows, matrix->columns, &grid->sparse, matrix->values);
    }
    return MXB_OK;
}

/* Whether each row sums to 0, with the given sign on the diagonal and the other sign off it. */
static bool is_balanced(size_t n, const mxb_sparse *matrix, double sign) {
    for (size_t i = 0; i < n; i++) {
        for (size_t m = matrix->start[i]; m < matrix->start[i + 1]; m++) {
            if (matrix->to[m] == i ? sign * matrix->chance[m] < 0 : sign * matrix->chance[m] > ROUNDING) {
                return false;
            }
        }
        if (fabs(mxb_sparse_row_sum(matrix, i)) > 0.05 * fabs(mxb_sparse_entry(matrix, i, i))) {
            return false;
        }
    }
    return true;
}

static mxb_status refuse_negative(const mxb_grid *grid, size_t row, size_t at, double largest, const char *what,
                                  mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = grid->matrix.rows;
    const double entry = grid->sparse.chance[at];
    const char *why = -entry / largest < 1e-6 ? "; if it is a rounding error, write 0" : "";
    mxb_sparse columns;
    MXB_TRY(mxb_sparse_transpose(&scratch, n, &grid->sparse, &columns, error));
    if (is_balanced(n, &grid->sparse, -1) || is_balanced(n, &columns, -1)) {
        why = "; this looks like a rate matrix Q, the generator of a chain in continuous time. Give the transition "
              "matrix for a time step h, such as scipy.linalg.expm(h * Q)";
    } else if (is_balanced(n, &grid->sparse, 1)) {
        why = "; this looks like a graph's Laplacian. Give its adjacency matrix";
    }
    return MXB_BAD_AT(mxb_grid_place(grid, row), "entry %zu of row %zu is %.12g, but %s cannot be negative%s",
                      (size_t)grid->sparse.to[at] + 1, row + 1, entry, what, why);
}

mxb_status mxb_grid_require_nonnegative(mxb_grid *grid, const char *what, mxb_error *error) {
    mxb_sparse *matrix = &grid->sparse;
    for (size_t i = 0; i < grid->matrix.rows; i++) {
        double largest = 0;
        for (size_t m = matrix->start[i]; m < matrix->start[i + 1]; m++) {
            largest = MXB_MAX(largest, matrix->chance[m]);
        }
        for (size_t m = matrix->start[i]; m < matrix->start[i + 1]; m++) {
            if (matrix->chance[m] < -ROUNDING * largest) {
                return refuse_negative(grid, i, m, largest, what, error);
            }
            matrix->chance[m] = MXB_MAX(matrix->chance[m], 0);
        }
    }
    mxb_sparse_drop_zeros(grid->matrix.rows, matrix);
    return MXB_OK;
}

/* 0, 1, 2, ... or V1, V2, ... are what programs write when there are no names. */
static bool only_numbered(const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!mxb_is_serial(names[i], i, names[0])) {
            return false;
        }
    }
    return true;
}

mxb_status mxb_grid_match(const mxb_grid *grid, const char *const *states, size_t *row_of, mxb_error *error) {
    const size_t n = grid->matrix.rows;
    size_t stranger = 0;
    if (grid->labels) {
        MXB_SCRATCH(scratch);
        mxb_labels rows;
        MXB_TRY(mxb_labels_from(&scratch, grid->labels, n, &rows, error));
        MXB_TRY(states ? MXB_OK : mxb_number_states_like(&scratch, &rows, n, &states, error));
        while (stranger < n && (row_of[stranger] = mxb_labels_find(&rows, states[stranger])) != SIZE_MAX) {
            stranger++;
        }
        const bool unmatched = stranger < n && !only_numbered(grid->labels, n);
        if (unmatched && !only_numbered(states, n)) {
            return MXB_BAD_AT(mxb_grid_place(grid, 0),
                              "no row is labelled '%.60s', which is a state of the chain; the "
                              "nearest is '%.60s'",
                              states[stranger], mxb_labels_nearest(grid->labels, n, states[stranger]));
        }
        if (unmatched && mxb_cell_is_number(grid->labels[0])) {
            MXB_TRY(mxb_warn(&grid->input, 0, error,
                             "the rows are numbered, but none as the state '%.60s', so they are taken as they come; "
                             "to match by their numbers, give the chain the same labels",
                             states[stranger]));
        }
    }
    for (size_t i = 0; stranger < n && i < n; i++) {
        row_of[i] = i;
    }
    return MXB_OK;
}

mxb_status mxb_grid_match_names(const mxb_grid *grid, const char *const *states, size_t *row_of, mxb_error *error) {
    MXB_TRY(mxb_grid_match(grid, states, row_of, error));
    if (states || !grid->labels || mxb_is_array(&grid->input)) {
        return MXB_OK;
    }
    bool shuffled = false;
    for (size_t i = 0; i < grid->matrix.rows; i++) {
        shuffled |= row_of[i] != i;
        row_of[i] = i;
    }
    return shuffled ? mxb_warn(&grid->input, 0, error,
                               "the rows are numbered out of order, and are taken as they come, since the chain's "
                               "states have no names; to match by those numbers, sort the file or name the states")
                    : MXB_OK;
}
