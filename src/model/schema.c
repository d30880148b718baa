#include "model/schema.h"

#include <string.h>

Setting *setting_in(const Head *block, const FieldSchema *field) {
    return (Setting *)((char *)block + field->offset);
}

// Lists of blocks differ only in the type that they point to, so they are copied as bytes.
Heads children_in(Arena *arena, const Head *block, const ChildSchema *child) {
    Heads children = {0};
    char *member = (char *)block + child->offset;
    if (child->schema->label)
        memcpy(&children, member, sizeof children);
    else
        list_add(arena, &children, (Head *)member);
    return children;
}

void add_child(Arena *arena, Head *block, const ChildSchema *child, Head *added) {
    Heads children = children_in(arena, block, child);
    list_add(arena, &children, added);
    memcpy((char *)block + child->offset, &children, sizeof children);
}

static const char *scalar_type_text(Arena *arena, const FieldSchema *field) {
    static const char *const texts[] = {
        [TYPE_TEXT] = "text",
        [TYPE_BOOL] = "true or false",
        [TYPE_INTEGER] = "a whole number",
        [TYPE_RANGE] = "a number or a range",
        [TYPE_AMOUNT] = "a number or a percentage",
        [TYPE_DECIMAL] = "a decimal number",
        [TYPE_CIDR] = "an IPv4 range",
        [TYPE_ADDRESS] = "an IPv4 address",
        [TYPE_MINOR] = "a minor version",
        [TYPE_RELEASE] = "a version",
        [TYPE_DISK_SIZE] = "a size in GiB",
        [TYPE_QUANTITY] = "a quantity",
        [TYPE_DURATION] = "a duration",
        [TYPE_DAYS] = "a number of days",
        [TYPE_TAINT] = "a taint",
        [TYPE_SERVICE_ACCOUNT] = "\"namespace/name\"",
        [TYPE_ZONES] = "a count or a list of zones",
        [TYPE_BOOL_OR_TEXT] = "true, false or text",
        [TYPE_OBJECT] = "a map",
        [TYPE_ANY] = "any value",
        [TYPE_DOCUMENTS] = "a path",
    };
    if (!field->words)
        return texts[field->type];
    if (field->type == TYPE_BLOCK_NAME) {
        const char *dot = strrchr(field->words, '.');
        return text_format(arena, "the label of one %s", dot ? dot + 1 : field->words);
    }
    Strings words = text_split(arena, field->words, " ");
    const char *choices = text_alternatives(arena, &words);
    if (field->type == TYPE_BOOL_OR_WORDS)
        return text_format(arena, "true, false, or a list of %s", choices);
    return field->type == TYPE_WORD ? choices : text_format(arena, "%s or %s", texts[field->type], choices);
}

const char *field_type_text(Arena *arena, const FieldSchema *field) {
    const char *scalar = scalar_type_text(arena, field);
    if (field->flags & FIELD_OR_NAME)
        return text_format(arena, "%s, or the name of one", scalar);
    if (field->flags & FIELD_LIST)
        return text_format(arena, "%s, or a list of them", scalar);
    return field->flags & FIELD_MAP ? text_format(arena, "a map of %s", scalar) : scalar;
}

bool is_first_row(const BlockSchema *schema, const FieldSchema *row) {
    const FieldSchema *first = schema->fields;
    while (first->offset != row->offset)
        first++;
    return first == row;
}

bool is_first_child_row(const BlockSchema *schema, const ChildSchema *row) {
    const ChildSchema *first = schema->children;
    while (first->offset != row->offset)
        first++;
    return first == row;
}
