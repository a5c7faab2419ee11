"""Anchors that test what a claim says."""

from __future__ import annotations

from aletheia.anchors.spec import Anchor
from aletheia.symbols.index import Symbols


def pin(symbols: Symbols, claim: str, anchors: list[Anchor]) -> tuple[list[Anchor], list[str]]:
    """The anchors to add, unsealed, and notes for the author."""
    return [], []


def unchecked(symbols: Symbols, claim: str, anchors: list[Anchor]) -> list[str]:
    """A note on the stated values that no anchor checks, if there are any."""
    return []
