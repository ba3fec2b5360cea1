/* mxb_results_open: reads a file, and works out the variables that an older one lacks. */
#include "batch/plan.h"

static mxb_status complete(mxb_results *r, mxb_error *error) {
    MXB_STUDY(study);
    MXB_CASES(cases);
    /* A study that today's rules refuse leaves `samples` unknown, and the file still opens. */
    const mxb_status status = mxb_stored_study(r, &study, &cases, error);
    MXB_TRY(status == MXB_BAD_INPUT ? MXB_OK : status);
    if (status == MXB_OK && cases.count == r->size[MXB_CASE]) {
        mxb_describe_samples(&cases, r);
    }
    return mxb_results_qualify(r, error);
}

static mxb_status complete_or_release(mxb_results **results, mxb_error *error) {
    const mxb_status status = (*results)->work.incomplete ? complete(*results, error) : MXB_OK;
    if (status != MXB_OK) {
        mxb_results_release(results);
    }
    return status;
}

mxb_status mxb_results_open(const char *path, mxb_results **results, mxb_error *error) {
    MXB_TRY(mxb_results_read(path, results, error));
    return complete_or_release(results, error);
}

mxb_status mxb_results_parse(const char *bytes, size_t count, mxb_results **results, mxb_error *error) {
    MXB_TEXT(file);
    *results = NULL;
    mxb_put_bytes(&file, bytes, count);
    MXB_TRY(mxb_text_check(&file, error));
    MXB_TRY(mxb_results_decode("<results>", &file, results, error));
    return complete_or_release(results, error);
}
