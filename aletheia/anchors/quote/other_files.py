"""The other files in which a quote may stand, told by their words so that few are parsed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cache

from aletheia.anchors.places import may_move_to
from aletheia.anchors.quote.quoted import Quoted
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.repo.paths import base_name

MOST_FILES = 24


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
