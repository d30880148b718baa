// The tags that the cluster's resources share, and those that the provider gives to all.
#include "import/state/work.h"

static const char PROBE[] = "kc-probe";

// A resource that lacks one of the shared tags gains it. That is harmless but for machines, which it would
// roll.
static bool must_not_gain(const Takeover *takeover, const Outcome *outcome, const Gap *gap) {
    return takeover->is_own || text_equal(outcome->block->name, "pool") || strchr(gap->path, '.');
}

static bool is_shared(const Takeover *takeover, const Trial *trial, const Entry *tag) {
    size_t places = 0, having = 0;
    EACH (const Outcome, outcome, trial->outcomes)
        EACH (const Gap, gap, outcome->gaps) {
            if (outcome->node->declared || !term_get(gap->new, PROBE))
                continue;
            bool has = term_equal(term_get(gap->old, tag->key), tag->value);
            if (!has && (must_not_gain(takeover, outcome, gap) || term_get(gap->old, tag->key)))
                return false;
            places++;
            having += has;
        }
    return 4 * having >= 3 * places && having > 0;
}

// The provider gives it to a resource that does not ask for it. Another may repeat it among its own.
static bool is_default_tag(const Takeover *takeover, const char *key) {
    EACH_ENTRY (entry, takeover->work->scope) {
        Stored *resource = entry->value;
        const char *own = state_own_tags(takeover->arena, resource->type);
        if (own && term_get(state_value(resource, takeover->work->cloud->state->all_tags), key) &&
            !term_get(state_value(resource, own), key))
            return true;
    }
    return false;
}

static void keep_default_tags(Takeover *takeover) {
    const CloudState *cloud = takeover->work->cloud->state;
    const Term *all = cloud->all_tags ? state_value(takeover->cluster, cloud->all_tags) : NULL;
    if (!all || all->kind != TERM_MAP || takeover->work->import->request->as_module)
        return;
    Term *defaults = term_map(takeover->arena), *set = term_map(takeover->arena);
    EACH_TERM_ENTRY (entry, all)
        if (is_default_tag(takeover, entry->key) && !text_starts_with(entry->key, "goog-"))
            term_put(defaults, entry->key, entry->value);
    if (state_is_blank(defaults))
        return;
    if (schema_field_bound_to(takeover->arena, takeover->work->schema,
                              text_format(takeover->arena, "provider.%s", cloud->provider),
                              cloud->default_tags)) {
        draft_set(takeover->block, "provider_tags",
                  takeover_phrase(takeover, takeover->cluster, cloud->all_tags, defaults));
        return;
    }
    term_set(set, cloud->default_tags, defaults);
    Draft *patch = draft_block(takeover->block, "patch", NULL, NULL);
    patch->label = text_format(takeover->arena, "provider.%s", cloud->provider);
    draft_set(patch, "set", takeover_phrase(takeover, takeover->cluster, cloud->all_tags, set));
}

// A trial with one made-up tag shows every place that the cluster's `tags` reach.
void work_share_tags(Takeover *takeover) {
    Arena *arena = takeover->arena;
    keep_default_tags(takeover);
    Phrase *probe = phrase_new(arena, PHRASE_MAP, NULL), *shared = phrase_new(arena, PHRASE_MAP, NULL);
    phrase_put(probe, PROBE, phrase_new(arena, PHRASE_TEXT, "1"));
    Draft *field = draft_set(takeover->block, "tags", probe);
    Trial *trial = work_try(takeover);
    const Outcome *cluster = map_get(&trial->takers, takeover->cluster->address);
    for (size_t i = 0; cluster && i < cluster->gaps.count; i++) {
        const Gap *gap = cluster->gaps.items[i];
        if (strchr(gap->path, '.') || !term_get(gap->new, PROBE) || !gap->old || gap->old->kind != TERM_MAP)
            continue;
        EACH_TERM_ENTRY (tag, gap->old)
            if (is_shared(takeover, trial, tag))
                work_put(shared, tag->key,
                         takeover_phrase(takeover, takeover->cluster,
                                         text_format(arena, "%s.%s", gap->path, tag->key), tag->value));
    }
    arena_free(trial->arena);
    field->value = shared;
    field->withdrawn = shared->parts.count == 0;
}
