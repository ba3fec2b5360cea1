#include "base/measure.h"

const char *mxb_error_name(size_t kind) {
    static const char *const names[MXB_ERROR_KINDS] = {"initial",    "sampling", "total",
                                                       "prediction", "averaged", "averaged_prediction"};
    return names[kind];
}

mxb_wide mxb_floor_at(const mxb_floor *floor, mxb_wide value) {
    mxb_wide across = floor->across;
    if (mxb_wide_less(across, value)) {
        across = mxb_wide_div(mxb_wide_mul(across, across), value);
    }
    return mxb_wide_add(mxb_wide_add(mxb_wide_times(value, floor->relative), floor->absolute), across);
}
