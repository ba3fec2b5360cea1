/* The numbers that a model computes while it builds a case. src/facts gives them their names, and adds others. */
#ifndef MXB_PROBLEM_CONSTANTS_H
#define MXB_PROBLEM_CONSTANTS_H

#include <stddef.h>

typedef enum {
    MXB_STEPS,
    MXB_LAMBDA,
    MXB_KAPPA,
    MXB_ETA,
    MXB_ALPHA,
    MXB_C_K,
    MXB_M,
    MXB_T_MIX, /* up to here they are known before the target */
    MXB_SIGMA,
    MXB_R1,
    MXB_TARGET_NORM,
    MXB_MU,
    MXB_MU_MAX,
    MXB_S2,
    MXB_DIMENSION,
    MXB_DISCOUNT,
    MXB_OMEGA,
    MXB_PHI_MAX,
    MXB_R_MAX,
    MXB_B_MEAN,
    MXB_B_MAX,
    MXB_RADIUS, /* up to here a step size may use them */
    MXB_THETA,
    MXB_SIGMA_PRINTED,
    MXB_T_MIX_ASSUMED,
    MXB_T_MIX_LOW,
    MXB_T_MIX_HIGH,
    MXB_STATES,
    MXB_PI_MIN,
    MXB_SLEM,
    MXB_T_REL,
    MXB_D_SUM,
    MXB_D_HEIGHT,
    MXB_D_RATE,
    MXB_RIGHT_GAP,
    MXB_TARGET_ERROR,
    MXB_APPROXIMATION,
    MXB_BETA,
    MXB_APPROXIMATION_BOUND,
    MXB_APPROXIMATION_BETA,
    MXB_APPROXIMATION_BETA_BOUND,
    MXB_B_RANGE,
    MXB_RESIDUAL_MAX,
    MXB_LYAPUNOV_MIN,
    MXB_LYAPUNOV_MAX,
    MXB_CONSTANTS
} mxb_constant;

/* A formula for the step size has the constants up to MXB_RADIUS, and then t. */
enum { MXB_STEP_VARIABLES = MXB_RADIUS + 2 };

/* The names by which it knows them. */
extern const char *const mxb_step_constant_names[MXB_RADIUS + 1];

#endif
