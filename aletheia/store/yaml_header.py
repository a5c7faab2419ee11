"""The YAML header of a memory file: writing it, reading it, and changing some of its fields.

Aletheia writes one spelling, such as `claim: "Uploads are retried"`, in which every value is also
JSON. `load_own` reads just that, twenty times as fast as PyYAML, which reads what people write.
An edit replaces only the text of the values that change, so comments and layout stay.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

import yaml

from aletheia.errors import AletheiaError
from aletheia.text.decoding import join_surrogates

_STRING = r'"(?:[^"\\]|\\["\\nt])*+"'
_BLOCK_ITEM = "  - |-\n    "
_ENTRY = r"(.*(?:\n    .*)*)\n"  # a line, with any that continue it
_OWN_LINE = re.compile(rf"(?:([a-z_]{{1,40}}):|  -)(?: ({_STRING}|true|[0-9](?:\.[0-9]+)?))?")
_DEEPEST = 20
_MOST_VALUES = 20_000  # aliases can make a short header stand for billions

HeaderChanges = dict[str, str | Sequence[str]]  # by field; an empty value removes its key
_Splice = tuple[int, int, str]  # replace from this offset to that one with the text


class MalformedMemory(AletheiaError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Bare(str):
    """A scalar written without quotes. It stays text, even if it is `012345` or `no`."""


def load_own(header: str) -> dict[str, Any] | None:
    """Return the fields, or None if the header is not spelled as Aletheia writes it."""
    fields: dict[str, Any] = {}
    open_list: list[str] | None = None
    for line in re.findall(_ENTRY, header):
        if line.startswith(_BLOCK_ITEM) and open_list is not None:
            if not _is_block_text(text := line[len(_BLOCK_ITEM) :].replace("\n    ", "\n")):
                return None
            open_list.append(text)
            continue
        match = _OWN_LINE.fullmatch(line)
        if match is None or not line.isprintable():
            return None
        key, spelled = match.groups()
        if key in fields:
            return None
        if key and spelled:
            fields[key] = _read_scalar(spelled)
            open_list = None
        elif key:
            fields[key] = open_list = []
        elif spelled and open_list is not None:
            open_list.append(_read_scalar(spelled))
        else:
            return None
    if [] in fields.values():  # to YAML, a key with nothing under it is null
        return None
    return fields


def _read_scalar(spelled: str) -> str:
    return str(json.loads(spelled)) if spelled.startswith('"') else Bare(spelled)


def render_field(key: str, value: object) -> str:
    """Return the lines for one field; an empty list has none."""
    if not isinstance(value, (list, tuple)):
        return f"{key}: {scalar(value)}\n"
    if not value:
        return ""
    return f"{key}:\n" + "".join(f"  - {list_item(item, '  ')}\n" for item in value)


def list_item(text: str, indent: str) -> str:
    """Return what follows the dash. Text of several lines is a block, so that it reads as is."""
    if "\n" not in text or not _is_block_text(text):
        return scalar(text)
    return "|-" + "".join(f"\n{indent}  {line}" for line in text.split("\n"))


def _is_block_text(text: str) -> bool:
    lines = text.replace("\t", " ").split("\n")
    return not text[:1].isspace() and all(line.strip() and line.isprintable() for line in lines)


def scalar(value: object) -> str:
    """Return the value as JSON, which is also YAML, with all that is invisible escaped."""
    spelled = json.dumps(value, ensure_ascii=False)
    if spelled.isprintable():
        return spelled
    return "".join(char if char.isprintable() else _escaped(ord(char)) for char in spelled)


def _escaped(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def load_any(header: str, first_line: int) -> dict[str, Any]:
    """Return the fields in whatever spelling, or raise Malformed with a line of the file."""
    try:
        root = _compose(header)
        return {} if root is None else _NodeValues().value(root, 0)
    except MalformedMemory as error:
        raise MalformedMemory(first_line + error.line, str(error)) from None


def _compose(header: str) -> yaml.MappingNode | None:
    """Return the header's syntax tree, or raise Malformed with a line that counts from 0."""
    try:
        root = yaml.compose(header, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote is noticed only at the end, far from where it needs mending.
        ran_out = "end of stream" in str(error.problem) or "<stream end>" in str(error.problem)
        mark = (error.context_mark if ran_out else None) or error.problem_mark
        cause = f"it is not valid YAML ({error.problem}); text is safest in 'single quotes'"
        raise MalformedMemory(mark.line if mark else 0, cause) from None
    except yaml.reader.ReaderError as error:
        line = header.count("\n", 0, error.position)
        raise MalformedMemory(line, "it has a control character; delete that") from None
    except (RecursionError, ValueError, OverflowError):
        raise MalformedMemory(0, "it is nested too deeply or has an impossible escape") from None
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise MalformedMemory(0, 'the header must be lines of key: value, such as claim: "…"')
    return root


class _NodeValues:
    """Turns YAML nodes into lists, dictionaries and text, within limits on their size."""

    _count = 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        self._count += 1
        if isinstance(node, yaml.ScalarNode):
            self._count += len(node.value) // 100
        if depth > _DEEPEST or self._count > _MOST_VALUES:
            raise MalformedMemory(
                node.start_mark.line, "it is nested too deeply or repeats too much"
            )
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.ScalarNode):
            if node.style is None:
                return None if node.value in ("", "~", "null", "Null", "NULL") else Bare(node.value)
            # JSON spells an emoji as two escapes, which PyYAML leaves apart.
            return join_surrogates(node.value)
        fields: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise MalformedMemory(key.start_mark.line, "a key must be plain text")
            if key.value in fields:
                raise MalformedMemory(key.start_mark.line, f"{key.value} is given twice; keep one")
            fields[key.value] = self.value(item, depth + 1)
        if isinstance(fields.get("<<"), dict):  # YAML's merge key
            fields = fields.pop("<<") | fields
        return fields


def update(header: str, changes: HeaderChanges) -> str:
    """Return a valid `header` with these fields set, or removed if empty, and all else kept."""
    root = _compose(header)
    assert root is not None
    present = {key.value: (key, value) for key, value in root.value}
    edits: list[_Splice] = []
    for name, value in changes.items():
        if name in present and not value and not root.flow_style:
            key, old = present[name]
            line_start = header.rfind("\n", 0, key.start_mark.index) + 1
            edits.append((line_start, header.index("\n", _span(header, old)[1]) + 1, ""))
        elif name in present:
            edits += _change(header, *present[name], value)
        elif not value:
            continue
        elif root.flow_style:
            at = root.start_mark.index + 1
            edits.append((at, at, f"{scalar(name)}: {_inline(value)}, "))
        else:
            indent = " " * root.start_mark.column
            lines = render_field(name, value).splitlines(keepends=True)
            edits.append((len(header), len(header), "".join(indent + line for line in lines)))
    edits.sort(key=lambda edit: edit[0])
    for start, end, text in reversed(edits):
        header = header[:start] + text + header[end:]
    return header


def _change(header: str, key: yaml.Node, old: yaml.Node, new: str | Sequence[str]) -> list[_Splice]:
    """Return the edits for one field."""
    is_list = isinstance(old, yaml.SequenceNode)
    items = [item for item in old.value if item.value] if is_list else []
    if items and not isinstance(new, str) and not getattr(old, "flow_style", False):
        return _change_items(header, items, new)
    start, end = _span(header, old)
    if start == end or is_list:
        return [(header.index(":", key.end_mark.index) + 1, end, " " + _inline(new))]
    return [(start, end, _inline(new))]


def _change_items(header: str, items: list[yaml.Node], new: Sequence[str]) -> list[_Splice]:
    """Return the edits for a list with a dash for each item, which is changed item by item."""
    first_line = header[header.rfind("\n", 0, items[0].start_mark.index) + 1 :]
    indent = first_line[: len(first_line) - len(first_line.lstrip(" "))]
    edits = []
    for item, text in zip(items, new, strict=False):
        start, end = _span(header, item)
        if item.value != text:
            has_comment = header[end] != "\n"  # which a block would take for its own text
            edits.append((start, end, scalar(text) if has_comment else list_item(text, indent)))
    line_ends = [header.index("\n", _span(header, item)[1]) for item in items]
    if len(new) < len(items):
        return [*edits, (line_ends[len(new) - 1], line_ends[-1], "")]
    added = "".join(f"\n{indent}- {list_item(text, indent)}" for text in new[len(items) :])
    return [*edits, (line_ends[-1], line_ends[-1], added)]


def _span(header: str, node: yaml.Node) -> tuple[int, int]:
    """Return a node's offsets, without the comments and blank lines that its end mark takes in."""
    last = node
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    start = node.start_mark.index
    return start, start + len(header[start : last.end_mark.index].rstrip())


def _inline(value: str | Sequence[str]) -> str:
    return scalar(value) if isinstance(value, str) else f"[{', '.join(map(scalar, value))}]"
