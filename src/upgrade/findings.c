#include "upgrade/findings.h"

const char *findings_text(const ClusterUpgrade *plan, const char *text) {
    return text ? text_replace(plan->arena, text, UNKNOWN_PATCH, ".x") : NULL;
}

void findings_add(const ClusterUpgrade *plan, Strings *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    strings_add_once(plan->arena, list, findings_text(plan, text_vformat(plan->arena, format, arguments)));
    va_end(arguments);
}

static bool is_among_first(const ClusterUpgrade *plan, size_t count, const Blocker *blocker) {
    for (size_t i = 0; i < count; i++)
        if (text_same(plan->blockers.items[i]->file, blocker->file) &&
            plan->blockers.items[i]->at.line == blocker->at.line)
            return true;
    return false;
}

bool findings_add_blockers(ClusterUpgrade *plan, const Diagnostics *diagnostics) {
    size_t earlier = plan->blockers.count;
    EACH (const Diagnostic, error, diagnostics->all) {
        if (error->severity != SEVERITY_ERROR)
            continue;
        const Source *source = error->span.source;
        Blocker blocker = {error->rule, findings_text(plan, error->message), findings_text(plan, error->help),
                           source ? text_duplicate(plan->arena, source->path) : plan->source};
        if (source && source->length > 0)
            blocker.at = source_position(source, error->span.start);
        if (!is_among_first(plan, earlier, &blocker))
            list_add(plan->arena, &plan->blockers, COPY(plan->arena, Blocker, blocker));
    }
    return diagnostic_error_count(diagnostics) > 0;
}

bool upgrade_is_by_hand(const UpgradeStep *step) {
    EACH (const UpgradeEdit, edit, step->edits)
        if (edit->by_hand)
            return true;
    return false;
}
