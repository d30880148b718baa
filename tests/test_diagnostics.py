"""Each tests/diagnostics/NAME.kc gives just the diagnostics that it marks, and prints them as NAME.stderr.

A marker is `#~ error RULE` or `#~ warning RULE` on the offending line, once for each diagnostic; `#~^` is for
the line above, `#~^^` for the one above that. Refreshing never touches markers, so it cannot hide a lost error.
Files that a test imports or reads go in a folder below, and may have markers too.
"""

import json
import re

import pytest
from harness import ROOT, flags_of, run_kc

FOLDER = ROOT / "tests/diagnostics"
SOURCES = sorted(FOLDER.glob("*.kc"))


def markers_in(name):
    lines = (FOLDER / name).read_text(errors="replace").split("\n")
    return [
        (name, number - len(above), severity, rule)
        for number, line in enumerate(lines, 1)
        for above, severity, rule in re.findall(r"#~(\^*) (error|warning) ([a-z0-9-]+)", line)
    ]


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_diagnostics(source, expect):
    arguments = ["check", source.name, "--root", ".", *flags_of(source)]
    done = run_kc(*arguments, "--format", "json", cwd=FOLDER, status=None)
    found = json.loads(done.stdout)["diagnostics"]
    files = {source.name} | {each["file"] for each in found if each["file"]}
    marked = [marker for name in files for marker in markers_in(name)]
    placed = [(each["file"], each["line"], each["severity"], each["rule"]) for each in found if each["file"]]
    assert sorted(placed) == sorted(marked)
    assert all(each["help"] for each in found), "every diagnostic has a remedy"

    status = int(any(each["severity"] == "error" for each in found))
    expect(source.with_suffix(".stderr"), run_kc(*arguments, "--quiet", cwd=FOLDER, status=status).stderr)


def test_every_expected_text_has_a_source():
    assert [path.stem for path in sorted(FOLDER.glob("*.stderr"))] == [path.stem for path in SOURCES]
