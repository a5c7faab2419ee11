"""The successor of a memory whose claim is reworded: new words, on what is left of its evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence

from aletheia.anchors.check import UNANCHORED_LIFE
from aletheia.anchors.kinds import all_anchors, anchors_with_states
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.memory import rules
from aletheia.memory.draft import Draft
from aletheia.model import FACT, STALE, VERIFIED, Memory, Verdict
from aletheia.upkeep.header_changes import lifetime
from aletheia.upkeep.review import quoted_lines


def has_lost_evidence(verdict: Verdict) -> bool:
    """Tell whether a fact's successor would rest on less than it did, unless lines are cited."""
    outcomes = anchors_with_states(verdict)
    failed = [anchor for anchor, state in outcomes if state.freshness == STALE]
    if quoted_lines(verdict):  # the new claim is pinned to those lines
        failed = [anchor for anchor in failed if not anchor.is_pin]
    return verdict.memory.kind == FACT and bool(failed)


def reworded(verdict: Verdict, claim: str, cite: Sequence[str] = ()) -> Draft:
    """Return the draft that supersedes the memory, and keeps all of it that still applies."""
    memory = verdict.memory
    specs = [str(ban) for ban in rules.bans_among(memory, all_anchors(memory))]
    for anchor, state in anchors_with_states(verdict):
        if anchor.leads and state.pointers:
            specs.append(str(Symbol(state.pointers[0].path, anchor.name)))
        elif state.freshness == VERIFIED and not anchor.finds_itself:
            specs.append(str(anchor))
    return Draft(
        claim,
        specs,
        cite=[*map(str, quoted_lines(verdict)), *cite],
        pin=memory.kind == FACT,
        body=memory.body,
        tags=memory.tags,
        ttl=_ttl_of(memory),
        confidence=memory.confidence,
        supersedes=[memory.id],
        source="review",
        local=memory.local,
        kind=memory.kind,
        scope=memory.scopes,
    )


def _ttl_of(memory: Memory) -> str | None:
    """Return the ttl that its author gave it. The one that comes from having no anchor is none."""
    life = lifetime(memory)
    if life <= 0 or (life == UNANCHORED_LIFE and not memory.anchors):
        return None
    return f"{math.ceil(life)}s"
