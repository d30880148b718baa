import pytest
from support.editor import Editor


@pytest.fixture
def editor(project):
    """A server of the test's own, in `project`."""
    with Editor(project.path) as started:
        yield started


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server for all of a file's tests that need only main.kc."""
    with Editor(tmp_path_factory.mktemp("project")) as started:
        yield started
