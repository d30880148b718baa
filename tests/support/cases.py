"""Reads tests/limits/*.cases: mistakes, each with its corrected twin, a line or a few for each.

A file starts with kc source, which defines `template smallest` and whatever else its cases share. Then:

    == NAME                     the cases below are for this row of the ledger, or on this subject
    error RULE: ITEMS           the wrong side gives this one diagnostic, and the right side none
    warning RULE /REGEX/: ITEMS likewise; the message or the help must also match
    quiet: ITEMS                no diagnostic
    emits /REGEX/: ITEMS        no diagnostic, and the Terraform matches; `never` is the opposite

ITEMS are laid over the smallest cluster unless they start with a `use`, and go on in indented lines.
`<<wrong|right>>` marks where the twins differ.
The diagnostic must touch a wrong side, or else start at `^^`. `x{64}` is 64 of that letter.
"""

import re
from dataclasses import dataclass

CHOICE = re.compile(r"<<(.*?)\|(.*?)>>", re.DOTALL)
HEAD = re.compile(r"(?:(error|warning) ([a-z0-9-]+)|(quiet|emits|never))(?: /(.*?)/)?:(?: |$)(.*)")


@dataclass
class Case:
    name: str  # "aws-12": its file and line
    section: str
    kind: str
    rule: str | None
    pattern: str | None
    preamble: str
    items: str

    @property
    def marked(self):
        items = re.sub(r"x\{(\d+)\}", lambda count: "x" * int(count[1]), self.items)
        base = "" if items.startswith("use ") else "use smallest"
        return f"{self.preamble}cluster demo {{\n  {base}\n  {items}\n}}\n"

    @property
    def wrong(self):
        return CHOICE.sub(r"\1", self.marked).replace("^^", "")

    @property
    def right(self):
        return CHOICE.sub(r"\2", self.marked).replace("^^", "")

    @property
    def places(self):
        """The stretches of the wrong program at which the diagnostic may point."""
        if "^^" in self.items:
            start = CHOICE.sub(r"\1", self.marked).index("^^")
            return [(start, start + 1)]
        places, dropped = [], 0
        for choice in CHOICE.finditer(self.marked):
            start = choice.start() - dropped
            places.append((start, start + len(choice[1])))
            dropped += len(choice[0]) - len(choice[1])
        return places


def read_cases(path):
    lines = path.read_text().splitlines()
    first = next(index for index, line in enumerate(lines) if line.startswith("== "))
    preamble = "".join(f"{line}\n" for line in lines[:first])
    cases, section = [], None
    for number, line in enumerate(lines[first:], first + 1):
        if line.startswith("== "):
            section = line[3:]
        elif line.startswith(" "):
            cases[-1].items += f"\n{line}"
        elif line and not line.startswith("#"):
            head = HEAD.fullmatch(line)
            assert head, f"{path.name}:{number}: not a case"
            severity, rule, other, pattern, items = head.groups()
            cases.append(
                Case(f"{path.stem}-{number}", section, severity or other, rule, pattern, preamble, items)
            )
    return cases
