/* The remarks that bear on a verdict, gathered over the cases. */
#include "report/remarks.h"

#include <string.h>

enum { MOST_NOTES = 8 };

/* The words are those of the first case that has any. */
static void say_warning(mxb_text *list, const mxb_remark *kind, const mxb_results *r, size_t claim) {
    MXB_TEXT(first);
    MXB_TEXT(other);
    mxb_case_list later = {0};
    size_t first_case = SIZE_MAX;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        mxb_text *words = first_case == SIZE_MAX ? &first : &other;
        mxb_text_clear(words);
        mxb_say_remark(words, kind, r, c, claim);
        const bool warns =
            kind->weight == MXB_WARNING ? words->length > 0 : strstr(mxb_text_string(words), MXB_BEYOND_CHANCE) != NULL;
        if (warns && words == &first) {
            first_case = c;
        } else if (warns) {
            mxb_list_case(&later, c);
        }
    }
    list->failed |= first.failed || other.failed;
    if (first_case == SIZE_MAX) {
        return;
    }
    if (r->size[MXB_CASE] > 1) {
        mxb_putf(list, "Case %zu%s", first_case, later.count ? " (see also " : ": ");
        if (later.count) {
            mxb_put_case_list(list, &later);
            mxb_put(list, "): ");
        }
    }
    MXB_EACH_SENTENCE(sentence, &first) {
        mxb_putf(list, "%s%s", sentence == first.data ? "" : " ", sentence);
    }
    mxb_end_sentence(list);
}

/* Cases that share a note share a sentence. */
static void say_shared_notes(mxb_text *list, const mxb_results *r, const bool *wanted) {
    MXB_TEXT(own);
    MXB_TEXT(kept);
    mxb_case_list cases[MOST_NOTES] = {{0}};
    bool more = false;
    for (size_t c = 0; c < r->size[MXB_CASE]; c++) {
        mxb_text_clear(&own);
        mxb_say_notes(&own, r, c, wanted);
        MXB_EACH_SENTENCE(sentence, &own) {
            size_t index = 0;
            bool found = false;
            MXB_EACH_SENTENCE(earlier, &kept) {
                found = found || mxb_same(earlier, sentence);
                index += !found;
            }
            more |= index == MOST_NOTES;
            if (index < MOST_NOTES) {
                mxb_put_bytes(&kept, sentence, found ? 0 : strlen(sentence) + 1);
                mxb_list_case(&cases[index], c);
            }
        }
    }
    const mxb_case_list *of_sentence = cases;
    MXB_EACH_SENTENCE(sentence, &kept) {
        if (of_sentence->count < r->size[MXB_CASE]) {
            mxb_put(list, "In ");
            mxb_put_case_list(list, of_sentence);
            mxb_put(list, ", ");
        }
        mxb_put(list, sentence);
        mxb_end_sentence(list);
        of_sentence++;
    }
    if (more) {
        mxb_put(list, "The cases have further notes on what applies, and on what a verdict rests.");
        mxb_end_sentence(list);
    }
    list->failed |= own.failed || kept.failed;
}

void mxb_say_warnings(mxb_text *list, const mxb_results *r) {
    for (const mxb_remark *kind = mxb_remarks; kind < mxb_remarks + mxb_remark_count; kind++) {
        for (size_t claim = 0; kind->weight != MXB_DETAIL && claim < mxb_subjects_of(kind, r); claim++) {
            say_warning(list, kind, r, claim);
        }
    }
    if (mxb_has_variants(r) && !r->work.retested && mxb_compared_targets_differ(r)) {
        mxb_putf(list,
                 "The cases have different targets, and each %s error is measured from its own, so a smaller one "
                 "need not be a better fit.",
                 r->error[mxb_compared_error(r)]);
        mxb_end_sentence(list);
    }
    /* Why the built-in claims never apply is worth a word only if the study is about nothing else. */
    MXB_SCRATCH(scratch);
    bool *shown = mxb_arena_alloc(&scratch, r->size[MXB_CLAIM], sizeof *shown);
    bool has_other_aim = mxb_has_variants(r);
    for (size_t claim = 0; shown && claim < r->size[MXB_CLAIM]; claim++) {
        shown[claim] = mxb_is_worth_showing(r, claim);
        has_other_aim |= shown[claim] && !mxb_built_in_claim_named(r->claim[claim]);
    }
    list->failed |= !shown;
    say_shared_notes(list, r, has_other_aim ? shown : NULL);
}
