"""Parsing with a grammar, and small questions about the nodes that it gives."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from tree_sitter import Node, Parser, Range
from tree_sitter_language_pack import get_language

from aletheia.code.chunks import Span

COMMENTS = frozenset({"comment", "line_comment", "block_comment", "multiline_comment"})
COMMENTS |= {"html_comment", "documentation_comment"}
# A comma before one of these is a trailing comma.
_CLOSERS = frozenset({")", "]", "}", ">", "|"})
_OPENER = rb"//|/\*|#|--|=begin|<!--"


def parse(grammar: str, source: bytes, ranges: Sequence[Range] = ()) -> Node:
    parser = _parser(grammar)
    parser.included_ranges = list(ranges)
    return parser.parse(source).root_node


@cache
def _parser(grammar: str) -> Parser:
    return Parser(get_language(grammar))  # type: ignore[arg-type]


def raw(node: Node) -> bytes:
    return node.text or b""


def text(node: Node | None) -> str:
    return raw(node).decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text(node.child_by_field_name(field))


def code_children(node: Node) -> list[Node]:
    return [child for child in node.children if child.type not in COMMENTS]


def operands(node: Node | None) -> list[Node]:
    """Return the children that are neither punctuation, keywords nor comments."""
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def children_of(node: Node | None, *types: str) -> list[Node]:
    """Return the children of these types, or all of them."""
    children = node.children if node else []
    return [child for child in children if child.type in types] if types else children


def child_of(node: Node | None, *types: str) -> Node | None:
    return next(iter(children_of(node, *types)), None)


def dissect(
    node: Node, source: bytes, span: Span, is_hint: Callable[[Node, str], bool] | None = None
) -> tuple[list[Node], list[Node], list[tuple[int, int, int]]]:
    """Return the children less comments, hints and trailing commas; the comments; and the gaps.

    A gap is text in the span that has no node: its start, its end and the index of the next child.
    """
    children: list[Node] = []
    comments, gaps = [], []
    position, end = span
    previous = ""
    for child in node.children:
        start, child_end = child.byte_range
        if start > position and not source[position:start].isspace():
            gaps.append((position, start, len(children)))
        position, child_type = child_end, child.type
        if child_type in COMMENTS:
            comments.append(child)
        elif not (is_hint and is_hint(child, child_type)):
            if previous == "," and child_type in _CLOSERS:
                children.pop()
            children.append(child)
            previous = child_type
    if end > position:
        gaps.append((position, end, len(children)))
    if previous == ",":
        children.pop()
    return children, comments, gaps


def ends_in_comment(node: Node) -> bool:
    last: Node | None = node
    while last and last.child_count and last.type not in COMMENTS:
        last = last.child(last.child_count - 1)
        while last and last.start_byte == last.end_byte:
            last = last.prev_sibling
    return last is not None and last.type in COMMENTS


def descend(node: Node | None, through: frozenset[str], *types: str) -> list[Node]:
    """Return the nodes of these types, or of any, that lie below nodes of the types `through`."""
    remaining, pending = [], [node] if node else []
    while pending:
        node = pending.pop()
        if node.type in through:
            pending.extend(reversed(node.children))
        elif node.type in types or (not types and node.type not in COMMENTS):
            remaining.append(node)
    return remaining


def nodes_at(root: Node, source: bytes, opener: bytes) -> Iterator[Node]:
    """Yield the smallest node at the end of each match of a pattern, each token once."""
    search = re.compile(opener).search
    position = 0
    while match := search(source, position):
        position = match.end()
        node = root.descendant_for_byte_range(position - 1, position)
        if node is None:
            continue
        if not node.child_count:
            position = max(position, node.end_byte)
        yield node


def comment_nodes(root: Node, source: bytes) -> Iterator[Span]:
    end = 0
    for node in nodes_at(root, source, _OPENER):
        comment = node if node.type in COMMENTS else node.parent
        if comment and comment.type in COMMENTS and comment.start_byte >= end:
            end = comment.end_byte
            if source.endswith(b"\n", 0, end):
                end -= 1
            yield comment.start_byte, end
