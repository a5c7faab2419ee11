"""The commands that keep a store true, from `review` and `confirm` to `lethe`."""

import sys
from collections import Counter
from typing import Any

import click

from aletheia.anchors.kinds import parse_stored
from aletheia.clock import timestamp
from aletheia.frontends import render, review_text
from aletheia.frontends.cli import base
from aletheia.frontends.cli.base import command, echo, echo_json, paint
from aletheia.frontends.cli.interactive_review import InteractiveReview
from aletheia.history.lethe import Fate
from aletheia.memory import verdict_text
from aletheia.memory.repair import Repair
from aletheia.project import Project
from aletheia.text.display import defused, one_line, plural


@command(example="aletheia review\naletheia review --all --json")
@click.option("--all", "include_all", is_flag=True, help="Add the edited and the weakly anchored.")
@base.json_option
def review(start: str, include_all: bool, as_json: bool) -> None:
    """Go through the memories that need a decision.

    On a terminal, one key settles each; elsewhere, each comes with the command that does.
    """
    project = Project.open(start)
    concerns = project.review(all=include_all)
    if as_json:
        echo_json([render.record_json(concern, "contents") for concern in concerns])
    elif concerns and sys.stdin.isatty() and sys.stdout.isatty():
        InteractiveReview(project, include_all).run(concerns)
    else:
        echo(review_text.queue_text(concerns, paint))


@command(example="aletheia confirm b41e07\naletheia confirm b41e07 --cite net/upload.py:18-21")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@base.list_option("--cite", metavar="PATH:LINES", help="Lines in place of the evidence that fails.")
@click.option("--force", is_flag=True, help="Confirm although the code seems to say otherwise.")
@base.when_option
@base.verbose_option
@base.json_option
def confirm(start: str, verbose: bool, as_json: bool, **options: Any) -> None:
    """Say that memories are still true, and renew their evidence."""
    confirmed = Project.around(start).confirm(**options)
    if as_json:
        echo_json([render.saved_json(saved) for saved in confirmed])
    else:
        echo(*(render.confirmed_text(saved, paint, verbose=verbose) for saved in confirmed))


@command(example="aletheia why b41e07")
@click.argument("memory_id", metavar="ID")
@base.json_option
def why(start: str, memory_id: str, as_json: bool) -> None:
    """Show the commit or edit at which a memory stopped holding."""
    explanation = Project.open(start).why(memory_id)
    if as_json:
        echo_json(render.record_json(explanation))
    else:
        echo(verdict_text.line(explanation.verdict, paint), one_line(explanation.summary))
        echo(verdict_text.quoted(explanation.hunk))


@command(example="aletheia repair\naletheia repair b41e07 --apply")
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option("--apply", is_flag=True, help="Write the proposed anchors.")
@base.json_option
def repair(start: str, memory_id: str | None, apply: bool, as_json: bool) -> None:
    """Propose new anchors for stale memories whose code has moved."""
    repairs = Project.open(start).repair(memory_id, apply=apply)
    if as_json:
        echo_json([render.record_json(each) for each in repairs])
        return
    for each in sorted(repairs, key=lambda each: bool(each.anchors)):
        echo(*_repair_lines(each))
    ready = len([each for each in repairs if each.anchors and not each.command])
    if not repairs:
        echo("no memory is stale")
    elif apply:
        echo(f"repaired {ready} of {plural(len(repairs), 'memory', 'memories')}")
    elif ready:
        again = f"aletheia repair {repairs[0].verdict.id}" if memory_id else "aletheia repair"
        echo(f"{plural(ready, 'proposal')}; if the claims are still true, run `{again} --apply`")


def _repair_lines(proposal: Repair) -> list[str]:
    old, new = proposal.verdict.memory.anchors, proposal.anchors
    lines = [verdict_text.headline(proposal.verdict, paint), f"  {one_line(proposal.summary)}"]
    if new:
        lines += [f"  - {defused(parse_stored(text).heading)}" for text in old if text not in new]
        lines += [f"  + {defused(parse_stored(text).heading)}" for text in new if text not in old]
    lines.append(verdict_text.quoted(proposal.diff))
    if proposal.command:
        lines.append(f"  {defused(proposal.command)}")
    return lines


@command(example="aletheia lethe\naletheia lethe --days 90 --apply")
@base.count_option("--days", 0, 30, "How long a memory may stay stale.")
@click.option("--apply", is_flag=True, help="Move them to the archive.")
@base.json_option
def lethe(start: str, days: int, apply: bool, as_json: bool) -> None:
    """List, or archive, memories that are superseded or long stale."""
    fates = Project.open(start).lethe(days=days, apply=apply)
    due = [fate for fate in fates if fate.due]
    if as_json:
        echo_json([_fate_json(fate) for fate in due])
        return
    for fate in due:
        echo(f"{verdict_text.headline(fate.verdict, paint)} - {one_line(fate.reason)}")
    count = plural(len(due), "memory", "memories")
    if not due:
        echo("nothing to archive")
    elif apply:
        echo(f"archived {count}; `aletheia get ID` still finds what is archived")
    else:
        echo(f"{count} to archive; add --apply to do so")
    for reason, times in Counter(fate.reason for fate in fates if not fate.due).items():
        echo(f"spared {times}: {reason}")


def _fate_json(fate: Fate) -> dict[str, object]:
    since = None if fate.since is None else timestamp(fate.since)
    return render.record_json(fate, "due") | {"since": since}
