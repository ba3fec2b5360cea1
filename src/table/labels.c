#include "table/labels.h"

#include "base/limits.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, STORE_BYTES = 16384 };

static const char DIGITS[] = "0123456789";

static mxb_status make_room(mxb_labels *labels, size_t capacity, mxb_error *error) {
    const mxb_labels old = *labels;
    labels->capacity = capacity;
    MXB_NEW(labels->name, labels->arena, capacity);
    MXB_NEW(labels->spelling, labels->arena, capacity);
    MXB_NEW(labels->slot, labels->arena, 2 * capacity);
    for (size_t i = 0; i < old.count; i++) {
        labels->name[i] = old.name[i];
        labels->spelling[i] = old.spelling[i];
    }
    return MXB_OK;
}

mxb_status mxb_labels_new(mxb_arena *arena, int match_case, const char *section, mxb_labels *labels, mxb_error *error) {
    *labels = (mxb_labels){.arena = arena, .match_case = match_case, .section = section};
    return make_room(labels, FIRST_CAPACITY, error);
}

/* Most large files number their states, and an array finds those far sooner than a hash does. */
static mxb_status expect_ids(mxb_labels *labels, size_t most, mxb_error *error) {
    labels->ids = most + 1;
    MXB_NEW(labels->by_id, labels->arena, labels->ids);
    return MXB_OK;
}

/* NULL unless the name is a small number in plain digits. */
static uint32_t *id_of(const mxb_labels *labels, const char *name) {
    size_t id = 0;
    const char *at = name;
    for (; *at >= '0' && *at <= '9' && id < labels->ids; at++) {
        id = 10 * id + (size_t)(*at - '0');
    }
    return !*at && at > name && id < labels->ids && (*name != '0' || !name[1]) ? &labels->by_id[id] : NULL;
}

/* Whether the name could be a whole number with `mark` between its thousands: 1,000 or 12,345,678. */
static bool is_grouped(const char *name, char mark) {
    name += *name == '-';
    const size_t lead = strspn(name, DIGITS);
    const char *at = name + lead;
    while (*at == mark && strspn(at + 1, DIGITS) == 3) {
        at += 4;
    }
    return lead >= 1 && lead <= 3 && *name != '0' && at > name + lead && !*at;
}

/* How one mark is used in a set of names. */
typedef struct {
    bool round;   /* 1,000 */
    bool uneven;  /* 1,001 */
    bool decimal; /* 1,5 */
    bool absent;  /* 999 */
} mark_uses;

static void note_use(const char *name, char mark, mark_uses *uses) {
    if (!strchr(name, mark)) {
        uses->absent = uses->absent || name[0];
    } else if (is_grouped(name, mark)) {
        const bool round = mxb_ends_with(name, "000");
        uses->round = uses->round || round;
        uses->uneven = uses->uneven || !round;
    } else {
        uses->decimal = uses->decimal || mxb_cell_is_number(name);
    }
}

/* It matters only if some name, such as 1,000, would otherwise be a small whole number. Programs often pad decimals to
 * three places with a point, and seldom with a comma, so a point needs more evidence. */
static bool groups_thousands(const mxb_table *table, mxb_label_cells cells, char mark) {
    mark_uses uses = {0};
    for (size_t i = cells.first; i < table->rows; i++) {
        note_use(mxb_cell(&table->row[i], cells.column[0]), mark, &uses);
        note_use(mxb_cell(&table->row[i], cells.column[1]), mark, &uses);
    }
    for (size_t j = 1; cells.header && j < cells.header->filled; j++) {
        note_use(cells.header->cell[j], mark, &uses);
    }
    const int decimal = table->source.options.decimal;
    if (decimal != MXB_DECIMAL_UNKNOWN) {
        return uses.round && !uses.decimal && (decimal == MXB_DECIMAL_POINT) == (mark == ',');
    }
    return uses.round && !uses.decimal && (mark == ',' ? uses.absent || uses.uneven : uses.absent && uses.uneven);
}

mxb_status mxb_labels_for(mxb_arena *arena, const mxb_table *table, mxb_label_cells cells, mxb_labels *labels,
                          mxb_error *error) {
    MXB_TRY(mxb_labels_new(arena, table->source.options.match_case, table->source.section, labels, error));
    labels->input = &table->source.input;
    labels->match_numbers = table->source.options.match_numbers;
    for (const char *mark = ".,"; *mark; mark++) {
        if (groups_thousands(table, cells, *mark)) {
            labels->thousands = *mark;
        }
    }
    return expect_ids(labels, 2 * table->rows, error);
}

typedef struct {
    mxb_word number;
    mxb_name_buffer name;
} label_buffer;

/* A whole number is the same label however it was saved: 2, 2.0, 2,00 or 2.000e+00. So is a name, though macOS may
 * write an accent apart from its letter. */
static const char *canonical(const char *name, label_buffer *room) {
    double value = 0;
    const char *mark = strpbrk(name, ".,");
    if (mark && mxb_cell_parse(name, *mark == '.' ? MXB_DECIMAL_POINT : MXB_DECIMAL_COMMA, &value) && value > -1e15 &&
        value < 1e15 && value == (double)(int64_t)value && !strpbrk(name, "%/")) {
        room->number = mxb_exact(value);
        return room->number.text;
    }
    return mxb_normalize(name, MXB_NFC, &room->name);
}

static bool same_label(const mxb_labels *labels, const char *a, const char *b) {
    return labels->match_case == MXB_YES ? mxb_same(a, b) : mxb_same_folded(a, b);
}

static size_t first_slot(const mxb_labels *labels, const char *name) {
    uint64_t hash = 14695981039346656037U; /* FNV-1a, blind to letter case */
    for (const char *at = name; *at; at++) {
        hash = (hash ^ ((unsigned char)*at | 0x20U)) * 1099511628211U;
    }
    return (hash * 0x9E3779B97F4A7C15 >> 32) & (2 * labels->capacity - 1);
}

static uint32_t *slot_of(const mxb_labels *labels, const char *name) {
    for (size_t at = first_slot(labels, name);; at = (at + 1) & (2 * labels->capacity - 1)) {
        uint32_t *slot = &labels->slot[at];
        if (!*slot || same_label(labels, labels->name[*slot - 1], name)) {
            return slot;
        }
    }
}

/* Into empty slots. The names are known to differ. */
static void hash_all(const mxb_labels *labels) {
    for (size_t i = 0; i < labels->count; i++) {
        size_t at = first_slot(labels, labels->name[i]);
        while (labels->slot[at]) {
            at = (at + 1) & (2 * labels->capacity - 1);
        }
        labels->slot[at] = (uint32_t)i + 1;
    }
}

static const char *stored_form(const mxb_labels *labels, const char *name, label_buffer *room) {
    const bool as_text = labels->match_numbers == MXB_NO || (labels->thousands && is_grouped(name, labels->thousands));
    return as_text ? mxb_normalize(name, MXB_NFC, &room->name) : canonical(name, room);
}

/* The hash is blind only to the case of ASCII letters. This finds the one name that differs in the case of others. */
static size_t find_in_other_case(const mxb_labels *labels, const char *name) {
    mxb_name_buffer buffers[2];
    const char *wanted = mxb_normalize(name, MXB_NFKC_CASEFOLD, &buffers[0]);
    size_t found = SIZE_MAX;
    size_t matches = 0;
    for (size_t i = 0; i < labels->count; i++) {
        if (mxb_same_folded(mxb_normalize(labels->name[i], MXB_NFKC_CASEFOLD, &buffers[1]), wanted)) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : SIZE_MAX;
}

size_t mxb_labels_find(const mxb_labels *labels, const char *name) {
    label_buffer room;
    const uint32_t *id = id_of(labels, name);
    uint32_t slot = id && *id ? *id : *slot_of(labels, name);
    if (!slot) {
        slot = *slot_of(labels, canonical(name, &room));
    }
    if (slot) {
        return slot - 1;
    }
    return labels->match_case == MXB_YES || mxb_is_ascii(name) ? SIZE_MAX : find_in_other_case(labels, name);
}

/* Two spellings of one whole number are most often a column of integers beside one of floats. They can also be codes
 * such as 250.0 and 250.00, or 1 and a thousand. */
static mxb_status report_merger(mxb_labels *labels, const char *earlier, const char *name, size_t line,
                                mxb_error *error) {
    if (labels->match_numbers != MXB_AUTO || !labels->input || !mxb_cell_is_number(name) || mxb_same(earlier, name)) {
        return MXB_OK;
    }
    labels->match_numbers = MXB_YES; /* once is enough */
    const bool padded = strlen(name) == strlen(earlier) + 2 || strlen(earlier) == strlen(name) + 2;
    const bool integer_and_float = padded && (!strpbrk(earlier, ".,") || !strpbrk(name, ".,"));
    return (integer_and_float ? mxb_warn : mxb_doubt)(
        labels->input, line, error,
        "'%.40s' and '%.40s' are by default one label; set %s.match_numbers to false if they are two, or to true",
        earlier, name, labels->section);
}

void mxb_labels_expect(const mxb_labels *labels, const mxb_table *table, size_t row, size_t column) {
    enum { AHEAD = 16 };
    if (row + AHEAD < table->rows) {
        const char *name = mxb_cell(&table->row[row + AHEAD], column);
        const uint32_t *id = id_of(labels, name);
        __builtin_prefetch(id ? id : &labels->slot[first_slot(labels, name)]);
    }
}

static mxb_status keep_name(mxb_labels *labels, const char *name, const char **kept, mxb_error *error) {
    const size_t bytes = strlen(name) + 1;
    if (bytes > labels->store_left) {
        labels->store_left = MXB_MAX(bytes, STORE_BYTES + labels->count);
        MXB_NEW(labels->store, labels->arena, labels->store_left);
    }
    *kept = memcpy(labels->store, name, bytes);
    labels->store += bytes;
    labels->store_left -= bytes;
    return MXB_OK;
}

mxb_status mxb_labels_add(mxb_labels *labels, const char *name, mxb_place place, size_t *number, mxb_error *error) {
    uint32_t *id = id_of(labels, name);
    if (id && *id) {
        *number = *id - 1;
        return MXB_OK;
    }
    if (labels->count == labels->capacity) {
        MXB_TRY(make_room(labels, 4 * labels->capacity, error));
        hash_all(labels);
    }
    label_buffer room;
    const char *spelling = name;
    name = stored_form(labels, name, &room);
    uint32_t *slot = slot_of(labels, name);
    if (!*slot) {
        if (labels->count == MXB_MOST_STATES) {
            return MXB_BAD_AT(place, "'%.60s' is state number %d, past the limit of %d states", name,
                              MXB_MOST_STATES + 1, MXB_MOST_STATES);
        }
        MXB_TRY(keep_name(labels, name, &labels->name[labels->count], error));
        labels->spelling[labels->count] = spelling;
        *slot = (uint32_t)++labels->count;
    } else if (labels->match_case == MXB_AUTO && !mxb_same(labels->name[*slot - 1], name)) {
        return MXB_BAD_AT(place,
                          "'%.60s' and '%.60s' differ only in letter case; set %s.match_case to true if they "
                          "are two states, or to false if they are one",
                          name, labels->name[*slot - 1], labels->section);
    }
    *number = *slot - 1;
    if (id) {
        *id = *slot;
    }
    if (!mxb_is_ascii(spelling) && mxb_same(spelling, labels->name[*number]) && !mxb_cell_is_number(name)) {
        labels->spelling[*number] = spelling; /* a name that is spelt both ways sorts by its composed form */
    }
    return report_merger(labels, labels->spelling[*number], spelling, place.line, error);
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
    static const mxb_maybe match_case[] = {MXB_NO, MXB_YES};
    for (size_t attempt = 0; attempt < MXB_COUNT(match_case) && labels->count < count; attempt++) {
        MXB_TRY(mxb_labels_new(arena, (int)match_case[attempt], "", labels, error));
        labels->match_numbers = MXB_NO;
        MXB_TRY(expect_ids(labels, 2 * count, error));
        for (size_t i = 0, number = 0; i < count; i++) {
            MXB_TRY(mxb_labels_add(labels, names[i], (mxb_place){0}, &number, error));
        }
    }
    return MXB_OK;
}

bool mxb_is_serial(const char *name, size_t position, const char *first_name) {
    const size_t prefix = strcspn(first_name, DIGITS);
    label_buffer rooms[2];
    const bool from_one = mxb_same(canonical(first_name + prefix, &rooms[0]), "1");
    return strncmp(name, first_name, prefix) == 0 &&
           mxb_same(canonical(name + prefix, &rooms[1]), mxb_exact((double)(position + from_one)).text);
}

mxb_status mxb_serial_names(mxb_arena *arena, size_t count, size_t first, const char ***names, mxb_error *error) {
    enum { ROOM = 10 }; /* for the number of any state */
    MXB_ARRAY(char, text, arena, ROOM *count);
    MXB_ARRAY(const char *, made, arena, count);
    for (size_t i = 0; i < count; i++, text += ROOM) {
        mxb_format(text, ROOM, "%zu", i + first);
        made[i] = text;
    }
    *names = made;
    return MXB_OK;
}

mxb_status mxb_number_states_like(mxb_arena *arena, const mxb_labels *rows, size_t count, const char *const **states,
                                  mxb_error *error) {
    const char **names = NULL;
    MXB_TRY(mxb_serial_names(arena, count, mxb_labels_find(rows, "0") == SIZE_MAX ? 1 : 0, &names, error));
    *states = names;
    return MXB_OK;
}

static double value_of(const char *name, char thousands) {
    double value = 0;
    const bool comma = thousands ? thousands == '.' : strchr(name, ',') != NULL;
    if (!mxb_cell_parse(name, comma ? MXB_DECIMAL_COMMA : MXB_DECIMAL_POINT, &value)) {
        mxb_cell_parse(name, comma ? MXB_DECIMAL_POINT : MXB_DECIMAL_COMMA, &value);
    }
    return value;
}

typedef struct {
    const char *name, *spelling;
    double value; /* 0 unless all the names are numbers */
    uint32_t number;
} label_order;

/* The order of the states decides which samples a seed gives, so this rule is fixed: a name sorts as the file spells
 * it, but for the accented letters of Latin-1, which are composed in a name that fits a word. */
static const char *sort_key(const label_order *label, mxb_word *room) {
    const char *at = label->spelling;
    if (mxb_is_ascii(at) || mxb_cell_is_number(label->name)) {
        return label->name;
    }
    if (strlen(at) >= sizeof room->text) {
        return at;
    }
    char *end = room->text;
    while (*at) {
        mxb_name_buffer buffer;
        const bool accented = (unsigned char)at[0] < 0x80 && at[1] == '\xCC';
        const char *letter = accented ? mxb_normalize((char[]){at[0], at[1], at[2], '\0'}, MXB_NFC, &buffer) : "";
        if (letter[0] == '\xC3') { /* U+00C0 to U+00FF */
            *end++ = letter[0];
            *end++ = letter[1];
            at += 3;
        } else {
            *end++ = *at++;
        }
    }
    *end = '\0';
    return room->text;
}

static int by_value_then_text(const void *a, const void *b) {
    const double x = ((const label_order *)a)->value;
    const double y = ((const label_order *)b)->value;
    mxb_word rooms[2];
    return x != y ? (x > y) - (x < y) : strverscmp(sort_key(a, &rooms[0]), sort_key(b, &rooms[1]));
}

/* Names that are all in `by_id` are in order there. */
static bool order_by_id(const mxb_labels *labels, label_order *order) {
    size_t found = 0;
    for (size_t id = 0; id < labels->ids; id++) {
        const size_t i = labels->by_id[id];
        if (i && found < labels->count) {
            order[found++] = (label_order){labels->name[i - 1], labels->spelling[i - 1], 0, (uint32_t)i - 1};
        }
    }
    return found == labels->count;
}

static void order_by_comparing(const mxb_labels *labels, label_order *order) {
    bool numeric = true;
    for (size_t i = 0; numeric && i < labels->count; i++) {
        numeric = mxb_cell_is_number(labels->name[i]);
    }
    for (size_t i = 0; i < labels->count; i++) {
        const double value = numeric ? value_of(labels->name[i], labels->thousands) : 0;
        order[i] = (label_order){labels->name[i], labels->spelling[i], value, (uint32_t)i};
    }
    qsort(order, labels->count, sizeof *order, by_value_then_text);
}

mxb_status mxb_labels_sort(mxb_labels *labels, uint32_t *renumbered, mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(label_order, order, &scratch, labels->count);
    if (!order_by_id(labels, order)) {
        order_by_comparing(labels, order);
    }
    for (size_t i = 0; i < labels->count; i++) {
        labels->name[i] = order[i].name;
        labels->spelling[i] = order[i].spelling;
        renumbered[order[i].number] = (uint32_t)i;
    }
    labels->ids = 0;
    memset(labels->slot, 0, 2 * labels->capacity * sizeof *labels->slot);
    hash_all(labels);
    return MXB_OK;
}

/* The name without closing punctuation, and with plain characters for variants such as full-width digits. */
static mxb_word plain_form(const char *name) {
    mxb_name_buffer buffer;
    mxb_word plain;
    mxb_format(plain.text, sizeof plain.text, "%s", mxb_normalize(name, MXB_NFKC_CASEFOLD, &buffer));
    const size_t length = strlen(plain.text);
    if (length > 1 && strchr(".,;", plain.text[length - 1])) {
        plain.text[length - 1] = '\0';
    }
    return plain;
}

mxb_status mxb_labels_warn_of_twins(const mxb_labels *labels, mxb_error *error) {
    for (size_t i = 0; labels->match_case != MXB_YES && i < labels->count; i++) {
        const size_t twin = id_of(labels, labels->name[i]) ? 0 : *slot_of(labels, plain_form(labels->name[i]).text);
        if (twin && twin - 1 != i) {
            return mxb_warn(labels->input, 0, error,
                            "'%.60s' and '%.60s' look alike, and are two states; spell them the same way, or set "
                            "%s.match_case: true to compare labels exactly",
                            labels->name[i], labels->name[twin - 1], labels->section);
        }
    }
    return MXB_OK;
}

const char *mxb_labels_nearest(const char *const *names, size_t count, const char *wanted) {
    mxb_nearest nearest = {.wanted = wanted, .best = NULL};
    for (size_t i = 0; i < count; i++) {
        mxb_nearest_offer(&nearest, names[i]);
    }
    return nearest.best ? nearest.best : "";
}
