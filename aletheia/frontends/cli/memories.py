"""The commands that look at the store or the code, and `forget`."""

from typing import Any

import click

from aletheia.codemap import MAP_BUDGET
from aletheia.frontends import render
from aletheia.frontends.cli.base import command, count_option, json_option
from aletheia.frontends.cli.output import echo, echo_json, echo_notes, paint, progress_line
from aletheia.memory.listing import STATES
from aletheia.memory.recall import CLOSEST_HEADING, DEFAULT_BUDGET, DEFAULT_LIMIT, Recall
from aletheia.memory.verdict_text import line
from aletheia.model import ACTIVE, MEMORY_KINDS, Verdict
from aletheia.project import Project
from aletheia.store import personal
from aletheia.text.display import one_line

_MOST_NAMED = 10


@command(example='aletheia recall "how are uploads retried"\naletheia recall --path app/ --stale')
@click.argument("query", nargs=-1)
@count_option("--budget", 0, DEFAULT_BUDGET, "The most tokens to print.")
@count_option("--limit", 1, DEFAULT_LIMIT, "The most memories to print.")
@click.option("--full", is_flag=True, help="Add the bodies.")
@click.option("--stale", is_flag=True, help="Show what no longer holds too.")
@click.option("--tag", metavar="TAG", help="Only memories with this tag.")
@click.option("--path", metavar="PATH", help="Only memories in this file, folder or glob.")
@click.option("--session", metavar="ID", help="Skip what this session already got.")
@json_option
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
@json_option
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
@json_option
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
@json_option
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
@count_option("--budget", 0, MAP_BUDGET, "The most tokens to print.")
@json_option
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
