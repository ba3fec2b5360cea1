/* The names of states: a set that numbers its members. */
#ifndef MXB_TABLE_LABELS_H
#define MXB_TABLE_LABELS_H

#include "table/table.h"

typedef struct {
    mxb_arena *arena;
    int match_case;    /* an mxb_maybe; with MXB_AUTO, two names that differ only in case are refused */
    int match_numbers; /* an mxb_maybe; with MXB_AUTO, "2" and "2.0" are one name, and finding both is reported */
    char thousands;    /* the mark that groups digits in these names, so that "1,000" is not "1"; or 0 */
    const char *section;
    const mxb_input *input; /* or NULL */
    size_t count, capacity;
    const char **name;
    const char **spelling; /* of each name, where it was first met */
    uint32_t *slot;        /* [2 capacity]: 1 + a name's number, by hash */
    uint32_t *by_id;       /* [ids]: the same by value, for the whole numbers that have been added as plain digits */
    size_t ids;
    char *store; /* room for further names */
    size_t store_left;
} mxb_labels;

/* The cells of a table that hold labels: in one or two columns from row `first` on, and in a header if one is given. */
typedef struct {
    size_t first, column[2];
    const mxb_row *header;
} mxb_label_cells;

mxb_status mxb_labels_new(mxb_arena *arena, int match_case, const char *section, mxb_labels *labels, mxb_error *error);
/* An empty set that follows the table's options, and has learnt from the cells how they write numbers. */
mxb_status mxb_labels_for(mxb_arena *arena, const mxb_table *table, mxb_label_cells cells, mxb_labels *labels,
                          mxb_error *error);
/* The name's number, or SIZE_MAX. "2.0" is "2", unless the set has both. Unless match_case is true, letter case is
 * ignored. */
size_t mxb_labels_find(const mxb_labels *labels, const char *name);
/* Adds the name if it is new. */
mxb_status mxb_labels_add(mxb_labels *labels, const char *name, mxb_place place, size_t *number, mxb_error *error);
/* A hint that the names in a column are being added or found, and that this row has been reached. */
void mxb_labels_expect(const mxb_labels *labels, const mxb_table *table, size_t row, size_t column);
/* Adds a name that must be new. */
mxb_status mxb_labels_add_new(mxb_labels *labels, const char *name, mxb_place place, mxb_error *error);
/* The set of some distinct names, in their order. It ignores letter case unless that tells two of them apart. */
mxb_status mxb_labels_from(mxb_arena *arena, const char *const *names, size_t count, mxb_labels *labels,
                           mxb_error *error);
/* Whether `name` is number `position` in a run such as 0, 1, 2 or V1, V2, V3, which starts with `first_name`. */
bool mxb_is_serial(const char *name, size_t position, const char *first_name);
/* The numbers from `first` on, as names. */
mxb_status mxb_serial_names(mxb_arena *arena, size_t count, size_t first, const char ***names, mxb_error *error);
/* Names for states that have none: their numbers, from 0, or from 1 if there is no row 0. */
mxb_status mxb_number_states_like(mxb_arena *arena, const mxb_labels *rows, size_t count, const char *const **states,
                                  mxb_error *error);
/* Renumbers the names: by value if all are numbers, else alphabetically with runs of digits by value.
 * renumbered[i] is the new number of name i. */
mxb_status mxb_labels_sort(mxb_labels *labels, uint32_t *renumbered, mxb_error *error);
/* Warns of a name that looks like a slip for another, such as "dry." beside "dry", unless match_case is true. */
mxb_status mxb_labels_warn_of_twins(const mxb_labels *labels, mxb_error *error);
/* The nearest name, for advice. */
const char *mxb_labels_nearest(const char *const *names, size_t count, const char *wanted);

#endif
