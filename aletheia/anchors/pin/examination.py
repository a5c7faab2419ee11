"""Holding the values, names and lists that a claim states against its code.

In "send has a timeout of 30", the label of 30 is "timeout". A place that the code calls so is
pinned if it has 30. It contradicts the claim only if the wording is a plain statement, every such
place plainly has another value, and neither value turns up where it could explain the other.
"""

import json
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from aletheia.anchors.anchor import Anchor
from aletheia.anchors.pin.scope import WORDS, Findings, Pin, Site, areas_of, squeezed
from aletheia.claims import quantities
from aletheia.claims import words as reader
from aletheia.claims.quantities import Quantity
from aletheia.claims.words import Word, ends_clause, is_content, prose_at, tokenize
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact, kind_of
from aletheia.code.symbols import Symbols
from aletheia.text.display import listed
from aletheia.text.terms import identifier_parts, stems, terms

_VERBS = {word: verb for verb in ("calls", "raises", "extends", "returns") for word in WORDS[verb]}
_FEWEST_LISTED = 3
_AMOUNT = r"(?P<amount>-?\d+(?:\.\d+)?)"
_WITH_A_UNIT = (
    re.compile(rf"{_AMOUNT}(?: \* |\.)(?P<unit>[^\W\d][\w.]*)(?:\(\))?"),
    re.compile(rf"(?P<unit>[\w.]+) \* {_AMOUNT}"),
    re.compile(rf"(?:[\w.]+\((?=\w+: ))?(?P<unit>[\w.]+)(?:\(|: ){_AMOUNT}\)"),
)
_NUMBER = re.compile(r"(?<![\w.])\d[\w.]*")
# Digits that another locale groups or parts otherwise: 0,19 and 10.000 and 10 000.
_FOREIGN_NUMBER = re.compile(
    r"(?<![\d.,])(?:[1-9]\d{0,2}(?:[.'’ \xa0\u202f]\d{3})+(?:,\d+)?"
    r"|0,\d+|\d+,(?!\d{3}(?!\d))\d+)(?!\d)"
)
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_STATUS = re.compile(r"[2-5]\d\d")
_LOOP = re.compile(r"\s*(?:for|while)\b")


def examine(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> Findings:
    """Return what can be pinned in the code that the anchors point to, and what it contradicts."""
    findings = Findings(claim, areas_of(symbols, claim, anchors))
    if findings.areas:
        _examine_values(findings)
        _examine_names(findings)
        _examine_lists(findings)
    return findings


def _examine_values(findings: Findings) -> None:
    foreign = [match.span() for match in _FOREIGN_NUMBER.finditer(findings.claim)]
    for at, word in enumerate(findings.words):
        is_foreign = any(start < word.end and word.start < end for start, end in foreign)
        is_a_value = word.is_value or word.kind in (reader.NAME, reader.FILE)
        if is_a_value and not (word.negated or word.supposed or is_foreign):
            _ClaimedValue(findings, at).examine()


class _ClaimedValue:
    def __init__(self, findings: Findings, at: int) -> None:
        self._findings = findings
        self._words = words = findings.words
        self._at = at
        self._word = words[at]
        self._sites = [site for site in findings.sites if site.gives_a_value]
        before = at - 1
        while prose_at(words, before) in WORDS["links"] | WORDS["states"]:
            before -= 1
        if [prose_at(words, before - 2), prose_at(words, before - 1)] == ["parameter", "of"]:
            before -= 3  # "the timeout parameter of send is 30"
        self._links = {word.prose for word in words[before + 1 : at]}
        self._label = words[before] if before >= 0 and is_content(words[before]) else None
        self._noun = prose_at(words, at + 1)  # as in "5 retries"

    def examine(self) -> None:
        findings, word = self._findings, self._word
        named = self._named_sites()
        alike = [site for site in self._sites if self._is_of_its_kind(site)]
        if having := [site for site in named or alike if _is_it(word, site)]:
            self._pin(having, self._label if named else None)
            return
        if named and self._is_plainly_stated():
            rivals, is_sure = named, True
        elif self._counts and any(map(_is_a_loop, alike)):
            rivals, is_sure = _if_unanimous(list(filter(_is_a_loop, alike))), True
        elif findings.is_one_statement and word.firm and self._is_a_setting():
            rivals, is_sure = _if_unanimous(alike), False
        else:
            return
        if not rivals or not all(map(self._differs, rivals)) or self._claim_has_too(rivals):
            return
        if (is_sure and findings.is_one_statement) or not self._code_has_too():
            findings.contradict(word, rivals[0].area, rivals[0].shown)

    def _named_sites(self) -> list[Site]:
        """Return the places that give the label a value, and do not only test it or hand it on."""
        label = self._label
        if label is None or self._counts:
            return []
        named = [site for site in self._sites if _is_called(site, label)]
        named = [site for site in named if site.fact.verb != "compares"]
        return [site for site in named if leaf_of(site.value) not in site.names]

    def _is_a_setting(self) -> bool:
        """Tell "waits 5 seconds" from "takes 5 seconds", which no line of code need say."""
        if not self._word.unit:
            return True
        said = terms(self._findings.claim)
        return not set(stems(list(WORDS.get(self._word.unit.measure, ())))).isdisjoint(said)

    def _pin(self, sites: list[Site], label: Word | None) -> None:
        said = [self._word, *([label] if label else [])]
        said += [word for word in self._words if self._counts and word.prose in WORDS["tries"]]
        if any(word.prose.startswith("default") for word in self._words):
            sites = [site for site in sites if site.fact.verb == "default"] or sites
        if self._counts:
            sites = list(filter(_is_a_loop, sites)) or sites
        if len(sites) == 1:  # of several, the claim may mean only one
            self._findings.pins.append(Pin(sites[0], sites[0].stored(), tuple(said)))

    @property
    def _counts(self) -> bool:
        """Whether it is as in "tries 5 times" or "5 attempts", and not "5 times faster"."""
        if self._word.kind != reader.NUMBER or self._noun not in WORDS["tries"]:
            return False
        return any(word.prose in WORDS["tries"] - {"times", "次"} for word in self._words)

    def _is_of_its_kind(self, site: Site) -> bool:
        """Tell whether the place holds the sort of thing that it is: a count, a time, a status."""
        word = self._word
        parts = {part.lower() for name in site.names for part in identifier_parts(name)}
        if self._counts:
            return _is_a_loop(site) or not parts.isdisjoint(WORDS["tries"])
        if word.unit:
            coded = _quantity_of(site)
            if coded and coded.unit:
                return coded.unit.measure == word.unit.measure
            return not parts.isdisjoint(WORDS.get(word.unit.measure, ()))
        if word.kind == reader.NUMBER and self._label and self._label.prose == "status":
            return "exit" in parts or bool(_STATUS.fullmatch(site.value))
        if word.kind == reader.NUMBER and self._noun == "characters":
            return not parts.isdisjoint(WORDS["size"])
        if word.kind == reader.FILE and not self._links.isdisjoint(("is", "as")):
            text = _text_of(site.value) or ""
            return "." in text and text.rpartition(".")[2] == word.text.rpartition(".")[2]
        is_version = _VERSION.fullmatch(word.text) is not None
        return is_version and _VERSION.fullmatch(_text_of(site.value) or "") is not None

    def _is_plainly_stated(self) -> bool:
        """Tell "X is 5" and "X defaults to 5" from "X is 5 in tests" and "set X to 5"."""
        rest = self._words[self._at + 1 :]
        if [word.prose for word in rest[:2]] == ["by", "default"]:
            rest = rest[2:]
        has_a_condition = any(word.supposed for word in rest[:3])  # as in "is 0 when it is idle"
        if has_a_condition or (rest and not ends_clause(rest[0])):
            return False
        if not self._links.isdisjoint(WORDS["states"]):
            return True
        # With no verb of its own, it may be a setting that the reader could choose.
        earlier = [word for word in self._words if self._label and word.end <= self._label.start]
        is_a_choice = any(word.prose in WORDS["choices"] for word in earlier)
        return self._findings.is_one_statement and not is_a_choice and self._word.text != "0"

    def _differs(self, site: Site) -> bool:
        """Tell whether the place plainly has another value of the same type."""
        word, value = self._word, site.value
        if word.kind == reader.KEYWORD:
            return {word.text.lower(), value} == {"true", "false"}
        if word.amount is not None:
            coded = _quantity_of(site)
            if coded is None or coded.amount <= 0:  # which often stands for "not set"
                return False
            return not self._may_mean(site, word.amount, coded)
        text = _text_of(value)
        if not text:
            return False
        is_in_capitals = word.text.isupper() and text.isupper()
        is_verbatim = is_in_capitals or word.kind in (reader.STRING, reader.FILE)
        said, coded_text = squeezed(word.text), squeezed(text)
        return is_verbatim and said not in coded_text and coded_text not in said

    def _may_mean(self, site: Site, said: Fraction, coded: Quantity) -> bool:
        """Tell whether the two numbers could be one, in another unit or counted from zero."""
        if self._counts or site.fact.verb == "compares":
            is_exact = site.fact.target == "range" and "retr" not in self._findings.claim.lower()
            if abs(said - coded.amount) == 1 and not is_exact:
                return True
        unit = self._word.unit
        if coded.unit or not unit:
            return False
        units = (each for each in quantities.UNITS.values() if each.measure == unit.measure)
        return any(quantities.agree(said, unit, coded.amount, each) for each in units)

    def _claim_has_too(self, rivals: list[Site]) -> bool:
        """Tell whether the claim also gives the code's value, and not for some other name."""
        for at, word in enumerate(self._words):
            name = self._words[at - 2] if at > 1 and self._words[at - 2].looks_like_code else None
            is_anothers = name and self._label and name.text != self._label.text
            if word.is_value and not is_anothers and any(_is_it(word, site) for site in rivals):
                return True
        return False

    def _code_has_too(self) -> bool:
        """Tell whether the stated value stands somewhere nearby, which the claim may mean."""
        findings, word = self._findings, self._word
        if word.kind == reader.KEYWORD:
            return False
        if word.amount is None:
            return findings.code_has(word.text)
        numbers = _NUMBER.findall(" ".join(area.surroundings for area in findings.areas))
        amounts = filter(None, map(quantities.amount, numbers))
        return any(quantities.agree(word.amount, word.unit, each, None) for each in amounts)


def _is_it(word: Word, site: Site) -> bool:
    """Tell whether the place has the very value that the word states."""
    if word.amount is not None:
        coded = _quantity_of(site)
        return bool(coded and quantities.agree(word.amount, word.unit, coded.amount, coded.unit))
    if word.kind == reader.KEYWORD:
        return site.value == ("null" if word.text.lower() in reader.NULLS else word.text.lower())
    return word.text == _text_of(site.value)


def _is_called(site: Site, label: Word) -> bool:
    """Tell whether the label is the place's name, or an ordinary word for the end of that name."""
    if label.kind not in (reader.NAME, reader.PLAIN) or not label.parts:
        return False
    for name in site.names:
        if squeezed(name) == squeezed(label.parts[-1]):
            return True
        parts = [part.lower() for part in identifier_parts(name)]
        parts = [part for part in parts if not quantities.unit_by_itself(part)]
        has_its_ending = stems(parts[-1:]) == stems([label.prose])
        if label.kind == reader.PLAIN and site.fact.name and has_its_ending:
            return True
    return False


def _is_a_loop(site: Site) -> bool:
    """Tell whether it is the bound of a loop, as in `range(5)` or `for i := 0; i < 5; i++`."""
    if site.fact.verb == "compares":
        return bool(_LOOP.match(site.area.file.lines[site.fact.start - 1]))
    return site.fact.target == "range" and len(site.area.file.arguments_with(site.fact)) == 1


def _if_unanimous(sites: list[Site]) -> list[Site]:
    return sites if len({site.value for site in sites}) == 1 else []


def _text_of(value: str) -> str | None:
    try:
        return str(json.loads(value)) if kind_of(value) == "string" else None
    except ValueError:
        return None


def _quantity_of(site: Site) -> Quantity | None:
    """Return the amount in `30`, `30 * time.Second`, `from_secs(30)` or `"30s"`."""
    if kind_of(site.value) == "number":
        units = (quantities.unit_named(name) for name in site.names)
        return Quantity(Fraction(site.value), next(filter(None, units), None))
    for pattern in _WITH_A_UNIT:
        match = pattern.fullmatch(site.value)
        if match and (unit := quantities.unit_named(leaf_of(match["unit"]))):
            return Quantity(Fraction(match["amount"]), unit)
    text = _text_of(site.value) or ""
    if re.fullmatch(r"\d{1,12}(?: ?[A-Za-z]{1,8})?", text):
        word, *more = tokenize(text)
        if word.amount is not None and not more:
            return Quantity(word.amount, word.unit)
    return None


def verb_for(words: list[Word], at: int) -> str:
    """Return the fact's verb for the `flush` of "calls flush" or "flush is called by"."""
    if (prose_at(words, at + 1), prose_at(words, at + 3)) == ("is", "by"):
        return _VERBS.get(prose_at(words, at + 2), "")
    before = at - 2 if prose_at(words, at - 1) in ("a", "an", "the", "of", "from") else at - 1
    return _VERBS.get(prose_at(words, before), "")


def _examine_names(findings: Findings) -> None:
    """Pin what the claim says is called, raised, extended or returned, or find what replaced it."""
    words = findings.words
    for at, word in enumerate(words):
        if (
            word.kind not in (reader.NAME, reader.PLAIN)
            or word.negated
            or word.supposed
            or not word.parts
        ):
            continue
        verb = verb_for(words, at)
        sites = [site for site in findings.sites if site.fact.verb == verb]
        name = ".".join(word.parts)
        fact = Fact(verb, value=name) if verb == "returns" else Fact(verb, name)
        if site := next((site for site in sites if site.fact.shows(fact)), None):
            said = [each for each in words[max(at - 2, 0) : at + 3] if each.prose in WORDS[verb]]
            findings.pins.append(Pin(site, fact, (*said, word)))
        elif findings.is_one_statement and (other := _in_its_place(findings, at)):
            findings.contradict(word, other.area, other.shown)


def _in_its_place(findings: Findings, at: int) -> Site | None:
    """Return the `addFirst` that stands for the claim's `addLast`, which the code has nowhere."""
    word = findings.words[at]
    said = identifier_parts(word.parts[-1])
    before = prose_at(findings.words, at - 1)
    is_an_object = verb_for(findings.words, at) or before in ("with", "uses", "is", "the")
    if not (is_an_object and word.looks_like_code) or findings.code_has(word.parts[-1]):
        return None
    for site in findings.sites:
        if site.fact.verb not in ("calls", "uses", "raises"):
            continue
        name = site.fact.name or site.fact.value
        own = identifier_parts(leaf_of(name))
        if len(own) < 2 or len(said) < 2 or squeezed(leaf_of(name)) in squeezed(findings.claim):
            continue
        has_its_owner = len(word.parts) > 1 and name.split(".")[-2:-1] == word.parts[-2:-1]
        if has_its_owner or own[0] == said[0] or own[-1] == said[-1]:
            return site
    return None


def _examine_lists(findings: Findings) -> None:
    """Contradict the one item of "A, B and C" that the code lacks, where it has all the others."""
    if not findings.is_one_statement:
        return
    for items in _series_in(findings.words):
        absent = [item for item in items if not findings.code_has(item.parts[-1])]
        if len(absent) != 1 or any(item.negated or item.supposed for item in items):
            continue
        others = [item.text for item in items if item not in absent]
        members = {squeezed(site.value) for site in findings.sites if site.fact.verb == "includes"}
        is_listed = absent[0] is not items[0] and members.issuperset(map(squeezed, others))
        if absent[0].kind == reader.PLAIN and not is_listed:
            continue  # it may only lead up to the list, or be another word for what the code has
        findings.contradict(absent[0], findings.areas[0], f"only {listed(others)} of those")


def _series_in(words: list[Word]) -> Iterator[list[Word]]:
    """Yield each series of single words, such as "GET, HEAD and POST"."""
    for end, word in enumerate(words[:-1]):
        if word.prose not in ("and", "or") or end < _FEWEST_LISTED:
            continue
        at = end - 2 if prose_at(words, end - 1) == "," else end - 1
        items = [words[at], words[end + 1]]
        while at > 1 and prose_at(words, at - 1) == ",":
            at -= 2
            items.insert(0, words[at])
        is_a_word = [is_content(item) and bool(item.parts) for item in items]
        # An ordinary word after the last item may be the rest of it: "GET, HEAD and other verbs".
        is_closed = (
            end + 2 == len(words) or ends_clause(words[end + 2]) or items[-1].kind != reader.PLAIN
        )
        if len(items) >= _FEWEST_LISTED and all(is_a_word) and is_closed:
            yield items
