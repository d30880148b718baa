// Says what becomes of every resource: all that the first apply does, but for moves in the state.
#include "import/state/work.h"

static Diagnostic *warn(const Import *import, const char *rule, const char *message) {
    return diagnostic_warning(import->request->diagnostics, rule, import->state->span, "%s", message);
}

// The message has the names in place of NAMES. A long one would be abridged, so many names get several
// warnings.
static void warn_of_each(const Import *import, const char *rule, const Strings *names, const char *message,
                         const char *help) {
    enum { MOST_BYTES = 600 };
    Arena *arena = import->request->arena;
    Strings some = {0};
    size_t bytes = 0;
    EACH (const char, name, *names) {
        list_add(arena, &some, name);
        bytes += strlen(name) + strlen(", ");
        if (name_index + 1 < names->count && bytes + strlen(names->items[name_index + 1]) <= MOST_BYTES)
            continue;
        diagnostic_help(
            warn(import, rule, text_replace(arena, message, "NAMES", text_join_with_and(arena, &some))), "%s",
            help);
        some.count = bytes = 0;
    }
}

static void report_waivers(Takeover *takeover) {
    EACH_ENTRY (entry, takeover->work->waivers) {
        const Diagnostic *error = entry->value;
        diagnostic_help(
            warn(takeover->work->import, "import-waived",
                 text_format(takeover->arena, "the program waives %s: %s", error->rule, error->message)),
            "%s", error->help ? error->help : "see `kc explain`");
    }
}

static void report_unfinished(const Takeover *takeover, const char *message, const char *help) {
    draft_comment(takeover->block, text_format(takeover->arena, "To mend: %s.", message));
    diagnostic_help(warn(takeover->work->import, "import-unfinished", message), "%s", help);
}

// `updates` gains, by reason, each argument that is updated. Whether there is any.
static bool account_for_gaps(Takeover *takeover, const Outcome *outcome, Map *updates) {
    Arena *arena = takeover->arena;
    Strings unexcused = {0};
    bool any = false;
    EACH (const Gap, gap, outcome->gaps) {
        if (gap->kind == GAP_KEPT || gap->kind == GAP_UNSURE ||
            (gap->kind == GAP_UNRECORDED && state_is_blank(gap->new) && work_excuse(takeover, outcome, gap)))
            continue;
        const char *why = work_excuse(takeover, outcome, gap);
        any = true;
        if (why)
            strings_add_once(arena, map_get_or_new(arena, updates, why, Strings),
                             text_format(arena, "%s (%s)", outcome->address, gap->whole));
        else
            strings_add_once(arena, &unexcused, text_duplicate(arena, gap->whole));
    }
    if (unexcused.count > 0)
        report_unfinished(takeover,
                          text_format(arena,
                                      "the first apply changes %s of %s, and kc could not prevent that",
                                      text_join_with_and(arena, &unexcused), outcome->resource->address),
                          "`kc diff --state` tells what that does; mend the program before you apply it");
    return any;
}

static void account_for_outcome(Takeover *takeover, const Outcome *outcome, Map *updates,
                                ImportTally *tally) {
    Arena *arena = takeover->arena;
    const Draft *adopt = map_get(&takeover->work->adoptions, outcome->address);
    if (!outcome->resource) {
        const char *why = work_excuse(takeover, outcome, &(Gap){GAP_CHANGED, SURPLUS});
        if (why)
            diagnostic_help(warn(takeover->work->import, "import-updates",
                                 text_format(arena, "the first apply creates %s: %s", outcome->address, why)),
                            "nothing needs doing; a `patch` with `remove = true` prevents it");
        else if (outcome->node->kind != NODE_OBJECT)
            report_unfinished(takeover,
                              text_format(arena, "the first apply creates %s, which the state does not have",
                                          outcome->address),
                              "if it exists outside the state, add an `adopt` block with its id");
        return;
    }
    map_put(arena, &takeover->work->import->owners, outcome->resource->address, takeover);
    tally->updated += account_for_gaps(takeover, outcome, updates);
    if (adopt && adopt->stuck)
        report_unfinished(takeover,
                          text_format(arena,
                                      "%s cannot be moved to %s, so the first apply would create another",
                                      outcome->resource->address, outcome->address),
                          "move it aside with `terraform state mv`, to a plain address that kc does not "
                          "generate, and import again");
    if (outcome->resource->tainted)
        report_unfinished(
            takeover,
            text_format(arena, "%s is tainted, so the next apply replaces it", outcome->resource->address),
            "if it is sound, run `terraform untaint` on it");
}

void work_account_for_cluster(Takeover *takeover, ImportTally *tally) {
    Arena *arena = takeover->arena;
    Import *import = takeover->work->import;
    Map updates = {0};
    report_waivers(takeover);
    EACH (const Outcome, outcome, takeover->work->trial->outcomes)
        account_for_outcome(takeover, outcome, &updates, tally);
    Strings objects = {0};
    EACH_ENTRY (entry, takeover->work->contents) {
        const Draft *block = entry->value;
        if (block->withdrawn)
            continue;
        map_put(arena, &import->owners, entry->key, takeover);
        if (!state_release_objects(state_at_address(takeover->state, entry->key)) &&
            !text_equal(block->name, "secret") && !takeover->is_own)
            list_add(arena, &objects, entry->key);
    }
    EACH_ENTRY (entry, updates)
        warn_of_each(import, "import-updates", entry->value,
                     text_format(arena, "the first apply updates NAMES in place: %s", entry->key),
                     "nothing needs doing; a `patch` with the present value prevents an update");
    warn_of_each(import, "import-updates", &objects,
                 "the objects of NAMES stay, and pass to Helm releases of kc's, which add their labels",
                 "nothing needs doing; the plan creates those releases, and forgets these resources");
}

// A module of which nothing is taken over is named as a whole. `touched` has those that are.
static const char *address_to_forget(Arena *arena, const Stored *resource, const Map *touched) {
    const char *address = state_address_without_keys(arena, resource->address);
    Strings steps = text_split(arena, address, ".");
    const char *module = "";
    for (size_t i = 0; i + 3 < steps.count; i += 2) {
        module = text_format(arena, "%s%smodule.%s", module, i ? "." : "", steps.items[i + 1]);
        if (!map_get(touched, module))
            return module;
    }
    return address;
}

static Map modules_of(const Import *import, const Takeover *takeover) {
    Arena *arena = takeover->arena;
    Map touched = {0};
    EACH_ENTRY (entry, import->owners) {
        char *module = text_duplicate(arena, state_address_without_keys(arena, entry->key));
        for (char *dot = strrchr(module, '.'); dot && entry->value == takeover; dot = strrchr(module, '.')) {
            *dot = '\0';
            map_put_new(arena, &touched, text_duplicate(arena, module), takeover);
        }
    }
    return touched;
}

// Whether it lies in one of the root's modules of which something is taken over.
static bool is_in_touched_module(Arena *arena, const Stored *resource, const Map *touched) {
    const char *module = state_address_without_keys(arena, resource->module);
    size_t start = strlen("module.");
    return *module && map_get(touched, text_copy(arena, module, start + strcspn(module + start, ".")));
}

static bool is_kcs_helper(const Takeover *takeover, const Stored *resource) {
    return takeover->is_own && text_equal(resource->type, "terraform_data");
}

// A root forgets all that it does not take over. A caller goes on managing that, but for what lies in the
// modules that this one takes the place of.
static void forget_rest(Import *import, Takeover *takeover) {
    Arena *arena = takeover->arena;
    Map touched = modules_of(import, takeover), addresses = {0};
    EACH (const Stored, resource, import->state->resources) {
        const Takeover *owner = map_get(&import->owners, resource->address);
        bool in_replaced_module = is_in_touched_module(arena, resource, &touched);
        if (owner == takeover || resource->deposed ||
            (state_is_helper(resource) && !owner && !map_get(&import->left, resource->address) &&
             (!*resource->module || in_replaced_module)))
            continue;
        if (!import->request->as_module ||
            (in_replaced_module && !owner && !map_get(&import->left, resource->address)))
            map_put(arena, &addresses, address_to_forget(arena, resource, &touched), resource);
    }
    Strings forgotten = map_keys(arena, &addresses);
    if (forgotten.count == 0)
        return;
    takeover_words(takeover->block, "terraform.forget", &forgotten);
    draft_comment(draft_part(takeover->block, "terraform"),
                  "What `forget` names stays as it is, and leaves the state. Take out each entry that files "
                  "of your own go on managing.");
    EACH (const char, address, forgotten)
        if (!import->request->as_module && map_get(&takeover->work->trial->by_address, address))
            report_unfinished(
                takeover,
                text_format(arena, "%s is left to you, and kc generates that address for something else",
                            address),
                "move it aside with `terraform state mv`, and import again");
}

static void report_inputs(const Import *import) {
    Arena *arena = import->request->arena;
    Strings names = {0};
    EACH_ENTRY (entry, import->printed)
        if (!((const Draft *)entry->value)->withdrawn)
            list_add(arena, &names, entry->key);
    if (names.count > 0)
        diagnostic_help(
            warn(import, "import-secret",
                 text_format(arena, "the program takes %s from the state as %s: %s",
                             text_counted(arena, names.count, "secret"),
                             names.count == 1 ? "an input" : "inputs", text_join_with_and(arena, &names))),
            "give Terraform the present value of each, as in TF_VAR_%s; its description says "
            "where the state has it",
            names.items[0]);
}

// Another state may read them, and a program has outputs of its own only.
static void report_outputs(const Import *import, Takeover *const *takeovers) {
    Strings lost = {0};
    EACH (const char, name, import->state->outputs) {
        bool stays = import->request->as_module;
        EACH (const Node, node, takeovers[0]->work->trial->forecast.graph->nodes)
            stays |= node->kind == NODE_OUTPUT && text_equal(node->name, name);
        if (!stays)
            list_add(import->request->arena, &lost, name);
    }
    warn_of_each(import, "import-left-behind", &lost,
                 "the first apply takes NAMES out of the state's outputs",
                 "if anything reads one, as `terraform_remote_state` does, add an `output` block for it");
}

// Each by its address, or if they are many, by its resource or by a module that is left as a whole.
static Strings named_briefly(const Import *import, const Strings *addresses, const Map *touched) {
    enum { FEW = 40 };
    Arena *arena = import->request->arena;
    Map wholes = {0};
    EACH (const char, address, *addresses)
        map_put(arena, &wholes, address_to_forget(arena, state_at_address(import->state, address), touched),
                address);
    return addresses->count <= FEW ? *addresses : map_keys(arena, &wholes);
}

void work_account_for_rest(Import *import, Takeover *const *takeovers, size_t count, ImportTally *tally) {
    Arena *arena = import->request->arena;
    Strings left = {0}, helpers = {0}, deposed = {0};
    Map touched = {0};
    for (size_t i = 0; i < count; i++) {
        forget_rest(import, takeovers[i]);
        Map own = modules_of(import, takeovers[i]);
        EACH_ENTRY (entry, own)
            map_put(arena, &touched, entry->key, entry->value);
    }
    EACH (const Stored, resource, import->state->resources) {
        bool goes =
            *resource->module ? is_in_touched_module(arena, resource, &touched) : !import->request->as_module;
        if (resource->deposed)
            list_add(arena, &deposed, resource->address);
        else if (map_get(&import->owners, resource->address) || is_kcs_helper(takeovers[0], resource))
            tally->taken++;
        else
            list_add(arena,
                     state_is_helper(resource) && goes && !map_get(&import->left, resource->address)
                         ? &helpers
                         : &left,
                     resource->address);
    }
    tally->left = left.count;
    tally->helpers = helpers.count;
    report_inputs(import);
    report_outputs(import, takeovers);
    warn_of_each(import, "import-unfinished", &deposed,
                 "the next apply deletes what is left of an earlier NAMES",
                 "a replacement has not finished: apply the old configuration, and import again");
    warn_of_each(import, "import-left-behind", &helpers,
                 "the first apply deletes NAMES, which changes nothing in the cloud",
                 "nothing needs doing; to keep one, keep its block in a file of your own");
    left = named_briefly(import, &left, &touched);
    warn_of_each(import, "import-left-behind", &left, "the program leaves NAMES to you",
                 import->request->as_module
                     ? "your root goes on managing these, but for those that the program's `forget` names"
                     : "its `forget` leaves these running, outside the state; to go on managing one, keep it "
                       "in a file of "
                       "your own and take it out of `forget`, or import again with --module");
}
