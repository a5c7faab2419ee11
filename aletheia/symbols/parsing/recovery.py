"""Finds the declarations of a file that does not parse.

One error can make a grammar drop a whole class, or spill a function's locals into the file. So
each block that the indentation shows is parsed alone, between the headings and closings of the
blocks around it. A block that still fails is taken apart in the same way.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from tree_sitter import Node, Range

from aletheia.symbols.parsing.comments import Span
from aletheia.symbols.parsing.layout import Layout, Line, blocks, body_of, last_parentheses
from aletheia.symbols.parsing.located import Located
from aletheia.symbols.parsing.walk import Reader

_MAX_DEPTH = 6  # each level is parsed once more
_SUPPLIED_CLOSINGS = (b"\n}\n", b"\n};\n", b"\nend\n")  # for a file that breaks off


def recover(reader: Reader, root: Node) -> list[Located]:
    recovery = _Recovery(reader)
    return list(recovery.search(recovery.layout.lines, root, [], [], 0))


class _Recovery:
    def __init__(self, reader: Reader) -> None:
        self._size = len(reader.source)
        self._reader = reader.followed_by(b"".join(_SUPPLIED_CLOSINGS))
        self.layout = Layout(self._reader.masked)
        del self.layout.lines[-len(_SUPPLIED_CLOSINGS) :]

    def search(
        self, lines: list[Line], root: Node, before: list[Span], after: list[Span], depth: int
    ) -> Iterator[Located]:
        starts = {line.start for line in lines}

        def are_joined(first: Line, second: Line) -> bool:
            node = root.descendant_for_byte_range(first.start, second.start + 1)
            # A stray quote makes a flawless string of good code, but no flawless statement.
            while node and not node.has_error:
                if node.start_byte in starts or node.start_byte < lines[0].start:
                    return True
                node = node.parent
            return False

        for block in blocks(lines, are_joined):
            yield from self._read(block, before, after, depth)

    def _read(
        self, block: list[Line], before: list[Span], after: list[Span], depth: int
    ) -> Iterator[Located]:
        root = self._parse([*before, self._span(block), *after])
        found = self._declared_in(block, root)
        if not root.has_error:
            yield from found
            return
        whole = [item for item in found if self._fills(item, block)]
        first, last = body_of(block)
        if first < last and depth < _MAX_DEPTH and not _has_function(whole):
            for heading, closing in product(
                self._headings(block[:first]), self._closings(block[last:], after)
            ):
                frame = self._parse([*before, *heading, *closing, *after])
                if not frame.has_error:
                    own = self._declared_in(block, frame)
                    yield from self._framed(own, whole, block, block[first - 1])
                    if not _has_function(own):
                        yield from self.search(
                            block[first:last], root, before + heading, closing + after, depth + 1
                        )
                    return
        if not _is_adrift(block, root):
            yield from self._plausible(found, block)

    def _headings(self, lines: list[Line]) -> Iterator[list[Span]]:
        start, end = self._span(lines)
        yield [(start, end)]
        if parameters := last_parentheses(self._reader.masked, start, end):
            yield [(start, parameters[0]), (parameters[1], end)]

    def _closings(self, lines: list[Line], after: list[Span]) -> Iterator[list[Span]]:
        yield [self._span(lines)] if lines else []
        position = self._size
        for closing in _SUPPLIED_CLOSINGS if not after else ():
            yield [(position, position + len(closing))]
            position += len(closing)

    def _framed(
        self, own: list[Located], whole: list[Located], block: list[Line], opening: Line
    ) -> Iterator[Located]:
        """What a block declares without its body, as the parse with the body has it if it can."""
        parsed = {item.declaration.name: item for item in whole}
        for item in own:
            declaration = item.declaration
            holds_body = declaration.start_byte <= opening.start and (
                declaration.end_byte > opening.start and declaration.kind != "field"
            )
            if holds_body or declaration.end_byte > opening.end > declaration.start_byte:
                yield parsed.get(declaration.name) or self._fitted(item, block)
            else:
                yield item

    def _plausible(self, found: list[Located], block: list[Line]) -> Iterator[Located]:
        """What a failed parse yields, less whatever it may have torn from its place."""
        outermost = {self._row(line) for line in block if line.indent <= block[0].indent}
        inside_until = 0
        for item in sorted(found, key=Located.order):
            declaration = item.declaration
            if declaration.start in outermost or declaration.end_byte <= inside_until:
                inside_until = max(inside_until, declaration.end_byte)
                yield self._fitted(item, block) if declaration.end_byte > block[-1].end else item

    def _fills(self, item: Located, block: list[Line]) -> bool:
        declaration = item.declaration
        return declaration.start_byte <= block[0].start and declaration.end == self._row(block[-1])

    def _fitted(self, item: Located, block: list[Line]) -> Located:
        """A declaration that ends with its block. With no tree, its exact text is sealed."""
        declaration = item.declaration.replace(end=self._row(block[-1]), end_byte=block[-1].end)
        content = self._reader.source[declaration.start_byte : declaration.end_byte]
        return Located(declaration, [content], item.role)

    def _declared_in(self, block: list[Line], root: Node) -> list[Located]:
        start, end = self._span(block)
        found = self._reader.walk(root)
        return [item for item in found if start <= item.declaration.start_byte < end]

    def _row(self, line: Line) -> int:
        return self.layout.point(line.start)[0] + 1

    def _span(self, lines: list[Line]) -> Span:
        end = self._reader.masked.index(b"\n", lines[-1].end) + 1
        return lines[0].start - lines[0].indent, min(end, self._size)

    def _parse(self, spans: list[Span]) -> Node:
        point = self.layout.point
        return self._reader.parse(
            [Range(point(start), point(end), start, end) for start, end in spans]
        )


def _has_function(found: list[Located]) -> bool:
    return any(item.declaration.kind == "function" for item in found)


def _is_adrift(block: list[Line], root: Node) -> bool:
    """Whether the error also took the headings, which qualify the block's names."""
    node = root.descendant_for_byte_range(block[0].start, block[0].start + 1)
    while node and not (node.is_error and node.start_byte < block[0].start):
        node = node.parent
    return node is not None
