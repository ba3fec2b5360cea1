#include "model/finite/gram.h"

#include "kernel/low_rank.h"
#include "linalg/linalg.h"

#include <float.h>
#include <string.h>

static const double WORST_CONDITIONING = 1e4;
static const char STAGE[] = "factoring the kernel";

/* Of a factor with no matrix. */
static const double MOST_ENTRIES = 0x1p28, MOST_WORK = 8e10;
static const double NARROW_RESIDUAL = 1e-10, WIDE_RESIDUAL = 1e-6; /* the second serves only where nothing else can */

enum { ALWAYS_SPECTRUM = 512, ALWAYS_MATRIX = 2048, MOST_RANK = 1024, MOST_SUMMED_STATES = 1 << 17 };

/* Linear and polynomial kernels have exact features, which keep the digits that K would square away. */
static mxb_status find_basis(mxb_arena *arena, const mxb_gram *gram, mxb_basis *basis, mxb_error *error) {
    const mxb_points points = gram->data->points;
    const size_t most = mxb_chain_is_large(gram->chain)
                            ? MXB_MAX(4 * points.dimension, (size_t)MOST_ENTRIES / points.count)
                            : points.count;
    const mxb_domain domain = {points.dimension, -INFINITY, INFINITY, 0, MXB_MIN(most, MXB_MOST_DIMENSIONS), true};
    return mxb_kernel_expand(arena, gram->kernel, domain, basis, error);
}

size_t mxb_distinct_points(const mxb_gram *gram) {
    size_t count = 0;
    for (size_t i = 0; i < gram->states; i++) {
        count += gram->twin[i] == i;
    }
    return count;
}

/* Whether a target can be found as a sum of kernels at all the states. */
static bool can_sum(const mxb_gram *gram) {
    return gram->states <= MOST_SUMMED_STATES ||
           mxb_kernel_profile(gram->kernel, gram->data->points.dimension).terms > 0;
}

static double most_residual(const mxb_gram *gram) {
    return !mxb_chain_is_large(gram->chain) ? 4 * MXB_FULL_RESIDUAL : can_sum(gram) ? NARROW_RESIDUAL : WIDE_RESIDUAL;
}

static mxb_status refuse_rough(const mxb_gram *gram, size_t rank, double residual, mxb_error *error) {
    return MXB_BAD_AT(
        gram->kernel->section->place,
        "on %s states this kernel needs a short factor, but %zu features still miss %.2g of it; use a linear or "
        "polynomial kernel, a Gaussian one with a larger length, fewer columns of x, or at most %s states",
        mxb_grouped((double)gram->states).text, rank, residual, mxb_grouped(MOST_SUMMED_STATES).text);
}

mxb_status mxb_gram_plan(mxb_gram *gram, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const double n = (double)(gram->states = gram->chain->states);
    if (!gram->kernel->type->row && mxb_chain_is_large(gram->chain)) {
        return MXB_BAD_AT(
            mxb_node_place(gram->kernel->section, "type"),
            "the %s kernel is a whole matrix, so it takes at most %d states, and the chain has %zu; give the "
            "states features in data.x, and use a kernel of those, such as linear",
            gram->kernel->type->name, MXB_MOST_DENSE_STATES, gram->states);
    }
    mxb_basis basis;
    MXB_TRY(find_basis(&scratch, gram, &basis, error));
    gram->exact_rank = basis.count;
    if (basis.count || !gram->kernel->type->row || n <= ALWAYS_MATRIX) {
        return MXB_OK;
    }
    const size_t rank = (size_t)fmin(fmin(MOST_RANK, n / 8), fmin(MOST_ENTRIES / n, sqrt(MOST_WORK / n)));
    double residual = 0;
    MXB_TRY(mxb_low_rank_forecast(gram->kernel, gram->data->points, rank, &residual, error));
    gram->most_rank = residual <= most_residual(gram) ? rank : 0;
    return gram->most_rank || can_sum(gram) ? MXB_OK : refuse_rough(gram, rank, residual, error);
}

/* The features, and the two copies in a spectrum. A factor's rank is not known yet, so it checks for itself. */
double mxb_gram_bytes(const mxb_gram *gram) {
    const bool has_matrix = !gram->exact_rank && !gram->most_rank && !mxb_chain_is_large(gram->chain);
    return 24 * (double)gram->states *
           (double)(has_matrix ? gram->states : MXB_MAX(gram->exact_rank, MXB_ROW_ALIGNMENT));
}

static bool is_well_conditioned(double trace_of_inverse, double largest_diagonal) {
    return trace_of_inverse * largest_diagonal <= WORST_CONDITIONING * WORST_CONDITIONING;
}

/* Many states may share a few points, and a short factor then misses nothing. */
static mxb_status see_if_whole(mxb_gram *gram, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t r = gram->rank;
    if (mxb_distinct_points(gram) != r) {
        return MXB_OK;
    }
    MXB_ARRAY(double, rows, &scratch, r *r);
    MXB_ARRAY(double, matrix, &scratch, r *r);
    MXB_ARRAY(double, eigenvalues, &scratch, r);
    for (size_t i = 0, k = 0; i < gram->states; i++) {
        if (gram->twin[i] == i) {
            memcpy(rows + k++ * r, gram->features + i * r, r * sizeof *rows);
        }
    }
    mxb_gemm(r, r, r, mxb_plain(rows, r), mxb_flipped(rows, r), 0, matrix, r);
    MXB_TRY(mxb_symmetric_eigenvalues(r, matrix, eigenvalues, error));
    double trace = 0;
    for (size_t k = 0; k < r; k++) {
        trace += eigenvalues[k] > 0 ? 1 / eigenvalues[k] : INFINITY;
    }
    const double largest = mxb_largest(gram->states, gram->diagonal);
    gram->whole = largest == 0 || is_well_conditioned(trace, largest);
    gram->conditioning = gram->whole && largest > 0 ? sqrt(trace * largest) : 0;
    return MXB_OK;
}

static mxb_status try_low_rank(mxb_arena *arena, mxb_gram *gram, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = gram->states;
    mxb_low_rank factor;
    MXB_TRY(mxb_require_memory(8.0 * (double)(n * gram->most_rank), "the kernel's factor", "use fewer states", error));
    MXB_TRY(mxb_low_rank_factor(&scratch, gram->kernel, gram->data->points, gram->most_rank, monitor, &factor, error));
    memcpy(gram->diagonal, factor.diagonal, n * sizeof *gram->diagonal);
    if (!(factor.residual <= most_residual(gram))) {
        return !gram->most_rank || can_sum(gram) ? MXB_OK : refuse_rough(gram, factor.rank, factor.residual, error);
    }
    gram->rank = MXB_MAX(factor.rank, 1);
    gram->residual = (factor.residual + DBL_EPSILON * (4 + sqrt((double)gram->rank))) * mxb_largest(n, gram->diagonal);
    MXB_TRY(mxb_require_memory(32.0 * (double)(n * gram->rank), "the kernel's factor", "use fewer states", error));
    MXB_NEW(gram->features, arena, n * gram->rank);
    for (size_t i = 0; i < n; i++) {
        mxb_point_at((mxb_points){factor.columns, n, factor.rank, n}, gram->twin[i], gram->features + i * gram->rank);
    }
    return see_if_whole(gram, error);
}

static mxb_status try_exact_features(mxb_arena *arena, mxb_gram *gram, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_points points = gram->data->points;
    mxb_basis basis;
    MXB_TRY(find_basis(&scratch, gram, &basis, error));
    if (basis.count) {
        gram->rank = basis.count;
        gram->whole = true;
        MXB_NEW(gram->features, arena, gram->states * gram->rank);
        MXB_TRY(mxb_basis_evaluate(&basis, points, gram->features, error));
    }
    for (size_t i = 0; basis.count && i < gram->states; i++) {
        gram->diagonal[i] = mxb_dot(gram->rank, gram->features + i * gram->rank, gram->features + i * gram->rank);
    }
    return MXB_OK;
}

static mxb_status make_matrix(mxb_arena *scratch, const mxb_gram *gram, const mxb_monitor *monitor, double **matrix,
                              mxb_error *error) {
    const size_t n = gram->states;
    *matrix = gram->given;
    if (gram->given) {
        return MXB_OK;
    }
    MXB_TRY(mxb_require_memory(24.0 * (double)(n * n), "the kernel's matrix", "use fewer states", error));
    MXB_NEW(*matrix, scratch, n * n);
    if (gram->kernel->type == &mxb_kernel_diffusion) {
        mxb_chain_graph(gram->chain, *matrix);
        return mxb_diffusion_gram(gram->kernel, n, *matrix, monitor, error);
    }
    return mxb_kernel_gram(gram->kernel, gram->data->points, monitor, *matrix, error);
}

/* For a given matrix, states are twins if their rows are equal. */
static void find_equal_rows(size_t n, const double *matrix, size_t *twin) {
    for (size_t i = 0; i < n; i++) {
        twin[i] = i;
        for (size_t j = 0; j < i && twin[i] == i; j++) {
            size_t same = 0;
            while (matrix[i * n + j] == matrix[i * n + i] && same < n && matrix[i * n + same] == matrix[j * n + same]) {
                same++;
            }
            twin[i] = same == n ? j : i;
        }
    }
}

static mxb_status measure_residual(mxb_gram *gram, const double *matrix, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = gram->states;
    const mxb_operand features = mxb_plain(gram->features, gram->rank);
    MXB_ARRAY(double, product, &scratch, n *n);
    MXB_TRY(mxb_multiply(monitor, STAGE, n, n, gram->rank, features, mxb_flipped(features.values, features.stride),
                         product, error));
    mxb_axpy(n * n, -1, matrix, product);
    gram->residual = mxb_largest(n * n, product);
    /* Rounding leaves a little more than the tolerance; a negative eigenvalue leaves far more. */
    if (gram->residual > 1e-10 * gram->largest_diagonal) {
        return MXB_BAD_AT(gram->kernel->section->place,
                          "the kernel's matrix is not positive semidefinite: no features "
                          "come within %.3g of it; if it was rounded, save it with 17 digits or add a little to its "
                          "diagonal",
                          gram->residual);
    }
    gram->residual += DBL_EPSILON * gram->largest_diagonal;
    gram->whole = gram->residual == 0; /* the kernel is 0 */
    return MXB_OK;
}

/* `factor` holds the Cholesky factor of the distinct points, in the order of `pivot`. */
static mxb_status try_values(mxb_arena *arena, mxb_gram *gram, const double *matrix, double *factor, mxb_error *error) {
    const size_t n = gram->states;
    const size_t r = gram->rank;
    double trace = 0;
    mxb_invert_lower(r, factor, r);
    for (size_t i = 0; i < r; i++) {
        trace += mxb_dot(i + 1, factor + i * r, factor + i * r);
    }
    if (!is_well_conditioned(trace, gram->largest_diagonal)) {
        return MXB_OK;
    }
    gram->whole = true;
    gram->conditioning = sqrt(trace * gram->largest_diagonal);
    gram->stride = mxb_round_up(n, MXB_ROW_ALIGNMENT);
    MXB_NEW(gram->matrix, arena, n * gram->stride);
    MXB_NEW(gram->whiten, arena, r * gram->stride);
    for (size_t i = 0; i < n; i++) {
        memcpy(gram->matrix + i * gram->stride, matrix + i * n, n * sizeof *matrix);
        for (size_t j = 0; i < r && j <= i; j++) {
            gram->whiten[j * gram->stride + i] = factor[i * r + j];
        }
    }
    return MXB_OK;
}

static mxb_status factor_matrix(mxb_arena *arena, mxb_gram *gram, const double *matrix, const mxb_monitor *monitor,
                                mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = gram->states;
    MXB_ARRAY(size_t, distinct, &scratch, n);
    size_t m = 0;
    for (size_t i = 0; i < n; i++) {
        distinct[m] = i;
        m += gram->twin[i] == i;
    }
    MXB_ARRAY(double, factor, &scratch, m *m);
    MXB_NEW(gram->pivot, arena, m);
    for (size_t at = 0; at < m * m; at++) {
        factor[at] = matrix[distinct[at / m] * n + distinct[at % m]];
    }
    MXB_TRY(mxb_tick(monitor, STAGE, 0, 0, error));
    size_t found = 0;
    MXB_TRY(mxb_pivoted_cholesky(m, factor, 8 * DBL_EPSILON * gram->largest_diagonal, gram->pivot, &found, error));
    gram->rank = MXB_MAX(found, 1);
    MXB_NEW(gram->features, arena, n * gram->rank);
    for (size_t i = 0; i < m; i++) {
        gram->pivot[i] = distinct[gram->pivot[i]];
        memcpy(gram->features + gram->pivot[i] * gram->rank, factor + i * m, MXB_MIN(i + 1, found) * sizeof *factor);
    }
    for (size_t i = 0; i < n; i++) {
        memmove(gram->features + i * gram->rank, gram->features + gram->twin[i] * gram->rank, found * sizeof *factor);
    }
    if (found < m) {
        return measure_residual(gram, matrix, monitor, error);
    }
    gram->residual = 4 * DBL_EPSILON * gram->largest_diagonal;
    MXB_TRY(mxb_tick(monitor, STAGE, 0, 0, error));
    return try_values(arena, gram, matrix, factor, error);
}

static mxb_status check_size(mxb_gram *gram, mxb_error *error) {
    for (size_t i = 0; i < gram->states; i++) {
        gram->largest_diagonal = isnan(gram->diagonal[i]) ? INFINITY : fmax(gram->largest_diagonal, gram->diagonal[i]);
    }
    if (gram->largest_diagonal > 1e100 || (gram->largest_diagonal > 0 && gram->largest_diagonal < 1e-100)) {
        return MXB_BAD_AT(gram->kernel->section->place,
                          "the largest K(x, x) is %g; rescale x or the kernel to bring "
                          "it between 1e-100 and 1e100",
                          gram->largest_diagonal);
    }
    return MXB_OK;
}

mxb_status mxb_gram_build(mxb_arena *arena, mxb_gram *gram, const mxb_monitor *monitor, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = gram->states;
    MXB_NEW(gram->diagonal, arena, n);
    MXB_NEW(gram->twin, arena, n);
    for (size_t i = 0; i < n; i++) {
        gram->twin[i] = gram->kernel->type->row ? gram->data->twin[i] : i;
    }
    MXB_TRY(try_exact_features(arena, gram, error));
    const bool large = mxb_chain_is_large(gram->chain);
    MXB_TRY(!gram->features && (gram->most_rank || large) ? try_low_rank(arena, gram, monitor, error) : MXB_OK);
    if (gram->features || large) {
        return check_size(gram, error);
    }
    double *matrix = NULL;
    MXB_TRY(make_matrix(&scratch, gram, monitor, &matrix, error));
    if (gram->given) {
        find_equal_rows(n, matrix, gram->twin);
    }
    for (size_t i = 0; i < n; i++) {
        gram->diagonal[i] = matrix[i * n + i];
    }
    MXB_TRY(check_size(gram, error));
    return factor_matrix(arena, gram, matrix, monitor, error);
}

bool mxb_spectrum_is_due(const mxb_gram *gram, bool demanded) {
    return gram->rank > 0 && (demanded || !gram->matrix || gram->rank <= ALWAYS_SPECTRUM);
}

mxb_status mxb_spectrum_build(mxb_arena *arena, const mxb_gram *gram, const double *stationary,
                              const mxb_monitor *monitor, mxb_spectrum *spectrum, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = gram->states;
    const size_t r = gram->rank;
    spectrum->stride = mxb_round_up(r, MXB_ROW_ALIGNMENT);
    MXB_ARRAY(double, weighted, &scratch, n *r);
    MXB_ARRAY(double, turn, &scratch, r *r);
    MXB_NEW(spectrum->singular, arena, spectrum->stride);
    MXB_NEW(spectrum->left, arena, n * r);
    MXB_NEW(spectrum->rows, arena, n * spectrum->stride);
    for (size_t i = 0; i < n; i++) {
        mxb_axpy(r, sqrt(stationary[i]), gram->features + i * r, weighted + i * r);
    }
    MXB_TRY(mxb_tall_svd(monitor, "finding the kernel's spectrum", n, r, weighted, spectrum->singular, spectrum->left,
                         turn, error));
    mxb_gemm(n, r, r, mxb_plain(gram->features, r), mxb_flipped(turn, r), 0, spectrum->rows, spectrum->stride);
    for (size_t i = 0; i < n; i++) { /* twins must be equal to the bit, which dgemm does not promise */
        memmove(spectrum->rows + i * spectrum->stride, spectrum->rows + gram->twin[i] * spectrum->stride,
                r * sizeof(double));
    }
    return MXB_OK;
}
