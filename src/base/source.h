// Source text and places in it. Places are byte ranges; lines and columns are derived on demand.
#ifndef KC_BASE_SOURCE_H
#define KC_BASE_SOURCE_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *path; // as messages show it
    const char *text; // valid UTF-8 with no BOM, CRLF or NUL
    uint32_t length;
    const uint32_t *line_starts;
    uint32_t line_count;
    const uint32_t
        *characters; // how many come before each block of the text, so that long lines cost no more
} Source;

// Half-open. A zeroed span is nowhere.
typedef struct {
    const Source *source;
    uint32_t start, end;
} Span;

// Both count from 1; a column counts code points.
typedef struct {
    uint32_t line, column;
} Position;

// Keeps `text`, which must already be as Source describes it.
const Source *source_new(Arena *arena, const char *path, const char *text, size_t length);
Position source_position(const Source *source, uint32_t offset);

// A place for what concerns a file as a whole: it has a path and no text.
Span source_whole_file(Arena *arena, const char *path);

// The line without its newline.
Span source_line(const Source *source, uint32_t line);

bool source_span_within(Span inner, Span outer); // of one source

#endif
