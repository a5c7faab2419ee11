"""How the commands print: text, JSON, notes and progress."""

import json
import os
import re
import sys
import time
from collections.abc import Callable

import click

from aletheia.text.display import one_line, redacted_data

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
