/* What the unit tests share. */
#ifndef MXB_UNIT_SUPPORT_H
#define MXB_UNIT_SUPPORT_H

#include "base/text.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define UNUSED __attribute__((unused))

/* Expects an `mxb_error error` in scope. */
#define assert_ok(call) assert_string_equal((call) == MXB_OK ? "" : error.message, "")

#define assert_close(value, expected, tolerance) check_close(value, expected, tolerance, __LINE__)

static inline void check_close(double value, double expected, double tolerance, int line) {
    if (!(fabs(value - expected) <= tolerance * fabs(expected)) && value != expected) {
        fail_msg("line %d: %.17g is not within %g of %.17g", line, value, tolerance, expected);
    }
}

#endif
