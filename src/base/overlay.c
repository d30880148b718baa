#include "base/overlay.h"

typedef struct {
    const Overlay *overlay;
    Files below;
} Layers;

static FileContent read_through(const Files *files, Arena *arena, const char *path) {
    const Layers *layers = files->context;
    const Overlay *overlay = layers->overlay;
    FileContent content = layers->below.read(&layers->below, arena, path);
    if (!content.bytes)
        return content;
    if (overlay->reads && !map_get(overlay->reads, content.identity))
        map_put(overlay->arena, overlay->reads, text_duplicate(overlay->arena, content.identity), overlay);
    const FileContent *edited = map_get(&overlay->edited, content.identity);
    return edited ? *edited : content;
}

static FolderContent list_through(const Files *files, Arena *arena, const char *path) {
    return files_list(&((const Layers *)files->context)->below, arena, path);
}

void overlay_put(Overlay *overlay, FileContent content) {
    content.bytes = text_copy(overlay->arena, content.bytes, content.length);
    content.identity = text_duplicate(overlay->arena, content.identity);
    map_put(overlay->arena, &overlay->edited, content.identity, COPY(overlay->arena, FileContent, content));
}

Files overlay_files(const Overlay *overlay, const Files *below) {
    return (Files){read_through, below->root, COPY(overlay->arena, Layers, {overlay, *below}), list_through};
}

typedef struct {
    const unsigned char *bytes;
    size_t length, mark;
    size_t unit; // 2 in UTF-16
    bool big_endian;
} Encoded;

static Encoded encoded(FileContent content) {
    Encoded file = {(const unsigned char *)content.bytes, content.length, .unit = 1};
    file.big_endian = text_starts_with(content.bytes, "\xfe\xff");
    if (file.big_endian || text_starts_with(content.bytes, "\xff\xfe"))
        file.mark = file.unit = 2;
    else if (text_starts_with(content.bytes, "\xef\xbb\xbf"))
        file.mark = 3;
    return file;
}

static unsigned unit_at(const Encoded *file, size_t at) {
    if (at + file->unit > file->length)
        return 0;
    return file->unit == 1
               ? file->bytes[at]
               : (unsigned)file->bytes[at + !file->big_endian] << 8 | file->bytes[at + file->big_endian];
}

// Half of a surrogate pair counts as half of its character.
static size_t decoded_width(const Encoded *file, size_t at) {
    unsigned code = unit_at(file, at);
    if (code == '\r' && unit_at(file, at + file->unit) == '\n')
        return 0;
    if (file->unit == 1 || code < 0x80)
        return 1;
    return code < 0x800 || (code >= 0xd800 && code < 0xe000) ? 2 : 3;
}

static size_t encoded_offset(const Encoded *file, size_t offset) {
    size_t at = file->mark;
    for (size_t decoded = 0; decoded < offset && at < file->length; at += file->unit)
        decoded += decoded_width(file, at);
    return at;
}

FileContent overlay_splice(Arena *arena, FileContent content, Span span, const char *text) {
    Encoded file = encoded(content);
    size_t end = encoded_offset(&file, span.end);
    Buffer out = {.arena = arena};
    buffer_add_bytes(&out, content.bytes, encoded_offset(&file, span.start));
    for (; *text; text++) {
        const char wide[] = {'\0', *text, '\0'};
        buffer_add_bytes(&out, wide + !file.big_endian, file.unit);
    }
    buffer_add_bytes(&out, content.bytes + end, content.length - end);
    return (FileContent){buffer_text(&out), out.length, content.identity};
}
