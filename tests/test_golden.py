"""Each example and each tests/golden/NAME.kc compiles to the files in tests/golden/expected/NAME/."""

import shutil

import pytest
from harness import ROOT, files_in, flags_of, golden_sources, run_kc

EXPECTED = "tests/golden/expected"
SOURCES = golden_sources()


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """The sources in their places, so that each lock spells its source as the expected one does."""
    root = tmp_path_factory.mktemp("golden")
    for folder in ("examples", "tests/golden"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("expected", "generated"))
    return root


@pytest.mark.parametrize("name", SOURCES)
def test_golden(name, copy, expect):
    source = SOURCES[name]
    arguments = ["compile", source.relative_to(ROOT), "-o", f"{EXPECTED}/{name}", "--root", "."]
    run_kc(*arguments, *flags_of(source), cwd=copy)
    written = files_in(copy / EXPECTED / name)
    assert written
    run_kc(*arguments, "--check", cwd=copy)
    expect(ROOT / EXPECTED / name, written)


def test_every_expected_folder_has_a_source():
    assert sorted(path.name for path in (ROOT / EXPECTED).iterdir()) == sorted(SOURCES)
