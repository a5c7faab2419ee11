"""Makefile targets and variables, read line by line as make does.

The tree-sitter grammar fails on much that real Makefiles hold, and misses comments after values.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from aletheia.code.chunks import Row, Span
from aletheia.code.declaration import Declaration
from aletheia.code.languages import bash
from aletheia.code.parsing.facts import builders, terms
from aletheia.code.parsing.facts.collector import FactCollector
from aletheia.code.parsing.facts.terms import Term
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.syntax import Located
from aletheia.code.parsing.tree import LineIndex
from aletheia.code.statement import line_rows

_LINE = re.compile(rb"(?:\\\n|[^\n])+")
_COMMENT = re.compile(rb"(?<!\\)#")
_REFERENCE = re.compile(rb"\$[({][^(){}]*[)}]")
_MODIFIERS = rb"\s*(?:(?:export|override|private)\s+)*"
_DEFINE = re.compile(_MODIFIERS + rb"define\s+([^\s:=+?!]+)")
_VARIABLE = re.compile(_MODIFIERS + rb"([^\s:=+?!]+)\s*(?::{1,3}|[+?!])?=")
_RULE = re.compile(rb"([^:=]+?)&?::?(?![^;]*=)")
_CONDITIONAL = re.compile(rb"\s*(?:ifn?eq|ifn?def|else|endif)\b")
_SPECIAL_TARGET = re.compile(rb"\.[A-Z_]+")
_ASSIGNMENT = re.compile(r"[^:=]*?(?::{0,3}|(\+)|[?!])= ?(.*)")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_SEPARATORS = ("&&", "||", "|", ";")
_KEYWORDS = ("if", "then", "else", "elif", "fi", "do", "done", "while", "!")


class ParsedMakefile:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._lines = lines = LineIndex(source)
        entries, self._comments = _entries_and_comments(source)
        self._located = []
        for entry in entries:
            place = (lines.at(entry.start), lines.at(entry.end), entry.start, entry.end)
            for name in entry.names:
                declaration = Declaration(name.decode(), "key", *place)
                self._located.append(Located(declaration, entry.lines))

    def outline(self) -> list[Declaration]:
        return [item.declaration for item in self._located]

    def fingerprints(self, name: str = "") -> dict[str, str]:
        return fingerprints(self._located, self._source, name)

    def comments(self) -> list[Span]:
        return self._comments

    def statement_rows(self) -> list[list[Any]]:
        return line_rows(self._source, is_makefile=True)

    def fact_rows(self) -> list[Row]:
        collector = FactCollector(bash.SYNTAX, self._source, self._lines)
        return collector.run([term for entry in self._located for term in _terms(entry)])


read = ParsedMakefile


@dataclass
class _MakeEntry:
    names: list[bytes]
    start: int
    end: int = 0
    lines: list[bytes] = field(default_factory=list)

    def add(self, code: bytes, start: int) -> None:
        code = code.rstrip()
        self.end = start + len(code)
        # Spaces matter inside quotes only.
        words = re.findall(rb"""(?:"[^"]*"|'[^']*'|\S)+""", code.replace(b"\\\n", b" "))
        self.lines.append(b" ".join(words))


def _entries_and_comments(source: bytes) -> tuple[list[_MakeEntry], list[Span]]:
    entries: list[_MakeEntry] = []
    comments: list[Span] = []
    rule: _MakeEntry | None = None
    conditionals: list[tuple[bytes, int]] = []  # part of a rule only if its recipe goes on
    open_defines = 0
    for match in _LINE.finditer(source):
        line, start = match[0], match.start()
        if open_defines:
            entries[-1].add(line, start)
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
            for each in (*conditionals, (line, start)):
                rule.add(*each)
            conditionals = []
        elif _CONDITIONAL.match(line):
            conditionals.append((line, start))
        else:
            variable = _DEFINE.match(line) or _VARIABLE.match(line)
            entry = _MakeEntry([variable[1]] if variable else _targets(line), start)
            entry.add(line, start)
            entries.append(entry)
            open_defines = 1 if _DEFINE.match(line) else 0
            rule = None if variable else entry
            conditionals = []
    return entries, comments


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


def _terms(entry: Located) -> list[Term]:
    """Return the terms of a variable or rule, all placed at the whole of it."""
    declared = entry.declaration
    lines = [part.decode(errors="replace") for part in entry.parts if isinstance(part, bytes)]
    found = [_heading(declared.name, lines[0])]
    for line in lines[1:]:
        found += _commands(line)
    for term in Term("code", "", found).walk():
        term.start, term.end = declared.start_byte, declared.end_byte
    return found


def _heading(name: str, line: str) -> Term:
    left = Term("name", name, label=name)
    if variable := _ASSIGNMENT.fullmatch(line):
        return Term("assignment", "", [left, _value(variable[2])], "+=" if variable[1] else "=")
    needs = [_value(word) for word in line.partition(":")[2].lstrip(":").split()]
    return Term("assignment", "", [left, builders.collection(needs)], "=")


def _value(text: str) -> Term:
    if reference := re.fullmatch(r"\$[({](\w+)[)}]", text):
        return Term("name", reference[1], label=reference[1])
    return terms.word(text)


def _commands(line: str) -> list[Term]:
    commands: list[list[Term]] = [[]]
    for word in _WORD.findall(line.lstrip("@-+")):
        if word.startswith("#"):
            break
        ends_command = word in _SEPARATORS or word.endswith(";")
        word = "" if word in _SEPARATORS else word.removesuffix(";")
        is_preamble = not commands[-1] and ("=" in word or word in _KEYWORDS)
        if word and not is_preamble:
            term = terms.string(word, (), "'") if word[0] in "'\"" else _value(word)
            term.field = "argument"
            commands[-1].append(term)
        if ends_command:
            commands.append([])
    return [builders.command(words) for words in commands]
