#include "parsers.h"

#include "batch/plan.h"
#include "study/yaml.h"
#include "table/edges.h"
#include "table/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool property) {
    if (!property) {
        abort();
    }
}

/* Property: the enclosure on a box holds the value at its middle. */
static mxb_status parse_formula(const char *bytes, size_t length, mxb_error *error) {
    MXB_SCRATCH(arena);
    mxb_formula formula;
    const double x[] = {0.25, 3};
    double value = 0;
    MXB_TRY(mxb_formula_parse(&arena, mxb_arena_copy(&arena, bytes, length), (mxb_scope){.dimension = 2},
                              (mxb_place){0}, "", &formula, error));
    mxb_formula_block(&formula, (mxb_column[]){{x, 1}, {x + 1, 0}}, 1, &value);
    require(mxb_formula_value(&formula, x).exponent <= MXB_WIDE_RANGE);
    const mxb_interval range = mxb_formula_range(&formula, (mxb_interval[]){{0, 0.5}, {2, 4}});
    require(!(range.low > range.high));
    bool smooth = true; /* waves, steps and powers can magnify rounding without limit */
    for (size_t i = 0; i < formula.count; i++) {
        smooth = smooth && (formula.code[i].op <= MXB_OP_DIVIDE || formula.code[i].op == MXB_OP_NEGATE);
    }
    require(!smooth || !isfinite(value) ||
            !(value < range.low - 1e-9 * fabs(value) || value > range.high + 1e-9 * fabs(value)));
    return MXB_OK;
}

/* Property: a valid study, written out as results keep it, reads back as the same study. */
static mxb_status parse_study(const char *bytes, size_t length, mxb_error *error) {
    MXB_STUDY(study);
    MXB_STUDY(again);
    MXB_CASES(cases);
    MXB_CASES(same);
    MXB_TEXT(text);
    MXB_TRY(mxb_study_from_text("study", bytes, length, &study, error));
    MXB_TRY(mxb_cases_resolve(study, study->root, false, &cases, error));
    mxb_put_document(&text, cases.resolved);
    const size_t written = text.length;
    const bool valid = mxb_study_from_text("again", text.data, text.length, &again, error) == MXB_OK &&
                       mxb_cases_resolve(again, again->root, false, &same, error) == MXB_OK;
    if (valid) {
        mxb_put_difference(&text, &same, &cases);
    }
    if (!valid || text.length > written) {
        (void)fprintf(stderr, "%s%s\n", text.data, valid ? "" : error->message);
        abort();
    }
    return mxb_cases_read(&cases, NULL, error);
}

static mxb_source source_of(const char *bytes, size_t length) {
    return (mxb_source){{"file", "file", bytes, length}, "section", {0}};
}

static void require_sound(const mxb_grid *grid) {
    require(grid->matrix.rows > 0 && grid->matrix.rows == grid->matrix.columns);
    require(grid->matrix.rows > 100 ||
            isfinite(grid->matrix.values ? mxb_largest(grid->matrix.rows * grid->matrix.rows, grid->matrix.values)
                                         : mxb_largest(grid->sparse.start[grid->matrix.rows], grid->sparse.chance)));
}

/* Dense or Matrix Market. */
static mxb_status parse_matrix(const char *bytes, size_t length, mxb_error *error) {
    MXB_SCRATCH(arena);
    const mxb_source source = source_of(bytes, length);
    mxb_table table;
    mxb_grid grid;
    MXB_TRY(mxb_table_read(&arena, &source, &table, error));
    MXB_TRY(mxb_grid_read(&arena, &table, MXB_SQUARE, &grid, error));
    require_sound(&grid);
    return MXB_OK;
}

static mxb_status parse_edges(const char *bytes, size_t length, mxb_error *error) {
    MXB_SCRATCH(arena);
    const mxb_source source = source_of(bytes, length);
    mxb_table table;
    mxb_grid grid;
    MXB_TRY(mxb_table_read(&arena, &source, &table, error));
    MXB_TRY(mxb_edges_read(&arena, &table, (mxb_edge_options){0}, &grid, error));
    require_sound(&grid);
    return MXB_OK;
}

/* By name, or with an odd length as a lone column. */
static mxb_status parse_columns(const char *bytes, size_t length, mxb_error *error) {
    MXB_SCRATCH(arena);
    const mxb_source source = source_of(bytes, length);
    const size_t count = length % 2 ? 0 : 2;
    static const char *const names[] = {"x", "y"};
    mxb_columns columns;
    mxb_records records;
    MXB_TRY(mxb_columns_open(&arena, &source, names, count, &columns, error));
    MXB_TRY(mxb_columns_read(&arena, &columns, count, &records, error));
    require(records.rows > 0 && records.rows <= columns.table.rows &&
            isfinite(mxb_largest(records.rows * count, records.values)));
    return MXB_OK;
}

/* Property: a transition never leads from one subject to another, or up the file. */
static mxb_status parse_series(const char *bytes, size_t length, mxb_error *error) {
    MXB_SCRATCH(arena);
    mxb_source source = source_of(bytes, length);
    mxb_series series;
    source.options.missing = MXB_MISSING_DROPPED;
    MXB_TRY(mxb_series_read(&arena, &source, "state", length % 2 ? "id" : NULL, &series, error));
    require(series.count > 0 && series.starts[0]);
    for (size_t i = 1; i < series.count; i++) {
        const mxb_row *const *row = series.row + i;
        require(series.starts[i] ||
                (row[-1] < *row && mxb_same(mxb_cell(row[-1], series.subject), mxb_cell(*row, series.subject))));
    }
    return MXB_OK;
}

static mxb_status parse_tally(const char *bytes, size_t length, mxb_error *error) {
    MXB_TALLY(tally);
    MXB_TRY(mxb_tally_reset(&tally, (mxb_tally_shape){1, 1, 1}, error));
    MXB_TRY(mxb_tally_decode(&tally, bytes, length, error));
    require(mxb_histogram_rank(tally.histogram, 2).middle.exponent <= MXB_WIDE_RANGE);
    return MXB_OK;
}

const parser PARSERS[] = {
    {"formula", parse_formula, {"-x1^2 / max(x2, 1e-3) + sqrt(abs(sin(pi * x1)))", "(x1 - 2) * x2 / (1 + x2)"}},
    {"study",
     parse_study,
     {"title: 'a: b'\nruns: 1e3\nsteps: 1_0\nchain: {type: matrix, matrix: [&r [.5, 1/2], *r], labels: [no, on]}\n"
      "data: {x: [0, 1], y: x, noise: {type: sign, size: 1}}\nkernel: {type: gaussian}\nlearner: {theta: 1}\n"
      "sweep:\n  learner.lambda: [0.1, 1]\nclaims:\n  - {name: a, error: total, bound: t}\n",
      "{runs: 2, steps: 3, chain: {<<: [&c {type: cycle}, *c], states: 2}, quadratic: {A: [1, 2], B: [0, 1]}, "
      "learner: {<<: {step: 1}}}",
      "{runs: 2, steps: 3, times: [2], chain: {type: cycle, states: 2}, quadratic: {A: [1, 2], B: [0, 1]}, learner: "
      "{step: 1/t}}"}},
    {"matrix",
     parse_matrix,
     {"Title\n;a;b\na;0,5;50%\nb;1/3;2/3\n", "\"V1\" \"V2\"\n\"1\" 0.9 0.1\n\"2\" 1e-3 .999\n", "0,1\n0.5,0.5\n1,0\n",
      "%%MatrixMarket matrix coordinate real symmetric\n% c\n2 2 2\n1 1 1\n2 1 .5\n",
      "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n"}},
    {"edges",
     parse_edges,
     {"# c\n1\t2\n2\t30\n", "source,target,weight\na,b,1.5\nb,\"c,d\",2\n", "0 1 {'weight': 4}\n1 2 {'weight': 2}\n",
      "% bip positive\n% 3 2 2\n1 1 1 900000000\n1 1 2 900000001\n2 1,000 1 900000002\n"}},
    {"columns",
     parse_columns,
     {"\xEF\xBB\xBFTitle\r\nid;X;y\r\n1;1.234,5;2\r\n2;3;4\r\n", "a\nb\na\nb\na\nb", "x,y\n1,2\n3,4\n"}},
    {"series",
     parse_series,
     {"id,date,state\n1,2024-01-31,a\n2,2024-01-31,b\n1,2024-02-01 10:00,NA\n2,2024-01-02,a\n",
      "id;t;state\n1;1;a\n1;2;b\n;3;b\n2;1;b\n2;2;a\n"}},
    {"tally", parse_tally, {""}},
    {0},
};
