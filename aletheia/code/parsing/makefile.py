"""Makefile targets and variables, read line by line as make does.

The tree-sitter grammar fails on much that real Makefiles hold, and misses comments after values.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.code.declaration import Declaration
from aletheia.code.parsing.comments import Span
from aletheia.code.parsing.syntax import Located

_LINE = re.compile(rb"(?:\\\n|[^\n])+")
_COMMENT = re.compile(rb"(?<!\\)#")
_REFERENCE = re.compile(rb"\$[({][^(){}]*[)}]")
_MODIFIERS = rb"\s*(?:(?:export|override|private)\s+)*"
_DEFINE = re.compile(_MODIFIERS + rb"define\s+([^\s:=+?!]+)")
_VARIABLE = re.compile(_MODIFIERS + rb"([^\s:=+?!]+)\s*(?::{1,3}|[+?!])?=")
_RULE = re.compile(rb"([^:=]+?)&?::?(?![^;]*=)")
_CONDITIONAL = re.compile(rb"\s*(?:ifn?eq|ifn?def|else|endif)\b")
_SPECIAL_TARGET = re.compile(rb"\.[A-Z_]+")


class _MakeEntry:
    def __init__(self, names: list[bytes], row: int, start: int) -> None:
        self.names = names
        self.first_row = self.last_row = row
        self.start = self.end = start
        self.lines: list[bytes] = []

    def add(self, code: bytes, row: int, start: int) -> None:
        code = code.rstrip()
        self.last_row, self.end = row + code.count(b"\n"), start + len(code)
        # Spaces matter inside quotes only.
        words = re.findall(rb"""(?:"[^"]*"|'[^']*'|\S)+""", code.replace(b"\\\n", b" "))
        self.lines.append(b" ".join(words))


def read_makefile(source: bytes) -> tuple[list[Located], list[Span]]:
    entries: list[_MakeEntry] = []
    comments: list[Span] = []
    rule: _MakeEntry | None = None
    conditionals: list[tuple[bytes, int, int]] = []  # part of a rule only if its recipe goes on
    open_defines = 0
    for line, row, start in _lines(source):
        if open_defines:
            entries[-1].add(line, row, start)
            if _DEFINE.match(line):
                open_defines += 1
            elif line.split()[:1] == [b"endef"]:
                open_defines -= 1
            continue
        is_recipe = rule is not None and line.startswith(b"\t")
        if is_recipe:
            if before_comment := re.match(rb"[\s@-]*(?=#)", line):
                comments.append((start + before_comment.end(), start + len(line)))
                continue
        elif comment := _COMMENT.search(line):
            comments.append((start + comment.start(), start + len(line)))
            line = line[: comment.start()]
        if not line.strip():
            continue
        if rule and is_recipe:
            for each in (*conditionals, (line, row, start)):
                rule.add(*each)
            conditionals = []
        elif _CONDITIONAL.match(line):
            conditionals.append((line, row, start))
        else:
            variable = _DEFINE.match(line) or _VARIABLE.match(line)
            entry = _MakeEntry([variable[1]] if variable else _targets(line), row, start)
            entry.add(line, row, start)
            entries.append(entry)
            open_defines = 1 if _DEFINE.match(line) else 0
            rule = None if variable else entry
            conditionals = []
    return [_locate(entry, name) for entry in entries for name in entry.names], comments


def _lines(source: bytes) -> Iterator[tuple[bytes, int, int]]:
    row = position = 0
    for match in _LINE.finditer(source):
        row += source.count(b"\n", position, match.start())
        position = match.start()
        yield match[0], row, position


def _targets(line: bytes) -> list[bytes]:
    # References may hold colons and spaces, so they are hidden while the line is split.
    hidden = line.replace(b"\\\n", b"  ")
    for _nesting in range(8):
        hidden = _REFERENCE.sub(lambda match: b"_" * len(match[0]), hidden)
    rule = _RULE.match(hidden)
    if rule is None or b"$(" in rule[1]:
        return []
    names = [line[word.start() : word.end()] for word in re.finditer(rb"\S+", rule[1])]
    return [name for name in names if not _SPECIAL_TARGET.fullmatch(name)]


def _locate(entry: _MakeEntry, name: bytes) -> Located:
    rows = entry.first_row + 1, entry.last_row + 1
    return Located(Declaration(name.decode(), "key", *rows, entry.start, entry.end), entry.lines)
