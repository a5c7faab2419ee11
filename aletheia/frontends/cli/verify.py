"""The `verify` command: everything, one memory, or what a change affects."""

from __future__ import annotations

from collections.abc import Sequence

import click

from aletheia.errors import NoStore
from aletheia.frontends import edit_text, render
from aletheia.frontends.cli.base import (
    command,
    echo,
    echo_json,
    format_option,
    json_option,
    paint,
    refuse_two_formats,
)
from aletheia.frontends.cli.verify_github import tell_github
from aletheia.frontends.cli.verify_results import Checked, edits_among, judged_among
from aletheia.history.affected import Impact
from aletheia.history.patch import MAX_DIFF_BYTES
from aletheia.memory import verdict_text
from aletheia.model import MOVED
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
    refuse_two_formats(style, as_json)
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
    if is_change:
        impacts = _impacts(project, since, diff)
        results = [Checked.of_impact(impact, strict) for impact in impacts]
    elif saved:
        results = [Checked.of_verdict(saved.verdict, strict)]
    else:
        verdicts = project.verify() if memory_id is None else [project.get(memory_id)]
        results = [Checked.of_verdict(verdict, strict) for verdict in verdicts]
    summary = _summary(results, is_change)
    if as_json:
        echo_json([_json(result) for result in results])
    elif saved:
        echo(render.confirmed_text(saved, paint, verb="resealed"))
    else:
        echo(*(edit_text.line(edit, broke) for edit, broke in edits_among(results)))
        _print(judged_among(results), "" if memory_id else summary)
    if style == "github":
        tell_github(results, summary, project.root)
    return int(any(result.fails for result in results))


def _impacts(project: Project, since: str | None, diff: str | None) -> list[Impact]:
    if diff is not None:
        with click.open_file(diff, "rb") as file:
            return project.verify_diff(file.read(MAX_DIFF_BYTES + 1))
    if since is not None:
        return project.verify_since(since)
    return project.verify_staged()


def _summary(results: Sequence[Checked], is_change: bool) -> str:
    summary = render.tally([result.verdict for result in judged_among(results)])
    if is_change:
        summary = f"this change affects {summary}"
    if edits := [edit for edit, _ in edits_among(results)]:
        summary += f" (in the store: {edit_text.tally(edits)})"
    return summary


def _json(result: Checked) -> dict[str, object]:
    keys = render.verdict_json(result.verdict)
    if result.touched is None:
        return keys
    keys |= {"touched": result.touched, "broke": result.broke}
    return keys | edit_text.as_json(result.edit)


def _print(results: Sequence[Checked], summary: str) -> None:
    """Print the failures last, where a long list leaves them in sight."""
    ordered = sorted(
        results, key=lambda result: (result.fails, result.verdict.stale, result.verdict.doubts)
    )
    echo(*(verdict_text.line(result.verdict, paint, remark=_remark(result)) for result in ordered))
    echo(summary)
    broken = [result.verdict for result in ordered if result.fails and result.verdict.stale]
    echo(*verdict_text.next_steps(broken, [result.verdict for result in ordered]))


def _remark(result: Checked) -> str:
    if result.verdict.memory.archived:
        return "archived"
    if result.verdict.stale:
        return "" if result.fails else "stale before this change"
    is_edited = result.touched and result.verdict.freshness != MOVED and not result.verdict.doubts
    return "its lines were edited" if is_edited else ""
