"""What decides whether a statement runs: the conditions around it, and the exits before it.

Their marks are stored in people's repositories, so they must never change.
"""

import re
from typing import NamedTuple

from aletheia.anchors.quote.quoted import mark, storable
from aletheia.anchors.quote.runs import Statements
from aletheia.code.statement import BLOCK, CONDITION, EXIT, FUNCTION, HANDLER, LIST, LOOP, SWITCH

_DECIDING = (CONDITION, LOOP, SWITCH, HANDLER, LIST)
_LOOP_EXIT = re.compile(rb"(?:break|continue|next)\b[ \t]*(?P<label>[@']?(?!if\b|unless\b)\w)?")
_PLAIN_RETURN = re.compile(rb"return\b(?!@)")
_CLOSURE = mark("closure")
_FAILURE = mark("failure")


class Guard(NamedTuple):
    mark: str
    line: int
    locals: tuple[str, ...] = ()  # which the mark does not tell apart

    @property
    def stored(self) -> str:
        return ":".join([self.mark, *self.locals])


class _Region(NamedTuple):
    """How the lines start that open, divide and close a region which nests no statements."""

    opens: bytes
    divides: bytes
    closes: bytes


_NEVER = rb"(?!)"
_DIRECTIVES = _Region(rb"#\s*if", rb"#\s*el", rb"#\s*endif")
_MAKE_CONDITIONALS = _Region(rb"ifn?(?:def|eq)\b", rb"else\b", rb"endif\b")
_MARKUP_COMMENT = _Region(rb"<!--(?!.*-->)", _NEVER, rb"(?!<!--).*-->")
_BLOCK_COMMENT = _Region(rb"/\*(?!.*\*/)(?:\*|\s|$)", _NEVER, rb"(?!/\*).*\*/")
_HEADING = rb"\[[^][]+\]\s*$"
_SECTION = _Region(_HEADING, _NEVER, _HEADING)
_REGIONS = {"preprocessor": [_DIRECTIVES], "make": [_MAKE_CONDITIONALS], "": []}
_REGIONS_OF_TEXT = [_DIRECTIVES, _MARKUP_COMMENT, _BLOCK_COMMENT, _SECTION]


def conditions_around(statements: Statements, position: int) -> list[Guard]:
    """Return the conditions, loops and lists that hold a statement. None may be added or lost."""
    guards = []
    is_plain_text = statements.language is None or statements.by_lines  # any line may decide
    for inner, outer in statements.nesting(position):
        role = statements.all[outer].role
        if role == CONDITION:
            branch = statements.all[inner].branch
            guards.append(_guard(statements, outer, branch))
            for each in statements.children(outer):  # each `elif` that is tried before it
                if statements.all[each].branch < branch and _is_alternative(statements, each):
                    guards.append(_guard(statements, each))
        elif role in _DECIDING or is_plain_text:
            guards.append(_guard(statements, outer))
    language = statements.language
    for region in _REGIONS[language.directives] if language else _REGIONS_OF_TEXT:
        guards += [_guard(statements, line) for line in _open_at(statements, position, region)]
    return guards


def exits_before(statements: Statements, position: int) -> list[Guard]:
    """Return what else can keep a statement from running. None may be added."""
    if statements.by_lines:  # it has those of the statement that it is a part of
        line = statements.all[position].start
        whole = Statements.of(statements.symbols, statements.path)
        return exits_before(whole, run[0]) if (run := whole.at_lines(line, line)) else []
    around = [position, *statements.ancestors(position)]
    scope = statements.scope(position)
    closures = [outer for outer in around[1:] if statements.all[outer].role == FUNCTION][:-1]
    guards = [Guard(_CLOSURE, statements.all[closure].start) for closure in closures]
    for earlier in range(scope.start, position):
        statement = statements.all[earlier]
        if earlier in around or not (statement.role == EXIT or statement.may_fail):
            continue
        way = [earlier, *(outer for outer in statements.ancestors(earlier) if outer not in around)]
        if not _leaves(statements, way) or _is_other_branch(statements, way[-1], around):
            continue
        if statement.role != EXIT:
            guards.append(Guard(_FAILURE, statement.start))
        elif conditions := [outer for outer in way if statements.all[outer].role == CONDITION]:
            count = 2 if _is_alternative(statements, conditions[0]) else 1
            guards += [_guard(statements, condition) for condition in conditions[:count]]
        else:
            guards.append(_guard(statements, earlier))
    return guards


def _guard(statements: Statements, position: int, branch: int = 0) -> Guard:
    statement = statements.all[position]
    # A list's variable only receives it, and decides nothing.
    names = () if statement.role == LIST else storable(statement.locals)
    return Guard(mark(statement.shape, branch), statement.start, names)


def _is_alternative(statements: Statements, position: int) -> bool:
    """Tell whether it is an `elif` or `else`, which are nested in the first `if`."""
    parent = statements.parents[position]
    if parent is None or statements.all[parent].role != CONDITION:
        return False
    return statements.all[position].role == CONDITION and statements.all[position].branch > 0


def _open_at(statements: Statements, position: int, region: _Region) -> list[int]:
    """Return the lines that have opened or divided the regions in which a statement stands."""
    opens, divides, closes = map(re.compile, region)
    still_open: list[list[int]] = []
    for earlier in statements.starting_with(b"|".join(region)):
        if earlier >= position:
            break
        text = statements.text(earlier)
        if still_open and closes.match(text):
            still_open.pop()
        if opens.match(text):
            still_open.append([] if _is_include_guard(statements, earlier) else [earlier])
        elif still_open and divides.match(text):
            still_open[-1].append(earlier)
    if opens.match(statements.text(position)) and closes.match(statements.text(position)):
        return []  # a heading is not part of the section before it
    return [line for lines in still_open for line in lines]


def _is_include_guard(statements: Statements, position: int) -> bool:
    tested = re.match(rb"#\s*ifndef\s+(\w+)", statements.text(position))
    defined = re.fullmatch(rb"#\s*define\s+(\w+)\s*", statements.text(position + 1))
    return bool(tested and defined and tested[1] == defined[1])


def _leaves(statements: Statements, way: list[int]) -> bool:
    """Tell whether an exit, given with the statements around it, leaves all of those."""
    text, language = statements.text(way[0]), statements.language
    assert language, "only a grammar tells of exits"
    passed = {CONDITION, BLOCK, HANDLER, SWITCH, LOOP}
    loop_exit = _LOOP_EXIT.match(text)
    if loop_exit and not loop_exit["label"]:
        passed.remove(LOOP)
        if text.startswith(b"break") and language.break_ends_switch:
            passed.remove(SWITCH)
    if not language.return_ends_closure and _PLAIN_RETURN.match(text):
        is_in_another_function = statements.scope(way[0]).start in way
        if not is_in_another_function:
            passed.add(FUNCTION)
    return all(statements.all[outer].role in passed for outer in way[1:])


def _is_other_branch(statements: Statements, position: int, around: list[int]) -> bool:
    """Tell whether it runs instead of the statement beside it in `around`, not before it."""
    parent = statements.parents[position]
    if parent is None:
        return False
    one, other = statements.all[position], statements.all[around[around.index(parent) - 1]]
    if statements.all[parent].role == CONDITION:
        return one.branch != other.branch
    return one.role == other.role == CONDITION and statements.all[parent].role == SWITCH
