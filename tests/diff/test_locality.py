"""Adding a pool, a zone or a taint changes only the generated lines that it must, and no address."""

import difflib
import re

import pytest
from support.program import items, overlay, render
from support.variations import CLOUDS, smallest, tables

ZONES = {"aws": '"us-east-2%s"', "azure": "%s", "gcp": '"us-central1-%s"'}
MAY_CHANGE = {
    "a pool": r"$^",
    "a taint": r"$^",
    "a zone": r"subnet_?[iI]ds|\bzones\b|node_?[lL]ocations",
}
ADDS = {"a pool": "another", "a taint": "dedicated", "a zone": r"us.east.2c|us-central1-c|\"3\""}


def sides(cloud, edit):
    pool = tables(cloud).BLOCKS["pool:managed"][1] + "; size = 0..6"
    base = overlay(
        smallest(cloud), items(pool, "cluster demo/pool apps"), items("pool general/system = true")
    )
    if edit == "a zone":
        names = [ZONES[cloud] % each for each in ("123" if cloud == "azure" else "abc")]
        return [overlay(base, items(f"zones = [{', '.join(names[:count])}]")) for count in (2, 3)]
    if edit == "a pool":
        return base, overlay(items(pool, "cluster demo/pool another"), base)  # before the others
    return base, overlay(base, items('pool apps/taints = "dedicated=batch:NoSchedule"'))


def code(project, program):
    project.write("c.kc", render(program))
    project.kc("compile", "c.kc")
    files = project.files("generated/demo")
    return {name: text.decode() for name, text in files.items() if name.endswith((".tf", ".js", ".yaml"))}


def addresses(files):
    return set(re.findall(r'(?m)^resource "\w+" "\w+"|new [\w.]+\(\s*"[^"]+"', "".join(files.values())))


def statements(text):
    """Its lines, with each list on one, since a list that grows may be wrapped."""
    text = re.sub(r"\[[^][{}]*\]", lambda found: re.sub(r"\s+|,\s*(?=\])", "", found[0]), text)
    return [re.sub(r" +", " ", line) for line in text.splitlines()]


@pytest.mark.parametrize("edit", MAY_CHANGE)
@pytest.mark.parametrize("cloud", CLOUDS)
def test_an_addition_leaves_the_rest_alone(project, cloud, edit):
    old, new = (code(project, program) for program in sides(cloud, edit))
    assert addresses(old) <= addresses(new)
    gone, added = [], []
    for name, text in old.items():
        for line in difflib.unified_diff(statements(text), statements(new[name]), n=0, lineterm=""):
            if line[0] in "+-" and line[:3] not in ("+++", "---"):
                (added if line[0] == "+" else gone).append(line)
    assert re.search(ADDS[edit], "\n".join(added))
    assert [line for line in gone if not re.search(rf"{MAY_CHANGE[edit]}|depends_?[oO]n", line)] == []
