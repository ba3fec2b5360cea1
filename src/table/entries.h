/* The entries of a sparse matrix, in the order in which a file gives them. */
#ifndef MXB_TABLE_ENTRIES_H
#define MXB_TABLE_ENTRIES_H

#include "linalg/sparse.h"
#include "table/table.h"

typedef struct {
    uint32_t row, column;
    double value;
} mxb_matrix_entry;

typedef struct {
    const mxb_table *table;
    size_t count;
    mxb_matrix_entry *entry;
    uint32_t *line; /* of each */
} mxb_entries;

/* With room for `most`. It checks the limit and the memory first. */
mxb_status mxb_entries_new(mxb_arena *arena, const mxb_table *table, size_t most, mxb_entries *entries,
                           mxb_error *error);

static inline void mxb_entries_add(mxb_entries *entries, const mxb_row *from, size_t row, size_t column, double value) {
    entries->line[entries->count] = (uint32_t)from->line;
    entries->entry[entries->count++] = (mxb_matrix_entry){(uint32_t)row, (uint32_t)column, value};
}

/* Entries that are 0 in the end are left out. */
mxb_status mxb_entries_collect(mxb_arena *arena, const mxb_entries *entries, size_t rows, mxb_repeats repeats,
                               mxb_sparse *matrix, mxb_error *error);

#endif
