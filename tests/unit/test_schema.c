#include "model/convert.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void check_rows(Arena *arena, const BlockSchema *block) {
    EACH_FIELD (field, block) {
        assert_non_null(field->doc);
        assert_non_null(field->example);
        assert_true(field->offset + sizeof(Setting) <= block->size);
        assert_false(field->fallback && field->flags & FIELD_REQUIRED);
        Setting setting = {.field = field};
        convert_fallback(arena, &setting);
        if (field->fallback && !wholly_known(&setting))
            fail_msg("the default of %s.%s is not of its type", block->kind, field->name);
    }
    EACH_CHILD (child, block)
        check_rows(arena, child->schema);
}

static void every_row_is_whole(void **state) {
    (void)state;
    Arena *arena = arena_new();
    check_rows(arena, &input_schema);
    check_rows(arena, &cluster_schema);
    arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_is_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
