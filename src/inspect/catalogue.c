/* mxb_catalogue: lists the published bounds, or prints one. */
#include "study/catalogue.h"

#include "base/json.h"
#include "base/layout.h"
#include "base/options.h"
#include "study/yaml.h"

#include <string.h>

static void put_row(mxb_text_table *table, const mxb_claim *claim) {
    mxb_cell_text(table, claim->name);
    mxb_cellf(table, "%s%s%s", mxb_error_name((size_t)claim->error), claim->power > 0 ? "^" : "",
              claim->power > 0 ? mxb_exact(claim->power).text : "");
    mxb_cell_text(table, mxb_mode_name((size_t)claim->statistic));
    mxb_cell_text(table, claim->source ? claim->source : "");
    mxb_end_row(table);
}

static void put_record(mxb_text *out, const mxb_claim *claim) {
    MXB_JSON(json);
    MXB_JSON(where);
    mxb_json_set_text(&json, "name", claim->name);
    mxb_json_set_text(&json, "error", mxb_error_name((size_t)claim->error));
    mxb_json_set_number(&json, "power", mxb_claim_power(claim));
    mxb_json_set_text(&json, "holds", mxb_mode_name((size_t)claim->statistic));
    for (size_t i = 0; i < claim->definitions; i++) {
        mxb_json_set_text(&where, claim->where[i].name, claim->where[i].text);
    }
    mxb_json_set_object(&json, "where", &where);
    for (size_t i = 0; i < claim->requirements; i++) {
        mxb_json_append_text(&json, "requires", claim->requirement[i].text);
    }
    mxb_json_set_text(&json, "bound", claim->bound);
    mxb_json_set_text(&json, "source", claim->source ? claim->source : "");
    mxb_json_set_text(&json, "version", claim->version ? claim->version : "");
    mxb_json_set_text(&json, "read_from", claim->read_from ? claim->read_from : "");
    mxb_put_json(out, &json, MXB_ONE_LINE);
}

static mxb_status put_list(mxb_text *out, const char *name, bool as_json, mxb_error *error) {
    MXB_TEXT_TABLE(table);
    mxb_header_row(&table, "name|error|holds|source");
    const char *before = "[\n  ";
    for (size_t index = 0; index < mxb_catalogue_size; index++) {
        MXB_SCRATCH(scratch);
        mxb_claim claim = {0};
        if (name && !mxb_entry_matches(index, name)) {
            continue;
        }
        MXB_TRY(mxb_entry_read(&scratch, index, &claim, &(mxb_node *){NULL}, error));
        if (as_json) {
            mxb_put(out, before);
            put_record(out, &claim);
            before = ",\n  ";
        } else {
            put_row(&table, &claim);
        }
    }
    if (as_json) {
        mxb_put(out, "\n]\n");
    } else {
        mxb_put_aligned(out, &table, "");
    }
    return MXB_OK;
}

static mxb_status put_study(mxb_text *out, size_t index, mxb_error *error) {
    MXB_SCRATCH(scratch);
    mxb_claim claim = {0};
    mxb_node *tree = NULL;
    MXB_TRY(mxb_entry_read(&scratch, index, &claim, &tree, error));
    mxb_node *study = mxb_node_get(tree, "study");
    if (!study) {
        return MXB_BAD("the entry %s has no study", claim.name);
    }
    MXB_TRY(mxb_node_set_text(&scratch, study, "catalogue", claim.name, error));
    mxb_put_document(out, study);
    return MXB_OK;
}

mxb_status mxb_catalogue(const char *name, const mxb_options *options, mxb_write_fn write, void *user,
                         mxb_error *error) {
    MXB_TEXT(out);
    options = mxb_options_or_defaults(options);
    const size_t index = mxb_find_entry(name);
    MXB_TRY(name ? mxb_require_entries(name, (mxb_place){0}, error) : MXB_OK);
    if (options->format == MXB_AS_CSV || options->format > MXB_AS_JSON ||
        (options->study && options->format != MXB_AS_TEXT)) {
        return MXB_BAD("the catalogue is written as text or as json, and a study only as text");
    }
    if (options->study && index == mxb_catalogue_size) {
        return MXB_BAD("--study needs the whole name of one entry, such as %s", mxb_catalogue_entries[0].name);
    }
    if (options->study) {
        MXB_TRY(put_study(&out, index, error));
    } else if (index < mxb_catalogue_size && options->format == MXB_AS_TEXT) {
        mxb_put(&out, mxb_catalogue_entries[index].text);
    } else {
        MXB_TRY(put_list(&out, name, options->format == MXB_AS_JSON, error));
    }
    return mxb_text_flush(&out, write, user, error);
}
