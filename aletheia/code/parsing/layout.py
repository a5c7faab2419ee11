"""Cuts source into nested blocks without a grammar, for where the grammar has lost its way."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from aletheia.code.chunks import Span
from aletheia.code.parsing.preprocessor import COMMENT, STRING, hide

_COMMENT_LINE = rb"//|/\*|\*[ /]|\*$|#(?![\[\w])|--(?!-$)"
_CODE_LINE = re.compile(rb"(?m)^[ \t]*+(?!%b)(\S(?:[^\n]*\S)?)" % _COMMENT_LINE)
# Lines that carry on the block before them, though they are not indented.
_CARRIES_ON = re.compile(
    rb"[)\]}{>.:,|&?=]|- |(?:end|else|el(?:se?)?if|except|finally|rescue|ensure|fi|done|where)\b"
)
# Lines that lead up to the next one: decorators, attributes, a return type.
_LEADS_ON = re.compile(rb"@|#\[|\[.*\]$|template\b|(?!(?:end|fi|done)$)[\w \t*&<>:,]*[\w*&>]$")
_IN_HEADING = re.compile(rb"[{:,>]|->|(?:extends|implements|permits|throws|where|with)\b")
_LABEL = re.compile(rb"(?:(?:public|protected|private)[\w ]*|\w+):;?$")


@dataclass(slots=True)
class CodeLine:
    """A line of code, without the spaces around it."""

    code: bytes
    start: int
    end: int
    level: int


class Indentation:
    """Blocks as their indentation shows them, which an unfinished edit leaves intact."""

    def __init__(self, source: bytes) -> None:
        lines = _CODE_LINE.finditer(source)
        self.lines = [
            CodeLine(line[1], *line.span(1), line.start(1) - line.start()) for line in lines
        ]

    def blocks(
        self, lines: list[CodeLine], are_joined: Callable[[list[CodeLine], CodeLine], bool]
    ) -> Iterator[list[CodeLine]]:
        """Yield each line with the deeper lines below it, and with those that open and close it."""
        block: list[CodeLine] = []
        for line in lines:
            if block and self._starts_anew(block, line) and not are_joined(block, line):
                yield block
                block = []
            block.append(line)
        if block:
            yield block

    def _starts_anew(self, block: list[CodeLine], line: CodeLine) -> bool:
        first, previous = block[0], block[-1]
        if line.level > first.level:
            return False
        is_open = previous.level > first.level or previous.code.endswith((b"{", b"(", b"[", b"\\"))
        if _CARRIES_ON.match(line.code):
            return line.code.startswith(b"}") and not is_open
        return previous.level > first.level or not _LEADS_ON.match(previous.code)

    def body(self, block: list[CodeLine]) -> tuple[int, int]:
        """Return the range of a block's lines that lies between its heading and its closing."""
        level, end = block[0].level, len(block)
        while end > 1 and block[end - 1].level <= level:
            end -= 1
        depth = 0
        for index, (line, following) in enumerate(pairwise(block[:end]), 1):
            code = re.sub(rb"""\s(?://|#|--).*|"[^"]*"|'[^']*'""", b"", line.code).rstrip()
            depth += code.count(b"(") - code.count(b")")
            goes_on = code.endswith((b",", b"<", b"=")) or _IN_HEADING.match(following.code)
            is_last = code.endswith(b"{") or (following.level > level and not goes_on)
            if depth > 0 or not is_last:
                continue
            if not (code.endswith(b":") and _opens_soon(block[index:])):
                return index, end
        if block[0].code.endswith((b"{", b"(")):
            return 1, end
        return end, end


class Braces(Indentation):
    """Blocks as their braces show them, for C and C++, which do not indent every level."""

    def __init__(self, source: bytes) -> None:
        texts = re.finditer(rb"%b|%b" % (COMMENT, STRING), source)
        code = hide(source, (_without_quotes(match) for match in texts))
        super().__init__(code)
        self._is_balanced = code.count(b"{") == code.count(b"}")
        depth = 0
        for line in self.lines if self._is_balanced else ():
            line.level = depth - 1 if line.code.startswith(b"}") else depth
            depth += line.code.count(b"{") - line.code.count(b"}")

    def _starts_anew(self, block: list[CodeLine], line: CodeLine) -> bool:
        previous = block[-1]
        if self._is_balanced:
            is_complete = previous.code.endswith((b";", b"}")) or _LABEL.match(previous.code)
            carries_on = line.level > block[0].level or line.code[0] in b"{},;)"
            return bool(is_complete) and not carries_on
        is_label = len(block) > 1 and _LABEL.match(previous.code)
        return not (is_label or _LABEL.match(line.code)) and super()._starts_anew(block, line)


def _opens_soon(lines: list[CodeLine]) -> bool:
    """Whether a colon led up to base types and a brace, and not to a body."""
    return any(line.code == b"{" for line in lines[:3])


def _without_quotes(match: re.Match[bytes]) -> Span:
    start, end = match.span()
    return (start, end) if match[0].startswith(b"/") else (start + 1, end - 1)


def last_parentheses(source: bytes, start: int, end: int) -> Span | None:
    """Return the inside of the last outermost pair of parentheses in a stretch of source."""
    last_pair, opened = None, []
    for match in re.compile(rb"[()]").finditer(source, start, end):
        if match[0] == b"(":
            opened.append(match.end())
        elif opened:
            last_pair = opened.pop(), match.start()
    return last_pair
