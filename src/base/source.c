#include "base/source.h"

const Source *source_new(Arena *arena, const char *path, const char *text, size_t length) {
    uint32_t count = 1;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    uint32_t *starts = arena_alloc(arena, count * sizeof *starts);
    for (uint32_t i = 0, line = 1; i < length; i++)
        if (text[i] == '\n')
            starts[line++] = i + 1;

    Source *source = NEW(arena, Source);
    *source = (Source){path, text, (uint32_t)length, starts, count};
    return source;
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
    Position position = {low + 1, 1};
    for (uint32_t i = source->line_starts[low]; i < offset && i < source->length; i++)
        position.column += (source->text[i] & 0xc0) != 0x80;
    return position;
}

Span whole_file(Arena *arena, const char *path) {
    return (Span){.source = source_new(arena, path, "", 0)};
}

Span source_line(const Source *source, uint32_t line) {
    uint32_t end = line < source->line_count ? source->line_starts[line] - 1 : source->length;
    return (Span){source, source->line_starts[line - 1], end};
}
