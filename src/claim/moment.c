/* Markov's inequality on the exact mean square: the best that the paper's method can give. */
#include "claim/parts.h"

static const char *objection(const mxb_claim *claim, const mxb_claim_input *input) {
    (void)claim;
    if (input->exact_sampling) {
        return NULL;
    }
    return input->problem->chain->states ? "exact moments are off; `exact: true` turns them on"
                                         : "exact moments need a finite chain";
}

static mxb_status evaluate(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound, mxb_error *error) {
    (void)claim;
    (void)error;
    for (size_t at = 0; at < input->deltas * input->times; at++) {
        bound[at] = mxb_wide_of(sqrt(input->exact_sampling[at % input->times]) / sqrt(input->delta[at / input->times]));
    }
    return MXB_OK;
}

const mxb_claim mxb_moment_sampling = {.name = "moment.sampling",
                                       .error = MXB_SAMPLING,
                                       .mode = MXB_PROBABLY,
                                       .statement = "Markov's inequality on the exact mean square",
                                       .objection = objection,
                                       .evaluate = evaluate,
                                       .takes_moments = true};
