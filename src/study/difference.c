/* What makes one study another. The numbers of runs and of populations, the title and the hunt do not. */
#include "study/cases.h"

#include <string.h>

static void put_value(mxb_text *out, const mxb_node *node) {
    MXB_TEXT(value);
    if (node) {
        mxb_put_node(&value, node);
    }
    out->failed |= value.failed;
    mxb_putf(out, "%.100s%s", node ? mxb_text_string(&value) : "absent", value.length > 100 ? "..." : "");
}

static bool put_tree_difference(mxb_text *out, const char *path, const mxb_node *was, const mxb_node *now) {
    if (mxb_node_equal(was, now) || mxb_word_index("runs|tails.populations|title|hunt", path) >= 0) {
        return false;
    }
    if (!was || !now || was->kind != MXB_MAP || now->kind != MXB_MAP) {
        mxb_putf(out, "%s is ", path);
        put_value(out, was);
        mxb_put(out, " there and ");
        put_value(out, now);
        mxb_put(out, " here");
        return true;
    }
    for (size_t i = 0; i < was->count + now->count; i++) {
        const char *key = (i < now->count ? now->items[i] : was->items[i - now->count])->key;
        char inner[200];
        mxb_format(inner, sizeof inner, "%s%s%s", path, path[0] ? "." : "", key);
        if (put_tree_difference(out, inner, mxb_node_get(was, key), mxb_node_get(now, key))) {
            return true;
        }
    }
    return false;
}

static bool put_input_difference(mxb_text *out, const mxb_input *was, const mxb_input *now) {
    if (was->digest || now->digest) {
        const bool differs = !mxb_same(mxb_input_digest(was).text, mxb_input_digest(now).text);
        if (differs) {
            mxb_putf(out, "the input '%.200s' has changed", now->name);
        }
        return differs;
    }
    size_t at = 0;
    size_t line = 1;
    for (; at < was->length && at < now->length && was->bytes[at] == now->bytes[at]; at++) {
        line += now->bytes[at] == '\n';
    }
    if (at < was->length || at < now->length) {
        mxb_putf(out, "the input '%.200s' has changed, first on line %zu", now->name, line);
        return true;
    }
    return false;
}

void mxb_put_difference(mxb_text *out, const mxb_cases *was, const mxb_cases *now) {
    if (put_tree_difference(out, "", was->resolved, now->resolved)) {
        return;
    }
    for (size_t a = 0; a < now->axes; a++) {
        if (!mxb_same(was->axis[a].key, now->axis[a].key)) {
            mxb_put(out, "the keys of the sweep are in another order");
            return;
        }
    }
    for (size_t i = 0; i < was->inputs.count; i++) {
        for (size_t j = 0; j < now->inputs.count; j++) {
            if (mxb_same(was->inputs.input[i].name, now->inputs.input[j].name) &&
                put_input_difference(out, &was->inputs.input[i], &now->inputs.input[j])) {
                return;
            }
        }
    }
}
