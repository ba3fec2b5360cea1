/* Parameter tables. One table validates a section's keys, fills in their defaults and stores their values. */
#ifndef MXB_BASE_PARAMS_H
#define MXB_BASE_PARAMS_H

#include "base/node.h"

typedef enum {
    MXB_REAL, /* these five are stored as double, and are NaN when absent */
    MXB_POSITIVE,
    MXB_NONNEGATIVE,
    MXB_FRACTION,      /* in [0, 1] */
    MXB_OPEN_FRACTION, /* in (0, 1) */
    MXB_WHOLE,         /* uint64_t, from `least` to `most` */
    MXB_FLAG,          /* bool */
    MXB_CHOICE,        /* int: the position among `choices` */
    MXB_STRING,        /* const char * */
    MXB_ANY            /* mxb_node * */
} mxb_param_kind;

typedef struct {
    const char *name; /* NULL ends a table */
    mxb_param_kind kind;
    size_t offset;
    const char *help;
    const char *fallback; /* the default, which is written into the section */
    bool required;
    const char *choices; /* "a|b|c" */
    uint64_t least, most;
} mxb_param;

/* Starts a row for the field of the same name. */
#define MXB_PARAM(type, field, param_kind) .name = #field, .kind = (param_kind), .offset = offsetof(type, field)

typedef struct {
    const mxb_param *params; /* may be NULL */
    void *target;
} mxb_binding;

/* Checks `section`, a map called `name` in messages, against all of the tables together. */
mxb_status mxb_bind(mxb_arena *arena, mxb_node *section, const char *name, const mxb_binding *bindings, size_t count,
                    mxb_error *error);
/* Checks and stores one value. `label` is its full name. */
mxb_status mxb_bind_value(const mxb_param *param, mxb_node *value, const char *label, void *target, mxb_error *error);

/* Admits the key `type`, which mxb_bind_type reads; its target is NULL. */
extern const mxb_param mxb_type_params[];

/* The position of the section's `type` among `names`. */
mxb_status mxb_bind_type(const mxb_node *section, const char *name, const char *const *names, size_t count,
                         size_t *index, mxb_error *error);

typedef struct {
    size_t rows, columns;
    double *values; /* row-major */
} mxb_matrix;

/* A list of equally long lists of numbers; a list of numbers is one column. */
mxb_status mxb_node_matrix(mxb_arena *arena, const mxb_node *node, const char *label, mxb_matrix *matrix,
                           mxb_error *error);
/* A list of `count` numbers; a single number will do if count is 1. */
mxb_status mxb_node_vector(mxb_arena *arena, const mxb_node *node, const char *label, size_t count, double **values,
                           mxb_error *error);

#endif
