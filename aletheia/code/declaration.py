"""What parsing a file yields. Offsets count bytes of the source as `to_source` gives it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from aletheia.text.display import defused


class Declaration(NamedTuple):
    """One declaration. Overloads are several of these with one name."""

    name: str  # qualified with dots by the enclosing types
    kind: str  # function, type, field, value (a constant or variable) or key (of a config file)
    start: int  # first and last line, counted from 1
    end: int
    start_byte: int
    end_byte: int  # exclusive

    @classmethod
    def from_row(cls, row: Sequence[Any], lines: int = 0, offset: int = 0) -> Self:
        """Read a row of the cache, whose code has since moved by so many lines and bytes."""
        name, kind, start, end, start_byte, end_byte = row
        return cls(name, kind, start + lines, end + lines, start_byte + offset, end_byte + offset)

    def holds(self, at: int) -> bool:
        return self.start_byte <= at < self.end_byte


def leaf_of(name: str) -> str:
    """Return the last part of a name: `send` of `Uploader.send`."""
    return name.rpartition(".")[2]


def owner_of(name: str) -> str:
    """Return all but the last part of a name: `Uploader` of `Uploader.send`, or nothing."""
    return name.rpartition(".")[0]


def innermost(outline: list[Declaration], start: int, end: int) -> Declaration | None:
    """Return the smallest declaration that holds these bytes."""
    around = (each for each in outline if each.start_byte <= start and end <= each.end_byte)
    return min(around, key=lambda each: each.end_byte - each.start_byte, default=None)


def file_line(path: str, declarations: Sequence[Declaration]) -> str:
    """Return a line such as `app/upload.py: send 15-21, MAX_TRIES 5`, safe to print."""
    # At the start of a line, two colons would pass for a workflow command.
    if path.lstrip().startswith("::"):
        path = "./" + path
    if not declarations:
        return defused(path)
    return defused(f"{path}: {', '.join(map(_with_lines, declarations))}")


def _with_lines(declaration: Declaration) -> str:
    last = f"-{declaration.end}" if declaration.end > declaration.start else ""
    return f"{declaration.name} {declaration.start}{last}"
