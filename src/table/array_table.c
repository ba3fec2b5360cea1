/* An array as a table. Its numbers stay numbers. A cell has text only if it is whole, and so may well name a state. */
#include "table/array.h"
#include "table/table.h"

#include <math.h>
#include <string.h>

static char NUMBER[] = "0.5", MISSING[] = "";

enum { LONGEST_WHOLE = 18 };

static bool is_whole(double value) {
    return fabs(value) < 0x1p53 && value == floor(value);
}

static mxb_status fill_column(mxb_arena *arena, const mxb_array_input *array, size_t column, const char *const *texts,
                              char **cell, mxb_error *error) {
    MXB_ARRAY(char, store, arena, texts ? 0 : array->rows *LONGEST_WHOLE);
    for (size_t i = 0, at = column; i < array->rows; i++, at += array->columns) {
        cell[at] = texts ? (char *)texts[i] : isfinite(array->value[at]) ? NUMBER : MISSING;
        if (!texts && is_whole(array->value[at])) {
            mxb_format(cell[at] = store, LONGEST_WHOLE, "%lld", (long long)array->value[at]);
            store += strlen(store) + 1;
        }
    }
    return MXB_OK;
}

mxb_status mxb_table_of_array(mxb_arena *arena, mxb_table *table, mxb_error *error) {
    mxb_array_input array;
    MXB_TRY(mxb_array_unpack(arena, &table->source.input, &array, error));
    if (mxb_array_is_sparse(&array)) {
        return MXB_BAD_AT(mxb_row_place(table, NULL), "this is a sparse matrix or a graph, and a table is needed here");
    }
    const size_t headed = array.kind == MXB_TABLE_ARRAY;
    const size_t width = array.columns;
    table->source.options.header = headed ? MXB_YES : MXB_NO;
    table->first_line = table->preamble = "";
    table->separator = ',';
    table->decimal = MXB_DECIMAL_POINT;
    table->rows = headed + array.rows;
    MXB_TRY(mxb_require_memory((double)table->rows * (32 + 16 * (double)width), table->source.input.path,
                               "use a smaller one", error));
    MXB_NEW(table->row, arena, table->rows);
    MXB_ARRAY(char *, cell, arena, table->rows *width);
    for (size_t i = 0; i < table->rows; i++) {
        table->row[i] = (mxb_row){i + 1 - headed, width, width, cell + i * width,
                                  i < headed ? NULL : array.value + (i - headed) * width};
    }
    for (size_t j = 0, next_text = width; j < width; j++) {
        const bool has_texts = headed && array.text[j][0] == 't';
        MXB_TRY(fill_column(arena, &array, j, has_texts ? array.text + next_text : NULL, cell + headed * width, error));
        next_text += has_texts ? array.rows : 0;
        cell[j] = headed ? (char *)array.text[j] + 1 : cell[j];
    }
    return MXB_OK;
}

mxb_status mxb_table_spell(mxb_arena *arena, const mxb_table *table, size_t column, mxb_error *error) {
    for (const mxb_row *row = table->row; table->row[table->rows - 1].numbers && row < table->row + table->rows;
         row++) {
        if (column < row->count && row->cell[column] == NUMBER) {
            MXB_TRY(mxb_keep(mxb_exact(row->numbers[column]).text, arena, (const char **)&row->cell[column], error));
        }
    }
    return MXB_OK;
}
