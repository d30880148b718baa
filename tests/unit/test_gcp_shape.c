// A plain field whose change replaces a GKE pool joins the pool's shape by its row alone.
#include "cloud/gcp/gke.h"
#include "cloud/gcp/shape.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const FieldSchema rows[] = {
    {"sandbox", .fallback = "none", .to = {GKE_POOL, "node_config.sandbox_config.type"}},
    {"in_a_block", .to = {GKE_POOL ".node_config.secondary_boot_disks", "mode"}},
    {"listed", .to = {GKE_POOL, "node_config.min_cpu_platform"}},
    {"rolls", .to = {GKE_POOL, "network_config.enable_private_nodes"}},
    {"in_place", .to = {GKE_POOL, "management.auto_repair"}},
    {"elsewhere", .to = {GKE_CLUSTER, "node_config.sandbox_config.type"}},
};

// The paths that join for a pool in which each of those fields has this value.
static const char *paths_with(Arena *arena, const char *value, bool written) {
    BlockSchema schema = {.size = sizeof(Head)};
    Setting settings[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        FieldSchema *row = NEW(arena, FieldSchema);
        *row = rows[i];
        row->offset = schema.size + i * sizeof(Setting);
        settings[i] = (Setting){SETTING_KNOWN, written, .field = row, .text = value};
        map_put(arena, &schema.first_rows, row->name, row);
        list_add(arena, &schema.bindings, row);
    }
    const Head cluster = {.schema = &(BlockSchema){0}};
    return shape_bound_paths(&(ImpactTables){arena}, &cluster, &(Head){.schema = &schema, .plain = settings});
}

static const char *read_sandbox(void *type, const char *path) {
    return text_equal(path, "node_config.sandbox_config.type") ? type : NULL;
}

static void only_rows_that_replace_the_pool_join(void **state) {
    assert_string_equal(paths_with(*state, "gvisor", true),
                        "node_config.sandbox_config.type node_config.secondary_boot_disks.mode");
}

static void a_new_row_leaves_an_earlier_program_alone(void **state) {
    assert_string_equal(paths_with(*state, "gvisor", false), "");
    assert_string_equal(paths_with(*state, "none", true), "node_config.secondary_boot_disks.mode");
}

static void the_shape_changes_only_where_the_field_is_set(void **state) {
    const char *bound = paths_with(*state, "gvisor", true);
    const char *before = shape_text(*state, GKE_POOL, read_sandbox, NULL, NULL, "");
    assert_string_equal(shape_text(*state, GKE_POOL, read_sandbox, NULL, NULL, bound), before);
    assert_string_not_equal(shape_text(*state, GKE_POOL, read_sandbox, "GVISOR", NULL, bound), before);
}

int main(void) {
    Arena *arena = arena_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(only_rows_that_replace_the_pool_join, arena),
        cmocka_unit_test_prestate(a_new_row_leaves_an_earlier_program_alone, arena),
        cmocka_unit_test_prestate(the_shape_changes_only_where_the_field_is_set, arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failures;
}
