"""Where a fact stands today, and what there is to doubt about it.

Take `calls range with (5)`. It holds while the declaration has `range(5)`, or `range(TRIES)` with
a constant of 5. It is in doubt if only a helper has that, or only code that never runs. By itself
it fails otherwise. Beside a quote, which shows the reader what changed, it fails only if the code
plainly has another value, such as `range(3)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aletheia.anchors import diff, places
from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Place
from aletheia.anchors.fact.file_facts import bears_out, is_another_value, substituted
from aletheia.anchors.fact.lookup import Constant, Lookup
from aletheia.anchors.fact.search import Match, match_of
from aletheia.code.facts import Fact
from aletheia.errors import Missing
from aletheia.model import Pointer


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


class FactStatus(NamedTuple):
    place: Place | None  # the declaration that shows it, if any does
    pointers: list[Pointer]
    doubts: tuple[str, ...] = ()
    changed_lines: tuple[str, ...] = ()
    via: tuple[str, ...] = ()


def status_of(evidence: Evidence, fact: StoredFact) -> FactStatus:
    """Return where the fact stands. Raises Broken if it fails."""
    return evidence.once(fact, lambda: _FactSearch(evidence, fact).run())


class _FactSearch:
    def __init__(self, evidence: Evidence, fact: StoredFact) -> None:
        self._evidence = evidence
        self._symbols = evidence.symbols
        self._lookup = Lookup(evidence.symbols)
        self._fact = fact
        self._carriers = fact.carriers(evidence.anchors)

    def run(self) -> FactStatus:
        seen = {place: self._match(place) for place in self._homes()}
        if self._fact.is_denial:
            return self._denial(seen)
        for place, match in seen.items():
            if match.lines:
                at = Pointer(place.path, *match.lines[0])
                if not match.cut_off_at:
                    return FactStatus(place, [at])
                cause = _line(place.path, match.cut_off_at)
                doubted = self._doubted(
                    f"`{self._fact.spelling}` is in code that never runs, at {at}", cause
                )
                return doubted._replace(place=place, pointers=[at])
        for place, match in seen.items():
            if status := self._through_constants(place, match):
                return status
        return self._missing(seen)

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

    def _match(self, place: Place) -> Match:
        return match_of(self._symbols, place, self._fact.spelling)

    def _denial(self, seen: dict[Place, Match]) -> FactStatus:
        spelling = self._fact.spelling
        for place, match in seen.items():
            if match.lines:
                at = Pointer(place.path, *match.lines[0])
                if not self._is_quoted_intact():
                    raise Broken(denial_broken(place, spelling, at))
                return self._doubted(denial_broken(place, spelling, at), at)
        home = next(iter(seen))
        for helper in self._helpers(seen):
            if helper.path == home.path and (lines := self._match(helper).lines):
                at = Pointer(helper.path, *lines[0])
                return self._doubted(
                    f"`{spelling}` is not true of its helper {helper.worded()}", at
                )
        return FactStatus(home, places.lines_of(self._symbols, home))

    def _through_constants(self, place: Place, match: Match) -> FactStatus | None:
        """Return its standing if constants from elsewhere bear it out, or raise if they deny it."""
        wanted = Fact.parse(self._fact.spelling)
        rivals: list[tuple[int, str, Constant]] = []
        for parts, line, byte, names in match.leads:
            found = (
                self._lookup.constant(place.path, name, byte, self._fact.via) for name in names
            )
            known = {name: each for name, each in zip(names, found, strict=True) if each}
            fact = Fact(*parts)
            value = substituted(fact.value, {name: known[name].value for name in known}.get)
            if known and bears_out(fact, value, wanted):
                declared = [constant.at for constant in known.values()]
                via = tuple(sorted({at.path for at in declared} - {place.path}))
                return FactStatus(place, [_line(place.path, line), *declared], via=via)
            rivals += [(line, value, constant) for constant in known.values()]
        for line, value, constant in rivals if match.rival else []:
            is_meant = self._is_quoted(place.path, line) or len(match.leads) == 1
            if is_meant and (not self._carriers or is_another_value(value, wanted.value)):
                instead = f"{match.rival[1]} with `{constant.shown}`"
                raise fact_gone(place, self._fact.spelling, instead)
        return None

    def _missing(self, seen: dict[Place, Match]) -> FactStatus:
        """Tell a fact that is contradicted from one that is gone, or only out of sight."""
        home, match = max(seen.items(), key=lambda pair: pair[1].is_contradicted)
        line, instead, value = match.rival or (0, "", "")
        gone = fact_gone(home, self._fact.spelling, instead)
        is_intact = self._is_quoted_intact()
        is_still_quoted = any(self._is_quoted(home.path, trace) for trace in match.traces)
        if is_intact and is_still_quoted and not match.is_contradicted:
            return FactStatus(None, [])  # as when a local was renamed
        if is_intact and match.has_constant:
            raise gone  # by what its quotes do not hold
        for helper in [] if match.is_contradicted else self._helpers(seen):
            if lines := self._match(helper).lines:
                doubt = (
                    f"`{self._fact.spelling}` is now out of sight, in the helper {helper.worded()}"
                )
                return self._doubted(doubt, Pointer(helper.path, *lines[0]))._replace(place=helper)
        is_in_its_place = self._is_quoted(home.path, line) and not match.traces
        is_replaced = (match.is_contradicted or is_in_its_place) and is_another_value(
            value, Fact.parse(self._fact.spelling).value
        )
        if not self._carriers or (is_replaced and not is_intact):
            raise gone
        return self._doubted(str(gone), *self._causes(home, match))

    def _causes(self, home: Place, match: Match) -> list[Pointer]:
        """Return the lines that now decide what stands in the fact's place, outside its quotes."""
        lines = [*match.setters, *match.rival[:1], *match.traces]
        causes = [_line(home.path, line) for line in lines]
        for _, _, byte, names in match.leads[:1]:
            constant = self._lookup.constant(home.path, names[0], byte, self._fact.via)
            imports = self._lookup.imports(home.path, names[0], byte)
            causes = [*([constant.at] if constant else imports), *causes]
        return [cause for cause in causes if not self._is_quoted(cause.path, cause.start)][:1]

    def _doubted(self, reason: str, *causes: Pointer) -> FactStatus:
        """Return a doubt with today's lines, unless a quote already shows what has changed."""
        if any(quote.changed_lines for quote in self._quotes()):
            return FactStatus(None, list(causes), (reason,))
        view = self._symbols.view
        today = [view.source(at.path).split(b"\n")[at.start - 1] for at in causes]
        now = [line.decode(errors="replace").strip() for line in today]
        changed = diff.changed_lines([] if now else [self._fact.spelling], now)
        return FactStatus(None, list(causes), (reason,), tuple(changed))

    def _quotes(self) -> list[CheckResult]:
        return [quote.check(self._evidence) for quote in self._carriers]

    def _is_quoted_intact(self) -> bool:
        return bool(self._carriers) and not any(quote.is_edited for quote in self._quotes())

    def _is_quoted(self, path: str, line: int) -> bool:
        quoted = [pointer for quote in self._quotes() for pointer in quote.pointers]
        return any(at.path == path and at.start <= line <= at.end for at in quoted)

    def _helpers(self, seen: dict[Place, Match]) -> list[Place]:
        """Return the project's functions that it calls."""
        called = (
            self._lookup.function(home.path, name, byte)
            for home, match in seen.items()
            for name, byte in match.callees
        )
        return [place for place in dict.fromkeys(called) if place and place not in seen]


def _line(path: str, line: int) -> Pointer:
    return Pointer(path, line, line)


def fact_gone(place: Place, spelling: str, instead: str) -> Broken:
    """`instead` is today's code, in backticks."""
    gone = f"{place.worded()} no longer shows `{spelling}`"
    missing = f"{place.worded()} does not show `{spelling}`"
    if instead:
        return Broken(f"{gone}; it now has {instead}", refusal=f"{missing}; it has {instead}")
    return Broken(gone, refusal=missing)


def denial_broken(place: Place, spelling: str, at: Pointer) -> str:
    return f"`{spelling}` is not true of {place.worded()}: see {at}"
