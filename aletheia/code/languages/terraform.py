"""Terraform: blocks by type and labels, as in `resource.aws_s3_bucket.logs`, and their keys."""

from aletheia.code.parsing.entries import DataEntry, ParsedEntries, unquoted
from aletheia.code.parsing.nodes import children_of, comment_nodes, operands, parse, text

_LOOKED_THROUGH = ("body", "expression", "collection_value", "object", "ERROR")


def read(source: bytes) -> ParsedEntries:
    root = parse("hcl", source)
    entries = []
    pending = [("", child) for child in root.children]
    while pending:
        prefix, node = pending.pop()
        if node.type == "block":
            labels = children_of(node, "identifier", "string_lit")
            name = prefix + ".".join(unquoted(text(label)) for label in labels)
            entries.append(DataEntry(name, *node.byte_range, kind="type"))
            pending += [(f"{name}.", body) for body in children_of(node, "body")]
        elif node.type in ("attribute", "object_elem"):
            key, value = operands(node)[0], operands(node)[-1]
            name = prefix + unquoted(text(key))
            spelled = "" if text(value).startswith("{") else " ".join(text(value).split())
            entries.append(DataEntry(name, *node.byte_range, unquoted(spelled)))
            pending.append((f"{name}.", value))
        elif node.type in _LOOKED_THROUGH:
            pending += [(prefix, child) for child in node.children]
    return ParsedEntries(source, entries, list(comment_nodes(root, source)))
