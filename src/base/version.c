#include "base/version.h"

#include "base/text.h"

#include <ctype.h>
#include <stddef.h>

static const char *read_part(const char *text, int *part) {
    enum { MOST_DIGITS = 6 };
    int digits = 0;
    for (*part = 0; isdigit((unsigned char)text[digits]); digits++) {
        if (digits == MOST_DIGITS)
            return NULL;
        *part = *part * 10 + (text[digits] - '0');
    }
    return digits == 0 || (digits > 1 && *text == '0') ? NULL : text + digits;
}

const char *version_read(const char *text, Version *version) {
    text = read_part(text + (*text == 'v' || *text == 'V'), &version->major);
    if (!text || *text != '.')
        return NULL;
    text = read_part(text + 1, &version->minor);
    version->patch = -1;
    if (text && text[0] == '.' && isdigit((unsigned char)text[1]))
        return read_part(text + 1, &version->patch);
    return text;
}

bool version_parse(const char *text, Version *version) {
    const char *rest = version_read(text, version);
    return rest && *rest == '\0';
}

int version_compare(Version left, Version right) {
    if (left.major != right.major)
        return left.major - right.major;
    if (left.minor != right.minor)
        return left.minor - right.minor;
    return (left.patch < 0 ? 0 : left.patch) - (right.patch < 0 ? 0 : right.patch);
}

bool version_within(Version version, Version oldest, Version newest) {
    version.patch = -1;
    return version_compare(oldest, version) <= 0 && version_compare(version, newest) <= 0;
}

const char *version_minor_text(Arena *arena, Version version) {
    return text_format(arena, "%d.%d", version.major, version.minor);
}
