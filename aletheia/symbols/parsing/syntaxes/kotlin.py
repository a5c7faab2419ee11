"""Kotlin. An extension is named after its receiver, and a companion's members after the class."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from aletheia.symbols.parsing import tokens
from aletheia.symbols.parsing.located import Part
from aletheia.symbols.parsing.nodes import child_of, children_of, descend, inside, text
from aletheia.symbols.parsing.rules import always
from aletheia.symbols.parsing.syntax import Found, Syntax, types

_AROUND_A_TYPE = types("receiver_type nullable_type user_type parenthesized_type")
_AROUND_AN_OBJECT = types(
    "object_literal call_expression call_suffix value_arguments value_argument"
)
_BEFORE_CONSTRUCTOR = (
    rb"\bclass \w+(?:<[^\n]*>)?((?:\s|//[^\n]*+|@[\w.]++(?:\([^\n]*\))?"
    rb"|public|protected|private|internal|actual)++)constructor\b"
)


def _join_constructors(source: bytes) -> bytes:
    """The grammar ends a class at a line break before its primary constructor."""

    def joined(match: re.Match[bytes]) -> bytes:
        between = re.sub(rb"//[^\n]*|\n", lambda gap: b" " * len(gap[0]), match[1])
        return match[0].replace(match[1] + b"constructor", between + b"constructor")

    return re.sub(_BEFORE_CONSTRUCTOR, joined, source) if b"constructor" in source else source


def _name(node: Node | None) -> str:
    return text(child_of(node, "simple_identifier", "type_identifier")).strip("`")


def _members(node: Node) -> list[Node]:
    parameters = inside(child_of(node, "primary_constructor"))
    return parameters + inside(child_of(node, "class_body", "enum_class_body"))


def _extending(node: Node, name: str) -> str:
    receiver = child_of(node, "receiver_type")
    if receiver is None or ((parent := node.parent) and parent.type.endswith("class_body")):
        return name
    parts = descend(receiver, _AROUND_A_TYPE)
    return ".".join([*(text(part) for part in parts if part.type == "type_identifier"), name])


def _type(node: Node) -> list[Found]:
    return [Found(_name(node), "type", node, _members(node))]


def _companion(node: Node) -> Iterator[Found]:
    yield Found(_name(node) or "Companion", "type", node)
    yield Found("", "", node, _members(node))


def _function(node: Node) -> list[Found]:
    return [Found(_extending(node, _name(node)), "function", node)]


def _property(node: Node) -> Iterator[Found]:
    # The grammar leaves accessors on their own lines outside the property.
    nodes = [node]
    following = node.next_named_sibling
    while following and (following.is_extra or following.type in ("getter", "setter")):
        if not following.is_extra:
            nodes.append(following)
        following = following.next_named_sibling
    sealed: list[Part] = [*node.children, *nodes[1:]]
    members = descend(node.children[-1], _AROUND_AN_OBJECT)
    members = [each for body in members if body.type == "class_body" for each in body.children]
    variables = child_of(node, "multi_variable_declaration") or node
    for variable in children_of(variables, "variable_declaration"):
        name = _extending(node, _name(variable))
        yield Found(name, "value", node, members, last=nodes[-1], sealed=sealed)


def _parameter(node: Node) -> list[Found]:
    return [Found(_name(node), "field", node)] if child_of(node, "binding_pattern_kind") else []


def _entry(node: Node) -> list[Found]:
    return [Found(_name(node), "field", node, _members(node))]


def _misread_class(node: Node) -> list[Found]:
    """The grammar takes `@A annotation class B` for an infix call."""
    words = [text(each) for each in descend(node, types("infix_expression call_expression"))]
    return [Found(words[2], "type", node)] if words[1:2] == ["class"] and words[2:] else []


SYNTAX = Syntax(
    grammar="kotlin",
    rules={
        **dict.fromkeys(types("class_declaration object_declaration type_alias"), _type),
        "companion_object": _companion,
        "function_declaration": _function,
        "secondary_constructor": always("constructor", "function"),
        "property_declaration": _property,
        "class_parameter": _parameter,
        "enum_entry": _entry,
        "infix_expression": _misread_class,
    },
    containers=types("prefix_expression"),
    prefixes=types("annotation"),
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "statements": tokens.block,
        **dict.fromkeys(types("enum_class_body lambda_literal when_entry"), tokens.without(",")),
    },
    literals={
        "string_literal": tokens.template("interpolated_expression"),
        "character_literal": tokens.exact,
        **dict.fromkeys(types("hex_literal real_literal"), tokens.number),
    },
    mask=_join_constructors,
)
