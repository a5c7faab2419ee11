"""`symbol:PATH::NAME` holds while the file declares the name, or it has moved unchanged."""

from dataclasses import replace
from typing import Self

from aletheia.anchors import places
from aletheia.anchors.anchor import (
    SEAL_DIGITS,
    Anchor,
    Broken,
    Changes,
    CheckResult,
    Evidence,
    Place,
    Relocator,
)
from aletheia.code import keywords
from aletheia.code.languages import FORMATS, is_code, language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Unreadable
from aletheia.model import EXISTENCE, Pointer


class Symbol(Anchor):
    kind = "symbol"
    form = "symbol:PATH::NAME"
    has_seal = True
    locates_others = True
    basis = EXISTENCE

    def check(self, evidence: Evidence) -> CheckResult:
        symbols = evidence.symbols
        try:
            place = places.place_of(evidence, self)
        except (Broken, BeyondLimits):
            if lines := self._found_by_keyword(symbols):
                return CheckResult(lines)
            raise
        is_compared = evidence.seeks_edits and len(self.seal) == SEAL_DIGITS
        is_edited = is_compared and symbols.fingerprint(place.path, place.name) != self.seal
        return CheckResult(places.lines_of(symbols, place), is_edited=is_edited)

    def _found_by_keyword(self, symbols: Symbols) -> list[Pointer]:
        """Return the lines that an anchor of the first release means, which had no such reader."""
        if self.seal or language_of(self.path) not in FORMATS:
            return []
        outline = keywords.outline(symbols.view.source(self.path))
        return [
            Pointer(self.path, each.start, each.end) for each in outline if each.name == self.name
        ]

    def as_meant(self, symbols: Symbols) -> Self:
        return replace(self, seal="")

    def sealed(self, symbols: Symbols) -> Self:
        seal = symbols.fingerprint(self.path, self.name) if is_code(self.path) else None
        return replace(self, seal=seal or "")

    def is_affected(self, changes: Changes) -> bool:
        if not self.is_followed or not changes.touch_words(self.name):
            return False
        try:
            return not changes.symbols.declared(self.path, self.name)
        except Unreadable:
            return True

    def suspects(self, symbols: Symbols) -> list[Pointer]:
        """Return its namesakes: one may be a twin, or an edited copy."""
        suspects = []
        for path in places.namesakes(symbols, self.path, self.name):
            suspects += places.lines_of(symbols, Place(path, self.name))
        return suspects

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        return [replace(self.at(relocator.place_today(self)), seal="")]
