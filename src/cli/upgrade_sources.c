#include "cli/upgrade_sources.h"

#include "cli/sources.h"

typedef struct {
    Run *run;
    UpgradeSources sources;
    Map by_identity;
} Gathering;

static UpgradeSource *new_source(Run *run, const char *path, bool asked) {
    Arena *arena = run->arena;
    UpgradeSource *source =
        COPY(arena, UpgradeSource, {path, sources_identity(arena, path), run_request_for(run, path), asked});
    if (!asked) {
        source->request.fixed = (FixedInputs){0};
        source->request.unset = (Strings){0};
    }
    return source;
}

static void add_source(Gathering *gathering, const char *path, bool asked) {
    UpgradeSource *source = new_source(gathering->run, path, asked);
    if (map_put_new(gathering->run->arena, &gathering->by_identity, source->identity, source))
        list_add(gathering->run->arena, &gathering->sources, source);
}

// One source may be compiled several times, with other --set values or to other folders.
static void add_compiles(Gathering *gathering, const char *output_folder) {
    Run *run = gathering->run;
    Arena *arena = run->arena;
    const OutputFolder *folder = folder_read(arena, output_folder, true);
    EACH_ENTRY (entry, folder->by_source) {
        const Locks *locks = entry->value;
        const Lock *first = locks->items[0];
        const char *path =
            path_from_here(arena, path_below(arena, path_parent(arena, first->path), first->source));
        UpgradeSource *source = new_source(run, path, false);
        source->request.locks = *locks;
        source->output_folder = output_folder;
        source->is_usual_folder = text_equal(sources_folder_identity(arena, output_folder),
                                             sources_folder_identity(arena, run_output_folder(run, path)));
        bool has_flags = run->request.fixed.count + run->request.unset.count > 0;
        if (!source->is_usual_folder || has_flags)
            list_add(arena, &gathering->sources, source);
    }
}

UpgradeSources upgrade_sources_of(Run *run) {
    Arena *arena = run->arena;
    Gathering gathering = {run};
    Strings roots = {0}, output_folders = {0};
    EACH (const char, path, run->sources) {
        add_source(&gathering, path, true);
        const char *root = cli_value(run->invocation, "root");
        strings_add_once(arena, &roots,
                         path_between(arena, ".", root ? root : files_project_root(arena, path)));
    }
    Strings others = sources_below(run->invocation, &roots, &output_folders);
    EACH (const char, path, others)
        add_source(&gathering, path, false);
    if (cli_has(run->invocation, "output"))
        strings_add_once(arena, &output_folders, cli_value(run->invocation, "output"));
    EACH (const char, folder, output_folders)
        add_compiles(&gathering, folder);
    return gathering.sources;
}
