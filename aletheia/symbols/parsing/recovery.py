"""Finds the declarations of a file that does not parse.

One error can make a grammar drop a whole class, or spill a function's locals into the file. So
each block that the indentation shows is parsed alone, between the headings and closings of the
blocks around it. A block that still fails is taken apart in the same way.
"""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node, Range

from aletheia.symbols.parsing.comments import Span
from aletheia.symbols.parsing.layout import Layout, Line, blocks, body_of
from aletheia.symbols.parsing.walk import Located, Reader

_MAX_DEPTH = 6
_SUPPLIED_CLOSINGS = (b"\n}\n", b"\n};\n", b"\nend\n")


def recover(reader: Reader, root: Node) -> list[Located]:
    recovery = _Recovery(reader)
    return list(recovery.search(recovery.layout.lines, root, [], []))


class _Recovery:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._code = reader.masked + b"".join(_SUPPLIED_CLOSINGS)
        self._size = len(reader.masked)
        self.layout = Layout(self._code)
        del self.layout.lines[-len(_SUPPLIED_CLOSINGS) :]

    def search(
        self, lines: list[Line], root: Node, before: list[Span], after: list[Span]
    ) -> Iterator[Located]:
        def are_joined(first: Line, second: Line) -> bool:
            node = root.descendant_for_byte_range(first.start, second.start + 1)
            return node is not None and not node.has_error

        for block in blocks(lines, are_joined):
            yield from self._read(block, before, after)

    def _read(self, block: list[Line], before: list[Span], after: list[Span]) -> Iterator[Located]:
        span = self._span(block)
        root = self._parse([*before, span, *after])
        found = self._starting_in(span, root)
        if not root.has_error:
            yield from found
            return
        whole = [item for item in found if self._covers(item, block)]
        if any(item.declaration.kind == "function" for item in whole):
            yield from (
                item
                for item in found
                if item in whole or item.declaration.start == whole[0].declaration.start
            )
            return
        first, last = body_of(block)
        if first < last and len(before) < _MAX_DEPTH:
            heading = self._span(block[:first])
            for closing in self._closings(block[last:], after):
                frame = self._parse([*before, heading, *closing, *after])
                if frame.has_error:
                    continue
                own = self._starting_in(heading, frame)
                names = {item.declaration.name for item in whole}
                yield from whole
                for item in own + [
                    each for part in closing for each in self._starting_in(part, frame)
                ]:
                    if item.declaration.name not in names:
                        yield self._stretched(item, block, first)
                if not any(item.declaration.kind == "function" for item in own):
                    yield from self.search(
                        block[first:last], root, [*before, heading], closing + after
                    )
                return
        yield from self._plausible(found, block, root)

    def _closings(self, lines: list[Line], after: list[Span]) -> Iterator[list[Span]]:
        yield [self._span(lines)] if lines else []
        if not after:  # the file may break off before it closes its last block
            position = self._size
            for closing in _SUPPLIED_CLOSINGS:
                yield [(position, position + len(closing))]
                position += len(closing)

    def _plausible(self, found: list[Located], block: list[Line], root: Node) -> Iterator[Located]:
        """What a failed parse yields, less whatever it may have torn from its place."""
        node = root.descendant_for_byte_range(block[0].start, block[0].start + 1)
        while node:
            if node.is_error and node.start_byte < block[0].start:
                return
            node = node.parent
        outermost = {
            self.layout.point(line.start)[0] + 1 for line in block if line.indent <= block[0].indent
        }
        inside_until = 0
        for item in sorted(
            found, key=lambda item: (item.declaration.start_byte, -item.declaration.end_byte)
        ):
            declaration = item.declaration
            if declaration.start in outermost or declaration.end_byte <= inside_until:
                inside_until = max(inside_until, declaration.end_byte)
                overruns = declaration.end_byte > block[-1].end
                yield self._stretched(item, block, 0) if overruns else item

    def _covers(self, item: Located, block: list[Line]) -> bool:
        declaration = item.declaration
        last_row, _ = self.layout.point(block[-1].start)
        return declaration.start_byte <= block[0].start and declaration.end == last_row + 1

    def _stretched(self, item: Located, block: list[Line], heading_lines: int) -> Located:
        """A declaration that runs to the end of its block, sealed by its exact text."""
        declaration = item.declaration
        if heading_lines and declaration.end_byte < block[heading_lines - 1].start:
            return item
        if (
            heading_lines
            and declaration.kind == "field"
            and declaration.end_byte <= block[heading_lines - 1].end
        ):
            return item
        end_byte = block[-1].end
        declaration = declaration.replace(end=self.layout.point(end_byte)[0] + 1, end_byte=end_byte)
        return Located(
            declaration, [self._reader.source[declaration.start_byte : end_byte]], item.role
        )

    def _starting_in(self, span: Span, root: Node) -> list[Located]:
        start, end = span[0], min(span[1], self._size)
        return [
            item for item in self._reader.walk(root) if start <= item.declaration.start_byte < end
        ]

    def _span(self, lines: list[Line]) -> Span:
        start = lines[0].start - lines[0].indent
        return start, min(self.layout.line_end(lines[-1].end) or self._size, self._size)

    def _parse(self, spans: list[Span]) -> Node:
        point = self.layout.point
        ranges = [Range(point(start), point(end), start, end) for start, end in spans]
        return self._reader.parse(self._code, ranges)
