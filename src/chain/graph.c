/* Reads the weighted graph of a random walk: an edge list, a Matrix Market file or an adjacency matrix. */
#include "chain/graph_walk.h"

#include "table/edges.h"

#include <math.h>
#include <string.h>

enum { FORMAT_AUTO, FORMAT_EDGES, FORMAT_MATRIX, FORMAT_MARKET };

typedef struct {
    mxb_node *file;
    int walk, format, bipartite, component;
    bool directed;
    const char *weight;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, file, MXB_ANY), .required = true, .help = "an edge list or a Matrix Market file"},
    {MXB_PARAM(settings, walk, MXB_CHOICE), .choices = "simple|metropolis", .fallback = "simple", .help = "the walk"},
    {MXB_PARAM(settings, directed, MXB_FLAG), .fallback = "false", .help = "true or false"},
    {MXB_PARAM(settings, format, MXB_CHOICE), .choices = "auto|edges|matrix|market", .help = "edges, matrix or market"},
    {MXB_PARAM(settings, bipartite, MXB_CHOICE), .choices = "auto|true|false",
     .help = "whether each column of an edge list has nodes of its own"},
    {MXB_PARAM(settings, weight, MXB_STRING), .help = "the column of weights, or none"},
    {MXB_PARAM(settings, component, MXB_CHOICE), .choices = "all|largest",
     .help = "all, or largest to keep one strongly connected component"},
    {0},
};

/* How the entries on the two sides of the diagonal compare. */
typedef struct {
    bool unequal;      /* somewhere */
    bool paired;       /* some edge is given both ways */
    bool above, below; /* there are entries on that side */
} sides;

static mxb_status compare_sides(const mxb_grid *grid, sides *found, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = grid->matrix.rows;
    mxb_edge_pairs pairs;
    MXB_TRY(mxb_pair_edges(&scratch, n, &grid->sparse, &pairs, error));
    *found = (sides){0};
    for (size_t i = 0; i < n; i++) {
        for (mxb_edge_pair edge = mxb_first_pair(&pairs, i); mxb_next_pair(&pairs, &edge);) {
            if (edge.there != 0 && i != edge.to) {
                found->unequal |= fabs(edge.there - edge.back) > MXB_SAME_WEIGHT * fabs(edge.there);
                found->paired |= edge.back != 0;
                found->above |= i < edge.to;
                found->below |= i > edge.to;
            }
        }
    }
    return MXB_OK;
}

/* A matrix says which way each edge goes, unless it fills one triangle: that is also how a symmetric one is stored. */
static mxb_status find_direction(mxb_grid *grid, mxb_place place, bool lost_banner, mxb_error *error) {
    if (grid->matrix.rows != grid->matrix.columns) {
        return MXB_BAD_AT(place,
                          "the matrix has %zu rows and %zu columns, and a graph's is square; for a bipartite graph, "
                          "save the entries as an edge list and set chain.bipartite: true",
                          grid->matrix.rows, grid->matrix.columns);
    }
    sides found;
    MXB_TRY(compare_sides(grid, &found, error));
    const bool triangle = !found.above || !found.below;
    grid->direction = !triangle ? MXB_DIRECTED : lost_banner ? MXB_UNDIRECTED : MXB_PERHAPS_DIRECTED;
    grid->clue = triangle ? "its matrix fills one triangle" : "its matrix is not symmetric";
    return MXB_OK;
}

static mxb_status read_matrix(mxb_arena *arena, mxb_table *table, bool market, mxb_grid *grid, mxb_error *error) {
    MXB_TRY(market ? mxb_market_read(arena, table, grid, error)
                   : mxb_grid_read(arena, table, MXB_SPARSE_SQUARE, grid, error));
    return find_direction(grid, mxb_row_place(table, table->row), market && !mxb_has_market_banner(table), error);
}

/* Weights of 0 and a diagonal of zeros are common in a matrix, and hard to come by in a list of edges. */
static bool looks_like_adjacency(const mxb_grid *grid) {
    const mxb_sparse *matrix = &grid->sparse;
    bool hollow = true;
    bool binary = true;
    for (size_t i = 0; i < grid->matrix.rows; i++) {
        for (size_t m = matrix->start[i]; m < matrix->start[i + 1]; m++) {
            hollow &= matrix->to[m] != i;
            binary &= matrix->chance[m] == 1;
        }
    }
    return hollow || binary;
}

/* Reads a table that can only be an adjacency matrix, and sets *done. A tiny square one could be either kind. */
static mxb_status try_matrix(mxb_arena *arena, const settings *config, const mxb_table *table, mxb_grid *grid,
                             bool *done, mxb_error *error) {
    static const char either[] = "this could be a list of edges or an adjacency matrix";
    const size_t width = table->row[table->rows - 1].filled;
    if (table->rows > width + 5 || (width <= 4 && mxb_names_edges(table))) {
        return MXB_OK;
    }
    mxb_table copy = *table;
    const mxb_status status = read_matrix(arena, &copy, false, grid, error);
    const size_t widest_list = mxb_konect_header(table).format ? 4 : mxb_declares_edges(table) ? 3 : 0;
    if (status == MXB_OK && width <= widest_list && !looks_like_adjacency(grid)) {
        return MXB_OK;
    }
    *done = status == MXB_SYSTEM || width > 4 || (status == MXB_OK && width > 3);
    if (*done || status != MXB_OK || grid->matrix.rows == 1) {
        return *done ? status : MXB_OK;
    }
    sides found;
    MXB_TRY(compare_sides(grid, &found, error));
    if (config->directed || !found.unequal) {
        return MXB_BAD_AT(mxb_grid_place(grid, 0), "%s; set chain.format to edges or matrix", either);
    }
    if (looks_like_adjacency(grid)) {
        return mxb_doubt(&table->source.input, grid->line[0], error,
                         "%s, and by default it is a list; set chain.format to edges or matrix", either);
    }
    return MXB_OK;
}

/* A graph from memory has one weight for each edge, chosen when it was handed over. */
static mxb_status require_weights(const char *wanted, const char *given, mxb_place place, mxb_error *error) {
    wanted = wanted ? wanted : "weight";
    given = given[0] ? given : "weight";
    return mxb_same(wanted, given) || mxb_same_folded(wanted, "none")
               ? MXB_OK
               : MXB_BAD_AT(
                     place,
                     "chain.weight asks for '%.60s', but a graph from memory has one set of weights, and this one "
                     "was handed over with '%.60s'; give that key beside the graph, in each variant that changes it",
                     wanted, given);
}

/* Reads an array, and sets *done, unless it is a list of edges. */
static mxb_status try_array(mxb_arena *arena, const settings *config, const mxb_input *input, mxb_grid *grid,
                            bool *done, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_place place = {input->path, 0};
    mxb_array_input array;
    MXB_TRY(mxb_array_unpack(&scratch, input, &array, error));
    if (array.kind == MXB_UNDIRECTED_GRAPH || array.kind == MXB_DIRECTED_GRAPH) {
        MXB_TRY(require_weights(config->weight, array.text[array.rows], place, error));
    }
    const bool could_be_edges = array.kind == MXB_DENSE_ARRAY && array.texts == 0 && array.columns > 1 &&
                                array.columns <= 3 && config->format == FORMAT_AUTO;
    *done = mxb_array_is_sparse(&array) || (array.kind == MXB_DENSE_ARRAY && config->format != FORMAT_EDGES &&
                                            !(could_be_edges && array.rows != array.columns));
    if (!*done) {
        return MXB_OK;
    }
    MXB_TRY(mxb_grid_of_array(arena, input, grid, error));
    MXB_TRY(mxb_grid_convert(arena, place, true, grid, error));
    MXB_TRY(grid->direction == MXB_DIRECTION_UNSAID ? find_direction(grid, place, false, error) : MXB_OK);
    sides found = {0};
    MXB_TRY(could_be_edges ? compare_sides(grid, &found, error) : MXB_OK);
    return found.unequal && !looks_like_adjacency(grid)
               ? MXB_BAD_AT(place,
                            "this could be a list of edges or an adjacency matrix; set chain.format to edges or matrix")
               : MXB_OK;
}

static mxb_status read_weights(const mxb_chain_context *context, const mxb_chain *chain, const mxb_source *source,
                               mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const settings *config = chain->config;
    const bool is_array = mxb_is_array(&source->input);
    bool done = false;
    MXB_TRY(is_array ? try_array(context->arena, config, &source->input, grid, &done, error) : MXB_OK);
    if (done) {
        return MXB_OK;
    }
    mxb_table table;
    MXB_TRY(mxb_table_read(&scratch, source, &table, error));
    const mxb_edge_options options = {config->weight, config->bipartite, config->format == FORMAT_EDGES,
                                      mxb_node_get(chain->written, "repeated") != NULL};
    if (is_array) {
        return mxb_edges_read(context->arena, &table, options, grid, error);
    }
    bool market = config->format == FORMAT_MARKET ||
                  (config->format == FORMAT_EDGES ? mxb_has_market_banner(&table) : mxb_is_market(&table));
    const bool unsure = config->format == FORMAT_AUTO && !market;
    if (unsure && !mxb_declares_edges(&table) && mxb_has_size_line(&table)) {
        market = context->inputs->bare || table.row[1].filled == 2;
        MXB_TRY(mxb_warn(&source->input, table.row->line, error,
                         "this line looks like the sizes in a Matrix Market file, and is read as %s; set chain.format "
                         "to market or edges",
                         market ? "such" : "an edge"));
    }
    if (market || config->format == FORMAT_MATRIX) {
        return read_matrix(context->arena, &table, market, grid, error);
    }
    MXB_TRY(unsure && !config->weight ? try_matrix(context->arena, config, &table, grid, &done, error) : MXB_OK);
    return done ? MXB_OK : mxb_edges_read(context->arena, &table, options, grid, error);
}

/* For a chain that leaves out `directed`. A study keeps the default, false; a bare file is taken at its word. */
static mxb_status choose_direction(const mxb_input *input, const mxb_grid *grid, bool *directed, mxb_error *error) {
    static const char advice[] = "and by default each edge goes both ways; set chain.directed to true or false";
    sides found = {0};
    *directed = grid->direction == MXB_DIRECTED_BY_PROGRAM;
    MXB_TRY(*directed || grid->direction == MXB_UNDIRECTED ? MXB_OK : compare_sides(grid, &found, error));
    if (!found.unequal) {
        return MXB_OK;
    }
    if (grid->direction == MXB_DIRECTION_UNSAID) {
        return found.paired
                   ? mxb_warn(input, 0, error,
                              "the graph may be directed, as only some edges are given in both directions, %s", advice)
                   : MXB_OK;
    }
    if (grid->direction == MXB_DIRECTION_HINTED) {
        return mxb_warn(input, 0, error, "the graph may be directed, as %s, %s", grid->clue, advice);
    }
    *directed = grid->direction == MXB_DIRECTED && input->owner->bare;
    if (*directed) {
        return mxb_warn(input, 0, error,
                        "the graph is read as directed, as %s; a study needs chain.directed: true for "
                        "that",
                        grid->clue);
    }
    return mxb_doubt(input, 0, error, "the graph %s directed, as %s, %s",
                     grid->direction == MXB_DIRECTED ? "is" : "may be", grid->clue, advice);
}

static mxb_status read_graph(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    const settings *config = chain->config;
    mxb_grid grid;
    mxb_source source = context->source;
    MXB_TRY(mxb_inputs_get(context->inputs, config->file, &source.input, error));
    MXB_TRY(read_weights(context, chain, &source, &grid, error));
    const bool unweighted = config->weight && mxb_same_folded(config->weight, "none");
    for (size_t m = 0; unweighted && m < grid.sparse.start[grid.matrix.rows]; m++) {
        grid.sparse.chance[m] = 1;
    }
    MXB_TRY(mxb_grid_require_nonnegative(&grid, "a weight (chain.weight: none ignores weights)", error));
    mxb_walk_settings walk = {config->directed, config->walk == 1, config->component == 1};
    if (!mxb_node_get(chain->written, "directed")) {
        MXB_TRY(choose_direction(&source.input, &grid, &walk.directed, error));
    }
    return mxb_walk_on_graph(context->arena, &grid, walk, chain, error);
}

const mxb_chain_type mxb_chain_graph_walk = {"graph", params, sizeof(settings), true, read_graph};
