"""YAML, in all its documents. A sequence adds nothing to the names inside it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from aletheia.symbols.parsing import literals, tokens
from aletheia.symbols.parsing.located import Part
from aletheia.symbols.parsing.nodes import field_text, raw
from aletheia.symbols.parsing.syntax import Found, Syntax, types


def _pair(node: Node) -> list[Found]:
    name = field_text(node, "key")
    if name[:1] in ("'", '"'):
        name = name[1:-1]
    is_plain = name != "<<" and "\n" not in name
    return [Found(name, "key", node, node.children_by_field_name("value"))] if is_plain else []


def _folded(content: bytes) -> bytes:
    return re.sub(rb"[ \t]*\n[ \t]*", b"\n", content).replace(b"\n\n", b"\0").replace(b"\n", b" ")


def _plain(node: Node) -> Sequence[Part]:
    return [_folded(raw(node))]


def _single_quoted(node: Node) -> Sequence[Part]:
    return [b'"' + _folded(raw(node)[1:-1].replace(b"''", b"'").replace(b"\\", b"\\\\"))]


def _double_quoted(node: Node) -> Sequence[Part]:
    return [b'"' + _folded(literals.plain_escapes(raw(node)[1:-1]))]


def _block_scalar(node: Node) -> Sequence[Part]:
    header, newline, content = raw(node).partition(b"\n")
    return [header.split()[0] + newline + content.rstrip()]


SYNTAX = Syntax(
    grammar="yaml",
    rules=dict.fromkeys(types("block_mapping_pair flow_pair"), _pair),
    containers=types(
        """document block_node flow_node block_mapping flow_mapping block_sequence
        block_sequence_item flow_sequence"""
    ),
    literals={
        "plain_scalar": _plain,
        "single_quote_scalar": _single_quoted,
        "double_quote_scalar": _double_quoted,
        "block_scalar": literals.heredoc(_block_scalar),
    },
    # Marked, so that a mapping of one pair is not that pair.
    rewrites={"block_mapping": tokens.block},
)
