"""Builds the term for a statement or a declaration from the terms of its children."""

from __future__ import annotations

import re
from collections.abc import Callable

from aletheia.code.parsing.facts.expressions import call, code, collection, member, pair
from aletheia.code.parsing.facts.term import Term, name_of, operands

Builder = Callable[[list[Term]], Term]

_ASSIGNS = re.compile(r"(?:[-+*/%&|^.:]|\*\*|//|<<|>>>?|&&|\|\||\?\?)?=")
_ENDS_A_LABEL = (":", "=>", "->", ")", "then")


def plain(kind: str) -> Builder:
    return lambda children: code(children, kind)


def assignment(children: list[Term]) -> Term:
    """Return a term whose parts are the left side, the right side and whatever else it holds."""
    for at, child in enumerate(children):
        if child.kind == "token" and _ASSIGNS.fullmatch(child.text):
            before, after = operands(children[:at]), operands(children[at + 1 :])
            if before and after:
                return _assigned(children, before, child.text, after[0])
    names = [child for child in children if child.kind == "name"]
    if len(children) == 1 and names:
        return names[0]
    return code([child for child in children if child not in names])


def _assigned(children: list[Term], before: list[Term], sign: str, right: Term) -> Term:
    names = [term for term in before if term.field == "name"] or before[-1:]
    left = names[0] if len(names) == 1 else collection(names).over(names[0], names[-1])
    rest = [term for term in children if term.kind != "token" and term not in (*names, right)]
    sign = "=" if sign == ":=" else sign
    return Term("assignment", f"{left.text} {sign} {right.text}", [left, right, *rest], sign)


def parameter(children: list[Term]) -> Term:
    """Return a term whose parts are marked `name` and `default`."""
    follows_sign = False
    names = []
    for child in children:
        if child.kind == "token":
            follows_sign = child.text == "="
        elif follows_sign or child.field == "value":
            child.field = "default"
        elif child.kind == "name" and child.field != "external_name":
            child.field = "name"
            names.append(child)
    return code(children, "parameter", names[-1].text if names else "")


def parameters(children: list[Term]) -> Term:
    return code(_with_defaults(children), "parameters")


def _with_defaults(children: list[Term]) -> list[Term]:
    """Return the children with each default moved into the parameter that it stands after."""
    merged: list[Term] = []
    for child in children:
        if len(merged) > 1 and merged[-1].text == "=" and merged[-2].kind == "parameter":
            declared = merged[-2]
            merged[-2:] = [parameter([*declared.parts, merged[-1], child]).over(declared, child)]
        else:
            merged.append(child)
    return merged


def definition(kind: str) -> Builder:
    """Return the builder of a function, a closure or a type, whose own name is no part of it."""

    def build(children: list[Term]) -> Term:
        children = _with_defaults(children)
        loose = [child for child in children if _is_loose_parameter(child)]
        if loose:
            children = [child for child in children if child not in loose]
            children.insert(0, parameters(loose).over(loose[0], loose[-1]))
        names = [child for child in children if child.kind == "name" and child.field != "body"]
        rest = [child for child in children if child not in names]
        names = [name for name in names if name.field == "name"] or names
        return code(rest, kind, names[-1].text if names else "")

    return build


def _is_loose_parameter(term: Term) -> bool:
    if term.kind == "name":
        return term.field in ("parameter", "parameters")
    return term.kind == "parameter"


def implementation(children: list[Term]) -> Term:
    by_field = {child.field: child for child in children}
    owner = by_field["type"].text if "type" in by_field else ""
    parts = [child for child in children if child.field in ("trait", "body")]
    return code(parts, "type", owner)


def embedding(children: list[Term]) -> Term:
    """Return a field of a struct, which is a base if it has only a type."""
    inner = operands(children)
    if inner and inner[0].field == "type":
        return code(inner[:1], "bases")
    return code([term for term in inner if term.kind != "name"])


def variant(children: list[Term]) -> Term:
    """Return the members of an enum that one entry declares, each a name or a pair."""
    entries: list[Term] = []
    for child in operands(children):
        if not entries or child.field == "name":
            entries.append(child)
        elif child.kind == "arguments" or child.field in ("value", "raw_value"):
            entries[-1] = pair([entries[-1], child])
    rest = [child for child in children if child.kind in ("decorator", "code")]
    return Term("spliced", "", [*entries, *rest])


def jump(children: list[Term]) -> Term:
    keyword = children[0].text if children else ""
    return code(children, {"return": "returns", "throw": "raises"}.get(keyword, "code"))


def case(children: list[Term]) -> Term:
    """Return a branch of a switch, with the parts that select it marked `label`."""
    for child in children:
        if child.kind == "block" or (child.kind == "token" and child.text in _ENDS_A_LABEL):
            break
        if child.field != "guard":
            child.field = "label"
    return code(children, "case")


def condition(children: list[Term]) -> Term:
    is_negated = any(child.text == "unless" for child in children)
    return code(children, "condition", "unless" if is_negated else "if")


def decorator(children: list[Term]) -> Term:
    inner = operands(children)
    if not inner:
        return code(children)
    applied = call(inner) if inner[-1].kind == "arguments" else member(inner)
    return Term("decorator", "@" + applied.text, [applied], name_of(applied))
