#include "table/foreign.h"

#include "table/identify.h"
#include "table/table.h"

#include <fnmatch.h>
#include <string.h>

enum { LINES_SEARCHED = 60, LINE_ROOM = 200 };

static const char SAVE_TABLE[] = "save its numbers as CSV";
static const char SAVE_EDGES[] =
    "save the graph as an edge list, with two nodes a row, as networkx.write_edgelist does";

typedef struct {
    const char *pattern; /* as in a shell, in any letter case */
    const char *name, *advice;
} kind;

/* By libmagic's description. */
static const kind BINARY_KINDS[] = {
    {"*excel*", "a spreadsheet", "export it as CSV"},
    {"*spreadsheet*", "a spreadsheet", "export it as CSV"},
    {"composite document*", "an Office document", "if it is a spreadsheet, export it as CSV"},
    {"zip archive*", "an archive", "unpack it, or if it is a spreadsheet, export it as CSV"},
    {"*archive*", "an archive", "unpack it first"},
    {"*compress*", "compressed", "unpack it first"},
    {"numpy*", "a NumPy array", "text is needed here"},
    {"matlab*", "a MAT-file", "save it with writematrix"},
    {"hierarchical data*", "an HDF5 file, such as a results file", "text is needed here"},
    {"*", "binary, as it holds NUL or other control bytes", "save it as UTF-8 text, and a spreadsheet as CSV"},
    {0},
};

static const kind DOCUMENT_KINDS[] = {
    {"*json*", "JSON", "save a matrix or a table as CSV, and a graph as an edge list"},
    {"xml*", "XML", "save a matrix or a table as CSV, and a graph as an edge list"},
    {"html*", "a web page", "download the raw file, or save the page's table as CSV"},
    {"rich text*", "rich text", "save it as plain text"},
    {0},
};

/* The formats that libmagic does not know, by one of their first lines. */
static const kind LINE_KINDS[] = {
    {"*<graphml*", "GraphML", SAVE_EDGES},
    {"*<gexf*", "GEXF", SAVE_EDGES},
    {"graph \\[*", "GML", SAVE_EDGES},
    {"graph\\[*", "GML", SAVE_EDGES},
    {"creator \"*\"", "GML", SAVE_EDGES},
    {"graph\n\\[", "GML", SAVE_EDGES},
    {"\\*vertices[ \t]*", "Pajek", SAVE_EDGES},
    {"\\*node data*", "VNA", SAVE_EDGES},
    {"digraph*{*", "Graphviz DOT", SAVE_EDGES},
    {"strict *graph*{*", "Graphviz DOT", SAVE_EDGES},
    {"graph *{", "Graphviz DOT", SAVE_EDGES},
    {"graph{*", "Graphviz DOT", SAVE_EDGES},
    {"graph {*", "Graphviz DOT", SAVE_EDGES},
    {"graph *{* -- *", "Graphviz DOT", SAVE_EDGES},
    {"p edge [0-9]* [0-9]*", "DIMACS", SAVE_EDGES},
    {"p col [0-9]* [0-9]*", "DIMACS", SAVE_EDGES},
    {"p sp [0-9]* [0-9]*", "DIMACS", SAVE_EDGES},
    {"dl[ ,\n]*n*=*[0-9]*", "UCINET DL", SAVE_EDGES},
    {"nodedef>*", "GDF", SAVE_EDGES},
    {"leda.graph", "LEDA", SAVE_EDGES},
    {"(tlp *", "Tulip", SAVE_EDGES},
    {">>*6<<*", "graph6", SAVE_EDGES},
    {"[rpi][sur]a        *[0-9]", "Harwell-Boeing", "save it as Matrix Market, as scipy.io.mmwrite does"},
    {"@relation[ \t]*", "ARFF", SAVE_TABLE},
    {0},
};

static const kind *find_kind(const kind *kinds, const char *text) {
    for (; kinds->pattern; kinds++) {
        if (fnmatch(kinds->pattern, text, FNM_CASEFOLD) == 0) {
            return kinds;
        }
    }
    return NULL;
}

mxb_status mxb_refuse_binary(const char *path, const char *bytes, size_t length, mxb_error *error) {
    mxb_word description;
    MXB_TRY(mxb_identify_format(bytes, length, &description, error));
    const kind *found = find_kind(BINARY_KINDS, description.text);
    return MXB_BAD_AT(((mxb_place){path, 0}), "this is %s (%s); %s", found->name, description.text, found->advice);
}

/* "-1 3:0.5 11:1": a label, then pairs of index and value. Returns how many pairs could not be a time of day. */
static size_t sparse_pairs(char *line) {
    size_t pairs = 0;
    char *rest = NULL;
    const char *label = strtok_r(line, " \t", &rest);
    for (const char *word = strtok_r(NULL, " \t", &rest); word && *word != '#'; word = strtok_r(NULL, " \t", &rest)) {
        const size_t digits = mxb_starts_with(word, "qid:") ? 3 : strspn(word, "0123456789");
        if (digits == 0 || word[digits] != ':' || !mxb_cell_is_number(word + digits + 1)) {
            return *rest ? 0 : pairs; /* the last word may have been cut short */
        }
        pairs += strspn(word + digits + 1, "0123456789") != 2;
    }
    return pairs && mxb_cell_is_number(label) ? pairs : 0;
}

static const kind *kind_of_lines(const char *text) {
    static const kind libsvm = {NULL, "LIBSVM",
                                "save it as CSV with a column for each feature, as "
                                "sklearn.datasets.load_svmlight_file and pandas can"};
    size_t rows = 0;
    size_t sparse_rows = 0;
    for (size_t i = 0; *text && i < LINES_SEARCHED; i++, text = strchr(text, '\n') + 1) {
        char line[LINE_ROOM];
        text += strspn(text, " \t");
        size_t length = strcspn(text, "\n");
        if (length == 0 || mxb_comment_mark(text)) {
            continue;
        }
        if (length <= strlen("graph") && text[length + 1]) { /* a lone keyword goes with the next line */
            length += 1 + strcspn(text + length + 1, "\n");
        }
        mxb_format(line, sizeof line, "%.*s", (int)MXB_MIN(length, sizeof line), text);
        const kind *found = find_kind(LINE_KINDS, line);
        if (found) {
            return found;
        }
        rows++;
        sparse_rows += sparse_pairs(line) > 0;
    }
    return 2 * sparse_rows > rows ? &libsvm : NULL;
}

mxb_status mxb_require_plain_table(const char *path, const char *text, mxb_error *error) {
    const mxb_place place = {path, 0};
    const kind *found = kind_of_lines(text);
    if (found) {
        return MXB_BAD_AT(place, "this is in the %s format, which is not read; %s", found->name, found->advice);
    }
    text += strspn(text, " \t\n");
    if (!*text || !strchr("<{[", *text)) {
        return MXB_OK;
    }
    mxb_word description;
    MXB_TRY(mxb_identify_format(text, strlen(text), &description, error));
    found = find_kind(DOCUMENT_KINDS, description.text);
    return found ? MXB_BAD_AT(place, "this is %s; %s", found->name, found->advice) : MXB_OK;
}
