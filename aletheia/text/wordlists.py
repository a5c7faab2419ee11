"""The word lists in `data/`: plain text, with `#` starting a line of comment."""

from pathlib import Path

_FOLDER = Path(__file__).with_name("data")


def sections(name: str) -> dict[str, list[str]]:
    """Return the lines of `data/NAME.txt` under each `[heading]`; those before any are under ""."""
    text = (_FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    lines: list[str] = []
    by_heading = {"": lines}
    for line in text.splitlines():
        if line.startswith("[") and line.endswith("]"):
            lines = by_heading[line[1:-1]] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return by_heading


def word_sets(name: str) -> dict[str, frozenset[str]]:
    """Return the words under each heading of a list."""
    by_heading = sections(name)
    return {heading: frozenset(" ".join(lines).split()) for heading, lines in by_heading.items()}
