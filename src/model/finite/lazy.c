/* The engine for a logistic loss or a changing lambda. Within a block of steps the shrinking goes into one scale, so a
 * step reads one value and adds one row, for each run. */
#include "model/finite/finite.h"

/* The scale is folded into the function long before it could underflow. */
static const double FOLD_AT = 0x1p-100;

/* The targets of other lambdas are in features. */
static const mxb_frame *frame_for(const mxb_problem *problem) {
    return problem->learner.lambda_changes ? &mxb_finite_of(problem)->features : mxb_usual_frame(problem);
}

static mxb_status open_lazy(mxb_arena *arena, const mxb_space *common, mxb_space **space, mxb_error *error) {
    MXB_ARRAY(mxb_vectors, vectors, arena, 1);
    *space = &vectors->space;
    return mxb_finite_space_open(arena, common, frame_for(common->problem), false, vectors, error);
}

/* A stretch ends when the scale is due to be folded, or after one step if the iterate is wanted for the average. */
static void step_whole(mxb_space *space, const mxb_whole_steps *steps) {
    const mxb_problem *problem = space->problem;
    const mxb_vectors *v = mxb_as_vectors(space);
    double lambda[MXB_STEP_BLOCK];
    double scale[MXB_STEP_BLOCK + 1] = {1};
    double push[MXB_STEP_BLOCK];
    mxb_lambdas_at(&problem->steps, steps->samples.t, steps->samples.count, lambda);
    for (size_t done = 0, count = 0; done < steps->samples.count; done += count) {
        const size_t most = problem->average != MXB_NO_AVERAGE ? 1 : steps->samples.count - done;
        for (count = 0; count < most && fabs(scale[count]) >= FOLD_AT && fabs(scale[count]) < 1 / FOLD_AT; count++) {
            const double shrink = 1 - steps->gamma[done + count] * lambda[done + count];
            scale[count + 1] = scale[count] * (fabs(shrink) < FOLD_AT ? FOLD_AT : shrink);
            push[count] = steps->gamma[done + count] / scale[count + 1];
        }
        if (problem->average != MXB_NO_AVERAGE) {
            mxb_space_blend(space, MXB_COLUMN_SUM, 1, MXB_COLUMN_W, 1);
        }
        mxb_lazy_steps stretch = {mxb_samples_after(steps->samples, done),
                                  scale,
                                  push,
                                  &v->frame,
                                  problem->learner.loss == MXB_LOGISTIC_LOSS,
                                  mxb_vectors_column(v, MXB_COLUMN_W),
                                  v->width};
        stretch.samples.count = count;
        space->isa->step_lazily(&stretch);
        mxb_space_scale(space, MXB_COLUMN_W, scale[count]);
    }
}

static const char *why_not(const mxb_problem *problem) {
    return problem->learner.project ? "it does not project"
           : problem->shadowed      ? "the steps may overshoot"
                                    : mxb_why_no_frame(problem);
}

static double cycles_a_step(const mxb_problem *problem, mxb_setting setting) {
    return 8 + 2 * (double)frame_for(problem)->size / (double)mxb_simd_width(setting.level);
}

const mxb_engine mxb_engine_lazy = {MXB_FINITE_ENGINE("lazy"),  .why_not = why_not, .cycles_a_step = cycles_a_step,
                                    .cycles_a_measurement = 80, .open = open_lazy,  .step_whole = step_whole};
