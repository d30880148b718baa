// Terms as HCL: escaping, heredocs, and the layout of `terraform fmt`.
#include "backends/terraform/hcl.h"
#include "tests/unit/emitted.h"

static const char *attribute(const Term *value) {
    Hcl hcl = {.out = {.arena = value->arena}};
    hcl_attribute(&hcl, "a", value);
    Buffer text = hcl_finish(&hcl, hcl.out.arena);
    return buffer_text(&text);
}

// Each "{}" of a case's first text is `var.x`.
static void check_texts(Graph *graph, const char *const cases[][2], size_t count) {
    Term *x = node_ref(graph_input(graph, "x"), NULL);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(attribute(term_concat(graph->arena, cases[i][0], x, x)),
                            text_format(graph->arena, "a = %s\n", cases[i][1]));
}

static void text_stays_text(void **state) {
    static const char *const CASES[][2] = {
        {"${a} %{b}", "\"$${a} %%{b}\""},
        {"$$ 100% $a", "\"$$ 100% $a\""},
        {"$${a}", "\"${\"$\"}$${a}\""},
        {"%%{a}", "\"${\"%\"}%%{a}\""},
        {"${}", "\"${\"$\"}${var.x}\""},
        {"\"\\\t\r\x01é\u202e\u202c", "\"\\\"\\\\\\t\\r\\u0001é\\u202e\\u202c\""},
        {"{}", "var.x"},
    };
    check_texts(*state, CASES, COUNT_OF(CASES));
}

static void heredocs_are_used_only_where_exact(void **state) {
    static const char *const CASES[][2] = {
        {"a\\\n\n  ${b}\n{}\n", "<<-EOT\n  a\\\n\n    $${b}\n  ${var.x}\nEOT"},
        {"a\nb", "chomp(<<-EOT\n  a\n  b\nEOT\n)"},
        {"a\nEOT\n", "<<-END_OF_TEXT\n  a\n  EOT\nEND_OF_TEXT"},
        {"a\n", "\"a\\n\""},
        {" a\n b\n", "\" a\\n b\\n\""},
        {"a \nb\n", "\"a \\nb\\n\""},
        {"a\r\nb\r\n", "\"a\\r\\nb\\r\\n\""},
        {"a\n{}", "\"a\\n${var.x}\""},
    };
    check_texts(*state, CASES, COUNT_OF(CASES));
}

static void nothing_follows_a_heredoc_on_its_line(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    Term *text = term_string(arena, "a\nb\n");
    assert_string_equal(attribute(term_call(CALL_BASE64, text)),
                        "a = base64encode(<<-EOT\n  a\n  b\nEOT\n)\n");
    assert_string_equal(attribute(term_list_of(arena, text)),
                        "a = [\n  (<<-EOT\n    a\n    b\n  EOT\n  ),\n]\n");
}

static void a_document_inside_text_keeps_its_lines(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    Term *document = term_map(arena);
    set_int(document, "b", 1);
    Term *text = term_concat(arena, "head\n{}\n", term_call(CALL_JSON, document));
    assert_string_equal(attribute(term_call(CALL_BASE64, text)), "a = base64encode(join(\"\", [\n"
                                                                 "  \"head\\n\",\n"
                                                                 "  jsonencode({\n    b = 1\n  }),\n"
                                                                 "  \"\\n\",\n"
                                                                 "]))\n");
}

static void keys_are_quoted_and_aligned_as_fmt_does(void **state) {
    Graph *graph = *state;
    Term *map = term_map(graph->arena);
    Strings keys = text_split(graph->arena, "a for 日本 e\u0301 x/y", " ");
    EACH (const char, key, keys)
        term_put(map, key, term_int(graph->arena, 1));
    set_bool(map, "opens_a_bracket.b", true);
    term_put_computed(map, node_ref(graph_input(graph, "x"), NULL), term_null(graph->arena));
    set_text(map, "z", "a\nb\n");
    assert_string_equal(attribute(map), "a = {\n"
                                        "  a         = 1\n"
                                        "  \"for\"     = 1\n"
                                        "  \"日本\"      = 1\n"
                                        "  \"e\\u0301\" = 1\n"
                                        "  \"x/y\"     = 1\n"
                                        "  opens_a_bracket = {\n"
                                        "    b = true\n"
                                        "  }\n"
                                        "  (var.x) = null\n"
                                        "  z       = <<-EOT\n"
                                        "    a\n"
                                        "    b\n"
                                        "  EOT\n"
                                        "}\n");
}

static void long_lists_take_a_line_for_each_item(void **state) {
    Arena *arena = ((Graph *)*state)->arena;
    Term *word = term_format(arena, "%060d", 0);
    assert_string_equal(attribute(term_words(arena, "b c")), "a = [\"b\", \"c\"]\n");
    assert_string_equal(attribute(term_list_of(arena, word, word)),
                        text_format(arena, "a = [\n  \"%s\",\n  \"%s\",\n]\n", word->text, word->text));
}

static void a_number_alone_in_text_becomes_text(void **state) {
    Graph *graph = *state;
    Node *number = graph_input(graph, "n");
    set_text(number, "type", "number");
    assert_string_equal(attribute(term_concat(graph->arena, "{}", node_ref(number, NULL))),
                        "a = tostring(var.n)\n");
}

static void replace_takes_no_text_for_a_pattern(void **state) {
    Graph *graph = *state;
    Term *call = term_call(CALL_REPLACE, node_ref(graph_input(graph, "x"), NULL));
    term_append(call, term_string(graph->arena, "/./"));
    term_append(call, term_string(graph->arena, "$1"));
    assert_string_equal(attribute(call), "a = replace(var.x, \"/\\\\Q/./\\\\E/\", \"$$1\")\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(text_stays_text),
        GRAPH_TEST(heredocs_are_used_only_where_exact),
        GRAPH_TEST(nothing_follows_a_heredoc_on_its_line),
        GRAPH_TEST(a_document_inside_text_keeps_its_lines),
        GRAPH_TEST(keys_are_quoted_and_aligned_as_fmt_does),
        GRAPH_TEST(long_lists_take_a_line_for_each_item),
        GRAPH_TEST(a_number_alone_in_text_becomes_text),
        GRAPH_TEST(replace_takes_no_text_for_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
