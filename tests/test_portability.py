"""The smallest cluster moves between clouds by changing only what is the cloud's own."""

import itertools
import re

import pytest
from harness import ROOT, files_in

CLUSTERS = {
    "aws": "aws_eks_cluster",
    "azure": "azurerm_kubernetes_cluster",
    "gcp": "google_container_cluster",
}
OWN = re.compile(r'\b(cloud|region|project|machine|principal) += "([^"]*)"')


def smallest(cloud):
    return (ROOT / f"examples/{cloud}.kc").read_text()


def moved(text, cloud):
    values = dict(OWN.findall(smallest(cloud)))
    text = re.sub(r"(?m)^ +project .*\n", "", text)
    text = OWN.sub(lambda found: f'{found[1]} = "{values[found[1]]}"', text)
    project = f'project = "{values["project"]}"\n' if "project" in values else ""
    return text.replace("region =", f"{project}region =")


@pytest.mark.parametrize(("origin", "cloud"), list(itertools.permutations(CLUSTERS, 2)))
def test_smallest_cluster_moves(project, origin, cloud):
    project.write(f"{cloud}.kc", moved(smallest(origin), cloud))
    project.kc("check", "--strict", f"{cloud}.kc")
    project.kc("compile", f"{cloud}.kc")
    written = files_in(project / "generated/demo/terraform")
    assert f'resource "{CLUSTERS[cloud]}" "this"'.encode() in written["cluster.tf"]
    assert written == files_in(ROOT / f"tests/golden/expected/{cloud}/demo/terraform")
