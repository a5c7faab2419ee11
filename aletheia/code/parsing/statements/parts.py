"""Reads one node: which of its children count, and which of them are statements of their own."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from aletheia.code.chunks import Span
from aletheia.code.parsing.nodes import dissect
from aletheia.code.parsing.statements.marks import AS_BLOCK, UNMARKED, Marks, Starts, marker_of
from aletheia.code.parsing.syntax import Syntax, by_type, types
from aletheia.code.parsing.tokens import loose_tokens

_STRETCH = re.compile(rb"(?s)\S.*?(?:;(?=[ \t]*\n)|\Z)")
_STANDS_ALONE = frozenset({"statements", "items", "clauses", "alternatives"})
_HOLDS_STATEMENTS = frozenset({"blocks", "lists"})
_STATEMENT = frozenset({"statements"})
_ITEM = frozenset({"items"})


class Unparsed(NamedTuple):
    """Text that has no node, such as a macro that the mask hid from the grammar."""

    start_byte: int
    end_byte: int
    tokens: list[bytes]
    is_statement: bool  # else it leads up to one


Marked = tuple[Node | Unparsed | bytes, Marks]


class Nested(NamedTuple):
    """The parts of one nested statement."""

    parts: list[Marked]
    marks: Marks


class PartReader:
    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self.marker = marker_of(syntax.statements)
        self.comment_starts: dict[int, int] = {}  # of the comments passed, by where they end
        self._source = source
        self._optional = types(syntax.optional)
        hints = syntax.statements.hints
        self._is_hint = Starts(hints, source).has if hints else None
        self.rewrites = {**syntax.rewrites, **by_type(syntax.statements.rewrites)}

    def parts(self, node: Node, marks: Marks, span: Span) -> Sequence[Marked | Nested]:
        """Return what a node consists of, in order, with any text in the span that has no node."""
        children, comments, between = dissect(node, self._source, span, self._is_hint)
        for comment in comments:
            start, end = comment.byte_range
            self.comment_starts[start + len(self._source[start:end].rstrip())] = start
        gaps = list(self._unparsed(between)) if between else []
        node_type = node.type
        placed = self.marker.of_children(node, node_type, children)
        rewrite = self.rewrites.get(node_type)
        rewritten = rewrite(node, children) if rewrite else children
        has_statements = not marks.isdisjoint(_HOLDS_STATEMENTS)
        marks_by_type = self.marker.by_type
        parts: list[Marked] = []
        for part in rewritten:
            if isinstance(part, bytes):
                parts.append((part, UNMARKED))
                continue
            while gaps and gaps[0].start_byte < part.start_byte:
                parts.append((gaps.pop(0), UNMARKED))
            part_type = part.type
            part_marks = marks_by_type.get(part_type, UNMARKED) if part.is_named else UNMARKED
            if placed and part in placed:
                part_marks |= placed[part]
            if "ignored" in part_marks or part_type in self._optional:
                continue
            if part_marks and not part_marks.isdisjoint(_STANDS_ALONE):
                has_statements = True
            parts.append((part, part_marks))
        parts += [(gap, UNMARKED) for gap in gaps]
        if "blocks" in marks and node.is_error:
            return _by_line(parts)
        return self.grouped(parts, marks) if has_statements else parts

    def _unparsed(self, gaps: list[tuple[int, int, int]]) -> Iterator[Unparsed]:
        for start, end, _ in gaps:
            for match in _STRETCH.finditer(self._source, start, end):
                tokens = [token for token in loose_tokens(match[0]) if token not in (b";", b",")]
                if tokens:
                    yield Unparsed(*match.span(), tokens, match[0].endswith(b";"))

    def grouped(self, parts: list[Marked], around: Marks) -> list[Marked | Nested]:
        """Return the parts with those of each nested statement gathered."""
        grouped: list[Marked | Nested] = []
        leading: list[Marked] = []
        is_block = "blocks" in around
        for index, (part, marks) in enumerate(parts):
            if not isinstance(part, Node):
                if not is_block:
                    grouped.append((part, marks))
                elif isinstance(part, Unparsed):
                    leading.append((part, marks))
                    if part.is_statement:
                        grouped.append(Nested(leading, _STATEMENT))
                        leading = []
                continue
            if "alternatives" in marks and not part.child_count:
                grouped.append(Nested([(part, UNMARKED), *parts[index + 1 :]], marks))
                break
            if not part.is_named:
                if not is_block and part.type != ",":
                    grouped.append((part, marks))
                continue
            if is_block:
                marks |= _STATEMENT
            elif "lists" in around and "blocks" not in marks:
                marks |= _ITEM
            if "suffixes" in marks and grouped and isinstance(grouped[-1], Nested):
                grouped[-1].parts.append((part, marks))
            elif marks.isdisjoint(_STANDS_ALONE):
                grouped.append((part, marks))
            elif "prefixes" in marks:
                leading.append((part, marks))
            else:
                grouped += self._statement(leading, part, marks, is_block)
                leading = []
        if leading:
            grouped.append(Nested(leading, _STATEMENT))
        return grouped

    def _statement(
        self, leading: list[Marked], node: Node, marks: Marks, is_in_block: bool
    ) -> list[Marked | Nested]:
        """Return a node as a statement with what leads up to it, unless it only holds others."""
        if node.is_error and is_in_block:
            error = (node, marks | AS_BLOCK)
            return [Nested(leading, _STATEMENT), error] if leading else [error]
        only_holds = "blocks" in marks and "clauses" not in marks and "alternatives" not in marks
        # Braces among statements are one themselves.
        is_bare_block = is_in_block and self._source.startswith(b"{", node.start_byte)
        if only_holds and not is_bare_block and not leading:
            return [(node, marks)]
        return [Nested([*leading, (node, marks)], marks)]


def _by_line(parts: list[Marked]) -> list[Nested]:
    """Cut what the grammar could not put together at the starts of lines."""
    lines: list[Nested] = []
    last_row = -1
    for part, marks in parts:
        if not lines or (isinstance(part, Node) and part.start_point[0] > last_row):
            lines.append(Nested([], _STATEMENT))
        lines[-1].parts.append((part, marks))
        if isinstance(part, Node):
            last_row = part.end_point[0] if part.end_point[1] else part.end_point[0] - 1
    return lines
