// Reporting for rules, and the memory of what has been refused.
#include "check/report.h"

#include "model/schema.h"

static Diagnostic *report(Check *check, Severity severity, Span span, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

static Diagnostic *report(Check *check, Severity severity, Span span, const char *format, va_list arguments) {
    Diagnostic *diagnostic =
        diagnose(check->diagnostics, severity, check->rule->name, span, format, arguments);
    diagnostic->dated = check->rule->dated;
    return diagnostic;
}

Diagnostic *refuse(Check *check, const Setting *setting, const char *format, ...) {
    doubt(check, setting);
    // A value in a template or a loop reaches several blocks, and is still one mistake.
    const char *key = text_format(check->arena, "%s %p %zu", check->rule->name,
                                  (const void *)setting->span.source, (size_t)setting->span.start);
    if (setting->written && map_get(&check->refused, key)) {
        Diagnostic *unseen = NEW(check->arena, Diagnostic);
        *unseen = (Diagnostic){.arena = check->arena, .span = setting->span};
        return unseen;
    }
    map_put(check->arena, &check->refused, key, setting);
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report(check, SEVERITY_ERROR, setting->span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

Diagnostic *refuse_at(Check *check, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report(check, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

Diagnostic *warn_at(Check *check, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report(check, SEVERITY_WARNING, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

Diagnostic *report_at(Check *check, Severity severity, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report(check, severity, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

void doubt(Check *check, const void *part) {
    map_put_by_address(check->arena, &check->doubted, part, part);
}

bool doubted(const Check *check, const void *part) {
    return map_get_by_address(&check->doubted, part) != NULL;
}

const Strings *rules_that_skipped(const SkippedChecks *skipped, const Setting *setting) {
    return map_get_by_address(&skipped->by_address, setting);
}

static void note_skipped(const Check *check, const Setting *setting) {
    Arena *lasting = check->diagnostics->arena;
    Strings *rules = map_get_by_address(&check->skipped->by_address, setting);
    if (!rules)
        map_put_by_address(lasting, &check->skipped->by_address, setting, rules = NEW(lasting, Strings));
    strings_add_once(lasting, rules, check->rule->name);
}

bool sound(const Check *check, const Setting *setting) {
    if (setting->state == SETTING_DEFERRED)
        note_skipped(check, setting);
    return known(setting) && !doubted(check, setting);
}

bool wholly_sound(const Check *check, const Setting *setting) {
    EACH (const Setting, item, setting->items)
        if (!sound(check, item))
            return false;
    return sound(check, setting);
}

bool mistaken(const Check *check, const Setting *setting) {
    EACH (const Setting, item, setting->items)
        if (broken(item) || doubted(check, item))
            return true;
    return broken(setting) || doubted(check, setting);
}

Span written_or(const Setting *setting, Span otherwise) {
    return setting->written ? setting->span : otherwise;
}

const char *block_title(Arena *arena, const Head *block) {
    const char *kind = block->schema->kind;
    return block->label ? text_format(arena, "%s \"%s\"", kind, block->label) : kind;
}

Severity error_unless_patched(const Check *check, const char *type) {
    EACH (const PatchBlock, patch, check->cluster->patches)
        if (text_starts_with(patch->head.label, type))
            return SEVERITY_WARNING;
    return SEVERITY_ERROR;
}

const Schedule *schedule_of(Check *check) {
    if (!check->schedule)
        check->schedule = plan_schedule(&check->chooser);
    return check->schedule;
}
