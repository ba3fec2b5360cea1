/* Writes JSON objects. A failed allocation is remembered, and passed on to the text that takes the object. */
#ifndef MXB_BASE_JSON_H
#define MXB_BASE_JSON_H

#include "base/text.h"

typedef struct {
    struct json_t *object; /* NULL until a field is set */
    bool failed;
} mxb_json;

#define MXB_JSON(name) __attribute__((cleanup(mxb_json_release))) mxb_json name = {0}

void mxb_json_release(mxb_json *json);

/* Fields keep their order. A whole number is written as an integer, and one that is not finite as null. */
void mxb_json_set_text(mxb_json *json, const char *key, const char *value);
void mxb_json_set_number(mxb_json *json, const char *key, double value);
void mxb_json_set_flag(mxb_json *json, const char *key, bool value);
void mxb_json_set_null(mxb_json *json, const char *key);
/* Shares the other's fields, which may be none. */
void mxb_json_set_object(mxb_json *json, const char *key, const mxb_json *other);
/* These add to the list under `key`, and start it if there is none. */
void mxb_json_append_text(mxb_json *json, const char *key, const char *value);
void mxb_json_append_number(mxb_json *json, const char *key, double value);
void mxb_json_append_object(mxb_json *json, const char *key, const mxb_json *other);

typedef enum { MXB_ONE_LINE, MXB_INDENTED } mxb_json_style;

void mxb_put_json(mxb_text *out, const mxb_json *json, mxb_json_style style);

#endif
