// A fleet is skimmed and packed: that must save room, and change nothing else.
#include "fleet.h"
#include "syntax/tree.h"

enum { FLEET = 1000 };

static void expect_no_change(const char *items) {
    Arena *arena = arena_new();
    const char *text = text_format(arena, "cluster first {}\n%s\n", items);
    for (Thrift thrift = THRIFT_PACK; thrift <= THRIFT_SKIM; thrift++)
        assert_string_equal(outcome(arena, text, thrift), outcome(arena, text, THRIFT_NONE));
    arena_free(arena);
}

static void keeps_every_kind_of_value(void **state) {
    (void)state;
    expect_no_change(
        "import \"lib.kc\"\n"
        "input name {}\ninput key { secret = true }\ninput ids { type = \"list\" }\n"
        "input fixed { type = \"list\" }\n"
        "cluster a {\n use t\n let both = [far, [true, false]]\n"
        " plain = [null, -9223372036854775807, -3..4, 1.30, \"\\u00e9\", \"\", both, both]\n"
        " late = { \"k${1}\" = \"a${input.name}\", key = input.key, ids = input.ids + [\"x\"] }\n"
        " others = [input.ids, input.fixed, cluster.name, subnet.a.id]\n"
        " read = [yaml(\"a.yaml\"), file(\"a.txt\")]\n"
        " for n in 1..2 { pool \"p${n}\" { limits { n = n } } }\n}\n"
        "cluster \"b${len(far)}\" { read = [yaml(\"a.y${\"aml\"}\").a, file(\"a.txt\")] }");
}

static void merges_with_the_clusters_of_a_template(void **state) {
    (void)state;
    expect_no_change("template both { for name in [\"a\", \"b\"] {\n"
                     "cluster \"${name}\" { tags = { a = 1 }, api {}, pool p_1 { disk { a = 1 } } } } }\n"
                     "cluster A { tags = { b = 2 }, api = null, pool P-1 { disk { b = 2 } } }\nuse both");
}

static void keeps_waivers_and_warnings(void **state) {
    (void)state;
    expect_no_change(
        "# kc:ignore above\ncluster a /* kc:ignore head */ { # kc:ignore brace\n"
        " # kc:ignore field\n a = { size = 1 }.sizes ?? 2\n # kc:ignore last\n} # kc:ignore after");
}

static void is_not_misled_by_what_looks_like_a_cluster(void **state) {
    (void)state;
    expect_no_change("let cluster = true\nif true &&\ncluster { a = 1 }");
    expect_no_change(
        "let text = \"\"\"\ncluster a {}\n\"\"\"\n/*\ncluster b {}\n*/ cluster c { text = text }");
    expect_no_change("cluster = { a = 1 }");
    expect_no_change("cluster = 1, cluster a { b = 2 }");
    expect_no_change("cluster a {}, cluster b { c = 1 }\nclusters d { e = 1 }");
    expect_no_change("cluster a { import \"lib.kc\"\n far = far }");
}

static void reports_the_same_mistakes(void **state) {
    (void)state;
    expect_no_change("cluster a { b = unknown }\ncluster b { c = input.unknown, d = 1 / 0 }");
    expect_no_change("cluster a { b = [1 }\ncluster b { c = = }");
    expect_no_change("cluster a { b = \"open }\ncluster b { c = 1 }");
    expect_no_change(
        "cluster a {}\ncluster A { b = 1 }\ncluster \"-\" { pool \"-\" {} }\ncluster {}\ncluster {}");
    expect_no_change("cluster a { for n in 1..99999999 {} }\ncluster b {}");
}

static const Source *fleet(Arena *arena) {
    Buffer text = {.arena = arena};
    for (int cluster = 0; cluster < FLEET; cluster++) {
        buffer_format(&text, "cluster c%d {\n", cluster);
        for (int pool = 0; pool < 10; pool++)
            buffer_format(
                &text, "  pool p%d { machine = \"m7g.large\", size = 2..6, labels = { team = \"t%d\" } }\n",
                pool, cluster);
        buffer_add(&text, "}\n");
    }
    return source_new(arena, "main.kc", buffer_text(&text), text.length);
}

static void takes_little_more_room_than_its_source(void **state) {
    (void)state;
    Arena *arena = arena_new();
    const Source *source = fleet(arena);
    Diagnostics diagnostics = {.arena = arena};
    size_t before = arena_used(arena);
    assert_int_equal(program_of(&diagnostics, source, THRIFT_SKIM)->root->blocks.count, FLEET);
    assert_in_range(arena_used(arena) - before, 0, 3 * source->length);

    before = arena_used(arena);
    parse_part(&(ParseRequest){arena, arena, &diagnostics, {source, 0, source->length}, .skims = true});
    assert_in_range(arena_used(arena) - before, 0, source->length / 4);
    assert_int_equal(diagnostics.all.count, 0);
    arena_free(arena);
}

static size_t room_for(const Source *source, Thrift thrift) {
    Diagnostics diagnostics = {.arena = arena_new()};
    program_of(&diagnostics, source, thrift);
    size_t room = arena_used(diagnostics.arena);
    arena_free(diagnostics.arena);
    return room;
}

static void keeps_no_values_of_a_skimming_that_fails(void **state) {
    (void)state;
    Arena *arena = arena_new();
    const char *text = "let many = [for n in 1..10000: n]\ncluster a { b = 1 / 0 }";
    const Source *source = source_new(arena, "main.kc", text, strlen(text));
    assert_in_range(room_for(source, THRIFT_SKIM), 0, room_for(source, THRIFT_NONE) * 11 / 10);
    arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_every_kind_of_value),
        cmocka_unit_test(merges_with_the_clusters_of_a_template),
        cmocka_unit_test(keeps_waivers_and_warnings),
        cmocka_unit_test(is_not_misled_by_what_looks_like_a_cluster),
        cmocka_unit_test(reports_the_same_mistakes),
        cmocka_unit_test(takes_little_more_room_than_its_source),
        cmocka_unit_test(keeps_no_values_of_a_skimming_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
