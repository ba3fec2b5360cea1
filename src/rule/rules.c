#include "rule/rules.h"

/* One row for each rule, which is defined in its own file as mxb_rule_NAME. The first is the default, and `general`
 * takes its place for the variants. */
#define RULES(ROW) ROW(linear) ROW(general)

#define DECLARE(name) extern const mxb_rule mxb_rule_##name;
#define ADDRESS(name) &mxb_rule_##name,

RULES(DECLARE)

static const mxb_rule *const TABLE[] = {RULES(ADDRESS)};

enum { LINEAR };

/* The first of the rule's keys that the section gives, or NULL. */
static const mxb_node *given_key(const mxb_rule *rule, const mxb_node *section) {
    for (const mxb_param *param = rule->params; param && param->name; param++) {
        const mxb_node *value = mxb_node_get(section, param->name);
        if (value && !mxb_node_is_null(value)) {
            return value;
        }
    }
    return NULL;
}

static const char *why_other_algorithm(const mxb_problem *problem) {
    if (problem->model->general || problem->rule->step) {
        return "the update rule is not the paper's";
    }
    const mxb_learner_settings *learner = &problem->learner;
    return learner->loss != MXB_SQUARE_LOSS ? "the paper's loss is the square, and not the logistic one"
           : learner->project               ? "the paper's iteration has no projection"
           : learner->lambda_changes        ? "the paper's lambda does not change"
           : learner->momentum > 0          ? "the paper's iteration has no momentum"
           : learner->batch > 1             ? "the paper's iteration has no batches"
           : learner->replay.buffer > 1     ? "the paper's iteration has no replay"
                                            : NULL;
}

static void adopt(mxb_problem *problem, size_t chosen) {
    const bool general = mxb_variant_key(&problem->learner) || problem->model->general;
    problem->rule = chosen == LINEAR && general ? &mxb_rule_general : TABLE[chosen];
    problem->linear = problem->rule->linear;
    problem->added_rule = chosen != LINEAR;
    problem->splits = chosen == LINEAR && mxb_learner_splits(&problem->learner);
    problem->has_floors = problem->rule->contracts;
    problem->why_other_algorithm = why_other_algorithm(problem);
}

mxb_status mxb_rule_bind(mxb_arena *arena, mxb_node *section, mxb_problem *problem, mxb_error *error) {
    enum { COMMON = 2 };
    const mxb_node *chosen_by = NULL;
    size_t chosen = LINEAR;
    /* The keys of the rules that are not chosen are admitted, as nulls. */
    mxb_binding bindings[COMMON + MXB_COUNT(TABLE)] = {{mxb_learner_params, &problem->learner},
                                                       {mxb_variant_params, &problem->learner}};
    for (size_t i = 0; i < MXB_COUNT(TABLE); i++) {
        const mxb_node *key = given_key(TABLE[i], section);
        if (key && chosen_by) {
            return MXB_BAD_AT(key->place, "learner.%s cannot be combined with learner.%s; remove one of them", key->key,
                              chosen_by->key);
        }
        chosen = key ? i : chosen;
        chosen_by = key ? key : chosen_by;
        bindings[COMMON + i] = (mxb_binding){TABLE[i]->params, NULL};
    }
    MXB_ARRAY(char, settings, arena, TABLE[chosen]->settings_size);
    problem->rule_settings = bindings[COMMON + chosen].target = settings;
    MXB_TRY(mxb_bind(arena, section, "learner", bindings, MXB_COUNT(bindings), error));
    MXB_TRY(mxb_learner_check(arena, section, problem->model->regularised, &problem->learner, error));
    const char *variant = mxb_variant_key(&problem->learner);
    if (chosen_by && variant) {
        return MXB_BAD_AT(chosen_by->place, "learner.%s cannot be combined with this learner.%s; remove one of them",
                          chosen_by->key, variant);
    }
    adopt(problem, chosen);
    return MXB_OK;
}

mxb_status mxb_rule_check(mxb_problem *problem, mxb_error *error) {
    const mxb_learner_settings *learner = &problem->learner;
    if (!problem->why_no_moments && (problem->rule->step || mxb_variant_key(learner) || learner->replay.buffer > 1)) {
        problem->why_no_moments = "exact moments are for the linear rule, with no batch, momentum or replay";
    }
    if (!problem->why_no_moments && mxb_walk_takes_variants(problem->chain)) {
        problem->why_no_moments = "exact moments take no thinning or independence on a large chain";
    }
    if (!problem->why_no_moments && isinf(mxb_noise_variance(&problem->samples.noise, 0))) {
        problem->why_no_moments = "the noise has no finite variance";
    }
    if (learner->loss == MXB_LOGISTIC_LOSS && !problem->model->classifies) {
        return MXB_BAD_AT(
            mxb_node_place(learner->section, "loss"),
            "learner.loss: logistic is built only for `data` and a `kernel` on a finite chain; remove it");
    }
    if (!problem->rule->needs_no_labels && !problem->samples.labelled) {
        const mxb_node *key = given_key(problem->rule, problem->learner.section);
        return MXB_BAD_AT(
            key->place, "learner.%s needs samples with labels, as `data` and `kernel` give them; remove it", key->key);
    }
    return MXB_OK;
}
