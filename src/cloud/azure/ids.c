// Azure's resource ids. The provider looks resources up by group and name, so kc takes ids apart.
#include "cloud/azure/azure.h"

bool azure_id_is_of(Arena *arena, const Setting *id, const char *kind) {
    Strings steps = azure_id_steps(arena, id);
    return steps.count > ID_NAME && !*steps.items[0] && text_equal_ignoring_case(steps.items[ID_KIND], kind);
}

Term *azure_id_part(const Azure *azure, const Setting *id, size_t first, size_t last) {
    Arena *arena = azure->arena;
    Term *whole = lower(azure->lowering, id);
    const Term *parts = whole->kind == TERM_CALL ? whole : term_list_of(arena, whole);
    Term *kept = term_list(arena);
    size_t step = 0;
    EACH (Term, part, parts->items) {
        if (part->kind != TERM_STRING) {
            term_append(kept, step >= first && step <= last ? part : NULL);
            continue;
        }
        Strings pieces = text_split(arena, part->text, "/");
        EACH (const char, piece, pieces) {
            step += piece_index > 0;
            if (step >= first && step <= last)
                term_append(kept,
                            term_format(arena, "%s%s", piece_index > 0 && step > first ? "/" : "", piece));
        }
    }
    return term_join(arena, kept);
}
