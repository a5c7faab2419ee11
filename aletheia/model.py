"""A memory, and the verdict on it."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import NamedTuple

VERIFIED = "verified"
MOVED = "moved"
UNVERIFIABLE = "unverifiable"
STALE = "stale"
ABSENT = "absent"  # a personal memory, in a project where it does not apply

# The strongest evidence that a memory has.
CODE = "code"
EXISTENCE = "existence"
NO_BASIS = "none"

ACTIVE = "active"
SUPERSEDED = "superseded"

# A fact says what the code does. A rule or decision says what the team wants, which no code undoes.
FACT = "fact"
RULE = "rule"
DECISION = "decision"
LESSON = "lesson"  # what experience has shown, and no line proves
MEMORY_KINDS = (FACT, RULE, DECISION, LESSON)
EVERYWHERE = "**"  # the scope of what every conversation starts with

# What an agent can find of a statement in a document.
TRUE, FALSE, UNPROVABLE = JUDGEMENTS = ("true", "false", "unprovable")

DEFAULT_CONFIDENCE = 0.8
OWN_ID = "\0"
IMPORTED = "imported"  # the tag of a memory that was made from an instruction file


@dataclass(frozen=True)
class Memory:
    """What a memory's file says. If the file cannot be read, `error` says why."""

    id: str
    file: str  # relative to the project's root, unless it is personal
    claim: str = ""
    anchors: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    body: str = ""
    confidence: float = DEFAULT_CONFIDENCE
    status: str = ACTIVE
    source: str = ""
    created: float | None = None  # these three in seconds since 1970
    updated: float | None = None
    expires: float | None = None
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    exact_names: bool = False  # no unsealed anchor abbreviates its declaration's name
    error: str = ""
    claim_seal: str = ""  # of the claim as it was worded when its evidence was taken
    doubts: tuple[str, ...] = ()  # that it keeps until somebody confirms it
    kind: str = FACT
    scopes: tuple[str, ...] = ()  # globs of the files for which it is delivered
    baseline: tuple[str, ...] = ()  # a rule's excused violations, one entry a file
    kept_with: tuple[str, ...] = ()  # ids of memories that only seem to clash with it
    overruled: tuple[str, ...] = ()  # contradictions that somebody has found to be misread
    when: tuple[str, ...] = ()  # phrases for the tasks and symptoms to which it matters
    statement_of: str = ""  # the document for one of whose statements it is the evidence
    judged: str = ""  # if that is false, the claim and the body are its correction

    @property
    def personal(self) -> bool:
        return os.path.isabs(self.file)

    @property
    def local(self) -> bool:
        is_in_local = self.file.rpartition("/")[0].endswith(("/local", "/local/archive"))
        return is_in_local and not self.personal

    @property
    def archived(self) -> bool:
        return self.file.rpartition("/")[0].endswith("/archive")

    @property
    def can_expire(self) -> bool:
        return self.kind in (FACT, LESSON)

    @property
    def is_retired(self) -> bool:
        """Tell whether it is superseded or archived."""
        return self.status != ACTIVE or self.archived

    def retired_by(self, successor_id: str) -> Memory:
        return replace(self, status=SUPERSEDED, superseded_by=self.superseded_by or successor_id)


@dataclass(frozen=True)
class Pointer:
    """Where evidence stands today. Lines count from 1; 0 stands for the whole file."""

    path: str
    start: int = 0
    end: int = 0

    def is_within(self, other: Pointer) -> bool:
        """Tell whether the other is these lines and more."""
        is_covered = other.start <= self.start and max(self.start, self.end) <= other.end
        return self.path == other.path and self != other and is_covered

    def __str__(self) -> str:
        if not self.start:
            return self.path
        lines = f"{self.start}-{self.end}" if self.end > self.start else self.start
        return f"{self.path}:{lines}"


@dataclass(frozen=True)
class Violation(Pointer):
    """A place where the code breaks a rule."""

    mark: str = ""  # what it is known by when lines shift
    code: str = ""


class Note(NamedTuple):
    """Something that the author of a memory should know."""

    text: str  # in which `OWN_ID` stands for an id that the memory may not have yet
    is_routine: bool = False  # the author could expect it, so it is shown only on request


@dataclass(frozen=True)
class AnchorState:
    """The outcome of checking one anchor."""

    anchor: str
    freshness: str  # verified, moved or stale
    pointers: tuple[Pointer, ...] = ()
    reason: str = ""  # why it is stale, or how it moved
    unchecked: bool = False  # stale because it is malformed or its evidence cannot be read
    doubts: tuple[str, ...] = ()
    changed_lines: tuple[str, ...] = ()  # the code behind the doubts, then (-) and now (+)
    edited: bool = False
    refusal: str = ""  # the reason, worded for an anchor that has never held
    is_forbidden: bool = False  # the code has what it forbids
    violations: tuple[Violation, ...] = ()

    def fails(self, strict: bool) -> bool:
        """Tell whether it does not hold; if `strict`, a doubt is enough."""
        return self.freshness == STALE or (strict and bool(self.doubts))


@dataclass(frozen=True)
class Verdict:
    """A memory as it stands against the code, now."""

    memory: Memory
    freshness: str
    reasons: tuple[str, ...] = ()
    anchors: tuple[AnchorState, ...] = ()
    doubts: tuple[str, ...] = ()  # reasons to look again at a memory that is not stale
    basis: str = NO_BASIS
    violations: tuple[Violation, ...] = ()  # of a rule, beyond its baseline
    statement: Pointer | None = None  # where the statement that it is evidence for stands today

    @property
    def is_dormant(self) -> bool:
        """Tell whether its statement is unprovable or gone: it is not served, and never fails."""
        is_watched = self.statement is not None and self.memory.judged != UNPROVABLE
        return bool(self.memory.statement_of) and not is_watched

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def stale(self) -> bool:
        return self.freshness == STALE

    @property
    def has_problem(self) -> bool:
        """Tell whether it is stale, in doubt, or a rule that the code breaks."""
        return bool(self.stale or self.doubts or self.violations)

    @property
    def edited(self) -> bool:
        """Tell whether code that it has sealed has changed since it was confirmed."""
        return any(state.edited for state in self.anchors)

    @property
    def changed_lines(self) -> list[str]:
        """Return the code behind its doubts, as it was (`-`) and as it is (`+`)."""
        lines: list[str] = []
        for state in sorted(self.anchors, key=lambda each: not each.edited):
            if not set(state.changed_lines) <= set(lines):
                lines += state.changed_lines
        return lines

    @property
    def has_failed_anchor(self) -> bool:
        """Tell whether any evidence fails, as opposed to the memory having expired or retired."""
        return any(state.freshness == STALE for state in self.anchors)

    @property
    def unchecked(self) -> bool:
        return any(state.unchecked for state in self.anchors)

    @property
    def pointers(self) -> list[Pointer]:
        """Return each place once, and a bare file only if no lines of it are given."""
        every = dict.fromkeys(pointer for state in self.anchors for pointer in state.pointers)
        with_lines = {pointer.path for pointer in every if pointer.start}
        return [pointer for pointer in every if pointer.start or pointer.path not in with_lines]


@dataclass(frozen=True)
class Saved:
    """A memory that was just written, with what its author should know."""

    verdict: Verdict
    notes: tuple[str, ...] = ()
    unexpected: tuple[str, ...] = ()  # those of the notes that are always shown

    @classmethod
    def of(cls, verdict: Verdict, notes: list[Note]) -> Saved:
        is_routine = {note.text.replace(OWN_ID, verdict.id): note.is_routine for note in notes}
        unexpected = tuple(text for text in is_routine if not is_routine[text])
        return cls(verdict, tuple(is_routine), unexpected)
