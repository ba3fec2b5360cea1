/* Markov chains. A chain is read (cheap, and all of the validation of its input), then analysed (the heavy work). */
#ifndef MXB_CHAIN_CHAIN_H
#define MXB_CHAIN_CHAIN_H

#include "base/limits.h"
#include "base/parallel.h"
#include "formula/formula.h"
#include "rng/alias.h"
#include "table/grid.h"

typedef struct mxb_chain mxb_chain;

/* d(k) = sup over z of TV(P^k(z, .), pi), and what follows from it. */
typedef struct {
    double t_mix;                    /* NaN if it is unknown, or only bounded */
    double low, high;                /* bounds on it; both are t_mix where that is known */
    bool bounded;                    /* the curve, and all that follows from it, are those of an upper bound on d */
    double bound_height, bound_rate; /* which is this */
    double d_sum;        /* an upper bound on the sum of d(k) over k >= 1, exact where every k was computed */
    double height, rate; /* d(k) <= height exp(-rate k) for every k >= 1 */
    bool memoryless;     /* d(1) = 0 */
    bool from_start;     /* all of this is about the starting point alone; the supremum over z is 1 */
    const char *caveat;  /* or NULL */
    double (*distance)(const mxb_chain *chain, double k); /* d, where it has a formula */
    size_t points, capacity;
    struct mxb_distance {
        double k, d;
    } * curve; /* by rising k, from 1 */
} mxb_mixing;

/* The moves that have a chance, row by row. */
typedef mxb_sparse mxb_moves;

/* Those, with the table that samples them. */
typedef struct {
    mxb_moves moves;
    mxb_alias alias;
} mxb_transition;

typedef struct {
    size_t count;
    size_t *of;    /* [states]: each state's communicating class */
    size_t closed; /* the one class that is never left */
    size_t period; /* of that class */
} mxb_classes;

/* The graph of which a chain keeps only the largest component. */
typedef struct {
    size_t states; /* 0 if the chain has all of its states */
    const char **labels;
    size_t *origin; /* for each of the chain's states */
} mxb_whole_graph;

typedef enum { MXB_MIXING_AUTO, MXB_MIXING_EXACT, MXB_MIXING_BOUNDS } mxb_mixing_method;

/* Continuous chains move a pack of runs at a time. `state` is [dimension][MXB_PACK], and draw i of lane l is
 * draws[i * stride + l]: uniform on (0, 1), or standard normal. */
typedef struct {
    bool normal_draws;
    void (*begin)(const mxb_chain *chain, const double *draws, size_t stride, double *state); /* the stationary law */
    /* Lane l makes moves[l] moves, perhaps none. */
    void (*move)(const mxb_chain *chain, const double *moves, const double *draws, size_t stride, double *state);
    /* Turns `count` state values into values of x, in place; may be NULL. */
    void (*observe)(const mxb_chain *chain, double *values, size_t count);
    /* Checks a starting point, and turns it into a state in place. */
    mxb_status (*enter)(const mxb_chain *chain, double *point, mxb_error *error);
    mxb_status (*mixing)(mxb_arena *arena, mxb_chain *chain, mxb_error *error);
    /* Finds or checks the stationary law; may be NULL. */
    mxb_status (*find_law)(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error);
} mxb_motion;

/* A custom law is the image of the draws under the motion's `begin`. */
typedef enum { MXB_ON_CUBE, MXB_NORMAL_LAW, MXB_CUSTOM_LAW } mxb_law;

/* What a chain's reader may draw on. */
typedef struct {
    mxb_arena *arena;
    mxb_inputs *inputs;
    mxb_source source;
    size_t data_rows; /* 0 if the data does not say */
    const mxb_custom_chain *custom;
} mxb_chain_context;

typedef struct {
    const char *name;
    const mxb_param *params;
    size_t config_size;
    bool reads_files;
    /* Sets `states` with `own`, `base` or `circulant`; or `dimension`, `draws`, `law` and `motion`. */
    mxb_status (*read)(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error);
    bool sparse; /* each state has only a few moves */
} mxb_chain_type;

struct mxb_chain {
    const mxb_chain_type *type;
    void *config;
    const mxb_node *section;
    mxb_node *written; /* the section before its defaults were filled in */
    mxb_table_options table_options;
    double lazy;
    uint64_t thin;
    bool independent;
    int mixing_method;
    mxb_mixing mixing;
    double law_error; /* as in mxb_numerics */

    /* A finite chain. */
    size_t states;
    const char **labels; /* NULL if states have only their positions */
    mxb_whole_graph whole;
    /* These are before lazy, thin and independent. */
    mxb_moves own;      /* if the chain was read as a list of moves */
    double *base;       /* the whole matrix; NULL if it was not needed */
    bool circulant;     /* each row is the one above, turned by one place; only the first is stored */
    mxb_sparse weights; /* of a graph's edges, if it is one and is not large */
    double *known_law;  /* a multiple of the stationary law, if that has a closed form; or NULL */
    /* These are after them; but see mxb_walk_takes_variants. */
    double *matrix; /* NULL if it was not needed */
    double *stationary;
    bool reversible;
    mxb_classes classes;
    mxb_moves moves;
    mxb_alias first, next; /* one row for the stationary law; a row for each state */
    double slem, gap;      /* NaN until mxb_chain_spectrum; gap is 1 - slem, with its own digits */
    double right_gap;      /* likewise; that of (P + P*) / 2 below 1 */

    /* A continuous chain, where states is 0. */
    size_t dimension, draws;
    mxb_law law;
    const mxb_motion *motion;
    /* If it is given by a formula, this makes its paths, and its motion only describes the stationary law. */
    const struct mxb_recurrence *recurrence;
    bool from_program;
    double hold;      /* the chance that one step before thinning makes no move */
    double *move_cdf; /* [thin]: the law of the moves in a thinned step; NULL if hold is 0 */
    double *start;    /* a state, or NULL for the stationary law */
};

static inline bool mxb_chain_is_large(const mxb_chain *chain) {
    return chain->states > MXB_MOST_DENSE_STATES;
}

/* Thinning and independence would fill a large chain's matrix. So its moves are those of one lazy step, and the walk
 * takes `thin` of them, or draws from the stationary law. */
static inline bool mxb_walk_takes_variants(const mxb_chain *chain) {
    return mxb_chain_is_large(chain) && (chain->thin > 1 || chain->independent);
}

/* The keys of the section that belong to a case. Finite chains that differ only in them are one chain. */
typedef struct {
    mxb_node *start;
    double t_mix;       /* as the study claims it, or NaN */
    size_t start_state; /* or MXB_STATIONARY */
} mxb_chain_use;

#define MXB_STATIONARY SIZE_MAX

/* Validates the section and fills in its defaults. */
mxb_status mxb_chain_bind(mxb_arena *arena, mxb_node *section, mxb_chain *chain, mxb_chain_use *use, mxb_error *error);
mxb_status mxb_chain_read(mxb_chain_context context, mxb_chain *chain, mxb_error *error);
mxb_status mxb_chain_find_start(mxb_arena *arena, mxb_chain *chain, mxb_chain_use *use, mxb_error *error);
/* What analysis will keep, and the most that it will need besides. */
void mxb_chain_memory(const mxb_chain *chain, double *kept, double *working);
mxb_status mxb_chain_analyse(mxb_arena *arena, mxb_chain *chain, const mxb_monitor *monitor, mxb_error *error);
mxb_status mxb_chain_spectrum(mxb_chain *chain, bool wants_right_gap, const mxb_monitor *monitor, mxb_error *error);

/* Answers t_mix_at for one thread, and remembers the d(k) that it had to compute. */
typedef struct {
    const mxb_chain *chain;
    const mxb_monitor *monitor; /* may be NULL */
    mxb_arena arena;
    mxb_mixing known;
    mxb_error failure; /* its status is MXB_OK until an answer could not be found */
} mxb_mixing_times;

#define MXB_MIXING_TIMES(name, of_chain)                                                                               \
    __attribute__((cleanup(mxb_mixing_times_release))) mxb_mixing_times name = {of_chain}

void mxb_mixing_times_release(mxb_mixing_times *times);
/* The least k >= 1 with d(k) <= accuracy, given an mxb_mixing_times; or an upper bound on it, where the chain's mixing
 * is only bounded. It may be infinite; NaN if d is unknown. */
double mxb_t_mix_at(void *times, double accuracy);

/* An entry of `base` or `matrix`. */
static inline double mxb_chain_entry(const mxb_chain *chain, const double *matrix, size_t from, size_t to) {
    const size_t n = chain->states;
    return chain->circulant ? matrix[to >= from ? to - from : to + n - from] : matrix[from * n + to];
}

/* The chance of a move before lazy, thin and independent. */
static inline double mxb_chain_own_entry(const mxb_chain *chain, size_t from, size_t to) {
    return chain->base ? mxb_chain_entry(chain, chain->base, from, to) : mxb_sparse_entry(&chain->own, from, to);
}

/* No coordinate of a standard normal sample passes this, but with a chance of 2e-21. */
#define MXB_NORMAL_REACH 9.5

/* Where each coordinate of a continuous chain's x lies: surely, or unless a normal number passes its reach. */
mxb_interval mxb_chain_support(const mxb_chain *chain);
mxb_interval mxb_chain_reach(const mxb_chain *chain);

/* What a finite chain does in `steps` steps of its own, before thinning and independence, once it is analysed. */
mxb_status mxb_chain_own_steps(mxb_arena *arena, const mxb_chain *chain, uint64_t steps, const mxb_monitor *monitor,
                               mxb_transition *transition, mxb_error *error);

const char *mxb_state_name(const mxb_chain *chain, size_t state, mxb_word *room);
double mxb_chain_least_mass(const mxb_chain *chain);
/* The longest mean stay in one rare state, or among all those below some mass. It is 1 if no state is rare. */
double mxb_chain_rare_dwell(const mxb_chain *chain);
/* The chance of the least likely move; on a continuous chain, that of moving at all in one step before thinning. */
double mxb_chain_least_move(const mxb_chain *chain);
/* The paper's two bounds on t_mix, or NaN where they do not apply. */
double mxb_spectral_t_mix(const mxb_chain *chain);
double mxb_ergodic_t_mix(const mxb_mixing *mixing);
/* The symmetric weights of the chain's graph, into n x n: a graph's own, else the stationary flows of `base`. */
void mxb_chain_graph(const mxb_chain *chain, double *weights);

/* The account that `mixbound chain` gives. */
void mxb_put_chain_text(mxb_text *out, const mxb_chain *chain);
void mxb_put_chain_json(mxb_text *out, const mxb_chain *chain);

#endif
