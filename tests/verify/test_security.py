"""trivy finds nothing high or critical in default output, apart from what accepted_findings.tsv gives a reason for."""

import csv
import json
import shutil

import pytest
from support.program import items, overlay, render
from support.variations import CLOUDS, pool_kinds, smallest
from verify.programs import compile_files, specimen
from verify.tools import HERE, require_none, run_tool, scratch

# Blocks that only add to a cluster. No field here loosens a default.
ADDITIONS = 'workload api/image = "registry.example.org/api:1.0"; storage fast/; address ingress/'
FLAGS = "--skip-check-update --skip-version-check --disable-telemetry --severity HIGH,CRITICAL --format json --quiet"

pytestmark = pytest.mark.xdist_group("security")


def default_cluster(cloud):
    karpenter = '; pool burst/kind = "karpenter"' * ("karpenter" in pool_kinds(cloud))
    program = overlay(smallest(cloud), items(ADDITIONS + karpenter))
    (cluster,) = compile_files(cloud, {"cluster.kc": render(program)})
    return cluster


@pytest.fixture(scope="module")
def findings():
    """By folder, each check that failed and where. trivy is slow to start, so it sees them all at once."""
    faulty = specimen().with_fault("terraform/pools.tf", r'(http_tokens +=) "required"', r'\1 "optional"')
    faulty = faulty.with_fault("k8s/workload-api.yaml", "readOnlyRootFilesystem: true", "privileged: true")
    clusters = {cloud: default_cluster(cloud) for cloud in CLOUDS} | {
        "specimen": specimen(),
        "faulty": faulty,
    }
    folder = scratch("trivy")
    for name, cluster in clusters.items():
        shutil.copytree(cluster.folder, folder / name, ignore=shutil.ignore_patterns("pulumi*", "charts"))
    found = {name: {} for name in clusters}
    for result in json.loads(run_tool("trivy", "config", *FLAGS.split(), folder))["Results"]:
        for each in result.get("Misconfigurations", []):
            found[result["Target"].partition("/")[0]][each["ID"]] = f"{result['Target']}: {each['Message']}"
    return found


def accepted():
    with (HERE / "accepted_findings.tsv").open() as table:
        return {row["check"] for row in csv.DictReader(table, delimiter="\t") if row["reason"]}


def test_default_output(findings):
    found = {check: text for name, own in findings.items() if name != "faulty" for check, text in own.items()}
    require_none(f"{check} {found[check]}" for check in found.keys() - accepted())
    require_none(f"{check} is no longer found: take it off the list" for check in accepted() - found.keys())


def test_planted_faults_are_caught(findings):
    assert findings["faulty"].keys() - accepted() >= {"AWS-0130", "KSV-0014", "KSV-0017"}
