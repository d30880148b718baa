// The values of a state as a program writes them. Every value goes through here, so that no secret does.
#include "import/state/work.h"

#include "base/cidr.h"
#include "base/quantity.h"

#include <ctype.h>

Phrase *work_secret(Takeover *takeover, Stored *from, const char *path, const Term *value) {
    enum { LONGEST_PART = 28 };
    Arena *arena = takeover->arena;
    Import *import = takeover->work->import;
    const char *key = text_format(arena, "%s\n%s\n%s", from->address, path, forecast_json(arena, value));
    const char *name = map_get(&import->asked, key);
    if (!name) {
        const char *owner = state_text(from, "name");
        owner = from == takeover->cluster
                    ? "cluster"
                    : takeover_label(takeover, owner ? owner : state_text(from, "metadata.name"));
        const char *wanted = text_format(arena, "%.*s_%.*s", LONGEST_PART,
                                         owner && isalpha((unsigned char)*owner) ? owner : from->type,
                                         LONGEST_PART, state_attribute_at(path));
        Draft *input = draft_block(import->file, "input", graph_address_name(arena, wanted), NULL);
        name = input->label = text_replace(arena, input->label, "-", "_");
        takeover_flag(input, "secret", true);
        takeover_text(input, "description", text_format(arena, "The value of %s in %s", path, from->address));
        map_put(arena, &import->asked, key, name);
        map_put(arena, &import->inputs, name, value);
        map_put(arena, &import->printed, name, input);
    }
    return phrase_new(arena, PHRASE_CODE, text_format(arena, "input.%s", name));
}

static Phrase *text_phrase(Takeover *takeover, Stored *from, const char *path, const char *text) {
    Arena *arena = takeover->arena;
    Cidr cidr;
    Phrase *phrase =
        phrase_new(arena, strchr(text, '/') && cidr_parse(text, &cidr) ? PHRASE_BARE : PHRASE_TEXT, text);
    // Two things that are called alike are not thereby linked.
    bool is_word = text_among(path, "name description") || strstr(path, "tags.") || strstr(path, "labels.") ||
                   strstr(path, "metadata.");
    Link link = is_word ? (Link){0} : state_link(from, state_attribute_at(path), text);
    // Another spelling of the id would be another value to some providers.
    if (link.resource && text_equal(state_text(link.resource, link.attribute), text) &&
        takeover_is_free(takeover, link.resource))
        map_put_by_address(arena, &takeover->work->mentions, phrase,
                           COPY(arena, Mention, {phrase, *phrase, link}));
    return phrase;
}

Phrase *takeover_phrase(Takeover *takeover, Stored *from, const char *path, const Term *value) {
    Arena *arena = takeover->arena;
    if (!value || value->kind == TERM_NULL)
        return value ? phrase_new(arena, PHRASE_CODE, "null") : NULL;
    if (value->secret && term_scalar_text(value))
        return work_secret(takeover, from, path, value);
    if (value->kind == TERM_STRING)
        return text_phrase(takeover, from, path, value->text);
    if (term_scalar_text(value))
        return phrase_new(arena, PHRASE_CODE, term_scalar_text(value));
    Phrase *collection = phrase_new(arena, value->kind == TERM_MAP ? PHRASE_MAP : PHRASE_LIST, NULL);
    if (value->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, value)
            phrase_put(
                collection, entry->key,
                takeover_phrase(takeover, from, text_format(arena, "%s.%s", path, entry->key), entry->value));
    else
        EACH (const Term, item, value->items)
            phrase_add(collection, takeover_phrase(takeover, from, path, item));
    return collection;
}

Phrase *takeover_field_value(Takeover *takeover, Stored *from, const char *path, const Term *value) {
    bool is_single = value && value->kind == TERM_LIST && value->items.count == 1;
    return takeover_phrase(takeover, from, path, is_single ? value->items.items[0] : value);
}

Phrase *takeover_map_without(Takeover *takeover, Stored *from, const char *path, const char *keys) {
    Phrase *map = takeover_phrase(takeover, from, path, state_value(from, path));
    if (!map || map->kind != PHRASE_MAP)
        return NULL;
    Strings unwanted = text_split(takeover->arena, keys, " ");
    EACH (const char, key, unwanted)
        work_put(map, key, NULL);
    return phrase_if_any(map);
}

const char *takeover_word(Arena *arena, const char *text) {
    return text ? text_replace(arena, text_lower(arena, text), "_", "-") : NULL;
}

const char *takeover_duration(Arena *arena, const char *text) {
    int64_t seconds = 0;
    return text && quantity_parse_duration(text, &seconds) ? quantity_duration_text(arena, seconds) : NULL;
}

Phrase *work_part(const Phrase *map, const char *name) {
    if (map)
        EACH (Phrase, part, map->parts)
            if (text_equal(part->name, name))
                return part;
    return NULL;
}

void work_put(Phrase *map, const char *name, Phrase *value) {
    size_t kept = 0;
    EACH (Phrase, part, map->parts)
        if (!text_equal(part->name, name))
            map->parts.items[kept++] = part;
    map->parts.count = kept;
    phrase_put(map, name, value);
}

Phrase *work_copy(const Phrase *phrase) {
    Phrase *copy = phrase_new(phrase->arena, phrase->kind, phrase->text);
    list_add_all(phrase->arena, &copy->parts, phrase->parts);
    return copy;
}

// The address under which the program has the resource, or NULL.
static const char *address_in_program(const Takeover *takeover, const Stored *resource) {
    const Work *work = takeover->work;
    const Draft *declared = map_get(&work->declared, resource->address);
    if (declared && !declared->withdrawn)
        return text_lower(takeover->arena, declared->label);
    const Outcome *taker = work->refers_freely ? map_get(&work->trial->takers, resource->address) : NULL;
    return taker && !taker->node->declared ? taker->address : NULL;
}

static const char *reference_to(const Takeover *takeover, Link link) {
    Arena *arena = takeover->arena;
    const char *address = address_in_program(takeover, link.resource);
    if (!address)
        return NULL;
    bool is_generated = !map_get(&takeover->work->declared, link.resource->address);
    if (is_generated && text_equal(link.resource->type, takeover->service->network_type) &&
        text_equal(link.attribute, "id"))
        return "network.id";
    if (link.resource == takeover->cluster &&
        text_equal(state_text(link.resource, link.attribute), takeover->name))
        return "cluster.name";
    const char *name = strchr(address, '.') + 1;
    return isdigit((unsigned char)*name)
               ? text_format(arena, "resource.%s[\"%s\"].%s", link.resource->type, name, link.attribute)
               : text_format(arena, "resource.%s.%s", address, link.attribute);
}

void work_refresh_mentions(Takeover *takeover) {
    EACH_ENTRY (entry, takeover->work->mentions) {
        const Mention *mention = entry->value;
        const char *code = mention->refused ? NULL : reference_to(takeover, mention->link);
        mention->phrase->kind = code ? PHRASE_CODE : mention->literal.kind;
        mention->phrase->text = code ? code : mention->literal.text;
    }
}

static bool refuse_in(Takeover *takeover, const Phrase *phrase) {
    Mention *mention = map_get_by_address(&takeover->work->mentions, phrase);
    bool had = mention && phrase->kind == PHRASE_CODE && !mention->refused;
    if (had)
        mention->refused = true;
    EACH (const Phrase, part, phrase->parts)
        had |= refuse_in(takeover, part);
    return had;
}

bool work_refuse_mentions(Takeover *takeover, const Draft *item) {
    bool had = item->value && refuse_in(takeover, item->value);
    EACH (const Draft, inner, item->items)
        if (!inner->withdrawn && !inner->label)
            had |= work_refuse_mentions(takeover, inner);
    return had;
}

void work_refer(Takeover *takeover) {
    Work *work = takeover->work;
    work->refers_freely = true;
    for (int round = 0; round < 4; round++) {
        Trial *trial = work_try(takeover);
        if (trial->compiled && trial->cost <= work->trial->cost) {
            work_accept(takeover, trial);
            return;
        }
        EACH (const Diagnostic, error, trial->found.all) {
            if (error->severity != SEVERITY_ERROR)
                continue;
            work_refuse_mentions(takeover, draft_at(takeover->block, error->span.start));
            EACH (const Annotation, related, error->related)
                work_refuse_mentions(takeover, draft_at(takeover->block, related->span.start));
        }
        arena_free(trial->arena);
    }
    work->refers_freely = false;
}
