#include "base/json.h"

#include "base/escape.h"
#include "base/unicode.h"

#include <jansson.h>
#include <math.h>

void mxb_json_release(mxb_json *json) {
    json_decref(json->object);
    *json = (mxb_json){0};
}

static json_t *new_string(const char *raw) {
    MXB_TEXT(valid);
    mxb_put_utf8(&valid, raw);
    return valid.failed ? NULL : json_string(mxb_text_string(&valid));
}

static json_t *new_number(double value) {
    if (!isfinite(value)) {
        return json_null();
    }
    return value == floor(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

/* Jansson takes over `value`, and reports a NULL object or value as a failure. */
static void set(mxb_json *json, const char *key, json_t *value) {
    if (!json->object) {
        json->object = json_object();
    }
    json->failed |= json_object_set_new(json->object, key, value) != 0;
}

static void append(mxb_json *json, const char *key, json_t *value) {
    if (!json_object_get(json->object, key)) {
        set(json, key, json_array());
    }
    json->failed |= json_array_append_new(json_object_get(json->object, key), value) != 0;
}

void mxb_json_set_text(mxb_json *json, const char *key, const char *value) {
    set(json, key, new_string(value));
}

void mxb_json_set_number(mxb_json *json, const char *key, double value) {
    set(json, key, new_number(value));
}

void mxb_json_set_flag(mxb_json *json, const char *key, bool value) {
    set(json, key, json_boolean(value));
}

void mxb_json_set_null(mxb_json *json, const char *key) {
    set(json, key, json_null());
}

void mxb_json_set_object(mxb_json *json, const char *key, const mxb_json *other) {
    json->failed |= other->failed;
    set(json, key, other->object ? json_incref(other->object) : json_object());
}

void mxb_json_append_text(mxb_json *json, const char *key, const char *value) {
    append(json, key, new_string(value));
}

void mxb_json_append_number(mxb_json *json, const char *key, double value) {
    append(json, key, new_number(value));
}

void mxb_json_append_object(mxb_json *json, const char *key, const mxb_json *other) {
    json->failed |= other->failed;
    append(json, key, other->object ? json_incref(other->object) : json_object());
}

static int collect(const char *bytes, size_t count, void *text) {
    mxb_put_bytes(text, bytes, count);
    return 0;
}

void mxb_put_json(mxb_text *out, const mxb_json *json, mxb_json_style style) {
    MXB_TEXT(dump);
    if (json->failed || json_dump_callback(json->object, collect, &dump, style == MXB_INDENTED ? JSON_INDENT(2) : 0) ||
        dump.failed) {
        out->failed = true;
        return;
    }
    /* JSON allows delete, C1 and bidirectional controls raw in a string, but they would steer a terminal. */
    for (const char *at = mxb_text_string(&dump); *at;) {
        uint32_t code = 0;
        const size_t length = mxb_utf8_character(at, &code);
        if (code != '\n' && mxb_is_control(code)) {
            mxb_putf(out, "\\u%04x", (unsigned)code);
        } else {
            mxb_put_bytes(out, at, length);
        }
        at += length;
    }
}
