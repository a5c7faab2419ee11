"""Hides conditional compilation from a grammar, since `#if` may cut through any construct.

Hidden text turns into spaces, so offsets stay; the fingerprint reads it from the true source.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from aletheia.symbols.parsing.comments import Span

COMMENT = rb"//(?:\\\n|[^\n])*+|/\*(?s:.*?)(?:\*/|\Z)"
STRING = (
    rb'R"(?P<fence>\w{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)|"""(?s:.*?)"""'
    rb"""|"(?:[^"\\\n]|\\(?s:.))*+"|'(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"""
)
DIRECTIVE = rb"(?m:^)[ \t]*#[ \t]*(?P<directive>\w+)(?P<rest>(?:\\\n|%b|%b|[^\n])*+)" % (
    COMMENT,
    rb'"(?:[^"\\\n]|\\.)*+"',
)

_SPACES = bytes(byte if byte == 10 else 32 for byte in range(256))
_OPENING = (b"if", b"ifdef", b"ifndef")
_ALTERNATIVE = (b"else", b"elif", b"elseif", b"elifdef", b"elifndef")
_INERT = (b"pragma", b"region", b"endregion", b"nullable")


def hide(source: bytes, spans: Iterable[Span]) -> bytes:
    hidden = bytearray(source)
    for start, end in spans:
        hidden[start:end] = source[start:end].translate(_SPACES)
    return bytes(hidden)


def lexed_comments(_root: Node, source: bytes) -> Iterator[Span]:
    """Finds also the comments in macros and in hidden text, of which the tree knows nothing."""
    for match in re.finditer(rb"(%b)|%b" % (COMMENT, STRING), source):
        if match[1]:
            yield match.span()


def hide_conditionals(source: bytes) -> bytes:
    """Keeps every branch where they can stand one after another, and else only the first."""
    if not re.search(rb"#[ \t]*(?:if|pragma|region|nullable)", source):
        return source
    spans: list[Span] = []
    # For each open `#if`: where its current branch starts, and whether that branch is hidden.
    branches: list[tuple[int, bool, bool]] = []
    for match in re.finditer(rb"%b|%b|%b" % (DIRECTIVE, COMMENT, STRING), source):
        word = match["directive"]
        if word in _OPENING:
            is_dead = re.match(rb"\s+(0|false)\s*($|/[/*])", match["rest"]) is not None
            branches.append((match.end(), is_dead, is_dead))
        elif (word in _ALTERNATIVE or word == b"endif") and branches:
            start, is_hidden, is_dead = branches.pop()
            if is_hidden:
                spans.append((start, match.start()))
            if word != b"endif":
                is_hidden = not is_dead and (
                    is_hidden or not _is_whole(source[start : match.start()])
                )
                branches.append((match.end(), is_hidden, False))
        elif word not in _INERT:
            continue
        spans.append(match.span())
    return hide(source, spans)


def _is_whole(branch: bytes) -> bool:
    """Whether a branch holds only complete declarations, statements or list items."""
    code = re.sub(rb"%b|%b" % (DIRECTIVE, COMMENT), b"", re.sub(STRING, b'""', branch)).strip()
    if code.count(b"{") != code.count(b"}") or code.count(b"(") != code.count(b")"):
        return False
    # Swift ends no statement with a semicolon, but starts each declaration with a keyword.
    is_swift = re.search(rb"\b(?:let|var|typealias|import|case) [^\n]*\Z", code) is not None
    return not code or code.endswith((b";", b"}", b",")) or is_swift
