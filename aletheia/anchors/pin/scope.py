"""The code that a claim is about, and the facts in it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Evidence, Place
from aletheia.anchors.fact.constants import constant_for
from aletheia.anchors.fact.file_facts import FileFacts, facts_of, names_in, substituted
from aletheia.anchors.kinds.quote import Quote
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact, kind_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.text.terms import terms

Span = tuple[int, int]  # a first and a last line

_MOST_FACTS = 5000  # of one declaration
_MOST_LOOKUPS = 12  # of constants in other files


def squeezed(text: str) -> str:
    """Return the letters and digits in lower case, so that `half-even` equals `HALF_EVEN`."""
    return re.sub(r"[\W_]", "", text).lower()


@dataclass(eq=False)
class Area:
    """A declaration or a file. Outside any declaration, cited lines are all there is of it."""

    file: FileFacts
    name: str
    cited: list[Span] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return Place(self.file.path, self.name)

    @cached_property
    def kind(self) -> str:
        return next((declaration.kind for declaration in self.file.declared(self.name)), "")

    @cached_property
    def spans(self) -> list[Span]:
        if self.name:
            return [(each.start, each.end) for each in self.file.declared(self.name)]
        return self.cited or [(1, len(self.file.lines))]

    @cached_property
    def sites(self) -> list[Site]:
        facts = self.file.inside(self.name)
        if not self.name:
            facts = [fact for fact in facts if _is_in(fact.start, self.spans)]
        if len(facts) > _MOST_FACTS:
            facts = [fact for fact in facts if _is_in(fact.start, self.cited)] or facts
        return [Site(self, fact) for fact in facts[:_MOST_FACTS]]

    def text(self, spans: list[Span]) -> str:
        return "\n".join(line for start, end in spans for line in self.file.lines[start - 1 : end])


@dataclass(eq=False)
class Site:
    """One fact, where it stands."""

    area: Area
    fact: Fact

    @property
    def is_cited(self) -> bool:
        return _is_in(self.fact.start, self.area.cited)

    @cached_property
    def values(self) -> list[str]:
        """Its value as written, and then with ever more of its names replaced."""
        return list(self.area.file.values(self.fact))

    @cached_property
    def holder(self) -> str:
        """The declaration under which it is stored: its area, or the cited member of that."""
        area = self.area
        if area.kind == "function" or (area.name and not area.cited):
            return area.name
        return area.file.holder(self.fact)

    @property
    def is_own_value(self) -> bool:
        """Whether it gives the area, which is a constant or a setting, its value."""
        is_binding = self.fact.verb in ("sets", "lists", "includes", "default")
        is_named = bool(self.area.name) and leaf_of(self.fact.name) == leaf_of(self.area.name)
        return is_binding and is_named and self.area.kind != "function"

    @cached_property
    def names(self) -> list[str]:
        """What the code calls its value: a variable, a parameter, a callee or a constant."""
        fact = self.fact
        names = [leaf_of(fact.name or fact.target)]
        if fact.verb == "compares":
            names = re.findall(r"\w+", fact.name)[-2:]
        elif fact.verb == "returns":
            names = ["return"]
        if len(self.values) > 1:
            names += map(leaf_of, names_in(fact.value))
        return [name for name in names if name]

    @cached_property
    def name_terms(self) -> set[str]:
        return set(terms(" ".join(self.names)))

    @cached_property
    def near_terms(self) -> set[str]:
        line = self.area.file.lines[self.fact.start - 1]
        return set(terms(f"{self.fact.name} {self.fact.target} {line[:200]}"))

    def learn(self, name: str, value: str) -> None:
        """Take in the value that another file gives to one of its names."""
        self.values.append(substituted(self.values[-1], {name: value}.get))
        for outdated in ("names", "name_terms"):
            vars(self).pop(outdated, None)

    @property
    def shown(self) -> str:
        shown = f"`{self.area.file.shown(self.fact)}`"
        is_indirect = len(self.values) > 1 and kind_of(self.fact.value) == "name"
        return f"{shown}, where {self.fact.value} is {self.values[-1]}" if is_indirect else shown


class Scope:
    def __init__(self, symbols: Symbols, areas: list[Area]) -> None:
        self.symbols = symbols
        self.areas = areas
        self._has_followed = False

    @cached_property
    def sites(self) -> list[Site]:
        return [site for area in self.areas for site in area.sites]

    @cached_property
    def text(self) -> str:
        """All its code without comments, with its names and the values of its constants."""
        own = [f"{area.place}\n{area.text(area.spans)}" for area in self.areas]
        constants = {site.values[-1] for site in self.sites if site.fact.verb == "uses"}
        return "\n".join([*own, *constants])

    def has(self, text: str) -> bool:
        """Tell whether the text stands anywhere in it, however it is spelled."""
        return squeezed(text) in self._squeezed

    def file_has(self, text: str) -> bool:
        return squeezed(text) in self._squeezed or any(
            squeezed(text) in squeezed(file.code.decode(errors="replace"))
            for file in {area.file for area in self.areas}
        )

    @cached_property
    def _squeezed(self) -> str:
        return squeezed(self.text)

    def follow_constants(self, said: set[str]) -> None:
        """Give values to a few names from other files, the cited and the claim's own first."""
        if self._has_followed:
            return
        self._has_followed = True
        users: dict[tuple[str, str], list[Site]] = {}
        for site in self.sites:
            for name in names_in(site.values[-1]) if site.fact.verb != "says" else []:
                is_likely = leaf_of(name)[:1].isupper() or said.intersection(terms(leaf_of(name)))
                if is_likely and not site.area.file.is_bound(name, site.fact):
                    users.setdefault((site.area.file.path, name), []).append(site)

        def promise(use: tuple[str, str]) -> tuple[bool, bool, bool]:
            is_cited = any(site.is_cited for site in users[use])
            return is_cited, not said.isdisjoint(terms(use[1])), leaf_of(use[1]).isupper()

        for path, name in sorted(users, key=promise, reverse=True)[:_MOST_LOOKUPS]:
            if constant := constant_for(self.symbols, path, name):
                for site in users[path, name]:
                    site.learn(name, constant.value)


def scope_of(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> Scope:
    """Return what the anchors point to today: quoted lines, declarations, or settings files."""
    evidence = Evidence(symbols, Memory("ID", "", claim), anchors)
    quotes = [anchor for anchor in anchors if isinstance(anchor, Quote)]
    declarations = [anchor for anchor in anchors if anchor.name and not anchor.is_self_locating]
    areas: dict[Place, Area] = {}
    for anchor in [*quotes, *declarations] or filter(_is_a_file_of_settings, anchors):
        try:
            place, cited = _where(evidence, anchor)
            if place not in areas:
                areas[place] = Area(facts_of(symbols, place.path), place.name)
            areas[place].cited += cited
        except AletheiaError:
            continue  # its own check reports that
    return Scope(symbols, list(areas.values()))


def _where(evidence: Evidence, anchor: Anchor) -> tuple[Place, list[Span]]:
    if isinstance(anchor, Quote):
        quoted = anchor.check(evidence).pointers[0]
        return anchor.carried_places(evidence)[0], [(quoted.start, quoted.end)]
    return (places.place_of(evidence, anchor) if anchor.name else Place(anchor.path, "")), []


def _is_a_file_of_settings(anchor: Anchor) -> bool:
    is_one_file = not (anchor.is_glob or anchor.name) and anchor.kind in ("exists", "file")
    return is_one_file and not is_code(anchor.path)


def _is_in(line: int, spans: list[Span]) -> bool:
    return any(start <= line <= end for start, end in spans)
