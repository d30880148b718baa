"""What a NodePool and its EC2NodeClass mean, so that two spellings of one thing compare equal.

The defaults are those of the CRDs, and of pkg/providers/amifamily in aws/karpenter-provider-aws.
"""

import re

ALWAYS_THERE = {"kubernetes.io/os", "kubernetes.io/arch", "karpenter.sh/capacity-type"}
METADATA = {
    "httpEndpoint": "enabled",
    "httpProtocolIPv6": "disabled",
    "httpPutResponseHopLimit": 1,
    "httpTokens": "required",
}
SECONDS = {"h": 3600, "m": 60, "s": 1}


def seconds(text):
    return (
        text
        if text == "Never"
        else sum(int(n) * SECONDS[unit] for n, unit in re.findall(r"(\d+)([hms])", text))
    )


def family_of(spec):
    alias = next((term["alias"] for term in spec["amiSelectorTerms"] if "alias" in term), "")
    return spec.get("amiFamily", alias.partition("@")[0]).lower()


def usual_disks(family):
    sizes = {"/dev/xvda": "20Gi"}
    if family == "bottlerocket":
        sizes = {"/dev/xvda": "4Gi", "/dev/xvdb": "20Gi"}
    elif family.startswith("windows"):
        sizes = {"/dev/sda1": "50Gi"}
    elif family == "custom":
        sizes = {}
    return [
        {"deviceName": name, "ebs": {"volumeSize": size, "volumeType": "gp3", "encrypted": True}}
        for name, size in sizes.items()
    ]


def object_meaning(each):
    return {key: each["metadata"].get(key, {}) for key in ("labels", "annotations")}


def class_meaning(node_class):
    spec = dict(node_class["spec"])
    spec["amiFamily"] = family_of(spec)
    spec["metadataOptions"] = METADATA | spec.get("metadataOptions", {})
    spec["userData"] = spec.get("userData", "").rstrip("\n")
    spec["blockDeviceMappings"] = {
        each["deviceName"]: {"encrypted": False, "deleteOnTermination": True} | each["ebs"]
        for each in spec.get("blockDeviceMappings") or usual_disks(spec["amiFamily"])
    }
    return object_meaning(node_class) | spec


def requirements_meaning(requirements, node_class):
    """A class's images are of one operating system, so asking for that one changes nothing."""
    system = node_class and ("windows" if family_of(node_class["spec"]).startswith("windows") else "linux")
    meant = [
        (each["key"], each["operator"], sorted(each.get("values", [])), each.get("minValues", 1))
        for each in requirements
    ]
    idle = [(key, "Exists", [], 1) for key in ALWAYS_THERE] + [("kubernetes.io/os", "In", [system], 1)]
    return sorted(each for each in meant if each not in idle)


def pool_meaning(pool, classes):
    spec = dict(pool["spec"])
    template = spec.pop("template")
    nodes = {"expireAfter": "720h"} | template["spec"]
    reference = nodes["nodeClassRef"]
    nodes["nodeClassRef"] = reference | {"group": reference["group"].partition("/")[0]}
    nodes["requirements"] = requirements_meaning(nodes["requirements"], classes.get(reference["name"]))
    usual = {
        "consolidationPolicy": "WhenEmptyOrUnderutilized",
        "consolidateAfter": "0s",
        "budgets": [{"nodes": "10%"}],
    }
    spec["disruption"] = usual | spec.get("disruption", {})
    spec["limits"] = {key: str(value) for key, value in spec.get("limits", {}).items()}
    for holder, key in [
        (nodes, "expireAfter"),
        (nodes, "terminationGracePeriod"),
        (spec["disruption"], "consolidateAfter"),
    ]:
        holder[key] = key in holder and seconds(holder[key])
    return object_meaning(pool) | spec | {"nodes": nodes, "node metadata": template.get("metadata", {})}


def karpenter_meaning(objects):
    classes = {each["metadata"]["name"]: each for each in objects if each["kind"] == "EC2NodeClass"}
    pools = {each["metadata"]["name"]: each for each in objects if each["kind"] == "NodePool"}
    return {
        "classes": {name: class_meaning(each) for name, each in classes.items()},
        "pools": {name: pool_meaning(each, classes) for name, each in pools.items()},
    }
