"""Searching one declaration for one fact. `sightings` caches what this finds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from aletheia.anchors.anchor import Place
from aletheia.anchors.fact.dead_code import are_all_dead
from aletheia.anchors.fact.file_facts import FileFacts, bears_out, facts_of, names_in
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact, is_literal, kind_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_of

_MOST_LISTED = 12
_MOST_CALLEES = 80
_NAMING_VERBS = ("default", "sets", "lists", "passes")


def search(symbols: Symbols, place: Place, spelling: str) -> dict[str, Any]:
    """Return the fields of a `Match`."""
    wanted = replace(Fact.parse(spelling), denied=False)
    file = facts_of(symbols, place.path)
    about = file.about(place.name, wanted)
    if wanted.verb == "lists" and wanted.name:  # the list may now stand behind a name
        about += file.about(place.name, replace(wanted, verb="sets"))
    showing = [fact for fact in about if _shows(file, fact, wanted)]
    lines = [[fact.start, fact.end] for fact in showing]
    if wanted.verb == "uses" and not lines:
        lines = [[line, line] for line in lines_using(symbols, place, wanted.value)]
    if lines:
        is_dead = are_all_dead(symbols, place.path, [start for start, _ in lines])
        return {"lines": lines[:_MOST_LISTED], "is_dead": is_dead}
    facts = file.inside(place.name)
    callees = dict.fromkeys(
        leaf_of(fact.name).lstrip("#") for fact in facts if fact.verb == "calls"
    )
    rivals = _rivals(file, about, wanted)
    contradicting = [rival for rival in rivals if _contradicts(file, rival, wanted)]
    return {
        "leads": _leads(file, about) if wanted.value and wanted.verb != "uses" else [],
        "rival": [rivals[0].start, _with_its_value(file, rivals[0])] if rivals else [],
        "is_contradicted": bool(contradicting),
        "has_constant": any(_is_constant(file, place, fact, wanted) for fact in about),
        "traces": _traces(symbols, file, place, wanted)[:_MOST_LISTED],
        "callees": list(callees)[:_MOST_CALLEES],
        "word": _telling_word(wanted),
    }


def lines_using(symbols: Symbols, place: Place, name: str) -> list[int]:
    """Return the first line of each statement that has the name, outside strings and comments."""
    file = facts_of(symbols, place.path)
    if not file.has_grammar or kind_of(name) != "name":
        return []
    spans = [(each.start_byte, each.end_byte) for each in file.declared(place.name)]
    parts = set(name.split("."))
    return [
        statement.start
        for statement in file.statements(symbols)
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
        *_, value = file.values(fact)
        outside = [name for name in names_in(value) if not file.is_bound(name, fact)]
        if outside and fact.verb != "says":
            said = [fact.verb, fact.name, value, fact.target, fact.operator, fact.position]
            leads.append([said, fact.start, outside])
    return leads[:_MOST_LISTED]


def _rivals(file: FileFacts, about: list[Fact], wanted: Fact) -> list[Fact]:
    """Return the facts that stand where the wanted one would, the most like it first."""
    if not wanted.value or not (wanted.name or wanted.target or wanted.operator):
        return []
    if wanted.verb == "compares":
        about = [
            fact
            for fact in about
            if wanted.operator == fact.operator or wanted.value in file.values(fact)
        ]
    return sorted(about, key=lambda fact: kind_of(fact.value) != kind_of(wanted.value))


def _contradicts(file: FileFacts, rival: Fact, wanted: Fact) -> bool:
    """Tell whether the very thing that the fact names now plainly has another value."""
    *_, value = file.values(rival)
    if wanted.verb == "compares":
        return rival.value == wanted.value or value == wanted.value
    if wanted.verb == "calls" or wanted.position:
        return not names_in(value)
    is_named = wanted.verb in _NAMING_VERBS and bool(wanted.name)
    return is_named and (kind_of(value) in ("list", kind_of(wanted.value)) or is_literal(value))


def _is_constant(file: FileFacts, place: Place, fact: Fact, wanted: Fact) -> bool:
    """Tell whether a fact's value is one of the wanted kind that is set outside its declaration."""
    kind = {"includes": "list", "calls": "number"}.get(wanted.verb) or kind_of(wanted.value)
    setters = filter(None, (file.setter(name, fact) for name in names_in(fact.value)))
    return (
        bool(wanted.value)
        and kind != "name"
        and any(
            kind_of(setter.value) == kind and file.holder(setter) != place.name
            for setter in setters
        )
    )


def _with_its_value(file: FileFacts, fact: Fact) -> str:
    shown = f"`{file.shown(fact)}`"
    for name in names_in(fact.value):
        if setter := file.setter(name, fact):
            return f"{shown} with `{file.shown(setter)}`"
    return shown


def _traces(symbols: Symbols, file: FileFacts, place: Place, wanted: Fact) -> list[int]:
    """Return the lines that still have the fact's value or name, though in another part."""
    facts = file.inside(place.name)
    if wanted.verb in ("extends", "is") or not is_code(place.path):
        return []
    if wanted.verb == "raises" and not any(fact.verb == "raises" for fact in facts):
        return []
    if not wanted.value:
        return lines_using(symbols, place, wanted.name)
    if kind_of(wanted.value) == "name":
        return lines_using(symbols, place, leaf_of(wanted.value))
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


def _telling_word(wanted: Fact) -> str:
    """Return text that any file with this fact has, or nothing."""
    texts = (leaf_of(wanted.name), leaf_of(wanted.target), wanted.value)
    is_searchable = kind_of(wanted.value) in ("name", "string")
    return next((text for text in texts[: 3 if is_searchable else 2] if words_of(text)), "")
