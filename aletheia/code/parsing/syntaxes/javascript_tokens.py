"""What the fingerprint sees of JavaScript and TypeScript: nothing that Prettier rewrites."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from aletheia.code.parsing import literals, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw
from aletheia.code.parsing.syntax import Literal, Part, Rewrite, types

_EMBEDDING_TAG = rb"(?:css|keyframes|createGlobalStyle|html|gql|graphql)$|styled\b"
_LOGICAL = ("&&", "||", "??")


def _unwrapped(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "parenthesized_type") and operands(node):
        if len(operands(node)) > 1:
            break
        node = operands(node)[0]
    return node


def _parenthesized(node: Node, children: list[Node]) -> Sequence[Part]:
    """The parentheses of `(a?.b).c` end the optional chain, so they do more than wrap."""
    outer = node.parent
    if outer and _chained(outer) == node and not _is_optional(outer):
        link: Node | None = _unwrapped(node)
        while link and not _is_optional(link):
            link = _chained(link)
        if link:
            return children
    return tokens.unwrap(node, children)


def _chained(node: Node) -> Node | None:
    return node.child_by_field_name("object") or node.child_by_field_name("function")


def _is_optional(node: Node) -> bool:
    return child_of(node, "optional_chain", "?.") is not None


def _keyed(node: Node, children: list[Node]) -> Sequence[Part]:
    """A property's name is the same with or without quotes."""
    key = node.child_by_field_name("key") or node.child_by_field_name("name")
    key = key or node.child_by_field_name("property")
    if key is None or key.type not in ("string", "property_identifier", "number"):
        return children
    name = literals.quoted(key)[0] if key.type == "string" else b'"' + raw(key)
    return [name if child == key else child for child in children]


def _array(node: Node, children: list[Node]) -> Sequence[Part]:
    """A last comma counts after a hole: `[,]` has one element."""
    kinds = [child.type for child in node.children if child.type != "comment"]
    return [*children, b","] if kinds[-3:-1] in (["[", ","], [",", ","]) else children


def _binary(node: Node, children: list[Node]) -> Sequence[Part]:
    """`a && (b && c)` is `a && b && c`."""
    operator = field_text(node, "operator")
    if operator not in _LOGICAL:
        return children
    parts: list[Part] = [operator.encode()]
    pending = [node]
    while pending:
        operand = _unwrapped(pending.pop())
        if operand.type == node.type and field_text(operand, "operator") == operator:
            pending += reversed(operands(operand))
        else:
            parts.append(operand)
    return parts


def _alternatives(_node: Node, children: list[Node]) -> Sequence[Part]:
    """A union may open with `|`, and an intersection with `&`."""
    return children if children[0].is_named else children[1:]


def _markup(node: Node) -> Sequence[Part]:
    """Return an element as it renders: lines are trimmed and joined, and `{" "}` is a space."""
    children = [child for child in operands(node) if not _is_text(child)]
    parts: list[Part] = []
    run = b""
    for piece in literals.pieces(node, children):
        if isinstance(piece, bytes):
            lines = re.split(rb"[ \t]*\n[ \t\n]*", piece)
            run += b" ".join(line for line in lines if line)
        elif piece.type == "jsx_expression" and not operands(piece):
            continue
        elif piece.type == "jsx_expression" and re.fullmatch(rb"""{\s*["'] ["']\s*}""", raw(piece)):
            run += b" "
        else:
            parts += [re.sub(rb"[ \t]+", b" ", run), piece]
            run = b""
    return parts


def _is_text(node: Node) -> bool:
    return node.type in ("jsx_text", "html_character_reference")


def _attribute(node: Node, children: list[Node]) -> Sequence[Part]:
    """Markup has entities for quotes, and no escapes."""
    value = child_of(node, "string")
    if value is None:
        return children
    content = raw(value)[1:-1].replace(b"&quot;", b'"').replace(b"&apos;", b"'")
    return [*children[:-1], b'"' + content]


def _call(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Prettier also formats the CSS, HTML and GraphQL in tagged templates."""
    template = children[-1]
    if template.type != "template_string" or not re.match(_EMBEDDING_TAG, raw(children[0])):
        return children
    parts: list[Part] = [*children[:-1]]
    for piece in literals.pieces(template, children_of(template, "template_substitution")):
        parts += (
            re.findall(rb"[\w.-]+|[^\s;]", piece.replace(b"'", b'"'))
            if isinstance(piece, bytes)
            else [piece]
        )
    return parts


def _regex(node: Node) -> Sequence[Part]:
    pattern, _, flags = raw(node).rpartition(b"/")
    return [pattern + b"/" + bytes(sorted(flags))]


def _number(node: Node) -> Sequence[Part]:
    """There is one type of number, so `1.0` is `1`."""
    return [re.sub(rb"\.(?!\d)", b"", literals.plain_number(raw(node)))]


REWRITES: dict[str, Rewrite] = {
    "parenthesized_expression": _parenthesized,
    "parenthesized_type": tokens.unwrap,
    "for_statement": tokens.loop_header,
    "arrow_function": tokens.lambda_of_one,
    "new_expression": tokens.without_empty_arguments,
    "binary_expression": _binary,
    "call_expression": _call,
    "object": tokens.block,  # `() => ({a})` is not `() => {a}`
    "jsx_attribute": _attribute,
    **dict.fromkeys(types("array array_pattern"), _array),
    **dict.fromkeys(types("union_type intersection_type"), _alternatives),
    **dict.fromkeys(types("object_type interface_body"), tokens.without(",")),
    **dict.fromkeys(
        types(
            """pair pair_pattern method_definition field_definition public_field_definition
            property_signature method_signature enum_assignment"""
        ),
        _keyed,
    ),
}
LITERALS: dict[str, Literal] = {
    "string": literals.quoted,
    "template_string": literals.template("template_substitution"),
    "template_literal_type": literals.template("template_type"),
    "regex": _regex,
    "number": _number,
    "jsx_element": _markup,
}
