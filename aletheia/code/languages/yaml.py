"""YAML, in all its documents. A sequence adds nothing to the names inside it."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from aletheia.code.parsing import tokens
from aletheia.code.parsing.nodes import child_of, field_text, operands, raw
from aletheia.code.parsing.syntax import Declared, Part, Rewrite, StatementSyntax, Syntax, roles


def _pair(node: Node) -> list[Declared]:
    name = field_text(node, "key")
    if name[:1] in ("'", '"'):
        name = name[1:-1]
    is_plain = name != "<<" and "\n" not in name
    return [Declared(name, "key", node, node.children_by_field_name("value"))] if is_plain else []


def _folded(content: bytes) -> bytes:
    return re.sub(rb"[ \t]*\n[ \t]*", b"\n", content).replace(b"\n\n", b"\0").replace(b"\n", b" ")


def _plain(node: Node) -> Sequence[Part]:
    return [_folded(raw(node))]


def _single_quoted(node: Node) -> Sequence[Part]:
    return [b'"' + _folded(raw(node)[1:-1].replace(b"''", b"'").replace(b"\\", b"\\\\"))]


def _double_quoted(node: Node) -> Sequence[Part]:
    return [b'"' + _folded(tokens.plain_escapes(raw(node)[1:-1]))]


def _block_scalar(node: Node) -> Sequence[Part]:
    header, newline, content = raw(node).partition(b"\n")
    return [header.split()[0] + newline + content.rstrip()]


def _collection(opening: bytes) -> Rewrite:
    """The block style and the flow style are only layout."""
    return lambda node, _children: [opening, *operands(node)]


def _unquoted(node: Node) -> Sequence[Part]:
    """`a` is `"a"`, unless some version of YAML reads it as another type."""
    content = raw(node)
    if not child_of(node, "string_scalar") or content.lower() in (b"yes", b"no", b"on", b"off"):
        return _plain(node)
    return [b'"' + _folded(content.replace(b"\\", b"\\\\"))]


_STATEMENTS = StatementSyntax(
    items="block_mapping>_ flow_mapping>_ block_sequence>_ flow_sequence>_",
    keys="block_mapping_pair.key flow_pair.key",
    ignored="document>--- document>... block_sequence_item>-",
    rewrites={
        "block_mapping flow_mapping": _collection(b"{"),
        "block_sequence flow_sequence": _collection(b"["),
    },
    literals={"plain_scalar": _unquoted},
)

SYNTAX = Syntax(
    grammar="yaml",
    rules={"block_mapping_pair flow_pair": _pair},
    containers="""document block_node flow_node block_mapping flow_mapping block_sequence
        block_sequence_item flow_sequence""",
    literals={
        "plain_scalar": _plain,
        "single_quote_scalar": _single_quoted,
        "double_quote_scalar": _double_quoted,
        "block_scalar": tokens.heredoc(_block_scalar),
    },
    # Marked, so that a mapping of one pair is not that pair.
    rewrites={"block_mapping": tokens.block},
    statements=_STATEMENTS,
    roles=roles(
        ignored="anchor tag",
        word="plain_scalar",
        string="single_quote_scalar double_quote_scalar",
        lines="block_scalar",
        wrapper="block_node flow_node block_sequence_item",
        pair="block_mapping_pair flow_pair",
        list="block_mapping flow_mapping block_sequence flow_sequence",
    ),
    raw_quotes="'",
)
