#include "provider/plans.h"

#include "base/table.h"

enum { ABSENT = 2, CHANGED };

PlanFacts plan_facts_of(Arena *arena, const char *type, const char *path) {
    Strings row = {0};
    if (!table_find(arena, table_named("provider-plans.tsv"), text_format(arena, "%s\t%s", type, path), &row))
        return (PlanFacts){0};
    const char *absent = row.items[ABSENT];
    return (PlanFacts){.kept = text_equal(absent, "kept"),
                       .fallback =
                           text_among(absent, "kept -") ? NULL : text_replace(arena, absent, "\"", ""),
                       .replaces = text_equal(row.items[CHANGED], "replaces")};
}
