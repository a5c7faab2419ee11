"""A source file as its grammar reads it. One syntax tree answers every question."""

from functools import cached_property
from typing import Any

from aletheia.code.chunks import Chunker, Span
from aletheia.code.declaration import Declaration
from aletheia.code.facts import Fact
from aletheia.code.parsing.bindings.reading import BindingReader
from aletheia.code.parsing.declarations import DeclarationReader
from aletheia.code.parsing.facts.reading import read_facts
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.layout import LineIndex
from aletheia.code.parsing.recovery import recover
from aletheia.code.parsing.statements.rows import cut_into_rows
from aletheia.code.parsing.syntax import ANNOUNCES, FULFILS, Located, Syntax


class ParsedCode:
    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self.syntax = syntax
        self.source = source
        self._reader = DeclarationReader(syntax, source)
        self.root = self._reader.parse()

    def outline(self, chunker: Chunker | None = None) -> list[Declaration]:
        located = self._locate(chunker) if chunker else self._located
        return [item.declaration for item in located]

    def fingerprints(self, name: str = "") -> dict[str, str]:
        return fingerprints(self._located, self.source, name, self.syntax)

    def comments(self) -> list[Span]:
        return self._comments

    def statement_rows(self, chunker: Chunker | None = None) -> list[list[Any]]:
        return cut_into_rows(self.syntax, self._reader, self.root, chunker)

    def facts(self, chunker: Chunker | None = None) -> list[Fact]:
        return read_facts(self.syntax, self.source, self.root, self._comments, chunker)

    def surroundings(self, start: int, end: int) -> bytes:
        """Return what decides how some text is parsed: its column, mask and enclosing nodes."""
        column = start - self.source.rfind(b"\n", 0, start)
        node, types = self.root.descendant_for_byte_range(start, end), []
        while node:
            types.append(node.type)
            node = node.parent
        return f"{column} {types}".encode() + self._reader.masked[start:end]

    def binding_chunks(self) -> dict[str, Any]:
        return self._bindings.table(self._reader.masked)

    def bindings(self, chunks: list[Span]) -> list[dict[str, Any]]:
        return [self._bindings.read(*chunk) for chunk in chunks]

    @cached_property
    def _bindings(self) -> BindingReader:
        return BindingReader(self.syntax, self.source, self.root, self.outline(), self._comments)

    @cached_property
    def _comments(self) -> list[Span]:
        return sorted(set(self.syntax.comments(self.root, self.source)))

    @cached_property
    def _located(self) -> list[Located]:
        return self._locate(None)

    def _locate(self, chunker: Chunker | None) -> list[Located]:
        syntax, reader, source = self.syntax, self._reader, self.source
        if self.root.has_error and syntax.layout:
            located = recover(syntax, reader, self.root)
        else:
            located = list(reader.walk(self.root, chunker))
        if syntax.masked_declarations:
            located += syntax.masked_declarations(source)
        if reader.masked is not source and reader.masked.count(b"\n") != source.count(b"\n"):
            _renumber(located, source)
        return _in_order(located)


def _renumber(located: list[Located], source: bytes) -> None:
    """Count the lines anew, since the tree's are wrong once a mask has joined lines."""
    line_at = LineIndex(source).line_at
    for item in located:
        declaration = item.declaration
        start, end = line_at(declaration.start_byte), line_at(declaration.end_byte)
        item.declaration = declaration._replace(start=start, end=end)


def _in_order(located: list[Located]) -> list[Located]:
    fulfilled = {item.declaration.name for item in located if item.role == FULFILS}
    kept = [
        item for item in located if item.role != ANNOUNCES or item.declaration.name not in fulfilled
    ]
    return sorted(kept, key=Located.order)
