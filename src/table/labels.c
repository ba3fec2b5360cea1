#include "table/labels.h"

#include "base/limits.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 2 * MXB_MOST_STATES };

mxb_status mxb_labels_new(mxb_arena *arena, int match_case, const char *section, mxb_labels *labels, mxb_error *error) {
    *labels = (mxb_labels){.arena = arena, .match_case = match_case, .section = section};
    MXB_NEW(labels->name, arena, MXB_MOST_STATES);
    MXB_NEW(labels->slot, arena, SLOTS);
    return MXB_OK;
}

/* macOS may write an accent apart from its letter. This joins the pairs that Latin-1 has. */
static const char *composed(const char *name, mxb_word *room) {
    static const char letters[] = "AAAAAA.CEEEEIIII.NOOOOO..UUUUY..aaaaaa.ceeeeiiii.nooooo..uuuuy.y"; /* from U+C0 */
    static const char accents[] = "@ABCHJ.g@ABH@ABH.C@ABCH..@ABHA..@ABCHJ.g@ABH@ABH.C@ABCH..@ABHA.H"; /* @ is U+300 */
    if (!strchr(name, '\xCC') || strlen(name) >= sizeof room->text) {
        return name;
    }
    char *end = room->text;
    while (*name) {
        size_t i = name[0] != '.' && name[1] == '\xCC' ? 0 : sizeof letters - 1;
        while (letters[i] && (letters[i] != name[0] || accents[i] + 0x40 != (unsigned char)name[2])) {
            i++;
        }
        if (letters[i]) {
            *end++ = '\xC3';
            *end++ = (char)(0x80 + i);
            name += 3;
        } else {
            *end++ = *name++;
        }
    }
    *end = '\0';
    return room->text;
}

/* A whole number is the same label however it was saved: 2, 2.0, 2,00 or 2.000e+00. */
static const char *canonical(const char *name, mxb_word *room) {
    double value = 0;
    const char *mark = strpbrk(name, ".,");
    if (mark && mxb_cell_parse(name, *mark == '.' ? MXB_DECIMAL_POINT : MXB_DECIMAL_COMMA, &value) && value > -1e15 &&
        value < 1e15 && value == (double)(int64_t)value && !strpbrk(name, "%/")) {
        *room = mxb_exact(value);
        return room->text;
    }
    return composed(name, room);
}

static uint32_t *slot_of(const mxb_labels *labels, const char *name) {
    uint32_t hash = 2166136261U; /* FNV-1a, blind to letter case */
    for (const char *at = name; *at; at++) {
        hash = (hash ^ ((unsigned char)*at | 0x20U)) * 16777619U;
    }
    for (;; hash++) {
        uint32_t *slot = &labels->slot[hash % SLOTS];
        if (!*slot || (labels->match_case == MXB_YES ? mxb_same : mxb_same_folded)(labels->name[*slot - 1], name)) {
            return slot;
        }
    }
}

size_t mxb_labels_find(const mxb_labels *labels, const char *name) {
    mxb_word room;
    return (size_t)*slot_of(labels, canonical(name, &room)) - 1;
}

mxb_status mxb_labels_add(mxb_labels *labels, const char *name, mxb_place place, size_t *number, mxb_error *error) {
    mxb_word room;
    name = canonical(name, &room);
    uint32_t *slot = slot_of(labels, name);
    if (!*slot) {
        if (labels->count == MXB_MOST_STATES) {
            return MXB_BAD_AT(place, "'%.60s' is state number %d, past the limit of %d states", name,
                              MXB_MOST_STATES + 1, MXB_MOST_STATES);
        }
        MXB_TRY(mxb_keep(name, labels->arena, &labels->name[labels->count], error));
        *slot = (uint32_t)++labels->count;
    } else if (labels->match_case == MXB_AUTO && !mxb_same(labels->name[*slot - 1], name)) {
        return MXB_BAD_AT(place,
                          "'%.60s' and '%.60s' differ only in letter case; set %s.match_case to true if they "
                          "are two states, or to false if they are one",
                          name, labels->name[*slot - 1], labels->section);
    }
    *number = *slot - 1;
    return MXB_OK;
}

mxb_status mxb_labels_add_new(mxb_labels *labels, const char *name, mxb_place place, mxb_error *error) {
    const size_t expected = labels->count;
    size_t number = 0;
    MXB_TRY(mxb_labels_add(labels, name, place, &number, error));
    return number == expected ? MXB_OK : MXB_BAD_AT(place, "the label '%.60s' is given twice; rename one", name);
}

mxb_status mxb_labels_from(mxb_arena *arena, const char *const *names, size_t count, mxb_labels *labels,
                           mxb_error *error) {
    *labels = (mxb_labels){0};
    for (int match_case = MXB_NO; match_case >= MXB_YES && labels->count < count; match_case--) {
        MXB_TRY(mxb_labels_new(arena, match_case, "", labels, error));
        for (size_t i = 0, number = 0; i < count; i++) {
            MXB_TRY(mxb_labels_add(labels, names[i], (mxb_place){0}, &number, error));
        }
    }
    return MXB_OK;
}

bool mxb_is_serial(const char *name, size_t position, const char *first_name) {
    const size_t prefix = strcspn(first_name, "0123456789");
    mxb_word rooms[2];
    const bool from_one = mxb_same(canonical(first_name + prefix, &rooms[0]), "1");
    return strncmp(name, first_name, prefix) == 0 &&
           mxb_same(canonical(name + prefix, &rooms[1]), mxb_exact((double)(position + from_one)).text);
}

static double value_of(const char *name) {
    double value = 0;
    if (!mxb_cell_parse(name, strchr(name, ',') ? MXB_DECIMAL_COMMA : MXB_DECIMAL_POINT, &value)) {
        mxb_cell_parse(name, MXB_DECIMAL_POINT, &value);
    }
    return value;
}

static int by_text(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_value(const void *a, const void *b) {
    const double x = value_of(*(const char *const *)a);
    const double y = value_of(*(const char *const *)b);
    return x == y ? by_text(a, b) : (x > y) - (x < y);
}

void mxb_labels_sort(mxb_labels *labels) {
    bool numeric = true;
    for (size_t i = 0; i < labels->count; i++) {
        numeric = numeric && mxb_cell_is_number(labels->name[i]);
    }
    qsort((void *)labels->name, labels->count, sizeof(const char *), numeric ? by_value : by_text);
    memset(labels->slot, 0, SLOTS * sizeof *labels->slot);
    for (size_t i = 0; i < labels->count; i++) {
        *slot_of(labels, labels->name[i]) = (uint32_t)i + 1;
    }
}

const char *mxb_labels_nearest(const char *const *names, size_t count, const char *wanted) {
    mxb_nearest nearest = {.wanted = wanted, .best = NULL};
    for (size_t i = 0; i < count; i++) {
        mxb_nearest_offer(&nearest, names[i]);
    }
    return nearest.best ? nearest.best : "";
}
