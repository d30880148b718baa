"""No number in any field, however large, crashes a stage: not even with the rules that refuse it waived."""

import re

import pytest
from support.program import render
from support.variations import CLOUDS, variations

# Quantities are held in thousandths, and sizes are multiplied up to bytes.
EXTREMES = (0, 2**23 - 1, 2**31 - 1, 2**63 // 1000, 2**63 - 1)
NUMBER = re.compile(r"(?<![\w.\-/:])\d+|(?<=\.\.)\d+")


@pytest.mark.parametrize("cloud", CLOUDS)
def test_extreme_numbers(tool, tmp_path, cloud):
    programs = {
        render(each.after | {each.path: NUMBER.sub(str(number), each.value)})
        for each in variations(cloud)
        if NUMBER.search(each.value)
        for number in EXTREMES
    }
    paths = [tmp_path / f"{n}.kc" for n in range(len(programs))]
    for path, program in zip(paths, sorted(programs), strict=True):
        path.write_text(program)
    refused, _, tried = tool("survive", "0", *paths).split()
    assert 0 < int(refused) < int(tried) == len(programs)
