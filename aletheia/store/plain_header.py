"""The one spelling of YAML that Aletheia writes, and a fast reader of just that spelling."""

from __future__ import annotations

import json
import re
from typing import Any

from aletheia.errors import AletheiaError

_STRING = r'"(?:[^"\\]|\\["\\nt])*+"'
_BLOCK_ITEM = "  - |-\n    "
_ENTRY = r"(.*(?:\n    .*)*)\n"  # a line, with any that continue it
_OWN_LINE = re.compile(rf"(?:([a-z_]{{1,40}}):|  -)(?: ({_STRING}|true|[0-9](?:\.[0-9]+)?))?")


class Malformed(AletheiaError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Bare(str):
    """A scalar written without quotes. It stays text, even if it is `012345` or `no`."""


def load(header: str) -> dict[str, Any] | None:
    """Return the fields, or None if the header is spelled in any other way.

    This is twenty times as fast as PyYAML, and saves importing it.
    """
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
