#include "base/map.h"

#include "base/text.h"
#include <stdint.h>

#include <stdio.h>
#include <string.h>

// Eight bytes at a step, where uthash's own hashes take one.
static unsigned hash_key(const char *key, size_t length) {
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; key += sizeof word, length -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * odd;
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*key++;
    hash = (hash ^ word ^ hash >> 32) * odd;
    return (unsigned)((hash ^ hash >> 32) * odd >> 32);
}

// uthash's buckets come from the caller's arena, so a map needs no clearing.
#define uthash_malloc(size) arena_alloc(arena, size)
#define uthash_free(pointer, size) ((void)0)
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_key(key, length))
#include <uthash.h>

enum { LARGEST_UNINDEXED = 20 };

typedef struct MapSlot {
    MapEntry *entry;
    UT_hash_handle hh;
} MapSlot;

static MapEntry *find_entry(const Map *map, const char *key) {
    if (map->index) {
        MapSlot *slot = NULL;
        HASH_FIND_STR(map->index, key, slot);
        return slot ? slot->entry : NULL;
    }
    EACH_ENTRY (entry, *map)
        if (*entry->key == *key && (entry->key == key || strcmp(entry->key, key) == 0))
            return entry;
    return NULL;
}

static void index_entry(Arena *arena, Map *map, MapEntry *entry) {
    MapSlot *slot = NEW(arena, MapSlot);
    slot->entry = entry;
    HASH_ADD_KEYPTR(hh, map->index, entry->key, strlen(entry->key), slot);
}

void *map_get(const Map *map, const char *key) {
    const MapEntry *entry = find_entry(map, key);
    return entry ? entry->value : NULL;
}

void map_add(Arena *arena, Map *map, const char *key, const void *value) {
    MapEntry *entry = NEW(arena, MapEntry);
    *entry = (MapEntry){key, (void *)value};
    list_add(arena, &map->entries, entry);
    if (map->index)
        index_entry(arena, map, entry);
    else if (map->entries.count > LARGEST_UNINDEXED)
        EACH_ENTRY (unindexed, *map)
            index_entry(arena, map, unindexed);
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    MapEntry *entry = find_entry(map, key);
    if (entry)
        entry->value = (void *)value;
    else
        map_add(arena, map, key, value);
}

void *map_get_by_address(const Map *map, const void *object) {
    if (map->entries.count == 0)
        return NULL;
    char key[32];
    (void)snprintf(key, sizeof key, "%p", object);
    return map_get(map, key);
}

void map_put_by_address(Arena *arena, Map *map, const void *object, const void *value) {
    map_put(arena, map, text_format(arena, "%p", object), value);
}

Strings map_keys(Arena *arena, const Map *map) {
    Strings keys = {0};
    EACH_ENTRY (entry, *map)
        list_add(arena, &keys, entry->key);
    return keys;
}
