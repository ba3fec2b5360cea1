/* What a problem on a line keeps of its quadrature rule and its target. */
#include "model/continuous/continuous.h"

#include <float.h>
#include <string.h>

enum { MANY_NODES = 16384 };

/* At a corner a rule's error falls only as the square of its spacing. A measurement sweeps the nodes and the samples,
 * so longer runs, whose errors are smaller, can afford more nodes. */
size_t mxb_line_nodes(const mxb_problem *problem) {
    if (!mxb_profile_has_corner(&mxb_continuous_of(problem)->profile)) {
        return MXB_DENSE_NODES;
    }
    size_t nodes = MANY_NODES / 4;
    while (nodes < MANY_NODES && nodes < 2 * problem->last) {
        nodes *= 2;
    }
    return nodes;
}

size_t mxb_line_target_nodes(const mxb_problem *problem) {
    return problem->last < 100000 ? MANY_NODES : 4 * MANY_NODES;
}

/* The Rayleigh quotient of signs that alternate from node to node. */
mxb_status mxb_line_finest_eigenvalue(const mxb_profile *profile, const mxb_node_form *rule, double *eigenvalue,
                                      mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = rule->nodes.count;
    mxb_sorted nodes;
    MXB_TRY(mxb_sort_places(&scratch, profile, n, rule->nodes.values, &nodes, error));
    MXB_ARRAY(mxb_pair, coefficient, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        coefficient[i][0] = (nodes.index[i] % 2 ? -1 : 1) * rule->weight[nodes.index[i]];
    }
    *eigenvalue = fabs(mxb_sweep_norms(&(mxb_sweep){profile, nodes.places, coefficient}).squares[0]);
    return MXB_OK;
}

static mxb_status keep_target(mxb_arena *arena, const mxb_line_target *target, mxb_line_target *kept,
                              mxb_error *error) {
    const mxb_branch_table *table = &target->table;
    const size_t entries = 2 * (table->count + 1) * table->profile->terms;
    MXB_ARRAY(double, place, arena, table->count);
    MXB_ARRAY(double, branch, arena, entries);
    memcpy(place, table->place, table->count * sizeof *place);
    memcpy(branch, table->branch, entries * sizeof *branch);
    *kept = (mxb_line_target){{table->profile, table->count, place, branch}, target->square_norm};
    return MXB_OK;
}

mxb_status mxb_line_keep(mxb_arena *arena, const mxb_problem *problem, const mxb_node_form *rule,
                         const mxb_line_target *target, mxb_error *error) {
    const mxb_profile *profile = &mxb_continuous_of(problem)->profile;
    mxb_line_form *form = &mxb_continuous_of(problem)->on_line;
    const size_t n = rule->nodes.count;
    MXB_TRY(mxb_sort_places(arena, profile, problem->sketch.count, problem->sketch.x, &form->sketch, error));
    MXB_TRY(mxb_sort_places(arena, profile, n, rule->nodes.values, &form->nodes, error));
    MXB_NEW(form->weight, arena, n);
    MXB_NEW(form->label, arena, n);
    MXB_NEW(form->at_node, arena, n);
    form->rest = rule->rest;
    for (size_t i = 0; i < n; i++) {
        form->weight[i] = rule->weight[form->nodes.index[i]];
        form->label[i] = rule->label[form->nodes.index[i]];
    }
    if (!problem->has_target) {
        return MXB_OK;
    }
    mxb_branch_table_values(&target->table, n, form->nodes.places.place, form->at_node);
    return keep_target(arena, target, &form->target, error);
}
