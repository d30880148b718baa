"""The boot disks of every series in data/gcp/machines.tsv. gke_takes_disk() names the sources."""

import json
import re

import pytest
from harness import ROOT, files_in, run_kc

TYPES = ("pd-standard", "pd-balanced", "pd-ssd", "hyperdisk-balanced")
VERDICTS = {
    "c2 ct3 ct3p f1 g1 t2a t2d": ("ok", "ok", "ok", "error"),
    "a2 c2d e2 n1 n2 n2d": ("ok", "ok", "ok", "warning"),
    "m1 m2": ("ok", "ok", "ok", "ok"),
    "m3": ("warning", "ok", "ok", "ok"),
    "ct5l ct5lp ct5p": ("warning", "ok", "ok", "warning"),
    "g2": ("error", "ok", "ok", "error"),
    "a3 c3 c3d z3": ("error", "ok", "ok", "ok"),
    "h3": ("error", "ok", "error", "ok"),
    "a3-ultragpu metal ct6e tpu7x": ("error", "error", "error", "ok"),
    "a4 a4x c4 c4a c4d c4n g4 h4d m4 m4n n4 n4a n4d x4": ("error", "error", "error", "ok"),
}
BY_KIND = {
    kind: dict(zip(TYPES, row, strict=True)) for kinds, row in VERDICTS.items() for kind in kinds.split()
}
HEAD = 'cluster demo { cloud = "gcp", project = "demo-project", region = "us-central1", version = 1.35\n'
SYSTEM = 'pool system { machine = "n2-standard-4", size = 3, disk { type = "pd-ssd" } }\n'


def kind_of(machine):
    if machine.endswith("-metal"):
        return "metal"
    return "a3-ultragpu" if machine.startswith("a3-ultragpu-") else machine.split("-")[0]


@pytest.fixture(scope="module")
def machines():
    """One of each kind in each series."""
    rows = [line for line in (ROOT / "data/gcp/machines.tsv").read_text().splitlines() if line[0] != "#"]
    names = [row.split("\t")[0] for row in rows[1:]]
    return list({(name.split("-")[0], kind_of(name)): name for name in names}.values())


def write_programs(folder, machines, disk=""):
    for machine in machines:
        (folder / machine).mkdir()
        pool = f'pool general {{ machine = "{machine}", size = 3\n{disk} }}'
        (folder / machine / "cluster.kc").write_text(f"{HEAD}{SYSTEM}{pool} }}\n")
    return [f"{machine}/cluster.kc" for machine in machines]


@pytest.mark.parametrize("disk", TYPES)
def test_written_disk(tmp_path, machines, disk):
    sources = write_programs(tmp_path, machines, f'disk {{ type = "{disk}" }}')
    done = run_kc("check", "--format", "json", *sources, cwd=tmp_path, status=None)
    found = dict.fromkeys(machines, "ok")
    for each in json.loads(done.stdout)["diagnostics"]:
        if each["rule"] == "gke-boot-disk":
            found[each["file"].split("/")[0]] = each["severity"]
    assert found == {machine: BY_KIND[kind_of(machine)][disk] for machine in machines}


def test_default_is_pd_balanced_wherever_that_works(tmp_path, machines):
    """Another default would replace the nodes of running clusters."""
    run_kc("compile", *write_programs(tmp_path, machines), cwd=tmp_path)
    for machine in machines:
        terraform = b"".join(files_in(tmp_path / machine / "generated/demo/terraform").values()).decode()
        usual = "pd-balanced" if BY_KIND[kind_of(machine)]["pd-balanced"] == "ok" else "hyperdisk-balanced"
        assert set(re.findall(r'disk_type += "(.*)"', terraform)) == {usual, "pd-ssd"}, machine
