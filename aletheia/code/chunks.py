"""Chunks: the stretches of a file whose rows are cached by their own text.

Walking a syntax tree costs several times as much as building it, and an edit leaves most of a file
as it was. So a question about a file is answered in two passes. Take this one:

    class Store:
        limit = 5
        def load(self): ...
        def save(self): ...

In the first pass, the code that walks the tree offers each member to a `Chunker`, along with all
that it knows there (the depth, the enclosing name), and is told to skip it. What remains is a few
rows, here those of the class. Neighbouring members are joined into chunks, whose key is a digest of
their text and of what was known. The second pass reads only the chunks that are wanted and that the
cache lacks. After an edit to `save`, the rows of `load` are reused, and moved to its new place.

The rows are always those that a single pass over the whole file would give.
"""

from binascii import crc32
from bisect import bisect_right
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, Self, TypeVar

T = TypeVar("T")
Row = Sequence[Any]
Span = tuple[int, int]

_LARGEST_MEMBER = 8_000  # in bytes; a larger one is entered, so that its own members are offered
_USUAL_CHUNK = 1_500  # in bytes


class Chunk(NamedTuple):
    key: str
    start_byte: int
    end_byte: int
    line: int
    # May change while the key does not. Of facts, it is the type or file around the chunk, and of
    # bindings, the declarations that it has a part of.
    scope: Any

    def overlaps(self, spans: Sequence[Span]) -> bool:
        return any(start < self.end_byte and self.start_byte < end for start, end in spans)

    def moved(self, rows: list[Row], origin: Self, from_row: Callable[..., T]) -> list[T]:
        """Return rows that were read when the chunk stood at `origin`, as they are at its place."""
        lines, offset = self.line - origin.line, self.start_byte - origin.start_byte
        if self.scope:
            start, end, name = self.scope
            scope = (start - offset, end - offset, name)
            rows = [[*row[:-1], scope] if row[-1] == origin.scope else row for row in rows]
        return [from_row(row, lines, offset) for row in rows]


class _Member(NamedTuple):
    start_byte: int
    end_byte: int
    context: object
    scope: object


class Chunker:
    """Tells one pass over a tree which members to skip: all but those in the `wanted` spans."""

    def __init__(self, wanted: Sequence[Span] = ()) -> None:
        self._wanted = wanted
        self._starts = [start for start, _ in wanted]
        self._skipped: list[_Member] = []

    def enters(self, start: int, end: int) -> bool:
        """Tell whether a member is too large to be skipped whole, and may hold what is wanted."""
        return end - start > _LARGEST_MEMBER and not self.ignores(start, end)

    def ignores(self, start: int, end: int) -> bool:
        """Tell whether this is the second pass, and nothing that it wants touches these bytes."""
        index = bisect_right(self._starts, end) - 1
        return bool(self._wanted) and (index < 0 or self._wanted[index][1] < start)

    def skips(self, start: int, end: int, context: object, scope: object = None) -> bool:
        """`context` is all that the member's rows depend on, apart from its text."""
        if self._wanted_at(start, end) is not None:
            return False
        self._skipped.append(_Member(start, end, context, scope))
        return True

    def rows_by_chunk(self, rows: list[Row], span_of: Callable[[Row], Span]) -> list[list[Row]]:
        """Return the rows of each wanted span, after the second pass."""
        chunks: list[list[Row]] = [[] for _ in self._wanted]
        for row in rows:
            if (index := self._wanted_at(*span_of(row))) is not None:
                chunks[index].append(row)
        return chunks

    def rows_and_chunks(
        self,
        rows: list[Row],
        span_of: Callable[[Row], Span],
        source: bytes,
        surroundings: Callable[[int, int], bytes],
    ) -> list[Row | dict[str, Any]]:
        """Return the rows of the first pass, with chunks in the place of what it skipped."""
        members = sorted(self._skipped, key=lambda member: member.start_byte)
        starts = [member.start_byte for member in members]
        rows_before: list[list[Row]] = [[] for _ in range(len(members) + 1)]
        for row in rows:
            start, end = span_of(row)
            index = bisect_right(starts, start) - 1
            if index < 0 or end > members[index].end_byte:
                is_around = index >= 0 and start == starts[index]
                rows_before[index if is_around else index + 1].append(row)

        items: list[Row | dict[str, Any]] = []
        line, counted, first = 1, 0, 0
        for index, member in enumerate(members):
            items += rows_before[index]
            is_last = index + 1 == len(members) or bool(rows_before[index + 1])
            if is_last or members[index + 1].scope != member.scope or _ends_chunk(member, source):
                start, end = starts[first], member.end_byte
                line += source.count(b"\n", counted, start)
                contexts = repr([each.context for each in members[first : index + 1]]).encode()
                content = b"\xfe".join([source[start:end], surroundings(start, end), contexts])
                key = blake2b(content, digest_size=12).hexdigest()
                items.append({"chunk": Chunk(key, start, end, line, member.scope)})
                counted, first = start, index + 1
        return items + rows_before[-1]

    def _wanted_at(self, start: int, end: int) -> int | None:
        index = bisect_right(self._starts, start) - 1
        return index if index >= 0 and end <= self._wanted[index][1] else None


def _ends_chunk(member: _Member, source: bytes) -> bool:
    """Decide by the member's text alone, so that an edit moves no boundary but its own."""
    text = source[member.start_byte : member.end_byte]
    return crc32(text) % _USUAL_CHUNK < len(text)
