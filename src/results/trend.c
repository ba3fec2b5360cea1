/* Fitted rates. The points of a fit come from the same runs, so errors are by the jackknife over groups of runs. */
#include "results/results.h"

#include "stats/fit.h"

static size_t start_of_last_decade(const mxb_results *r, size_t times) {
    size_t first = times - 1;
    while (first > 0 && 10 * r->t[first - 1] >= r->t[times - 1]) {
        first--;
    }
    return first;
}

/* The weights of a slope in ln t over the case's last decade. Returns the first time in it. */
static size_t last_decade(const mxb_results *r, size_t times, double *weights) {
    const size_t first = start_of_last_decade(r, times);
    for (size_t time = first; time < times; time++) {
        weights[time] = log(r->t[time]);
    }
    mxb_slope_weights(times - first, weights + first, weights + first);
    return first;
}

static double finite_or_nan(double value) {
    return isfinite(value) ? value : NAN;
}

void mxb_fit_rates(mxb_results *r, size_t c, const mxb_tally *tally) {
    const size_t times = tally->shape.times;
    double weights[MXB_MOST_TIMES];
    const size_t first = last_decade(r, times, weights);
    for (size_t group = 0; group < MXB_GROUPS; group++) {
        r->group_runs[c * MXB_GROUPS + group] = (double)tally->group_runs[group];
    }
    for (size_t error = 0; error < tally->shape.errors; error++) {
        const size_t at = c * tally->shape.errors + error;
        double rate = 0;
        double without[MXB_GROUPS] = {0}; /* as changes from the estimate */
        for (size_t time = first; time < times; time++) {
            mxb_wide means[MXB_GROUPS + 1];
            mxb_tally_jackknife(tally, error * times + time, means);
            const mxb_wide root = mxb_wide_sqrt(means[MXB_GROUPS]);
            const mxb_floor floor = mxb_get_floor(r, mxb_at_cell(r, c, error, time));
            rate -=
                mxb_wide_less(mxb_floor_at(&floor, root), root) ? weights[time] * mxb_wide_log(means[MXB_GROUPS]) : NAN;
            for (size_t group = 0; group < MXB_GROUPS; group++) {
                const double change = mxb_wide_log(mxb_wide_div(means[group], means[MXB_GROUPS]));
                without[group] -= weights[time] * change;
                r->jackknife[at * MXB_GROUPS + group] = finite_or_nan(change);
            }
        }
        r->rate[at] = finite_or_nan(rate);
        r->rate_se[at] =
            isfinite(rate) ? finite_or_nan(mxb_jackknife_error(0, MXB_GROUPS, without, tally->group_runs)) : NAN;
    }
}

bool mxb_has_times_for_rates(const mxb_results *r, size_t c) {
    const size_t times = mxb_case_times(r, c);
    return times - start_of_last_decade(r, times) >= MXB_LEAST_FITTED;
}

double mxb_bound_rate(const mxb_results *r, size_t c, size_t test) {
    const size_t times = mxb_case_times(r, c);
    double weights[MXB_MOST_TIMES];
    double rate = 0;
    for (size_t time = last_decade(r, times, weights); time < times; time++) {
        rate -= 2 * weights[time] * mxb_wide_log(mxb_get_bound(r, test * r->size[MXB_T] + time));
    }
    return finite_or_nan(rate);
}

/* A squared error or bound, in logarithms: y against x = ln t, with the standard error of y. */
typedef struct {
    size_t times;
    double x[MXB_MOST_TIMES], y[MXB_MOST_TIMES], noise[MXB_MOST_TIMES];
} log_curve;

/* Two points always lie on a line, so a decade with only two borrows the one before. */
static size_t start_of_curve(const mxb_results *r, size_t times) {
    const size_t first = start_of_last_decade(r, times);
    return first + 2 == times && first > 0 && r->t[first - 1] > 1 ? first - 1 : first;
}

static void trace_error(const mxb_results *r, size_t error, const mxb_tally *tally, log_curve *curve) {
    const size_t times = tally->shape.times;
    curve->times = 0;
    for (size_t time = start_of_curve(r, times); time < times; time++) {
        const mxb_wide mean = mxb_tally_mean_square(tally, error * times + time);
        const double noise =
            mxb_wide_value(mxb_wide_div(mxb_tally_mean_square_error(tally, error * times + time), mean));
        curve->x[curve->times] = log(r->t[time]);
        curve->y[curve->times] = mxb_wide_log(mean);
        curve->noise[curve->times++] = isnan(noise) ? 1 : noise; /* one run gives no estimate */
    }
}

static void trace_bound(const mxb_results *r, size_t c, size_t test, log_curve *curve) {
    const size_t times = mxb_case_times(r, c);
    curve->times = 0;
    for (size_t time = start_of_curve(r, times); time < times; time++) {
        curve->x[curve->times] = log(r->t[time]);
        curve->y[curve->times] = 2 * mxb_wide_log(mxb_get_bound(r, test * r->size[MXB_T] + time));
        curve->noise[curve->times++] = 0;
    }
}

bool mxb_error_is_bent(const mxb_results *r, size_t error, const mxb_tally *tally) {
    log_curve curve;
    trace_error(r, error, tally, &curve);
    return mxb_is_bent(curve.times, curve.x, curve.y, curve.noise);
}

bool mxb_bound_is_bent(const mxb_results *r, size_t c, size_t test) {
    log_curve curve;
    trace_bound(r, c, test, &curve);
    return mxb_is_bent(curve.times, curve.x, curve.y, curve.noise);
}

typedef struct {
    double rate, error;
    double local; /* the rate at the last t is this multiple of it, if the fall is geometric */
} final_rate;

/* The rate at which a curve falls over the last halving of t. */
static final_rate fall_at_end(const log_curve *curve) {
    if (curve->times < 2) {
        return (final_rate){NAN, NAN, NAN};
    }
    const size_t last = curve->times - 1;
    size_t first = last - 1;
    while (first > 0 && curve->x[last] - curve->x[first] < M_LN2) {
        first--;
    }
    const double width = curve->x[last] - curve->x[first];
    return (final_rate){(curve->y[first] - curve->y[last]) / width,
                        hypot(curve->noise[first], curve->noise[last]) / width, width / -expm1(-width)};
}

/* The level at which a bound would settle, as a share of its last value; 0 if it shows no sign of settling. The rate of
 * a + b t^-r is linear in the reciprocal of its value, so the rates of two halves show where that comes to 0. */
static double final_level(const log_curve *bound) {
    if (bound->times < 3) {
        return 0;
    }
    const size_t ends[] = {0, bound->times / 2, bound->times - 1};
    double rate[2];
    double reciprocal[2];
    for (size_t half = 0; half < 2; half++) {
        const size_t from = ends[half];
        const size_t to = ends[half + 1];
        rate[half] = (bound->y[from] - bound->y[to]) / (bound->x[to] - bound->x[from]);
        reciprocal[half] = exp((2 * bound->y[ends[2]] - bound->y[from] - bound->y[to]) / 4);
    }
    const double slowing = rate[0] - rate[1];
    return slowing > 1e-9 ? 1 / (reciprocal[1] + rate[1] * (reciprocal[1] - reciprocal[0]) / slowing) : 0;
}

/* The squared slack falls like t^-gap, where gap is the bound's rate less that of the runs. Under a bound that falls
 * ever faster, its logarithm is taken to fall in proportion to t instead. */
double mxb_crossing_time(const mxb_results *r, size_t c, size_t claim, size_t delta, const mxb_tally *tally) {
    const size_t test = mxb_at_test(r, c, claim, delta);
    const size_t error = (size_t)r->claim_error[claim];
    const size_t at = c * r->size[MXB_ERROR] + error;
    log_curve curve;
    final_rate runs = {r->rate[at], r->rate_se[at], 1};
    final_rate bound = {r->claim_rate[test], 0, 1};
    if (!isfinite(runs.rate + bound.rate) || !(r->slack_last[test] > 1)) {
        return NAN;
    }
    trace_bound(r, c, test, &curve);
    const double level = final_level(&curve);
    if (r->no_power_law[at] > 0 || r->claim_no_power_law[test] > 0 || isnan(runs.error)) {
        bound = fall_at_end(&curve);
        trace_error(r, error, tally, &curve);
        runs = fall_at_end(&curve);
    }
    const double gap = bound.rate - runs.rate;
    const double distance = 2 * log(r->slack_last[test]) / gap;
    const bool steepens = r->claim_no_power_law[test] > 0 && bound.rate > r->claim_rate[test];
    const double t = r->t[tally->shape.times - 1] * (steepens ? 1 + distance / bound.local : exp(distance));
    const bool settles_first = level > exp(-bound.rate * distance / 2);
    return gap > 3 * runs.error + 0.02 && !settles_first && t <= (double)MXB_MOST_STEPS ? t : NAN;
}

size_t mxb_case_along(const mxb_results *r, size_t c, size_t axis, size_t k) {
    const size_t step = (size_t)r->axis_step[axis];
    return c - c / step % (size_t)r->axis_count[axis] * step + k * step;
}

double mxb_axis_number(const mxb_results *r, size_t c, size_t axis) {
    double value = 0;
    return mxb_parse_number(r->axis_text[c * r->size[MXB_AXIS] + axis], &value) ? value : NAN;
}

size_t mxb_mixing_axis(const mxb_results *r) {
    const double *t_mix = r->constant[MXB_T_MIX];
    size_t best = r->size[MXB_AXIS];
    size_t most = 0;
    for (size_t axis = 0; axis < r->size[MXB_AXIS]; axis++) {
        size_t changes = 0;
        for (size_t k = 1; k < (size_t)r->axis_count[axis]; k++) {
            changes +=
                islessgreater(t_mix[mxb_case_along(r, 0, axis, k)], t_mix[mxb_case_along(r, 0, axis, k - 1)]) != 0;
        }
        changes = mxb_is_variant_axis(r, axis) ? 0 : changes;
        best = changes > most ? axis : best;
        most = MXB_MAX(most, changes);
    }
    return best;
}

static size_t last_cell(const mxb_results *r, size_t c, size_t error) {
    return mxb_at_cell(r, c, error, mxb_case_times(r, c) - 1);
}

/* The standard error is that of the runs alone, and would lend weight to a line that misses the points. */
static bool misses_a_point(const mxb_results *r, size_t c, size_t axis, size_t error, const double *x,
                           const mxb_trend *line) {
    for (size_t k = 0; k < (size_t)r->axis_count[axis]; k++) {
        const size_t other = mxb_case_along(r, c, axis, k);
        const size_t at = last_cell(r, other, error);
        const double miss = fabs(log(r->mean_square[at]) - line->offset - line->slope * log(x[other]));
        if (isfinite(log(x[other])) && miss > fmax(log(1.5), 3 * r->mean_square_se[at] / r->mean_square[at])) {
            return true;
        }
    }
    return false;
}

static size_t count_distinct(size_t count, const double *values) {
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < MXB_LEAST_FITTED; i++) {
        size_t first = 0;
        while (values[first] != values[i]) {
            first++;
        }
        distinct += first == i;
    }
    return distinct;
}

mxb_trend mxb_fit_across(const mxb_results *r, size_t c, size_t axis, size_t error, const double *x) {
    double weights[MXB_MOST_CASES] = {0};
    size_t count = 0;
    for (size_t k = 0; k < (size_t)r->axis_count[axis]; k++) {
        weights[count] = log(x[mxb_case_along(r, c, axis, k)]);
        count += isfinite(weights[count]) != 0;
    }
    const bool too_few = count_distinct(count, weights) < MXB_LEAST_FITTED;
    double slope = count > 1 ? 0 : NAN;
    mxb_slope_weights(count, weights, weights);
    double sum_x = 0;
    double sum_y = 0;
    double without[MXB_GROUPS] = {0};
    uint64_t group_runs[MXB_GROUPS] = {0};
    count = 0;
    for (size_t k = 0; k < (size_t)r->axis_count[axis]; k++) {
        const size_t other = mxb_case_along(r, c, axis, k);
        if (!isfinite(log(x[other]))) {
            continue;
        }
        const double weight = weights[count++];
        const size_t at = last_cell(r, other, error);
        sum_x += log(x[other]);
        sum_y += log(r->mean_square[at]);
        slope += sqrt(r->mean_square[at]) > r->floor[at] ? weight * log(r->mean_square[at]) : NAN;
        for (size_t group = 0; group < MXB_GROUPS; group++) {
            without[group] += weight * r->jackknife[(other * r->size[MXB_ERROR] + error) * MXB_GROUPS + group];
            group_runs[group] += (uint64_t)fmax(0, r->group_runs[other * MXB_GROUPS + group]);
        }
    }
    mxb_trend line = {NAN, NAN, NAN, false};
    if (isfinite(slope)) {
        line = (mxb_trend){slope, finite_or_nan(mxb_jackknife_error(0, MXB_GROUPS, without, group_runs)),
                           (sum_y - slope * sum_x) / (double)count, false};
        line.misses = misses_a_point(r, c, axis, error, x, &line);
    }
    line.too_few = too_few;
    return line;
}
