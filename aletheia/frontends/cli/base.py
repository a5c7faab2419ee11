"""What every command shares: --dir, an example in its help, common options, and printing."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from typing import Any

import click

from aletheia.repo.paths import start_folder
from aletheia.text.display import one_line, redacted_data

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
_COLOURS = {
    "ok": "green",
    "moved": "cyan",
    "check": "magenta",
    "corrects": "magenta",
    "?": "yellow",
    "stale": "red",
}
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1


def command(example: str, **settings: Any) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a command of a function whose first argument is the folder to start from.

    What the function returns is the exit code.
    """

    def decorate(function: Callable[..., int | None]) -> click.Command:
        examples = "\n".join(f"  {line}" for line in example.splitlines())
        epilog = f"\b\nExample:\n{examples}"
        made: click.Command = click.command(epilog=epilog, **settings)(function)

        def run(folder: str | None, **values: Any) -> int | None:
            if values.get("as_json") and values.get("style") == "github":
                raise click.UsageError("Give either --json or --format github.")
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


def paint(word: str) -> str:
    """Colour the word in a verdict's label. Click drops the colour where there is no terminal."""
    return word if os.environ.get("NO_COLOR") else click.style(word, fg=_COLOURS.get(word, "blue"))


def echo(*lines: str) -> None:
    """Print lines that are already safe, leaving out empty ones."""
    if text := "\n".join(filter(None, lines)):
        click.echo(text)


def echo_json(data: object) -> None:
    # Characters that a terminal would act on are escaped; the rest stays readable.
    text = json.dumps(redacted_data(data), indent=2, ensure_ascii=False)
    unsafe = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    click.echo(re.sub(unsafe, lambda char: f"\\u{ord(char[0]):04x}", text))


def echo_notes(notes: list[str]) -> None:
    for note in notes:
        click.echo(f"note: {one_line(note)}", err=True)


def progress_line() -> Callable[[int, int], None] | None:
    """Return a counter for a terminal. It appears once the wait is noticeable, and is wiped."""
    if not sys.stderr.isatty():
        return None
    due = time.monotonic() + _QUIET_SECONDS
    width = 0

    def show(done: int, total: int) -> None:
        nonlocal due, width
        if done == total and width:
            click.echo(f"\r{' ' * width}\r", nl=False, err=True)
        elif done < total and time.monotonic() > due:
            line = f"indexing {done} of {total} files"
            click.echo(f"\r{line}", nl=False, err=True)
            due, width = time.monotonic() + _SECONDS_BETWEEN_UPDATES, len(line)

    return show
