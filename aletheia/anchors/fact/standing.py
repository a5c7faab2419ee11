"""Where a fact stands today, and what there is to doubt about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Broken, Evidence, Place
from aletheia.anchors.fact import reasons
from aletheia.anchors.fact.constants import Constant, constant_for
from aletheia.anchors.fact.file_facts import bears_out, substituted
from aletheia.anchors.fact.sightings import Match, sighting_of
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact
from aletheia.code.languages import language_of
from aletheia.errors import BeyondLimits, Missing
from aletheia.model import Pointer, Reason

_MOST_FILES = 40  # that are searched for a helper
_MOST_CALLEES = 12
_RARE = 3  # files that have a name


@dataclass(frozen=True)
class StoredFact(Anchor):
    spelling: str = ""
    via: tuple[str, ...] = ()  # the other files that declare the constants in its value

    @property
    def is_denial(self) -> bool:
        return self.spelling.startswith("never ")

    def carriers(self, anchors: Sequence[Anchor]) -> list[Anchor]:
        """Return the quotes that it goes with: those of its declaration, or of one around it."""
        return [
            other
            for other in anchors
            if other.kind == "quote"
            and other.path == self.path
            and (not other.name or f"{self.name}.".startswith(f"{other.name}."))
        ]


@dataclass(frozen=True)
class FactStanding:
    place: Place | None  # the declaration that shows it, if any does
    pointers: list[Pointer]
    doubts: tuple[Reason, ...] = ()
    via: tuple[str, ...] = ()


def standing_of(evidence: Evidence, fact: StoredFact) -> FactStanding:
    """Return where the fact stands. Raises Broken if it is contradicted or gone."""
    return evidence.once(fact, lambda: _FactSearch(evidence, fact).run())


class _FactSearch:
    def __init__(self, evidence: Evidence, fact: StoredFact) -> None:
        self._evidence = evidence
        self._symbols = evidence.symbols
        self._fact = fact
        self._carriers = fact.carriers(evidence.anchors)

    def run(self) -> FactStanding:
        seen = {place: self._sighting(place) for place in self._homes()}
        if self._fact.is_denial:
            return self._denial(seen)
        for place, sighting in seen.items():
            if sighting.lines:
                at = Pointer(place.path, *sighting.lines[0])
                never_runs = reasons.FactNeverRuns(self._fact.spelling, at)
                return FactStanding(place, [at], (never_runs,) if sighting.is_dead else ())
        changed: list[Constant] = []
        for place, sighting in seen.items():
            if sighting.leads and (standing := self._through_constants(place, sighting, changed)):
                return standing
        return self._missing(seen, changed)

    def _homes(self) -> list[Place]:
        """Return the declarations in which to look: its own, and where its quotes now stand."""
        fact = self._fact
        if not self._carriers:
            if not fact.name:
                return [Place(fact.path, "")]
            return [places.place_of(self._evidence, fact)]
        own = Place(fact.path, fact.name)
        homes = [own] if self._exists(own) else []
        for quote in self._carriers:
            for carried in quote.carried_places(self._evidence):
                inner = fact.name.removeprefix(quote.name).lstrip(".")
                member = Place(carried.path, ".".join(filter(None, (carried.name, inner))))
                homes.append(member if self._exists(member) else carried)
        return list(dict.fromkeys(homes))

    def _exists(self, place: Place) -> bool:
        try:
            return bool(self._symbols.declared(place.path, place.name)) or not place.name
        except Missing:
            return False

    def _sighting(self, place: Place) -> Match:
        return sighting_of(self._symbols, place, self._fact.spelling)

    def _denial(self, seen: dict[Place, Match]) -> FactStanding:
        spelling = self._fact.spelling
        for place, sighting in seen.items():
            if sighting.lines:
                at = Pointer(place.path, *sighting.lines[0])
                return self._refuted(reasons.DenialBroken(place, spelling, at), at)
        home = next(iter(seen))
        for helper in self._helpers(seen, in_other_files=False):
            if lines := self._sighting(helper).lines:
                doubt = reasons.DeniedInHelper(spelling, helper)
                return FactStanding(None, [Pointer(helper.path, *lines[0])], (doubt,))
        return FactStanding(home, places.lines_of(self._symbols, home))

    def _through_constants(
        self, place: Place, sighting: Match, others: list[Constant]
    ) -> FactStanding | None:
        """Return its standing if constants from elsewhere bear it out; else add to `others`."""
        wanted = Fact.parse(self._fact.spelling)
        among = None if self._evidence.may_search else self._fact.via
        for parts, line, names in sighting.leads:
            constants = {
                name: constant_for(self._symbols, place.path, name, among) for name in names
            }
            known = {name: constant for name, constant in constants.items() if constant}
            fact = Fact(*parts)
            value = substituted(fact.value, {name: known[name].value for name in known}.get)
            if known and bears_out(fact, value, wanted):
                declared = [constant.at for constant in known.values()]
                via = tuple(sorted({at.path for at in declared} - {place.path}))
                return FactStanding(place, [Pointer(place.path, line, line), *declared], via=via)
            others += known.values()
        return None

    def _missing(self, seen: dict[Place, Match], constants: list[Constant]) -> FactStanding:
        """Tell a fact that is contradicted or gone from one that is only out of sight."""
        home, sighting = max(seen.items(), key=lambda pair: pair[1].is_contradicted)
        gone = reasons.FactGone(home, self._fact.spelling)
        at = Pointer(home.path)
        if sighting.rival:
            line, code = sighting.rival
            gone, at = replace(gone, instead=code), Pointer(home.path, line, line)
            if constants and len(sighting.leads) == 1:
                raise Broken(replace(gone, instead=f"{code} with `{constants[0].shown}`"))
        if self._is_only_respelled(seen):
            return FactStanding(None, [])
        has_constant = sighting.has_constant or (constants and self._fact.via)
        if has_constant and self._intact_quotes():
            raise Broken(gone)  # by what its quotes do not hold
        if sighting.is_contradicted:
            return self._refuted(gone, at)
        for helper in self._helpers(seen, in_other_files=self._evidence.may_search):
            if lines := self._sighting(helper).lines:
                doubt = reasons.FactInHelper(self._fact.spelling, helper)
                return FactStanding(helper, [Pointer(helper.path, *lines[0])], (doubt,))
        if self._carriers and self._has_left_a_trace(seen):
            return FactStanding(None, [], (gone,))
        return self._refuted(gone, at)

    def _refuted(self, reason: Reason, at: Pointer) -> FactStanding:
        """Raise, unless the lines that prove the claim are intact: that leaves only a doubt."""
        if not self._intact_quotes():
            raise Broken(reason)
        return FactStanding(None, [at] if at.start else [], (reason,))

    def _intact_quotes(self) -> list[Pointer]:
        """Return where its quotes stand, or nothing unless all of them are intact."""
        holdings = [quote.check(self._evidence) for quote in self._carriers]
        if any(holding.is_edited for holding in holdings):
            return []
        return [pointer for holding in holdings for pointer in holding.pointers]

    def _is_only_respelled(self, seen: dict[Place, Match]) -> bool:
        """Tell whether intact quotes still have its value, as when a local was renamed."""
        if any(sighting.is_contradicted for sighting in seen.values()):
            return False
        return any(
            quoted.path == place.path and quoted.start <= line <= quoted.end
            for quoted in self._intact_quotes()
            for place, sighting in seen.items()
            for line in sighting.traces
        )

    def _has_left_a_trace(self, seen: dict[Place, Match]) -> bool:
        nearby = [*seen, *self._helpers(seen, in_other_files=False)]
        return any(self._sighting(place).traces for place in nearby)

    def _helpers(self, seen: dict[Place, Match], *, in_other_files: bool) -> Iterator[Place]:
        """Yield the declarations that it calls, those of its own file first."""
        for home, sighting in seen.items():
            yield from (place for place in self._called(home.path, sighting) if place not in seen)
            language = language_of(home.path)
            if not (in_other_files and language and language.is_code):
                continue
            paths = self._files_to_search(sighting, language.family, home.path)
            for path in paths if len(paths) <= _MOST_FILES else []:
                if path != home.path:
                    yield from self._called(path, sighting)

    def _files_to_search(self, sighting: Match, family: str, home: str) -> list[str]:
        """Return the files with the fact's word or, as a number has none, with a rare callee."""
        in_code = self._symbols.mentions.in_code
        if sighting.word:
            return in_code(sighting.word, family, home)
        by_callee = (in_code(callee, family, home) for callee in sighting.callees[:_MOST_CALLEES])
        return sorted({path for paths in by_callee if len(paths) <= _RARE for path in paths})

    def _called(self, path: str, sighting: Match) -> list[Place]:
        try:
            outline = self._symbols.outline(path) if sighting.callees else []
        except BeyondLimits:
            return []
        names = [
            each.name for each in outline if leaf_of(each.name).lstrip("#") in sighting.callees
        ]
        return [Place(path, name) for name in dict.fromkeys(names)]
