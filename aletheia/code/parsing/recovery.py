"""Finds the declarations of a file that does not parse.

One error can make a grammar drop a whole class, or spill a function's locals into the file. So
each block that the layout shows is parsed alone, between the headings and closings of the blocks
around it. A block that still fails is taken apart in the same way.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product, starmap
from typing import NamedTuple

from tree_sitter import Node, Range

from aletheia.code.chunks import Span
from aletheia.code.parsing.declarations import declarations
from aletheia.code.parsing.preprocessor import COMMENT, STRING, hide
from aletheia.code.parsing.syntax import Located
from aletheia.code.parsing.tree import LineIndex, SourceTree

_COMMENT_LINE = rb"//|/\*|\*[ /]|\*$|#(?![\[\w])|--(?!-$)"
_CODE_LINE = re.compile(rb"(?m)^[ \t]*+(?!%b)(\S(?:[^\n]*\S)?)" % _COMMENT_LINE)
# Lines that carry on the block before them, though they are not indented.
_CARRIES_ON = re.compile(
    rb"[)\]}{>.:,|&?=]|- |(?:end|else|el(?:se?)?if|except|finally|rescue|ensure|fi|done|where)\b"
)
# Lines that lead up to the next one: decorators, attributes, a return type.
_LEADS_ON = re.compile(rb"@|#\[|\[.*\]$|template\b|(?!(?:end|fi|done)$)[\w \t*&<>:,]*[\w*&>]$")
_IN_HEADING = re.compile(rb"[{:,>]|->|(?:extends|implements|permits|throws|where|with)\b")
_LABEL = re.compile(rb"(?:(?:public|protected|private)[\w ]*|\w+):;?$")
_TEXT = re.compile(r"string|comment|heredoc|scalar|text")  # nodes whose lines are not code
_LINE_END = re.compile(rb"[,;]?[ \t]*(?:\n|//|#|--|\Z)")
_MAX_DEPTH = 6  # each level is parsed once more
_SUPPLIED_CLOSINGS = (b"\n}\n", b"\n};\n", b"\nend\n", b"\n)\n")  # for a file that breaks off


@dataclass(slots=True)
class CodeLine:
    """A line of code, without the spaces around it."""

    code: bytes
    start: int
    end: int
    level: int


_Joiner = Callable[[list[CodeLine], CodeLine], bool]  # tells that a line belongs to a block anyway


class _Indentation:
    """Blocks as their indentation shows them, which an unfinished edit leaves intact."""

    def __init__(self, source: bytes) -> None:
        self.lines = [
            CodeLine(line[1], *line.span(1), line.start(1) - line.start())
            for line in _CODE_LINE.finditer(source)
        ]

    def blocks(self, lines: list[CodeLine], joins: _Joiner | None) -> Iterator[list[CodeLine]]:
        """Yield each line with the deeper lines below it, and with those that open and close it."""
        block: list[CodeLine] = []
        for line in lines:
            if block and self._starts_anew(block, line) and not (joins and joins(block, line)):
                yield block
                block = []
            block.append(line)
        if block:
            yield block

    def _starts_anew(self, block: list[CodeLine], line: CodeLine) -> bool:
        first, previous = block[0], block[-1]
        if line.level > first.level:
            return False
        is_open = previous.level > first.level or previous.code.endswith((b"{", b"(", b"[", b"\\"))
        if _CARRIES_ON.match(line.code):
            return line.code.startswith(b"}") and not is_open
        return previous.level > first.level or not _LEADS_ON.match(previous.code)

    def body(self, block: list[CodeLine]) -> tuple[int, int]:
        """Return the range of a block's lines that lies between its heading and its closing."""
        level, end = block[0].level, len(block)
        while end > 1 and block[end - 1].level <= level:
            end -= 1
        depth = 0
        for index, (line, following) in enumerate(pairwise(block[:end]), 1):
            code = re.sub(rb"""\s(?://|#|--).*|"[^"]*"|'[^']*'""", b"", line.code).rstrip()
            depth += code.count(b"(") - code.count(b")")
            goes_on = code.endswith((b",", b"<", b"=")) or _IN_HEADING.match(following.code)
            is_last = code.endswith(b"{") or (following.level > level and not goes_on)
            if depth > 0 or not is_last:
                continue
            # A colon may lead up to base types and a brace, and not to a body.
            opens_soon = any(each.code == b"{" for each in block[index : index + 3])
            if not (code.endswith(b":") and opens_soon):
                return index, end
        if block[0].code.endswith((b"{", b"(")):
            return 1, end
        return end, end


class _Braces(_Indentation):
    """Blocks as their braces show them, for C and C++, which do not indent every level."""

    def __init__(self, source: bytes) -> None:
        texts = re.finditer(rb"%b|%b" % (COMMENT, STRING), source)
        code = hide(source, (_without_quotes(match) for match in texts))
        super().__init__(code)
        self._is_balanced = code.count(b"{") == code.count(b"}")
        depth = 0
        for line in self.lines if self._is_balanced else ():
            line.level = depth - 1 if line.code.startswith(b"}") else depth
            depth += line.code.count(b"{") - line.code.count(b"}")

    def _starts_anew(self, block: list[CodeLine], line: CodeLine) -> bool:
        previous = block[-1]
        if self._is_balanced:
            is_complete = previous.code.endswith((b";", b"}")) or _LABEL.match(previous.code)
            carries_on = line.level > block[0].level or line.code[0] in b"{},;)"
            return bool(is_complete) and not carries_on
        is_label = len(block) > 1 and _LABEL.match(previous.code)
        return not (is_label or _LABEL.match(line.code)) and super()._starts_anew(block, line)


def _without_quotes(match: re.Match[bytes]) -> Span:
    start, end = match.span()
    return (start, end) if match[0].startswith(b"/") else (start + 1, end - 1)


class _Frame(NamedTuple):
    """The headings and closings around a block."""

    before: list[Span]
    after: list[Span]
    depth: int

    def within(self, heading: list[Span], closing: list[Span]) -> "_Frame":
        return _Frame(self.before + heading, closing + self.after, self.depth + 1)


class _TrialParse:
    def __init__(self, tree: SourceTree, root: Node) -> None:
        self.root = root
        self._located = sorted(declarations(tree, root), key=Located.order)
        self._starts = [item.declaration.start_byte for item in self._located]

    def starting_in(self, span: Span) -> list[Located]:
        first, last = (bisect_left(self._starts, offset) for offset in span)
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
        self._index = LineIndex(masked)
        self._layout = (_Braces if layout == "braces" else _Indentation)(tree.masked)
        preamble = re.search(tree.syntax.preamble, tree.masked) if tree.syntax.preamble else None
        # The lines of the outermost blocks, and what surrounds them.
        self.lines = [
            line for line in self._layout.lines if not preamble or line.start >= preamble.end()
        ]
        self.frame = _Frame([preamble.span()] if preamble else [], [], 0)

    def search(self, lines: list[CodeLine], outer: _TrialParse, frame: _Frame) -> Iterator[Located]:
        for block in self._layout.blocks(lines, _joiner(outer.root, lines, self._tree.masked)):
            if _is_in_place(block, outer.root, lines[0], frame.depth):
                located: Iterable[Located] = outer.starting_in(self._span(block))
            else:
                located = self._read(block, frame)
            for item in located:
                overruns = item.declaration.end_byte > self._size
                yield self._fitted(item, block) if overruns else item

    def broken(
        self, lines: list[CodeLine], root: Node, frame: _Frame, trusts_tree: bool
    ) -> Iterator[CodeLine]:
        """Yield the lines of the smallest blocks that do not parse alone."""
        are_joined = _joiner(root, lines, self._tree.masked) if trusts_tree else None
        for block in self._layout.blocks(lines, are_joined):
            if trusts_tree and _is_in_place(block, root, lines[0], frame.depth):
                continue
            alone = self._parse(frame, self._span(block))
            if not alone.has_error:
                continue
            first, last = self._layout.body(block)
            if first < last and frame.depth < _MAX_DEPTH:
                closing = [self._span(block[last:])] if block[last:] else []
                inner = frame.within([self._span(block[:first])], closing)
                if not self._parse(inner).has_error:
                    yield from self.broken(block[first:last], alone, inner, trusts_tree)
                    continue
            yield from block

    def _read(self, block: list[CodeLine], frame: _Frame) -> Iterator[Located]:
        span = self._span(block)
        parse = _TrialParse(self._tree, self._parse(frame, span))
        located = parse.starting_in(span)
        if not parse.root.has_error:
            yield from located
            return
        whole = [item for item in located if self._fills(item, block)]
        first, last = self._layout.body(block)
        if first < last and frame.depth < _MAX_DEPTH and not _has_function(whole):
            headings, closings = self._headings(block[:first]), self._closings(block[last:], frame)
            for inner in starmap(frame.within, product(headings, closings)):
                shell = self._parse(inner)
                if not shell.has_error:
                    own = _TrialParse(self._tree, shell).starting_in(span)
                    yield from self._around_body(own, whole, block, block[first - 1])
                    if not _has_function(own):
                        yield from self.search(block[first:last], parse, inner)
                    return
        if not _is_adrift(block, parse.root):
            yield from self._plausible(located, block)

    def _headings(self, lines: list[CodeLine]) -> Iterator[list[Span]]:
        """Yield a heading as it is, and without what is in its last pair of parentheses."""
        start, end = self._span(lines)
        yield [(start, end)]
        opened, around = [], []
        for match in re.compile(rb"[()]").finditer(self._tree.masked, start, end):
            if match[0] == b"(":
                opened.append(match.end())
            elif opened:
                around = [(start, opened.pop()), (match.start(), end)]
        if around:
            yield around

    def _closings(self, lines: list[CodeLine], frame: _Frame) -> Iterator[list[Span]]:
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
                item = parsed.get(declaration.name) or self._fitted(item, block)
            yield item

    def _plausible(self, located: list[Located], block: list[CodeLine]) -> Iterator[Located]:
        """Yield what a failed parse yields, less whatever it may have torn from its place."""
        outermost = {self._index.at(line.start) for line in block if line.level <= block[0].level}
        inside_until = 0
        for item in located:
            declaration = item.declaration
            is_outermost = self._index.at(declaration.start_byte) in outermost
            if is_outermost or declaration.end_byte <= inside_until:
                inside_until = max(inside_until, declaration.end_byte)
                is_last = declaration.end_byte > block[-1].end
                yield self._fitted(item, block) if is_last else item

    def _fills(self, item: Located, block: list[CodeLine]) -> bool:
        start, end = item.declaration.start_byte, item.declaration.end_byte
        return start <= block[0].start and self._index.at(end) == self._index.at(block[-1].start)

    def _fitted(self, item: Located, block: list[CodeLine]) -> Located:
        """Return a declaration cut to its block. With no tree, its exact text is sealed."""
        end = block[-1].end
        declaration = item.declaration._replace(end=self._tree.lines.at(end), end_byte=end)
        content = self._tree.source[declaration.start_byte : end]
        return Located(declaration, [content], item.role)

    def _span(self, lines: list[CodeLine]) -> Span:
        end = self._tree.masked.index(b"\n", lines[-1].end) + 1
        return lines[0].start - self._index.point(lines[0].start)[1], min(end, self._size)

    def _parse(self, frame: _Frame, *inside: Span) -> Node:
        point, spans = self._index.point, [*frame.before, *inside, *frame.after]
        ranges = [Range(point(start), point(end), start, end) for start, end in spans]
        return self._tree.parse(ranges)


def _has_function(located: list[Located]) -> bool:
    return any(item.declaration.kind == "function" for item in located)


def _joiner(root: Node, lines: list[CodeLine], source: bytes) -> _Joiner:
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
                if node.start_byte in starts and _LINE_END.match(source, node.end_byte):
                    return True
            elif node.start_byte == block[0].start:
                return not is_unclosed
            node = node.parent
        return False

    return are_joined


def _is_in_place(block: list[CodeLine], root: Node, first_sibling: CodeLine, depth: int) -> bool:
    """Whether the tree has the block as one flawless node, beside its siblings."""
    node = root.descendant_for_byte_range(block[0].start, block[-1].end)
    if node is None or node.has_error or node.start_byte != block[0].start:
        return False
    around = node.parent
    if around is None or around.start_byte > first_sibling.start:
        return False
    is_at_top = around == root
    return is_at_top == (depth == 0) and not _is_adrift(block, root)


def _is_adrift(block: list[CodeLine], root: Node) -> bool:
    """Whether an error also took the headings, which qualify the block's names."""
    node = root.descendant_for_byte_range(block[0].start, block[0].start + 1)
    while node and not (node.is_error and node.start_byte < block[0].start):
        node = node.parent
    return node is not None
