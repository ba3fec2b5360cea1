#include "stats/sum.h"

enum { DIGIT_BITS = 28 };

static const int64_t PLACE_BIAS = INT64_C(1) << 51;

static void raise_top(mxb_sum *sum, int64_t top) {
    const int64_t shift = top - sum->top;
    for (int64_t i = MXB_SUM_DIGITS - 1; i >= 0; i--) {
        sum->digit[i] = i >= shift ? sum->digit[i - shift] : 0;
    }
    sum->top = top;
}

void mxb_sum_add(mxb_sum *sum, double value, int64_t exponent) {
    if (value == 0) {
        return;
    }
    const uint64_t bits = mxb_bits_of(value);
    const uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    const uint64_t highest = (uint64_t)((int64_t)(bits >> 52 & 0x7FF) - 1023 + exponent + PLACE_BIAS * DIGIT_BITS);
    const int64_t top = (int64_t)(highest / DIGIT_BITS);
    const unsigned below = 52 - (unsigned)(highest % DIGIT_BITS); /* bits of the mantissa under the top digit */
    const uint64_t rest = (mantissa & ((UINT64_C(1) << below) - 1)) << (2 * DIGIT_BITS - below);
    const int64_t parts[3] = {(int64_t)(mantissa >> below), (int64_t)(rest >> DIGIT_BITS),
                              (int64_t)(rest & ((UINT64_C(1) << DIGIT_BITS) - 1))};
    if (top > sum->top) {
        raise_top(sum, top);
    }
    const int64_t first = sum->top - top;
    for (int64_t i = 0; i < 3 && first + i < MXB_SUM_DIGITS; i++) {
        sum->digit[first + i] += value < 0 ? -parts[i] : parts[i];
    }
}

void mxb_sum_merge(mxb_sum *sum, const mxb_sum *other) {
    mxb_sum aligned = *other;
    if (aligned.top > sum->top) {
        raise_top(sum, aligned.top);
    }
    raise_top(&aligned, sum->top);
    for (int i = 0; i < MXB_SUM_DIGITS; i++) {
        sum->digit[i] = (int64_t)((uint64_t)sum->digit[i] + (uint64_t)aligned.digit[i]);
    }
}

mxb_wide mxb_sum_value(const mxb_sum *sum) {
    double value = 0;
    for (int i = MXB_SUM_DIGITS - 1; i >= 0; i--) {
        value = value * 0x1p-28 + (double)sum->digit[i];
    }
    return mxb_wide_scaled(fmax(value, 0), (sum->top - PLACE_BIAS) * DIGIT_BITS);
}

void mxb_sum_encode(const mxb_sum *sum, mxb_text *out) {
    mxb_put_unsigned(out, sum->top != 0);
    if (sum->top != 0) {
        mxb_put_signed(out, sum->top - PLACE_BIAS);
        for (int i = 0; i < MXB_SUM_DIGITS; i++) {
            mxb_put_signed(out, sum->digit[i]);
        }
    }
}

mxb_sum mxb_sum_decode(mxb_reader *reader) {
    mxb_sum sum = {0};
    if (mxb_get_unsigned(reader)) {
        sum.top = mxb_get_signed(reader) % PLACE_BIAS + PLACE_BIAS;
        for (int i = 0; i < MXB_SUM_DIGITS; i++) {
            sum.digit[i] = mxb_get_signed(reader);
        }
    }
    return sum;
}
