"""`kc compile --check`: it writes nothing, and `git apply` turns its diff into what a compile would write."""

import random

import pytest
from harness import cluster, run

INDEX = "generated/demo/pulumi/index.js"
WITH_CHART = cluster(
    body='chart web { repository = "https://example.com", chart = "web", version = "1.0.0" }'
)


@pytest.fixture
def compiled(project):
    project.git("init", "-q")
    project.write("a.kc", cluster())
    project.kc("compile", "a.kc")
    return project


def apply_diff(project, *arguments, cwd=None):
    cwd = cwd or project.path
    before = project.files()
    diff = project.kc("compile", "--check", *arguments, cwd=cwd, status=1).stdout
    assert project.files() == before
    project.git("apply", input=diff.encode(errors="surrogateescape"), cwd=cwd)
    assert project.kc("compile", "--check", "--strict", *arguments, cwd=cwd).stdout == ""
    return diff


@pytest.mark.parametrize("folder", ["envs", "my envs", 'q"\\é\tx'])
def test_missing_output(project, folder):
    project.git("init", "-q")
    project.write(f"{folder}/a.kc", cluster())
    apply_diff(project, project / folder / "a.kc")


def test_stale_output_both_ways(compiled):
    before = compiled.files("generated")
    compiled.write("a.kc", WITH_CHART)
    assert "--- /dev/null\n" in apply_diff(compiled, "a.kc")
    compiled.write("a.kc", cluster())
    assert "+++ /dev/null\n" in apply_diff(compiled, ".")
    assert compiled.files("generated") == before


def test_from_a_folder_inside_the_repository(compiled):
    compiled.write("envs/b.kc", cluster())
    assert "+++ b/generated/demo/kc.lock\n" in apply_diff(compiled, "b.kc", cwd=compiled / "envs")


def test_a_one_line_edit_gives_a_small_diff(compiled):
    compiled.write("a.kc", cluster().replace("2..6", "2..7"))
    diff = apply_diff(compiled, "a.kc")
    assert "--- a/generated/demo/kc.lock\n" in diff
    assert len([line for line in diff.splitlines() if line[0] == "+" and line[:3] != "+++"]) <= 8


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: b"",
        lambda text: text.rstrip(),
        lambda text: text + b"more",
        lambda text: b"first\n" + text,
        lambda text: b"\xff\n" + text,
        lambda text: text.replace(b"\n", b"\r\n") + b"more\r\n",
        lambda text: b"".join(b"%d\n" % number for number in range(5000)) + text + b"last\n",
    ],
    ids=["emptied", "no-newline", "appended", "prepended", "not-utf8", "crlf", "huge"],
)
def test_edited_output(compiled, edit):
    compiled.write(INDEX, edit((compiled / INDEX).read_bytes()))
    apply_diff(compiled, "a.kc")


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_give_as_few_lines_as_git_finds(compiled, seed):
    rng = random.Random(seed)
    original = compiled.write("original", compiled.read(INDEX))
    lines = original.read_text().splitlines(keepends=True)
    for _ in range(rng.randrange(1, 60)):
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(3)] = rng.choices(lines, k=rng.randrange(3))
    compiled.write(INDEX, "".join(lines))
    counts = run(["git", "diff", "--no-index", "--minimal", "--numstat", INDEX, original], cwd=compiled.path)
    diff = apply_diff(compiled, "a.kc").splitlines()[2:]
    assert sum(line[0] in "+-" for line in diff) <= sum(map(int, counts.stdout.split()[:2]))


def test_other_formats_report_each_file(compiled):
    (compiled / INDEX).unlink()
    (found,) = compiled.diagnostics("a.kc", "--check", command="compile")
    assert (found["rule"], found["file"], found["message"]) == ("output-stale", INDEX, "this file is missing")
