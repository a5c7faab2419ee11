"""Whether a value in the code is the one that a word states, and the fact that would say so."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from fractions import Fraction
from http import HTTPStatus

from aletheia.anchors.fact.file_facts import bears_out, members_of
from aletheia.anchors.pin.scope import Site, squeezed
from aletheia.claims import quantities
from aletheia.claims.quantities import Quantity
from aletheia.claims.tokenizer import split
from aletheia.claims.words import KEYWORD, NULLS, NUMBER, SNIPPET, STRING, Word
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import ANY_CALLEE, Fact, kind_of, quote
from aletheia.code.languages import is_code
from aletheia.text.terms import identifier_parts

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_WITH_A_UNIT = (
    re.compile(rf"(?P<amount>{_NUMBER})(?: \* |\.)(?P<unit>[^\W\d][\w.]*)(?:\(\))?"),
    re.compile(rf"(?P<unit>[\w.]+) \* (?P<amount>{_NUMBER})"),
    re.compile(rf"(?:[\w.]+\((?=\w+: ))?(?P<unit>[\w.]+)(?:\(|: )(?P<amount>{_NUMBER})\)"),
)
_GIVING_A_PART = {"default", "sets", "lists", "passes", "compares", "returns", "includes"}
_STATUSES = {str(int(status)): squeezed(status.name) for status in HTTPStatus}
_COUNTING_UP_TO = ("range",)  # a second argument changes what the first one means
_LONGEST_QUANTITY = 16  # in characters


def gives_a_part(fact: Fact) -> bool:
    """Tell whether the fact says what its value is for, as a bare use or a signature does not."""
    return fact.verb in _GIVING_A_PART and fact.name not in ("parameters", "members")


def text_of(value: str) -> str | None:
    """Return the content of a value that is a string."""
    if kind_of(value) != "string":
        return None
    try:
        return str(json.loads(value))
    except ValueError:
        return None


def quantity_of(value: str, site: Site) -> Quantity | None:
    """Return the amount in `30`, `30 * time.Second`, `from_secs(30)` or `"30s"`."""
    if kind_of(value) == "number":
        units = (quantities.unit_named(name) for name in site.names)
        return Quantity(Fraction(value), next(filter(None, units), None))
    for pattern in _WITH_A_UNIT:
        match = pattern.fullmatch(value)
        if match and (unit := quantities.unit_named(leaf_of(match["unit"]))):
            return Quantity(Fraction(match["amount"]), unit)
    text = text_of(value)
    if text and text[0].isdigit() and len(text) <= _LONGEST_QUANTITY:
        word, *more = split(text) or [Word(STRING, "", "")]
        if word.amount is not None and not more:
            return Quantity(word.amount, word.unit)
    return None


def is_it(word: Word, value: str, site: Site, label: str = "") -> bool:
    """Tell whether a whole value is what the word states. `label` is the word before it."""
    if word.amount is not None:
        if coded := quantity_of(value, site):
            return quantities.agree(word.amount, word.unit, coded.amount, coded.unit)
        return kind_of(value) == "name" and _names_number(value, word, label)
    if word.kind == KEYWORD:
        said = word.text.lower()
        return value == ("null" if said in NULLS else said)
    if word.kind == SNIPPET:
        return as_code(word.text) in (as_code(value), as_code(text_of(value) or ""))
    text = text_of(value)
    if word.kind == STRING and word.in_quotes:
        return word.text == text or word.text == value or quote(word.text) == value
    if text is not None:
        return word.text == text or squeezed(word.text) == (squeezed(text) or None)
    return kind_of(value) in ("name", "number") and _names(value, word)


def as_code(text: str) -> str:
    """Return code without what differs between its languages and layouts."""
    bare = re.sub(r"[\s'\"`$]|\b(?:self|this)\.", "", text.replace("::", ".")).lower()
    return re.sub(r"\b(?:none|nil)\b", "null", bare).replace("===", "==").replace("!==", "!=")


def mention_in(word: Word, site: Site) -> Fact | None:
    """Return the fact that a longer string has the word's text in it, if this one has."""
    if site.fact.verb != "says" or not word.text.strip():
        return None
    for text in (word.written, word.text) if word.kind == NUMBER else (word.text,):
        wanted = Fact("mentions", value=quote(text))
        if bears_out(site.fact, site.fact.value, wanted):
            return wanted
    return None


def fact_at(site: Site, value: str) -> Fact:
    """Return what to store of a site: enough to tell it, and nothing that a refactoring changes."""
    fact = replace(site.fact.unplaced(), value=value, target=leaf_of(site.fact.target))
    if fact.verb == "compares":
        return replace(fact, name="")
    if fact.position:
        return _argument(site, fact)
    fact = replace(fact, name=_shortest_name(site))
    if fact.target and fact.verb in ("sets", "lists"):
        # An entry outlives a renamed callee, unless the callee alone tells it from another.
        loose = replace(fact, target=ANY_CALLEE)
        namesakes = site.area.file.about(site.holder, loose)
        if all(other.target == site.fact.target for other in namesakes if other.value == value):
            return loose
    return fact


def _argument(site: Site, fact: Fact) -> Fact:
    """Keep an argument's position only if a literal beside it could swap places with it."""
    calls = (
        other.fact
        for other in reversed(site.area.sites)
        if (other.fact.verb, other.fact.name) == ("calls", site.fact.target)
        and other.fact.start_byte <= site.fact.start_byte < other.fact.end_byte
    )
    call = next(calls, None)
    arguments = members_of(call.value) if call else []
    if fact.target in _COUNTING_UP_TO and len(arguments) == 1:
        return Fact("calls", fact.target, f"({fact.value})")
    numbers = [argument for argument in arguments if kind_of(argument) == "number"]
    return (
        fact if kind_of(fact.value) == "number" and len(numbers) > 1 else replace(fact, position=0)
    )


def _shortest_name(site: Site) -> str:
    """Return the shortest ending of the site's name that no other setting beside it has."""
    fact, file = site.fact, site.area.file
    if not fact.name or not is_code(file.path):
        return fact.name
    parts = fact.name.split(".")
    for count in range(1, len(parts)):
        name = ".".join(parts[-count:])
        namesakes = file.about(site.holder, replace(fact, name=name))
        if all(other.name == fact.name for other in namesakes):
            return name
    return fact.name


def _names(value: str, word: Word) -> bool:
    """Tell whether a name is the word, or ends in it as `SigningMethodHS256` does."""
    said = squeezed(word.parts[-1]) if word.parts else ""
    if squeezed(word.text) == squeezed(value) or said == squeezed(leaf_of(value)):
        return bool(said)
    parts = identifier_parts(leaf_of(value))
    endings = {"".join(parts[at:]).lower() for at in range(len(parts))}
    return word.is_a_code and said in endings


def _names_number(name: str, word: Word, label: str) -> bool:
    """Tell whether it is as 404 is in `StatusNotFound`, and "TLS 1.2" in `VersionTLS12`."""
    spelled = squeezed(name)
    if word.unit or leaf_of(name).islower():
        return False
    if label.isalpha() and spelled.endswith(squeezed(label + word.text)):
        return True
    status = _STATUSES.get(word.text)
    return bool(status and re.search(rf"(status|http)(code)?({status}$|{word.text})", spelled))
