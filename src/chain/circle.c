/* A walk on [0, 1) with normal steps, modulo 1. */
#include "chain/parts.h"

#include "base/limits.h"
#include "base/vmath.h"

#include <math.h>

static const double LEAST_STEP = 1e-4; /* d(1) needs about 1.4 / step harmonics */

typedef struct {
    double step;
    double thinned_step; /* of `thin` moves */
    double *coefficient; /* work space for d(k) */
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, step, MXB_POSITIVE), .required = true, .help = "the standard deviation of a step"},
    {0},
};

static void begin(const mxb_chain *chain, const double *draws, size_t stride, double *state) {
    mxb_copy_draws(chain, draws, stride, state);
    mxb_normal_to_uniform(state, MXB_PACK);
}

static inline double wrap(double x) {
    const double fraction = x - ((x + 0x1.8p52) - 0x1.8p52); /* from -1/2 to 1/2, without calling floor */
    const double wrapped = fraction + (fraction < 0 ? 1 : 0);
    return wrapped < 1 ? wrapped : 0;
}

MXB_WIDEST static void move(const mxb_chain *chain, const double *restrict moves, const double *restrict draws,
                            size_t stride, double *restrict state) {
    (void)stride;
    const settings config = *(const settings *)chain->config;
    if (chain->move_cdf) {
        for (size_t lane = 0; lane < MXB_PACK; lane++) {
            state[lane] = wrap(state[lane] + config.step * sqrt(moves[lane]) * draws[lane]);
        }
        return;
    }
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        state[lane] = wrap(state[lane] + config.thinned_step * draws[lane]);
    }
}

/* 1 less the eigenvalue of harmonic j, for one move. */
static double damping(const mxb_chain *chain, double j) {
    const double step = ((const settings *)chain->config)->step;
    return -expm1(-2 * M_PI * M_PI * step * step * j * j);
}

/* With `integrate`, the mass on [-x, x] by which the density exceeds 1; otherwise the excess at x itself. */
static double excess(const double *coefficient, size_t harmonics, double atom, double x, bool integrate) {
    double sum = 0;
    for (size_t j = harmonics; j >= 1; j--) {
        const double frequency = 2 * M_PI * (double)j;
        sum += 2 * coefficient[j] * (integrate ? 2 * sin(frequency * x) / frequency : cos(frequency * x));
    }
    return sum - atom * (integrate ? 2 * x : 1);
}

/* After k steps the law is an atom at the start, and a density that falls from there and so crosses 1 once. */
static double distance(const mxb_chain *chain, double k) {
    const settings *config = chain->config;
    const double steps = k * (double)chain->thin;
    const double atom = pow(chain->hold, steps);
    size_t harmonics = 0;
    for (; (double)harmonics < 1.5 / config->step + 1; harmonics++) {
        const double value = exp(steps * log1p(-(1 - chain->hold) * damping(chain, (double)harmonics + 1))) - atom;
        if (!(value > (harmonics ? 1e-18 * config->coefficient[1] : 0))) {
            break;
        }
        config->coefficient[harmonics + 1] = value;
    }
    double inside = 0;
    double outside = 0.5;
    for (int i = 0; i < 45; i++) {
        const double x = (inside + outside) / 2;
        if (excess(config->coefficient, harmonics, atom, x, false) > 0) {
            inside = x;
        } else {
            outside = x;
        }
    }
    return fmin(1, atom + excess(config->coefficient, harmonics, atom, inside, true));
}

static mxb_status mixing(mxb_arena *arena, mxb_chain *chain, mxb_error *error) {
    settings *config = chain->config;
    MXB_NEW(config->coefficient, arena, (size_t)(1.5 / config->step) + 3);
    mxb_set_slem(chain, (1 - chain->hold) * damping(chain, 1), 1);
    MXB_TRY(mxb_mixing_trace(arena, chain, distance, 1e-12, &chain->mixing, error));
    mxb_mixing_envelope(&chain->mixing);
    return MXB_OK;
}

static const mxb_motion motion = {
    .normal_draws = true, .begin = begin, .move = move, .enter = mxb_enter_cube, .mixing = mixing};

static mxb_status read_circle(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    (void)context;
    const double step = ((const settings *)chain->config)->step;
    if (step < LEAST_STEP || step > 100) {
        return MXB_BAD_AT(mxb_node_place(chain->section, "step"), "chain.step is %g; it must be from %g to 100", step,
                          LEAST_STEP);
    }
    ((settings *)chain->config)->thinned_step = step * sqrt((double)chain->thin);
    chain->dimension = chain->draws = 1;
    chain->motion = &motion;
    return MXB_OK;
}

const mxb_chain_type mxb_chain_circle = {"circle", params, sizeof(settings), false, read_circle};
