// Maps from text to pointers, in the order of insertion. A zeroed map is empty. Keys are not copied.
#ifndef KC_BASE_MAP_H
#define KC_BASE_MAP_H

#include "base/list.h"

typedef struct {
    const char *key;
    void *value;
} MapEntry;

typedef struct {
    LIST(MapEntry) entries;
    struct MapSlot *index; // built once the map is too large to search in order
} Map;

void *map_get(const Map *map, const char *key);

// A key that is there already keeps its place and takes the new value.
void map_put(Arena *arena, Map *map, const char *key, const void *value);

// As map_put, unless the key has a value already. Returns whether it had none.
bool map_put_new(Arena *arena, Map *map, const char *key, const void *value);

// As map_get and map_put, for a map whose keys are the addresses of objects.
void *map_get_by_address(const Map *map, const void *object);
void map_put_by_address(Arena *arena, Map *map, const void *object, const void *value);

// The value under `key`. The first time, that is a zeroed `Type`, such as an empty list.
#define map_get_or_new(arena, map, key, Type) ((Type *)map_get_or_alloc(arena, map, key, sizeof(Type)))
void *map_get_or_alloc(Arena *arena, Map *map, const char *key, size_t size);

Strings map_keys(Arena *arena, const Map *map);
Strings map_sorted_keys(Arena *arena, const Map *map);

#define EACH_ENTRY(name, map) EACH (MapEntry, name, (map).entries)

#endif
