#include "model/renames.h"

Strings former_labels_of(Arena *arena, const Block *block) {
    const Field *field = map_get(&block->fields, "renamed_from");
    Strings labels = {0};
    size_t count = !field ? 0 : field->value->kind == VALUE_LIST ? field->value->items.count : 1;
    for (size_t i = 0; i < count; i++) {
        const Value *value = field->value->kind == VALUE_LIST ? field->value->items.items[i] : field->value;
        if (value->kind == VALUE_STRING)
            list_add(arena, &labels, value->text);
    }
    return labels;
}
