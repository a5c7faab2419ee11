"""The rules for declarations that languages share."""

from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing.nodes import child_of, children_of, field_text
from aletheia.code.parsing.syntax import Declared, Rule


def body_of(node: Node) -> list[Node]:
    return children_of(node.child_by_field_name("body"))


def named(
    kind: str,
    name: Callable[[Node], str] = lambda node: field_text(node, "name"),
    members: Callable[[Node], Sequence[Node]] = lambda _node: (),
) -> Rule:
    """Return a rule for a node that declares one name."""
    return lambda node: [Declared(name(node), kind, node, members(node))]


def always(name: str, kind: str) -> Rule:
    """Return a rule for what has a keyword in place of a name, such as Swift's `init`."""
    return lambda node: [Declared(name, kind, node)]


def namespace(node: Node) -> list[Declared]:
    """Neither declares a name nor qualifies those inside it."""
    return [Declared("", "", node, body_of(node))]


def record(node: Node) -> Iterator[Declared]:
    """Yield a type whose parameters are its fields."""
    yield from TYPE(node)
    owner, listed = field_text(node, "name"), child_of(node, "parameter_list", "formal_parameters")
    for parameter in children_of(listed, "parameter", "formal_parameter"):
        yield Declared(f"{owner}.{field_text(parameter, 'name')}", "field", parameter)


FUNCTION = named("function")
TYPE = named("type", members=body_of)
FIELD = named("field")
VALUE = named("value")
