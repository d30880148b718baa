"""Reads an upstream project's files, tags and provenance out of a local git repository."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


def version_key(text: str) -> list[tuple[int, str]]:
    """Orders "1.9" before "1.10"."""
    return [(int(part), "") if part.isdigit() else (-1, part) for part in re.findall(r"\d+|\D+", text)]


@dataclass(frozen=True)
class Checkout:
    folder: Path
    revision: str = "HEAD"

    def git(self, *arguments: str) -> str:
        done = subprocess.run(
            ["git", "-C", str(self.folder), *arguments], capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode != 0:
            raise SystemExit(f"{self.folder}: {done.stderr.strip()}")
        return done.stdout

    def read(self, path: str) -> str:
        return self.git("show", f"{self.revision}:{path}")

    def files(self, folder: str) -> list[str]:
        return self.git("ls-tree", "--name-only", f"{self.revision}:{folder}").splitlines()

    def releases(self, prefix: str) -> list[str]:
        """The X.Y.Z of each tag PREFIX + X.Y.Z, oldest first."""
        found = re.findall(rf"^{re.escape(prefix)}(\d+\.\d+\.\d+)$", self.git("tag"), re.MULTILINE)
        return sorted(found, key=version_key)

    def snapshot(self) -> str:
        return self.git("log", "-1", "--format=%h of %cs", self.revision).strip()
