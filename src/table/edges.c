#include "table/edges.h"

#include <stdlib.h>
#include <string.h>

static const char SOURCES[] = "source|from|src|u|node1|node_1|node 1|id1|id_1|v1|i|tail|start|origin|fromnodeid|ego";
static const char TARGETS[] =
    "target|to|dst|dest|v|node2|node_2|node 2|id2|id_2|v2|j|head|end|destination|tonodeid|alter";
static const char WEIGHTS[] = "weight|weights|w|value|count|strength|probability|prob|p|v3";

enum { TITLE_SEARCH = 20 };

static size_t column_named(const mxb_row *header, const char *names) {
    for (size_t j = 0; header && j < header->filled; j++) {
        if (mxb_word_index(names, header->cell[j]) >= 0) {
            return j;
        }
    }
    return MXB_NO_COLUMN;
}

static bool has_node(const mxb_row *row, const char *node) {
    return mxb_same(mxb_cell(row, 0), node) || mxb_same(mxb_cell(row, 1), node);
}

/* Whether either of the row's first two cells is a node of some later row. */
static bool shares_a_node(const mxb_table *table, size_t index) {
    const mxb_row *row = &table->row[index];
    for (const mxb_row *later = row + 1; later < table->row + table->rows; later++) {
        if (row->cell[0][0] && (has_node(later, row->cell[0]) || has_node(later, mxb_cell(row, 1)))) {
            return true;
        }
    }
    return false;
}

static bool names_columns(const mxb_table *table, size_t index) {
    const mxb_row *row = &table->row[index];
    const mxb_row *last = &table->row[table->rows - 1];
    if (column_named(row, SOURCES) != MXB_NO_COLUMN && column_named(row, TARGETS) != MXB_NO_COLUMN) {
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
        if (from != MXB_NO_COLUMN && strlen(table->row[i].cell[from]) > 2 &&
            column_named(&table->row[i], TARGETS) != MXB_NO_COLUMN) {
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

static mxb_status find_header(const mxb_table *table, mxb_edge_layout *at, mxb_error *error) {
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

static mxb_status find_weight(const mxb_table *table, const char *weight, mxb_edge_layout *at, mxb_error *error) {
    const mxb_place place = mxb_row_place(table, at->header ? at->header : &table->row[at->first]);
    const char *section = table->source.section;
    const size_t shift = at->shift;
    at->weight = column_named(at->header, weight ? weight : WEIGHTS) + shift;
    if (!weight && at->header && (at->weight == at->from || at->weight == at->to) &&
        strlen(at->header->cell[at->weight - shift]) == 1) {
        at->weight = MXB_NO_COLUMN; /* the ends of an edge may be called v and w, or p and q */
    }
    if (weight && mxb_same_folded(weight, "none")) {
        at->weight = MXB_NO_COLUMN;
    } else if (weight && at->weight >= MXB_NO_COLUMN) {
        at->weight = strtoul(weight, NULL, 10) - 1;
        if (at->weight >= at->width) {
            return MXB_BAD_AT(place, "there is no column '%.60s' for %s.weight; give its name, or its number from 1",
                              weight, section);
        }
    } else if (at->weight >= MXB_NO_COLUMN && at->width > MXB_MAX(at->from, at->to) + 1) {
        const bool timed = at->width == 4 && mxb_konect_header(table).format; /* weights, then times */
        const char *third = mxb_cell(&table->row[at->first], 2);
        if (at->header || (at->width > 3 && !timed) || !(mxb_cell_is_number(third) || mxb_cell_is_missing(third))) {
            return MXB_BAD_AT(place,
                              "it is not clear whether a further column holds weights; set %s.weight to that "
                              "column's name or number, or to none",
                              section);
        }
        at->weight = 2;
    }
    at->weight = MXB_MIN(at->weight, MXB_NO_COLUMN);
    if (at->weight == at->from || at->weight == at->to) {
        return MXB_BAD_AT(place,
                          "column %zu would hold both nodes and weights; name the two columns of nodes 'source' "
                          "and 'target', or set %s.weight",
                          at->weight + 1, section);
    }
    return MXB_OK;
}

static mxb_status find_layout(const mxb_table *table, const char *weight, mxb_edge_layout *at, mxb_error *error) {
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
    if (at->from >= MXB_NO_COLUMN || at->to >= MXB_NO_COLUMN) {
        at->from = shift || (at->header && !at->header->cell[0][0]);
        at->to = at->from + 1;
    }
    at->shift = shift;
    return find_weight(table, weight, at, error);
}

/* The first column of the edge that has no value, or MXB_NO_COLUMN. */
static size_t lacking(const mxb_table *table, const mxb_edge_layout *at, const mxb_row *row) {
    if (mxb_label_is_missing(table, mxb_cell(row, at->from))) {
        return at->from;
    }
    if (mxb_label_is_missing(table, mxb_cell(row, at->to))) {
        return at->to;
    }
    return mxb_cell_is_missing(mxb_cell(row, at->weight)) ? at->weight : MXB_NO_COLUMN;
}

/* The nodes of each end of the edges. Unless the graph is bipartite, the two ends share one set. */
typedef struct {
    mxb_labels *left, *right;
    size_t offset; /* the state of the first node on the right */
} node_sets;

static mxb_status read_weight(const mxb_table *table, const mxb_edge_layout *at, const mxb_row *row, bool is_loop,
                              double *value, mxb_error *error) {
    *value = 1;
    MXB_TRY(at->weight == MXB_NO_COLUMN ? MXB_OK : mxb_table_number(table, row, at->weight, NULL, value, error));
    if (*value < -1e-12 && !is_loop) { /* the rest may be rounding or a rate matrix, which the grid can tell */
        return MXB_BAD_AT(mxb_row_place(table, row),
                          "the weight %s is negative; a walk needs weights of 0 or more, or %s.weight: none",
                          mxb_cell(row, at->weight), table->source.section);
    }
    return MXB_OK;
}

/* The nodes are numbered as they are met. */
static mxb_status collect_edges(mxb_table *table, const mxb_edge_layout *at, node_sets nodes, mxb_entries *edges,
                                mxb_error *error) {
    mxb_table_learn_decimal(table, at->first, at->weight);
    for (size_t i = at->first; i < table->rows; i++) {
        const mxb_row *row = &table->row[i];
        size_t from = 0;
        size_t to = 0;
        double weight = 0;
        MXB_TRY(mxb_input_tick(&table->source.input, "reading the edges", i, table->rows, error));
        MXB_TRY(mxb_table_check_width(table, row, at->width, error));
        if (at->header && mxb_same(row->cell[0], at->header->cell[0]) && mxb_same(row->cell[1], at->header->cell[1])) {
            return MXB_BAD_AT(mxb_row_place(table, row), "the header is repeated here; remove this line");
        }
        const size_t gap = lacking(table, at, row);
        if (gap != MXB_NO_COLUMN) {
            MXB_TRY(mxb_table_drop(table, row, gap, NULL, gap != at->weight, error));
            continue;
        }
        mxb_labels_expect(nodes.left, table, i, at->from);
        mxb_labels_expect(nodes.right, table, i, at->to);
        MXB_TRY(mxb_labels_add(nodes.left, mxb_cell(row, at->from), mxb_row_place(table, row), &from, error));
        MXB_TRY(mxb_labels_add(nodes.right, mxb_cell(row, at->to), mxb_row_place(table, row), &to, error));
        MXB_TRY(read_weight(table, at, row, nodes.left == nodes.right && from == to, &weight, error));
        mxb_entries_add(edges, row, from, to, weight);
    }
    return edges->count ? MXB_OK : MXB_BAD_AT(mxb_row_place(table, NULL), "the file has no edges");
}

/* Numbers the nodes in their order. With `unordered`, the edges 1 2 and 2 1 become repeats of each other. */
static mxb_status sort_nodes(node_sets nodes, bool unordered, const mxb_entries *edges, mxb_grid *grid,
                             mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(uint32_t, renumbered, &scratch, grid->matrix.rows);
    for (mxb_labels *side = nodes.left; side <= nodes.right; side++) {
        MXB_TRY(mxb_labels_warn_of_twins(side, error));
        MXB_TRY(mxb_labels_sort(side, renumbered + (side == nodes.left ? 0 : nodes.offset), error));
    }
    for (size_t k = edges->count; k-- > 0;) {
        mxb_matrix_entry *edge = &edges->entry[k];
        const uint32_t from = renumbered[edge->row];
        const uint32_t to = renumbered[nodes.offset + edge->column] + (uint32_t)nodes.offset;
        const bool swap = unordered && to < from;
        *edge = (mxb_matrix_entry){swap ? to : from, swap ? from : to, edge->value};
        grid->line[from] = grid->line[to] = edges->line[k];
    }
    return MXB_OK;
}

static mxb_status name_sides(mxb_arena *arena, node_sets nodes, mxb_grid *grid, mxb_error *error) {
    MXB_TEXT(name);
    MXB_NEW(grid->labels, arena, grid->matrix.rows);
    for (size_t i = 0; i < grid->matrix.rows; i++) {
        const bool left = i < nodes.offset;
        mxb_text_clear(&name);
        mxb_putf(&name, "%c%s", left ? 'L' : 'R', left ? nodes.left->name[i] : nodes.right->name[i - nodes.offset]);
        MXB_TRY(mxb_text_keep(&name, arena, &grid->labels[i], error));
    }
    return MXB_OK;
}

static mxb_status read_list(mxb_arena *arena, mxb_table *table, mxb_edge_options options, mxb_grid *grid,
                            mxb_error *error) {
    MXB_SCRATCH(scratch);
    const mxb_konect konect = mxb_konect_header(table);
    const bool bipartite =
        options.bipartite == MXB_AUTO ? konect.format == MXB_KONECT_BIP : options.bipartite == MXB_YES;
    const bool adds_up = konect.multiple && !options.repeats_given;
    mxb_edge_layout at = {0};
    mxb_labels sets[2];
    node_sets nodes = {sets, sets + bipartite, 0};
    if (!table->row[table->rows - 1].numbers) {
        unwrap_attributes(table);
    }
    MXB_TRY(find_layout(table, options.weight, &at, error));
    MXB_TRY(mxb_table_spell(arena, table, at.from, error));
    MXB_TRY(mxb_table_spell(arena, table, at.to, error));
    MXB_TRY(mxb_doubt_edges(table, &at, options, error));
    for (size_t i = 0; i <= bipartite; i++) {
        MXB_TRY(mxb_labels_for(arena, table, (mxb_label_cells){at.first, {at.from, at.to}, NULL}, &sets[i], error));
    }
    mxb_entries edges;
    MXB_TRY(mxb_entries_new(&scratch, table, table->rows, &edges, error));
    MXB_TRY(collect_edges(table, &at, nodes, &edges, error));
    nodes.offset = bipartite ? nodes.left->count : 0;
    const size_t n = nodes.offset + nodes.right->count;
    MXB_TRY(mxb_grid_new_sparse(arena, mxb_row_place(table, NULL), n, n, grid, error));
    MXB_TRY(sort_nodes(nodes, adds_up && konect.format == MXB_KONECT_SYM, &edges, grid, error));
    grid->labels = nodes.left->name;
    MXB_TRY(bipartite ? name_sides(arena, nodes, grid, error) : MXB_OK);
    const mxb_repeats repeats = adds_up ? MXB_REPEATS_SUMMED : (mxb_repeats)table->source.options.repeated;
    MXB_TRY(mxb_entries_collect(arena, &edges, n, repeats, &grid->sparse, error));
    mxb_find_direction(table, &at, grid);
    return MXB_OK;
}

mxb_status mxb_edges_read(mxb_arena *arena, mxb_table *table, mxb_edge_options options, mxb_grid *grid,
                          mxb_error *error) {
    const mxb_status status = read_list(arena, table, options, grid, error);
    return mxb_names_edges(table) || mxb_declares_edges(table) ? status : mxb_explain_layout(table, status, error);
}
