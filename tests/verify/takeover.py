"""The round trip: apply a program, import the state, compile that, and plan."""

import contextlib
import json

from harness import run_kc
from verify.lives.site import Site
from verify.modules import CHART_SOURCE
from verify.programs import compile_files
from verify.tools import scratch

# What random_string has where kc's output does not say.
RANDOM_DEFAULTS = {"lower": True, "upper": True, "numeric": True, "special": True, "override_special": None}


def _restore_release(attributes, written):
    attributes["wait"] = written.get("wait") != "false"
    if attributes["chart"].endswith("/stand-in"):
        attributes |= zip(CHART_SOURCE, json.loads(attributes["values"].pop())["source"], strict=True)
    else:
        attributes["chart"] = "./charts/" + attributes["chart"].rpartition("/charts/")[2]


def real_state(site):
    """The state without what a site changes in order to run offline: see `Site._write` and each `prepare`."""
    module = site.modules[0]
    state = site.state(module)
    for resource in state["resources"]:
        block = module.resources.get(f"{resource['type']}.{resource['name']}")
        for attributes in (each["attributes"] for each in resource["instances"]):
            if resource["type"] == "helm_release":
                _restore_release(attributes, block.attributes)
            elif resource["type"] == "random_string":
                said = RANDOM_DEFAULTS.keys() & block.attributes.keys()
                attributes |= RANDOM_DEFAULTS | {name: json.loads(block.attributes[name]) for name in said}
                attributes["number"] = attributes["numeric"]
    return state


def imported(state, *flags):
    """The state's file, the program, and what the import said."""
    path = scratch("state") / "terraform.tfstate"
    path.write_text(json.dumps(state, indent=2))
    result = run_kc("import", *flags, path)
    return path, result.stdout, result.stderr


def value_in(state, description):
    """The secret that an input of an import stands for, by what its description says."""
    path, _, address = description.removeprefix("The value of ").rpartition(" in ")
    (resource,) = (each for each in state["resources"] if f"{each['type']}.{each['name']}" == address)
    value = resource["instances"][0]["attributes"]
    steps = ["data", path.removeprefix("data.")] if path.startswith("data.") else path.split(".")
    for step in steps:
        value = value[0] if isinstance(value, list) else value
        value = value.get(step) if isinstance(value, dict) else None
    return value


def site_for(cluster):
    text = "".join(path.read_text() for path in cluster.folder.glob("terraform*/*.tf"))
    return contextlib.closing(Site(cluster.cloud, '"helm_release"' in text or '"kubernetes_' in text))


def changes_after_import(site, edit=lambda text: text):
    """Imports what the site has applied, and gives the plan of that program and the state's file."""
    state = real_state(site)
    path, program, _ = imported(state)
    (cluster,) = compile_files("imported", {"cluster.kc": edit(program)})
    site.load(cluster, lambda description: value_in(state, description))
    return site.plan(), path, cluster
