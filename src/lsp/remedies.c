#include "lsp/remedies.h"

#include "check/rule.h"
#include "syntax/reader.h"

#include <ctype.h>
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

static void add_edit(Arena *arena, Edits *edits, const Edit *edit) {
    if (edit)
        list_add(arena, edits, edit);
}

// `before` is the help's text since the last piece of code.
static const Edit *edit_in_code(Arena *arena, const Body *body, const char *before, const char *code) {
    if (!text_ends_with(before, "remove "))
        return text_ends_with(before, "like ") ? NULL : assignment(arena, body, code);
    const Item *named = item_named(body, text_copy(arena, code, strspn(code, NAME_CHARACTERS)));
    return named ? removal(arena, named) : NULL;
}

// A field that the help names may belong to any block around the site; the nearest comes first.
static void add_field_edits(Arena *arena, Edits *edits, const Site *site, const char *help) {
    static const char example[] = "add it, like this: ";
    Strings pieces = text_split(arena, help, "`");
    for (size_t depth = site->items.count; depth-- > 0;) {
        const Item *item = site->items.items[depth];
        if (!item->body)
            continue;
        if (item == site_item(site) && text_starts_with(help, example))
            add_edit(arena, edits, assignment(arena, item->body, help + strlen(example)));
        for (size_t i = 1; i + 1 < pieces.count; i += 2)
            add_edit(arena, edits, edit_in_code(arena, item->body, pieces.items[i - 1], pieces.items[i]));
    }
}

// The length of the quoted text, the version or the address range at `text`; 0 if there is none.
static size_t value_length(const char *text) {
    const char *closing = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (closing)
        return (size_t)(closing + 1 - text);
    size_t length = strspn(text, "0123456789./");
    return isdigit((unsigned char)*text) && memchr(text, '.', length) ? length : 0;
}

// The length of whichever of the NULL-ended `phrases` starts `text`, or 0.
static size_t phrase_length(const char *text, const char *const *phrases) {
    while (*phrases && !text_starts_with(text, *phrases))
        phrases++;
    return *phrases ? strlen(*phrases) : 0;
}

// The values that the help says to write, as in `use "a", "b" or "c"`, and not those that are only examples.
static Strings values_in(Arena *arena, const char *help) {
    static const char *const openings[] = {"use ", "write ", "did you mean ", "here is ", NULL};
    static const char *const links[] = {" or later, up to ", ", ", " or ", " to ", NULL};
    Strings values = {0};
    for (const char *at = help; *at; at++) {
        size_t lead = phrase_length(at, openings);
        for (size_t length = 0; lead > 0 && (length = value_length(at + lead)) > 0;) {
            list_add(arena, &values, text_copy(arena, at + lead, length));
            lead += length;
            size_t link = phrase_length(at + lead, links);
            lead = link ? lead + link : 0;
        }
    }
    return values;
}

static void add_value_edits(Arena *arena, Edits *edits, Span written, const char *help) {
    Strings values = values_in(arena, help);
    EACH (const char, value, values) {
        bool needs_quotes = is_quoted(written) && *value != '"';
        add_edit(arena, edits,
                 new_edit(arena, text_format(arena, "Change to %s", value), written,
                          needs_quotes ? text_format(arena, "\"%s\"", value) : value));
    }
}

Edits edits_in_help(Arena *arena, const Site *site, const Diagnostic *diagnostic) {
    const char *help = diagnostic->help;
    const Item *item = site_item(site);
    bool says_remove = text_starts_with(help, "remove it") || text_starts_with(help, "remove the waiver");
    Edits edits = {0};
    if (site->role == AT_COMMENT && says_remove)
        add_edit(arena, &edits, new_edit(arena, "Remove the waiver", with_surroundings(site->span), ""));
    if (!help || !item || site->role == AT_COMMENT)
        return edits;
    if (says_remove && (site->role == AT_FIELD_NAME || site->role == AT_BLOCK_KIND))
        add_edit(arena, &edits, removal(arena, item));
    // A fix of the diagnostic's own has said this already.
    bool has_label = site->role == AT_BLOCK_KIND && item->value && item->value->kind == EXPR_TEXT;
    if (!diagnostic->fix.span.source && (site->role == AT_LITERAL || site->role == AT_LABEL || has_label))
        add_value_edits(arena, &edits, has_label ? item->value->span : site->span, help);
    add_field_edits(arena, &edits, site, help);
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
