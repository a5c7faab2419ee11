"""Printing diffs: of two texts, or of the few lines of a change that bear on some evidence."""

import sys
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from aletheia.errors import Unreadable
from aletheia.model import Pointer
from aletheia.repo.view import View
from aletheia.text.decoding import is_binary
from aletheia.text.display import shorten

_CONTEXT = 2
_MOST_LINES = 60
_LONGEST_LINE = 200
_EVERY_LINE = range(-1, sys.maxsize - 1)  # and the places before and after them
_KEPT, _REMOVED, _ADDED = " ", "-", "+"


class FileVersion(NamedTuple):
    """A file before or after a change, and the lines of it that matter."""

    name: str  # as the diff's heading gives it
    lines: list[str]
    focus: Container[int] = _EVERY_LINE  # counted from 0


def file_version(view: View, side: str, path: str, pointers: Sequence[Pointer]) -> FileVersion:
    """Return the file as it stands in `view`, with the lines that the pointers give in it."""
    try:
        name = "/dev/null" if is_binary(view.source(path)) else f"{side}/{path}"
        lines = view.lines(path)
    except Unreadable:
        return FileVersion("/dev/null", [], ())
    here = [pointer for pointer in pointers if pointer.path == path]
    if any(not pointer.start for pointer in here):
        return FileVersion(name, lines)
    return FileVersion(name, lines, {index for at in here for index in range(at.start - 1, at.end)})


class _DiffLine(NamedTuple):
    sign: str
    old_before: int  # how many lines of each side come before it
    new_before: int
    text: str
    matters: bool


def focused_diff(old: FileVersion, new: FileVersion) -> str:
    """Return a unified diff of just the changes in focus; it is empty if there are none."""
    printed = []
    for hunk in _hunks(list(_diff_lines(old, new))):
        old_range = _line_range(hunk[0].old_before, sum(line.sign != _ADDED for line in hunk))
        new_range = _line_range(hunk[0].new_before, sum(line.sign != _REMOVED for line in hunk))
        printed.append(f"@@ -{old_range} +{new_range} @@")
        printed += [line.sign + shorten(line.text, _LONGEST_LINE) for line in hunk]
    if len(printed) > _MOST_LINES:
        printed[_MOST_LINES:] = [f"… and {len(printed) - _MOST_LINES} more lines"]
    return "\n".join([f"--- {old.name}", f"+++ {new.name}", *printed]) if printed else ""


def _diff_lines(old: FileVersion, new: FileVersion) -> Iterator[_DiffLine]:
    before, after = old.lines, new.lines
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            for offset, text in enumerate(before[start:end]):
                yield _DiffLine(_KEPT, start + offset, new_start + offset, text, matters=False)
            continue
        for index in range(start, end):
            yield _DiffLine(_REMOVED, index, new_start, before[index], index in old.focus)
        replacing = _offsets_replacing_focus(old, start, end, added=new_end - new_start)
        for offset, index in enumerate(range(new_start, new_end)):
            matters = offset in replacing or index in new.focus
            yield _DiffLine(_ADDED, end, index, after[index], matters)


def _offsets_replacing_focus(old: FileVersion, start: int, end: int, added: int) -> range:
    """Return which of the lines that replace `start:end` took the place of lines in focus."""
    if start == end:
        is_inserted_inside = start - 1 in old.focus and end in old.focus
        return range(added if is_inserted_inside else 0)
    in_focus = [index - start for index in range(start, end) if index in old.focus]
    if len(in_focus) == end - start:
        return range(added)
    return range(in_focus[0], in_focus[-1] + 1) if in_focus else range(0)


def _hunks(lines: list[_DiffLine]) -> list[list[_DiffLine]]:
    """Return the runs of lines that matter, each with the unchanged lines around it."""
    shown = {index for index, line in enumerate(lines) if line.matters}
    kept = {index for index, line in enumerate(lines) if line.sign == _KEPT}
    for _ in range(_CONTEXT):
        neighbours = {index + step for index in shown for step in (-1, 1)}
        shown |= neighbours & kept
    hunks: list[list[_DiffLine]] = []
    for index in sorted(shown):
        if index - 1 not in shown:
            hunks.append([])
        hunks[-1].append(lines[index])
    return hunks


def _line_range(lines_before: int, count: int) -> str:
    # An empty range is named by the line before it.
    first = lines_before + 1 if count else lines_before
    return f"{first},{count}"
