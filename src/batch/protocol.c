#include "batch/protocol.h"

#include "batch/message.h"

#include <string.h>

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t length) {
    for (size_t at = 0; at < length; at++) {
        hash = (hash ^ (unsigned char)bytes[at]) * 1099511628211U;
    }
    return hash;
}

/* What must be the same on every rank: nodes may see different files, and different builds, under one name. */
static uint64_t fingerprint(const mxb_plan *plan) {
    const mxb_results *r = plan->results;
    const char versions[] = {MXB_STREAM_VERSION, MXB_BOUNDS_VERSION};
    uint64_t hash = hash_bytes(14695981039346656037U, versions, sizeof versions);
    hash = hash_bytes(hash, plan->given_study, strlen(plan->given_study));
    for (size_t i = 0; i < r->size[MXB_INPUT]; i++) {
        hash = hash_bytes(hash, r->input[i].data, r->input[i].length);
        hash = hash_bytes(hash, r->input_digest[i], strlen(r->input_digest[i]));
    }
    return hash;
}

void mxb_put_forms(mxb_text *message, const mxb_plan *plan) {
    for (size_t c = 0; c < plan->cases.count; c++) {
        mxb_put_unsigned(message, plan->cases.item[c].stored_form);
    }
}

void mxb_get_forms(mxb_reader *message, mxb_plan *plan) {
    for (size_t c = 0; c < plan->cases.count && message->left > 0; c++) {
        plan->cases.item[c].stored_form = (mxb_target_form)mxb_get_unsigned(message);
    }
}

void mxb_put_ready(mxb_text *message, const mxb_plan *plan, int threads) {
    const mxb_results *r = plan->results;
    const char *lists[] = {r->isa, r->blas_core, r->cpu};
    mxb_put_unsigned(message, (uint64_t)threads);
    mxb_put_unsigned(message, fingerprint(plan));
    for (size_t i = 0; i < MXB_COUNT(lists); i++) {
        mxb_put_block(message, lists[i], strlen(lists[i]) + 1);
    }
}

mxb_status mxb_get_ready(mxb_reader *message, int rank, const mxb_plan *plan, int *threads, mxb_error *error) {
    mxb_results *r = plan->results;
    const char **lists[] = {&r->isa, &r->blas_core, &r->cpu};
    *threads = (int)mxb_get_unsigned(message);
    if (mxb_get_unsigned(message) != fingerprint(plan)) {
        return MXB_BAD(
            "rank %d has another study, other input files or another version than rank 0; give all ranks the same",
            rank);
    }
    for (size_t i = 0; i < MXB_COUNT(lists); i++) {
        size_t length = 0;
        MXB_TRY(mxb_extend_list(&r->arena, lists[i], mxb_get_block(message, &length), error));
    }
    return MXB_OK;
}

void mxb_put_start(mxb_text *message, const mxb_plan *plan, const mxb_ranges *held) {
    const mxb_results *r = plan->results;
    mxb_put_doubles(message, r->exact_mean_square, mxb_at_cell(r, r->size[MXB_CASE], 0, 0));
    for (size_t e = 0; mxb_estimators[e]; e++) {
        mxb_put_ranges(message, &held[e]);
    }
}

mxb_status mxb_get_start(mxb_reader *message, mxb_plan *plan, mxb_error *error) {
    mxb_results *r = plan->results;
    mxb_get_doubles(message, r->exact_mean_square, mxb_at_cell(r, r->size[MXB_CASE], 0, 0));
    for (size_t e = 0; mxb_estimators[e]; e++) {
        MXB_RANGES(held);
        MXB_TRY(mxb_get_ranges(message, &held, error));
        MXB_TRY(mxb_estimators[e]->reserve ? mxb_estimators[e]->reserve(plan, &held, error) : MXB_OK);
    }
    return MXB_OK;
}

/* Ranks with the same study have the same estimators and cohorts. */

void mxb_put_work(mxb_text *message, const mxb_pool *pool, mxb_chunk chunk) {
    mxb_put_unsigned(message, mxb_pool_place_of(pool, chunk.task.estimator));
    mxb_put_unsigned(message, chunk.replicates.from);
    mxb_put_unsigned(message, chunk.replicates.to);
    for (size_t i = 0; i < chunk.task.cases.count; i++) {
        mxb_put_unsigned(message, chunk.task.cases.c[i]);
    }
}

mxb_chunk mxb_get_work(mxb_reader *message, const mxb_pool *pool) {
    const mxb_estimator *estimator = pool->estimators[mxb_get_unsigned(message)];
    mxb_range replicates = {mxb_get_unsigned(message)};
    mxb_cohort cases = {0};
    replicates.to = mxb_get_unsigned(message);
    while (message->left > 0 && cases.count < MXB_MOST_TOGETHER) {
        cases.c[cases.count++] = mxb_get_unsigned(message);
    }
    return (mxb_chunk){mxb_task_for(pool->plan, estimator, cases), replicates};
}

mxb_status mxb_put_part(mxb_text *message, mxb_pool *pool, mxb_error *error) {
    const mxb_status status = mxb_pool_collect(pool, error);
    for (size_t e = 0; status == MXB_OK && pool->estimators[e]; e++) {
        for (size_t c = 0; c < pool->plan->cases.count; c++) {
            mxb_ranges *done = pool->estimators[e]->done(pool->results, c);
            if (done->count > 0) {
                mxb_put_unsigned(message, e);
                mxb_put_unsigned(message, c);
                mxb_put_ranges(message, done);
                pool->estimators[e]->send(pool->results, c, message);
                mxb_ranges_release(done);
            }
        }
    }
    mxb_pool_resume(pool);
    return status;
}

mxb_status mxb_get_part(mxb_reader *message, mxb_pool *pool, uint64_t *count, mxb_error *error) {
    for (*count = 0; message->left > 0;) {
        MXB_RANGES(replicates);
        const size_t e = mxb_get_unsigned(message);
        const size_t c = mxb_get_unsigned(message);
        MXB_TRY(mxb_get_ranges(message, &replicates, error));
        if (e >= mxb_count_estimators(pool->estimators) || c >= pool->plan->cases.count || replicates.count == 0) {
            return MXB_FAIL(MXB_SYSTEM, "a message from another rank is damaged");
        }
        MXB_TRY(mxb_pool_receive(pool, pool->estimators[e], c, &replicates, message, error));
        *count += mxb_ranges_size(&replicates);
    }
    return MXB_OK;
}

mxb_status mxb_send_status(mxb_job *job, int rank, mxb_tag tag, mxb_status status, const mxb_error *cause) {
    MXB_TEXT(message);
    mxb_error error;
    mxb_put_unsigned(&message, status);
    mxb_put(&message, status == MXB_OK ? "" : cause->message);
    if (mxb_job_send(job, rank, tag, &message, &error) != MXB_OK) {
        mxb_job_abort(job);
    }
    return status;
}

mxb_status mxb_read_status(const mxb_text *message, int rank, mxb_error *error) {
    mxb_reader reader = mxb_read_bytes(message->data, message->length);
    const mxb_status status = (mxb_status)mxb_get_unsigned(&reader);
    if (rank == 0 || status == MXB_STOPPED) {
        return MXB_FAIL(status, "%s", (const char *)reader.at);
    }
    return MXB_FAIL(status, "on rank %d: %s", rank, (const char *)reader.at);
}
