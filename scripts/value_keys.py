#!/usr/bin/env python3
"""Lists the keys that each add-on's values may have, from local checkouts of their sources.

The lists are in data/aws/values/ or, for a chart that several clouds install, in data/kubernetes/values/.
A line is a path and its JSON types. Below a path that ends in "*" any key will do.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from checkout import Checkout, version_key
from refresh_catalog import DATA, OLDEST_KUBERNETES, Table

Keys = dict[str, str]

# Option: project, then each chart with its folder and the tag of its version ("HEAD" where there is none).
CHARTS = {
    "karpenter": (
        "aws/karpenter-provider-aws",
        {"karpenter": ("charts", "v{}"), "karpenter-crd": ("charts", "v{}")},
    ),
    "eks-charts": (
        "aws/eks-charts",
        {"aws-load-balancer-controller": ("stable", "HEAD"), "aws-efa-k8s-device-plugin": ("stable", "HEAD")},
    ),
    "autoscaler": (
        "kubernetes/autoscaler",
        {"cluster-autoscaler": ("cluster-autoscaler/charts", "cluster-autoscaler-chart-{}")},
    ),
    "neuron": ("aws-neuron/neuron-helm-charts", {"neuron-helm-chart": ("charts", "HEAD")}),
    "termination-handler": (
        "aws/aws-node-termination-handler",
        {"aws-node-termination-handler": ("config/helm", "HEAD")},
    ),
    "nvidia": ("NVIDIA/k8s-device-plugin", {"nvidia-device-plugin": ("deployments/helm", "v{}")}),
}
SHARED_CHARTS = {"nvidia-device-plugin"}
SCHEMAS = "plumdog/eks-addon-configuration"

# The templates copy these whole, so their defaults are only examples.
FREE_FORM = {"affinity", "daemonsetAffinity", "extraArgs", "nodeSelector", "resources"}
MAX_DEPTH = 3
TYPES = {bool: "boolean", int: "integer,number", float: "integer,number", str: "string", list: "array"}


def chart_keys(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if not isinstance(value, dict):
            yield prefix + key, TYPES.get(type(value), "any")
        elif not value or key in FREE_FORM or prefix.count(".") + 1 == MAX_DEPTH:
            yield f"{prefix}{key}.*", "any"
        else:
            yield from chart_keys(value, f"{prefix}{key}.")


def resolve(root: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    while "$ref" in schema:
        steps, schema = schema["$ref"].split("/")[1:], root
        for step in steps:
            schema = schema[step]
    return schema


def schema_keys(root: dict[str, Any], schema: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, child in resolve(root, schema).get("properties", {}).items():
        child = resolve(root, child)
        kinds = child.get("type", "any")
        kinds = [kinds] if isinstance(kinds, str) else kinds
        if (
            child.get("properties")
            and not child.get("additionalProperties")
            and prefix.count(".") + 1 < MAX_DEPTH
        ):
            yield from schema_keys(root, child, f"{prefix}{key}.")
        elif "object" in kinds:
            yield f"{prefix}{key}.*", "any"
        else:
            yield prefix + key, ",".join(sorted(kinds))


def write(name: str, source: str, keys: Keys) -> None:
    lines = [f"# Source: {source}.", *(f"{path}\t{keys[path]}" for path in sorted(keys)), ""]
    owner = "kubernetes" if name in SHARED_CHARTS else "aws"
    (DATA / owner / "values" / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")


def list_chart(folder: Path, project: str, chart: str, place: tuple[str, str], version: str) -> None:
    source = Checkout(folder, place[1].format(version))
    path = f"{place[0]}/{chart}"
    found = yaml.safe_load(source.read(f"{path}/Chart.yaml"))["version"].removeprefix("v")
    if source.revision == "HEAD" and found != version:
        raise SystemExit(f"{folder}: check out the commit at which {chart} has version {version}")
    keys = dict(chart_keys(yaml.safe_load(source.read(f"{path}/values.yaml"))))
    where = f"{path}/values.yaml in github.com/{project} (Apache-2.0)"
    write(chart, f"{where}, {source.snapshot()}, version {version}", keys)


def default_versions(source: Checkout, addon: str) -> list[str]:
    versions = [
        build["addonVersion"]
        for build in json.loads(source.read(f"data/{addon}/addon.json"))["addonVersions"]
        if any(
            fit["defaultVersion"] and version_key(fit["clusterVersion"]) >= version_key(OLDEST_KUBERNETES)
            for fit in build["compatibilities"]
        )
    ]
    return sorted(versions, key=version_key)


def list_managed(source: Checkout, addon: str) -> None:
    """kc leaves the version to EKS, so a key counts only if the default for every supported minor has it."""
    versions = default_versions(source, addon)
    schemas = [json.loads(source.read(f"data/{addon}/configurations/{version}.json")) for version in versions]
    each = [dict(schema_keys(schema, schema)) for schema in schemas]
    keys = {path: kinds for path, kinds in each[0].items() if all(path in other for other in each)}
    where = f"EKS's schemas as recorded in github.com/{SCHEMAS} (MIT), {source.snapshot()}"
    write(addon, f"{where}; the keys common to {', '.join(versions)}", keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, (project, _) in {**CHARTS, "schemas": (SCHEMAS, {})}.items():
        parser.add_argument(
            f"--{option}", dest=option, type=Path, metavar="DIR", help=f"github.com/{project}"
        )
    folders = vars(parser.parse_args())
    if not any(folders.values()):
        parser.error("name at least one checkout")
    addons = Table(DATA / "aws" / "addons.tsv").rows.values()
    versions = {addon["chart"]: addon["version"] for addon in addons}
    for option, (project, charts) in CHARTS.items():
        for chart, place in charts.items() if folders[option] else ():
            list_chart(folders[option], project, chart, place, versions[chart.removesuffix("-crd")])
    for addon in addons:
        if folders["schemas"] and addon["chart"] == "-":
            list_managed(Checkout(folders["schemas"]), addon["name"])


if __name__ == "__main__":
    main()
