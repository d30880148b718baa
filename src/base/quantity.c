#include "base/quantity.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *spellings;
    long double factor;
} Unit;

static size_t decimal_length(const char *text) {
    size_t whole = strspn(text, "0123456789");
    size_t fraction = whole > 0 && text[whole] == '.' ? strspn(text + whole + 1, "0123456789") : 0;
    return whole + (fraction ? fraction + 1 : 0);
}

bool quantity_is_decimal(const char *text) {
    return *text && text[decimal_length(text)] == '\0';
}

// The first unit holds for a bare number.
static bool scaled(const char *text, const Unit *units, size_t count, long double *amount) {
    size_t length = decimal_length(text);
    for (size_t i = 0; length > 0 && i < count; i++) {
        if (text[length] ? !text_among(text + length, units[i].spellings) : i > 0)
            continue;
        long double digits = 0;
        long double divisor = 1;
        for (size_t at = 0, point = strcspn(text, "."); at < length && divisor < 1e15L; at++) {
            digits = at == point ? digits : digits * 10 + (text[at] - '0');
            divisor *= at > point ? 10 : 1;
        }
        *amount = digits * units[i].factor / divisor;
        return true;
    }
    return false;
}

bool quantity_parse(const char *text, int64_t *thousandths) {
    static const Unit units[] = {
        {"", 1e3L},        {"m", 1},          {"k", 1e6L},       {"M", 1e9L},       {"G", 1e12L},
        {"T", 1e15L},      {"P", 1e18L},      {"E", 1e21L},      {"Ki", 0x3e8p10L}, {"Mi", 0x3e8p20L},
        {"Gi", 0x3e8p30L}, {"Ti", 0x3e8p40L}, {"Pi", 0x3e8p50L}, {"Ei", 0x3e8p60L},
    };
    long double amount = 0;
    if (!scaled(text, units, COUNT_OF(units), &amount))
        return false;
    *thousandths = amount < 9e18L ? (int64_t)amount + ((long double)(int64_t)amount < amount) : INT64_MAX;
    return true;
}

bool quantity_parse_disk_size(const char *text, int64_t *gib) {
    static const Unit units[] = {
        {"G GB Gi GiB g gb gi gib Gb", 1}, {"T TB Ti TiB t tb ti tib Tb", 1024}, {"Mi MiB", 0x1p-10L}};
    long double amount = 0;
    if (!scaled(text, units, COUNT_OF(units), &amount) || amount > 1e15L)
        return false;
    *gib = (int64_t)amount;
    return (long double)*gib == amount;
}

bool quantity_parse_duration(const char *text, int64_t *seconds) {
    static const char units[] = "dhms";
    static const int64_t lengths[] = {86400, 3600, 60, 1};
    // Go keeps a duration in 64 bits of nanoseconds.
    const int64_t longest = INT64_MAX / 1000000000;
    *seconds = 0;
    if (text_equal(text, "0"))
        return true;
    for (const char *unit = units; *text;) {
        size_t digits = strspn(text, "0123456789");
        unit = digits > 0 && digits < 12 && text[digits] ? strchr(unit, text[digits]) : NULL;
        if (!unit)
            return false;
        *seconds += strtoll(text, NULL, 10) * lengths[unit++ - units];
        text += digits + 1;
        if (!*text)
            return *seconds <= longest;
    }
    return false;
}

const char *quantity_duration_text(Arena *arena, int64_t seconds) {
    Buffer out = {.arena = arena};
    if (seconds >= 3600)
        buffer_format(&out, "%" PRId64 "h", seconds / 3600);
    if (seconds % 3600 >= 60)
        buffer_format(&out, "%" PRId64 "m", seconds % 3600 / 60);
    if (seconds % 60 > 0 || seconds == 0)
        buffer_format(&out, "%" PRId64 "s", seconds % 60);
    return buffer_text(&out);
}

const char *quantity_plain_decimal(Arena *arena, const char *decimal) {
    while (decimal[0] == '0' && decimal[1] && decimal[1] != '.')
        decimal++;
    size_t length = strlen(decimal);
    if (strchr(decimal, '.')) {
        while (decimal[length - 1] == '0')
            length--;
        length -= decimal[length - 1] == '.';
    }
    return text_copy(arena, decimal, length);
}

int quantity_minute_of_day(const char *text) {
    size_t digits = strspn(text, "0123456789");
    if (digits < 1 || digits > 2 || text[digits] != ':' || strlen(text) != digits + 3 ||
        strspn(text + digits + 1, "0123456789") != 2)
        return -1;
    int hour = digits == 1 ? text[0] - '0' : (text[0] - '0') * 10 + text[1] - '0';
    int minute = (text[digits + 1] - '0') * 10 + text[digits + 2] - '0';
    return hour < 24 && minute < 60 ? hour * 60 + minute : -1;
}
