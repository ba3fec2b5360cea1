/* Markov's inequality on the exact mean square: the best that the paper's method can give. */
#include "claim/conditions.h"

static void evaluate(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound) {
    (void)claim;
    for (size_t at = 0; at < input->deltas * input->times; at++) {
        bound[at] = mxb_wide_of(sqrt(input->exact_sampling[at % input->times]) / sqrt(input->delta[at / input->times]));
    }
}

const mxb_claim mxb_moment_sampling = {
    .name = "moment.sampling",
    .error = MXB_SAMPLING,
    .statistic = MXB_PROBABLY,
    .conditions = MXB_CONDITIONS(&mxb_if_exact_moments),
    .function = evaluate,
    .takes_moments = true,
    .shown = {{"sqrt(E[sampling^2] / delta)"}, .conditions = "the mean square is computed exactly"},
    .source = "Markov's inequality on the exact mean square",
    .legend = MXB_MANUAL_LEGEND,
    .origin = MXB_FROM_MOMENTS,
    .never_crossed = true,
};
