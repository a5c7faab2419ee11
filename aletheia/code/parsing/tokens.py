"""Ways of reading a node for the fingerprint that many languages share.

All of this is frozen: a change here changes seals that people have stored.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from aletheia.code.parsing.nodes import code_children, operands, raw
from aletheia.code.parsing.syntax import Part, Rewrite

_LOOSE_TOKEN = (
    rb"""(?s)\\\n|//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"|[\w\x80-\xff]+|\+\+|--|&&|\|\||<<|>>|->|##|[-+*/%&|^<>=!]=|\S)"
)
_TAKES_ANY_EXPRESSION = r"(?:if|while|jump|return|throw|parenthesized|tuple|interpolated)_"


def loose_tokens(code: bytes) -> list[bytes]:
    """Splits code that the grammar left whole, such as the body of a C macro."""
    return [token for token in re.findall(_LOOSE_TOKEN, code) if token]


def unchanged(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Takes the place of a rewrite that statements do not share with the fingerprint."""
    return children


def without(*dropped: str) -> Rewrite:
    return lambda _node, children: [child for child in children if child.type not in dropped]


unwrap = without("(", ")")


def unwrap_unless_operand(node: Node, children: list[Node]) -> Sequence[Part]:
    """Drop parentheses except around an operand, where some grammars only guess at precedence."""
    around = node.parent.type if node.parent else ""
    is_operand = around.endswith("_expression") and not re.match(_TAKES_ANY_EXPRESSION, around)
    return children if is_operand or len(children) != 3 else children[1:2]


def every_child(node: Node, _children: list[Node]) -> Sequence[Part]:
    """Keeps a trailing comma."""
    return code_children(node)


def block(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Marks a node whose tokens could also form another: `return` then `x` is not `return x`."""
    return [b"{", *children]


def indented(node: Node, children: list[Node]) -> Sequence[Part]:
    """Mark a block, unless a formatter made it by breaking the line before one expression."""
    return block(node, children) if len(children) > 1 else children


def lambda_of_one(node: Node, children: list[Node]) -> Sequence[Part]:
    """`(x) => x` is `x => x`."""
    listed = node.child_by_field_name("parameters")
    parameters = operands(listed)
    if len(parameters) != 1:
        return children
    return [parameters[0] if child == listed else child for child in children]


def without_empty_arguments(_node: Node, children: list[Node]) -> Sequence[Part]:
    """`new A()` is `new A`, and `class A():` is `class A:`."""
    lists = ("arguments", "argument_list")
    return [child for child in children if child.type not in lists or operands(child)]


def joined_strings(node: Node, children: list[Node]) -> Sequence[Part]:
    """`"ab"` is `"a" + "b"`, into which formatters split a string that is too long."""
    terms = _terms(node)
    if len(terms) == 1:
        return children
    parts: list[Part] = []
    for term in terms:
        inner = _terms(operands(term)[0]) if term.type == "parenthesized_expression" else [term]
        if not all(each.type == "string_literal" and raw(each)[:3] != b'"""' for each in inner):
            parts += [b"+", term]
            continue
        content = b"".join(raw(each)[1:-1] for each in inner)
        if parts and isinstance(last := parts[-1], bytes):
            parts[-1] = last[:-1] + content + b'"'
        else:
            parts += [b"+", b'"' + content + b'"']
    return parts[1:]


def _terms(node: Node) -> list[Node]:
    terms = []
    while node.type == "binary_expression" and (code := code_children(node))[1].type == "+":
        terms.append(code[2])
        node = code[0]
    return [node, *reversed(terms)]


def one_tuple(node: Node, children: list[Node]) -> Sequence[Part]:
    """Keeps the comma that makes `(a,)` a tuple."""
    commas = sum(child.type == "," for child in node.children)
    is_trailing = commas == 1 and all(child.type != "," for child in children)
    return [*children, b","] if is_trailing else children


def loop_header(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Keeps the semicolons that tell `for (;x;)` from `for (x;;)`."""
    return [b";" if child.type in (";", "empty_statement") else child for child in children]


def sorted_words(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Sort modifiers, since formatters put them in a standard order."""
    words = sorted(raw(child) for child in children if raw(child).isalpha())
    return [*(child for child in children if not raw(child).isalpha()), *words]
