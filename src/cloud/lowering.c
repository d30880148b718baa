// Settings and values as terms.
#include "cloud/lowering.h"

#include "base/quantity.h"
#include "model/schema.h"

#include <string.h>

static Term *lower_map(Lowering *lowering, const Value *value) {
    Term *map = term_map(lowering->arena);
    EACH_ENTRY (entry, value->fields) {
        const Field *field = entry->value;
        term_put(map, field->name, lower_value(lowering, field->value));
        ((Entry *)map_get(&map->entries, field->name))->key_span = field->name_span;
    }
    return map;
}

static Term *lower_items(Lowering *lowering, const Value *value) {
    Term *list = term_list(lowering->arena);
    EACH (const Value, item, value->items)
        term_append(list, lower_value(lowering, item));
    return list;
}

static Term *concatenated(Term *lists) {
    Term *call = term_call(CALL_CONCAT_LISTS, lists->items.items[0]);
    for (size_t i = 1; i < lists->items.count; i++)
        term_append(call, lists->items.items[i]);
    return call;
}

// Digits with a leading zero are text, such as an account's id.
static bool is_number(const char *bare) {
    bare += *bare == '-';
    return is_decimal(bare) && strchr(bare, '.') && (bare[0] != '0' || bare[1] == '.');
}

Term *lower_value(Lowering *lowering, const Value *value) {
    Arena *arena = lowering->arena;
    switch (value->kind) {
    case VALUE_BOOL:
        return term_bool(arena, value->boolean);
    case VALUE_INTEGER:
        return term_int(arena, value->integer);
    case VALUE_STRING:
        return term_string(arena, value->text);
    case VALUE_BARE:
        return is_number(value->text) ? term_number(arena, value->text) : term_string(arena, value->text);
    case VALUE_LIST:
        return lower_items(lowering, value);
    case VALUE_MAP:
        return lower_map(lowering, value);
    case VALUE_REFERENCE:
        return lower_reference(lowering, value);
    case VALUE_JOINED_TEXT:
        return term_join(arena, lower_items(lowering, value));
    case VALUE_JOINED_LIST:
        return concatenated(lower_items(lowering, value));
    default:
        return term_null(arena);
    }
}

// The known parts come from the setting's items, which are in their canonical spelling.
static Term *lower_joined_list(Lowering *lowering, const Setting *setting) {
    Term *parts = term_list(lowering->arena);
    size_t next = 0;
    EACH (const Value, part, setting->value->items) {
        Term *list = part->kind == VALUE_LIST ? term_list(lowering->arena) : lower_value(lowering, part);
        for (size_t i = 0; part->kind == VALUE_LIST && i < part->items.count; i++)
            if (part->items.items[i]->kind != VALUE_NULL)
                term_append(list, lower(lowering, setting->items.items[next++]));
        term_append(parts, list);
    }
    return concatenated(parts);
}

static Term *lower_deferred(Lowering *lowering, const Setting *setting) {
    const Value *value = setting->value;
    if (value->kind == VALUE_JOINED_LIST)
        return lower_joined_list(lowering, setting);
    Term *term = lower_value(lowering, value);
    bool becomes_text = setting->field->type == TYPE_TEXT && value->kind == VALUE_REFERENCE &&
                        (value->reference->type == DEPLOY_NUMBER || value->reference->type == DEPLOY_BOOL);
    return becomes_text ? term_concat(lowering->arena, "{}", term) : term;
}

static Term *lower_scalar(Arena *arena, const Setting *setting) {
    switch (setting->field ? setting->field->type : TYPE_TEXT) {
    case TYPE_BOOL:
        return term_bool(arena, setting->flag);
    case TYPE_INTEGER:
    case TYPE_DISK_SIZE:
    case TYPE_DAYS:
        return term_int(arena, setting->number);
    case TYPE_DECIMAL:
        return term_number(arena, setting->text);
    default:
        return setting->text ? term_string(arena, setting->text) : term_bool(arena, setting->flag);
    }
}

Term *lower(Lowering *lowering, const Setting *setting) {
    if (!known(setting))
        return present(setting) ? lower_deferred(lowering, setting) : NULL;
    if (setting->value)
        return lower_value(lowering, setting->value);
    const FieldSchema *field = setting->field;
    if (setting->text || !field || field->type == TYPE_BOOL_OR_TEXT)
        return lower_scalar(lowering->arena, setting);
    Term *items = field->flags & FIELD_MAP ? term_map(lowering->arena) : term_list(lowering->arena);
    EACH (const Setting, item, setting->items) {
        if (item->key)
            term_put(items, item->key, lower(lowering, item));
        else
            term_append(items, lower(lowering, item));
    }
    return items;
}

static void add_key_part(const Lowering *lowering, Buffer *key, const Value *part) {
    if (part->kind == VALUE_JOINED_TEXT)
        EACH (const Value, inner, part->items)
            add_key_part(lowering, key, inner);
    else
        buffer_add(key, part->kind == VALUE_REFERENCE ? use_key(lowering, part->reference) : part->text);
}

const char *item_key(Lowering *lowering, const Setting *item) {
    if (item->text)
        return item->text;
    Buffer key = {.arena = lowering->arena};
    add_key_part(lowering, &key, item->value);
    return buffer_text(&key);
}

void section(Lowering *lowering, const char *subject, const Head *block) {
    graph_section(lowering->graph, subject, (Origin){block->path, block->span});
}

IdentityLink *identity_link(Lowering *lowering, const Identity *identity) {
    IdentityLink *link = map_get(&lowering->links, identity->head.path);
    if (!link) {
        link = NEW(lowering->arena, IdentityLink);
        map_put(lowering->arena, &lowering->links, identity->head.path, link);
    }
    return link;
}
