/* The coefficients come from conjugate gradients. A product with the Gram matrix is a sweep if the kernel has a profile
 * on a line, and else it evaluates every pair anew. So there may be many more nodes than a dense solve could take.
 *
 * The system is (W K W + lambda) z = W y, with W = sqrt(weight) and the coefficients W z. Its vectors are in the order
 * of the sorted nodes. */
#include "model/regression/kernel_sum.h"

#include <float.h>
#include <string.h>

enum { MOST_ITERATIONS = 3000, SHARES = 32 };

static const char STAGE[] = "finding the target";

typedef struct {
    const mxb_problem *problem;
    mxb_sorted nodes;
    mxb_sweep sweep;
    double *branch;
    double *root; /* W */

    /* Without a profile. */
    mxb_points points;
    double *coefficient;
    double *partial; /* [SHARES][nodes] */
    const mxb_monitor *monitor;
} ridge_system;

/* Every SHARES-th row of the lower triangle, with its mirror image. */
static mxb_status sum_share(void *context, size_t share, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const ridge_system *s = context;
    const size_t n = s->points.count;
    double *sum = memset(s->partial + share * n, 0, n * sizeof *sum);
    MXB_ARRAY(double, row, &scratch, n + s->points.dimension);
    for (size_t i = share; i < n; i += SHARES) {
        mxb_points earlier = s->points;
        earlier.count = i + 1;
        mxb_point_at(s->points, i, row + n);
        mxb_kernel_row(mxb_kernel_of(s->problem), row + n, earlier, row);
        sum[i] += mxb_dot(i + 1, row, s->coefficient);
        mxb_axpy(i, s->coefficient[i], row, sum);
        MXB_TRY(mxb_tick(monitor, STAGE, 0, 0, error));
    }
    return MXB_OK;
}

static mxb_status sum_all_pairs(ridge_system *s, double *values, mxb_error *error) {
    const size_t n = s->points.count;
    for (size_t i = 0; i < n; i++) {
        s->coefficient[i] = s->sweep.coefficient[i][0];
        values[i] = 0;
    }
    MXB_TRY(mxb_parallel_for(s->monitor, STAGE, SHARES, sum_share, s, error));
    for (size_t share = 0; share < SHARES; share++) {
        mxb_axpy(n, 1, s->partial + share * n, values);
    }
    return MXB_OK;
}

/* The function that has the sweep's coefficients, at each node. On a line it is tabulated too. */
static mxb_status sum_at_nodes(ridge_system *s, double *values, mxb_error *error) {
    const mxb_profile *profile = s->sweep.profile;
    if (!profile->terms) {
        return sum_all_pairs(s, values, error);
    }
    const double diagonal = profile->size * profile->polynomial[0];
    mxb_sweep_tabulate(&s->sweep, s->branch);
    for (size_t i = 0; i < s->nodes.places.count; i++) {
        const double *from_right = s->branch + (2 * i + 1) * profile->terms;
        const double *from_left = from_right + profile->terms;
        values[i] = *from_left + (*from_right - diagonal * s->sweep.coefficient[i][0]);
    }
    return MXB_OK;
}

/* image = (W K W + lambda) z / eta */
static mxb_status multiply(ridge_system *s, const double *z, double *image, mxb_error *error) {
    const double inverse = 1 / s->problem->constant[MXB_ETA];
    const double ridge = s->problem->learner.lambda * inverse;
    for (size_t i = 0; i < s->nodes.places.count; i++) {
        s->sweep.coefficient[i][0] = s->root[i] * z[i] * inverse;
    }
    MXB_TRY(sum_at_nodes(s, image, error));
    for (size_t i = 0; i < s->nodes.places.count; i++) {
        image[i] = s->root[i] * image[i] + ridge * z[i];
    }
    return MXB_OK;
}

/* Both sides are scaled to about 1, so that no square leaves the range of a double. */
static mxb_status iterate(ridge_system *s, mxb_node_form *form, bool *converged, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = s->nodes.places.count;
    MXB_ARRAY(double, z, &scratch, 4 * n);
    double *residual = z + n;
    double *direction = z + 2 * n;
    double *image = z + 3 * n;
    for (size_t i = 0; i < n; i++) {
        residual[i] = s->root[i] * form->label[s->nodes.index[i]];
    }
    const double size = fmax(mxb_norm(n, residual), DBL_MIN);
    mxb_scale(n, 1 / size, residual);
    mxb_axpy(n, 1, residual, direction);
    double square = mxb_dot(n, residual, residual);
    for (size_t done = 0; square > DBL_EPSILON * DBL_EPSILON && done < MOST_ITERATIONS; done++) {
        MXB_TRY(multiply(s, direction, image, error));
        const double curvature = mxb_dot(n, direction, image);
        if (!(curvature > 0)) {
            break;
        }
        const double before = square;
        mxb_axpy(n, before / curvature, direction, z);
        mxb_axpy(n, -before / curvature, image, residual);
        square = mxb_dot(n, residual, residual);
        mxb_scale(n, square / before, direction);
        mxb_axpy(n, 1, residual, direction);
        MXB_TRY(done % 16 ? MXB_OK : mxb_tick(s->monitor, STAGE, 0, 0, error));
    }
    *converged = square <= DBL_EPSILON * DBL_EPSILON;
    for (size_t i = 0; i < n; i++) {
        form->coefficient[s->nodes.index[i]] = s->root[i] * z[i] * (size / s->problem->constant[MXB_ETA]);
    }
    return MXB_OK;
}

static mxb_status leave_unsorted(mxb_arena *arena, ridge_system *s, mxb_error *error) {
    const size_t n = s->nodes.places.count = s->points.count;
    MXB_NEW(s->nodes.index, arena, n);
    MXB_NEW(s->coefficient, arena, n);
    MXB_NEW(s->partial, arena, SHARES * n);
    for (size_t i = 0; i < n; i++) {
        s->nodes.index[i] = i;
    }
    return MXB_OK;
}

static mxb_status open_system(mxb_arena *arena, const mxb_profile *profile, const mxb_node_form *form, ridge_system *s,
                              mxb_error *error) {
    const size_t n = form->nodes.count;
    s->points = form->nodes;
    MXB_TRY(profile->terms ? mxb_sort_places(arena, profile, n, form->nodes.values, &s->nodes, error)
                           : leave_unsorted(arena, s, error));
    s->sweep = (mxb_sweep){profile, s->nodes.places};
    MXB_NEW(s->sweep.coefficient, arena, n);
    MXB_NEW(s->branch, arena, 2 * (n + 1) * profile->terms);
    MXB_NEW(s->root, arena, n);
    for (size_t i = 0; i < n; i++) {
        s->root[i] = sqrt(form->weight[s->nodes.index[i]]);
    }
    return MXB_OK;
}

mxb_status mxb_sum_coefficients(const mxb_problem *problem, const mxb_profile *profile, const mxb_monitor *monitor,
                                mxb_node_form *form, bool *converged, mxb_error *error) {
    MXB_SCRATCH(scratch);
    ridge_system s = {problem, .monitor = monitor};
    MXB_TRY(open_system(&scratch, profile, form, &s, error));
    return iterate(&s, form, converged, error);
}

mxb_status mxb_sum_tabulate(mxb_arena *arena, const mxb_problem *problem, const mxb_profile *profile,
                            const mxb_monitor *monitor, mxb_node_form *form, mxb_line_target *target, double *residual,
                            mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = form->nodes.count;
    ridge_system s = {problem, .monitor = monitor};
    MXB_TRY(open_system(arena, profile, form, &s, error));
    MXB_ARRAY(double, values, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        s.sweep.coefficient[i][0] = form->coefficient[s.nodes.index[i]];
    }
    MXB_TRY(sum_at_nodes(&s, values, error));
    *target = (mxb_line_target){
        {s.sweep.profile, n, s.nodes.places.place, s.branch},
        fmax(0, profile->terms ? mxb_sweep_norms(&s.sweep).squares[0] : mxb_dot(n, values, form->coefficient))};
    for (size_t i = 0; i < n; i++) {
        const size_t node = s.nodes.index[i];
        const double ridge = s.root[i] > 0 ? problem->learner.lambda * form->coefficient[node] / s.root[i] : 0;
        form->target[node] = values[i];
        values[i] = s.root[i] * (values[i] - form->label[node]) + ridge;
    }
    *residual = mxb_norm(n, values);
    return MXB_OK;
}
