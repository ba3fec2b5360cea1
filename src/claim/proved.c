/* The bounds that docs/method.md proves. With g = t^-theta and q = 1 - alpha g, in units of sigma / eta:
 *     b' = q b + g  bounds the sampling error on every path,
 *     psi' = q^2 psi + g^2  and  U' = q^2 U + g^2 (1 + 2 sqrt U) + 4 g (sum of g_i (1 + sqrt U_i) d(t - i))
 * bound its mean square. */
#include "claim/conditions.h"

/* Up to here the recursions go step by step. Later they take t / 2^16 steps at a time, each as bad as the worst, which
 * gives away less than 1e-4 and costs almost nothing however many steps there are. */
static const uint64_t STEPWISE = UINT64_C(1) << 22;

typedef struct {
    const mxb_problem *problem;
    double alpha, theta, height, rate;
    uint64_t t;
    double product;
    int64_t exponent; /* of the product of the q */
    double b, psi, u;
    double echo, sum; /* of g_i (1 + sqrt U_i): with the weights exp(-rate (t - i)), and with none */
} recursion;

static void take_steps(recursion *r, size_t count, bool sampling) {
    double gamma[MXB_STEP_BLOCK];
    const double decay = exp(-r->rate);
    mxb_steps_fill(&r->problem->steps, r->t, count, gamma);
    for (size_t k = 0; k < count; k++) {
        const double g = r->t + k == 1 ? 1 : gamma[k] * r->problem->constant[MXB_ETA];
        const double q = 1 - r->alpha * g;
        r->product *= q;
        if (r->product < 0x1p-500 && r->product > 0) {
            r->product *= 0x1p500;
            r->exponent -= 500;
        }
        if (sampling) {
            const double root = sqrt(r->u);
            r->b = q * r->b + g;
            r->psi = q * q * r->psi + g * g;
            r->u = q * q * r->u + g * g * (1 + 2 * root) + 4 * g * MXB_MIN(r->height * r->echo, r->sum);
            r->u = MXB_MIN(r->u, r->b * r->b);
            r->echo = decay * (r->echo + g * (1 + root));
            r->sum += g * (1 + root);
        }
    }
    r->t += count;
}

/* x' = exp(logarithm) x + add, `count` times over. */
static double relax(double x, double logarithm, double add, double count) {
    return exp(count * logarithm) * x + add * (logarithm < 0 ? expm1(count * logarithm) / expm1(logarithm) : count);
}

static void take_stride(recursion *r, uint64_t stride, bool sampling) {
    const double count = (double)stride;
    const double t = (double)r->t;
    const double g = pow(t, -r->theta);
    const double log_q = log1p(-r->alpha * pow(t + count - 1, -r->theta));
    /* Gauss's two-point rule for a sum is exact to rounding on so short a stretch. */
    const double middle = t + (count - 1) / 2;
    const double offset = sqrt((count * count - 1) / 12);
    const double logarithm =
        count / 2 *
        (log1p(-r->alpha * pow(middle - offset, -r->theta)) + log1p(-r->alpha * pow(middle + offset, -r->theta)));
    const mxb_wide product = mxb_wide_mul(mxb_wide_scaled(r->product, r->exponent), mxb_wide_exp(logarithm));
    r->product = product.fraction;
    r->exponent = product.exponent;
    const double b = relax(r->b, log_q, g, count);
    const double most = pow(fmax(r->b, b), 2);
    /* U is bounded by a linear recursion once a ceiling on it is assumed, and the ceiling is right if that stays under
     * it. */
    double ceiling = r->u * (1 + 1e-4);
    for (bool under = !sampling; !under;) {
        const double input = g * (1 + sqrt(fmin(ceiling, most)));
        const double echo = isinf(r->rate) ? 0 : relax(r->echo, -r->rate, exp(-r->rate) * input, count);
        const double memory = fmin(r->height * fmax(r->echo, echo), r->sum + count * input);
        const double u = relax(r->u, 2 * log_q, g * (2 * input - g) + 4 * g * memory, count);
        under = u <= ceiling || ceiling >= most;
        ceiling *= 1.01;
        if (under) {
            r->u = fmin(u, b * b);
            r->echo = echo;
            r->sum += count * input;
        }
    }
    r->b = b;
    r->psi = relax(r->psi, 2 * log_q, g * g, count);
    r->t += stride;
}

static double least_mean_square(const recursion *r) {
    const mxb_problem *problem = r->problem;
    const mxb_mixing *mixing = &problem->chain->mixing;
    const bool independent = mixing->memoryless && problem->chain_use.start_state == MXB_STATIONARY;
    double least = independent ? fmin(r->u, r->psi) : r->u;
    if (problem->constant_a) {
        least = fmin(least, r->psi * (1 + 4 * mixing->d_sum));
    }
    if (r->theta < 1) {
        least = fmin(least, r->psi * (1 + 2 / r->alpha + 4 * (1 + 1 / r->alpha) * mixing->d_sum / (1 - r->theta)));
    }
    return least;
}

static void evaluate(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound) {
    const double *constant = input->facts.constant;
    const mxb_mixing *mixing = &input->facts.problem->chain->mixing;
    const bool sampling = claim->error == MXB_SAMPLING;
    recursion r = {.problem = input->facts.problem,
                   .alpha = constant[MXB_ALPHA],
                   .theta = constant[MXB_THETA],
                   .height = mixing->from_start ? 1 : mixing->height,
                   .rate = mixing->from_start ? 0 : mixing->rate,
                   .t = 1,
                   .product = 1};
    for (size_t time = 0; time < input->times; time++) {
        while (r.t < input->time[time]) {
            const uint64_t left = input->time[time] - r.t;
            if (r.t < STEPWISE) {
                take_steps(&r, MXB_MIN(left, MXB_STEP_BLOCK), sampling);
            } else {
                take_stride(&r, MXB_MIN(left, r.t >> 16), sampling);
            }
        }
        for (size_t d = 0; d < input->deltas; d++) {
            bound[d * input->times + time] =
                sampling ? mxb_wide_of(constant[MXB_SIGMA] / constant[MXB_ETA] *
                                       fmin(r.b, sqrt(least_mean_square(&r) / input->delta[d])))
                         : mxb_wide_times(mxb_wide_scaled(r.product, r.exponent), constant[MXB_R1]);
        }
    }
}

static bool has_falling_step(const mxb_claim_input *input) {
    return input->facts.constant[MXB_THETA] != 0;
}

static const mxb_condition if_falling_step = {"falling_step", has_falling_step, "theta is 0"};

const mxb_claim mxb_proved_initial = {
    .name = "proved.initial",
    .error = MXB_INITIAL,
    .statistic = MXB_SURELY,
    .conditions = MXB_CONDITIONS(MXB_IF_CONTRACTION, &if_falling_step),
    .function = evaluate,
    .uses = "r1",
    .shown = {{"r1 * the product of 1 - alpha * k^-theta over k < t"},
              .conditions = MXB_CONTRACTION_WORDS "; theta > 0"},
    .source = "proved in mixbound's manual, under Method",
    .legend = MXB_MANUAL_LEGEND,
    .origin = MXB_FROM_PROOF,
    .never_crossed = true,
};

const mxb_claim mxb_proved_sampling = {
    .name = "proved.sampling",
    .error = MXB_SAMPLING,
    .statistic = MXB_PROBABLY,
    .conditions = MXB_CONDITIONS(MXB_IF_CONTRACTION, &if_falling_step, &mxb_if_bounded),
    .function = evaluate,
    .uses = "sigma",
    .shown = {{"sigma / eta * min(b_t, sqrt(U_t / delta))",
               "b_(t+1) = (1 - alpha * t^-theta) * b_t + t^-theta, from b_1 = 0; U_t = the least of the bounds on the "
               "mean square, in units of (sigma / eta)^2, that the source proves"},
              .conditions = MXB_CONTRACTION_WORDS "; theta > 0; the labels are bounded"},
    .source = "proved in mixbound's manual, under Method",
    .legend = MXB_MANUAL_LEGEND,
    .origin = MXB_FROM_PROOF,
    .never_crossed = true,
};
