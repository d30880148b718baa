#include "base/list.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity) {
    *capacity = count ? count * 2 : 4;
    void *larger = arena_alloc(arena, *capacity * sizeof(void *));
    return count ? memcpy(larger, items, count * sizeof(void *)) : larger;
}

bool strings_contain(const Strings *strings, const char *text) {
    EACH (const char, item, *strings)
        if (text_equal(item, text))
            return true;
    return false;
}

void strings_add_once(Arena *arena, Strings *strings, const char *text) {
    if (!strings_contain(strings, text))
        list_add(arena, strings, text);
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(Strings *strings) {
    if (strings->count > 1)
        qsort((void *)strings->items, strings->count, sizeof *strings->items, compare_strings);
}
