// The lock that a cluster would have before and after each step.
#include "migrate/migrate.h"
#include "upgrade/planner.h"

static Map copy_of(Arena *arena, const Map *map, const char *left_out) {
    Map copy = {0};
    EACH_ENTRY (entry, *map)
        if (!text_equal(entry->key, left_out))
            map_put(arena, &copy, text_duplicate(arena, entry->key), text_duplicate(arena, entry->value));
    return copy;
}

// In the present format, since a second migration would undo what a step amends.
const Lock *planner_first_lock(Arena *arena, const Unit *unit, const char *label) {
    Lock *lock = unit->lock ? COPY(arena, Lock, *migrate_lock(arena, unit->lock, unit->block))
                            : COPY(arena, Lock, {.path = LOCK_NAME, .cluster = label});
    lock->pins = copy_of(arena, &lock->pins, NULL);
    lock->choices = copy_of(arena, &lock->choices, NULL);
    lock->resources = copy_of(arena, &lock->resources, NULL);
    lock->format = LOCK_FORMAT;
    return lock;
}

const Lock *planner_amended_lock(Arena *arena, const Lock *lock, const UpgradeStep *step) {
    Lock *amended = COPY(arena, Lock, *lock);
    amended->pins = copy_of(arena, &lock->pins, NULL);
    amended->choices = copy_of(arena, &lock->choices, NULL);
    EACH (const UpgradeEdit, edit, step->edits)
        if (edit->replacement && !edit->replaced.source)
            map_put(arena, text_ends_with(edit->path, ".version") ? &amended->choices : &amended->pins,
                    edit->path, edit->replacement);
    return amended;
}

const Lock *planner_lock_after(Arena *arena, const Lock *before, const CompiledCluster *compiled) {
    return COPY(arena, Lock,
                {.kubernetes = text_duplicate(arena, compiled->kubernetes),
                 .pins = copy_of(arena, &compiled->pins.resolved, NULL),
                 .choices = copy_of(arena, &compiled->memory.choices.now, NULL),
                 .resources = copy_of(arena, &compiled->memory.resources.now, NULL),
                 .path = before->path,
                 .cluster = before->cluster,
                 .format = LOCK_FORMAT});
}

const Lock *planner_mark_unfinished(Arena *arena, const Lock *lock, const char *minor) {
    Lock *marked = COPY(arena, Lock, *lock);
    marked->choices = copy_of(arena, &lock->choices, UNFINISHED_UPGRADE);
    if (minor)
        map_put(arena, &marked->choices, UNFINISHED_UPGRADE, minor);
    return marked;
}

static void list_move(const Track *track, UpgradeStep *step, const Map *before, const MapEntry *now) {
    Arena *arena = track->plan->arena;
    const char *old = map_get(before, now->key);
    if (!old || text_equal(old, now->value))
        return;
    EACH (const UpgradeEdit, edit, step->edits)
        if (text_equal(edit->path, now->key))
            return;
    list_add(arena, &step->edits,
             COPY(arena, UpgradeEdit,
                  {text_duplicate(arena, now->key), text_duplicate(arena, old),
                   text_duplicate(arena, now->value), track->lock->path, .follows = true}));
}

void planner_list_moves(const Track *track, UpgradeStep *step, const CompiledCluster *const sides[2]) {
    EACH_ENTRY (choice, sides[1]->memory.choices.now)
        if (text_ends_with(choice->key, ".version"))
            list_move(track, step, &sides[0]->memory.choices.now, choice);
    EACH_ENTRY (pin, sides[1]->pins.resolved)
        if (!text_starts_with(pin->key, WRITTEN_PIN))
            list_move(track, step, &sides[0]->pins.resolved, pin);
}
