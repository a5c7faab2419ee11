"""Manifests and schemas: files that name things, but have no code to cut into statements.

A format's module finds a file's entries and comments. All else is derived from those here.
"""

import re
from typing import Any, NamedTuple

from aletheia.code.chunks import Row, Span
from aletheia.code.declaration import Declaration
from aletheia.code.facts import quote
from aletheia.code.parsing.facts import terms
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.preprocessor import hide
from aletheia.code.parsing.syntax import Located
from aletheia.code.parsing.tree import LineIndex
from aletheia.code.statement import line_rows

_QUOTED = rb""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_HASH_COMMENT = rb"(?<!\S)#[^\n]*"
_LOGICAL_LINE = rb"\S(?:\\[ \t]*\n\s*|[^\n])*"
_TOKEN = rb"""(?:"[^"\n]*"|'[^'\n]*'|\w+|[^\s\\,;])"""


class DataEntry(NamedTuple):
    """One named thing, and the bytes that declare it."""

    name: str
    start: int
    end: int
    value: str = ""
    kind: str = "key"
    default: str = ""  # of a column


class ParsedEntries:
    def __init__(self, source: bytes, entries: list[DataEntry], comments: list[Span]) -> None:
        self._source = source
        self._comments = sorted(comments)
        self._code = hide(source, comments)
        self._lines = LineIndex(source)
        named = [entry for entry in entries if entry.name]
        self._entries = sorted(named, key=lambda entry: (entry.start, -entry.end))

    def outline(self) -> list[Declaration]:
        return [
            Declaration(name.replace("::", "."), kind, *self._lines.of(start, end), start, end)
            for name, start, end, _, kind, _ in self._entries
        ]

    def fingerprints(self, name: str = "") -> dict[str, str]:
        located = [
            Located(each, re.findall(_TOKEN, self._code[each.start_byte : each.end_byte]))
            for each in self.outline()
        ]
        return fingerprints(located, self._source, name)

    def comments(self) -> list[Span]:
        return self._comments

    def statement_rows(self) -> list[list[Any]]:
        """Return a row for each line. A comma at its end does not count, as the next may be new."""
        return line_rows(re.sub(rb"(?m),(?=[ \t]*$)", b" ", self._code))

    def fact_rows(self) -> list[Row]:
        """Return what each entry that has a value sets."""
        rows: list[Row] = []
        for entry, (name, _, *place) in zip(self._entries, self.outline(), strict=True):
            if not entry.value:
                continue
            # With a dot it is more often a version than a number, and 1.20 is not 1.2.
            value = quote(entry.value) if "." in entry.value else terms.word(entry.value).text
            facts = [("sets", name, value)]
            if "." in entry.value:  # so that "Go 1.24" is found in 1.24.3
                facts.append(("says", "", value))
            if entry.default:
                facts.append(("default", name, terms.word(entry.default).text))
            rows += [(*fact, "", "", 0, *place, False, (0, 0, "")) for fact in facts]
        return rows


class Line(NamedTuple):
    """A line with those that continue it, without its comment and the spaces around it."""

    text: str
    start: int
    end: int

    def entry(self, name: str, value: str) -> DataEntry:
        return DataEntry(name, self.start, self.end, value)


def comments_in(
    source: bytes, comment: bytes = _HASH_COMMENT, quoted: bytes = _QUOTED
) -> list[Span]:
    matches = re.finditer(rb"(?P<comment>%b)|%b" % (comment, quoted), source)
    return [match.span() for match in matches if match["comment"]]


def lines_in(source: bytes, comments: list[Span]) -> list[Line]:
    lines = []
    for match in re.finditer(_LOGICAL_LINE, hide(source, comments)):
        code = match[0].rstrip()
        joined = re.sub(rb"\\[ \t]*\n\s*", b" ", code).decode(errors="replace")
        lines.append(Line(joined, match.start(), match.start() + len(code)))
    return lines


def unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`"
    return text[1:-1] if is_quoted else text
