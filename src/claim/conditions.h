/* The hypotheses that claims share. One that a single claim needs lives in that claim's file. */
#ifndef MXB_CLAIM_CONDITIONS_H
#define MXB_CLAIM_CONDITIONS_H

#include "claim/claim.h"

extern const mxb_condition mxb_if_paper_step;    /* the step size is 1 / (eta t^theta) */
extern const mxb_condition mxb_if_symmetric;     /* every A(z) is */
extern const mxb_condition mxb_if_definite;      /* kappa > 0 */
extern const mxb_condition mxb_if_bounded;       /* sigma is finite */
extern const mxb_condition mxb_if_mixing;        /* t_mix is finite */
extern const mxb_condition mxb_if_exact_moments; /* they are on */

/* Together these make step t shrink every error by at least the share alpha t^-theta. */
#define MXB_IF_CONTRACTION &mxb_if_paper_step, &mxb_if_symmetric, &mxb_if_definite

#define MXB_CONTRACTION_WORDS "the step size is 1 / (eta t^theta); every A is symmetric; kappa > 0"

/* The legend of the bounds that docs/method.md proves. */
#define MXB_MANUAL_LEGEND "proved, moment: the bounds in mixbound's manual."

#endif
