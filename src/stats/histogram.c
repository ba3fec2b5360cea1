#include "stats/histogram.h"

static mxb_octave *slot_for(const mxb_histogram *histogram, int64_t octave) {
    const size_t mask = histogram->slots - 1;
    size_t at = (size_t)octave & mask;
    while (histogram->slot[at].count && histogram->slot[at].octave != octave) {
        at = (at + 1) & mask;
    }
    return &histogram->slot[at];
}

static mxb_status open_octave(mxb_histogram *histogram, mxb_arena *arena, int64_t octave, uint64_t **count,
                              mxb_error *error) {
    if (2 * histogram->used >= histogram->slots) {
        mxb_histogram grown = *histogram;
        grown.slots = MXB_MAX(32, 2 * histogram->slots);
        MXB_NEW(grown.slot, arena, grown.slots);
        for (size_t i = 0; i < histogram->slots; i++) {
            if (histogram->slot[i].count) {
                *slot_for(&grown, histogram->slot[i].octave) = histogram->slot[i];
            }
        }
        *histogram = grown;
    }
    mxb_octave *slot = slot_for(histogram, octave);
    if (!slot->count) {
        MXB_NEW(slot->count, arena, MXB_OCTAVE_BINS);
        slot->octave = octave;
        histogram->used++;
    }
    *count = slot->count;
    return MXB_OK;
}

static size_t bin_of(double value) {
    return (size_t)(mxb_bits_of(value) >> 44) % MXB_OCTAVE_BINS;
}

static int64_t octave_of(double normal) {
    return (int64_t)(mxb_bits_of(normal) >> 52) - 1022;
}

static void widen(mxb_histogram *histogram, mxb_wide least, mxb_wide most, uint64_t added) {
    if (added > 0) {
        histogram->smallest = histogram->total ? mxb_wide_min(histogram->smallest, least) : least;
        histogram->largest = histogram->total ? mxb_wide_max(histogram->largest, most) : most;
        histogram->total += added;
    }
}

mxb_status mxb_histogram_add(mxb_histogram *histogram, mxb_arena *arena, mxb_wide value, mxb_error *error) {
    if (value.fraction == 0) {
        histogram->zeros++;
    } else if (isinf(value.fraction)) {
        histogram->infinite++;
    } else {
        uint64_t *count = NULL;
        MXB_TRY(open_octave(histogram, arena, value.exponent, &count, error));
        count[bin_of(value.fraction)]++;
    }
    widen(histogram, value, value, 1);
    return MXB_OK;
}

void mxb_histogram_add_zeros(mxb_histogram *histogram, uint64_t count) {
    histogram->zeros += count;
    widen(histogram, mxb_wide_of(0), mxb_wide_of(0), count);
}

void mxb_histogram_expect(const mxb_histogram *histogram, double value) {
    if (histogram->slots) {
        __builtin_prefetch(&histogram->slot[(size_t)octave_of(value) & (histogram->slots - 1)]);
    }
}

mxb_status mxb_histogram_add_pack(mxb_histogram *histogram, mxb_arena *arena, const double *values, double least,
                                  double most, mxb_error *error) {
    uint64_t *count = NULL;
    if (!histogram->slots) {
        MXB_TRY(open_octave(histogram, arena, octave_of(least), &count, error));
    }
    const mxb_octave *slots = histogram->slot;
    size_t mask = histogram->slots - 1;
    for (size_t lane = 0; lane < MXB_PACK; lane++) {
        const int64_t octave = octave_of(values[lane]);
        const mxb_octave *slot = &slots[(size_t)octave & mask];
        uint64_t *bins = slot->count;
        if (__builtin_expect(!bins || slot->octave != octave, 0)) {
            MXB_TRY(open_octave(histogram, arena, octave, &count, error));
            bins = count;
            slots = histogram->slot;
            mask = histogram->slots - 1;
        }
        bins[bin_of(values[lane])]++;
    }
    widen(histogram, mxb_wide_of(least), mxb_wide_of(most), MXB_PACK);
    return MXB_OK;
}

mxb_status mxb_histogram_merge(mxb_histogram *histogram, mxb_arena *arena, const mxb_histogram *other,
                               mxb_error *error) {
    for (size_t i = 0; i < other->slots; i++) {
        if (other->slot[i].count) {
            uint64_t *count = NULL;
            MXB_TRY(open_octave(histogram, arena, other->slot[i].octave, &count, error));
            for (size_t bin = 0; bin < MXB_OCTAVE_BINS; bin++) {
                count[bin] += other->slot[i].count[bin];
            }
        }
    }
    histogram->zeros += other->zeros;
    histogram->infinite += other->infinite;
    widen(histogram, other->smallest, other->largest, other->total);
    return MXB_OK;
}

/* The octave after `previous` in rising order; the first if that is NULL, and NULL after the last. */
static const mxb_octave *next_octave(const mxb_histogram *histogram, const mxb_octave *previous) {
    const mxb_octave *next = NULL;
    for (int64_t ahead = 1; previous && ahead <= 8; ahead++) {
        const mxb_octave *slot = slot_for(histogram, previous->octave + ahead);
        if (slot->count) {
            return slot;
        }
    }
    for (size_t i = 0; i < histogram->slots; i++) {
        const mxb_octave *slot = &histogram->slot[i];
        if (slot->count && (!previous || slot->octave > previous->octave) && (!next || slot->octave < next->octave)) {
            next = slot;
        }
    }
    return next;
}

static void put_wide(mxb_text *out, mxb_wide value) {
    mxb_put_double(out, value.fraction);
    mxb_put_signed(out, value.exponent);
}

static mxb_wide get_wide(mxb_reader *reader) {
    const double fraction = mxb_get_double(reader);
    return mxb_wide_scaled(fraction, mxb_get_signed(reader) % (2 * MXB_WIDE_RANGE));
}

void mxb_histogram_encode(const mxb_histogram *histogram, mxb_text *out) {
    mxb_put_unsigned(out, histogram->total);
    if (histogram->total == 0) {
        return;
    }
    mxb_put_unsigned(out, histogram->zeros);
    mxb_put_unsigned(out, histogram->infinite);
    put_wide(out, histogram->smallest);
    put_wide(out, histogram->largest);
    mxb_put_unsigned(out, histogram->used);
    for (const mxb_octave *at = next_octave(histogram, NULL); at; at = next_octave(histogram, at)) {
        mxb_put_signed(out, at->octave);
        size_t passed = 0; /* each filled bin is its distance from the last one, and its count; 0 ends the octave */
        for (size_t bin = 0; bin < MXB_OCTAVE_BINS; bin++) {
            if (at->count[bin]) {
                mxb_put_unsigned(out, bin + 1 - passed);
                mxb_put_unsigned(out, at->count[bin]);
                passed = bin + 1;
            }
        }
        mxb_put_unsigned(out, 0);
    }
}

mxb_status mxb_histogram_decode(mxb_histogram *histogram, mxb_arena *arena, mxb_reader *reader, mxb_error *error) {
    const uint64_t total = mxb_get_unsigned(reader);
    if (total == 0) {
        return MXB_OK;
    }
    histogram->zeros += mxb_get_unsigned(reader);
    histogram->infinite += mxb_get_unsigned(reader);
    const mxb_wide smallest = get_wide(reader);
    widen(histogram, smallest, get_wide(reader), total);
    for (uint64_t octaves = mxb_get_unsigned(reader); octaves > 0 && !reader->failed; octaves--) {
        uint64_t *count = NULL;
        MXB_TRY(open_octave(histogram, arena, mxb_get_signed(reader) % (2 * MXB_WIDE_RANGE), &count, error));
        for (uint64_t passed = 0, gap = mxb_get_unsigned(reader); gap > 0; gap = mxb_get_unsigned(reader)) {
            if (gap > MXB_OCTAVE_BINS - passed) {
                reader->failed = true;
                break;
            }
            passed += gap;
            count[passed - 1] += mxb_get_unsigned(reader);
        }
    }
    return MXB_OK;
}

/* Edges are drawn in to the extremes, so that values that are all equal come back exactly. */
static mxb_wide edge(const mxb_histogram *histogram, int64_t octave, double bin) {
    const mxb_wide value = mxb_wide_scaled(0.5 + bin / (2 * MXB_OCTAVE_BINS), octave);
    return mxb_wide_min(mxb_wide_max(value, histogram->smallest), histogram->largest);
}

static mxb_bin bin_at(const mxb_histogram *histogram, int64_t octave, size_t bin) {
    return (mxb_bin){edge(histogram, octave, (double)bin), edge(histogram, octave, (double)bin + 0.5),
                     edge(histogram, octave, (double)bin + 1)};
}

static mxb_bin exactly(mxb_wide value) {
    return (mxb_bin){value, value, value};
}

mxb_bin mxb_histogram_rank(const mxb_histogram *histogram, uint64_t rank) {
    uint64_t below = histogram->zeros;
    if (rank <= below) {
        return exactly(mxb_wide_of(0));
    }
    if (rank == 1 && histogram->total > 0) {
        return exactly(histogram->smallest);
    }
    if (rank == histogram->total) {
        return exactly(histogram->largest);
    }
    for (const mxb_octave *at = next_octave(histogram, NULL); at; at = next_octave(histogram, at)) {
        for (size_t bin = 0; bin < MXB_OCTAVE_BINS; bin++) {
            below += at->count[bin];
            if (below >= rank) {
                return bin_at(histogram, at->octave, bin);
            }
        }
    }
    return exactly(mxb_wide_of(INFINITY));
}

static void list_bin(mxb_bin_list *list, mxb_bin bin, uint64_t filling) {
    if (filling > 0) {
        list->bin[list->count] = bin;
        list->filling[list->count++] = (double)filling;
    }
}

mxb_status mxb_histogram_list(const mxb_histogram *histogram, mxb_arena *arena, mxb_bin_list *list, mxb_error *error) {
    list->count = 0;
    MXB_NEW(list->bin, arena, histogram->used * MXB_OCTAVE_BINS + 2);
    MXB_NEW(list->filling, arena, histogram->used * MXB_OCTAVE_BINS + 2);
    list_bin(list, exactly(mxb_wide_of(0)), histogram->zeros);
    for (const mxb_octave *at = next_octave(histogram, NULL); at; at = next_octave(histogram, at)) {
        for (size_t bin = 0; bin < MXB_OCTAVE_BINS; bin++) {
            if (at->count[bin]) {
                list_bin(list, bin_at(histogram, at->octave, bin), at->count[bin]);
            }
        }
    }
    list_bin(list, exactly(mxb_wide_of(INFINITY)), histogram->infinite);
    return MXB_OK;
}

void mxb_histogram_above(const mxb_histogram *histogram, mxb_wide threshold, uint64_t *surely, uint64_t *perhaps) {
    *surely = threshold.fraction < 0 ? histogram->zeros : 0;
    *surely += threshold.fraction < INFINITY ? histogram->infinite : 0;
    *perhaps = *surely;
    for (size_t i = 0; i < histogram->slots; i++) {
        const mxb_octave *at = &histogram->slot[i];
        for (size_t bin = 0; at->count && bin < MXB_OCTAVE_BINS; bin++) {
            if (at->count[bin]) {
                *surely += mxb_wide_less(threshold, edge(histogram, at->octave, (double)bin)) ? at->count[bin] : 0;
                *perhaps += mxb_wide_less(threshold, edge(histogram, at->octave, (double)bin + 1)) ? at->count[bin] : 0;
            }
        }
    }
    if (*surely == 0 && histogram->total > 0 && mxb_wide_less(threshold, histogram->largest)) {
        *surely = 1;
    }
}
