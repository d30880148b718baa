// Takes out each field and block without which the draft is no further from the state. All fields of one name
// go in one trial, so that the number of trials does not grow with the cluster.
#include "import/state/work.h"

static const char NEVER_PRUNED[] = "cloud region machine size cidr zone principal names targets module";

static void gather_fields(Takeover *takeover, Draft *block, const char *path, Map *groups) {
    Arena *arena = takeover->arena;
    EACH (Draft, item, block->items) {
        const char *own = text_format(arena, "%s.%s", path, item->name);
        if (item->withdrawn ||
            (item->kind == DRAFT_BLOCK &&
             text_among(item->name, "adopt resource patch manifest namespace secret chart")))
            continue;
        if (item->kind == DRAFT_BLOCK)
            gather_fields(takeover, item, own, groups);
        else if (!map_get_by_address(&takeover->work->kept, item) &&
                 (!text_among(item->name, NEVER_PRUNED) || text_ends_with(own, "disk.size") ||
                  text_starts_with(own, ".first_pool")))
            list_add(arena, map_get_or_new(arena, groups, own, Drafts), item);
    }
}

// Whether it was accepted. Otherwise `blamed` has the blocks that are worse off or have errors.
static bool try_without(Takeover *takeover, const Drafts *items, bool must_gain, Map *blamed) {
    EACH (Draft, item, *items)
        item->withdrawn = true;
    const Trial *last = takeover->work->trial;
    Trial *trial = work_try(takeover);
    Map worse = {0};
    EACH (const Diagnostic, error, trial->found.all) {
        Draft *item = draft_at(takeover->block, error->span.start);
        const Outcome *adopted =
            text_equal(item->name, "adopt") ? map_get(&last->by_address, item->label) : NULL;
        if (error->severity == SEVERITY_ERROR)
            map_put_by_address(takeover->arena, &worse, work_owner(adopted ? adopted->block : item),
                               takeover);
    }
    EACH (const Outcome, outcome, trial->outcomes) {
        const Outcome *before = map_get(&last->by_address, outcome->address);
        if (work_weight(outcome, "") <= (before ? work_weight(before, "") : 0))
            continue;
        map_put_by_address(takeover->arena, &worse, work_owner(outcome->block), takeover);
        if (outcome->resource == takeover->cluster && takeover->inner_pool)
            map_put_by_address(takeover->arena, &worse, takeover->inner_pool, takeover);
    }
    // What one block gains must not pay for what another loses.
    bool is_fair = must_gain || items->count == 1 || worse.entries.count == 0;
    if (trial->compiled && is_fair && trial->cost + must_gain <= last->cost) {
        work_accept(takeover, trial);
        return true;
    }
    *blamed = worse;
    arena_free(trial->arena);
    EACH (Draft, item, *items)
        item->withdrawn = false;
    return false;
}

static void prune_group(Takeover *takeover, const Drafts *fields) {
    enum { FEW = 6 };
    Map blamed = {0};
    if (try_without(takeover, fields, false, &blamed) || fields->count == 1)
        return;
    Drafts blameless = {0};
    EACH (Draft, field, *fields)
        if (!map_get_by_address(&blamed, work_owner(field)))
            list_add(takeover->arena, &blameless, field);
    if (blameless.count == 0 ||
        (blameless.count < fields->count && try_without(takeover, &blameless, false, &blamed)))
        return;
    EACH (Draft, field, blameless)
        if (blameless.count <= FEW)
            try_without(takeover, &(Drafts){.items = &field, .count = 1}, false, &blamed);
}

// A block that makes what the state lacks may have been the wrong way to say it. Its resources then come back
// in `resource` blocks.
static void prune_blocks(Takeover *takeover) {
    Map doubtful = {0};
    EACH (const Outcome, outcome, takeover->work->trial->outcomes) {
        Draft *block = work_owner(outcome->block);
        if (!outcome->resource && outcome->node->kind == NODE_RESOURCE && block != takeover->block &&
            !text_among(block->name, "pool subnet addon"))
            map_put_by_address(takeover->arena, &doubtful, block, block);
    }
    EACH_ENTRY (entry, doubtful) {
        Draft *block = entry->value;
        block->withdrawn = true;
        size_t cost = takeover->work->trial->cost;
        Drafts adoptions = {0};
        EACH (const Outcome, outcome, takeover->work->trial->outcomes) {
            Draft *adopt = map_get(&takeover->work->adoptions, outcome->address);
            if (adopt && !adopt->withdrawn && work_owner(outcome->block) == block)
                list_add(takeover->arena, &adoptions, adopt);
        }
        list_add(takeover->arena, &adoptions, block);
        // What it did take over would have to be declared, which costs less than a patch for what it must not
        // make.
        takeover->work->trial->cost += 10 * (adoptions.count - 1);
        if (!try_without(takeover, &adoptions, true, &(Map){0}))
            takeover->work->trial->cost = cost;
    }
}

void work_prune(Takeover *takeover) {
    prune_blocks(takeover);
    Map groups = {0};
    gather_fields(takeover, takeover->block, "", &groups);
    // A block's field may repeat the cluster's, and a later field may be refused without an earlier one.
    for (int of_cluster = 0; of_cluster <= 1; of_cluster++)
        for (size_t i = groups.entries.count; i-- > 0;)
            if ((strchr(groups.entries.items[i]->key + 1, '.') == NULL) == of_cluster)
                prune_group(takeover, groups.entries.items[i]->value);
    work_settle(takeover, NULL);
}
