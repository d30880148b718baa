#!/usr/bin/env python3
"""Refreshes the catalogue's tables from local git checkouts of their sources.

It adds rows and updates the cells that a source knows, and never removes a row. docs/catalog.md lists what it
leaves to be edited.
"""

import argparse
import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml
from checkout import Checkout, version_key

DATA = Path(__file__).resolve().parent.parent / "data"
OLDEST_KUBERNETES = "1.31"  # for which add-ons are listed


class Table:
    def __init__(self, path: Path) -> None:
        lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line]
        self.comments = [line for line in lines if line.startswith("#")]
        self.columns, *rows = (line.split("\t") for line in lines if not line.startswith("#"))
        self.rows = {row[0]: dict(zip(self.columns, row, strict=True)) for row in rows}

    def update(self, key: str, cells: dict[str, Any], when_new: dict[str, str] | None = None) -> None:
        row = self.rows.setdefault(key, {self.columns[0]: key, **(when_new or {})})
        row.update({column: str(value) for column, value in cells.items()})

    def add_zones(self, region: str, zones: Iterable[str]) -> None:
        """A source sees one account's zones, so those known already stay."""
        known = self.rows.get(region, {}).get("zones", "-").split(",")
        merged = sorted({*known, *zones} - {"-"}, key=lambda zone: (len(zone), zone))
        self.update(region, {"zones": ",".join(merged) or "-"})

    def credit(self, source: str, snapshot: str) -> None:
        lead = f"# Refreshed from {source}, "
        self.comments = [line for line in self.comments if not line.startswith(lead)] + [f"{lead}{snapshot}."]

    def write(self, path: Path) -> None:
        by_version = self.columns[0] != "name"
        keys = sorted(self.rows, key=version_key) if by_version else sorted(self.rows)
        rows = ["\t".join(self.rows[key][column] for column in self.columns) for key in keys]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([*self.comments, "\t".join(self.columns), *rows, ""]), encoding="utf-8")


Open = Callable[[str], Table]


def mebibytes(gibibytes: object) -> int:
    return int(Decimal(str(gibibytes)) * 1024)


def releases_of(source: Checkout, product: str) -> list[dict[str, str]]:
    front_matter = source.read(f"products/{product}.md").split("---\n")[1]
    return list(yaml.load(front_matter, yaml.BaseLoader)["releases"])


def refresh_versions(source: Checkout, table_at: Open) -> None:
    products = {"aws": "amazon-eks", "azure": "azure-kubernetes-service", "gcp": "google-kubernetes-engine"}
    for cloud, product in products.items():
        table = table_at(f"{cloud}/versions.tsv")
        for release in releases_of(source, product):
            minor, end, extended = release["releaseCycle"], release["eol"], release.get("eoes", "")
            too_old = version_key(minor) < min(map(version_key, table.rows))
            # Google's own schedule, which the table holds, differs from this source by months.
            if too_old or not end[:1].isdigit() or (cloud == "gcp" and minor in table.rows):
                continue
            table.update(minor, {"standard_end": end}, when_new={"extended_end": "-"})
            if extended[:1].isdigit():
                table.update(minor, {"extended_end": extended})


def ec2_cells(machine: dict[str, Any]) -> dict[str, Any]:
    network = machine["NetworkInfo"]
    card = next(
        c for c in network["NetworkCards"] if c["NetworkCardIndex"] == network["DefaultNetworkCardIndex"]
    )
    gpus = machine.get("GpuInfo", {}).get("Gpus", [])
    arm = any(arch.startswith("arm64") for arch in machine["ProcessorInfo"]["SupportedArchitectures"])
    return {
        "arch": "arm64" if arm else "amd64",
        "vcpus": machine["VCpuInfo"]["DefaultVCpus"],
        "memory_mib": machine["MemoryInfo"]["SizeInMiB"],
        "gpus": sum(gpu["Count"] for gpu in gpus),
        "accelerator": "neuron"
        if "NeuronInfo" in machine
        else gpus[0]["Manufacturer"].lower()
        if gpus
        else "-",
        "interfaces": card["MaximumNetworkInterfaces"],
        "addresses": network["Ipv4AddressesPerInterface"],
        "hypervisor": "metal" if machine["BareMetal"] else machine["Hypervisor"],
    }


def refresh_aws(source: Checkout, table_at: Open) -> None:
    machines = table_at("aws/machines.tsv")
    for name, machine in json.loads(source.read("moto/ec2/resources/instance_types.json")).items():
        machines.update(name, ec2_cells(machine))
    regions = table_at("aws/regions.tsv")
    folder = "moto/ec2/resources/instance_type_offerings/availability-zone"
    for file in source.files(folder):
        region = file.removesuffix(".json")
        places = {
            offer["Location"].removeprefix(region) for offer in json.loads(source.read(f"{folder}/{file}"))
        }
        if letters := [place for place in places if len(place) == 1]:
            regions.add_zones(region, letters)


def refresh_azure(source: Checkout, table_at: Open) -> None:
    machines, regions = table_at("azure/machines.tsv"), table_at("azure/regions.tsv")
    for file in source.files("data"):
        dump = json.loads(source.read(f"data/{file}")) if re.fullmatch(r"[a-z0-9]+\.json", file) else {}
        if not isinstance(dump, dict) or not {"region", "skus"} <= dump.keys():
            continue
        regions.add_zones(dump["region"], {zone for size in dump["skus"] for zone in size["zones"]})
        for size in dump["skus"]:
            name = size["name"]
            arch = "arm64" if size["cpuArchitecture"].lower() == "arm64" else "amd64"
            machines.update(
                name,
                {"arch": arch, "vcpus": size["vCPUs"], "memory_mib": mebibytes(size["memoryGB"])},
                when_new={
                    "gpus": "?" if name.startswith("Standard_N") else "0",
                    "ephemeral_gib": "?" if size["ephemeralOSDisk"] else "0",
                    "old": "no",
                },
            )


def offered_cell(offering: set[str], everywhere: set[str]) -> str:
    lacking = everywhere - offering
    if not offering or not lacking:
        return "*" if offering else "?"
    return (
        ",".join(f"!{name}" for name in sorted(lacking))
        if len(lacking) < len(offering)
        else ",".join(sorted(offering))
    )


def refresh_gcp(source: Checkout, table_at: Open) -> None:
    def read(name: str) -> Iterable[dict[str, str]]:
        return csv.DictReader(source.read(f"tools/{name}.csv").splitlines(), delimiter=";")

    machines, regions = table_at("gcp/machines.tsv"), table_at("gcp/regions.tsv")
    for zone in read("zones"):
        regions.add_zones(zone["REGION"], [zone["NAME"].removeprefix(zone["REGION"] + "-")])
    offering = defaultdict(set)
    for offer in read("machinetyperegion"):
        offering[offer["NAME"]].add(offer["ZONE"])
    for machine in read("machinetypes"):
        name = machine["NAME"]
        series = name.split("-")[0]
        machines.update(
            name,
            {
                "vcpus": machine["CPUS"],
                "memory_mib": mebibytes(machine["MEMORY_GB"]),
                "deprecated": "yes" if machine["DEPRECATED"] else "no",
                "regions": offered_cell(offering[name], set(regions.rows)),
            },
            when_new={
                "arch": "arm64" if series.endswith("a") or series == "a4x" else "amd64",
                "gpus": "?" if series[0] in "ag" else "0",
            },
        )


def minor_of(release: str) -> str:
    return release.rsplit(".", 1)[0]


def refresh_karpenter(source: Checkout, table_at: Open) -> None:
    table = table_at("aws/karpenter.tsv")
    matrix = yaml.load(source.read("hack/docs/compatibilitymatrix_gen/compatibility.yaml"), yaml.BaseLoader)
    ranges = {row["appVersion"].replace("x", "0"): row for row in matrix["compatibility"]}
    for release in source.releases("v"):
        earlier = [
            first
            for first in ranges
            if minor_of(first) == minor_of(release) and version_key(first) <= version_key(release)
        ]
        if first := max(earlier, key=version_key, default=""):
            oldest, newest = ranges[first]["minK8sVersion"], ranges[first]["maxK8sVersion"]
            table.update(first, {"latest": release, "oldest_kubernetes": oldest, "newest_kubernetes": newest})


def refresh_autoscaler(source: Checkout, table_at: Open) -> None:
    table = table_at("aws/autoscaler.tsv")
    oldest = min(map(version_key, table.rows))
    for release in source.releases("cluster-autoscaler-"):
        if version_key(minor_of(release)) >= oldest:
            table.update(minor_of(release), {"release": release})


def range_cells(minors: list[str]) -> dict[str, str]:
    return {"oldest_kubernetes": minors[0], "newest_kubernetes": minors[-1]}


def refresh_builds(source: Checkout, table_at: Open) -> None:
    ranges, defaults = table_at("aws/builds.tsv"), table_at("aws/default-builds.tsv")
    offers = table_at("aws/offers.tsv")
    # The Marketplace's add-ons, which are left out, are called PUBLISHER_PRODUCT.
    for name in (name for name in source.files("data") if re.fullmatch(r"[a-z0-9-]+", name)):
        releases = defaultdict(list)
        for build in json.loads(source.read(f"data/{name}/addon.json"))["addonVersions"]:
            minors = sorted((fit["clusterVersion"] for fit in build["compatibilities"]), key=version_key)
            if minors and version_key(minors[-1]) >= version_key(OLDEST_KUBERNETES):
                offers.update(f"{name}_{build['addonVersion']}", range_cells(minors))
            for fit in build["compatibilities"]:
                key = f"{name}_{fit['clusterVersion']}"
                if version_key(fit["clusterVersion"]) < version_key(OLDEST_KUBERNETES):
                    continue
                releases[key].append(build["addonVersion"].removeprefix("v").split("-")[0])
                if fit["defaultVersion"]:
                    defaults.update(key, {"build": build["addonVersion"]})
        for key, offered in releases.items():
            offered.sort(key=version_key)
            ranges.update(key, {"oldest": offered[0], "newest": offered[-1]})


def kyverno_chart(release: str) -> str:
    """Its chart 3.0 came with release 1.10, and 2.6 with 1.8; each has risen in step since."""
    minor = int(release.split(".")[1])
    return f"3.{minor - 10}" if minor >= 10 else f"2.{minor - 2}"


def refresh_applications(source: Checkout, table_at: Open) -> None:
    table = table_at("kubernetes/applications.tsv")
    for product, chart in {"istio": "istiod", "keda": "keda", "kyverno": "kyverno"}.items():
        for release in releases_of(source, product):
            name = release["releaseCycle"]
            supported = release.get("supportedKubernetesVersions") or release.get("supportedK8sVersions", "")
            if minors := re.findall(r"1\.\d+", supported):
                version = kyverno_chart(name) if product == "kyverno" else name
                table.update(f"{chart}_{version}", {"release": name, **range_cells(minors)})


def refresh_mesh(source: Checkout, table_at: Open) -> None:
    table = table_at("kubernetes/applications.tsv")
    page = source.read("articles/aks/istio-support-policy.md")
    for minor, supported in re.findall(r"(?m)^\| asm-1-(\d+) \|(?:[^|]*\|){3}([^|]*)\|", page):
        minors = re.findall(r"1\.\d+", supported)
        table.update(f"asm_1.{minor}", {"release": f"1.{minor}", **range_cells(minors)})


def refresh_pluto(source: Checkout, table_at: Open) -> None:
    """It has the APIs that Kubernetes keeps elsewhere, or has deleted the code of. It only adds rows."""
    table = table_at("kubernetes/removed-apis.tsv")
    for api in yaml.load(source.read("versions.yaml"), yaml.BaseLoader)["deprecated-versions"]:
        name, removed = f"{api['version']}_{api['kind']}", api.get("removed-in", "").removeprefix("v")
        if api["component"] == "k8s" and removed and not name.endswith("List"):
            cells = {"removed": minor_of(removed), "successor": api.get("replacement-api") or "-"}
            table.update(name, {}, when_new={**cells, "planned": "no"})


def refresh_apis(source: Checkout, table_at: Open) -> None:
    table = table_at("kubernetes/removed-apis.tsv")
    released = max(int(tag.split(".")[1]) for tag in source.releases("v"))
    paths = source.git("ls-tree", "-r", "--name-only", source.revision).splitlines()
    for folder in (path.rpartition("/")[0] for path in paths if path.endswith("prerelease-lifecycle.go")):
        code = source.read(f"{folder}/zz_generated.prerelease-lifecycle.go")
        (group,) = re.findall(r'GroupName = "(.*)"', source.read(f"{folder}/register.go"))
        stable = f"{folder.split('/')[0]}/v1/types.go"
        stable_types = source.read(stable) if stable in paths else ""
        for kind, minor in re.findall(r"\(in \*(\w+)\) APILifecycleRemoved.*\s+return 1, (\d+)", code):
            if kind.endswith("List"):
                continue
            named = re.search(
                rf'\*{kind}\) APILifecycleReplacement.*\s+.*Group: "(.*)", Version: "(\w+)"', code
            )
            cells = {"removed": f"1.{minor}", "planned": "yes" if int(minor) > released else "no"}
            if f"type {kind} struct" in stable_types:
                cells["successor"] = f"{group}/v1"
            elif named:
                cells["successor"] = f"{named[1]}/{named[2]}"
            table.update(f"{group}/{folder.split('/')[1]}_{kind}", cells, when_new={"successor": "-"})


SOURCES: dict[str, tuple[str, Callable[[Checkout, Open], None]]] = {
    "versions": ("github.com/endoflife-date/endoflife.date (MIT)", refresh_versions),
    "aws": ("github.com/getmoto/moto (Apache-2.0)", refresh_aws),
    "azure": ("github.com/DarrenJohns/djtools-azure-vm-sku-locator (MIT)", refresh_azure),
    "gcp": ("github.com/Cyclenerd/google-cloud-pricing-cost-calculator (Apache-2.0)", refresh_gcp),
    "karpenter": ("github.com/aws/karpenter-provider-aws (Apache-2.0)", refresh_karpenter),
    "autoscaler": ("github.com/kubernetes/autoscaler (Apache-2.0)", refresh_autoscaler),
    "builds": ("github.com/plumdog/eks-addon-configuration (MIT)", refresh_builds),
    "applications": ("github.com/endoflife-date/endoflife.date (MIT)", refresh_applications),
    "mesh": ("github.com/MicrosoftDocs/azure-aks-docs (CC-BY-4.0)", refresh_mesh),
    "pluto": ("github.com/FairwindsOps/pluto (Apache-2.0)", refresh_pluto),
    "apis": ("github.com/kubernetes/api (Apache-2.0)", refresh_apis),
}


def refresh(name: str, source: Checkout, output: Path, tables: dict[str, Table]) -> None:
    def table_at(path: str) -> Table:
        if path not in tables:
            tables[path] = Table(output / path if (output / path).exists() else DATA / path)
        tables[path].credit(SOURCES[name][0], source.snapshot())
        return tables[path]

    SOURCES[name][1](source, table_at)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "-o", "--output", type=Path, default=DATA, help="a folder for --catalog (default: data/)"
    )
    for name, (project, _) in SOURCES.items():
        parser.add_argument(f"--{name}", type=Path, metavar="DIR", help=f"a checkout of {project}")
    options = parser.parse_args()
    tables: dict[str, Table] = {}
    for name in SOURCES:
        if folder := getattr(options, name):
            refresh(name, Checkout(folder), options.output, tables)
    if not tables:
        parser.error("name at least one checkout")
    for path, table in tables.items():
        table.write(options.output / path)
        print(f"{options.output / path}: {len(table.rows)} rows")


if __name__ == "__main__":
    main()
