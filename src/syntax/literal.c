#include "syntax/literal.h"

#include "base/text.h"

#include <string.h>

static size_t digits_at(const char *text) {
    return strspn(text, "0123456789");
}

// Skips groups of digits with points between them, and counts the groups.
static const char *skip_groups(const char *text, int *groups) {
    *groups = digits_at(text) > 0;
    text += digits_at(text);
    for (; *groups > 0 && *text == '.' && digits_at(text + 1) > 0; ++*groups)
        text += 1 + digits_at(text + 1);
    return text;
}

static bool is_duration(const char *text) {
    do {
        int groups = 0;
        text = skip_groups(text, &groups);
        if (groups < 1 || groups > 2 || *text == '\0')
            return false;
        if (strchr("num", text[0]) && text[1] == 's')
            text++;
        if (!strchr("smhd", *text++))
            return false;
    } while (*text);
    return true;
}

bool literal_is_integer(const char *text) {
    size_t digits = digits_at(text);
    return digits > 0 && text[digits] == '\0' && (digits == 1 || *text != '0');
}

bool literal_is_decimal(const char *text) {
    int groups = 0;
    return *skip_groups(text, &groups) == '\0' && groups == 2;
}

bool literal_is_bare(const char *text) {
    int groups = 0;
    const char *rest = skip_groups(text, &groups);
    if (groups == 0 || groups > 4)
        return false;
    if (*rest == '\0')
        return !literal_is_integer(text);
    if (groups == 4)
        return *rest == '/' && digits_at(rest + 1) > 0 && rest[1 + digits_at(rest + 1)] == '\0';
    const char *units = "% k M G T P E Ki Mi Gi Ti Pi Ei kB KB MB GB TB PB KiB MiB GiB TiB PiB";
    return (groups <= 2 && text_among(rest, units)) || is_duration(text);
}
