"""What `verify --format github` adds: annotations on the code, and the step's summary."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from aletheia.anchors.kinds import anchors_with_states
from aletheia.frontends import edit_text
from aletheia.frontends.cli.base import echo
from aletheia.frontends.cli.verify_results import Checked, edits_among, judged_among
from aletheia.frontends.github import Annotations, write_summary
from aletheia.history.memory_edits import SUPERSEDED
from aletheia.model import MOVED, Pointer, Verdict

_Row = tuple[str, str, str, str]


def tell_github(results: Sequence[Checked], summary: str, root: str) -> None:
    """Print the annotations, and write a table of failures, then edited memories, then the rest."""
    results = [result for result in results if not result.verdict.memory.local]
    annotations, judged = Annotations(root), judged_among(results)
    rows = _annotate_verdicts(judged, annotations, root)
    failures = len([result for result in judged if result.fails])
    rows[failures:failures] = _annotate_edits(results, annotations)
    write_summary(summary, ("Memory", "State", "Claim", "Detail"), rows)


def _annotate_verdicts(judged: list[Checked], annotations: Annotations, root: str) -> list[_Row]:
    rows = []
    for result in sorted(judged, key=lambda each: (not each.fails, not each.verdict.stale)):
        if (marking := _level_and_state(result)) is None:
            continue
        (level, state), verdict = marking, result.verdict
        reasons = "; ".join(verdict.doubts or verdict.reasons)
        detail = reasons or "its anchors hold; is the claim still true?"
        title, message = f"Memory {verdict.id}: {state}", f"{verdict.memory.claim} ({detail})"
        echo(annotations.command(level, title, message, _where(verdict, root)))
        rows.append((verdict.id, state, verdict.memory.claim, detail))
    return rows


def _level_and_state(result: Checked) -> tuple[str, str] | None:
    """Return how to mark a memory, or None if there is nothing to say of it."""
    verdict = result.verdict
    level = "error" if result.fails else "warning"
    if verdict.stale:
        return level, "stale" if result.fails else "already stale"
    if verdict.violations:
        return level, "rule broken"
    if verdict.doubts:
        return level, "check"
    if verdict.freshness == MOVED:
        return "notice", "moved"
    return ("notice", "edited") if result.touched else None


def _annotate_edits(results: Sequence[Checked], annotations: Annotations) -> list[_Row]:
    rows = []
    for edit, broke in edits_among(results):
        memory, detail = edit.memory, edit_text.detail(edit, broke)
        if broke and edit.retires and edit.action != SUPERSEDED:
            title, message = f"Memory {memory.id}: {edit.action}", f"{memory.claim} ({detail})"
            echo(annotations.command("warning", title, message, Pointer(memory.file)))
        rows.append((memory.id, edit.action, memory.claim, detail))
    return rows


def _where(verdict: Verdict, root: str) -> Pointer:
    """Return the evidence that is left, else the file that held it, else the memory's own file."""
    if verdict.violations:
        return verdict.violations[0]
    paths = []
    for anchor, state in anchors_with_states(verdict):
        if state.freshness == verdict.freshness and not anchor.is_glob:
            paths.append(anchor.path)
    for pointer in verdict.pointers:
        if pointer.path in paths or not verdict.stale:
            return pointer
    existing = (path for path in paths if Path(root, path).is_file())
    return Pointer(next(existing, verdict.memory.file), 1)
