/* The names of states: a set that numbers its members. */
#ifndef MXB_TABLE_LABELS_H
#define MXB_TABLE_LABELS_H

#include "table/table.h"

typedef struct {
    mxb_arena *arena;
    int match_case; /* an mxb_maybe; with MXB_AUTO, two names that differ only in case are refused */
    const char *section;
    size_t count;
    const char **name;
    uint32_t *slot; /* 1 + a name's number, by hash */
} mxb_labels;

mxb_status mxb_labels_new(mxb_arena *arena, int match_case, const char *section, mxb_labels *labels, mxb_error *error);
/* The name's number, or SIZE_MAX. "2.0" is "2". Unless match_case is true, letter case is ignored. */
size_t mxb_labels_find(const mxb_labels *labels, const char *name);
/* Adds the name if it is new. */
mxb_status mxb_labels_add(mxb_labels *labels, const char *name, mxb_place place, size_t *number, mxb_error *error);
/* Adds a name that must be new. */
mxb_status mxb_labels_add_new(mxb_labels *labels, const char *name, mxb_place place, mxb_error *error);
/* The set of some distinct names, in their order. It ignores letter case unless that tells two of them apart. */
mxb_status mxb_labels_from(mxb_arena *arena, const char *const *names, size_t count, mxb_labels *labels,
                           mxb_error *error);
/* Whether `name` is number `position` in a run such as 0, 1, 2 or V1, V2, V3, which starts with `first_name`. */
bool mxb_is_serial(const char *name, size_t position, const char *first_name);
/* Renumbers the names: by value if all are numbers, else alphabetically with runs of digits by value. */
void mxb_labels_sort(mxb_labels *labels);
/* The nearest name, for advice. */
const char *mxb_labels_nearest(const char *const *names, size_t count, const char *wanted);

#endif
