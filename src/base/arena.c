#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// AddressSanitizer sees overruns only between allocations of malloc, so there each object gets its own.
#if defined(KC_SANITIZE)
enum { CHUNK_SIZE = 0 };
#else
enum { CHUNK_SIZE = 64 * 1024 };
#endif

typedef struct Chunk {
    struct Chunk *previous;
    alignas(max_align_t) char bytes[];
} Chunk;

struct Arena {
    Chunk *chunks;
    char *next;
    size_t left;
    size_t used;
};

_Noreturn void out_of_memory(void) {
    (void)fputs("kc: out of memory\n", stderr);
    exit(2);
}

Arena *arena_new(void) {
    Arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        out_of_memory();
    return arena;
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    while (arena->chunks) {
        Chunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    free(arena);
}

static char *add_chunk(Arena *arena, size_t size) {
    Chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        out_of_memory();
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2)
        out_of_memory();
    arena->used += size;
    if (size >= CHUNK_SIZE / 4 + 1 || CHUNK_SIZE == 0)
        return memset(add_chunk(arena, size), 0, size);

    size_t padded = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (padded > arena->left || !arena->next) {
        arena->next = add_chunk(arena, CHUNK_SIZE);
        arena->left = CHUNK_SIZE;
    }
    char *bytes = arena->next;
    arena->next += padded;
    arena->left -= padded;
    return memset(bytes, 0, size);
}

size_t arena_used(const Arena *arena) {
    return arena->used;
}
