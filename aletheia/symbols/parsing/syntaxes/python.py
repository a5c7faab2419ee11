"""Python. Definitions and assignments count wherever a module or class body runs them."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from aletheia.symbols.parsing.comments import Span, comment_nodes, nodes_at
from aletheia.symbols.parsing.nodes import (
    descend,
    operands,
    text,
)
from aletheia.symbols.parsing.rules import FUNCTION, TYPE
from aletheia.symbols.parsing.syntax import Found, Syntax, types
from aletheia.symbols.parsing.syntaxes.python_tokens import (
    LITERALS,
    REWRITES,
    STRINGS,
    is_docstring,
)

_TARGETS = types("pattern_list tuple_pattern list_pattern list_splat_pattern")
_BODIES = types("module block")


def _assignment(statement: Node) -> Iterator[Found]:
    node: Node | None = statement
    while node and node.type == "assignment":  # a = b = 1
        for target in descend(node.children[0], _TARGETS):
            if target.type == "identifier":
                yield Found(text(target), "value", statement)
        node = node.child_by_field_name("right")


def _type_alias(node: Node) -> list[Found]:
    name = descend(operands(node)[0], types("type generic_type"))[0]
    return [Found(text(name), "type", node)] if name.type == "identifier" else []


def _comments(root: Node, source: bytes) -> Iterator[Span]:
    yield from comment_nodes(root, source)
    for opener in nodes_at(root, source, rb"""(?m)(?:^|(?<=[:;]))[ \t]*+(\w{0,2}["'])"""):
        node = opener
        while (parent := node.parent) and parent.start_byte == opener.start_byte:
            if parent.type in _BODIES or node.type not in {"string_start", *STRINGS}:
                break
            node = parent
        if parent and parent.type in _BODIES and is_docstring(node):
            yield node.byte_range


SYNTAX = Syntax(
    grammar="python",
    rules={
        "function_definition": FUNCTION,
        "class_definition": TYPE,
        "assignment": _assignment,
        "type_alias_statement": _type_alias,
    },
    containers=types(
        """block decorated_definition if_statement elif_clause else_clause
        try_statement except_clause finally_clause with_statement
        for_statement while_statement match_statement case_clause"""
    ),
    prefixes=types("decorator"),
    rewrites=REWRITES,
    literals=LITERALS,
    optional=types("; line_continuation"),
    comments=_comments,
)
