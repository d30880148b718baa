#include "lsp/remedies.h"

#include "check/rule.h"
#include "syntax/reader.h"

#include <string.h>

static const char NAME_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyz0123456789_";

static const Edit *new_edit(Arena *arena, const char *title, Span span, const char *replacement) {
    Edit *edit = NEW(arena, Edit);
    *edit = (Edit){title, span, replacement};
    return edit;
}

// The white space that starts the line on which `span` starts.
static Span indent_of(Span span) {
    Span line = source_line(span.source, source_position(span.source, span.start).line);
    line.end = line.start + (uint32_t)strspn(span.source->text + line.start, " \t");
    return line;
}

static bool starts_line(Span span) {
    return indent_of(span).end == span.start;
}

// With its separator, and with its line if it has that to itself.
static Span with_surroundings(Span span) {
    const char *text = span.source->text;
    uint32_t after = span.end + (uint32_t)strspn(text + span.end, " \t,;");
    if (starts_line(span) && text[after] == '\n')
        return (Span){span.source, indent_of(span).start, after + 1};
    if (starts_line(span) || !strchr("}\n#/", text[after]))
        return (Span){span.source, span.start, after};
    while (span.start > 0 && strchr(" \t,;", text[span.start - 1]))
        span.start--;
    return span;
}

static const Item *item_named(const Body *body, const char *name) {
    EACH (const Item, item, body->items)
        if ((item->kind == ITEM_FIELD || item->kind == ITEM_BLOCK) && text_equal(item->name->text, name))
            return item;
    return NULL;
}

static const Edit *removal(Arena *arena, const Item *item) {
    return new_edit(arena, text_format(arena, "Remove %s", item->name->text), with_surroundings(item->span),
                    "");
}

// After the body's last field, or else first in it.
static const Edit *addition(Arena *arena, const Body *body, const char *field) {
    const char *title = text_format(arena, "Add %s", field);
    const Source *source = body->span.source;
    const Item *last = NULL;
    EACH (const Item, item, body->items)
        last = item->kind == ITEM_FIELD ? item : last;
    uint32_t at = last ? last->span.end : body->span.start + 1;
    const char *rest = source->text + at + strspn(source->text + at, " \t,;");
    if ((last && !starts_line(last->span)) || !(strchr("\n#", *rest) || text_starts_with(rest, "//"))) {
        const char *text = last ? text_format(arena, ", %s", field)
                                : text_format(arena, " %s%s", field,
                                              *rest != '}'                ? ","
                                              : rest == source->text + at ? " "
                                                                          : "");
        return new_edit(arena, title, (Span){source, at, at}, text);
    }
    at += (uint32_t)strcspn(source->text + at, "\n");
    const char *indent = span_text(arena, indent_of(last ? last->span : body->span));
    return new_edit(arena, title, (Span){source, at, at},
                    text_format(arena, "\n%s%s%s", indent, last ? "" : "  ", field));
}

// NULL unless `field` reads `name = value`.
static const Edit *assignment(Arena *arena, const Body *body, const char *field) {
    size_t length = strspn(field, NAME_CHARACTERS);
    if (length == 0 || !text_starts_with(field + length, " = "))
        return NULL;
    const Item *present = item_named(body, text_copy(arena, field, length));
    if (!present)
        return addition(arena, body, field);
    if (present->kind != ITEM_FIELD)
        return NULL;
    return new_edit(arena, text_format(arena, "Set %s", field), present->value->span,
                    field + length + strlen(" = "));
}

// `before` is the help's text since the last piece of code.
static const Edit *edit_in_code(Arena *arena, const Body *body, const char *before, const char *code) {
    const Item *named = item_named(body, code);
    if (named && text_ends_with(before, "remove "))
        return removal(arena, named);
    return text_ends_with(before, "like ") ? NULL : assignment(arena, body, code);
}

Edits edits_in_help(Arena *arena, const Site *site, const Diagnostic *diagnostic) {
    static const char example[] = "add it, like this: ";
    const char *help = diagnostic->help;
    const Item *item = site_item(site);
    bool says_remove = text_starts_with(help, "remove it") || text_starts_with(help, "remove the waiver");
    Edits edits = {0};
    if (site->role == AT_COMMENT && says_remove)
        list_add(arena, &edits, new_edit(arena, "Remove the waiver", with_surroundings(site->span), ""));
    if (!help || !item || site->role == AT_COMMENT || (item->kind != ITEM_FIELD && item->kind != ITEM_BLOCK))
        return edits;
    if (says_remove && (site->role == AT_FIELD_NAME || site->role == AT_BLOCK_KIND))
        list_add(arena, &edits, removal(arena, item));

    const Body *body = item->body ? item->body : site_body(site);
    if (body == site->tree->body)
        return edits;
    const Edit *edit =
        text_starts_with(help, example) ? assignment(arena, body, help + strlen(example)) : NULL;
    if (edit)
        list_add(arena, &edits, edit);
    Strings pieces = text_split(arena, help, "`");
    for (size_t i = 1; i + 1 < pieces.count; i += 2)
        if ((edit = edit_in_code(arena, body, pieces.items[i - 1], pieces.items[i])))
            list_add(arena, &edits, edit);
    return edits;
}

// Above the innermost item that starts a line: any other line may start inside a string or a list.
const Edit *waiver_edit(Arena *arena, const Site *site, const Diagnostic *diagnostic) {
    const Rule *rule = find_rule(diagnostic->rule);
    if (!rule || !rule_can_be_waived(rule) || site->items.count == 0)
        return NULL;
    Span place = site->items.items[0]->span;
    EACH (const Item, item, site->items)
        if (starts_line(item->span) && item->span.end >= diagnostic->span.end)
            place = item->span;
    const char *text =
        text_format(arena, "%s# kc:ignore %s TODO: say why\n%s", starts_line(place) ? "" : "\n", rule->name,
                    span_text(arena, indent_of(place)));
    place.end = place.start;
    return new_edit(arena, text_format(arena, "Waive %s here", rule->name), place, text);
}
