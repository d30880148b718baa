"""Layout and comments change no byte of the output, and nor does formatting."""

import random
import re
import shutil

import pytest
from harness import ROOT, flags_of, golden_sources

STRING = r'"""(?s:.*?)"""|"(?:\\.|\$\$\{|\$\{(?:"(?:\\.|[^"\\])*"|[^}])*\}|[^"\\])*"'
KEPT_WHOLE = re.compile(rf"({STRING}|(?:#|//).*|/\*(?s:.*?)\*/)")
GAPS = [" ", " ", "  ", "\t", " /* gap */ "]
LINE_ENDS = ["\n", "\n", "\n\n\n", " \n", " # end\n", " // end\n", "\r\n", "\n/* a\n   b */\n"]


def scrambled(text, chance):
    def replacement(found):
        return chance.choice(LINE_ENDS if found[0] == "\n" else GAPS)

    parts = KEPT_WHOLE.split(text)
    # The line end that follows a comment is that comment's own.
    parts[::2] = [re.sub(r"(?<=.)\n| +", replacement, code) for code in parts[::2]]
    return "".join(parts)


@pytest.mark.parametrize("name", golden_sources())
def test_layout_changes_no_output(project, name):
    source = golden_sources()[name]
    folder = project / source.parent.relative_to(ROOT)
    shutil.copytree(source.parent, folder, ignore=shutil.ignore_patterns("expected", "generated"))
    copy = folder / source.name

    def output():
        return project.kc("compile", "--stdout", "--root", ".", copy, *flags_of(source)).stdout

    plain = output()
    copy.write_bytes(scrambled(source.read_text(), random.Random(name)).encode())
    assert copy.read_bytes() != source.read_bytes()
    assert output() == plain
    project.kc("fmt", copy)
    assert output() == plain
    project.kc("fmt", "--check", copy)
