"""What one declaration shows of one fact. The search is imported only if the cache lacks it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aletheia.anchors.anchor import Place
from aletheia.anchors.fact.search import search
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError


@dataclass(frozen=True)
class Match:
    """Either it has `lines`, or the other fields say what is there instead."""

    lines: Sequence[Sequence[int]] = ()  # the first and last line of each place that shows it
    is_dead: bool = False  # none of those lines can run
    leads: Sequence[Sequence[Any]] = ()  # a fact's parts, its line, and its names from elsewhere
    rival: Sequence[Any] = ()  # the line and code of what stands in its place
    is_contradicted: bool = False
    has_constant: bool = False  # of the same kind, which may be what has changed
    traces: Sequence[int] = ()  # lines that have its value or name in another part
    callees: Sequence[str] = ()
    word: str = ""  # by which to search other files for it


def sighting_of(symbols: Symbols, place: Place, spelling: str) -> Match:
    def row() -> dict[str, Any]:
        try:
            return search(symbols, place, spelling)
        except ValueError as error:
            raise AletheiaError(f"`{spelling}` is no fact: {error}") from None

    language = language_of(place.path)
    question = f"fact:{language and language.name}:{place.name!r}:{spelling}"
    return Match(**symbols.view.fact(place.path, question, row))
