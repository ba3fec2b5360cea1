/* The claims of Roy and Saminger-Platz, arXiv:2410.08361, as version 2 prints them. Its last remark sketches the case
 * theta = 1, alpha >= 1/2, which is stated here under the name `sketched`. */
#include "claim/conditions.h"

mxb_wide mxb_paper_constant(double theta, double alpha) {
    const double base = theta / (M_E * -2 * expm1((theta - 1) * M_LN2) * alpha); /* 2 - 2^theta, without cancellation */
    return mxb_wide_add(mxb_wide_of(8),
                        mxb_wide_times(mxb_wide_exp(theta / (1 - theta) * log(base)), 2 / (2 * theta - 1)));
}

double mxb_paper_psi_bound(double alpha, double t) {
    if (alpha < 0.5) {
        return 4 / (1 - 2 * alpha) * pow(t, -2 * alpha);
    }
    return alpha == 0.5 ? 4 * log(t) / t : 6 / ((2 * alpha - 1) * t);
}

double mxb_paper_cross_bound(double alpha, double t) {
    return alpha < 1 ? 6 / (1 - alpha) * pow(t, -alpha) : 5 * log(t) / t;
}

static mxb_wide initial_bound(const double *constant, double t) {
    const double theta = constant[MXB_THETA];
    const double alpha = constant[MXB_ALPHA];
    if (theta == 1) {
        return mxb_wide_times(mxb_wide_of(constant[MXB_R1]), pow(t, -alpha));
    }
    return mxb_wide_times(mxb_wide_exp(-2 * alpha / (1 - theta) * expm1((1 - theta) * log(t))), 2 * constant[MXB_R1]);
}

/* At theta = 1 the second term is rebuilt from the proof. Its factor 8 is the larger of two readings. */
static mxb_wide sampling_bound(const double *constant, double t, double delta) {
    const double theta = constant[MXB_THETA];
    const double alpha = constant[MXB_ALPHA];
    const double t_mix = constant[MXB_T_MIX_ASSUMED];
    const mxb_wide square =
        theta == 1
            ? mxb_wide_of(mxb_paper_psi_bound(alpha, t) * (1 + 4 * t_mix) + 8 * t_mix * mxb_paper_cross_bound(alpha, t))
            : mxb_wide_times(mxb_paper_constant(theta, alpha), pow(t, -theta) * (1 + 9 * t_mix));
    const double size = constant[MXB_SIGMA_PRINTED] / constant[MXB_ETA];
    return size == 0 ? mxb_wide_of(0) : mxb_wide_times(mxb_wide_sqrt(mxb_wide_times(square, 1 / delta)), size);
}

static void evaluate(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound) {
    const double *constant = input->facts.constant;
    for (size_t at = 0; at < input->deltas * input->times; at++) {
        const double t = (double)input->time[at % input->times];
        bound[at] = claim->error == MXB_SAMPLING ? mxb_wide_of(0) : initial_bound(constant, t);
        if (claim->error != MXB_INITIAL) {
            bound[at] = mxb_wide_add(bound[at], sampling_bound(constant, t, input->delta[at / input->times]));
        }
        if (claim->error == MXB_PREDICTION) {
            const mxb_wide estimation =
                constant[MXB_C_K] > 0 ? mxb_wide_times(bound[at], constant[MXB_C_K]) : mxb_wide_of(0);
            bound[at] = mxb_wide_add(estimation, mxb_wide_of(constant[MXB_APPROXIMATION]));
        }
    }
}

static bool has_fast_step(const mxb_claim_input *input) {
    return input->facts.constant[MXB_THETA] > 0.5;
}

static bool is_sketched_case(const mxb_claim_input *input) {
    return input->facts.constant[MXB_THETA] == 1 && input->facts.constant[MXB_ALPHA] >= 0.5;
}

static bool is_proved_case(const mxb_claim_input *input) {
    return !is_sketched_case(input);
}

static bool has_printed_sigma(const mxb_claim_input *input) {
    return isfinite(input->facts.constant[MXB_SIGMA_PRINTED]);
}

static const mxb_condition if_fast_step = {"theta_above_half", has_fast_step, "theta is not above 1/2"};
static const mxb_condition if_proved_case = {
    "proved_case", is_proved_case, "at theta = 1 the paper proves it only for alpha < 1/2; see the sketched claims"};
static const mxb_condition if_sketched_case = {"sketched_case", is_sketched_case,
                                               "it is for theta = 1 and alpha >= 1/2", .quiet = true};
static const mxb_condition if_printed_sigma = {"printed_sigma", has_printed_sigma, "the labels are not bounded"};

#define IF_PUBLISHED MXB_IF_CONTRACTION, &if_fast_step, &if_proved_case
#define IF_SKETCHED &if_sketched_case, MXB_IF_CONTRACTION
#define IF_SAMPLES &if_printed_sigma, &mxb_if_mixing
#define TARGET_FACTS "r1|sigma_printed|approximation"

static const char LEGEND[] = "published: Roy and Saminger-Platz, arXiv:2410.08361, as version 2 prints it.";
#define PAPER "Roy and Saminger-Platz, arXiv:2410.08361v2: "
static const char THEOREMS[] = PAPER "Theorems 2.3 and 3.3, Corollaries 2.4 and 3.4";
static const char REMARK[] = PAPER "the last remark, for theta = 1 and alpha >= 1/2";

#define INITIAL "2 * r1 * exp(-2 * alpha * (t^(1 - theta) - 1) / (1 - theta))"
#define SAMPLING "sigma_printed / eta * sqrt(C * (1 + 9 * t_mix) / (t^theta * delta))"
#define WHERE "C = 8 + 2 / (2 * theta - 1) * (theta / (exp(1) * alpha * (2 - 2^theta)))^(theta / (1 - theta))"
#define INITIAL_AT_1 "r1 * t^-alpha"
#define SAMPLING_AT_1 "sigma_printed / eta * sqrt((psi * (1 + 4 * t_mix) + 8 * t_mix * cross) / delta)"
#define WHERE_AT_1 "psi = 4 / (1 - 2 * alpha) * t^(-2 * alpha); cross = 6 / (1 - alpha) * t^-alpha"
#define PUBLISHED_WORDS MXB_CONTRACTION_WORDS "; theta > 1/2; alpha < 1/2 if theta = 1"
#define SKETCHED_WORDS MXB_CONTRACTION_WORDS "; theta = 1; alpha >= 1/2"
#define SAMPLES_WORDS "; the labels are bounded; t_mix is finite"

const mxb_claim mxb_published_initial = {
    .name = "published.initial",
    .error = MXB_INITIAL,
    .statistic = MXB_SURELY,
    .conditions = MXB_CONDITIONS(IF_PUBLISHED),
    .function = evaluate,
    .uses = TARGET_FACTS,
    .shown = {{INITIAL}, {INITIAL_AT_1}, PUBLISHED_WORDS},
    .source = THEOREMS,
    .legend = LEGEND,
    .origin = MXB_FROM_PAPER,
};

const mxb_claim mxb_published_sampling = {
    .name = "published.sampling",
    .error = MXB_SAMPLING,
    .statistic = MXB_PROBABLY,
    .conditions = MXB_CONDITIONS(IF_PUBLISHED, IF_SAMPLES),
    .function = evaluate,
    .uses = TARGET_FACTS "|t_mix_assumed",
    .shown = {{SAMPLING, WHERE}, {SAMPLING_AT_1, WHERE_AT_1}, PUBLISHED_WORDS SAMPLES_WORDS},
    .source = THEOREMS,
    .legend = LEGEND,
    .origin = MXB_FROM_PAPER,
};

const mxb_claim mxb_published_total = {
    .name = "published.total",
    .error = MXB_TOTAL,
    .statistic = MXB_PROBABLY,
    .conditions = MXB_CONDITIONS(IF_PUBLISHED, IF_SAMPLES),
    .function = evaluate,
    .uses = TARGET_FACTS "|t_mix_assumed",
    .shown = {{INITIAL " + " SAMPLING, WHERE},
              {INITIAL_AT_1 " + " SAMPLING_AT_1, WHERE_AT_1},
              PUBLISHED_WORDS SAMPLES_WORDS},
    .source = PAPER "the sum of its bounds on initial and sampling",
    .legend = LEGEND,
    .origin = MXB_FROM_PAPER,
};

const mxb_claim mxb_published_prediction = {
    .name = "published.prediction",
    .error = MXB_PREDICTION,
    .statistic = MXB_PROBABLY,
    .conditions = MXB_CONDITIONS(IF_PUBLISHED, IF_SAMPLES),
    .function = evaluate,
    .uses = TARGET_FACTS "|t_mix_assumed",
    .shown = {{"approximation + c_k * (" INITIAL " + " SAMPLING ")", WHERE},
              {"approximation + c_k * (" INITIAL_AT_1 " + " SAMPLING_AT_1 ")", WHERE_AT_1},
              PUBLISHED_WORDS SAMPLES_WORDS},
    .source = PAPER "Equation 6, with the bound on the total",
    .legend = LEGEND,
    .origin = MXB_FROM_PAPER,
    .never_crossed = true, /* it ends at the approximation error, as the runs do */
};

const mxb_claim mxb_sketched_initial = {
    .name = "sketched.initial",
    .error = MXB_INITIAL,
    .statistic = MXB_SURELY,
    .conditions = MXB_CONDITIONS(IF_SKETCHED),
    .function = evaluate,
    .uses = TARGET_FACTS,
    .shown = {{INITIAL_AT_1}, .conditions = SKETCHED_WORDS},
    .source = REMARK,
    .legend = LEGEND,
    .origin = MXB_FROM_PAPER,
};

const mxb_claim mxb_sketched_sampling = {
    .name = "sketched.sampling",
    .error = MXB_SAMPLING,
    .statistic = MXB_PROBABLY,
    .conditions = MXB_CONDITIONS(IF_SKETCHED, IF_SAMPLES),
    .function = evaluate,
    .uses = TARGET_FACTS "|t_mix_assumed",
    .shown = {{SAMPLING_AT_1, "psi = if(alpha == 1/2, 4 * log(t) / t, 6 / ((2 * alpha - 1) * t)); cross = if(alpha < "
                              "1, 6 / (1 - alpha) * t^-alpha, 5 * log(t) / t)"},
              .conditions = SKETCHED_WORDS SAMPLES_WORDS},
    .source = REMARK,
    .legend = LEGEND,
    .origin = MXB_FROM_PAPER,
};
