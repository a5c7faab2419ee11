"""The code that a claim is held against, the values in it, and what is found there."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Evidence, Place
from aletheia.anchors.fact.file_facts import FileFacts, Lookup, facts_of
from aletheia.anchors.quote.quoted import Quoted
from aletheia.anchors.quote.search import status_of
from aletheia.claims.words import Word, read
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import ANY_CALLEE, Fact, kind_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.text.wordlists import word_sets

WORDS = word_sets("claims_pin")

_GIVING_A_VALUE = ("default", "sets", "lists", "passes", "compares", "returns")
_MOST_FACTS = 2000
_MOST_WORDS = 300
_SECOND_STATEMENT = re.compile(r"[.!?]\s+\S|[;:]\s|[；。]\S")


def squeezed(text: str) -> str:
    """Return the letters and digits in lower case, so that `half-even` equals `HALF_EVEN`."""
    return re.sub(r"[\W_]", "", text).lower()


@dataclass(eq=False)
class Area:
    """Some quoted lines, or else a whole declaration or a whole file of settings."""

    lookup: Lookup
    file: FileFacts
    name: str  # of the declaration around it
    start: int
    end: int
    is_quoted: bool = False

    @property
    def place(self) -> Place:
        return Place(self.file.path, self.name)

    @cached_property
    def sites(self) -> list[Site]:
        facts = self.file.at_lines(self.start, self.end)
        return [Site(self, fact) for fact in facts[:_MOST_FACTS]]

    @cached_property
    def surroundings(self) -> str:
        """Its code, with the rest of the function that it is in."""
        functions = [each for each in self.file.declared(self.name) if each.kind == "function"]
        spans = [(self.start, self.end), *((each.start, each.end) for each in functions)]
        return "\n".join(line for start, end in spans for line in self.file.lines[start - 1 : end])


@dataclass(eq=False)
class Site:
    """One fact, where it stands."""

    area: Area
    fact: Fact

    @property
    def gives_a_value(self) -> bool:
        """Whether it says what its value is for, as a bare use or a member does not."""
        return self.fact.verb in _GIVING_A_VALUE and self.fact.name not in ("parameters", "members")

    @cached_property
    def value(self) -> str:
        """Its value, with each constant replaced by what that stands for."""
        file, fact = self.area.file, self.fact
        value = file.value(fact)
        if not self.gives_a_value or kind_of(value) != "name" or file.is_bound(value, fact):
            return value
        constant = self.area.lookup.constant(file.path, value, fact.start_byte)
        return constant.value if constant else value

    @cached_property
    def names(self) -> list[str]:
        """What the code calls its value: a variable, a parameter, a callee or a constant."""
        names = [self.fact.name or self.fact.target]
        if kind_of(self.fact.value) == "name":
            names.append(self.fact.value)
        return [leaf_of(name) for name in names if name]

    @property
    def place(self) -> Place:
        """The declaration under which it is stored: its area, or the quoted member of that."""
        area = self.area
        is_a_function = any(each.kind == "function" for each in area.file.declared(area.name))
        if is_a_function or (area.name and not area.is_quoted):
            return area.place
        return Place(area.file.path, area.file.holder(self.fact))

    @property
    def shown(self) -> str:
        shown = f"`{self.area.file.shown(self.fact)}`"
        is_indirect = self.value != self.fact.value and kind_of(self.fact.value) == "name"
        return f"{shown}, where {self.fact.value} is {self.value}" if is_indirect else shown

    def stored(self) -> Fact:
        """Return what to store of it: enough to tell it, and nothing that a refactoring changes."""
        fact = replace(self.fact.unplaced(), value=self.value, target=leaf_of(self.fact.target))
        if fact.verb == "compares":
            return replace(fact, name="")
        if fact.target and fact.verb in ("sets", "lists"):
            return replace(fact, target=ANY_CALLEE)  # so that it outlives a renamed callee
        if not fact.position:
            return fact
        arguments = self.area.file.arguments_with(self.fact)
        if fact.target == "range" and len(arguments) == 1:  # a second would change its meaning
            return Fact("calls", fact.target, f"({fact.value})")
        # Its position matters only if a number beside it could swap places with it.
        numbers = [argument for argument in arguments if kind_of(argument) == "number"]
        return fact if len(numbers) > 1 else replace(fact, position=0)


def areas_of(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> list[Area]:
    """Return what the anchors point to today: quoted lines, else declarations, else settings."""
    evidence = Evidence(symbols, Memory("ID", "", claim), anchors)
    quotes = [anchor for anchor in anchors if anchor.is_quote]
    declarations = [anchor for anchor in anchors if anchor.name and not anchor.is_self_locating]
    areas: dict[tuple[str, int, int], Area] = {}
    whole_files = [anchor for anchor in anchors if anchor.kind in ("exists", "file")]
    settings = [anchor for anchor in whole_files if not is_code(anchor.path)]
    for anchor in quotes or declarations or settings:
        with suppress(AletheiaError):  # its own check reports that
            for area in _areas(evidence, anchor):
                areas.setdefault((area.file.path, area.start, area.end), area)
    return list(areas.values())


def _areas(evidence: Evidence, anchor: Anchor) -> list[Area]:
    symbols, lookup = evidence.symbols, Lookup(evidence.symbols)
    if isinstance(anchor, Quoted):
        lines = status_of(evidence, anchor).stretch
        file = facts_of(symbols, lines.path)
        return [Area(lookup, file, lines.name, lines.start, lines.end, is_quoted=True)]
    if not anchor.name:
        file = facts_of(symbols, anchor.path)
        return [Area(lookup, file, "", 1, len(file.lines))]
    place = places.place_of(evidence, anchor)
    file = facts_of(symbols, place.path)
    overloads = file.declared(place.name)
    return [Area(lookup, file, place.name, each.start, each.end) for each in overloads]


@dataclass(frozen=True)
class Pin:
    site: Site
    fact: Fact
    words: tuple[Word, ...]  # those of the claim that it accounts for


class Findings:
    def __init__(self, claim: str, areas: list[Area]) -> None:
        self.claim = claim
        self.words = read(claim)[:_MOST_WORDS]
        self.areas = areas
        self.sites = [site for area in areas for site in area.sites]
        self.pins: list[Pin] = []
        self.contradictions: list[str] = []
        # A longer claim also speaks of code that it does not cite, so less follows from it.
        self.is_one_statement = not _SECOND_STATEMENT.search(claim)

    def contradict(self, word: Word, area: Area, code_has: str) -> None:
        holder = area.name or area.file.path
        self.contradictions.append(f"the claim says {word.shown}, but {holder} has {code_has}")

    def code_has(self, text: str) -> bool:
        """Tell whether the text is in the areas, their functions or their constants."""
        return squeezed(text) in self._code

    @cached_property
    def _code(self) -> str:
        texts = [area.surroundings for area in self.areas] + [site.value for site in self.sites]
        return squeezed(" ".join(texts))
