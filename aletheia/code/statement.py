"""A statement, and the cutting of a file that has no grammar into one for each line.

Stored quotes are hashes of shapes, so the shape of any given code must never change.
"""

import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, Self

# The roles of statements.
FUNCTION = "function"
TYPE = "type"
CONDITION = "condition"  # also an `else`, and each case of a switch
LOOP = "loop"
SWITCH = "switch"
HANDLER = "handler"  # of an exception
BLOCK = "block"  # holds other statements, and always runs them
EXIT = "exit"  # also an assertion
LIST = "list"
ITEM = "item"
IMPORT = "import"
PLAIN = "plain"

_SEPARATOR = b"\xfe"  # does not occur in UTF-8, so no token holds it
_WORD = r"[^\W\d]\w*"
_LINE = rb"[^\n]+"
_MAKE_LINE = rb"(?:\\\n|[^\n])+"
_MAKE_COMMENT = rb"(?s)(?<!\\)#.*"
_RECIPE_COMMENT = rb"(?s)^[\s@-]*#.*"  # elsewhere in a recipe, the shell decides what `#` means


class Statement(NamedTuple):
    """A statement, member, clause or item. A file is a flat list of them, in source order."""

    start: int  # the first and last line, from 1, with all that is nested in it
    end: int
    start_byte: int
    end_byte: int
    head_end: int  # the last line before its first nested statement, or `end` if it has none
    depth: int  # how many statements enclose it
    branch: int  # which block of its parent holds it, from 0
    role: str
    may_fail: bool  # it passes on an error from within an expression, as Rust's `?` does
    shape: str  # a digest of its own tokens, with one placeholder for all local variables
    locals: tuple[str, ...]  # what the placeholders stand for, in order
    words: tuple[str, ...]  # its other identifiers, each once

    @classmethod
    def from_row(cls, row: Sequence[Any], lines: int = 0, offset: int = 0) -> Self:
        """Read a row of the cache, whose code has since moved by so many lines and bytes."""
        start, end, start_byte, end_byte, head_end, *fields, local_names, words = row
        place = (start + lines, end + lines, start_byte + offset, end_byte + offset)
        names = (
            tuple(local_names.split(",")) if local_names else (),
            tuple(words.split(",")) if words else (),
        )
        return cls._make((*place, head_end + lines, *fields, *names))


def shape_of(tokens: Iterable[bytes]) -> str:
    return blake2b(_SEPARATOR.join(tokens), digest_size=6).hexdigest()


def line_rows(source: bytes, *, is_makefile: bool = False) -> list[list[Any]]:
    """Return a row for each line that is not blank, nested as the indentation shows."""
    rows: list[list[Any]] = []
    enclosing: list[tuple[int, list[Any]]] = []  # each with its indentation
    number, position = 1, 0
    for match in re.finditer(_MAKE_LINE if is_makefile else _LINE, source):
        line = match[0]
        if is_makefile:
            line = re.sub(_RECIPE_COMMENT if line.startswith(b"\t") else _MAKE_COMMENT, b"", line)
        code = line.strip()
        if not code:
            continue
        number += source.count(b"\n", position, match.start())
        position = match.start()
        margin = line[: len(line) - len(line.lstrip())]
        indentation = len(margin.expandtabs())
        while enclosing and enclosing[-1][0] >= indentation:
            enclosing.pop()
        last = number + code.count(b"\n")
        start_byte = position + len(margin)
        end_byte = start_byte + len(code)
        for _, outer in enclosing:
            outer[1], outer[3] = last, end_byte
        shape = shape_of(code.replace(b"\\\n", b" ").split())
        words = ",".join(dict.fromkeys(re.findall(_WORD, code.decode(errors="replace"))))
        row = [number, last, start_byte, end_byte, last, len(enclosing), 0, PLAIN, False, shape]
        rows.append([*row, "", words])
        enclosing.append((indentation, rows[-1]))
    return rows
