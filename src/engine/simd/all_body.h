/* Makes one instruction set's table. */
#include "engine/isa.h"

enum { PACK_VECTORS = MXB_PACK / LANES };

INLINE void transpose(vec square[LANES]) {
    UNROLLED for (size_t round = 1; round < LANES; round *= 2) {
        vec zipped[LANES];
        UNROLLED for (size_t i = 0; i < LANES / 2; i++) {
            zip(square[i], square[i + LANES / 2], zipped + 2 * i);
        }
        UNROLLED for (size_t i = 0; i < LANES; i++) {
            square[i] = zipped[i];
        }
    }
}

#include "engine/simd/angle_body.h"
#include "engine/simd/apart_body.h"
#include "engine/simd/basis_body.h"
#include "engine/simd/brief_body.h"
#include "engine/simd/draw_body.h"
#include "engine/simd/lanes_body.h"
#include "engine/simd/measure_body.h"
#include "engine/simd/panel_body.h"
#include "engine/simd/rows_body.h"
#include "engine/simd/td_body.h"
#include "engine/simd/words_body.h"

/* These use the rows and the words. */
#include "engine/simd/lazy_body.h"
#include "engine/simd/walk_body.h"

const mxb_isa SIMD_NAME(mxb_isa_) = {
    .level = SIMD_LEVEL,
    .add_noise = add_noise,
    .draw_uniform = draw_uniform,
    .draw_words = draw_block_of_words,
    .polar_to_normal = polar_to_normal,
    .walk = walk,
    .walk_moves = walk_moves,
    .step_values = step_values,
    .step_features = step_features,
    .step_matrices = step_matrices,
    .measure_apart = measure_apart,
    .step_panel = step_panel,
    .copy_panel = copy_panel,
    .lay_out = lay_out,
    .step_lanes = step_lanes,
    .step_basis = step_basis,
    .measure_lanes = measure_lanes,
    .step_td = step_td,
    .step_lazily = step_lazily,
    .loss_gains = loss_gains,
    .blend = blend,
    .dot_rows = dot_rows,
    .add_rows = add_rows,
    .rows_in_lanes = rows_in_lanes,
    .basis_features = basis_features,
    .take_roots = take_roots,
};
