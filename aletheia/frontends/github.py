"""Annotations and a step summary for GitHub Actions, in which users' text stays text."""

import os
import re
from collections.abc import Sequence

from aletheia.errors import AletheiaError
from aletheia.model import Pointer
from aletheia.repo.git.command import Git
from aletheia.text.display import one_line, shorten

_MOST_ROWS = 200  # with the length of a cell, this keeps a summary under GitHub's 1 MiB
_LONGEST_CELL = 250
# Inside a word, an underscore is no emphasis, and names are easier to read with it.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~!#$@:]|(?<![^\W_])_|_(?![^\W_])")


def annotation(root: str, level: str, title: str, message: str, at: Pointer) -> str:
    """Return the workflow command that marks lines with an error, a warning or a notice."""
    path = Git(root).prefix + at.path  # GitHub wants it from the repository's top
    lines = f",line={at.start},endLine={at.end or at.start}" if at.start else ""
    return f"::{level} file={_property(path)}{lines},title={_property(title)}::{_data(message)}"


def write_summary(headline: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Append to the step's summary, if this is a step."""
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    lines = [f"### Aletheia: {headline}", ""]
    if rows:
        table = [columns, ["---"] * len(columns), *(map(_cell, row) for row in rows[:_MOST_ROWS])]
        lines += [f"| {' | '.join(row)} |" for row in table]
    if len(rows) > _MOST_ROWS:
        lines += ["", f"The other {len(rows) - _MOST_ROWS} are in the log."]
    try:
        with open(path, "a", encoding="utf-8", newline="\n") as file:
            file.write("\n".join([*lines, "", ""]))
    except OSError as error:
        raise AletheiaError(f"cannot write GITHUB_STEP_SUMMARY: {error.strerror}") from error


def _data(text: str) -> str:
    return one_line(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _cell(text: str) -> str:
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", shorten(one_line(text), _LONGEST_CELL))
