/* The files that a study names. Each is read once and kept, so that a results file can carry them. */
#ifndef MXB_TABLE_INPUTS_H
#define MXB_TABLE_INPUTS_H

#include "base/node.h"

typedef struct {
    const char *name; /* as the study writes it */
    const char *path; /* where it was found, for messages */
    const char *bytes;
    size_t length;
} mxb_input;

typedef struct {
    mxb_arena *arena;
    const char *folder; /* empty or ending in '/'; NULL if nothing may be read from disk */
    size_t count, capacity;
    mxb_input *input;
} mxb_inputs;

/* The origin of nodes that were set outside the study's file. */
#define MXB_SET_ORIGIN "--set"

/* `name` is the node that names the file. */
mxb_status mxb_inputs_get(mxb_inputs *inputs, const mxb_node *name, mxb_input *input, mxb_error *error);
/* Keeps the pointers, not copies. */
mxb_status mxb_inputs_add(mxb_inputs *inputs, mxb_input input, mxb_error *error);

#endif
