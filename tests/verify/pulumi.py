"""Runs the Pulumi twin of each Terraform plan under mocks, which answer with the plan's own stand-ins.

Resources are paired by their names and the words of their types. kc's provider table is not consulted.
"""

import base64
import json
import shutil
import tempfile

from verify.hcl import steps_of
from verify.tools import HERE, PULUMI_MODULES, run_tool, scratch

SECRET_MARK = "4dabf18193072939515e22adb298388d"


def project_of(plan):
    folder = plan.module.folder
    return folder.with_name(folder.name.replace("terraform", "pulumi"))


def texts_in(value):
    if isinstance(value, dict | list):
        return [
            text for each in (value.values() if isinstance(value, dict) else value) for text in texts_in(each)
        ]
    return [value] if isinstance(value, str) else []


def twin(plan, address):
    kind, _, name = address.rpartition(".")
    words = kind.removeprefix("data.").split("_")
    special = plan.module.cloud.PULUMI_TYPES.get(kind)
    types = [special] if special else ["".join(words[1:]), "".join(words)]
    computed = [(steps_of(path), value) for path, value in plan.module.stand_ins.get(address, {}).items()]
    if kind == "kubernetes_secret_v1":
        (metadata,) = plan.values[address]["metadata"]
        name, types = f"{metadata['namespace']}/{metadata['name']}", ["core/Secret"]
        computed = [(steps, base64.b64encode(value.encode()).decode()) for steps, value in computed]
    elif kind == "helm_release":
        types = ["helm.sh/Release"]
    return {"address": address, "name": name, "types": types, "computed": computed}


def job(plan, folder):
    project = shutil.copytree(
        project_of(plan), tempfile.mkdtemp(prefix=plan.module.name, dir=folder), dirs_exist_ok=True
    )
    addresses = plan.module.resources
    return {
        "program": f"{project}/index.js",
        "config": {
            f"project:{name}": value if isinstance(value, str) else json.dumps(value)
            for name, value in plan.module.inputs.items()
        },
        "resources": [twin(plan, each) for each in addresses if not each.startswith("data.")],
        "lookups": [
            twin(plan, each) | {"texts": texts_in(plan.values[each])}
            for each in addresses
            if each.startswith("data.")
        ],
    }


def revealed(value):
    """The value without Pulumi's wrappers around its secrets."""
    if isinstance(value, dict):
        return (
            revealed(value["value"])
            if SECRET_MARK in value
            else {key: revealed(each) for key, each in value.items()}
        )
    return list(map(revealed, value)) if isinstance(value, list) else value


def in_the_clear(value):
    """The texts that Pulumi would keep unencrypted in its state."""
    if isinstance(value, dict):
        return [] if SECRET_MARK in value else in_the_clear(list(value.values()))
    return (
        [text for each in value for text in in_the_clear(each)]
        if isinstance(value, list)
        else texts_in(value)
    )


def record(plans):
    """What record.js saw of each plan's twin."""
    folder = scratch("pulumi")
    (folder / "node_modules").symlink_to(PULUMI_MODULES)
    (folder / "jobs.json").write_text(json.dumps([job(plan, folder) for plan in plans]))
    return json.loads(run_tool("node", shutil.copy(HERE / "record.js", folder), folder / "jobs.json"))
