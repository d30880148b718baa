// Memory with one lifetime. Whatever a function makes in an arena lasts until that arena is freed.
#ifndef KC_BASE_ARENA_H
#define KC_BASE_ARENA_H

#include <stddef.h>
#include <string.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

// An arena with a pool of memory. What the arenas beside it free stays in the pool for the next one, which
// makes them cheap. They must be freed before it is.
Arena *arena_new_pooled(void);
Arena *arena_beside(const Arena *other); // as arena_new, if `other` has no pool

// What to blame if this arena, or a later one beside it, passes MAX_ARENA_BYTES. It is printed as it is.
void arena_name_place(Arena *arena, const char *place);

// Zeroed, aligned to 8 bytes, and never NULL: running out of memory, or past MAX_ARENA_BYTES, ends the
// process with status 2.
void *arena_alloc(Arena *arena, size_t size);
size_t arena_used(const Arena *arena);

_Noreturn void arena_exhausted(void);

#define NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
// Of a value, or of an initializer in braces.
#define COPY(arena, Type, ...) ((Type *)memcpy(NEW(arena, Type), (Type[]){__VA_ARGS__}, sizeof(Type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define MIN(left, right) ((left) < (right) ? (left) : (right))
#define MAX(left, right) ((left) > (right) ? (left) : (right))
#define DIVIDE_UP(amount, parts) (((amount) + (parts)-1) / (parts))

#endif
