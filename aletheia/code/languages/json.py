"""JSON, with comments and trailing commas. An array adds nothing to the names inside it."""

import re

from tree_sitter import Node

from aletheia.code.parsing import tokens
from aletheia.code.parsing.nodes import field_text
from aletheia.code.parsing.syntax import Declared, StatementSyntax, Syntax, roles

_COMMENT = rb"//[^\n]*+|/\*(?s:.*?)\*/"


def _pair(node: Node) -> list[Declared]:
    name = field_text(node, "key")[1:-1]
    return [Declared(name, "key", node, node.children_by_field_name("value"))]


def _hide_trailing_commas(source: bytes) -> bytes:
    if not re.search(rb",\s*[\]}/]", source):
        return source
    pattern = rb'("(?:[^"\\\n]|\\.)*+"|%b)|,(?=(?:\s|%b)*+[\]}])' % (_COMMENT, _COMMENT)
    return re.sub(pattern, lambda match: match[1] or b" ", source)


SYNTAX = Syntax(
    grammar="json",
    rules={"pair": _pair},
    containers="object array",
    literals={"string": tokens.exact},
    mask=_hide_trailing_commas,
    statements=StatementSyntax(lists="object array", keys="pair.key"),
    roles=roles(list="object"),
)
