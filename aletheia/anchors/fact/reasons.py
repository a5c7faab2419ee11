"""Why a fact fails, or is in doubt."""

from __future__ import annotations

from aletheia.anchors.anchor import Broken, Place
from aletheia.model import Pointer


def fact_gone(place: Place, spelling: str, instead: str) -> Broken:
    """`instead` is today's code, in backticks."""
    gone = f"{place.worded()} no longer shows `{spelling}`"
    missing = f"{place.worded()} does not show `{spelling}`"
    if instead:
        return Broken(f"{gone}; it now has {instead}", refusal=f"{missing}; it has {instead}")
    return Broken(gone, refusal=missing)


def denial_broken(place: Place, spelling: str, at: Pointer) -> str:
    return f"`{spelling}` is not true of {place.worded()}: see {at}"
