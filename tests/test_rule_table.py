"""The rule table: its examples, run through the binary, and its agreement with the sources and the manual."""

import json
import re
import shlex
from collections import Counter

import pytest
from harness import KC, ROOT, run, run_kc


def read_table():
    done = run([KC.parent / "tests/tools/rule_table"])
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


ROWS = read_table()
RULES = [row for row in ROWS if row["summary"]]
NAMES = [rule["name"] for rule in RULES]
WITH_EXAMPLES = [pytest.param(rule, id=rule["name"]) for rule in RULES if rule["bad"]]


def diagnose(project, rule, program):
    if rule["file_name"]:
        project.write(rule["file_name"], rule["file_text"])
    project.write("cluster.kc", program)
    return project.diagnostics(*shlex.split(rule["flags"] or ""), "cluster.kc")


def with_waiver(rule, program):
    return re.sub(r"(?m)^(cluster|template) ", rf"# kc:ignore {rule['name']} tried\n\g<0>", program)


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_bad_example_gives_its_rule_once_and_no_other(project, rule):
    found = diagnose(project, rule, rule["bad"])
    assert [each["rule"] for each in found] == [rule["name"]], found
    assert found[0]["severity"] in rule["level"]
    assert found[0]["help"]
    assert found[0]["line"] >= 1


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_good_example_is_quiet(project, rule):
    assert diagnose(project, rule, rule["good"]) == []


@pytest.mark.parametrize("rule", [each for each in WITH_EXAMPLES if each.values[0]["waivable"]])
def test_waived_mistake_still_compiles(project, rule):
    """Nobody is stuck: lowering takes whatever a waiver lets through."""
    found = diagnose(project, rule, with_waiver(rule, rule["bad"]))
    assert [each for each in found if each["rule"] != "idle-waiver"] == []
    project.kc("compile", *shlex.split(rule["flags"] or ""), "cluster.kc")


@pytest.mark.parametrize("rule", [each for each in WITH_EXAMPLES if each.values[0]["firm"]])
def test_waiver_of_a_firm_rule_is_reported_and_lets_nothing_through(project, rule):
    found = diagnose(project, rule, with_waiver(rule, rule["good"]))
    assert {(each["rule"], each["message"]) for each in found} == {
        ("idle-waiver", f'"{rule["name"]}" cannot be waived')
    }
    found = diagnose(project, rule, with_waiver(rule, rule["bad"]))
    assert [each["rule"] for each in found if each["severity"] == "error"] == [rule["name"]]
    before = project.files()
    project.kc("compile", *shlex.split(rule["flags"] or ""), "cluster.kc", status=1)
    assert project.files() == before


def test_released_rules_are_explained_and_stay_waivable():
    lines = (ROOT / "tests/support/released_rules.tsv").read_text().splitlines()
    released = dict(line.split("\t") for line in lines if not line.startswith("#"))
    assert set(released.values()) == {"waivable", "unwaivable"}
    for name, then in released.items():
        text = run_kc("explain", name).stdout
        assert text.startswith(f"{name} ("), name
        assert then == "unwaivable" or f"# kc:ignore {name} REASON" in text, name


def test_rule_reference_is_current(tool, expect):
    expect(ROOT / "docs/rules.md", tool("rule_reference"))


def test_explain_lists_every_rule():
    listed = re.findall(r"(?m)^  (\S+) ", run_kc("explain").stdout)
    assert listed == NAMES


def test_explain_shows_both_examples_and_the_waiver():
    text = run_kc("explain", "subnet-overlap").stdout
    assert text.startswith("subnet-overlap (error)\n")
    assert text.index("10.0.8.0/21") < text.index("Right:") < text.index("10.0.16.0/21")
    assert "# kc:ignore subnet-overlap" in text
    assert "It cannot be waived." in run_kc("explain", "field-value").stdout


def test_explain_suggests_a_near_name():
    assert 'did you mean "subnet-overlap"?' in run_kc("explain", "subnet-overlaps", status=2).stderr


def test_names_are_unique():
    assert [name for name, count in Counter(NAMES).items() if count > 1] == []


def test_further_checks_belong_to_rules_that_cannot_be_waived():
    unwaivable = {rule["name"] for rule in RULES if not rule["waivable"]}
    assert [row["name"] for row in ROWS if not row["summary"] and row["name"] not in unwaivable] == []


def test_only_firm_rules_run_before_deriving_or_finishing():
    assert [row["name"] for row in ROWS if row["early"] and not row["firm"]] == []


def test_every_row_of_the_sources_is_in_the_table():
    """A subject that no list names, or that follows one which is not shared, would never run."""
    row = re.compile(r'\{"([a-z0-9-]+)",\s+LEVEL_')
    written = Counter(name for path in (ROOT / "src").rglob("*.c") for name in row.findall(path.read_text()))
    assert len(written) > 200
    assert written - Counter(each["name"] for each in ROWS) == Counter()


def test_rows_are_complete():
    for rule in RULES:
        assert re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", rule["name"])
        assert not rule["summary"].endswith("."), rule["name"]
        assert rule["explanation"].endswith("."), rule["name"]
        assert bool(rule["bad"]) == bool(rule["good"]), rule["name"]
        # No short program is too large; tests/life/test_in_cluster.py has long ones.
        # An edit takes two programs; tests/life/test_aws_fixed.py has those.
        # Only `kc upgrade` reports its own rules; tests/upgrade/test_blockers.py has those.
        if rule["name"] not in ("release-size", "set-at-creation") and not rule["name"].startswith(
            "upgrade-"
        ):
            assert rule["bad"] or not (rule["waivable"] or rule["firm"]), rule["name"]


def test_every_rule_that_a_stage_reports_has_a_row():
    sources = [path for folder in ("src", "backends", "grammar") for path in (ROOT / folder).rglob("*.[cly]")]
    call = re.compile(r'\bdiagnostic_(?:error|warning|new)\(\s*[^"();]*"([a-z][a-z0-9-]*)"\s*,')
    reported = {name for path in sources for name in call.findall(path.read_text())}
    assert len(reported) > 10
    assert sorted(reported - set(NAMES)) == []
