"""Searching one declaration for one fact."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from aletheia.anchors.anchor import Place
from aletheia.anchors.fact.file_facts import FileFacts, bears_out, facts_of, names_in
from aletheia.anchors.quote.runs import Statements
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact, is_literal, kind_of
from aletheia.code.languages import is_code, language_of
from aletheia.code.statement import EXIT, FUNCTION
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError

_MOST_LISTED = 12
_MOST_CALLEES = 80
_NAMING_VERBS = ("default", "sets", "lists", "passes")
_NEVER = re.compile(
    rb"(?:if|while)\b[\s(]*(?:[Ff]alse|FALSE|0|nil|null|None)"
    rb"(?:[\s)]*(?:[:{;]|then\b|do\b|$)|\)\s+\w|\s*(?:&&|and\b)(?!.*(?:\|\||\bor\b)))"
)
_LEAVES = re.compile(rb"(?:return|raise|throw|panic)\b")
_OTHER_WAY_IN = re.compile(rb"#|\w+:(?![:=])")  # a directive or a label


class Match(NamedTuple):
    """Either it has `lines`, or the other fields say what is there instead."""

    lines: Sequence[Sequence[int]] = ()  # the first and last line of each place that shows it
    cut_off_at: int = 0  # the line that keeps all of those from running, if any does
    leads: Sequence[Sequence[Any]] = ()  # a fact's parts, line, byte, and names from elsewhere
    rival: Sequence[Any] = ()  # the line, code and value of what stands in its place
    setters: Sequence[int] = ()  # the lines that give the rival's names their values
    is_contradicted: bool = False
    has_constant: bool = False  # of the same kind, which may be what has changed
    traces: Sequence[int] = ()  # lines that have its value or name in another part
    callees: Sequence[Sequence[Any]] = ()  # the name and byte of each


def match_of(symbols: Symbols, place: Place, spelling: str) -> Match:
    """Return what the declaration shows of the fact, from the cache if that has it."""
    language = language_of(place.path)
    question = f"fact:{language and language.name}:{place.name!r}:{spelling}"
    row = symbols.view.fact(place.path, question, lambda: _search(symbols, place, spelling))
    return Match(*row)


def parsed_fact(spelling: str) -> Fact:
    try:
        return Fact.parse(spelling)
    except ValueError as error:
        raise AletheiaError(f"`{spelling}` is no fact: {error}") from None


def _search(symbols: Symbols, place: Place, spelling: str) -> Match:
    wanted = replace(parsed_fact(spelling), denied=False)
    file = facts_of(symbols, place.path)
    about = file.about(place.name, wanted)
    if wanted.verb == "lists" and wanted.name:  # the list may now stand behind a name
        about += file.about(place.name, replace(wanted, verb="sets"))
    lines = [[fact.start, fact.end] for fact in about if _shows(file, fact, wanted)]
    if wanted.verb == "uses" and not lines:
        lines = [[line, line] for line in _lines_using(symbols, place, wanted.value)]
    if lines:
        cut_off = _cut_off_at(symbols, place.path, [start for start, _ in lines])
        return Match(lines[:_MOST_LISTED], cut_off)
    calls = [fact for fact in file.inside(place.name) if fact.verb == "calls"]
    rivals = _rivals(file, about, wanted)
    match = Match(
        leads=_leads(file, about) if wanted.value and wanted.verb != "uses" else [],
        is_contradicted=any(_contradicts(file, rival, wanted) for rival in rivals),
        has_constant=any(_is_constant(file, place, fact, wanted) for fact in about),
        traces=_traces(symbols, file, place, wanted)[:_MOST_LISTED],
        callees=list({call.name: call.start_byte for call in calls}.items())[:_MOST_CALLEES],
    )
    if not rivals:
        return match
    rival, setters = rivals[0], file.setters(rivals[0])
    shown = " with ".join(f"`{file.shown(fact)}`" for fact in [rival, *setters[:1]])
    lines_setting = [setter.start for setter in setters]
    return match._replace(rival=[rival.start, shown, file.value(rival)], setters=lines_setting)


def _lines_using(symbols: Symbols, place: Place, name: str) -> list[int]:
    """Return the first line of each statement that has the name, outside strings and comments."""
    file = facts_of(symbols, place.path)
    if not file.has_grammar or kind_of(name) != "name":
        return []
    spans = [(each.start_byte, each.end_byte) for each in file.declared(place.name)]
    parts = set(name.split("."))
    return [
        statement.start
        for statement in symbols.statements(place.path)
        if parts.issubset(statement.words)
        and (not place.name or any(start < statement.end_byte <= end + 1 for start, end in spans))
    ]


def _shows(file: FileFacts, fact: Fact, wanted: Fact) -> bool:
    if not wanted.value:
        return fact.shows(wanted)
    return any(bears_out(fact, value, wanted) for value in file.values(fact))


def _leads(file: FileFacts, about: list[Fact]) -> list[list[Any]]:
    """Return the facts whose values have names that only another file can explain."""
    leads = []
    for fact in about:
        value = file.value(fact)
        outside = [name for name in names_in(value) if not file.is_bound(name, fact)]
        if outside and fact.verb != "says":
            said = [fact.verb, fact.name, value, fact.target, fact.operator, fact.position]
            leads.append([said, fact.start, fact.start_byte, outside])
    return leads[:_MOST_LISTED]


def _rivals(file: FileFacts, about: list[Fact], wanted: Fact) -> list[Fact]:
    """Return the facts that stand where the wanted one would, the most like it first."""
    if not wanted.value or not (wanted.name or wanted.target or wanted.operator):
        return []
    if wanted.verb == "compares":
        operator, value = wanted.operator, wanted.value
        about = [fact for fact in about if fact.operator == operator or value in file.values(fact)]
    return sorted(about, key=lambda fact: kind_of(fact.value) != kind_of(wanted.value))


def _contradicts(file: FileFacts, rival: Fact, wanted: Fact) -> bool:
    """Tell whether the very thing that the fact names now plainly has another value."""
    value = file.value(rival)
    if wanted.verb == "compares":
        return rival.value == wanted.value or value == wanted.value
    if wanted.verb == "calls" or wanted.position:
        return not names_in(value)
    is_named = wanted.verb in _NAMING_VERBS and bool(wanted.name)
    return is_named and (kind_of(value) in ("list", kind_of(wanted.value)) or is_literal(value))


def _is_constant(file: FileFacts, place: Place, fact: Fact, wanted: Fact) -> bool:
    """Tell whether a fact's value is one of the wanted kind that is set outside its declaration."""
    kind = {"includes": "list", "calls": "number"}.get(wanted.verb) or kind_of(wanted.value)
    if not wanted.value or kind == "name":
        return False
    outside = [setter for setter in file.setters(fact) if file.holder(setter) != place.name]
    return any(kind_of(setter.value) == kind for setter in outside)


def _traces(symbols: Symbols, file: FileFacts, place: Place, wanted: Fact) -> list[int]:
    """Return the lines that still have the fact's value or name, though in another part."""
    facts = file.inside(place.name)
    if wanted.verb in ("extends", "is") or not is_code(place.path):
        return []
    if wanted.verb == "raises" and not any(fact.verb == "raises" for fact in facts):
        return []
    if not wanted.value:
        return _lines_using(symbols, place, wanted.name)
    if kind_of(wanted.value) == "name":
        return _lines_using(symbols, place, leaf_of(wanted.value))
    value = wanted.value[1:-1] if wanted.verb == "calls" else wanted.value
    others = (fact for fact in facts if _may_take_over(fact, wanted))
    return [fact.start for fact in others if value in file.values(fact)]


def _may_take_over(fact: Fact, wanted: Fact) -> bool:
    """Tell whether a value may do in this fact what it did in the wanted one."""
    if wanted.verb == "includes":
        return fact.verb in ("includes", "compares")
    is_a_fragment = fact.verb in ("uses", "says")
    is_to_the_same_callee = bool(wanted.target) and leaf_of(fact.target) == wanted.target
    return not is_a_fragment and not is_to_the_same_callee


def _cut_off_at(symbols: Symbols, path: str, lines: list[int]) -> int:
    """Return the line of a condition or an exit that cuts these lines off, or 0 if any can run."""
    if not is_code(path):
        return 0
    statements, causes = Statements.of(symbols, path), []
    for line in lines:
        on_line = {at for at, each in enumerate(statements.all) if each.start <= line <= each.end}
        innermost = on_line - {outer for at in on_line for outer in statements.ancestors(at)}
        causes += [_statement_cut_off_at(statements, at) for at in innermost] or [0]
    return min(causes)


def _statement_cut_off_at(statements: Statements, position: int) -> int:
    for inner, outer in statements.nesting(position):
        own = statements.all[inner]
        if own.role == FUNCTION:
            return 0  # it may be hoisted
        if not own.branch and _NEVER.match(statements.text(outer)):
            return statements.all[outer].start
        for each in reversed([each for each in statements.children(outer) if each <= inner]):
            sibling, text = statements.all[each], statements.text(each)
            if sibling.branch != own.branch or _OTHER_WAY_IN.match(text):
                break
            if sibling.end < own.start and sibling.role == EXIT and _LEAVES.match(text):
                return sibling.start
    return 0
