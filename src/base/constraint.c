#include "base/constraint.h"

#include <ctype.h>

enum { PART_COUNT = 3, MOST_DIGITS = 6, PART_END = 1000000, LONGEST_TEXT = 1000 };
#define NO_END INT64_MAX

// ---- Sets of releases ----

static int64_t place_of(int64_t major, int64_t minor, int64_t patch) {
    return (major * PART_END + minor) * PART_END + patch;
}

static void admit(Arena *arena, VersionSet *set, ReleaseRange added) {
    if (added.first >= added.end)
        return;
    VersionSet merged = {0};
    size_t place = 0;
    EACH (const ReleaseRange, range, set->ranges) {
        if (range->end < added.first || range->first > added.end)
            list_add(arena, &merged.ranges, range);
        else
            added = (ReleaseRange){MIN(range->first, added.first), MAX(range->end, added.end)};
        place += range->end < added.first;
    }
    list_insert(arena, &merged.ranges, place, COPY(arena, ReleaseRange, added));
    *set = merged;
}

static ReleaseRange overlap(ReleaseRange left, ReleaseRange right) {
    return (ReleaseRange){MAX(left.first, right.first), MIN(left.end, right.end)};
}

static VersionSet without(Arena *arena, const VersionSet *set, int64_t release) {
    VersionSet rest = {0};
    EACH (const ReleaseRange, range, set->ranges) {
        admit(arena, &rest, overlap(*range, (ReleaseRange){0, release}));
        admit(arena, &rest, overlap(*range, (ReleaseRange){release + 1, NO_END}));
    }
    return rest;
}

static bool admits_any(const VersionSet *constraint, ReleaseRange wanted) {
    EACH (const ReleaseRange, range, constraint->ranges) {
        ReleaseRange both = overlap(*range, wanted);
        if (both.first < both.end)
            return true;
    }
    return false;
}

bool constraint_admits_between(const VersionSet *constraint, Version least, int end_major) {
    return admits_any(constraint, (ReleaseRange){place_of(least.major, least.minor, MAX(least.patch, 0)),
                                                 place_of(end_major, 0, 0)});
}

bool constraint_admits_minor(const VersionSet *constraint, Version minor) {
    return admits_any(constraint, (ReleaseRange){place_of(minor.major, minor.minor, 0),
                                                 place_of(minor.major, minor.minor + 1, 0)});
}

bool constraint_is_open(const VersionSet *constraint) {
    return constraint->ranges.count > 0 &&
           constraint->ranges.items[constraint->ranges.count - 1]->end == NO_END;
}

bool constraint_equal(const VersionSet *left, const VersionSet *right) {
    if (left->ranges.count != right->ranges.count)
        return false;
    EACH (const ReleaseRange, range, left->ranges) {
        const ReleaseRange *other = right->ranges.items[range_index];
        if (range->first != other->first || range->end != other->end)
            return false;
    }
    return true;
}

// ---- One operator and its version, which both syntaxes have ----

typedef struct {
    const char *sign;
    int64_t parts[PART_COUNT]; // 0 where none is given
    int count;                 // of those that are given
} Comparison;

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

// Returns what follows it, or NULL. `wildcards` may stand for the last parts.
static const char *read_comparison(Arena *arena, const char *text, const char *wildcards, Comparison *read) {
    size_t length = strspn(text, "<>=!~^");
    *read = (Comparison){text_copy(arena, text, length)};
    text = skip_spaces(text + length);
    for (int part = 0; part < PART_COUNT && (part == 0 || *text == '.'); part++) {
        text += part > 0;
        if (*text && strchr(wildcards, *text)) {
            text++;
            continue;
        }
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > MOST_DIGITS || (digits > 1 && *text == '0') || read->count++ < part)
            return NULL;
        while (isdigit((unsigned char)*text))
            read->parts[part] = read->parts[part] * 10 + (*text++ - '0');
    }
    return text;
}

static int64_t first_of(const Comparison *version) {
    return place_of(version->parts[0], version->parts[1], version->parts[2]);
}

// The first release that differs from it in one of the first `kept` parts.
static int64_t end_of(const Comparison *version, int kept) {
    const int64_t *parts = version->parts;
    return kept == 0   ? NO_END
           : kept == 1 ? place_of(parts[0] + 1, 0, 0)
           : kept == 2 ? place_of(parts[0], parts[1] + 1, 0)
                       : first_of(version) + 1;
}

// `end` follows the last release that the version stands for. False for another operator.
static bool compare(const Comparison *read, int64_t end, ReleaseRange *range) {
    const char *sign = read->sign;
    if (*sign && !text_among(sign, "= < <= > >="))
        return false;
    range->first = *sign == '<' ? 0 : text_equal(sign, ">") ? end : first_of(read);
    range->end = *sign == '>' ? NO_END : text_equal(sign, "<") ? first_of(read) : end;
    return true;
}

static VersionSet unread(Arena *arena, const char *part) {
    part = skip_spaces(part);
    size_t length = strlen(part);
    while (length > 0 && part[length - 1] == ' ')
        length--;
    return (VersionSet){.unread = text_copy(arena, part, length)};
}

// ---- Terraform: all of the parts between commas hold, and a part that is not given is 0 ----

VersionSet constraint_of_terraform(Arena *arena, const char *text) {
    if (strlen(text) > LONGEST_TEXT)
        return (VersionSet){.unread = text_shorten(arena, text, 40)};
    ReleaseRange bounds = {0, NO_END};
    LIST(const Comparison) exceptions = {0};
    Strings parts = text_split(arena, text, ",");
    EACH (const char, part, parts) {
        Comparison *read = NEW(arena, Comparison);
        const char *rest = read_comparison(arena, skip_spaces(part), "", read);
        // Terraform takes one space after an operator, and no more.
        if (!rest || *skip_spaces(rest) || text_starts_with(skip_spaces(part) + strlen(read->sign), "  "))
            return unread(arena, part);
        ReleaseRange range = bounds;
        if (text_equal(read->sign, "!="))
            list_add(arena, &exceptions, read);
        else if (text_equal(read->sign, "~>"))
            range = (ReleaseRange){first_of(read), end_of(read, MAX(read->count - 1, 1))};
        else if (!compare(read, first_of(read) + 1, &range))
            return unread(arena, part);
        bounds = overlap(bounds, range);
    }
    VersionSet set = {0};
    admit(arena, &set, bounds);
    EACH (const Comparison, exception, exceptions)
        set = without(arena, &set, first_of(exception));
    return set;
}

// ---- npm: one of the parts between "||" holds, and a part that is not given is any ----

#define NPM_WILDCARDS "xX*"

static bool read_hyphen_range(Arena *arena, const char *text, ReleaseRange *range) {
    Comparison from, to;
    text = read_comparison(arena, text, NPM_WILDCARDS, &from);
    if (!text || *from.sign || *text != ' ' || !text_starts_with(skip_spaces(text), "- "))
        return false;
    text = read_comparison(arena, skip_spaces(skip_spaces(text) + 1), NPM_WILDCARDS, &to);
    if (!text || *to.sign || *skip_spaces(text))
        return false;
    *range = (ReleaseRange){first_of(&from), end_of(&to, to.count)};
    return true;
}

// "^" keeps the parts up to the first that is not 0.
static int kept_by_caret(const Comparison *read) {
    int kept = MIN(read->count, 1);
    while (kept < read->count && read->parts[kept - 1] == 0)
        kept++;
    return kept;
}

static bool read_npm_range(Arena *arena, const char *text, ReleaseRange *bounds) {
    if (read_hyphen_range(arena, text, bounds))
        return true;
    *bounds = (ReleaseRange){0, NO_END};
    do {
        Comparison read;
        text = read_comparison(arena, text, NPM_WILDCARDS, &read);
        if (!text || (*text && *text != ' '))
            return false;
        ReleaseRange range = {first_of(&read)};
        if (text_equal(read.sign, "^"))
            range.end = end_of(&read, kept_by_caret(&read));
        else if (text_equal(read.sign, "~"))
            range.end = end_of(&read, MIN(read.count, 2));
        else if (!compare(&read, end_of(&read, read.count), &range))
            return false;
        *bounds = overlap(*bounds, range);
        text = skip_spaces(text);
    } while (*text);
    return true;
}

VersionSet constraint_of_npm(Arena *arena, const char *text) {
    if (strlen(text) > LONGEST_TEXT)
        return (VersionSet){.unread = text_shorten(arena, text, 40)};
    VersionSet set = {0};
    Strings parts = text_split(arena, text, "||");
    EACH (const char, part, parts) {
        ReleaseRange range;
        if (!read_npm_range(arena, skip_spaces(part), &range))
            return unread(arena, part);
        admit(arena, &set, range);
    }
    return set;
}
