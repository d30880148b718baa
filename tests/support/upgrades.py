"""Takes a project through `kc upgrade --write`, and holds each step to what the command promises."""

import json
import re

from harness import write_files

from . import running

VERSION = re.compile(rb'"?v?\d+\.\d+[\w.-]*"?|"v\d{8}"')
TAKES_UP_TO = 40


def program(cloud, version, body="", pool=""):
    return running.source(cloud, body, f"system = true\n{pool}").replace("1.35\n", f"{version}\n", 1)


def write(project, *parts, files=(), **named):
    write_files(project.path, {"cluster.kc": program(*parts, **named), **dict(files)})


def plans(project, *arguments, status=0):
    done = project.kc("upgrade", "--format", "json", *arguments, status=status)
    return json.loads(done.stdout)["clusters"]


def plan(project, *flags, status=0):
    """Of the one cluster in cluster.kc."""
    (found,) = plans(project, "cluster.kc", *flags, status=status)
    return found


def edits_of(step):
    """Those to the text of the source."""
    return {edit["path"]: edit["new"] for edit in step["edits"] if edit["line"] and not edit["follows"]}


def outline(found):
    return [edits_of(step) for step in found["steps"]]


def sources_in(project):
    return {
        name: text
        for name, text in project.files().items()
        if not re.search(r"(^|/)(generated|\.git)/", name)
    }


def commit(project):
    project.git("add", ".")
    project.git("commit", "-q", "--allow-empty", "-m", "step")


def climb(project, source, *flags):
    """Repeats --write until it writes nothing, and gives the steps that it took and its last plans."""
    project.git("init", "-q")
    project.kc("compile", source)
    taken = []
    for _ in range(TAKES_UP_TO):
        commit(project)
        before, whole = sources_in(project), project.files()
        done = project.kc("upgrade", source, "--write", "--format", "json", *flags, status=None)
        found = json.loads(done.stdout)["clusters"]
        written = {each["name"]: step for each in found for step in each["steps"] if step["written"]}
        if not written:
            assert project.files() == whole
            assert done.returncode == any(each["steps"] or each["blockers"] for each in found)
            return taken, found
        assert done.returncode == 0, done.stderr
        masked = [
            {name: VERSION.sub(b"V", text) for name, text in side.items()}
            for side in (before, sources_in(project))
        ]
        assert masked[0] == masked[1], "the source differs in more than versions"
        project.kc("compile", "--check", source)
        review = json.loads(
            project.kc("diff", "--base", "HEAD", "--format", "json", "--fail-on", "removes", source).stdout
        )
        assert {change["cluster"] for change in review["changes"]} <= set(written)
        if len(written) == 1:
            assert [step["impact"] for step in written.values()] == [review["impact"]]
        taken.append(written)
    raise AssertionError("the steps do not end")
