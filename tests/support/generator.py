"""Seeded, valid programs that between them cover pairs of options.

Options come from the schema table: each field's variation, each of its words, and a deploy-time value where it
takes one. A program takes a random sample of them, and keeps those that kc accepts together. A refusal must
be a diagnostic about the program: a crash or an internal error fails here.
"""

import functools
import json
import random
import re
import tempfile
from pathlib import Path

from harness import run_kc

from .program import overlay, render
from .variations import FILES, smallest, variations

OPTIONS_TRIED = 60

# Every program must have all three outputs, and be judged as the cloud that it was made for.
LEFT_ALONE = {"cluster.targets", "cluster.cloud", "input.terraform"}


def deferred(variation):
    """The same value, as the default of an input."""
    name = re.sub(r"\W", "_", variation.key)
    kind = (
        "number" if variation.row["number"] else "list" if "late-list" in variation.row["flags"] else "string"
    )
    default = f"[{variation.value}]" if kind == "list" else variation.value
    return {
        f"input {name}/type": f'"{kind}"',
        f"input {name}/default": default,
        variation.path: f"input.{name}",
    }


@functools.cache
def options(cloud):
    """By name, the path that an option sets and all that it lays over a program."""
    found = {}
    for each in variations(cloud):
        if each.key in LEFT_ALONE or each.row["block"] in ("patch", "adopt", "terraform"):
            continue  # these make the outputs differ on purpose, or need what exists outside them
        changes = {each.key: {each.path: each.value}}
        for word in each.row["words"]:
            if f'"{word}"' != each.value:
                changes[f"{each.key}={word}"] = {each.path: f'"{word}"'}
        if "late" in each.row["flags"] and re.fullmatch(r'"[^"]*"|[\d./]+', each.value):
            changes[f"{each.key}=input"] = deferred(each)
        found |= {name: (each.path, each.context | change) for name, change in changes.items()}
    return found


def accepted(folder, program):
    (folder / "cluster.kc").write_text(render(program))
    done = run_kc("check", "--format", "json", "cluster.kc", cwd=folder, status=None)
    found = json.loads(done.stdout)["diagnostics"]
    assert not any(each["rule"] == "internal" for each in found), f"{found}\n{render(program)}"
    return done.returncode == 0


def choose(cloud, seed):
    """A program, and the names of the options that it holds."""
    chance = random.Random(f"{cloud} {seed}")
    program, taken = smallest(cloud), {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in FILES.items():
            (folder / file).write_text(text)
        for key in chance.sample(sorted(options(cloud)), OPTIONS_TRIED):
            own, option = options(cloud)[key]
            if own in taken:
                continue
            # An option's context gives way to the choices already made.
            candidate = overlay(program, {path: value for path, value in option.items() if path not in taken})
            if accepted(folder, candidate):
                program = candidate
                taken[own] = key
    return program, [key for path, key in taken.items() if path in program]


def generate(cloud, seed):
    """The files of one program, by name. The program is cluster.kc."""
    return FILES | {"cluster.kc": render(choose(cloud, seed)[0])}
