"""From what the released kc wrote to what this one writes, as the real providers and Helm see it."""

import contextlib
import json
import re
import shutil

import pytest
from harness import run_kc
from support.running import RELEASED
from verify.api_server import ApiServer
from verify.programs import Cluster
from verify.replacement import plan_changes
from verify.terraform import Batch
from verify.test_helm_install import check_installed, installers
from verify.tools import require_none, scratch

PLANNED = sorted(path.parents[2].name for path in RELEASED.glob("*/generated/shop/terraform"))
NARROWED_GRANTS = re.compile(r"azurerm_role_assignment\.cluster_|google_project_iam_member\.access_")
# An update of one of these may replace nodes.
OF_NODES = re.compile(r"aws_launch_template|aws_eks_node_group|\w+_node_pool|azurerm_kubernetes_cluster\.")
TOUCHES_NO_NODE = {"node_drain_config", "timeouts"}


def released(name):
    return Cluster(name, RELEASED / name / "generated/shop", RELEASED / name / "cluster.kc")


def compiled_in_place(name, *edits, flags=()):
    folder = scratch(name) / name
    shutil.copytree(RELEASED / name, folder)
    source = folder / "cluster.kc"
    for old, new in edits:
        source.write_text(re.sub(old, new, source.read_text()))
    run_kc("compile", "cluster.kc", *flags, cwd=folder)
    return Cluster(name, folder / "generated/shop", source)


def harm_in(pair):
    yield from pair.errors
    for address, actions in pair.actions.items():
        if "delete" in actions and not NARROWED_GRANTS.match(address):
            yield f"{address} is deleted"
        elif OF_NODES.match(address) and set(pair.changed[address]) - TOUCHES_NO_NODE:
            yield f"{address} is changed"


def test_a_newer_kc_replaces_rolls_and_deletes_nothing():
    pairs = plan_changes([(released(name), compiled_in_place(name)) for name in PLANNED])
    require_none(
        f"{name}: {harm}" for name, pair in zip(PLANNED, pairs, strict=True) for harm in harm_in(pair)
    )
    assert all(["update"] in pair.actions.values() for pair in pairs)


@pytest.mark.long
def test_a_planted_roll_is_caught():
    rolled = compiled_in_place("aws-adopted", ("size = 3", "size = 3, disk { size = 70Gi }"))
    (pair,) = plan_changes([(released("aws-adopted"), rolled)])
    assert list(harm_in(pair)) == ["aws_launch_template.own is changed"]


def test_stores_are_forgotten_and_a_protected_cluster_is_not_replaced():
    off = compiled_in_place("gcp", (r"encryption += true|log_retention += 365", ""))
    renamed = compiled_in_place("gcp", ("zonal += true", 'zonal = true, name = "other"'))
    forgetting, replacing = plan_changes([(released("gcp"), off)]) + plan_changes(
        [(released("gcp"), renamed)]
    )
    assert forgetting.actions["google_kms_crypto_key.secrets"] == ["forget"]
    assert forgetting.actions["google_logging_project_bucket_config.this"] == ["forget"]
    assert list(harm_in(forgetting)) == ["google_logging_project_sink.this is deleted"]
    assert any("prevent_destroy" in error for error in replacing.errors)


@pytest.fixture
def server():
    with contextlib.ExitStack() as stack:
        started = ApiServer(None)
        stack.callback(started.stop)
        yield started


def is_alive(server, namespace):
    return server.get(f"/api/v1/namespaces/{namespace}")["status"]["phase"] == "Active"


NO_SECRET = (r"secret note .*", "")


def test_a_released_namespace_survives_the_upgrade_and_a_destroy(server):
    batch = Batch(installers(released("gcp"), server)).apply()
    batch.write(installers(compiled_in_place("gcp", NO_SECRET), server))
    batch.apply()
    assert is_alive(server, "team")
    batch.run("destroy", "-auto-approve")
    assert is_alive(server, "team")


def test_the_released_output_deleted_its_namespace(server):
    Batch(installers(released("gcp"), server)).apply().run("destroy", "-auto-approve")
    assert not is_alive(server, "team")


@pytest.mark.parametrize("exists", [False, True])
def test_a_named_namespace_may_exist_and_outlives_its_block(server, exists):
    if exists:
        server.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "other"}})
    batch = Batch(installers(compiled_in_place("gcp", ('"team"', '"other"')), server)).apply()
    assert server.get("/api/v1/namespaces/other/secrets/note")
    labels = server.get("/api/v1/namespaces/other")["metadata"]["labels"]
    assert ("app.kubernetes.io/managed-by" in labels) != exists
    batch.write(installers(compiled_in_place("gcp", NO_SECRET), server))
    batch.apply()
    assert is_alive(server, "other")


def test_the_manuals_steps_move_installs_to_a_second_root(server):
    note = "/api/v1/namespaces/team/secrets/note"
    first = Batch(installers(compiled_in_place("gcp"), server)).apply()
    installed = server.get(note)["metadata"]["uid"]
    ids = {
        f"helm_release.{each['name']}": "{namespace}/{name}".format(**each["instances"][0]["attributes"])
        for each in json.loads(first.run("state", "pull"))["resources"]
        if each["type"] == "helm_release"
    }
    first.run("state", "rm", *(each for each in first.run("state", "list").split() if "helm_release" in each))
    first.run("destroy", "-auto-approve")

    separate = ("cluster shop {", 'cluster shop { in_cluster = "separate"')
    (root,) = installers(compiled_in_place("gcp", separate, flags=["--unset", "in_cluster"]), server)
    second = Batch([root])
    for address, release in ids.items():
        second.run("import", f"module.{root.name}.{address}", release)
    check_installed(server, second.apply())
    assert server.get(note)["metadata"]["uid"] == installed
