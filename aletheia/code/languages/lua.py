"""Lua. `M.f`, `M:f` and a field `f` in the table `M` are all `M.f`."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing import tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles

_IMPORT = rb"""require\s*\(?\s*["'][^"']*["']\s*\)?[\w.]*"""


def _dotted(written: str) -> str:
    """Return the name that a target spells, or nothing if it is computed."""
    name = re.sub(r"""\[\s*["']([^"']+)["']\s*\]""", r".\1", written).replace(":", ".")
    return "" if re.search(r"[\[({]", name) else "".join(name.split()).removeprefix("_G.")


def _members(value: Node) -> list[Node]:
    # Calls such as setmetatable({...}, meta) hand their arguments' members on.
    tables = children_of(value.child_by_field_name("arguments"), "table_constructor") or [value]
    return [each for table in tables for each in children_of(table, "field")]


def _holding(name: str, value: Node | None, node: Node) -> Declared:
    kind = "function" if value and value.type == "function_definition" else "value"
    return Declared(name, kind, node, _members(value) if value else ())


def _function(node: Node) -> list[Declared]:
    return [Declared(_dotted(field_text(node, "name")), "function", node)]


def _assignment(node: Node) -> Iterator[Declared]:
    values = iter(operands(child_of(node, "expression_list")))
    for target in node.children[0].children_by_field_name("name"):
        value = next(values, None)
        if not (value and re.fullmatch(_IMPORT, raw(value))) and text(target) != "_":
            yield _holding(_dotted(text(target)), value, node)


def _field(node: Node) -> Iterator[Declared]:
    key, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if key and key.type == "string":
        yield _holding(field_text(key, "content"), value, node)
    elif key and not child_of(node, "[") and text(key) != text(value):
        yield _holding(text(key), value, node)


def _metatable(node: Node) -> Iterator[Declared]:
    if field_text(node, "name") == "setmetatable":
        for table in operands(node.child_by_field_name("arguments"))[:1]:
            if owner := _dotted(text(table)):
                yield Declared(owner, "", node, _members(node))


def _return(node: Node) -> Iterator[Declared]:
    """A module may be the table that its file returns."""
    for value in operands(child_of(node, "expression_list"))[:1]:
        yield Declared("", "", node, _members(value))


def _string(node: Node) -> Sequence[Part]:
    return tokens.exact(node) if raw(node).startswith(b"[") else tokens.quoted(node)


def _parentheses(node: Node, children: list[Node]) -> Sequence[Part]:
    """Around a call or `...` they keep only the first value."""
    truncates = children_of(node, "function_call", "vararg_expression")
    in_a_list = node.parent and node.parent.type in ("expression_list", "arguments", "field")
    return children if truncates and in_a_list else tokens.unwrap(node, children)


_STATEMENTS = StatementSyntax(
    blocks="block",
    lists="table_constructor",
    alternatives="elseif_statement else_statement",
    loops="repeat_statement",
    compounds="do_statement",
    words="""dot_index_expression.field method_index_expression.method function_declaration.name
        field.name""",
    bindings="""parameters variable_declaration for_numeric_clause.name
        for_generic_clause>variable_list""",
    patterns="parameters variable_declaration assignment_statement variable_list",
    uses="field.name?[",
    ignored="attribute",
    exit_calls={"function_call": rb"(?:error|os\.exit)\s*\("},
    failures={"function_call": rb"assert\s*\("},
)

SYNTAX = Syntax(
    grammar="lua",
    rules={
        "function_declaration": _function,
        "assignment_statement": _assignment,
        "field": _field,
        "function_call": _metatable,
        "return_statement": _return,
    },
    containers="""variable_declaration block if_statement elseif_statement else_statement
        do_statement""",
    prefixes="local",
    rewrites={
        "parenthesized_expression": _parentheses,
        "arguments": tokens.call_arguments,
        "block": tokens.block,
        "table_constructor": tokens.without(","),
    },
    literals={"string": _string, "number": tokens.number},
    optional="; empty_statement",
    statements=_STATEMENTS,
    roles=roles(
        member="dot_index_expression method_index_expression",
        index="bracket_index_expression",
        call="function_call",
        list="table_constructor",
        several="variable_list",
        argument="field",
        closure="function_definition",
    ),
    fallbacks=["or"],
    raisers=["error"],
    zero_means_octal=False,
)
