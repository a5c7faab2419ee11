"""The `map` command."""

from __future__ import annotations

import click

from aletheia.codemap import MAP_BUDGET
from aletheia.frontends.cli.base import command, echo_json, json_option, progress_line
from aletheia.project import Project
from aletheia.text.display import one_line

_MOST_NAMED = 10


@command(name="map", example='aletheia map "retrying failed uploads"\naletheia map --budget 300')
@click.argument("topic", nargs=-1)
@click.option(
    "--budget",
    type=click.IntRange(0),
    default=MAP_BUDGET,
    show_default=True,
    help="The most tokens to print.",
)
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
