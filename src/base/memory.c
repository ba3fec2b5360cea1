#include "base/memory.h"

#include "base/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Jumps around a large array otherwise wait more for the page tables than for the data. It is only a hint. */
static void prefer_huge_pages(char *block, size_t bytes) {
    const size_t skipped = HUGE_PAGE - (uintptr_t)block % HUGE_PAGE;
    if (bytes >= 2 * (size_t)HUGE_PAGE) {
        (void)madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
}

struct mxb_chunk {
    struct mxb_chunk *previous;
};

void *mxb_arena_alloc(mxb_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) {
        return NULL;
    }
    /* calloc leaves large blocks untouched until they are used, which aligned_alloc and memset would not. */
    struct mxb_chunk *chunk = calloc(1, sizeof *chunk + CACHE_LINE + bytes);
    if (!chunk) {
        return NULL;
    }
    chunk->previous = arena->last;
    arena->last = chunk;
    char *start = (char *)(chunk + 1);
    prefer_huge_pages(start, bytes);
    return start + (CACHE_LINE - (uintptr_t)start % CACHE_LINE);
}

void *mxb_arena_grow(mxb_arena *arena, const void *old, size_t *capacity, size_t size) {
    const size_t wanted = *capacity ? 2 * *capacity : 4;
    void *grown = mxb_arena_alloc(arena, wanted, size);
    if (grown) {
        if (old) {
            memcpy(grown, old, *capacity * size);
        }
        *capacity = wanted;
    }
    return grown;
}

void mxb_arena_release(mxb_arena *arena) {
    while (arena->last) {
        struct mxb_chunk *chunk = arena->last;
        arena->last = chunk->previous;
        free(chunk);
    }
}

void mxb_arena_adopt(mxb_arena *to, mxb_arena *from) {
    while (from->last) {
        struct mxb_chunk *chunk = from->last;
        from->last = chunk->previous;
        chunk->previous = to->last;
        to->last = chunk;
    }
}

char *mxb_arena_copy(mxb_arena *arena, const char *bytes, size_t count) {
    char *copy = mxb_arena_alloc(arena, count + 1, 1);
    if (copy && count) {
        memcpy(copy, bytes, count);
    }
    return copy;
}

void *mxb_resize(void *block, size_t bytes) {
    return realloc(block, bytes ? bytes : 1);
}

void *mxb_room_for_one(void *block, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) {
        return block;
    }
    const size_t larger = 2 * count + 16;
    void *grown = mxb_resize(block, larger * size);
    *capacity = grown ? larger : *capacity;
    return grown;
}

void mxb_release(void *block) {
    free(block);
}

mxb_status mxb_require_memory(double bytes, const char *what, const char *advice, mxb_error *error) {
    if (bytes < 32e6) {
        return MXB_OK;
    }
    const double available = mxb_machine_memory();
    if (bytes > available) {
        return MXB_FAIL(MXB_SYSTEM, "%s would need about %.3g GB of memory, and this process may use %.3g GB; %s", what,
                        bytes / 1e9, available / 1e9, advice);
    }
    return MXB_OK;
}
