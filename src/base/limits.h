/* The stated limits on a study. docs/study.md lists them. */
#ifndef MXB_BASE_LIMITS_H
#define MXB_BASE_LIMITS_H

#include <stdint.h>

enum {
    MXB_MOST_STATES = 1 << 27,
    MXB_MOST_DENSE_STATES = 16384,    /* where a matrix over the states is kept whole; a chain with more is large */
    MXB_MOST_DIMENSIONS = 16384,      /* of x, or of w in a quadratic problem */
    MXB_MOST_CUSTOM_DIMENSIONS = 256, /* for a program's own chain or kernel; also its draws a step */
    MXB_MOST_CASES = 10000,
    MXB_MOST_TIMES = 2000,
    MXB_MOST_DELTAS = 32,
    MXB_MOST_CLAIMS = 64,
    MXB_MOST_POPULATIONS = 10000,
    MXB_MOST_POPULATION_SIZE = 1 << 24,
    MXB_MOST_TAIL_TIMES = 32,
    MXB_MOST_BATCH = 1000000, /* samples in an update, or in a buffer for replay */
    MXB_MOST_NESTING = 32,
    MXB_MOST_NODES = 5000000, /* values in a study, with aliases expanded */
    MXB_MOST_THREADS = 4096,
    MXB_PACK = 16 /* runs that an engine makes together */
};

#define MXB_MOST_MOVES UINT64_C(2000000000)
#define MXB_MOST_RUNS UINT64_C(100000000000)
#define MXB_MOST_STEPS UINT64_C(1000000000000)
#define MXB_MOST_STUDY_BYTES ((size_t)64 << 20)
#define MXB_MOST_STORED_BYTES ((size_t)16 << 20) /* of an input that a results file carries */
#define MXB_MOST_TABLE_BYTES ((size_t)8192 << 20)

#endif
