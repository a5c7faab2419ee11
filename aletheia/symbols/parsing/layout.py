"""Cuts source into blocks by indentation alone, for where the grammar has lost its way."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

_CODE_LINE = rb"(?m)^[ \t]*+(?!//|/\*|\*[ /]|\*$|#[^\[a-z]|#$|--[^-]|--$|---[^\n])(\S(?:[^\n]*\S)?)"
# Lines that carry on the block before them, though they are not indented.
_CARRIES_ON = (
    rb"[)\]}{>.:,|&?=]|- |(?:end|else|els?e?if|except|finally|rescue|ensure|fi|done|esac|where)\b"
)
_LABEL = rb"#|(?:public|protected|private)\b[\w ]*:"
# Lines that lead up to the next one: decorators, attributes, a return type.
_LEADS_ON = rb"@|#\[|\[.*\]$|template\b|(?!end\b|fi\b|done\b)[\w \t*&<>:,]*[\w*&>]$"


class Line:
    """A line of code, without its indentation."""

    __slots__ = ("code", "end", "indent", "start")

    def __init__(self, match: re.Match[bytes]) -> None:
        self.code = match[1]
        self.start, self.end = match.span(1)
        self.indent = self.start - match.start()


class Layout:
    def __init__(self, source: bytes) -> None:
        self._line_starts = [0, *(match.end() for match in re.finditer(rb"\n", source))]
        self.lines = [Line(match) for match in re.finditer(_CODE_LINE, source)]

    def point(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]


def blocks(lines: list[Line], are_joined: Callable[[Line, Line], bool]) -> Iterator[list[Line]]:
    """Each line with the deeper lines below it, and with those that open and close it."""
    block: list[Line] = []
    for line in lines:
        if block and _starts_anew(block, line) and not are_joined(block[-1], line):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _starts_anew(block: list[Line], line: Line) -> bool:
    first, previous = block[0], block[-1]
    if re.match(_LABEL, first.code) and not first.code.startswith(b"#["):
        return not previous.code.endswith(b"\\")
    if line.indent > first.indent:
        return False
    is_open = previous.indent > first.indent or previous.code.endswith((b"{", b"(", b"[", b"\\"))
    if re.match(_CARRIES_ON, line.code):
        return line.code.startswith(b"}") and not is_open
    is_label = re.match(rb"#[a-z]|(?:public|protected|private)\b[\w ]*:$|\w+:;?$", line.code)
    if is_label and is_open and any(each.code.endswith(b"{") for each in block[:8]):
        return False
    if re.fullmatch(rb"#[a-z].*|[\w ]+:;?", previous.code) and len(block) > 1:
        return False
    return previous.indent > first.indent or not re.match(_LEADS_ON, previous.code)


def body_of(block: list[Line]) -> tuple[int, int]:
    """The range of a block's lines that lies between its heading and its closing."""
    indent = block[0].indent
    end = len(block)
    while end > 1 and block[end - 1].indent <= indent:
        end -= 1
    depth = 0
    for index, line in enumerate(block[:end]):
        code = re.sub(rb"""\s(?://|#|--).*|"[^"]*"|'[^']*'""", b"", line.code).rstrip()
        depth += code.count(b"(") - code.count(b")")
        if depth <= 0 and code.endswith((b"{", b":")):
            return index + 1, end
    return next((index for index, line in enumerate(block) if line.indent > indent), end), end


def last_parentheses(source: bytes, start: int, end: int) -> tuple[int, int] | None:
    """The inside of the last outermost pair of parentheses in a stretch of source."""
    found, opened = None, []
    for match in re.compile(rb"[()]").finditer(source, start, end):
        if match[0] == b"(":
            opened.append(match.end())
        elif opened:
            found = opened.pop(), match.start()
    return found
