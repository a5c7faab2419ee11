"""Vue, Svelte and Astro files, whose scripts are read as TypeScript with all else blanked out."""

import re
from operator import itemgetter
from typing import Any

from aletheia.code.chunks import Chunker, Span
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


class ParsedComponent(ParsedCode):
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._scripts: list[Span] = []
        self._markup_comments: list[Span] = []
        syntax = typescript.SYNTAX
        for part in re.finditer(_PART, source):
            if part["comment"]:
                self._markup_comments.append(part.span())
            elif part["front"] is not None:
                self._scripts.append(part.span("front"))
            elif not re.search(_HOLDS_DATA, part["attributes"]):
                self._scripts.append(part.span("script"))
                if re.search(_HAS_MARKUP, part["attributes"]):
                    syntax = tsx.SYNTAX
        edges = [0, *(edge for script in self._scripts for edge in script), len(source)]
        super().__init__(syntax, hide(source, zip(edges[::2], edges[1::2], strict=True)))

    def comments(self) -> list[Span]:
        return sorted(super().comments() + self._markup_comments)

    def statement_rows(self, chunker: Chunker | None = None) -> list[list[Any]]:
        """Return the statements of the scripts, and one for each line of markup and style."""
        markup = line_rows(hide(self._source, self._scripts + self._markup_comments))
        return sorted(markup + super().statement_rows(chunker), key=itemgetter(2))  # by first byte


read = ParsedComponent
