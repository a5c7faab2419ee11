"""Java. A constructor is named after its class: `Uploader.Uploader`."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from aletheia.symbols.parsing import literals, tokens
from aletheia.symbols.parsing.nodes import child_of, children_of, field_text, inside
from aletheia.symbols.parsing.rules import FUNCTION, TYPE, named
from aletheia.symbols.parsing.syntax import Found, Syntax, types


def _fields(node: Node) -> Iterator[Found]:
    for declarator in node.children_by_field_name("declarator"):
        anonymous_class = child_of(declarator.child_by_field_name("value"), "class_body")
        yield Found(field_text(declarator, "name"), "field", node, inside(anonymous_class))


def _record(node: Node) -> Iterator[Found]:
    name = field_text(node, "name")
    yield Found(name, "type", node, inside(node.child_by_field_name("body")))
    for component in children_of(node.child_by_field_name("parameters"), "formal_parameter"):
        yield Found(f"{name}.{field_text(component, 'name')}", "field", component)


SYNTAX = Syntax(
    grammar="java",
    rules={
        **dict.fromkeys(
            types(
                """class_declaration interface_declaration enum_declaration
                annotation_type_declaration"""
            ),
            TYPE,
        ),
        **dict.fromkeys(
            types(
                """method_declaration constructor_declaration compact_constructor_declaration
                annotation_type_element_declaration"""
            ),
            FUNCTION,
        ),
        "record_declaration": _record,
        "field_declaration": _fields,
        "constant_declaration": _fields,
        "enum_constant": named("field", "body"),
    },
    containers=types("enum_body_declarations"),
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "binary_expression": tokens.joined_strings,
        "for_statement": tokens.loop_header,
        "lambda_expression": tokens.lambda_of_one,
        "modifiers": tokens.sorted_words,
        "enum_body": tokens.without(","),
    },
    literals={
        "string_literal": literals.text_block(literals.exact),
        **dict.fromkeys(
            types("decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
            literals.number,
        ),
    },
)
