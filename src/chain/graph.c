/* A random walk on a weighted graph: an edge list, a Matrix Market file or an adjacency matrix. */
#include "chain/parts.h"

#include <math.h>
#include <string.h>

enum { FORMAT_AUTO, FORMAT_EDGES, FORMAT_MATRIX };

typedef struct {
    mxb_node *file;
    int walk, format;
    bool directed;
    const char *weight;
} settings;

static const mxb_param params[] = {
    {MXB_PARAM(settings, file, MXB_ANY), .required = true, .help = "an edge list or a Matrix Market file"},
    {MXB_PARAM(settings, walk, MXB_CHOICE), .choices = "simple|metropolis", .fallback = "simple", .help = "the walk"},
    {MXB_PARAM(settings, directed, MXB_FLAG), .fallback = "false", .help = "true or false"},
    {MXB_PARAM(settings, format, MXB_CHOICE), .choices = "auto|edges|matrix", .help = "edges or matrix"},
    {MXB_PARAM(settings, weight, MXB_STRING), .help = "the column of weights, or none"},
    {0},
};

static bool is_symmetric(const mxb_matrix *matrix) {
    const size_t n = matrix->rows;
    for (size_t at = 0; at < n * n; at++) {
        if (matrix->values[at] != matrix->values[at % n * n + at / n]) {
            return false;
        }
    }
    return true;
}

static mxb_status read_weights(const mxb_chain_context *context, const settings *config, mxb_grid *grid,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_source source = context->source;
    mxb_table table;
    MXB_TRY(mxb_inputs_get(context->inputs, config->file, &source.input, error));
    MXB_TRY(mxb_table_read(&scratch, &source, &table, error));
    if (mxb_is_market(&table) || config->format == FORMAT_MATRIX) {
        return mxb_grid_read(context->arena, &table, MXB_SQUARE, grid, error);
    }
    const size_t width = table.row[table.rows - 1].filled;
    if (config->format == FORMAT_AUTO && !config->weight && table.rows <= width + 5 &&
        (width > 4 || !mxb_names_edges(&table))) {
        mxb_table copy = table;
        const mxb_status status = mxb_grid_read(context->arena, &copy, MXB_SQUARE, grid, error);
        if (status == MXB_SYSTEM || width > 4 || (status == MXB_OK && width > 3)) {
            return status;
        }
        if (status == MXB_OK && grid->matrix.rows > 1 && (config->directed || is_symmetric(&grid->matrix))) {
            return MXB_BAD_AT(mxb_grid_place(grid, 0), "this could be a list of edges or an adjacency matrix; set "
                                                       "chain.format to edges or matrix");
        }
    }
    return mxb_edges_read(context->arena, &table, config->weight, grid, error);
}

/* An edge may be given in one direction or in both. */
static mxb_status mirror(const mxb_chain *chain, mxb_grid *grid, mxb_error *error) {
    const size_t n = grid->matrix.rows;
    double *w = grid->matrix.values;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            const double there = w[i * n + j];
            if (there == 0) {
                continue;
            }
            const double back = w[j * n + i];
            if (back != 0 && fabs(there - back) > 1e-12 * there) {
                mxb_word rooms[2];
                return MXB_BAD_AT(mxb_grid_place(grid, i),
                                  "the edge from '%.40s' to '%.40s' has weight %g, and the way "
                                  "back has %g; set chain.directed: true if that is meant",
                                  mxb_state_name(chain, i, &rooms[0]), mxb_state_name(chain, j, &rooms[1]), there,
                                  back);
            }
            w[j * n + i] = there;
        }
    }
    return MXB_OK;
}

/* The simple walk proposes, and the uniform law is the target: P_ij = min(Q_ij, Q_ji). */
static void metropolize(size_t n, const double *weights, const double *degree, double *p) {
    for (size_t i = 0; i < n; i++) {
        double rejected = 0;
        for (size_t j = 0; j < n; j++) {
            if (weights[i * n + j] > 0) {
                const double proposed = p[i * n + j];
                p[i * n + j] = fmin(proposed, weights[j * n + i] / degree[j]);
                rejected += proposed - p[i * n + j];
            }
        }
        p[i * n + i] += rejected > 1e-14 ? rejected : 0; /* rounding must not break a period */
    }
}

static mxb_status read_graph(const mxb_chain_context *context, mxb_chain *chain, mxb_error *error) {
    const settings *config = chain->config;
    mxb_grid grid;
    MXB_TRY(read_weights(context, config, &grid, error));
    const size_t n = grid.matrix.rows;
    double *w = grid.matrix.values;
    for (size_t at = 0; config->weight && mxb_same_folded(config->weight, "none") && at < n * n; at++) {
        w[at] = w[at] != 0;
    }
    MXB_TRY(mxb_grid_require_nonnegative(&grid, "a weight (chain.weight: none ignores weights)", error));
    MXB_TRY(mxb_chain_allocate(context->arena, chain, n, false, error));
    chain->labels = grid.labels;
    chain->weights = w;
    if (!config->directed) {
        MXB_TRY(mirror(chain, &grid, error));
    }
    MXB_ARRAY(double, degree, context->arena, n);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            degree[i] += w[i * n + j];
        }
        if (degree[i] == 0 || !isfinite(degree[i])) {
            mxb_word room;
            return MXB_BAD_AT(mxb_grid_place(&grid, i),
                              "the edges out of node '%.60s' weigh %g in all, so the walk "
                              "cannot leave it; remove the node, or give it an edge",
                              mxb_state_name(chain, i, &room), degree[i]);
        }
        for (size_t j = 0; j < n; j++) {
            if (w[i * n + j] > 0) {
                chain->base[i * n + j] = w[i * n + j] / degree[i];
            }
        }
    }
    if (config->walk == 1) {
        metropolize(n, w, degree, chain->base);
    }
    return MXB_OK;
}

const mxb_chain_type mxb_chain_graph_walk = {"graph", params, sizeof(settings), true, read_graph};
