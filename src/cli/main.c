/* The program: it turns arguments into calls of the public API. */
#include "cli/commands.h"
#include "cli/terminal.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

enum { EXIT_REFUTED = 3 };

typedef struct {
    const command *command;
    char **operand, **change; /* the operands are gathered at the front of argv */
    size_t operands, changes;
    const char *output;
    bool quiet, fail_on_refuted, wants_help, has_format;
    int rank;
    terminal terminal;
    mxb_options *options;
    mxb_study *study;
    mxb_results *results;
    mxb_error error;
} invocation;

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const mxb_status tried = (call);                                                                               \
        if (tried != MXB_OK) {                                                                                         \
            return tried;                                                                                              \
        }                                                                                                              \
    } while (0)

static mxb_status misuse(invocation *v, const char *problem, const char *word) {
    (void)snprintf(v->error.message, sizeof v->error.message, "%s '%.200s'; see `mixbound %s%s--help`", problem, word,
                   v->command ? v->command->name : "", v->command ? " " : "");
    v->error.status = MXB_BAD_INPUT;
    return MXB_BAD_INPUT;
}

static bool is(const invocation *v, const char *name) {
    return strcmp(v->command->name, name) == 0;
}

/* Reads the flag at argv[*at], and its value. */
static mxb_status read_flag(invocation *v, int argc, char **argv, int *at) {
    char *word = argv[*at];
    char *value = word[1] == '-' ? strchr(word, '=') : NULL;
    if (value) {
        *value++ = '\0';
    }
    const char *name = strcmp(word, "-o") == 0   ? "output"
                       : strcmp(word, "-h") == 0 ? "help"
                       : word[1] == '-'          ? word + 2
                                                 : "";
    const flag *f = find_flag(v->command, name);
    v->wants_help |= strcmp(name, "help") == 0;
    if (!f || (value && !f->value)) {
        return v->wants_help ? MXB_OK : misuse(v, f ? "no value is taken by the flag" : "unknown flag", word);
    }
    if (f->value && !value) {
        if (++*at == argc) {
            return misuse(v, "a value must follow", word);
        }
        value = argv[*at];
    }
    v->output = strcmp(name, "output") == 0 ? value : v->output;
    v->has_format |= strcmp(name, "format") == 0;
    if (strcmp(name, "set") == 0) {
        v->change[v->changes++] = value;
    } else if (strcmp(name, "quiet") == 0) {
        v->quiet = true;
    } else if (strcmp(name, "fail-on-refuted") == 0) {
        v->fail_on_refuted = true;
    } else {
        return mxb_options_set(v->options, name, value ? value : "true", &v->error);
    }
    return MXB_OK;
}

static mxb_status read_arguments(invocation *v, int argc, char **argv) {
    bool only_operands = false;
    for (int at = 2; at < argc; at++) {
        if (!only_operands && strcmp(argv[at], "--") == 0) {
            only_operands = true;
        } else if (!only_operands && argv[at][0] == '-' && argv[at][1]) {
            TRY(read_flag(v, argc, argv, &at));
        } else {
            v->operand[v->operands++] = argv[at];
        }
    }
    if (v->wants_help) {
        return MXB_OK;
    }
    if (v->operands == 0 && !is(v, "init")) {
        return misuse(v, "this command needs its", v->command->operands);
    }
    return v->operands > 1 && !is(v, "merge") ? misuse(v, "unexpected argument", v->operand[1]) : MXB_OK;
}

static mxb_status load_study(invocation *v) {
    if (is(v, "learn")) {
        TRY(mxb_study_parse("", &v->study, &v->error));
    } else {
        TRY((is(v, "chain") ? mxb_study_from_chain_file : mxb_study_load)(v->operand[0], &v->study, &v->error));
    }
    for (size_t i = 0; i < v->changes; i++) {
        char *sign = strchr(v->change[i], '=');
        if (!sign) {
            return misuse(v, "--set takes KEY=VALUE, not", v->change[i]);
        }
        *sign = '\0';
        TRY(mxb_study_set(v->study, v->change[i], sign + 1, &v->error));
    }
    return MXB_OK;
}

/* The operand's name with another ending, in the current folder. */
static mxb_status default_output(invocation *v, const char *ending, char path[PATH_MAX]) {
    const char *slash = strrchr(v->operand[0], '/');
    const char *name = slash ? slash + 1 : v->operand[0];
    const char *dot = strrchr(name, '.');
    if (v->output) {
        return MXB_OK;
    }
    (void)snprintf(path, PATH_MAX, "%.*s%s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name,
                   ending);
    v->output = path;
    return mxb_options_set(v->options, "output", path, &v->error);
}

static mxb_status wrote(invocation *v, mxb_status status) {
    if (status == MXB_OK && v->output && !v->quiet) {
        terminal_say(&v->terminal, "wrote %s", v->output);
    }
    return status;
}

static mxb_status summarise(invocation *v) {
    return v->quiet && !v->has_format ? MXB_OK
                                      : mxb_summary(v->results, v->options, terminal_write, &v->terminal, &v->error);
}

static mxb_status run(invocation *v, char path[PATH_MAX]) {
    TRY(mxb_join_job(v->options, &v->rank, &v->error));
    v->quiet |= v->rank > 0;
    v->terminal.quiet = v->quiet;
    if (load_study(v) != MXB_OK) {
        mxb_abandon_job(v->options, &v->error);
        return v->error.status;
    }
    TRY(default_output(v, ".h5", path));
    TRY(mxb_run(v->study, v->options, &v->results, &v->error));
    return v->results ? wrote(v, summarise(v)) : MXB_OK;
}

static mxb_status use_results(invocation *v, char path[PATH_MAX]) {
    if (is(v, "merge")) {
        TRY(v->output ? MXB_OK : misuse(v, "name the merged file with", "-o FILE"));
        TRY(mxb_merge((const char *const *)v->operand, v->operands, v->options, &v->results, &v->error));
        return wrote(v, summarise(v));
    }
    TRY(mxb_results_open(v->operand[0], &v->results, &v->error));
    if (is(v, "summary")) {
        TRY(mxb_results_retest(&v->results, v->options, &v->error));
        return mxb_summary(v->results, v->options, terminal_write, &v->terminal, &v->error);
    }
    TRY(is(v, "report") ? default_output(v, ".html", path) : MXB_OK);
    return wrote(
        v, (is(v, "report") ? mxb_report : mxb_plot)(v->results, v->options, terminal_write, &v->terminal, &v->error));
}

static mxb_status dispatch(invocation *v, char path[PATH_MAX]) {
    if (is(v, "run") || is(v, "hunt")) {
        terminal_catch_signals();
    }
    if (is(v, "run")) {
        return run(v, path);
    }
    if (is(v, "init")) {
        v->output = v->operands ? v->operand[0] : v->output ? v->output : "study.yaml";
        v->output = strcmp(v->output, "-") == 0 ? NULL : v->output;
        TRY(v->output ? mxb_options_set(v->options, "output", v->output, &v->error) : MXB_OK);
        return wrote(v, mxb_init(v->output ? v->options : NULL, terminal_write, &v->terminal, &v->error));
    }
    if (is(v, "merge") || is(v, "summary") || is(v, "report") || is(v, "plot")) {
        return use_results(v, path);
    }
    TRY(load_study(v));
    if (is(v, "learn")) {
        return mxb_learn(v->study, v->operand[0], v->options, terminal_write, &v->terminal, &v->error);
    }
    if (is(v, "hunt")) {
        TRY(default_output(v, "-worst.yaml", path));
        return wrote(v, mxb_hunt(v->study, v->options, terminal_write, &v->terminal, &v->results, &v->error));
    }
    return (is(v, "check")   ? mxb_check
            : is(v, "chain") ? mxb_describe_chain
            : is(v, "trace") ? mxb_trace
                             : mxb_lemmas)(v->study, v->options, terminal_write, &v->terminal, &v->error);
}

static mxb_status start(invocation *v, int argc, char **argv, char path[PATH_MAX]) {
    const bool asks_help = strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    v->command = find_command(asks_help && argc > 2 ? argv[2] : argv[1]);
    if (strcmp(argv[1], "--version") == 0) {
        (void)printf("mixbound %s\n", mxb_version());
        return MXB_OK;
    }
    if (!v->command) {
        if (asks_help) {
            print_overview(stdout);
        }
        return asks_help ? MXB_OK : misuse(v, "unknown command", argv[1]);
    }
    TRY(mxb_options_new(&v->options, &v->error));
    v->wants_help = asks_help;
    TRY(read_arguments(v, argc, argv));
    if (v->wants_help) {
        print_help(stdout, v->command);
        return MXB_OK;
    }
    terminal_open(&v->terminal, v->quiet);
    mxb_options_set_progress(v->options, terminal_progress, &v->terminal);
    return dispatch(v, path);
}

int main(int argc, char **argv) {
    enum { MOST_CHANGES = 4096 };
    static char *changes[MOST_CHANGES];
    static char path[PATH_MAX];
    invocation v = {.operand = argv + 1, .change = changes};
    if (argc < 2 || (argc > MOST_CHANGES && strcmp(argv[1], "merge") != 0)) {
        print_overview(stderr);
        return MXB_BAD_INPUT;
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error with a message */
    const mxb_status status = start(&v, argc, argv, path);
    terminal_clear(&v.terminal);
    if (status != MXB_OK && v.rank == 0) {
        terminal_say(&v.terminal, "%s", v.error.message);
    }
    const bool refuted = status == MXB_OK && v.fail_on_refuted && v.results && mxb_results_refuted(v.results);
    mxb_leave_job(v.options);
    mxb_results_free(v.results);
    mxb_study_free(v.study);
    mxb_options_free(v.options);
    return refuted ? EXIT_REFUTED : (int)status;
}
