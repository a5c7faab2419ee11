"""Printing diffs: of two texts, or of the few lines of a change that bear on some evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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
_KEPT, _REMOVED, _ADDED = " ", "-", "+"


class FileVersion(NamedTuple):
    """A file before or after a change, and the lines of it that matter."""

    path: str
    lines: list[str] | None  # None if there is no such file, or it is not text
    focus: Sequence[Pointer]

    @classmethod
    def of(cls, view: View, path: str, pointers: Sequence[Pointer]) -> FileVersion:
        """Return the file as it stands in `view`, with those of the pointers that are in it."""
        focus = [pointer for pointer in pointers if pointer.path == path]
        try:
            if is_binary(view.source(path)):
                return cls(path, None, focus)
            return cls(path, view.lines(path), focus)
        except Unreadable:
            return cls(path, None, ())

    def matters(self, index: int) -> bool:
        """Return whether the line at `index`, counted from 0, is in focus."""
        for pointer in self.focus:
            is_whole_file = not pointer.start
            if is_whole_file or pointer.start <= index + 1 <= pointer.end:
                return True
        return False


class _DiffLine(NamedTuple):
    sign: str
    old_before: int  # how many lines of each side come before it
    new_before: int
    text: str
    matters: bool


def text_diff(old: list[str], new: list[str], old_name: str, new_name: str) -> str:
    """Return a unified diff of two texts, given as lines; it is empty if they are the same."""
    before = FileVersion(old_name, old, [Pointer(old_name)])
    after = FileVersion(new_name, new, [Pointer(new_name)])
    return _unified_diff(before, after, old_name, new_name)


def focused_diff(old: FileVersion, new: FileVersion) -> str:
    """Return a unified diff of just the changes in focus; it is empty if there are none."""
    return _unified_diff(old, new, _git_name("a", old), _git_name("b", new))


def _git_name(prefix: str, version: FileVersion) -> str:
    return "/dev/null" if version.lines is None else f"{prefix}/{version.path}"


def _unified_diff(old: FileVersion, new: FileVersion, old_name: str, new_name: str) -> str:
    printed = []
    for hunk in _hunks(list(_diff_lines(old, new))):
        printed.append(_hunk_header(hunk))
        printed += [line.sign + shorten(line.text, _LONGEST_LINE) for line in hunk]
    if not printed:
        return ""
    if len(printed) > _MOST_LINES:
        printed[_MOST_LINES:] = [f"… and {len(printed) - _MOST_LINES} more lines"]
    return "\n".join([f"--- {old_name}", f"+++ {new_name}", *printed])


def _diff_lines(old: FileVersion, new: FileVersion) -> Iterator[_DiffLine]:
    before, after = old.lines or [], new.lines or []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            for offset, text in enumerate(before[start:end]):
                yield _DiffLine(_KEPT, start + offset, new_start + offset, text, matters=False)
            continue
        for index in range(start, end):
            yield _DiffLine(_REMOVED, index, new_start, before[index], old.matters(index))
        replacing = _offsets_replacing_focus(old, start, end, added=new_end - new_start)
        for offset, index in enumerate(range(new_start, new_end)):
            matters = offset in replacing or new.matters(index)
            yield _DiffLine(_ADDED, end, index, after[index], matters)


def _offsets_replacing_focus(old: FileVersion, start: int, end: int, added: int) -> range:
    """Return which of the lines that replace `start:end` took the place of lines in focus."""
    if start == end:
        is_inserted_inside = old.matters(start - 1) and old.matters(end)
        return range(added if is_inserted_inside else 0)
    in_focus = [index - start for index in range(start, end) if old.matters(index)]
    if not in_focus:
        return range(0)
    if len(in_focus) == end - start:
        return range(added)
    return range(in_focus[0], in_focus[-1] + 1)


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


def _hunk_header(hunk: list[_DiffLine]) -> str:
    old_lines = [line for line in hunk if line.sign != _ADDED]
    new_lines = [line for line in hunk if line.sign != _REMOVED]
    old_range = _line_range(hunk[0].old_before, len(old_lines))
    new_range = _line_range(hunk[0].new_before, len(new_lines))
    return f"@@ -{old_range} +{new_range} @@"


def _line_range(lines_before: int, count: int) -> str:
    # An empty range is named by the line before it.
    first = lines_before + 1 if count else lines_before
    return f"{first},{count}"
