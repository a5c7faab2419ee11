"""A C++ source file, where a prototype outside a class declares nothing.

If it did, it would keep an anchor alive after the definition was deleted.
"""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from aletheia.code.languages import header
from aletheia.code.parsing.syntax import ANNOUNCES, Declared


def _declaration(node: Node) -> Iterator[Declared]:
    for declared in header.SYNTAX.rules["declaration"](node):
        if declared.role != ANNOUNCES or header.is_in_class(node):
            yield declared


SYNTAX = replace(header.SYNTAX, rules={**header.SYNTAX.rules, "declaration": _declaration})
