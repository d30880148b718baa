"""A cluster's k8s folder as its README says to use it: substituted, then built by Kustomize."""

import json
import re
import shutil

from verify.clouds import CLOUDS
from verify.plans import load_documents, load_yaml
from verify.stand_ins import stand_in
from verify.tools import run_tool, scratch

VARIABLE_ROW = re.compile(r"(?m)^\| `(\w+)` \| (.*?`(.*?)`.*) \|$")


def variables(cluster, plans):
    """What the README asks for, with the values that the cluster's plans have."""
    inputs = {name: value for plan in plans for name, value in plan.module.inputs.items()}
    outputs = {name: value for plan in plans for name, value in plan.outputs.items()}
    found = {}
    for variable, source, name in VARIABLE_ROW.findall((cluster.folder / "k8s/README.md").read_text()):
        known = outputs if source.startswith("the output") else inputs
        if name in known:
            value = known[name]
        elif "it has a default" in source:
            continue
        else:
            assert known is inputs or not plans, f"{cluster.name}: the README names no such output: {name}"
            value = stand_in(
                CLOUDS[cluster.cloud], name, f"var.{name}", "number" if "JSON" in source else "string"
            )
        found[variable] = json.dumps(value) if "as JSON" in source else value
    return found


class K8sFolder:
    def __init__(self, cluster, plans):
        self.cluster = cluster
        self.plans = [plan for plan in plans if plan.module.cluster.name == cluster.name]
        self.path = shutil.copytree(cluster.folder / "k8s", scratch("k8s") / "k8s")
        settings = variables(cluster, self.plans)
        readme = (self.path / "README.md").read_text()
        for file in set(re.findall(r"\$\(sh substitute\.sh (\S+)\)", readme)):
            (self.path / file).write_text(run_tool("sh", "substitute.sh", file, cwd=self.path, env=settings))
        files = sorted(path for path in self.path.glob("*.yaml") if path.name != "kustomization.yaml")
        self.objects = [each for path in files for each in load_documents(path.read_text())]
        # By the name of the release.
        self.charts = dict(re.findall(r"helm upgrade --install (\S+) (\S+)", readme))
        self.values = {
            release: load_yaml((self.path / (piped or given)).read_text()) or {}
            for piped, release, given in re.findall(
                r"(?s)(?:substitute\.sh (values/\S+)\).*?)?helm upgrade --install (\S+).*?--values (\S+)",
                readme,
            )
        }

    def built(self):
        return load_documents(run_tool("kubectl", "kustomize", self.path))


def k8s_folders(clusters, plans):
    return [K8sFolder(cluster, plans) for cluster in clusters if cluster.roots("k8s")]
