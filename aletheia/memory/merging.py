"""A memory whose file has a merge conflict in nothing but its evidence, read as one memory."""

from __future__ import annotations

import re

from aletheia.errors import Unreadable
from aletheia.model import Memory
from aletheia.store import memory_file, reader
from aletheia.store.plain_header import Malformed
from aletheia.workspace import Workspace

_CONFLICT = re.compile(
    rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?",
    re.DOTALL | re.MULTILINE,
)
_EVIDENCE = (
    "anchors",
    "baseline",
    "claim_seal",
    "doubts",
    "exact_names",
    "expires",
    "overruled",
    "updated",
)


def resolved(workspace: Workspace, memory: Memory) -> tuple[Memory, bytes] | None:
    """Return the side whose evidence fits the merged code best, and its file's content."""
    try:
        raw = workspace.tree.read(memory.file)
        contents = [_CONFLICT.sub(side, raw) for side in (rb"\1", rb"\2")]
        parsed = [memory_file.parse(memory_file.text_of(content)) for content in contents]
        sides = [reader.from_fields(memory.file, memory_file.read(each)) for each in contents]
    except (Unreadable, Malformed):
        return None
    ours, theirs = (
        ({key: value for key, value in header.items() if key not in _EVIDENCE}, body)
        for header, body in parsed
    )
    if contents[0] == raw or ours != theirs:
        return None
    return min(zip(sides, contents, strict=True), key=lambda pair: _misfit(workspace, pair[0]))


def _misfit(workspace: Workspace, side: Memory) -> tuple[bool, int, int]:
    verdict = workspace.checker.verdict(side)
    return verdict.has_failed_anchor, -len(side.anchors), len(verdict.changed_lines)
