/* A results file is an HDF5 image and then a seal, which HDF5 ignores:
 *     "MIXBOUND", the image's length (8 bytes), the format's version (4), and the CRC-32 of all before it (4),
 * with numbers little-endian. HDF5 does not protect its strings, so nothing is read from an image whose seal fails. */
#include "results/variables.h"

#include "base/file.h"

#include <string.h>
#include <zlib.h>

enum { SEAL_BYTES = 24 };

static const char MAGIC[] = "MIXBOUND";

static void put_number(mxb_text *out, uint64_t value, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        mxb_put_bytes(out, &(unsigned char){(unsigned char)(value >> 8 * i)}, 1);
    }
}

static uint64_t get_number(const char *at, size_t bytes) {
    uint64_t value = 0;
    while (bytes-- > 0) {
        value = value << 8 | (unsigned char)at[bytes];
    }
    return value;
}

static uint64_t checksum(const char *bytes, size_t length) {
    return crc32_z(0, (const unsigned char *)bytes, length);
}

static mxb_status encode(const mxb_results *r, mxb_text *file, mxb_error *error) {
    MXB_TRY(mxb_image_write(r, file, error));
    const size_t length = file->length;
    mxb_put(file, MAGIC);
    put_number(file, length, 8);
    put_number(file, MXB_FORMAT_VERSION, 4);
    put_number(file, checksum(file->data, file->length), 4);
    return mxb_text_check(file, error);
}

mxb_status mxb_results_save(const mxb_results *r, const char *path, mxb_error *error) {
    MXB_TEXT(file);
    MXB_TRY(encode(r, &file, error));
    return mxb_replace_file(path, file.data, file.length, error);
}

mxb_status mxb_results_write(const mxb_results *results, mxb_write_fn write, void *user, mxb_error *error) {
    MXB_TEXT(file);
    if (results->work.tallied_claims > 0) {
        return MXB_BAD("results that were narrowed to one claim cannot be written");
    }
    MXB_TRY(encode(results, &file, error));
    return mxb_text_flush(&file, write, user, error);
}

mxb_status mxb_results_decode(const char *path, const mxb_text *file, mxb_results **results, mxb_error *error) {
    const mxb_place place = {path, 0};
    const size_t length = file->length >= SEAL_BYTES ? file->length - SEAL_BYTES : 0;
    const char *seal = file->data + length;
    const bool marked = length > 0 && memcmp(seal, MAGIC, 8) == 0;
    const bool sealed =
        marked && get_number(seal + 8, 8) == length && get_number(seal + 20, 4) == checksum(file->data, length + 20);
    /* A later format may have no seal, and is asked its version. HDF5 never sees an image that is known to be damaged.
     */
    const long version = sealed   ? (long)get_number(seal + 16, 4)
                         : marked ? 0
                                  : mxb_image_version(file->data, file->length);
    if (version > MXB_FORMAT_VERSION) {
        return MXB_BAD_AT(place,
                          "this file has format version %ld, which is newer than the %d that mixbound %s reads; "
                          "upgrade mixbound",
                          version, MXB_FORMAT_VERSION, mxb_version());
    }
    if (!sealed && (marked || mxb_starts_with(file->data, "\x89HDF"))) {
        return MXB_BAD_AT(place, marked ? "the file is damaged, or another program has changed it: its checksum is "
                                          "wrong; restore it from a copy, or run the study again"
                                        : "the file is damaged or truncated, or is not as mixbound wrote it: its "
                                          "checksum is missing; restore it from a copy, or run the study again");
    }
    if (!sealed) {
        return MXB_BAD_AT(place,
                          "this is not a mixbound results file, or it is damaged; `mixbound run STUDY` makes one");
    }
    MXB_RESULTS(made);
    MXB_TRY(mxb_results_new(&made, error));
    MXB_TRY(mxb_image_read(path, file->data, length, made, error));
    MXB_TRY(mxb_keep(path, &made->arena, &made->path, error));
    *results = made;
    made = NULL;
    return MXB_OK;
}

mxb_status mxb_results_read(const char *path, mxb_results **results, mxb_error *error) {
    MXB_TEXT(file);
    *results = NULL;
    MXB_TRY(mxb_read_file(path, (mxb_place){0}, SIZE_MAX / 4, NULL, &file, error));
    return mxb_results_decode(path, &file, results, error);
}
