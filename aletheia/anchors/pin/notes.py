"""Telling the author what the code contradicts, or why nothing could be pinned."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.anchors.anchor import Place
from aletheia.model import Note, Reason
from aletheia.text.display import listed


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
