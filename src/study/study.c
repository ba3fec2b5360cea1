#include "study/study.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/limits.h"
#include "study/yaml.h"
#include "table/grid.h"

#include <math.h>
#include <string.h>

static mxb_status parse_into(mxb_arena *arena, const char *origin, const char *bytes, size_t length, mxb_study **study,
                             mxb_error *error) {
    MXB_ARRAY(mxb_study, made, arena, 1);
    MXB_TRY(mxb_keep(origin, arena, &origin, error));
    MXB_TRY(mxb_yaml_parse(arena, origin, true, bytes, length, &made->root, error));
    if (mxb_node_is_null(made->root)) {
        made->root->kind = MXB_MAP;
    }
    if (made->root->kind != MXB_MAP) {
        return MXB_BAD_AT(made->root->place, "this is not a study, which is a map of keys such as 'runs: 1000'; "
                                             "`mixbound init` writes one to start from");
    }
    made->changes = "";
    mxb_arena_adopt(&made->arena, arena);
    *study = made;
    return MXB_OK;
}

mxb_status mxb_study_from_text(const char *origin, const char *bytes, size_t length, mxb_study **study,
                               mxb_error *error) {
    MXB_SCRATCH(arena);
    *study = NULL;
    return parse_into(&arena, origin, bytes, length, study, error);
}

void mxb_study_free(mxb_study *study) {
    if (study) {
        mxb_arena arena = study->arena; /* which holds the study itself */
        mxb_arena_release(&arena);
    }
}

void mxb_study_release(mxb_study **study) {
    mxb_study_free(*study);
}

mxb_status mxb_study_parse(const char *yaml, mxb_study **study, mxb_error *error) {
    MXB_TRY(mxb_study_from_text("study", yaml, strlen(yaml), study, error));
    (*study)->folder = "";
    return MXB_OK;
}

static mxb_status locate(mxb_study *study, const char *path, mxb_error *error) {
    study->folder = mxb_arena_copy(&study->arena, path, (size_t)(mxb_base_name(path) - path));
    return study->folder ? mxb_keep(path, &study->arena, &study->path, error) : MXB_NO_MEMORY();
}

static mxb_status keep_if_ok(mxb_status status, mxb_study **study) {
    if (status != MXB_OK) {
        mxb_study_free(*study);
        *study = NULL;
    }
    return status;
}

mxb_status mxb_study_load(const char *path, mxb_study **study, mxb_error *error) {
    MXB_TEXT(bytes);
    *study = NULL;
    MXB_TRY(mxb_read_file(path, (mxb_place){0}, MXB_MOST_STUDY_BYTES, NULL, &bytes, error));
    MXB_TRY(mxb_study_from_text(path, bytes.data, bytes.length, study, error));
    return keep_if_ok(locate(*study, path, error), study);
}

static mxb_status name_chain_file(mxb_study *study, const char *path, mxb_error *error) {
    mxb_node *name = NULL;
    study->folder = "";
    study->chain_file = true;
    study->root->place.line = 0;
    MXB_TRY(mxb_node_scalar(&study->arena, path, study->root->place, &name, error));
    name->quoted = true;
    return mxb_node_set(&study->arena, study->root, "chain.file", name, error);
}

mxb_status mxb_study_from_chain_file(const char *path, mxb_study **study, mxb_error *error) {
    if (mxb_has_extension(path, ".yaml") || mxb_has_extension(path, ".yml") || mxb_has_extension(path, ".json")) {
        return mxb_study_load(path, study, error);
    }
    MXB_TRY(mxb_study_from_text(path, "", 0, study, error));
    return keep_if_ok(name_chain_file(*study, path, error), study);
}

static void remove_everywhere(mxb_node *root, const char *key) {
    mxb_node *sweep = mxb_node_get(root, "sweep");
    mxb_node_remove_at(root, key);
    for (size_t i = sweep && sweep->kind == MXB_MAP ? sweep->count : 0; i-- > 0;) {
        if (mxb_key_within(sweep->items[i]->key, key)) {
            mxb_node_remove(sweep, sweep->items[i]->key);
        }
    }
}

mxb_status mxb_tree_set(mxb_arena *arena, mxb_node *root, const char *key, const mxb_node *value, mxb_error *error) {
    mxb_node *sweep = mxb_node_get(root, "sweep");
    for (size_t i = 0; sweep && sweep->kind == MXB_MAP && i < sweep->count; i++) {
        const char *swept = sweep->items[i]->key;
        if (mxb_key_within(key, swept) && !mxb_same(key, swept)) {
            return MXB_BAD_AT(value->place,
                              "'%.60s' is swept as a whole, which would undo setting '%.60s'; set all of it", swept,
                              key);
        }
    }
    remove_everywhere(root, key);
    if (mxb_node_is_null(value)) {
        mxb_node_remove(sweep, mxb_starts_with(key, "sweep.") ? key + strlen("sweep.") : "");
        return MXB_OK;
    }
    if (mxb_same(key, "learner.step") || mxb_same(key, "learner.theta")) { /* each replaces the other */
        remove_everywhere(root, mxb_same(key, "learner.step") ? "learner.theta" : "learner.step");
    }
    return mxb_node_set(arena, root, key, value, error);
}

mxb_status mxb_study_set(mxb_study *study, const char *key, const char *value, mxb_error *error) {
    const mxb_place place = {MXB_SET_ORIGIN, 0};
    size_t dots = 0;
    for (const char *at = key; *at; at++) {
        dots += *at == '.';
    }
    if (!key[0] || !value[0] || dots >= MXB_MOST_NESTING) {
        return MXB_BAD_AT(place, "'%.60s=%.60s' must have the form KEY=VALUE, such as learner.lambda=0.1", key, value);
    }
    mxb_node *node = NULL;
    if (mxb_same(key, "title") && value[0] != '"') { /* any text, colons and all */
        MXB_TRY(mxb_node_scalar(&study->arena, value, place, &node, error));
        node->quoted = true;
    } else {
        MXB_TRY(mxb_yaml_parse(&study->arena, MXB_SET_ORIGIN, false, value, strlen(value), &node, error));
    }
    MXB_TEXT(flag);
    MXB_TEXT(changes);
    mxb_putf(&flag, "%s=%s", key, value);
    MXB_TRY(mxb_text_check(&flag, error));
    mxb_putf(&changes, "%s --set ", study->changes);
    mxb_put_shell(&changes, flag.data);
    MXB_TRY(mxb_text_keep(&changes, &study->arena, &study->changes, error));
    return mxb_tree_set(&study->arena, study->root, key, node, error);
}

void mxb_study_use_chain(mxb_study *study, const mxb_custom_chain *chain) {
    study->custom_chain = *chain;
    study->has_custom_chain = true;
}

void mxb_study_use_kernel(mxb_study *study, const mxb_custom_kernel *kernel) {
    study->custom_kernel = *kernel;
    study->has_custom_kernel = true;
}
