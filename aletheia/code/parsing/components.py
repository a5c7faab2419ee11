"""Vue, Svelte and Astro files, whose scripts are read as TypeScript with all else blanked out."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from aletheia.code.declaration import Declaration, Details
from aletheia.code.facts import Fact
from aletheia.code.parsing import extract
from aletheia.code.parsing.comments import Span
from aletheia.code.parsing.facts.reading import read_facts
from aletheia.code.parsing.preprocessor import hide
from aletheia.code.statement import line_rows

_PART = (
    rb"(?s)\A\s*---[ \t]*\n(?P<front>.*?)(?m:^)---"
    rb"|(?P<comment><!--.*?-->)"
    rb"""|<script\b(?P<attributes>(?:"[^"]*"|'[^']*'|[^>])*+)(?<!/)>(?P<script>.*?)(?:</script|\Z)"""
)
_HOLDS_DATA = rb"""\btype=["']?(?!module|text/(?:java|type)script)\w"""
_HAS_MARKUP = rb"""\blang=["']?[jt]sx"""


class _Component:
    def __init__(self, source: bytes) -> None:
        self.language = "typescript"
        self.scripts: list[Span] = []
        self.comments: list[Span] = []
        for part in re.finditer(_PART, source):
            if part["comment"]:
                self.comments.append(part.span())
            elif part["front"] is not None:
                self.scripts.append(part.span("front"))
            elif not re.search(_HOLDS_DATA, part["attributes"]):
                self.scripts.append(part.span("script"))
                if re.search(_HAS_MARKUP, part["attributes"]):
                    self.language = "tsx"
        edges = [0, *(edge for script in self.scripts for edge in script), len(source)]
        self.code = hide(source, zip(edges[::2], edges[1::2], strict=True))


def prepare(_language_name: str) -> None:
    extract.prepare("typescript")


def outline(_language_name: str, source: bytes) -> list[Declaration]:
    component = _Component(source)
    return extract.outline(component.language, component.code)


def details(_language_name: str, source: bytes) -> Details:
    component = _Component(source)
    of_scripts = extract.details(component.language, component.code)
    return replace(of_scripts, comments=sorted(of_scripts.comments + component.comments))


def statement_rows(_language_name: str, source: bytes) -> list[list[Any]]:
    """Return the statements of the scripts, and one for each line of markup and style."""
    component = _Component(source)
    markup = line_rows(hide(source, component.scripts + component.comments))
    rows = markup + extract.statement_rows(component.language, component.code)
    return sorted(rows, key=_start_byte)


def facts(source: bytes) -> list[Fact]:
    component = _Component(source)
    return read_facts(component.language, component.code)


def _start_byte(row: list[Any]) -> int:
    return int(row[2])
