"""What one file defines, refers to and imports, with no knowledge of any other file.

A file is cut into chunks, about one for each function, and only those are read that a question
needs. Asked what sets `Box.size`, it reads the chunk that declares it and those in which `size`
seems to be written to. Each is cached by its text, so an edit to one function costs only that one.

Digests are stored in `uses` anchors, so the digest of any given code must never change.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate
from typing import Any, NamedTuple

from aletheia.code.chunks import Chunk
from aletheia.code.declaration import Declaration, leaf_of, owner_of

# The kinds of definition, beside those of a declaration: function, type, field and value.
PARAMETER = "parameter"
ASSIGNMENT = "assignment"  # also a loop's variable and its like, which have no digest
UPDATE = "update"  # keeps some of the old value, as `+=` and `append` do
KEY = "key"  # of a literal, or a named argument
DECORATOR = "decorator"

SELF = "self"  # however the language spells it
WILDCARD = "*"

UPDATING = re.compile(
    r"(?i:(?:add|append|clear|delete|discard|extend|insert|merge!|pop|prepend|push|put|remove"
    r"|retain|reverse!?|set|shift|sort!?|splice|unshift|update)(?:_?(?:all|range|str|default))?)"
)

# What stands after or before a name where a function may write to it.
_AFTER_WRITTEN = re.compile(
    rb"(?:[^\n({]*|\S*\[.*|\s*)(?:(?<![=!])=(?![=>])|\+\+|--|<<|[.>:]%b(?!\w))|\s*:(?!:)"
    % UPDATING.pattern.encode()
)
_BEFORE_WRITTEN = re.compile(rb"(?:\bdel |\bdelete |\+\+|--)[\w.$@>, -]*\Z")
_NEAR = 160  # in bytes
_TELLING = 40  # characters of a line
_TYPE = re.compile(
    r"""(?:[&*("' ]|(?<=')\w+ |mut |dyn |impl |(?:Optional|Arc|Rc|Box|Final|Readonly)[<\[])*"""
    r"([^\W\d][\w.]*+)(?!\[\])"
)

Scopes = Mapping[str, Sequence[Sequence[int]]]  # the bytes in which each local can be seen


class NameUse(NamedTuple):
    name: str  # with dots, as far as it is a plain chain of names
    at: int  # in bytes
    line: int
    is_called: bool


class ImportedName(NamedTuple):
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


class _ChunkBindings:
    """The rows of one chunk, moved from where it stood when they were read."""

    def __init__(self, chunk: Chunk, origin: Chunk, table: dict[str, Any]) -> None:
        lines, offset = chunk.line - origin.line, chunk.start_byte - origin.start_byte
        self.definitions = [_moved(row, lines, offset) for row in table["definitions"]]
        self.references = [
            NameUse(name, at + offset, line + lines, is_called)
            for name, at, line, is_called in table["references"]
        ]
        self.scopes = {
            name: [(start + offset, end + offset) for start, end in spans]
            for name, spans in table["scopes"].items()
        }


class Bindings:
    """Lists are in source order. `read` gives each chunk's origin and rows, by its first byte."""

    def __init__(
        self, table: dict[str, Any], source: bytes, read: Callable[[list[Chunk]], dict[int, Any]]
    ) -> None:
        self.imports = [ImportedName(*row) for row in table["imports"]]
        self.packages: list[str] = table["packages"]  # or namespaces, that it declares itself in
        self.has_implicit_self: bool = table["has_implicit_self"]
        self._source = source
        self._read = read
        self._chunks = [Chunk(*row) for row in table["chunks"]]
        self._starts = [chunk.start_byte for chunk in self._chunks]
        self._first_lines = [chunk.line for chunk in self._chunks]
        self._loaded: dict[int, _ChunkBindings] = {}
        self._writing: dict[str, set[int]] = {}

    def references(self, start: int, end: int) -> list[NameUse]:
        """Return the names that these lines use."""
        chunks = self._load(self._at_lines(start, end))
        return [each for chunk in chunks for each in chunk.references if start <= each.line <= end]

    def near_lines(self, start: int, end: int) -> list[Definition]:
        """Return the definitions in the chunks that have these lines."""
        return self._definitions(self._at_lines(start, end))

    def near(self, at: int, kind: str) -> list[Definition]:
        """Return the definitions of one kind in the chunk that has this byte."""
        return [each for each in self._definitions([self._index(at)]) if each.kind == kind]

    def near_text(self, lines: Sequence[str]) -> Iterator[Definition]:
        """Yield the definitions in the chunks that have the start of each of these lines."""
        starts = [line.strip()[:_TELLING].encode() for line in lines]
        for index in range(len(self._chunks)):
            if starts and all(self._has(index, start) for start in starts):
                yield from self._definitions([index])

    def scope_of(self, name: str, at: int) -> int:
        return scope_of(self._load([self._index(at)])[0].scopes, name, at) if at >= 0 else 0

    def defining(self, name: str, scope: int = 0) -> list[Definition]:
        """Return what declares or assigns exactly this name."""
        named = self._named([name], scope)
        return [each for each in named if each.name == name and each.kind != UPDATE]

    def writes(self, name: str, scope: int = 0) -> list[Definition]:
        """Return what defines or updates the name, something inside it or something around it."""
        wholes = list(accumulate(name.split("."), "{}.{}".format))
        return [each for each in self._named(wholes, scope) if overlap(each.name, name)]

    def keys_in(self, values: Iterable[Definition], name: str) -> list[Definition]:
        """Return the entries of this name that stand directly in the literals of these values."""
        entries = []
        for value in values:
            inside = range(value.start_byte + 1, value.end_byte if value.kind != "function" else 0)
            keys = [each for each in self.near(value.start_byte, KEY) if each.start_byte in inside]
            entries += [each for each in keys if (each.name, each.block) == (name, keys[0].block)]
        return entries

    def around(self, at: int) -> list[Declaration]:
        """Return the declarations that hold this byte, outermost first."""
        declared = (Declaration(*row) for row in self._chunks[self._index(at)].scope)
        return [each for each in declared if each.holds(at)]

    def function_at(self, at: int) -> Declaration | None:
        return next((each for each in self.around(at) if each.kind == "function"), None)

    def _named(self, names: list[str], scope: int) -> list[Definition]:
        """Return the definitions of a scope, from the chunks that may write to these names."""
        indexes = [self._index(scope - 1)] if scope else set().union(*map(self._writers, names))
        in_scope = (each for each in self._definitions(indexes) if each.scope == scope)
        return [each for each in in_scope if each.kind not in (KEY, DECORATOR)]

    def _writers(self, name: str) -> set[int]:
        """Return the chunks that declare a name, or by their text alone may write to it."""
        if name not in self._writing:
            root, word = name.partition(".")[0], re.escape(leaf_of(name).encode())
            matches = re.finditer(rb"%b(?<!\w%b)(?!\w)" % (word, word), self._source)
            spans = (match.span() for match in matches)
            indexes = {self._index(start) for start, end in spans if self._may_write(start, end)}
            writers = {index for index in indexes if self._may_name(index, root)}
            self._writing[name] = writers.union(self._declaring.get(name, ()))
        return self._writing[name]

    def _may_write(self, start: int, end: int) -> bool:
        return bool(
            self._index(start) not in self._with_functions
            or _AFTER_WRITTEN.match(self._source, end, end + _NEAR)
            or _BEFORE_WRITTEN.search(self._source, max(0, start - _TELLING), start)
        )

    def _may_name(self, index: int, root: str) -> bool:
        is_member = any(name.startswith(f"{root}.") for name, *_ in self._chunks[index].scope)
        return root == SELF or is_member or self._has(index, root.encode())

    @cached_property
    def _with_functions(self) -> set[int]:
        chunks = enumerate(self._chunks)
        return {index for index, each in chunks if any(row[1] == "function" for row in each.scope)}

    @cached_property
    def _declaring(self) -> dict[str, list[int]]:
        declaring: dict[str, list[int]] = {}
        for index, chunk in enumerate(self._chunks):
            for name, _, _, _, start_byte, _ in chunk.scope:
                if start_byte >= chunk.start_byte:
                    declaring.setdefault(name, []).append(index)
        return declaring

    def _has(self, index: int, word: bytes) -> bool:
        chunk = self._chunks[index]
        return self._source.find(word, chunk.start_byte, chunk.end_byte) >= 0

    def _index(self, at: int) -> int:
        return max(0, bisect_right(self._starts, at) - 1)

    def _at_lines(self, start: int, end: int) -> range:
        lines = self._first_lines
        return range(max(0, bisect_right(lines, start) - 1), bisect_right(lines, end))

    def _definitions(self, indexes: Iterable[int]) -> list[Definition]:
        return [each for chunk in self._load(sorted(indexes)) for each in chunk.definitions]

    def _load(self, indexes: Sequence[int]) -> list[_ChunkBindings]:
        missing = {index: self._chunks[index] for index in indexes if index not in self._loaded}
        if missing:
            stored = self._read(list(missing.values()))
            for index, chunk in missing.items():
                origin, table = stored[chunk.start_byte]
                self._loaded[index] = _ChunkBindings(chunk, Chunk(*origin), table)
        return [self._loaded[index] for index in indexes]


def _moved(row: Sequence[Any], lines: int, offset: int) -> Definition:
    name, kind, start, end, start_byte, end_byte, digest, local_names, scope, block, *rest = row
    place = (start + lines, end + lines, start_byte + offset, end_byte + offset)
    seen = (scope and scope + offset, [each + offset for each in block])
    return Definition(name, kind, *place, digest, local_names, *seen, *rest)


def owner_among(around: Iterable[Declaration]) -> str:
    """Return the type that `self` stands for inside these declarations, the outermost first."""
    holders = [each for each in around if each.kind in ("function", "type", "field")]
    if not holders:
        return ""
    return holders[-1].name if holders[-1].kind == "type" else owner_of(holders[-1].name)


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
