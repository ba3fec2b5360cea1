#include "base/options.h"

#include "base/file.h"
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
    {MXB_PARAM(mxb_options, format, MXB_CHOICE), .choices = "text|csv|json"},
    {MXB_PARAM(mxb_options, holds, MXB_CHOICE), .choices = "probably|uniformly|surely"},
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

/* "90m", "1.5h", "1h30m", "45" (seconds), or Slurm's "H:MM:SS". */
static mxb_status read_duration(const char *label, const char *text, double *seconds, mxb_error *error) {
    static const char units[] = "smhd";
    static const double lengths[] = {1, 60, 3600, 86400};
    const char *at = text;
    *seconds = 0;
    while (strspn(at, "0123456789.") > 0) {
        char number[32];
        double value = 0;
        mxb_format(number, sizeof number, "%.*s", (int)strspn(at, "0123456789."), at);
        at += strlen(number);
        const char *unit = *at ? strchr(units, *at) : units;
        if (!mxb_parse_number(number, &value) || (!unit && *at != ':')) {
            at = text;
            break;
        }
        *seconds = unit ? *seconds + value * lengths[unit - units] : (*seconds + value) * 60;
        at += *at != '\0';
    }
    if (*at || !(*seconds > 0)) {
        return MXB_BAD("%s is '%.60s'; it must be a length of time above 0, such as 30s, 90m, 12h or 2d", label, text);
    }
    return MXB_OK;
}

mxb_status mxb_options_set(mxb_options *options, const char *name, const char *value, mxb_error *error) {
    char label[64];
    mxb_format(label, sizeof label, "--%s", name);
    if (mxb_same(name, "time-limit") || mxb_same(name, "checkpoint-every")) {
        double seconds = 0;
        MXB_TRY(read_duration(label, value, &seconds, error));
        *(name[0] == 't' ? &options->time_limit : &options->checkpoint_every) = seconds;
        return MXB_OK;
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

const mxb_options *mxb_options_or_defaults(const mxb_options *options) {
    return options ? options : &defaults;
}

mxb_monitor mxb_monitor_for(const mxb_options *options) {
    return (mxb_monitor){options->callback, options->user,
                         options->threads ? (int)options->threads : mxb_default_threads(),
                         options->time_limit > 0 ? mxb_seconds() + options->time_limit : 0};
}

mxb_status mxb_require_other_output(const mxb_options *options, const char *input, mxb_error *error) {
    if (options->output && input && mxb_same_file(options->output, input)) {
        return MXB_BAD("the output '%s' is also an input, which is never changed; choose another", options->output);
    }
    return MXB_OK;
}

mxb_status mxb_deliver(mxb_text *text, const mxb_options *options, mxb_write_fn write, void *user, mxb_error *error) {
    MXB_TRY(mxb_text_check(text, error));
    return options->output ? mxb_replace_file(options->output, mxb_text_string(text), text->length, error)
                           : mxb_text_flush(text, write, user, error);
}

const char *mxb_version(void) {
    return MXB_VERSION;
}
