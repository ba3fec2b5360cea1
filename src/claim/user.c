/* Users' own claims, as formulas in the case's constants, t and delta. */
#include "claim/parts.h"

#include <string.h>

enum { VARIABLE_T = MXB_CONSTANTS, VARIABLE_DELTA, VARIABLES };

static const mxb_param params[] = {
    {MXB_PARAM(mxb_claim, name, MXB_STRING), .required = true, .help = "the claim a name"},
    {MXB_PARAM(mxb_claim, error, MXB_CHOICE), .choices = MXB_ERROR_NAMES, .required = true,
     .help = "the error that it bounds"},
    {.name = "bound",
     .kind = MXB_STRING,
     .offset = offsetof(mxb_claim, statement),
     .required = true,
     .help = "a formula"},
    {.name = "holds",
     .kind = MXB_CHOICE,
     .offset = offsetof(mxb_claim, mode),
     .choices = MXB_MODE_NAMES,
     .fallback = "probably",
     .help = "probably, uniformly or surely"},
    {0},
};

static const char *objection(const mxb_claim *claim, const mxb_claim_input *input) {
    return claim->takes_t_mix && isinf(input->constant[MXB_T_MIX_ASSUMED]) ? "it uses t_mix, which is infinite" : NULL;
}

static mxb_status refuse_value(const mxb_claim *claim, const double *variables, mxb_wide value, mxb_error *error) {
    char cause[96] = "";
    for (size_t i = 0; i < MXB_CONSTANTS; i++) {
        if (!isfinite(variables[i]) && mxb_formula_uses(&claim->formula, i)) {
            mxb_format(cause, sizeof cause, " (%s is %s in this case)", mxb_constants[i].name,
                       isnan(variables[i]) ? "not known" : "infinite");
        }
    }
    return MXB_BAD_AT(claim->place,
                      "the bound '%.200s' is %s at t = %.0f and delta = %g%s; a bound must be a number, "
                      "0 or more, at every recorded t",
                      claim->statement, mxb_wide_word(value, 6).text, variables[VARIABLE_T], variables[VARIABLE_DELTA],
                      cause);
}

static mxb_status evaluate(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound, mxb_error *error) {
    double variables[VARIABLES];
    memcpy(variables, input->constant, MXB_CONSTANTS * sizeof *variables);
    variables[MXB_T_MIX] = variables[MXB_T_MIX_ASSUMED];
    for (size_t at = 0; at < input->deltas * input->times; at++) {
        variables[VARIABLE_T] = (double)input->time[at % input->times];
        variables[VARIABLE_DELTA] = input->delta[at / input->times];
        bound[at] = mxb_formula_value(&claim->formula, variables);
        if (!(bound[at].fraction >= 0)) {
            return refuse_value(claim, variables, bound[at], error);
        }
        bound[at].fraction = fabs(bound[at].fraction); /* not -0 */
    }
    return MXB_OK;
}

static mxb_status compile(mxb_arena *arena, mxb_claim *claim, mxb_error *error) {
    const char *names[VARIABLES] = {[VARIABLE_T] = "t", [VARIABLE_DELTA] = "delta"};
    for (size_t i = 0; i < MXB_CONSTANTS; i++) {
        names[i] = mxb_constants[i].name;
    }
    MXB_TRY(mxb_formula_parse(arena, claim->statement, (mxb_scope){names, VARIABLES, 0}, claim->place, "the bound",
                              &claim->formula, error));
    claim->objection = objection;
    claim->evaluate = evaluate;
    claim->takes_t_mix =
        mxb_formula_uses(&claim->formula, MXB_T_MIX) || mxb_formula_uses(&claim->formula, MXB_T_MIX_ASSUMED);
    return MXB_OK;
}

mxb_status mxb_claim_bind(mxb_arena *arena, mxb_node *section, mxb_claim *claim, mxb_error *error) {
    MXB_TRY(mxb_bind(arena, section, "claims", &(mxb_binding){params, claim}, 1, error));
    claim->place = mxb_node_place(section, "bound");
    return compile(arena, claim, error);
}

mxb_status mxb_claim_parse(mxb_arena *arena, const char *text, mxb_claim_mode mode, mxb_claim *claim,
                           mxb_error *error) {
    const char *sign = strstr(text, "<=");
    const char *start = text + strspn(text, " ");
    char name[32];
    mxb_format(name, sizeof name, "%.*s", (int)strcspn(start, " <"), start);
    *claim = (mxb_claim){.error = mxb_word_index(MXB_ERROR_NAMES, name), .mode = (int)mode, .place = {"--claim", 0}};
    if (!sign || claim->error < 0 || start + strlen(name) + strspn(start + strlen(name), " ") != sign) {
        return MXB_BAD_AT(claim->place, "'%.200s' must have the form 'ERROR <= FORMULA', where ERROR is one of %s",
                          text, MXB_ERROR_NAMES);
    }
    MXB_TRY(mxb_keep(start, arena, &claim->name, error));
    MXB_TRY(mxb_keep(sign + 2 + strspn(sign + 2, " "), arena, &claim->statement, error));
    return compile(arena, claim, error);
}
