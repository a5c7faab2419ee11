"""The `audit` command: what instruction files say that the repository does not bear out."""

from __future__ import annotations

from collections import Counter

import click

from aletheia.frontends import github
from aletheia.frontends.cli.base import (
    command,
    echo,
    echo_json,
    format_option,
    json_option,
    refuse_two_formats,
)
from aletheia.frontends.queue_text import entry_json, queue_text
from aletheia.instructions.audit import Audit, StaleReference
from aletheia.instructions.audit.reports import DOUBT, REFUTED
from aletheia.model import Pointer
from aletheia.project import Project
from aletheia.text.display import one_line, plural

_TITLES = {REFUTED: "False statement", DOUBT: "Statement in doubt"}


@command(
    example="aletheia audit --fix\naletheia audit CONTRIBUTING.md --format github\n"
    "aletheia audit --queue README.md --limit 20"
)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--fix", is_flag=True, help="Write corrections, and certain successors of names.")
@click.option("--strict", is_flag=True, help="Fail on statements in doubt too.")
@click.option("--queue", is_flag=True, help="List the statements that no agent has judged yet.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="With --queue: the first N.")
@click.option("--code", is_flag=True, help="With --queue: blocks of code too.")
@format_option
@json_option
def audit(
    start: str,
    files: tuple[str, ...],
    fix: bool,
    strict: bool,
    queue: bool,
    limit: int | None,
    code: bool,
    style: str,
    as_json: bool,
) -> int:
    """Find what is out of date in CLAUDE.md and its kin.

    The exit code is 1 if anything is.
    """
    refuse_two_formats(style, as_json)
    if (limit or code) and not queue:
        raise click.UsageError("--limit and --code go with --queue.")
    if queue and (fix or strict or style == "github"):
        raise click.UsageError("--queue only lists, and takes no --fix, --strict or --format.")
    project = Project.around(start)
    if queue:
        waiting = project.queue(files, start=start, limit=limit, code=code)
        if as_json:
            echo_json([entry_json(entry) for entry in waiting.entries])
        else:
            echo(queue_text(waiting))
        _echo_notes(waiting.notes)
        return 0
    outcome = project.audit(files, start=start, fix=fix)
    if as_json:
        echo_json([vars(report) for report in outcome.reports])
    else:
        for group in outcome.groups():
            _echo_group(group)
        echo(_summary(outcome, offers_fix=not fix))
    _echo_notes(outcome.notes)
    remaining = [report for report in outcome.reports if not report.fixed]
    if style == "github":
        _tell_github(remaining, _summary(outcome, offers_fix=not fix), project.root, strict)
    return int(any(report.fails(strict) for report in remaining))


def _echo_notes(notes: list[str]) -> None:
    for note in notes:
        click.echo(f"note: {one_line(note)}", err=True)


def _echo_group(reports: list[StaleReference]) -> None:
    """Print the first report with its reason, and the other places that have its cause below it."""
    for report in reports:
        place = f"{report.file}:{report.line}: {_subject(report)}"
        text = f"{place} {report.reason}" if report is reports[0] else f"also {place}"
        mending = f"; rewritten as {report.fix}" if report.fixed else ""
        if report.fixed and report.kind == REFUTED:
            mending = " (rewritten)"
        indent = "" if report is reports[0] else "  "
        echo(indent + one_line(text + mending))


def _subject(report: StaleReference) -> str:
    return f'"{report.reference}"' if report.kind in _TITLES else report.reference


def _summary(outcome: Audit, offers_fix: bool) -> str:
    reports = outcome.reports
    files = len({report.file for report in reports}) or outcome.files
    kinds = Counter(report.kind for report in reports)
    counts = [plural(len(reports) - kinds[REFUTED] - kinds[DOUBT], "stale reference")]
    if kinds[REFUTED]:
        counts.append(plural(kinds[REFUTED], "false statement"))
    if kinds[DOUBT]:
        counts.append(f"{plural(kinds[DOUBT], 'statement')} in doubt")
    summary = f"{', '.join(counts)} in {plural(files, 'file')}"
    if fixed := [report for report in reports if report.fixed]:
        return f"{summary}; {len(fixed)} rewritten"
    if offers_fix and (fixable := [report for report in reports if report.fix]):
        return f"{summary}; --fix rewrites {len(fixable)}"
    return summary


def _tell_github(reports: list[StaleReference], summary: str, root: str, strict: bool) -> None:
    annotations = github.Annotations(root)
    rows = []
    for report in reports:
        message, at = f"{_subject(report)} {report.reason}", Pointer(report.file, report.line)
        level = "error" if report.fails(strict) else "warning"
        echo(annotations.command(level, _TITLES.get(report.kind, "Stale reference"), message, at))
        rows.append((f"{report.file}:{report.line}", report.reference, report.reason))
    github.write_summary(summary, ("Where", "Reference", "Reason"), rows)
