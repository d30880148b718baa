"""The providers' own schemas, as `terraform providers schema` gives them."""

import functools
import sys

from harness import ROOT

sys.path.append(str(ROOT / "scripts"))


@functools.cache
def _schemas():
    import provider_table

    return provider_table.terraform_schemas(provider_table.provider_versions())


def _type_of(block):
    members = {}
    for name, attribute in block.get("attributes", {}).items():
        members[name] = attribute.get("type") or _nested_type(
            attribute["nested_type"], attribute["nested_type"]
        )
    for name, nested in block.get("block_types", {}).items():
        members[name] = _nested_type(nested, nested["block"])
    return ["object", members]


def _nested_type(nested, block):
    mode = nested["nesting_mode"]
    return _type_of(block) if mode in ("single", "group") else [mode, _type_of(block)]


@functools.cache
def type_of(name):
    """Of "aws_vpc", "data.aws_vpc" or "provider.aws": a Terraform type in its JSON form, with blocks as objects."""
    return _type_of(_schemas()[name])


def type_at(name, steps):
    kind = type_of(name)
    for step in steps:
        kind = kind[1][step] if kind[0] == "object" else kind[1]
    return kind


def block_of(name):
    return _schemas()[name]
