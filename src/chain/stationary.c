/* The stationary law, by methods that never subtract, so that every entry keeps its digits however stiff the chain. */
#include "chain/parts.h"

#include "base/wide.h"
#include "linalg/linalg.h"

#include <float.h>

enum { PANEL = 32, TILE_ROWS = 64 };

mxb_status mxb_balance_class(size_t n, const mxb_moves *moves, const mxb_classes *classes, size_t which,
                             double *weights, double *defect, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(mxb_wide, mass, &scratch, n);
    MXB_ARRAY(size_t, queue, &scratch, n);
    queue[0] = mxb_first_member(classes, which);
    mxb_wide total = mass[queue[0]] = mxb_wide_of(1);
    *defect = 0;
    for (size_t head = 0, tail = 1; head < tail && isfinite(*defect); head++) {
        const size_t i = queue[head];
        for (size_t m = moves->start[i]; m < moves->start[i + 1] && isfinite(*defect); m++) {
            const size_t j = moves->to[m];
            const double there = moves->chance[m];
            if (classes->of[j] != which) {
                continue;
            }
            const mxb_wide back = mxb_wide_of(mxb_sparse_entry(moves, j, i));
            const mxb_wide balanced = mxb_wide_div(mxb_wide_times(mass[i], there), back);
            if (mass[j].fraction == 0) {
                mass[j] = balanced;
                total = mxb_wide_add(total, balanced);
                queue[tail++] = j;
            }
            const double imbalance = fabs(mxb_wide_value(mxb_wide_div(balanced, mass[j])) - 1);
            *defect = back.fraction == 0 ? INFINITY : fmax(*defect, imbalance);
        }
    }
    for (size_t i = 0; i < n; i++) {
        weights[i] = mxb_wide_value(mxb_wide_div(mass[i], total));
    }
    return MXB_OK;
}

/* The elimination of Grassmann, Taksar and Heyman removes states from the last to the second. */
typedef struct {
    size_t n, low, high; /* states from low to high - 1 are being removed */
    double *p, *exit;    /* exit[k] is the chance to go from k to an earlier state; row k is divided by it */
} elimination;

static void pass_through(const elimination *e, size_t row, size_t down_to) {
    double *p = e->p + row * e->n;
    for (size_t k = e->high; k-- > down_to;) {
        if (p[k] > 0) {
            mxb_axpy(k, p[k], e->p + k * e->n, p);
        }
    }
}

static mxb_status eliminate_tile(void *context, size_t tile, const mxb_monitor *monitor, mxb_error *error) {
    (void)monitor;
    (void)error;
    const elimination *e = context;
    for (size_t row = tile * TILE_ROWS; row < MXB_MIN((tile + 1) * TILE_ROWS, e->low); row++) {
        pass_through(e, row, e->low);
    }
    return MXB_OK;
}

static mxb_status eliminate(elimination *e, const mxb_monitor *monitor, mxb_error *error) {
    const mxb_monitor silent = {.threads = monitor->threads};
    for (e->high = e->n; e->high > 1; e->high = e->low) {
        e->low = e->high > PANEL ? e->high - PANEL : 1;
        for (size_t k = e->high; k-- > e->low;) {
            double *row = e->p + k * e->n;
            pass_through(e, k, k + 1);
            for (size_t j = 0; j < k; j++) {
                e->exit[k] += row[j];
            }
            if (e->exit[k] < 1e-300) {
                return MXB_BAD("parts of the chain are joined by chances below 1e-300, which is as good as not at all");
            }
            mxb_normalize_rows(1, k, row);
        }
        MXB_TRY(mxb_parallel_for(&silent, "", (e->low + TILE_ROWS - 1) / TILE_ROWS, eliminate_tile, e, error));
        MXB_TRY(mxb_tick(monitor, "finding the stationary law", 1 - pow((double)e->low / (double)e->n, 3), 1, error));
    }
    return MXB_OK;
}

static mxb_status solve_by_elimination(const mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_classes *classes = &chain->classes;
    double *stationary = chain->stationary;
    MXB_ARRAY(size_t, member, &scratch, chain->states);
    elimination e = {.n = mxb_class_members(chain, classes, classes->closed, member)};
    MXB_TRY(mxb_require_memory(8.0 * (double)(e.n * e.n), "the stationary law", "use fewer states", error));
    MXB_NEW(e.p, &scratch, e.n * e.n);
    MXB_NEW(e.exit, &scratch, e.n);
    MXB_ARRAY(double, mass, &scratch, e.n);
    MXB_ARRAY(double, inflow, &scratch, e.n);
    for (size_t at = 0; at < e.n * e.n; at++) {
        e.p[at] = mxb_chain_own_entry(chain, member[at / e.n], member[at % e.n]);
    }
    MXB_TRY(eliminate(&e, monitor, error));
    for (size_t k = 0; k < e.n; k++) {
        mass[k] = k ? inflow[k] / e.exit[k] : 1;
        if (mass[k] > 1) { /* the largest so far stays 1, so nothing overflows */
            mxb_scale(e.n, 1 / mass[k], inflow);
            mxb_scale(k + 1, 1 / mass[k], mass);
        }
        mxb_axpy(e.n - k - 1, mass[k], e.p + k * e.n + k + 1, inflow + k + 1);
    }
    mxb_normalize_rows(1, e.n, mass);
    for (size_t i = 0; i < chain->states; i++) {
        stationary[i] = 0;
    }
    for (size_t k = 0; k < e.n; k++) {
        stationary[member[k]] = mass[k];
    }
    return MXB_OK;
}

/* The samples depend on the last bit of the law, so a chain that is not large gets it in one way, whatever is known. On
 * a large one, every sum over the states may round by that much. */
mxb_status mxb_find_stationary(mxb_chain *chain, const mxb_moves *moves, const mxb_monitor *monitor, mxb_error *error) {
    const size_t n = chain->states;
    const bool large = mxb_chain_is_large(chain);
    chain->law_error = large ? (double)n * DBL_EPSILON / 4 : 0;
    if (chain->circulant || (large && chain->known_law)) {
        const double largest = chain->circulant ? 1 : mxb_largest(n, chain->known_law);
        for (size_t i = 0; i < n; i++) {
            chain->stationary[i] = chain->circulant ? 1 : chain->known_law[i] / largest;
        }
        mxb_normalize_rows(1, n, chain->stationary);
        return MXB_OK;
    }
    double defect = 0;
    MXB_TRY(mxb_balance_class(n, moves, &chain->classes, chain->classes.closed, chain->stationary, &defect, error));
    if (defect > 1e-13) {
        return large ? mxb_iterate_stationary(chain, monitor, error) : solve_by_elimination(chain, monitor, error);
    }
    chain->law_error += large ? 2 * (double)n * defect : 0;
    return MXB_OK;
}
