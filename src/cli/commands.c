#include "cli/commands.h"

#include "cli/actions.h"

#include <ctype.h>
#include <string.h>

static const flag FLAGS[] = {
    {"output", "FILE", "where to write; -o for short"},
    {"set", "KEY=VALUE", "change a key of the study, such as learner.lambda=0.1; may be repeated"},
    {"threads", "N", "by default, the cores that this process may use"},
    {"engine", "NAME", "simd, lanes, features, blas, lazy, quadratic, td, basis, tree, expansion or plain"},
    {"isa", "NAME", "avx512, avx2 or portable; by default the best that the CPU has"},
    {"shard", "I/N|slurm", "do only part I of N, from 0; or the part of this task of a job array"},
    {"time-limit", "TIME", "save and exit with 75 after so long, such as 90m or 1-12:00:00"},
    {"checkpoint-every", "TIME", "how often to save; 5m by default"},
    {"fail-on-refuted", NULL, "exit with 3 if the runs are finished and a claim is refuted"},
    {"force", NULL, "replace the output, whatever it holds"},
    {"quiet", NULL, "print only faults, and the output that was asked for"},
    {"format", "FORMAT", "text by default; or csv, json, latex or markdown, where the output has that form"},
    {"brief", NULL, "print only the conclusion, a line for each claim, and the warnings, as run does"},
    {"claim", "CLAIM", "a claim's name; for summary, a new one as 'sampling <= FORMULA' or 'total^2 <= FORMULA'"},
    {"holds", "HOW", "probably, surely or on_average, for a new claim"},
    {"study", NULL, "print the entry's study, on which it applies"},
    {"run", "K", "the run's number, from 0"},
    {"case", "C", "the case's position in the sweep, from 0"},
    {"figure", "NAME",
     "errors, ladder, exceedance, tail, mixing, functions, sweep, slack, t_mix, t_mix_slack or compare"},
    {"error", "NAME", "the error to draw; sampling by default"},
    {"delta", "D", "which of the study's deltas to use"},
    {"tries", "N", "how many instances to try; 2000 by default"},
    {"x", "COLUMNS", "input columns, with commas between; for plot, the swept key, or t or samples"},
    {"y", "COLUMN", "the column to predict"},
    {"lags", "N", "also take the N previous values of y as inputs"},
    {"predict", "TABLE", "print the final function on this table's rows instead"},
    {0},
};

static const command COMMANDS[] = {
    {"init", do_init, AT_MOST_ONE, "[STUDY]", "write a commented study to start from (study.yaml by default)",
     "output force quiet", "init study.yaml"},
    {"check", do_check, EXACTLY_ONE, "STUDY",
     "validate a study; print its constants, the claims that apply and the likely cost", "set threads engine isa quiet",
     "check study.yaml --set learner.theta=1"},
    {"run", do_run, EXACTLY_ONE, "STUDY", "run a study, or go on with it, and print the conclusion",
     "output set threads engine isa shard time-limit checkpoint-every fail-on-refuted force format quiet",
     "run study.yaml -o study.h5 --set runs=2000"},
    {"summary", do_summary, EXACTLY_ONE, "FILE", "print the verdicts in a results file, or test a new claim against it",
     "format brief claim holds fail-on-refuted quiet",
     "summary study.h5 --claim 'sampling <= 3 / sqrt(t^theta * delta)'"},
    {"report", do_report, EXACTLY_ONE, "FILE", "write one self-contained HTML page with the verdicts and figures",
     "output force threads quiet", "report study.h5 -o study.html"},
    {"plot", do_plot, EXACTLY_ONE, "FILE", "write one figure as SVG, PNG or PDF, or its numbers as CSV or JSON",
     "figure output force case error claim delta x format quiet", "plot study.h5 --figure errors -o errors.pdf"},
    {"chain", do_chain, EXACTLY_ONE, "STUDY|MATRIX",
     "explain a chain: classes, period, stationary law, d(k), t_mix and spectrum", "set case format threads quiet",
     "chain study.yaml --format json"},
    {"trace", do_trace, EXACTLY_ONE, "STUDY", "print the samples of one run as CSV", "run case set isa threads quiet",
     "trace study.yaml --run 0 --set steps=10"},
    {"lemmas", do_lemmas, EXACTLY_ONE, "STUDY", "test the paper's lemmas and propositions on each case, exactly",
     "set format threads quiet", "lemmas study.yaml"},
    {"merge", do_merge, AT_LEAST_ONE, "PART...", "combine the results of shards",
     "output force threads fail-on-refuted format quiet", "merge -o all.h5 study.h5"},
    {"hunt", do_hunt, EXACTLY_ONE, "STUDY", "search for the instance on which a claim is tightest, or fails",
     "claim output tries set threads time-limit fail-on-refuted force quiet",
     "hunt study.yaml --claim published.initial -o worst.yaml"},
    {"catalogue", do_catalogue, AT_MOST_ONE, "[NAME]",
     "list the published bounds that are built in, or print one as YAML", "format study", "catalogue patil2023.thm1"},
    {"learn", do_learn, EXACTLY_ONE, "TABLE", "run the algorithm once over a table's rows, and print its predictions",
     "x y lags predict set quiet", "learn sunspots.csv --y sunspots --lags 3 --set kernel.length=100"},
    {0},
};

const command *find_command(const char *name) {
    for (const command *c = COMMANDS; c->name; c++) {
        if (strcmp(c->name, name) == 0) {
            return c;
        }
    }
    return NULL;
}

/* The flag at the start of a command's list, which then moves on. */
static const flag *next_flag(const char **list) {
    const size_t length = strcspn(*list, " ");
    const flag *f = FLAGS;
    while (f->name && (strlen(f->name) != length || strncmp(f->name, *list, length) != 0)) {
        f++;
    }
    *list += length + strspn(*list + length, " ");
    return f->name ? f : NULL;
}

const flag *find_flag(const command *c, const char *name) {
    const char *list = c->flags;
    const flag *f = next_flag(&list);
    while (f && strcmp(f->name, name) != 0) {
        f = next_flag(&list);
    }
    return f;
}

void print_overview(FILE *out) {
    (void)fputs("Usage: mixbound COMMAND [ARGUMENTS]\n\n"
                "Tests \"with probability 1 - delta\" bounds for SGD on Markov samples, by Monte Carlo.\n\nCommands:\n",
                out);
    for (const command *c = COMMANDS; c->name; c++) {
        (void)fprintf(out, "  %-9s %s\n", c->name, c->purpose);
    }
    (void)fputs("\nExamples:\n", out);
    for (const command *c = COMMANDS; c->name; c++) {
        (void)fprintf(out, "  mixbound %s\n", c->example);
    }
    (void)fputs("\n`mixbound COMMAND --help` lists a command's flags, and `mixbound --version` gives the version.\n"
                "Exit status: 0 done; 1 the system failed; 2 bad input; 3 refuted, with --fail-on-refuted;\n"
                "75 stopped early, with the work saved.\n",
                out);
}

void print_help(FILE *out, const command *c) {
    (void)fprintf(out, "Usage: mixbound %s %s [FLAGS]\n\n%c%s.\n\nFlags:\n", c->name, c->operands,
                  toupper(c->purpose[0]), c->purpose + 1);
    const char *list = c->flags;
    for (const flag *f = next_flag(&list); f; f = next_flag(&list)) {
        (void)fprintf(out, "  --%s %-*s %s\n", f->name, 21 - (int)strlen(f->name), f->value ? f->value : "", f->help);
    }
    (void)fprintf(out, "\nExample:\n  mixbound %s\n", c->example);
}
