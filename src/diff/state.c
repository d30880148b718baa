// `kc diff --state`: finds the clusters that a state holds, and tells their effects block by block.
#include "diff/diff.h"
#include "diff/state_effects.h"

typedef LIST(const Effect) Group;

static EditKind kind_of(const Group *group) {
    bool all_new = true;
    EACH (const Effect, effect, *group) {
        if (effect->action == ACTION_DELETE || effect->action == ACTION_FORGET)
            return EDIT_REMOVED;
        all_new &= effect->action == ACTION_CREATE;
    }
    return all_new ? EDIT_ADDED : EDIT_DERIVED;
}

static void add_group(Differences *differences, const char *cluster, const char *path, const Group *group) {
    Edit edit = {.kind = kind_of(group), .path = path, .span = group->items[0]->origin.span};
    Difference *difference = diff_add(differences, cluster, &edit, (Verdict){0});
    difference->from_state = true;
    for (int impact = IMPACT_COUNT - 1; impact >= 0; impact--)
        EACH (const Effect, effect, *group)
            if (effect->verdict.impact == (Impact)impact)
                diff_add_effect(differences->arena, difference, effect);
    EACH (Effect, effect, difference->effects)
        if (secrets_shown_in(&differences->secrets, effect->values[OLD]) ||
            secrets_shown_in(&differences->secrets, effect->values[NEW]))
            effect->values[OLD] = effect->values[NEW] = NULL;
}

static void add_effects(Differences *differences, Arena *arena, const CompiledCluster *compiled,
                        StatePairs *pairs) {
    ImpactTables tables = {.arena = arena};
    Effects effects = state_effects_find(arena, &tables, pairs);
    Map groups = {0};
    EACH (const Effect, effect, effects.all)
        list_add(
            arena,
            map_get_or_new(arena, &groups, *effect->origin.path ? effect->origin.path : "cluster", Group),
            effect);
    size_t first = differences->all.count;
    EACH_ENTRY (group, groups)
        add_group(differences, compiled->cluster->head.label, group->key, group->value);
    for (size_t i = first; i < differences->all.count; i++)
        differences->all.items[i]->file =
            text_duplicate(differences->arena, compiled->cluster->head.span.source->path);
}

bool diff_against_state(Differences *differences, const Candidates *candidates, State *state) {
    bool judged = false;
    EACH (const Candidate, candidate, *candidates) {
        Arena *arena = arena_new();
        const CompiledCluster *compiled = compile_cluster(candidate->compilation, arena, candidate->unit);
        if (compiled->cluster)
            secrets_add_cluster(&differences->secrets, compiled->cluster);
        judged |= compiled->failed;
        StatePairs pairs =
            compiled->failed ? (StatePairs){0} : state_pairs_find(arena, state, compiled->deployment);
        if (!compiled->failed && (candidates->count == 1 || state_pairs_hold_cluster(&pairs))) {
            add_effects(differences, arena, compiled, &pairs);
            judged = true;
        }
        arena_free(arena);
    }
    return judged;
}
