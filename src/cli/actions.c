#include "cli/actions.h"

#include <stdio.h>
#include <string.h>

static mxb_status apply_changes(invocation *v) {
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

static mxb_status load_study(invocation *v) {
    TRY(mxb_study_load(v->operand[0], &v->study, &v->error));
    return apply_changes(v);
}

/* The length of a name without its last ending. */
static size_t stem_length(const char *name, size_t length) {
    for (size_t i = length; i-- > 1;) {
        if (name[i] == '.') {
            return i;
        }
    }
    return length;
}

/* The operand's name with another ending, in the current folder. */
static mxb_status default_output(invocation *v, const char *ending) {
    if (v->output) {
        return MXB_OK;
    }
    const char *slash = strrchr(v->operand[0], '/');
    const char *name = slash ? slash + 1 : v->operand[0];
    size_t stem = stem_length(name, strlen(name));
    if (strcmp(name + stem, ".gz") == 0) {
        stem = stem_length(name, stem);
    }
    (void)snprintf(v->default_output, sizeof v->default_output, "%.*s%s", (int)stem, name, ending);
    v->output = v->default_output;
    return mxb_options_set(v->options, "output", v->output, &v->error);
}

static mxb_status wrote(invocation *v, mxb_status status) {
    if (status == MXB_OK && v->output && !v->quiet) {
        terminal_say(&v->terminal, "wrote %s", v->output);
    }
    return status;
}

static mxb_status summarise(invocation *v) {
    TRY(mxb_options_set(v->options, "brief", "true", &v->error));
    return v->quiet && !v->has_format ? MXB_OK
                                      : mxb_summary(v->results, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_init(invocation *v) {
    const char *path = v->operands ? v->operand[0] : v->output;
    v->output = path ? path : "study.yaml";
    if (strcmp(v->output, "-") == 0) {
        return mxb_init(NULL, terminal_write, &v->terminal, &v->error);
    }
    TRY(mxb_options_set(v->options, "output", v->output, &v->error));
    return wrote(v, mxb_init(v->options, terminal_write, &v->terminal, &v->error));
}

mxb_status do_check(invocation *v) {
    TRY(load_study(v));
    return mxb_check(v->study, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_run(invocation *v) {
    terminal_catch_signals();
    TRY(mxb_join_job(v->options, &v->rank, &v->error));
    v->quiet |= v->rank > 0;
    v->terminal.quiet = v->quiet;
    if (load_study(v) != MXB_OK) {
        mxb_abandon_job(v->options, &v->error);
        return v->error.status;
    }
    TRY(default_output(v, ".h5"));
    TRY(mxb_run(v->study, v->options, &v->results, &v->error));
    return v->results ? wrote(v, summarise(v)) : MXB_OK;
}

mxb_status do_summary(invocation *v) {
    TRY(mxb_results_open(v->operand[0], &v->results, &v->error));
    TRY(mxb_results_retest(&v->results, v->options, &v->error));
    return mxb_summary(v->results, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_report(invocation *v) {
    TRY(mxb_results_open(v->operand[0], &v->results, &v->error));
    TRY(default_output(v, ".html"));
    return wrote(v, mxb_report(v->results, v->options, terminal_write, &v->terminal, &v->error));
}

mxb_status do_plot(invocation *v) {
    TRY(mxb_results_open(v->operand[0], &v->results, &v->error));
    return wrote(v, mxb_plot(v->results, v->options, terminal_write, &v->terminal, &v->error));
}

mxb_status do_chain(invocation *v) {
    TRY(mxb_study_from_chain_file(v->operand[0], &v->study, &v->error));
    TRY(apply_changes(v));
    return mxb_describe_chain(v->study, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_trace(invocation *v) {
    TRY(load_study(v));
    return mxb_trace(v->study, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_lemmas(invocation *v) {
    TRY(load_study(v));
    return mxb_lemmas(v->study, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_merge(invocation *v) {
    if (!v->output) {
        return misuse(v, "name the merged file with", "-o FILE");
    }
    TRY(mxb_merge(v->operand, v->operands, v->options, &v->results, &v->error));
    return wrote(v, summarise(v));
}

mxb_status do_hunt(invocation *v) {
    terminal_catch_signals();
    TRY(load_study(v));
    TRY(default_output(v, "-worst.yaml"));
    return wrote(v, mxb_hunt(v->study, v->options, terminal_write, &v->terminal, &v->results, &v->error));
}

mxb_status do_catalogue(invocation *v) {
    return mxb_catalogue(v->operands ? v->operand[0] : NULL, v->options, terminal_write, &v->terminal, &v->error);
}

mxb_status do_learn(invocation *v) {
    TRY(mxb_study_parse("", &v->study, &v->error));
    TRY(apply_changes(v));
    return mxb_learn(v->study, v->operand[0], v->options, terminal_write, &v->terminal, &v->error);
}
