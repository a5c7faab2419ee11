"""Vue, Svelte and Astro files, whose scripts are read as TypeScript with all else blanked out."""

import re
from typing import Any

from aletheia.code.chunks import Span
from aletheia.code.declaration import Declaration
from aletheia.code.facts import Fact
from aletheia.code.languages import tsx, typescript
from aletheia.code.parsing.parsed_code import ParsedCode
from aletheia.code.parsing.preprocessor import hide
from aletheia.code.statement import line_rows

_PART = (
    rb"(?s)\A\s*---[ \t]*\n(?P<front>.*?)(?m:^)---"
    rb"|(?P<comment><!--.*?-->)"
    rb"""|<script\b(?P<attributes>(?:"[^"]*"|'[^']*'|[^>])*+)(?<!/)>(?P<script>.*?)(?:</script|\Z)"""
)
_HOLDS_DATA = rb"""\btype=["']?(?!module|text/(?:java|type)script)\w"""
_HAS_MARKUP = rb"""\blang=["']?[jt]sx"""


class ParsedComponent:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._scripts: list[Span] = []
        self._comments: list[Span] = []
        syntax = typescript.SYNTAX
        for part in re.finditer(_PART, source):
            if part["comment"]:
                self._comments.append(part.span())
            elif part["front"] is not None:
                self._scripts.append(part.span("front"))
            elif not re.search(_HOLDS_DATA, part["attributes"]):
                self._scripts.append(part.span("script"))
                if re.search(_HAS_MARKUP, part["attributes"]):
                    syntax = tsx.SYNTAX
        edges = [0, *(edge for script in self._scripts for edge in script), len(source)]
        self._code = ParsedCode(syntax, hide(source, zip(edges[::2], edges[1::2], strict=True)))

    def outline(self) -> list[Declaration]:
        return self._code.outline()

    def fingerprints(self, name: str = "") -> dict[str, str]:
        return self._code.fingerprints(name)

    def comments(self) -> list[Span]:
        return sorted(self._code.comments() + self._comments)

    def statement_rows(self) -> list[list[Any]]:
        """Return the statements of the scripts, and one for each line of markup and style."""
        markup = line_rows(hide(self._source, self._scripts + self._comments))
        return sorted(markup + self._code.statement_rows(), key=_start_byte)

    def facts(self) -> list[Fact]:
        return self._code.facts()

    def binding_chunks(self) -> dict[str, Any]:
        return self._code.binding_chunks()

    def bindings(self, chunks: list[Span]) -> list[dict[str, Any]]:
        return self._code.bindings(chunks)


def _start_byte(row: list[Any]) -> int:
    return int(row[2])


def read(source: bytes) -> ParsedComponent:
    return ParsedComponent(source)
