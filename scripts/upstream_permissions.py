#!/usr/bin/env python3
"""Tabulates what upstream projects grant their controllers, for the tests of the IAM presets.

It reads local checkouts, and prints tests/verify/upstream_permissions.tsv.
"""

import argparse
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from checkout import Checkout

# Preset: project, the file with its policy, and how many of the policies in that file count.
SOURCES = {
    "autoscaler": ("kubernetes/autoscaler", "cluster-autoscaler/cloudprovider/aws/README.md", 1),
    "cert-manager": ("cert-manager/website", "content/docs/configuration/acme/dns01/route53.md", 1),
    "efs-csi": ("kubernetes-sigs/aws-efs-csi-driver", "docs/iam-policy-example.json", 1),
    "external-dns": ("kubernetes-sigs/external-dns", "docs/tutorials/aws.md", 1),
    "karpenter": (
        "aws/karpenter-provider-aws",
        "website/content/en/preview/getting-started/getting-started-with-karpenter/cloudformation.yaml",
        None,
    ),
}


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else sorted(value)


def policies(text: str) -> Iterator[dict[str, Any]]:
    starts = re.finditer(r'\{\s*"Version": "2012-10-17"', text)
    return (json.JSONDecoder().raw_decode(text, start.start())[0] for start in starts)


def rows(statement: dict[str, Any]) -> Iterator[str]:
    if statement["Effect"] != "Allow" or not statement.keys() <= {
        "Sid",
        "Effect",
        "Action",
        "Resource",
        "Condition",
    }:
        raise SystemExit(f"the table cannot express {statement}")
    conditions = sorted(
        " ".join([operator, key, *listed(values)])
        for operator, tests in statement.get("Condition", {}).items()
        for key, values in tests.items()
    )
    for action in listed(statement["Action"]):
        yield "\t".join([action, " ".join(listed(statement["Resource"])), "; ".join(conditions) or "-"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for preset, (project, _, _) in SOURCES.items():
        parser.add_argument(f"--{preset}", dest=preset, type=Path, metavar="DIR", required=True, help=project)
    folders = vars(parser.parse_args())
    print("# What upstream grants, as scripts/upstream_permissions.py read it. All sources are Apache-2.0.")
    table = []
    for preset, (project, path, count) in SOURCES.items():
        source = Checkout(folders[preset])
        print(f"# {preset}: {path} in github.com/{project}, {source.snapshot()}.")
        for policy in islice(policies(source.read(path)), count):
            table += [f"{preset}\t{row}" for statement in policy["Statement"] for row in rows(statement)]
    print("preset\taction\tresources\tconditions", *sorted(table), sep="\n")


if __name__ == "__main__":
    main()
