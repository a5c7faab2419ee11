"""A declaration on its way out of the parsing layer."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from aletheia.symbols.declaration import Declaration

Part = Node | bytes  # a subtree still to be read, or a finished token

# Roles. A prototype announces a name, and gives way when the same file fulfils it.
ANNOUNCES = "announces"
FULFILS = "fulfils"


class Located:
    """A declaration with what its fingerprint covers."""

    __slots__ = ("declaration", "parts", "role")

    def __init__(self, declaration: Declaration, parts: Sequence[Part], role: str = "") -> None:
        self.declaration = declaration
        self.parts = parts
        self.role = role

    def order(self) -> tuple[int, int]:
        return self.declaration.start_byte, -self.declaration.end_byte
