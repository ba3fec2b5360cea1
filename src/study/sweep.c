#include "study/sweep.h"

#include <string.h>

/* The axis whose values are named sets of keys. */
static const char VARIANT[] = "variant";

static unsigned part_of(const char *key) {
    static const mxb_key_part parts[] = {
        {"chain.t_mix", 0},
        {"chain.start", MXB_PART_START},
        {"chain.lazy", MXB_PART_VARIANT},
        {"chain.thin", MXB_PART_VARIANT},
        {"chain.mixing", MXB_PART_VARIANT},
        {"chain.independent", MXB_PART_VARIANT},
        {"chain.flip", MXB_PART_MOVES},
        {"chain.stay", MXB_PART_MOVES},
        {"chain.forward", MXB_PART_MOVES},
        {"chain.walk", MXB_PART_MOVES},
        {"chain.matrix", MXB_PART_MOVES},
        {"chain", MXB_PART_STATES},
        {"learner", 0},
        {"steps", 0},
        {"budget", 0},
    };
    for (size_t i = 0; i < MXB_COUNT(parts); i++) {
        if (mxb_key_within(key, parts[i].key)) {
            return parts[i].part;
        }
    }
    unsigned part = 0;
    return mxb_model_key_part(key, &part) ? part : ~0U;
}

static mxb_status check_key(const mxb_node *node, unsigned *parts, mxb_error *error) {
    if (part_of(node->key) == ~0U || strlen(node->key) > 60) {
        return MXB_BAD_AT(node->place,
                          "'%.60s' cannot be swept; sweep steps, budget, variant, or a key of chain, data, kernel, "
                          "learner, quadratic or td, written as learner.lambda",
                          node->key);
    }
    *parts |= part_of(node->key);
    return MXB_OK;
}

static mxb_status check_variant(const mxb_node *sweep, const mxb_node *variants, size_t index, unsigned *parts,
                                mxb_error *error) {
    const mxb_node *variant = variants->items[index];
    const mxb_node *name = mxb_node_get(variant, "name");
    if (!name || name->kind != MXB_SCALAR || mxb_node_is_null(name)) {
        return MXB_BAD_AT(variant->place, "each variant needs a name, and the keys that it sets, as in "
                                          "'- {name: batches, learner.batch: 8}'");
    }
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (mxb_same(mxb_node_get(variants->items[earlier], "name")->text, name->text)) {
            return MXB_BAD_AT(name->place, "there is already a variant named '%.60s'; rename this one", name->text);
        }
    }
    for (size_t i = 0; i < variant->count; i++) {
        const mxb_node *item = variant->items[i];
        MXB_TRY(item == name ? MXB_OK : check_key(item, parts, error));
        for (size_t other = 0; other < sweep->count; other++) {
            const char *swept = sweep->items[other]->key;
            if (mxb_key_within(item->key, swept) || mxb_key_within(swept, item->key)) {
                return MXB_BAD_AT(item->place, "the variant '%.60s' sets %.60s, and the sweep sets %.60s too; keep one",
                                  name->text, item->key, swept);
            }
        }
        if (item->kind == MXB_MAP && !strchr(item->key, '.')) {
            return MXB_BAD_AT(item->place,
                              "the variant '%.60s' would replace all of %s; write each key out, as in "
                              "'learner.batch: 8'",
                              name->text, item->key);
        }
    }
    return MXB_OK;
}

static mxb_status check_axis(const mxb_node *sweep, size_t index, unsigned *parts, mxb_error *error) {
    const mxb_node *values = sweep->items[index];
    const char *key = values->key;
    const bool variants = mxb_same(key, VARIANT);
    MXB_TRY(variants ? MXB_OK : check_key(values, parts, error));
    if (values->kind != MXB_LIST || values->count == 0) {
        return MXB_BAD_AT(values->place, "the sweep of %s needs a list of values, as in '%s'", key,
                          variants ? "variant: [{name: plain}, {name: batches, learner.batch: 8}]"
                                   : "learner.lambda: [0.1, 1]");
    }
    for (size_t i = 0; variants && i < MXB_MIN(values->count, MXB_MOST_CASES); i++) {
        MXB_TRY(check_variant(sweep, values, i, parts, error));
    }
    for (size_t later = index + 1; later < sweep->count; later++) {
        if (mxb_key_within(key, sweep->items[later]->key)) {
            return MXB_BAD_AT(values->place, "the sweep of %.60s would undo that of %s; list it first",
                              sweep->items[later]->key, key);
        }
    }
    return MXB_OK;
}

mxb_status mxb_read_sweep(mxb_cases *cases, mxb_error *error) {
    const mxb_node *sweep = mxb_node_get(cases->resolved, "sweep");
    size_t count = 1;
    if (sweep && sweep->kind != MXB_MAP && !mxb_node_is_null(sweep)) {
        return MXB_BAD_AT(sweep->place, "sweep must map keys to lists, as in 'learner.lambda: [0.1, 1]'");
    }
    if (!sweep || sweep->count == 0) {
        mxb_node_remove(cases->resolved, "sweep");
    }
    cases->axes = sweep ? sweep->count : 0;
    MXB_NEW(cases->axis, &cases->arena, cases->axes);
    for (size_t i = cases->axes; sweep && i-- > 0;) {
        const mxb_node *values = sweep->items[i];
        cases->axis[i] = (mxb_axis){values->key, values, count};
        MXB_TRY(check_axis(sweep, i, &cases->axis[i].part, error));
        count *= values->count;
        if (count > MXB_MOST_CASES) {
            return MXB_BAD_AT(sweep->place, "the sweep makes more than the limit of %d cases; split the study",
                              MXB_MOST_CASES);
        }
        if (!mxb_same(values->key, VARIANT)) {
            mxb_node_remove_at(cases->resolved, values->key);
        }
    }
    MXB_NEW(cases->item, &cases->arena, count);
    cases->count = count;
    return MXB_OK;
}

/* In a variant, a null takes the study's own key away. */
static mxb_status set_variant(mxb_case *item, const mxb_node *variant, mxb_error *error) {
    for (size_t i = 0; i < variant->count; i++) {
        const mxb_node *value = variant->items[i];
        if (mxb_node_is_null(value)) {
            mxb_node_remove_at(item->tree, value->key);
        } else if (!mxb_same(value->key, "name")) {
            MXB_TRY(mxb_node_set(&item->arena, item->tree, value->key, value, error));
        }
    }
    return MXB_OK;
}

mxb_status mxb_set_swept_keys(mxb_cases *cases, size_t index, mxb_error *error) {
    mxb_case *item = &cases->item[index];
    for (const mxb_axis *axis = cases->axis; axis < cases->axis + cases->axes; axis++) {
        const mxb_node *value = axis->values->items[index / axis->step % axis->values->count];
        if (mxb_same(axis->key, VARIANT)) {
            MXB_TRY(set_variant(item, value, error));
        } else if (!mxb_node_is_null(value)) {
            MXB_TRY(mxb_node_set(&item->arena, item->tree, axis->key, value, error));
        }
    }
    return MXB_OK;
}

bool mxb_is_swept(const mxb_cases *cases, const char *key) {
    bool swept = false;
    for (const mxb_axis *axis = cases->axis; axis < cases->axis + cases->axes; axis++) {
        swept |= mxb_same(axis->key, key);
        for (size_t i = 0; mxb_same(axis->key, VARIANT) && i < axis->values->count; i++) {
            swept |= mxb_node_get(axis->values->items[i], key) != NULL;
        }
    }
    return swept;
}

const mxb_node *mxb_axis_value(const mxb_axis *axis, size_t index) {
    const mxb_node *value = axis->values->items[index / axis->step % axis->values->count];
    return mxb_same(axis->key, VARIANT) ? mxb_node_get(value, "name") : value;
}
