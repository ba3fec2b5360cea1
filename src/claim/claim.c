#include "claim/parts.h"

const mxb_claim *const mxb_built_in_claims[MXB_BUILT_IN_CLAIMS] = {
    &mxb_published_initial,    &mxb_published_sampling, &mxb_published_total,
    &mxb_published_prediction, &mxb_proved_initial,     &mxb_proved_sampling,
    &mxb_moment_sampling,      &mxb_sketched_initial,   &mxb_sketched_sampling,
};

const char *mxb_mode_name(size_t mode) {
    static const char *const names[] = {"probably", "uniformly", "surely"};
    return names[mode];
}

const char *mxb_needs_contraction(const mxb_problem *problem) {
    if (problem->learner.step) {
        return "the step size is not the paper's 1 / (eta t^theta)";
    }
    if (problem->quadratic && !problem->quadratic->symmetric) {
        return "A is not symmetric";
    }
    if (!(problem->constant[MXB_KAPPA] > 0)) {
        return problem->quadratic ? "A is not positive definite" : "lambda is 0, so A is not positive definite";
    }
    return NULL;
}

const char *mxb_claim_objection(const mxb_claim *claim, const mxb_claim_input *input, bool measured) {
    const char *objection = claim->objection(claim, input);
    if (objection || measured) {
        return objection;
    }
    if (claim->error == MXB_PREDICTION || claim->error == MXB_AVERAGED_PREDICTION) {
        return isnan(input->constant[MXB_LAMBDA]) ? "a quadratic problem has no prediction error"
                                                  : "this case does not average";
    }
    return isnan(input->constant[MXB_R1]) ? "at lambda = 0 this problem has no target that can be computed"
                                          : "this case does not average";
}

const char *mxb_claim_condition(const mxb_claim *claim, const mxb_claim_input *input) {
    if (!claim->takes_t_mix) {
        return NULL;
    }
    if (input->constant[MXB_T_MIX_ASSUMED] < input->constant[MXB_T_MIX]) {
        return "conditional on chain.t_mix, which is below the true mixing time";
    }
    if (input->problem && input->problem->chain->mixing.from_start) {
        return "in the paper's version for geometric ergodicity, with N(z) at the start";
    }
    return input->problem && input->problem->chain->law == MXB_CUSTOM_LAW
               ? "conditional on the t_mix that the program states"
               : NULL;
}
