"""Python. Definitions and assignments count wherever a module or class body runs them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.symbols.parsing import tokens
from aletheia.symbols.parsing.comments import Span, comment_nodes, nodes_at
from aletheia.symbols.parsing.located import Part
from aletheia.symbols.parsing.nodes import (
    child_of,
    children_of,
    code_children,
    descend,
    operands,
    raw,
    text,
)
from aletheia.symbols.parsing.rules import FUNCTION, TYPE
from aletheia.symbols.parsing.syntax import Found, Syntax, types

_TARGETS = types("pattern_list tuple_pattern list_pattern list_splat_pattern")
_STRINGS = types("string concatenated_string")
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


def _is_docstring(statement: Node) -> bool:
    """Any string that stands alone, so also one that documents an attribute."""
    if statement.type == "expression_statement" and statement.child_count == 1:
        statement = statement.children[0]
    return statement.type in _STRINGS and not any(
        child_of(string, "interpolation") for string in _strings_of(statement)
    )


def _comments(root: Node, source: bytes) -> Iterator[Span]:
    yield from comment_nodes(root, source)
    for opener in nodes_at(root, source, rb"""(?m)(?:^|(?<=[:;]))[ \t]*+(\w{0,2}["'])"""):
        node = opener
        while (parent := node.parent) and parent.start_byte == opener.start_byte:
            if parent.type in _BODIES or node.type not in {"string_start", *_STRINGS}:
                break
            node = parent
        if parent and parent.type in _BODIES and _is_docstring(node):
            yield node.byte_range


def _block(node: Node, children: list[Node]) -> Sequence[Part]:
    return tokens.block(node, [child for child in children if not _is_docstring(child)])


def _strings_of(node: Node) -> list[Node]:
    return [node] if node.type == "string" else children_of(node, "string")


def _string(node: Node) -> Sequence[Part]:
    """The value, however it is quoted, prefixed or split into adjacent strings."""
    parts: list[Part] = []
    run: list[bytes] = []
    is_bytes = False
    for string in _strings_of(node):
        prefix = raw(string.children[0]).lower()
        is_bytes = b"b" in prefix
        if b"t" in prefix:
            parts.append(b"t")
        for child in string.children[1:-1]:
            if child.type == "interpolation":
                parts += [b'"' + b"".join(run), child]
                run = []
            else:
                run.append(_content(raw(child), prefix))
    return [*parts, (b'b"' if is_bytes else b'"') + b"".join(run)]


def _content(content: bytes, prefix: bytes) -> bytes:
    if b"f" in prefix or b"t" in prefix:
        content = re.sub(rb"([{}])\1", rb"\1", content)
    return content.replace(b"\\", b"\\\\") if b"r" in prefix else tokens.plain_escapes(content)


def _interpolation(node: Node, children: list[Node]) -> Sequence[Part]:
    """`{x = }` prints its own text, spaces and all."""
    return [raw(node)] if child_of(node, "=") else children


def _tuple(node: Node, _children: list[Node]) -> Sequence[Part]:
    """`a, b` is `(a, b)`, and `(a,)` is not `(a)`."""
    items = [child for child in operands(node) if child.type != "line_continuation"]
    return items if len(items) == 1 and not child_of(node, ",") else [b",", *items]


def _keyword_and_tuple(node: Node, children: list[Node]) -> Sequence[Part]:
    """`del (a, b)` and `del a, b`; `x[(a, b)]` and `x[a, b]`; `x[a,]` but not `x[a]`."""
    parts: list[Part] = []
    has_comma = child_of(node, ",") is not None
    for index, child in enumerate(children):
        if index and not has_comma and child.type in ("tuple", "expression_list"):
            return [*parts, *operands(child), *children[index + 1 :], b","]
        if child.type != ",":
            parts.append(child)
    return [*parts, b","] if has_comma else parts


def _with_items(node: Node, _children: list[Node]) -> Sequence[Part]:
    items = descend(node, types("with_clause with_item tuple parenthesized_expression"))
    return [item for item in items if item.is_named]


def _arguments(node: Node, children: list[Node]) -> Sequence[Part]:
    """`f((x for x in y))` is `f(x for x in y)`."""
    inner = operands(node)
    return inner if [each.type for each in inner] == ["generator_expression"] else children


def _statement(node: Node, children: list[Node]) -> Sequence[Part]:
    return _tuple(node, children) if child_of(node, ",") else code_children(node)


SYNTAX = Syntax(
    grammar="python",
    rules={
        "function_definition": FUNCTION,
        "class_definition": TYPE,
        "assignment": _assignment,
        "type_alias_statement": _type_alias,
    },
    containers=types(
        """block decorated_definition expression_statement if_statement elif_clause else_clause
        try_statement except_clause except_group_clause finally_clause with_statement
        for_statement while_statement match_statement case_clause"""
    ),
    prefixes=types("decorator"),
    rewrites={
        "block": _block,
        "class_definition": tokens.without_empty_arguments,
        "interpolation": _interpolation,
        "argument_list": _arguments,
        "expression_statement": _statement,
        "with_clause": _with_items,
        "delete_statement": _keyword_and_tuple,
        "subscript": _keyword_and_tuple,
        "parenthesized_expression": tokens.unwrap,
        "import_from_statement": tokens.without("(", ")", ","),
        **dict.fromkeys(types("tuple expression_list pattern_list tuple_pattern"), _tuple),
    },
    literals={
        **dict.fromkeys(_STRINGS, _string),
        "format_specifier": tokens.template("format_expression"),
        "integer": tokens.number,
        "float": tokens.number,
    },
    optional=types("; line_continuation"),
    comments=_comments,
)
