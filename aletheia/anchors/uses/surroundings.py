"""The statements around a quote that bear on how it runs: conditions, handlers and locks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from aletheia.anchors.quote.guards import conditions_around
from aletheia.anchors.quote.runs import Statements
from aletheia.anchors.uses.dependency import AROUND, UNDER, Dependency
from aletheia.code.bindings import digest_of
from aletheia.code.statement import BLOCK, CONDITION, EXIT, FUNCTION, HANDLER, LOOP, PLAIN, SWITCH

_WRAPPER = re.compile(rb"\b(?:try|with|synchronized|lock|using|begin)\b")
_LOCK = re.compile(
    r"(?i)r?(?:un)?lock|acquire|wait_?(?:one|async)|enter\w*lock|begin(?:_?t\w+)?"
    r"|\w*(?:transaction|atomic(?:ally)?|synchronized?|with_?lock|mutex)(?:async)?"
)


class Surroundings:
    def __init__(self, statements: Statements, position: int) -> None:
        self._statements = statements
        self._all = statements.all
        self._position = position
        self._nesting = list(pairwise([position, *statements.ancestors(position)]))

    def conditions(self) -> list[Dependency]:
        lines = {each.start: each.head_end for each in self._all}
        guards = sorted(conditions_around(self._statements, self._position), key=lambda g: g.line)
        return [
            Dependency(UNDER, "", digest_of(each.stored), lines=_head(each.line, lines[each.line]))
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
        is_closure = statement.role == FUNCTION and not self._is_declared(outer)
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

    def _is_declared(self, position: int) -> bool:
        statement = self._all[position]
        return any(each.end == statement.end for each in self._statements.outline)

    def _locks(self, position: int) -> bool:
        return any(map(_LOCK.fullmatch, self._all[position].words))

    def _dependency(self, *positions: int) -> Dependency:
        statements = [self._all[position] for position in positions]
        digest = digest_of(*(each.shape for each in statements))
        lines = [line for each in statements for line in _head(each.start, each.head_end)]
        names = list(dict.fromkeys(name for each in statements for name in each.locals))
        at = statements[0].start_byte
        return Dependency(AROUND, "", digest, locals=names, lines=sorted(set(lines)), at=at)


def _head(start: int, end: int) -> list[int]:
    return list(range(start, end + 1))
