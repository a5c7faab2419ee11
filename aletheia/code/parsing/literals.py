"""How the fingerprint reads strings and numbers. A change here changes stored seals."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing.nodes import code_children, raw
from aletheia.code.parsing.syntax import Literal, Part

_ESCAPE = rb"(?s)\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_DECIMAL = rb"([\d_]*)(?:\.([\d_]*))?(?:e\+?(-?)0*([\d_]+))?([a-z]\w*)?"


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


def _margin(lines: list[bytes]) -> int:
    return min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)


def heredoc(literal: Literal) -> Literal:
    """Read text of several lines, whose common margin does not count."""

    def dedented(node: Node) -> Sequence[Part]:
        indent = re.compile(rb"\n[ \t]{0,%d}" % _margin(raw(node).split(b"\n")[1:]))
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
