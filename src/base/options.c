#include "base/options.h"

#include "base/limits.h"
#include "base/machine.h"

#include <math.h>
#include <string.h>

static const mxb_options defaults = {.delta = NAN, .checkpoint_every = 300};

#define TEXT_OPTION(field)                                                                                             \
    { MXB_PARAM(mxb_options, field, MXB_STRING) }

static const mxb_param params[] = {
    TEXT_OPTION(output),
    TEXT_OPTION(engine),
    TEXT_OPTION(isa),
    TEXT_OPTION(shard),
    TEXT_OPTION(claim),
    TEXT_OPTION(figure),
    TEXT_OPTION(error),
    TEXT_OPTION(x),
    TEXT_OPTION(y),
    TEXT_OPTION(predict),
    {MXB_PARAM(mxb_options, threads, MXB_WHOLE), .least = 1, .most = MXB_MOST_THREADS},
    {MXB_PARAM(mxb_options, run, MXB_WHOLE), .most = MXB_MOST_RUNS - 1},
    {MXB_PARAM(mxb_options, tries, MXB_WHOLE), .least = 1, .most = 1000000000},
    {MXB_PARAM(mxb_options, lags, MXB_WHOLE), .most = 1000},
    {.name = "case", .kind = MXB_WHOLE, .offset = offsetof(mxb_options, case_index), .most = MXB_MOST_CASES - 1},
    {MXB_PARAM(mxb_options, force, MXB_FLAG)},
    {MXB_PARAM(mxb_options, study, MXB_FLAG)},
    {MXB_PARAM(mxb_options, brief, MXB_FLAG)},
    {MXB_PARAM(mxb_options, format, MXB_CHOICE), .choices = "text|csv|json|latex|markdown"},
    {MXB_PARAM(mxb_options, holds, MXB_CHOICE), .choices = "probably|uniformly|surely|on_average"},
    {MXB_PARAM(mxb_options, delta, MXB_OPEN_FRACTION)},
};

mxb_status mxb_options_new(mxb_options **options, mxb_error *error) {
    mxb_arena arena = {0};
    MXB_NEW(*options, &arena, 1);
    **options = defaults;
    (*options)->arena = arena;
    return MXB_OK;
}

void mxb_options_free(mxb_options *options) {
    if (options) {
        mxb_arena arena = options->arena; /* which holds the options themselves */
        mxb_arena_release(&arena);
    }
}

/* Reads the number at *at and moves past it; NaN if there is none. */
static double next_number(const char **at) {
    char number[32];
    double value = 0;
    mxb_format(number, sizeof number, "%.*s", (int)strspn(*at, "0123456789."), *at);
    *at += strlen(number);
    return mxb_parse_number(number, &value) ? value : NAN;
}

/* Slurm's "D-H", "D-H:M" and "D-H:M:S". */
static double seconds_with_days(const char *at) {
    static const double lengths[] = {3600, 60, 1};
    double seconds = 86400 * next_number(&at);
    for (size_t i = 0; i < MXB_COUNT(lengths) && *at == (i == 0 ? '-' : ':'); i++) {
        at++;
        seconds += lengths[i] * next_number(&at);
    }
    return *at ? NAN : seconds;
}

/* "90m", "1.5h", "1h30m", "45" (seconds), or Slurm's "M:S" and "H:M:S". */
static double seconds_with_units(const char *at) {
    static const char units[] = "smhd";
    static const double lengths[] = {1, 60, 3600, 86400};
    double seconds = 0;
    while (*at) {
        const double value = next_number(&at);
        const char *unit = *at ? strchr(units, *at) : units;
        if (!unit && *at != ':') {
            return NAN;
        }
        seconds = unit ? seconds + value * lengths[unit - units] : (seconds + value) * 60;
        at += *at != '\0';
    }
    return seconds;
}

static mxb_status read_duration(const char *label, const char *text, double *seconds, mxb_error *error) {
    const double given = mxb_word_index("unlimited|infinite", text) >= 0 ? INFINITY
                         : strchr(text, '-')                             ? seconds_with_days(text)
                                                                         : seconds_with_units(text);
    if (!(given > 0)) {
        return MXB_BAD("%s is '%.60s'; it must be a length of time above 0, such as 30s, 90m, 12h, 2d or 1-12:00:00",
                       label, text);
    }
    *seconds = given;
    return MXB_OK;
}

mxb_status mxb_options_set(mxb_options *options, const char *name, const char *value, mxb_error *error) {
    char label[64];
    mxb_format(label, sizeof label, "--%s", name);
    if (mxb_same(name, "time-limit")) {
        return read_duration(label, value, &options->time_limit, error);
    }
    if (mxb_same(name, "checkpoint-every")) {
        return read_duration(label, value, &options->checkpoint_every, error);
    }
    mxb_nearest nearest = {.wanted = name};
    for (const mxb_param *param = params; param < params + MXB_COUNT(params); param++) {
        if (mxb_same(param->name, name)) {
            mxb_node *node = NULL;
            mxb_options changed = *options;
            MXB_TRY(mxb_node_scalar(&options->arena, value, (mxb_place){0}, &node, error));
            MXB_TRY(mxb_bind_value(param, node, label, &changed, error));
            changed.arena = options->arena;
            changed.has_run |= mxb_same(name, "run");
            changed.has_case |= mxb_same(name, "case");
            *options = changed;
            return MXB_OK;
        }
        mxb_nearest_offer(&nearest, param->name);
    }
    return MXB_BAD("unknown option '%.60s'; the nearest is '%s'", name, nearest.best);
}

void mxb_options_set_progress(mxb_options *options, mxb_progress_fn callback, void *user) {
    options->callback = callback;
    options->user = user;
}

typedef struct {
    mxb_progress_fn callback;
    void *user;
    double seconds, next;
    int cancelled;
} sparing_progress;

static int spare_callback(const mxb_progress *progress, void *user) {
    sparing_progress *own = user;
    if (progress->note || (!own->cancelled && mxb_seconds() >= own->next)) {
        own->cancelled |= own->callback(progress, own->user);
        own->next = mxb_seconds() + own->seconds;
    }
    return own->cancelled;
}

mxb_status mxb_options_set_sparing_progress(mxb_options *options, mxb_progress_fn callback, void *user, double seconds,
                                            mxb_error *error) {
    MXB_ARRAY(sparing_progress, own, &options->arena, 1);
    *own = (sparing_progress){callback, user, seconds};
    mxb_options_set_progress(options, callback ? spare_callback : NULL, own);
    return MXB_OK;
}

mxb_status mxb_require_format(const mxb_options *options, const char *known, const char *what, mxb_error *error) {
    static const char *const names[] = {"text", "csv", "json", "latex", "markdown"};
    const int first = (int)strcspn(known, "|");
    return mxb_word_index(known, names[options->format]) >= 0
               ? MXB_OK
               : MXB_BAD("%s as %.*s or %s, not %s", what, first, known, known + first + 1, names[options->format]);
}

const mxb_options *mxb_options_or_defaults(const mxb_options *options) {
    return options ? options : &defaults;
}

mxb_monitor mxb_monitor_for(const mxb_options *options) {
    return (mxb_monitor){options->callback, options->user,
                         options->threads ? (int)options->threads : mxb_default_threads(),
                         options->time_limit > 0 ? mxb_seconds() + options->time_limit : 0};
}

const char *mxb_version(void) {
    return MXB_VERSION;
}
