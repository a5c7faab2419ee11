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


def are_all_dead(symbols: Symbols, path: str, lines: list[int]) -> bool:
    if not is_code(path):
        return False
    statements = Statements.of(symbols, path)
    return all(_is_dead(statements, line) for line in lines)


def _is_dead(statements: Statements, line: int) -> bool:
    """Tell whether the innermost statements on the line are all out of reach."""
    on_line = {at for at, each in enumerate(statements.all) if each.start <= line <= each.end}
    innermost = on_line - {outer for at in on_line for outer in statements.ancestors(at)}
    return bool(innermost) and all(_is_out_of_reach(statements, at) for at in innermost)


def _is_out_of_reach(statements: Statements, position: int) -> bool:
    inner = position
    for outer in statements.ancestors(position):
        if statements.all[inner].role == FUNCTION:
            return False  # it may be hoisted
        if not statements.all[inner].branch and _NEVER.match(statements.text(outer)):
            return True
        if _follows_an_exit(statements, outer, inner):
            return True
        inner = outer
    return False


def _follows_an_exit(statements: Statements, parent: int, position: int) -> bool:
    siblings = [each for each in statements.children(parent) if each <= position]
    for each in reversed(siblings):
        sibling, text = statements.all[each], statements.text(each)
        if sibling.branch != statements.all[position].branch or _OTHER_WAY_IN.match(text):
            return False
        is_before = sibling.end < statements.all[position].start
        if is_before and sibling.role == EXIT and _LEAVES.match(text):
            return True
    return False
