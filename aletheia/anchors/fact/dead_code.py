"""Telling lines that plainly never run: under `if False`, or right behind a `return`."""

from __future__ import annotations

import re

from aletheia.anchors.quote.runs import Statements
from aletheia.code.languages import is_code
from aletheia.code.statement import EXIT, FUNCTION
from aletheia.code.symbols import Symbols

_NEVER = re.compile(
    rb"(?:if|while)\b[\s(]*(?:[Ff]alse|FALSE|0|nil|null|None)"
    rb"(?:[\s)]*(?:[:{;]|then\b|do\b|$)|\)\s+\w|\s*(?:&&|and\b)(?!.*(?:\|\||\bor\b)))"
)
_LEAVES = re.compile(rb"(?:return|raise|throw|panic)\b")
_OTHER_WAY_IN = re.compile(rb"#|\w+:(?![:=])")  # a directive or a label


def cut_off_at(symbols: Symbols, path: str, lines: list[int]) -> int:
    """Return the line of a condition or an exit that cuts these lines off, or 0 if any can run."""
    if not is_code(path):
        return 0
    statements = Statements.of(symbols, path)
    return min(_line_cut_off_at(statements, line) for line in lines)


def _line_cut_off_at(statements: Statements, line: int) -> int:
    on_line = {at for at, each in enumerate(statements.all) if each.start <= line <= each.end}
    innermost = on_line - {outer for at in on_line for outer in statements.ancestors(at)}
    return min((_statement_cut_off_at(statements, at) for at in innermost), default=0)


def _statement_cut_off_at(statements: Statements, position: int) -> int:
    inner = position
    for outer in statements.ancestors(position):
        if statements.all[inner].role == FUNCTION:
            return 0  # it may be hoisted
        if not statements.all[inner].branch and _NEVER.match(statements.text(outer)):
            return statements.all[outer].start
        if line := _exit_before(statements, outer, inner):
            return line
        inner = outer
    return 0


def _exit_before(statements: Statements, parent: int, position: int) -> int:
    siblings = [each for each in statements.children(parent) if each <= position]
    for each in reversed(siblings):
        sibling, text = statements.all[each], statements.text(each)
        if sibling.branch != statements.all[position].branch or _OTHER_WAY_IN.match(text):
            return 0
        is_before = sibling.end < statements.all[position].start
        if is_before and sibling.role == EXIT and _LEAVES.match(text):
            return sibling.start
    return 0
