"""Scala 2 and 3. A class and its companion object share a name, like overloads."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from aletheia.symbols.parsing import literals, tokens
from aletheia.symbols.parsing.nodes import (
    child_of,
    children_of,
    descend,
    field_text,
    operands,
    text,
)
from aletheia.symbols.parsing.rules import namespace
from aletheia.symbols.parsing.syntax import Found, Rule, Syntax, types

_BODIES = types("template_body with_template_body enum_body")
_AROUND_A_BODY = types("instance_expression indented_block call_expression arguments")
_PATTERNS = types("identifiers tuple_pattern case_class_pattern")


def _named(kind: str) -> Rule:
    def rule(node: Node) -> list[Found]:
        members = _members(node.child_by_field_name("body")) if kind != "function" else []
        return [Found(field_text(node, "name").strip("`"), kind, node, members)]

    return rule


def _members(value: Node | None) -> list[Node]:
    """Those of a type's body, or of the anonymous class that a value is."""
    parts = descend(value, _AROUND_A_BODY) if value else []
    return [each for part in parts if part.type in _BODIES for each in part.children]


def _class(node: Node) -> Iterator[Found]:
    yield from _named("type")(node)
    owner = field_text(node, "name").strip("`")
    for position, parameters in enumerate(children_of(node, "class_parameters")):
        for parameter in children_of(parameters, "class_parameter"):
            if child_of(parameter, "val", "var") or (child_of(node, "case") and not position):
                name = field_text(parameter, "name").strip("`")
                yield Found(f"{owner}.{name}", "field", parameter)


def _values(node: Node) -> Iterator[Found]:
    for pattern in node.children_by_field_name("pattern") or node.children_by_field_name("name"):
        for name in descend(pattern, _PATTERNS):
            if name.type in ("identifier", "operator_identifier"):
                yield Found(
                    text(name).strip("`"),
                    "value",
                    node,
                    _members(node.child_by_field_name("value")),
                )


def _cases(node: Node) -> Iterator[Found]:
    cases = children_of(node, "simple_enum_case", "full_enum_case")
    for case in cases:
        yield Found(field_text(case, "name"), "field", node if len(cases) == 1 else case)


def _extension(node: Node) -> Iterator[Found]:
    for parameter in operands(node.child_by_field_name("parameters"))[:1]:
        receiver = field_text(parameter, "type").partition("[")[0]
        is_plain = receiver.replace(".", "").isidentifier()
        yield Found(receiver if is_plain else "", "", node, node.children_by_field_name("body"))


SYNTAX = Syntax(
    grammar="scala",
    rules={
        "class_definition": _class,
        **dict.fromkeys(
            types("object_definition trait_definition enum_definition type_definition"),
            _named("type"),
        ),
        **dict.fromkeys(types("function_definition function_declaration"), _named("function")),
        **dict.fromkeys(
            types("val_definition var_definition val_declaration var_declaration"), _values
        ),
        "given_definition": _named("value"),
        "enum_case_definitions": _cases,
        "extension_definition": _extension,
        "package_clause": namespace,
        "package_object": namespace,
    },
    rewrites={
        "parenthesized_expression": tokens.unwrap_unless_operand,
        "indented_block": tokens.indented,
    },
    literals={
        "string": literals.exact,
        "interpolated_string": literals.template("interpolation"),
        **dict.fromkeys(types("integer_literal floating_point_literal"), literals.number),
    },
)
