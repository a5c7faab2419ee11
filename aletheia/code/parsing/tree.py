"""A source with its syntax tree, lines and comments, each worked out once for all its readers."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node, Range

from aletheia.code.chunks import Span
from aletheia.code.parsing.nodes import parse
from aletheia.code.parsing.syntax import Syntax


class LineIndex:
    """Turns offsets into lines, which count from 1."""

    def __init__(self, source: bytes) -> None:
        self._starts = [0, *(match.end() for match in re.finditer(rb"\n", source))]

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def of(self, start: int, end: int) -> tuple[int, int]:
        """Return the first and last line of some bytes."""
        first = bisect_right(self._starts, start)
        return first, bisect_right(self._starts, end - 1, first)

    def point(self, offset: int) -> tuple[int, int]:
        """Return the row and column, from 0 as tree-sitter counts them."""
        row = self.at(offset) - 1
        return row, offset - self._starts[row]


@dataclass
class SourceTree:
    syntax: Syntax
    source: bytes
    masked: bytes  # what the grammar sees, which is the same object if nothing is hidden

    def parse(self, ranges: Sequence[Range] = ()) -> Node:
        """Return the tree of the source, or of some ranges as if nothing lay between them."""
        return parse(self.syntax.grammar, self.masked, ranges)

    @cached_property
    def root(self) -> Node:
        return self.parse()

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.source)

    @cached_property
    def comments(self) -> list[Span]:
        return sorted(set(self.syntax.comments(self.root, self.source)))

    @cached_property
    def comment_starts(self) -> set[int]:
        return {start for start, _ in self.comments}
