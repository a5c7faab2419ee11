"""Today's declarations of a name, with their text."""

from __future__ import annotations

from typing import NamedTuple

from aletheia.code.declaration import leaf_of
from aletheia.code.languages import is_code
from aletheia.errors import Unreadable
from aletheia.instructions.audit.worktree_index import WorkTreeIndex

_MOST_PARSED = 6
_KEYWORDS = ("def", "class", "enum", "type")


class Declared(NamedTuple):
    path: str
    name: str  # with the types around it
    code: bytes


def declarations_named(leaf: str, today: WorkTreeIndex) -> list[Declared]:
    """Return the project's types and Python functions of this name; none if there are many."""
    headers = [f"{keyword} {leaf}".encode() for keyword in _KEYWORDS]
    paths = filter(is_code, today.own_code_with(leaf))
    homes = [path for path in paths if any(header in today.source(path) for header in headers)]
    if len(homes) > _MOST_PARSED:
        return []
    try:
        return [
            Declared(path, each.name, today.source(path)[each.start_byte : each.end_byte])
            for path in homes
            for each in today.symbols.outline(path)
            if leaf_of(each.name) == leaf
        ]
    except Unreadable:
        return []
