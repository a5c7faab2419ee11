"""Which parts of a tree with errors can be believed."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from aletheia.symbols.parsing.layout import Line

_TEXT = re.compile(r"string|comment|heredoc|scalar|text")  # nodes whose lines are not code


def joiner(root: Node, lines: list[Line], source: bytes) -> Callable[[list[Line], Line], bool]:
    """Tells whether the tree shows that a line belongs to a block, whatever its indentation."""
    starts = {line.start for line in lines}

    def are_joined(block: list[Line], line: Line) -> bool:
        previous = block[-1]
        token = root.descendant_for_byte_range(line.start, line.start + 1)
        if token and token.type.startswith("heredoc"):
            return True
        node = root.descendant_for_byte_range(previous.start, line.start + 1)
        is_text = node is not None and _TEXT.search(node.type) is not None
        is_unclosed = previous.level > line.level and b"\n\n" in source[previous.end : line.start]
        while node and not node.has_error and node.end_byte <= lines[-1].end + 1:
            if is_text:
                # A stray quote makes a flawless string of good code, but no whole statement.
                if node.start_byte in starts and _ends_line(node, source):
                    return True
            elif node.start_byte == block[0].start:
                return not is_unclosed
            node = node.parent
        return False

    return are_joined


def _ends_line(node: Node, source: bytes) -> bool:
    return re.compile(rb"[,;]?[ \t]*(?:\n|//|#|--|\Z)").match(source, node.end_byte) is not None


def is_in_place(block: list[Line], root: Node, first_sibling: Line, is_nested: bool) -> bool:
    """Whether the tree has the block as one flawless node, beside its siblings."""
    node = root.descendant_for_byte_range(block[0].start, block[-1].end)
    if node is None or node.has_error or node.start_byte != block[0].start:
        return False
    around = node.parent
    if around is None or around.start_byte > first_sibling.start or (around == root) == is_nested:
        return False
    return not is_adrift(block, root)


def is_adrift(block: list[Line], root: Node) -> bool:
    """Whether an error also took the headings, which qualify the block's names."""
    node = root.descendant_for_byte_range(block[0].start, block[0].start + 1)
    while node and not (node.is_error and node.start_byte < block[0].start):
        node = node.parent
    return node is not None
