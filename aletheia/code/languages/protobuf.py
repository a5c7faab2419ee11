"""Protocol Buffers: messages, enums and services, and their fields, values and methods."""

from aletheia.code.parsing.entries import DataEntry, ParsedEntries
from aletheia.code.parsing.nodes import child_of, comment_nodes, parse, text

_KINDS = {
    **dict.fromkeys(("message", "enum", "service"), "type"),
    **dict.fromkeys(("field", "map_field", "oneof_field", "enum_field"), "field"),
    "rpc": "function",
}
_NAMES = ("message_name", "enum_name", "service_name", "rpc_name", "identifier")
_LOOKED_THROUGH = ("message_body", "enum_body", "oneof", "ERROR")


def read(source: bytes) -> ParsedEntries:
    root = parse("proto", source)
    entries = []
    pending = [("", child) for child in root.children]
    while pending:
        prefix, node = pending.pop()
        if node.is_named and node.type in _KINDS and (own := text(child_of(node, *_NAMES))):
            number = text(child_of(node, "field_number", "int_lit"))
            entries.append(DataEntry(prefix + own, *node.byte_range, number, _KINDS[node.type]))
            pending += [(f"{prefix}{own}.", child) for child in node.children]
        elif node.type in _LOOKED_THROUGH:
            pending += [(prefix, child) for child in node.children]
    return ParsedEntries(source, entries, list(comment_nodes(root, source)))
