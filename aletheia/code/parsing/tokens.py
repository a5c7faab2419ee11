"""The ways of reading nodes, strings and numbers for the fingerprint that languages share.

All of this is frozen: a change here changes seals that people have stored.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing.nodes import code_children, operands, raw
from aletheia.code.parsing.syntax import Literal, Part, Rewrite

_LOOSE_TOKEN = (
    rb"""(?s)\\\n|//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"|[\w\x80-\xff]+|\+\+|--|&&|\|\||<<|>>|->|##|[-+*/%&|^<>=!]=|\S)"
)
_TAKES_ANY_EXPRESSION = r"(?:if|while|jump|return|throw|parenthesized|tuple|interpolated)_"
_ESCAPE = rb"(?s)\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_DECIMAL = rb"([\d_]*)(?:\.([\d_]*))?(?:e\+?(-?)0*([\d_]+))?([a-z]\w*)?"


class PlainName(bytes):
    """A finished token that is an identifier, but never a variable."""


class Variable(bytes):
    """A finished token that names a variable."""


def loose_tokens(code: bytes) -> list[bytes]:
    """Splits code that the grammar left whole, such as the body of a C macro."""
    return [token for token in re.findall(_LOOSE_TOKEN, code) if token]


def unchanged(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Takes the place of a rewrite that statements do not share with the fingerprint."""
    return children


def without(*dropped: str) -> Rewrite:
    return lambda _node, children: [child for child in children if child.type not in dropped]


unwrap = without("(", ")")


def call_arguments(node: Node, children: list[Node]) -> Sequence[Part]:
    """`f x` is `f(x)`."""
    return [b"(", *unwrap(node, children)]


def naming_within(parent_type: str) -> Rewrite:
    """Read an assignment whose left side is no variable there, as in `new A { size = size }`."""

    def rewrite(node: Node, children: list[Node]) -> Sequence[Part]:
        if node.parent and node.parent.type == parent_type and children[0].type == "identifier":
            return [PlainName(raw(children[0])), *children[1:]]
        return children

    return rewrite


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


def exact(node: Node) -> Sequence[Part]:
    return [raw(node)]


def continued(node: Node) -> Sequence[Part]:
    """Read a string in which a backslash that ends a line swallows the next one's indentation."""
    return [re.sub(rb"(?s)\\\n\s*|(\\.)", rb"\1", raw(node))]


def number(node: Node) -> Sequence[Part]:
    return [plain_number(raw(node))]


def plain_number(spelling: bytes) -> bytes:
    """`0XFF` is `0xff` and `1.50E+3` is `1.5e3`, but `1.0` is not `1`."""
    spelling = spelling.lower()
    match = re.fullmatch(_DECIMAL, spelling)
    if match is None or spelling.startswith((b"0x", b"0b", b"0o")):
        return spelling
    whole, fraction, sign, exponent, suffix = match.groups()
    if fraction is not None:
        whole = (whole or b"0") + b"." + fraction.rstrip(b"0")
    return b"".join((whole, b"e" + sign + exponent if exponent else b"", suffix or b""))


def plain_escapes(content: bytes) -> bytes:
    """Return a string's content, the same whichever quote stood around it."""
    return re.sub(_ESCAPE, _plain_escape, content) if b"\\" in content else content


def _plain_escape(match: re.Match[bytes]) -> bytes:
    escape = match[0]
    return escape[1:] if escape in (b"\\'", b'\\"') else escape[:2] + escape[2:].lower()


def quoted(node: Node) -> Sequence[Part]:
    """Read a string in which single and double quotes mean the same."""
    return [b'"' + plain_escapes(raw(node)[1:-1])]


def pieces(node: Node, holes: Iterable[Node]) -> Iterator[Part]:
    """Yield a node's exact text, cut around the given descendants."""
    content, position, offset = raw(node), 0, node.start_byte
    for hole in holes:
        yield content[position : hole.start_byte - offset]
        yield hole
        position = hole.end_byte - offset
    yield content[position:]


def template(*hole_types: str) -> Literal:
    """Read a string that is exact but for the code in its holes, which formatters do touch."""

    def literal(node: Node) -> Sequence[Part]:
        holes = [child for child in code_children(node) if child.type in hole_types]
        return [b'"', *pieces(node, holes)]

    return literal


def interpolated(node: Node, holes: Iterable[Node]) -> Sequence[Part]:
    """Read a string in double quotes, which equals a `quoted` one if it has no holes."""
    parts = [
        plain_escapes(part) if isinstance(part, bytes) else part for part in pieces(node, holes)
    ]
    return [*parts[:-1], parts[-1][:-1]] if isinstance(parts[-1], bytes) else parts


def heredoc(literal: Literal) -> Literal:
    """Read text of several lines, whose common margin does not count."""

    def dedented(node: Node) -> Sequence[Part]:
        lines = [line for line in raw(node).split(b"\n")[1:] if line.strip()]
        margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
        indent = re.compile(rb"\n[ \t]{0,%d}" % margin)
        return [
            indent.sub(b"\n", part) if isinstance(part, bytes) else part for part in literal(node)
        ]

    return dedented


def text_block(literal: Literal) -> Literal:
    """Read a string whose margin the language strips if it is in triple quotes."""
    dedented = heredoc(literal)

    def read(node: Node) -> Sequence[Part]:
        is_block = raw(node).rstrip(b"#").endswith(b'"""')
        return dedented(node) if is_block else literal(node)

    return read
