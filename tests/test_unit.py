"""Runs the cmocka program built from each tests/unit/test_NAME.c."""

import pytest
from harness import KC, ROOT, run


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c")))
def test_unit(name):
    done = run([KC.parent / "tests/unit" / name])
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[       OK ]" in done.stdout, "the program ran no test"
