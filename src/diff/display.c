// Settings as text, for telling them apart and for showing them.
#include "diff/edits.h"

#include "base/json.h"
#include "model/schema.h"

#include <inttypes.h>

static void add_key(Buffer *out, const char *key) {
    if (*key && text_is_made_of(key, "_-"))
        buffer_add(out, key);
    else
        json_add_string(out, key);
    buffer_add(out, " = ");
}

static void add_value(Buffer *out, const Value *value);

static void add_fields(Buffer *out, const Map *fields) {
    Strings keys = map_keys(out->arena, fields);
    strings_sort(&keys);
    buffer_add_char(out, '{');
    EACH (const char, key, keys) {
        buffer_add(out, key_index ? ", " : " ");
        add_key(out, key);
        add_value(out, ((const Field *)map_get(fields, key))->value);
    }
    buffer_add(out, keys.count ? " }" : "}");
}

static void add_values(Buffer *out, const Value *value, const char *separator) {
    EACH (const Value, item, value->items) {
        buffer_add(out, item_index ? separator : "");
        add_value(out, item);
    }
}

static void add_value(Buffer *out, const Value *value) {
    switch (value->kind) {
    case VALUE_BOOL:
        buffer_add(out, value->boolean ? "true" : "false");
        break;
    case VALUE_INTEGER:
        buffer_format(out, "%" PRId64, value->integer);
        break;
    case VALUE_STRING:
        json_add_string(out, value->text);
        break;
    case VALUE_BARE:
        buffer_add(out, value->text);
        break;
    case VALUE_LIST:
        buffer_add_char(out, '[');
        add_values(out, value, ", ");
        buffer_add_char(out, ']');
        break;
    case VALUE_MAP:
        add_fields(out, &value->fields);
        break;
    case VALUE_REFERENCE:
        buffer_add(out, reference_key(out->arena, value->reference));
        break;
    case VALUE_JOINED_TEXT:
    case VALUE_JOINED_LIST:
        add_values(out, value, " + ");
        break;
    default:
        buffer_add(out, "null");
    }
}

static const char *items_display(Arena *arena, const Setting *setting) {
    bool is_map = setting->field && setting->field->flags & FIELD_MAP;
    Strings items = {0};
    EACH (const Setting, item, setting->items) {
        Buffer out = {.arena = arena};
        const char *text = setting_display(arena, item);
        if (item->key)
            add_key(&out, item->key);
        buffer_add(&out, text ? text : "null");
        list_add(arena, &items, buffer_text(&out));
    }
    if (is_map)
        strings_sort(&items);
    if (items.count == 1 && !is_map)
        return items.items[0];
    return text_format(arena, is_map ? "{ %s }" : "[%s]", text_join(arena, &items, ", "));
}

const char *setting_display(Arena *arena, const Setting *setting) {
    if (!present(setting))
        return NULL;
    if (setting->value) {
        Buffer out = {.arena = arena};
        add_value(&out, setting->value);
        return buffer_text(&out);
    }
    if (setting->text)
        return setting->text;
    const FieldSchema *field = setting->field;
    bool collects = field && (field->flags & (FIELD_LIST | FIELD_MAP) || field->type == TYPE_ZONES);
    if (collects || setting->items.count > 0)
        return items_display(arena, setting);
    return setting->flag ? "true" : "false";
}
