"""`quote:` keeps the code that proves a claim. It holds while that code, or its like, is there."""

from contextlib import suppress
from typing import Self

from aletheia.anchors import diff
from aletheia.anchors.anchor import Anchor, Changes, CheckResult, Evidence, Place, Relocator
from aletheia.anchors.kinds.uses import Uses
from aletheia.anchors.quote.quoted import LineRange, Quoted
from aletheia.anchors.quote.search import is_at_home, status_of
from aletheia.anchors.quote.status import LOST_CONDITION, QuoteStatus
from aletheia.code.declaration import leaf_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.repo.paths import base_name


class Quote(Quoted):
    is_self_locating = True

    def check(self, evidence: Evidence) -> CheckResult:
        status = status_of(evidence, self)
        stretch = status.stretch
        doubted, changed_lines = status.doubts, status.changed_lines
        if not doubted and (overtaken := self._overtaken(evidence, stretch)):
            doubted = ("the quoted statements now come in another order",)
            one, other = overtaken.code.split("\n"), self.code.split("\n")
            changed_lines = tuple(diff.changed_lines(one + other, other + one))
        if status.is_intact and status.doubts:
            changed_lines = self._with_old_conditions(evidence, status)
        moved = ""
        if stretch.path == self.path and stretch.name != self.name:
            moved = f"{self.name or self.path} → {stretch.name or self.path}"
        return CheckResult([stretch.pointer], doubted, changed_lines, moved, not status.is_intact)

    def as_meant(self, symbols: Symbols) -> Self:
        raise AletheiaError("a quote is not written by hand; give its lines with --cite PATH:LINE")

    def renewed(self, evidence: Evidence) -> list[Anchor]:
        """Quote today's lines. A part of a statement stays one, and takes in no more of it."""
        stretch = status_of(evidence, self).stretch
        spans = [(stretch.start, stretch.end)]
        quotes = quotes_of(evidence.symbols, stretch.path, spans, evidence.memory.claim)
        return [each for each in quotes if each.lines >= self.lines] or [*quotes]

    def carried_places(self, evidence: Evidence) -> list[Place]:
        return [status_of(evidence, self).stretch.place]

    @property
    def search_texts(self) -> list[str]:
        return [*self.words, *([leaf_of(self.name)] if self.name else [])]

    def is_affected(self, changes: Changes) -> bool:
        has_namesake = changes.touch_name(base_name(self.path))
        may_be_there = has_namesake or any(map(changes.touch_words, self.search_texts))
        return may_be_there and not is_at_home(changes.symbols, self)

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        """Keep the quote as it is, so that what has changed in it still shows."""
        try:
            status_of(relocator.evidence, self)
        except AletheiaError:
            return super().relocated(relocator)
        return [self]

    def _with_old_conditions(self, evidence: Evidence, status: QuoteStatus) -> tuple[str, ...]:
        """Show the conditions as they were too, of which only its `uses` anchor keeps the text."""
        all_uses = (each for each in evidence.anchors if isinstance(each, Uses))
        lines = [line for uses in all_uses for line in uses.changed_conditions(evidence, self)]
        if lines and status.doubts[0] == LOST_CONDITION:
            return tuple(lines)
        shown = set(map(diff.without_layout, lines))
        others = (each for each in status.changed_lines if diff.without_layout(each) not in shown)
        return (*lines, *others)

    def _overtaken(self, evidence: Evidence, lines: LineRange) -> Quoted | None:
        """Return a quote that stood before it in one function, and now stands after it."""
        for other in evidence.anchors[: evidence.anchors.index(self)]:
            if isinstance(other, Quoted) and (other.path, other.name) == (self.path, self.name):
                with suppress(AletheiaError):
                    earlier = status_of(evidence, other).stretch
                    if earlier.place == lines.place and earlier.start > lines.start:
                        return other
        return None


def quotes_of(symbols: Symbols, path: str, spans: list[tuple[int, int]], claim: str) -> list[Quote]:
    """Return the quotes, in source order, that keep these spans of lines for a claim."""
    from aletheia.anchors.quote import taking  # only saving needs the reader of prose

    runs = taking.cut(symbols, path, spans, claim)
    return [Quote(**vars(taking.take(statements, run, claim))) for statements, run in runs]
