"""What parsing a file yields. Offsets count bytes of the source as `text.to_source` gives it."""

from __future__ import annotations

from aletheia.record import Record


class Declaration(Record):
    """One declaration. Overloads are several of these with one name."""

    name: str  # qualified with dots by the enclosing types
    kind: str  # function, type, field, value (a constant or variable) or key (of a config file)
    start: int  # first and last line, counted from 1
    end: int
    start_byte: int
    end_byte: int  # exclusive


class Details(Record):
    """The facts that take a walk over every token, and so are only computed on demand."""

    fingerprints: dict[str, str]  # by name, over all the overloads
    comments: list[tuple[int, int]]  # byte spans of comments and docstrings, in order
