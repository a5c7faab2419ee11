"""Hides directives from a grammar, since `#if` may cut through any construct.

Hidden text turns into spaces, so offsets stay; the fingerprint reads it from the true source.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from aletheia.code.chunks import Span
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.syntax import Located
from aletheia.code.parsing.tokens import loose_tokens
from aletheia.code.parsing.tree import LineIndex

COMMENT = rb"//(?:\\\n|[^\n])*+|/\*(?s:.*?)(?:\*/|\Z)"
STRING = (
    rb'R"(?P<fence>\w{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)|"""(?s:.*?)"""|@\$?"(?:[^"]|"")*+"'
    rb"""|"(?:[^"\\\n]|\\(?s:.))*+"|'(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"""
)
_WORDS = (
    rb"if|ifn?def|else|elif|elseif|elifn?def|endif|define|undef|include|import|error|warning"
    rb"|line|pragma|region|endregion|nullable"
)
_REST = rb"""(?:\\\n|%b|"(?:[^"\\\n]|\\.)*+"|[^\n])*+""" % COMMENT
_DIRECTIVE = rb"\n[ \t]*(?P<all>#[ \t]*(?P<word>%b)\b%b)" % (_WORDS, _REST)
_NOT_CODE = rb"%b|%b|%b" % (_DIRECTIVE, COMMENT, STRING)
_SPACES = bytes(byte if byte == 10 else 32 for byte in range(256))


def hide(source: bytes, spans: Iterable[Span]) -> bytes:
    hidden = bytearray(source)
    for start, end in spans:
        hidden[start:end] = source[start:end].translate(_SPACES)
    return bytes(hidden)


def hide_directives(source: bytes) -> bytes:
    """Keeps every branch of an `#if` where they can stand one after another, else the first."""
    spans, _ = _scan(source)
    return hide(source, spans) if spans else source


def hidden_lines(source: bytes) -> list[Span]:
    """Return each directive, and each line of a hidden branch, without the comments around it."""
    spans, _ = _scan(source)
    if not spans:
        return []
    code = hide(source, _comments(source))
    line = re.compile(rb"\S(?:(?:\\\n|[^\n])*\S)?")
    return sorted({match.span() for span in spans for match in line.finditer(code, *span)})


def defined_macros(source: bytes) -> Iterator[Located]:
    lines = LineIndex(source)
    for start, end in _scan(source)[1]:
        code = source[start:end]
        name = re.match(rb"#\s*define(?:\s|\\\n)+(\w+)(\(?)", code)
        if name is None:
            continue
        code = hide(code, _comments(code)).rstrip(b" \t\n\\")
        kind = "function" if name[2] else "value"
        end = start + len(code)
        declaration = Declaration(name[1].decode(), kind, *lines.of(start, end), start, end)
        # `#define F(x)` takes an argument, and `#define F (x)` does not.
        yield Located(declaration, [name[2], *loose_tokens(code)])


def lexed_comments(_root: Node, source: bytes) -> Iterator[Span]:
    """Finds also the comments in hidden text, of which the tree knows nothing."""
    return _comments(source)


def _comments(source: bytes) -> Iterator[Span]:
    for match in re.finditer(rb"%b|%b" % (COMMENT, STRING), source):
        if match[0].startswith(b"/"):
            yield match.span()


class _Branch(NamedTuple):
    start: int
    is_dead: bool  # under `#if 0`
    is_hidden: bool


@lru_cache(maxsize=1)
def _scan(source: bytes) -> tuple[list[Span], list[Span]]:
    """Return what to hide, and the definitions of macros."""
    hidden: list[Span] = []
    definitions: list[Span] = []
    branches: list[_Branch] = []
    for match in re.finditer(_NOT_CODE, b"\n" + source):
        word = match["word"]
        if not word:
            continue
        start, end = match.start("all") - 1, match.end() - 1
        hidden.append((start, end))
        if word.startswith(b"if"):
            is_dead = re.match(rb"#\s*if\s+(0|false)\s*($|/[/*])", match["all"]) is not None
            branches.append(_Branch(end, is_dead, is_hidden=is_dead))
        elif branches and (word.startswith(b"el") or word == b"endif"):
            branch = branches.pop()
            if branch.is_hidden:
                hidden.append((branch.start, start))
            if word != b"endif":
                clashes = branch.is_hidden or not _is_whole(source[branch.start : start])
                branches.append(_Branch(end, False, is_hidden=clashes and not branch.is_dead))
        elif word == b"define" and not any(branch.is_dead for branch in branches):
            definitions.append((start, end))
    return hidden, definitions


def _is_whole(branch: bytes) -> bool:
    """Whether a branch holds only complete declarations, statements or list items."""
    code = re.sub(_NOT_CODE, b"", branch).strip()
    if code.count(b"{") != code.count(b"}") or code.count(b"(") != code.count(b")"):
        return False
    if not code or code.endswith((b";", b"}", b",")):
        return not code.startswith(b"{")
    # Swift ends no statement with a semicolon, but starts each declaration with a keyword.
    return bool(re.search(rb"\b(?:let|var|typealias|import|case) ", code.rpartition(b"\n")[2]))
