"""Reads classes, functions and property types from the type files of a Pulumi SDK."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

Properties = dict[str, "Property"]

COMMENT = re.compile(r"^[ \t]*/\*\*.*?\*/\n", re.DOTALL | re.MULTILINE)
MAP = re.compile(r"\{\s*\[key: string\]: (.*?);\s*\}", re.DOTALL)
MEMBER = re.compile(r"^\s*(?:readonly )?(\w+)(\??): (.*);$", re.MULTILINE)
SCALARS = {"string": "s", "number": "n", "boolean": "b"}


@dataclass(frozen=True)
class Property:
    element: str  # s, n, b, o (an object) or x (anything)
    container: str  # "", "[]" or "{}"
    optional: bool
    interface: str  # of an object: "inputs.eks.ClusterVpcConfig"

    def __str__(self) -> str:
        return self.element + self.container + ("?" if self.optional else "")


@dataclass(frozen=True)
class Member:
    """A resource class or a lookup function."""

    name: str  # "eks.Cluster", "eks.getCluster"
    inputs: Properties
    outputs: Properties


def parse_property(text: str, optional: bool) -> Property:
    optional = optional or "undefined" in text
    container = "{}" if "Map<" in text else "[]" if "[]" in text else ""
    words = re.findall(r"[\w.]+", re.sub(r"pulumi\.(Input|Output)|Map<|undefined", "", text))
    scalars = [SCALARS[word] for word in words if word in SCALARS]
    interfaces = [word for word in words if word.startswith(("inputs.", "outputs."))]
    if text.count("[]") + text.count("Map<") > 1:
        return Property("x", container, optional, "")
    if scalars or any(word.startswith("enums.") for word in words):
        return Property(scalars[0] if scalars else "s", container, optional, "")
    if interfaces:
        return Property("o", container, optional, interfaces[0])
    return Property("x", container, optional, "")


def parse_properties(body: str) -> Properties:
    members = MEMBER.findall(MAP.sub(r"Map<\1>", body))
    return {name: parse_property(text, bool(mark)) for name, mark, text in members}


def declared(code: str, heading: str) -> Properties:
    found = re.search(rf"^export (?:declare )?{heading}\b[^\n]*\n(.*?)^\}}", code, re.DOTALL | re.MULTILINE)
    return parse_properties(found[1]) if found else {}


def interface_bodies(code: str) -> dict[str, str]:
    bodies: dict[str, str] = {}
    scope: list[tuple[str, int]] = []  # name and first line, by depth of indentation
    lines = code.splitlines()
    for number, line in enumerate(lines):
        if line.endswith("{") and (opened := re.search(r"(?:namespace|interface) (\w+) \{$", line)):
            scope.append((opened[1], number + 1))
        elif scope and line == "    " * (len(scope) - 1) + "}":
            bodies[".".join(name for name, _ in scope)] = "\n".join(lines[scope[-1][1] : number])
            scope.pop()
    return bodies


class Sdk:
    def __init__(self, modules: Path, package: str) -> None:
        self.package = package
        self.folder = modules / package
        self.version: str = json.loads((self.folder / "package.json").read_text())["version"]

    def code(self, path: Path) -> str:
        return COMMENT.sub("", (self.folder / path).read_text())

    @cached_property
    def files(self) -> list[Path]:
        found = [path for depth in range(3) for path in self.folder.glob("*/" * depth + "*.d.ts")]
        paths = (path.relative_to(self.folder) for path in found)
        return sorted(path for path in paths if path.parts[0] not in ("types", "node_modules"))

    @cached_property
    def interfaces(self) -> dict[str, str]:
        return {
            f"{side}s.{name}": body
            for side in ("input", "output")
            for name, body in interface_bodies(self.code(Path(f"types/{side}.d.ts"))).items()
        }

    def inside(self, parent: Property | None) -> Properties:
        return parse_properties(self.interfaces[parent.interface]) if parent and parent.interface else {}

    def member(self, path: Path) -> Member | None:
        """What the file declares, unless that is deprecated."""
        text = (self.folder / path).read_text()
        pattern = r"(@deprecated[^\n]*\s*\*/\n)?export declare (?:class (\w+)|function (get\w+)Output\()"
        found = re.search(pattern, text)
        if not found or found[1]:
            return None
        code = COMMENT.sub("", text)
        name = ".".join([*path.parts[:-1], found[2] or found[3]])
        if found[2]:
            outputs = declared(code, f"class {found[2]}") | {"id": Property("s", "", False, "")}
            return Member(name, declared(code, f"interface {found[2]}Args"), outputs)
        stem = "G" + found[3][1:]
        return Member(
            name, declared(code, f"interface {stem}Args"), declared(code, f"interface {stem}Result")
        )

    def kubernetes_classes(self) -> list[tuple[str, str, str]]:
        """The API version, kind and class of each object that has a class."""
        classes = []
        for path in self.files:
            if len(path.parts) != 3 or path.name.endswith(("Patch.d.ts", "List.d.ts")):
                continue
            code = self.code(path)
            version = re.search(r'readonly apiVersion: pulumi.Output<"(.*?)">', code)
            kind = re.search(r'readonly kind: pulumi.Output<"(.*?)">', code)
            if version and kind:
                classes.append((version[1], kind[1], ".".join([*path.parts[:-1], kind[1]])))
        return classes
