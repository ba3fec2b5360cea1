/* mxb_hunt: searches, simplifies, confirms on a fresh seed, and writes the study. */
#include "hunt/hunt.h"

#include "base/escape.h"
#include "base/file.h"
#include "report/words.h"

#include <string.h>

enum { DEFAULT_TRIES = 2000, SURE_SEARCH_RUNS = 64, FINAL_TIMES = 30 };

static const char HEADING[] = "# Found by `mixbound hunt`; `mixbound run` on this file gives the verdict.\n";

static mxb_status choose_claim(const mxb_plan *plan, const char *name, mxb_hunt_space *space, mxb_error *error) {
    const mxb_cases *cases = &plan->cases;
    mxb_nearest nearest = {.wanted = name ? name : ""};
    for (; space->claim < cases->claims && !mxb_same(cases->claim[space->claim].name, name); space->claim++) {
        mxb_nearest_offer(&nearest, cases->claim[space->claim].name);
    }
    if (space->claim == cases->claims) {
        return name ? MXB_BAD("the study has no claim '%.60s'; the nearest is '%.60s'", name, nearest.best)
                    : MXB_BAD("say which claim to hunt for, as in --claim published.sampling");
    }
    const mxb_claim *claim = &cases->claim[space->claim];
    double rarest = 1;
    for (size_t d = 0; d < cases->deltas; d++) {
        rarest = fmin(rarest, cases->delta[d]);
    }
    space->mode = (mxb_claim_mode)claim->mode;
    space->error = claim->error;
    space->needs_moments = claim->takes_moments;
    space->seed = cases->seed;
    space->runs = cases->runs;
    const size_t enough =
        space->mode == MXB_SURELY ? SURE_SEARCH_RUNS : mxb_round_up((size_t)fmax(256, 8 / rarest), MXB_PACK);
    space->search_runs = MXB_MIN(cases->runs, enough);
    return MXB_OK;
}

/* A file that a hunt wrote may be replaced by the next; any other needs --force. */
static mxb_status check_output(const mxb_plan *plan, const mxb_options *options, mxb_file_lock *lock,
                               mxb_error *error) {
    MXB_TEXT(old);
    if (!options->output) {
        return MXB_OK;
    }
    MXB_TRY(mxb_plan_spare_inputs(plan, options, error));
    MXB_TRY(mxb_lock_file(options->output, lock, error));
    if (!options->force && mxb_file_exists(options->output)) {
        MXB_TRY(mxb_read_file(options->output, (mxb_place){0}, MXB_MOST_STUDY_BYTES, &old, error));
        if (old.length && !mxb_starts_with(old.data, HEADING)) {
            return MXB_BAD("'%s' exists, and no hunt wrote it; choose another output, or pass --force to replace it",
                           options->output);
        }
    }
    return MXB_OK;
}

typedef struct {
    mxb_arena *arena;
    const mxb_options *options;
    const mxb_hunt_space *space;
    const char *claim;
    mxb_text document;
} finale;

static void release_finale(finale *f) {
    mxb_text_release(&f->document);
}

static mxb_status write_study(finale *f, mxb_node *tree, mxb_error *error) {
    mxb_text_clear(&f->document);
    mxb_putf(&f->document, "The worst instance found for %s", f->claim);
    MXB_TRY(mxb_text_check(&f->document, error));
    MXB_TRY(mxb_node_set_text(f->arena, tree, "title", f->document.data, error));
    char seed[24];
    mxb_format(seed, sizeof seed, "%llu", (unsigned long long)f->space->seed + 1);
    MXB_TRY(mxb_node_set_text(f->arena, tree, "seed", seed, error));
    mxb_text_clear(&f->document);
    mxb_put(&f->document, HEADING);
    mxb_put_document(&f->document, tree);
    MXB_TRY(mxb_text_check(&f->document, error));
    return f->options->output ? mxb_replace_file(f->options->output, f->document.data, f->document.length, error)
                              : MXB_OK;
}

/* Runs the study exactly as it was written, on a seed that the search never saw. */
static mxb_status confirm(finale *f, mxb_node *tree, mxb_results **results, mxb_error *error) {
    MXB_STUDY(written);
    mxb_options options = f->space->options;
    options.callback = f->options->callback;
    options.user = f->options->user;
    MXB_TRY(write_study(f, tree, error));
    MXB_TRY(mxb_study_parse(f->document.data, &written, error));
    const mxb_arena own = written->arena;
    mxb_node *root = written->root;
    *written = *f->space->study; /* for a program's own chain and kernel */
    written->arena = own;
    written->root = root;
    mxb_results_release(results);
    MXB_TRY(mxb_run(written, &options, results, error));
    mxb_results_keep_claim(*results, f->space->claim);
    return MXB_OK;
}

static void put_account(mxb_text *out, const finale *f, const mxb_results *r, uint64_t tried) {
    MXB_TEXT(words);
    size_t d = 0;
    const mxb_verdict verdict = mxb_worst_verdict(r, 0, 0, &d);
    if (verdict == MXB_REFUTED) {
        mxb_putf(&words, "Found a counter-example in %s tries, and confirmed it on the fresh seed %s.",
                 mxb_grouped((double)tried).text, r->seed);
        mxb_put_bytes(&words, "", 1);
        mxb_say_refutations(&words, r, 0);
    } else {
        for (size_t other = 0; other < r->size[MXB_DELTA]; other++) {
            d = r->slack[other] < r->slack[d] ? other : d;
        }
        mxb_putf(&words,
                 "Found no counter-example to %s in %s tries. That is no proof. On the fresh seed %s the tightest "
                 "instance has slack %s, at t = %s%s%s, and the verdict: %s.",
                 f->claim, mxb_grouped((double)tried).text, r->seed, mxb_short(r->slack[d], 4).text,
                 mxb_grouped(r->slack_t[d]).text, f->space->mode == MXB_SURELY ? "" : " and delta = ",
                 f->space->mode == MXB_SURELY ? "" : mxb_exact(r->delta[d]).text, mxb_verdict_name(verdict));
    }
    out->failed |= words.failed;
    MXB_EACH_SENTENCE(sentence, &words) {
        mxb_put_wrapped(out, "", sentence);
    }
    mxb_putf(out, "\n%s", f->document.data);
}

static mxb_status finish(finale *f, const mxb_monitor *monitor, mxb_node *found, mxb_results **results,
                         mxb_error *error) {
    mxb_node *simple = found;
    MXB_TRY(mxb_simplify(f->arena, f->space, monitor, &simple, error));
    MXB_TRY(confirm(f, simple, results, error));
    return mxb_results_refuted(*results) || simple == found ? MXB_OK : confirm(f, found, results, error);
}

mxb_status mxb_hunt(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                    mxb_results **results, mxb_error *error) {
    MXB_SERIAL_BLAS();
    MXB_SCRATCH(arena);
    MXB_FILE_LOCK(lock);
    MXB_PLAN(plan);
    MXB_RESULTS(confirmed);
    MXB_TEXT(out);
    options = mxb_options_or_defaults(options);
    const mxb_monitor monitor = mxb_monitor_for(options);
    mxb_hunt_space space = {.study = study, .options = {.threads = options->threads, .checkpoint_every = INFINITY}};
    *results = NULL;
    MXB_TRY(mxb_plan_open(study, study->root, &space.options, &plan, error));
    MXB_TRY(choose_claim(&plan, options->claim, &space, error));
    MXB_TRY(mxb_space_open(&arena, &plan, &space, error));
    MXB_TRY(mxb_plan_prepare(&plan, &space.options, &monitor,
                             error)); /* a fault in the study itself is the user's to see */
    MXB_TRY(check_output(&plan, options, &lock, error));
    __attribute__((cleanup(release_finale))) finale f = {&arena, options, &space, options->claim, {0}};
    MXB_ARRAY(double, point, &arena, space.variables);
    mxb_outcome best = {.log_slack = INFINITY};
    uint64_t tried = 0;
    mxb_status status =
        mxb_search(&space, options->tries ? options->tries : DEFAULT_TRIES, &monitor, point, &best, &tried, error);
    if (status == MXB_SYSTEM || (status == MXB_STOPPED && !(best.log_slack < MXB_NO_SLACK))) {
        return status;
    }
    if (!(best.log_slack < MXB_NO_SLACK)) {
        const char *note = plan.results->claim_note[space.claim];
        return MXB_BAD("%s has a slack on none of the %s instances that were tried; %s", options->claim,
                       mxb_grouped((double)tried).text,
                       plan.results->applies[space.claim] > 0 ? "check the ranges under hunt" : note);
    }
    mxb_node *found = NULL;
    MXB_TRY(mxb_space_instance(&arena, &space, point, &found, error));
    MXB_TRY(mxb_set_times(&arena, &space, found, FINAL_TIMES, error));
    status = status == MXB_OK ? finish(&f, &monitor, found, &confirmed, error) : status;
    if (status == MXB_STOPPED) {
        MXB_TRY(write_study(&f, found, error));
        return MXB_FAIL(MXB_STOPPED,
                        "stopped; the best instance so far, with slack %.4g and not yet confirmed, is in '%s'",
                        exp(best.log_slack), options->output ? options->output : "no file");
    }
    MXB_TRY(status);
    put_account(&out, &f, confirmed, tried);
    MXB_TRY(mxb_text_flush(&out, write, user, error));
    *results = confirmed;
    confirmed = NULL;
    return MXB_OK;
}
