/* Fitted rates. The points of a fit come from the same runs, so errors are by the jackknife over groups of runs. */
#include "results/results.h"

#include "stats/fit.h"

/* The weights of a slope in ln t over the case's last decade. Returns the first time in it. */
static size_t last_decade(const mxb_results *r, size_t times, double *weights) {
    size_t first = times - 1;
    while (first > 0 && 10 * r->t[first - 1] >= r->t[times - 1]) {
        first--;
    }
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

double mxb_bound_rate(const mxb_results *r, size_t c, size_t test) {
    const size_t times = mxb_case_times(r, c);
    double weights[MXB_MOST_TIMES];
    double rate = 0;
    for (size_t time = last_decade(r, times, weights); time < times; time++) {
        rate -= 2 * weights[time] * mxb_wide_log(mxb_get_bound(r, test * r->size[MXB_T] + time));
    }
    return finite_or_nan(rate);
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
            changes += t_mix[mxb_case_along(r, 0, axis, k)] != t_mix[mxb_case_along(r, 0, axis, k - 1)];
        }
        best = changes > most ? axis : best;
        most = MXB_MAX(most, changes);
    }
    return best;
}

mxb_trend mxb_fit_across(const mxb_results *r, size_t c, size_t axis, size_t error, const double *x) {
    double weights[MXB_MOST_CASES] = {0};
    size_t count = 0;
    for (size_t k = 0; k < (size_t)r->axis_count[axis]; k++) {
        weights[count] = log(x[mxb_case_along(r, c, axis, k)]);
        count += isfinite(weights[count]) != 0;
    }
    mxb_slope_weights(count, weights, weights);
    double slope = count > 1 ? 0 : NAN;
    double without[MXB_GROUPS] = {0};
    uint64_t group_runs[MXB_GROUPS] = {0};
    count = 0;
    for (size_t k = 0; k < (size_t)r->axis_count[axis]; k++) {
        const size_t other = mxb_case_along(r, c, axis, k);
        if (!isfinite(log(x[other]))) {
            continue;
        }
        const double weight = weights[count++];
        const size_t at = mxb_at_cell(r, other, error, mxb_case_times(r, other) - 1);
        slope += sqrt(r->mean_square[at]) > r->floor[at] ? weight * log(r->mean_square[at]) : NAN;
        for (size_t group = 0; group < MXB_GROUPS; group++) {
            without[group] += weight * r->jackknife[(other * r->size[MXB_ERROR] + error) * MXB_GROUPS + group];
            group_runs[group] += (uint64_t)fmax(0, r->group_runs[other * MXB_GROUPS + group]);
        }
    }
    return (mxb_trend){finite_or_nan(slope),
                       isfinite(slope) ? finite_or_nan(mxb_jackknife_error(0, MXB_GROUPS, without, group_runs)) : NAN};
}
