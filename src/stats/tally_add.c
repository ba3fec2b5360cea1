/* Adding a pack of runs to a tally. With short runs this is as hot as the steps. */
#include "stats/tally.h"

#include <string.h>

/* A floor below this share of the bound does not count against "holds". */
static const double NEGLIGIBLE_FLOOR = 1e-6;
static const double FAR_BELOW_OVERFLOW = 1e220;

mxb_threshold mxb_threshold_for(mxb_wide bound, const mxb_floor *floor) {
    if (!isfinite(bound.fraction)) {
        return (mxb_threshold){bound, bound, bound};
    }
    const mxb_wide margin = mxb_floor_at(floor, bound);
    /* A run that diverged is beyond a bound that is far below overflow, or below the floor, unless that is infinite. */
    const mxb_wide finite = mxb_wide_scaled(1, MXB_WIDE_RANGE - 1);
    const double size = mxb_wide_value(bound);
    const bool passed_by_overflow =
        isfinite(margin.fraction) && isfinite(size) && (size < FAR_BELOW_OVERFLOW || mxb_wide_less(bound, margin));
    const mxb_wide above =
        passed_by_overflow ? mxb_wide_min(mxb_wide_add(bound, margin), finite) : mxb_wide_of(INFINITY);
    const bool matters = mxb_wide_less(mxb_wide_times(bound, NEGLIGIBLE_FLOOR), margin);
    return (mxb_threshold){bound, above, matters ? mxb_wide_sub(bound, margin) : mxb_wide_add(bound, margin)};
}

mxb_threshold mxb_threshold_beyond_doubt(mxb_threshold usual) {
    usual.near = mxb_wide_min(usual.above, mxb_wide_times(usual.bound, 1 + NEGLIGIBLE_FLOOR));
    return usual;
}

mxb_status mxb_tally_rules_finish(mxb_tally_rules *rules, mxb_arena *arena, mxb_error *error) {
    const mxb_tally_shape shape = rules->shape;
    MXB_NEW(rules->harmless, arena, mxb_tally_cells(shape));
    for (size_t cell = 0; cell < mxb_tally_cells(shape); cell++) {
        rules->harmless[cell] = INFINITY;
    }
    for (const mxb_test *test = rules->test; test < rules->test + shape.tests; test++) {
        for (size_t time = 0; test->threshold && time < shape.times; time++) {
            double *harmless = &rules->harmless[test->error * shape.times + time];
            *harmless = fmin(*harmless, mxb_wide_value(test->threshold[time].near));
        }
    }
    return MXB_OK;
}

typedef struct {
    size_t from, to, group;
    unsigned wanted; /* a bit for each lane from `from` to `to` - 1 */
} lane_range;

typedef struct {
    double least, most;
} extremes;

typedef double pair __attribute__((vector_size(16)));

typedef struct {
    double squares, fourths;
} power_sums;

/* Four running sums of each power, in two pairs. The order never changes, since its rounding is part of the result. */
static power_sums sum_powers(const double *values) {
    pair squares[2] = {{0}};
    pair fourths[2] = {{0}};
    for (const double *four = values; four < values + MXB_PACK; four += 4) {
        for (size_t half = 0; half < 2; half++) {
            const pair value = {four[2 * half], four[2 * half + 1]};
            const pair square = value * value;
            squares[half] += square;
            fourths[half] += square * square;
        }
    }
    squares[0] += squares[1];
    fourths[0] += fourths[1];
    return (power_sums){squares[0][0] + squares[0][1], fourths[0][0] + fourths[0][1]};
}

static void add_powers(mxb_tally *tally, size_t cell, size_t group, power_sums sums, double sign, int64_t exponent) {
    mxb_sum_add(&tally->squares[group * mxb_tally_cells(tally->shape) + cell], sign * sums.squares, 2 * exponent);
    mxb_sum_add(&tally->fourths[cell], sign * sums.fourths, 4 * exponent);
}

/* Adds or takes away the powers of the first `count` lanes. A power of two scales exactly, so a whole pack gives the
 * same bits here as on the fast path. */
static void add_prefix(mxb_tally *tally, size_t cell, size_t group, const mxb_lanes *lanes, size_t count, double sign) {
    int64_t top = -MXB_WIDE_RANGE;
    for (size_t lane = 0; lane < count; lane++) {
        const mxb_wide value = mxb_lane(lanes, lane);
        top = isnormal(value.fraction) ? MXB_MAX(top, value.exponent) : top;
    }
    double scaled[MXB_PACK] = {0};
    for (size_t lane = 0; lane < count; lane++) {
        const mxb_wide value = mxb_lane(lanes, lane);
        scaled[lane] = isnormal(value.fraction) ? mxb_ldexp(value.fraction, value.exponent - top) : 0;
    }
    add_powers(tally, cell, group, sum_powers(scaled), sign, top);
}

/* Part of a pack adds the difference of two prefixes, so the parts sum to exactly what the whole pack would. */
static mxb_status add_any_cell(mxb_tally *tally, size_t cell, const mxb_lanes *lanes, lane_range range,
                               mxb_error *error) {
    for (size_t lane = range.from; lane < range.to; lane++) {
        MXB_TRY(mxb_histogram_add(&tally->histogram[cell], &tally->arena, mxb_lane(lanes, lane), error));
    }
    add_prefix(tally, cell, range.group, lanes, range.to, 1);
    add_prefix(tally, cell, range.group, lanes, range.from, -1);
    return MXB_OK;
}

static unsigned lanes_beyond(const mxb_lanes *lanes, extremes span, mxb_wide threshold) {
    unsigned mask = 0;
    if (lanes->scaled || threshold.exponent > 1000) {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            mask |= (unsigned)mxb_wide_less(threshold, mxb_lane(lanes, lane)) << lane;
        }
        return mask;
    }
    /* A negative threshold may round to -0, which a zero error would not exceed. */
    const double limit = threshold.fraction < 0 ? -1 : mxb_wide_value(threshold);
    if (span.most <= limit || span.least > limit) {
        return span.most <= limit ? 0 : (1U << MXB_PACK) - 1;
    }
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        mask |= (unsigned)(lanes->value[lane] > limit) << lane;
    }
    return mask;
}

static uint64_t count_lanes(unsigned mask) {
    return mask ? (uint64_t)__builtin_popcount(mask) : 0;
}

/* A strained lane meets thresholds of its own, which are further from the bound. */
static void widen_for_strain(const mxb_lanes *lanes, const mxb_threshold *usual, struct mxb_lane_masks *crossed) {
    for (size_t lane = 0; isfinite(usual->bound.fraction) && lane < MXB_PACK; lane++) {
        if (!(lanes->strained >> lane & 1)) {
            continue;
        }
        const mxb_wide value = mxb_lane(lanes, lane);
        const mxb_wide margin =
            mxb_wide_mul(mxb_wide_sub(usual->above, usual->bound), mxb_wide_exp(lanes->log_strain[lane]));
        const bool lost = !isfinite(value.fraction) || !isfinite(margin.fraction);
        const mxb_threshold own = mxb_threshold_for(usual->bound, &(mxb_floor){.absolute = margin});
        crossed->above &= ~((unsigned)(lost || !mxb_wide_less(own.above, value)) << lane);
        crossed->near |= (unsigned)(lost || mxb_wide_less(own.near, value)) << lane;
    }
}

static void count_crossings(mxb_tally *tally, const mxb_tally_rules *rules, size_t kind, size_t time,
                            const mxb_lanes *lanes, extremes span, unsigned wanted) {
    for (size_t i = 0; i < rules->shape.tests; i++) {
        const mxb_test *test = &rules->test[i];
        if (test->error != kind || !test->threshold) {
            continue;
        }
        struct mxb_lane_masks crossed = {.near = lanes_beyond(lanes, span, test->threshold[time].near)};
        crossed.above = crossed.near ? lanes_beyond(lanes, span, test->threshold[time].above) : 0;
        if (lanes->strained) {
            widen_for_strain(lanes, &test->threshold[time], &crossed);
        }
        if (crossed.near & wanted) {
            mxb_crossings *crossings = &tally->crossings[i * rules->shape.times + time];
            crossings->near += count_lanes(crossed.near & wanted);
            crossings->above += count_lanes(crossed.above & wanted);
            tally->masks[i].near |= crossed.near & wanted;
            tally->masks[i].above |= crossed.above & wanted;
        }
    }
}

static extremes find_extremes(const double *values) {
    double least[4];
    double most[4];
    for (size_t i = 0; i < 4; i++) {
        least[i] = MXB_MIN(MXB_MIN(values[i], values[i + 4]), MXB_MIN(values[i + 8], values[i + 12]));
        most[i] = MXB_MAX(MXB_MAX(values[i], values[i + 4]), MXB_MAX(values[i + 8], values[i + 12]));
    }
    return (extremes){MXB_MIN(MXB_MIN(least[0], least[1]), MXB_MIN(least[2], least[3])),
                      MXB_MAX(MXB_MAX(most[0], most[1]), MXB_MAX(most[2], most[3]))};
}

static mxb_status add_ratios(mxb_tally *tally, size_t index, const mxb_test *test, const mxb_lanes *cells,
                             lane_range range, mxb_error *error) {
    const size_t times = tally->shape.times;
    for (size_t lane = range.from; lane < range.to; lane++) {
        mxb_wide worst = mxb_wide_of(0); /* 0 / 0 is NaN, which is never the larger */
        for (size_t time = 0; time < times; time++) {
            const mxb_wide value = mxb_lane(&cells[test->error * times + time], lane);
            worst = mxb_wide_max(worst, mxb_wide_div(value, test->threshold[time].bound));
        }
        MXB_TRY(mxb_histogram_add(&tally->ratio[index], &tally->arena, worst, error));
    }
    return MXB_OK;
}

static mxb_status add_time(mxb_tally *tally, const mxb_tally_rules *rules, const mxb_lanes *cells, size_t time,
                           lane_range range, mxb_error *error) {
    unsigned diverged = 0;
    unsigned strained = 0;
    for (size_t kind = 0; kind < rules->shape.errors; kind++) {
        if (!rules->measured[kind]) {
            continue;
        }
        const size_t cell = kind * rules->shape.times + time;
        const mxb_lanes *lanes = &cells[cell];
        const extremes span = find_extremes(lanes->value);
        if (range.to - range.from == MXB_PACK && !lanes->scaled && span.least > 0x1p-200 && span.most < 0x1p200) {
            MXB_TRY(mxb_histogram_add_pack(&tally->histogram[cell], &tally->arena, lanes->value, span.least, span.most,
                                           error));
            add_powers(tally, cell, range.group, sum_powers(lanes->value), 1, 0);
        } else if (range.to - range.from == MXB_PACK && span.most == 0) {
            mxb_histogram_add_zeros(&tally->histogram[cell], MXB_PACK);
        } else {
            MXB_TRY(add_any_cell(tally, cell, lanes, range, error));
            for (size_t lane = 0; lane < MXB_PACK; lane++) {
                diverged |= (unsigned)(lanes->value[lane] == INFINITY) << lane;
            }
        }
        strained |= lanes->strained;
        if (lanes->scaled || lanes->strained || span.most >= rules->harmless[cell]) {
            count_crossings(tally, rules, kind, time, lanes, span, range.wanted);
        }
    }
    tally->diverged[time] += count_lanes(diverged & range.wanted);
    tally->strained[time] += count_lanes(strained & range.wanted);
    return MXB_OK;
}

mxb_status mxb_tally_add(mxb_tally *tally, const mxb_tally_rules *rules, const mxb_lanes *cells, uint64_t pack,
                         size_t from, size_t to, mxb_error *error) {
    const lane_range range = {from, to, (size_t)(pack % MXB_GROUPS), (1U << to) - (1U << from)};
    memset(tally->masks, 0, rules->shape.tests * sizeof *tally->masks);
    for (size_t cell = 0; cell < mxb_tally_cells(rules->shape); cell++) { /* long runs have emptied the cache */
        mxb_histogram_expect(&tally->histogram[cell], cells[cell].value[0]);
    }
    for (size_t time = 0; time < rules->shape.times; time++) {
        MXB_TRY(add_time(tally, rules, cells, time, range, error));
    }
    for (size_t i = 0; i < rules->shape.tests; i++) {
        tally->crossed_ever[i].above += count_lanes(tally->masks[i].above);
        tally->crossed_ever[i].near += count_lanes(tally->masks[i].near);
        if (rules->test[i].uniform && rules->test[i].threshold) {
            MXB_TRY(add_ratios(tally, i, &rules->test[i], cells, range, error));
        }
    }
    tally->runs += to - from;
    tally->group_runs[range.group] += to - from;
    return MXB_OK;
}
