#include "base/source.h"
#include "base/unicode.h"

enum { BLOCK_BYTES = 256 };

static uint32_t count_characters(const char *text, size_t start, size_t end) {
    uint32_t count = 0;
    for (size_t i = start; i < end; i++)
        count += !utf8_continues_character(text[i]);
    return count;
}

static uint32_t characters_before(const Source *source, uint32_t offset) {
    return source->characters[offset / BLOCK_BYTES] +
           count_characters(source->text, offset - offset % BLOCK_BYTES, offset);
}

const Source *source_new(Arena *arena, const char *path, const char *text, size_t length) {
    uint32_t count = 1;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    uint32_t *starts = arena_alloc(arena, count * sizeof *starts);
    for (uint32_t i = 0, line = 1; i < length; i++)
        if (text[i] == '\n')
            starts[line++] = i + 1;

    uint32_t *characters = arena_alloc(arena, (length / BLOCK_BYTES + 1) * sizeof *characters);
    for (size_t i = 1; i <= length / BLOCK_BYTES; i++)
        characters[i] = characters[i - 1] + count_characters(text, (i - 1) * BLOCK_BYTES, i * BLOCK_BYTES);

    return COPY(arena, Source, {path, text, (uint32_t)length, starts, count, characters});
}

Position source_position(const Source *source, uint32_t offset) {
    uint32_t low = 0;
    uint32_t high = source->line_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (source->line_starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    uint32_t before = characters_before(source, MIN(offset, source->length));
    return (Position){low + 1, before - characters_before(source, source->line_starts[low]) + 1};
}

Span source_whole_file(Arena *arena, const char *path) {
    return (Span){.source = source_new(arena, path, "", 0)};
}

Span source_line(const Source *source, uint32_t line) {
    uint32_t end = line < source->line_count ? source->line_starts[line] - 1 : source->length;
    return (Span){source, source->line_starts[line - 1], end};
}

bool source_span_within(Span inner, Span outer) {
    return outer.start <= inner.start && inner.end <= outer.end;
}
