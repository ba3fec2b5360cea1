/* The only file that knows MPI. */
#include "batch/job.h"

#include "base/machine.h"

#include <limits.h>
#include <stdlib.h>

/* The number of ranks that a launcher says it started; 0 if none did. A lone task of srun is no MPI job. */
static long launched_ranks(void) {
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < MXB_COUNT(sizes); i++) {
        const char *size = getenv(sizes[i]);
        if (size && strtol(size, NULL, 10) > 1) {
            return strtol(size, NULL, 10);
        }
    }
    return 0;
}

#ifdef MXB_HAVE_MPI
#include <mpi.h>

typedef struct {
    MPI_Request request;
    mxb_text bytes;
} parcel;

struct mxb_job {
    MPI_Comm ranks;
    int rank, size;
    bool started_mpi;
    mxb_text parcels; /* that are on their way */
};

mxb_status mxb_join_job(mxb_options *options, int *rank, mxb_error *error) {
    *rank = mxb_job_rank(options->job);
    if (options->job || !launched_ranks() ||
        (options->shard && !getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK"))) {
        return MXB_OK; /* srun may also start tasks that each do a shard of their own */
    }
    if (!getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK") && !getenv("PMI_RANK")) {
        return MXB_BAD("srun started %ld tasks without MPI, and they would race for one file; pass --mpi=pmix to srun, "
                       "or give each task its own --shard and output",
                       launched_ranks());
    }
    MXB_ARRAY(mxb_job, job, &options->arena, 1);
    int running = 0;
    int level = 0;
    MPI_Initialized(&running);
    if (!running && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level) != MPI_SUCCESS) {
        return MXB_FAIL(MXB_SYSTEM, "MPI could not start");
    }
    job->started_mpi = !running;
    MPI_Comm_dup(MPI_COMM_WORLD, &job->ranks);
    MPI_Comm_rank(job->ranks, &job->rank);
    MPI_Comm_size(job->ranks, &job->size);
    options->job = job;
    *rank = job->rank;
    return MXB_OK;
}

void mxb_leave_job(mxb_options *options) {
    mxb_job *job = options ? options->job : NULL;
    if (job) {
        mxb_job_drain(job);
        mxb_text_release(&job->parcels);
        /* No rank may exit while rank 0 is saving: a launcher answers that by killing the rest. */
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibarrier(job->ranks, &request);
        for (int met = 0; !met; mxb_sleep(1e-3)) {
            MPI_Test(&request, &met, MPI_STATUS_IGNORE);
        }
        MPI_Comm_free(&job->ranks);
        if (job->started_mpi) {
            MPI_Finalize();
        }
        options->job = NULL;
    }
}

int mxb_job_rank(const mxb_job *job) {
    return job ? job->rank : 0;
}

int mxb_job_size(const mxb_job *job) {
    return job ? job->size : 1;
}

static void free_delivered(mxb_job *job) {
    parcel *parcels = (parcel *)(void *)job->parcels.data;
    size_t kept = 0;
    for (size_t i = 0; i < job->parcels.length / sizeof *parcels; i++) {
        int delivered = 0;
        MPI_Test(&parcels[i].request, &delivered, MPI_STATUS_IGNORE);
        if (delivered) {
            mxb_text_release(&parcels[i].bytes);
        } else {
            parcels[kept++] = parcels[i];
        }
    }
    job->parcels.length = kept * sizeof *parcels;
}

mxb_status mxb_job_send(mxb_job *job, int rank, mxb_tag tag, mxb_text *message, mxb_error *error) {
    if (message->failed || message->length > INT_MAX || !mxb_text_reserve(&job->parcels, sizeof(parcel))) {
        return MXB_NO_MEMORY();
    }
    parcel *sent = (parcel *)(void *)(job->parcels.data + job->parcels.length);
    job->parcels.length += sizeof *sent;
    sent->bytes = *message;
    *message = (mxb_text){0};
    MPI_Isend(sent->bytes.data, (int)sent->bytes.length, MPI_BYTE, rank, (int)tag, job->ranks, &sent->request);
    return MXB_OK; /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): free_delivered completes it */
}

mxb_status mxb_job_receive(mxb_job *job, int *rank, mxb_tag *tag, mxb_text *message, mxb_error *error) {
    MPI_Status status;
    int found = 0;
    int length = 0;
    free_delivered(job);
    for (int tries = 0; tries < 2 && !found; tries++) { /* the first probe may only make progress */
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, job->ranks, &found, &status);
    }
    *rank = found ? status.MPI_SOURCE : -1;
    if (!found) {
        return MXB_OK;
    }
    MPI_Get_count(&status, MPI_BYTE, &length);
    mxb_text_clear(message);
    if (!mxb_text_reserve(message, (size_t)length)) {
        return MXB_NO_MEMORY();
    }
    MPI_Recv(message->data, length, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, job->ranks, MPI_STATUS_IGNORE);
    message->length = (size_t)length;
    message->data[length] = '\0';
    *tag = (mxb_tag)status.MPI_TAG;
    return MXB_OK;
}

void mxb_job_drain(mxb_job *job) {
    for (free_delivered(job); job->parcels.length > 0; free_delivered(job)) {
        mxb_sleep(1e-4);
    }
}

void mxb_job_abort(mxb_job *job) {
    MPI_Abort(job->ranks, MXB_SYSTEM);
}

#else

mxb_status mxb_join_job(mxb_options *options, int *rank, mxb_error *error) {
    *rank = 0;
    if (launched_ranks() && !options->shard) {
        return MXB_BAD("this mixbound was built without MPI, and a launcher started %ld copies of it, which would race "
                       "for one file; build it with MPI, or give each its own --shard and output",
                       launched_ranks());
    }
    return MXB_OK;
}

void mxb_leave_job(mxb_options *options) {
    (void)options;
}

int mxb_job_rank(const mxb_job *job) {
    (void)job;
    return 0;
}

int mxb_job_size(const mxb_job *job) {
    (void)job;
    return 1;
}

/* With one rank no message is ever passed. */

mxb_status mxb_job_send(mxb_job *job, int rank, mxb_tag tag, mxb_text *message, mxb_error *error) {
    (void)job;
    (void)message;
    return MXB_FAIL(MXB_SYSTEM, "there is no rank %d for message %d", rank, (int)tag);
}

mxb_status mxb_job_receive(mxb_job *job, int *rank, mxb_tag *tag, mxb_text *message, mxb_error *error) {
    *rank = -1;
    *tag = MXB_DONE;
    return mxb_job_send(job, *rank, *tag, message, error);
}

void mxb_job_drain(mxb_job *job) {
    (void)job;
}

void mxb_job_abort(mxb_job *job) {
    (void)job;
}

#endif
