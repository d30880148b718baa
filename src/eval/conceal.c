#include "eval/conceal.h"

#include "base/text.h"
#include "base/unicode.h"

#include <ctype.h>

// The length of `name = `, `name: `, `"name": ` or `kind label { ` at the start of the text, else 0.
static size_t heading_length(const char *text) {
    size_t length = *text == '"';
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_- ", text[length])))
        length++;
    length += *text == '"' && text[length] == '"';
    length += strspn(text + length, " ");
    bool ends = text[length] && strchr("=:{", text[length]) && isspace((unsigned char)text[length + 1]);
    return ends ? length + 1 : 0;
}

const Source *concealed_source(Arena *arena, const Source *source) {
    static const char *const MASKS[] = {"*", "\u00B7", "\u2022", "\U0001F7B6"}; // by their width in bytes
    Buffer out = {.arena = arena};
    bool at_item = true;
    for (const char *at = source->text; *at;) {
        size_t kept = isspace((unsigned char)*at) ? 1 : at_item ? heading_length(at) : 0;
        bool stands_alone = at > source->text && at[-1] == ' ' && (!at[1] || isspace((unsigned char)at[1]));
        if (kept == 0 && stands_alone && strchr("{}", *at))
            kept = 1;
        if (kept > 0) {
            buffer_add_bytes(&out, at, kept);
            at += kept;
            at_item = at[-1] == '\n' || at[-1] == '{' || (at_item && isspace((unsigned char)at[-1]));
            continue;
        }
        size_t width = 1;
        while (utf8_continues_character(at[width]))
            width++;
        buffer_add(&out, MASKS[width - 1]);
        at_item = *at == ',' && at[1] == ' ';
        at += width;
    }
    buffer_add_char(&out, '\n');
    return source_new(arena, source->path, buffer_text(&out), out.length);
}

Span concealed_span(Arena *arena, Map *twins, Span span) {
    if (!map_get_by_address(twins, span.source))
        map_put_by_address(arena, twins, span.source, concealed_source(arena, span.source));
    span.source = map_get_by_address(twins, span.source);
    return span;
}
