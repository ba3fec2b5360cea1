/* Drawing through gnuplot, as a separate process.
 *
 * gnuplot runs shell commands from backticks and from some file names. So every string is written with octal escapes,
 * text is never "enhanced", data is inline, and the picture comes back on standard output. */
#include "base/escape.h"
#include "base/layout.h"
#include "report/figure.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void put_string(mxb_text *script, const char *raw) {
    MXB_TEXT(shown);
    mxb_put_printable(&shown, raw);
    script->failed |= shown.failed;
    mxb_put(script, "\"");
    for (const char *at = mxb_text_string(&shown); *at; at++) {
        const bool letter = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z');
        mxb_putf(script, letter ? "%c" : "\\%03o", (unsigned char)*at);
    }
    mxb_put(script, "\"");
}

/* Goes on from a string with further lines of prose. */
static void put_more_lines(mxb_text *script, const char *prose) {
    enum { WIDTH = 66, MOST_LINES = 5 };
    for (size_t lines = 1; *prose && lines <= MOST_LINES; lines++) {
        size_t length = strnlen(prose, WIDTH);
        while (length > 1 && prose[length] && prose[length] != ' ') {
            length--;
        }
        char line[WIDTH + 8];
        mxb_format(line, sizeof line, "%.*s%s", (int)length, prose, lines == MOST_LINES && prose[length] ? " ..." : "");
        mxb_put(script, ".\"\\n\".");
        put_string(script, line);
        prose += length + strspn(prose + length, " ");
    }
}

typedef struct {
    double low, high;
} span;

static void include(span *s, double value, bool logarithmic) {
    if (isfinite(value) && (!logarithmic || value > 0)) {
        *s = (span){fmin(s->low, value), fmax(s->high, value)};
    }
}

static void put_log_tics(mxb_text *script, span s) {
    const double decades = log10(s.high) - log10(s.low);
    const int step = (int)ceil(decades / 8);
    const char *separator = "(";
    for (int power = (int)floor(log10(s.low) / step) * step; power <= (int)ceil(log10(s.high)); power += step) {
        for (int digit = 1; digit <= (decades < 2.5 ? 9 : 1); digit++) {
            const double value = digit * pow(10, power);
            if (digit == 1 || digit == 2 || digit == 5 || decades < 0.8) {
                mxb_putf(script, power >= -2 && power <= 3 ? "%s\"%g\"" : "%s\"%.0fe%d\"", separator,
                         power >= -2 && power <= 3 ? value : digit, power);
                mxb_putf(script, " %.17g", value);
                separator = ", ";
            }
        }
    }
    mxb_put(script, ")");
}

static void put_axis(mxb_text *script, char name, span s, bool logarithmic, const char *label, const char *notes) {
    if (logarithmic) {
        const double margin = fmax(pow(s.high, 0.03) / pow(s.low, 0.03), s.high < 1.5 * s.low ? 1.4 : 1);
        s = (span){fmax(s.low / margin, 1e-305), fmin(s.high * margin, 1e305)};
        mxb_putf(script, "set logscale %c\nset %ctics ", name, name);
        put_log_tics(script, s);
    } else {
        const double margin =
            s.high - s.low > 1e-9 * fabs(s.high) ? 0.04 * (s.high - s.low) : fmax(0.1 * fabs(s.high), 0.5);
        s = (span){s.low - margin, s.high + margin};
    }
    mxb_putf(script, "\nset %crange [%.17g:%.17g]\nset %clabel ", name, s.low, s.high, name);
    put_string(script, label);
    put_more_lines(script, notes);
    mxb_put(script, name == 'x' ? ".\"\\n \"\n" : "\n"); /* a gap before the key */
}

/* Returns the least y that is shown. */
static double put_axes(mxb_text *script, const mxb_figure *figure) {
    span x = {INFINITY, -INFINITY};
    span y = x;
    for (const mxb_series *series = figure->series; series < figure->series + figure->count; series++) {
        if (mxb_off_scale(figure, series) > 0) {
            continue;
        }
        for (const mxb_datum *d = series->data; d < series->data + series->count; d++) {
            include(&x, d->x, figure->log_x);
            include(&y, d->y, figure->log_y);
            include(&y, d->low, figure->log_y);
            include(&y, d->high, figure->log_y);
        }
    }
    y.low = figure->y_floor < y.high && figure->log_y ? fmax(y.low, figure->y_floor) : y.low;
    const mxb_series *rungs = figure->series[0].mark == MXB_RUNGS ? figure->series : NULL;
    for (size_t i = 0; rungs && i < rungs->count; i++) {
        const bool on_the_right = log(rungs->data[i].x) > (log(x.low) + log(x.high)) / 2;
        mxb_put(script, "set label ");
        put_string(script, rungs->data[i].label);
        mxb_putf(script, " at first %.17g, first %zu %s offset 0, 1.1 front\n", rungs->data[i].x, i,
                 on_the_right ? "right" : "left");
    }
    mxb_put(script, rungs ? "unset ytics\n" : "");
    put_axis(script, 'x', x, figure->log_x, figure->x_label, figure->notes);
    put_axis(script, 'y', rungs ? (span){-0.4, y.high + 0.6} : y, figure->log_y, figure->y_label, "");
    return y.low;
}

static void put_data(mxb_text *script, const mxb_series *series, double least) {
    for (const mxb_datum *d = series->data; d < series->data + series->count; d++) {
        mxb_putf(script, "%.9g %.9g %.9g %.9g\n", d->x, d->y, fmax(d->low, least), fmax(d->high, least));
    }
    mxb_put(script, "e\n");
}

void mxb_put_gnuplot(mxb_text *script, const mxb_figure *figure, mxb_picture_format format) {
    static const char *const terminals[] = {
        "svg size 560,420 font \"Helvetica,13\" background \"white\"",
        "pngcairo size 1120,840 font \"Helvetica,11\" fontscale 1.8 linewidth 2 pointscale 1.6",
        "pdfcairo size 5.6in,4.2in font \"Helvetica,13\""};
    static const char *const styles[] = {"1:2 with lines lw 2",
                                         "1:2 with lines lw 2 dt 2",
                                         "1:2 with points pt 7 ps 0.4",
                                         "1:2 with linespoints lw 2 pt 7 ps 0.5",
                                         "1:3:4 with filledcurves fs transparent solid 0.35 noborder",
                                         "1:2:3:4 with yerrorbars lw 1.5 pt 7 ps 0.5",
                                         "1:2 with linespoints dt 3 pt 7 ps 1",
                                         "1:2 with lines lw 1",
                                         "1:2 with lines lw 2"};
    /* Lines that differ in these too can be told apart in grey. */
    static const char *const dashes[] = {"solid", "(9,5)",  "(2,4)",         "(10,4,2,4)",
                                         "(5,4)", "(16,5)", "(8,4,2,3,2,4)", "(2,8)"};
    mxb_putf(script, "reset\nset encoding utf8\nset terminal %s noenhanced\n", terminals[format]);
    mxb_put(script, "set border 3 lc rgb \"#555555\"\nset tics nomirror out\nset grid lt 1 lc rgb \"#e6e6e6\"\n"
                    "set key below left Left reverse samplen 2 maxcols 2 font \",12\"\nset rmargin 4\nset title ");
    put_string(script, figure->title);
    mxb_put(script, "\nset xtics offset 0, 0.4\nset xlabel offset 0, 1\n");
    if (figure->partial) {
        mxb_put(script, "set label \"partial results\" at graph 1, 1 right offset 0, 0.5 font \",10\" front\n");
    }
    const double least = put_axes(script, figure);
    const char *before = "plot ";
    for (const mxb_series *series = figure->series; series < figure->series + figure->count; series++) {
        if (series->mark == MXB_LINE_IN_BAND) { /* all these bands go under all the lines */
            mxb_putf(script,
                     "%s\"-\" using 1:3:4 with filledcurves fs transparent solid 0.15 noborder lc rgb \"%s\" notitle",
                     before, mxb_colour_codes[series->colour]);
            before = ", ";
        }
    }
    for (const mxb_series *series = figure->series; series < figure->series + figure->count; series++, before = ", ") {
        const bool banded = series->mark == MXB_LINE_IN_BAND;
        mxb_putf(script, "%s\"-\" using %s%s%s lc rgb \"%s\" title ", before, styles[series->mark],
                 banded ? " dt " : "", banded ? dashes[series->colour] : "", mxb_colour_codes[series->colour]);
        const double above = mxb_off_scale(figure, series);
        char name[200];
        mxb_format(name, sizeof name, "%.60s%s%s%s", series->name, strlen(series->name) > 60 ? "..." : "",
                   above > 0 ? " > " : "", above > 0 ? mxb_short(pow(10, floor(log10(above))), 1).text : "");
        put_string(script, name);
    }
    mxb_put(script, "\n");
    for (size_t at = 0; at < 2 * figure->count; at++) {
        const mxb_series *series = &figure->series[at % figure->count];
        if (at >= figure->count || series->mark == MXB_LINE_IN_BAND) {
            put_data(script, series, least);
        }
    }
}

/* The child's three streams are files in memory, so neither side can block on the other. */
typedef struct {
    int file[3];
} streams;

static void close_streams(const streams *s) {
    for (size_t i = 0; i < MXB_COUNT(s->file); i++) {
        if (s->file[i] >= 0) {
            close(s->file[i]);
        }
    }
}

static void read_back(int file, mxb_text *text) {
    char block[16384];
    for (ssize_t count = 1, at = 0; count > 0; at += count) {
        count = pread(file, block, sizeof block, at);
        mxb_put_bytes(text, block, count > 0 ? (size_t)count : 0);
    }
}

mxb_status mxb_run_gnuplot(const mxb_text *script, mxb_text *output, bool *installed, mxb_error *error) {
    MXB_TRY(mxb_text_check(script, error));
    __attribute__((cleanup(close_streams))) streams s = {{-1, -1, -1}};
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3 && !fault; i++) {
        s.file[i] = memfd_create("gnuplot", MFD_CLOEXEC);
        fault = s.file[i] < 0 ? errno : posix_spawn_file_actions_adddup2(&actions, s.file[i], i);
    }
    if (!fault && pwrite(s.file[0], script->data, script->length, 0) != (ssize_t)script->length) {
        fault = EFBIG;
    }
    pid_t child = 0;
    char name[] = "gnuplot";
    char no_user_settings[] = "--default-settings";
    fault =
        fault ? fault : posix_spawnp(&child, name, &actions, NULL, (char *[]){name, no_user_settings, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    *installed = fault != ENOENT;
    if (fault) {
        return MXB_FAIL(MXB_SYSTEM, *installed ? "gnuplot could not be started: %s" : MXB_INSTALL_GNUPLOT "%.0s",
                        strerror(fault));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status != 0) { /* a failed plot may still print a picture */
        MXB_TEXT(complaint);
        read_back(s.file[2], &complaint);
        return MXB_FAIL(MXB_SYSTEM, "gnuplot failed: %s",
                        mxb_text_string(&complaint) + (complaint.length > 300 ? complaint.length - 300 : 0));
    }
    read_back(s.file[1], output);
    return mxb_text_check(output, error);
}
