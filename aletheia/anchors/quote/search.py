"""The search for a quote: in its own declaration, and then wherever it may have gone."""

from collections import Counter
from collections.abc import Callable
from functools import cache

from aletheia.anchors.anchor import Broken, Evidence, Place
from aletheia.anchors.places import is_declared
from aletheia.anchors.quote.copies import Copy, Gap, calls_to, intact_copies, resemblances
from aletheia.anchors.quote.likeness import Resemblance
from aletheia.anchors.quote.quoted import MANY_TWINS, LineRange, Quoted
from aletheia.anchors.quote.status import QuoteStatus, changed, judged, new_place, own_copies
from aletheia.claims.paths import mentions, names_old_place
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import is_code, language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing, Unreadable
from aletheia.repo import roles
from aletheia.repo.paths import base_name
from aletheia.repo.tree import Tree

MOST_FILES = 24
# How alike code must be, from 0 to 1, to be taken for what a quote has become.
_SURELY_EDITED = 0.6  # in its own declaration; nothing else is then searched
_MAYBE_EDITED = 0.4
_IN_OWN_PLACE = 0.25
_UNDER_OWN_NAME = 0.4  # in a declaration of the same name elsewhere, or one that it calls
_ANYWHERE = 0.65


def status_of(evidence: Evidence, quote: Quoted) -> QuoteStatus:
    """Return where the quote stands. Raises Broken if nothing like it is left."""
    return evidence.once(quote, lambda: _QuoteSearch(evidence, quote).run())


def is_at_home(symbols: Symbols, quote: Quoted) -> bool:
    """Tell whether it is intact in its own declaration, so that no other file can matter."""
    try:
        return bool(own_copies(quote, intact_copies(symbols, quote.path, quote)))
    except Unreadable:
        return False


class _QuoteSearch:
    """Tries in turn: its place, a helper, an edit there, a move, and like code anywhere."""

    def __init__(self, evidence: Evidence, quote: Quoted) -> None:
        self._evidence = evidence
        self._symbols = evidence.symbols
        self._quote = quote
        self._home = quote.place
        self._gap = Gap()

    def run(self) -> QuoteStatus:
        quote = self._quote
        try:
            in_file = intact_copies(self._symbols, quote.path, quote)
        except Missing:
            return self._elsewhere([], [])
        if own := own_copies(quote, in_file):
            statuses = [judged(self._evidence, quote, copy) for copy in own]
            return min(statuses, key=lambda status: len(status.doubts))
        beside = [copy for copy in in_file if copy.stretch.name != quote.name]
        if extracted := self._in_helper(beside):
            return extracted
        self._gap = Gap.left_by(self._symbols, quote)
        alike = resemblances(self._symbols, quote.path, quote, at_home=True)
        if self._likeness_at_home(alike) >= _SURELY_EDITED:
            return self._changed(self._gap.filling or alike[0].stretch)
        alike += resemblances(self._symbols, quote.path, quote, at_home=False)
        return self._elsewhere(beside, alike)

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
        if not is_code(self._home.path) and is_declared(self._symbols, self._home):
            # A setting that is still there was edited, however alike a neighbour is.
            successor = self._successor(alike)
            if successor.place != self._home and not self._gap.is_closed:
                key = self._symbols.declared(self._home.path, self._home.name)[0]
                successor = LineRange(self._home.path, self._home.name, key.start, key.end)
            return self._changed(successor)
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
            if _may_be_its_home(self._quote, copy.stretch.place)
            for call in calls_to(self._symbols, self._quote, copy.stretch.place)
        ]
        return min(statuses, key=lambda status: len(status.doubts), default=None)

    def _moved(self, copies: list[Copy]) -> QuoteStatus | None:
        quote = self._quote
        likely = _likeliest(quote, copies, is_declared(self._symbols, self._home))
        if not likely:
            return None
        status = judged(self._evidence, quote, likely[0])
        more = _doubts_about(quote, self._evidence.memory.claim, likely, copies)
        # Another statement in its very place is an edit, whatever has become of the old one.
        if self._gap.filling and self._gap.filling.place == self._home and not more:
            more = [_may_be_another(quote, status.stretch.place)]
        shown = status.changed_lines or (new_place(self._evidence, status.stretch) if more else ())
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
        if has_own_name(quote, place) or calls_to(self._symbols, quote, place):
            return alike.score - _UNDER_OWN_NAME
        return alike.score - _ANYWHERE if quote.is_distinctive or is_in_own_file else -1

    def _changed(self, stretch: LineRange) -> QuoteStatus:
        doubt = f"the code quoted from {self._home.worded()} has changed"
        if stretch.place != self._home:
            doubt += f", and is now in {stretch.place.worded()}"
        return changed(self._evidence, self._quote, stretch, doubt)


def _likeliest(quote: Quoted, copies: list[Copy], is_home_declared: bool) -> list[Copy]:
    """Return the copies that have the best claim to be the quote, which may be none."""
    new = [copy for copy in copies if not quote.is_twin(copy.stretch.place)]
    new = [copy for copy in new if _may_be_its_home(quote, copy.stretch.place)] or new
    likely = []
    if not is_home_declared:
        # Its declaration may have moved or been renamed, which makes any code telling.
        named = [copy for copy in new if has_own_name(quote, copy.stretch.place)]
        likely = named or [copy for copy in new if copy.stretch.path == quote.path]
    if not likely and quote.is_distinctive and quote.twins[:1] != MANY_TWINS:
        likely = new
    file_name = base_name(quote.path)
    likely = [copy for copy in likely if base_name(copy.stretch.path) == file_name] or likely
    return own_copies(quote, likely) or likely


def _doubts_about(quote: Quoted, claim: str, likely: list[Copy], every: list[Copy]) -> list[str]:
    """Return what speaks against the first of the likely copies."""
    place = likely[0].stretch.place
    is_alone = all(copy.stretch.place == place for copy in likely)
    is_own = not quote.copies or bool(own_copies(quote.at(place), likely))
    is_sure = _may_be_its_home(quote, place) and _is_no_twin(quote, place, every)
    reasons = [] if is_sure and is_alone and is_own else [_may_be_another(quote, place)]
    kept = [part.lstrip("#") for part in place.name.split(".")]
    lost = [part for part in quote.name.split(".") if part and part.lstrip("#") not in kept]
    named = [part for part in lost if mentions(claim, part)]
    if named or names_old_place(claim, quote.path, place.path):
        name = named[-1] if named else quote.path
        reasons.append(f"the claim names {name}, but the quoted code is now in {place.worded()}")
    return reasons


def _may_be_another(quote: Quoted, new: Place) -> str:
    left = f"the quoted code has left {quote.place.worded()}"
    return f"{left}, and the same code in {new.worded()} may be unrelated"


def _may_be_its_home(quote: Quoted, place: Place) -> bool:
    """Tell whether a copy there can be the code that runs: no twin, test, example or backup."""
    if quote.is_twin(place):
        return False
    sidelines = (roles.is_test, roles.is_example, roles.is_backup)
    return not any(is_aside(place.path) and not is_aside(quote.path) for is_aside in sidelines)


def has_own_name(quote: Quoted, place: Place) -> bool:
    if quote.name:
        return leaf_of(place.name).lstrip("#_") == leaf_of(quote.name).lstrip("#_")
    return place.path != quote.path and base_name(place.path) == base_name(quote.path)


def _is_no_twin(quote: Quoted, place: Place, copies: list[Copy]) -> bool:
    """Tell whether this new place cannot be where a twin went while the quote was deleted."""
    if quote.twins[:1] == MANY_TWINS:
        is_likely = quote.is_beside(place.path) and has_own_name(quote, place)
        return is_likely and quote.twins == MANY_TWINS
    if len({copy.stretch.place for copy in copies}) > len(quote.twins):
        return True
    return all(twin[:1] < str(quote.nearness(place)) for twin in quote.twins)


def candidate_files(symbols: Symbols, quote: Quoted) -> list[str]:
    """Return the files that may hold the quote or what it has become, likeliest first."""
    votes = Counter(path for word in quote.words for path in files_with(symbols, quote, word))
    enough = max(1, len(quote.words) - 1)
    scores = Counter({path: count for path, count in votes.items() if count >= enough})
    if quote.name:
        for path in files_with(symbols, quote, leaf_of(quote.name)):
            scores[path] = votes[path] + 1
    tree = symbols.view.tree
    namesakes = tree.files_by_name().get(base_name(quote.path), [])
    scores.update(tree.versions(_reachable(tree, quote, namesakes)).keys())
    del scores[quote.path]
    return sorted(scores, key=lambda path: (-scores[path], path))[:MOST_FILES]


def files_with(symbols: Symbols, quote: Quoted, text: str) -> list[str]:
    """Return the files of the quote's kind that have all the words of a text."""
    language = language_of(quote.path)
    if language and language.is_code:
        return symbols.mentions.in_code(text, language.family, quote.path)
    paths = symbols.mentions.in_text(text, _of_kind(_kind_of(quote.path)))
    return _reachable(symbols.view.tree, quote, paths)


def _reachable(tree: Tree, quote: Quoted, paths: list[str]) -> list[str]:
    """Return the files to which it can move: never into a dependency or a build's output."""
    return [path for path in paths if not tree.is_vendored(path) or tree.is_vendored(quote.path)]


@cache
def _of_kind(kind: str) -> Callable[[str], bool]:
    return lambda path: _kind_of(path) == kind


def _kind_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else base_name(path).rpartition(".")[2]
