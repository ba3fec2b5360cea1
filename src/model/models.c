#include "model/models.h"

#include "engine/paths.h"

#include <string.h>

/* One row for each model, which is defined in its own files as mxb_model_NAME. The first is the default. */
#define MODELS(ROW) ROW(finite) ROW(continuous) ROW(quadratic) ROW(td)

#define DECLARE(name) extern const mxb_model mxb_model_##name;
#define ADDRESS(name) &mxb_model_##name,

MODELS(DECLARE)

static const mxb_model *const TABLE[] = {MODELS(ADDRESS)};

enum { MOST_SECTIONS = 4 }; /* of one model */

mxb_status mxb_model_sections(mxb_arena *arena, mxb_param **params, mxb_error *error) {
    MXB_NEW(*params, arena, MOST_SECTIONS * MXB_COUNT(TABLE) + 1);
    for (size_t i = 0, count = 0; i < MXB_COUNT(TABLE); i++) {
        for (const char *const *name = TABLE[i]->sections; *name; name++) {
            (*params)[count++] = (mxb_param){.name = *name, .kind = MXB_ANY, .help = "a section"};
        }
    }
    return MXB_OK;
}

static const mxb_node *section_of(const mxb_node *tree, const char *name) {
    const mxb_node *section = mxb_node_get(tree, name);
    return section && !mxb_node_is_null(section) ? section : NULL;
}

static const mxb_node *first_section(const mxb_model *model, const mxb_node *tree) {
    for (const char *const *name = model->sections; *name; name++) {
        if (section_of(tree, *name)) {
            return section_of(tree, *name);
        }
    }
    return NULL;
}

mxb_status mxb_model_choose(const mxb_node *tree, bool chain_only, const mxb_model **model, mxb_error *error) {
    const mxb_model *chosen = NULL;
    for (size_t i = 0; i < MXB_COUNT(TABLE); i++) {
        const mxb_node *section = first_section(TABLE[i], tree);
        if (section && chosen && chosen->sections != TABLE[i]->sections) {
            const char *const *names = chosen->sections;
            return MXB_BAD_AT(section->place, "%s takes the place of %s%s%s; remove %s", section->key, names[0],
                              names[1] ? " and " : "", names[1] ? names[1] : "", names[1] ? "those" : "that");
        }
        chosen = section && !chosen ? TABLE[i] : chosen;
    }
    chosen = chosen ? chosen : TABLE[0];
    for (const char *const *name = chosen->sections; *name && !chain_only; name++) {
        if (!section_of(tree, *name)) {
            return MXB_BAD_AT(tree->place,
                              "the section '%s' is missing; `mixbound init` writes a study that has them all", *name);
        }
    }
    *model = !chain_only || (chosen->count_rows && section_of(tree, chosen->sections[0])) ? chosen : NULL;
    return MXB_OK;
}

const mxb_model *mxb_model_for_chain(const mxb_model *model, const mxb_chain *chain) {
    for (size_t i = 0; i < MXB_COUNT(TABLE); i++) {
        if (TABLE[i]->sections == model->sections && TABLE[i]->fits && TABLE[i]->fits(chain)) {
            return TABLE[i];
        }
    }
    return model;
}

bool mxb_model_key_part(const char *key, unsigned *part) {
    for (size_t i = 0; i < MXB_COUNT(TABLE); i++) {
        for (const mxb_key_part *row = TABLE[i]->parts; row->key; row++) {
            if (mxb_key_within(key, row->key)) {
                *part = row->part;
                return true;
            }
        }
    }
    return false;
}

/* ---- Engines ---- */

static bool is_automatic(const char *name) {
    return !name || mxb_same(name, "auto");
}

/* Of any model. */
static mxb_status engine_named(const char *name, const mxb_engine **found, mxb_error *error) {
    MXB_TEXT(names);
    for (size_t i = 0; i < MXB_COUNT(TABLE); i++) {
        for (const mxb_engine *const *engine = TABLE[i]->engines; *engine; engine++) {
            if (mxb_same((*engine)->name, name)) {
                *found = *engine;
                return MXB_OK;
            }
            const bool unlisted =
                mxb_same((*engine)->name, MXB_PLAIN_ENGINE) || strstr(mxb_text_string(&names), (*engine)->name);
            mxb_putf(&names, "%s%s", unlisted ? "" : (*engine)->name, unlisted ? "" : ", ");
        }
    }
    MXB_TRY(mxb_text_check(&names, error));
    return MXB_BAD("unknown engine '%.60s'; choose %sor auto", name, names.data);
}

mxb_status mxb_engine_needs_of(const char *name, mxb_engine_needs *needs, mxb_error *error) {
    const mxb_engine *engine = NULL;
    MXB_TRY(is_automatic(name) ? MXB_OK : engine_named(name, &engine, error));
    *needs = engine ? engine->needs : (mxb_preparation){0};
    return MXB_OK;
}

static const char *why_unfit(const mxb_engine *engine, const mxb_problem *problem) {
    if (problem->linear != (engine->step != NULL)) {
        return problem->linear ? "it is for other rules than the linear one" : "it runs only the linear rule";
    }
    if (engine->step_whole && (problem->rule->step || problem->learner.batch > 1 || problem->learner.momentum > 0)) {
        return "it takes no batches, no momentum and no added rule";
    }
    return engine->why_not ? engine->why_not(problem) : NULL;
}

unsigned mxb_fit_engines(const mxb_problem *problem) {
    unsigned fit = 0;
    for (size_t i = 0; problem->model->engines[i]; i++) {
        fit |= why_unfit(problem->model->engines[i], problem) ? 0 : 1U << i;
    }
    return fit;
}

/* The default is the engine that the model of cost finds cheapest. That model has fixed constants, and no timing. */
mxb_status mxb_engine_find(const char *name, const mxb_problem *problem, mxb_setting setting, const mxb_engine **engine,
                           mxb_error *error) {
    const char *why_not = NULL;
    double least = INFINITY;
    *engine = NULL;
    for (const mxb_engine *const *own = problem->model->engines; *own; own++) {
        if (!is_automatic(name) && !mxb_same((*own)->name, name)) {
            continue;
        }
        why_not = why_unfit(*own, problem);
        const double seconds = why_not ? INFINITY : mxb_engine_seconds_a_run(*own, problem, setting);
        *engine = seconds < least ? *own : *engine;
        least = fmin(least, seconds);
    }
    if (*engine) {
        return MXB_OK;
    }
    const mxb_engine *foreign = NULL;
    MXB_TRY(why_not ? MXB_OK : engine_named(name, &foreign, error));
    return MXB_BAD("the engine '%s' cannot run this problem: %s%s; leave --engine out", name ? name : "auto",
                   foreign ? "it runs only " : "", foreign ? foreign->runs : why_not);
}
