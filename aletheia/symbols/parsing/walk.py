"""Applies a language's rules to a tree, and gives each declaration its full name and range."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.symbols.declaration import Declaration
from aletheia.symbols.parsing.nodes import COMMENTS
from aletheia.symbols.parsing.syntax import Found, Part, Syntax


class Located:
    """A declaration with the nodes that its fingerprint covers."""

    __slots__ = ("declaration", "forward", "parts")

    def __init__(self, declaration: Declaration, parts: Sequence[Part], forward: bool) -> None:
        self.declaration = declaration
        self.parts = parts
        self.forward = forward


def walk(syntax: Syntax, root: Node, source: bytes) -> Iterator[Located]:
    """Every declaration under `root`, in no particular order."""
    rules, containers, prefixes = syntax.rules, syntax.containers, syntax.prefixes
    scopes: list[tuple[str, bool, Sequence[Node]]] = [("", False, root.children)]
    while scopes:
        scope, in_type, members = scopes.pop()
        pending = list(reversed(members))
        leading: list[Node] = []
        while pending:
            node = pending.pop()
            node_type = node.type
            if node_type in rules:
                for found in rules[node_type](node):
                    name = f"{scope}.{found.name}" if scope and found.name else scope or found.name
                    if found.kind and found.name:
                        kind = "field" if in_type and found.kind == "value" else found.kind
                        yield _locate(found, name, kind, node, leading, source)
                    if found.members and (found.name or not found.kind):
                        scopes.append((name, in_type or bool(found.name), found.members))
                leading = []
            elif node_type in containers:
                pending.extend(reversed(node.children))
            elif node_type in prefixes:
                leading.append(node)
            elif leading and node_type not in COMMENTS:
                leading = []


def _locate(
    found: Found, name: str, kind: str, statement: Node, leading: list[Node], source: bytes
) -> Located:
    first = found.node
    if leading and first.start_byte == statement.start_byte:
        first = leading[0]
    end_byte, end_row = _end_of_code(found.last, source)
    declaration = Declaration(
        name, kind, first.start_point[0] + 1, end_row + 1, first.start_byte, end_byte
    )
    return Located(declaration, [*leading, *found.sealed], found.forward)


def _end_of_code(node: Node, source: bytes) -> tuple[int, int]:
    """Where a node ends, less the comments and blank lines that grammars leave at its tail."""
    while True:
        for child in reversed(node.children):
            if child.type not in COMMENTS and not _is_blank(child, source):
                break
        else:
            break
        if _has_text(source, child.end_byte, node):
            break
        node = child
    start, end = node.byte_range
    code_end = end
    while code_end > start and source[code_end - 1] in b" \t\n":
        code_end -= 1
    return code_end, node.end_point[0] - source.count(b"\n", code_end, end)


def _is_blank(node: Node, source: bytes) -> bool:
    start, end = node.byte_range
    return start == end or (source[start] == 10 and source[start:end].isspace())


def _has_text(source: bytes, start: int, parent: Node) -> bool:
    """Whether the parent ends in text that has no node, as some grammars' strings do."""
    end = parent.end_byte
    if start == end:
        return False
    return bool(source[max(start, parent.children[-1].end_byte) : end].strip())
