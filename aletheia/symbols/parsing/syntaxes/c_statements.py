"""Splits C and C++ into the statements outside function bodies, without a grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.symbols.parsing.preprocessor import COMMENT, STRING

TAGS = {b"class", b"struct", b"union", b"enum"}
MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+|_[A-Z][A-Za-z_]+_")

_TOKEN = re.compile(rb"%b|(?P<token>%b|\w+|::|->|\S)" % (COMMENT, STRING))
_BRACE = re.compile(rb"%b|%b|[{}]" % (COMMENT, STRING))


class Token(NamedTuple):
    text: bytes
    start: int
    end: int


def statements(source: bytes) -> Iterator[list[Token]]:
    """The tokens up to and including each `;`, `{` or `}`."""
    statement: list[Token] = []
    position = parentheses = 0
    while match := _TOKEN.search(source, position):
        position = match.end()
        text = match["token"]
        if text == b"{" and parentheses > 0:
            position = _end_of_block(source, position)
        elif text:
            statement.append(Token(text, match.start(), position))
            parentheses += (text == b"(") - (text == b")")
            if text in (b";", b"{", b"}"):
                if text == b"{" and not _opens_declarations([each.text for each in statement]):
                    position = _end_of_block(source, position)
                yield statement
                statement, parentheses = [], 0
    yield [*statement, Token(b"}", len(source), len(source))]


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
        depth += (match[0] == b"{") - (match[0] == b"}")
        if not depth:
            return match.end()
    return len(source)
