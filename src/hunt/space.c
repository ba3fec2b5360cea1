/* What a hunt may vary, and the map from the unit cube to instances. */
#include "hunt/hunt.h"

#include "problem/inline.h"

#include <string.h>

enum { MOST_VARIABLES = 2000, MOST_INLINE_STATES = 200 };

static const double MATRIX_DECADES = 7; /* between the likeliest and the rarest move of a free row */

size_t mxb_leaves(const mxb_node *node, double *values) {
    size_t count = 0;
    if (node->kind == MXB_SCALAR) {
        return mxb_node_number(node, values ? values : &(double){0});
    }
    for (size_t i = 0; node->kind == MXB_LIST && i < node->count; i++) {
        count += mxb_leaves(node->items[i], values ? values + count : NULL);
    }
    return count;
}

static mxb_status refill(mxb_arena *arena, const mxb_node *shape, const double **values, mxb_node **node,
                         mxb_error *error) {
    if (shape->kind == MXB_SCALAR) {
        return mxb_number_node(arena, *(*values)++, node, error);
    }
    MXB_TRY(mxb_node_new(arena, MXB_LIST, shape->place, node, error));
    for (size_t i = 0; i < shape->count; i++) {
        mxb_node *item = NULL;
        MXB_TRY(refill(arena, shape->items[i], values, &item, error));
        MXB_TRY(mxb_node_append(arena, *node, item, error));
    }
    return MXB_OK;
}

mxb_status mxb_set_leaves(mxb_arena *arena, mxb_node *tree, const char *key, const double *values, mxb_error *error) {
    mxb_node *node = NULL;
    MXB_TRY(refill(arena, mxb_node_at(tree, key), &values, &node, error));
    return mxb_node_set(arena, tree, key, node, error);
}

mxb_status mxb_set_number(mxb_arena *arena, mxb_node *tree, const char *key, double value, mxb_error *error) {
    return mxb_node_set_text(arena, tree, key, mxb_exact(value).text, error);
}

static mxb_status inline_chain(mxb_arena *arena, const mxb_problem *problem, mxb_node *tree, mxb_error *error) {
    const mxb_chain *chain = problem->chain;
    const size_t n = chain->states;
    MXB_ARRAY(double, matrix, arena, n *n);
    for (size_t at = 0; at < n * n; at++) {
        matrix[at] = mxb_chain_own_entry(chain, at / n, at % n);
    }
    mxb_keep_only(mxb_node_get(tree, "chain"), "type|lazy|thin|independent|t_mix");
    MXB_TRY(mxb_node_set_text(arena, tree, "chain.type", "matrix", error));
    if (problem->chain_use.start_state != MXB_STATIONARY) {
        MXB_TRY(mxb_set_number(arena, tree, "chain.start", (double)problem->chain_use.start_state, error));
    }
    return mxb_set_array(arena, tree, "chain.matrix", matrix, (size_t[4]){n, n}, (size_t[4]){n, 1}, error);
}

/* Defaults that say nothing are left out, to keep the study short. */
static void drop_defaults(mxb_node *tree, const mxb_node *hunt) {
    static const char *const defaults[][2] = {
        {"chain.lazy", "0"},           {"chain.thin", "1"},   {"chain.independent", "false"},
        {"chain.normalize", "false"},  {"chain.by", "row"},   {"chain.start", "stationary"},
        {"data.standardize", "false"}, {"kernel.scale", "1"}, {"learner.average", "none"},
        {"keep_runs", "false"},        {"keep_runs", "true"}, {"exact", "auto"},
        {"confidence", "0.999"}};
    for (size_t i = 0; i < MXB_COUNT(defaults); i++) {
        const mxb_node *node = mxb_node_at(tree, defaults[i][0]);
        if (node && mxb_same(node->text, defaults[i][1]) && !mxb_node_get(hunt, defaults[i][0])) {
            mxb_node_remove_at(tree, defaults[i][0]);
        }
    }
}

static mxb_status drop_other_sections(mxb_node *tree, const mxb_model *model, mxb_error *error) {
    MXB_TEXT(kept);
    mxb_put(&kept, "runs|steps|seed|delta|confidence|exact|chain|learner|claims|catalogue");
    for (const char *const *section = model->sections; *section; section++) {
        mxb_putf(&kept, "|%s", *section);
    }
    MXB_TRY(mxb_text_check(&kept, error));
    mxb_keep_only(tree, kept.data);
    return MXB_OK;
}

static mxb_status read_range(mxb_arena *arena, const mxb_node *given, mxb_hunt_space *space, mxb_error *error) {
    const char *key = given->key;
    const bool is_delta = mxb_same(key, "delta");
    if (is_delta) { /* an instance has one, which starts as the study's first */
        MXB_TRY(mxb_node_set(arena, space->base, key, mxb_node_get(space->base, key)->items[0], error));
    }
    const mxb_node *current = mxb_node_at(space->base, key);
    mxb_hunt_range *range = &space->range[space->ranges++];
    *range = (mxb_hunt_range){.key = key, .free_matrix = mxb_same(key, "chain.matrix")};
    if (!strchr(key, '.') && !mxb_same(key, "steps") && !is_delta) {
        return MXB_BAD_AT(given->place,
                          "hunt cannot vary '%.60s'; give `from`, steps, delta, or a key such as learner.lambda", key);
    }
    if (!current || mxb_leaves(current, NULL) == 0 || (current->count && mxb_leaves(current, NULL) % current->count)) {
        return MXB_BAD_AT(given->place,
                          "hunt cannot vary '%.60s', which has no number in this study; check its spelling, "
                          "and give it a value",
                          key);
    }
    space->variables += mxb_leaves(current, NULL);
    if (range->free_matrix) {
        return mxb_same(given->text, "free")
                   ? MXB_OK
                   : MXB_BAD_AT(given->place, "write chain.matrix: free, to allow any transition matrix");
    }
    double *ends = NULL;
    MXB_TRY(mxb_node_vector(arena, given, "a range of hunt, such as [1e-3, 10],", 2, &ends, error));
    if (!(ends[0] < ends[1])) {
        return MXB_BAD_AT(given->place, "the range of %s is [%g, %g]; give two different ends, the lower first", key,
                          ends[0], ends[1]);
    }
    if (is_delta && !(ends[0] >= 1e-12 && ends[1] < 1)) {
        return MXB_BAD_AT(given->place, "the range of delta is [%g, %g]; it must be from 1e-12 to below 1", ends[0],
                          ends[1]);
    }
    range->low = ends[0];
    range->high = ends[1];
    range->logarithmic = ends[0] > 0 && ends[1] >= 20 * ends[0];
    range->whole = mxb_word_index("steps|chain.states|chain.thin|chain.dimension|kernel.degree|kernel.order", key) >= 0;
    return MXB_OK;
}

static mxb_status read_hunt(mxb_arena *arena, const mxb_node *hunt, uint64_t last, mxb_hunt_space *space,
                            mxb_error *error) {
    MXB_NEW(space->range, arena, hunt->count);
    space->from = MXB_MIN(2, last);
    for (size_t i = 0; i < hunt->count; i++) {
        const mxb_param from = {.kind = MXB_WHOLE, .least = 1, .most = last};
        MXB_TRY(mxb_same(hunt->items[i]->key, "from")
                    ? mxb_bind_value(&from, hunt->items[i], "hunt.from", &space->from, error)
                    : read_range(arena, hunt->items[i], space, error));
    }
    if (space->variables == 0 || space->variables > MOST_VARIABLES) {
        return MXB_BAD_AT(hunt->place, "hunt varies %zu numbers; it must be from 1 to %d", space->variables,
                          MOST_VARIABLES);
    }
    return MXB_OK;
}

mxb_status mxb_space_open(mxb_arena *arena, mxb_plan *plan, mxb_hunt_space *space, mxb_error *error) {
    const mxb_cases *cases = &plan->cases;
    const mxb_problem *problem = &cases->item[0].problem;
    const mxb_node *hunt = mxb_node_get(cases->resolved, "hunt");
    if (!hunt || hunt->kind != MXB_MAP) {
        return MXB_BAD_AT(cases->resolved->place,
                          "the study has no `hunt` section to say what may vary; add one such as "
                          "hunt: {learner.lambda: [1e-3, 10], chain.matrix: free}");
    }
    if (cases->count > 1) {
        return MXB_BAD_AT(mxb_node_place(cases->resolved, "sweep"),
                          "a hunt starts from one case; fix each swept key with "
                          "--set, as in --set %s=VALUE",
                          cases->axis[0].key);
    }
    const size_t n = problem->chain->states;
    const bool rewrite = mxb_node_get(hunt, "chain.matrix") || problem->chain->type->reads_files;
    if (n > MOST_INLINE_STATES || (n == 0 && rewrite)) {
        return MXB_BAD_AT(hunt->place, "a hunt takes a continuous chain as it is, or a finite one of at most %d states",
                          MOST_INLINE_STATES);
    }
    MXB_TRY(mxb_node_fork(arena, cases->item[0].tree, &space->base, error));
    MXB_TRY(mxb_node_set(arena, space->base, "delta", mxb_node_get(cases->resolved, "delta"), error));
    if (mxb_node_get(space->base, "budget")) {
        MXB_TRY(mxb_set_number(arena, space->base, "steps", (double)problem->last, error));
    }
    MXB_TRY(rewrite ? inline_chain(arena, problem, space->base, error) : MXB_OK);
    MXB_TRY(problem->model->write_inline ? problem->model->write_inline(arena, problem, hunt, space->base, error)
                                         : MXB_OK);
    drop_defaults(space->base, hunt);
    MXB_TRY(drop_other_sections(space->base, problem->model, error));
    space->model = problem->model;
    space->symmetric_key = problem->symmetric ? problem->model->matrices_key : NULL;
    return read_hunt(arena, hunt, problem->last, space, error);
}

const mxb_hunt_range *mxb_range_of(const mxb_hunt_space *space, const char *key) {
    for (const mxb_hunt_range *range = space->range; range < space->range + space->ranges; range++) {
        if (mxb_same(range->key, key)) {
            return range;
        }
    }
    return NULL;
}

static double value_at(const mxb_hunt_range *range, double u) {
    if (range->free_matrix) {
        return pow(10, -MATRIX_DECADES * u);
    }
    const double value = range->logarithmic ? range->low * pow(range->high / range->low, u)
                                            : range->low + u * (range->high - range->low);
    return fmin(range->high, range->whole ? round(value) : value);
}

mxb_status mxb_space_instance(mxb_arena *arena, const mxb_hunt_space *space, const double *point, mxb_node **tree,
                              mxb_error *error) {
    MXB_ARRAY(double, values, arena, space->variables);
    MXB_TRY(mxb_node_fork(arena, space->base, tree, error));
    for (const mxb_hunt_range *range = space->range; range < space->range + space->ranges; range++) {
        const mxb_node *shape = mxb_node_at(space->base, range->key);
        const size_t count = mxb_leaves(shape, NULL);
        for (size_t i = 0; i < count; i++) {
            values[i] = value_at(range, *point++);
        }
        if (range->free_matrix) {
            mxb_normalize_rows(shape->count, shape->count, values);
        }
        const size_t d = mxb_same(range->key, space->symmetric_key) ? shape->items[0]->count : 0;
        for (size_t at = 0; d && at < count; at++) {
            const size_t row = at / d % d;
            values[at] = at % d < row ? values[at - row * d - at % d + at % d * d + row] : values[at];
        }
        MXB_TRY(mxb_set_leaves(arena, *tree, range->key, values, error));
    }
    return MXB_OK;
}

void mxb_space_origin(const mxb_hunt_space *space, double *point) {
    for (const mxb_hunt_range *range = space->range; range < space->range + space->ranges; range++) {
        const size_t count = mxb_leaves(mxb_node_at(space->base, range->key), point);
        for (size_t i = 0; i < count; i++, point++) {
            const double u = range->free_matrix   ? -log10(*point) / MATRIX_DECADES
                             : range->logarithmic ? log(*point / range->low) / log(range->high / range->low)
                                                  : (*point - range->low) / (range->high - range->low);
            *point = fmin(1, fmax(0, u));
        }
    }
}

/* Turns random entries into a nearly decomposable chain. The states fall into groups. Moves within a group are likely,
 * and those between groups are all within a factor of ten of one small chance, so that each group has some mass.
 * The stream's numbers from `first` on are unused. */
static void decompose(size_t states, const mxb_stream *stream, size_t first, double *point) {
    const double decades = 1 + (MATRIX_DECADES - 2) * mxb_stream_uniform(stream, first);
    const double groups = 2 + floor((double)states * mxb_stream_uniform(stream, first + 1));
    for (size_t at = 0; at < states * states; at++) {
        const double from = floor(groups * mxb_stream_uniform(stream, first + 2 + at / states));
        const double to = floor(groups * mxb_stream_uniform(stream, first + 2 + at % states));
        point[at] = (point[at] + (from == to ? 0 : decades)) / MATRIX_DECADES;
    }
}

/* Trouble lives at the ends of ranges, so a coordinate falls on an end half of the time. It also lives in slow chains,
 * which independent entries rarely give, so two free matrices in three are made nearly decomposable. */
void mxb_space_draw(const mxb_hunt_space *space, const mxb_stream *stream, double *point) {
    for (size_t j = 0; j < space->variables; j++) {
        point[j] = fmin(1, fmax(0, 2 * mxb_stream_uniform(stream, j) - 0.5));
    }
    for (const mxb_hunt_range *range = space->range; range < space->range + space->ranges; range++) {
        const mxb_node *shape = mxb_node_at(space->base, range->key);
        if (range->free_matrix && mxb_stream_uniform(stream, space->variables) < 2.0 / 3) {
            decompose(shape->count, stream, space->variables + 1, point);
        }
        point += mxb_leaves(shape, NULL);
    }
}
