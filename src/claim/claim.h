/* Claims: what each asserts of an error, when it applies, and its bound. A computed bound is always on the norm. */
#ifndef MXB_CLAIM_CLAIM_H
#define MXB_CLAIM_CLAIM_H

#include "facts/facts.h"

/* What a claim bounds: the 1 - delta quantile at each t, that of the worst recorded t, every path, or a mean. */
typedef enum { MXB_PROBABLY, MXB_UNIFORMLY, MXB_SURELY, MXB_ON_AVERAGE } mxb_claim_mode;

#define MXB_MODE_NAMES "probably|uniformly|surely|on_average"

const char *mxb_mode_name(size_t mode);

/* What conditions and bounds may depend on. A formula that needs only the facts can do without
 * `facts.problem`. */
typedef struct {
    mxb_case_facts facts;
    const uint64_t *time;
    size_t times;
    const double *delta;
    size_t deltas;
    const double *exact_sampling; /* E sampling^2 at each time; NULL where exact moments are off */
    mxb_mixing_times *mixing;     /* of the problem's chain, for t_mix_at */
    const mxb_wide *picked;       /* if not NULL: the times count where these bounds are numbers */
    bool bound_reads_step;        /* and so the step size at the last t, which no run takes */
    const mxb_monitor *monitor;   /* hears of a long search for t_mix_at; may be NULL */
} mxb_claim_input;

/* Conditions on the step must hold up to this t. A bound may use first_step even where no step is taken. */
static inline uint64_t mxb_last_checked_step(const mxb_claim_input *input) {
    const uint64_t last = input->facts.problem->last;
    return input->bound_reads_step || last == 1 ? last : last - 1;
}

/* A hypothesis. The sentence that says why it fails completes "not applicable, since ...". */
typedef struct {
    const char *name;
    bool (*holds)(const mxb_claim_input *input);
    const char *failure;
    const char *(*explain)(const mxb_claim_input *input); /* in place of `failure`, where that depends on the case */
    bool quiet;                                           /* it fails so often that a summary does not say so */
} mxb_condition;

/* The conditions of a claim, in the order in which they are tried. */
#define MXB_CONDITIONS(...) ((const mxb_condition *const[]){__VA_ARGS__, NULL})

/* Where a built-in bound comes from. It sets the bound's colour in figures. */
typedef enum { MXB_FROM_PAPER, MXB_FROM_PROOF, MXB_FROM_MOMENTS } mxb_claim_origin;

/* One entry of `requires`: a word, or a comparison. */
typedef struct {
    const char *text;
    const mxb_condition *word; /* or NULL */
    mxb_formula formula;
} mxb_requirement;

/* Who states a claim. One of the catalogue never stops a study. */
typedef enum { MXB_BUILT_IN, MXB_BY_USER, MXB_NAMED_ENTRY, MXB_ANY_ENTRY /* from `catalogue: all` */ } mxb_claim_author;

/* How a claim that a function computes is shown to a reader. */
typedef struct {
    const char *bound, *where; /* "a = FORMULA; b = FORMULA", or NULL */
} mxb_shown_bound;

typedef struct {
    mxb_shown_bound usual, at_theta_1; /* the second may be left out */
    const char *conditions;
} mxb_claim_statement;

typedef struct mxb_claim mxb_claim;

struct mxb_claim {
    const char *name;
    int error;                              /* an mxb_error_kind */
    int statistic;                          /* an mxb_claim_mode */
    const mxb_condition *const *conditions; /* ends with NULL; may be NULL */

    /* The bound is a formula in the facts, t and delta; or else a function that fills bound[deltas][times]. */
    const char *bound;
    void (*function)(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound);
    const char *uses;   /* of a function: the facts that come from the target or need set-up, as "r1|slem" */
    bool takes_moments; /* the function reads `exact_sampling` */

    mxb_claim_statement shown; /* may be left out beside a formula */
    const char *source;        /* likewise */
    const char *legend;        /* a sentence for the summary's legend, which claims may share; may be NULL */
    mxb_claim_origin origin;
    bool never_crossed; /* whatever the trends, the runs are not expected to cross it later */

    /* These are left out of a built-in claim. */
    mxb_claim_author author;
    mxb_place place;
    double power; /* the formula bounds error^power; 0 stands for 1 */
    mxb_definition *where;
    mxb_requirement *requirement;
    size_t definitions, requirements;
    const char *version, *read_from; /* of the source; may be NULL */
    mxb_formula formula;             /* set by mxb_claim_compile */
};

static inline double mxb_claim_power(const mxb_claim *claim) {
    return claim->power > 0 ? claim->power : 1;
}

/* Whether exact moments can decide it. */
static inline bool mxb_claims_mean_square(const mxb_claim *claim) {
    return claim->statistic == MXB_ON_AVERAGE && claim->power == 2;
}

/* ---- built_in.c ---- */

extern const mxb_claim *const mxb_built_in_claims[];
extern const size_t mxb_built_in_claim_count;

/* NULL for a user's claim, and for one that only another build knows. */
const mxb_claim *mxb_built_in_claim_named(const char *name);

/* ---- user.c ---- */

/* One entry of the study's `claims`. */
mxb_status mxb_claim_bind(mxb_arena *arena, mxb_node *section, mxb_claim *claim, mxb_error *error);
/* "sampling <= FORMULA", or "total^2 <= FORMULA" */
mxb_status mxb_claim_parse(mxb_arena *arena, const char *text, mxb_claim_mode mode, mxb_claim *claim, mxb_error *error);

/* ---- variables.c ---- */

/* A formula's variables are the facts, and then these. */
enum { MXB_AT_T, MXB_AT_DELTA, MXB_AT_STEP, MXB_CLAIM_COORDINATES };

static inline size_t mxb_claim_variable(int coordinate) {
    return mxb_fact_count + (size_t)coordinate;
}

/* Parses one of a claim's formulas. */
mxb_status mxb_claim_formula(mxb_arena *arena, const mxb_claim *claim, const char *text, mxb_place place,
                             const char *label, mxb_formula *formula, mxb_error *error);
/* In a formula, t_mix is the one that the study assumes. */
mxb_answer mxb_claim_fact(const mxb_fact *fact, const mxb_case_facts *facts);
/* Unless `why` has a cause already: writes which constant of the formula the case lacks, if any. */
void mxb_say_missing_fact(mxb_text *why, const mxb_claim *claim, const mxb_formula *formula,
                          const mxb_claim_input *input);
/* The facts that the claim uses, with room for the coordinates. */
mxb_status mxb_claim_variables(mxb_arena *arena, const mxb_claim *claim, const mxb_claim_input *input,
                               double **variables, mxb_error *error);
/* At that t and delta, which it writes into the variables. */
mxb_wide mxb_claim_evaluate(const mxb_formula *formula, const mxb_claim_input *input, uint64_t t, double delta,
                            double *variables);
/* These three look at its bound and at its conditions. */
bool mxb_claim_uses(const mxb_claim *claim, const mxb_fact *fact);
bool mxb_claim_uses_coordinate(const mxb_claim *claim, int coordinate);
bool mxb_claim_uses_t_mix_at(const mxb_claim *claim);

/* ---- requirements.c ---- */

/* Whether that t and delta meet the conditions that pick among them. */
bool mxb_claim_counts_at(const mxb_claim *claim, const mxb_claim_input *input, uint64_t t, double delta,
                         double *variables);
/* Writes why the first comparison that fails does so, if there is one. */
mxb_status mxb_say_failed_comparison(mxb_text *why, const mxb_claim *claim, const mxb_claim_input *input,
                                     mxb_error *error);

/* ---- words.c ---- */

/* The conditions that `requires` can name. NULL ends them. */
extern const mxb_condition *const mxb_condition_words[];

/* ---- bound.c ---- */

/* Parses the bound, if it is a formula. A built-in claim is copied and compiled before it is used. */
mxb_status mxb_claim_compile(mxb_arena *arena, mxb_claim *claim, mxb_error *error);
/* Whether a change in one of the model's constants may change the bound. */
bool mxb_claim_follows(const mxb_claim *claim, mxb_constant constant);
/* The costly set-up that the claims need, as MXB_NEEDS flags. */
unsigned mxb_claims_need(const mxb_claim *claims, size_t count);
/* bound[deltas][times], on the norm; NaN where the claim's conditions leave a t or a delta out. */
mxb_status mxb_claim_bound(const mxb_claim *claim, const mxb_claim_input *input, mxb_wide *bound, mxb_error *error);

/* ---- claim.c ---- */

/* Writes why the claim does not apply, or nothing. `measured` tells whether the case has the claim's error. */
mxb_status mxb_say_why_not(mxb_text *why, const mxb_claim *claim, const mxb_claim_input *given, bool measured,
                           mxb_error *error);
const char *mxb_why_unmeasured(mxb_error_kind kind, const mxb_case_facts *facts);
/* What a verdict rests on beyond the claim's own hypotheses, or NULL. */
const char *mxb_claim_proviso(const mxb_claim *claim, const mxb_claim_input *input);
/* Whether a note is the failure of one of the claim's quiet conditions. */
bool mxb_claim_fails_quietly(const mxb_claim *claim, const char *note);

/* ---- doubt.c ---- */

typedef struct {
    double r1;
    double misfit;     /* the floor of a prediction error of the size of `approximation` */
    double eigenvalue; /* of mu, mu_max and omega */
    double s2;
} mxb_constant_doubts;

/* doubt[deltas][times]: how far the uncertainty of the constants may move each bound; or, where the error is r1, the
 * gap between the two. */
mxb_status mxb_claim_doubt(const mxb_claim *claim, const mxb_claim_input *input, mxb_constant_doubts doubts,
                           const mxb_wide *bound, mxb_wide *doubt, mxb_error *error);
/* clears[deltas][times]: whether a bound on `initial` is at least r1 times the most that the steps can leave of any
 * vector, whatever the constants are within their doubts. The target's error cannot take a run over such a bound. */
mxb_status mxb_claim_clears_ceiling(const mxb_claim *claim, const mxb_claim_input *input, mxb_constant_doubts doubts,
                                    const mxb_wide *bound, bool *clears, mxb_error *error);

/* ---- published.c ---- */

/* The paper's closed forms, which its lemmas are tested against too. */
mxb_wide mxb_paper_constant(double theta, double alpha); /* C */
double mxb_paper_psi_bound(double alpha, double t);      /* Lemma A.2 at theta = 1 */
double mxb_paper_cross_bound(double alpha, double t);    /* Lemma A.3 */

#endif
