"""kc show, and kc init."""

import json
import re

import pytest
from harness import ROOT, cluster, flags_of, golden_sources, run_kc

TAINTED = """
  network {
    subnet a { cidr = 10.0.0.0/24, zone = "us-east-2a" }
    subnet b { cidr = 10.0.1.0/24, zone = "us-east-2b" }
    subnet edge { cidr = 10.0.2.0/24, zone = "us-east-2a", public = true }
  }
  pool batch { machine = "m6i.large", size = 2, taints = "batch=yes:NoSchedule" }
  workload web { image = "web:1" }
  workload job { image = "job:1", pool = "batch" }
"""


def shown(project, text, *flags, status=0):
    project.write("cluster.kc", text)
    (only,) = json.loads(project.kc("show", "--format=json", "cluster.kc", *flags, status=status).stdout)[
        "clusters"
    ]
    return only


def named(items):
    return {item["name"]: item for item in items}


def test_the_sums_are_those_of_the_network_plugin(project):
    """Each large machine fills 3 interfaces of 10 addresses. An update adds 2 nodes to each zone."""
    overview = shown(project, cluster(body=TAINTED))
    assert overview["zones"] == ["us-east-2a", "us-east-2b"]
    subnet = named(overview["capacity"])['subnet "a"']
    most = {name: taker["most"] for name, taker in named(subnet["taken_by"]).items()}
    assert most == {"the control plane": 6, 'pool "general"': (3 + 2) * 30, 'pool "batch"': (1 + 2) * 30}
    assert (subnet["most"], subnet["usable"]) == (246, 251)
    assert named(overview["ranges"])["subnet a"]["percent_full"] == 99


def test_who_runs_where_follows_taints(project):
    placement = named(shown(project, cluster(body=TAINTED))["placement"])
    assert (placement["web"]["pools"], placement["job"]["pools"]) == (["general"], ["batch"])


def test_deploy_time_values_are_listed_until_they_are_set(project):
    text = "input role {}\n" + cluster(body='access ci { principal = input.role, level = "view" }')
    (unchecked,) = shown(project, text)["unchecked"]
    assert (unchecked["field"], unchecked["values"]) == ("access.ci.principal", ["input.role"])
    assert "access-principal" in unchecked["rules"]
    assert shown(project, text, "--set", "role=arn:aws:iam::111122223333:role/ci")["unchecked"] == []


def test_a_refused_cluster_is_shown_with_its_sums(project):
    overview = shown(project, cluster(body=TAINTED.replace("size = 2,", "size = 200,")), status=1)
    assert named(overview["ranges"])["subnet a"]["percent_full"] > 100
    assert list(project.files()) == ["cluster.kc"]


def test_text_stays_text_in_markdown_and_mermaid(project):
    project.write("cluster.kc", cluster(body='pool odd { machine = "a|b\\"]<i>`*\\n```", size = 1 }'))
    page = project.kc("show", "--format=markdown", "cluster.kc", status=None).stdout
    assert 'a&#124;b"&#93;&#60;i&#62;&#96;&#42;&#10;' in page
    assert '[["pool odd<br>a#124;b#34;#93;#60;i#62;' in page
    assert page.count("```") == 2


@pytest.mark.parametrize(
    "source",
    [each for each in golden_sources().values() if "examples" in each.parts],
    ids=lambda path: path.stem,
)
def test_every_example_shows_a_home_for_all_that_it_runs(source):
    text = run_kc("show", source, "--root", ROOT, *flags_of(source)).stdout
    assert "Address map" in text
    assert "nowhere" not in text


@pytest.mark.parametrize("cloud", ["aws", "azure", "gcp"])
def test_the_starter_passes_strictly_and_compiles(project, cloud):
    starter = project.kc("init", cloud).stdout
    assert f'"{cloud}"' in starter
    for text in (starter, re.sub(r"# (api \{.*)", r"\1", starter)):
        project.write("cluster.kc", text)
        project.kc("fmt", "--check", "cluster.kc")
        assert "warning" not in project.kc("compile", "--strict", "cluster.kc").stderr


def test_an_unknown_cloud_is_refused(project):
    done = project.kc("init", "oracle", status=2)
    assert (done.stdout, "aws, azure or gcp" in done.stderr) == ("", True)
