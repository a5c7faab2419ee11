"""The only source of verdicts: a memory, checked against one tree."""

from __future__ import annotations

import time

from aletheia.anchors.evidence import Evidence
from aletheia.anchors.spec import parse_valid
from aletheia.clock import DAY, day_of
from aletheia.files.view import View
from aletheia.model import (
    ACTIVE,
    MOVED,
    STALE,
    UNVERIFIABLE,
    VERIFIED,
    AnchorState,
    Memory,
    Verdict,
)
from aletheia.symbols.index import Symbols

UNANCHORED_LIFE = 90 * DAY


class Checker:
    def __init__(self, view: View) -> None:
        self.view = view
        self.symbols = Symbols(view)
        self.now = time.time()

    def verdict(self, memory: Memory) -> Verdict:
        """Raises OutOfTime, never a guess, if the view's deadline passes."""
        if memory.error:
            return Verdict(memory, STALE, (memory.error,))
        states = self.states(memory)
        failures = [state.reason for state in states if state.freshness == STALE]
        if (end := expiry(memory)) is not None and end <= self.now:
            failures.append(f"expired on {day_of(end)}")
        if memory.status != ACTIVE:
            failures.insert(0, f"superseded by {memory.superseded_by or 'another memory'}")
        if failures:
            return Verdict(memory, STALE, tuple(dict.fromkeys(failures)), states)
        if moved := [state.reason for state in states if state.freshness == MOVED]:
            return Verdict(memory, MOVED, tuple(dict.fromkeys(moved)), states)
        return Verdict(memory, VERIFIED if states else UNVERIFIABLE, (), states)

    def states(self, memory: Memory) -> tuple[AnchorState, ...]:
        """Each anchor's outcome, whatever the memory's status and age."""
        evidence = Evidence(self.symbols, memory)
        return tuple(evidence.state(text) for text in memory.anchors)

    def holds(self, memory: Memory) -> bool:
        return all(state.freshness != STALE for state in self.states(memory))

    def verdicts(self, memories: list[Memory]) -> list[Verdict]:
        """As `verdict` on each, but what must be parsed first is parsed on all cores."""
        anchors = (anchor for memory in memories for anchor in parse_valid(memory.anchors))
        self.symbols.prepare(dict.fromkeys(anchor.path for anchor in anchors if anchor.name))
        return [self.verdict(memory) for memory in memories]


def expiry(memory: Memory) -> float | None:
    confirmed = memory.updated or memory.created
    if memory.expires is None and not memory.anchors and confirmed is not None:
        return confirmed + UNANCHORED_LIFE
    return memory.expires
