"""A half-typed file gives diagnostics with a place and a remedy, and no crash."""

import os

import pytest
from harness import ROOT

# tests/unit/test_format.c takes every prefix as far as evaluation. STRIDE=1 takes every one through every stage.
STRIDE = os.environ.get("STRIDE", "29")


@pytest.mark.parametrize("example", sorted((ROOT / "examples").rglob("*.kc")), ids=lambda path: path.stem)
def test_prefixes_of_an_example(tool, example):
    refused, _, tried = tool("survive", STRIDE, example).split()
    assert 0 < int(refused) < int(tried)


def test_hostile_programs(tool):
    programs = sorted([*(ROOT / "tests/fuzz").glob("*.kc"), *(ROOT / "tests/diagnostics").glob("*.kc")])
    refused, _, tried = tool("survive", "0", *programs).split()
    assert 0 < int(refused) <= int(tried) == len(programs)
