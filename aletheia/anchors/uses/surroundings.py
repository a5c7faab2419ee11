"""The statements around a quote that bear on it.

In code those are conditions, handlers and locks. In a file of settings they are keys that are set
again, switches and variables.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.anchors.diff import without_layout
from aletheia.anchors.quote.guards import conditions_around
from aletheia.anchors.quote.likeness import code_of
from aletheia.anchors.quote.quoted import LineRange
from aletheia.anchors.quote.runs import Statements
from aletheia.anchors.uses import dependency as kinds
from aletheia.anchors.uses.dependency import Dependency
from aletheia.code.bindings import digest_of
from aletheia.code.declaration import leaf_of
from aletheia.code.statement import BLOCK, CONDITION, EXIT, FUNCTION, HANDLER, LOOP, PLAIN, SWITCH
from aletheia.model import Pointer

_WRAPPER = re.compile(rb"\b(?:try|with|synchronized|lock|using|begin)\b")
_LOCK = re.compile(
    r"(?i)r?(?:un)?lock|acquire|wait_?(?:one|async)|enter\w*lock|begin(?:_?t\w+)?"
    r"|\w*(?:transaction|atomic(?:ally)?|synchronized?|with_?lock|mutex)(?:async)?"
)
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".txt", ".adoc", ".html")
_KEY = re.compile(rb"(?:export\s+)?([\w.-]+)\s*(?:=|:(?!//))")
_SECTION = re.compile(rb"(?i)\[.*\]\s*$|FROM\s|---")
_VARIABLE = re.compile(r"(?:\$[{(]?|%\(|\b(?:var|local|env)\.|(?<!\S)\*)(\w+(?:[.-]\w+)*)")
_HOLDERS = r"(?:(?:.*\.)?(?:env|variables?|locals|properties)\.)?"  # of variables
_SWITCHES = ("if", "when", "enabled", "disabled", "continue-on-error", "allow_failure")
_ADDING_UP = ("FROM", "EXPOSE", "VOLUME")  # in a Dockerfile, a second is no override


class Surroundings:
    def __init__(self, statements: Statements, position: int) -> None:
        self._statements = statements
        self._all = statements.all
        self._position = position
        self._nesting = statements.nesting(position)

    def conditions(self) -> list[Dependency]:
        heads = {each.start: range(each.start, each.head_end + 1) for each in self._all}
        guards = sorted(conditions_around(self._statements, self._position), key=lambda g: g.line)
        return [
            Dependency(kinds.UNDER, "", digest_of(each.stored), lines=heads[each.line])
            for each in guards
        ]

    def wrappers(self, last_line: int) -> list[Dependency]:
        """Return the `try`, `with`, locks and transactions in force, less what is quoted."""
        found = [each for inner, outer in self._nesting for each in self._wrapping(inner, outer)]
        first_line = self._all[self._position].start
        outside = [each for each in found if not first_line <= each.lines[0] <= last_line]
        return sorted(outside, key=lambda each: each.at)

    def other_branches(self) -> list[range]:
        """Return the bytes of the code that runs instead of the quote."""
        spans = []
        for inner, outer in self._nesting:
            role, own = self._all[outer].role, self._all[inner]
            if role in (CONDITION, SWITCH):
                for each in map(self._all.__getitem__, self._statements.children(outer)):
                    is_other_case = role == SWITCH and each != own and each.role == CONDITION
                    if is_other_case or each.branch != own.branch:
                        spans.append(range(each.start_byte, each.end_byte))
        return spans

    def loops(self) -> list[range]:
        around = (self._all[outer] for _, outer in self._nesting)
        return [range(each.start_byte, each.end_byte) for each in around if each.role == LOOP]

    def _wrapping(self, inner: int, outer: int) -> Iterator[Dependency]:
        statement = self._all[outer]
        is_wrapper = statement.role == BLOCK and _WRAPPER.search(self._statements.text(outer))
        ends_of_declarations = (each.end for each in self._statements.outline)
        is_closure = statement.role == FUNCTION and statement.end not in ends_of_declarations
        if is_wrapper or (is_closure and self._locks(outer)):
            yield self._dependency(outer)
        is_in_function = self._all[self._statements.scope(inner).start].role == FUNCTION
        for sibling in self._statements.children(outer):
            role = self._all[sibling].role
            if role == HANDLER and sibling > inner and self._all[inner].role != HANDLER:
                inside = self._statements.whole(sibling)
                exits = [each for each in inside if self._all[each].role == EXIT]
                yield self._dependency(sibling, *exits)
            elif role == PLAIN and sibling < inner and is_in_function and self._locks(sibling):
                yield self._dependency(sibling)

    def _locks(self, position: int) -> bool:
        return any(map(_LOCK.fullmatch, self._all[position].words))

    def _dependency(self, *positions: int) -> Dependency:
        statements = [self._all[position] for position in positions]
        digest = digest_of(*(each.shape for each in statements))
        lines = {line for each in statements for line in range(each.start, each.head_end + 1)}
        names = list(dict.fromkeys(name for each in statements for name in each.locals))
        at = statements[0].start_byte
        return Dependency(kinds.AROUND, "", digest, locals=names, lines=sorted(lines), at=at)


class _Key(NamedTuple):
    name: str
    start: int
    end: int
    group: tuple[int | None, int]  # the statement around it, and its section's number


def of_settings(statements: Statements, quote: LineRange) -> Iterator[Dependency]:
    if statements.language is None and quote.path.lower().endswith(_PROSE):
        return
    symbols = statements.symbols

    def dependency(kind: str, name: str, key: _Key) -> Dependency:
        lines = symbols.code(quote.path).decode(errors="replace").split("\n")
        digest = digest_of(without_layout("".join(lines[key.start - 1 : key.end])))
        return Dependency(kind, name, digest, lines=range(key.start, key.end + 1))

    keys = list(_keys(statements))
    own = {(key.name, key.group) for key in keys if key.start <= quote.end <= key.end}
    own |= {(key.name, key.group) for key in keys if quote.start <= key.start <= quote.end}
    groups = {group for _, group in own}
    outside = [key for key in keys if key.end < quote.start or quote.end < key.start]
    for key in outside:
        if key.start > quote.end and (key.name, key.group) in own and key.name not in _ADDING_UP:
            yield dependency(kinds.OVERRIDE, key.name, key)
        elif leaf_of(key.name) in _SWITCHES and key.group in groups:
            yield dependency(kinds.SWITCH, leaf_of(key.name), key)
    quoted = "\n".join(code_of(symbols, quote))
    for name in dict.fromkeys(_VARIABLE.findall(quoted)):
        named = re.compile(_HOLDERS + re.escape(name))
        anchor = re.compile(rf"&{re.escape(name)}(?!\S)")
        for key in outside:
            heading = Pointer(quote.path, key.start, key.start)
            is_aliased = f"*{name}" in quoted and anchor.search("".join(code_of(symbols, heading)))
            if is_aliased or named.fullmatch(key.name):
                yield dependency(kinds.VALUE, name, key)


def _keys(statements: Statements) -> Iterator[_Key]:
    declared: dict[int, list[tuple[str, int]]] = {}
    starts = [statement.start_byte for statement in statements.all]
    for each in statements.outline:
        position = bisect_right(starts, each.start_byte) - 1
        declared.setdefault(position, []).append((each.name, each.end))
    section = 0
    for position, statement in enumerate(statements.all):
        text = statements.text(position)
        section += bool(_SECTION.match(text))
        named = declared.get(position, [])
        if statements.language is None and (key := _KEY.match(text)):
            named = [(key[1].decode(), statement.end)]
        group = (statements.parents[position], section)
        yield from (_Key(name, statement.start, end, group) for name, end in named)
