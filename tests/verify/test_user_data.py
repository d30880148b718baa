"""User data parses with a real parser for its form, and carries the labels and taints of its pool."""

import base64

import pytest
from verify.clouds.aws import boot_of, self_managed_node, template_for
from verify.nodes import parse_taint
from verify.plans import plans_of
from verify.programs import compile_files
from verify.tools import Rejected, require_none
from verify.user_data import read_text

LABELS = {"team": "data", "example.org/tier": "a.b_c-1", "empty": ""}
TAINTS = ["dedicated=data:NoSchedule", "dedicated=data:NoExecute", "bare:PreferNoSchedule"]
FORMS = {
    "nodeadm": ('image = "al2023"', "echo '${HOME}' \\\"--//\\\""),
    "bottlerocket": ('image = "bottlerocket"', "settings.motd = 'hello'"),
    "windows": ('os = "windows"', 'Write-Host \\"$env:Path C:\\\\new\\"'),
}


def faults(plan):
    for _, template in plan.of_type("aws_launch_template"):
        boot_of(plan, template)
    for name, group in plan.of_type("aws_autoscaling_group"):
        boot = boot_of(plan, template_for(plan, group))
        if not boot.joins and not boot.users_own:
            yield f"{plan.module.name}: the nodes of {name} are not told of their cluster"
    for _, each in plan.objects:
        if each["kind"] == "EC2NodeClass" and "userData" in each["spec"]:
            read_fragment(each["spec"])


def read_fragment(node_class):
    """Karpenter wraps what it is given, according to the family of the image."""
    family = (node_class.get("amiFamily") or node_class["amiSelectorTerms"][0]["alias"]).lower()
    text = node_class["userData"]
    if family.startswith("windows"):
        read_text(f"<powershell>\n{text}\n</powershell>\n")
    elif family.startswith("bottlerocket") or text.startswith(("MIME-Version:", "Content-Type:")):
        read_text(text)


def test_user_data(planned):
    require_none(fault for plan in plans_of(planned) for fault in faults(plan))


@pytest.fixture(scope="module")
def every_form():
    labels = ", ".join(f'"{key}" = "{value}"' for key, value in LABELS.items())
    pools = "\n".join(
        f"""pool {name} {{
          kind = "self-managed", machine = "m7i.large", size = 1, {image}
          labels = {{ {labels} }}, taints = ["{'", "'.join(TAINTS)}"], user_data = "{script.replace("${", "$${")}"
        }}"""
        for name, (image, script) in FORMS.items()
    )
    source = f"""cluster forms {{
      cloud = "aws", region = "us-east-2", version = 1.35, zones = 2
      access admins {{ principal = "arn:aws:iam::111122223333:role/platform", level = "admin" }}
      pool general {{ machine = "m7g.large", size = 2 }}
      {pools}
    }}"""
    (plan,) = plans_of(tuple(compile_files("forms", {"cluster.kc": source})))
    return plan


@pytest.mark.xdist_group("user-data")
@pytest.mark.parametrize("form", FORMS)
def test_user_data_carries_the_labels_and_taints(every_form, form):
    node = self_managed_node(every_form, form, every_form.values[f"aws_autoscaling_group.{form}"])
    assert node.labels.items() >= (LABELS | {"kc/pool": form}).items()
    assert node.taints >= set(map(parse_taint, TAINTS))


@pytest.mark.xdist_group("user-data")
@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("nodeadm", '"kind":', '"kind"::'),
        ("nodeadm", "boundary=", "boundry="),
        ("nodeadm", "echo '", "echo "),
        ("bottlerocket", "cluster-name =", "cluster-name :"),
        ("windows", "Write-Host", "if (Write-Host"),
    ],
    ids=["yaml", "mime", "shell", "toml", "powershell"],
)
def test_a_planted_fault_is_caught(every_form, form, old, new):
    text = base64.b64decode(every_form.values[f"aws_launch_template.{form}"]["user_data"]).decode()
    read_text(text)
    assert old in text
    with pytest.raises(Rejected):
        read_text(text.replace(old, new, 1))
