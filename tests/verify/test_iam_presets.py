"""The policies that kc writes for its presets grant what upstream's grant: no less, and nothing wider.

Both sides become sets of (action, resource, conditions), so grouping, order and Sids do not count. Upstream's side
is its own JSON file in ../shared/facts/iam where there is one, else upstream_permissions.tsv.
"""

import csv
import functools
import json
import re

import pytest
from verify.arguments import arguments
from verify.programs import compile_files
from verify.tools import HERE, Rejected, require_none, shared_material

ACCOUNT = "111122223333"
NAME = "n" * 100  # the longest that EKS takes
INLINE_LIMIT = 10240
REGIONS = {"aws": "us-east-2", "aws-cn": "cn-northwest-1", "aws-us-gov": "us-gov-west-1"}
IDENTITY_PRESETS = ["ebs-csi", "efs-csi", "load-balancer", "autoscaler", "external-dns", "cert-manager"]

# Upstream leaves these open, and advises its users to limit them.
AUTOSCALER_WRITES = {"autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup"}
OWN_GROUPS = f"StringEquals aws:ResourceTag/k8s.io/cluster-autoscaler/{NAME} owned"

pytestmark = pytest.mark.xdist_group("iam-presets")


@functools.cache
def compiled(partition):
    source = f"""cluster demo {{
      name    = "{NAME}"
      cloud   = "aws"
      region  = "{REGIONS[partition]}"
      version = 1.35
      access admins {{ principal = "arn:{partition}:iam::{ACCOUNT}:role/platform", level = "admin" }}
      pool general {{ machine = "m7g.large", size = 2..6 }}
      pool burst {{ kind = "karpenter" }}
      addon load-balancer {{}}
      addon aws-ebs-csi-driver {{}}
      addon aws-efs-csi-driver {{}}
      addon external-dns {{}}
      identity all {{ service_account = "tools/all", presets = {json.dumps(IDENTITY_PRESETS)} }}
    }}"""
    (cluster,) = compile_files("presets", {"cluster.kc": source})
    return cluster


def computed(cluster, partition):
    home = f"{REGIONS[partition]}:{ACCOUNT}"
    (profile,) = arguments(cluster, "aws_iam_instance_profile", ["role"])
    return {
        "aws_eks_cluster.this.arn": f"arn:{partition}:eks:{home}:cluster/{NAME}",
        "aws_sqs_queue.karpenter.arn": f"arn:{partition}:sqs:{home}:{'q' * 80}",
        profile["role"].removesuffix("name") + "arn": f"arn:{partition}:iam::{ACCOUNT}:role/{'r' * 64}",
    }


def listed(value):
    return [value] if isinstance(value, str) else value


def condition(operator, key, *values):
    if not re.search(r"[*?]", "".join(values)):
        operator = operator.replace("StringLike", "StringEquals")
    return " ".join([operator, key, *sorted(values)])


def grants_of(policy):
    for statement in policy["Statement"]:
        unread = statement.keys() - {"Sid", "Effect", "Action", "Resource", "Condition"}
        if unread or statement["Effect"] != "Allow":
            raise Rejected(f"not a plain Allow: {statement}")
        conditions = frozenset(
            condition(operator, key, *listed(values))
            for operator, tests in statement.get("Condition", {}).items()
            for key, values in tests.items()
        )
        for action in listed(statement["Action"]):
            yield from ((action, resource, conditions) for resource in listed(statement["Resource"]))


def tabulated(preset, partition, values):
    _, queue_arn, node_role_arn = values.values()
    names = {
        "AWS::Partition": partition,
        "AWS::Region": REGIONS[partition],
        "AWS::AccountId": ACCOUNT,
        "ClusterName": NAME,
        "KarpenterInterruptionQueue.Arn": queue_arn,
        "KarpenterNodeRole.Arn": node_role_arn,
    }
    text = (HERE / "upstream_permissions.tsv").read_text().replace("arn:aws:", f"arn:{partition}:")
    lines = re.sub(r"\$\{(.*?)\}", lambda name: names[name[1]], text).splitlines()
    for row in csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"):
        conditions = {condition(*each.split()) for each in row["conditions"].split("; ") if each != "-"}
        conditions |= {OWN_GROUPS} if row["action"] in AUTOSCALER_WRITES else set()
        if row["preset"] == preset:
            yield from (
                (row["action"], resource, frozenset(conditions)) for resource in row["resources"].split()
            )


def upstream(preset, partition, values):
    files = shared_material("facts/iam")
    if preset == "load-balancer":
        suffix = partition.replace("aws-", "_").removeprefix("aws")
        return grants_of(json.loads((files / f"load-balancer-controller-v3.5.0{suffix}.json").read_text()))
    if preset == "ebs-csi":
        text = (files / "ebs-csi-v1.64.0-AmazonEBSCSIDriverPolicyV2.json").read_text()
        return grants_of(json.loads(text.replace("arn:aws:", f"arn:{partition}:")))
    return tabulated(preset, partition, values)


def beyond(grants, others):
    """Those that no other grant covers, with the same action and resource and no further condition."""
    return sorted(
        f"{action} on {resource} if {sorted(conditions)}"
        for action, resource, conditions in set(grants)
        if not any(other[:2] == (action, resource) and other[2] <= conditions for other in others)
    )


def faults(cluster, partition):
    values = computed(cluster, partition)
    policies = arguments(cluster, "aws_iam_role_policy", ["name", "role", "policy"], values)
    for preset in [*IDENTITY_PRESETS, "karpenter"]:
        wanted = set(upstream(preset, partition, values))
        written = [json.loads(each["policy"]) for each in policies if each["name"] == preset]
        assert wanted and written, f"nothing to compare for {preset}"
        for policy in written:
            granted = set(grants_of(policy))
            yield from (f"{preset} is wider: {grant}" for grant in beyond(granted, wanted))
            yield from (f"{preset} is narrower: {grant}" for grant in beyond(wanted, granted))
    for role in {each["role"] for each in policies}:
        if (size := sum(len(each["policy"]) for each in policies if each["role"] == role)) > INLINE_LIMIT:
            yield f"the inline policies of {role} have {size} characters"


@pytest.mark.parametrize("partition", REGIONS)
def test_presets_grant_what_upstream_grants(partition):
    require_none(faults(compiled(partition), partition))


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ('"ec2:DescribeVolumes",', r'\g<0> "ec2:DeleteVpc",', "ebs-csi is wider: ec2:DeleteVpc"),
        (r"Resource += aws_sqs_queue\.karpenter\.arn", 'Resource = "*"', "karpenter is wider: sqs:"),
        (r'"aws:ResourceTag/k8s.io/cluster-autoscaler/n+" = "owned"', "", "autoscaler is wider"),
        ('"wafv2:GetWebACL",', "", "load-balancer is narrower: wafv2:GetWebACL"),
        (r"(Resource += \"arn:aws:route53:::change/)\*", r"\1C1", "cert-manager is narrower"),
        ('"ec2:DescribeVolumes",', r"\g<0>" * 200, "inline policies of"),
    ],
    ids=[
        "action-added",
        "resource-opened",
        "condition-dropped",
        "action-dropped",
        "resource-narrowed",
        "too-large",
    ],
)
def test_a_planted_fault_is_caught(old, new, verdict):
    with pytest.raises(Rejected, match=verdict):
        require_none(faults(compiled("aws").with_fault("terraform/iam.tf", old, new), "aws"))
