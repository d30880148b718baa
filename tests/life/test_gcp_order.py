"""What waits for what on Google Cloud. tests/verify/lives/gcp.cases applies such edits."""

import re

import pytest
from life.test_gcp_switches import forget_holds
from support.running import Running, source

SUBNETS = 'subnet main { cidr = 10.0.0.0/20 }\nsubnet lab { cidr = 10.0.16.0/20, purpose = "load-balancers" }'


@pytest.mark.parametrize(
    ("hop", "awaited"),
    [("10.0.0.9", ["main"]), ("10.0.16.9", ["lab"]), ("10.4.0.9", ["main"]), ("internet", [])],
)
def test_a_route_waits_for_the_subnet_of_its_next_hop(project, hop, awaited):
    body = f'network {{ {SUBNETS}\nroute out {{ to = 172.20.0.0/16, via = "{hop}" }} }}'
    route = Running(project, "gcp").write(body).compile().resources()["google_compute_route.route_out"]
    assert re.findall(r"google_compute_subnetwork\.(\w+)", route) == awaited


def held_version(cluster):
    return re.search(r"\bversion += (.*)", cluster.resources()["google_container_node_pool.general"])[1]


def test_a_held_pool_reads_the_version_after_the_upgrade(project):
    cluster = Running(project, "gcp").write(pool="version = 1.35").compile()
    assert held_version(cluster) == "data.google_container_cluster.running.master_version"
    assert "min_master_version" in cluster.resources()["random_id.control_plane"]
    assert "depends_on = [random_id.control_plane]" in cluster.output("terraform")


def test_a_released_held_pool_is_not_touched_before_an_upgrade(project):
    direct = "google_container_cluster.this.master_version"
    cluster = Running(project, "gcp").write(pool="version = 1.35").edit("1.35", "1.34").compile()
    pools = project.read("generated/shop/terraform/pools.tf").replace(held_version(cluster), direct)
    project.write("generated/shop/terraform/pools.tf", pools)
    forget_holds(cluster)
    assert held_version(cluster.compile()) == direct
    assert held_version(cluster.edit("1.34", "1.35").compile()).startswith("data.")


MAIN = "subnet main { cidr = 10.0.0.0/20 }"
BATCH = "subnet batch { cidr = 10.0.16.0/20, pods = 10.32.0.0/16 }"
TWO = f"network {{ {MAIN}\n{BATCH} }}"
ONE = f"network {{ {MAIN} }}"
KEY = '"projects/example-prod/locations/us-central1/keyRings/gke/cryptoKeys/secrets"'


def created_first(cluster):
    return {address for address, text in cluster.resources().items() if "create_before_destroy" in text}


@pytest.mark.parametrize(
    ("body", "address"),
    [
        (TWO, "google_compute_subnetwork.batch"),
        (f"encryption = {KEY}", "google_kms_crypto_key_iam_member.secrets"),
        ("network { nat { addresses = 1 } }", "google_compute_address.nat_1"),
    ],
)
def test_what_the_cluster_lets_go_of_goes_last(project, body, address):
    first = created_first(Running(project, "gcp").write(body).compile())
    assert first == {address, "google_project_iam_member.access_admins"}


@pytest.mark.parametrize("released", [False, True])
def test_a_pool_leaves_a_subnet_before_that_goes(project, released):
    cluster = Running(project, "gcp").write(TWO, 'subnets = "batch"').compile()
    if released:
        forget_holds(cluster)
    assert "--unset pool.general.subnet`" in cluster.write(ONE).refusal("held-value")["help"]
    pool = cluster.write(TWO).compile().write(ONE).compile().resources()["google_container_node_pool.general"]
    assert re.search(r"subnetwork += google_compute_subnetwork.main.id", pool)


def test_a_pool_may_go_with_its_subnet(project):
    batch = 'pool batch { machine = "e2-standard-4", size = 3, subnets = "batch" }'
    Running(project, "gcp").write(f"{TWO}\n{batch}").compile().write(ONE).compile()


def test_a_pod_range_goes_after_the_cluster_has_let_go(project):
    cluster = (
        Running(project, "gcp").write(TWO).compile().edit("pods = 10.32.0.0/16", 'purpose = "load-balancers"')
    )
    assert "secondary" not in cluster.compile().resources()["google_compute_subnetwork.batch"]
    cluster.compile("--unset", "network.subnet.batch.pod_range")
    assert "send_secondary_ip_range_if_empty = true" in cluster.resources()["google_compute_subnetwork.batch"]


@pytest.mark.parametrize("main", [MAIN, 'id = "shared", pods = "main-pods"\nsubnet main { id = "nodes" }'])
def test_another_subnet_leaves_the_pools_where_they_are(project, main):
    for side, more in (("one", ""), ("two", BATCH)):
        project.write(f"{side}.kc", source("gcp", f"network {{ {main}\n{more} }}"))
    for sides in (("one.kc", "two.kc"), ("two.kc", "one.kc")):
        assert "node_pool" not in project.kc("diff", "--format", "json", *sides).stdout


def test_every_resource_follows_the_project(project):
    cluster = Running(project, "gcp").write("encryption = true, log_retention = 30").compile()
    placed_by_others = (
        r"google_\w+_iam_member|google_container_node_pool|google_kms_crypto_key|google_workload|random_"
    )
    for address, text in cluster.resources().items():
        assert (
            re.match(placed_by_others, address)
            or re.search(r'project += "example-prod"', text)
            or "terraform_data" in address
        )


def test_a_further_subnet_grows_in_place_and_does_not_move(project):
    cluster = Running(project, "gcp").write(TWO.replace("10.0.16.0/20", "10.0.32.0/20")).compile()
    cluster.edit("10.0.32.0/20", "10.0.32.0/19").compile()
    error = cluster.edit("10.0.32.0/19", "10.0.64.0/19").refusal("held-value")
    cluster.compile("--unset", re.search(r"--unset (\S+)`", error["help"])[1])


@pytest.mark.parametrize("pods", ["", ", pods = 10.32.0.0/16"])
def test_a_further_subnet_and_its_pool_outlast_a_new_label(project, pods):
    network = f'network {{ subnet main {{ cidr = 10.0.0.0/20, purpose = "nodes" }}\n{BATCH} }}'
    cluster = Running(project, "gcp").write(
        network.replace(", pods = 10.32.0.0/16", pods), 'subnets = "batch"'
    )
    before = cluster.compile().resources()
    cluster.edit('"batch"', '"jobs"').edit("subnet batch {", 'subnet jobs { renamed_from = "batch",')
    after = cluster.compile().resources()
    assert after["google_compute_subnetwork.jobs"] == before["google_compute_subnetwork.batch"]
    pool = "google_container_node_pool.general"
    assert after[pool] == before[pool].replace("subnetwork.batch", "subnetwork.jobs") != before[pool]


def test_a_further_subnet_keeps_its_name(project):
    Running(project, "gcp").write(TWO).compile().edit(
        "subnet batch {", 'subnet batch { name = "other",'
    ).refusal("held-value")


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(
    ("network", "old", "new"),
    [
        (TWO, "us-central1", "us-east1"),
        (TWO, r"cidr = 10\.0\.", "cidr = 10.1."),
        (
            f'network {{ id = "one", project = "example-host", pods = 10.4.0.0/14\n{MAIN}\n{BATCH} }}',
            '"one"',
            '"two"',
        ),
    ],
)
def test_a_further_subnet_does_not_come_first_while_the_cluster_moves(project, released, network, old, new):
    cluster = Running(project, "gcp").write(network).compile()
    if released:
        forget_holds(cluster)
    cluster.edit(old, new).edit("version = 1.35", "version = 1.35, protect = false").compile()
    cluster.edit("3..6", "3..9").compile()
    assert not [address for address in created_first(cluster) if "batch" in address]
    (step,) = [each for each in project.diagnostics("cluster.kc") if each["rule"] == "gke-second-step"]
    cluster.compile(*re.search("`(--unset .*?)`", step["help"])[1].split())
    assert "google_compute_subnetwork.batch" in created_first(cluster)


def test_the_private_endpoint_follows_its_address(project):
    resources = Running(project, "gcp").write("network { private_apis {} }").compile().resources()
    assert "private_apis.address\n" in resources["google_compute_global_forwarding_rule.private_apis"]


def test_the_clusters_own_key_and_its_grant_outlast_encryption(project):
    cluster = (
        Running(project, "gcp").write("encryption = true").compile().write("encryption = false").compile()
    )
    assert {
        "google_kms_crypto_key.secrets",
        "google_kms_crypto_key_iam_member.secrets",
    } <= cluster.forgotten()
    assert "retainOnDelete: true" in cluster.statement("kms.CryptoKeyIAMMember", "secrets")
