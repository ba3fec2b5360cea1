/* The first stage: the study's own keys, and each case's sections. */
#include "study/cases.h"

#include "base/vmath.h"
#include "rule/rules.h"
#include "study/claims.h"
#include "study/recorded.h"
#include "study/sweep.h"
#include "study/tails.h"

#include <stdlib.h>

typedef struct {
    const char *title;
    uint64_t runs, steps, budget, seed;
    double confidence;
    bool keep_runs;
    const char *exact;
    mxb_node *times, *delta, *errors, *chain, *learner, *sweep, *claims, *catalogue, *hunt, *stop, *tails;
} top_level;

#define SECTION(field)                                                                                                 \
    { MXB_PARAM(top_level, field, MXB_ANY), .help = "a section" }

static const mxb_param top_params[] = {
    {MXB_PARAM(top_level, runs, MXB_WHOLE), .least = 1, .most = MXB_MOST_RUNS, .required = true,
     .help = "the number of runs, such as 1e4"},
    {MXB_PARAM(top_level, steps, MXB_WHOLE), .least = 1, .most = MXB_MOST_STEPS, .help = "the last t, such as 1e4"},
    {MXB_PARAM(top_level, budget, MXB_WHOLE), .least = 1, .most = MXB_MOST_STEPS,
     .help = "the samples that a run may use"},
    {MXB_PARAM(top_level, title, MXB_STRING), .help = "a title"},
    {MXB_PARAM(top_level, seed, MXB_WHOLE), .most = UINT64_MAX, .fallback = "1", .help = "a whole number"},
    {MXB_PARAM(top_level, times, MXB_ANY), .fallback = "40", .help = "how many t to record, or a list of them"},
    {MXB_PARAM(top_level, delta, MXB_ANY), .help = "a list of chances"},
    {MXB_PARAM(top_level, errors, MXB_ANY), .help = "a list of the errors to record"},
    {MXB_PARAM(top_level, confidence, MXB_OPEN_FRACTION), .fallback = "0.999", .help = "a level, such as 0.999"},
    {MXB_PARAM(top_level, keep_runs, MXB_FLAG), .fallback = "false", .help = "true or false"},
    {MXB_PARAM(top_level, exact, MXB_STRING), .fallback = "auto", .help = "auto, true or false"},
    SECTION(chain),
    SECTION(learner),
    SECTION(sweep),
    SECTION(claims),
    {MXB_PARAM(top_level, catalogue, MXB_ANY), .help = "all, or a list of entries of the catalogue"},
    SECTION(hunt),
    SECTION(stop),
    SECTION(tails),
    {0},
};

static const mxb_param stop_params[] = {
    {.name = "precision",
     .kind = MXB_OPEN_FRACTION,
     .offset = offsetof(mxb_cases, stop_precision),
     .help = "a relative width"},
    {.name = "decided", .kind = MXB_FLAG, .offset = offsetof(mxb_cases, stop_decided), .help = "true or false"},
    {0},
};

void mxb_cases_release(mxb_cases *cases) {
    for (size_t i = 0; cases->item && i < cases->count; i++) {
        mxb_arena_release(&cases->item[i].arena);
    }
    mxb_arena_release(&cases->arena);
    *cases = (mxb_cases){0};
}

/* The first case that agrees with this one in the given parts. */
static mxb_problem *first_alike(const mxb_model_context *context, unsigned parts) {
    const mxb_cases *cases = context->cases;
    size_t first = 0;
    for (const mxb_axis *axis = cases->axis; axis < cases->axis + cases->axes; axis++) {
        first += axis->part & parts ? context->index / axis->step % axis->values->count * axis->step : 0;
    }
    return &cases->item[first].problem;
}

mxb_model_context mxb_model_context_of(mxb_cases *cases, size_t index, const mxb_monitor *monitor) {
    const mxb_study *study = cases->study;
    return (mxb_model_context){.arena = &cases->item[index].arena,
                               .inputs = &cases->inputs,
                               .monitor = monitor,
                               .custom_kernel = study->has_custom_kernel ? &study->custom_kernel : NULL,
                               .chain_only = cases->chain_only,
                               .first_alike = first_alike,
                               .cases = cases,
                               .index = index};
}

static mxb_status bind_sections(mxb_cases *cases, size_t index, const top_level *top, mxb_error *error) {
    mxb_case *item = &cases->item[index];
    mxb_problem *problem = &item->problem;
    const mxb_model_context context = mxb_model_context_of(cases, index, NULL);
    const char *lacking = !top->chain ? "chain" : !top->learner && !cases->chain_only ? "learner" : NULL;
    if (lacking) {
        return MXB_BAD_AT(item->tree->place,
                          "the section '%s' is missing; `mixbound init` writes a study that has them all", lacking);
    }
    MXB_TRY(mxb_model_choose(item->tree, cases->chain_only, &problem->model, error));
    MXB_TRY(mxb_chain_bind(&item->arena, top->chain, &item->chain, &problem->chain_use, error));
    MXB_TRY(problem->model ? problem->model->bind(&context, item->tree, problem, error) : MXB_OK);
    return cases->chain_only ? MXB_OK : mxb_rule_bind(&item->arena, top->learner, problem, error);
}

static mxb_status find_last(mxb_case *item, const top_level *top, mxb_error *error) {
    mxb_problem *problem = &item->problem;
    problem->last = top->budget ? mxb_last_within(&problem->learner, top->budget / item->chain.thin) : top->steps;
    if (top->budget && problem->last == 1) {
        return MXB_BAD_AT(mxb_node_place(item->tree, "budget"),
                          "budget is %s, which is too few samples for one update; raise it",
                          mxb_exact((double)top->budget).text);
    }
    if ((double)(problem->last - 1) * (double)problem->learner.batch >= MXB_MOST_STEPS) {
        return MXB_BAD_AT(mxb_node_place(item->tree, top->budget ? "budget" : "steps"),
                          "a run would take %s samples, and must take fewer than %s",
                          mxb_short((double)(problem->last - 1) * (double)problem->learner.batch, 3).text,
                          mxb_short(MXB_MOST_STEPS, 3).text);
    }
    return MXB_OK;
}

static void drop_if_null(mxb_node *tree, const char *key) {
    if (mxb_node_is_null(mxb_node_get(tree, key))) {
        mxb_node_remove(tree, key);
    }
}

static mxb_status bind_case(mxb_cases *cases, size_t index, const mxb_param *model_sections, top_level *top,
                            mxb_error *error) {
    mxb_case *item = &cases->item[index];
    MXB_TRY(mxb_node_fork(&item->arena, cases->resolved, &item->tree, error));
    mxb_node_remove(item->tree, "sweep");
    MXB_TRY(mxb_set_swept_keys(cases, index, error));
    if (cases->chain_only) {
        MXB_TRY(mxb_node_set_text(&item->arena, item->tree, "runs", "1", error));
        MXB_TRY(mxb_node_set_text(&item->arena, item->tree, "steps", "1", error));
        mxb_node_remove(item->tree, "budget");
    }
    if (mxb_node_get(item->tree, "steps") && mxb_node_get(item->tree, "budget")) { /* --set may take one away */
        drop_if_null(item->tree, "steps");
        drop_if_null(item->tree, "budget");
    }
    *top = (top_level){0};
    const mxb_binding bindings[] = {{top_params, top}, {model_sections, NULL}};
    MXB_TRY(mxb_bind(&item->arena, item->tree, "", bindings, MXB_COUNT(bindings), error));
    if (!top->steps == !top->budget) {
        return MXB_BAD_AT(mxb_node_place(item->tree, "budget"), "%s",
                          top->steps ? "steps and budget are both given; keep one, or set the other to null"
                                     : "steps is missing; give the last t, such as 1e4, or a budget of samples");
    }
    if (cases->study->chain_file && top->chain) {
        MXB_TRY(mxb_guess_chain_type(&item->arena, &cases->inputs, top->chain, error));
    }
    MXB_TRY(bind_sections(cases, index, top, error));
    return mxb_blame_case(cases, index, find_last(item, top, error), error);
}

static int by_time(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a;
    const uint64_t y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static mxb_status add_time(mxb_cases *cases, uint64_t t, mxb_place place, mxb_error *error) {
    if (bsearch(&t, cases->time, cases->times, sizeof t, by_time)) {
        return MXB_OK;
    }
    if (cases->times == MXB_MOST_TIMES) {
        return MXB_BAD_AT(place, "the cases record more than the limit of %d different t; lower times", MXB_MOST_TIMES);
    }
    size_t at = cases->times++;
    for (; at > 0 && cases->time[at - 1] > t; at--) {
        cases->time[at] = cases->time[at - 1];
    }
    cases->time[at] = t;
    return MXB_OK;
}

static mxb_status read_times(mxb_cases *cases, mxb_node *times, mxb_error *error) {
    MXB_NEW(cases->time, &cases->arena, MXB_MOST_TIMES);
    uint64_t count = 0;
    if (times->kind != MXB_LIST) {
        MXB_TRY(mxb_bind_value(&(mxb_param){.kind = MXB_WHOLE, .least = 1, .most = MXB_MOST_TIMES}, times, "times",
                               &count, error));
    }
    for (size_t i = 0; i < cases->count; i++) {
        const uint64_t last = cases->item[i].problem.last;
        const bool repeated = i > 0 && last == cases->item[i - 1].problem.last;
        for (uint64_t k = 0; k + 1 < count && !repeated; k++) {
            const double t = round(mxb_pow((double)last, (double)k / (double)(count - 1)));
            MXB_TRY(add_time(cases, (uint64_t)t, times->place, error));
        }
        MXB_TRY(add_time(cases, last, times->place, error));
    }
    const mxb_param entry = {.kind = MXB_WHOLE, .least = 1, .most = cases->time[cases->times - 1]};
    for (size_t i = 0; times->kind == MXB_LIST && i < times->count; i++) {
        uint64_t t = 0;
        MXB_TRY(mxb_bind_value(&entry, times->items[i], "an entry of times, which cannot pass steps,", &t, error));
        MXB_TRY(add_time(cases, t, times->place, error));
    }
    for (size_t i = 0; i < cases->tails.times; i++) {
        MXB_TRY(add_time(cases, cases->tails.time[i], times->place, error));
    }
    for (mxb_case *item = cases->item; item < cases->item + cases->count; item++) {
        const uint64_t *last = bsearch(&item->problem.last, cases->time, cases->times, sizeof *last, by_time);
        item->problem.time = cases->time;
        item->problem.times = (size_t)(last - cases->time) + 1;
    }
    return MXB_OK;
}

static mxb_status read_deltas(mxb_cases *cases, mxb_node *given, mxb_error *error) {
    static const char *const defaults[] = {"0.1", "0.05", "0.01"};
    mxb_node *list = given;
    if (!given || given->kind != MXB_LIST) {
        MXB_TRY(mxb_node_new(&cases->arena, MXB_LIST, given ? given->place : cases->resolved->place, &list, error));
        for (size_t i = 0; i < (given ? 1 : MXB_COUNT(defaults)); i++) {
            mxb_node *entry = given;
            MXB_TRY(given ? MXB_OK : mxb_node_scalar(&cases->arena, defaults[i], list->place, &entry, error));
            MXB_TRY(mxb_node_append(&cases->arena, list, entry, error));
        }
    }
    if (list->count < 1 || list->count > MXB_MOST_DELTAS) {
        return MXB_BAD_AT(list->place, "delta has %zu entries; give from 1 to %d", list->count, MXB_MOST_DELTAS);
    }
    MXB_NEW(cases->delta, &cases->arena, list->count);
    for (; cases->deltas < list->count; cases->deltas++) {
        double *delta = &cases->delta[cases->deltas];
        mxb_node *entry = list->items[cases->deltas];
        MXB_TRY(mxb_bind_value(&(mxb_param){.kind = MXB_OPEN_FRACTION}, entry, "delta", delta, error));
        for (const double *earlier = cases->delta; earlier <= delta; earlier++) {
            if (earlier < delta ? fabs(*earlier - *delta) < 1e-14 : *delta < 1e-12) {
                return MXB_BAD_AT(entry->place, "delta %s is repeated or below 1e-12; remove it", entry->text);
            }
        }
    }
    return mxb_node_set(&cases->arena, cases->resolved, "delta", list, error);
}

/* Writes the first case's defaults into the study, but not where another case might have other ones. */
static mxb_status adopt_defaults(mxb_cases *cases, const mxb_node *bound, const char *path, mxb_error *error) {
    for (size_t i = 0; i < bound->count; i++) {
        const mxb_node *item = bound->items[i];
        char key[128];
        char type[140];
        mxb_format(key, sizeof key, "%s%s%s", path, path[0] ? "." : "", item->key);
        mxb_format(type, sizeof type, "%s.type", key);
        if (!mxb_is_swept(cases, key) && !mxb_is_swept(cases, type) && !mxb_same(key, "hunt")) {
            MXB_TRY(item->kind == MXB_MAP ? adopt_defaults(cases, item, key, error)
                                          : mxb_node_set(&cases->arena, cases->resolved, key, item, error));
        }
    }
    return MXB_OK;
}

static mxb_status read_exact(mxb_cases *cases, const char *word, mxb_error *error) {
    const bool on = mxb_word_index("true|yes|on", word) >= 0;
    const bool off = mxb_word_index("false|no|off", word) >= 0;
    if (!on && !off && !mxb_same_folded(word, "auto")) {
        return MXB_BAD_AT(mxb_node_place(cases->resolved, "exact"), "exact is '%.60s'; it must be auto, true or false",
                          word);
    }
    cases->exact = on ? MXB_EXACT_ON : off ? MXB_EXACT_OFF : MXB_EXACT_AUTO;
    return MXB_OK;
}

static mxb_status read_settings(mxb_cases *cases, const top_level *top, mxb_error *error) {
    cases->title = top->title ? top->title : "";
    cases->runs = top->runs;
    cases->seed = top->seed;
    cases->confidence = top->confidence;
    cases->keep_runs = top->keep_runs;
    MXB_TRY(read_exact(cases, top->exact, error));
    cases->stop_precision = NAN;
    if (top->confidence < 0.5) {
        return MXB_BAD_AT(mxb_node_place(cases->resolved, "confidence"),
                          "confidence is %g; it must be at least 0.5, as "
                          "in 0.999",
                          top->confidence);
    }
    if (top->stop) {
        MXB_TRY(mxb_bind(&cases->arena, top->stop, "stop", &(mxb_binding){stop_params, cases}, 1, error));
        if (cases->stop_precision < 0.005) {
            return MXB_BAD_AT(top->stop->place,
                              "stop.precision is %g; quantiles are kept to 0.2%%, so it must be at "
                              "least 0.005",
                              cases->stop_precision);
        }
    }
    MXB_TRY(adopt_defaults(cases, cases->item[0].tree, "", error));
    MXB_TRY(mxb_read_tails(cases, top->tails, error));
    MXB_TRY(read_times(cases, mxb_node_get(cases->resolved, "times"), error));
    MXB_TRY(read_deltas(cases, top->delta, error));
    MXB_TRY(mxb_read_claims(cases, top->claims, top->catalogue, error));
    return mxb_choose_recorded_errors(cases, top->errors, error);
}

mxb_status mxb_cases_resolve(const mxb_study *study, const mxb_node *root, bool chain_only, mxb_cases *cases,
                             mxb_error *error) {
    cases->study = study;
    cases->chain_only = chain_only;
    cases->inputs = (mxb_inputs){.arena = &cases->arena,
                                 .folder = study->folder,
                                 .given = &study->given,
                                 .bare = study->chain_file && chain_only};
    cases->variant = root != study->root;
    MXB_TRY(mxb_node_fork(&cases->arena, root, &cases->resolved, error));
    MXB_TRY(mxb_read_sweep(cases, error));
    top_level top = {0};
    mxb_param *model_sections = NULL;
    MXB_TRY(mxb_model_sections(&cases->arena, &model_sections, error));
    for (size_t i = 0; i < cases->count; i++) {
        MXB_TRY(bind_case(cases, i, model_sections, &top, error));
    }
    return chain_only ? MXB_OK : read_settings(cases, &top, error);
}

void mxb_put_case(mxb_text *out, const mxb_cases *cases, size_t index) {
    for (size_t a = 0; a < cases->axes; a++) {
        mxb_putf(out, "%s%s = ", a ? ", " : "", cases->axis[a].key);
        mxb_put_node(out, mxb_axis_value(&cases->axis[a], index));
    }
}

mxb_status mxb_blame_case(const mxb_cases *cases, size_t index, mxb_status status, mxb_error *error) {
    if (status == MXB_BAD_INPUT && cases->count > 1) {
        MXB_TEXT(name);
        const mxb_error found = *error;
        mxb_put_case(&name, cases, index);
        return MXB_BAD("%s (in case %zu: %.200s)", found.message, index, mxb_text_string(&name));
    }
    return status;
}
