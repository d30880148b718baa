"""kc fmt, as a command. tests/unit/test_format.c has the layout itself."""

from harness import ROOT, file_size_limit, run_kc

UNTIDY = "let  a=[ 1,2 ] # why\n"
TIDY = "let a = [1, 2] # why\n"


def test_the_examples_are_formatted():
    run_kc("fmt", "--check", ROOT / "examples")


def test_a_folder_is_rewritten_once(project):
    path = project.write("deep/a.kc", UNTIDY)
    path.chmod(0o640)
    project.write("notes.txt", UNTIDY)
    project.kc("fmt", ".")
    assert project.files() == {"deep/a.kc": TIDY.encode(), "notes.txt": UNTIDY.encode()}
    before = path.stat()
    assert before.st_mode & 0o777 == 0o640
    project.kc("fmt", ".")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_check_prints_a_diff_that_applies(project):
    project.write("a.kc", UNTIDY)
    diff = project.kc("fmt", "--check", "a.kc", status=1).stdout
    assert project.read("a.kc") == UNTIDY
    project.git("apply", input=diff.encode())
    assert project.read("a.kc") == TIDY
    assert project.kc("fmt", "--check", "a.kc").stdout == ""


def test_standard_input(project):
    assert project.kc("fmt", "-", input=UNTIDY.encode()).stdout == TIDY
    assert project.kc("fmt", "-", input=b"").stdout == ""
    assert project.kc("fmt", "-", input=b"a: 1", status=1).stdout == ""
    project.kc("fmt", "--check", "-", input=UNTIDY.encode(), status=1)
    project.kc("fmt", "-", "a.kc", status=2)


def test_a_syntax_error_leaves_only_that_file_alone(project):
    project.write("bad.kc", "let  a = [\n")
    project.write("good.kc", UNTIDY)
    assert "bad.kc:1:10" in project.kc("fmt", ".", status=1).stderr
    assert project.files() == {"bad.kc": b"let  a = [\n", "good.kc": TIDY.encode()}


def test_links_and_line_endings_are_kept(project):
    project.write("real.txt", UNTIDY.replace("\n", "\r\n"))
    (project / "a.kc").symlink_to("real.txt")
    project.kc("fmt", "a.kc")
    assert (project / "a.kc").is_symlink()
    assert (project / "real.txt").read_bytes() == TIDY.replace("\n", "\r\n").encode()


def test_a_failed_write_loses_nothing(project):
    project.write("a.kc", UNTIDY)
    assert "cannot write a.kc" in project.kc("fmt", "a.kc", status=2, **file_size_limit(5)).stderr
    assert project.files() == {"a.kc": UNTIDY.encode()}


def test_an_unreadable_argument(project):
    assert "no such file" in project.kc("fmt", "gone.kc", status=2).stderr
