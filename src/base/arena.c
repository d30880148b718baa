// An arena hands out its chunk piece by piece. Chunks come from malloc, or from a pool that arenas share.
// They start zeroed.
#include "base/arena.h"

#include "base/limits.h"
#include "base/pages.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// AddressSanitizer sees overruns only between allocations of malloc, so there each object gets its own.
#if defined(KC_SANITIZE)
enum { SHARES_CHUNKS = false };
#else
enum { SHARES_CHUNKS = true };
#endif

enum {
    ALIGNMENT = 8,
    SMALLEST_CHUNK = 16 * 1024, // each grade is twice as large as the one before
    GRADES = 5,
    UNSHARED = GRADES, // the grade of a chunk that holds one object
    BLOCK_SIZE = 5 * HUGE_PAGE_SIZE,
};

typedef struct Chunk {
    struct Chunk *previous;
    uint32_t grade;
    uint32_t dirty; // of a spare chunk: how many of its bytes were handed out
    char bytes[];
} Chunk;

typedef struct {
    Chunk *blocks; // which chunks are cut from
    char *next, *end;
    Chunk *spare[GRADES];
} Pool;

struct Arena {
    char *next;
    size_t left;
    size_t used;
    Chunk *chunks;
    Pool *pool; // or NULL
    bool owns_pool;
    const char *place; // or NULL
};

_Noreturn void out_of_memory(void) {
    (void)fputs("kc: out of memory\n", stderr);
    exit(2);
}

// The stages have limits that point at a place. This one is for what multiplies between them.
static _Noreturn void refuse_to_grow(const Arena *arena) {
    (void)fprintf(stderr,
                  "kc: %s%sstopped at the limit of %d GiB of memory: look for something large that many "
                  "blocks repeat\n",
                  arena->place ? arena->place : "", arena->place ? ": " : "", MAX_ARENA_BYTES >> 30);
    exit(2);
}

static void *zeroed(size_t size) {
    void *bytes = calloc(1, size);
    if (!bytes)
        out_of_memory();
    return bytes;
}

Arena *arena_new(void) {
    return zeroed(sizeof(Arena));
}

Arena *arena_new_pooled(void) {
    Arena *arena = arena_new();
    arena->pool = zeroed(sizeof(Pool));
    arena->owns_pool = true;
    return arena;
}

Arena *arena_beside(const Arena *other) {
    Arena *arena = arena_new();
    arena->pool = other->pool;
    arena->place = other->place;
    return arena;
}

void arena_name_place(Arena *arena, const char *place) {
    arena->place = place;
}

static size_t size_of_grade(size_t grade) {
    return (size_t)SMALLEST_CHUNK << grade;
}

static void push(Chunk **stack, Chunk *chunk) {
    chunk->previous = *stack;
    *stack = chunk;
}

static Chunk *pop(Chunk **stack) {
    Chunk *chunk = *stack;
    *stack = chunk->previous;
    return chunk;
}

static Chunk *new_chunk(uint32_t grade, size_t size) {
    Chunk *chunk = zeroed(grade == UNSHARED ? sizeof(Chunk) + size : size_of_grade(grade));
    chunk->grade = grade;
    return chunk;
}

// Of that grade or a larger one.
static Chunk *take_from_pool(Pool *pool, uint32_t grade) {
    for (uint32_t larger = grade; larger < GRADES; larger++) {
        if (!pool->spare[larger])
            continue;
        Chunk *spare = pop(&pool->spare[larger]);
        memset(spare->bytes, 0, spare->dirty);
        return spare;
    }
    if (!pool->blocks || size_of_grade(grade) > (size_t)(pool->end - pool->next)) {
        char *block = zeroed(BLOCK_SIZE);
        push(&pool->blocks, (Chunk *)block);
        pool->next = prefer_huge_pages(block + sizeof(Chunk), BLOCK_SIZE - sizeof(Chunk));
        pool->end = block + BLOCK_SIZE;
    }
    Chunk *chunk = (Chunk *)pool->next;
    pool->next += size_of_grade(grade);
    chunk->grade = grade;
    return chunk;
}

static void give_back(const Arena *arena, Chunk *chunk) {
    if (!arena->pool || chunk->grade == UNSHARED) {
        free(chunk);
        return;
    }
    char *end = (char *)chunk + size_of_grade(chunk->grade);
    bool current = arena->next && end == arena->next + arena->left;
    chunk->dirty = (uint32_t)((current ? arena->next : end) - chunk->bytes);
    push(&arena->pool->spare[chunk->grade], chunk);
}

static void free_pool(Pool *pool) {
    while (pool->blocks)
        free(pop(&pool->blocks));
    free(pool);
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    while (arena->chunks)
        give_back(arena, pop(&arena->chunks));
    if (arena->owns_pool)
        free_pool(arena->pool);
    free(arena);
}

void arena_absorb(Arena *arena, Arena *other) {
    while (other->chunks)
        push(&arena->chunks, pop(&other->chunks));
    arena->used += other->used;
    arena_free(other);
}

static size_t padded(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

// Kept out of arena_alloc, whose usual way then saves no registers.
__attribute__((__noinline__)) static void *alloc_in_new_chunk(Arena *arena, size_t size) {
    if (size > MAX_ARENA_BYTES || arena->used > MAX_ARENA_BYTES)
        refuse_to_grow(arena);
    uint32_t grade = SHARES_CHUNKS ? 0 : UNSHARED;
    while (grade < UNSHARED && sizeof(Chunk) + size > size_of_grade(grade))
        grade++;
    Chunk *chunk =
        arena->pool && grade != UNSHARED ? take_from_pool(arena->pool, grade) : new_chunk(grade, size);
    push(&arena->chunks, chunk);
    size_t left = grade == UNSHARED ? 0 : size_of_grade(chunk->grade) - sizeof(Chunk) - padded(size);
    if (left > arena->left) {
        arena->next = chunk->bytes + padded(size);
        arena->left = left;
    }
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    arena->used += size;
    if (size >= arena->left)
        return alloc_in_new_chunk(arena, size);
    char *bytes = arena->next;
    arena->next += padded(size);
    arena->left -= padded(size);
    return bytes;
}

size_t arena_used(const Arena *arena) {
    return arena->used;
}
