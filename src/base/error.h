/* Faults: the function that finds one writes the message, and its callers pass the status on. */
#ifndef MXB_BASE_ERROR_H
#define MXB_BASE_ERROR_H

#include <mixbound/mixbound.h>
#include <stdbool.h>

#define MXB_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MXB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MXB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MXB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Where something was written. `line` counts from 1, and is 0 if there is none. */
typedef struct {
    const char *file;
    size_t line;
} mxb_place;

void mxb_set_error(mxb_error *error, mxb_status status, mxb_place place, const char *format, ...) MXB_PRINTF(4, 5);

/* These expect an `mxb_error *error` in scope, and have the status as their value. */
#define MXB_FAIL(status, ...) (mxb_set_error(error, status, (mxb_place){0}, __VA_ARGS__), (mxb_status)(status))
#define MXB_BAD(...) MXB_FAIL(MXB_BAD_INPUT, __VA_ARGS__)
#define MXB_BAD_AT(place, ...) (mxb_set_error(error, MXB_BAD_INPUT, place, __VA_ARGS__), (mxb_status)MXB_BAD_INPUT)
#define MXB_NO_MEMORY() MXB_FAIL(MXB_SYSTEM, "out of memory")

#define MXB_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const mxb_status tried_ = (call);                                                                              \
        if (tried_ != MXB_OK) {                                                                                        \
            return tried_;                                                                                             \
        }                                                                                                              \
    } while (0)

#endif
