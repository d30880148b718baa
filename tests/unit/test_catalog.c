// Look-ups in the built-in catalogue. The figures asserted are ones that no refresh changes.
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/machine_names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    Arena *arena;
    const Catalog *catalog;
} Fixture;

static int set_up(void **state) {
    Arena *arena = arena_new();
    Fixture *fixture = *state = NEW(arena, Fixture);
    *fixture = (Fixture){arena, builtin_catalog(arena)};
    return 0;
}

static int tear_down(void **state) {
    arena_free(((Fixture *)*state)->arena);
    return 0;
}

#define FIXTURE(state) ((Fixture *)*(state))
#define LOOK_UP(function, ...) function(FIXTURE(state)->arena, FIXTURE(state)->catalog, __VA_ARGS__)
#define KUBERNETES(minor) ((Version){1, minor, -1})

static const char *or_none(const char *text) {
    return text ? text : "none";
}

static void listed_machines_have_their_figures(void **state) {
    const Machine *aws = LOOK_UP(find_machine, CLOUD_AWS, "m7g.large");
    assert_true(aws->listed && aws->nitro && !aws->mac);
    assert_true(aws->vcpus == 2 && aws->memory_mib == 8192 && aws->gpus == 0);
    assert_true(aws->interfaces == 3 && aws->addresses_per_interface == 10 && aws->generation == 7);
    assert_string_equal(aws->category, "m");
    assert_string_equal(aws->size, "large");
    assert_false(LOOK_UP(find_machine, CLOUD_AWS, "t2.micro")->nitro);
    assert_true(LOOK_UP(find_machine, CLOUD_AWS, "mac2.metal")->mac);
    assert_int_equal(LOOK_UP(find_machine, CLOUD_AZURE, "Standard_D4s_v3")->ephemeral_gib, 100);
    assert_int_equal(LOOK_UP(find_machine, CLOUD_AZURE, "Standard_D4s_v5")->ephemeral_gib, 0);
    assert_int_equal(LOOK_UP(find_machine, CLOUD_GCP, "n1-standard-1")->memory_mib, 3840);
}

static void only_azure_ignores_letter_case(void **state) {
    assert_string_equal(LOOK_UP(find_machine, CLOUD_AZURE, "standard_d4S_V3")->name, "Standard_D4s_v3");
    assert_false(LOOK_UP(find_machine, CLOUD_AZURE, "standard_d4s")->listed);
    assert_false(LOOK_UP(find_machine, CLOUD_AWS, "M7G.large")->listed);
}

static void odd_names_are_unlisted(void **state) {
    static const char *const names[] = {
        "",          ".",      "-",    "m7g",   "m7g.",       "m7g.large\tarm64",
        "Standard_", "custom", "-ext", "u-tb.", "custom-ext", "Standard_A1_v2\tamd64"};
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++)
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            assert_false(LOOK_UP(find_machine, cloud, names[i])->listed);
            assert_false(LOOK_UP(find_region, cloud, names[i])->listed);
            assert_null(LOOK_UP(find_addon, cloud, names[i]));
        }
}

static void unlisted_machines_are_told_from_their_names(void **state) {
    static const struct {
        Cloud cloud;
        const char *name, *arch, *accelerator;
    } cases[] = {
        {CLOUD_AWS, "m21g.large", "arm64", "none"},
        {CLOUD_AWS, "c21i-flex.large", "amd64", "none"},
        {CLOUD_AWS, "g21.xlarge", "amd64", "nvidia"},
        {CLOUD_AWS, "g5g.99xlarge", "arm64", "nvidia"},
        {CLOUD_AWS, "g4ad.99xlarge", "amd64", "amd"},
        {CLOUD_AWS, "trn21.xlarge", "amd64", "neuron"},
        {CLOUD_AWS, "large", "none", "none"},
        {CLOUD_AZURE, "Standard_D4pds_v9", "arm64", "none"},
        {CLOUD_AZURE, "Standard_NC8ads_X1_v9", "amd64", "nvidia"},
        {CLOUD_AZURE, "Standard_ND96is_MI900_v9", "amd64", "amd"},
        {CLOUD_GCP, "c9a-standard-4", "arm64", "none"},
        {CLOUD_GCP, "g9-standard-4", "amd64", "nvidia"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Machine *machine = LOOK_UP(find_machine, cases[i].cloud, cases[i].name);
        assert_true(!machine->listed && machine->vcpus == -1);
        assert_string_equal(or_none(machine->arch), cases[i].arch);
        assert_string_equal(or_none(machine->accelerator), cases[i].accelerator);
    }
}

// The tables are the test set for the naming schemes.
static void names_agree_with_the_tables(void **state) {
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++) {
        Machines all = all_machines(FIXTURE(state)->catalog, cloud);
        assert_true(all.count > 500);
        assert_int_equal(LOOK_UP(machine_names, cloud).count, all.count);
        EACH (const Machine, listed, all) {
            const Machine *told = machine_from_name(FIXTURE(state)->arena, cloud, listed->name);
            if (!LOOK_UP(find_machine, cloud, listed->name)->listed)
                fail_msg("%s is not found", listed->name);
            if (!listed->mac && !text_equal(told->arch, listed->arch))
                fail_msg("%s is %s, not %s", listed->name, listed->arch, or_none(told->arch));
            if (!text_equal(or_none(told->accelerator), or_none(listed->accelerator)))
                fail_msg("%s has the accelerator %s", listed->name, or_none(listed->accelerator));
        }
    }
}

static void custom_types_spell_their_figures(void **state) {
    const Machine *custom = LOOK_UP(find_machine, CLOUD_GCP, "n2-custom-4-8192-ext");
    assert_true(custom->listed && custom->vcpus == 4 && custom->memory_mib == 8192 && custom->gpus == 0);
    assert_string_equal(LOOK_UP(find_machine, CLOUD_GCP, "custom-2-4096")->family, "n1");
    assert_int_equal(LOOK_UP(find_machine, CLOUD_GCP, "e2-custom-medium-4096")->vcpus, 2);
    assert_false(LOOK_UP(find_machine, CLOUD_GCP, "n2-custom-4")->listed);
    assert_false(LOOK_UP(find_machine, CLOUD_GCP, "n2-custom-0-8192")->listed);
    assert_false(LOOK_UP(find_machine, CLOUD_GCP, "q9-custom-4-8192")->listed);
}

static void regions_of_a_machine_match_whole(void **state) {
    (void)state;
    const Machine some = {.regions = "europe-west10,us-east1"},
                  most = {.regions = "!europe-west10,!us-east1"};
    assert_true(machine_is_offered(&some, "us-east1"));
    assert_false(machine_is_offered(&some, "europe-west1"));
    assert_false(machine_is_offered(&most, "us-east1"));
    assert_true(machine_is_offered(&most, "europe-west1"));
    assert_true(machine_is_offered(&(Machine){0}, "us-east1"));
}

// Subnets and pools of live clusters rest on these.
static void default_zones_never_change(void **state) {
    static const struct {
        Cloud cloud;
        const char *region, *zones;
    } cases[] = {
        {CLOUD_AWS, "us-east-2", "us-east-2a us-east-2b us-east-2c"},
        {CLOUD_AWS, "us-east-1", "us-east-1a us-east-1b us-east-1c us-east-1d us-east-1f"},
        {CLOUD_AWS, "us-west-1", "us-west-1a us-west-1b"},
        {CLOUD_AWS, "ca-central-1", "ca-central-1a ca-central-1b ca-central-1d"},
        {CLOUD_AWS, "ap-northeast-1", "ap-northeast-1a ap-northeast-1c ap-northeast-1d"},
        {CLOUD_AWS, "cn-north-1", "cn-north-1a cn-north-1b"},
        {CLOUD_AWS, "xx-new-1", "xx-new-1a xx-new-1b xx-new-1c"},
        {CLOUD_AZURE, "eastus", "1 2 3"},
        {CLOUD_AZURE, "westus", ""},
        {CLOUD_GCP, "us-east1", "us-east1-b us-east1-c us-east1-d"},
        {CLOUD_GCP, "europe-west1", "europe-west1-b europe-west1-c europe-west1-d"},
        {CLOUD_GCP, "europe-west4", "europe-west4-a europe-west4-b europe-west4-c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Region *region = LOOK_UP(find_region, cases[i].cloud, cases[i].region);
        assert_string_equal(text_join(FIXTURE(state)->arena, &region->zones, " "), cases[i].zones);
    }
    const Region *virginia = LOOK_UP(find_region, CLOUD_AWS, "us-east-1");
    assert_true(strings_contain(&virginia->refused_zones, "us-east-1e"));
    assert_true(strings_contain(&virginia->other_zones, "us-east-1e"));
}

static void partitions_follow_from_the_region(void **state) {
    assert_string_equal(LOOK_UP(find_region, CLOUD_AWS, "eu-west-1")->partition, "aws");
    assert_string_equal(LOOK_UP(find_region, CLOUD_AWS, "cn-south-9")->partition, "aws-cn");
    assert_string_equal(LOOK_UP(find_region, CLOUD_AWS, "us-gov-west-1")->partition, "aws-us-gov");
    assert_string_equal(LOOK_UP(find_region, CLOUD_AWS, "us-isob-east-1")->partition, "aws-iso-b");
}

static void support_has_dates_in_order(void **state) {
    assert_string_equal(LOOK_UP(find_support, CLOUD_AWS, KUBERNETES(30))->extended_end, "2026-07-23");
    assert_null(LOOK_UP(find_support, CLOUD_AWS, KUBERNETES(20))->extended_end);
    assert_null(LOOK_UP(find_support, CLOUD_AWS, KUBERNETES(3)));
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++) {
        Supports all = LOOK_UP(all_support, cloud);
        assert_true(all.count > 10);
        for (size_t i = 1; i < all.count; i++)
            assert_int_equal(all.items[i]->minor.minor, all.items[i - 1]->minor.minor + 1);
    }
}

static void karpenter_ranges_know_patches(void **state) {
    Version oldest, newest;
    assert_true(LOOK_UP(karpenter_range, (Version){1, 0, 4}, &oldest, &newest));
    assert_true(oldest.minor == 25 && newest.minor == 30);
    assert_true(LOOK_UP(karpenter_range, (Version){1, 0, 5}, &oldest, &newest));
    assert_int_equal(newest.minor, 31);
    assert_false(LOOK_UP(karpenter_range, (Version){1, 99, 0}, &oldest, &newest));
    assert_string_equal(LOOK_UP(first_karpenter_for, KUBERNETES(35)), "1.9.0");
    assert_null(LOOK_UP(first_karpenter_for, KUBERNETES(99)));
    assert_true(text_starts_with(LOOK_UP(karpenter_for, KUBERNETES(25)), "1.4."));
    assert_string_equal(LOOK_UP(karpenter_for, KUBERNETES(99)),
                        LOOK_UP(find_addon, CLOUD_AWS, "karpenter")->version);
}

static void autoscaler_follows_the_minor(void **state) {
    assert_string_equal(LOOK_UP(autoscaler_tag_for, KUBERNETES(30)), "v1.30.7");
    assert_string_equal(LOOK_UP(autoscaler_tag_for, KUBERNETES(99)), "v1.99.0");
}

static void addons_have_their_facts(void **state) {
    const AddonFacts *network = LOOK_UP(find_addon, CLOUD_AWS, "vpc-cni");
    assert_true(!network->chart && network->needs_identity && network->before_nodes &&
                network->on_every_node);
    assert_string_equal(network->policy, "AmazonEKS_CNI_Policy");
    assert_int_equal(network->placement.count, 0);
    const AddonFacts *karpenter = LOOK_UP(find_addon, CLOUD_AWS, "karpenter");
    assert_true(karpenter->replicas == 2 && karpenter->one_per_node);
    assert_true(strings_contain(&karpenter->placement, ""));
    assert_true(strings_contain(&karpenter->tolerates, "CriticalAddonsOnly"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listed_machines_have_their_figures),
        cmocka_unit_test(only_azure_ignores_letter_case),
        cmocka_unit_test(odd_names_are_unlisted),
        cmocka_unit_test(unlisted_machines_are_told_from_their_names),
        cmocka_unit_test(names_agree_with_the_tables),
        cmocka_unit_test(custom_types_spell_their_figures),
        cmocka_unit_test(regions_of_a_machine_match_whole),
        cmocka_unit_test(default_zones_never_change),
        cmocka_unit_test(partitions_follow_from_the_region),
        cmocka_unit_test(support_has_dates_in_order),
        cmocka_unit_test(karpenter_ranges_know_patches),
        cmocka_unit_test(autoscaler_follows_the_minor),
        cmocka_unit_test(addons_have_their_facts),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
