/* Edge lists: two nodes a row, by name or id, and perhaps a weight. */
#ifndef MXB_TABLE_EDGES_H
#define MXB_TABLE_EDGES_H

#include "table/grid.h"

typedef struct {
    const char *weight; /* a column's name or number, "none", or NULL to work it out */
    int bipartite;      /* an mxb_maybe: whether the two columns number their nodes separately */
    bool certain;       /* the study says that the file is an edge list */
    bool repeats_given; /* the study says what to do with repeated edges */
} mxb_edge_options;

/* The grid is sparse. Each edge is stored in the direction given. The nodes of a bipartite graph are named L1, L2, ...
 * and R1, R2, ... */
mxb_status mxb_edges_read(mxb_arena *arena, mxb_table *table, mxb_edge_options options, mxb_grid *grid,
                          mxb_error *error);

/* Whether a header has columns such as source and target. */
bool mxb_names_edges(const mxb_table *table);

/* ---- clues.c: what a list says or suggests about its own meaning ---- */

enum { MXB_NO_COLUMN = 1 << 30 };

typedef struct {
    size_t first, width;     /* of the rows of edges */
    size_t from, to, weight; /* columns; the last may be MXB_NO_COLUMN */
    const mxb_row *header;   /* or NULL */
    size_t shift;            /* 1 if the header lacks a cell above the row names */
} mxb_edge_layout;

typedef enum { MXB_NOT_KONECT, MXB_KONECT_SYM, MXB_KONECT_ASYM, MXB_KONECT_BIP } mxb_konect_format;

/* KONECT's first two lines: "% FORMAT WEIGHTS", and perhaps "% EDGES LEFT-NODES RIGHT-NODES". */
typedef struct {
    mxb_konect_format format;
    bool multiple; /* edges may be repeated, and then add up */
    size_t edges;  /* or 0 */
} mxb_konect;

mxb_konect mxb_konect_header(const mxb_table *table);
/* Whether it starts as the edge lists of KONECT or SNAP do. */
bool mxb_declares_edges(const mxb_table *table);
/* Raises a doubt about each column or row that does not seem to be what the layout takes it for. */
mxb_status mxb_doubt_edges(const mxb_table *table, const mxb_edge_layout *at, mxb_edge_options options,
                           mxb_error *error);
/* Sets the grid's direction and its clue. */
void mxb_find_direction(const mxb_table *table, const mxb_edge_layout *at, mxb_grid *grid);

#endif
