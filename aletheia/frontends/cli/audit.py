"""The `audit` command: what instruction files say that the repository does not bear out."""

from __future__ import annotations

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
from aletheia.instructions.audit import Audit, StaleReference
from aletheia.model import Pointer
from aletheia.project import Project
from aletheia.text.display import one_line, plural


@command(example="aletheia audit --fix\naletheia audit CONTRIBUTING.md --format github")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "--fix", is_flag=True, help="Rewrite paths and names that have one certain successor."
)
@format_option
@json_option
def audit(start: str, files: tuple[str, ...], fix: bool, style: str, as_json: bool) -> int:
    """Find what is out of date in CLAUDE.md and its kin.

    The exit code is 1 if anything is.
    """
    refuse_two_formats(style, as_json)
    project = Project.around(start)
    outcome = project.audit(files, start=start, fix=fix)
    if as_json:
        echo_json([vars(report) for report in outcome.reports])
    else:
        for group in outcome.groups():
            _echo_group(group)
        echo(_summary(outcome, offers_fix=not fix))
    for note in outcome.notes:
        click.echo(f"note: {one_line(note)}", err=True)
    remaining = [report for report in outcome.reports if not report.fixed]
    if style == "github":
        _tell_github(remaining, _summary(outcome, offers_fix=not fix), project.root)
    return int(bool(remaining))


def _echo_group(reports: list[StaleReference]) -> None:
    """Print the first report with its reason, and the other places that have its cause below it."""
    for report in reports:
        place = f"{report.file}:{report.line}: {report.reference}"
        text = f"{place} {report.reason}" if report is reports[0] else f"also {place}"
        mending = f"; rewritten as {report.fix}" if report.fixed else ""
        indent = "" if report is reports[0] else "  "
        echo(indent + one_line(text + mending))


def _summary(outcome: Audit, offers_fix: bool) -> str:
    reports = outcome.reports
    files = len({report.file for report in reports}) or outcome.files
    summary = f"{plural(len(reports), 'stale reference')} in {plural(files, 'file')}"
    if fixed := [report for report in reports if report.fixed]:
        return f"{summary}; {len(fixed)} rewritten"
    if offers_fix and (fixable := [report for report in reports if report.fix]):
        return f"{summary}; --fix rewrites {len(fixable)}"
    return summary


def _tell_github(reports: list[StaleReference], summary: str, root: str) -> None:
    annotations = github.Annotations(root)
    rows = []
    for report in reports:
        message, at = f"{report.reference} {report.reason}", Pointer(report.file, report.line)
        echo(annotations.command("error", "Stale reference", message, at))
        rows.append((f"{report.file}:{report.line}", report.reference, report.reason))
    github.write_summary(summary, ("Where", "Reference", "Reason"), rows)
