// Runs a program: resolves its names, finds its inputs, then evaluates it.
#include "eval/evaluator.h"

static Block *run(Evaluator *ev, const Resolution *resolution) {
    size_t own = resolution->trees.count - 1;
    for (size_t i = 0; i < own; i++)
        evaluate_lets(ev, resolution->trees.items[i]->body);
    return evaluate_root(ev, resolution->trees.items[own]->body);
}

// Any let may use an input, and any let, loop or template may declare one. So a first run, whose values and
// diagnostics are thrown away, evaluates the `input` blocks alone.
static void find_inputs(Evaluator *ev, const Resolution *resolution) {
    Arena *scratch = arena_beside(ev->arena);
    Diagnostics unreported = {.arena = scratch};
    Evaluator first = new_evaluator(scratch, &unreported, ev->files);
    first.finding_inputs = true;
    declare_inputs(ev, run(&first, resolution));
    arena_free(scratch);
}

// Whether an item that failed to parse, or text that was lost, may have declared an input.
static bool may_hide_inputs(const Resolution *resolution) {
    const Tree *tree = resolution->trees.items[resolution->trees.count - 1];
    EACH (const Item, item, tree->body->items)
        if (item->kind == ITEM_ERROR)
            return true;
    return tree->lost_text;
}

// NULL if it `skims` and anything fails.
static const Program *run_program(const EvalRequest *request, const Source *source, bool skims) {
    Evaluator ev = new_evaluator(request->arena, request->diagnostics, request->files);
    ev.skims = skims;
    ev.scratch = arena_beside(ev.arena);
    ev.packs = request->thrift != THRIFT_NONE;
    Program *program = ev.program;
    list_add(ev.arena, &program->sources, source);
    Resolution resolution = resolve(&ev, source);
    if (resolution.declares_inputs && !ev.halted)
        find_inputs(&ev, &resolution);
    fix_inputs(&ev, request->fixed, !may_hide_inputs(&resolution));

    const Block *root = program->root = run(&ev, &resolution);
    finish_inputs(&ev, root, !root->incomplete || ev.failures == 0);
    EACH (const Tree, tree, resolution.trees)
        collect_waivers(ev.arena, tree, program);
    arena_free(ev.scratch);
    return skims && ev.failures > 0 ? NULL : program;
}

// How one mistake is told can depend on the rest of the file, so only a sound file is read cluster by
// cluster.
const Program *evaluate(const EvalRequest *request, const Source *source) {
    if (request->thrift != THRIFT_SKIM)
        return run_program(request, source, false);
    Diagnostics warnings = {.arena = arena_beside(request->arena)};
    EvalRequest trial = *request;
    trial.arena = warnings.arena;
    trial.diagnostics = &warnings;
    const Program *program = run_program(&trial, source, true);
    if (!program) {
        arena_free(trial.arena);
        return run_program(request, source, false);
    }
    arena_absorb(request->arena, trial.arena);
    EACH (Diagnostic, warning, warnings.all) {
        warning->arena = request->arena;
        list_add(request->diagnostics->arena, &request->diagnostics->all, warning);
    }
    return program;
}
