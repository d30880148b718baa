// Tables from a folder, as --catalog reads them.
#include "catalog/load.h"
#include "catalog/tables.h"
#include "cloud/aws/cloud.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#define VERSIONS "minor\tstandard_end\textended_end\n"
#define ADDONS                                                                                               \
    "name\tchart\trepository\tversion\tnamespace\tservice_account\tpreset\tpolicy\tneeds_identity\t"         \
    "before_nodes\treplicas\tone_per_node\ton_every_node\tplacement\ttolerates\n"

typedef struct {
    Arena *arena;
    Diagnostics diagnostics;
    char *folder;
    Strings made;
} Fixture;

static const char *made_path(Fixture *fixture, const char *name) {
    const char *path = text_format(fixture->arena, "%s/%s", fixture->folder, name);
    strings_add_once(fixture->arena, &fixture->made, path);
    return path;
}

static int set_up(void **state) {
    Arena *arena = arena_new();
    Fixture *fixture = *state = NEW(arena, Fixture);
    *fixture = (Fixture){.arena = arena, .folder = text_format(arena, "/tmp/kc-catalog-XXXXXX")};
    return mkdtemp(fixture->folder) ? mkdir(made_path(fixture, "aws"), 0700) : -1;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    for (size_t i = fixture->made.count; i > 0; i--)
        (void)remove(fixture->made.items[i - 1]);
    int status = remove(fixture->folder);
    arena_free(fixture->arena);
    return status;
}

static const Catalog *load_with(Fixture *fixture, const char *name, const char *text) {
    FILE *file = fopen(made_path(fixture, name), "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    fixture->diagnostics = (Diagnostics){.arena = fixture->arena};
    return catalog_load(fixture->arena, &fixture->diagnostics, fixture->folder);
}

// "LINE:COLUMN" of each diagnostic.
static const char *places(const Fixture *fixture) {
    Strings all = {0};
    EACH (const Diagnostic, diagnostic, fixture->diagnostics.all) {
        assert_non_null(diagnostic->help);
        Position at = source_position(diagnostic->span.source, diagnostic->span.start);
        list_add(fixture->arena, &all, text_format(fixture->arena, "%u:%u", at.line, at.column));
    }
    return text_join(fixture->arena, &all, " ");
}

// This also shows that every built-in cell is well formed, and that the columns are in the order of the code.
static void the_tables_in_data_load_unchanged(void **state) {
    Fixture *fixture = *state;
    fixture->diagnostics.arena = fixture->arena;
    assert_true(catalog_is_in(fixture->arena, "data"));
    const Catalog *loaded = catalog_load(fixture->arena, &fixture->diagnostics, "data");
    assert_string_equal(places(fixture), "");
    assert_int_equal(loaded->loaded.entries.count,
                     19); // four of each cloud, five more of AWS, and two of Kubernetes
    EACH_ENTRY (entry, loaded->loaded)
        assert_string_equal(((const Table *)entry->value)->text, table_named(entry->key).text);
}

static void rows_add_and_replace_in_any_order_and_layout(void **state) {
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    assert_false(catalog_is_in(arena, fixture->folder));
    const Catalog *catalog =
        load_with(fixture, "aws/versions.tsv",
                  "\xef\xbb\xbf# newer\r\nextended_end\tnote\tminor\tstandard_end\r\n\r\n"
                  "-\t\t1.100\t2050-01-01\r\n2041-01-01\tx\t1.30\t2040-01-01");
    assert_non_null(catalog);
    assert_string_equal(catalog_support(arena, catalog, &aws_cloud, (Version){1, 30, -1})->extended_end,
                        "2041-01-01");
    assert_non_null(catalog_support(arena, catalog, &aws_cloud, (Version){1, 31, -1}));
    Supports all = catalog_all_support(arena, catalog, &aws_cloud);
    assert_int_equal(all.items[all.count - 1]->minor.minor, 100);
    assert_true(catalog_machine(arena, catalog, &aws_cloud, "m7g.large")->listed);
}

static void newer_regions_keep_their_default_zones(void **state) {
    Fixture *fixture = *state;
    const Catalog *catalog = load_with(fixture, "aws/regions.tsv", "name\tzones\nus-west-1\td,c,b,a\n");
    const Region *region = catalog_region(fixture->arena, catalog, &aws_cloud, "us-west-1");
    assert_string_equal(text_join(fixture->arena, &region->zones, " "), "us-west-1a us-west-1b");
    assert_true(strings_contain(&region->other_zones, "us-west-1d"));
}

static void each_mistake_is_reported_at_its_place(void **state) {
    static const struct {
        const char *file, *text, *places;
    } cases[] = {
        {"aws/versions.tsv", "", "1:1"},
        {"aws/versions.tsv", "# no header\n1.40\t2030-01-01\t-\n1.41\t2030-01-01\t-\n", "2:1"},
        {"aws/versions.tsv", "minor\t" VERSIONS, "1:1"},
        {"aws/versions.tsv", VERSIONS "1.40 2030-01-01 -\n1.41\t2030-13-01\tsoon\n", "2:1 3:6 3:17"},
        {"aws/versions.tsv", VERSIONS "1.40\t2030-01-01\t-\n1.40\t2031-01-01\t-\n", "3:1"},
        {"aws/addons.tsv", ADDONS "coredns\tdns\toci://a\t1.0.0\tx\t-\t-\t-\tno\tno\t2\tno\tno\t.\t-\n",
         "2:1"},
        {"aws/addons.tsv", ADDONS "new\t-\t-\t-\tx\tx\tnonesuch\t-\tyes\tno\t2\tno\tno\t.\t-\n", "2:1"},
        {"aws/addons.tsv", ADDONS "new\t-\t-\t-\tx\t-\t-\tPolicy\tyes\tno\t2\tno\tno\t.\t-\n", "2:1"},
        {"aws/addons.tsv", ADDONS "nvidia\tplugin\t-\t-\tx\t-\t-\t-\tno\tno\t0\tno\tno\t-\t-\n", "2:1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Fixture *fixture = *state;
        assert_null(load_with(fixture, cases[i].file, cases[i].text));
        assert_string_equal(places(fixture), cases[i].places);
        assert_int_equal(remove(made_path(fixture, cases[i].file)), 0);
    }
}

static void a_table_that_cannot_be_read_does_not_fall_back(void **state) {
    Fixture *fixture = *state;
    assert_int_equal(mkdir(made_path(fixture, "aws/machines.tsv"), 0700), 0);
    assert_null(load_with(fixture, "aws/versions.tsv", VERSIONS));
    assert_non_null(strstr(fixture->diagnostics.all.items[0]->message, "it is a folder"));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_tables_in_data_load_unchanged),
        TEST(rows_add_and_replace_in_any_order_and_layout),
        TEST(newer_regions_keep_their_default_zones),
        TEST(each_mistake_is_reported_at_its_place),
        TEST(a_table_that_cannot_be_read_does_not_fall_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
