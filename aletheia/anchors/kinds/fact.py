"""`fact:PATH::NAME::SPELLING` holds while the parser sees that fact in the declaration."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from aletheia.anchors.anchor import Anchor, Broken, Changes, CheckResult, Evidence, Place, Relocator
from aletheia.anchors.fact.search import match_of
from aletheia.anchors.fact.status import StoredFact, status_of
from aletheia.code import names
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Memory

_VIA = "\nvia "


class FactAnchor(StoredFact):
    """With no name, it is about the whole file."""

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

    def check(self, evidence: Evidence) -> CheckResult:
        status = status_of(evidence, self)
        return CheckResult(status.pointers, status.doubts, status.changed_lines)

    def as_meant(self, symbols: Symbols) -> Self:
        anchor = self._with_whole_name()
        try:
            spelling = Fact.parse(anchor.spelling).spelling()
        except ValueError as error:
            raise AletheiaError(f"`{anchor.spelling}` is no fact: {error}") from None
        name = names.resolve(symbols, self.path, anchor.name) if anchor.name else ""
        return replace(anchor, name=name, spelling=spelling).as_it_holds(symbols)

    def as_it_holds(self, symbols: Symbols) -> Self:
        """Return it with the files of its constants. Raises unless it holds beyond doubt."""
        alone = Evidence(symbols, Memory("ID", "", "", exact_names=True), [self])
        try:
            status = status_of(alone, self)
        except Broken as broken:
            doubts = [broken.refusal]
        else:
            doubts = list(status.doubts)
        if doubts:
            raise AletheiaError(f"anchor {self} does not hold: {doubts[0]}")
        return replace(self, via=status.via)

    def renewed(self, evidence: Evidence) -> list[Anchor]:
        """Return it where it is seen today, or nothing if it is seen nowhere."""
        status = status_of(evidence, self)
        if status.place is None:
            return []
        return [self.at(status.place).as_it_holds(evidence.symbols)]

    def holder(self, symbols: Symbols, others: Sequence[Anchor], notes: object) -> str:
        return "" if self.carriers(others) else self.name

    @property
    def search_texts(self) -> list[str]:
        return [leaf_of(self.name)] if self.name else []

    def is_affected(self, changes: Changes) -> bool:
        """Any file may have its constant or its helper, unless its own file settles it."""
        if changes.touch_path(self.path):
            return True
        try:
            if self.name and not changes.symbols.declared(self.path, self.name):
                return True
            match = match_of(changes.symbols, Place(self.path, self.name), self.spelling)
        except AletheiaError:
            return True
        return not (match.lines or self.is_denial) and bool(match.leads or match.callees)

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        """Follow its declaration, unless a quote that stays as it is still leads it there."""
        for quote in self.carriers(relocator.evidence.anchors):
            if quote.relocated(relocator) == [quote]:
                return [self]
        if not self.name:
            return super().relocated(relocator)
        place = relocator.place_today(self)
        moved = self.at(place)
        if match_of(relocator.evidence.symbols, place, self.spelling).lines:
            return [moved]
        return [replace(moved, spelling=relocator.respelled(self.spelling, self.name, place.name))]

    def _with_whole_name(self) -> Self:
        """Read `bar` of `fact:a.rs::Foo::bar::calls x` as a part of the name."""
        anchor = self
        while "::" in anchor.spelling.partition(" ")[0]:
            part, _, spelling = anchor.spelling.partition("::")
            anchor = replace(anchor, name=f"{anchor.name}.{part}", spelling=spelling)
        return anchor


KIND = FactAnchor
