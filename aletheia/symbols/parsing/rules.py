"""Rules for the shapes of declaration that many languages share."""

from __future__ import annotations

from tree_sitter import Node

from aletheia.symbols.parsing.nodes import child_of, field_text, inside, text
from aletheia.symbols.parsing.syntax import Found, Rule


def named(kind: str, body: str | None = None) -> Rule:
    """Declares what the node's `name` field says, with members in the field `body`."""

    def rule(node: Node) -> list[Found]:
        members = inside(node.child_by_field_name(body)) if body else ()
        return [Found(field_text(node, "name"), kind, node, members)]

    return rule


def named_by_child(kind: str, *name_types: str) -> Rule:
    """For grammars without fields: the name is the first child of one of these types."""
    return lambda node: [Found(text(child_of(node, *name_types)), kind, node)]


def each_name(kind: str) -> Rule:
    """One declaration for each `name` field, as in `x, y int`."""
    return lambda node: [
        Found(text(name), kind, node)
        for name in node.children_by_field_name("name")
        if name.is_named
    ]


FUNCTION = named("function")
TYPE = named("type", "body")
FIELD = named("field")
VALUE = named("value")
