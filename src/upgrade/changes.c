// Finds the values of a cluster that an edit of the text has changed, wherever they were written.
#include "upgrade/planner.h"

typedef struct {
    Arena *arena;
    Spans *places;
    bool differ;
} Comparison;

// Without what a list or a map holds.
static bool is_alike(const Value *old, const Value *new) {
    if (old->kind != VALUE_ERROR && value_is_scalar(old))
        return eval_equal(old, new);
    if (old->kind != new->kind)
        return false;
    if (old->kind == VALUE_REFERENCE)
        return text_same(old->reference->kind, new->reference->kind) &&
               text_same(old->reference->label, new->reference->label) &&
               text_same(old->reference->attribute, new->reference->attribute);
    return old->kind == VALUE_ERROR || old->kind == VALUE_MAP || old->items.count == new->items.count;
}

static void compare_fields(Comparison *comparison, const Map *old, const Map *new);

static void compare_values(Comparison *comparison, const Value *old, const Value *new) {
    if (!is_alike(old, new)) {
        comparison->differ = true;
        list_add(comparison->arena, comparison->places, &value_original(old)->span);
    } else if (old->kind == VALUE_MAP) {
        compare_fields(comparison, &old->fields, &new->fields);
    } else if (!value_is_scalar(old) && old->kind != VALUE_REFERENCE) {
        EACH (const Value, item, old->items)
            compare_values(comparison, item, new->items.items[item_index]);
    }
}

static void compare_fields(Comparison *comparison, const Map *old, const Map *new) {
    comparison->differ |= old->entries.count != new->entries.count;
    EACH_ENTRY (entry, *old) {
        const Field *other = map_get(new, entry->key);
        comparison->differ |= !other;
        if (other)
            compare_values(comparison, ((const Field *)entry->value)->value, other->value);
    }
}

static void compare_blocks(Comparison *comparison, const Block *old, const Block *new) {
    comparison->differ |= !text_same(old->kind, new->kind) || !text_same(old->label, new->label) ||
                          old->blocks.count != new->blocks.count;
    compare_fields(comparison, &old->fields, &new->fields);
    for (size_t i = 0; i < MIN(old->blocks.count, new->blocks.count); i++)
        compare_blocks(comparison, old->blocks.items[i], new->blocks.items[i]);
}

bool planner_compare(Arena *arena, const Block *old, const Block *new, Spans *places) {
    Comparison comparison = {arena, places};
    compare_blocks(&comparison, old, new);
    return comparison.differ;
}
