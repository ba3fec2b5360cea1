/* A sum whose bits do not depend on the order or the grouping of its terms.
 *
 * Terms are cut into 28-bit digits on one fixed grid of exponents. Only the four highest places that any term reaches
 * are kept, at least 84 bits, and nothing is carried, so a dropped place never touches a kept one. */
#ifndef MXB_STATS_SUM_H
#define MXB_STATS_SUM_H

#include "base/bytes.h"
#include "base/wide.h"

enum { MXB_SUM_DIGITS = 4 };

/* All zeros is the empty sum. Holds 2^35 terms. */
typedef struct {
    int64_t top; /* the place of digit[0], biased to be positive */
    int64_t digit[MXB_SUM_DIGITS];
} mxb_sum;

/* Adds value * 2^exponent. The value is finite, and normal or 0; a negative one undoes the same positive one. */
void mxb_sum_add(mxb_sum *sum, double value, int64_t exponent);
void mxb_sum_merge(mxb_sum *sum, const mxb_sum *other);
mxb_wide mxb_sum_value(const mxb_sum *sum);
void mxb_sum_encode(const mxb_sum *sum, mxb_text *out);
mxb_sum mxb_sum_decode(mxb_reader *reader);

#endif
