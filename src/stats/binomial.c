#include "stats/binomial.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* ln(n!) less Stirling's approximation of it. */
static double stirling_gap(double n) {
    if (n < 16) {
        double factorial = 1;
        for (int i = 2; i <= (int)n; i++) {
            factorial *= i;
        }
        return log(factorial * exp(n) / (pow(n, n) * sqrt(2 * M_PI * n)));
    }
    const double r = 1 / (n * n);
    return (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / n;
}

/* x ln(x / mean) + mean - x, without cancellation near x = mean. */
static double deviance(double x, double mean) {
    const double v = (x - mean) / (x + mean);
    if (fabs(v) > 0.1) {
        return x * log(x / mean) + mean - x;
    }
    double series = 0;
    for (int j = 9; j >= 1; j--) {
        series = v * v * (series + 1.0 / (2 * j + 1));
    }
    return (x - mean) * v + 2 * x * v * series;
}

/* P(X = k) in Loader's saddle-point form; q = 1 - p is passed so that neither loses digits. */
static double mass(double k, double n, double p, double q) {
    if (k == 0 || k == n) {
        const double chance = k == 0 ? q : p;
        return exp(n * (chance > 0.5 ? log1p(k == 0 ? -p : -q) : log(chance)));
    }
    const double exponent =
        stirling_gap(n) - stirling_gap(k) - stirling_gap(n - k) - deviance(k, n * p) - deviance(n - k, n * q);
    return exp(exponent) * sqrt(n / (2 * M_PI * k * (n - k)));
}

static double upper_tail(uint64_t k, uint64_t n, double p, double q) {
    if (k == 0 || k > n || p <= 0 || q <= 0) {
        return k == 0 || (k <= n && q <= 0) ? 1 : 0;
    }
    const bool beyond_mean = (double)k >= (double)n * p;
    const double up = beyond_mean ? p : q; /* otherwise sum the other tail, whose terms fall */
    const double down = beyond_mean ? q : p;
    uint64_t j = beyond_mean ? k : n - k + 1;
    double sum = 0;
    for (double term = mass((double)j, (double)n, up, down); term > sum * 1e-20; j++) {
        sum += term;
        term *= (double)(n - j) * up / ((double)(j + 1) * down);
    }
    return beyond_mean ? sum : 1 - sum;
}

double mxb_binomial_at_least(uint64_t k, uint64_t n, double p) {
    return upper_tail(k, n, p, 1 - p);
}

double mxb_binomial_at_most(uint64_t k, uint64_t n, double p) {
    return k >= n ? 1 : upper_tail(n - k, n, 1 - p, p);
}

static uint64_t first_rare_count(uint64_t n, double p, double q, double level) {
    uint64_t common = 0;
    uint64_t rare = n + 1;
    while (rare - common > 1) {
        const uint64_t k = common + (rare - common) / 2;
        *(upper_tail(k, n, p, q) < level ? &rare : &common) = k;
    }
    return rare;
}

uint64_t mxb_binomial_critical(uint64_t n, double p, double level) {
    return first_rare_count(n, p, 1 - p, level);
}

uint64_t mxb_binomial_low_counts(uint64_t n, double p, double level) {
    return n + 1 - first_rare_count(n, 1 - p, p, nextafter(level, 1));
}

/* The p at which the tail on one side of k equals `level`. */
static double limit(uint64_t k, uint64_t n, double level, bool upper) {
    double low = 0;
    double high = 1;
    while (high - low > 2 * DBL_EPSILON * high && high > DBL_MIN) {
        const double p = (low + high) / 2;
        const bool past = upper ? mxb_binomial_at_most(k, n, p) < level : mxb_binomial_at_least(k, n, p) > level;
        *(past ? &high : &low) = p;
    }
    return upper ? high : low;
}

double mxb_binomial_lower_limit(uint64_t k, uint64_t n, double level) {
    return k == 0 ? 0 : limit(k, n, level, false);
}

double mxb_binomial_upper_limit(uint64_t k, uint64_t n, double level) {
    return k >= n ? 1 : limit(k, n, level, true);
}

mxb_ranks mxb_quantile_ranks(uint64_t n, double tail, double level) {
    const uint64_t above = (uint64_t)floor(tail * (double)n * (1 + 4 * DBL_EPSILON));
    return (mxb_ranks){.low = n + 1 - mxb_binomial_critical(n, tail, level),
                       .middle = above < n ? n - above : 1,
                       .high = n + 1 - mxb_binomial_low_counts(n, tail, level)};
}
