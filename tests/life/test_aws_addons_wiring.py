"""What add-ons and Karpenter are told about the cluster, and what becomes of that when the source changes."""

import json
import re
from functools import reduce

import pytest
import yaml
from support.running import Running

BURST = 'pool burst { kind = "karpenter", image_version = "v20260801" }\n'
BALANCER = "addon load-balancer {}\n"
DISCOVERY = 'tags = { "karpenter.sh/discovery" = "shop", team = "web" }\n'


@pytest.fixture
def shop(project):
    return Running(project, "aws")


def chart_values(running, name):
    files = running.project.files("generated/shop/k8s")
    (text,) = [
        text for path, text in files.items() if "values" in path and name in path and "crd" not in path
    ]
    return yaml.safe_load(text)


def node_class(running):
    files = running.project.files("generated/shop/k8s").items()
    objects = [each for path, text in files if path.endswith(".yaml") for each in yaml.safe_load_all(text)]
    (found,) = [each for each in objects if each and each.get("kind") == "EC2NodeClass"]
    return found["spec"]


def fnv1a(data):
    return reduce(lambda value, byte: (value ^ byte) * 0x100000001B3 % 2**64, data, 0xCBF29CE484222325)


def rules(running):
    return [each["rule"] for each in running.project.diagnostics("cluster.kc")]


@pytest.mark.parametrize("on_fargate", [True, False])
def test_the_efs_controller_is_unprivileged_on_fargate(shop, on_fargate):
    fargate = 'pool sys { kind = "fargate", system = true }\n' * on_fargate
    shop.write(fargate + 'storage shared { driver = "file" }').compile()
    assert ("privileged = false" in shop.resources()["aws_eks_addon.aws_efs_csi_driver"]) == on_fargate


def sharing(*labels, role="ssh { ssm = true }"):
    pools = "".join(f"pool {label} {{ use elastic }}\n" for label in labels)
    return f"""template elastic {{
      kind = "karpenter", image_version = "v20260801", {role}, node_class {{ name = "general" }}
    }}\n{pools}"""


@pytest.mark.parametrize(
    "role",
    ["ssh { ssm = true }", 'role_name = "elastic"', 'allow s3 { actions = "s3:GetObject", resources = "*" }'],
)
def test_the_role_of_a_shared_class_stays_as_pools_come_and_go(shop, role):
    before = node_class(shop.write(sharing("one", role=role)).compile())
    for labels in (["zero", "one"], ["zero"], ["two", "zero"]):
        assert node_class(shop.write(sharing(*labels, role=role)).compile()) == before
        assert [name for name in shop.resources() if name.startswith("aws_iam_role.node_")] == [
            "aws_iam_role.node_one"
        ]


def test_pools_that_ask_for_different_roles_cannot_share_a_class(shop):
    other = 'pool two { use elastic, presets = "external-dns" }'
    assert "instanceProfile" in shop.write(sharing("one") + other).refusal("node-class-differs")["message"]


def test_the_discovery_tag_reaches_only_what_the_nodes_use(shop):
    shop.write(BURST + BALANCER + DISCOVERY).compile()
    with_tag = {target: shop.output(target) for target in ("terraform", "pulumi", "k8s")}
    assert rules(shop) == []
    shop.write(BURST + BALANCER + 'tags = { team = "web" }').compile()
    assert with_tag == {target: shop.output(target) for target in with_tag}


@pytest.mark.parametrize("target", ["terraform", "pulumi"])
def test_a_released_cluster_keeps_the_discovery_tag_where_it_is(shop, target):
    stand_in = DISCOVERY.replace("discovery", "stand-in")
    shop.write(BURST + BALANCER + stand_in + f'targets = ["{target}", "k8s"]').project.kc(
        "compile", "cluster.kc"
    )
    for path, text in shop.project.files().items():
        released = text.decode().replace("/stand-in", "/discovery").replace("format 2", "format 1")
        shop.project.write(path, released)
    hashes = {path: fnv1a(text) for path, text in shop.project.files("generated/shop").items()}
    lock = re.sub(r"(?m)^file \w+ (.*)", lambda line: f"file {hashes[line[1]]:016x} {line[1]}", shop.lock)
    shop.project.write("generated/shop/kc.lock", re.sub(r"(?m)^(hold|keep) .*\n", "", lock))
    assert "karpenter.sh/discovery" in chart_values(shop.compile(), "load")["defaultTags"]
    assert rules(shop) == ["discovery-tag"]
    assert chart_values(shop.compile("--unset", "discovery_tag"), "load")["defaultTags"] == {"team": "web"}


def tags_as_the_controller_reads_them(values):
    """The chart pastes both into YAML, Kubernetes expands the variables, and the flag is split."""
    flag = ",".join(f"{key}={value}" for key, value in sorted(values["defaultTags"].items()))
    (argument,) = yaml.safe_load(f"- --default-tags={flag}")
    variables = {name: yaml.safe_load(f'"{text}"') for name, text in values.get("env", {}).items()}
    argument = re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], argument)
    return dict(pair.split("=", 1) for pair in argument.removeprefix("--default-tags=").split(","))


@pytest.mark.parametrize(
    "tags",
    [
        {"note": "owner: platform"},
        {"z": "ends:"},
        {"z": "ends "},
        {"a: b": "c=d", "plain": "a:b"},
        {"z": "a\u2028b"},
    ],
)
@pytest.mark.parametrize(
    "place", ["tags = %s\n" + BALANCER, "addon load-balancer { values = { defaultTags = %s } }"]
)
def test_the_load_balancer_controller_gets_each_tag_as_written(shop, tags, place):
    entries = ", ".join(f'"{key}" = "{value}"' for key, value in tags.items()).replace("\u2028", "\\u2028")
    shop.write(place % f"{{ {entries} }}").compile()
    assert tags_as_the_controller_reads_them(chart_values(shop, "load")) == tags


def test_controllers_get_no_tag_that_stops_them(shop):
    tags = 'tags = { "a=b" = "c", "kubernetes.io/team" = "d", "elbv2.k8s.aws/cluster" = "e" }\n'
    shop.write(tags + BALANCER + "addon aws-ebs-csi-driver {}").compile()
    assert set(rules(shop)) == {"controller-tags"}
    assert chart_values(shop, "load")["defaultTags"] == {"kubernetes.io/team": "d"}
    driver = shop.resources()["aws_eks_addon.aws_ebs_csi_driver"]
    assert re.findall(r'"(\S+)" += "\w"', driver) == ["elbv2.k8s.aws/cluster"]


PATCHED = BURST + 'account = "111122223333", targets = "terraform"\naddon load-balancer { via = "irsa" }\n'


@pytest.mark.parametrize(
    ("address", "harmless", "change", "reference"),
    [
        ("aws_iam_role.addon_load_balancer", 'path = "/"', 'name = null, name_prefix = "lb-"', "arn"),
        ("aws_iam_role.addon_load_balancer", 'description = "x"', 'path = "/eks/"', "arn"),
        ("aws_vpc.this", 'tags = { Name = "shop" }', 'tags = { Name = "corp" }', "id"),
        ("aws_subnet.private_a", 'tags = { tier = "a" }', "tags = null", "id"),
        (
            "aws_security_group.nodes",
            'tags = { Name = "x" }',
            'tags = { "karpenter.sh/discovery" = null }',
            "id",
        ),
    ],
)
def test_a_copied_name_follows_a_patch(shop, address, harmless, change, reference):
    def in_charts(changes):
        shop.write(PATCHED + f'patch "{address}" {{ terraform = {{ {changes} }} }}').compile()
        texts = [text for name, text in shop.resources().items() if name.startswith("helm_release")]
        return f"{address}.{reference}" in "".join(texts)

    assert not in_charts(harmless)
    assert in_charts(change)


def test_a_patch_that_renames_the_cluster_is_refused(shop):
    patch = 'patch "aws_eks_cluster.this" { terraform = { name = "corp" } }'
    shop.write(PATCHED + patch).refusal("patched-cluster-name")


@pytest.mark.parametrize(
    ("network", "off"),
    [
        ("private_apis {}", []),
        ('nat { gateways = "none" }, private_apis {}', ["enableShield", "enableWaf", "enableWafv2"]),
    ],
)
def test_without_the_internet_the_controller_leaves_shield_and_waf_alone(shop, network, off):
    shop.write(f"network {{ {network} }}\n{BALANCER}addon aws-guardduty-agent {{}}").compile()
    assert [key for key, value in chart_values(shop, "load").items() if value is False] == off
    assert "aws_vpc_endpoint.guardduty_data" in shop.resources()


def test_another_way_to_sign_in_restarts_a_controller(shop):
    before = chart_values(shop.write(BALANCER).compile(), "load")
    after = chart_values(shop.write('addon load-balancer { via = "irsa" }').compile(), "load")
    assert before.get("podAnnotations") != after.get("podAnnotations")


def test_karpenters_definitions_stay_when_it_moves(shop):
    before = shop.write(BURST).compile().resources()["helm_release.karpenter_crd"]
    after = shop.write(BURST + 'addon karpenter { namespace = "karpenter" }').compile().resources()
    assert after["helm_release.karpenter_crd"] == before
    assert re.search(r'namespace += "karpenter"', after["helm_release.karpenter"])


def test_an_access_entry_gives_up_its_groups_and_name(shop):
    entry = 'access ci { principal = "arn:aws:iam::111122223333:role/teams/ci", level = "view"%s }'
    shop.write(entry % ', groups = "deployers", name = "ci"').compile().write(entry % "").compile()
    text = shop.resources()["aws_eks_access_entry.access_ci"]
    assert re.search(r"kubernetes_groups += \[\]", text)
    assert '"arn:aws:sts::111122223333:assumed-role/ci/{{SessionName}}"' in text


def test_an_association_gets_its_session_tags_back(shop):
    identity = 'identity app { service_account = "shop/app", presets = "external-dns"%s }'
    shop.write(identity % ", session_tags = false").compile().write(identity % "").compile()
    assert "disable_session_tags = false" in shop.resources()["aws_eks_pod_identity_association.identity_app"]


def paused(running):
    """What each backend waits for beyond its creation."""
    in_terraform = {name for name, text in running.resources().items() if "sleep 15" in text}
    in_pulumi = set(re.findall(r"inEffect\((\w+), 15\)", running.output("pulumi")))
    assert len(in_pulumi) == len(in_terraform)
    return in_terraform


def test_pods_wait_for_an_association_that_joins_a_running_cluster(shop):
    association = {"aws_eks_pod_identity_association.addon_load_balancer"}
    assert paused(shop.write(BALANCER).compile()) == set()
    assert paused(shop.write().compile().write(BALANCER).compile()) == association


def test_a_released_cluster_waits_only_for_what_is_new_to_it(project):
    handler = "aws_eks_pod_identity_association.addon_termination_handler"
    assert paused(Running.released(project, "aws").compile()) == {handler}


def test_without_pools_nothing_else_lies_between_a_grant_and_its_use(shop):
    body = """mode = "auto"
      identity app { service_account = "shop/app", presets = "external-dns" }
      workload app { image = "busybox:1.37", identity = "app" }"""
    assert paused(shop.write(body).edit(r"(?s)pool general \{.*?\}", "").compile()) == {
        "aws_eks_access_policy_association.access_admins",
        "aws_eks_pod_identity_association.identity_app",
    }


def test_an_association_stays_when_another_block_asks_for_it(shop):
    shop.write(BALANCER).compile()
    shop.write(BALANCER + 'identity own { service_account = "kube-system/aws-load-balancer-controller" }')
    text = shop.compile().resources()["aws_eks_pod_identity_association.addon_load_balancer"]
    assert "aws_iam_role.identity_own.arn" in text


def test_argo_gives_up_its_endpoints(shop):
    argo = 'capability tools { type = "argocd", identity_center = "arn:aws:sso:::instance/ssoins-0a1b2c3d4e5f6001"%s }'
    assert "network_access" not in shop.write(argo % "").compile().resources()["aws_eks_capability.tools"]
    shop.write(argo % ', endpoints = "vpce-0a1b2c3d4e5f60009"').compile().write(argo % "").compile()
    assert "vpce_ids = []" in shop.resources()["aws_eks_capability.tools"]


def test_a_managed_addon_cannot_leave_irsa_by_an_apply_alone(shop):
    shop.write('addon vpc-cni { via = "irsa" }').compile()
    assert "aws eks update-addon" in shop.write().refusal("held-value")["help"]
    shop.compile("--unset", "addon.vpc-cni.irsa.was_set")
    assert "service_account_role_arn" not in shop.resources()["aws_eks_addon.vpc_cni"]


def test_no_value_of_the_discovery_tag_reaches_the_load_balancers(shop):
    shop.write(BALANCER + DISCOVERY.replace('"shop"', '"other"')).compile()
    assert chart_values(shop, "load")["defaultTags"] == {"team": "web"}


@pytest.mark.parametrize(
    "change",
    [
        'patch "helm_release.autoscaler" { terraform = { namespace = "scaling" } }',
        'addon autoscaler { values = { rbac = { serviceAccount = { name = "other" } } } }',
    ],
)
def test_a_chart_that_leaves_its_service_account_is_reported(shop, change):
    assert rules(shop.write(f'targets = "terraform"\n{change}')) == ["addon-account"]


def test_a_released_guardduty_agent_keeps_the_endpoint_that_it_has(project):
    running = Running.released(project, "aws")
    path = "generated/shop/terraform/addons.tf"
    project.write(path, project.read(path) + '\nresource "aws_eks_addon" "aws_guardduty_agent" {\n}\n')
    running.edit(r"(version *= 1\.35.*\n)", r"\1addon aws-guardduty-agent {}\n").compile()
    running.edit(r"network \{", "network {\nprivate_apis {}\n").compile()
    assert "aws_vpc_endpoint.sts" in running.resources()
    assert "aws_vpc_endpoint.guardduty_data" not in running.resources()
    (warning,) = [each for each in project.diagnostics("cluster.kc") if each["rule"] == "guardduty-endpoint"]
    running.compile(*re.search(r"`(--unset [^`]+)`", warning["help"])[1].split())
    assert "aws_vpc_endpoint.guardduty_data" in running.resources()
    assert "guardduty-endpoint" not in [each["rule"] for each in project.diagnostics("cluster.kc")]


def test_the_release_of_karpenters_crds_stays_where_it_is_when_karpenter_leaves_and_returns(shop):
    moved = BURST + 'addon karpenter { namespace = "karpenter" }'
    before = shop.write(BURST).compile().write(moved).compile().resources()["helm_release.karpenter_crd"]
    assert shop.write().compile().write(moved).compile().resources()["helm_release.karpenter_crd"] == before


def test_a_capabilitys_own_role_goes_last(shop):
    resources = shop.write('capability tools { type = "kro" }').compile().resources()
    assert "create_before_destroy" in resources["aws_iam_role.capability_tools"]


def test_a_target_role_can_change_but_not_go(shop):
    target = ', target_role = "arn:aws:iam::444455556666:role/reports"'
    shop.write(f'identity app {{ service_account = "shop/app"{target} }}').compile().commit()
    shop.edit("reports", "sales").compile()
    shop.write('identity app { service_account = "shop/app" }').refusal("held-value")
    shop.compile("--unset", "identity.app.target_role.was_set")
    said = shop.project.kc("diff", "--base", "HEAD", "--format", "json", "cluster.kc").stdout
    assert json.loads(said)["impact"] == "refused"
