/* exp(-time L), with L the normalised Laplacian of the chain's graph, rescaled to a unit diagonal. */
#include "kernel/kernel.h"

#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

enum { TAYLOR_TERMS = 12 }; /* enough for a matrix of norm 1/4 */

static const char STAGE[] = "making the diffusion kernel";

typedef struct {
    double time;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, time, MXB_POSITIVE), .fallback = "1", .help = "how long the heat spreads"},
    {0},
};

/* matrix[i][j] = factor * from[i][j] / sqrt(by[i] by[j]), made exactly symmetric. */
static void rescale(size_t n, const double *from, const double *by, double factor, double *matrix) {
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            const double root = i == j ? by[i] : sqrt(by[i]) * sqrt(by[j]);
            matrix[j * n + i] = matrix[i * n + j] = root > 0 ? factor * (from[i * n + j] / root) : 0;
        }
    }
}

/* L = I - S with S >= 0, and the unit diagonal cancels exp(-time). So a Taylor series of exp(time S / 2^k), squared k
 * times, never subtracts. */
mxb_status mxb_diffusion_gram(const mxb_kernel *kernel, size_t n, double *matrix, const mxb_monitor *monitor,
                              mxb_error *error) {
    MXB_SCRATCH(scratch);
    const double time = ((const settings *)kernel->config)->time;
    const int squarings = MXB_MAX(1, ilogb(time) + 3);
    MXB_ARRAY(double, sums, &scratch, n);
    MXB_ARRAY(double, power, &scratch, n *n);
    MXB_ARRAY(double, product, &scratch, n *n);
    for (size_t at = 0; at < n * n; at++) {
        sums[at / n] += matrix[at];
    }
    rescale(n, matrix, sums, ldexp(time, -squarings), matrix);
    for (int term = TAYLOR_TERMS; term >= 1; term--) { /* Horner's rule */
        MXB_TRY(mxb_multiply(monitor, STAGE, n, n, n, mxb_plain(matrix, n), mxb_plain(power, n), product, error));
        for (size_t at = 0; at < n * n; at++) {
            power[at] = product[at] / term + (at % (n + 1) == 0);
        }
    }
    for (int k = 0; k < squarings; k++) {
        MXB_TRY(mxb_multiply(monitor, STAGE, n, n, n, mxb_plain(power, n), mxb_flipped(power, n), product, error));
        const double largest = mxb_largest(n * n, product);
        for (size_t at = 0; at < n * n; at++) {
            power[at] = product[at] > 1e-150 * largest ? product[at] / largest : 0;
        }
    }
    for (size_t i = 0; i < n; i++) {
        sums[i] = power[i * n + i];
    }
    rescale(n, power, sums, kernel->scale, matrix);
    for (size_t i = 0; i < n; i++) {
        matrix[i * n + i] = kernel->scale; /* also for a node with no edges, whose entry may have underflowed */
    }
    return MXB_OK;
}

const mxb_kernel_type mxb_kernel_diffusion = {.name = "diffusion", .params = params, .config_size = sizeof(settings)};
