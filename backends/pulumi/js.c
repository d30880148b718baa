#include "backends/pulumi/js.h"

#include "base/json.h"

#include <ctype.h>
#include <string.h>

enum { LINE_WIDTH = 110, INDENT = 4 };

typedef enum {
    JS_CODE,
    JS_PATTERN, // `text`, with a part in place of each "@"
    JS_SEQUENCE,
    JS_ARRAY,
    JS_OBJECT,
} JsKind;

struct Js {
    JsKind kind;
    size_t width;    // on one line; more than LINE_WIDTH if it must not be
    const char *key; // of a property; or NULL
    size_t key_length;
    union {
        Arena *arena; // of what js_add takes
        const char *text;
    };
    union {
        size_t length; // of code
        LIST(Js) parts;
    };
};

static Js *new_js(Arena *arena, JsKind kind, size_t width) {
    Js *js = NEW(arena, Js);
    js->kind = kind;
    js->width = width;
    js->arena = arena;
    return js;
}

Js *js_text(Arena *arena, const char *code) {
    size_t length = strlen(code);
    Js *js = new_js(arena, JS_CODE, length + (strchr(code, '\n') ? LINE_WIDTH : 0));
    js->text = code;
    js->length = length;
    return js;
}

Js *js_code(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Js *js = js_text(arena, text_vformat(arena, format, arguments));
    va_end(arguments);
    return js;
}

Js *js_fill(Arena *arena, const char *pattern, ...) {
    Js *js = new_js(arena, JS_PATTERN, strlen(pattern));
    js->text = pattern;
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *at = pattern; (at = strchr(at, '@')); at++) {
        Js *part = va_arg(arguments, Js *);
        list_add(arena, &js->parts, part);
        js->width = js->width - 1 + (part ? part->width : 0);
    }
    va_end(arguments);
    return js;
}

Js *js_sequence(Arena *arena) {
    return new_js(arena, JS_SEQUENCE, 0);
}

Js *js_array(Arena *arena) {
    return new_js(arena, JS_ARRAY, 0);
}

Js *js_object(Arena *arena) {
    return new_js(arena, JS_OBJECT, 2);
}

static bool has_brackets(const Js *js) {
    return js->kind == JS_ARRAY || js->kind == JS_OBJECT;
}

void js_add(Js *whole, Js *part) {
    if (!part)
        return;
    list_add(whole->arena, &whole->parts, part);
    whole->width += part->width + (has_brackets(whole) ? 2 : 0);
}

void js_add_items(Js *whole, const Js *brackets) {
    EACH (Js, item, brackets->parts)
        js_add(whole, item);
}

size_t js_count(const Js *whole) {
    return whole->parts.count;
}

Js *js_spread(Js *brackets) {
    if (has_brackets(brackets) && brackets->parts.count > 0)
        brackets->width += LINE_WIDTH;
    return brackets;
}

Js *js_untyped(Arena *arena, Js *value) {
    return js_fill(arena, "@ (@)", js_text(arena, "/** @type {any} */"), value);
}

static char *quoted(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    json_add_string(&out, text);
    return buffer_text(&out);
}

Js *js_string(Arena *arena, const char *text) {
    return js_text(arena, quoted(arena, text));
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
    return js_text(arena, buffer_text(&out));
}

static bool is_identifier(const char *text) {
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *text && !isdigit((unsigned char)*text);
}

static Js *keyed(Arena *arena, const char *name, const Js *value) {
    Js *property = COPY(arena, Js, *value);
    property->key = name;
    property->key_length = strlen(name);
    property->width += property->key_length + strlen(": ");
    return property;
}

Js *js_property(Arena *arena, const char *key, const Js *value) {
    // Bare or in quotes, this key would set the object's prototype.
    if (text_equal(key, "__proto__"))
        return keyed(arena, "[\"__proto__\"]", value);
    return keyed(arena, is_identifier(key) ? key : quoted(arena, key), value);
}

const char *js_member(Arena *arena, const char *key) {
    return is_identifier(key) ? text_format(arena, ".%s", key)
                              : text_format(arena, "[%s]", quoted(arena, key));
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
    size_t line_start; // in `out`
} Printer;

static size_t value_width(const Js *js) {
    return js->width - (js->key ? js->key_length + strlen(": ") : 0);
}

static void print_code(Printer *printer, const Js *js) {
    buffer_add_bytes(printer->out, js->text, js->length);
    if (value_width(js) > js->length)
        printer->line_start = printer->out->length - strlen(strrchr(js->text, '\n') + 1);
}

static void start_line(Printer *printer, size_t indent) {
    printer->line_start = printer->out->length + 1;
    buffer_add_char(printer->out, '\n');
    buffer_repeat(printer->out, ' ', indent);
}

static void print(Printer *printer, const Js *js, size_t indent);

static void print_pattern(Printer *printer, const Js *js, size_t indent) {
    const char *rest = js->text;
    EACH (const Js, part, js->parts) {
        const char *mark = strchr(rest, '@');
        buffer_add_bytes(printer->out, rest, (size_t)(mark - rest));
        rest = mark + 1;
        if (part)
            print(printer, part, indent);
    }
    buffer_add(printer->out, rest);
}

static void print_brackets(Printer *printer, const Js *js, size_t indent) {
    enum { CLOSING_ROOM = 2 };
    Buffer *out = printer->out;
    size_t end = out->length - printer->line_start + value_width(js);
    bool spread = js->parts.count > 0 && end + CLOSING_ROOM > LINE_WIDTH;
    bool padded = js->kind == JS_OBJECT && js->parts.count > 0;
    buffer_add_char(out, js->kind == JS_OBJECT ? '{' : '[');
    EACH (const Js, item, js->parts) {
        if (spread)
            start_line(printer, indent + INDENT);
        else if (padded || item_index > 0)
            buffer_add_char(out, ' ');
        print(printer, item, indent + INDENT);
        if (spread || item_index + 1 < js->parts.count)
            buffer_add_char(out, ',');
    }
    if (spread)
        start_line(printer, indent);
    else if (padded)
        buffer_add_char(out, ' ');
    buffer_add_char(out, js->kind == JS_OBJECT ? '}' : ']');
}

static void print(Printer *printer, const Js *js, size_t indent) {
    if (js->key) {
        buffer_add_bytes(printer->out, js->key, js->key_length);
        buffer_add(printer->out, ": ");
    }
    if (js->kind == JS_CODE)
        print_code(printer, js);
    else if (js->kind == JS_PATTERN)
        print_pattern(printer, js, indent);
    else if (has_brackets(js))
        print_brackets(printer, js, indent);
    else
        EACH (const Js, part, js->parts)
            print(printer, part, indent);
}

void js_add_statement(Buffer *out, const Js *statement) {
    print(&(Printer){out, out->length}, statement, 0);
    buffer_add(out, ";\n");
}
