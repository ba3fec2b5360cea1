#include "table/entries.h"

#include "base/limits.h"

#include <stdlib.h>

enum { SHORT_ROW = 32, LOOK_AHEAD = 16 };

mxb_status mxb_entries_new(mxb_arena *arena, const mxb_table *table, size_t most, mxb_entries *entries,
                           mxb_error *error) {
    if (most > MXB_MOST_MOVES / 2) {
        return MXB_BAD_AT(mxb_row_place(table, NULL), "the file has %zu entries, past the limit of %s", most,
                          mxb_grouped((double)MXB_MOST_MOVES / 2).text);
    }
    MXB_TRY(mxb_require_memory(100.0 * (double)most, table->source.input.path, "use a smaller file", error));
    *entries = (mxb_entries){table};
    MXB_NEW(entries->entry, arena, most + LOOK_AHEAD);
    MXB_NEW(entries->line, arena, most);
    return MXB_OK;
}

/* An entry within its row. */
typedef struct {
    uint32_t column, number;
    double value;
} placed;

static int by_column_then_number(const void *a, const void *b) {
    const placed *x = a;
    const placed *y = b;
    return x->column != y->column ? (x->column > y->column) - (x->column < y->column)
                                  : (x->number > y->number) - (x->number < y->number);
}

static void sort_row(placed *row, size_t count) {
    if (count > SHORT_ROW) {
        qsort(row, count, sizeof *row, by_column_then_number);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const placed moved = row[i];
        size_t at = i;
        for (; at > 0 && row[at - 1].column > moved.column; at--) {
            row[at] = row[at - 1];
        }
        row[at] = moved;
    }
}

/* Leaves end[i] at the end of row i. */
static mxb_status place_in_rows(const mxb_entries *entries, size_t rows, size_t *end, placed *all, mxb_error *error) {
    for (size_t k = 0; k < entries->count; k++) {
        end[entries->entry[k].row + 1]++;
    }
    for (size_t i = 1; i < rows; i++) {
        end[i] += end[i - 1];
    }
    for (size_t k = 0; k < entries->count; k++) {
        const mxb_matrix_entry entry = entries->entry[k];
        MXB_TRY(mxb_input_tick(&entries->table->source.input, "sorting the moves", k, 2 * entries->count, error));
        __builtin_prefetch(&end[entries->entry[k + LOOK_AHEAD].row]);
        all[end[entry.row]++] = (placed){entry.column, (uint32_t)k, entry.value};
    }
    return MXB_OK;
}

mxb_status mxb_entries_collect(mxb_arena *arena, const mxb_entries *entries, size_t rows, mxb_repeats repeats,
                               mxb_sparse *matrix, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_source *source = &entries->table->source;
    MXB_ARRAY(size_t, end, &scratch, rows + 1);
    MXB_ARRAY(placed, all, &scratch, entries->count);
    MXB_TRY(place_in_rows(entries, rows, end, all, error));
    MXB_TRY(mxb_sparse_new(arena, rows, entries->count, matrix, error));
    placed refused = {.number = UINT32_MAX}; /* the first in the file, with the value that it meets */
    for (size_t i = 0, k = 0, count = 0; i < rows; i++) {
        MXB_TRY(mxb_input_tick(&source->input, "sorting the moves", rows + i, 2 * rows, error));
        sort_row(all + k, end[i] - k);
        for (; k < end[i]; k++) {
            const bool repeated = count > matrix->start[i] && matrix->to[count - 1] == all[k].column;
            if (!repeated) {
                matrix->to[count] = all[k].column;
                matrix->chance[count++] = all[k].value;
            } else if (repeats == MXB_REPEATS_SUMMED) {
                matrix->chance[count - 1] += all[k].value;
            } else if (all[k].number < refused.number &&
                       (repeats == MXB_REPEATS_REFUSED || matrix->chance[count - 1] != all[k].value)) {
                refused = (placed){0, all[k].number, matrix->chance[count - 1]};
            }
        }
        matrix->start[i + 1] = count;
    }
    if (refused.number != UINT32_MAX) {
        return MXB_BAD_AT(((mxb_place){source->input.path, entries->line[refused.number]}),
                          "this pair was given before, with the value %s; set %s.repeated "
                          "to sum to add the values up, or to once if they are equal copies",
                          mxb_exact(refused.value).text, source->section);
    }
    mxb_sparse_drop_zeros(rows, matrix);
    return MXB_OK;
}
