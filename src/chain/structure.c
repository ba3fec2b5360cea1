/* Which states lead to which: communicating classes and the period. */
#include "chain/parts.h"

#include "base/escape.h"

mxb_status mxb_list_moves(mxb_arena *arena, const mxb_chain *chain, const double *matrix, mxb_moves *moves,
                          mxb_error *error) {
    const size_t n = chain->states;
    size_t count = 0;
    for (size_t at = 0; at < mxb_matrix_size(chain); at++) {
        count += matrix[at] > 0;
    }
    count *= chain->circulant ? n : 1;
    MXB_NEW(moves->start, arena, n + 1);
    MXB_NEW(moves->to, arena, count);
    MXB_NEW(moves->chance, arena, count);
    count = 0;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            const double chance = mxb_chain_entry(chain, matrix, i, j);
            if (chance > 0) {
                moves->to[count] = (uint32_t)j;
                moves->chance[count++] = chance;
            }
        }
        moves->start[i + 1] = count;
    }
    return MXB_OK;
}

typedef struct {
    size_t order, low, next_move, parent, depth; /* order counts from 1, so 0 is unvisited */
} visit;

/* Tarjan's algorithm without recursion, from one root. */
static void search(const mxb_moves *moves, size_t root, visit *visits, size_t *stack, size_t *clock,
                   mxb_classes *classes) {
    size_t height = 0;
    for (size_t at = root, parent = SIZE_MAX; at != SIZE_MAX;) {
        visit *here = &visits[at];
        if (!here->order) {
            ++*clock;
            *here =
                (visit){*clock, *clock, moves->start[at], parent, parent == SIZE_MAX ? 0 : visits[parent].depth + 1};
            stack[height++] = at;
        }
        if (here->next_move < moves->start[at + 1]) {
            const size_t to = moves->to[here->next_move++];
            if (!visits[to].order) {
                parent = at;
                at = to;
            } else if (classes->of[to] == SIZE_MAX) {
                here->low = MXB_MIN(here->low, visits[to].order);
            }
            continue;
        }
        if (here->low == here->order) {
            while (classes->of[at] == SIZE_MAX) {
                classes->of[stack[--height]] = classes->count;
            }
            classes->count++;
        } else {
            visits[here->parent].low = MXB_MIN(visits[here->parent].low, here->low);
        }
        at = here->parent;
    }
}

static size_t common_divisor(size_t a, size_t b) {
    return b ? common_divisor(b, a % b) : a;
}

size_t mxb_class_members(const mxb_chain *chain, const mxb_classes *classes, size_t which, size_t *member) {
    size_t count = 0;
    for (size_t i = 0; i < chain->states; i++) {
        if (classes->of[i] == which) {
            member[count++] = i;
        }
    }
    return count;
}

void mxb_put_class(mxb_text *out, const mxb_chain *chain, const mxb_classes *classes, size_t which, size_t most) {
    size_t members = 0;
    mxb_put(out, "{");
    for (size_t i = 0; i < chain->states; i++) {
        if (classes->of[i] == which && members++ < most) {
            mxb_word room;
            mxb_put(out, members > 1 ? ", " : "");
            mxb_put_printable(out, mxb_state_name(chain, i, &room));
        }
    }
    if (members > most) {
        mxb_putf(out, " and %zu more", members - most);
    }
    mxb_put(out, "}");
}

static mxb_status require_one_closed(const mxb_chain *chain, mxb_classes *classes, const bool *leaks,
                                     mxb_error *error) {
    MXB_TEXT(names);
    size_t closed = 0;
    for (size_t c = 0; c < classes->count; c++) {
        if (!leaks[c] && closed++ < 4) {
            classes->closed = c;
            mxb_put(&names, closed > 1 ? ", " : "");
            mxb_put_class(&names, chain, classes, c, 6);
        }
    }
    MXB_TRY(mxb_text_check(&names, error));
    if (closed == 1) {
        return MXB_OK;
    }
    const mxb_node *file = mxb_node_get(chain->section, "file");
    return MXB_BAD_AT(file ? file->place : chain->section->place,
                      "the chain has %zu closed classes, and so no one "
                      "stationary law: %.600s%s; %s",
                      closed, mxb_text_string(&names), closed > 4 ? ", ..." : "",
                      chain->matrix ? "thinning a periodic chain splits it, so set chain.lazy"
                                    : "keep one of them, or connect them");
}

mxb_status mxb_find_classes(mxb_arena *arena, const mxb_chain *chain, const mxb_moves *moves, mxb_classes *classes,
                            mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    *classes = (mxb_classes){0};
    MXB_NEW(classes->of, arena, n);
    MXB_ARRAY(visit, visits, &scratch, n);
    MXB_ARRAY(size_t, stack, &scratch, n);
    MXB_ARRAY(bool, leaks, &scratch, n);
    for (size_t i = 0; i < n; i++) {
        classes->of[i] = SIZE_MAX;
    }
    for (size_t root = 0, clock = 0; root < n; root++) {
        if (!visits[root].order) {
            search(moves, root, visits, stack, &clock, classes);
        }
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            leaks[classes->of[i]] |= classes->of[moves->to[m]] != classes->of[i];
        }
    }
    MXB_TRY(require_one_closed(chain, classes, leaks, error));
    /* A class is a subtree of the search, so each of its edges closes a cycle with the depths, up to the period. */
    for (size_t i = 0; i < n && classes->period != 1; i++) {
        for (size_t m = moves->start[i]; classes->of[i] == classes->closed && m < moves->start[i + 1]; m++) {
            const size_t here = visits[i].depth + 1;
            const size_t there = visits[moves->to[m]].depth;
            classes->period = common_divisor(classes->period, here > there ? here - there : there - here);
        }
    }
    return MXB_OK;
}
