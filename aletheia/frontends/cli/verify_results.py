"""What `verify` found for each memory, in one form whether or not it was asked about a change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from aletheia.history.affected import Impact
from aletheia.history.memory_edits import ACTIONS, MemoryEdit
from aletheia.model import Verdict


@dataclass(frozen=True)
class Checked:
    """One memory's part in the outcome of the command."""

    verdict: Verdict
    fails: bool
    touched: bool | None = None  # these are known only for a change
    broke: bool = False
    edit: MemoryEdit | None = None

    @classmethod
    def of_verdict(cls, verdict: Verdict, strict: bool) -> Checked:
        is_wrong = verdict.stale or bool(verdict.violations)
        return cls(verdict, is_wrong or (strict and bool(verdict.doubts)))

    @classmethod
    def of_impact(cls, impact: Impact, strict: bool) -> Checked:
        fails = impact.fails or (strict and impact.raised_doubt)
        return cls(impact.verdict, fails, impact.touched, impact.broke, impact.edit)


def judged_among(results: Sequence[Checked]) -> list[Checked]:
    """Leave out what the change itself retires, which is listed and not judged."""
    return [result for result in results if not result.edit or result.edit.leaves_it_active]


def edits_among(results: Sequence[Checked]) -> list[tuple[MemoryEdit, bool]]:
    """Return each edit of a memory with whether the change broke that too, the gravest first."""
    edits = [(result.edit, result.broke) for result in results if result.edit]
    return sorted(edits, key=lambda each: (not each[1], ACTIONS.index(each[0].action)))
