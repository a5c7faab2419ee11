"""C#. Properties and events are fields, an indexer is `this`, and `+` is `operator+`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from aletheia.symbols.parsing import literals, tokens
from aletheia.symbols.parsing.nodes import child_of, children_of, field_text, inside
from aletheia.symbols.parsing.preprocessor import hide_directives
from aletheia.symbols.parsing.rules import FIELD, FUNCTION, TYPE, always, namespace
from aletheia.symbols.parsing.syntax import Found, Syntax, types


def _fields(node: Node) -> Iterator[Found]:
    for declarator in children_of(child_of(node, "variable_declaration"), "variable_declarator"):
        yield Found(field_text(declarator, "name"), "field", node)


def _record(node: Node) -> Iterator[Found]:
    name = field_text(node, "name")
    yield Found(name, "type", node, inside(node.child_by_field_name("body")))
    for parameter in children_of(child_of(node, "parameter_list"), "parameter"):
        yield Found(f"{name}.{field_text(parameter, 'name')}", "field", parameter)


def _operator(node: Node) -> list[Found]:
    symbol = field_text(node, "operator") or " " + re.sub(r"<.*", "", field_text(node, "type"))
    return [Found("operator" + symbol, "function", node)]


def _destructor(node: Node) -> list[Found]:
    return [Found("~" + field_text(node, "name"), "function", node)]


SYNTAX = Syntax(
    grammar="csharp",
    rules={
        **dict.fromkeys(
            types(
                """class_declaration struct_declaration interface_declaration enum_declaration
                delegate_declaration"""
            ),
            TYPE,
        ),
        **dict.fromkeys(
            types("method_declaration constructor_declaration local_function_statement"), FUNCTION
        ),
        **dict.fromkeys(
            types("property_declaration event_declaration enum_member_declaration"), FIELD
        ),
        **dict.fromkeys(types("field_declaration event_field_declaration"), _fields),
        **dict.fromkeys(types("operator_declaration conversion_operator_declaration"), _operator),
        "record_declaration": _record,
        "destructor_declaration": _destructor,
        "indexer_declaration": always("this", "function"),
        "namespace_declaration": namespace,
        "extension_declaration": namespace,
    },
    containers=types("global_statement file_scoped_namespace_declaration"),
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "binary_expression": tokens.joined_strings,
        "for_statement": tokens.loop_header,
        "lambda_expression": tokens.lambda_of_one,
        # In `Dictionary<,>` and `int[,]` the commas count the dimensions.
        **dict.fromkeys(types("type_argument_list array_rank_specifier"), tokens.every_child),
    },
    literals={
        **dict.fromkeys(
            types(
                """string_literal verbatim_string_literal character_literal
                interpolation_format_clause"""
            ),
            literals.exact,
        ),
        "raw_string_literal": literals.text_block(literals.exact),
        "interpolated_string_expression": literals.text_block(literals.template("interpolation")),
        **dict.fromkeys(types("integer_literal real_literal"), literals.number),
    },
    mask=hide_directives,
)
