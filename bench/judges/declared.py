from typing import NamedTuple


class Declared(NamedTuple):
    """One declaration outside any function. Overloads are several of these with one name."""

    name: str  # qualified by its classes or its receiver
    kind: str  # function, type, field or value
    start: int
    end: int
    shape: str  # a hash of the syntax tree, without comments, docstrings or positions
    facts: frozenset  # of (kind, key, value); kind is value, default, call, raise or base
