"""Splits C and C++ into the statements outside function bodies, without a grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.code.parsing.preprocessor import COMMENT, STRING

TAGS = {b"class", b"struct", b"union", b"enum"}
MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+|_[A-Z][A-Za-z_]+_")

_TOKEN = re.compile(rb"%b|(?P<token>%b|\w+|::|->|\S)" % (COMMENT, STRING))
_BRACE = re.compile(rb"%b|%b|[{}]" % (COMMENT, STRING))


class CToken(NamedTuple):
    text: bytes
    start: int
    end: int


def statements(source: bytes) -> Iterator[list[CToken]]:
    """Yield the tokens up to and including each `;`, `{` or `}`."""
    statement: list[CToken] = []
    position = parentheses = 0
    while match := _TOKEN.search(source, position):
        position = match.end()
        text = match["token"]
        if text == b"{" and parentheses > 0:
            position = _end_of_block(source, position)
        elif text:
            statement.append(CToken(text, match.start(), position))
            if text == b"(":
                parentheses += 1
            elif text == b")":
                parentheses -= 1
            if text in (b";", b"{", b"}"):
                if text == b"{" and not _opens_declarations([each.text for each in statement]):
                    position = _end_of_block(source, position)
                yield statement
                statement, parentheses = [], 0
    yield [*statement, CToken(b"}", len(source), len(source))]


def _opens_declarations(words: list[bytes]) -> bool:
    if b"namespace" in words or words[-3:-2] == [b"extern"]:
        return True
    tags = [index for index, word in enumerate(words) if word in TAGS]
    if not tags or b"enum" in words:
        return False
    head = words[tags[-1] : (*words, b":").index(b":", tags[-1])]
    calls = [head[index - 1] for index, word in enumerate(head) if word == b"("]
    is_function = len(calls) != head.count(b")") or any(
        not MACRO.fullmatch(name) and name not in (b"alignas", b"(", b"decltype") for name in calls
    )
    return not is_function and b"=" not in head


def _end_of_block(source: bytes, position: int) -> int:
    depth = 1
    for match in _BRACE.finditer(source, position):
        if match[0] == b"{":
            depth += 1
        elif match[0] == b"}":
            depth -= 1
        if not depth:
            return match.end()
    return len(source)
