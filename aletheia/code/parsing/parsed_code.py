"""A source file as its grammar reads it. One syntax tree answers every question."""

from functools import cached_property
from typing import Any

from aletheia.code.chunks import Chunker, Row, Span
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.bindings.reading import binding_table, read_bindings
from aletheia.code.parsing.declarations import declarations
from aletheia.code.parsing.facts.collector import FactCollector
from aletheia.code.parsing.facts.lowering import lower_file
from aletheia.code.parsing.facts.terms import Term
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.recovery import recover
from aletheia.code.parsing.statements.rows import cut_into_rows
from aletheia.code.parsing.syntax import ANNOUNCES, FULFILS, Located, Syntax
from aletheia.code.parsing.tree import SourceTree


class ParsedCode:
    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self.tree = SourceTree(syntax, source, syntax.mask(source) if syntax.mask else source)

    def outline(self, chunker: Chunker | None = None) -> list[Declaration]:
        located = self._locate(chunker) if chunker else self._located
        return [item.declaration for item in located]

    def fingerprints(self, name: str = "") -> dict[str, str]:
        return fingerprints(self._located, self.tree.source, name, self.tree.syntax)

    def comments(self) -> list[Span]:
        return self.tree.comments

    def statement_rows(self, chunker: Chunker | None = None) -> list[list[Any]]:
        return cut_into_rows(self.tree, chunker)

    def fact_rows(self, chunker: Chunker | None = None) -> list[Row]:
        tree = self.tree
        return FactCollector(tree.syntax, tree.source, tree.lines, chunker).run(self._terms)

    def surroundings(self, start: int, end: int) -> bytes:
        """Return what decides how some text is parsed: its column, mask and enclosing nodes."""
        column = start - self.tree.source.rfind(b"\n", 0, start)
        node, types = self.tree.root.descendant_for_byte_range(start, end), []
        while node:
            types.append(node.type)
            node = node.parent
        return f"{column} {types}".encode() + self.tree.masked[start:end]

    def binding_chunks(self) -> dict[str, Any]:
        return binding_table(self.tree, self.outline())

    def bindings(self, chunks: list[Span]) -> list[dict[str, Any]]:
        return read_bindings(self.tree, self.outline(), chunks)

    @cached_property
    def _terms(self) -> list[Term]:
        return lower_file(self.tree)

    @cached_property
    def _located(self) -> list[Located]:
        return self._locate(None)

    def _locate(self, chunker: Chunker | None) -> list[Located]:
        tree = self.tree
        if tree.root.has_error and tree.syntax.layout:
            located = recover(tree)
        else:
            located = list(declarations(tree, tree.root, chunker))
        if tree.syntax.masked_declarations:
            located += tree.syntax.masked_declarations(tree.source)
        fulfilled = {item.declaration.name for item in located if item.role == FULFILS}
        located.sort(key=Located.order)
        return [
            item
            for item in located
            if item.role != ANNOUNCES or item.declaration.name not in fulfilled
        ]
