"""The anchors that need a pattern to match."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from aletheia.anchors import matches, places
from aletheia.anchors.anchor import Anchor, CheckResult, Evidence, Place, Relocator
from aletheia.code import names
from aletheia.code.declaration import Declaration, innermost
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import Missing, Unreadable
from aletheia.model import Note


class Contains(Anchor):
    """`contains:PATH::REGEX` holds while the file matches, or a declaration that left it does."""

    kind = "contains"
    form = "contains:PATH::REGEX"

    def check(self, evidence: Evidence) -> CheckResult:
        symbols = evidence.symbols
        try:
            at_home = matches.in_file(evidence.view, self.path, self.pattern)
        except Missing:
            at_home = None
        # A match inside an anchored declaration is the one that the memory is about.
        in_file = [other for other in evidence.anchors if other.path == self.path]
        leaders = [other for other in in_file if other.locates_others]
        for place in places.places_of(evidence, leaders):
            spans = places.lines_of(symbols, place)
            is_settled = not at_home or any(at.start <= at_home.start <= at.end for at in spans)
            if place.path == self.path and is_settled:
                continue
            if inside := matches.in_declaration(symbols, place, self.pattern, code_only=False):
                return CheckResult([inside])
        if at_home is None:
            raise matches.unmatched(symbols, Place(self.path, ""), self.pattern)
        return CheckResult([at_home])

    def as_meant(self, symbols: Symbols) -> Self:
        matches.refuse_misspelt(symbols.view, [self.path], self.pattern)
        return self

    def holder(self, symbols: Symbols, others: Sequence[Anchor], notes: list[Note]) -> str:
        """Name the one declaration of code in which it matches, if there is just one."""
        language = language_of(self.path)
        narrowed = {(other.path, other.pattern) for other in others if other.name}
        if language is None or (self.path, self.pattern) in narrowed:
            return ""
        try:
            outline = symbols.outline(self.path)
            spans = matches.code_spans(symbols, self.path, self.pattern)
        except Unreadable as error:
            notes.append(Note(f"{error!s}, so its evidence cannot follow a move"))
            return ""
        holders = {_name_around(outline, start, end) for start, end in spans}
        matching = f"`{self.pattern}` matches"
        if not spans:
            risk = "a comment can outlive the code that it describes"
            notes.append(Note(f"{matching} only comments in {self.path}, and {risk}"))
        elif len(holders) > 1:
            risk = f"any one keeps it true; within:{self.path}::NAME::REGEX is tighter"
            notes.append(Note(f"{matching} in several parts of {self.path}, and {risk}"))
        return holders.pop() if len(holders) == 1 and language.is_code else ""

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        symbols = relocator.evidence.symbols
        for old, new in relocator.places.items():
            if old.path != self.path or new == old:
                continue
            for pattern in (self.pattern, relocator.respelled(self.pattern, old.name, new.name)):
                if matches.in_declaration(symbols, new, pattern, code_only=False):
                    return [replace(self, path=new.path, pattern=pattern)]
        return super().relocated(relocator)


def _name_around(outline: list[Declaration], start: int, end: int) -> str:
    # A match may run past its declaration by a keyword before it or a semicolon after it.
    for span in ((start, end), (start, start + 1), (end - 1, end)):
        if holder := innermost(outline, *span):
            return holder.name
    return ""


class Within(Anchor):
    """`within:PATH::NAME::REGEX` holds while the declaration's code, comments aside, matches."""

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
        """Read `bar` of `within:a.rs::Foo::bar::x` as part of the name if `Foo.bar` is declared."""
        anchor, declared = self, symbols.names(self.path)
        parts = [self.name, *self.pattern.split("::")]
        for count in range(2, len(parts)):
            name = ".".join(parts[:count])
            if names.meanings(declared, name):
                anchor = replace(self, name=name, pattern="::".join(parts[count:]))
        matches.refuse_misspelt(symbols.view, [self.path], anchor.pattern)
        return anchor

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        place = relocator.place_today(self)
        for pattern in (self.pattern, relocator.respelled(self.pattern, self.name, place.name)):
            if matches.in_declaration(relocator.evidence.symbols, place, pattern, code_only=True):
                return [replace(self.at(place), pattern=pattern)]
        return [self.at(place)]
