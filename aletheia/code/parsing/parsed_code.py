"""A source file as its grammar reads it. One syntax tree answers every question."""

from __future__ import annotations

import gc
from dataclasses import replace
from functools import cached_property
from typing import Any

from aletheia.code.declaration import Declaration, Details
from aletheia.code.facts import Fact
from aletheia.code.parsing.bindings.definitions import read_bindings
from aletheia.code.parsing.comments import Span
from aletheia.code.parsing.declarations import DeclarationReader
from aletheia.code.parsing.facts.reading import read_facts
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.layout import Rows
from aletheia.code.parsing.recovery import recover
from aletheia.code.parsing.statements.rows import cut_into_rows
from aletheia.code.parsing.syntax import ANNOUNCES, FULFILS, Located, Syntax


class ParsedCode:
    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self.syntax = syntax
        self.source = source
        self._reader = DeclarationReader(syntax, source)
        self.root = self._reader.parse()

    def outline(self) -> list[Declaration]:
        return [item.declaration for item in self._located]

    def details(self) -> Details:
        return Details(fingerprints(self._located, self.source, self.syntax), self._comments)

    def statement_rows(self) -> list[list[Any]]:
        gc.disable()  # the drafts live to the end, and searching them for cycles doubles the time
        try:
            return cut_into_rows(self.syntax, self._reader, self.root)
        finally:
            gc.enable()

    def facts(self) -> list[Fact]:
        return read_facts(self.syntax, self.source, self.root, self._comments)

    def bindings(self) -> dict[str, Any]:
        return read_bindings(self.syntax, self.source, self.root, self.outline(), self._comments)

    @cached_property
    def _comments(self) -> list[Span]:
        return sorted(set(self.syntax.comments(self.root, self.source)))

    @cached_property
    def _located(self) -> list[Located]:
        syntax, reader, source = self.syntax, self._reader, self.source
        if self.root.has_error and syntax.layout:
            located = recover(syntax, reader, self.root)
        else:
            located = list(reader.walk(self.root))
        if syntax.masked_declarations:
            located += syntax.masked_declarations(source)
        if reader.masked is not source and reader.masked.count(b"\n") != source.count(b"\n"):
            _renumber(located, source)
        return _in_order(located)


def _renumber(located: list[Located], source: bytes) -> None:
    """Count the lines anew, since the tree's are wrong once a mask has joined lines."""
    line_at = Rows(source).line_at
    for item in located:
        declaration = item.declaration
        start, end = line_at(declaration.start_byte), line_at(declaration.end_byte)
        item.declaration = replace(declaration, start=start, end=end)


def _in_order(located: list[Located]) -> list[Located]:
    fulfilled = {item.declaration.name for item in located if item.role == FULFILS}
    kept = [
        item for item in located if item.role != ANNOUNCES or item.declaration.name not in fulfilled
    ]
    return sorted(kept, key=Located.order)
