"""What the fingerprint sees of Python: nothing that Black or Ruff rewrites."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from aletheia.code.parsing import literals, tokens
from aletheia.code.parsing.nodes import child_of, children_of, descend, operands, raw
from aletheia.code.parsing.syntax import Literal, Part, Rewrite, types

STRINGS = types("string concatenated_string")


def is_docstring(statement: Node) -> bool:
    """Whether a statement is a lone string, which may also document an attribute."""
    return statement.type in STRINGS and not any(
        child_of(string, "interpolation") for string in _strings_of(statement)
    )


def _block(node: Node, children: list[Node]) -> Sequence[Part]:
    return tokens.block(node, [child for child in children if not is_docstring(child)])


def _strings_of(node: Node) -> list[Node]:
    return [node] if node.type == "string" else children_of(node, "string")


def _string(node: Node) -> Sequence[Part]:
    """Return the value, however it is quoted, prefixed or split into adjacent strings."""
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
    return content.replace(b"\\", b"\\\\") if b"r" in prefix else literals.plain_escapes(content)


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


def _generic_type(node: Node, children: list[Node]) -> Sequence[Part]:
    """The grammar reads `a[b]` in an annotation as a type, but in parentheses as a subscript."""
    arguments = children[-1]
    comma = b"," if child_of(arguments, ",") else b""
    return [children[0], b"[", *operands(arguments), b"]", comma]


def _union(node: Node, children: list[Node]) -> Sequence[Part]:
    """The grammar also nests `a | b | c` differently in the two."""
    if not child_of(node, "|"):
        return children
    parts: list[Part] = [b"|"]
    pending = [node]
    while pending:
        part = pending.pop()
        is_union = part.type in ("union_type", "binary_operator") and child_of(part, "|")
        if is_union or part.type in ("type", "parenthesized_expression"):
            pending += reversed(operands(part))
        else:
            parts.append(part)
    return parts


REWRITES: dict[str, Rewrite] = {
    "generic_type": _generic_type,
    **dict.fromkeys(types("union_type binary_operator"), _union),
    "block": _block,
    "class_definition": tokens.without_empty_arguments,
    "interpolation": _interpolation,
    "argument_list": _arguments,
    "with_clause": _with_items,
    "delete_statement": _keyword_and_tuple,
    "subscript": _keyword_and_tuple,
    "parenthesized_expression": tokens.unwrap,
    "import_from_statement": tokens.without("(", ")", ","),
    **dict.fromkeys(
        types("tuple tuple_expression expression_list pattern_list tuple_pattern"), _tuple
    ),
}
LITERALS: dict[str, Literal] = {
    **dict.fromkeys(STRINGS, _string),
    "format_specifier": literals.template("format_expression"),
    "integer": literals.number,
    "float": literals.number,
}
