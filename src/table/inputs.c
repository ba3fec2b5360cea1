#include "table/inputs.h"

#include "base/file.h"
#include "base/limits.h"

#include <zlib.h>

mxb_status mxb_inputs_add(mxb_inputs *inputs, mxb_input input, mxb_error *error) {
    MXB_GROW(inputs->input, inputs->arena, inputs->count, inputs->capacity);
    input.owner = inputs;
    inputs->input[inputs->count++] = input;
    return MXB_OK;
}

mxb_word mxb_input_digest(const mxb_input *input) {
    const Bytef *bytes = (const Bytef *)input->bytes;
    mxb_word digest;
    if (input->digest) {
        mxb_format(digest.text, sizeof digest.text, "%s", input->digest);
    } else {
        mxb_format(digest.text, sizeof digest.text, "%zu %08lx %08lx", input->length, crc32_z(0, bytes, input->length),
                   adler32_z(1, bytes, input->length));
    }
    return digest;
}

mxb_status mxb_input_keep(mxb_inputs *inputs, const mxb_text *bytes, mxb_input *input, mxb_error *error) {
    MXB_TRY(mxb_text_keep(bytes, inputs->arena, &input->bytes, error));
    input->length = bytes->length;
    input->owner = inputs;
    input->digest = NULL;
    return input->length > MXB_MOST_STORED_BYTES
               ? mxb_keep(mxb_input_digest(input).text, inputs->arena, &input->digest, error)
               : MXB_OK;
}

static mxb_status load(mxb_inputs *inputs, mxb_place named_at, mxb_input *input, mxb_error *error) {
    MXB_TEXT(bytes);
    MXB_TRY(mxb_read_file(input->path, named_at, MXB_MOST_TABLE_BYTES, inputs->monitor, &bytes, error));
    return mxb_input_keep(inputs, &bytes, input, error);
}

static mxb_status load_again(mxb_inputs *inputs, mxb_place named_at, mxb_input *input, mxb_error *error) {
    mxb_input found = *input;
    MXB_TRY(load(inputs, named_at, &found, error));
    if (!found.digest || !mxb_same(found.digest, input->digest)) {
        return MXB_BAD_AT(named_at, "the input '%s' was too large to be saved with the results, and has changed since",
                          input->path);
    }
    *input = found;
    return MXB_OK;
}

mxb_status mxb_inputs_get(mxb_inputs *inputs, const mxb_node *name, mxb_input *input, mxb_error *error) {
    if (name->kind != MXB_SCALAR) {
        return MXB_BAD_AT(name->place, "%s must be the name of one file", name->key);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (mxb_same(inputs->input[i].name, name->text)) {
            MXB_TRY(inputs->input[i].digest && !inputs->input[i].bytes
                        ? load_again(inputs, name->place, &inputs->input[i], error)
                        : MXB_OK);
            *input = inputs->input[i];
            return MXB_OK;
        }
    }
    for (size_t i = inputs->given ? inputs->given->count : 0; i-- > 0;) {
        if (mxb_same(inputs->given->input[i].name, name->text)) {
            *input = inputs->given->input[i];
            input->owner = inputs;
            return mxb_inputs_add(inputs, *input, error);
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
    MXB_TRY(load(inputs, name->place, input, error));
    return mxb_inputs_add(inputs, *input, error);
}

static mxb_status keep_warning(mxb_inputs *inputs, const char *message, mxb_error *error) {
    for (size_t i = 0; i < inputs->warnings; i++) {
        if (mxb_same(inputs->warning[i], message)) {
            return MXB_OK; /* another case has read the same file */
        }
    }
    MXB_GROW(inputs->warning, inputs->arena, inputs->warnings, inputs->warning_capacity);
    MXB_TRY(mxb_keep(message, inputs->arena, &inputs->warning[inputs->warnings], error));
    inputs->warnings++;
    return MXB_OK;
}

MXB_PRINTF(5, 0)
static mxb_status report(const mxb_input *input, size_t line, bool refuse, mxb_error *error, const char *format,
                         va_list arguments) {
    char text[sizeof error->message];
    mxb_error warning;
    mxb_vformat(text, sizeof text, format, arguments);
    mxb_set_error(refuse ? error : &warning, MXB_BAD_INPUT, (mxb_place){input->path, line}, "%s", text);
    if (refuse) {
        return MXB_BAD_INPUT;
    }
    return input->owner ? keep_warning(input->owner, warning.message, error) : MXB_OK;
}

mxb_status mxb_warn(const mxb_input *input, size_t line, mxb_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const mxb_status status = report(input, line, false, error, format, arguments);
    va_end(arguments);
    return status;
}

mxb_status mxb_doubt(const mxb_input *input, size_t line, mxb_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const mxb_status status = report(input, line, input->owner && input->owner->bare, error, format, arguments);
    va_end(arguments);
    return status;
}
