/* The walk of a pack on a chain whose alias tables are folded or ragged, and so beyond the vector units. */
#ifndef MXB_ENGINE_SPARSE_WALK_H
#define MXB_ENGINE_SPARSE_WALK_H

#include "engine/source.h"

bool mxb_needs_sparse_walk(const mxb_problem *problem);
/* As an instruction set's `walk` and `walk_moves`, and from the same words. */
void mxb_sparse_walk(mxb_sample_source *source, size_t from, size_t to);
void mxb_sparse_walk_moves(mxb_sample_source *source, size_t from, size_t to);

#endif
