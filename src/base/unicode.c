#include "base/unicode.h"

// The first code point that takes each width.
static const uint32_t first_of_width[] = {0, 0, 0x80, 0x800, 0x10000, 0x110000};

size_t utf8_read(const char *bytes, size_t length, uint32_t *code) {
    unsigned char lead = (unsigned char)bytes[0];
    size_t width = 0;
    while (lead & (0x80U >> width))
        width++;
    *code = lead & (0x7fU >> width);
    if (width == 0)
        return 1;
    if (width == 1 || width > 4 || width > length)
        return 0;
    for (size_t i = 1; i < width; i++) {
        if (!utf8_continues_character(bytes[i]))
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool fits = *code >= first_of_width[width] && *code < first_of_width[width + 1];
    return fits && !utf8_is_surrogate(*code) ? width : 0;
}

void utf8_add(Buffer *buffer, uint32_t code) {
    unsigned width = 1;
    while (width < 4 && code >= first_of_width[width + 1])
        width++;
    uint32_t lead = width == 1 ? 0 : 0xff00U >> width;
    buffer_add_char(buffer, (char)((lead | code >> 6 * (width - 1)) & 0xff));
    while (--width > 0)
        buffer_add_char(buffer, (char)(0x80 | (code >> 6 * (width - 1) & 0x3f)));
}

bool utf8_is_surrogate(uint32_t code) {
    return code >= 0xd800 && code <= 0xdfff;
}

uint32_t utf8_surrogate_pair(uint32_t high, uint32_t low) {
    if (high >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10)
        return 0;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

typedef struct {
    uint32_t first, last;
} Range;

static const Range INVISIBLE[] = {
    {0x0000, 0x001f}, {0x007f, 0x00a0}, {0x200b, 0x200f}, {0x2028, 0x202e},
    {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xfff9, 0xffff},
};

static const Range ALONE[] = {
    {0x0020, 0x007e}, // ASCII
    {0x00a1, 0x00ac}, // Latin
    {0x00ae, 0x02ff}, //
    {0x0388, 0x0482}, // Greek, Cyrillic
    {0x048a, 0x052f}, //
    {0x2010, 0x2027}, // punctuation
    {0x3041, 0x3096}, // kana
    {0x30a0, 0x30ff}, //
    {0x4e00, 0x9fff}, // ideographs
    {0xac00, 0xd7a3}, // Hangul syllables
};

static bool within(uint32_t point, const Range *ranges, size_t count) {
    for (size_t i = 0; i < count && point >= ranges[i].first; i++)
        if (point <= ranges[i].last)
            return true;
    return false;
}

uint32_t utf8_next(const char **text) {
    uint32_t code = 0;
    size_t width = utf8_read(*text, 4, &code);
    *text += width ? width : 1;
    return code;
}

bool utf8_is_invisible(uint32_t point) {
    return within(point, INVISIBLE, COUNT_OF(INVISIBLE));
}

bool utf8_stands_alone(uint32_t point) {
    return within(point, ALONE, COUNT_OF(ALONE));
}

const char *utf8_mended(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    uint32_t code = 0;
    for (size_t at = 0, size = 0, length = strlen(text); at < length; at += size ? size : 1) {
        if ((size = utf8_read(text + at, length - at, &code)))
            buffer_add_bytes(&out, text + at, size);
        else
            utf8_add(&out, 0xfffd);
    }
    return buffer_text(&out);
}

size_t utf8_character_start(const char *text, size_t offset) {
    while (offset > 0 && utf8_continues_character(text[offset]))
        offset--;
    return offset;
}

size_t utf8_character_count(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += !utf8_continues_character(*text);
    return count;
}

const char *utf8_abridged(Arena *arena, const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    while (utf8_continues_character(text[length]))
        length++;
    return text_format(arena, "%.*s%s", (int)length, text, text[length] ? "..." : "");
}
