// What belongs with the cluster and no block of kc's generates becomes a `resource` block, just as it is.
#include "import/state/work.h"

#include "graph/provider_table.h"
#include "provider/addable.h"
#include "provider/plans.h"

static bool is_told(const Takeover *takeover, Stored *resource, const char *path) {
    Arena *arena = takeover->arena;
    const char *own = text_format(arena, "%s.%s", resource->type, path);
    Strings rows = text_split(arena, takeover->service->inline_parts, " ");
    bool is_inline = false;
    EACH (const char, row, rows) {
        Strings sides = text_split(arena, row, "=");
        if (!text_equal(sides.items[0], own))
            continue;
        const char *dot = strchr(sides.items[1], '.');
        if (state_naming(resource, text_copy(arena, sides.items[1], (size_t)(dot - sides.items[1])), dot + 1)
                .count > 0)
            return false;
        is_inline = true;
    }
    return is_inline || text_among(own, takeover->service->telling) ||
           text_among(path, takeover->service->telling);
}

typedef struct {
    Takeover *takeover;
    Stored *resource;
    bool all; // what the provider would keep is written too, as it must be in a list that is written as a
              // whole
    bool with_defaults;
} Writing;

static Phrase *argument_of(Writing writing, const PathFacts *facts, const char *path, const Term *value);

static Phrase *members_of(Writing writing, const PathFacts *facts, const char *path, const Term *block) {
    Takeover *takeover = writing.takeover;
    Phrase *map = phrase_new(takeover->arena, PHRASE_MAP, NULL);
    EACH_MEMBER (member, facts) {
        const char *name = path_terraform_name(member);
        const char *inner = path_join(takeover->arena, path, name);
        if (!member->writable || member->pulumi_only || (!*path && text_among(name, "id tags_all timeouts")))
            continue;
        if (takeover->work->cloud->state->overlooks(writing.resource, inner, state_inside(block, name),
                                                    NULL) &&
            !member->required)
            continue;
        if (!plan_facts_of(takeover->arena, writing.resource->type, inner).kept || writing.all ||
            is_told(takeover, writing.resource, inner))
            phrase_put(map, name, argument_of(writing, member, inner, state_inside(block, name)));
    }
    return map;
}

static Phrase *argument_of(Writing writing, const PathFacts *facts, const char *path, const Term *value) {
    Takeover *takeover = writing.takeover;
    if (!value || !facts)
        return NULL;
    if (shape_has_members(facts->shape) && value->kind == TERM_MAP) {
        // A provider may refuse a block with nothing in it.
        Phrase *block = members_of(writing, facts, path, value);
        writing.with_defaults = true;
        return block->parts.count > 0 ? block : members_of(writing, facts, path, value);
    }
    if (shape_has_members(facts->shape)) {
        Phrase *list = phrase_new(takeover->arena, PHRASE_LIST, NULL);
        Terms blocks = state_items_inside(value, "");
        writing.all = true;
        EACH (const Term, block, blocks)
            phrase_add(list, members_of(writing, facts, path, block));
        return phrase_if_any(list);
    }
    const char *fallback = plan_facts_of(takeover->arena, writing.resource->type, path).fallback;
    if (!facts->required &&
        (fallback && !writing.with_defaults ? text_equal(fallback, term_scalar_text(value))
                                            : state_is_blank(value)))
        return NULL;
    return takeover_phrase(takeover, writing.resource, path, value);
}

Phrase *work_argument(Takeover *takeover, Stored *resource, const char *path, const Term *value) {
    const PathFacts *facts = provider_resource(resource->type);
    facts = facts ? facts : provider_type(takeover->arena, NODE_CHART, resource->type);
    Strings steps = text_split(takeover->arena, path, ".");
    EACH (const char, step, steps)
        facts = provider_member(facts, step);
    return argument_of((Writing){takeover, resource, true}, facts, path, value);
}

// A policy reads better as a map, and IAM does not mind how it is spelt.
static void spell_out_policies(Takeover *takeover, Stored *resource, Phrase *set) {
    EACH (Phrase, part, set->parts) {
        const char *name = part->name;
        const Term *document =
            part->kind == PHRASE_TEXT &&
                    (text_ends_with(name, "policy") || text_equal(name, "event_pattern")) &&
                    *part->text == '{'
                ? state_parsed(takeover->arena, takeover->state, part->text)
                : NULL;
        if (document && document->kind == TERM_MAP && !term_is_secret(document)) {
            set->parts.items[part_index] = takeover_phrase(takeover, resource, name, document);
            set->parts.items[part_index]->name = name;
        }
    }
}

static const char *wanted_name(const Takeover *takeover, Stored *resource) {
    Arena *arena = takeover->arena;
    if (!resource->has_key && text_equal(resource->module, takeover->is_own ? takeover->cluster->module : ""))
        return resource->name;
    // A part is called after its owner, and after what tells it from the other parts of that.
    static const char *const owners[] = {"role", "security_group_id", "route_table_id", "rule"};
    static const char *const names[] = {"policy_arn",           "tags.Name", "account_id", "name",
                                        "role_definition_name", "role",      "key",        "service"};
    const char *name = NULL, *owner = NULL;
    for (size_t i = 0; i < COUNT_OF(owners) && !owner; i++) {
        const Draft *block = takeover_block_of(takeover, state_linked(resource, owners[i]));
        owner = block && text_equal(block->name, "resource") ? strchr(block->label, '.') + 1 : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(names) && !name; i++) {
        const char *text = state_text(resource, names[i]);
        bool is_guid = text && strlen(text) >= 32 && text_is_all_of(text, "0123456789abcdef-");
        // A loop over a role's policies can then make each ARN from the label, whose case does not count.
        bool is_policy = text && i == 0 && strstr(text, "::aws:policy/") &&
                         text_is_alphanumeric_or(text_last_step(text), "_");
        name = is_guid ? NULL : is_policy ? text_last_step(text) : takeover_label(takeover, text);
    }
    const char *key = resource->has_key ? strrchr(resource->address, '[') : "";
    name = name
               ? name
               : takeover_label(takeover, text_format(arena, "%s-%s",
                                                      text_equal(owner, resource->name) ? "" : resource->name,
                                                      text_last_step(key)));
    name = text_underscored(arena, name ? name : "this", "");
    return owner && !text_starts_with(name, owner) ? text_format(arena, "%s_%s", owner, name) : name;
}

static const char *free_label(const Takeover *takeover, Stored *resource) {
    Work *work = takeover->work;
    const char *wanted = text_format(takeover->arena, "%s.%s", resource->type,
                                     text_underscored(takeover->arena, wanted_name(takeover, resource), ""));
    const char *label = wanted;
    for (int number = 2;; number++) {
        const char *address = text_lower(takeover->arena, label);
        const Stored *other = state_at_address(takeover->state, address);
        bool is_generated = work->trial && map_get(&work->trial->by_address, address);
        if (!is_generated && (!other || other == resource) &&
            map_put_new(takeover->arena, &work->labels, address, label))
            return label;
        label = text_format(takeover->arena, "%s_%d", wanted, number);
    }
}

void takeover_declare(Takeover *takeover, Stored *resource) {
    Work *work = takeover->work;
    if (!takeover_is_free(takeover, resource) || map_get(&work->declared, resource->address) ||
        !addable_named(takeover->arena, resource->type))
        return;
    Draft *block = draft_block(takeover->block, "resource", NULL, NULL);
    block->label = free_label(takeover, resource);
    takeover_stands_for(takeover, block, resource);
    map_put(takeover->arena, &work->declared, resource->address, block);
    Phrase *set = members_of((Writing){takeover, resource}, provider_resource(resource->type), "",
                             state_attributes(resource));
    spell_out_policies(takeover, resource, set);
    draft_set(block, "set", set);
}

// kc fills these in, and the cluster's tags too.
static void drop_filled_in(Takeover *takeover, Stored *resource, Phrase *set) {
    static const char *const filled[] = {"project", "location", "resource_group_name"};
    const Draft *shared = draft_find(takeover->block, "tags");
    Phrase *tags = work_part(set, "tags") ? work_part(set, "tags") : work_part(set, "labels");
    if (shared && !shared->withdrawn && tags && tags->kind == PHRASE_MAP) {
        EACH (const Phrase, tag, shared->value->parts)
            if (work_part(tags, tag->name) && text_equal(work_part(tags, tag->name)->text, tag->text))
                work_put(tags, tag->name, NULL);
        if (tags->parts.count == 0)
            work_put(set, tags->name, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(filled); i++)
        if (text_equal(state_text(resource, filled[i]), state_text(takeover->cluster, filled[i])) &&
            (i == 0 || state_has(takeover->cluster, "resource_group_name")))
            work_put(set, filled[i], NULL);
}

void work_declare_rest(Takeover *takeover) {
    Work *work = takeover->work;
    EACH_ENTRY (entry, work->scope)
        if (!map_get(&work->trial->takers, entry->key))
            takeover_declare(takeover, entry->value);
    EACH_ENTRY (entry, work->declared)
        drop_filled_in(takeover, state_at_address(takeover->state, entry->key),
                       draft_find(entry->value, "set")->value);
    work_settle(takeover, NULL);
}

bool takeover_is_declared(const Takeover *takeover, const Stored *resource) {
    return map_get(&takeover->work->declared, resource->address);
}
