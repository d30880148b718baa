#include "base/cidr.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/quantity.h"
#include "base/source.h"
#include "base/suggest.h"
#include "base/table.h"
#include "base/text.h"
#include "base/version.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static int make_arena(void **state) {
    *state = arena_new();
    return 0;
}

static int free_arena(void **state) {
    arena_free(*state);
    return 0;
}

static void each_breaks_continues_and_sees_additions(void **state) {
    Strings words = text_split(*state, "a skip b stop c", " ");
    Buffer seen = {.arena = *state};
    EACH (const char, word, words) {
        if (text_equal(word, "skip"))
            continue;
        if (text_equal(word, "stop"))
            break;
        buffer_format(&seen, "%zu%s", word_index, word);
    }
    assert_string_equal(buffer_text(&seen), "0a2b");

    size_t visits = 0;
    EACH (const char, word, words)
        if (++visits < 20)
            list_add(*state, &words, word);
    assert_int_equal(visits, 24);
}

static void map_keeps_order_past_its_index(void **state) {
    Map map = {0};
    for (int i = 100; i > 0; i--)
        map_put(*state, &map, text_format(*state, "key%d", i), text_format(*state, "%d", i));
    map_put(*state, &map, "key100", "again");
    assert_int_equal(map.entries.count, 100);
    assert_string_equal(map.entries.items[0]->value, "again");
    assert_string_equal(map_get(&map, "key1"), "1");
    assert_null(map_get(&map, "key0"));
}

static void shortened_names_fit_and_differ(void **state) {
    const char *first = text_shorten(*state, "a-very-long-name-that-ends-in-one", 20);
    const char *second = text_shorten(*state, "a-very-long-name-that-ends-in-two", 20);
    assert_int_equal(strlen(first), 20);
    assert_string_not_equal(first, second);
    assert_string_equal(text_shorten(*state, "exactly-twenty-chars", 20), "exactly-twenty-chars");
    assert_true(hash_of("a", 1) ==
                0xaf63dc4c8601ec8cU); // the published FNV-1a vector; names in clouds rest on it
}

static void positions_count_code_points(void **state) {
    const Source *source = source_new(*state, "a.kc", "é = 1\n\nx", 9);
    assert_int_equal(source_position(source, 3).column, 3);
    assert_int_equal(source_position(source, 7).line, 2);
    assert_int_equal(source_position(source, 9).column, 2);
    assert_int_equal(source_line(source, 1).end, 6);
}

static void suggestions_are_near(void **state) {
    Strings names = text_split(*state, "machine size zones os", " ");
    assert_string_equal(suggest_nearest("mahcine", &names), "machine");
    assert_string_equal(suggest_nearest("ZONE", &names), "zones");
    assert_null(suggest_nearest("network", &names));
    assert_null(suggest_nearest("id", &names));
}

static void table_selects_whole_columns(void **state) {
    const char *rows = "a\t1\nab\t1\nab\t2\nab.c\t3\nb\n";
    Table table = {rows, strlen(rows)};
    assert_int_equal(table_select(table, "ab").length, strlen("ab\t1\nab\t2\n"));
    assert_int_equal(table_select(table, "ab\t2").length, strlen("ab\t2\n"));
    Strings columns = {0};
    assert_true(table_find(*state, table, "b", &columns));
    assert_false(table_find(*state, table, "ab.", &columns));
    assert_false(table_find(*state, table, "c", &columns));
}

static void cidrs_parse_strictly(void **state) {
    static const char *const wrong[] = {
        "",          "10.0.0/8",    "10.0.0.256", "10.0.0.0/33",     "10.00.0.0/8",
        "10.0.0.0/", "10.0.0.0/8 ", "1.2.3.4.5",  "4294967297.0.0.0"};
    Cidr cidr = {0};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(cidr_parse(wrong[i], &cidr));
    assert_true(cidr_parse("255.255.255.255", &cidr));
    assert_string_equal(cidr_text(*state, cidr), "255.255.255.255/32");
    assert_true(cidr_parse("0.0.0.0/0", &cidr));
    assert_int_equal(cidr_last(cidr), UINT32_MAX);
}

// Every range in the last /26 of the address space, against a model that is a set of addresses.
static uint64_t addresses_of(Cidr cidr) {
    uint64_t set = 0;
    for (uint64_t i = 0; i < 64; i++)
        if (i >> (32 - cidr.prefix) == (cidr.address & 63) >> (32 - cidr.prefix))
            set |= (uint64_t)1 << i;
    return set;
}

static Cidr nth_range(int n) {
    return (Cidr){UINT32_MAX - 63 + (uint32_t)(n % 64), 26 + n / 64};
}

static void cidr_arithmetic_matches_sets(void **state) {
    (void)state;
    for (int i = 0; i < 7 * 64; i++) {
        for (int j = 0; j < 7 * 64; j++) {
            Cidr pair[] = {nth_range(i), nth_range(j)};
            uint64_t left = addresses_of(pair[0]);
            uint64_t right = addresses_of(pair[1]);
            assert_int_equal(cidr_overlaps(pair[0], pair[1]), (left & right) != 0);
            assert_int_equal(cidr_contains(pair[0], pair[1]), (right & ~left) == 0);

            int lowest = 0;
            while (lowest < 64 && (left | right) & (uint64_t)0xff << lowest)
                lowest += 8;
            Cidr found = {0};
            assert_int_equal(cidr_first_free(nth_range(0), 29, pair, 2, &found), lowest < 64);
            assert_int_equal(found.address & 63, lowest % 64);
        }
    }
}

static void versions_keep_their_minor(void **state) {
    (void)state;
    Version thirty = {0};
    Version four = {0};
    assert_true(version_parse("v1.30", &thirty) && version_parse("1.4.9", &four));
    assert_true(version_compare(thirty, four) > 0);
    assert_string_equal(version_read("1.19.0-eksbuild.1", &four), "-eksbuild.1");
    assert_false(version_parse("1", &four) || version_parse("1.030", &four) ||
                 version_parse("1.99999999999", &four));
}

static void amounts_have_units(void **state) {
    int64_t number = 0;
    assert_true(quantity_parse("1.5Gi", &number) && number == 1610612736000);
    assert_true(quantity_parse("0.1", &number) && number == 100);
    assert_true(quantity_parse("9Ei", &number) && number == INT64_MAX);
    assert_false(quantity_parse("2GB", &number) || quantity_parse("Gi", &number) ||
                 quantity_parse("1.", &number));
    assert_true(quantity_parse_disk_size("1.5Ti", &number) && number == 1536);
    assert_true(quantity_parse_disk_size("100GB", &number) && number == 100);
    assert_false(quantity_parse_disk_size("100Mi", &number));
    assert_true(quantity_parse_duration("1d90m", &number));
    assert_string_equal(quantity_duration_text(*state, number), "25h30m");
    assert_false(quantity_parse_duration("30m1h", &number) || quantity_parse_duration("5", &number) ||
                 quantity_parse_duration("99999999999d", &number));
    assert_string_equal(quantity_plain_decimal(*state, "00.0800"), "0.08");
    assert_string_equal(quantity_plain_decimal(*state, "10.0"), "10");
}

static void arenas_reuse_memory_and_give_it_zeroed(void **state) {
    (void)state;
    Arena *pooled = arena_new_pooled();
    const char *kept = text_format(pooled, "kept");
    for (int round = 0; round < 3; round++) {
        Arena *arena = arena_beside(pooled);
        for (size_t size = 1 + (size_t)round; size < 1000000; size += size / 2 + 1) {
            char *bytes = arena_alloc(arena, size);
            assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
            assert_int_equal((uintptr_t)bytes % sizeof(int64_t), 0);
            memset(bytes, 'x', size);
        }
        arena_free(arena);
    }
    assert_string_equal(kept, "kept");
    arena_free(pooled);
}

static void formats_are_those_of_printf_at_any_length(void **state) {
    char expected[1400];
    for (Buffer word = {.arena = *state}; word.length < 600; buffer_add_char(&word, 'w')) {
        const char *text = buffer_text(&word);
        (void)snprintf(expected, sizeof expected, "<%s>", text);
        assert_string_equal(text_format(*state, "<%s>", text), expected);
        Buffer out = {.arena = *state};
        buffer_format(&out, "%s%% %d%s", text, 7, text);
        (void)snprintf(expected, sizeof expected, "%s%% %d%s", text, 7, text);
        assert_string_equal(buffer_text(&out), expected);
    }
    assert_string_equal(text_format(*state, "%s-%s-%s-%s-%s-%s-%s-%s-%s-%s.", "0", "1", "2", "", "4", "5",
                                    "6", "7", "8", "9"),
                        "0-1-2--4-5-6-7-8-9.");
}

static void words_and_integers_are_read_whole(void **state) {
    (void)state;
    assert_true(text_among("in", "inner within in") && text_among("a", "a"));
    assert_false(text_among("in", "inner within") || text_among("a b", "a b c") || text_among("", "a"));
    int64_t number = 0;
    assert_true(text_to_integer("9223372036854775807", &number) && number == INT64_MAX);
    assert_true(text_to_integer("-9223372036854775808", &number) && number == INT64_MIN);
    const char *const refused[] = {
        "", "-", "+1", " 1", "1x", "9223372036854775808", "-9223372036854775809", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(text_to_integer(refused[i], &number));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_breaks_continues_and_sees_additions),
        cmocka_unit_test(arenas_reuse_memory_and_give_it_zeroed),
        cmocka_unit_test(formats_are_those_of_printf_at_any_length),
        cmocka_unit_test(words_and_integers_are_read_whole),
        cmocka_unit_test(map_keeps_order_past_its_index),
        cmocka_unit_test(shortened_names_fit_and_differ),
        cmocka_unit_test(positions_count_code_points),
        cmocka_unit_test(suggestions_are_near),
        cmocka_unit_test(table_selects_whole_columns),
        cmocka_unit_test(cidrs_parse_strictly),
        cmocka_unit_test(cidr_arithmetic_matches_sets),
        cmocka_unit_test(versions_keep_their_minor),
        cmocka_unit_test(amounts_have_units),
    };
    return cmocka_run_group_tests(tests, make_arena, free_arena);
}
