"""The `remember` command, for one claim or a batch."""

import sys
from typing import Any

import click

from aletheia.errors import AletheiaError, Conflict
from aletheia.frontends import render
from aletheia.frontends.cli.base import command, json_option, verbose_option, when_option
from aletheia.frontends.cli.output import echo, echo_json, paint
from aletheia.memory.draft import BODY_TOO_LONG, Draft
from aletheia.model import DEFAULT_CONFIDENCE, FACT, MEMORY_KINDS, Saved
from aletheia.project import Project
from aletheia.repo.tree import MIB
from aletheia.text.decoding import decode_input

_LARGEST_PIPED_BODY = MIB  # well over a body's limit, which counts neither CRLF nor UTF-16
_LARGEST_BATCH = 32 * MIB


@command(
    example='aletheia remember --pin --cite app/upload.py:4-6 "Uploader.send retries 5 times"\n'
    'aletheia remember --kind rule --scope "migrations/**" "Never edit a migration"\n'
    "aletheia remember - < claims.jsonl"
)
@click.argument("claim")
@click.option(
    "--cite",
    multiple=True,
    metavar="PATH:LINES",
    help="Lines that prove the claim, as PATH:LINE or PATH:START-END. Repeatable.",
)
@click.option(
    "--anchor",
    "anchors",
    multiple=True,
    metavar="SPEC",
    help="Evidence: PATH:LINE, symbol:[PATH::]NAME, within:PATH::NAME::REGEX, body:PATH::NAME, "
    "contains:PATH::REGEX, absent:GLOB::REGEX, sites:GLOB::REGEX, exists:PATH, missing:GLOB or "
    "file:PATH. "
    "Repeatable.",
)
@when_option
@click.option("--pin", is_flag=True, help="Anchor the names and values that the claim states.")
@click.option(
    "--kind",
    type=click.Choice(MEMORY_KINDS),
    default=FACT,
    help="A rule or decision is what the team wants, a lesson what experience showed.",
)
@click.option(
    "--scope",
    multiple=True,
    metavar="GLOB",
    help="Deliver it when work touches such a file; '**' as a conversation starts. Repeatable.",
)
@click.option("--body", default="", metavar="TEXT|-", help="Details in Markdown; - reads input.")
@click.option(
    "--tag", "tags", multiple=True, metavar="TAG", help="A word to filter by. Repeatable."
)
@click.option("--ttl", metavar="30d", help="Expire after this long.")
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1),
    default=DEFAULT_CONFIDENCE,
    help=f"Default: {DEFAULT_CONFIDENCE}.",
)
@click.option("--supersedes", multiple=True, metavar="ID", help="A memory that this replaces.")
@click.option("--keep-body", is_flag=True, help="With --supersedes: take over its body.")
@click.option(
    "--source",
    default="cli",
    envvar="ALETHEIA_SOURCE",
    metavar="NAME",
    help="Who is saving it. Default: $ALETHEIA_SOURCE, else cli.",
)
@click.option("--local", is_flag=True, help="Keep it out of git.")
@click.option("--personal", is_flag=True, help="For you, in each project where its anchors hold.")
@click.option("--shared", is_flag=True, help="Put it in git although it replaces a local memory.")
@click.option("--force", is_flag=True, help="Save despite a conflict or a seeming credential.")
@verbose_option
@json_option
def remember(start: str, claim: str, as_json: bool, verbose: bool, **options: Any) -> int:
    """Save a claim with its evidence.

    With - for CLAIM, read one JSON object a line. Its keys are claim, anchors, tags and the other
    options, which give their defaults. A line may also be {"confirm": ID}, {"forget": ID}, or an
    answer to `audit --queue`.
    """
    project = Project.around(start)
    if claim == "-":
        if as_json or options["body"] == "-":
            raise click.UsageError("A batch takes neither --json nor --body -.")
        return _batch(project, Draft("", **options), verbose)
    if options["body"] == "-":
        options["body"] = _read_input(_LARGEST_PIPED_BODY, BODY_TOO_LONG)
    saved = project.remember(claim, **options)
    if as_json:
        echo_json(render.saved_json(saved))
    else:
        echo(render.outcome_line(saved, paint), *render.note_lines(saved, verbose=verbose))
    return 0


def _read_input(most_bytes: int, refusal: str) -> str:
    """Return standard input, reading no further than it takes to see that it is too long."""
    raw = sys.stdin.buffer.read(most_bytes + 1)
    if len(raw) > most_bytes:
        raise AletheiaError(refusal)
    return decode_input(raw)


def _batch(project: Project, defaults: Draft, verbose: bool) -> int:
    from aletheia.frontends.batch import read_batch, run_batch  # it loads the Markdown parser

    text = _read_input(_LARGEST_BATCH, "the batch is over the limit of 32 MiB; send it in parts")
    failures: list[AletheiaError] = []
    for outcome in run_batch(project, read_batch(text), defaults):
        echo(render.outcome_line(outcome, paint))
        if isinstance(outcome, Saved):
            for note in render.note_lines(outcome, with_id=True, verbose=verbose):
                click.echo(note, err=True)
        elif isinstance(outcome, AletheiaError):
            failures.append(outcome)
    if not failures:
        return 0
    return 3 if all(isinstance(failure, Conflict) for failure in failures) else 1
