/* What the files of this module share. */
#ifndef MXB_CLAIM_PARTS_H
#define MXB_CLAIM_PARTS_H

#include "claim/claim.h"

extern const mxb_claim mxb_published_initial, mxb_published_sampling, mxb_published_total, mxb_published_prediction,
    mxb_sketched_initial, mxb_sketched_sampling, mxb_proved_initial, mxb_proved_sampling, mxb_moment_sampling;

/* Objects unless the step is the paper's and every A is symmetric, bounded and positive definite. */
const char *mxb_needs_contraction(const mxb_problem *problem);

#endif
