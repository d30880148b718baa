"""kc's verdicts on who can run are the real scheduler's, for the programs that it refuses as for the others.

Each case is checked as it is, then compiled with the rules waived. Its nodes and pods go to the scheduler.
"""

import json
import re
from collections import Counter

import pytest
from harness import run_kc
from support.program import items, overlay, render
from support.variations import smallest
from verify.clouds import CLOUDS
from verify.modules import is_chart, modules_of
from verify.plans import plan_together
from verify.programs import compile_files
from verify.scheduler import ROOMY, Tenant, Trial, inhabitants, scheduled
from verify.tools import Rejected, require_none, scratch

RULES = ["karpenter-needs-home", "addon-unschedulable", "system-pods-do-not-fit", "workload-unschedulable"]
API = 'workload api/image = "example.org/api:1.0"'
KARPENTER = 'pool burst/kind = "karpenter"; pool burst/image_version = "v20260801"'
WINDOWS = 'pool win/machine = "m6i.large"; pool win/size = 2; pool win/os = "windows"'
TAINTED = 'pool general/taints = "dedicated=ci:NoSchedule"'
CRITICAL = 'pool general/taints = "CriticalAddonsOnly=true:NoSchedule"; pool general/system = true'
SYSTEM = f"{TAINTED}; pool general/system = true"

# Each is laid over the smallest cluster, whose pool has a fixed size here: two nodes on AWS.
ON_EVERY_CLOUD = {
    "open-pool": API,
    "workload-meets-taint": f"{CRITICAL}; {API}",
    "workload-names-tainted-pool": f'{CRITICAL}; {API}; workload api/pool = "general"',
    "workload-too-large": f"{API}; workload api/cpu = 500",
}
ON_AWS = {
    "addons-meet-taint": TAINTED,
    "addons-meet-eviction": TAINTED.replace("NoSchedule", "NoExecute"),
    "soft-taint": f"{TAINTED.replace('NoSchedule', 'PreferNoSchedule')}; {API}",
    "addons-tolerate-system": SYSTEM,
    "coredns-tolerates-critical": 'pool general/taints = "CriticalAddonsOnly:NoSchedule"',
    "balancer-does-not": 'pool general/taints = "CriticalAddonsOnly:NoSchedule"; addon load-balancer/',
    "no-nodes": "pool general/size = 0..1; pool general/autoscale = false",
    "addon-on-windows": f'{WINDOWS}; addon coredns/pool = "win"',
    "only-windows-is-open": f"{SYSTEM}; {WINDOWS}; {API}",
    "workload-names-windows": f'{WINDOWS}; {API}; workload api/pool = "win"',
    "chart-meets-taint": f'{SYSTEM}; chart web/repository = "https://charts.example.org"; chart web/version = 1.0.0',
    "karpenter-has-home": KARPENTER,
    "karpenter-on-one-node": f"{KARPENTER}; pool general/size = 1",
    "karpenter-on-its-own-nodes": f'{KARPENTER}; addon karpenter/pool = "burst"',
    "workload-on-karpenter": f"{SYSTEM}; {KARPENTER}; {API}; workload api/cpu = 8",
    "cpu-fits": f"{API}; workload api/cpu = 1930m",
    "cpu-does-not": f"{API}; workload api/cpu = 1931m",
    "memory-fits": f"{API}; workload api/memory = 7518Mi",
    "memory-does-not": f"{API}; workload api/memory = 7519Mi",
    "replicas-fit": f"{API}; workload api/cpu = 900m; workload api/replicas = 4",
    "replicas-do-not": f"{API}; workload api/cpu = 900m; workload api/replicas = 5",
    "pods-fit": 'pool general/machine = "t3.micro"',
    "pods-do-not": 'pool general/machine = "t3.micro"; pool general/size = 1',
    "daemons-fill-nodes": 'pool general/machine = "t3.micro"; addon aws-ebs-csi-driver/',
}

# A node's size, less what nodeadm reserves: 70m of two cores, and 255 MiB, 11 MiB a pod and 100 MiB for eviction.
# Pod limits are from misc/eni-max-pods.txt in aws/amazon-vpc-cni-k8s.
ALLOCATABLE = {
    "m6i.large": {"cpu": "1930m", "memory": "7518Mi", "pods": "29"},
    "t3.micro": {"cpu": "1930m", "memory": "625Mi", "pods": "4"},
}
ANY_SMALL_MACHINE = {"cpu": "16", "memory": "64Gi", "pods": "30"}
DAEMON_SETS = {"vpc-cni", "kube-proxy", "eks-pod-identity-agent", "aws-ebs-csi-driver"}
DAEMON = Tenant("daemon", "daemon", {"tolerations": [{"operator": "Exists"}]})
POOL_TYPES = r"aws_(eks_cluster|eks_node_group|launch_template|eks_addon)|.*_(kubernetes|container)_(cluster|node_pool)"


def verdict_of(program):
    source = scratch("verdict") / "cluster.kc"
    source.write_text(render(program))
    found = json.loads(run_kc("check", "--format", "json", source, status=None).stdout)["diagnostics"]
    severities = {each["severity"] for each in found if each["rule"] in RULES}
    return min(severities, default="quiet")


def waived(name, program):
    waivers = "".join(f"# kc:ignore {rule} the scheduler decides\n" for rule in RULES)
    (cluster,) = compile_files(name, {"cluster.kc": waivers + render(program)})
    return cluster


def add_nodes(trial, program, nodes, plan):
    daemons = [each for _, each in plan.of_type("aws_eks_addon") if each["addon_name"] in DAEMON_SETS]
    for node in nodes:
        pool = {
            path.rpartition("/")[2]: value for path, value in program.items() if f"/pool {node.pool}/" in path
        }
        size = ALLOCATABLE.get(pool["machine"].strip('"'), ANY_SMALL_MACHINE) if "machine" in pool else {}
        for _ in range(int(pool.get("size", "2").partition("..")[0])):
            host = trial.add_node(node, ROOMY | size)
            for _ in daemons if node.labels["kubernetes.io/os"] == "linux" else []:
                trial.add_pod(DAEMON, bound_to=host)


def outcomes(cloud, programs):
    """For each program, the verdicts that would be true to what the scheduler did with it."""
    clusters = [waived(name, program) for name, program in programs.items()]
    slim = [
        module.without(lambda block: not is_chart(block) and not re.match(POOL_TYPES, block.address))
        for module in modules_of(clusters)
    ]
    trials, pods = [Trial() for _ in clusters], []
    for trial, program, plan in zip(trials, programs.values(), plan_together(slim, edges=False), strict=True):
        nodes, tenants = inhabitants(plan.module.cluster, [plan])
        add_nodes(trial, program, nodes, plan)
        pods.append({trial.add_pod(each): each for each in tenants for _ in range(each.replicas)})
    running = scheduled(trials, CLOUDS[cloud].CRDS)
    return {name: true_verdicts(own, running) for name, own in zip(programs, pods, strict=True)}


def true_verdicts(pods, running):
    def runs(pod, tenant):
        """An add-on's image is for Linux, wherever the scheduler puts it."""
        return pod in running and (tenant.kind != "addon" or running[pod]["kubernetes.io/os"] == "linux")

    waiting = Counter((tenant.kind, tenant.name) for pod, tenant in pods.items() if not runs(pod, tenant))
    homeless = {each.kind for each in pods.values() if waiting[each.kind, each.name] >= each.replicas}
    if homeless - {"chart"}:
        return {"error"}
    if homeless:
        return {"warning"}  # a chart may have tolerations of its own
    return {"quiet"} if not waiting else {"warning", "error"} if waiting["addon", "coredns"] else {"warning"}


def disagreements(verdicts, truths):
    return (
        f"{name}: kc's verdict is {verdict}, and the scheduler's {' or '.join(sorted(truths[name]))}"
        for name, verdict in verdicts.items()
        if verdict not in truths[name]
    )


def test_verdicts(generated_cloud):
    cloud = generated_cloud
    cases = ON_EVERY_CLOUD | (ON_AWS if cloud == "aws" else {})
    base = overlay(smallest(cloud), items(f"pool general/size = {2 if cloud == 'aws' else 3}"))
    programs = {name: overlay(base, items(case)) for name, case in cases.items()}
    verdicts = {name: verdict_of(program) for name, program in programs.items()}
    truths = outcomes(cloud, programs)
    require_none(disagreements(verdicts, truths))
    for name, wrong in {"open-pool": "error", "workload-meets-taint": "quiet"}.items():
        with pytest.raises(Rejected, match=name):
            require_none(disagreements(verdicts | {name: wrong}, truths))
