/* Lanczos's method, with a bound from below that does not trust a small residual. ARPACK's residual shows only that
 * some eigenvalue is near, and a cluster of many can hide a lone one far below it. "Bounds on the mixing time" in
 * docs/method.md derives this one, after van Dorsselaer, Hochstenbach and van der Vorst (2000). */
#include "linalg/krylov.h"

#include "linalg/linalg.h"

#include <math.h>

static const double MISSED_SHARE = 1e-6; /* of all starts */

/* Row k of the tridiagonal matrix, with the entry that joins it to the next. */
typedef struct {
    double diagonal, next;
} row;

/* Whether x lies below every Ritz value, and the last Lanczos polynomial is at least exp(growth) there. */
static bool grows_at(const row *rows, size_t count, double x, double growth) {
    double logarithm = 0;
    double taken = 0;
    for (size_t k = 0; k < count; k++) {
        const double pivot = rows[k].diagonal - x - taken;
        if (!(pivot > 0)) {
            return false;
        }
        logarithm += log(pivot / rows[k].next);
        taken = rows[k].next * rows[k].next / pivot;
    }
    return logarithm >= growth;
}

/* The largest such x in [0, 1], or 0. */
static double last_that_grows(const row *rows, size_t count, double growth) {
    double x = 0;
    for (int bit = 1; bit <= 53; bit++) {
        x += grows_at(rows, count, x + ldexp(1, -bit), growth) ? ldexp(1, -bit) : 0;
    }
    return x;
}

/* Returns the length that it had. */
static double normalize(size_t n, double *vector) {
    const double length = sqrt(mxb_dot(n, vector, vector));
    const double scale = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < n; i++) {
        vector[i] *= scale;
    }
    return length;
}

mxb_status mxb_enclose_least_eigenvalue(const mxb_eigenproblem *problem, double negligible, mxb_enclosure *found,
                                        mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = problem->size;
    const double growth = log(sqrt((double)n) / MISSED_SHARE);
    MXB_ARRAY(row, rows, &scratch, problem->most_products + 1);
    MXB_ARRAY(double, vectors, &scratch, 3 * n);
    mxb_scrambled_start(n, vectors);
    normalize(n, vectors);
    *found = (mxb_enclosure){0, 0, 1};
    for (size_t k = 0, next_look = 4; k < problem->most_products; k++) {
        const double *before = vectors + (k + 2) % 3 * n;
        const double *now = vectors + k % 3 * n;
        double *after = vectors + (k + 1) % 3 * n;
        MXB_TRY(problem->apply(problem->context, now, after, error));
        mxb_axpy(n, k > 0 ? -rows[k - 1].next : 0, before, after);
        rows[k].diagonal = mxb_dot(n, now, after);
        mxb_axpy(n, -rows[k].diagonal, now, after);
        rows[k].next = normalize(n, after);
        const size_t count = found->products = k + 1;
        if (count < next_look && count < problem->most_products && rows[k].next > 0) {
            continue;
        }
        next_look = count + count / 32;
        found->high = last_that_grows(rows, count, -INFINITY) + 0x1p-52;
        found->low = fmax(found->low, last_that_grows(rows, count, growth));
        if (found->low >= (1 - problem->tolerance) * found->high || found->high < negligible || rows[k].next == 0) {
            break;
        }
    }
    return MXB_OK;
}
