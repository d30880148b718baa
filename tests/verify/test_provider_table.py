"""The provider table still equals what its script derives."""

import shutil

import pytest
from harness import ROOT
from verify.tools import Rejected, run_tool


def check_table(root):
    run_tool("python", root / "scripts/provider_table.py", "--check")


@pytest.mark.xdist_group("provider-table")
def test_provider_table():
    check_table(ROOT)


@pytest.mark.xdist_group("provider-table")
def test_a_wrong_row_is_caught(tmp_path):
    for folder in ("scripts", "data", "src/cloud"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    table = tmp_path / "data/providers.tsv"
    table.write_text(table.read_text().replace("\tcidr_block\t", "\tcidr_blok\t", 1))
    with pytest.raises(Rejected, match="cidr_blok"):
        check_table(tmp_path)
