"""What a search gives back. Memories are named by their files, and none has been checked."""

from __future__ import annotations

from dataclasses import dataclass

Scored = tuple[str, float]  # a file, and a score that compares only within one ranking


@dataclass(frozen=True)
class WordMatches:
    """All that a query's words say about a store, for a model to add to."""

    field: set[str]  # every memory that may answer
    scores: dict[str, float]  # of those that match, best first
    beyond_dispute: set[str]  # the matches that no model should overrule
    with_cues: set[str]
    has_unknown_identifier: bool  # the query has a name that no memory has
