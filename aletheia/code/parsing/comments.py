"""Finds comments by asking the tree only about the places where one could start."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from aletheia.code.chunks import Span
from aletheia.code.parsing.nodes import COMMENTS

_OPENER = rb"//|/\*|#|--|=begin|<!--"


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
