"""The anchors that rest on a whole declaration."""

from dataclasses import replace
from typing import Self

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Broken, Changes, CheckResult, Evidence, Relocator
from aletheia.code import keywords
from aletheia.code.languages import FORMATS, is_code, language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Unreadable
from aletheia.model import EXISTENCE, Pointer


class Symbol(Anchor):
    """`symbol:PATH::NAME` holds while the file declares the name, or it has moved unchanged."""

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
        is_compared = evidence.seeks_edits and self.has_own_seal
        is_edited = is_compared and symbols.fingerprint(place.path, place.name) != self.seal
        return CheckResult(places.lines_of(symbols, place), is_edited=is_edited)

    def _found_by_keyword(self, symbols: Symbols) -> list[Pointer]:
        """Return the lines that an anchor of the first release means, which had no such reader."""
        if self.seal or language_of(self.path) not in FORMATS:
            return []
        outline = keywords.outline(symbols.view.source(self.path))
        named = (each for each in outline if each.name == self.name)
        return [Pointer(self.path, each.start, each.end) for each in named]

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
        paths = places.namesakes(symbols, self.path, self.name)
        others = (replace(self.place, path=path) for path in paths)
        return [lines for place in others for lines in places.lines_of(symbols, place)]

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        return [replace(self.at(relocator.place_today(self)), seal="")]


class Body(Anchor):
    """`body:PATH::NAME` holds while the declaration's fingerprint is unchanged."""

    kind = "body"
    form = "body:PATH::NAME"
    has_seal = True
    reseal_accepts_change = True

    def check(self, evidence: Evidence) -> CheckResult:
        place = places.place_of(evidence, self)
        places.require_grammar(self)
        self.require_seal(evidence.memory)
        if evidence.symbols.fingerprint(place.path, place.name) != self.seal:
            raise Broken(f"the code of {place.worded()} has changed")
        return CheckResult(places.lines_of(evidence.symbols, place))

    def sealed(self, symbols: Symbols) -> Self:
        return replace(self, seal=symbols.fingerprint(self.path, self.name) or "")

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        place = relocator.place_today(self)
        if relocator.is_only_renamed(self.name, self.seal, place):
            return [self.at(place).sealed(relocator.evidence.symbols)]
        return [self.at(place)]
