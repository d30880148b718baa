"""The project's own goals: hints for missing tools, and a refreshing run that cannot pass."""

import shutil
import sys

import pytest
from harness import KC, ROOT, run


def make(tmp_path, *variables):
    return run(["make", "-s", f"BUILD={tmp_path}/build", *variables], env={"MAKEFLAGS": "", "MAKELEVEL": "0"})


@pytest.mark.parametrize(
    ("variable", "package"),
    [
        ("FLEX=absent", "flex"),
        ("BISON=absent", "bison"),
        ("CPPFLAGS=-nostdinc", "libyaml-dev"),
        ("CPPFLAGS=-nostdinc", "libjansson-dev"),
        ("CPPFLAGS=-nostdinc", "uthash-dev"),
    ],
)
def test_a_missing_tool_gives_an_install_hint(tmp_path, variable, package):
    done = make(tmp_path, variable)
    assert done.returncode != 0
    assert f"apt-get install {package};" in done.stderr
    assert "error:" not in done.stderr


def test_an_old_bison_gives_an_install_hint(tmp_path):
    bison = tmp_path / "bison"
    bison.write_text("#!/bin/sh\necho 'bison (GNU Bison) 2.3'\n")
    bison.chmod(0o755)
    assert "Bison 3.7 or later" in make(tmp_path, f"BISON={bison}").stderr


def test_a_changed_golden_fails_and_refreshing_it_is_no_pass(tmp_path):
    for name in (
        "pytest.ini",
        "tests/conftest.py",
        "tests/harness.py",
        "tests/test_golden.py",
        "examples/aws.kc",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "tests/golden").mkdir()

    def outcome(*options):
        done = run(
            [sys.executable, "-m", "pytest", "-k", "aws", f"--basetemp={tmp_path}/inner", *options],
            cwd=tmp_path,
            env={"KC": str(KC)},
        )
        return done.returncode, done.stdout.splitlines()[-1]

    status, line = outcome("--refresh")
    assert status != 0 and line.startswith("1 refreshed")
    assert outcome() == (0, "1 passed, 0 failed")
    (tmp_path / "tests/golden/expected/aws/extra").write_text("")
    assert outcome() == (1, "0 passed, 1 failed")
