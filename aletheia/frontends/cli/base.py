"""What every command shares: --dir, an example in its help, and the common options."""

from collections.abc import Callable
from typing import Any

import click

from aletheia.repo.paths import start_folder

dir_option = click.option(
    "--dir",
    "folder",
    metavar="FOLDER",
    help="Where to look for the project. Default: ALETHEIA_DIR, else the current folder.",
)
format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github"]),
    default="text",
    help="github adds annotations and a step summary.",
)
verbose_option = click.option("--verbose", is_flag=True, help="Show every note, and the code.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def command(example: str, **settings: Any) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a command of a function whose first argument is the folder to start from.

    What the function returns is the exit code.
    """

    def decorate(function: Callable[..., int | None]) -> click.Command:
        examples = "\n".join(f"  {line}" for line in example.splitlines())
        epilog = f"\b\nExample:\n{examples}"
        made: click.Command = click.command(epilog=epilog, **settings)(function)

        def run(folder: str | None, **values: Any) -> int | None:
            given_before = click.get_current_context().find_root().params.get("folder")
            return function(start_folder(folder or given_before), **values)

        made.callback = run
        return dir_option(made)

    return decorate


def count_option(name: str, least: int, default: int, help: str) -> Callable[[Any], Any]:
    """Return an option that takes a whole number, and shows its default."""
    numbers = click.IntRange(least)
    return click.option(name, type=numbers, default=default, show_default=True, help=help)


def list_option(*names: str, metavar: str, help: str) -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


when_option = list_option(
    "--when", metavar="TEXT", help="A task or symptom that needs it, in words that the claim lacks."
)


def refuse_two_formats(style: str, as_json: bool) -> None:
    if as_json and style == "github":
        raise click.UsageError("Give either --json or --format github.")
