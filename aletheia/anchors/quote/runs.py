"""Runs of consecutive statements: their seal, their place, and where they recur.

What these compute is stored in people's repositories, so it must never change.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from hashlib import blake2b
from itertools import pairwise

from aletheia.anchors.quote.quoted import LineRange, Quoted, mark
from aletheia.code.languages import language_of
from aletheia.code.statement import FUNCTION, Statement, line_rows
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits

# Each copy costs a pass over its function, so repetitive code would take quadratic time.
_MOST_COPIES = 500
_MOST_COMPARED = 500_000  # statements


class Statements:
    """The statements of one file, by their position in it. A run is a range of positions."""

    def __init__(self, symbols: Symbols, path: str, *, by_lines: bool = False) -> None:
        """`by_lines` takes each line of code for a statement, to quote a part of a long one."""
        self.symbols = symbols
        self.path = path
        self.by_lines = by_lines
        self.language = language_of(path)
        self.all = _lines(symbols, path) if by_lines else symbols.statements(path)
        self.outline = symbols.outline(path) if self.language else []
        self._source = symbols.view.source(path)
        self._matching: dict[bytes, list[int]] = {}
        self.parents: list[int | None] = []
        self._ends = [len(self.all)] * len(self.all)
        still_open: list[int] = []
        for position, statement in enumerate(self.all):
            while still_open and self.all[still_open[-1]].depth >= statement.depth:
                self._ends[still_open.pop()] = position
            self.parents.append(still_open[-1] if still_open else None)
            still_open.append(position)

    @staticmethod
    def of(symbols: Symbols, path: str, *, by_lines: bool = False) -> Statements:
        """Return the file's statements, which are built once for all its quotes."""
        return symbols.built(_by_lines if by_lines else Statements, path)

    def whole(self, position: int) -> range:
        """Return the run of a statement and all that is nested in it."""
        return range(position, self._ends[position])

    def at_lines(self, first: int, last: int) -> range:
        """Return the run of the statements that have any of these lines themselves."""
        end = bisect_right(self.all, last, key=lambda statement: statement.start)
        start = bisect_left(self.all, first, key=lambda statement: statement.start)
        earlier = [start - 1, *self.ancestors(start - 1)][::-1] if start else []
        # A block's closing lines stand for it only if nothing in it is among the lines.
        open_ones = [position for position in earlier if self.all[position].end >= first]
        own = [position for position in open_ones if self.all[position].head_end >= first]
        if start < end:
            return range(own[0] if own else start, end)
        if own:
            return range(own[0], own[-1] + 1)
        return range(open_ones[-1], open_ones[-1] + 1) if open_ones else range(0)

    def ancestors(self, position: int) -> Iterator[int]:
        """Yield the statements around this one, innermost first."""
        parent = self.parents[position]
        while parent is not None:
            yield parent
            parent = self.parents[parent]

    def nesting(self, position: int) -> list[tuple[int, int]]:
        """Return a statement with its parent, then that with its own, and so on."""
        return list(pairwise([position, *self.ancestors(position)]))

    def text(self, position: int) -> bytes:
        """Return a statement's first line, or as much of it as tells what it is."""
        start = self.all[position].start_byte
        return self._source[start : start + 200].partition(b"\n")[0]

    def starting_with(self, pattern: bytes) -> list[int]:
        if pattern not in self._matching:
            matches = re.compile(pattern).match
            positions = range(len(self.all))
            self._matching[pattern] = [each for each in positions if matches(self.text(each))]
        return self._matching[pattern]

    def children(self, position: int) -> list[int]:
        children, inner = [], position + 1
        while inner < self._ends[position]:
            children.append(inner)
            inner = self._ends[inner]
        return children

    def seal(self, run: range) -> str:
        """Return the digest of the run's shapes and nesting, and of where each local recurs."""
        statements = self.all[run.start : run.stop]
        base = min(statement.depth for statement in statements)
        numbers: dict[str, int] = {}
        parts = []
        for statement in statements:
            depth = statement.depth - base
            uses = [numbers.setdefault(name, len(numbers)) for name in statement.locals]
            parts.append(f"{depth} {statement.branch if depth else 0} {statement.shape} {uses}")
        # So that an item added at the end of a list that was quoted whole is a change.
        following = self.all[run.stop].depth - base if run.stop < len(self.all) else 0
        parts.append(str(max(0, following)))
        return blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()

    def copies_of(self, quote: Quoted) -> list[range]:
        """Return the runs that have the quote's seal. Raises if too many do, or might."""
        shapes = (shape for shape in self._by_shape if shape.startswith(quote.first))
        starts = sorted(start for shape in shapes for start in self._by_shape[shape])
        likely = [start for start in starts if start + quote.size <= len(self.all)]
        if len(likely) * quote.size <= _MOST_COMPARED:
            runs = (range(start, start + quote.size) for start in likely)
            copies = [run for run in runs if self.seal(run) == quote.seal]
            if len(copies) <= _MOST_COPIES:
                return copies
        raise BeyondLimits(
            f"{self.path} repeats the quoted code too often to tell its copies apart; "
            "cite lines that are more distinct"
        )

    def locals(self, run: range) -> list[str]:
        names = (name for position in run for name in self.all[position].locals)
        return list(dict.fromkeys(names))

    def scope(self, position: int) -> range:
        """Return the run of the outermost function around a statement, or else the whole file."""
        around = [position, *self.ancestors(position)]
        functions = [outer for outer in around if self.all[outer].role == FUNCTION]
        return self.whole(functions[-1]) if functions else range(len(self.all))

    def parameters(self, position: int) -> list[str]:
        """Return those of the function around a statement, in order."""
        scope = self.scope(position)
        if self.language and self.language.family == "bash":  # there, locals name them
            named = re.findall(rb'(\w+)="?\$\{?(\d)', b" ".join(map(self.text, scope)))
            return [name.decode() for name, _ in sorted(named, key=lambda pair: pair[1])]
        return list(self.all[scope.start].locals)

    def stretch(self, run: range) -> LineRange:
        start, end = self.all[run.start].start, 0
        start_byte, end_byte = self.all[run.start].start_byte, 0
        for position in run:
            statement = self.all[position]
            if self._ends[position] <= run.stop:
                end, end_byte = max(end, statement.end), max(end_byte, statement.end_byte)
            else:
                end = max(end, statement.head_end)
                end_byte = max(end_byte, self.all[position + 1].start_byte)
        around = []
        for each in self.outline:
            if each.start <= start and end <= each.end:
                # It may lack a keyword or semicolon, but must be no mere neighbour.
                shared = min(each.end_byte, end_byte) - max(each.start_byte, start_byte)
                if 2 * shared > end_byte - start_byte:
                    around.append(each)
        holder = min(around, key=lambda each: each.end_byte - each.start_byte, default=None)
        return LineRange(self.path, holder.name if holder else "", start, end)

    def context(self, run: range, count: int) -> str:
        """Return the mark of so many statements before the run."""
        return mark(*(each.shape for each in self.all[max(0, run.start - count) : run.start]))

    def mark_at(self, position: int) -> str:
        """Return the mark of a statement, or of what lies just beyond either end of the file."""
        return self._marks[position + 1]

    def between(self, neighbours: tuple[str, ...], size: int) -> list[range]:
        """Return the runs of this size, and the empty ones, that have these marks around them."""
        marks = self._marks
        return [
            range(start, stop)
            for start in range(len(self.all) + 1)
            if neighbours[:1] == (marks[start],)
            for stop in (start, start + size)
            if stop <= len(self.all) and (marks[start], marks[stop + 1]) == neighbours
        ]

    def redeclarations(self, stretch: LineRange) -> list[int]:
        """Return the lines that declare its name again further down, and so may replace it."""
        if self.language is None or self.language.has_overloads:
            return []
        namesakes = self.symbols.declared(self.path, stretch.name)
        return [each.start for each in namesakes if each.start > stretch.end]

    @cached_property
    def _by_shape(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, statement in enumerate(self.all):
            positions.setdefault(statement.shape, []).append(position)
        return positions

    @cached_property
    def _marks(self) -> list[str]:
        """The mark of each statement, between those of the file's two ends."""
        marks = {shape: mark(shape) for shape in self._by_shape}
        return [mark(""), *(marks[statement.shape] for statement in self.all), mark("")]


_by_lines = partial(Statements, by_lines=True)


def may_have_copy(symbols: Symbols, path: str, quote: Quoted) -> bool:
    """Rule out most files that merely have a quote's words, by the statements around one word."""
    if quote.lines or not quote.words:
        return True
    source = symbols.view.source(path)
    word = min(quote.words, key=lambda each: source.count(each.encode()))
    spans = [match.span() for match in re.finditer(re.escape(word.encode()), source)]
    if not spans:
        symbols.code(path)  # far quicker than its statements, and also raises if it is not parsed
        return False
    for statements in symbols.statements_around(path, spans):
        for position, statement in enumerate(statements):
            if word not in statement.words:
                continue
            earliest = position - quote.size + 1  # at which a copy with this statement starts
            starts = statements[earliest : position + 1]
            if earliest < 0 or any(start.shape.startswith(quote.first) for start in starts):
                return True
    return False


def _lines(symbols: Symbols, path: str) -> list[Statement]:
    """Return a statement for each line, whatever its quotation marks and closing comma."""
    code = re.sub(rb",(?=[ \t]*\n)", b" ", symbols.code(path).replace(b"'", b'"'))
    return [Statement.from_row(row) for row in line_rows(code)]
