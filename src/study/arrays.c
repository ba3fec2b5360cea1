/* The inputs that a program gives a study in memory. */
#include "study/study.h"

#include "base/limits.h"
#include "table/array.h"

#include <math.h>

static mxb_status require_size(const char *name, size_t rows, size_t columns, double bytes, mxb_error *error) {
    const mxb_place place = {name, 0};
    if (rows == 0 || columns == 0) {
        return MXB_BAD_AT(place, "this array is empty");
    }
    if (bytes > (double)MXB_MOST_TABLE_BYTES || MXB_MAX(rows, columns) > UINT32_MAX) {
        return MXB_BAD_AT(place, "this array is past the limit of %zu MiB, or of 4e9 rows", MXB_MOST_TABLE_BYTES >> 20);
    }
    return mxb_require_memory(4 * bytes, name, "use a smaller one", error);
}

static mxb_status add(mxb_study *study, const char *name, const mxb_array_input *array, mxb_error *error) {
    MXB_TEXT(bytes);
    mxb_input input = {0};
    study->given.arena = &study->arena;
    mxb_array_pack(&bytes, array);
    MXB_TRY(mxb_keep(name, &study->arena, &input.name, error));
    input.path = input.name;
    MXB_TRY(mxb_input_keep(&study->given, &bytes, &input, error));
    return mxb_inputs_add(&study->given, input, error);
}

mxb_status mxb_study_add_matrix(mxb_study *study, const char *name, size_t rows, size_t columns, const double *values,
                                const char *const *labels, mxb_error *error) {
    MXB_TRY(require_size(name, rows, columns, 8 * (double)rows * (double)columns, error));
    return add(
        study, name,
        &(mxb_array_input){MXB_DENSE_ARRAY, rows, columns, rows * columns, labels ? rows : 0, values, NULL, labels},
        error);
}

static mxb_status add_entries(mxb_study *study, const char *name, mxb_array_input array, const mxb_coordinates *entries,
                              mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_TRY(require_size(name, array.rows, array.columns, 16 * (double)entries->count, error));
    MXB_ARRAY(uint32_t, place, &scratch, 2 * entries->count);
    for (size_t k = 0; k < entries->count; k++) {
        if ((uint64_t)entries->row[k] >= array.rows || (uint64_t)entries->column[k] >= array.columns) {
            return MXB_BAD_AT(((mxb_place){name, 0}), "entry %zu lies outside the %zu x %zu matrix", k + 1, array.rows,
                              array.columns);
        }
        place[2 * k] = (uint32_t)entries->row[k];
        place[2 * k + 1] = (uint32_t)entries->column[k];
    }
    array.count = entries->count;
    array.value = entries->value;
    array.place = place;
    return add(study, name, &array, error);
}

mxb_status mxb_study_add_sparse(mxb_study *study, const char *name, size_t rows, size_t columns,
                                const mxb_coordinates *entries, mxb_error *error) {
    return add_entries(study, name, (mxb_array_input){MXB_SPARSE_ARRAY, rows, columns}, entries, error);
}

mxb_status mxb_study_add_graph(mxb_study *study, const char *name, size_t nodes, const char *const *labels,
                               const mxb_coordinates *edges, int directed, const char *attribute, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_array_kind kind = directed ? MXB_DIRECTED_GRAPH : MXB_UNDIRECTED_GRAPH;
    MXB_TRY(require_size(name, nodes, nodes, 8 * (double)nodes, error));
    MXB_ARRAY(const char *, texts, &scratch, nodes + 1);
    for (size_t i = 0; i < nodes; i++) {
        texts[i] = labels[i];
    }
    texts[nodes] = attribute ? attribute : "";
    return add_entries(study, name, (mxb_array_input){kind, nodes, nodes, .texts = nodes + 1, .text = texts}, edges,
                       error);
}

mxb_status mxb_study_add_table(mxb_study *study, const char *name, size_t rows, size_t columns,
                               const mxb_table_column *column, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_TRY(require_size(name, rows, columns, 8 * (double)rows * (double)columns, error));
    MXB_ARRAY(double, values, &scratch, rows *columns);
    MXB_ARRAY(const char *, texts, &scratch, (rows + 1) * columns);
    size_t count = columns;
    for (size_t j = 0; j < columns; j++) {
        MXB_TEXT(heading);
        mxb_putf(&heading, "%c%s", column[j].texts ? 't' : 'n', column[j].heading);
        MXB_TRY(mxb_text_keep(&heading, &scratch, &texts[j], error));
        for (size_t i = 0; i < rows; i++) {
            values[i * columns + j] = column[j].texts ? NAN : column[j].numbers[i];
            if (column[j].texts) {
                texts[count++] = column[j].texts[i];
            }
        }
    }
    return add(study, name,
               &(mxb_array_input){MXB_TABLE_ARRAY, rows, columns, rows * columns, count, values, NULL, texts}, error);
}
