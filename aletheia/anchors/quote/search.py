"""The search for a quote that is not intact in its own declaration."""

from aletheia.anchors.anchor import Broken, Evidence, Place
from aletheia.anchors.quote import moves
from aletheia.anchors.quote.copies import (
    Call,
    Copy,
    Gap,
    Resemblance,
    calls_from_home,
    gap_left_by,
    intact_copies,
    resemblances,
)
from aletheia.anchors.quote.moves import candidate_files
from aletheia.anchors.quote.quoted import LineRange, Quoted
from aletheia.anchors.quote.status import (
    QuoteStatus,
    changed,
    judged,
    least_doubted,
    may_be_another,
    new_place,
    own_copies,
    quote_changed,
)
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing, Unreadable

# How alike code must be, from 0 to 1, to be taken for what a quote has become.
_SURELY_EDITED = 0.6  # in its own declaration; nothing else is then searched
_MAYBE_EDITED = 0.4
_IN_OWN_PLACE = 0.25
_UNDER_OWN_NAME = 0.4  # in a declaration of the same name elsewhere, or one that it calls
_ANYWHERE = 0.65


class QuoteSearch:
    """Tries in turn: a helper, an edit in place, a move, and the code most like it anywhere."""

    def __init__(self, evidence: Evidence, quote: Quoted) -> None:
        self._evidence = evidence
        self._symbols = evidence.symbols
        self._quote = quote
        self._home = Place(quote.path, quote.name)
        self._gap = Gap()

    def from_its_file(self, in_file: list[Copy]) -> QuoteStatus:
        quote = self._quote
        beside = [copy for copy in in_file if copy.stretch.name != quote.name]
        if extracted := self._in_helper(beside):
            return extracted
        self._gap = gap_left_by(self._symbols, quote)
        alike = resemblances(self._symbols, quote.path, quote, at_home=True)
        if self._likeness_at_home(alike) >= _SURELY_EDITED:
            return self._changed(self._gap.filling or alike[0].stretch)
        alike += resemblances(self._symbols, quote.path, quote, at_home=False)
        return self._elsewhere(beside, alike)

    def without_its_file(self) -> QuoteStatus:
        return self._elsewhere([], [])

    def _elsewhere(self, copies: list[Copy], alike: list[Resemblance]) -> QuoteStatus:
        """Search the project, given what the quote's own file has."""
        in_other_files = self._in_other_files()
        copies = copies + [copy for others in in_other_files.values() for copy in others]
        if extracted := self._in_helper(copies):
            return extracted
        # Where it may have been edited in place, an old copy that is kept elsewhere proves nothing.
        has_left = self._gap.is_closed or self._likeness_at_home(alike) < _MAYBE_EDITED
        if has_left and (moved := self._moved(copies)):
            return moved
        if not is_code(self._home.path) and self._is_home_declared():
            return self._changed(self._edited_key(alike))
        for path in in_other_files:
            for at_home in (True, False):
                alike = alike + resemblances(self._symbols, path, self._quote, at_home=at_home)
        return self._changed(self._successor(alike))

    def _in_other_files(self) -> dict[str, list[Copy]]:
        if not self._evidence.may_search:
            return {}
        copies = {}
        for path in candidate_files(self._symbols, self._quote):
            try:
                copies[path] = intact_copies(self._symbols, path, self._quote)
            except BeyondLimits:
                continue
            except Unreadable as error:
                quoted = f"the code quoted from {self._home.worded()}"
                raise Unreadable(f"the search for {quoted} is incomplete: {error}") from None
        return copies

    def _in_helper(self, copies: list[Copy]) -> QuoteStatus | None:
        """Return an intact copy in a declaration that the quote's own now uses, if there is one."""
        statuses = [
            judged(self._evidence, self._quote, copy, call)
            for copy in copies
            if moves.may_be_its_home(self._quote, copy.stretch.place)
            for call in self._calls_to(copy.stretch.place)
        ]
        return least_doubted(statuses) if statuses else None

    def _moved(self, copies: list[Copy]) -> QuoteStatus | None:
        quote = self._quote
        likely = moves.likeliest(quote, copies, is_home_declared=self._is_home_declared())
        if not likely:
            return None
        status = judged(self._evidence, quote, likely[0])
        more = moves.doubts_about(quote, self._evidence.memory.claim, likely, copies)
        # Another statement in its very place is an edit, whatever has become of the old one.
        if self._gap.filling and self._gap.filling.place == self._home and not more:
            more = [may_be_another(self._home, status.stretch.place)]
        shown = status.changed_lines or (new_place(self._evidence, status) if more else ())
        return status._replace(doubts=(*status.doubts, *more), changed_lines=shown)

    def _successor(self, alike: list[Resemblance]) -> LineRange:
        """Return what the quote has most likely become. Raises Broken if nothing is like it."""
        best = max(alike, key=self._margin, default=None)
        if best and self._margin(best) >= 0:
            is_at_home = best.stretch.place == self._home
            return self._gap.filling if is_at_home and self._gap.filling else best.stretch
        if self._gap.filling:
            return self._gap.filling
        raise Broken(f"the code quoted from {self._home.worded()} is gone")

    def _edited_key(self, alike: list[Resemblance]) -> LineRange:
        """Return the lines of a setting that is still there, however alike a neighbour is."""
        successor = self._successor(alike)
        if successor.place == self._home or self._gap.is_closed:
            return successor
        key = self._symbols.declared(self._home.path, self._home.name)[0]
        return LineRange(self._home.path, self._home.name, key.start, key.end)

    def _likeness_at_home(self, alike: list[Resemblance]) -> float:
        return alike[0].score if alike and alike[0].stretch.place == self._home else 0

    def _margin(self, alike: Resemblance) -> float:
        """Return by how much it is more like the quote than code in that place has to be."""
        quote, place = self._quote, alike.stretch.place
        if quote.is_twin(place):
            return -1
        is_in_own_file = place.path == quote.path
        # What resembles a quote that was cut out, and stands around the cut, always stood there.
        is_around = place == self._home or (is_in_own_file and not is_code(place.path))
        if self._gap.is_closed and is_around:
            return alike.score - _ANYWHERE
        if place == self._home:
            return alike.score - _IN_OWN_PLACE
        if moves.has_own_name(quote, place) or self._calls_to(place):
            return alike.score - _UNDER_OWN_NAME
        return alike.score - _ANYWHERE if quote.is_distinctive or is_in_own_file else -1

    def _changed(self, stretch: LineRange) -> QuoteStatus:
        doubt = quote_changed(self._home, stretch.place)
        return changed(self._evidence, self._quote, stretch, doubt)

    def _calls_to(self, place: Place) -> list[Call]:
        """Return each use of a declaration by the one that held the quote."""
        if not (place.name and is_code(place.path) and self._is_home_declared()):
            return []
        word = leaf_of(place.name).lstrip("#")
        if word == leaf_of(self._home.name):
            return []  # its own heading has that word, which tells nothing
        return calls_from_home(self._symbols, self._quote, word)

    def _is_home_declared(self) -> bool:
        try:
            return bool(self._symbols.declared(self._home.path, self._home.name))
        except Missing:
            return False


def status_of(evidence: Evidence, quote: Quoted) -> QuoteStatus:
    """Return where the quote stands. Raises Broken if nothing like it is left."""
    return evidence.once(quote, lambda: _standing(evidence, quote))


def is_at_home(symbols: Symbols, quote: Quoted) -> bool:
    """Tell whether it is intact in its own declaration, so that no other file can matter."""
    try:
        return bool(own_copies(quote, intact_copies(symbols, quote.path, quote)))
    except Unreadable:
        return False


def _standing(evidence: Evidence, quote: Quoted) -> QuoteStatus:
    try:
        in_file = intact_copies(evidence.symbols, quote.path, quote)
    except Missing:
        in_file = None
    if own := own_copies(quote, in_file or []):
        return least_doubted([judged(evidence, quote, copy) for copy in own])
    search = QuoteSearch(evidence, quote)
    return search.without_its_file() if in_file is None else search.from_its_file(in_file)
