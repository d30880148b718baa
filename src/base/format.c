// The functions of text.h that work like printf.
#include "base/text.h"

#include <stdio.h>

enum { SMALL_TEXT = 512, MOST_PARTS = 16 };

// Formatted text before it is put together.
typedef struct {
    struct {
        const char *text;
        size_t length;
    } parts[MOST_PARTS];
    size_t count, length;
    char small[SMALL_TEXT];
    char *large; // all of it, if printing it took memory of the arena
} Formatted;

static void add_part(Formatted *formatted, const char *text, size_t length) {
    formatted->parts[formatted->count].text = text;
    formatted->parts[formatted->count].length = length;
    formatted->count += length > 0;
    formatted->length += length;
}

// Nearly every format has no conversion but "%s", and vsnprintf is slow to start. False for any other format.
static bool split_format(Formatted *formatted, const char *format, va_list arguments) {
    while (formatted->count + 2 <= MOST_PARTS) {
        const char *end = format;
        while (*end && *end != '%')
            end++;
        add_part(formatted, format, (size_t)(end - format));
        const char *text = *end && end[1] == 's' ? va_arg(arguments, const char *) : NULL;
        if (!text)
            return !*end;
        add_part(formatted, text, strlen(text));
        format = end + strlen("%s");
    }
    return false;
}

static void print_format(Arena *arena, Formatted *formatted, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(formatted->small, SMALL_TEXT, format, copy);
    va_end(copy);
    if (length < 0)
        out_of_memory();
    char *large = formatted->large = length < SMALL_TEXT ? NULL : arena_alloc(arena, (size_t)length + 1);
    if (large)
        (void)vsnprintf(large, (size_t)length + 1, format, arguments);
    formatted->count = formatted->length = 0;
    add_part(formatted, large ? large : formatted->small, (size_t)length);
}

static void read_format(Arena *arena, Formatted *formatted, const char *format, va_list arguments) {
    formatted->count = formatted->length = 0;
    formatted->large = NULL;
    va_list copy;
    va_copy(copy, arguments);
    bool split = split_format(formatted, format, copy);
    va_end(copy);
    if (!split)
        print_format(arena, formatted, format, arguments);
}

static char *put_together(char *place, const Formatted *formatted) {
    char *end = place;
    for (size_t i = 0; i < formatted->count; end += formatted->parts[i++].length)
        memcpy(end, formatted->parts[i].text, formatted->parts[i].length);
    return place;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments) {
    Formatted formatted;
    read_format(arena, &formatted, format, arguments);
    return formatted.large ? formatted.large
                           : put_together(arena_alloc(arena, formatted.length + 1), &formatted);
}

char *text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    Formatted formatted;
    va_list arguments;
    va_start(arguments, format);
    read_format(buffer->arena, &formatted, format, arguments);
    va_end(arguments);
    put_together(buffer_extend(buffer, formatted.length), &formatted);
}
