/* The loops that are compiled once for each instruction set, from the one source under simd/. */
#ifndef MXB_ENGINE_ISA_H
#define MXB_ENGINE_ISA_H

#include "engine/source.h"

enum { MXB_LANE_STATES = 8 }; /* the most states, and features, that the `lanes` engine takes */

/* Some consecutive steps of a pack. The iterate is scale (2^exponent e + u), where u started at the target. At step k,
 * with a = pull[k] e(x) and b = pull[k] u(x) + push[k] y, e gains a K_x and u gains b K_x. */
typedef struct mxb_segment {
    size_t count;
    const uint32_t (*state)[MXB_PACK];
    const double (*label)[MXB_PACK];
    const double *x; /* as in mxb_samples */
    size_t x_stride;
    const double *gamma, *pull, *push;
    double *e, *u; /* e is NULL if only one function is stepped */
    size_t width;  /* doubles from one run to the next, where runs lie apart */
    const mxb_frame *frame;
    double (*gain)[MXB_PACK][2]; /* out, or NULL: a and b */

    /* If `sum` is not NULL, the sum of iterates gains later[k] (e_factor a + b) K_x at step k. */
    double *sum;
    const double *later, *e_factor;
} mxb_segment;

enum { MXB_MOST_COLUMNS = 2 * MXB_MOST_TOGETHER, MXB_PANEL_VECTORS = 4 };

/* The same steps by value, for up to MXB_PANEL_VECTORS vectors of columns. Each column is the e or the u of some case,
 * and has its own pull and push; an e has no push. */
typedef struct {
    size_t count, lanes, vectors;
    const uint32_t *state;     /* [count][MXB_PACK] */
    const double *label;       /* likewise */
    const double *pull, *push; /* [count][MXB_MOST_COLUMNS] */
    const double *kernel;      /* [states][stride] */
    size_t states, stride;
    double *values; /* [states][vectors] of vectors, for each lane */
    size_t lane_pitch;
    double *coefficients; /* laid out as the values are; or NULL */
    double *gain;         /* out, or NULL: [count][MXB_PACK][MXB_MOST_COLUMNS] */
} mxb_panel;

/* Consecutive steps of TD(0), on columns that have a run in each lane. */
typedef struct {
    mxb_samples samples;
    const double *gamma;
    const mxb_frame *frame; /* its rows are the states' features */
    double discount;
    double radius; /* of the projection; NaN if there is none */
    bool chained;  /* each move starts where the last one ended */
    double *w;
    double *e, *shadow, *sum; /* each may be NULL */
    double *work;             /* [2 stride][MXB_PACK] */
} mxb_td_steps;

/* Consecutive steps of the function scale[k] w, for runs that lie apart. At step k, w gains K_x times push[k] times
 * minus the loss's derivative. */
typedef struct {
    mxb_samples samples;
    const double *scale, *push;
    const mxb_frame *frame;
    bool logistic;
    double *w;
    size_t width;
} mxb_lazy_steps;

/* What to measure: the iterate scale (e_factor[lane] e + u). `initial` is measured as scale e. */
typedef struct {
    const double *e, *u, *e_factor;
    double scale;
    size_t width;
    const mxb_frame *frame;
    bool whitening; /* by value, unless coefficients are carried */
    double *work;   /* [2 stride][MXB_PACK] */
    double *out[4]; /* [MXB_PACK] each: the squares of initial, sampling, total and prediction */
} mxb_probe;

/* One stream of random numbers in each lane. */
typedef struct {
    mxb_stream stream;  /* with run 0 */
    const mxb_key *key; /* [MXB_PACK]: the run that each lane puts there */
} mxb_lane_streams;

struct mxb_isa {
    mxb_simd_level level;
    /* Each draws for every lane, and for `groups` groups from `group`. */
    void (*add_noise)(const mxb_lane_streams *streams, uint64_t group, size_t groups, bool signs, double size,
                      double (*label)[MXB_PACK]);
    void (*draw_uniform)(const mxb_lane_streams *streams, uint64_t group, size_t groups, double *first, double *second,
                         size_t step);
    void (*draw_words)(const mxb_lane_streams *streams, uint64_t group, size_t groups, uint32_t (*words)[MXB_PACK]);
    void (*polar_to_normal)(size_t pairs, const double *logarithm, const double *cosine, const double *sine,
                            double deviation, double *out);
    /* Draws the states of samples `from` to `to` - 1 of the block, and gives them their states' labels. Returns
     * true if it has also added the noise, from sample `used` on. */
    bool (*walk)(mxb_sample_source *source, size_t from, size_t to);
    /* Where a sample is a move, and its label a reward. The first of all starts at the `current` states. */
    void (*walk_moves)(mxb_sample_source *source, size_t from, size_t to);

    /* For runs that lie apart, as [MXB_PACK][width]. */
    void (*step_values)(const mxb_segment *segment);
    void (*step_features)(const mxb_segment *segment);
    void (*step_matrices)(const mxb_segment *segment, const mxb_matrices *matrices, double *work);
    void (*step_lazily)(const mxb_lazy_steps *steps);
    void (*measure_apart)(const mxb_probe *probe);

    void (*step_panel)(const mxb_panel *panel);
    /* Between one lane of a panel and a vector for each of its columns. Both are padded to whole vectors of states. */
    void (*copy_panel)(double *panel, size_t vectors, size_t states, double *const *columns, bool to_columns);
    /* table[k][column] = columns[column][k], for whole vectors of columns that cover `count`. */
    void (*lay_out)(double (*table)[MXB_MOST_COLUMNS], size_t count, size_t steps, const double *const *columns);

    /* For a run in each lane, as [size][MXB_PACK]. `table` is [size][MXB_LANE_STATES]. */
    void (*step_lanes)(const mxb_segment *segment, const double *table, size_t states);
    void (*step_basis)(const mxb_segment *segment, const mxb_basis *basis, double *work);
    void (*measure_lanes)(const mxb_probe *probe);
    void (*step_td)(const mxb_td_steps *steps);

    /* For rules that take one sample at a time. out = keep * out + factor[lane] * in, in either layout. */
    void (*blend)(double *out, double keep, const double *in, const double *factor, size_t width, bool in_lanes);
    /* With the frame's row for each lane's state, and runs that lie apart: its product with the run; and run += factor
     * row. */
    void (*dot_rows)(const mxb_frame *frame, const uint32_t *state, const double *column, size_t width, double *values);
    void (*add_rows)(const mxb_frame *frame, const uint32_t *state, const double *factor, double *column, size_t width);
    /* Those rows, as [stride][MXB_PACK]. */
    void (*rows_in_lanes)(const mxb_frame *frame, const uint32_t *state, double *rows);
    /* Replaces each lane's value of f by `weight` times minus the derivative of the square loss or the logistic one. */
    void (*loss_gains)(bool logistic, const double *label, double weight, double *values);
    /* [count][MXB_PACK], at the points x[dimension][MXB_PACK]. */
    void (*basis_features)(const mxb_basis *basis, const double *x, double *work, double *features);

    /* Roots of MXB_PACK squares, in place; what is not finite becomes infinity. True if any does. */
    bool (*take_roots)(double *squares);
};

/* Doubles of work space for step_basis and basis_features. */
static inline size_t mxb_basis_work(const mxb_basis *basis) {
    const size_t waves =
        basis->harmonics ? basis->dimension * (2 * basis->harmonics + 1 + 2 * (size_t)MXB_STEP_BLOCK) : 0;
    return (3 * basis->count + waves) * MXB_PACK;
}

extern const mxb_isa mxb_isa_portable, mxb_isa_avx2, mxb_isa_avx512;

/* Flushes subnormal numbers to zero on this thread, and returns the mode to restore. */
uint64_t mxb_flush_subnormals(void);
void mxb_restore_float_mode(uint64_t mode);

#endif
