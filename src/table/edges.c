/* Edge lists: two nodes a row, by name or id, and perhaps a weight. */
#include "table/grid.h"

#include <stdlib.h>
#include <string.h>

static const char SOURCES[] = "source|from|src|u|node1|node_1|node 1|id1|id_1|v1|i|tail|start|origin|fromnodeid|ego";
static const char TARGETS[] =
    "target|to|dst|dest|v|node2|node_2|node 2|id2|id_2|v2|j|head|end|destination|tonodeid|alter";
static const char WEIGHTS[] = "weight|weights|w|value|count|strength|probability|prob|p|v3";

enum { NO_COLUMN = 1 << 30, TITLE_SEARCH = 20 };

typedef struct {
    size_t first, width, from, to, weight;
    const mxb_row *header;
} layout;

static size_t column_named(const mxb_row *header, const char *names) {
    for (size_t j = 0; header && j < header->filled; j++) {
        if (mxb_word_index(names, header->cell[j]) >= 0) {
            return j;
        }
    }
    return NO_COLUMN;
}

/* Whether either of the row's first two cells is a node of some later row. */
static bool shares_a_node(const mxb_table *table, size_t index) {
    const mxb_row *row = &table->row[index];
    for (const mxb_row *later = row + 1; later < table->row + table->rows; later++) {
        for (size_t j = 0; j < 4; j++) {
            if (row->cell[0][0] && mxb_same(mxb_cell(row, j / 2), mxb_cell(later, j % 2))) {
                return true;
            }
        }
    }
    return false;
}

static bool names_columns(const mxb_table *table, size_t index) {
    const mxb_row *row = &table->row[index];
    const mxb_row *last = &table->row[table->rows - 1];
    if (column_named(row, SOURCES) != NO_COLUMN && column_named(row, TARGETS) != NO_COLUMN) {
        /* Nodes can be called u and v too. */
        return strlen(mxb_cell(row, column_named(row, SOURCES))) > 2 || !shares_a_node(table, index);
    }
    if (!row->cell[0][0] && !mxb_cell(row, 1)[0]) {
        return false; /* a row of units */
    }
    for (size_t j = 0; j < last->filled; j++) { /* a word above a column of numbers */
        if (mxb_cell_is_number(last->cell[j]) && !mxb_cell_is_number(mxb_cell(row, j)) &&
            !mxb_cell_is_missing(mxb_cell(row, j))) {
            return !shares_a_node(table, index);
        }
    }
    return false;
}

bool mxb_names_edges(const mxb_table *table) {
    for (size_t i = 0; i < MXB_MIN(table->rows, TITLE_SEARCH); i++) {
        const size_t from = column_named(&table->row[i], SOURCES);
        if (from != NO_COLUMN && strlen(table->row[i].cell[from]) > 2 &&
            column_named(&table->row[i], TARGETS) != NO_COLUMN) {
            return true;
        }
    }
    return false;
}

/* networkx ends each line with the edge's attributes, such as {} or {'weight': 4, 'colour': 'red'}. */
static void unwrap_attributes(mxb_table *table) {
    static const char key[] = "'weight':";
    for (mxb_row *row = table->row; row < table->row + table->rows; row++) {
        if (row->filled < 3 || row->cell[2][0] != '{' || !strchr(row->cell[row->filled - 1], '}')) {
            continue;
        }
        char *weight = NULL;
        for (size_t j = 2; !weight && j < row->filled; j++) {
            weight = strstr(row->cell[j], key);
        }
        if (weight) {
            weight += strlen(key);
            weight += strspn(weight, " ");
            weight[strcspn(weight, ",}")] = '\0';
            char *open = strchr(weight, '('); /* np.float64(4.0) */
            row->cell[2] = open ? open + 1 : weight;
            row->cell[2][strcspn(row->cell[2], ")")] = '\0';
        } else {
            memcpy(row->cell[2], "1", 2);
        }
        row->count = row->filled = 3;
    }
}

static mxb_status find_header(const mxb_table *table, layout *at, mxb_error *error) {
    const int header = table->source.options.header;
    for (size_t i = 0; header != MXB_NO && i + 1 < MXB_MIN(table->rows, TITLE_SEARCH); i++) {
        const mxb_row *row = &table->row[i];
        if (row->filled >= 2 && row->filled + 1 >= at->width && row->filled <= at->width &&
            (header == MXB_YES || names_columns(table, i))) {
            at->header = row;
            at->first = i + 1;
            if (header == MXB_YES) {
                break;
            }
        } else if (!at->header && (row->filled == 1 || (row->filled != at->width && !shares_a_node(table, i)))) {
            at->first = i + 1; /* a title */
        } else {
            break;
        }
    }
    const mxb_row *top = &table->row[at->first];
    if (header == MXB_AUTO && !at->header && at->first + 1 < table->rows && !mxb_cell_is_number(top->cell[0]) &&
        !shares_a_node(table, at->first)) {
        return MXB_BAD_AT(mxb_row_place(table, top),
                          "'%.40s' and '%.40s' occur nowhere else, so this could be a header "
                          "or an edge; set %s.header to true or false",
                          top->cell[0], mxb_cell(top, 1), table->source.section);
    }
    return MXB_OK;
}

static mxb_status find_weight(const mxb_table *table, const char *weight, size_t shift, layout *at, mxb_error *error) {
    const mxb_place place = mxb_row_place(table, at->header ? at->header : &table->row[at->first]);
    const char *section = table->source.section;
    at->weight = column_named(at->header, weight ? weight : WEIGHTS) + shift;
    if (!weight && at->header && (at->weight == at->from || at->weight == at->to) &&
        strlen(at->header->cell[at->weight - shift]) == 1) {
        at->weight = NO_COLUMN; /* the ends of an edge may be called v and w, or p and q */
    }
    if (weight && mxb_same_folded(weight, "none")) {
        at->weight = NO_COLUMN;
    } else if (weight && at->weight >= NO_COLUMN) {
        at->weight = strtoul(weight, NULL, 10) - 1;
        if (at->weight >= at->width) {
            return MXB_BAD_AT(place, "there is no column '%.60s' for %s.weight; give its name, or its number from 1",
                              weight, section);
        }
    } else if (at->weight >= NO_COLUMN && at->width > MXB_MAX(at->from, at->to) + 1) {
        if (at->header || at->width > 3) {
            return MXB_BAD_AT(place,
                              "it is not clear whether a further column holds weights; set %s.weight to that "
                              "column's name or number, or to none",
                              section);
        }
        at->weight = 2;
    }
    if (at->weight == at->from || at->weight == at->to) {
        return MXB_BAD_AT(place,
                          "column %zu would hold both nodes and weights; name the two columns of nodes 'source' "
                          "and 'target', or set %s.weight",
                          at->weight + 1, section);
    }
    return MXB_OK;
}

static mxb_status find_layout(const mxb_table *table, const char *weight, layout *at, mxb_error *error) {
    const mxb_row *last = &table->row[table->rows - 1];
    const size_t before = table->rows > 1 ? last[-1].filled : 0;
    at->width = MXB_MAX(2, before <= last->count ? MXB_MAX(before, last->filled) : last->filled);
    MXB_TRY(find_header(table, at, error));
    if (!at->header && table->commented.filled == at->width && column_named(&table->commented, SOURCES) == 0 &&
        column_named(&table->commented, TARGETS) == 1) {
        at->header = &table->commented;
    }
    const size_t shift = at->header && at->header->count < at->width; /* R leaves its row names without a heading */
    at->from = column_named(at->header, SOURCES) + shift;
    at->to = column_named(at->header, TARGETS) + shift;
    if (at->from >= NO_COLUMN || at->to >= NO_COLUMN) {
        at->from = shift || (at->header && !at->header->cell[0][0]);
        at->to = at->from + 1;
    }
    return find_weight(table, weight, shift, at, error);
}

/* The first column of the edge that has no value, or NO_COLUMN. */
static size_t lacking(const layout *at, const mxb_row *row) {
    const size_t needed[] = {at->from, at->to, at->weight};
    for (size_t i = 0; i < MXB_COUNT(needed); i++) {
        if (needed[i] < NO_COLUMN && mxb_cell_is_missing(mxb_cell(row, needed[i]))) {
            return needed[i];
        }
    }
    return NO_COLUMN;
}

static mxb_status collect_nodes(const mxb_table *table, const layout *at, mxb_labels *nodes, mxb_error *error) {
    for (const mxb_row *row = table->row + at->first; row < table->row + table->rows; row++) {
        size_t number = 0;
        MXB_TRY(mxb_table_check_width(table, row, at->width, error));
        if (at->header && mxb_same(row->cell[0], at->header->cell[0]) && mxb_same(row->cell[1], at->header->cell[1])) {
            return MXB_BAD_AT(mxb_row_place(table, row), "the header is repeated here; remove this line");
        }
        if (lacking(at, row) == NO_COLUMN) {
            MXB_TRY(mxb_labels_add(nodes, mxb_cell(row, at->from), mxb_row_place(table, row), &number, error));
            MXB_TRY(mxb_labels_add(nodes, mxb_cell(row, at->to), mxb_row_place(table, row), &number, error));
        } else if (!table->source.options.drop_missing) {
            return mxb_table_missing(table, row, lacking(at, row), NULL, true, error);
        }
    }
    mxb_labels_sort(nodes);
    return nodes->count ? MXB_OK : MXB_BAD_AT(mxb_row_place(table, NULL), "the file has no edges");
}

mxb_status mxb_edges_read(mxb_arena *arena, mxb_table *table, const char *weight, mxb_grid *grid, mxb_error *error) {
    MXB_SCRATCH(scratch);
    layout at = {0};
    mxb_labels nodes;
    unwrap_attributes(table);
    MXB_TRY(find_layout(table, weight, &at, error));
    MXB_TRY(mxb_labels_new(arena, table->source.options.match_case, table->source.section, &nodes, error));
    MXB_TRY(collect_nodes(table, &at, &nodes, error));
    MXB_TRY(mxb_grid_new(arena, mxb_row_place(table, NULL), nodes.count, nodes.count, grid, error));
    MXB_ARRAY(bool, seen, &scratch, nodes.count *nodes.count);
    grid->labels = nodes.name;
    mxb_table_learn_decimal(table, at.first, at.weight);
    for (const mxb_row *row = table->row + at.first; row < table->row + table->rows; row++) {
        if (lacking(&at, row) != NO_COLUMN) {
            continue;
        }
        double value = 1;
        if (at.weight < NO_COLUMN) {
            MXB_TRY(mxb_table_number(table, row, at.weight, NULL, &value, error));
        }
        if (value < 0) {
            return MXB_BAD_AT(mxb_row_place(table, row),
                              "the weight %s is negative; a walk needs weights of 0 or "
                              "more, or %s.weight: none",
                              mxb_cell(row, at.weight), table->source.section);
        }
        const size_t to = mxb_labels_find(&nodes, mxb_cell(row, at.to));
        MXB_TRY(
            mxb_grid_put(grid, table, row, mxb_labels_find(&nodes, mxb_cell(row, at.from)), to, value, seen, error));
        grid->line[to] = grid->line[to] ? grid->line[to] : row->line;
    }
    return MXB_OK;
}
