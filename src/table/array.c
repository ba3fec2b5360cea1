#include "table/array.h"

#include <string.h>

static const char MARK[8] = "\x93MXBARR1";

typedef struct {
    char mark[sizeof MARK];
    uint64_t kind, rows, columns, count, texts;
} header;

bool mxb_is_array(const mxb_input *input) {
    return mxb_is_npy(input) || (input->length >= sizeof(header) && memcmp(input->bytes, MARK, sizeof MARK) == 0);
}

void mxb_array_pack(mxb_text *bytes, const mxb_array_input *array) {
    header head = {"", array->kind, array->rows, array->columns, array->count, array->texts};
    memcpy(head.mark, MARK, sizeof MARK);
    mxb_put_bytes(bytes, &head, sizeof head);
    mxb_put_bytes(bytes, array->value, array->count * sizeof *array->value);
    if (mxb_array_is_sparse(array)) {
        mxb_put_bytes(bytes, array->place, 2 * array->count * sizeof *array->place);
    }
    for (size_t i = 0; i < array->texts; i++) {
        mxb_put_bytes(bytes, array->text[i], strlen(array->text[i]) + 1);
    }
}

static bool has_right_texts(const mxb_array_input *array) {
    if (array->kind != MXB_TABLE_ARRAY) {
        const bool is_graph = array->kind == MXB_UNDIRECTED_GRAPH || array->kind == MXB_DIRECTED_GRAPH;
        return is_graph ? array->texts == array->rows + 1 && array->columns == array->rows
                        : array->texts == 0 || array->texts == array->rows;
    }
    size_t wanted = array->columns;
    for (size_t j = 0; j < array->columns; j++) {
        if (j >= array->texts || !array->text[j][0]) {
            return false;
        }
        wanted += array->text[j][0] == 't' ? array->rows : 0;
    }
    return array->texts == wanted;
}

static bool has_right_places(const mxb_array_input *array) {
    if (!mxb_array_is_sparse(array)) {
        return (double)array->count == (double)array->rows * (double)array->columns;
    }
    size_t k = 0;
    while (k < array->count && array->place[2 * k] < array->rows && array->place[2 * k + 1] < array->columns) {
        k++;
    }
    return k == array->count;
}

mxb_status mxb_array_unpack(mxb_arena *arena, const mxb_input *input, mxb_array_input *array, mxb_error *error) {
    if (mxb_is_npy(input)) {
        return mxb_npy_read(arena, input, array, error);
    }
    header head;
    memcpy(&head, input->bytes, sizeof head);
    const char *at = input->bytes + sizeof head;
    const char *end = input->bytes + input->length;
    *array = (mxb_array_input){
        (mxb_array_kind)(head.kind % 8), head.rows, head.columns, head.count, head.texts, (const void *)at};
    const size_t each = mxb_array_is_sparse(array) ? 16 : 8;
    bool whole = head.kind <= MXB_TABLE_ARRAY && head.rows > 0 && head.columns > 0 &&
                 head.count <= (size_t)(end - at) / each && head.texts <= input->length;
    MXB_ARRAY(const char *, text, arena, whole ? array->texts : 0);
    array->text = text;
    if (whole) {
        array->place = (const void *)(array->value + array->count);
        at += array->count * each;
    }
    for (size_t i = 0; whole && i < array->texts; i++) {
        const char *nul = memchr(text[i] = at, 0, (size_t)(end - at));
        whole = nul != NULL;
        at = nul ? nul + 1 : end;
    }
    return whole && at == end && has_right_texts(array) && has_right_places(array)
               ? MXB_OK
               : MXB_BAD_AT(((mxb_place){input->path, 0}), "this array is damaged");
}
