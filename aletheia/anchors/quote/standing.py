"""Where a quote stands today, and what there is to doubt about it."""

from __future__ import annotations

from aletheia.anchors.anchor import Evidence
from aletheia.anchors.quote import sightings
from aletheia.anchors.quote.intact import Status, judged, least_doubted, own_copies
from aletheia.anchors.quote.quoted import Quoted
from aletheia.anchors.quote.search import Search
from aletheia.code.symbols import Symbols
from aletheia.errors import Missing, Unreadable


def standing_of(evidence: Evidence, quote: Quoted) -> Status:
    """Return where the quote stands. Raises Broken if nothing like it is left."""
    return evidence.once(quote, lambda: _standing(evidence, quote))


def is_at_home(symbols: Symbols, quote: Quoted) -> bool:
    """Tell whether it is intact in its own declaration, so that no other file can matter."""
    try:
        return bool(own_copies(quote, sightings.intact_copies(symbols, quote.path, quote)))
    except Unreadable:
        return False


def _standing(evidence: Evidence, quote: Quoted) -> Status:
    try:
        in_file = sightings.intact_copies(evidence.symbols, quote.path, quote)
    except Missing:
        in_file = None
    if own := own_copies(quote, in_file or []):
        return least_doubted([judged(evidence, quote, copy) for copy in own])
    search = Search(evidence, quote)
    return search.without_its_file() if in_file is None else search.from_its_file(in_file)
