"""Applies a language's rules to a tree, and gives each declaration its full name and range."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node, Range

from aletheia.code.chunks import Chunker
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.nodes import COMMENTS
from aletheia.code.parsing.syntax import Declared, Located, Syntax, types
from aletheia.code.parsing.tokens import loose_tokens
from aletheia.code.parsing.tree import SourceTree

_MAX_EMBEDDING = 4  # each level is parsed once more


def declarations(tree: SourceTree, root: Node, chunker: Chunker | None = None) -> Iterator[Located]:
    """Yield every declaration under `root`, in no particular order."""
    syntax = tree.syntax
    scopes: list[tuple[str, Sequence[Node], int]] = [("", root.children, 0)]
    while scopes:
        scope, members, embedding = scopes.pop()
        for node, leading in _candidates(syntax, members):
            if node.type in types(syntax.embedded):
                if embedding < _MAX_EMBEDDING:
                    scopes.append((scope, _embedded(tree, node), embedding + 1))
                continue
            for declared in syntax.rules[node.type](node):
                if chunker and _is_skipped(declared, scope, chunker):
                    continue
                own = declared.name.replace("::", ".")  # which ends a name in an anchor
                name = f"{scope}.{own}" if scope and own else scope or own
                if declared.kind and declared.name and "\n" not in name:
                    kind = "field" if scope and declared.kind == "value" else declared.kind
                    yield _locate(tree, declared, name, kind, node, leading)
                if declared.members and (declared.name or not declared.kind):
                    scopes.append((name, declared.members, embedding))


def _candidates(syntax: Syntax, members: Sequence[Node]) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each node that has a rule or embeds code, with the prefixes that lead up to it."""
    prefixes, containers = types(syntax.prefixes), types(syntax.containers)
    pending = list(reversed(members))
    leading: list[Node] = []
    while pending:
        node = pending.pop()
        node_type = node.type
        if node_type in prefixes:
            leading.append(node)
        elif node_type in syntax.rules and node.is_named:
            yield node, leading
            leading = []
        elif node_type in containers or node_type == "ERROR":
            pending.extend(reversed(node.children))
        elif node_type in types(syntax.embedded):
            yield node, leading
        elif node_type not in COMMENTS:
            leading = []


def _embedded(tree: SourceTree, node: Node) -> list[Node]:
    opening, closing = node.children[0], node.children[-1]
    if opening.end_byte >= closing.start_byte:
        return []
    between = Range(opening.end_point, closing.start_point, opening.end_byte, closing.start_byte)
    root = tree.parse([between])
    return [] if root.has_error else root.children


def _locate(
    tree: SourceTree, declared: Declared, name: str, kind: str, statement: Node, leading: list[Node]
) -> Located:
    first = declared.node
    parts = declared.sealed or (first,)
    opens_statement = first.start_byte == statement.start_byte
    if leading and (opens_statement or parts[0] != first):
        parts = [*leading, *parts]
        if opens_statement:
            first = leading[0]
    start, end = first.start_byte, _end_of_code(declared.last or declared.node, tree.masked)
    if tree.masked is not tree.source:
        start = _before_hidden_words(tree, start)
        parts = [*loose_tokens(tree.source[start : first.start_byte]), *parts]
    declaration = Declaration(name, kind, tree.lines.at(start), tree.lines.at(end), start, end)
    return Located(declaration, parts, declared.role)


def _before_hidden_words(tree: SourceTree, start: int) -> int:
    """Return where a declaration starts, since a macro that opens its line belongs to it."""
    position = start
    while position and tree.masked[position - 1] in b" \t":
        position -= 1
    if position and tree.masked[position - 1] != 10:
        return start
    return start - len(tree.source[position:start].lstrip())


def _is_skipped(declared: Declared, scope: str, chunker: Chunker) -> bool:
    """Only keys are offered. Code has few declarations for its size, and they are quick to list."""
    start, end = declared.node.byte_range
    is_offered = declared.kind == "key" and not chunker.enters(start, end)
    return is_offered and chunker.skips(start, end, scope)


def _end_of_code(node: Node, source: bytes) -> int:
    """Return where a node ends, less trailing comments and blank lines."""
    while last := next((each for each in reversed(node.children) if _is_code(each, source)), None):
        if source[node.children[-1].end_byte : node.end_byte].strip():
            break  # it ends in text that has no node, as some grammars' strings do
        node = last
    start, end = node.byte_range
    while end > start and source[end - 1] in b" \t\n":
        end -= 1
    return end


def _is_code(node: Node, source: bytes) -> bool:
    start, end = node.byte_range
    is_blank = start == end or (source[start] == 10 and source[start:end].isspace())
    return not is_blank and node.type not in COMMENTS
