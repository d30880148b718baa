// Values as kc source. The user's text is escaped here, and nowhere else.
#include "import/print.h"

#include "base/limits.h"
#include "base/unicode.h"
#include "syntax/literal.h"

#include <ctype.h>
#include <string.h>

enum { WIDEST_COLLECTION = 80, LONGEST_INTEGER = 18 };

static void add_code_point(Buffer *out, uint32_t code) {
    const char *escaped = code < 128 ? strchr("\n\t\r\"\\", (int)code) : NULL;
    if (escaped)
        buffer_format(out, "\\%c", code == '\n' ? 'n' : code == '\t' ? 't' : code == '\r' ? 'r' : (char)code);
    else if (!unicode_is_invisible(code))
        buffer_add_code_point(out, code);
    else if (code > 0xffff)
        buffer_format(out, "\\u%04x\\u%04x", 0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff));
    else
        buffer_format(out, "\\u%04x", code);
}

static Placeholder *mentioned(const Printer *printer, const char *text, const char *at, const char **end) {
    return printer->placeholders ? placeholder_at(printer->placeholders, text, at, end) : NULL;
}

static void print_mention(Printer *printer, Placeholder *placeholder) {
    placeholder->printed = true;
    buffer_format(&printer->out, "%s%s", placeholder->value ? "" : "input.", placeholder->name);
}

// Between `"""`, nothing is escaped but `${`, and each line is indented.
static void print_characters(Printer *printer, const char *text, bool raw) {
    Buffer *out = &printer->out;
    for (const char *at = text; *at;) {
        if (raw && (at == text || at[-1] == '\n') && *at != '\n')
            buffer_repeat(out, ' ', 2 * (size_t)(printer->depth + 1));
        const char *end = NULL;
        Placeholder *placeholder = mentioned(printer, text, at, &end);
        if (placeholder) {
            buffer_add(out, "${");
            print_mention(printer, placeholder);
            buffer_add(out, "}");
            at = end;
        } else if (text_starts_with(at, "${")) {
            buffer_add(out, "$${");
            at += 2;
        } else if (raw) {
            buffer_add_char(out, *at++);
        } else {
            add_code_point(out, utf8_next(&at));
        }
    }
}

void print_quoted(Printer *printer, const char *text) {
    buffer_add_char(&printer->out, '"');
    print_characters(printer, text, false);
    buffer_add_char(&printer->out, '"');
}

// Whether `"""` gives the text back unchanged: it would drop an indent that all the lines share.
static bool suits_long_quotes(const char *text) {
    const char *first = text + strspn(text, "\n");
    if (!text_ends_with(text, "\n") || strstr(text, "\"\"\"") || strchr(" \t", *first))
        return false;
    for (const char *at = text; *at;) {
        uint32_t code = utf8_next(&at);
        if (code != '\n' && code != '\t' && unicode_is_invisible(code))
            return false;
    }
    return true;
}

static bool is_small_integer(const char *text) {
    return is_integer_literal(text) && strlen(text) <= LONGEST_INTEGER;
}

static void print_text(Printer *printer, const Phrase *phrase, bool one_line) {
    Buffer *out = &printer->out;
    const char *text = printer->trial ? resolved_text(printer->placeholders, phrase->text) : phrase->text;
    const char *end = NULL;
    Placeholder *whole = mentioned(printer, text, text, &end);
    bool bare = phrase->kind == PHRASE_BARE;
    // A let that holds a number or a version is no string until it is interpolated.
    if (whole && !*end && (bare || !whole->value || !isdigit((unsigned char)*whole->value))) {
        print_mention(printer, whole);
    } else if (bare && (is_small_integer(text) || is_bare_literal(text))) {
        buffer_add(out, text);
    } else if (!one_line && suits_long_quotes(text)) {
        buffer_add(out, "\"\"\"\n");
        print_characters(printer, text, true);
        buffer_repeat(out, ' ', 2 * (size_t)printer->depth);
        buffer_add(out, "\"\"\"");
    } else {
        print_quoted(printer, text);
    }
}

size_t phrase_width(const Phrase *phrase, size_t limit) {
    size_t width = 4 + (phrase->name ? strlen(phrase->name) + 3 : 0);
    if (phrase->text)
        return memchr(phrase->text, '\n', strnlen(phrase->text, limit))
                   ? limit + 1
                   : width + strnlen(phrase->text, limit);
    EACH (const Phrase, part, phrase->parts)
        if (width <= limit)
            width += phrase_width(part, limit);
    return width;
}

static void print_entry_name(Printer *printer, const char *name) {
    if ((isalpha((unsigned char)*name) || *name == '_') && text_is_made_of(name, "_-"))
        buffer_add(&printer->out, name);
    else
        print_quoted(printer, printer->trial ? resolved_text(printer->placeholders, name) : name);
    buffer_add(&printer->out, " = ");
}

static void print_collection(Printer *printer, const Phrase *phrase, bool one_line) {
    Buffer *out = &printer->out;
    bool map = phrase->kind == PHRASE_MAP;
    one_line =
        one_line || phrase->parts.count == 0 || phrase_width(phrase, WIDEST_COLLECTION) <= WIDEST_COLLECTION;
    buffer_add(out, map ? "{" : "[");
    printer->depth++;
    EACH (const Phrase, part, phrase->parts) {
        buffer_add(out, !one_line ? "\n" : part_index > 0 ? ", " : "");
        if (map)
            print_entry_name(printer, part->name);
        print_phrase(printer, part, one_line);
        buffer_add(out, one_line || map ? "" : ",");
    }
    printer->depth--;
    buffer_format(out, "%s%s", one_line ? "" : "\n", map ? "}" : "]");
}

void print_phrase(Printer *printer, const Phrase *phrase, bool one_line) {
    if (printer->out.length > MAX_FILE_BYTES)
        return; // settle.c refuses it
    if (phrase->kind == PHRASE_CODE) {
        buffer_add(&printer->out, phrase->text);
    } else if (phrase->kind == PHRASE_RANGE) {
        print_phrase(printer, phrase->parts.items[0], true);
        buffer_add(&printer->out, "..");
        print_phrase(printer, phrase->parts.items[1], true);
    } else if (phrase->text) {
        print_text(printer, phrase, one_line);
    } else {
        print_collection(printer, phrase, one_line);
    }
}
