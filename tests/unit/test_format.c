// The formatter's layout, and what holds for any text: every prefix and random edit of the examples gives
// sound diagnostics, and formatting keeps the tree and the comments and is idempotent.
#include "evaluated.h"
#include "syntax/format.h"
#include "syntax/tree.h"

#include <glob.h>

static const Source *source_of(Arena *arena, const char *text) {
    return source_new(arena, "main.kc", text, strlen(text));
}

static const char *formatted(Arena *arena, const char *text) {
    Diagnostics diagnostics = {.arena = arena};
    const char *result = format_source(arena, &diagnostics, source_of(arena, text));
    assert_int_equal(result == NULL, *print_diagnostics(&diagnostics) != '\0');
    return result;
}

static void print_variables(Buffer *out, const LoopVariables *variables) {
    buffer_format(out, "%s,%s", variables->key ? variables->key->text : "", variables->value->text);
}

static void print_expr(Buffer *out, const Expr *expr) {
    buffer_format(out, "(%d %d ", expr->kind, expr->joined_by);
    if (expr->kind == EXPR_TEXT || expr->kind == EXPR_BARE)
        buffer_add(out, expr->text);
    else if (expr->kind == EXPR_NAME || expr->kind == EXPR_CALL)
        buffer_add(out, expr->name->text);
    else if (expr->kind == EXPR_COMPREHENSION)
        print_variables(out, expr->variables);
    else
        buffer_format(out, "%lld", (long long)expr->integer);
    EACH (const Expr, operand, expr->operands)
        print_expr(out, operand);
    buffer_add(out, ")");
}

static void print_tree_items(Buffer *out, const Items *items) {
    EACH (const Item, item, *items) {
        buffer_format(out, "{%d %s ", item->kind, item->name ? item->name->text : "");
        if (item->value)
            print_expr(out, item->value);
        if (item->kind == ITEM_FOR)
            print_variables(out, item->variables);
        if (item->kind == ITEM_TEMPLATE)
            EACH (const Name, parameter, item->parameters)
                buffer_format(out, "%s,", parameter->text);
        if (item->kind == ITEM_USE)
            EACH (const Expr, argument, item->arguments)
                print_expr(out, argument);
        if (item->body || item->kind == ITEM_IF)
            print_tree_items(out, item->body ? &item->body->items : &item->branches);
        buffer_add(out, "}");
    }
}

static const char *tree_and_comments(Arena *arena, const char *text) {
    Diagnostics diagnostics = {.arena = arena};
    const Tree *tree = tree_parse(arena, &diagnostics, source_of(arena, text));
    Buffer out = {.arena = arena};
    print_tree_items(&out, &tree->body->items);
    EACH (const Span, comment, tree->comments) {
        uint32_t end = comment->end;
        while (strchr(" \t", text[end - 1]))
            end--;
        buffer_format(&out, "\n%.*s", (int)(end - comment->start), text + comment->start);
    }
    return buffer_text(&out);
}

// Whether the text could be formatted.
static bool check_properties(const char *text) {
    Evaluated result = evaluated(text, NULL, (FixedInputs){0});
    Arena *arena = result.arena;
    print_diagnostics(&result.diagnostics);
    assert_true(!result.program->root->incomplete || result.diagnostics.all.count > 0);
    const char *once = formatted(arena, text);
    if (once && !text_equal(formatted(arena, once), once))
        fail_msg("formatting again changes it:\n%s\n---\n%s\n---\n%s", text, once, formatted(arena, once));
    if (once && !text_equal(tree_and_comments(arena, once), tree_and_comments(arena, text)))
        fail_msg("formatting changes its meaning:\n%s\n---\n%s", text, once);
    arena_free(arena);
    return once != NULL;
}

static void expect_layout(const char *text, const char *expected) {
    Arena *arena = arena_new();
    assert_true(check_properties(text));
    assert_string_equal(formatted(arena, text), expected);
    arena_free(arena);
}

static void spacing_is_fixed(void **state) {
    (void)state;
    expect_layout("a=[ 1,- 2 , ];b  x{c={d=! e . f [ 0 ];},g=1 .. - h*( 2 - 1 )}\n\n\n\nuse t ( 1,2 )",
                  "a = [1, -2]\nb x { c = { d = !e.f[0] }, g = 1..-h * (2 - 1) }\n\nuse t(1, 2)\n");
    expect_layout(
        "for k,v in[ for i,x in y:x?1:2 if z ]{\n\n}\nif a{}\nelse if b{ }else{c=\"${ 1+1 }\"}",
        "for k, v in [for i, x in y : x ? 1 : 2 if z] {}\nif a {} else if b {} else { c = \"${ 1+1 }\" }\n");
    expect_layout("\n\n", "");
}

static void what_spans_lines_gets_a_line_for_each_part(void **state) {
    (void)state;
    expect_layout("b { x = 1, y = [1,\n2]\n\n\n}", "b {\n  x = 1\n  y = [\n    1,\n    2,\n  ]\n}\n");
    expect_layout("a = [{\nx = 1 }, {}]", "a = [{\n  x = 1\n}, {}]\n");
    expect_layout("a =\n1 +\n\n2\nif b &&\nc {\nd = [\nfor x in y :\nx\n]\n}",
                  "a = 1 +\n  2\nif b &&\n  c {\n  d = [\n    for x in y :\n    x\n  ]\n}\n");
}

static void neighbouring_fields_line_up(void **state) {
    (void)state;
    expect_layout(
        "a = 1\n# why\nlong = {\n\"\u00e9\" = 1\nfour = 2\n}\nb = 1\n\nlonger = 1\nlet c = 1\nd = 1",
        "a    = 1\n# why\nlong = {\n  \"\u00e9\"  = 1\n  four = 2\n}\nb = 1\n\nlonger = 1\nlet c = 1\nd = "
        "1\n");
}

static void comments_stay_where_they_are(void **state) {
    (void)state;
    expect_layout("\n# top  \n\n\nb {   # open\n\n      // own\nx = [1 /* one */, 2] # end\ny = [\n1 # "
                  "one\n]\n\n# last\n}\n# bye",
                  "# top\n\nb { # open\n  // own\n  x = [1 /* one */, 2] # end\n  y = [\n    1, # one\n  "
                  "]\n\n  # last\n}\n# bye\n");
    expect_layout("b/* x *//* y\n*/{}", "b /* x */ /* y\n*/ {}\n");
    expect_layout("b {\n# alone\n}\nc {/* x */}", "b {\n  # alone\n}\nc { /* x */ }\n");
}

static void syntax_errors_are_declined(void **state) {
    (void)state;
    assert_false(check_properties("a = 1 2"));
    assert_false(check_properties("a\u00a0= 1"));
    assert_false(check_properties("a = \"\\q\""));
}

static const char every_construct[] =
    "import \"x.kc\"\ninput i { type = \"list\" }\nlet m = { a = [1, -2.5], \"b${1}\" = (3 + 4) * 5 }\n"
    "template t(p, q) { f = p.a[0] ?? q } # kc:ignore x\n"
    "for k, v in m {\n  if !true && k != \"\" { use t(m, 1..2) } else if false {} else { b \"${k}\" {} }\n}\n"
    "g = [for x in input.i : len(x) > 1 ? x : null if true] /* c */\nh = \"\"\"\n  a ${join([1], "
    "\"\\n\")}\n\"\"\"\n";

static void every_prefix_is_survived(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Files files = files_on_disk(arena, NULL);
    glob_t examples;
    assert_int_equal(glob("examples/*.kc", 0, NULL, &examples), 0);
    for (size_t i = 0; i <= examples.gl_pathc; i++) {
        const char *text =
            i < examples.gl_pathc ? files.read(&files, arena, examples.gl_pathv[i]).bytes : every_construct;
        char *prefix = text_copy(arena, text, strlen(text));
        assert_true(check_properties(prefix));
        for (size_t length = strlen(text); length-- > 0;) {
            prefix[length] = '\0';
            Evaluated result = evaluated(prefix, NULL, (FixedInputs){0});
            print_diagnostics(&result.diagnostics);
            arena_free(result.arena);
        }
    }
    globfree(&examples);
    arena_free(arena);
}

static size_t next_random(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

static void random_edits_are_survived(void **state) {
    (void)state;
    enum { ROUNDS = 2000 };
    static const char *const pieces[] = {
        "\n", "\n", "\n\n", " ", "# c\n", "\n# c\n", "/* c */", "/* c\n */", ",", ";", "",  "",    "{",
        "}",  "[",  "]",    "(", ")",     "\"",      "\"\"\"",  "${",        "=", ".", "-", "if ", "'"};
    uint64_t seed = 1;
    size_t valid = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Arena *arena = arena_new();
        const char *text = every_construct;
        // The first pieces are layout, which mostly leaves the text valid.
        size_t kinds = round % 2 ? COUNT_OF(pieces) : 8;
        for (size_t edits = 1 + next_random(&seed, 4); edits > 0; edits--) {
            size_t at = next_random(&seed, strlen(text));
            const char *piece = pieces[next_random(&seed, kinds)];
            text = text_format(arena, "%.*s%s%s", (int)at, text, piece, text + at + (*piece == '\0'));
        }
        valid += check_properties(text);
        arena_free(arena);
    }
    assert_true(valid > ROUNDS / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spacing_is_fixed),
        cmocka_unit_test(what_spans_lines_gets_a_line_for_each_part),
        cmocka_unit_test(neighbouring_fields_line_up),
        cmocka_unit_test(comments_stay_where_they_are),
        cmocka_unit_test(syntax_errors_are_declined),
        cmocka_unit_test(every_prefix_is_survived),
        cmocka_unit_test(random_edits_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
