"""`fact:PATH::NAME::SPELLING` holds while the parser sees that fact in the declaration.

Take `calls range with (5)`. It holds while the declaration has `range(5)`, or `range(TRIES)` with
a constant of 5. It is in doubt if only a helper has that, or only code that never runs. By itself
it fails otherwise. Beside a quote, which shows the reader what changed, it fails only if the code
plainly has another value, such as `range(3)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from aletheia.anchors import diff, places
from aletheia.anchors.anchor import Anchor, Broken, Changes, CheckResult, Evidence, Place, Relocator
from aletheia.anchors.fact import file_facts
from aletheia.anchors.fact.search import Match, match_of, parsed_fact
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact
from aletheia.code.names import resolve
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Missing
from aletheia.model import Memory, Pointer

_VIA = "\nvia "


@dataclass(frozen=True)
class FactAnchor(Anchor):
    """With no name, it is about the whole file."""

    spelling: str = ""
    via: tuple[str, ...] = ()  # the other files that declare the constants in its value

    kind = "fact"
    form = "fact:PATH::NAME::FACT, such as fact:app.py::send::calls flush"
    is_self_locating = True
    is_pin = True

    @classmethod
    def parse(cls, text: str, root: str | None) -> Self:
        heading, *via = text.strip().split(_VIA)
        path, _, rest = heading.partition("::")
        name, _, spelling = rest.partition("::")
        if not path.strip() or not spelling.strip():
            raise AletheiaError(f"anchor {'fact:' + text!r} is incomplete; write {cls.form}")
        paths = [cls.parse_path(each.strip(), root) for each in (path, *via)]
        return cls(paths[0], name.strip(), spelling=spelling.strip(), via=tuple(paths[1:]))

    def __str__(self) -> str:
        return _VIA.join([f"{self.kind}:{self.path}::{self.name}::{self.spelling}", *self.via])

    @property
    def heading(self) -> str:
        return " via ".join([str(replace(self, via=())), *self.via])

    def kept_code(self) -> str:
        return self.spelling

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *self.via)

    @property
    def is_denial(self) -> bool:
        return self.spelling.startswith("never ")

    def carriers(self, anchors: Sequence[Anchor]) -> list[Anchor]:
        """Return the quotes that it goes with: those of its declaration, or of one around it."""
        quotes = [other for other in anchors if other.is_quote and other.path == self.path]
        return [each for each in quotes if not each.name or places.is_in(self, each)]

    def check(self, evidence: Evidence) -> CheckResult:
        status = _status_of(evidence, self)
        return CheckResult(status.pointers, status.doubts, status.changed_lines)

    def as_meant(self, symbols: Symbols) -> Self:
        """Read `bar` of `fact:a.rs::Foo::bar::calls x` as a part of the name."""
        inner = self.spelling.partition(" ")[0].split("::")[:-1]
        spelling = parsed_fact(self.spelling.split("::", len(inner))[-1]).spelling()
        name = ".".join([self.name, *inner])
        name = resolve(symbols, self.path, name) if name else ""
        return replace(self, name=name, spelling=spelling).as_it_holds(symbols)

    def as_it_holds(self, symbols: Symbols) -> Self:
        """Return it with the files of its constants. Raises unless it holds beyond doubt."""
        alone = Evidence(symbols, Memory("ID", "", "", exact_names=True), [self])
        try:
            status = _status_of(alone, self)
        except Broken as broken:
            raise AletheiaError(f"anchor {self} does not hold: {broken.refusal}") from None
        if status.doubts:
            raise AletheiaError(f"anchor {self} does not hold: {status.doubts[0]}")
        return replace(self, via=status.via)

    def renewed(self, evidence: Evidence) -> list[Anchor]:
        """Return it where it is seen today, or nothing if it is seen nowhere."""
        place = _status_of(evidence, self).place
        return [self.at(place).as_it_holds(evidence.symbols)] if place else []

    def holder(self, symbols: Symbols, others: Sequence[Anchor], notes: object) -> str:
        return "" if self.carriers(others) else self.name

    @property
    def search_texts(self) -> list[str]:
        return [leaf_of(self.name)] if self.name else []

    def is_affected(self, changes: Changes) -> bool:
        """Any file may have its constant or its helper, unless its own file settles it."""
        try:
            if self.name and not changes.symbols.declared(self.path, self.name):
                return True
            match = match_of(changes.symbols, self.place, self.spelling)
        except AletheiaError:
            return True
        return not (match.lines or self.is_denial) and bool(match.leads or match.callees)

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        """Follow its declaration, unless a quote that stays as it is still leads it there."""
        for quote in self.carriers(relocator.evidence.anchors):
            if quote.relocated(relocator) == [quote]:
                return [self]
        [moved] = super().relocated(relocator)
        if not self.name or match_of(relocator.evidence.symbols, moved.place, self.spelling).lines:
            return [moved]
        spelling = relocator.respelled(self.spelling, self.name, moved.name)
        return [replace(self.at(moved.place), spelling=spelling)]


class _Status(NamedTuple):
    place: Place | None  # the declaration that shows it, if any does
    pointers: list[Pointer]
    doubts: tuple[str, ...] = ()
    changed_lines: tuple[str, ...] = ()
    via: tuple[str, ...] = ()


def _status_of(evidence: Evidence, fact: FactAnchor) -> _Status:
    """Return where the fact stands. Raises Broken if it fails."""
    return evidence.once(fact, lambda: _FactSearch(evidence, fact).run())


class _FactSearch:
    def __init__(self, evidence: Evidence, fact: FactAnchor) -> None:
        self._evidence = evidence
        self._symbols = evidence.symbols
        self._lookup = file_facts.Lookup(evidence.symbols)
        self._fact = fact
        self._carriers = fact.carriers(evidence.anchors)

    def run(self) -> _Status:
        seen = {place: self._match(place) for place in self._homes()}
        if self._fact.is_denial:
            return self._denial(seen)
        for place, match in seen.items():
            if match.lines:
                at = Pointer(place.path, *match.lines[0])
                if not match.cut_off_at:
                    return _Status(place, [at])
                cause = Pointer(place.path, match.cut_off_at, match.cut_off_at)
                doubt = f"`{self._fact.spelling}` is in code that never runs, at {at}"
                return self._doubted(doubt, cause)._replace(place=place, pointers=[at])
        for place, match in seen.items():
            if status := self._through_constants(place, match):
                return status
        return self._missing(seen)

    def _homes(self) -> list[Place]:
        """Return the declarations in which to look: its own, and where its quotes now stand."""
        fact = self._fact
        if not self._carriers:
            return [places.place_of(self._evidence, fact) if fact.name else fact.place]
        homes = [fact.place] if self._exists(fact.place) else []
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

    def _denial(self, seen: dict[Place, Match]) -> _Status:
        spelling = self._fact.spelling
        for place, match in seen.items():
            if match.lines:
                at = Pointer(place.path, *match.lines[0])
                fault = f"`{spelling}` is not true of {place.worded()}: see {at}"
                if not self._is_quoted_intact():
                    raise Broken(fault)
                return self._doubted(fault, at)
        home = next(iter(seen))
        for helper in self._helpers(seen):
            if helper.path == home.path and (lines := self._match(helper).lines):
                doubt = f"`{spelling}` is not true of its helper {helper.worded()}"
                return self._doubted(doubt, Pointer(helper.path, *lines[0]))
        return _Status(home, places.lines_of(self._symbols, home))

    def _through_constants(self, place: Place, match: Match) -> _Status | None:
        """Return its status if constants from elsewhere bear it out, or raise if they deny it."""
        wanted, via = Fact.parse(self._fact.spelling), self._fact.via
        rivals: list[tuple[int, str, file_facts.Constant]] = []
        for parts, line, byte, names in match.leads:
            found = {name: self._lookup.constant(place.path, name, byte, via) for name in names}
            known = {name: constant for name, constant in found.items() if constant}
            fact = Fact(*parts)
            values = {name: constant.value for name, constant in known.items()}
            value = file_facts.substituted(fact.value, values.get)
            if known and file_facts.bears_out(fact, value, wanted):
                declared = [constant.at for constant in known.values()]
                files = tuple(sorted({at.path for at in declared} - {place.path}))
                return _Status(place, [Pointer(place.path, line, line), *declared], via=files)
            rivals += [(line, value, constant) for constant in known.values()]
        for line, value, constant in rivals if match.rival else []:
            is_meant = self._is_quoted(place.path, line) or len(match.leads) == 1
            is_another = file_facts.is_another_value(value, wanted.value)
            if is_meant and (is_another or not self._carriers):
                instead = f"{match.rival[1]} with `{constant.shown}`"
                raise _fact_gone(place, self._fact.spelling, instead)
        return None

    def _missing(self, seen: dict[Place, Match]) -> _Status:
        """Tell a fact that is contradicted from one that is gone, or only out of sight."""
        home, match = max(seen.items(), key=lambda pair: pair[1].is_contradicted)
        line, instead, value = match.rival or (0, "", "")
        spelling = self._fact.spelling
        gone = _fact_gone(home, spelling, instead)
        is_intact = self._is_quoted_intact()
        is_still_quoted = any(self._is_quoted(home.path, trace) for trace in match.traces)
        if is_intact and is_still_quoted and not match.is_contradicted:
            return _Status(None, [])  # as when a local was renamed
        if is_intact and match.has_constant:
            raise gone  # by what its quotes do not hold
        for helper in [] if match.is_contradicted else self._helpers(seen):
            if lines := self._match(helper).lines:
                doubt = f"`{spelling}` is now out of sight, in the helper {helper.worded()}"
                return self._doubted(doubt, Pointer(helper.path, *lines[0]))._replace(place=helper)
        is_in_its_place = self._is_quoted(home.path, line) and not match.traces
        is_another = file_facts.is_another_value(value, Fact.parse(spelling).value)
        is_replaced = is_another and (match.is_contradicted or is_in_its_place)
        if not self._carriers or (is_replaced and not is_intact):
            raise gone
        return self._doubted(str(gone), *self._causes(home, match))

    def _causes(self, home: Place, match: Match) -> list[Pointer]:
        """Return the lines that now decide what stands in the fact's place, outside its quotes."""
        lines = [*match.setters, *match.rival[:1], *match.traces]
        causes = [Pointer(home.path, line, line) for line in lines]
        for _, _, byte, names in match.leads[:1]:
            constant = self._lookup.constant(home.path, names[0], byte, self._fact.via)
            imports = self._lookup.imports(home.path, names[0], byte)
            causes = [*([constant.at] if constant else imports), *causes]
        return [cause for cause in causes if not self._is_quoted(cause.path, cause.start)][:1]

    def _doubted(self, reason: str, *causes: Pointer) -> _Status:
        """Return a doubt with today's lines, unless a quote already shows what has changed."""
        if any(quote.changed_lines for quote in self._quotes()):
            return _Status(None, list(causes), (reason,))
        view = self._symbols.view
        today = [view.source(at.path).split(b"\n")[at.start - 1] for at in causes]
        now = [line.decode(errors="replace").strip() for line in today]
        changed = diff.changed_lines([] if now else [self._fact.spelling], now)
        return _Status(None, list(causes), (reason,), tuple(changed))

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


def _fact_gone(place: Place, spelling: str, instead: str) -> Broken:
    """`instead` is today's code, in backticks."""
    gone = f"{place.worded()} no longer shows `{spelling}`"
    missing = f"{place.worded()} does not show `{spelling}`"
    if instead:
        return Broken(f"{gone}; it now has {instead}", refusal=f"{missing}; it has {instead}")
    return Broken(gone, refusal=missing)
