"""Every type that a `resource` block takes goes before the judges, and its impacts before the real provider.

resources/CLOUD.txt is a program in which <<OLD|NEW>> stands for OLD. Each is also one edit, to NEW. The edits
must reach every argument that has a row in data/resources/impacts.tsv. Each program ends with patches that are
written once, which the same judges see.
"""

import functools
import json
import re

import pytest
from harness import ROOT, run_kc
from support.variations import CLOUDS
from verify.forecast import disagreements
from verify.plans import plans_of
from verify.programs import Cluster, compile_files
from verify.replacement import plan_changes
from verify.test_parity import check_parity
from verify.test_pulumi_types import check_types
from verify.test_terraform import check_layout, validate
from verify.tools import HERE, require_none, scratch

CHOICE = re.compile(r"<<([^|\n]*)\|(.*?)>>")
BLOCK = re.compile(r'resource "(\w+)\.(\w+)" \{')
each_cloud = pytest.mark.parametrize("life_cloud", CLOUDS)


def rows_of(name):
    lines = [line for line in (ROOT / "data" / name).read_text().splitlines() if line and line[0] != "#"]
    return [dict(zip(lines[0].split("\t"), line.split("\t"), strict=False)) for line in lines[1:]]


def types_on(cloud):
    return {row["type"] for row in rows_of("resources/types.tsv") if row["cloud"] == cloud}


def sample_text(cloud):
    return (HERE / f"resources/{cloud}.txt").read_text().partition("\n")[2]


def program(cloud, edit=None):
    return CHOICE.sub(lambda found: found[2 if found.start() == edit else 1], sample_text(cloud))


@functools.cache
def clusters(cloud):
    return tuple(compile_files(f"resources-{cloud}", {"cluster.kc": program(cloud)}))


@each_cloud
def test_the_sample_or_a_golden_has_every_type(life_cloud):
    goldens = "".join(path.read_text() for path in (ROOT / "tests/golden/expected").rglob("*.tf"))
    judged = {kind for kind, _ in BLOCK.findall(program(life_cloud))} | set(
        re.findall(r'(?m)^resource "(\w+)"', goldens)
    )
    assert types_on(life_cloud) - judged == set()


@pytest.mark.long
@each_cloud
def test_terraform_takes_every_type(life_cloud):
    for tool in ("terraform", "tofu"):
        check_layout(clusters(life_cloud), tool)
        validate(clusters(life_cloud), tool)


@pytest.mark.long
@each_cloud
def test_pulumi_agrees_on_every_type(life_cloud):
    check_parity(plans_of(clusters(life_cloud)))


def attributes_of(kind):
    """Each path that kc may take for a value, with an index after each list of blocks."""
    rows = {row["path"]: row for row in rows_of("providers.tsv") if row["type"] == kind}
    for path, row in rows.items():
        steps = path.split(".")
        above = [rows[".".join(steps[:count])] for count in range(1, len(steps))] if path != "." else []
        is_value = row["shape"] in ("string", "number", "bool") or (row["shape"], row["output"][0]) == (
            "list",
            "s",
        )
        is_reached = all(each["output"] != "-" and "u" not in each["flags"] for each in above)
        if is_value and is_reached and row["output"] != "-" and not path.endswith("_wo"):
            indexes = ["[0]" * ("l" in each["flags"]) for each in above] + [""]
            yield ".".join(map(str.__add__, steps, indexes))


def test_pulumi_has_every_argument_and_attribute():
    programs = []
    for cloud in CLOUDS:
        kinds = sorted({kind for kind, _ in BLOCK.findall(program(cloud))})
        uses = [f"resource.{kind}.a.{path}" for kind in kinds for path in attributes_of(kind)]
        assert len(uses) > 300
        text = re.sub(r"\}\s*\Z", f"output all {{ value = [{', '.join(uses)}] }}\n}}\n", program(cloud))
        programs += compile_files(f"attributes-{cloud}", {"cluster.kc": text})
    check_types(programs)


def planned_edits(cloud):
    """For each edit: its block's address, what kc says of it, and what the provider plans."""
    folder, text = scratch("resource-edits"), sample_text(cloud)
    starts = [found.start() for found in CHOICE.finditer(text)]
    for edit in (None, *starts):
        (folder / str(edit)).mkdir()
        loose = BLOCK.sub(r"\g<0> protect = false,", program(cloud, edit))
        (folder / f"{edit}/cluster.kc").write_text(loose.replace("false,}", "false }"))
        run_kc("compile", "--target", "terraform", "cluster.kc", cwd=folder / str(edit))
    old, *new = (
        Cluster("edit", folder / f"{edit}/generated/shop", folder / f"{edit}/cluster.kc")
        for edit in (None, *starts)
    )
    for edit, pair in zip(starts, plan_changes([(old, each) for each in new]), strict=True):
        said = run_kc("diff", "--format", "json", "None/cluster.kc", f"{edit}/cluster.kc", cwd=folder)
        yield ".".join(BLOCK.findall(text[:edit])[-1]), json.loads(said.stdout)["changes"], pair


@pytest.mark.long
@each_cloud
def test_the_provider_agrees_with_each_impact(life_cloud):
    faults, reached = [], set()
    for address, changes, pair in planned_edits(life_cloud):
        (effect,) = [each for change in changes for each in change["resources"] if each["address"] == address]
        steps = effect["path"].split(".")
        reached |= {(address.split(".")[0], ".".join(steps[:count])) for count in range(1, len(steps) + 1)}
        found = pair.errors or list(disagreements(pair.actions, pair.replace_paths, changes))
        if effect["impact"] == "unknown" or pair.actions.get(address) in (None, ["no-op"]):
            found.append(f"kc says {effect['impact']}, and the provider plans {pair.actions.get(address)}")
        faults += [f"{address} {effect['path']}: {fault}" for fault in found]
    for row in rows_of("resources/impacts.tsv"):
        kind = row["type"].removeprefix("resource.")
        if kind in types_on(life_cloud) and row["when"] != "follows":
            faults += [
                f"no edit reaches {kind} {path}"
                for path in row["paths"].split()
                if (kind, path) not in reached
            ]
    require_none(faults)
