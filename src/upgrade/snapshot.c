// Evaluates the sources as they would be after some steps.
#include "upgrade/planner.h"

#include <stdlib.h>

static Evaluated *evaluate(Snapshot *snapshot, const UpgradeSource *source) {
    Arena *arena = snapshot->arena;
    Evaluated *evaluated = COPY(arena, Evaluated, {.diagnostics.arena = arena});
    CompileRequest request = source->request;
    request.diagnostics = &evaluated->diagnostics;
    request.files = COPY(arena, Files, overlay_files(&snapshot->overlay, request.files));
    FileContent content = request.files->read(request.files, arena, source->path);
    const Source *text =
        content.bytes ? files_decode(arena, request.diagnostics, source->path, content.bytes, content.length)
                      : NULL;
    if (!text)
        return evaluated;
    evaluated->compilation = compile_start(arena, &request, text);
    EACH (const Unit, unit, evaluated->compilation->units)
        if (unit->block->label)
            map_put(arena, &evaluated->units, unit->block->label, unit);
    return evaluated;
}

static Snapshot *new_snapshot(const Planner *planner) {
    Arena *arena = arena_beside(planner->arena);
    return COPY(arena, Snapshot, {arena, .overlay.arena = arena});
}

static Snapshot *evaluate_all(const Planner *planner, Snapshot *snapshot) {
    EACH (const UpgradeSource, source, planner->sources)
        list_add(snapshot->arena, &snapshot->sources, evaluate(snapshot, source));
    return snapshot;
}

Snapshot *planner_snapshot(Planner *planner, Map *reads) {
    Snapshot *snapshot = new_snapshot(planner);
    snapshot->overlay.reads = reads;
    evaluate_all(planner, snapshot)->overlay.reads = NULL;
    return snapshot;
}

static FileContent read_present(const Planner *planner, Arena *arena, const Track *track, const char *path) {
    const Files *files = planner->present->sources.items[track->source]->compilation->request.files;
    return files->read(files, arena, path);
}

const char *planner_place(Planner *planner, Arena *arena, const Track *track, Span span) {
    const char *path = span.source ? span.source->path : "";
    const char *identity = map_get(&planner->identities, path);
    if (!identity) {
        identity = read_present(planner, arena, track, path).identity;
        identity = text_duplicate(planner->arena, identity ? identity : path);
        map_put(planner->arena, &planner->identities, text_duplicate(planner->arena, path), identity);
    }
    return text_format(arena, "%u %s", span.start, identity);
}

typedef struct {
    FileContent content;
    LIST(const UpgradeEdit) edits;
} EditedFile;

static int compare_backwards(const void *left_item, const void *right_item) {
    uint32_t left = (*(const UpgradeEdit *const *)left_item)->replaced.start;
    uint32_t right = (*(const UpgradeEdit *const *)right_item)->replaced.start;
    return (left < right) - (left > right);
}

// From the end, so that the earlier places hold. An edit that several blocks share is made once.
static FileContent edit_file(Arena *arena, EditedFile *file) {
    qsort((void *)file->edits.items, file->edits.count, sizeof(UpgradeEdit *), compare_backwards);
    uint32_t untouched = UINT32_MAX;
    EACH (const UpgradeEdit, edit, file->edits)
        if (edit->replaced.end <= untouched) {
            file->content = overlay_splice(arena, file->content, edit->replaced, edit->replacement);
            untouched = edit->replaced.start;
        }
    return file->content;
}

Snapshot *planner_snapshot_after(Planner *planner) {
    Arena *scratch = arena_beside(planner->arena);
    Map files = {0};
    EACH (const Track, track, planner->tracks) {
        if (!planner_moves(track))
            continue;
        EACH (const UpgradeEdit, edit, track->step->edits) {
            if (!edit->replaced.source)
                continue;
            FileContent content = read_present(planner, scratch, track, edit->file);
            EditedFile *file = map_get_or_new(scratch, &files, content.identity, EditedFile);
            file->content = content;
            list_add(scratch, &file->edits, edit);
        }
    }
    Snapshot *snapshot = new_snapshot(planner);
    EACH_ENTRY (earlier, planner->present->overlay.edited)
        overlay_put(&snapshot->overlay, *(const FileContent *)earlier->value);
    EACH_ENTRY (file, files)
        overlay_put(&snapshot->overlay, edit_file(scratch, file->value));
    arena_free(scratch);
    return evaluate_all(planner, snapshot);
}

const Unit *planner_unit(Arena *arena, const Snapshot *snapshot, const Track *track, const Lock *lock) {
    const Unit *unit = map_get(&snapshot->sources.items[track->source]->units, track->label);
    return unit ? COPY(arena, Unit, {unit->block, unit->evaluation, lock}) : NULL;
}

const CompiledCluster *planner_compile(const Snapshot *snapshot, const Track *track, const Lock *lock,
                                       Diagnostics *diagnostics) {
    const Compilation *compilation = snapshot->sources.items[track->source]->compilation;
    return compile_aside(compilation, diagnostics, planner_unit(diagnostics->arena, snapshot, track, lock),
                         compilation->request.targets);
}
