"""What one file defines, refers to and imports, with no knowledge of any other file.

Digests are stored in `uses` anchors, so the digest of any given code must never change.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

from aletheia.code.declaration import owner_of

# The kinds of definition, beside those of a declaration: function, type, field and value.
PARAMETER = "parameter"
ASSIGNMENT = "assignment"  # also a loop's variable and its like, which have no digest
UPDATE = "update"  # keeps some of the old value, as `+=` and `append` do
KEY = "key"  # of a literal, or a named argument
DECORATOR = "decorator"

SELF = "self"  # however the language spells it
WILDCARD = "*"

_TYPE = re.compile(
    r"""(?:[&*("' ]|(?<=')\w+ |mut |dyn |impl |(?:Optional|Arc|Rc|Box|Final|Readonly)[<\[])*"""
    r"([^\W\d][\w.]*+)(?!\[\])"
)

Scopes = Mapping[str, Sequence[Sequence[int]]]  # the bytes in which each local can be seen


class Reference(NamedTuple):
    name: str  # with dots, as far as it is a plain chain of names
    at: int  # in bytes
    line: int
    is_called: bool


class Import(NamedTuple):
    name: str  # what this file calls it, or WILDCARD
    module: str  # as it is written, with dots for `::`
    member: str = ""  # what the module calls it, unless `module` says it all
    start: int = 0  # first and last line
    end: int = 0

    @property
    def digest(self) -> str:
        return digest_of(".".join(filter(None, [self.module, self.member])))


@dataclass(frozen=True)
class Definition:
    """A declaration, or any other place that gives a name its value."""

    name: str  # qualified by its type, so that `self.size = 1` in `Box` defines `Box.size`
    kind: str
    start: int  # first and last line
    end: int
    start_byte: int
    end_byte: int
    digest: str = ""  # of the value or code; layout, visibility and the names of locals are not
    locals: Sequence[str] = ()  # that the digest knows only by their order
    scope: int = 0  # the byte from which it can be seen, if it is a local
    block: Sequence[int] = (0, 0)  # the bytes of its block, its literal, or what it decorates
    type: str = ""  # as it is declared; of a function, its result
    origins: Sequence[str] = ()  # the name that it is copied or made from, or a type's bases
    is_only_keys: bool = False  # its value is a literal with nothing but named entries

    def holds(self, at: int) -> bool:
        return self.start_byte <= at < self.end_byte


class Bindings:
    def __init__(self, table: dict[str, Any]) -> None:
        self._table = table
        self.imports = [Import(*row) for row in table["imports"]]
        self.packages: list[str] = table["packages"]  # or namespaces, that it declares itself in
        self.has_implicit_self: bool = table["has_implicit_self"]

    @cached_property
    def definitions(self) -> list[Definition]:
        """Return them in source order."""
        return [Definition(*row) for row in self._table["definitions"]]

    def references(self, start: int, end: int) -> list[Reference]:
        """Return the names that these lines use."""
        return [Reference(*row) for row in self._table["references"] if start <= row[2] <= end]

    def scope_of(self, name: str, at: int) -> int:
        return scope_of(self._table["scopes"], name, at)

    def defining(self, name: str, scope: int = 0) -> list[Definition]:
        """Return what declares or assigns exactly this name."""
        same = (each for each in self.writes(name, scope) if each.name == name)
        return [each for each in same if each.kind != UPDATE]

    def writes(self, name: str, scope: int = 0) -> list[Definition]:
        """Return what defines or updates the name, something inside it or something around it."""
        related = self._by_root.get((name.partition(".")[0], scope), ())
        return [each for each in related if overlap(each.name, name)]

    def of_kind(self, kind: str) -> list[Definition]:
        return [each for each in self.definitions if each.kind == kind]

    def keys_in(self, values: Iterable[Definition], name: str) -> list[Definition]:
        """Return the entries of this name that stand directly in the literals of these values."""
        entries = []
        for value in values:
            inside = range(value.start_byte + 1, value.end_byte if value.kind != "function" else 0)
            keys = [each for each in self.of_kind(KEY) if each.start_byte in inside]
            entries += [each for each in keys if (each.name, each.block) == (name, keys[0].block)]
        return entries

    def owner_at(self, at: int) -> str:
        """Return the type that `self` stands for at this byte."""
        around = [each for each in self._holders if each.holds(at)]
        if not around:
            return ""
        return around[-1].name if around[-1].kind == "type" else owner_of(around[-1].name)

    def function_at(self, at: int) -> Definition | None:
        around = (each for each in self._holders if each.kind == "function" and each.holds(at))
        return next(around, None)

    @cached_property
    def _holders(self) -> list[Definition]:
        kinds = ("function", "type", "field")
        return [each for each in self.definitions if each.kind in kinds and not each.scope]

    @cached_property
    def _by_root(self) -> dict[tuple[str, int], list[Definition]]:
        by_root: dict[tuple[str, int], list[Definition]] = {}
        for each in self.definitions:
            if each.kind not in (KEY, DECORATOR):
                by_root.setdefault((each.name.partition(".")[0], each.scope), []).append(each)
        return by_root


def scope_of(scopes: Scopes, name: str, at: int) -> int:
    """Return where the scope starts of the local that a name means here, or 0 if it is none."""
    spans = scopes.get(name.partition(".")[0], ())
    return max((start + 1 for start, end in spans if start <= at < end), default=0)


def overlap(one: str, other: str) -> bool:
    """Tell whether two dotted names are the same, or one is inside the other."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def named_type(written: str) -> str:
    """Return the type whose members a declared type has: `Store` of `&mut Arc<Store>`."""
    name = _TYPE.match(written.replace("::", "."))
    return name[1] if name else ""


def digest_of(*parts: object) -> str:
    text = "\0".join(map(str, parts))
    return blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()
