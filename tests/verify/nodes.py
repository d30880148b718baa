"""What a pool's nodes look like to the scheduler."""

import re
from dataclasses import dataclass, field

EFFECTS = {"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute", "PREFER_NO_SCHEDULE": "PreferNoSchedule"}


@dataclass
class Node:
    pool: str
    labels: dict = field(default_factory=dict)
    taints: set = field(default_factory=set)  # of (key, value, effect)
    known: bool = True  # False if the user's own document decides its labels and taints


def platform(windows, arm):
    return {
        "kubernetes.io/os": "windows" if windows else "linux",
        "kubernetes.io/arch": "arm64" if arm else "amd64",
    }


def parse_taint(text):
    """From kubectl's spelling."""
    key, value, effect = re.fullmatch(r"([^=:]+)(?:=([^:]*))?:(\w+)", text).groups()
    return key, value or "", effect


def taints_of(entries):
    """From the objects of Kubernetes, or the blocks of a provider."""
    return {
        (each["key"], each.get("value") or "", EFFECTS.get(each["effect"], each["effect"]))
        for each in entries or []
    }


def karpenter_nodes(objects):
    """Karpenter labels a node with its pool's name, and with a value for each requirement."""
    for pool in (each for each in objects if each["kind"] == "NodePool"):
        name, template = pool["metadata"]["name"], pool["spec"]["template"]
        chosen = {
            each["key"]: each["values"][0]
            for each in template["spec"]["requirements"]
            if each["operator"] == "In"
        }
        labels = chosen | template.get("metadata", {}).get("labels", {}) | {"karpenter.sh/nodepool": name}
        yield Node(name, platform(False, False) | labels, taints_of(template["spec"].get("taints")))
