"""`within:PATH::NAME::REGEX` holds while the declaration's code, comments aside, matches."""

from dataclasses import replace
from typing import Self

from aletheia.anchors import matches, places
from aletheia.anchors.anchor import Anchor, CheckResult, Evidence, Relocator
from aletheia.code import names
from aletheia.code.symbols import Symbols


class Within(Anchor):
    kind = "within"
    form = "within:PATH::NAME::REGEX"
    is_pin = True

    def check(self, evidence: Evidence) -> CheckResult:
        place = places.place_of(evidence, self)
        places.require_grammar(self)
        match = matches.in_declaration(evidence.symbols, place, self.pattern, code_only=True)
        if match is None:
            raise matches.unmatched(evidence.symbols, place, self.pattern)
        return CheckResult([match])

    def as_meant(self, symbols: Symbols) -> Self:
        anchor = self._with_whole_name(symbols.names(self.path))
        matches.refuse_misspelt(symbols.view, [self.path], anchor.pattern)
        return anchor

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        place = relocator.place_today(self)
        for pattern in (self.pattern, relocator.respelled(self.pattern, self.name, place.name)):
            if matches.in_declaration(relocator.evidence.symbols, place, pattern, code_only=True):
                return [replace(self.at(place), pattern=pattern)]
        return [self.at(place)]

    def _with_whole_name(self, declared: list[str]) -> Self:
        """Read `bar` of `within:a.rs::Foo::bar::x` as part of the name if `Foo.bar` is declared."""
        parts = [self.name, *self.pattern.split("::")]
        for count in range(len(parts) - 1, 1, -1):
            name = ".".join(parts[:count])
            if names.meanings(declared, name):
                return replace(self, name=name, pattern="::".join(parts[count:]))
        return self
