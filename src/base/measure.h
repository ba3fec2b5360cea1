/* The errors of the iterate that a run measures, and their numerical uncertainty. */
#ifndef MXB_BASE_MEASURE_H
#define MXB_BASE_MEASURE_H

#include "base/limits.h"
#include "base/wide.h"

typedef enum {
    MXB_INITIAL,
    MXB_SAMPLING,
    MXB_TOTAL,
    MXB_PREDICTION,
    MXB_AVERAGED, /* this and the next exist only in a study that averages */
    MXB_AVERAGED_PREDICTION,
    MXB_ERROR_KINDS
} mxb_error_kind;

#define MXB_ERROR_NAMES "initial|sampling|total|prediction|averaged|averaged_prediction"

const char *mxb_error_name(size_t kind);

/* One error at one time, for a pack of runs. Lane i is value[i] * 2^exponent[i], and infinity if its run diverged. */
typedef struct {
    _Alignas(64) double value[MXB_PACK];
    int64_t exponent[MXB_PACK]; /* read only if `scaled` */
    bool scaled;
} mxb_lanes;

static inline mxb_wide mxb_lane(const mxb_lanes *lanes, size_t lane) {
    return mxb_wide_scaled(lanes->value[lane], lanes->scaled ? lanes->exponent[lane] : 0);
}

/* A computed error v is uncertain by relative * v + absolute + min(across, across^2 / v). `across` is the size of a
 * part that is orthogonal to what was computed, and so adds in quadrature. */
typedef struct {
    double relative;
    mxb_wide absolute, across;
} mxb_floor;

mxb_wide mxb_floor_at(const mxb_floor *floor, mxb_wide value);

#endif
