"""Finds the declarations of a file that does not parse.

One error can make a grammar drop a whole class, or spill a function's locals into the file. So
each block that the layout shows is parsed alone, between the headings and closings of the blocks
around it. A block that still fails is taken apart in the same way.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from tree_sitter import Node, Range

from aletheia.code.chunks import Span
from aletheia.code.parsing.declarations import declarations
from aletheia.code.parsing.layout import Braces, CodeLine, Indentation, last_parentheses
from aletheia.code.parsing.syntax import Located
from aletheia.code.parsing.tree import LineIndex, SourceTree

_TEXT = re.compile(r"string|comment|heredoc|scalar|text")  # nodes whose lines are not code
_MAX_DEPTH = 6  # each level is parsed once more
_SUPPLIED_CLOSINGS = (b"\n}\n", b"\n};\n", b"\nend\n", b"\n)\n")  # for a file that breaks off


class _Surroundings(NamedTuple):
    """The headings and closings around a block."""

    before: list[Span]
    after: list[Span]
    depth: int


class _TrialParse:
    def __init__(self, tree: SourceTree, root: Node) -> None:
        self.root = root
        self._located = sorted(declarations(tree, root), key=Located.order)

    def starting_in(self, span: Span) -> list[Located]:
        first, last = (
            bisect_left(self._located, offset, key=lambda item: item.declaration.start_byte)
            for offset in span
        )
        return self._located[first:last]


def recover(tree: SourceTree) -> list[Located]:
    """Return the declarations of a source whose tree has errors."""
    recovery = _Recovery(tree, tree.syntax.layout)
    return list(recovery.search(recovery.lines, _TrialParse(tree, tree.root), recovery.frame))


def broken_lines(tree: SourceTree) -> list[list[Span]]:
    """Return guesses at the lines without which the source would parse, the smallest first.

    One believes the tree about which lines belong together, and one only the indentation, since
    an unclosed bracket makes a flawless node of the lines after it.
    """
    guesses = []
    for layout, trusts_tree in ((tree.syntax.layout, True), ("indentation", False)):
        recovery = _Recovery(tree, layout)
        broken = recovery.broken(recovery.lines, tree.root, recovery.frame, trusts_tree)
        guesses.append([(line.start, line.end) for line in broken])
    return sorted(guesses, key=len)


class _Recovery:
    def __init__(self, tree: SourceTree, layout: str) -> None:
        self._size = len(tree.source)
        closings = b"".join(_SUPPLIED_CLOSINGS) * _MAX_DEPTH
        source = tree.source + closings
        masked = source if tree.masked is tree.source else tree.masked + closings
        self._tree = SourceTree(tree.syntax, source, masked)
        self._point = LineIndex(masked).point
        self._layout = (Braces if layout == "braces" else Indentation)(tree.masked)
        preamble = re.search(tree.syntax.preamble, tree.masked) if tree.syntax.preamble else None
        # The lines of the outermost blocks, and what surrounds them.
        self.lines = [
            line for line in self._layout.lines if not preamble or line.start >= preamble.end()
        ]
        self.frame = _Surroundings([preamble.span()] if preamble else [], [], 0)

    def search(
        self, lines: list[CodeLine], outer: _TrialParse, frame: _Surroundings
    ) -> Iterator[Located]:
        for block in self._layout.blocks(lines, _joiner(outer.root, lines, self._tree.masked)):
            if _is_in_place(block, outer.root, lines[0], bool(frame.depth)):
                located: Iterable[Located] = outer.starting_in(self._span(block))
            else:
                located = self._read(block, frame)
            for item in located:
                overruns = item.declaration.end_byte > self._size
                yield self._fitted(item, block) if overruns else item

    def broken(
        self, lines: list[CodeLine], root: Node, frame: _Surroundings, trusts_tree: bool
    ) -> Iterator[CodeLine]:
        """Yield the lines of the smallest blocks that do not parse alone."""
        are_joined = _joiner(root, lines, self._tree.masked) if trusts_tree else _never_joined
        for block in self._layout.blocks(lines, are_joined):
            if trusts_tree and _is_in_place(block, root, lines[0], bool(frame.depth)):
                continue
            alone = self._root([*frame.before, self._span(block), *frame.after])
            if not alone.has_error:
                continue
            first, last = self._layout.body(block)
            if first < last and frame.depth < _MAX_DEPTH:
                before = [*frame.before, self._span(block[:first])]
                closing = [self._span(block[last:])] if block[last:] else []
                inner = _Surroundings(before, closing + frame.after, frame.depth + 1)
                if not self._root(inner.before + inner.after).has_error:
                    yield from self.broken(block[first:last], alone, inner, trusts_tree)
                    continue
            yield from block

    def _read(self, block: list[CodeLine], frame: _Surroundings) -> Iterator[Located]:
        parse = self._parse([*frame.before, self._span(block), *frame.after])
        located = parse.starting_in(self._span(block))
        if not parse.root.has_error:
            yield from located
            return
        whole = [item for item in located if self._fills(item, block)]
        first, last = self._layout.body(block)
        if first < last and frame.depth < _MAX_DEPTH and not _has_function(whole):
            for heading, closing in product(
                self._headings(block[:first]), self._closings(block[last:], frame)
            ):
                inner = _Surroundings(
                    frame.before + heading, closing + frame.after, frame.depth + 1
                )
                shell = self._parse(inner.before + inner.after)
                if not shell.root.has_error:
                    own = shell.starting_in(self._span(block))
                    yield from self._around_body(own, whole, block, block[first - 1])
                    if not _has_function(own):
                        yield from self.search(block[first:last], parse, inner)
                    return
        if not _is_adrift(block, parse.root):
            yield from self._plausible(located, block)

    def _headings(self, lines: list[CodeLine]) -> Iterator[list[Span]]:
        start, end = self._span(lines)
        yield [(start, end)]
        if parameters := last_parentheses(self._tree.masked, start, end):
            yield [(start, parameters[0]), (parameters[1], end)]

    def _closings(self, lines: list[CodeLine], frame: _Surroundings) -> Iterator[list[Span]]:
        yield [self._span(lines)] if lines else []
        if frame.after and frame.after[0][0] < self._size:
            return
        position = self._size + len(b"".join(_SUPPLIED_CLOSINGS)) * (_MAX_DEPTH - 1 - frame.depth)
        for closing in _SUPPLIED_CLOSINGS:
            yield [(position, position + len(closing))]
            position += len(closing)

    def _around_body(
        self, own: list[Located], whole: list[Located], block: list[CodeLine], opening: CodeLine
    ) -> Iterator[Located]:
        """Yield what a block declares without its body, from the parse with it if that can."""
        parsed = {item.declaration.name: item for item in whole}
        for item in own:
            declaration = item.declaration
            reach = opening.end if declaration.kind == "field" else opening.start
            if declaration.start_byte < opening.end and declaration.end_byte > reach:
                yield parsed.get(declaration.name) or self._fitted(item, block)
            else:
                yield item

    def _plausible(self, located: list[Located], block: list[CodeLine]) -> Iterator[Located]:
        """Yield what a failed parse yields, less whatever it may have torn from its place."""
        outermost = {self._row(line.start) for line in block if line.level <= block[0].level}
        inside_until = 0
        for item in located:
            declaration = item.declaration
            is_outermost = self._row(declaration.start_byte) in outermost
            if is_outermost or declaration.end_byte <= inside_until:
                inside_until = max(inside_until, declaration.end_byte)
                is_last = declaration.end_byte > block[-1].end
                yield self._fitted(item, block) if is_last else item

    def _fills(self, item: Located, block: list[CodeLine]) -> bool:
        start, end = item.declaration.start_byte, item.declaration.end_byte
        return start <= block[0].start and self._row(end) == self._row(block[-1].start)

    def _fitted(self, item: Located, block: list[CodeLine]) -> Located:
        """Return a declaration cut to its block. With no tree, its exact text is sealed."""
        end = block[-1].end
        declaration = item.declaration._replace(end=self._tree.lines.at(end), end_byte=end)
        content = self._tree.source[declaration.start_byte : end]
        return Located(declaration, [content], item.role)

    def _row(self, offset: int) -> int:
        return self._point(offset)[0]

    def _span(self, lines: list[CodeLine]) -> Span:
        end = self._tree.masked.index(b"\n", lines[-1].end) + 1
        return lines[0].start - self._point(lines[0].start)[1], min(end, self._size)

    def _parse(self, spans: list[Span]) -> _TrialParse:
        return _TrialParse(self._tree, self._root(spans))

    def _root(self, spans: list[Span]) -> Node:
        point = self._point
        ranges = [Range(point(start), point(end), start, end) for start, end in spans]
        return self._tree.parse(ranges)


def _never_joined(_block: list[CodeLine], _line: CodeLine) -> bool:
    return False


def _has_function(located: list[Located]) -> bool:
    return any(item.declaration.kind == "function" for item in located)


def _joiner(
    root: Node, lines: list[CodeLine], source: bytes
) -> Callable[[list[CodeLine], CodeLine], bool]:
    """Return a test of whether the tree puts a line in a block, whatever its indentation."""
    starts = {line.start for line in lines}

    def are_joined(block: list[CodeLine], line: CodeLine) -> bool:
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


def _is_in_place(
    block: list[CodeLine], root: Node, first_sibling: CodeLine, is_nested: bool
) -> bool:
    """Whether the tree has the block as one flawless node, beside its siblings."""
    node = root.descendant_for_byte_range(block[0].start, block[-1].end)
    if node is None or node.has_error or node.start_byte != block[0].start:
        return False
    around = node.parent
    if around is None or around.start_byte > first_sibling.start:
        return False
    is_nested_in_tree = around != root
    if is_nested_in_tree != is_nested:
        return False
    return not _is_adrift(block, root)


def _is_adrift(block: list[CodeLine], root: Node) -> bool:
    """Whether an error also took the headings, which qualify the block's names."""
    node = root.descendant_for_byte_range(block[0].start, block[0].start + 1)
    while node and not (node.is_error and node.start_byte < block[0].start):
        node = node.parent
    return node is not None
