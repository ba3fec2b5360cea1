/* Counts of non-negative numbers of any size, in 256 bins an octave. A bin's middle is within 0.2% of all of it. */
#ifndef MXB_STATS_HISTOGRAM_H
#define MXB_STATS_HISTOGRAM_H

#include "base/bytes.h"
#include "stats/measure.h"

enum { MXB_OCTAVE_BINS = 256 };

typedef struct {
    int64_t octave;  /* the exponent of the numbers in it, as mxb_wide has it */
    uint64_t *count; /* NULL in an empty slot */
} mxb_octave;

/* All zeros is the empty histogram. */
typedef struct {
    uint64_t total, zeros, infinite;
    mxb_wide smallest, largest;
    size_t slots, used; /* an open-addressed table of the octaves that occur */
    mxb_octave *slot;
} mxb_histogram;

mxb_status mxb_histogram_add(mxb_histogram *histogram, mxb_arena *arena, mxb_wide value, mxb_error *error);
void mxb_histogram_add_zeros(mxb_histogram *histogram, uint64_t count);
/* A hint that numbers of about this size are soon to be added. */
void mxb_histogram_expect(const mxb_histogram *histogram, double value);
/* Adds a pack of positive, normal, finite doubles, which lie from `least` to `most`. */
mxb_status mxb_histogram_add_pack(mxb_histogram *histogram, mxb_arena *arena, const double *values, double least,
                                  double most, mxb_error *error);
mxb_status mxb_histogram_merge(mxb_histogram *histogram, mxb_arena *arena, const mxb_histogram *other,
                               mxb_error *error);
/* Equal histograms give equal bytes. */
void mxb_histogram_encode(const mxb_histogram *histogram, mxb_text *out);
/* Adds an encoded histogram to this one. */
mxb_status mxb_histogram_decode(mxb_histogram *histogram, mxb_arena *arena, mxb_reader *reader, mxb_error *error);

/* The value of a given rank, from 1, lies from `low` to `high`. Rank 0 gives 0, and one past the last infinity. */
typedef struct {
    mxb_wide low, middle, high;
} mxb_bin;

mxb_bin mxb_histogram_rank(const mxb_histogram *histogram, uint64_t rank);

typedef struct {
    size_t count;
    mxb_bin *bin;
    double *filling;
} mxb_bin_list;

/* The bins that are not empty, rising: the zeros first, and the infinite values last. */
mxb_status mxb_histogram_list(const mxb_histogram *histogram, mxb_arena *arena, mxb_bin_list *list, mxb_error *error);
/* How many values exceed `threshold`: for certain, and at most. */
void mxb_histogram_above(const mxb_histogram *histogram, mxb_wide threshold, uint64_t *surely, uint64_t *perhaps);

#endif
