/* What the caller of a command chose. */
#ifndef MXB_BASE_OPTIONS_H
#define MXB_BASE_OPTIONS_H

#include "base/parallel.h"
#include "base/params.h"

typedef enum { MXB_AS_TEXT, MXB_AS_CSV, MXB_AS_JSON, MXB_AS_LATEX, MXB_AS_MARKDOWN } mxb_format_choice;

struct mxb_options {
    mxb_arena arena;
    mxb_progress_fn callback;
    void *user;
    const char *output, *engine, *isa, *shard, *claim, *figure, *error, *x, *y, *predict;
    uint64_t threads, run, tries, lags; /* threads and tries are 0 for the default */
    uint64_t case_index;
    bool force, study, brief, has_run, has_case;
    int format, holds;
    double delta;                        /* NaN for the default */
    double time_limit, checkpoint_every; /* seconds; a limit of 0 is none */
    struct mxb_job *job;                 /* under an MPI launcher */
};

/* The options themselves, or the defaults for NULL. */
const mxb_options *mxb_options_or_defaults(const mxb_options *options);
/* Refuses a format that is not among `known`, as "text|json". `what` names the output. */
mxb_status mxb_require_format(const mxb_options *options, const char *known, const char *what, mxb_error *error);
/* The time limit starts now. */
mxb_monitor mxb_monitor_for(const mxb_options *options);

/* ---- output.c ---- */

/* What mixbound writes, as told by a file's first bytes. */
typedef enum {
    MXB_OTHER_FILE,
    MXB_RESULTS_FILE,
    MXB_HUNT_FILE, /* a study that a hunt wrote */
    MXB_REPORT_FILE,
    MXB_SVG_FILE,
    MXB_PNG_FILE,
    MXB_PDF_FILE,
    MXB_FIGURE_CSV_FILE
} mxb_file_kind;

/* Unless the option "force" is set, refuses an output that exists and holds anything but a file of this kind. An empty
 * file, a pipe and a terminal hold nothing. A long command calls this before it starts. */
mxb_status mxb_require_replaceable(const mxb_options *options, mxb_file_kind kind, mxb_error *error);
/* Refuses an output that is the same file as `input`, which may be NULL. */
mxb_status mxb_require_other_output(const mxb_options *options, const char *input, mxb_error *error);
/* To the option "output" if that is set and the text may replace it, else through the writer. */
mxb_status mxb_deliver(mxb_text *text, const mxb_options *options, mxb_write_fn write, void *user, mxb_error *error);

#endif
