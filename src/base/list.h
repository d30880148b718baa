// Growing lists of pointers. A zeroed list is empty.
#ifndef KC_BASE_LIST_H
#define KC_BASE_LIST_H

#include "base/arena.h"

#include <stdbool.h>

#define LIST(Type)                                                                                           \
    struct {                                                                                                 \
        Type **items;                                                                                        \
        size_t count, capacity;                                                                              \
    }

typedef LIST(const char) Strings;

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity);

static inline void *list_make_room(Arena *arena, void *items, size_t count, size_t *capacity) {
    return count < *capacity ? items : list_grow(arena, items, count, capacity);
}

#define list_add(arena, list, item)                                                                          \
    ((list)->items = list_make_room(arena, (void *)(list)->items, (list)->count, &(list)->capacity),         \
     (list)->items[(list)->count] = (item), (void)(list)->count++)

#define list_insert(arena, list, place, item)                                                                \
    (list_add(arena, list, item),                                                                            \
     memmove((void *)((list)->items + (place) + 1), (void *)((list)->items + (place)),                       \
             ((list)->count - 1 - (place)) * sizeof(void *)),                                                \
     (void)((list)->items[place] = (item)))

#define list_add_all(arena, list, others)                                                                    \
    for (size_t added = 0; added < (others).count; added++)                                                  \
    list_add(arena, list, (others).items[added])

// EACH(const Pool, pool, cluster->pools) { ... } also declares pool_index. `break` and `continue` work, and
// items added on the way are visited.
#define EACH(Type, name, list)                                                                               \
    for (size_t name##_index = 0, name##_done = 1; name##_done && name##_index < (list).count;               \
         name##_index++)                                                                                     \
        for (Type *name = (name##_done = 0, (list).items[name##_index]); !name##_done; name##_done = 1)

bool strings_contain(const Strings *strings, const char *text);
void strings_add_once(Arena *arena, Strings *strings, const char *text);
void strings_sort(Strings *strings);

#endif
