"""The facts of a Makefile, which is read without a grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.code.parsing.facts import expressions, literals
from aletheia.code.parsing.facts.term import Term
from aletheia.code.parsing.makefile import read_makefile

_VARIABLE = re.compile(r"[^:=]*?(?::{0,3}|(\+)|[?!])= ?(.*)")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_SEPARATORS = ("&&", "||", "|", ";")
_KEYWORDS = ("if", "then", "else", "elif", "fi", "do", "done", "while", "!")


def makefile_terms(source: bytes) -> Iterator[Term]:
    """Yield the terms of each variable and rule, all placed at the whole of it."""
    for entry in read_makefile(source)[0]:
        declared = entry.declaration
        lines = [part.decode(errors="replace") for part in entry.parts if isinstance(part, bytes)]
        terms = [_heading(declared.name, lines[0])]
        for line in lines[1:]:
            terms += _commands(line)
        pending = list(terms)
        while pending:
            term = pending.pop()
            term.start, term.end = declared.start_byte, declared.end_byte
            pending += term.parts
        yield from terms


def _heading(name: str, line: str) -> Term:
    left = Term("name", name, label=name)
    if variable := _VARIABLE.fullmatch(line):
        return Term("assignment", "", [left, _value(variable[2])], "+=" if variable[1] else "=")
    needs = [_value(word) for word in line.partition(":")[2].lstrip(":").split()]
    return Term("assignment", "", [left, expressions.collection(needs)], "=")


def _value(text: str) -> Term:
    if reference := re.fullmatch(r"\$[({](\w+)[)}]", text):
        return Term("name", reference[1], label=reference[1])
    return literals.word(text)


def _commands(line: str) -> Iterator[Term]:
    commands: list[list[Term]] = [[]]
    for word in _WORD.findall(line.lstrip("@-+")):
        if word.startswith("#"):
            break
        ends_command = word in _SEPARATORS or word.endswith(";")
        word = "" if word in _SEPARATORS else word.removesuffix(";")
        is_preamble = not commands[-1] and ("=" in word or word in _KEYWORDS)
        if word and not is_preamble:
            term = literals.string(word, (), "'") if word[0] in "'\"" else _value(word)
            term.field = "argument"
            commands[-1].append(term)
        if ends_command:
            commands.append([])
    for words in commands:
        yield expressions.command(words)
