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
from aletheia.code.parsing.bindings.definitions import DefinitionReader
from aletheia.code.parsing.facts.lowering import HOLD_DECLARATIONS
from aletheia.code.parsing.nodes import COMMENTS, nodes_at
from aletheia.code.parsing.tree import SourceTree

_IMPORTING = rb"import\b|export\b|require\b|use\b|using\b|package\b|namespace\b"
_KEYWORD_DEPTH = 3  # in its import, as in `a = require("b").c`


def binding_table(tree: SourceTree, outline: list[Declaration]) -> dict[str, Any]:
    """Return what `Bindings` starts from."""
    imports = list(_imports(tree))
    return {
        "imports": [each for each in imports if each.name],
        "packages": [each.module for each in imports if not each.name],
        "has_implicit_self": tree.syntax.has_implicit_self,
        "chunks": list(_chunks(tree, outline)),
    }


def read_bindings(
    tree: SourceTree, outline: list[Declaration], chunks: list[Span]
) -> list[dict[str, Any]]:
    """Return the table of each chunk."""
    fields, tables = _fields(outline), []
    for start, end in chunks:
        near = [each for each in outline if each.start_byte < end and start < each.end_byte]
        tables.append(DefinitionReader(tree, (start, end), near, fields).table())
    return tables


def _fields(outline: list[Declaration]) -> set[str]:
    return {each.name for each in outline if each.kind in ("field", "value")}


def _imports(tree: SourceTree) -> Iterator[ImportedName]:
    readers = tree.syntax.imports
    nodes: dict[Node, None] = {}
    for keyword in nodes_at(tree.root, tree.source, _IMPORTING) if readers else ():
        node: Node | None = keyword
        for _ in range(_KEYWORD_DEPTH):
            if (node := node and node.parent) and node.type in readers:
                nodes[node] = None
    for node in nodes:
        start, end = node.start_point[0] + 1, node.end_point[0] + 1
        for each in readers[node.type](node):
            yield each if each.start else each._replace(start=start, end=end)


def _chunks(tree: SourceTree, outline: list[Declaration]) -> Iterator[Chunk]:
    source, masked, pending = tree.source, tree.masked, outline[::-1]
    # The recovery from an error looks at the whole file.
    shared = blake2b(source if tree.root.has_error else b"", digest_size=12)
    shared.update(repr(sorted(name for name in _fields(outline) if "." in name)).encode())
    declared: list[Declaration] = []
    for start, end in pairwise([0, *_cuts(tree, outline), len(source)]):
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
        yield Chunk(key.hexdigest(), start, end, tree.lines.at(start), list(declared))


def _cuts(tree: SourceTree, outline: list[Declaration]) -> list[int]:
    """Return the starts of the lines between members, outside values and the heads of types."""
    cuts = []
    for before, member in pairwise(_members(tree, outline)):
        line_start = tree.source.rfind(b"\n", 0, member.start_byte) + 1
        if before.start_byte < line_start >= before.end_byte:
            cuts.append(line_start)
    inside: set[int] = set()
    for each, following in pairwise([*outline, *outline[-1:]]):
        has_members = each.kind == "type" and each.start_byte < following.start_byte
        end = min(each.end_byte, following.start_byte) if has_members else each.end_byte
        inside.update(cuts[bisect_right(cuts, each.start_byte) : bisect_left(cuts, end)])
    return [cut for cut in cuts if cut not in inside]


def _members(tree: SourceTree, outline: list[Declaration]) -> Iterator[Node]:
    """Yield the nodes at the top, or their members if they declare functions or types."""
    starts = [each.start_byte for each in outline if each.kind in ("function", "type")]
    pending = tree.root.children[::-1]
    while pending:
        node = pending.pop()
        start, end = node.byte_range
        declares = bisect_right(starts, start) < bisect_left(starts, end)
        role = tree.syntax.roles.get(node.type, "code")
        if declares and node.child_count and role in HOLD_DECLARATIONS:
            pending += node.children[::-1]
        elif node.type not in COMMENTS:
            yield node
