"""Rules for the shapes of declaration that many languages share."""

from __future__ import annotations

from tree_sitter import Node

from aletheia.code.parsing.nodes import field_text, inside
from aletheia.code.parsing.syntax import Declared, Rule


def named(kind: str, body: str | None = None) -> Rule:
    """Declares what the node's `name` field says, with members in the field `body`."""

    def rule(node: Node) -> list[Declared]:
        members = inside(node.child_by_field_name(body)) if body else ()
        return [Declared(field_text(node, "name"), kind, node, members)]

    return rule


def always(name: str, kind: str) -> Rule:
    """Return a rule for what has a keyword in place of a name, such as Swift's `init`."""
    return lambda node: [Declared(name, kind, node)]


def namespace(node: Node) -> list[Declared]:
    """Neither declares a name nor qualifies those inside it."""
    return [Declared("", "", node, inside(node.child_by_field_name("body")))]


FUNCTION = named("function")
TYPE = named("type", "body")
FIELD = named("field")
VALUE = named("value")
