#include "table/inputs.h"

#include "base/file.h"
#include "base/limits.h"

mxb_status mxb_inputs_add(mxb_inputs *inputs, mxb_input input, mxb_error *error) {
    MXB_GROW(inputs->input, inputs->arena, inputs->count, inputs->capacity);
    inputs->input[inputs->count++] = input;
    return MXB_OK;
}

mxb_status mxb_inputs_get(mxb_inputs *inputs, const mxb_node *name, mxb_input *input, mxb_error *error) {
    if (name->kind != MXB_SCALAR) {
        return MXB_BAD_AT(name->place, "%s must be the name of one file", name->key);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (mxb_same(inputs->input[i].name, name->text)) {
            *input = inputs->input[i];
            return MXB_OK;
        }
    }
    if (!inputs->folder) {
        return MXB_BAD_AT(name->place, "the input '%s' is not among those that were saved", name->text);
    }
    MXB_TEXT(path);
    mxb_putf(&path, "%s%s", name->text[0] == '/' ? "" : inputs->folder, name->text);
    MXB_TRY(mxb_text_keep(&path, inputs->arena, &input->path, error));
    MXB_TRY(mxb_keep(name->text, inputs->arena, &input->name, error));
    if (mxb_same(name->place.file, MXB_SET_ORIGIN) && !mxb_file_exists(input->path)) {
        input->path = input->name; /* typed at a prompt, so perhaps relative to the current folder */
    }
    MXB_TEXT(bytes);
    MXB_TRY(mxb_read_file(input->path, name->place, MXB_MOST_TABLE_BYTES, &bytes, error));
    MXB_TRY(mxb_text_keep(&bytes, inputs->arena, &input->bytes, error));
    input->length = bytes.length;
    return mxb_inputs_add(inputs, *input, error);
}
