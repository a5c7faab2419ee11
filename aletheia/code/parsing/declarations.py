"""Applies a language's rules to a tree, and gives each declaration its full name and range."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node, Range

from aletheia.code.chunks import LARGEST_MEMBER, Chunker, Span
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.nodes import COMMENTS, parse
from aletheia.code.parsing.preprocessor import hide
from aletheia.code.parsing.syntax import Declared, Located, Syntax, types
from aletheia.code.parsing.tokens import loose_tokens

_MAX_EMBEDDING = 4  # each level is parsed once more


class DeclarationReader:
    """Reads the declarations of one source."""

    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self.source = source
        self.masked = syntax.mask(source) if syntax.mask else source
        self._syntax = syntax
        self._containers = types(syntax.containers) | {"ERROR"}
        self._prefixes = types(syntax.prefixes)
        self._embedding = types(syntax.embedded)

    def followed_by(self, suffix: bytes) -> DeclarationReader:
        longer = DeclarationReader(replace(self._syntax, mask=None), self.source + suffix)
        if self.masked is not self.source:
            longer.masked = self.masked + suffix
        return longer

    def without(self, spans: list[Span]) -> DeclarationReader:
        """Return a reader from whose grammar these spans are hidden too."""
        reader = self.followed_by(b"")
        reader.masked = hide(self.masked, spans)
        return reader

    def parse(self, ranges: Sequence[Range] = ()) -> Node:
        """Return the tree of the source, or of some ranges as if nothing lay between them."""
        return parse(self._syntax.grammar, self.masked, ranges)

    def walk(self, root: Node, chunker: Chunker | None = None) -> Iterator[Located]:
        """Yield every declaration under `root`, in no particular order."""
        scopes: list[tuple[str, Sequence[Node], int]] = [("", root.children, 0)]
        while scopes:
            scope, members, embedding = scopes.pop()
            for node, leading in self._candidates(members):
                if node.type in self._embedding:
                    if embedding < _MAX_EMBEDDING:
                        scopes.append((scope, self._embedded(node), embedding + 1))
                    continue
                for declared in self._syntax.rules[node.type](node):
                    if chunker and _is_skipped(declared, scope, chunker):
                        continue
                    name = _qualified(scope, declared.name)
                    if declared.kind and declared.name and "\n" not in name:
                        yield self._locate(declared, scope, node, leading)
                    if declared.members and (declared.name or not declared.kind):
                        scopes.append((name, declared.members, embedding))

    def _candidates(self, members: Sequence[Node]) -> Iterator[tuple[Node, list[Node]]]:
        """Yield each node that has a rule or embeds code, with the prefixes that lead up to it."""
        pending = list(reversed(members))
        leading: list[Node] = []
        while pending:
            node = pending.pop()
            node_type = node.type
            if node_type in self._prefixes:
                leading.append(node)
            elif node_type in self._syntax.rules and node.is_named:
                yield node, leading
                leading = []
            elif node_type in self._containers:
                pending.extend(reversed(node.children))
            elif node_type in self._embedding:
                yield node, leading
            elif node_type not in COMMENTS:
                leading = []

    def _embedded(self, node: Node) -> list[Node]:
        opening, closing = node.children[0], node.children[-1]
        if opening.end_byte >= closing.start_byte:
            return []
        between = Range(
            opening.end_point, closing.start_point, opening.end_byte, closing.start_byte
        )
        root = self.parse([between])
        return [] if root.has_error else root.children

    def _locate(
        self, declared: Declared, scope: str, statement: Node, leading: list[Node]
    ) -> Located:
        first = declared.node
        parts = declared.sealed or (first,)
        opens_statement = first.start_byte == statement.start_byte
        if leading and (opens_statement or parts[0] != first):
            parts = [*leading, *parts]
            if opens_statement:
                first = leading[0]
        start_byte = first.start_byte
        if self.masked is not self.source:
            start_byte = self._before_hidden_words(first)
            parts = [*loose_tokens(self.source[start_byte : first.start_byte]), *parts]
        end_byte, end_row = _end_of_code(declared.last or declared.node, self.masked)
        kind = "field" if scope and declared.kind == "value" else declared.kind
        name = _qualified(scope, declared.name)
        declaration = Declaration(
            name, kind, first.start_point[0] + 1, end_row + 1, start_byte, end_byte
        )
        return Located(declaration, parts, declared.role)

    def _before_hidden_words(self, node: Node) -> int:
        """Return where a declaration starts, since a macro that opens its line belongs to it."""
        start = position = node.start_byte
        while position and self.masked[position - 1] in b" \t":
            position -= 1
        if position and self.masked[position - 1] != 10:
            return start
        return start - len(self.source[position:start].lstrip())


def _is_skipped(declared: Declared, scope: str, chunker: Chunker) -> bool:
    """Only keys are offered. Code has few declarations for its size, and they are quick to list."""
    start, end = declared.node.byte_range
    is_offered = declared.kind == "key" and end - start <= LARGEST_MEMBER
    return is_offered and chunker.skips(start, end, scope)


def _qualified(scope: str, name: str) -> str:
    name = name.replace("::", ".")  # which ends a name in an anchor
    if scope and name:
        return f"{scope}.{name}"
    return scope or name


def _end_of_code(node: Node, source: bytes) -> tuple[int, int]:
    """Return the byte and row where a node ends, less trailing comments and blank lines."""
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
