// What the clouds' sketches are written with.
#include "import/state/work.h"

#include <ctype.h>
#include <inttypes.h>

bool takeover_is_free(const Takeover *takeover, const Stored *resource) {
    const Import *import = takeover->work->import;
    if (!resource || resource->is_lookup || resource->deposed || map_get(&import->left, resource->address))
        return false;
    const Takeover *owner = map_get(&import->owners, resource->address);
    return !owner || owner == takeover;
}

Stored *takeover_linked(const Takeover *takeover, Stored *from, const char *path) {
    Stored *linked = state_linked(from, path);
    return takeover_is_free(takeover, linked) ? linked : NULL;
}

Stored *takeover_named(const Takeover *takeover, const Term *id) {
    Stored *named = state_link(takeover->cluster, "", term_text(id)).resource;
    return takeover_is_free(takeover, named) ? named : NULL;
}

StoredList takeover_naming(const Takeover *takeover, Stored *target, const char *type, const char *path) {
    StoredList all = state_naming(target, type, path), free = {0};
    EACH (Stored, resource, all)
        if (takeover_is_free(takeover, resource))
            list_add(takeover->arena, &free, resource);
    return free;
}

Stored *takeover_first_naming(const Takeover *takeover, Stored *target, const char *type, const char *path) {
    StoredList found = takeover_naming(takeover, target, type, path);
    return found.count > 0 ? found.items[0] : NULL;
}

// "karpenter-node" of "KarpenterNode".
static char *in_words(Arena *arena, const char *name) {
    Buffer words = {.arena = arena};
    for (const char *at = name; *at; at++) {
        if (at > name && islower((unsigned char)at[-1]) && isupper((unsigned char)*at))
            buffer_add_char(&words, '-');
        buffer_add_char(&words, *at);
    }
    return text_lower(arena, buffer_text(&words));
}

const char *takeover_label(const Takeover *takeover, const char *name) {
    enum { STAMP = 26, LONGEST = 48 }; // what a provider adds to a prefix: a time, and a counter
    if (!name)
        return NULL;
    char *label = in_words(takeover->arena, strchr(name, ' ') ? name : text_last_step(name));
    size_t length = strlen(label);
    if (length > STAMP && text_starts_with(label + length - STAMP, "20") &&
        text_is_all_of(label + length - STAMP, "0123456789abcdef"))
        label[length - STAMP] = '\0';
    label = text_replace(takeover->arena, text_underscored(takeover->arena, label, "-"), "_", "-");
    while (strstr(label, "--"))
        label = text_replace(takeover->arena, label, "--", "-");
    const char *own = text_replace(takeover->arena, in_words(takeover->arena, takeover->name), "_", "-");
    const char *within = text_format(takeover->arena, "-%s-", label);
    const char *rest = text_replace(takeover->arena, within, text_format(takeover->arena, "-%s-", own), "-");
    // Names often share only the start of the cluster's, as "shop-prod-nodes" does with "shop-prod-cluster".
    const char *dash = strrchr(own, '-');
    const char *start = dash ? text_format(takeover->arena, "-%.*s-", (int)(dash - own), own) : NULL;
    rest += start && text_starts_with(rest, start) ? strlen(start) - 1 : 0;
    rest = text_replace(takeover->arena, rest, text_format(takeover->arena, "-%s-", takeover->region), "-");
    rest = rest[strspn(rest, "-")] ? rest : within;
    label =
        text_copy(takeover->arena, rest + strspn(rest, "-"), MIN(strlen(rest + strspn(rest, "-")), LONGEST));
    while (text_ends_with(label, "-"))
        label[strlen(label) - 1] = '\0';
    return *label ? label : NULL;
}

const char *takeover_label_for(const Takeover *takeover, const Stored *resource, const char *prefix,
                               const char *name) {
    if (takeover->is_own && text_starts_with(resource->name, prefix) && resource->name[strlen(prefix)])
        return text_replace(takeover->arena, resource->name + strlen(prefix), "_", "-");
    const char *label = takeover_label(takeover, name);
    return label ? label : takeover_label(takeover, resource->name);
}

void takeover_stands_for(Takeover *takeover, Draft *block, Stored *resource) {
    Work *work = takeover->work;
    if (!resource)
        return;
    StoredList *seeds = map_get_by_address(&work->seeds, block);
    if (!seeds)
        map_put_by_address(takeover->arena, &work->seeds, block, seeds = NEW(takeover->arena, StoredList));
    list_add(takeover->arena, seeds, resource);
    map_put(takeover->arena, &work->blocks, resource->address, block);
}

Draft *takeover_block(Takeover *takeover, Draft *parent, const char *kind, const char *label,
                      Stored *resource) {
    Draft *block = draft_block(parent, kind, label, NULL);
    takeover_stands_for(takeover, block, resource);
    return block;
}

Draft *takeover_block_of(const Takeover *takeover, const Stored *resource) {
    return resource ? map_get(&takeover->work->blocks, resource->address) : NULL;
}

Draft *takeover_text(Draft *block, const char *field, const char *text) {
    return draft_text(block, field, text, NULL);
}

Draft *takeover_bare(Draft *block, const char *field, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(block->arena, format, arguments);
    va_end(arguments);
    return draft_set(block, field, phrase_new(block->arena, PHRASE_BARE, text));
}

Draft *takeover_flag(Draft *block, const char *field, bool flag) {
    return draft_code(block, field, flag ? "true" : "false", NULL);
}

Draft *takeover_words(Draft *block, const char *field, const Strings *words) {
    Phrase *list = phrase_new(block->arena, PHRASE_LIST, NULL);
    EACH (const char, word, *words)
        if (word)
            phrase_add(list, phrase_new(block->arena,
                                        isdigit((unsigned char)*word) ? PHRASE_BARE : PHRASE_TEXT, word));
    return draft_set(block, field, list->parts.count == 1 ? list->parts.items[0] : list);
}

Draft *takeover_copy(Takeover *takeover, Draft *block, const char *field, Stored *resource,
                     const char *path) {
    const Term *value = state_value(resource, path);
    return state_is_blank(value)
               ? NULL
               : draft_set(block, field, takeover_field_value(takeover, resource, path, value));
}

void takeover_copy_all(Takeover *takeover, Draft *block, Stored *resource, const char *prefix,
                       const char *pairs, bool zeros) {
    Strings all = text_split(takeover->arena, pairs, " ");
    EACH (const char, pair, all) {
        Strings sides = text_split(takeover->arena, pair, "=");
        const char *path = text_format(takeover->arena, "%s%s", prefix, sides.items[sides.count - 1]);
        const Term *value = state_value(resource, path);
        if (zeros && value && (value->kind == TERM_BOOL || value->kind == TERM_NUMBER))
            draft_set(block, sides.items[0], takeover_phrase(takeover, resource, path, value));
        else
            takeover_copy(takeover, block, sides.items[0], resource, path);
    }
}

void takeover_size(Draft *pool, int64_t least, int64_t most) {
    draft_code(pool, "size",
               least == most ? text_format(pool->arena, "%" PRId64, least)
                             : text_format(pool->arena, "%" PRId64 "..%" PRId64, least, most),
               NULL);
}

void takeover_taints(Draft *pool, const Terms *taints) {
    Arena *arena = pool->arena;
    Strings texts = {0};
    EACH (const Term, taint, *taints) {
        const char *key = state_text_inside(taint, "key"), *value = state_text_inside(taint, "value");
        const char *effect = state_text_inside(taint, "effect");
        effect = text_equal(effect, "NO_EXECUTE")    ? "NoExecute"
                 : text_equal(effect, "NO_SCHEDULE") ? "NoSchedule"
                                                     : "PreferNoSchedule";
        if (key)
            list_add(arena, &texts,
                     text_format(arena, "%s%s%s:%s", key, value ? "=" : "", value ? value : "", effect));
    }
    if (texts.count > 0)
        takeover_words(pool, "taints", &texts);
}

Draft *takeover_identity(Takeover *takeover, Stored *resource, const char *service_account) {
    const char *label = takeover_label_for(takeover, resource, "identity_", service_account);
    Draft *block = takeover_block(takeover, takeover->block, "identity", label, resource);
    takeover_text(block, "service_account", service_account);
    takeover_keep(takeover, takeover_flag(block, "create_service_account", false));
    return block;
}

void takeover_name_suffix(Takeover *takeover) {
    Stored *random = takeover->is_own ? state_at_address(takeover->state, "random_string.suffix") : NULL;
    const char *suffix = state_text(random, "result"), *name = takeover->name;
    if (!suffix || !text_ends_with(name, suffix) || strlen(name) < strlen(suffix) + 2)
        return;
    takeover_text(takeover->block, "name",
                  text_copy(takeover->arena, name, strlen(name) - strlen(suffix) - 1));
    takeover_flag(takeover->block, "unique_suffix", true);
}

void takeover_keep(Takeover *takeover, Draft *field) {
    if (field)
        map_put_by_address(takeover->arena, &takeover->work->kept, field, field);
}

void takeover_bring(Takeover *takeover, Stored *resource) {
    if (resource)
        list_add(takeover->arena, &takeover->work->brought, resource);
}

void takeover_warn(const Takeover *takeover, const char *message, const char *help) {
    diagnostic_help(diagnostic_warning(takeover->work->import->request->diagnostics, "import-left-behind",
                                       takeover->state->span, "%s", message),
                    "%s", help);
}
