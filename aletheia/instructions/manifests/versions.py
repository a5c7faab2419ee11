"""Comparing a version that prose states with one that a manifest declares."""

from __future__ import annotations

import re
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from aletheia.instructions.manifests.entries import CARGO, DEPENDENCY, NPM, ManifestEntry

_CLAUSE = re.compile(r"(\^|~=?|[<>!=]=?=?)? *v?(\d+(?:\.\d+)*)(?:\.[x*])*(?:[-+][\w.+-]+)?")


class Range(NamedTuple):
    """The versions that a manifest admits."""

    lowest: tuple[int, ...]
    limits: SpecifierSet

    def admits(self, stated: tuple[int, ...]) -> bool:
        """Return whether some admitted version starts so: ^18.2 admits 18 and 18.3, not 18.1."""
        shared = min(len(stated), len(self.lowest))
        if shared and stated[:shared] == self.lowest[:shared]:
            return True
        return stated > self.lowest and self.limits.contains(_dotted(stated))


def release_of(text: str) -> tuple[int, ...]:
    """Return the numbers of a version, or none if it is not one."""
    try:
        return Version(text).release
    except InvalidVersion:
        return ()


def ranges_of(entry: ManifestEntry) -> list[Range]:
    """Return the alternatives in an entry's version. One that cannot be read admits anything."""
    bare = "^" if (entry.tool, entry.kind) == (CARGO, DEPENDENCY) else "=="
    text = entry.value
    if entry.tool in (NPM, CARGO):  # for which `<=20` takes in every 20.x
        text = re.sub(r"<= *v?((?:\d+\.)?)(\d+)(?!\d|\.\d)", _below_the_next, text)
    return [_range(alternative, bare) for alternative in text.split("||")]


def _below_the_next(limit: re.Match[str]) -> str:
    return f"<{limit[1]}{int(limit[2]) + 1}"


def _range(text: str, meaning_of_bare: str) -> Range:
    anything = Range((), SpecifierSet())
    if _CLAUSE.sub("", text).strip(", "):
        return anything
    lowest: tuple[int, ...] = ()
    limits = []
    for written, number in _CLAUSE.findall(text):
        operator, release = written or meaning_of_bare, release_of(number)
        if operator.startswith(("<", "!")):
            limits.append(operator + number)
        elif release:
            lowest = release
            if not operator.startswith(">"):
                limits.append(f"=={_dotted(_fixed_part(operator, release))}.*")
    try:
        return Range(lowest, SpecifierSet(",".join(limits)))
    except InvalidSpecifier:
        return anything


def _fixed_part(operator: str, release: tuple[int, ...]) -> tuple[int, ...]:
    if operator == "^":
        return release[:1] if release[0] else release[:2]
    if operator == "~=":
        return release[:-1]
    return release[:2] if operator == "~" else release


def _dotted(release: tuple[int, ...]) -> str:
    return ".".join(map(str, release))
