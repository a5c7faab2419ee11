"""The commands that keep a store true: `review`, `confirm` and `list`."""

from __future__ import annotations

import sys
from typing import Any

import click

from aletheia.frontends import render, review_text
from aletheia.frontends.cli.base import (
    command,
    echo,
    echo_json,
    json_option,
    paint,
    verbose_option,
    warn_of_personal_folders,
    when_option,
)
from aletheia.frontends.cli.interactive_review import InteractiveReview
from aletheia.memory.listing import STATES
from aletheia.model import ACTIVE, MEMORY_KINDS
from aletheia.project import Project


@command(example="aletheia review\naletheia review --all --json")
@click.option("--all", "include_all", is_flag=True, help="Add the edited and the weakly anchored.")
@json_option
def review(start: str, include_all: bool, as_json: bool) -> None:
    """Go through the memories that need a decision.

    On a terminal, one key settles each; elsewhere, each comes with the command that does.
    """
    project = Project.open(start)
    concerns = project.review(all=include_all)
    if as_json:
        echo_json([review_text.concern_json(concern) for concern in concerns])
    elif concerns and sys.stdin.isatty() and sys.stdout.isatty():
        InteractiveReview(project, concerns, include_all).run()
    else:
        echo(review_text.queue_text(concerns, paint))


@command(example="aletheia confirm b41e07\naletheia confirm b41e07 --cite net/upload.py:18-21")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option(
    "--cite",
    multiple=True,
    metavar="PATH:LINES",
    help="Lines that prove it today, in place of the evidence that fails. Repeatable.",
)
@click.option("--force", is_flag=True, help="Confirm although the code seems to say otherwise.")
@when_option
@verbose_option
@json_option
def confirm(
    start: str,
    ids: tuple[str, ...],
    cite: tuple[str, ...],
    force: bool,
    when: tuple[str, ...],
    verbose: bool,
    as_json: bool,
) -> None:
    """Say that memories are still true, and renew their evidence."""
    confirmed = Project.around(start).confirm(ids, cite=cite, force=force, when=when)
    if as_json:
        echo_json([render.saved_json(saved) for saved in confirmed])
    else:
        echo(*(render.confirmed_text(saved, paint, verbose=verbose) for saved in confirmed))


@command(example="aletheia list --state check\naletheia list --kind rule --path app/", name="list")
@click.option(
    "--state",
    type=click.Choice(list(STATES)),
    default=ACTIVE,
    show_default=True,
    help="Only memories in this state.",
)
@click.option("--kind", type=click.Choice(MEMORY_KINDS), help="Only memories of this kind.")
@click.option("--tag", metavar="TAG", help="Only memories with this tag.")
@click.option("--path", metavar="PATH", help="Only those for this file, folder or glob.")
@json_option
def list_memories(start: str, as_json: bool, **filters: Any) -> None:
    """List the memories, each with its verdict."""
    verdicts = Project.around(start).list(**filters)
    warn_of_personal_folders()
    if as_json:
        echo_json([render.listed_json(verdict) for verdict in verdicts])
    else:
        echo(*(render.listed_line(verdict, paint) for verdict in verdicts), render.tally(verdicts))
