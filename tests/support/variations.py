"""For each row of the schema table, two valid programs that differ in that field alone.

A new row joins by itself, with its `example`. Only one that needs other fields around it, or another value on
some cloud, needs a line in fields_common.py or in that cloud's fields_CLOUD.py:

    BASE    the smallest cluster
    BLOCKS  for each kind of block, or for one field, its place and the fields that it cannot do without
    NEEDS   what else a field needs in order to have an effect
    VALUES  a value to use in place of the example; after a `; /`, what must change with it

Keys are `block.field`; for a pool, `pool:KIND.field` is tried first.
"""

import functools
import importlib
import json
from dataclasses import dataclass
from pathlib import Path

from harness import KC, run

from . import fields_common
from .program import CLUSTER, items, overlay

CLOUDS = sorted(
    {path.stem.removeprefix("fields_") for path in Path(__file__).parent.glob("fields_*")} - {"common"}
)
FILES = fields_common.FILES


@dataclass(frozen=True)
class Variation:
    cloud: str
    key: str  # "pool:karpenter.disk.size"
    row: dict
    context: dict  # laid over the smallest cluster, the program before the change
    path: str
    value: str
    also: dict  # what changes with it

    @property
    def before(self):
        return overlay(smallest(self.cloud), self.context)

    @property
    def after(self):
        return overlay(self.before, {self.path: self.value}, self.also)

    def __str__(self):
        return f"{self.cloud}-{self.key}"


@functools.cache
def schema():
    done = run([KC.parent / "tests/tools/dump_schema"])
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    return [row | {key: row[key].split() for key in ("clouds", "kinds", "flags", "words")} for row in rows]


def tables(cloud):
    return importlib.import_module(f"{__package__}.fields_{cloud}")


def smallest(cloud):
    return items(tables(cloud).BASE)


def pool_kinds(cloud):
    rows = [row for row in schema() if (row["block"], row["name"]) == ("pool", "kind")]
    return next(row["words"] for row in rows if cloud in row["clouds"])


def look_up(cloud, table, key):
    first, dot, rest = key.partition(".")
    for spelling in (key, first.partition(":")[0] + dot + rest):
        for module in (tables(cloud), fields_common):
            if spelling in getattr(module, table):
                return getattr(module, table)[spelling]
    return None


def block_context(cloud, block, key):
    """The path of a block of this kind, and the fields that make it and its parents valid."""
    path, context, parts = CLUSTER, {}, block.split(".")
    for depth in range(len(parts) * (block != "cluster")):
        own = look_up(cloud, "BLOCKS", key) if depth == len(parts) - 1 else None
        place, body = own or look_up(cloud, "BLOCKS", ".".join(parts[: depth + 1])) or (parts[depth], "")
        path = place[2:] if place.startswith("//") else f"{path}/{place}"
        context |= items(body, path)
    return path, context


def variation(cloud, row, block):
    key = f"{block}.{row['name']}"
    path, context = block_context(cloud, block, key)
    context |= items(look_up(cloud, "NEEDS", key) or "", path)
    value, _, also = (look_up(cloud, "VALUES", key) or row["example"]).partition("; /")
    return Variation(cloud, key, row, context, f"{path}/{row['name']}", value, items(also))


@functools.cache
def variations(cloud):
    found = {}
    for row in schema():
        if cloud not in row["clouds"]:
            continue
        blocks = [row["block"]]
        if row["block"].split(".")[0] == "pool":
            kinds = [kind for kind in pool_kinds(cloud) if kind in row["kinds"]]
            blocks = [row["block"].replace("pool", f"pool:{kind}", 1) for kind in kinds]
        for each in (variation(cloud, row, block) for block in blocks):
            found.setdefault(each.key, each)  # the first row that fits holds
    return list(found.values())
