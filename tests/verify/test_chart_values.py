"""The values that kc itself writes for add-ons use only keys that the chart, or EKS's schema, has.

Helm ignores a key that a chart lacks, and EKS refuses one only at apply time. data/*/values/ lists the keys.
"""

import functools
import json

import pytest
import yaml
from harness import ROOT
from verify.arguments import arguments
from verify.catalog import rows_of
from verify.programs import compile_files
from verify.tools import Rejected, require_none

ADDONS = rows_of("aws/addons")
KEY_LISTS = {path.stem: path for path in ROOT.glob("data/*/values/*.txt")}
TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}

# Each has every add-on, and no `values`. Together they reach all that decides what kc writes into values.
SETTINGS = {
    "placed": """
      tags = { team = "platform" }
      network { prefix_delegation = true, network_policy = "vpc-cni" }
      pool system { machine = "m7g.xlarge", size = 3..6, system = true, taints = "dedicated=system:NoSchedule" }
      autoscaler_profile = "optimize-utilization"
      pool shared { machine = "g6.xlarge", size = 1, gpu { sharing = 2 } }
      pool mpi { kind = "self-managed", machine = "c5n.18xlarge", size = 2, zones = 1, efa = true, drain_timeout = 5m }
      pool manual { machine = "m7g.large", size = 1..2, autoscale = false }
      pool windows { machine = "m7i.large", os = "windows", size = 1 }
    """,
    "unplaced-beside-windows": """
      pool general { machine = "m7g.xlarge", size = 3..6 }
      pool windows { machine = "m7i.large", os = "windows", size = 1 }
    """,
    "fargate": """
      pool system { kind = "fargate", system = true }
    """,
    "pod-subnets": """
      network { pods = 100.64.0.0/16 }
      pool general { machine = "m7g.xlarge", size = 3..6 }
    """,
    "isolated": """
      network {
        nat { gateways = "none" }
        private_apis { services = ["ec2", "ecr.api", "ecr.dkr", "s3", "sts", "sqs", "ssm", "eks", "eks-auth",
                                   "autoscaling", "elasticloadbalancing"] }
      }
      pool general { machine = "m7g.xlarge", size = 3..6 }
    """,
    "existing-network": """
      network {
        id = "vpc-0123456789abcdef0"
        subnet a { id = "subnet-0123456789abcdef0", zone = "us-east-2a" }
        subnet b { id = "subnet-0123456789abcdef1", zone = "us-east-2b" }
      }
      pool general { machine = "m7g.xlarge", size = 3..6 }
    """,
}

pytestmark = pytest.mark.xdist_group("chart-values")


@functools.cache
def compiled(name):
    irsa = 'via = "irsa"' if name == "placed" else ""
    addons = [
        f"addon {each['name']} {{ {irsa if each['needs_identity'] == 'yes' else ''} }}" for each in ADDONS
    ]
    source = f"""cluster demo {{
      cloud   = "aws"
      region  = "us-east-2"
      version = 1.35
      access admins {{ principal = "arn:aws:iam::111122223333:role/platform", level = "admin" }}
      pool gpu {{ machine = "g6.xlarge", size = 0..2 }}
      pool burst {{ kind = "karpenter" }}
      {SETTINGS[name]}
      {"; ".join(addons)}
    }}"""
    (cluster,) = compile_files("values", {"cluster.kc": source})
    return cluster


def key_list(name):
    """Its line about the source, and the types of each path."""
    source, *rows = KEY_LISTS[name].read_text().splitlines()
    return source, {path: types.split(",") for path, types in (row.split("\t") for row in rows)}


def key_faults(values, keys, prefix=""):
    for key, value in values.items():
        path, kind = prefix + key, TYPES[type(value)]
        types = keys.get(path) or (["object"] if f"{path}.*" in keys else None)
        if types is None and kind == "object" and any(known.startswith(f"{path}.") for known in keys):
            yield from key_faults(value, keys, f"{path}.")
        elif types is None:
            yield f"has no key {path}"
        elif "any" not in types and kind not in types:
            yield f"takes no {kind} at {path}"


def written_values(cluster):
    """By the name of the chart or of the managed add-on. kc's own local chart has no repository."""
    found = {}
    for release in arguments(cluster, "helm_release", ["repository", "chart", "values"]):
        if "repository" in release:
            (text,) = release.get("values", ["{}"])
            found[release["chart"]] = yaml.safe_load(text)
    for addon in arguments(cluster, "aws_eks_addon", ["addon_name", "configuration_values"]):
        found[addon["addon_name"]] = json.loads(addon.get("configuration_values", "{}"))
    return found


def faults(cluster):
    found = written_values(cluster)
    assert found.keys() == KEY_LISTS.keys()
    for name, values in found.items():
        yield from (f"{name} {fault}" for fault in key_faults(values, key_list(name)[1]))


@pytest.mark.parametrize("name", SETTINGS)
def test_values_use_only_listed_keys(name):
    require_none(faults(compiled(name)))


def test_each_list_is_of_the_version_that_kc_installs():
    for addon in ADDONS:
        if addon["chart"] != "-":
            assert key_list(addon["chart"])[0].endswith(f"version {addon['version']}."), "run value_keys.py"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("interruptionQueue", "interruptQueue", "karpenter has no key settings.interruptQueue"),
        ("ENABLE_PREFIX_DELEGATION", "PREFIX_DELEGATION", "vpc-cni has no key env.PREFIX_DELEGATION"),
        (r'(enableNetworkPolicy +=) "true"', r"\1 true", "vpc-cni takes no boolean at enableNetworkPolicy"),
    ],
    ids=["chart-key", "managed-key", "type"],
)
def test_a_planted_fault_is_caught(old, new, verdict):
    with pytest.raises(Rejected, match=verdict):
        require_none(faults(compiled("placed").with_fault("terraform/*.tf", old, new)))
