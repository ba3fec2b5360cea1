#include "table/edges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *next_word(const char *at, mxb_word *word) {
    at += strspn(at, " \t,;");
    const size_t length = strcspn(at, " \t,;\n");
    mxb_format(word->text, sizeof word->text, "%.*s", (int)length, at);
    return at + length;
}

mxb_konect mxb_konect_header(const mxb_table *table) {
    mxb_konect konect = {0};
    mxb_word word;
    const char *at = table->preamble + strspn(table->preamble, " \t");
    if (*at != '%') {
        return konect;
    }
    at = next_word(at + 1, &word);
    konect.format = (mxb_konect_format)(1 + mxb_word_index("sym|asym|bip", word.text));
    at = next_word(at, &word);
    konect.multiple = konect.format && mxb_word_index("positive|multiposweighted", word.text) >= 0;
    at += strcspn(at, "\n");
    if (konect.format && mxb_starts_with(at, "\n%")) {
        next_word(at + 2, &word);
        konect.edges = word.text[strspn(word.text, "0123456789")] ? 0 : strtoul(word.text, NULL, 10);
    }
    return konect;
}

bool mxb_declares_edges(const mxb_table *table) {
    return mxb_konect_header(table).format || mxb_starts_with(table->preamble, "# Directed graph") ||
           mxb_starts_with(table->preamble, "# Undirected graph");
}

static const char *heading(const mxb_edge_layout *at, size_t column) {
    return at->header && column >= at->shift ? mxb_cell(at->header, column - at->shift) : "";
}

static bool starts_with_any(const char *text, const char *prefixes) {
    for (;; prefixes++) {
        const size_t length = strcspn(prefixes, "|");
        if (strncasecmp(text, prefixes, length) == 0) {
            return true;
        }
        prefixes += length;
        if (!*prefixes) {
            return false;
        }
    }
}

/* From 1979 to 2100, in seconds or down to nanoseconds. */
static bool is_unix_time(double value) {
    while (value > 1e11 && value < 1e19) {
        value /= 1000;
    }
    return value > 3e8 && value < 4.1e9;
}

/* A year, or a day such as 20240131. */
static bool is_calendar_time(double value) {
    const bool day = fmod(value, 100) >= 1 && fmod(value, 100) <= 31 && fmod(value, 10000) < 1300;
    const double year = day && value > 1e7 ? floor(value / 10000) : value;
    return value == floor(value) && year >= 1900 && year <= 2100;
}

static bool all_are(const mxb_table *table, size_t first, size_t column, bool (*is_time)(double)) {
    size_t found = 0;
    for (size_t i = first; i < table->rows; i++) {
        double value = 0;
        if (mxb_cell_parse(mxb_cell(&table->row[i], column), MXB_DECIMAL_POINT, &value)) {
            if (!is_time(value)) {
                return false;
            }
            found++;
        }
    }
    return found > 0;
}

/* Whether the first row is "NODES EDGES", as many programs and contests write it. */
static bool starts_with_counts(const mxb_table *table, const mxb_edge_layout *at) {
    double nodes = 0;
    double edges = 0;
    double least = 1;
    double most = 0;
    const mxb_row *top = &table->row[at->first];
    if (!mxb_cell_parse(mxb_cell(top, 0), MXB_DECIMAL_POINT, &nodes) ||
        !mxb_cell_parse(mxb_cell(top, 1), MXB_DECIMAL_POINT, &edges) ||
        edges != (double)(table->rows - at->first - 1)) {
        return false;
    }
    for (const mxb_row *row = top + 1; row < table->row + table->rows; row++) {
        for (size_t j = 0; j < 2; j++) {
            double node = 0;
            if (!mxb_cell_parse(mxb_cell(row, j), MXB_DECIMAL_POINT, &node)) {
                return false;
            }
            least = fmin(least, node);
            most = fmax(most, node);
        }
    }
    return most - least + 1 == nodes && edges >= nodes;
}

mxb_status mxb_doubt_edges(const mxb_table *table, const mxb_edge_layout *at, mxb_edge_options options,
                           mxb_error *error) {
    const mxb_input *input = &table->source.input;
    const mxb_row *top = &table->row[at->first];
    const mxb_konect konect = mxb_konect_header(table);
    const bool unsure = !options.certain && !at->header && !mxb_declares_edges(table);
    if (!options.weight && !at->header && at->weight != MXB_NO_COLUMN && at->width == 3 &&
        (all_are(table, at->first, at->weight, is_unix_time) ||
         all_are(table, at->first, at->weight, is_calendar_time))) {
        MXB_TRY(mxb_doubt(input, top->line, error,
                          "column 3 looks like times ('%.24s'), and by default it holds the weights; set chain.weight "
                          "to none to ignore it, or to 3 if they are weights",
                          mxb_cell(top, at->weight)));
    }
    if (unsure && at->width > 2 && all_are(table, at->first, at->from, is_unix_time) &&
        !all_are(table, at->first, at->to, is_unix_time)) {
        MXB_TRY(mxb_doubt(input, top->line, error,
                          "column 1 looks like times ('%.24s'), and by default it holds nodes; add a header such as "
                          "'time source target', or set chain.format: edges if they are nodes",
                          top->cell[0]));
    }
    if (unsure && at->width == 2 && table->source.options.header == MXB_AUTO && starts_with_counts(table, at)) {
        MXB_TRY(mxb_doubt(input, top->line, error,
                          "this line looks like the numbers of nodes and edges, and by default it is an edge; set "
                          "chain.header to true to pass over it, or to false if it is an edge"));
    }
    if (at->header && options.bipartite == MXB_AUTO && mxb_cell_is_number(mxb_cell(top, at->from)) &&
        mxb_cell_is_number(mxb_cell(top, at->to)) &&
        starts_with_any(heading(at, at->from), "user|customer|author|actor|person|student|member|left") &&
        starts_with_any(heading(at, at->to), "item|movie|film|product|paper|book|artist|song|course|event|right")) {
        MXB_TRY(mxb_doubt(input, at->header->line, error,
                          "'%.40s' and '%.40s' look like two kinds of node, and by default the same number in each is "
                          "one node; set chain.bipartite to true or false",
                          heading(at, at->from), heading(at, at->to)));
    }
    if (konect.edges > table->rows - at->first) {
        return mxb_warn(input, 0, error, "the second line promises %zu edges, and %zu follow; is the file cut short?",
                        konect.edges, table->rows - at->first);
    }
    return MXB_OK;
}

/* As chances or percentages do, even when they are rounded. A list in which each node is left once, by an edge of
 * weight 1, says nothing. */
static bool rows_sum_to_one(const mxb_grid *grid, bool named_chances) {
    double whole = 0;
    bool split = named_chances;
    for (size_t i = 0; i < grid->matrix.rows; i++) {
        double sum = 0;
        for (size_t m = grid->sparse.start[i]; m < grid->sparse.start[i + 1]; m++) {
            split = split || (sum > 0 && grid->sparse.chance[m] > 0);
            sum += grid->sparse.chance[m];
        }
        whole = i > 0 ? whole : sum > 50 ? 100 : 1;
        if (fabs(sum / whole - 1) > 0.025) {
            return false;
        }
    }
    return split;
}

/* Such as SNAP's "# Directed graph" and "# Undirected graph". */
static mxb_direction direction_in_comments(const char *comments) {
    if (strcasestr(comments, "undirected") || strcasestr(comments, "not directed") ||
        strcasestr(comments, "non-directed")) {
        const bool snap_says_directed = mxb_starts_with(comments, "# Directed graph");
        return snap_says_directed ? MXB_PERHAPS_DIRECTED : MXB_UNDIRECTED;
    }
    if (strcasestr(comments, "directed graph") || strcasestr(comments, "directed network")) {
        return MXB_DIRECTED;
    }
    return strcasestr(comments, "directed") || strcasestr(comments, "digraph") ? MXB_PERHAPS_DIRECTED
                                                                               : MXB_DIRECTION_UNSAID;
}

/* Gephi's column Type. */
static mxb_direction direction_in_column(const mxb_table *table, const mxb_edge_layout *at) {
    size_t said[2] = {0, 0};
    for (size_t j = 0; j < at->width; j++) {
        for (size_t i = at->first; mxb_same_folded(heading(at, j), "type") && i < table->rows; i++) {
            said[0] += mxb_same_folded(mxb_cell(&table->row[i], j), "undirected");
            said[1] += mxb_same_folded(mxb_cell(&table->row[i], j), "directed");
        }
    }
    if (said[1] > 0) {
        return said[0] > 0 ? MXB_PERHAPS_DIRECTED : MXB_DIRECTED;
    }
    return said[0] > 0 ? MXB_UNDIRECTED : MXB_DIRECTION_UNSAID;
}

void mxb_find_direction(const mxb_table *table, const mxb_edge_layout *at, mxb_grid *grid) {
    const mxb_konect konect = mxb_konect_header(table);
    const bool named_chances = starts_with_any(heading(at, at->weight), "prob|chance|transition");
    const bool named_moves = named_chances || mxb_same_folded(heading(at, at->weight), "rate") ||
                             starts_with_any(heading(at, at->to), "next|to_state|tostate|to state|state_to|successor");
    const bool named_ends = starts_with_any(heading(at, at->from), "from|origin|sender|parent") ||
                            mxb_ends_with(heading(at, at->from), "from");
    const mxb_direction by_konect = konect.format == MXB_KONECT_ASYM ? MXB_DIRECTED : MXB_UNDIRECTED;
    const struct {
        mxb_direction direction;
        const char *clue;
    } clues[] = {
        {konect.format ? by_konect : MXB_DIRECTION_UNSAID, "its first line says 'asym'"},
        {direction_in_comments(table->preamble), "a comment calls it directed"},
        {direction_in_column(table, at), "its column 'Type' says 'Directed'"},
        {rows_sum_to_one(grid, named_chances) ? MXB_DIRECTED : MXB_DIRECTION_UNSAID,
         "the weights out of each node add up as transition probabilities do"},
        {named_moves ? MXB_PERHAPS_DIRECTED : MXB_DIRECTION_UNSAID, "its header speaks of transitions"},
        {named_ends ? MXB_DIRECTION_HINTED : MXB_DIRECTION_UNSAID, "its header says where each edge comes from"},
    };
    for (size_t i = 0; i < MXB_COUNT(clues) && grid->direction == MXB_DIRECTION_UNSAID; i++) {
        grid->direction = clues[i].direction;
        grid->clue = clues[i].clue;
    }
}
