/* Sharing a batch among the ranks of an MPI job. Rank 0 deals out chunks, gathers the runs and keeps the file. */
#ifndef MXB_BATCH_JOB_H
#define MXB_BATCH_JOB_H

#include "batch/crew.h"

typedef struct mxb_job mxb_job;

/* ---- transport.c: messages, by MPI or by nothing. `job` may be NULL, for one process. ---- */

typedef enum { MXB_READY, MXB_START, MXB_WANT, MXB_WORK, MXB_GATHER, MXB_PART, MXB_HALT, MXB_FINISH, MXB_DONE } mxb_tag;

int mxb_job_rank(const mxb_job *job);
int mxb_job_size(const mxb_job *job);
/* Returns at once, and takes over the message's bytes. */
mxb_status mxb_job_send(mxb_job *job, int rank, mxb_tag tag, mxb_text *message, mxb_error *error);
/* *rank is -1 if nothing has come. */
mxb_status mxb_job_receive(mxb_job *job, int *rank, mxb_tag *tag, mxb_text *message, mxb_error *error);
/* Waits until all that was sent has left. */
void mxb_job_drain(mxb_job *job);
/* Ends every rank, where messages themselves can no longer be made. */
void mxb_job_abort(mxb_job *job);

/* ---- ranks.c ---- */

/* Rank 0's view of the others. */
typedef struct {
    mxb_job *job;
    int ranks, gone;
    struct mxb_peer *peer; /* [ranks] */
    int gathering;         /* ranks that have yet to answer a call for their runs */
    mxb_error failure;     /* the first that any rank reported */
} mxb_foreman;

mxb_status mxb_foreman_open(mxb_foreman *foreman, mxb_job *job, mxb_arena *arena, mxb_error *error);
/* Waits until every rank has prepared the same study, and sends them the exact moments. */
mxb_status mxb_foreman_start(mxb_foreman *foreman, mxb_crew *crew, const mxb_monitor *monitor, mxb_error *error);
/* Answers messages, and sets the crew's `expecting` while other ranks hold runs. */
mxb_status mxb_foreman_attend(mxb_foreman *foreman, mxb_crew *crew, mxb_error *error);
/* Calls in the runs that are finished; they have all come when `gathering` is 0. */
mxb_status mxb_foreman_gather(mxb_foreman *foreman, mxb_error *error);
/* Ends the other ranks' work with this status, and takes in their last runs. `crew` may be NULL. */
mxb_status mxb_foreman_finish(mxb_foreman *foreman, mxb_crew *crew, mxb_status status, mxb_error *error);
double mxb_foreman_steps(const mxb_foreman *foreman);

/* Tells rank 0 of a failure, and waits for the job to end. */
mxb_status mxb_resign(mxb_job *job, mxb_status status, mxb_error *error);
/* All that a rank other than 0 does. It returns rank 0's status. */
mxb_status mxb_serve(const mxb_study *study, const mxb_options *options, mxb_error *error);

#endif
