"""The changes to a memory's header that record today's code.

What is written depends only on the memory and the code, so that the same mending on two branches
merges cleanly. The clock has a part only in renewing an expiry.
"""

from __future__ import annotations

import time
from collections.abc import Sequence

from aletheia.anchors.check import UNANCHORED_LIFE, expiry, is_reworded, seal_of_claim
from aletheia.anchors.seal import Sealed
from aletheia.clock import timestamp
from aletheia.model import FACT, Memory

HeaderChanges = dict[str, str | Sequence[str]]  # header fields; an empty value removes its key


def anchor_changes(memory: Memory, sealed: Sealed) -> HeaderChanges:
    """Return the header fields that give `memory` these anchors."""
    changes: HeaderChanges = {}
    if sealed.texts != memory.anchors:
        changes["anchors"] = sealed.texts
    if sealed.needs_exact_names and not memory.exact_names:
        changes["exact_names"] = "true"
    return changes


def confirmation(memory: Memory, sealed: Sealed, life: float | None = None) -> HeaderChanges:
    """Return the header fields that say that the claim holds on these anchors; maybe none."""
    changes = anchor_changes(memory, sealed) | _renewal(memory, sealed, life)
    if is_reworded(memory) or ("anchors" in changes and not memory.claim_seal):
        changes["claim_seal"] = seal_of_claim(memory.claim)
    if memory.doubts:
        changes["doubts"] = ()
    return changes


def lifetime(memory: Memory) -> float:
    """Return how long a memory was given to live when it was last confirmed; 0 if unknown."""
    end, start = expiry(memory), memory.updated or memory.created
    return end - start if end and start else 0


def _renewal(memory: Memory, sealed: Sealed, life: float | None) -> HeaderChanges:
    """Return the new expiry. Without a `life`, it gets as long again as it had, never less."""
    if memory.kind != FACT:
        return {}
    now, end = time.time(), expiry(memory)
    if life is None:
        if end is None:
            return {}
        had = lifetime(memory)
        if sealed.anchors and not memory.anchors and had == UNANCHORED_LIFE:
            return {"expires": ""}  # it was to expire only for lack of evidence
        if memory.expires is None:
            return {"updated": timestamp(now)}
        life = max(had if had > 0 else UNANCHORED_LIFE, end - now)
    return {"updated": timestamp(now), "expires": timestamp(now + life)}
