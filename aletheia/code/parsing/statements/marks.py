"""Applies the selectors of a `StatementSyntax`, which gives each node a set of marks."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from aletheia.code.parsing.syntax import SHARED_STATEMENTS, StatementSyntax, by_type

# A node's marks are the names of the table's fields that select it.
Marks = frozenset[str]
UNMARKED: Marks = frozenset()
AS_BLOCK = frozenset({"blocks"})

_USAGES = ("uses", "words", "globals", "bindings")  # the first wins
_SELECTOR = re.compile(r"(\w+)(?:([.>+<])(.+?)(?:\?(.+))?)?")


class _Selector(NamedTuple):
    relation: str
    target: str
    requires: str | None
    marks: Marks


class Marker:
    """Tells what one language's table says about a node."""

    def __init__(self, table: StatementSyntax) -> None:
        self.by_type: dict[str, Marks] = {}
        self._by_parent: dict[str, list[_Selector]] = {}
        for mark, selectors in vars(SHARED_STATEMENTS.extended(table)).items():
            for selector in selectors.split() if isinstance(selectors, str) else ():
                match = _SELECTOR.fullmatch(selector)
                if match is None:
                    raise ValueError(f"{selector} is not a selector")
                node_type, relation, target, requires = match.groups()
                if relation:
                    placed = _Selector(relation, target, requires, frozenset({mark}))
                    self._by_parent.setdefault(node_type, []).append(placed)
                else:
                    self.by_type[node_type] = self.by_type.get(node_type, UNMARKED) | {mark}

    def of(self, node: Node) -> Marks:
        """Return the marks that a node has wherever it stands."""
        return self.by_type.get(node.type, UNMARKED) if node.is_named else UNMARKED

    def of_children(
        self, parent: Node, parent_type: str, children: list[Node]
    ) -> dict[Node, Marks]:
        """Return the further marks that children have for their place in this parent."""
        marks: dict[Node, Marks] = {}
        for relation, target, requires, own in self._by_parent.get(parent_type, ()):
            selected = _selected(relation, target, parent, children)
            if selected and (not requires or _has(parent, requires)):
                for child in selected:
                    marks[child] = marks[child] | own if child in marks else own
        return marks


marker_of = cache(Marker)


@cache
def usage_of(marks: Marks) -> str:
    """Return how an identifier with these marks is used, if they tell."""
    return next((mark for mark in _USAGES if mark in marks), "")


class Starts:
    """Selects nodes by their type and by how their text starts."""

    def __init__(self, patterns: Mapping[str, bytes], source: bytes) -> None:
        self._patterns = by_type({names: re.compile(start) for names, start in patterns.items()})
        self._source = source

    def has(self, node: Node, node_type: str) -> bool:
        pattern = self._patterns.get(node_type)
        return pattern is not None and pattern.match(self._source, node.start_byte) is not None


def _selected(relation: str, target: str, parent: Node, children: list[Node]) -> list[Node]:
    if relation == ".":
        return parent.children_by_field_name(target)
    if relation == ">" and target == "_":
        return [child for child in children if child.is_named]
    if relation == ">":
        return [child for child in children if child.type == target]
    for index, token in enumerate(children):
        if token.type == target:
            side = children[index + 1 :] if relation == "+" else children[:index]
            return [child for child in side if child.is_named]
    return []


def _has(parent: Node, wanted: str) -> bool:
    below = (each for child in parent.children for each in (child, *child.children))
    return bool(parent.child_by_field_name(wanted)) or any(each.type == wanted for each in below)
