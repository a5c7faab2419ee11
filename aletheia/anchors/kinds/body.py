"""`body:PATH::NAME` holds while the declaration's fingerprint is unchanged."""

from dataclasses import replace
from typing import Self

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Relocator
from aletheia.code.symbols import Symbols


class Body(Anchor):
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
