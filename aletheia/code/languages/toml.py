"""TOML. A table is a key too, and the tables of an array share one name."""

from collections.abc import Sequence

from tree_sitter import Node

from aletheia.code.parsing import tokens
from aletheia.code.parsing.nodes import child_of, descend, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types


def _key(node: Node) -> list[Declared]:
    key = child_of(node, "bare_key", "quoted_key", "dotted_key")
    parts = descend(key, types("dotted_key"))
    name = ".".join(text(part).strip("'\"") for part in parts if part.is_named)
    return [Declared(name, "key", node, node.children)]


def _string(node: Node) -> Sequence[Part]:
    content = raw(node)
    quotes = 3 if content[:3] in (b'"""', b"'''") else 1
    value = content[quotes:-quotes]
    is_literal = content.startswith(b"'")
    return [b'"' + (value.replace(b"\\", b"\\\\") if is_literal else tokens.plain_escapes(value))]


SYNTAX = Syntax(
    grammar="toml",
    rules={"pair table table_array_element": _key},
    containers="inline_table array",
    literals={
        "string quoted_key": _string,
        "bare_key": lambda node: [b'"' + raw(node)],
    },
    layout="",
    statements=StatementSyntax(
        lists="array inline_table", items="pair", keys="bare_key quoted_key"
    ),
    roles=roles(
        name="bare_key",
        string="quoted_key",
        word="local_date local_time local_date_time offset_date_time",
        member="dotted_key",
        list="inline_table",
        table="table table_array_element",
    ),
    raw_quotes="'",
)
