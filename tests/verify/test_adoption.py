"""Joining what exists: a hand-written network on moto, a calling root, and state backends."""

import json
import re
import shutil

import pytest
from harness import cluster
from verify.programs import compile_files
from verify.terraform import REGISTRIES, shared_provider
from verify.tools import HERE, Rejected, require_none, run_tool, scratch

pytestmark = pytest.mark.xdist_group("adoption")

NETWORK = """network {
  cidr = 10.20.0.0/16
  subnet a { cidr = 10.20.16.0/20, zone = "us-east-2a" }
  subnet b { cidr = 10.20.32.0/20, zone = "us-east-2b" }
  subnet edge { cidr = 10.20.0.0/24, zone = "us-east-2a", public = true }
}
"""
COUNTERPARTS = {
    "aws_vpc.this": "aws_vpc.main",
    "aws_internet_gateway.this": "aws_internet_gateway.main",
    "aws_subnet.a": "aws_subnet.inside[0]",
    "aws_subnet.b": "aws_subnet.inside[1]",
    "aws_subnet.edge": 'aws_subnet.outside["us-east-2a"]',
    "aws_eip.nat_us_east_2a": "aws_eip.egress",
    "aws_nat_gateway.us_east_2a": "aws_nat_gateway.main",
    "aws_route_table.public": "aws_route_table.outside",
    "aws_route.public": "aws_route.internet",
    "aws_route_table_association.edge": 'aws_route_table_association.outside["us-east-2a"]',
    "aws_route_table.private_us_east_2a": "aws_route_table.inside[0]",
    "aws_route_table.private_us_east_2b": "aws_route_table.inside[1]",
    "aws_route.private_us_east_2a": "aws_route.egress[0]",
    "aws_route.private_us_east_2b": "aws_route.egress[1]",
    "aws_route_table_association.a": "aws_route_table_association.inside[0]",
    "aws_route_table_association.b": "aws_route_table_association.inside[1]",
}


def terraform(folder, *arguments, providers=("aws",)):
    attached = {
        f"{REGISTRIES['terraform']}/hashicorp/{name}": shared_provider(name).attachment for name in providers
    }
    return run_tool("terraform", *arguments, cwd=folder, env={"TF_REATTACH_PROVIDERS": json.dumps(attached)})


@pytest.fixture(scope="module")
def by_hand():
    """The folder in which it was applied."""
    folder = scratch("by-hand")
    shutil.copy(HERE / "network_by_hand.tf", folder)
    terraform(folder, "apply", "-auto-approve", "-no-color", "-parallelism=20")
    return folder


def import_id(resource):
    values = resource["values"]
    if resource["type"] == "aws_route":
        return f"{values['route_table_id']}_{values['destination_cidr_block']}"
    if resource["type"] == "aws_route_table_association":
        return f"{values['subnet_id']}/{values['route_table_id']}"
    return values["id"]


def check_nothing_is_rebuilt(adoptions, state=None, network=NETWORK, unreadable=None):
    """Plans the generated root, as it was written, over the state if there is one."""
    blocks = "".join(
        f'adopt "{address}" {{ {field} = {json.dumps(text)} }}\n' for address, field, text in adoptions
    )
    (compiled,) = compile_files(
        "adopting", {"cluster.kc": cluster(body=f'in_cluster = "gitops"\n{network}{blocks}')}
    )
    (root,) = compiled.roots("terraform")
    if state:
        shutil.copy(state, root)
    terraform(root, "plan", "-no-color", "-out=plan")
    changes = json.loads(terraform(root, "show", "-json", "plan"))["resource_changes"]
    planned = {change["address"]: change["change"] for change in changes}
    assert planned["aws_eks_cluster.this"]["actions"] == ["create"]
    if unreadable:
        assert planned.pop(unreadable)["importing"]
    require_none(
        f"{address}: {change['actions']} for {change.get('replace_paths')}"
        for address, change in planned.items()
        if "delete" in change["actions"] or (address in COUNTERPARTS and "create" in change["actions"])
    )


MOVES = [(address, "from", former) for address, former in COUNTERPARTS.items()]


def test_a_network_in_the_same_state_is_moved(by_hand):
    check_nothing_is_rebuilt(MOVES, by_hand / "terraform.tfstate")


def test_a_network_of_another_state_is_imported(by_hand):
    resources = json.loads(terraform(by_hand, "show", "-json"))["values"]["root_module"]["resources"]
    ids = {resource["address"]: import_id(resource) for resource in resources}
    assert set(ids) == set(COUNTERPARTS.values())
    imports = [(address, "id", ids[former]) for address, former in COUNTERPARTS.items()]
    # moto gives no availability mode for a NAT gateway, and the provider then reads neither its subnet nor its address.
    check_nothing_is_rebuilt(imports, unreadable="aws_nat_gateway.us_east_2a")


def test_a_subnet_that_differs_is_caught(by_hand):
    with pytest.raises(Rejected, match=r"aws_subnet\.b: .*cidr_block"):
        check_nothing_is_rebuilt(
            MOVES, by_hand / "terraform.tfstate", NETWORK.replace("10.20.32.0", "10.20.48.0")
        )


def test_a_root_written_from_the_readme_calls_the_module():
    body = 'terraform { module = true }\nadopt "aws_vpc.this" { from = "aws_vpc.main" }'
    (compiled,) = compile_files("child", {"cluster.kc": cluster(body=body)})
    root = scratch("caller")
    shutil.copytree(compiled.folder, root / "generated/demo")
    readme = (compiled.folder / "terraform/README.md").read_text()
    snippets = re.findall(r"(?:### (\w+)\n\n)?```hcl\n(.*?)```", readme, re.DOTALL)
    providers = [name for name, _ in snippets if name]
    assert providers == ["aws", "kubernetes", "helm"]
    (root / "main.tf").write_text(
        "".join(f'provider "{name}" {{\n{code}}}\n' if name else code for name, code in snippets)
    )
    terraform(root, "get")
    assert json.loads(terraform(root, "validate", "-json", providers=providers))["diagnostics"] == []


@pytest.mark.parametrize("tool", REGISTRIES)
def test_each_root_keeps_its_own_state(tool):
    states = scratch("states")
    body = f'in_cluster = "separate"\nterraform {{ backend = {{ local = {{ path = "{states}/demo.tfstate" }} }} }}'
    (compiled,) = compile_files("backend", {"cluster.kc": cluster(body=body)})
    for root in compiled.roots("terraform"):
        folder = scratch("backend")
        shutil.copy(root / "backend.tf", folder)
        (folder / "main.tf").write_text('output "root" {\n  value = 1\n}\n')
        run_tool(tool, "fmt", "-check", cwd=folder)
        run_tool(tool, "init", cwd=folder)
        run_tool(tool, "apply", "-auto-approve", cwd=folder)
    assert {path.name for path in states.glob("*.tfstate")} == {"demo.tfstate", "demo-in-cluster.tfstate"}
