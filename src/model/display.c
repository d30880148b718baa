#include "model/display.h"

#include "base/json.h"
#include "base/unicode.h"
#include "model/model.h"

#include <inttypes.h>

static bool has_enough(const Buffer *out, Display display) {
    return display.enough && out->length > display.enough;
}

void display_key(Buffer *out, const char *key) {
    if (*key && text_is_alphanumeric_or(key, "_-"))
        buffer_add(out, key);
    else
        json_add_string(out, key);
    buffer_add(out, " = ");
}

static void display_value(Buffer *out, const Value *value, Display display);

static void display_fields(Buffer *out, const Map *fields, Display display) {
    Strings keys = map_keys(out->arena, fields);
    if (display.sorted)
        strings_sort(&keys);
    buffer_add_char(out, '{');
    EACH (const char, key, keys) {
        if (has_enough(out, display))
            break;
        buffer_add(out, key_index ? ", " : " ");
        display_key(out, key);
        display_value(out, ((const Field *)map_get(fields, key))->value, display);
    }
    buffer_add(out, keys.count ? " }" : "}");
}

static void display_items(Buffer *out, const Value *value, const char *separator, Display display) {
    EACH (const Value, item, value->items) {
        if (has_enough(out, display))
            break;
        buffer_add(out, item_index ? separator : "");
        display_value(out, item, display);
    }
}

static void display_value(Buffer *out, const Value *value, Display display) {
    switch (value->kind) {
    case VALUE_BOOL:
        buffer_add(out, value->boolean ? "true" : "false");
        break;
    case VALUE_INTEGER:
        buffer_format(out, "%" PRId64, value->integer);
        break;
    case VALUE_STRING:
        json_add_string(out, display.enough ? utf8_abridged(out->arena, value->text, display.enough)
                                            : value->text);
        break;
    case VALUE_BARE:
        buffer_add(out, value->text);
        break;
    case VALUE_RANGE:
        buffer_format(out, "%" PRId64 "..%" PRId64, value->range.first, value->range.last);
        break;
    case VALUE_LIST:
        buffer_add_char(out, '[');
        display_items(out, value, ", ", display);
        buffer_add_char(out, ']');
        break;
    case VALUE_MAP:
        display_fields(out, &value->fields, display);
        break;
    case VALUE_REFERENCE:
        buffer_add(out, model_reference_key(out->arena, value->reference));
        break;
    case VALUE_JOINED_TEXT:
    case VALUE_JOINED_LIST:
        display_items(out, value, " + ", display);
        break;
    default:
        buffer_add(out, "null");
    }
}

const char *display_text(Arena *arena, const Value *value, Display display) {
    Buffer out = {.arena = arena};
    display_value(&out, value, display);
    return buffer_text(&out);
}
