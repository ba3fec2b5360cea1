#include "model/regression/data.h"

#include "base/file.h"
#include "model/regression/rows.h"

#include <string.h>

static const double LARGEST_VALUE = 1e100; /* so that squares and their sums stay finite */

static const mxb_param data_params[] = {
    {MXB_PARAM(mxb_data, x, MXB_ANY), .help = "a point for each state, or column names"},
    {MXB_PARAM(mxb_data, y, MXB_ANY), .required = true, .help = "a list of labels, a column name, or a formula in x"},
    {MXB_PARAM(mxb_data, file, MXB_ANY), .help = "a table with a row for each state"},
    {MXB_PARAM(mxb_data, state, MXB_STRING), .help = "the column that names the states"},
    {MXB_PARAM(mxb_data, standardize, MXB_FLAG), .fallback = "false", .help = "true or false"},
    {0},
};

static const mxb_param use_params[] = {
    {.name = "noise",
     .kind = MXB_ANY,
     .offset = offsetof(mxb_data_use, noise_section),
     .help = "the type and size of label noise"},
    {MXB_PARAM(mxb_data_use, m, MXB_NONNEGATIVE), .help = "a bound on |y|, noise included"},
    {MXB_PARAM(mxb_data_use, beta, MXB_POSITIVE), .help = "the order of the source condition, at most 1"},
    {0},
};

mxb_status mxb_data_bind(mxb_arena *arena, mxb_node *section, mxb_data *data, mxb_data_use *use, mxb_error *error) {
    *data = (mxb_data){.section = section};
    const mxb_binding bindings[] = {{data_params, data}, {use_params, use}, {mxb_table_params, &data->table_options}};
    MXB_TRY(mxb_bind(arena, section, "data", bindings, MXB_COUNT(bindings), error));
    MXB_TRY(mxb_noise_bind(arena, use->noise_section, "data.noise", &use->noise, error));
    if (use->beta > 1) {
        return MXB_BAD_AT(mxb_node_place(section, "beta"), "data.beta is %g; it must be at most 1", use->beta);
    }
    if (data->state && !data->file) {
        return MXB_BAD_AT(mxb_node_place(section, "state"), "data.state names a column, so it needs a data.file");
    }
    return MXB_OK;
}

mxb_status mxb_column_names(mxb_arena *arena, const mxb_node *node, const char ***names, size_t *count,
                            mxb_error *error) {
    *count = !node ? 0 : node->kind == MXB_SCALAR ? 1 : node->count;
    MXB_NEW(*names, arena, *count + 2);
    for (size_t i = 0; i < *count; i++) {
        const mxb_node *name = node->kind == MXB_SCALAR ? node : node->items[i];
        if (name->kind != MXB_SCALAR || node->kind == MXB_MAP) {
            return MXB_BAD_AT(name->place, "with a file, data.x must be a column's name or a list of names");
        }
        (*names)[i] = name->text;
    }
    return MXB_OK;
}

static mxb_status open_table(mxb_arena *arena, const mxb_source *source, mxb_data *data, const char **names,
                             size_t numeric, mxb_error *error) {
    names[numeric] = data->state;
    if (numeric + mxb_data_names_states(data) == 0) {
        return MXB_BAD_AT(data->file->place, "data.file is given, but no column of it is used; name some in data.x");
    }
    return mxb_columns_open(arena, source, names, numeric + mxb_data_names_states(data), &data->table->columns, error);
}

static mxb_status read_table(mxb_arena *arena, mxb_inputs *inputs, mxb_data *data, mxb_error *error) {
    mxb_source source = {.section = "data", .options = data->table_options};
    const char **names = NULL;
    size_t dimension = 0;
    MXB_TRY(mxb_inputs_get(inputs, data->file, &source.input, error));
    MXB_TRY(mxb_column_names(arena, data->x, &names, &dimension, error));
    MXB_NEW(data->table, arena, 1);
    bool y_column = data->y->kind == MXB_SCALAR;
    names[dimension] = data->y->text;
    mxb_status status = open_table(arena, &source, data, names, dimension + y_column, error);
    if (status == MXB_BAD_INPUT && y_column && data->table->columns.lacks_name) { /* then y may be a formula */
        mxb_error as_formula;
        status = mxb_formula_parse(arena, data->y->text, (mxb_scope){NULL, 0, MXB_MAX(dimension, 1)}, data->y->place,
                                   "data.y", &data->formula, &as_formula);
        y_column = false;
        if (status == MXB_SYSTEM) {
            return MXB_NO_MEMORY();
        }
        status = status == MXB_OK ? open_table(arena, &source, data, names, dimension, error) : status;
    }
    MXB_TRY(status);
    const size_t numeric = dimension + y_column;
    const mxb_records *records = &data->table->records;
    MXB_TRY(mxb_columns_read(arena, &data->table->columns, numeric, &data->table->records, error));
    data->rows = records->rows;
    if (dimension) {
        data->given_x = (mxb_matrix){data->rows, dimension, NULL};
        MXB_NEW(data->given_x.values, arena, data->rows * dimension);
    }
    if (y_column) {
        MXB_NEW(data->given_y, arena, data->rows);
    }
    for (size_t at = 0; at < data->rows * numeric; at++) {
        const size_t row = at / numeric;
        *(at % numeric < dimension ? &data->given_x.values[row * dimension + at % numeric] : &data->given_y[row]) =
            records->values[at];
    }
    return MXB_OK;
}

/* The name of an array, as {file: NAME} or on its own; or NULL. */
static const mxb_node *array_named_by(const mxb_node *node) {
    return node->kind == MXB_SCALAR ? (mxb_has_extension(node->text, ".npy") ? node : NULL)
           : node->count == 1       ? mxb_node_get(node, "file")
                                    : NULL;
}

static mxb_status read_array(mxb_arena *arena, mxb_inputs *inputs, const mxb_node *name, mxb_grid *grid,
                             mxb_error *error) {
    mxb_input input;
    MXB_TRY(mxb_inputs_get(inputs, name, &input, error));
    if (!mxb_is_array(&input)) {
        return MXB_BAD_AT(name->place,
                          "'%s' is no .npy file; give a table as data.file, and name its columns in data.x and data.y",
                          name->text);
    }
    MXB_TRY(mxb_grid_of_array(arena, &input, grid, error));
    grid->input = input;
    return mxb_grid_convert(arena, name->place, false, grid, error);
}

static mxb_status read_labels(mxb_arena *arena, mxb_inputs *inputs, mxb_data *data, mxb_error *error) {
    if (!array_named_by(data->y)) {
        data->rows = data->rows ? data->rows : data->y->count;
        return mxb_node_vector(arena, data->y, "data.y", data->rows, &data->given_y, error);
    }
    MXB_TRY(read_array(arena, inputs, array_named_by(data->y), &data->y_array, error));
    const mxb_matrix y = data->y_array.matrix;
    data->rows = data->rows ? data->rows : y.rows;
    data->given_y = y.values;
    return y.rows == data->rows && y.columns == 1
               ? MXB_OK
               : MXB_BAD_AT(data->y->place,
                            "data.y has %zu rows of %zu numbers; it must have one number for each of %zu states",
                            y.rows, y.columns, data->rows);
}

mxb_status mxb_data_read(mxb_arena *arena, mxb_inputs *inputs, mxb_data *data, mxb_error *error) {
    if (data->file) {
        MXB_TRY(read_table(arena, inputs, data, error));
    } else if (data->x && array_named_by(data->x)) {
        MXB_TRY(read_array(arena, inputs, array_named_by(data->x), &data->x_array, error));
        data->given_x = data->x_array.matrix;
    } else if (data->x) {
        MXB_TRY(mxb_node_matrix(arena, data->x, "data.x", &data->given_x, error));
    }
    data->rows = data->file ? data->rows : data->given_x.rows;
    return data->y->kind != MXB_SCALAR || (!data->file && array_named_by(data->y))
               ? read_labels(arena, inputs, data, error)
               : MXB_OK;
}

mxb_status mxb_data_evaluate(const mxb_data *data, mxb_points points, double *values, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(mxb_column, columns, &scratch, points.dimension);
    for (size_t j = 0; j < points.dimension; j++) {
        columns[j] = (mxb_column){points.values + j * points.stride, 1};
    }
    mxb_formula_block(&data->formula, columns, points.count, values);
    for (size_t i = 0; i < points.count; i++) {
        if (!(fabs(values[i]) <= LARGEST_VALUE)) {
            return MXB_BAD_AT(data->y->place,
                              "data.y, '%.200s', is %g where %s is %.6g; it must be a finite number "
                              "everywhere, of size at most %g",
                              data->y->text, values[i], points.dimension == 1 ? "x" : "x1", points.values[i],
                              LARGEST_VALUE);
        }
    }
    return MXB_OK;
}

void mxb_mean_and_deviation(const double *values, size_t count, size_t stride, double *mean, double *deviation) {
    double shift = 0;
    double spread = 0;
    for (size_t i = 0; i < count; i++) {
        shift += (values[i * stride] - values[0]) / (double)count;
    }
    *mean = values[0] + shift;
    for (size_t i = 0; i < count; i++) {
        spread += pow(values[i * stride] - *mean, 2) / (double)count;
    }
    *deviation = spread > 0 ? sqrt(spread) : 1;
}

static void standardize(double *column, size_t n) {
    double mean = 0;
    double deviation = 0;
    mxb_mean_and_deviation(column, n, 1, &mean, &deviation);
    /* The rounding of a large mean would swamp close points, and tiny ones have no squares. Differences are exact. */
    if (fabs(mean) > 16 * deviation || mxb_largest(n, column) < 1e-100) {
        for (size_t i = n; i-- > 0;) {
            column[i] -= column[0];
        }
        const double spread = mxb_largest(n, column);
        for (size_t i = 0; spread > 0 && i < n; i++) {
            column[i] /= spread;
        }
        mxb_mean_and_deviation(column, n, 1, &mean, &deviation);
    }
    for (size_t i = 0; i < n; i++) {
        column[i] = (column[i] - mean) / deviation;
    }
}

static mxb_status find_twins(mxb_arena *arena, mxb_data *data, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_points points = data->points;
    const size_t slots = 2 * points.count + 1;
    MXB_ARRAY(size_t, slot, &scratch, slots); /* 1 + a state, by the hash of its point */
    MXB_NEW(data->twin, arena, points.count);
    for (size_t i = 0; i < points.count; i++) {
        uint64_t hash = 0;
        for (size_t j = 0; j < points.dimension; j++) {
            hash = (hash ^ hash >> 32) * 1099511628211U + mxb_bits_of(points.values[j * points.stride + i] + 0.0);
        }
        for (size_t same = 0; same < points.dimension; hash++) {
            size_t *at = &slot[hash % slots];
            *at = *at ? *at : i + 1;
            data->twin[i] = *at - 1;
            const double *x = points.values;
            for (same = 0; same < points.dimension && x[i] == x[data->twin[i]]; same++) {
                x += points.stride;
            }
        }
    }
    return MXB_OK;
}

static mxb_status attach_finite(mxb_arena *arena, mxb_data *data, const mxb_chain *chain, mxb_error *error) {
    const size_t n = chain->states;
    const size_t dimension = data->points.dimension;
    MXB_ARRAY(size_t, row_of, arena, n);
    MXB_TRY(mxb_match_rows(data, &data->x_array, chain, row_of, error));
    size_t *label_row_of = row_of;
    if (!data->file && (data->x_array.labels || data->y_array.labels)) {
        MXB_NEW(label_row_of, arena, n);
        MXB_TRY(mxb_match_rows(data, &data->y_array, chain, label_row_of, error));
    }
    MXB_ARRAY(double, x, arena, n *dimension);
    MXB_NEW(data->label, arena, n);
    data->points = (mxb_points){x, n, dimension, n};
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < dimension; j++) {
            x[j * n + i] =
                data->given_x.values ? data->given_x.values[row_of[i] * dimension + j] : (double)i / (double)n;
        }
        data->label[i] = data->given_y ? data->given_y[label_row_of[i]] : 0;
    }
    if (!data->given_y) {
        MXB_TRY(mxb_data_evaluate(data, data->points, data->label, error));
    }
    const double largest = fmax(mxb_largest(n, data->label), mxb_largest(n * dimension, x));
    if (largest > LARGEST_VALUE) {
        return MXB_BAD_AT(data->section->place, "the data has a value of size %g; rescale it to at most %g", largest,
                          LARGEST_VALUE);
    }
    for (double *column = x; data->standardize && column < x + n * dimension; column += n) {
        standardize(column, n);
    }
    return find_twins(arena, data, error);
}

mxb_status mxb_data_attach(mxb_arena *arena, mxb_data *data, const mxb_chain *chain, mxb_error *error) {
    if (!chain->states && (data->rows || data->standardize)) {
        return MXB_BAD_AT(data->section->place,
                          "on a continuous chain x is the state itself; give data.y as a formula, "
                          "with no data.x, data.file or data.standardize");
    }
    data->points.dimension = chain->states ? MXB_MAX(data->given_x.columns, 1) : chain->dimension;
    if (!data->given_y) {
        MXB_TRY(mxb_formula_parse(arena, data->y->text, (mxb_scope){NULL, 0, data->points.dimension}, data->y->place,
                                  "data.y", &data->formula, error));
    }
    return chain->states ? attach_finite(arena, data, chain, error) : MXB_OK;
}
