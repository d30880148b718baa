#include "import/placeholders.h"

#include "base/hash.h"

#include <ctype.h>
#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define NAME_CHARACTERS CAPITALS "abcdefghijklmnopqrstuvwxyz."

enum { LONGEST_FALLBACK = 128 };

static const char RESERVED[] = "let for in if else template use import true false null input cluster network "
                               "subnet identity address access group";

typedef struct {
    const char *spelling, *fallback, *end;
} Mention;

// ${NAME}, ${NAME:-fallback} or $NAME. IAM's ${aws:username} is none of them, and neither is $${NAME}.
static bool read_mention(Arena *arena, const char *text, const char *at, Mention *mention) {
    bool braced = at[1] == '{';
    const char *name = at + 1 + braced;
    size_t length = strspn(name, braced ? NAME_CHARACTERS : CAPITALS);
    const char *end = name + length;
    int before = at > text ? (unsigned char)at[-1] : ' ';
    if (before == '$' || !(isalpha((unsigned char)*name) || *name == '_'))
        return false;
    if (!braced && (length < 2 || isalnum(before) || isalpha((unsigned char)*end)))
        return false;
    *mention = (Mention){0};
    if (braced && (text_starts_with(end, ":-") || text_starts_with(end, ":="))) {
        size_t fallback = strcspn(end + 2, "}$");
        if (fallback > LONGEST_FALLBACK)
            return false;
        mention->fallback = text_copy(arena, end + 2, fallback);
        end += 2 + fallback;
    }
    if (braced && *end++ != '}')
        return false;
    mention->spelling = text_copy(arena, name, length);
    mention->end = end;
    return true;
}

// <cluster name> or <<AZ>>: a blank that the reader was to fill in.
static bool read_blank(Arena *arena, const char *at, Mention *mention) {
    size_t depth = at[1] == '<' ? 2 : 1;
    const char *name = at + depth;
    size_t length = strspn(name, NAME_CHARACTERS " -");
    if (!isalpha((unsigned char)*name) || strncmp(name + length, ">>", depth) != 0)
        return false;
    const char *spelt = text_copy(arena, name, length);
    *mention = (Mention){.spelling = text_replace(arena, text_replace(arena, spelt, " ", "_"), "-", "_"),
                         .end = name + length + depth};
    return true;
}

// {{ .Values.NAME }} or {{ .Release.NAME }}, which Helm would have replaced, in a script too.
static bool read_helm_value(Arena *arena, const char *at, Mention *mention) {
    const char *name = text_starts_with(at, "{{") ? at + 2 + strspn(at + 2, " ") : "";
    if (!text_starts_with(name, ".Values.") && !text_starts_with(name, ".Release."))
        return false;
    size_t length = strspn(++name, NAME_CHARACTERS);
    const char *end = name + length + strspn(name + length, " ");
    if (!text_starts_with(end, "}}"))
        return false;
    *mention = (Mention){.spelling = text_copy(arena, name, length), .end = end + 2};
    return true;
}

static Placeholder *add_placeholder(Placeholders *placeholders, const char *key, const char *wanted) {
    Arena *arena = placeholders->arena;
    const char *stem = text_underscored(arena, text_lower(arena, wanted), "");
    const char *name = text_among(stem, RESERVED) || !isalpha((unsigned char)*stem)
                           ? text_format(arena, "the_%s", stem)
                           : stem;
    while (map_get(&placeholders->names, name))
        name = text_format(arena, "%s_%zu", name, placeholders->names.entries.count);
    Placeholder *placeholder = NEW(arena, Placeholder);
    placeholder->name = name;
    map_put(arena, &placeholders->names, name, placeholder);
    map_put(arena, &placeholders->all, key, placeholder);
    return placeholder;
}

static void note_mention(Placeholders *placeholders, const Mention *mention) {
    Placeholder *placeholder = map_get(&placeholders->all, mention->spelling);
    if (!placeholder)
        placeholder = add_placeholder(placeholders, mention->spelling, mention->spelling);
    placeholder->spelling = mention->spelling;
    if (!placeholder->fallback)
        placeholder->fallback = mention->fallback;
}

const char *placeholder_read(Placeholders *placeholders, const char *text, bool script) {
    Buffer out = {.arena = placeholders->arena};
    for (const char *at = text; *at;) {
        Mention mention;
        bool for_helm = read_helm_value(placeholders->arena, at, &mention);
        bool mentions =
            for_helm || (*at == '$' && read_mention(placeholders->arena, text, at, &mention)) ||
            (*at == '<' && (at == text || at[-1] != '$') && read_blank(placeholders->arena, at, &mention));
        const char *given = mentions ? map_get(&placeholders->given, mention.spelling) : NULL;
        if (!given && (!mentions || (script && !for_helm))) {
            buffer_add_char(&out, *at++);
            continue;
        }
        if (given) {
            buffer_add(&out, given);
        } else {
            note_mention(placeholders, &mention);
            buffer_format(&out, "${%s}", mention.spelling);
        }
        at = mention.end;
    }
    return buffer_text(&out);
}

bool placeholder_in(const char *text) {
    return text && strstr(text, "${");
}

Placeholder *placeholder_at(const Placeholders *placeholders, const char *text, const char *at,
                            const char **end) {
    Mention mention;
    if (*at != '$' || !read_mention(placeholders->arena, text, at, &mention))
        return NULL;
    *end = mention.end;
    return map_get(&placeholders->all, mention.spelling);
}

const char *placeholder_ask(Placeholders *placeholders, const char *name, const char *description) {
    Arena *arena = placeholders->arena;
    const char *both = text_format(arena, "%s\n%s", name, description);
    const char *key = text_format(arena, "kc.%016llx", (unsigned long long)hash_of(both, strlen(both)));
    if (!map_get(&placeholders->all, key))
        add_placeholder(placeholders, key, name)->description = description;
    return text_format(arena, "${%s}", key);
}

bool placeholder_fix(Placeholders *placeholders, const char *text, const char *stand_in,
                     const struct Key *use) {
    bool changed = false;
    for (const char *at = text ? strchr(text, '$') : NULL; at; at = strchr(at + 1, '$')) {
        const char *end = NULL;
        Placeholder *placeholder = placeholder_at(placeholders, text, at, &end);
        if (!placeholder || !placeholder->spelling || placeholder->value)
            continue;
        const char *word = text_replace(placeholders->arena, placeholder->name, "_", "-");
        placeholder->guessed = !placeholder->fallback;
        placeholder->value = placeholder->fallback             ? placeholder->fallback
                             : stand_in && at == text && !*end ? stand_in
                                                               : word;
        placeholder->use = use;
        changed = true;
    }
    return changed;
}

const char *placeholder_resolve(const Placeholders *placeholders, const char *text) {
    if (!text || !strchr(text, '$'))
        return text;
    Buffer out = {.arena = placeholders->arena};
    for (const char *at = text; *at;) {
        const char *end = NULL;
        const Placeholder *placeholder = placeholder_at(placeholders, text, at, &end);
        if (placeholder && placeholder->value) {
            buffer_add(&out, placeholder->value);
            at = end;
        } else {
            buffer_add_char(&out, *at++);
        }
    }
    return buffer_text(&out);
}
