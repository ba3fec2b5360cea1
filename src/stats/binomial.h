/* Exact binomial tails and what follows from them. X is the number of successes in n trials of chance p. */
#ifndef MXB_STATS_BINOMIAL_H
#define MXB_STATS_BINOMIAL_H

#include <stdint.h>

double mxb_binomial_at_least(uint64_t k, uint64_t n, double p);
double mxb_binomial_at_most(uint64_t k, uint64_t n, double p);

/* The least k with P(X >= k) < level; n + 1 if there is none. */
uint64_t mxb_binomial_critical(uint64_t n, double p, double level);
/* How many counts k, from 0 up, have P(X <= k) <= level. */
uint64_t mxb_binomial_low_counts(uint64_t n, double p, double level);

/* One-sided Clopper-Pearson limits for p: each is wrong with a chance of at most `level`. */
double mxb_binomial_lower_limit(uint64_t k, uint64_t n, double level);
double mxb_binomial_upper_limit(uint64_t k, uint64_t n, double level);

/* Ranks among n sorted values, from 1, for the quantile with chance `tail` above it. `low` may be 0 and `high` may be
 * n + 1, where the sample sets no limit. */
typedef struct {
    uint64_t low, middle, high;
} mxb_ranks;

/* `middle` is ceil((1 - tail) n), with tail read as a decimal. Each limit is wrong with a chance of at most `level`. */
mxb_ranks mxb_quantile_ranks(uint64_t n, double tail, double level);

#endif
