/* Whether a claim applies to a case, and on what terms. */
#include "claim/claim.h"

const char *mxb_mode_name(size_t mode) {
    static const char *const names[] = {"probably", "uniformly", "surely", "on_average"};
    return names[mode];
}

/* The study's chain.t_mix reaches the bound. */
static bool takes_t_mix(const mxb_claim *claim) {
    return mxb_claim_uses(claim, mxb_fact_of_model(MXB_T_MIX)) ||
           mxb_claim_uses(claim, mxb_fact_of_model(MXB_T_MIX_ASSUMED));
}

static const char *failed_condition(const mxb_claim *claim, const mxb_claim_input *input) {
    for (const mxb_condition *const *at = claim->conditions; at && *at; at++) {
        const mxb_condition *condition = *at;
        if (!condition->holds(input)) {
            const char *why = condition->explain ? condition->explain(input) : condition->failure;
            return why ? why : "one of its conditions fails"; /* NULL would make the claim apply */
        }
    }
    return NULL;
}

const char *mxb_why_unmeasured(mxb_error_kind kind, const mxb_case_facts *facts) {
    const mxb_error_info *info = &mxb_errors[kind];
    const mxb_problem *problem = facts->problem;
    if (info->from_target && isnan(facts->constant[MXB_R1])) {
        return "at lambda = 0 this problem has no target that can be computed";
    }
    if (!info->from_target && problem && problem->why_no_prediction) {
        return problem->why_no_prediction;
    }
    if ((kind == MXB_WEIGHTED || kind == MXB_AVERAGED_WEIGHTED) && problem && problem->why_no_weighted) {
        return problem->why_no_weighted;
    }
    if ((kind == MXB_INITIAL || kind == MXB_SAMPLING) && problem && !problem->splits) {
        return "under this learner the error does not split into `initial` and `sampling`";
    }
    if (mxb_same(info->needs, MXB_NEEDS_AVERAGE) && !(problem && problem->learner.average != MXB_NO_AVERAGE)) {
        return "this case does not average";
    }
    return problem && mxb_error_position(&problem->errors, kind) == problem->errors.count
               ? "the study's `errors` leaves that error out"
               : "this case does not record that error";
}

static void say_failed_word(mxb_text *why, const mxb_claim *claim, const mxb_claim_input *input) {
    for (size_t i = 0; i < claim->requirements && why->length == 0; i++) {
        const mxb_condition *word = claim->requirement[i].word;
        if (word && !word->holds(input)) {
            mxb_putf(why, "its condition '%s' fails: %s", word->name,
                     word->explain ? word->explain(input) : word->failure);
        }
    }
}

static const char *why_no_mixing(const mxb_claim *claim, const mxb_claim_input *input) {
    const double t_mix = input->facts.constant[MXB_T_MIX_ASSUMED];
    if (!isfinite(t_mix) && takes_t_mix(claim)) {
        return isinf(t_mix) && isinf(input->facts.constant[MXB_T_MIX])
                   ? "it uses t_mix, which is infinite"
                   : "it uses t_mix, which is unknown; state it in chain.t_mix";
    }
    const mxb_mixing *own = mxb_claim_uses_t_mix_at(claim) ? &input->facts.problem->chain->mixing : NULL;
    return !own || isfinite(own->high) ? NULL
           : own->bounded              ? "it uses t_mix_at, on which no upper bound was found"
           : isinf(own->high)          ? "it uses t_mix_at, which is infinite"
                                       : "it uses t_mix_at, which is unknown for a chain by formula";
}

static void say_unless_said(mxb_text *why, const char *cause) {
    if (cause && why->length == 0) {
        mxb_put(why, cause);
    }
}

mxb_status mxb_say_why_not(mxb_text *why, const mxb_claim *claim, const mxb_claim_input *given, bool measured,
                           mxb_error *error) {
    mxb_claim_input own = *given;
    own.bound_reads_step = claim->bound && mxb_formula_uses(&claim->formula, mxb_claim_variable(MXB_AT_STEP));
    const mxb_claim_input *input = &own;
    say_unless_said(why, failed_condition(claim, input));
    say_failed_word(why, claim, input);
    say_unless_said(why, why_no_mixing(claim, input));
    say_unless_said(why, measured ? NULL : mxb_why_unmeasured((mxb_error_kind)claim->error, &input->facts));
    MXB_TRY(why->length || !claim->requirements ? MXB_OK : mxb_say_failed_comparison(why, claim, input, error));
    mxb_say_missing_fact(why, claim, &claim->formula, input);
    return mxb_text_check(why, error);
}

const char *mxb_claim_proviso(const mxb_claim *claim, const mxb_claim_input *input) {
    const mxb_problem *problem = input->facts.problem;
    const bool by_formula = problem && problem->chain->recurrence;
    if (!takes_t_mix(claim) && !mxb_claim_uses_t_mix_at(claim)) {
        return by_formula ? "conditional on the stationary law that the study gives, which was tested but is not proved"
                          : NULL;
    }
    const double *constant = input->facts.constant;
    const double assumed = takes_t_mix(claim) ? constant[MXB_T_MIX_ASSUMED] : constant[MXB_T_MIX_HIGH];
    if (assumed < fmax(constant[MXB_T_MIX], constant[MXB_T_MIX_LOW])) {
        return "conditional on chain.t_mix, which is below the true mixing time";
    }
    if (isnan(constant[MXB_T_MIX]) && assumed <= constant[MXB_T_MIX_HIGH]) {
        return assumed < constant[MXB_T_MIX_HIGH]
                   ? "conditional on chain.t_mix; the true mixing time is only known to lie from t_mix_low to "
                     "t_mix_high"
                   : "conditional on t_mix_high, an upper bound that stands in for the mixing time, which is not known "
                     "exactly";
    }
    if (problem && problem->chain->mixing.from_start) {
        return claim->function ? "in the paper's version for geometric ergodicity, with N(z) at the start"
                               : "with the chain's mixing from its start; from farther points it is slower";
    }
    if (by_formula) {
        return "conditional on chain.t_mix and on the stationary law that the study gives, which are not proved";
    }
    return problem && problem->chain->from_program ? "conditional on the t_mix that the program states" : NULL;
}

bool mxb_claim_fails_quietly(const mxb_claim *claim, const char *note) {
    for (const mxb_condition *const *at = claim->conditions; at && *at; at++) {
        if ((*at)->quiet && mxb_same((*at)->failure, note)) {
            return true;
        }
    }
    return false;
}
