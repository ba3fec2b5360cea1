/* The public view of results: the variables of the file's root group, with the swept keys last. */
#include "results/variables.h"

#include <string.h>

static bool find_variable(const mxb_results *results, const char *name, mxb_variable *variable, mxb_nearest *nearest) {
    for (size_t i = 0; i < mxb_variable_count(results); i++) {
        *variable = mxb_variable_at(results, i);
        if (!strchr(variable->path, '/') && (variable->presence != MXB_WITH_TAILS || mxb_has_tails(results))) {
            mxb_nearest_offer(nearest, variable->path);
            if (mxb_same(variable->path, name)) {
                return true;
            }
        }
    }
    return false;
}

mxb_status mxb_results_array(const mxb_results *results, const char *name, mxb_array *array, mxb_error *error) {
    mxb_nearest nearest = {.wanted = name};
    mxb_variable variable;
    if (!find_variable(results, name, &variable, &nearest)) {
        return MXB_BAD("the results have no variable '%.60s'; the nearest is '%s'", name, nearest.best);
    }
    if (variable.type >= MXB_TEXTS) {
        return MXB_BAD("'%s' holds text; read it with mxb_results_label", name);
    }
    *array = (mxb_array){.rank = mxb_variable_rank(&variable), .values = mxb_variable_data(results, &variable)};
    for (size_t i = 0; i < array->rank && i < MXB_COUNT(array->shape); i++) {
        array->shape[i] = results->size[variable.dim[i]];
    }
    return MXB_OK;
}

const char *mxb_results_label(const mxb_results *results, const char *name, size_t index) {
    for (size_t axis = 0; axis < results->size[MXB_AXIS] && index < results->size[MXB_CASE]; axis++) {
        if (mxb_same(results->axis_key[axis], name)) {
            return results->axis_text[index * results->size[MXB_AXIS] + axis];
        }
    }
    mxb_variable variable;
    if (!find_variable(results, name, &variable, &(mxb_nearest){.wanted = name}) || variable.type != MXB_TEXTS ||
        (double)index >= mxb_variable_length(&variable, results->size)) {
        return NULL;
    }
    return ((const char *const *)mxb_variable_data(results, &variable))[index];
}

static bool is_swept_number(const mxb_results *r, size_t axis) {
    size_t c = 0;
    while (c < r->size[MXB_CASE] && !isnan(mxb_axis_number(r, c, axis))) {
        c++;
    }
    return c == r->size[MXB_CASE];
}

mxb_variable mxb_swept_variable(const mxb_results *r, size_t axis) {
    return (mxb_variable){
        r->axis_key[axis], "value of the swept key", 0, is_swept_number(r, axis) ? MXB_REALS : MXB_TEXTS, {MXB_CASE}};
}

/* *axis is size[MXB_AXIS] unless it is a swept key. `steps` is a variable already. */
static bool find_listed(const mxb_results *r, size_t index, mxb_variable *variable, size_t *axis) {
    *axis = r->size[MXB_AXIS];
    for (size_t i = 0; i < mxb_variable_count(r); i++) {
        *variable = mxb_variable_at(r, i);
        if (!strchr(variable->path, '/') && mxb_variable_is_stored(r, variable) && index-- == 0) {
            return true;
        }
    }
    for (*axis = 0; *axis < r->size[MXB_AXIS]; ++*axis) {
        if (!mxb_same(r->axis_key[*axis], "steps") && index-- == 0) {
            *variable = mxb_swept_variable(r, *axis);
            return true;
        }
    }
    return false;
}

static mxb_value_type public_type(mxb_variable_type type) {
    return type == MXB_REALS    ? MXB_REAL_VALUES
           : type == MXB_COUNTS ? MXB_WHOLE_VALUES
           : type == MXB_TEXTS  ? MXB_TEXT_VALUES
                                : MXB_SMALL_VALUES;
}

int mxb_results_variable(const mxb_results *results, size_t index, mxb_variable_info *info) {
    mxb_variable variable;
    size_t axis = 0;
    if (!find_listed(results, index, &variable, &axis)) {
        return 0;
    }
    *info =
        (mxb_variable_info){variable.path, variable.meaning, variable.type == MXB_VERDICTS ? MXB_VERDICT_WORDS : NULL,
                            public_type(variable.type), mxb_variable_rank(&variable)};
    for (size_t i = 0; i < info->rank && i < MXB_COUNT(info->shape); i++) {
        info->dimension[i] = mxb_dim_name(variable.dim[i]);
        info->shape[i] = results->size[variable.dim[i]];
    }
    return 1;
}

void mxb_results_values(const mxb_results *results, size_t index, double *values) {
    mxb_variable variable;
    size_t axis = 0;
    if (!find_listed(results, index, &variable, &axis) || variable.type >= MXB_TEXTS) {
        return;
    }
    const double *stored = axis == results->size[MXB_AXIS] ? mxb_variable_data(results, &variable) : NULL;
    for (size_t i = 0, count = (size_t)mxb_variable_length(&variable, results->size); i < count; i++) {
        values[i] = stored ? stored[i] : mxb_axis_number(results, i, axis);
    }
}

int mxb_results_attribute(const mxb_results *results, size_t index, mxb_attribute_info *info) {
    for (const mxb_attribute *attribute = mxb_attributes; attribute->name; attribute++) {
        const void *field = (const char *)results + attribute->offset;
        const bool is_text = attribute->type == MXB_TEXTS;
        if (index-- == 0) {
            *info = (mxb_attribute_info){attribute->name, public_type(attribute->type),
                                         is_text ? *(const char *const *)field : NULL,
                                         is_text ? NAN : *(const double *)field};
            return 1;
        }
    }
    return 0;
}
