"""The word lists in `data/`: plain text, with `#` starting a line of comment."""

from functools import cache
from pathlib import Path


@cache
def sections(name: str) -> dict[str, list[str]]:
    """Return the lines of `data/NAME.txt` under each `[heading]`; those before any are under ""."""
    text = (Path(__file__).parent / "data" / f"{name}.txt").read_text(encoding="utf-8")
    lines: list[str] = []
    by_heading = {"": lines}
    for line in text.splitlines():
        if line.startswith("[") and line.endswith("]"):
            lines = by_heading[line[1:-1]] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return by_heading


@cache
def word_sets(name: str) -> dict[str, frozenset[str]]:
    """Return the words under each heading of a list."""
    by_heading = sections(name)
    return {heading: frozenset(" ".join(lines).split()) for heading, lines in by_heading.items()}
