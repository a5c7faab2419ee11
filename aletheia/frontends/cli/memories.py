"""The commands that save, look up and archive memories, with `map` and `report`."""

import os
import sys
from typing import Any

import click

from aletheia.codemap import MAP_BUDGET
from aletheia.errors import AletheiaError, Conflict
from aletheia.frontends import render
from aletheia.frontends.cli import base
from aletheia.frontends.cli.base import command, echo, echo_json, echo_notes, paint, progress_line
from aletheia.memory.draft import BODY_TOO_LONG, Draft
from aletheia.memory.listing import STATES
from aletheia.memory.recall import CLOSEST_HEADING, DEFAULT_BUDGET, DEFAULT_LIMIT, Recall
from aletheia.memory.verdict_text import line
from aletheia.model import ACTIVE, DEFAULT_CONFIDENCE, FACT, MEMORY_KINDS, Saved, Verdict
from aletheia.project import Project
from aletheia.repo.atomic import make_ignored_folder, remove_drafts, write_atomically
from aletheia.repo.paths import LOCAL
from aletheia.repo.tree import MIB
from aletheia.store import personal
from aletheia.text.decoding import decode_input
from aletheia.text.display import defused, one_line

_MOST_NAMED = 10
_LARGEST_PIPED_BODY = MIB  # well over a body's limit, which counts neither CRLF nor UTF-16
_LARGEST_BATCH = 32 * MIB


@command(
    example='aletheia remember --pin --cite app/upload.py:4-6 "Uploader.send retries 5 times"\n'
    'aletheia remember --kind rule --scope "migrations/**" "Never edit a migration"\n'
    "aletheia remember - < claims.jsonl"
)
@click.argument("claim")
@base.list_option("--cite", metavar="PATH:LINES", help="Lines that prove it, such as a.py:4-6.")
@base.list_option(
    "--anchor",
    "anchors",
    metavar="SPEC",
    help="Evidence: PATH:LINE, symbol:[PATH::]NAME, within:PATH::NAME::REGEX, body:PATH::NAME, "
    "contains:PATH::REGEX, absent:GLOB::REGEX, sites:GLOB::REGEX, exists:PATH, missing:GLOB or "
    "file:PATH.",
)
@base.when_option
@click.option("--pin", is_flag=True, help="Anchor the names and values that the claim states.")
@click.option(
    "--kind",
    type=click.Choice(MEMORY_KINDS),
    default=FACT,
    help="A rule or decision is what the team wants, a lesson what experience showed.",
)
@base.list_option(
    "--scope", metavar="GLOB", help="Deliver it when work touches such a file; '**' at the start."
)
@click.option("--body", default="", metavar="TEXT|-", help="Details in Markdown; - reads input.")
@base.list_option("--tag", "tags", metavar="TAG", help="A word to filter by.")
@click.option("--ttl", metavar="30d", help="Expire after this long.")
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1),
    default=DEFAULT_CONFIDENCE,
    help=f"Default: {DEFAULT_CONFIDENCE}.",
)
@base.list_option("--supersedes", metavar="ID", help="A memory that this replaces.")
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
@base.verbose_option
@base.json_option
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
    failures = []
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


@command(example='aletheia recall "how are uploads retried"\naletheia recall --path app/ --stale')
@click.argument("query", nargs=-1)
@base.count_option("--budget", 0, DEFAULT_BUDGET, "The most tokens to print.")
@base.count_option("--limit", 1, DEFAULT_LIMIT, "The most memories to print.")
@click.option("--full", is_flag=True, help="Add the bodies.")
@click.option("--stale", is_flag=True, help="Show what no longer holds too.")
@click.option("--tag", metavar="TAG", help="Only memories with this tag.")
@click.option("--path", metavar="PATH", help="Only memories in this file, folder or glob.")
@click.option("--session", metavar="ID", help="Skip what this session already got.")
@base.json_option
def recall(start: str, query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find memories that still hold, with today's lines."""
    answer = Project.around(start).recall(" ".join(query), **options)
    echo_notes(personal.folder_problems())
    if as_json:
        echo_json(_recall_json(answer, with_bodies=options["full"]))
    elif answer.text:
        if answer.closest:
            echo(CLOSEST_HEADING)
        for verdict in answer.hits or answer.closest:
            echo(line(verdict, paint, with_body=options["full"], brief=verdict.id in answer.brief))
        echo(f"({answer.closing})" if answer.closing else "")
    else:
        click.echo(f"({answer.closing})" if answer.closing else "no memory matches", err=True)


def _recall_json(answer: Recall, with_bodies: bool) -> dict[str, Any]:
    def entry(verdict: Verdict) -> dict[str, Any]:
        return render.verdict_json(verdict) | ({"body": verdict.memory.body} if with_bodies else {})

    return {
        "hits": list(map(entry, answer.hits)),
        "closest": list(map(entry, answer.closest)),
        "hidden_stale": [verdict.id for verdict in answer.hidden_stale],
        "already_sent": answer.already_sent,
        "omitted": answer.omitted,
    }


@command(example="aletheia get b41e07")
@click.argument("memory_id", metavar="ID")
@base.json_option
def get(start: str, memory_id: str, as_json: bool) -> None:
    """Show one memory in full, with the state of each anchor."""
    project = Project.around(start)
    verdict = project.get(memory_id)
    if as_json:
        echo_json(render.details_json(verdict, project.root))
    else:
        echo(render.details_text(verdict, paint))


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
@base.json_option
def list_memories(start: str, as_json: bool, **filters: Any) -> None:
    """List the memories, each with its verdict."""
    verdicts = Project.around(start).list(**filters)
    echo_notes(personal.folder_problems())
    if as_json:
        echo_json([render.listed_json(verdict) for verdict in verdicts])
    else:
        echo(*(render.listed_line(verdict, paint) for verdict in verdicts), render.tally(verdicts))


@command(example="aletheia forget b41e07 5c19e2\naletheia forget --tag imported")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--tag", metavar="TAG", help="Every memory with this tag.")
def forget(start: str, ids: tuple[str, ...], tag: str | None) -> None:
    """Move memories to the archive, where `get` still finds them."""
    if not ids and tag is None:
        raise click.UsageError("Give the id of a memory, or --tag.")
    archived = Project.around(start).forget_all(ids, tag=tag)
    echo(*map(render.archived_line, archived), "" if archived else "no memory has that tag")


@command(example="aletheia stats --json")
@base.json_option
def stats(start: str, as_json: bool) -> None:
    """Count memories by verdict, anchor kind, tag, source and file."""
    counted = Project.open(start).stats()
    if as_json:
        echo_json(vars(counted))
        return
    echo(f"{counted.active} active, {counted.superseded} superseded, {counted.archived} archived")
    for title, table in vars(counted).items():
        if isinstance(table, dict) and table:
            echo(one_line(f"{title}: " + ", ".join(f"{key} {n}" for key, n in table.items())))


@command(name="map", example='aletheia map "retrying failed uploads"\naletheia map --budget 300')
@click.argument("topic", nargs=-1)
@base.count_option("--budget", 0, MAP_BUDGET, "The most tokens to print.")
@base.json_option
def map_command(start: str, topic: tuple[str, ...], budget: int, as_json: bool) -> None:
    """List the files and declarations that matter most to a topic."""
    progress = progress_line()
    code_map = Project.around(start).map(" ".join(topic), budget=budget, progress=progress)
    for cause in code_map.skipped[:_MOST_NAMED]:
        click.echo(one_line(f"skipped: {cause}"), err=True)
    if len(code_map.skipped) > _MOST_NAMED:
        click.echo(f"skipped: {len(code_map.skipped) - _MOST_NAMED} more", err=True)
    if as_json:
        files = []
        for file in code_map.files:
            declarations = [
                {"name": declaration.name, "start": declaration.start, "end": declaration.end}
                for declaration in file.declarations
            ]
            files.append({"path": file.path, "declarations": declarations})
        echo_json({"build": code_map.build, "files": files})
    elif code_map.text:
        click.echo(code_map.text, nl=False)
    else:
        click.echo(f"no file matches within a budget of {budget} tokens", err=True)


@command(example="aletheia report\naletheia report --output memories.html")
@click.option(
    "--output",
    metavar="FILE",
    help=f"Where to write it; - is standard output. Default: {LOCAL}/report.html.",
)
@click.option("--local", is_flag=True, help="Show your local memories too.")
def report(start: str, output: str | None, local: bool) -> None:
    """Write the store's health and memories as one HTML page."""
    # Here, or `aletheia --help` would load Jinja and Pygments.
    from aletheia.frontends.report import page

    project = Project.open(start)
    if output == "-":
        click.echo(page(project.overview(local=local)), nl=False)
        return
    if output:
        path = os.path.realpath(os.path.expanduser(output))
        if output.endswith(("/", os.sep)) or (os.path.exists(path) and not os.path.isfile(path)):
            raise AletheiaError(f"{output} is not a file; give --output a name such as report.html")
    else:
        path = os.path.normpath(os.path.join(project.root, LOCAL, "report.html"))
        make_ignored_folder(os.path.dirname(path))
    write_atomically(path, page(project.overview(local=local)), durable=False, private=not output)
    if output:
        remove_drafts(path)  # git would show them, as this folder is not ignored
    echo(defused(path))
