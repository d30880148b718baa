// The form and size of the IAM presets. What they grant is judged by tests/verify/test_iam_presets.py.
#include "cloud/aws/lower/presets.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { INLINE_LIMIT = 10240, LONGEST_CLUSTER_NAME = 100, LONGEST_ROLE_NAME = 64, LONGEST_QUEUE_NAME = 80 };

#define IDENTITY_PRESETS "ebs-csi efs-csi load-balancer autoscaler external-dns cert-manager"

static int set_up(void **state) {
    *state = arena_new();
    return 0;
}

static int tear_down(void **state) {
    arena_free(*state);
    return 0;
}

static PresetScope longest_scope(Arena *arena) {
    const char *name = text_format(arena, "%0*d", LONGEST_CLUSTER_NAME, 0);
    Term *role = term_format(arena, "arn:aws-us-gov:iam::111122223333:role/%0*d", LONGEST_ROLE_NAME, 0);
    return (PresetScope){
        .partition = "aws-us-gov",
        .region = "us-gov-west-1",
        .cluster_name = name,
        .account = term_string(arena, "111122223333"),
        .cluster_arn = term_format(arena, "arn:aws-us-gov:eks:us-gov-west-1:111122223333:cluster/%s", name),
        .node_role_arns = term_list_of(arena, role, role),
        .queue_arn =
            term_format(arena, "arn:aws-us-gov:sqs:us-gov-west-1:111122223333:%0*d", LONGEST_QUEUE_NAME, 0),
    };
}

// As JSON without white space. No name may be left unfilled.
static size_t size_of(const Term *term) {
    if (term->kind == TERM_STRING) {
        assert_null(strpbrk(term->text, "{} "));
        return strlen(term->text) + 2;
    }
    size_t size = 1;
    if (term->kind == TERM_LIST) {
        EACH (const Term, item, term->items)
            size += size_of(item) + 1;
        return size;
    }
    assert_int_equal(term->kind, TERM_MAP);
    EACH_ENTRY (entry, term->entries)
        size += size_of(term_string(term->arena, entry->key)) + size_of(((Entry *)entry->value)->value) + 2;
    return size;
}

// Each as a policy of its own, which is the larger way.
static size_t role_size(Arena *arena, const char *presets) {
    PresetScope scope = longest_scope(arena);
    Strings names = text_split(arena, presets, " ");
    size_t size = 0;
    EACH (const char, name, names)
        size += strlen("{\"Version\":\"2012-10-17\",\"Statement\":}") +
                size_of(preset_statements(arena, name, &scope));
    return size;
}

static void presets_fit_one_role_with_the_longest_names(void **state) {
    assert_in_range(role_size(*state, "karpenter"), 6000, INLINE_LIMIT);
    assert_in_range(role_size(*state, IDENTITY_PRESETS), 6000, INLINE_LIMIT);
}

static void presets_can_share_a_policy(void **state) {
    PresetScope scope = longest_scope(*state);
    Strings names = text_split(*state, IDENTITY_PRESETS " karpenter", " "), sids = {0};
    EACH (const char, name, names) {
        const Term *statements = preset_statements(*state, name, &scope);
        EACH (const Term, statement, statements->items) {
            const char *sid = term_get(statement, "Sid")->text;
            assert_false(strings_contain(&sids, sid));
            assert_non_null(term_get(statement, "Action"));
            list_add(*state, &sids, sid);
        }
    }
}

static void a_statement_on_no_roles_is_left_out(void **state) {
    PresetScope scope = longest_scope(*state);
    size_t with_roles = preset_statements(*state, "karpenter", &scope)->items.count;
    scope.node_role_arns = term_list(*state);
    assert_int_equal(preset_statements(*state, "karpenter", &scope)->items.count, with_roles - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_fit_one_role_with_the_longest_names),
        cmocka_unit_test(presets_can_share_a_policy),
        cmocka_unit_test(a_statement_on_no_roles_is_left_out),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
