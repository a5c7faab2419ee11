"""What the reader of a format returns, and the reading of lines that several share."""

from __future__ import annotations

import re
from typing import NamedTuple

from aletheia.code.parsing.comments import Span
from aletheia.code.parsing.preprocessor import hide

_QUOTED = rb""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_HASH_COMMENT = rb"(?<!\S)#[^\n]*"
_LOGICAL_LINE = rb"\S(?:\\[ \t]*\n\s*|[^\n])*"


class Entry(NamedTuple):
    """One named thing, and the bytes that declare it."""

    name: str
    start: int
    end: int
    value: str = ""
    kind: str = "key"
    default: str = ""  # of a column


class Reading(NamedTuple):
    entries: list[Entry]
    comments: list[Span]


class Line(NamedTuple):
    """A line with those that continue it, without its comment and the spaces around it."""

    text: str
    start: int
    end: int


def comments_in(
    source: bytes, comment: bytes = _HASH_COMMENT, quoted: bytes = _QUOTED
) -> list[Span]:
    matches = re.finditer(rb"(?P<comment>%b)|%b" % (comment, quoted), source)
    return [match.span() for match in matches if match["comment"]]


def lines_in(source: bytes, comments: list[Span]) -> list[Line]:
    lines = []
    for match in re.finditer(_LOGICAL_LINE, hide(source, comments)):
        code = match[0].rstrip()
        joined = re.sub(rb"\\[ \t]*\n\s*", b" ", code)
        lines.append(
            Line(joined.decode(errors="replace"), match.start(), match.start() + len(code))
        )
    return lines


def unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`"
    return text[1:-1] if is_quoted else text
