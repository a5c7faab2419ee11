"""PHP. Properties and variables are named without their `$`."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_TEXT = types("string_content escape_sequence")


def _method(node: Node) -> Iterator[Declared]:
    yield from rules.FUNCTION(node)
    parameters = node.child_by_field_name("parameters")
    for promoted in children_of(parameters, "property_promotion_parameter"):
        yield Declared(field_text(promoted, "name").lstrip("&$"), "field", promoted)


def _elements(node: Node) -> Iterator[Declared]:
    for element in children_of(node, "const_element", "property_element"):
        yield Declared(text(element.children[0]).lstrip("$"), "value", node)


def _assignment(node: Node) -> Iterator[Declared]:
    if node.children[0].type == "variable_name":
        yield Declared(text(node.children[0]).lstrip("$"), "value", node)


def _define(node: Node) -> Iterator[Declared]:
    if field_text(node, "function").lstrip("\\").lower() == "define":
        for argument in operands(node.child_by_field_name("arguments"))[:1]:
            if match := re.fullmatch(r"""["'](?:[\w\\]*\\)?(\w+)["']""", text(argument)):
                yield Declared(match[1], "value", node)


def _single_quoted(node: Node) -> Sequence[Part]:
    """Single quotes are double quotes in which backslashes and `$` are escaped."""
    value = re.sub(rb"\\([\\'])", rb"\1", raw(node).partition(b"'")[2][:-1])
    return [b'"' + re.sub(rb"([\\$])", rb"\\\1", value)]


def _double_quoted(node: Node) -> Sequence[Part]:
    holes = [each for each in operands(node) if each.type not in _TEXT]
    if holes:
        return tokens.interpolated(node, holes)
    # An escape that means nothing keeps its backslash, and a lone `$` is only text.
    content = raw(node).partition(b'"')[2][:-1]
    return [b'"' + re.sub(rb'(?s)\\[nrtvef\\$"0-7xu]|[\\$]', _escaped, content)]


def _escaped(match: re.Match[bytes]) -> bytes:
    if len(match[0]) == 1:
        return b"\\" + match[0]
    return b'"' if match[0] == b'\\"' else match[0]


def _array(node: Node, children: list[Node]) -> Sequence[Part]:
    """`array(1)` is `[1]`."""
    return [b"[", *children[2 if child_of(node, "array") else 1 : -1], b"]"]


_STATEMENTS = StatementSyntax(
    blocks="colon_block enum_declaration_list",
    statements="""if_statement.body else_if_clause.body else_clause.body while_statement.body
        do_statement.body for_statement+) foreach_statement+) case_statement+:
        default_statement>_""",
    lists="array_creation_expression",
    items="enum_case",
    alternatives="else_if_clause",
    ifs="if_statement",
    types="trait_declaration anonymous_class",
    conditions="""case_statement default_statement match_conditional_expression
        match_default_expression""",
    loops="do_statement",
    handlers="catch_clause",
    exits="exit_statement",
    imports="""namespace_use_declaration require_expression require_once_expression
        include_expression include_once_expression""",
    variables="variable_name",
    words="name scoped_property_access_expression.name property_promotion_parameter.name",
    bindings="""simple_parameter.name variadic_parameter.name assignment_expression.left
        reference_assignment_expression.left foreach_statement+as catch_clause.name
        static_variable_declaration.name""",
    patterns="pair by_ref list_literal global_declaration",
    globals="global_declaration",
    ignored="php_tag",
    annotations="""simple_parameter.type variadic_parameter.type property_declaration.type?=
        function_definition.return_type function_definition>: method_declaration.return_type
        method_declaration>: anonymous_function.return_type anonymous_function>:
        arrow_function.return_type arrow_function>:""",
    exit_calls={"function_call_expression": rb"(?:die|exit|assert|abort(?:_if|_unless)?)\s*\("},
)

SYNTAX = Syntax(
    grammar="php",
    rules={
        "class_declaration interface_declaration trait_declaration enum_declaration": rules.TYPE,
        "function_definition": rules.FUNCTION,
        "method_declaration": _method,
        "const_declaration property_declaration": _elements,
        "enum_case": rules.FIELD,
        "assignment_expression": _assignment,
        "function_call_expression": _define,
        "namespace_definition": rules.namespace,
    },
    containers="""expression_statement binary_expression compound_statement colon_block if_statement
        else_clause else_if_clause try_statement declare_statement""",
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "for_statement": tokens.loop_header,
        "array_creation_expression": _array,
        "object_creation_expression anonymous_class": tokens.without_empty_arguments,
    },
    literals={
        "string": _single_quoted,
        "encapsed_string": _double_quoted,
        "shell_command_expression": tokens.exact,
        "heredoc nowdoc": tokens.heredoc(tokens.exact),
        "boolean null": lambda node: [raw(node).lower()],
        "integer float": tokens.number,
    },
    preamble=rb"<\?php[^\n]*\n",
    optional="; empty_statement",
    statements=_STATEMENTS,
    roles=roles(
        ignored="namespace_use_declaration text",
        name="name variable_name qualified_name relative_scope",
        string="encapsed_string heredoc nowdoc",
        member="""class_constant_access_expression scoped_property_access_expression
            nullsafe_member_access_expression""",
        call="""function_call_expression member_call_expression scoped_call_expression
            nullsafe_member_call_expression""",
        argument="array_element_initializer",
        assignment="const_element property_element",
        unary="unary_op_expression",
        list="array_creation_expression",
        closure="anonymous_function",
        parameter="simple_parameter property_promotion_parameter variadic_parameter",
        members="enum_declaration_list",
        variant="enum_case",
        bases="base_clause class_interface_clause use_declaration",
        typename="named_type",
        alternatives="type_list match_condition_list",
        case="case_statement match_conditional_expression",
        decorator="attribute",
        modifier="static_modifier final_modifier abstract_modifier readonly_modifier",
        spliced="attribute_list attribute_group",
    ),
    raw_quotes="'",
    has_block_scopes=False,
)
