/* Every constant that has a name. docs/extending-claims.md says how to add one. */
#include "facts/facts.h"

static const char NO_KERNEL[] = "the problem has no kernel and no labels";
static const char NO_TARGET[] = "the problem has no target that can be computed";
static const char NO_LAMBDA[] = "the problem has no kernel and no labels, or its lambda changes with t";
static const char NO_FIXED_TARGET[] = "the problem has no target that can be computed, or one that moves with lambda";
static const char NO_STATES[] = "the chain is continuous";
static const char NO_MIXING[] = "the chain is given by a formula, and chain.t_mix does not state it";
static const char NO_SPECTRUM[] = "the chain's spectrum is unknown, or was too costly for a study whose claims lack it";
static const char NO_SOURCE[] = "it needs the spectrum of a kernel on a finite chain";
static const char NO_SOURCE_BOUND[] =
    "it needs the spectrum of a kernel on a finite chain, lambda > 0, and labels that the kernel can fit";

static const char NO_TD[] = "the problem is not a td one";
static const char NO_MEAN[] =
    "it needs the square loss, a fixed lambda, and a finite chain or a kernel with a short expansion";
static const char NO_S2[] =
    "it needs a fixed target, and on a continuous chain a built-in kernel and noise other than flips";
static const char NO_ENVELOPE[] = "the chain has no known geometric bound on d(k)";
static const char NO_LYAPUNOV[] = "E[A] is unknown, or it is not clearly stable";

static mxb_answer first_step(const mxb_problem *problem) {
    return (mxb_answer){mxb_step_at(&problem->steps, 1)};
}

static mxb_answer sample_states(const mxb_problem *problem) {
    return (mxb_answer){problem->samples.moves ? 2 : 1};
}

const mxb_fact mxb_facts[] = {
    {"steps", "the last t", .from_model = MXB_STEPS, .whole = true},
    {"lambda", "regularisation", .from_model = MXB_LAMBDA, .why_none = NO_LAMBDA},
    {"kappa", "least eigenvalue of the symmetric part of any A(z)", .from_model = MXB_KAPPA},
    {"eta", "largest singular value of any A(z)", .from_model = MXB_ETA},
    {"alpha", "kappa / eta", .from_model = MXB_ALPHA, .why_none = "eta is 0"},
    {"c_k", "square root of the largest K(x, x)", .from_model = MXB_C_K, .why_none = NO_KERNEL},
    {"m", "bound on |y|", .from_model = MXB_M, .why_none = NO_KERNEL},
    {"t_mix", "mixing time of the chain", .from_model = MXB_T_MIX, .why_none = NO_MIXING},
    {"theta", "exponent of the step size", .from_model = MXB_THETA, .why_none = "the step size is a formula"},
    {"sigma", "true bound on the gradient at the target", .from_model = MXB_SIGMA, .why_none = NO_FIXED_TARGET},
    {"sigma_printed", "sigma as the published claims take it", .from_model = MXB_SIGMA_PRINTED,
     .why_none = "it divides by lambda, which is 0, or it is for another algorithm"},
    {"r1", "distance from the first iterate to the target", .from_model = MXB_R1, .why_none = NO_TARGET},
    {"t_mix_assumed", "mixing time that published and users' claims take", .from_model = MXB_T_MIX_ASSUMED,
     .why_none = NO_MIXING},
    {"t_mix_low", "lower bound on the mixing time; t_mix where that is known", .from_model = MXB_T_MIX_LOW,
     .why_none = NO_MIXING},
    {"t_mix_high", "upper bound on the mixing time; t_mix where that is known", .from_model = MXB_T_MIX_HIGH,
     .why_none = NO_MIXING},
    {"states", "number of states", .from_model = MXB_STATES, .why_none = NO_STATES},
    {"pi_min", "least stationary mass", .from_model = MXB_PI_MIN, .why_none = NO_STATES},
    {"slem", "second largest eigenvalue modulus of the chain", .from_model = MXB_SLEM, .why_none = NO_SPECTRUM,
     .needs = MXB_NEEDS_CHAIN_SPECTRUM},
    {"t_rel", "relaxation time, 1 / (1 - slem)", .from_model = MXB_T_REL, .why_none = NO_SPECTRUM,
     .needs = MXB_NEEDS_CHAIN_SPECTRUM},
    {"d_sum", "upper bound on the sum of d(k) over k >= 1", .from_model = MXB_D_SUM,
     .why_none = "the chain is given by a formula"},
    {"target_norm", "norm of the target", .from_model = MXB_TARGET_NORM, .why_none = NO_TARGET},
    {"target_error", "estimated error of the computed target, in norm", .from_model = MXB_TARGET_ERROR,
     .why_none = NO_TARGET},
    {"approximation", "|f_lambda - f_rho| in L2(pi)", .from_model = MXB_APPROXIMATION,
     .why_none = "the problem has no regression function, or no target"},
    {"beta", "order of the source condition", .from_model = MXB_BETA, .why_none = NO_SOURCE,
     .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"approximation_bound", "bound of Lemma 2.2 on the approximation error", .from_model = MXB_APPROXIMATION_BOUND,
     .why_none = NO_SOURCE_BOUND, .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"approximation_beta", "|f_lambda - f_rho| in the space [H]^beta", .from_model = MXB_APPROXIMATION_BETA,
     .why_none = NO_SOURCE_BOUND, .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"approximation_beta_bound", "bound of Proposition 2.1 on approximation_beta",
     .from_model = MXB_APPROXIMATION_BETA_BOUND, .why_none = NO_SOURCE_BOUND, .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"radius", "radius of the projection", .from_model = MXB_RADIUS, .why_none = "the case does not project"},
    {"mu", "least eigenvalue of the symmetric part of E[A]", .from_model = MXB_MU, .why_none = NO_MEAN,
     .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"mu_max", "largest eigenvalue of the symmetric part of E[A]", .from_model = MXB_MU_MAX, .why_none = NO_MEAN,
     .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"s2", "mean square of the gradient at the target, noise included", .from_model = MXB_S2, .why_none = NO_S2,
     .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"dimension", "dimension of the iterate", .from_model = MXB_DIMENSION,
     .why_none = "the kernel has no expansion that would tell it"},
    {"discount", "discount of td", .from_model = MXB_DISCOUNT, .why_none = NO_TD},
    {"omega", "least eigenvalue of E[phi phi']", .from_model = MXB_OMEGA, .why_none = NO_TD},
    {"phi_max", "largest |phi|", .from_model = MXB_PHI_MAX, .why_none = NO_TD},
    {"r_max", "largest |reward|, noise included", .from_model = MXB_R_MAX, .why_none = NO_TD},
    {"b_mean", "|E B|", .from_model = MXB_B_MEAN,
     .why_none = "it needs a finite chain, the square loss, and a kernel that can be factored"},
    {"b_max", "bound on |B|, noise included", .from_model = MXB_B_MAX, .why_none = "it needs the square loss"},
    {"b_range", "max B - min B, noise included", .from_model = MXB_B_RANGE,
     .why_none = "it needs dimension 1, the square loss, and samples that are states of a finite chain"},
    {"residual_max", "bound on |f(x) - y| at the target", .from_model = MXB_RESIDUAL_MAX,
     .why_none = "the problem has no kernel, or no fixed target"},
    {"lyapunov_min", "least eigenvalue of the P with E[A]' P + P E[A] = I", .from_model = MXB_LYAPUNOV_MIN,
     .why_none = NO_LYAPUNOV, .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"lyapunov_max", "largest eigenvalue of that P", .from_model = MXB_LYAPUNOV_MAX, .why_none = NO_LYAPUNOV,
     .needs = MXB_NEEDS_KERNEL_SPECTRUM},
    {"d_height", "d(k) <= d_height exp(-d_rate k) for every k >= 0", .from_model = MXB_D_HEIGHT,
     .why_none = NO_ENVELOPE},
    {"d_rate", "rate of that bound", .from_model = MXB_D_RATE, .why_none = NO_ENVELOPE},
    {"right_gap", "1 less the top of the spectrum of (P + P*) / 2 on the functions of mean 0",
     .from_model = MXB_RIGHT_GAP,
     .why_none =
         "the chain is continuous, large or too stiff for it, or it was too costly for a study whose claims lack it",
     .needs = MXB_NEEDS_RIGHT_GAP},
    {"first_step", "step size at t = 1", .from_problem = first_step},
    {"sample_states", "states of the chain in one sample: 2 in td, and else 1", .from_problem = sample_states},
};

const size_t mxb_fact_count = MXB_COUNT(mxb_facts);
