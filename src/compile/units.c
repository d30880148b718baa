// Evaluates a source, and finds its clusters and their locks. A lock remembers --set values, and labels can
// depend on those, so the source is evaluated once for each set of values.
#include "base/json.h"
#include "compile/compile.h"
#include "model/renames.h"

// One set of values.
typedef struct {
    FixedInputs values;
    Strings clusters; // those to compile with them
    bool failed;
} Attempt;

typedef struct {
    Arena *arena;
    Compilation *compilation;
    const Resolution *resolution;
    const BlockSchema *schema;
    Map attempts;    // by their values, as text
    Map locks;       // by cluster
    Map locked_with; // cluster to the Attempt that has its lock's values
    Map first_with;  // cluster to the first needed Attempt that yields it, if there are several
    Map owners;      // cluster to the Attempt that it is compiled from
} Search;

// The lock's values overlaid with the request's, sorted by name.
static FixedInputs values_for(Arena *arena, const CompileRequest *request, const Lock *lock) {
    Map by_name = {0};
    for (size_t i = 0; lock && i < lock->values.entries.count; i++) {
        const MapEntry *entry = lock->values.entries.items[i];
        FixedInput *value = NEW(arena, FixedInput);
        *value = (FixedInput){.name = entry->key, .text = entry->value, .remembered = true};
        if (!strings_contain(&request->unset, value->name))
            map_put(arena, &by_name, value->name, value);
    }
    EACH (const FixedInput, value, request->fixed)
        map_put(arena, &by_name, value->name, value);

    Strings names = map_sorted_keys(arena, &by_name);
    FixedInputs values = {0};
    EACH (const char, name, names)
        list_add(arena, &values, map_get(&by_name, name));
    return values;
}

static const char *values_key(Arena *arena, const FixedInputs *values) {
    Buffer key = {.arena = arena};
    EACH (const FixedInput, value, *values) {
        json_add_string(&key, value->name);
        json_add_string(&key, value->text);
    }
    return buffer_text(&key);
}

static Attempt *attempt_for(Search *search, const Lock *lock) {
    Attempt *attempt = NEW(search->arena, Attempt);
    attempt->values = values_for(search->arena, &search->compilation->request, lock);
    const char *key = values_key(search->arena, &attempt->values);
    map_put_new(search->arena, &search->attempts, key, attempt);
    return map_get(&search->attempts, key);
}

// Gives the attempt to use if no lock's values yield its cluster.
static const Attempt *gather_attempts(Search *search) {
    const Attempt *fallback = NULL;
    EACH (const Lock, lock, search->compilation->request.locks) {
        Attempt *attempt = attempt_for(search, lock);
        map_put(search->arena, &search->locks, lock->cluster, lock);
        map_put(search->arena, &search->locked_with, lock->cluster, attempt);
        if (!fallback && !lock->ownerless)
            fallback = attempt;
    }
    return fallback ? fallback : attempt_for(search, NULL);
}

// The result is in the arena of `diagnostics`.
static Evaluation *evaluate(const Search *search, Diagnostics *diagnostics, const Attempt *attempt,
                            const Strings *clusters) {
    Arena *arena = diagnostics->arena;
    EvalRequest request = {arena, diagnostics, search->compilation->request.files, attempt->values, clusters};
    Evaluation *evaluation = NEW(arena, Evaluation);
    evaluation->program = eval_program(&request, search->resolution);
    evaluation->top = bind_top_level(arena, diagnostics, search->schema, evaluation->program->root);
    evaluation->waivers = waivers_new(arena, evaluation->program);
    waivers_report_unknown(evaluation->waivers, diagnostics);
    waivers_apply(evaluation->waivers, diagnostics);
    evaluation->failed = diagnostic_error_count(diagnostics) > 0;
    return evaluation;
}

// Values are needed if they yield a cluster whose lock has them. A fleet takes too much room to keep whole
// for each set, so this keeps only the labels and the diagnostics.
static void try_values(Search *search, Attempt *attempt) {
    Diagnostics found = {.arena = arena_beside(search->arena)};
    const Evaluation *evaluation = evaluate(search, &found, attempt, NULL);
    bool needed = false;
    EACH (const Block, block, evaluation->top->clusters)
        if (map_get(&search->locked_with, block->label) == attempt) {
            map_put(search->arena, &search->owners, text_duplicate(search->arena, block->label), attempt);
            needed = true;
        }
    EACH (const Block, block, evaluation->top->clusters)
        if (needed && !map_get(&search->first_with, block->label))
            map_put(search->arena, &search->first_with, text_duplicate(search->arena, block->label), attempt);
    if (needed)
        diagnostic_copy_all(search->compilation->request.diagnostics, &found);
    attempt->failed = evaluation->failed;
    arena_free(found.arena);
}

// A cluster that its lock's values do not yield, or that has no lock, goes to the first attempt that has it.
static void share_out_clusters(Search *search) {
    EACH_ENTRY (entry, search->attempts)
        try_values(search, entry->value);
    EACH_ENTRY (entry, search->first_with) {
        Attempt *owner = map_get(&search->owners, entry->key);
        owner = owner ? owner : entry->value;
        list_add(search->arena, &owner->clusters, entry->key);
    }
}

// A renamed cluster's lock is under an earlier label until its folder has been moved.
static const Lock *lock_of(Search *search, const Attempt *attempt, const Block *block) {
    const Lock *lock = map_get(&search->locks, block->label);
    bool may_be_renamed = !lock && search->locks.entries.count > 0;
    Strings labels = may_be_renamed ? renames_former_labels(search->arena, block) : (Strings){0};
    EACH (const char, label, labels)
        lock = map_get(&search->locks, label) ? map_get(&search->locks, label) : lock;
    if (lock && !map_get(&search->owners, lock->cluster))
        map_put(search->arena, &search->owners, lock->cluster, attempt);
    return lock;
}

// With all the clusters that the values yield, unless the attempt has been given its share.
static const Evaluation *add_evaluation(Search *search, const Attempt *attempt) {
    Compilation *compilation = search->compilation;
    const Strings *share = attempt->clusters.count > 0 ? &attempt->clusters : NULL;
    Diagnostics found = {.arena = search->arena};
    Evaluation *evaluation = evaluate(search, &found, attempt, share);
    if (share)
        evaluation->failed = attempt->failed;
    else
        diagnostic_copy_all(compilation->request.diagnostics, &found);
    list_add(search->arena, &compilation->evaluations, evaluation);
    EACH (const Block, block, evaluation->top->clusters) {
        const Attempt *owner = map_get(&search->owners, block->label);
        if (share && (owner ? owner : map_get(&search->first_with, block->label)) != attempt)
            continue;
        map_put(search->arena, &search->owners, block->label, attempt);
        Unit *unit = NEW(search->arena, Unit);
        *unit = (Unit){block, evaluation, lock_of(search, attempt, block)};
        list_add(search->arena, &compilation->units, unit);
    }
    return evaluation;
}

// A lock whose values this request replaces may still have its cluster under the old ones.
static bool keeps_values(const CompileRequest *request, const Lock *lock) {
    EACH (const FixedInput, value, request->fixed)
        if (map_get(&lock->values, value->name) &&
            !text_equal(map_get(&lock->values, value->name), value->text))
            return false;
    return true;
}

Compilation *compile_start(Arena *arena, const CompileRequest *request, const Source *source) {
    Compilation *compilation = NEW(arena, Compilation);
    compilation->request = *request;
    Arena *symbols = arena_beside(arena);
    Search search = {arena, compilation, eval_resolve(arena, symbols, request->files, source),
                     schema_assemble(arena)};
    const Attempt *fallback = gather_attempts(&search);
    if (search.attempts.entries.count > 1)
        share_out_clusters(&search);

    bool failed = false;
    EACH_ENTRY (entry, search.attempts)
        if (((const Attempt *)entry->value)->clusters.count > 0)
            failed |= add_evaluation(&search, entry->value)->failed;
    if (compilation->evaluations.count == 0)
        failed = add_evaluation(&search, fallback)->failed;
    arena_free(symbols);
    EACH (const Lock, lock, request->locks)
        if (!failed && !lock->ownerless && !map_get(&search.owners, lock->cluster) &&
            keeps_values(request, lock))
            list_add(arena, &compilation->unused_locks, lock);
    return compilation;
}
