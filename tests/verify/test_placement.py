"""Each add-on, chart and workload is offered a node of each pool. The scheduler takes just those that kc means."""

import json
import re

import pytest
from harness import KC, TODAY, run
from verify.clouds import CLOUDS
from verify.plans import plans_of
from verify.programs import specimen
from verify.scheduler import Trial, inhabitants, scheduled
from verify.tools import Rejected, require_none


def beliefs(cluster):
    """From kc's model, not its output."""
    done = run([KC.parent / "tests/tools/placements", cluster.source, TODAY])
    assert done.returncode == 0, f"{cluster.source} does not compile without flags"
    found = map(json.loads, done.stdout.splitlines())
    return [each for each in found if each["cluster"] == cluster.folder.name and not each["self_placed"]]


def node_of(pool, nodes):
    def plain(name):
        return re.sub(r"[-_]", "", name).lower()

    named = [
        node for name in (pool["label"], pool["name"]) for node in nodes if plain(node.pool) == plain(name)
    ]
    assert named, f"no node for {pool} among {nodes}"
    return named[0]


def offers(cluster, plans, trial):
    """For each pod made: whether it should get a node, and what it stands for."""
    nodes, tenants = inhabitants(cluster, plans)
    hosts = {id(node): trial.add_node(node) for node in nodes}
    for belief in beliefs(cluster):
        own = [each for each in tenants if (each.kind, each.name) == (belief["kind"], belief["name"])]
        assert own, f"{cluster.name}: no pods for {belief}"
        for tenant, pool in ((tenant, pool) for tenant in own for pool in belief["pools"]):
            pod = trial.add_pod(tenant, only_on=hosts[id(node_of(pool, nodes))])
            wanted = pool["admitted"] and belief["home"] in ("", pool["label"])
            yield pod, wanted, f"{cluster.name}: {tenant.kind} {tenant.name} on pool {pool['label']}"


def check_placement(clusters):
    plans = plans_of(clusters)
    trials = {cluster: Trial() for cluster in clusters if cluster.roots("terraform")}
    offered = [offer for cluster, trial in trials.items() for offer in offers(cluster, plans, trial)]
    running = scheduled(trials.values(), CLOUDS[clusters[0].cloud].CRDS)
    require_none(
        f"{what} {'cannot' if wanted else 'can'} run"
        for pod, wanted, what in offered
        if wanted != (pod in running)
    )


def test_placement(planned):
    check_placement(planned)


@pytest.mark.xdist_group("specimen")
def test_planted_faults_are_caught():
    faulty = specimen().with_fault("terraform/addons.tf", '"system"', '"sytsem"')
    faulty = faulty.with_fault("terraform/workloads.tf", r'"kc/pool" = "batch"', "")
    faulty = faulty.with_fault("terraform/karpenter.tf", r'value +=\s"burst"', 'value = "batch"')
    with pytest.raises(Rejected) as rejection:
        check_placement((faulty,))
    assert [line.partition(": ")[2] for line in str(rejection.value).splitlines()] == [
        "addon coredns on pool general cannot run",
        "workload api on pool burst can run",
    ]
