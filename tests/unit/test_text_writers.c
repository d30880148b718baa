// JSON, base64 and YAML text.
#include "base/json.h"
#include "base/text.h"
#include "graph/term.h"
#include "tests/unit/emitted.h"

static const char *yaml_of(Term *term) {
    Buffer out = {.arena = term->arena};
    term_add_yaml(&out, term, NULL, NULL);
    return buffer_text(&out);
}

static const char *yaml_of_pair(Arena *arena, const char *key, const char *text) {
    Term *map = term_map(arena);
    term_put(map, key, term_string(arena, text));
    return yaml_of(map);
}

static void json_escapes_what_would_end_a_string_or_a_line(void **state) {
    Buffer out = {.arena = ((Graph *)*state)->arena};
    json_add_string(&out, "a\"\\\n\r\t\x01\x7f é\u2028");
    assert_string_equal(buffer_text(&out), "\"a\\\"\\\\\\n\\r\\t\\u0001\\u007f é\\u2028\"");
}

// RFC 4648, section 10.
static void base64_gives_the_standard_vectors(void **state) {
    static const char *const CASES[][2] = {{"", ""},        {"f", "Zg=="},          {"fo", "Zm8="},
                                           {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}, {"é", "w6k="}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(text_base64(((Graph *)*state)->arena, CASES[i][0]), CASES[i][1]);
}

static void yaml_quotes_text_that_some_reader_would_type(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    Strings words =
        text_split(arena, "no On y N TRUE null ~ 1.30 0777 0x1F 1e3 012345678901 2012-10-17 12:30 = <<", " ");
    EACH (const char, word, words)
        assert_string_equal(yaml_of_pair(arena, word, word),
                            text_format(arena, "\"%s\": \"%s\"\n", word, word));
    assert_string_equal(yaml_of_pair(arena, "karpenter.sh/a_b", ""), "karpenter.sh/a_b: \"\"\n");
}

static void yaml_keeps_other_scalars_bare(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    Term *list = term_list_of(arena, term_null(arena), term_bool(arena, false), term_int(arena, INT64_MIN),
                              term_number(arena, "0.05"), term_map(arena), term_list(arena));
    assert_string_equal(yaml_of(list), "- null\n- false\n- -9223372036854775808\n- 0.05\n- {}\n- []\n");
}

static void yaml_uses_block_text_only_where_it_is_plain(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    assert_string_equal(yaml_of_pair(arena, "a", "x\n  é\n"), "a: |\n  x\n    é\n");
    assert_string_equal(yaml_of_pair(arena, "a", "x\n\n"), "a: \"x\\n\\n\"\n");
    assert_string_equal(yaml_of_pair(arena, "a", " x\n"), "a: \" x\\n\"\n");
    assert_string_equal(yaml_of_pair(arena, "a", "x\u2028\n"), "a: \"x\\L\\n\"\n");
}

static void yaml_never_folds(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    const char *text = text_replace(arena, text_format(arena, "%0100d", 0), "0", "word ");
    assert_string_equal(yaml_of_pair(arena, "a", text), text_format(arena, "a: \"%s\"\n", text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(json_escapes_what_would_end_a_string_or_a_line),
        GRAPH_TEST(base64_gives_the_standard_vectors),
        GRAPH_TEST(yaml_quotes_text_that_some_reader_would_type),
        GRAPH_TEST(yaml_keeps_other_scalars_bare),
        GRAPH_TEST(yaml_uses_block_text_only_where_it_is_plain),
        GRAPH_TEST(yaml_never_folds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
