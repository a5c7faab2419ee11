"""What the author of a memory is told about its anchors."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.anchors.anchor import Place
from aletheia.model import Note, Pointer


@dataclass(frozen=True)
class AddedHolder(Note):
    place: Place

    is_routine = True

    def worded(self, memory_id: str) -> str:
        return f"added symbol:{self.place}, which holds the evidence"


@dataclass(frozen=True)
class AddedNamedFile(Note):
    path: str

    is_routine = True

    def worded(self, memory_id: str) -> str:
        return f"added exists:{self.path}, since the claim names that file"


@dataclass(frozen=True)
class OnlyNamedFile(Note):
    path: str

    def worded(self, memory_id: str) -> str:
        return f"its one anchor is exists:{self.path}, which checks nothing of what it says"


@dataclass(frozen=True)
class ClaimNamesFile(Note):
    path: str

    def worded(self, memory_id: str) -> str:
        return (
            f"the claim names {self.path}, so it will not survive a move of that code; "
            "say what the code does, not where it is"
        )


@dataclass(frozen=True)
class HasTwin(Note):
    name: str
    twin_path: str

    def worded(self, memory_id: str) -> str:
        return f"{self.name} has an identical twin in {self.twin_path}, {_UNSEALED}"


@dataclass(frozen=True)
class MayHaveTwin(Note):
    name: str
    obstacle: str

    def worded(self, memory_id: str) -> str:
        return f"{self.name} may have an identical twin ({self.obstacle}), {_UNSEALED}"


@dataclass(frozen=True)
class UncheckedValues(Note):
    values: str

    def worded(self, memory_id: str) -> str:
        remedy = f"aletheia verify {memory_id} --reseal --pin"
        return f"no anchor checks {self.values}; `{remedy}` can add that"


@dataclass(frozen=True)
class NothingToQuote(Note):
    lines: Pointer
    is_comment: bool

    @property
    def fault(self) -> str:
        if self.is_comment:
            return f"{self.lines} is only a comment, which can outlive the code that it describes"
        return f"{self.lines} is blank"

    def worded(self, memory_id: str) -> str:
        return f"{self.fault}, so it was not quoted"


@dataclass(frozen=True)
class AboutEveryPlace(Note):
    anchor: str

    def worded(self, memory_id: str) -> str:
        remedy = f"--supersedes {memory_id} --anchor '{self.anchor}'"
        return f"a cite cannot show that there is no other place; save it again with {remedy}"


@dataclass(frozen=True)
class Widened(Note):
    lines: Pointer

    def worded(self, memory_id: str) -> str:
        return f"the claim denies or lists, so all of {self.lines} is watched"


@dataclass(frozen=True)
class AcceptedChange(Note):
    changed_lines: tuple[str, ...]

    is_routine = True

    def worded(self, memory_id: str) -> str:
        return f"accepted this change to its code: {'  '.join(self.changed_lines)}"


_UNSEALED = "so it is left unsealed and will not be followed if it moves"
