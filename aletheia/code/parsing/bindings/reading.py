"""Cuts a file into chunks of whole lines between its declarations, and reads their bindings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from hashlib import blake2b
from itertools import pairwise
from typing import Any

from tree_sitter import Node

from aletheia.code.bindings import ImportedName
from aletheia.code.chunks import Chunk, Span
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.bindings.definitions import AnonymousLowering, DefinitionReader
from aletheia.code.parsing.bindings.names import NameReader
from aletheia.code.parsing.facts.lowering import HOLD_DECLARATIONS
from aletheia.code.parsing.layout import LineIndex
from aletheia.code.parsing.nodes import COMMENTS, nodes_at
from aletheia.code.parsing.statements.marks import Marker, Starts
from aletheia.code.parsing.syntax import Syntax

_IMPORTING = rb"import\b|export\b|require\b|use\b|using\b|package\b|namespace\b"
_KEYWORD_DEPTH = 3  # in its import, as in `a = require("b").c`


class BindingReader:
    def __init__(
        self,
        syntax: Syntax,
        source: bytes,
        root: Node,
        outline: list[Declaration],
        comments: list[Span],
    ) -> None:
        self._syntax = syntax
        self._source = source
        self._root = root
        self._outline = outline
        self._comment_starts = {start for start, _ in comments}
        self._marker = Marker(syntax.statements)
        self._hints = Starts(syntax.statements.hints, source)
        self._line_at = LineIndex(source).line_at
        self._fields = {each.name for each in outline if each.kind in ("field", "value")}
        self._starts = [each.start_byte for each in outline if each.kind in ("function", "type")]

    def table(self, masked: bytes) -> dict[str, Any]:
        """Return what `Bindings` starts from."""
        imports = list(self._imports())
        return {
            "imports": [each for each in imports if each.name],
            "packages": [each.module for each in imports if not each.name],
            "has_implicit_self": self._syntax.has_implicit_self,
            "chunks": list(self._chunks(masked)),
        }

    def read(self, start: int, end: int) -> dict[str, Any]:
        """Return the table of one chunk."""
        names = NameReader(self._syntax, self._marker, self._hints, self._root, (start, end))
        lowering = AnonymousLowering(names, self._source, self._comment_starts)
        lowered = lowering.lower(self._root, within=(start, end))
        outline = [
            each for each in self._outline if each.start_byte < end and start < each.end_byte
        ]
        reader = DefinitionReader(
            names, lowered, self._source, self._line_at, outline, self._fields
        )
        definitions = [reader.declared(each) for each in outline if each.start_byte >= start]
        definitions += reader.others()
        definitions.sort(key=lambda each: (each.start_byte, -each.end_byte))
        return {
            "definitions": [list(vars(each).values()) for each in definitions],
            "references": list(reader.references()),
            "scopes": names.scopes,
        }

    def _imports(self) -> Iterator[ImportedName]:
        readers = self._syntax.imports
        nodes: dict[Node, None] = {}
        for keyword in nodes_at(self._root, self._source, _IMPORTING) if readers else ():
            node: Node | None = keyword
            for _ in range(_KEYWORD_DEPTH):
                if (node := node and node.parent) and node.type in readers:
                    nodes[node] = None
        for node in nodes:
            start, end = node.start_point[0] + 1, node.end_point[0] + 1
            for each in readers[node.type](node):
                yield each if each.start else each._replace(start=start, end=end)

    def _chunks(self, masked: bytes) -> Iterator[Chunk]:
        source, pending = self._source, self._outline[::-1]
        # The recovery from an error looks at the whole file.
        shared = blake2b(source if self._root.has_error else b"", digest_size=12)
        shared.update(repr(sorted(name for name in self._fields if "." in name)).encode())
        declared: list[Declaration] = []
        for start, end in pairwise([0, *self._cuts(), len(source)]):
            declared = [each for each in declared if each.end_byte > start]
            while pending and pending[-1].start_byte < end:
                declared.append(pending.pop())
            context = [
                (*each[:2], each.start_byte - start, each.end_byte - start)
                if each.start_byte >= start
                else each.name
                for each in declared
            ]
            key = shared.copy()
            key.update(b"\xfe".join([source[start:end], masked[start:end], repr(context).encode()]))
            yield Chunk(key.hexdigest(), start, end, self._line_at(start), list(declared))

    def _cuts(self) -> list[int]:
        """Return the starts of the lines between members, outside values and the heads of types."""
        cuts = []
        for before, member in pairwise(self._members()):
            line_start = self._source.rfind(b"\n", 0, member.start_byte) + 1
            if before.start_byte < line_start >= before.end_byte:
                cuts.append(line_start)
        inside: set[int] = set()
        for each, following in pairwise([*self._outline, *self._outline[-1:]]):
            has_members = each.kind == "type" and each.start_byte < following.start_byte
            end = min(each.end_byte, following.start_byte) if has_members else each.end_byte
            inside.update(cuts[bisect_right(cuts, each.start_byte) : bisect_left(cuts, end)])
        return [cut for cut in cuts if cut not in inside]

    def _members(self) -> Iterator[Node]:
        """Yield the nodes at the top, or their members if they declare functions or types."""
        pending = self._root.children[::-1]
        while pending:
            node = pending.pop()
            start, end = node.byte_range
            declares = bisect_right(self._starts, start) < bisect_left(self._starts, end)
            role = self._syntax.roles.get(node.type, "code")
            if declares and node.child_count and role in HOLD_DECLARATIONS:
                pending += node.children[::-1]
            elif node.type not in COMMENTS:
                yield node
