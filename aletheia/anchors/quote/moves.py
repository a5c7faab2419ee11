"""Which intact copy at another place is the quote itself, and how sure that is."""

from collections import Counter
from collections.abc import Callable
from functools import cache

from aletheia.anchors.anchor import Place
from aletheia.anchors.places import may_move_to
from aletheia.anchors.quote import status
from aletheia.anchors.quote.copies import Copy
from aletheia.anchors.quote.quoted import MANY_TWINS, Quoted
from aletheia.anchors.quote.status import own_copies
from aletheia.claims.paths import mentions, names_old_place
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.repo import roles
from aletheia.repo.paths import base_name

MOST_FILES = 24


def likeliest(quote: Quoted, copies: list[Copy], *, is_home_declared: bool) -> list[Copy]:
    """Return the copies that have the best claim to be the quote, which may be none."""
    new = [copy for copy in copies if not quote.is_twin(copy.stretch.place)]
    new = [copy for copy in new if may_be_its_home(quote, copy.stretch.place)] or new
    likely = []
    if not is_home_declared:
        # Its declaration may have moved or been renamed, which makes any code telling.
        named = [copy for copy in new if has_own_name(quote, copy.stretch.place)]
        likely = named or [copy for copy in new if copy.stretch.path == quote.path]
    if not likely and quote.is_distinctive and quote.twins != MANY_TWINS:
        likely = new
    file_name = base_name(quote.path)
    likely = [copy for copy in likely if base_name(copy.stretch.path) == file_name] or likely
    return own_copies(quote, likely) or likely


def doubts_about(quote: Quoted, claim: str, likely: list[Copy], every: list[Copy]) -> list[str]:
    """Return what speaks against the first of the likely copies."""
    place = likely[0].stretch.place
    is_alone = all(copy.stretch.place == place for copy in likely)
    is_own = not quote.copies or bool(own_copies(quote.at(place), likely))
    is_sure = may_be_its_home(quote, place) and _is_no_twin(quote, place, every)
    reasons: list[str] = []
    if not (is_sure and is_alone and is_own):
        reasons.append(status.may_be_another(Place(quote.path, quote.name), place))
    kept = [part.lstrip("#") for part in place.name.split(".")]
    lost = [part for part in quote.name.split(".") if part and part.lstrip("#") not in kept]
    if named := [part for part in lost if mentions(claim, part)]:
        reasons.append(status.left_named_place(named[-1], place))
    elif names_old_place(claim, quote.path, place.path):
        reasons.append(status.left_named_place(quote.path, place))
    return reasons


def may_be_its_home(quote: Quoted, place: Place) -> bool:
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
    if quote.twins == MANY_TWINS:
        is_beside = quote.nearness(place) or base_name(place.path) == base_name(quote.path)
        return bool(is_beside) and has_own_name(quote, place)
    if len({copy.stretch.place for copy in copies}) > len(quote.twins):
        return True
    return all(twin[:1] < str(quote.nearness(place)) for twin in quote.twins)


def candidate_files(symbols: Symbols, quote: Quoted) -> list[str]:
    """Return the files that may hold the quote or what it has become, likeliest first."""
    votes = Counter(path for word in quote.words for path in _files_with(symbols, quote, word))
    enough = max(1, len(quote.words) - 1)
    scores = Counter({path: count for path, count in votes.items() if count >= enough})
    if quote.name:
        for path in _files_with(symbols, quote, quote.name.rpartition(".")[2]):
            scores[path] = votes[path] + 1
    file_name, tree = base_name(quote.path), symbols.view.tree
    for path in [path for path in tree.files() if path.endswith(file_name)]:
        is_namesake = base_name(path) == file_name
        if (
            is_namesake
            and tree.version(path) is not None
            and may_move_to(symbols, quote.path, path)
        ):
            scores[path] += 1
    del scores[quote.path]
    return sorted(scores, key=lambda path: (-scores[path], path))[:MOST_FILES]


def files_with_all_words(symbols: Symbols, quote: Quoted) -> list[str]:
    """Return the other files that may hold an intact copy."""
    paths = _files_with(symbols, quote, " ".join(quote.words))
    return [path for path in paths if path != quote.path]


def _files_with(symbols: Symbols, quote: Quoted, text: str) -> list[str]:
    language = language_of(quote.path)
    if language and language.is_code:
        return symbols.mentions.in_code(text, language.family, quote.path)
    paths = symbols.mentions.in_text(text, _of_kind(_kind_of(quote.path)))
    return [path for path in paths if may_move_to(symbols, quote.path, path)]


@cache
def _of_kind(kind: str) -> Callable[[str], bool]:
    return lambda path: _kind_of(path) == kind


def _kind_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else base_name(path).rpartition(".")[2]
