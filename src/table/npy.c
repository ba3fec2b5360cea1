/* NumPy's .npy format: a mark, a version, the length of a header, that header as a Python dictionary, and the numbers.
 */
#include "table/array.h"

#include "base/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char MARK[] = "\x93NUMPY";

enum { MOST_AXES = 3 };

typedef struct {
    char kind; /* f, i, u or b */
    size_t bytes;
    bool big_endian, by_column;
    size_t axes, shape[MOST_AXES + 1];
} layout;

bool mxb_is_npy(const mxb_input *input) {
    return input->length >= strlen(MARK) && memcmp(input->bytes, MARK, strlen(MARK)) == 0;
}

/* What follows a key of the header, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static mxb_status read_type(const char *type, mxb_place place, layout *at, mxb_error *error) {
    char name[8];
    mxb_format(name, sizeof name, "%.*s", (int)strcspn(type, "'\""), type);
    if (!name[0] || !strchr("<>|=", name[0]) || mxb_word_index("f2|f4|f8|i1|i2|i4|i8|u1|u2|u4|u8|b1", name + 1) < 0 ||
        name[1] < 'a') {
        return MXB_BAD_AT(place, "this array holds %s, where real numbers are needed; %s",
                          name[0] == '['                     ? "records"
                          : !name[0]                         ? "no known type"
                          : name[1] == 'O'                   ? "Python objects"
                          : name[1] == 'c'                   ? "complex numbers"
                          : name[1] == 'U' || name[1] == 'S' ? "text"
                                                             : "numbers of another type",
                          "save array.astype(float), or save a table or a sparse matrix as CSV or Matrix Market");
    }
    *at = (layout){name[1], (size_t)(name[2] - '0'), name[0] == '>'};
    return MXB_OK;
}

static mxb_status read_header(const char *header, mxb_place place, layout *at, mxb_error *error) {
    MXB_TRY(read_type(value_of(header, "descr"), place, at, error));
    at->by_column = mxb_starts_with(value_of(header, "fortran_order"), "True");
    const char *shape = value_of(header, "shape");
    for (shape += strspn(shape, "( "); *shape >= '0' && *shape <= '9' && at->axes <= MOST_AXES;
         shape += strspn(shape, "L, ")) {
        char *end = NULL;
        at->shape[at->axes++] = strtoull(shape, &end, 10);
        shape = end;
    }
    if (at->axes == 0 || at->axes > MOST_AXES) {
        return MXB_BAD_AT(place, "this array has %s; it must have from 1 to %d",
                          at->axes ? "more than 3 axes" : "no axis", MOST_AXES);
    }
    return MXB_OK;
}

static double half_precision(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31 ? (fraction > 0 ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double number_at(const layout *at, const unsigned char *bytes) {
    uint64_t bits = 0;
    for (size_t i = 0; i < at->bytes; i++) {
        bits = bits << 8 | bytes[at->big_endian ? i : at->bytes - 1 - i];
    }
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } whole = {bits};
    if (at->kind == 'f') {
        return at->bytes == 8 ? whole.value : at->bytes == 4 ? single.value : half_precision(bits);
    }
    const bool negative = at->kind == 'i' && bytes[at->big_endian ? 0 : at->bytes - 1] >= 128;
    return negative ? -(double)((0 - bits) & UINT64_MAX >> (64 - 8 * at->bytes)) : (double)bits;
}

/* Where the entry that is k-th in row-major order lies. */
static size_t position_of(const layout *at, size_t k) {
    size_t position = 0;
    for (size_t axis = at->axes; at->by_column && axis-- > 0; k /= at->shape[axis]) {
        position = position * at->shape[axis] + k % at->shape[axis];
    }
    return at->by_column ? position : k;
}

mxb_status mxb_npy_read(mxb_arena *arena, const mxb_input *input, mxb_array_input *array, mxb_error *error) {
    const mxb_place place = {input->path, 0};
    const unsigned char *bytes = (const unsigned char *)input->bytes;
    const size_t start = input->length < 12 || bytes[6] == 1 ? 10 : 12;
    const size_t length = input->length < 12 ? 12 : (size_t)number_at(&(layout){'u', start - 8}, bytes + 8);
    if (start + length > input->length) {
        return MXB_BAD_AT(place, "this .npy file is cut short; save or copy it again");
    }
    const char *header = mxb_arena_copy(arena, input->bytes + start, length);
    layout at;
    MXB_TRY(header ? read_header(header, place, &at, error) : MXB_NO_MEMORY());
    double count = 1;
    for (size_t axis = 0; axis < at.axes; axis++) {
        count *= (double)at.shape[axis];
    }
    const double stored = (double)(input->length - start - length) / (double)at.bytes;
    if (count == 0 || count != stored) {
        return MXB_BAD_AT(place, "%s",
                          count == 0       ? "this array is empty"
                          : count > stored ? "this .npy file is cut short; save or copy it again"
                                           : "this .npy file has more bytes than its array; save one array a file");
    }
    const size_t columns = at.axes > 1 ? at.shape[at.axes - 1] : 1;
    MXB_TRY(mxb_require_memory(16 * count, input->path, "use a smaller file", error));
    MXB_ARRAY(double, values, arena, (size_t)count);
    *array = (mxb_array_input){MXB_DENSE_ARRAY, (size_t)count / columns, columns, (size_t)count, 0, values};
    for (size_t k = 0; k < array->count; k++) {
        values[k] = number_at(&at, bytes + start + length + position_of(&at, k) * at.bytes);
    }
    return MXB_OK;
}
