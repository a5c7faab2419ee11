"""Saying in plain words what a failed pattern looked for, and what stands there instead."""

from __future__ import annotations

from aletheia.anchors.spec import Anchor
from aletheia.symbols.index import Symbols


def unmatched(symbols: Symbols, anchor: Anchor) -> str:
    """Why a `within` or `contains` anchor fails. The file and the declaration are both there."""
    place = f"{anchor.name} in {anchor.path}" if anchor.name else anchor.path
    return f"{place} no longer matches `{anchor.pattern}`"
