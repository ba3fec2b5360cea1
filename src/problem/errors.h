/* The errors of the iterate that a run can measure. Studies and files know them by name, never by their order here. */
#ifndef MXB_PROBLEM_ERRORS_H
#define MXB_PROBLEM_ERRORS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    const char *meaning; /* it completes "the error is ..."; NULL for one that only another build knows */
    bool from_target;    /* it is a distance from w*, so a case without a target lacks it */
    bool starts_at_r1;
    /* It spans many orders of magnitude across runs, so rare paths carry its mean, and claims speak of every path. */
    bool pathwise;
    const char *needs; /* the setting without which a study does not record it, or NULL */
    bool on_request;   /* it is recorded only if `errors` or a claim names it */
} mxb_error_info;

#define MXB_NEEDS_AVERAGE "learner.average: all or tail"

/* A row gives the name by which the code that computes the error knows it, and then the fields of mxb_error_info. */
#define MXB_ERROR_TABLE(ROW)                                                                                           \
    ROW(MXB_INITIAL, "initial", .meaning = "the norm of what is left at step t of the first error",                    \
        .from_target = true, .starts_at_r1 = true, .pathwise = true)                                                   \
    ROW(MXB_SAMPLING, "sampling", .meaning = "the norm of the error that the samples have added by step t",            \
        .from_target = true)                                                                                           \
    ROW(MXB_TOTAL, "total", .meaning = "the distance from the iterate to the target", .from_target = true,             \
        .starts_at_r1 = true)                                                                                          \
    ROW(MXB_PREDICTION, "prediction", .meaning = "the L2 distance from the iterate to the regression function",        \
        .from_target = false)                                                                                          \
    ROW(MXB_AVERAGED, "averaged", .meaning = "the distance from the averaged iterate to the target",                   \
        .from_target = true, .starts_at_r1 = true, .needs = MXB_NEEDS_AVERAGE)                                         \
    ROW(MXB_AVERAGED_PREDICTION, "averaged_prediction",                                                                \
        .meaning = "the L2 distance from the averaged iterate to the regression function", .needs = MXB_NEEDS_AVERAGE) \
    ROW(MXB_WEIGHTED, "weighted", .meaning = "the distance from the iterate to the target, in the norm of E[A]",       \
        .from_target = true, .on_request = true)                                                                       \
    ROW(MXB_AVERAGED_WEIGHTED, "averaged_weighted",                                                                    \
        .meaning = "the distance from the averaged iterate to the target, in the norm of E[A]", .from_target = true,   \
        .needs = MXB_NEEDS_AVERAGE, .on_request = true)

#define MXB_ERROR_ENUM_(kind, ...) kind,
typedef enum { MXB_ERROR_TABLE(MXB_ERROR_ENUM_) MXB_ERROR_KINDS } mxb_error_kind;

/* "initial|sampling|...", as the choices of a parameter. */
#define MXB_ERROR_CHOICE_(kind, name, ...) "|" name
#define MXB_ERROR_NAMES (&MXB_ERROR_TABLE(MXB_ERROR_CHOICE_)[1])

/* The errors that a study records, in the order of the table. Cells, tallies and results go by position in this list.
 */
typedef struct {
    size_t count;
    mxb_error_kind kind[MXB_ERROR_KINDS];
} mxb_error_list;

/* `count` if the list lacks it. */
static inline size_t mxb_error_position(const mxb_error_list *list, mxb_error_kind kind) {
    size_t position = 0;
    while (position < list->count && list->kind[position] != kind) {
        position++;
    }
    return position;
}

extern const mxb_error_info mxb_errors[MXB_ERROR_KINDS];

static inline const char *mxb_error_name(size_t kind) {
    return mxb_errors[kind].name;
}

/* An error that only another build knows gets a row with no name and no properties. */
const mxb_error_info *mxb_error_named(const char *name);

static inline bool mxb_error_is_r1(const mxb_error_info *info, double t) {
    return t == 1 && info->starts_at_r1;
}

#endif
