"""Diagnostics as you type: from buffers, imports, locks and flags."""

import pytest
from harness import ROOT, cluster, flags_of
from support.editor import Editor, covered

SIZED = 'input big { type = "bool" }\n' + cluster(body="if input.big { protect = true }")


def test_they_follow_the_buffer_and_nothing_is_written(editor, project):
    project.write("main.kc", "what is on the disk")
    editor.type(cluster())
    assert editor.diagnostics() == [] and editor.published == {editor.uri("main.kc"): []}
    text = cluster(body="protct = true")
    editor.type(text)
    [found] = editor.diagnostics()
    assert (found["code"], found["severity"], covered(text, found["range"])) == ("unknown-field", 1, "protct")
    assert found["message"].endswith('help: did you mean "protect"?')
    editor.close("main.kc")
    assert editor.diagnostics() == []
    assert project.files() == {"main.kc": b"what is on the disk"}


def test_they_come_unasked_with_the_version(editor):
    editor.type("let a = b")
    params = editor.read()["params"]
    assert params["version"] == editor.count and len(params["diagnostics"]) == 1


@pytest.mark.parametrize("name", ["fields.kc", "aws-refusals.kc"])
def test_they_are_those_of_kc_check(editor, project, name):
    source = ROOT / "tests/diagnostics" / name
    assert not flags_of(source)
    project.write("main.kc", source.read_text())
    editor.type(source.read_text())
    got = [(each["code"], *(n + 1 for n in each["range"]["start"].values())) for each in editor.diagnostics()]
    assert sorted(got) == sorted(
        (each["rule"], each["line"], each["column"]) for each in project.diagnostics("main.kc")
    )
    assert len(got) > 10


def test_a_warning_has_its_severity_and_a_repeat_its_first_place(shared):
    text = cluster(body='pool next { machine = "m99i.large", size = 1, size = 2 }')
    shared.type(text)
    found = {each["code"]: each for each in shared.diagnostics()}
    assert found["machine-unknown"]["severity"] == 2
    assert covered(text, found["duplicate"]["relatedInformation"][0]["location"]["range"]) == "size"


def test_an_open_import_stands_in_for_its_file_until_it_is_closed(editor, project):
    project.write("lib/shared.kc", "let guarded = true\n")
    editor.type('import "lib/../lib/shared.kc"\n' + cluster(body="protect = guarded"))
    assert editor.rules() == []
    editor.type("let renamed = true\n", "lib/shared.kc")
    assert editor.rules() == ["unknown-name"]
    editor.type("let guarded = 3\n", "lib/shared.kc")
    assert (editor.rules(), editor.rules("lib/shared.kc")) == ([], ["field-value"])
    editor.close("lib/shared.kc")
    assert (editor.rules(), editor.rules("lib/shared.kc")) == ([], [])


def test_an_import_may_be_unsaved_and_its_mistake_is_shown_once(editor):
    for name in ("a.kc", "b.kc"):
        editor.type('import "new.kc"\n', name)
    assert editor.rules("a.kc") == ["import"]
    editor.type("let a = absent\n", "new.kc")
    assert [editor.rules(name) for name in ("a.kc", "b.kc", "new.kc")] == [[], [], ["unknown-name"]]


def test_an_open_yaml_file_is_read_and_is_not_taken_for_a_program(editor):
    editor.type("guarded: true\n", "data.yaml")
    editor.type(cluster(body='protect = yaml("data.yaml").guarded'))
    assert (editor.rules(), editor.rules("data.yaml")) == ([], [])


def test_an_open_file_outside_the_project_stays_outside(editor, project):
    project.write("outside.kc", "")
    project.write("inner/main.kc", "")
    editor.type("", "outside.kc")
    editor.type('import "../outside.kc"\n', "inner/main.kc")
    assert "outside the project" in editor.diagnostics("inner/main.kc")[0]["message"]


def test_an_untitled_document_is_checked_and_reads_no_file(editor, project):
    project.write("lib.kc", "")
    editor.type(cluster(), "untitled:Untitled-1")
    assert editor.rules("untitled:Untitled-1") == []
    editor.type('import "lib.kc"\n', "untitled:Untitled-1")
    assert "save it first" in editor.diagnostics("untitled:Untitled-1")[0]["message"]


@pytest.mark.parametrize("output", [(), ("-o", "elsewhere")])
def test_the_values_of_the_lock_hold(project, output):
    project.write("main.kc", SIZED)
    with Editor(project.path, *output) as editor:
        editor.type(SIZED)
        assert editor.rules() == ["deploy-time-value"]
        project.kc("compile", "main.kc", "--set", "big=true", *output)
        editor.tell("workspace/didChangeWatchedFiles", changes=[])
        assert editor.rules() == []


def test_a_fault_of_the_lock_is_shown_in_its_program(editor, project):
    project.write("main.kc", cluster())
    project.kc("compile", "main.kc")
    project.write("generated/demo/kc.lock", project.read("generated/demo/kc.lock") + "nonsense\n")
    editor.type(cluster())
    [found] = editor.diagnostics()
    assert found["code"] == "lock-damaged" and "generated/demo/kc.lock" in found["message"]


def test_set_goes_to_the_programs_that_have_the_input(project):
    with Editor(project.path, "--set", "big=false") as editor:
        editor.type(SIZED)
        editor.type(cluster(), "other.kc")
        assert (editor.rules(), editor.rules("other.kc")) == ([], [])


def test_a_buffer_over_the_limit_is_refused(editor):
    assert editor.at_cursor("completion", "#" * (16 * 2**20 + 1)) is None
    assert editor.rules() == ["limit"]
