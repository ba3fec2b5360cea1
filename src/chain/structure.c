/* Which states lead to which: communicating classes and the period. */
#include "chain/parts.h"

#include "base/escape.h"

mxb_status mxb_list_moves(mxb_arena *arena, const mxb_chain *chain, const double *matrix, mxb_moves *moves,
                          mxb_error *error) {
    const size_t n = chain->states;
    if (!chain->circulant) {
        return mxb_sparse_of(arena, n, n, matrix, moves, error);
    }
    size_t count = 0;
    for (size_t j = 0; j < n; j++) {
        count += matrix[j] > 0;
    }
    MXB_TRY(mxb_sparse_new(arena, n, n * count, moves, error));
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

/* `order` counts from 1, so 0 is unvisited. It is DONE once the state's class is found. */
typedef struct {
    uint32_t order, low, next_move, parent;
} visit;

static const uint32_t DONE = UINT32_MAX;
static const uint32_t NOBODY = UINT32_MAX;

/* Tarjan's algorithm without recursion, from one root. */
static void search(const mxb_moves *moves, uint32_t root, visit *visits, uint32_t *stack, uint32_t *clock,
                   mxb_classes *classes) {
    enum { LOOK_AHEAD = 16 };
    size_t height = 0;
    for (uint32_t at = root, parent = NOBODY; at != NOBODY;) {
        visit *here = &visits[at];
        const size_t end = moves->start[at + 1];
        if (!here->order) {
            ++*clock;
            *here = (visit){*clock, *clock, (uint32_t)moves->start[at], parent};
            stack[height++] = at;
        }
        for (size_t m = here->next_move; m < MXB_MIN(end, here->next_move + LOOK_AHEAD); m++) {
            __builtin_prefetch(&visits[moves->to[m]]);
        }
        while (here->next_move < end && visits[moves->to[here->next_move]].order) {
            here->low = MXB_MIN(here->low, visits[moves->to[here->next_move]].order);
            here->next_move++;
        }
        if (here->next_move < end) {
            parent = at;
            at = moves->to[here->next_move++];
            continue;
        }
        if (here->low == here->order) {
            while (here->order != DONE) {
                visits[stack[--height]].order = DONE;
                classes->of[stack[height]] = classes->count;
            }
            classes->count++;
        } else {
            visits[here->parent].low = MXB_MIN(visits[here->parent].low, here->low);
        }
        at = here->parent;
    }
}

mxb_status mxb_find_components(mxb_arena *arena, size_t n, const mxb_moves *moves, mxb_classes *classes,
                               mxb_error *error) {
    MXB_SCRATCH(scratch);
    *classes = (mxb_classes){0};
    MXB_NEW(classes->of, arena, n);
    MXB_ARRAY(visit, visits, &scratch, n);
    MXB_ARRAY(uint32_t, stack, &scratch, n);
    for (uint32_t root = 0, clock = 0; root < n; root++) {
        if (!visits[root].order) {
            search(moves, root, visits, stack, &clock, classes);
        }
    }
    return MXB_OK;
}

size_t mxb_breadth_first(const mxb_moves *moves, size_t root, uint32_t *order, uint32_t *depth) {
    enum { LOOK_AHEAD = 8 };
    size_t count = 1;
    order[0] = (uint32_t)root;
    depth[root] = 1;
    for (size_t head = 0; head < count; head++) {
        const size_t i = order[head];
        __builtin_prefetch(&moves->start[order[MXB_MIN(head + LOOK_AHEAD + LOOK_AHEAD, count - 1)]]);
        __builtin_prefetch(&moves->to[moves->start[order[MXB_MIN(head + LOOK_AHEAD, count - 1)]]]);
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            if (!depth[moves->to[m]]) {
                depth[order[count++] = moves->to[m]] = depth[i] + 1;
            }
        }
    }
    return count;
}

size_t mxb_common_divisor(size_t a, size_t b) {
    return b ? mxb_common_divisor(b, a % b) : a;
}

size_t mxb_first_member(const mxb_classes *classes, size_t which) {
    size_t state = 0;
    while (classes->of[state] != which) {
        state++;
    }
    return state;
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
                      : mxb_same(chain->type->name, "graph") && !mxb_node_get(chain->section, "component")
                          ? "keep one of them, as chain.component: largest does, or connect them"
                          : "keep one of them, or connect them");
}

/* Each move of a closed class closes a cycle with the depths, up to the period. *reached is the size of the class. */
static mxb_status find_period(size_t n, const mxb_moves *moves, size_t root, size_t *period, size_t *reached,
                              mxb_error *error) {
    MXB_SCRATCH(scratch);
    MXB_ARRAY(uint32_t, order, &scratch, n);
    MXB_ARRAY(uint32_t, depth, &scratch, n);
    *reached = mxb_breadth_first(moves, root, order, depth);
    *period = 0;
    for (size_t k = *reached; k-- > 0 && *period != 1;) {
        for (size_t m = moves->start[order[k]]; m < moves->start[order[k] + 1]; m++) {
            *period = mxb_common_divisor(*period, depth[order[k]] + 1 - depth[moves->to[m]]);
        }
    }
    return MXB_OK;
}

mxb_status mxb_find_classes(mxb_arena *arena, const mxb_chain *chain, const mxb_moves *moves, mxb_classes *classes,
                            mxb_error *error) {
    MXB_SCRATCH(scratch);
    const size_t n = chain->states;
    size_t reached = 0;
    if (mxb_chain_is_large(chain) && chain->reversible) { /* each move has a way back, so one search may do */
        *classes = (mxb_classes){1};
        MXB_NEW(classes->of, arena, n);
        MXB_TRY(find_period(n, moves, 0, &classes->period, &reached, error));
    }
    if (reached == n) {
        return MXB_OK;
    }
    MXB_TRY(mxb_find_components(arena, n, moves, classes, error));
    MXB_ARRAY(bool, leaks, &scratch, classes->count);
    for (size_t i = 0; classes->count > 1 && i < n; i++) {
        for (size_t m = moves->start[i]; m < moves->start[i + 1]; m++) {
            leaks[classes->of[i]] |= classes->of[moves->to[m]] != classes->of[i];
        }
    }
    MXB_TRY(classes->count > 1 ? require_one_closed(chain, classes, leaks, error) : MXB_OK);
    return find_period(n, moves, mxb_first_member(classes, classes->closed), &classes->period, &reached, error);
}
