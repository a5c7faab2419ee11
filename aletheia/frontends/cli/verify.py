"""The `verify` command, for all memories, for one, or for those that a change affects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from aletheia.anchors.kinds import anchors_with_states
from aletheia.errors import NoStore
from aletheia.frontends import github, render
from aletheia.frontends.cli.base import command, echo, echo_json, format_option, json_option, paint
from aletheia.history import change
from aletheia.history.change import ACTIONS, Impact, MemoryEdit
from aletheia.history.patch import MAX_DIFF_BYTES
from aletheia.memory import verdict_text
from aletheia.model import MOVED, Pointer, Verdict
from aletheia.project import Project
from aletheia.store.absence import StoreLeftOut, refuse_left_out
from aletheia.text.display import one_line


@command(
    example="aletheia verify\naletheia verify b41e07 --reseal\n"
    "aletheia verify --since origin/main --format github"
)
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option("--reseal", is_flag=True, help="Confirm it, as `confirm` does.")
@click.option("--pin", is_flag=True, help="With --reseal: anchor what the claim states.")
@click.option("--ttl", metavar="30d", help="With --reseal: expire after this long.")
@click.option("--strict", is_flag=True, help="Fail on doubts too.")
@click.option("--staged", is_flag=True, help="Judge what is staged; fail on what it breaks.")
@click.option("--since", metavar="REV", help="Judge the changes since the merge base with REV.")
@click.option("--diff", metavar="FILE|-", help="Check what an applied unified diff affects.")
@format_option
@json_option
def verify(
    start: str,
    memory_id: str | None,
    reseal: bool,
    pin: bool,
    ttl: str | None,
    strict: bool,
    staged: bool,
    since: str | None,
    diff: str | None,
    style: str,
    as_json: bool,
) -> int:
    """Check memories against the code.

    The exit code is 1 if any is stale, or a rule is broken.
    """
    is_change = staged or since is not None or diff is not None
    if reseal and not memory_id:
        raise click.UsageError("--reseal needs the id of a memory that you have read and confirm.")
    if (pin or ttl) and not reseal:
        raise click.UsageError("--pin and --ttl go with --reseal.")
    if [staged, since is not None, diff is not None, memory_id is not None].count(True) > 1:
        raise click.UsageError("Give only one of an id, --staged, --since and --diff.")
    try:
        project = Project.open(start)
        refuse_left_out(project.root)
    except NoStore as error:
        if not staged:
            raise
        if isinstance(error, StoreLeftOut):
            click.echo(f"aletheia: nothing was checked, as {one_line(str(error))}", err=True)
        echo("[]" if as_json else "")  # a commit on a branch with no store breaks nothing
        return 0
    saved = project.reseal(memory_id, pin=pin, ttl=ttl) if memory_id and reseal else None
    if diff is not None:
        with click.open_file(diff, "rb") as file:
            results = project.verify_diff(file.read(MAX_DIFF_BYTES + 1))
    elif is_change:
        results = project.verify_staged() if since is None else project.verify_since(since)
    elif memory_id is None:
        results = [_as_impact(verdict) for verdict in project.verify()]
    else:
        results = [_as_impact(saved.verdict if saved else project.get(memory_id))]
    if strict:
        results = [replace(each, fails=each.fails or each.raised_doubt) for each in results]
    summary = _summary(results, is_change)
    if as_json:
        echo_json([_json(result, is_change) for result in results])
    elif saved:
        echo(render.confirmed_text(saved, paint, verb="resealed"))
    else:
        _print(results, "" if memory_id else summary)
    if style == "github":
        _tell_github(results, summary, project.root)
    return int(any(result.fails for result in results))


def _as_impact(verdict: Verdict) -> Impact:
    """Return what the code as it stands does to a memory, so that all of its faults count."""
    fails, is_doubted = verdict.stale or bool(verdict.violations), bool(verdict.doubts)
    return Impact(verdict, None, touched=False, fails=fails, raised_doubt=is_doubted, broke=False)


def _judged_among(results: Sequence[Impact]) -> list[Impact]:
    """Leave out what the change itself retires, which is listed and not judged."""
    return [result for result in results if not result.edit or result.edit.leaves_it_active]


def _edits_among(results: Sequence[Impact]) -> list[tuple[MemoryEdit, bool]]:
    """Return each edit of a memory with whether the change broke that too, the gravest first."""
    edits = [(result.edit, result.broke) for result in results if result.edit]
    return sorted(edits, key=lambda each: (not each[1], ACTIONS.index(each[0].action)))


def _summary(results: Sequence[Impact], is_change: bool) -> str:
    summary = render.tally([result.verdict for result in _judged_among(results)])
    if is_change:
        summary = f"this change affects {summary}"
    if counts := Counter(result.edit.action for result in results if result.edit):
        edits = ", ".join(f"{counts[action]} {action}" for action in ACTIONS if counts[action])
        summary += f" (in the store: {edits})"
    return summary


def _json(result: Impact, is_change: bool) -> dict[str, object]:
    keys = render.verdict_json(result.verdict)
    if not is_change:
        return keys
    edit = result.edit
    return keys | {
        "touched": result.touched,
        "broke": result.broke,
        "change": edit and edit.action,
        "old_claim": edit and edit.old_claim,
        "untracked_file": (edit and edit.untracked_file) or None,
    }


def _print(results: Sequence[Impact], summary: str) -> None:
    """Print the edits of memories, then the verdicts. Failures go last, to stay in sight."""
    for edit, broke in _edits_among(results):
        text = f"{edit.action} {edit.memory.id}: {edit.memory.claim}"
        detail = _edit_detail(edit, broke)
        echo(one_line(f"{text} - {detail}" if detail else text))
    judged = _judged_among(results)
    ordered = sorted(judged, key=lambda each: (each.fails, each.verdict.stale, each.verdict.doubts))
    echo(*(verdict_text.line(result.verdict, paint, remark=_remark(result)) for result in ordered))
    echo(summary)
    broken = [result.verdict for result in ordered if result.fails and result.verdict.stale]
    echo(*verdict_text.next_steps(broken, [result.verdict for result in ordered]))


def _remark(result: Impact) -> str:
    if result.verdict.memory.archived:
        return "archived"
    if result.verdict.stale:
        return "" if result.fails else "stale before this change"
    is_edited = result.touched and result.verdict.freshness != MOVED and not result.verdict.doubts
    return "its lines were edited" if is_edited else ""


def _edit_detail(edit: MemoryEdit, broke: bool) -> str:
    """Say what the action and today's claim leave unsaid."""
    parts = []
    if broke and edit.retires:
        parts.append("this change also breaks it")
    if edit.old_claim is not None:
        parts.append(f'it said "{edit.old_claim}"')
    if edit.action == change.SUPERSEDED and edit.memory.superseded_by:
        parts.append(f"replaced by {edit.memory.superseded_by}")
    if edit.action in (change.ADDED, change.UNTRACKED) and edit.memory.supersedes:
        parts.append(f"it supersedes {', '.join(edit.memory.supersedes)}")
    if edit.action == change.EDITED:
        parts.append(edit.memory.error or f"changed: {', '.join(edit.fields)}")
    if edit.untracked_file:
        parts.append(
            f"its file is untracked, so this commit lacks it; run `git add {edit.untracked_file}`"
        )
    return "; ".join(parts)


def _tell_github(results: Sequence[Impact], summary: str, root: str) -> None:
    """Print the annotations, and write a table of failures, then edited memories, then the rest."""
    results = [result for result in results if not result.verdict.memory.local]
    judged = _judged_among(results)
    rows = []
    for result in sorted(judged, key=lambda each: (not each.fails, not each.verdict.stale)):
        if marking := _level_and_state(result):
            (level, state), verdict = marking, result.verdict
            reasons = "; ".join(verdict.doubts or verdict.reasons)
            detail = reasons or "its anchors hold; is the claim still true?"
            rows.append((verdict.id, state, verdict.memory.claim, detail))
            _annotate(root, level, _where(verdict, root), rows[-1])
    edit_rows = []
    for edit, broke in _edits_among(results):
        memory = edit.memory
        edit_rows.append((memory.id, edit.action, memory.claim, _edit_detail(edit, broke)))
        if broke and edit.retires and edit.action != change.SUPERSEDED:
            _annotate(root, "warning", Pointer(memory.file), edit_rows[-1])
    failures = sum(result.fails for result in judged)
    rows[failures:failures] = edit_rows
    github.write_summary(summary, ("Memory", "State", "Claim", "Detail"), rows)


def _annotate(root: str, level: str, at: Pointer, row: tuple[str, str, str, str]) -> None:
    memory_id, state, claim, detail = row
    echo(github.annotation(root, level, f"Memory {memory_id}: {state}", f"{claim} ({detail})", at))


def _level_and_state(result: Impact) -> tuple[str, str] | None:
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
