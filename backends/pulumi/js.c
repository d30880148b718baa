#include "backends/pulumi/js.h"

#include "base/json.h"

#include <ctype.h>
#include <string.h>

enum { LINE_WIDTH = 110, INDENT = 4 };

struct Js {
    Arena *arena;
    const char *text; // for a leaf; it does not end in NUL
    size_t length;
    const char *brackets; // "[]" or "{}"; NULL for a leaf or a sequence
    LIST(Js) parts;
    size_t width; // on one line; more than LINE_WIDTH if it must not be
};

static Js *new_js(Arena *arena, const char *brackets, size_t width) {
    Js *js = NEW(arena, Js);
    js->arena = arena;
    js->brackets = brackets;
    js->width = width;
    return js;
}

// `text` holds no newline.
static Js *short_leaf(Arena *arena, const char *text, size_t length) {
    Js *js = new_js(arena, NULL, length);
    js->text = text;
    js->length = length;
    return js;
}

static Js *leaf(Arena *arena, const char *text) {
    Js *js = short_leaf(arena, text, strlen(text));
    js->width += strchr(text, '\n') ? LINE_WIDTH : 0;
    return js;
}

Js *js_code(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Js *js = leaf(arena, text_vformat(arena, format, arguments));
    va_end(arguments);
    return js;
}

Js *js_fill(Arena *arena, const char *pattern, ...) {
    Js *sequence = js_sequence(arena);
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *at = pattern; *at;) {
        size_t length = *at == '@' ? 0 : strcspn(at, "@");
        js_add(sequence, length ? short_leaf(arena, at, length) : va_arg(arguments, Js *));
        at += length ? length : 1;
    }
    va_end(arguments);
    return sequence;
}

Js *js_sequence(Arena *arena) {
    return new_js(arena, NULL, 0);
}

Js *js_array(Arena *arena) {
    return new_js(arena, "[]", 0);
}

Js *js_object(Arena *arena) {
    return new_js(arena, "{}", 2);
}

void js_add(Js *whole, Js *part) {
    if (!part)
        return;
    list_add(whole->arena, &whole->parts, part);
    whole->width += part->width + (whole->brackets ? 2 : 0);
}

void js_add_items(Js *whole, const Js *brackets) {
    EACH (Js, item, brackets->parts)
        js_add(whole, item);
}

size_t js_count(const Js *whole) {
    return whole->parts.count;
}

Js *js_spread(Js *brackets) {
    if (brackets->brackets && brackets->parts.count > 0)
        brackets->width += LINE_WIDTH;
    return brackets;
}

Js *js_untyped(Arena *arena, Js *value) {
    return js_fill(arena, "@ (@)", leaf(arena, "/** @type {any} */"), value);
}

Js *js_string(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    json_add_string(&out, text);
    return short_leaf(arena, out.bytes, out.length);
}

static bool is_line_separator(const char *at) {
    return text_starts_with(at, "\u2028") || text_starts_with(at, "\u2029");
}

Js *js_template_text(Arena *arena, const char *text, bool keep_newlines) {
    Buffer out = {.arena = arena};
    for (const char *at = text; *at; at++) {
        // A "$" at the end would join a "{" that starts the next part; editors trim a space that ends a line.
        if (*at == '`' || *at == '\\' || (*at == '$' && (at[1] == '{' || !at[1]))) {
            buffer_format(&out, "\\%c", *at);
        } else if (*at == '\n') {
            buffer_add(&out, keep_newlines ? "\n" : "\\n");
        } else if ((unsigned char)*at < 0x20 || *at == 0x7f ||
                   (*at == ' ' && at[1] == '\n' && keep_newlines)) {
            buffer_format(&out, "\\x%02x", (unsigned)*at);
        } else if (is_line_separator(at)) {
            buffer_add(&out, text_starts_with(at, "\u2028") ? "\\u2028" : "\\u2029");
            at += 2;
        } else {
            buffer_add_char(&out, *at);
        }
    }
    return leaf(arena, buffer_text(&out));
}

static bool is_identifier(const char *text) {
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *text && !isdigit((unsigned char)*text);
}

Js *js_property(Arena *arena, const char *key, Js *value) {
    // Bare or in quotes, this key would set the object's prototype.
    if (text_equal(key, "__proto__"))
        return js_fill(arena, "[\"__proto__\"]: @", value);
    return js_fill(arena, "@: @", is_identifier(key) ? leaf(arena, key) : js_string(arena, key), value);
}

const char *js_member(Arena *arena, const char *key) {
    return is_identifier(key) ? text_format(arena, ".%s", key)
                              : text_format(arena, "[%s]", js_string(arena, key)->text);
}

void js_add_comment(Buffer *out, const char *text) {
    char *plain = text_replace(out->arena, text_replace(out->arena, text, "\u2028", " "), "\u2029", " ");
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at < 0x20)
            *at = ' ';
    // The type checker obeys a comment that starts with "@ts-".
    Strings words = text_split(out->arena, text_replace(out->arena, plain, "@ts-", "ts-"), " ");
    size_t column = 0;
    EACH (const char, word, words) {
        if (!*word)
            continue;
        if (column == 0 || column + 1 + strlen(word) > LINE_WIDTH) {
            buffer_add(out, column ? "\n//" : "//");
            column = 2;
        }
        buffer_format(out, " %s", word);
        column += 1 + strlen(word);
    }
    buffer_add(out, column ? "\n" : "");
}

typedef struct {
    Buffer *out;
    size_t column;
} Printer;

static void put(Printer *printer, const char *text, size_t length) {
    buffer_add_bytes(printer->out, text, length);
    printer->column += length;
}

static void put_char(Printer *printer, char character) {
    buffer_add_char(printer->out, character);
    printer->column++;
}

static void print_leaf(Printer *printer, const Js *js) {
    put(printer, js->text, js->length);
    if (js->width > js->length)
        printer->column = strlen(strrchr(js->text, '\n') + 1);
}

static void start_line(Printer *printer, size_t indent) {
    buffer_add_char(printer->out, '\n');
    buffer_repeat(printer->out, ' ', indent);
    printer->column = indent;
}

static void print(Printer *printer, const Js *js, size_t indent);

static void print_brackets(Printer *printer, const Js *js, size_t indent) {
    enum { CLOSING_ROOM = 2 };
    bool spread = js->parts.count > 0 && printer->column + js->width + CLOSING_ROOM > LINE_WIDTH;
    bool padded = js->brackets[0] == '{' && js->parts.count > 0;
    put_char(printer, js->brackets[0]);
    EACH (const Js, item, js->parts) {
        if (spread)
            start_line(printer, indent + INDENT);
        else if (padded || item_index > 0)
            put_char(printer, ' ');
        print(printer, item, indent + INDENT);
        if (spread || item_index + 1 < js->parts.count)
            put_char(printer, ',');
    }
    if (spread)
        start_line(printer, indent);
    else if (padded)
        put_char(printer, ' ');
    put_char(printer, js->brackets[1]);
}

static void print(Printer *printer, const Js *js, size_t indent) {
    if (js->text)
        print_leaf(printer, js);
    else if (js->brackets)
        print_brackets(printer, js, indent);
    else
        EACH (const Js, part, js->parts)
            print(printer, part, indent);
}

void js_add_statement(Buffer *out, const Js *statement) {
    print(&(Printer){.out = out}, statement, 0);
    buffer_add(out, ";\n");
}
