/* mixbound: tests high-probability bounds for SGD on Markov samples, by Monte Carlo.
 *
 * Every function that can fail returns a status and fills *error, which must not be NULL. The library never prints,
 * exits or installs signal handlers. Objects are independent: different threads may use different objects at once.
 * Every free function accepts NULL. */
#ifndef MIXBOUND_MIXBOUND_H
#define MIXBOUND_MIXBOUND_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MXB_API __attribute__((visibility("default")))

/* The values are the program's exit statuses. */
typedef enum mxb_status {
    MXB_OK = 0,
    MXB_SYSTEM = 1,    /* the system failed: memory, disk, another process */
    MXB_BAD_INPUT = 2, /* the study, a file or an argument is at fault */
    MXB_STOPPED = 75   /* cancelled or out of time; finished work is saved */
} mxb_status;

typedef struct mxb_error {
    mxb_status status;
    char message[1024]; /* one line, with no control characters */
} mxb_error;

MXB_API const char *mxb_version(void);

/* Copies `raw` into `size` bytes, at least 1, as messages show text: control characters, those that reorder text, and
 * broken UTF-8 become escapes such as \x1b. */
MXB_API void mxb_printable(char *out, size_t size, const char *raw);

/* Receives output in pieces. Return nonzero to report that it could not be written. */
typedef int (*mxb_write_fn)(const char *bytes, size_t count, void *user);

/* ---- Options ---------------------------------------------------------------------------------------------------- */

typedef struct mxb_options mxb_options;

typedef struct mxb_progress {
    const char *stage; /* what is under way, such as "running" */
    double done;       /* of `total`, which is 0 if unknown; steps while running */
    double total;
    const char *note; /* a message for the user, or NULL */
    double share;     /* of the time that the whole call is likely to take, how much has passed; 0 if unknown */
} mxb_progress;

/* Called often, always on the thread that called the library. Return nonzero to cancel. */
typedef int (*mxb_progress_fn)(const mxb_progress *progress, void *user);

MXB_API mxb_status mxb_options_new(mxb_options **options, mxb_error *error);
MXB_API void mxb_options_free(mxb_options *options);

/* Names and values are the program's flags without the dashes: ("threads", "4"), ("output", "a.h5"), ("force", "true").
 * Wherever a function takes options, NULL means the defaults. Without "force", no function replaces an "output" that
 * holds another kind of file than it writes. */
MXB_API mxb_status mxb_options_set(mxb_options *options, const char *name, const char *value, mxb_error *error);
MXB_API void mxb_options_set_progress(mxb_options *options, mxb_progress_fn callback, void *user);
/* The same for a callback that is costly: it gets every note, and else is called at most once in so many seconds. These
 * options then serve one call at a time, and a cancellation lasts until the callback is set again. */
MXB_API mxb_status mxb_options_set_sparing_progress(mxb_options *options, mxb_progress_fn callback, void *user,
                                                    double seconds, mxb_error *error);

/* ---- Studies ---------------------------------------------------------------------------------------------------- */

typedef struct mxb_study mxb_study;

/* A study is validated when it is used, so it can be built up with mxb_study_set, even from "". */
MXB_API mxb_status mxb_study_load(const char *path, mxb_study **study, mxb_error *error);
MXB_API mxb_status mxb_study_parse(const char *yaml, mxb_study **study, mxb_error *error);
/* A study that has only a chain, read from a matrix, graph or series; a study file is loaded as it is. */
MXB_API mxb_status mxb_study_from_chain_file(const char *path, mxb_study **study, mxb_error *error);
/* Sets a dotted key such as "learner.lambda" to a YAML value, and takes it out of the sweep. "null" removes a key. */
MXB_API mxb_status mxb_study_set(mxb_study *study, const char *key, const char *value, mxb_error *error);
MXB_API void mxb_study_free(mxb_study *study);

/* Inputs from memory. Each is copied, and then stands for a file of that name, as in `chain: {file: NAME}`. A list of
 * rows can be given as {file: NAME} too. Messages number the rows from 1, as if they were lines. */

/* `values` is row-major. `labels` has a name for each row, which in a square matrix is its column's too; or is NULL. */
MXB_API mxb_status mxb_study_add_matrix(mxb_study *study, const char *name, size_t rows, size_t columns,
                                        const double *values, const char *const *labels, mxb_error *error);

/* Entries of a sparse matrix, or edges of a graph, with rows and columns from 0. Repeated ones add up. */
typedef struct mxb_coordinates {
    size_t count;
    const int64_t *row, *column;
    const double *value;
} mxb_coordinates;

MXB_API mxb_status mxb_study_add_sparse(mxb_study *study, const char *name, size_t rows, size_t columns,
                                        const mxb_coordinates *entries, mxb_error *error);
/* The states are the nodes, sorted by their labels as those of an edge list are. An undirected edge is given once.
 * `attribute` is what chain.weight must call these weights, or NULL if that key is left out. */
MXB_API mxb_status mxb_study_add_graph(mxb_study *study, const char *name, size_t nodes, const char *const *labels,
                                       const mxb_coordinates *edges, int directed, const char *attribute,
                                       mxb_error *error);

/* It has either numbers, where NaN is a missing one, or texts, where that is "". */
typedef struct mxb_table_column {
    const char *heading;
    const double *numbers;
    const char *const *texts;
} mxb_table_column;

MXB_API mxb_status mxb_study_add_table(mxb_study *study, const char *name, size_t rows, size_t columns,
                                       const mxb_table_column *column, mxb_error *error);

/* A chain on R^dimension, for `chain: {type: custom}`. The functions turn `draws` independent numbers, uniform on
 * (0, 1), into a state. They are called from many threads at once and must depend on their arguments alone. */
typedef struct mxb_custom_chain {
    size_t dimension;
    size_t draws;
    double t_mix;                                                     /* taken on trust; INFINITY if there is none */
    void (*stationary)(const double *uniform, double *x, void *user); /* draws x from the stationary law */
    void (*step)(const double *uniform, double *x, void *user);       /* moves x by one step, in place */
    void *user;
} mxb_custom_chain;

/* A positive semidefinite kernel, for `kernel: {type: custom}`. It is called from many threads at once. */
typedef struct mxb_custom_kernel {
    double (*value)(const double *x, const double *y, size_t dimension, void *user);
    double largest_diagonal; /* sup K(x, x), or INFINITY */
    void *user;
} mxb_custom_kernel;

MXB_API void mxb_study_use_chain(mxb_study *study, const mxb_custom_chain *chain);
MXB_API void mxb_study_use_kernel(mxb_study *study, const mxb_custom_kernel *kernel);

/* The commands of the same names. Each writes its output through `write`. */
MXB_API mxb_status mxb_check(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                             mxb_error *error);
MXB_API mxb_status mxb_describe_chain(const mxb_study *study, const mxb_options *options, mxb_write_fn write,
                                      void *user, mxb_error *error);
MXB_API mxb_status mxb_trace(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                             mxb_error *error);
MXB_API mxb_status mxb_lemmas(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                              mxb_error *error);
/* The study gives the kernel, the learner and how to read the table; the options give the columns. */
MXB_API mxb_status mxb_learn(const mxb_study *study, const char *table, const mxb_options *options, mxb_write_fn write,
                             void *user, mxb_error *error);
/* Lists the published bounds that are built in, or prints the one of that name, which may be NULL. With the option
 * "study" it prints a study on which that one applies. */
MXB_API mxb_status mxb_catalogue(const char *name, const mxb_options *options, mxb_write_fn write, void *user,
                                 mxb_error *error);
/* Writes a commented starter study to the option "output", or through `write` if there is none. */
MXB_API mxb_status mxb_init(const mxb_options *options, mxb_write_fn write, void *user, mxb_error *error);

/* ---- Running, and results --------------------------------------------------------------------------------------- */

typedef struct mxb_results mxb_results;

/* Runs the study. With the option "output" the results are also kept in that file, and a file that already holds the
 * study is continued. On MXB_STOPPED, *results holds what is done, or is NULL if the set-up was cut short. */
MXB_API mxb_status mxb_run(const mxb_study *study, const mxb_options *options, mxb_results **results, mxb_error *error);
/* Combines results files that hold different runs of one study; saved to the option "output" if that is set. */
MXB_API mxb_status mxb_merge(const char *const *paths, size_t count, const mxb_options *options, mxb_results **results,
                             mxb_error *error);
/* Searches for an instance on which the option "claim" can be shown to fail, or else is tightest. Writes it as a study
 * to the option "output", and an account through `write`. *results are those of that study, with only that claim. */
MXB_API mxb_status mxb_hunt(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                            mxb_results **results, mxb_error *error);
MXB_API mxb_status mxb_results_open(const char *path, mxb_results **results, mxb_error *error);
/* The bytes of a results file, out and in. Results that were narrowed to one claim cannot be written. */
MXB_API mxb_status mxb_results_write(const mxb_results *results, mxb_write_fn write, void *user, mxb_error *error);
MXB_API mxb_status mxb_results_parse(const char *bytes, size_t count, mxb_results **results, mxb_error *error);
/* If the option "claim" is set, as "sampling <= FORMULA", replaces the results' claims by that one, counted from their
 * histograms. The file is not touched. On failure *results are freed and NULL. */
MXB_API mxb_status mxb_results_retest(mxb_results **results, const mxb_options *options, mxb_error *error);
MXB_API void mxb_results_free(mxb_results *results);

/* A numeric variable of the results file, in row-major order. It lives as long as the results. */
typedef struct mxb_array {
    size_t rank;
    size_t shape[4];
    const double *values;
} mxb_array;

MXB_API mxb_status mxb_results_array(const mxb_results *results, const char *name, mxb_array *array, mxb_error *error);
/* Entry `index` of a text variable such as "claim" or "error"; NULL past the end. */
MXB_API const char *mxb_results_label(const mxb_results *results, const char *name, size_t index);

/* How the file stores a variable: as doubles, integers of 64 bits, of 8 bits, or texts. */
typedef enum mxb_value_type { MXB_REAL_VALUES, MXB_WHOLE_VALUES, MXB_SMALL_VALUES, MXB_TEXT_VALUES } mxb_value_type;

/* Its strings live as long as the results. A dimension has the name of its coordinate, which is a variable too. */
typedef struct mxb_variable_info {
    const char *name, *meaning;
    const char *flag_meanings; /* words for the values 0, 1, ..., with blanks between them; or NULL */
    mxb_value_type type;
    size_t rank;
    const char *dimension[4];
    size_t shape[4];
} mxb_variable_info;

/* Describes variable number `index` of the file's root group, or returns 0 past the last. */
MXB_API int mxb_results_variable(const mxb_results *results, size_t index, mxb_variable_info *info);
/* Copies the values of that variable, unless it holds texts, in row-major order. */
MXB_API void mxb_results_values(const mxb_results *results, size_t index, double *values);

typedef struct mxb_attribute_info {
    const char *name;
    mxb_value_type type;
    const char *text;
    double number;
} mxb_attribute_info;

/* The same for the file's attributes, such as the study and the seed. */
MXB_API int mxb_results_attribute(const mxb_results *results, size_t index, mxb_attribute_info *info);

/* Nonzero if every run is done and some claim is refuted. */
MXB_API int mxb_results_refuted(const mxb_results *results);

/* With the option "brief", text stops after the conclusion, a line for each claim, and the warnings. */
MXB_API mxb_status mxb_summary(const mxb_results *results, const mxb_options *options, mxb_write_fn write, void *user,
                               mxb_error *error);
/* These two write to the option "output", or through `write` if there is none. They start gnuplot, but for a figure's
 * numbers in the "format" csv or json. */
MXB_API mxb_status mxb_report(const mxb_results *results, const mxb_options *options, mxb_write_fn write, void *user,
                              mxb_error *error);
MXB_API mxb_status mxb_plot(const mxb_results *results, const mxb_options *options, mxb_write_fn write, void *user,
                            mxb_error *error);

/* ---- MPI -------------------------------------------------------------------------------------------------------- */

/* If an MPI launcher started this process, joins the job, so that mxb_run with these options shares its work among the
 * ranks; only rank 0 gets results. Otherwise it sets *rank to 0 and does nothing else. Ranks whose options
 * "shard" or "output" differ at this call work apart, and *rank then counts among those that have the same. */
MXB_API mxb_status mxb_join_job(mxb_options *options, int *rank, mxb_error *error);
/* Stands in for mxb_run on a rank that cannot call it, so that the others do not wait. *error is then the job's. */
MXB_API void mxb_abandon_job(const mxb_options *options, mxb_error *error);
MXB_API void mxb_leave_job(mxb_options *options);

/* ---- The online learner ----------------------------------------------------------------------------------------- */

typedef struct mxb_learner mxb_learner;

/* Uses the study's `kernel` and `learner` sections. The study may be freed afterwards. */
MXB_API mxb_status mxb_learner_new(const mxb_study *study, size_t dimension, mxb_learner **learner, mxb_error *error);
/* Takes one step on the sample (x, y). */
MXB_API mxb_status mxb_learner_update(mxb_learner *learner, const double *x, double y, mxb_error *error);
MXB_API double mxb_learner_predict(mxb_learner *learner, const double *x);
MXB_API void mxb_learner_free(mxb_learner *learner);

#ifdef __cplusplus
}
#endif

#endif
