#include "results/hdf5.h"

#include <hdf5_hl.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

mxb_hdf5_guard mxb_hdf5_enter(void) {
    mxb_hdf5_guard guard = {0};
    pthread_mutex_lock(&library_lock);
    H5Eget_auto2(H5E_DEFAULT, &guard.handler, &guard.handler_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return guard;
}

void mxb_hdf5_leave(const mxb_hdf5_guard *guard) {
    H5Eclear2(H5E_DEFAULT);
    H5Eset_auto2(H5E_DEFAULT, guard->handler, guard->handler_data);
    pthread_mutex_unlock(&library_lock);
}

void mxb_hdf5_close(const hid_t *id) {
    if (*id >= 0) {
        H5Idec_ref(*id);
    }
}

hid_t mxb_hdf5_text_type(void) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

/* A failure is remembered, and checked once at the end. */
typedef struct {
    const mxb_results *results;
    hid_t file, text, creation;
    bool failed;
} writer;

static void check(writer *w, int64_t outcome) {
    w->failed = w->failed || outcome < 0;
}

static void put_attribute(writer *w, hid_t object, const char *name, hid_t stored, hid_t held, hsize_t count,
                          const void *data) {
    MXB_HID(space) = count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    MXB_HID(attribute) = H5Acreate2(object, name, stored, space, H5P_DEFAULT, H5P_DEFAULT);
    check(w, H5Awrite(attribute, held, data));
}

static void put_text_attribute(writer *w, hid_t object, const char *name, const char *text) {
    put_attribute(w, object, name, w->text, w->text, 0, (const void *)&text);
}

static hid_t create(writer *w, const char *path, const char *meaning, hid_t stored, int rank, const hsize_t *shape) {
    MXB_HID(space) = H5Screate_simple(rank, shape, NULL);
    const hid_t dataset = H5Dcreate2(w->file, path, stored, space, H5P_DEFAULT, w->creation, H5P_DEFAULT);
    put_text_attribute(w, dataset, "long_name", meaning);
    return dataset;
}

static void put_array(writer *w, const mxb_variable *variable, const void *data) {
    const size_t rank = mxb_variable_rank(variable);
    const hid_t stored[] = {H5T_IEEE_F64LE, H5T_STD_I64LE, H5T_STD_I8LE, H5T_STD_I8LE, w->text};
    hsize_t shape[MXB_COUNT(variable->dim)];
    for (size_t i = 0; i < rank; i++) {
        shape[i] = w->results->size[variable->dim[i]];
    }
    MXB_HID(dataset) = create(w, variable->path, variable->meaning, stored[variable->type], (int)rank, shape);
    check(w, H5Dwrite(dataset, variable->type == MXB_TEXTS ? w->text : H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                      data));
    if (variable->type == MXB_VERDICTS) {
        static const int values[] = {MXB_NOT_APPLICABLE, MXB_HOLDS, MXB_UNDECIDED, MXB_REFUTED, MXB_HOLDS_ESTIMATED};
        put_attribute(w, dataset, "flag_values", H5T_STD_I8LE, H5T_NATIVE_INT, MXB_COUNT(values), values);
        put_text_attribute(w, dataset, "flag_meanings", MXB_VERDICT_WORDS);
    }
    for (size_t i = 0; !strchr(variable->path, '/') && i < rank; i++) {
        const char *name = mxb_dim_name(variable->dim[i]);
        if (mxb_same(name, variable->path)) {
            check(w, H5DSset_scale(dataset, name));
        } else {
            MXB_HID(scale) = H5Dopen2(w->file, name, H5P_DEFAULT);
            check(w, H5DSattach_scale(dataset, scale, (unsigned)i));
        }
    }
}

typedef struct {
    const void *data;
    size_t bytes;
    bool failed;
} blob;

static blob blob_at(const mxb_results *r, const mxb_variable *variable, size_t i) {
    if (variable->type == MXB_RANGE_BLOBS) {
        const mxb_ranges *set = (const mxb_ranges *)mxb_variable_data(r, variable) + i;
        return (blob){set->range, set->count * sizeof *set->range, set->failed};
    }
    const mxb_text *text = (const mxb_text *)mxb_variable_data(r, variable) + i;
    return (blob){text->data, text->length, text->failed};
}

static mxb_status put_blobs(writer *w, const mxb_variable *variable, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t count = w->results->size[variable->dim[0]];
    const bool words = variable->type == MXB_RANGE_BLOBS;
    MXB_ARRAY(double, ends, &scratch, count);
    hsize_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const blob part = blob_at(w->results, variable, i);
        MXB_TRY(part.failed ? MXB_NO_MEMORY() : MXB_OK);
        total += part.bytes / (words ? 8 : 1);
        ends[i] = (double)total;
    }
    char path[64];
    mxb_format(path, sizeof path, "%s_end", variable->path);
    put_array(w, &(mxb_variable){path, "where each part ends", 0, MXB_COUNTS, {variable->dim[0]}}, ends);
    if (total == 0) {
        return MXB_OK;
    }
    MXB_HID(dataset) = create(w, variable->path, variable->meaning, words ? H5T_STD_U64LE : H5T_STD_U8LE, 1, &total);
    for (size_t i = 0; i < count; i++) {
        const hsize_t start = i ? (hsize_t)ends[i - 1] : 0;
        const hsize_t length = (hsize_t)ends[i] - start;
        MXB_HID(held) = H5Screate_simple(1, &length, NULL);
        MXB_HID(part) = H5Dget_space(dataset);
        if (length > 0) {
            check(w, H5Sselect_hyperslab(part, H5S_SELECT_SET, &start, NULL, &length, NULL));
            check(w, H5Dwrite(dataset, words ? H5T_NATIVE_UINT64 : H5T_NATIVE_UINT8, held, part, H5P_DEFAULT,
                              blob_at(w->results, variable, i).data));
        }
    }
    return MXB_OK;
}

/* `steps` is a variable already. */
static mxb_status put_swept(writer *w, size_t axis, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_results *r = w->results;
    MXB_ARRAY(double, numbers, &scratch, r->size[MXB_CASE]);
    MXB_ARRAY(const char *, texts, &scratch, r->size[MXB_CASE]);
    const mxb_variable variable = mxb_swept_variable(r, axis);
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        numbers[c] = mxb_axis_number(r, c, axis);
        texts[c] = r->axis_text[c * r->size[MXB_AXIS] + axis];
    }
    if (!mxb_same(r->axis_key[axis], "steps")) {
        put_array(w, &variable, variable.type == MXB_REALS ? (const void *)numbers : (const void *)texts);
    }
    return MXB_OK;
}

static void put_attributes(writer *w) {
    const int version = MXB_FORMAT_VERSION;
    put_text_attribute(w, w->file, "format", "mixbound");
    put_attribute(w, w->file, "format_version", H5T_STD_I32LE, H5T_NATIVE_INT, 0, &version);
    for (const mxb_attribute *attribute = mxb_attributes; attribute->name; attribute++) {
        const void *field = (const char *)w->results + attribute->offset;
        if (attribute->type == MXB_TEXTS) {
            put_text_attribute(w, w->file, attribute->name, *(const char *const *)field);
        } else {
            put_attribute(w, w->file, attribute->name, attribute->type == MXB_COUNTS ? H5T_STD_I64LE : H5T_IEEE_F64LE,
                          H5T_NATIVE_DOUBLE, 0, field);
        }
    }
}

static mxb_status list_constants(writer *w, mxb_error *error) {
    MXB_TEXT(names);
    for (size_t i = 0; i < w->results->constants.count; i++) {
        const mxb_named_constant *constant = &w->results->constants.item[i];
        if (!constant->absent) {
            mxb_putf(&names, "%s%s", names.length ? " " : "", constant->name);
        }
    }
    MXB_TRY(mxb_text_check(&names, error));
    put_text_attribute(w, w->file, "constants", mxb_text_string(&names));
    return MXB_OK;
}

static mxb_status put_everything(writer *w, hid_t group_creation, mxb_error *error) {
    MXB_HID(state) = H5Gcreate2(w->file, "state", H5P_DEFAULT, group_creation, H5P_DEFAULT);
    MXB_HID(figures) = H5Gcreate2(w->file, "figures", H5P_DEFAULT, group_creation, H5P_DEFAULT);
    put_attributes(w);
    MXB_TRY(list_constants(w, error));
    for (size_t i = 0; i < mxb_variable_count(w->results); i++) {
        const mxb_variable variable = mxb_variable_at(w->results, i);
        if (!mxb_variable_is_stored(w->results, &variable)) {
            continue;
        }
        if (variable.type >= MXB_BYTE_BLOBS) {
            MXB_TRY(put_blobs(w, &variable, error));
        } else {
            put_array(w, &variable, mxb_variable_data(w->results, &variable));
        }
    }
    for (size_t axis = 0; axis < w->results->size[MXB_AXIS]; axis++) {
        MXB_TRY(put_swept(w, axis, error));
    }
    return MXB_OK;
}

/* More than the image can need. It is reserved first, because HDF5 cannot close a file whose memory ran out. */
static size_t image_bound(const mxb_results *r) {
    size_t bytes = ((size_t)4 << 20) + (size_t)mxb_results_bytes(r->size);
    bytes += 2 * (strlen(r->study) + strlen(r->title) + strlen(r->command)) + 65536 * r->size[MXB_AXIS];
    bytes += r->constants.count * (4096 + sizeof(double) * r->size[MXB_CASE]);
    for (size_t i = 0; i < mxb_variable_count(r); i++) {
        const mxb_variable variable = mxb_variable_at(r, i);
        const void *data = mxb_variable_data(r, &variable);
        for (size_t k = 0; variable.type >= MXB_TEXTS && k < (size_t)mxb_variable_length(&variable, r->size); k++) {
            bytes += variable.type == MXB_TEXTS ? 4 * (strlen(((const char *const *)data)[k]) + 48)
                                                : blob_at(r, &variable, k).bytes;
        }
    }
    return bytes;
}

static void *image_resize(void *old, size_t size, H5FD_file_image_op_t operation, void *user) {
    (void)old;
    (void)operation;
    const mxb_text *image = user;
    return size < image->capacity ? image->data : NULL;
}

static void *image_allocate(size_t size, H5FD_file_image_op_t operation, void *user) {
    return image_resize(NULL, size, operation, user);
}

static herr_t image_keep(void *block, H5FD_file_image_op_t operation, void *user) {
    (void)block;
    (void)operation;
    (void)user;
    return 0;
}

static void *share_user(void *user) {
    return user;
}

static herr_t keep_user(void *user) {
    (void)user;
    return 0;
}

mxb_status mxb_image_write(const mxb_results *results, mxb_text *image, mxb_error *error) {
    if (!mxb_text_reserve(image, image_bound(results))) {
        return MXB_NO_MEMORY();
    }
    MXB_HDF5_GUARD();
    MXB_HID(access) = H5Pcreate(H5P_FILE_ACCESS);
    MXB_HID(file_creation) = H5Pcreate(H5P_FILE_CREATE);
    MXB_HID(group_creation) = H5Pcreate(H5P_GROUP_CREATE);
    MXB_HID(creation) = H5Pcreate(H5P_DATASET_CREATE);
    MXB_HID(text) = mxb_hdf5_text_type();
    writer w = {.results = results, .text = text, .creation = creation};
    H5FD_file_image_callbacks_t callbacks = {image_allocate, NULL,      image_resize, image_keep,
                                             share_user,     keep_user, image};
    check(&w, H5Pset_fapl_core(access, 1 << 20, 0));
    check(&w, H5Pset_file_image_callbacks(access, &callbacks));
    check(&w, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    const hid_t lists[] = {file_creation, group_creation, creation};
    for (size_t i = 0; i < MXB_COUNT(lists); i++) { /* netCDF lists things in the order of their creation */
        const unsigned order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
        check(&w, H5Pset_obj_track_times(lists[i], 0));
        check(&w, H5Pset_attr_creation_order(lists[i], order));
        check(&w, lists[i] == creation ? 0 : H5Pset_link_creation_order(lists[i], order));
    }
    w.file = H5Fcreate(MXB_IMAGE_NAME, H5F_ACC_TRUNC, file_creation, access);
    const mxb_status status = put_everything(&w, group_creation, error);
    check(&w, H5Fflush(w.file, H5F_SCOPE_GLOBAL));
    const ssize_t length = H5Fget_file_image(w.file, NULL, 0);
    check(&w, length);
    check(&w, H5Fclose(w.file));
    MXB_TRY(status);
    image->length = w.failed ? 0 : (size_t)length;
    return w.failed ? MXB_FAIL(MXB_SYSTEM, "HDF5 could not lay out the results in memory") : MXB_OK;
}
