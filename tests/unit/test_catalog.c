// Look-ups in the built-in catalogue. The figures asserted are ones that no refresh changes.
#include "base/text.h"
#include "catalog/catalog.h"
#include "cloud/aws/catalog.h"
#include "cloud/aws/cloud.h"
#include "cloud/azure/cloud.h"
#include "cloud/gcp/cloud.h"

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
    *fixture = (Fixture){arena, catalog_builtin(arena)};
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
    const Machine *aws = LOOK_UP(catalog_machine, &aws_cloud, "m7g.large");
    assert_true(aws->listed && aws->nitro && !aws->mac);
    assert_true(aws->vcpus == 2 && aws->memory_mib == 8192 && aws->gpus == 0);
    assert_true(aws->interfaces == 3 && aws->addresses_per_interface == 10 && aws->generation == 7);
    assert_string_equal(aws->category, "m");
    assert_string_equal(aws->size, "large");
    assert_false(LOOK_UP(catalog_machine, &aws_cloud, "t2.micro")->nitro);
    assert_true(LOOK_UP(catalog_machine, &aws_cloud, "mac2.metal")->mac);
    assert_int_equal(LOOK_UP(catalog_machine, &azure_cloud, "Standard_D4s_v3")->ephemeral_gib, 100);
    assert_int_equal(LOOK_UP(catalog_machine, &azure_cloud, "Standard_D4s_v5")->ephemeral_gib, 0);
    assert_int_equal(LOOK_UP(catalog_machine, &gcp_cloud, "n1-standard-1")->memory_mib, 3840);
}

static void only_azure_ignores_letter_case(void **state) {
    assert_string_equal(LOOK_UP(catalog_machine, &azure_cloud, "standard_d4S_V3")->name, "Standard_D4s_v3");
    assert_false(LOOK_UP(catalog_machine, &azure_cloud, "standard_d4s")->listed);
    assert_false(LOOK_UP(catalog_machine, &aws_cloud, "M7G.large")->listed);
}

static void odd_names_are_unlisted(void **state) {
    static const char *const names[] = {
        "",          ".",      "-",    "m7g",   "m7g.",       "m7g.large\tarm64",
        "Standard_", "custom", "-ext", "u-tb.", "custom-ext", "Standard_A1_v2\tamd64"};
    EACH_CLOUD (cloud)
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            assert_false(LOOK_UP(catalog_machine, cloud, names[i])->listed);
            assert_false(LOOK_UP(catalog_region, cloud, names[i])->listed);
            assert_null(LOOK_UP(catalog_addon, cloud, names[i]));
        }
}

static void unlisted_machines_are_told_from_their_names(void **state) {
    static const struct {
        const Cloud *cloud;
        const char *name, *arch, *accelerator;
    } cases[] = {
        {&aws_cloud, "m21g.large", "arm64", "none"},
        {&aws_cloud, "c21i-flex.large", "amd64", "none"},
        {&aws_cloud, "g21.xlarge", "amd64", "nvidia"},
        {&aws_cloud, "g5g.99xlarge", "arm64", "nvidia"},
        {&aws_cloud, "g4ad.99xlarge", "amd64", "amd"},
        {&aws_cloud, "trn21.xlarge", "amd64", "neuron"},
        {&aws_cloud, "large", "none", "none"},
        {&azure_cloud, "Standard_D4pds_v9", "arm64", "none"},
        {&azure_cloud, "Standard_NC8ads_X1_v9", "amd64", "nvidia"},
        {&azure_cloud, "Standard_ND96is_MI900_v9", "amd64", "amd"},
        {&gcp_cloud, "c9a-standard-4", "arm64", "none"},
        {&gcp_cloud, "g9-standard-4", "amd64", "nvidia"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Machine *machine = LOOK_UP(catalog_machine, cases[i].cloud, cases[i].name);
        assert_true(!machine->listed && machine->vcpus == -1);
        assert_string_equal(or_none(machine->arch), cases[i].arch);
        assert_string_equal(or_none(machine->accelerator), cases[i].accelerator);
    }
}

// The tables are the test set for the naming schemes.
static void names_agree_with_the_tables(void **state) {
    EACH_CLOUD (cloud) {
        Machines all = catalog_machines(FIXTURE(state)->catalog, cloud);
        assert_true(all.count > 500);
        assert_int_equal(LOOK_UP(catalog_machine_names, cloud).count, all.count);
        EACH (const Machine, listed, all) {
            Machine told = {.name = listed->name};
            cloud->catalog->read_machine_name(FIXTURE(state)->arena, &told);
            if (!LOOK_UP(catalog_machine, cloud, listed->name)->listed)
                fail_msg("%s is not found", listed->name);
            if (!listed->mac && !text_equal(told.arch, listed->arch))
                fail_msg("%s is %s, not %s", listed->name, listed->arch, or_none(told.arch));
            if (!text_equal(or_none(told.accelerator), or_none(listed->accelerator)))
                fail_msg("%s has the accelerator %s", listed->name, or_none(listed->accelerator));
        }
    }
}

static void custom_types_spell_their_figures(void **state) {
    const Machine *custom = LOOK_UP(catalog_machine, &gcp_cloud, "n2-custom-4-8192-ext");
    assert_true(custom->listed && custom->vcpus == 4 && custom->memory_mib == 8192 && custom->gpus == 0);
    assert_string_equal(LOOK_UP(catalog_machine, &gcp_cloud, "custom-2-4096")->family, "n1");
    assert_int_equal(LOOK_UP(catalog_machine, &gcp_cloud, "e2-custom-medium-4096")->vcpus, 2);
    assert_false(LOOK_UP(catalog_machine, &gcp_cloud, "n2-custom-4")->listed);
    assert_false(LOOK_UP(catalog_machine, &gcp_cloud, "n2-custom-0-8192")->listed);
    assert_false(LOOK_UP(catalog_machine, &gcp_cloud, "q9-custom-4-8192")->listed);
}

static void regions_of_a_machine_match_whole(void **state) {
    (void)state;
    const Machine some = {.regions = "europe-west10,us-east1"},
                  most = {.regions = "!europe-west10,!us-east1"};
    assert_true(catalog_offers(&some, "us-east1"));
    assert_false(catalog_offers(&some, "europe-west1"));
    assert_false(catalog_offers(&most, "us-east1"));
    assert_true(catalog_offers(&most, "europe-west1"));
    assert_true(catalog_offers(&(Machine){0}, "us-east1"));
}

// Subnets and pools of live clusters rest on these.
static void default_zones_never_change(void **state) {
    static const struct {
        const Cloud *cloud;
        const char *region, *zones;
    } cases[] = {
        {&aws_cloud, "us-east-2", "us-east-2a us-east-2b us-east-2c"},
        {&aws_cloud, "us-east-1", "us-east-1a us-east-1b us-east-1c us-east-1d us-east-1f"},
        {&aws_cloud, "us-west-1", "us-west-1a us-west-1b"},
        {&aws_cloud, "ca-central-1", "ca-central-1a ca-central-1b ca-central-1d"},
        {&aws_cloud, "ap-northeast-1", "ap-northeast-1a ap-northeast-1c ap-northeast-1d"},
        {&aws_cloud, "cn-north-1", "cn-north-1a cn-north-1b"},
        {&aws_cloud, "xx-new-1", "xx-new-1a xx-new-1b xx-new-1c"},
        {&azure_cloud, "eastus", "1 2 3"},
        {&azure_cloud, "westus", ""},
        {&gcp_cloud, "us-east1", "us-east1-b us-east1-c us-east1-d"},
        {&gcp_cloud, "europe-west1", "europe-west1-b europe-west1-c europe-west1-d"},
        {&gcp_cloud, "europe-west4", "europe-west4-a europe-west4-b europe-west4-c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Region *region = LOOK_UP(catalog_region, cases[i].cloud, cases[i].region);
        assert_string_equal(text_join(FIXTURE(state)->arena, &region->zones, " "), cases[i].zones);
    }
    const Region *virginia = LOOK_UP(catalog_region, &aws_cloud, "us-east-1");
    assert_true(strings_contain(&virginia->refused_zones, "us-east-1e"));
    assert_true(strings_contain(&virginia->other_zones, "us-east-1e"));
}

static void partitions_follow_from_the_region(void **state) {
    assert_string_equal(LOOK_UP(catalog_region, &aws_cloud, "eu-west-1")->partition, "aws");
    assert_string_equal(LOOK_UP(catalog_region, &aws_cloud, "cn-south-9")->partition, "aws-cn");
    assert_string_equal(LOOK_UP(catalog_region, &aws_cloud, "us-gov-west-1")->partition, "aws-us-gov");
    assert_string_equal(LOOK_UP(catalog_region, &aws_cloud, "us-isob-east-1")->partition, "aws-iso-b");
}

static void support_has_dates_in_order(void **state) {
    assert_string_equal(LOOK_UP(catalog_support, &aws_cloud, KUBERNETES(30))->extended_end, "2026-07-23");
    assert_null(LOOK_UP(catalog_support, &aws_cloud, KUBERNETES(20))->extended_end);
    assert_null(LOOK_UP(catalog_support, &aws_cloud, KUBERNETES(3)));
    EACH_CLOUD (cloud) {
        Supports all = LOOK_UP(catalog_all_support, cloud);
        assert_true(all.count > 10);
        for (size_t i = 1; i < all.count; i++)
            assert_int_equal(all.items[i]->minor.minor, all.items[i - 1]->minor.minor + 1);
    }
}

static void karpenter_ranges_know_patches(void **state) {
    Version oldest, newest;
    assert_true(LOOK_UP(aws_karpenter_range, (Version){1, 0, 4}, &oldest, &newest));
    assert_true(oldest.minor == 25 && newest.minor == 30);
    assert_true(LOOK_UP(aws_karpenter_range, (Version){1, 0, 5}, &oldest, &newest));
    assert_int_equal(newest.minor, 31);
    assert_false(LOOK_UP(aws_karpenter_range, (Version){1, 99, 0}, &oldest, &newest));
    assert_string_equal(LOOK_UP(aws_first_karpenter_for, KUBERNETES(35)), "1.9.0");
    assert_null(LOOK_UP(aws_first_karpenter_for, KUBERNETES(99)));
    assert_true(text_starts_with(LOOK_UP(aws_karpenter_for, KUBERNETES(25)), "1.4."));
    assert_string_equal(LOOK_UP(aws_karpenter_for, KUBERNETES(99)),
                        LOOK_UP(catalog_addon, &aws_cloud, "karpenter")->version);
}

static void autoscaler_follows_the_minor(void **state) {
    assert_string_equal(LOOK_UP(aws_autoscaler_tag_for, KUBERNETES(30)), "v1.30.7");
    assert_string_equal(LOOK_UP(aws_autoscaler_tag_for, KUBERNETES(99)), "v1.99.0");
}

static void addons_have_their_facts(void **state) {
    const AddonFacts *network = LOOK_UP(catalog_addon, &aws_cloud, "vpc-cni");
    assert_true(!network->chart && network->needs_identity && network->before_nodes &&
                network->on_every_node);
    assert_string_equal(network->policy, "AmazonEKS_CNI_Policy");
    assert_int_equal(network->placement.count, 0);
    const AddonFacts *karpenter = LOOK_UP(catalog_addon, &aws_cloud, "karpenter");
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
