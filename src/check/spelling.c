// The forms of names.
#include "check/spelling.h"

#include "base/unicode.h"

#include <string.h>

static const char *character_title(Arena *arena, const char *at) {
    if (*at == ' ')
        return "a space";
    if ((unsigned char)*at < ' ')
        return "a control character";
    int length = 1;
    while (continues_character(at[length]))
        length++;
    return text_format(arena, "\"%.*s\"", length, at);
}

const char *spelling_problem(Arena *arena, const char *name, Spelling spelling) {
    size_t length = strlen(name);
    if (length == 0)
        return "is empty";
    size_t allowed = spelling.alphabet ? strspn(name, spelling.alphabet) : length;
    if (allowed < length)
        return text_format(arena, "holds %s", character_title(arena, name + allowed));
    if (spelling.first && !strchr(spelling.first, name[0]))
        return text_format(arena, "starts with %s", character_title(arena, name));
    if (spelling.last && !strchr(spelling.last, name[length - 1]))
        return text_format(arena, "ends with %s", character_title(arena, name + length - 1));
    if (character_count(name) > spelling.limit)
        return text_format(arena, "is %zu characters long; the limit is %zu", character_count(name),
                           spelling.limit);
    return NULL;
}

const char *dns_label_problem(Arena *arena, const char *name) {
    return spelling_problem(arena, name,
                            (Spelling){63, LOWER_CASE DIGITS "-", LOWER_CASE DIGITS, LOWER_CASE DIGITS});
}

const char *dns_subdomain_problem(Arena *arena, const char *name) {
    const char *problem = spelling_problem(
        arena, name, (Spelling){253, LOWER_CASE DIGITS "-.", LOWER_CASE DIGITS, LOWER_CASE DIGITS});
    if (!problem && (strstr(name, "..") || strstr(name, ".-") || strstr(name, "-.")))
        return "has a dot with no letter or digit beside it";
    return problem;
}

const char *label_value_problem(Arena *arena, const char *value) {
    Spelling spelling = {63, ALPHANUMERICS "-_.", ALPHANUMERICS, ALPHANUMERICS};
    return *value ? spelling_problem(arena, value, spelling) : NULL;
}

const char *label_key_problem(Arena *arena, const char *key) {
    const char *slash = strchr(key, '/');
    if (!slash)
        return *key ? label_value_problem(arena, key) : "is empty";
    const char *problem = dns_subdomain_problem(arena, text_copy(arena, key, (size_t)(slash - key)));
    if (problem)
        return text_format(arena, "has a prefix that %s", problem);
    problem = slash[1] ? label_value_problem(arena, slash + 1) : "is empty";
    return problem ? text_format(arena, "has a part after \"/\" that %s", problem) : NULL;
}

bool key_is_under(const char *key, const char *domain) {
    const char *slash = strchr(key, '/');
    size_t length = strlen(domain);
    if (!slash || (size_t)(slash - key) < length)
        return false;
    const char *start = slash - length;
    return strncmp(start, domain, length) == 0 && (start == key || start[-1] == '.');
}
