"""Telling the author what was pinned, and what was not."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.anchors.anchor import Place
from aletheia.anchors.kinds.fact import FactAnchor
from aletheia.model import Note, Reason
from aletheia.text.display import listed, shorten

_LONGEST_FACT = 80


@dataclass(frozen=True)
class Anchored(Note):
    places: tuple[Place, ...]

    def worded(self, memory_id: str) -> str:
        return f"anchored {listed([str(place) for place in self.places])}"


@dataclass(frozen=True)
class Pinned(Note):
    facts: tuple[FactAnchor, ...]

    is_routine = True

    def worded(self, memory_id: str) -> str:
        by_place: dict[str, list[str]] = {}
        for fact in self.facts:
            shown = f"`{shorten(fact.spelling, _LONGEST_FACT)}`"
            by_place.setdefault(fact.name or fact.path, []).append(shown)
        parts = [f"{listed(facts)} in {place}" for place, facts in by_place.items()]
        return f"pinned {'; '.join(parts)}"


class QuotedToo(Note):
    def worded(self, memory_id: str) -> str:
        return (
            "the claim says more than facts can hold, so its code is quoted; "
            "--cite PATH:LINE chooses the lines"
        )


@dataclass(frozen=True)
class Contradicted(Note):
    reason: Reason

    def worded(self, memory_id: str) -> str:
        return (
            f"WARNING: {self.reason.worded()}. It is served with that doubt until you correct it "
            f"with --supersedes {memory_id}, or run `aletheia confirm {memory_id} --force`"
        )


@dataclass(frozen=True)
class Ambiguous(Note):
    name: str
    places: tuple[Place, ...]

    def worded(self, memory_id: str) -> str:
        where = listed([f"symbol:{place}" for place in self.places])
        return f"could not pin {self.name}, which is ambiguous; give --anchor one of {where}"


@dataclass(frozen=True)
class NoSubject(Note):
    names: tuple[str, ...]  # those that the claim has, and no file declares

    def worded(self, memory_id: str) -> str:
        cause = "the claim names no declaration"
        if self.names:
            cause = f"no source file declares {listed(list(self.names))}"
        return f"could not pin anything: {cause}; give --cite PATH:LINE, or name what it is about"


class TooLong(Note):
    def worded(self, memory_id: str) -> str:
        return "could not pin all of so long a claim; split the claim into several"
