"""`kc diff --state`: the examples, edited, against the states that applying them left."""

import json
import re

import pytest
from harness import ROOT
from support.states import CANARY, CLUSTER_TYPES, attributes_of, entry, instance_of, own_state, with_entries


def compare(project, cloud, *flags, edit=("", ""), state=None, status=0):
    source = (ROOT / f"examples/{cloud}.kc").read_text()
    assert re.search(edit[0], source)
    project.write("cluster.kc", re.sub(*edit, source, count=1))
    project.write("terraform.tfstate", json.dumps(state or own_state(cloud)))
    done = project.kc("diff", *flags, "--state", "terraform.tfstate", "cluster.kc", status=status)
    assert CANARY not in done.stdout + done.stderr
    return done


def effects(project, cloud, **options):
    """The action and the impact, by address and path."""
    changes = json.loads(compare(project, cloud, "--format=json", **options).stdout)["changes"]
    found = [each for change in changes for each in change["resources"]]
    return {
        f"{each['address']} {each['path'] or ''}".strip(): (each["action"], each["impact"]) for each in found
    }


def added(items):
    return r"(?m)^cluster .*\{\n", rf"\g<0>{items}\n"


@pytest.mark.parametrize("cloud", CLUSTER_TYPES)
def test_what_was_applied_differs_only_where_an_input_may(project, cloud):
    assert {impact for _, impact in effects(project, cloud).values()} <= {"unknown"}


@pytest.mark.parametrize(
    ("cloud", "edit", "place", "expected"),
    [
        (
            "aws",
            (r"size += 2\.\.6", "size = 2..9"),
            "aws_eks_node_group.general scaling_config.max_size",
            ("update", "in-place"),
        ),
        ("aws", added("logs = false"), "aws_cloudwatch_log_group.cluster", ("delete", "removes")),
        (
            "aws",
            added('pool more { machine = "m7g.large", size = 1 }'),
            "aws_eks_node_group.more",
            ("create", "adds"),
        ),
        ("aws", added('name = "other"'), "aws_eks_cluster.this name", ("replace", "refused")),
        (
            "azure",
            added('dns_prefix = "other"'),
            "azurerm_kubernetes_cluster.this dns_prefix",
            ("replace", "refused"),
        ),
        (
            "gcp",
            added('tags = { team = "a" }'),
            "google_container_cluster.this resource_labels",
            ("update", "in-place"),
        ),
    ],
)
def test_an_edit_has_its_impact(project, cloud, edit, place, expected):
    assert effects(project, cloud, edit=edit)[place] == expected


def test_a_replacement_spreads_to_what_refers_to_it(project):
    assert (
        effects(project, "aws", edit=added('name = "other"'))["aws_eks_node_group.general cluster_name"][0]
        == "replace"
    )


def test_drift_that_the_state_has_recorded_is_seen(project):
    state = own_state("aws")
    attributes_of(state, "aws_eks_node_group")["instance_types"] = ["t3.small"]
    assert effects(project, "aws", state=state)["aws_eks_node_group.general instance_types"][0] == "replace"


def test_an_argument_that_the_provider_keeps_is_no_change(project):
    state, before = own_state("aws"), effects(project, "aws")
    attributes_of(state, "aws_eks_node_group")["release_version"] = "1.35.0-20260101"
    assert effects(project, "aws", state=state) == before


def test_a_tainted_resource_is_replaced(project):
    state = own_state("gcp")
    instance_of(state, "google_container_node_pool")["status"] = "tainted"
    assert "replace" in {
        action for place, (action, _) in effects(project, "gcp", state=state).items() if "node_pool" in place
    }


def test_what_only_the_state_has_is_deleted_unless_it_is_forgotten(project):
    state = with_entries(
        own_state("aws"), entry("module.db.aws_db_instance.main", id="a"), entry("time_sleep.wait", id="b")
    )
    found = effects(project, "aws", state=state)
    assert found["module.db.aws_db_instance.main"] == ("delete", "removes")
    assert found["time_sleep.wait"] == ("delete", "in-place")
    found = effects(project, "aws", state=state, edit=added('terraform { forget = "module.db" }'))
    assert found["module.db.aws_db_instance.main"] == ("forget", "in-place")


def test_adopt_is_followed(project):
    state = own_state("aws")
    next(each for each in state["resources"] if each["type"] == "aws_vpc")["name"] = "main"
    assert effects(project, "aws", state=state)["aws_vpc.main"] == ("delete", "removes")
    found = effects(project, "aws", state=state, edit=added('adopt "aws_vpc.this" { from = "aws_vpc.main" }'))
    assert {place: each for place, each in found.items() if "vpc." in place} == {
        "aws_vpc.this address": ("move", "none")
    }


def test_what_is_adopted_from_elsewhere_is_unknown(project):
    state = own_state("aws")
    state["resources"] = [each for each in state["resources"] if each["type"] != "aws_vpc"]
    found = effects(project, "aws", state=state, edit=added('adopt "aws_vpc.this" { id = "vpc-0a1b2c3d" }'))
    assert found["aws_vpc.this"] == ("update", "unknown")


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_fail_on(project, form):
    edit = added("logs = false")
    assert (
        "aws_cloudwatch_log_group.cluster"
        in compare(project, "aws", f"--format={form}", "--fail-on=removes", edit=edit, status=1).stdout
    )


def test_a_state_that_cannot_be_read_is_an_error(project):
    assert "version 3" in compare(project, "aws", state={"version": 3}, status=1).stderr
