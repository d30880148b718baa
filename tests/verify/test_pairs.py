"""The generated programs hold every pair of options that kc accepts together."""

import pytest
from support.generator import all_pairs, completing, draft_of, options, usable_options
from verify.programs import compile_files
from verify.test_pulumi_types import check_types
from verify.test_terraform import validate

AT_ONCE = 50


def test_each_field_has_an_option_that_kc_accepts(generated_cloud):
    """One that is always refused would drop out of the generated programs without a word."""
    assert {name for name in options(generated_cloud) if "=" not in name} <= usable_options(generated_cloud)


@pytest.mark.long
def test_the_pairs_that_chance_left_out(generated_cloud, pytestconfig, record_property):
    first, count = pytestconfig.option.seed, pytestconfig.option.count
    wanted = all_pairs(generated_cloud)
    missing = set(wanted)
    for seed in range(first, first + count):
        missing -= draft_of(generated_cloud, seed).pairs
    drafts, refused = completing(generated_cloud, missing)
    assert missing - refused <= set().union(*(draft.pairs for draft in drafts))
    record_property(
        "figures",
        f"{generated_cloud}: of {len(wanted)} pairs of options, {len(wanted - missing)} are in the {count} seeded "
        f"programs, {len(missing - refused)} in {len(drafts)} more, and kc refuses {len(refused)}",
    )
    for start in range(0, len(drafts), AT_ONCE):
        numbered = enumerate(drafts[start : start + AT_ONCE], start)
        clusters = [
            each for number, draft in numbered for each in compile_files(f"pairs-{number}", draft.files)
        ]
        validate(clusters, "terraform")
        check_types(clusters)
