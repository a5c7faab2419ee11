"""A rule's baseline: the violations that were there when it was saved, told apart from new ones.

A baseline has one entry a file, `PATH: MARK MARK…`, with a mark for each violation. A mark is a
digest of the offending code's words, then a short one of the words before it. Neither has a line
number or any layout in it, so code can shift and be reformatted.
"""

import re
from binascii import crc32
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from aletheia.anchors import matches, patterns
from aletheia.model import Violation
from aletheia.repo.view import View
from aletheia.text.credentials import redact
from aletheia.text.display import lines_of, shorten

Row = tuple[int, str, str]  # a match's line, its mark, and its line's code, fit to be shown
Unpaired = tuple[list[Violation], list[Violation]]  # what is left of violations and of excuses

_CODE_DIGITS = 6
_CONTEXT_LETTERS = 24
_REACH = 2_000  # bytes around a match that are looked at
_LONGEST_SHOWN = 120
_LONGEST_SEARCHED = 10_000
_NOT_WORDS = rb"[^\w\x80-\xff]+"
_STRUCTURE = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//|[#,;\n()\[\]{}]"""


def violations(view: View, paths: list[str], pattern: str) -> list[Violation]:
    """Return every match of the pattern in these files, old or new."""
    found = []
    for path in matches.files_matching(view, paths, pattern):
        rows = view.fact(path, f"violations:{pattern}", partial(_in_file, view, path, pattern))
        found += [Violation(path, line, line, mark, code) for line, mark, code in rows]
    return found


def entries(accepted: Iterable[Violation]) -> tuple[str, ...]:
    """Return the baseline of these violations, sorted so that equal baselines are equal text."""
    marks: dict[str, list[str]] = {}
    for violation in accepted:
        marks.setdefault(violation.path, []).append(violation.mark)
    return tuple(f"{path}: {' '.join(sorted(marks[path]))}" for path in sorted(marks))


def beyond(
    view: View, paths: list[str], present: list[Violation], baseline: Sequence[str]
) -> list[Violation]:
    """Return the violations among `paths` that the baseline does not excuse."""
    in_reach = set(paths)
    excuses, of_lost_files = [], set()
    for entry in baseline:
        path, _, marks = entry.rpartition(": ")
        if path not in in_reach:
            if view.tree.version(path) is not None:
                continue  # another anchor's
            of_lost_files.add(path)
        excuses += [Violation(path, mark=mark) for mark in marks.split()]
    present, excuses = _unexcused(present, excuses)
    renamed = [excuse for excuse in excuses if excuse.path in of_lost_files]
    return unpaired(present, renamed, in_any_file=True, in_any_context=True)[0]


def added(now: Sequence[Violation], before: Sequence[Violation]) -> list[Violation]:
    """Return the violations that a change brought, given those on either side of it."""
    return _unexcused(now, before)[0]


def _unexcused(present: Sequence[Violation], excuses: Sequence[Violation]) -> Unpaired:
    """Pair the unchanged first, then those that moved in their file, then to another."""
    present, excuses = unpaired(present, excuses)
    present, excuses = unpaired(present, excuses, in_any_context=True)
    return unpaired(present, excuses, in_any_file=True)


def unpaired(
    present: Sequence[Violation],
    excuses: Sequence[Violation],
    in_any_file: bool = False,
    in_any_context: bool = False,
) -> Unpaired:
    """Let each excuse serve one violation that is like it, and return what is left of both."""

    def likeness(violation: Violation) -> tuple[str, str]:
        mark = violation.mark[:_CODE_DIGITS] if in_any_context else violation.mark
        return "" if in_any_file else violation.path, mark

    unused: dict[object, list[Violation]] = {}
    for excuse in excuses:
        unused.setdefault(likeness(excuse), []).append(excuse)
    unexcused = []
    for violation in present:
        if alike := unused.get(likeness(violation)):
            alike.pop()
        else:
            unexcused.append(violation)
    return unexcused, [excuse for alike in unused.values() for excuse in alike]


def _in_file(view: View, path: str, pattern: str) -> list[Row]:
    """Return the matches in a file that is known to match."""
    source = view.source(path)

    def words_before(at: int) -> bytes:
        return re.sub(_NOT_WORDS, b"", source[max(0, at - _REACH) : at])[-_CONTEXT_LETTERS:]

    rows = matches_in(view, path, source, pattern, words_before)
    # With no row, it matches only when read in another encoding.
    return rows or [(0, _mark(pattern, b"", b""), "")]


def matches_in(
    view: View, path: str, text: bytes, pattern: str, context_at: Callable[[int], bytes]
) -> list[Row]:
    """Return each match in a file's text, which may have had its comments blanked."""
    lines = lines_of(view.legible(path, text))
    rows, line, counted = [], 1, 0
    for match in patterns.every(pattern, text):
        start = match.end() - len(match.group().lstrip() or match.group())
        line += text.count(b"\n", counted, start)
        counted = start
        expression = text[start : _expression_end(text, start, match.end())]
        mark = _mark(pattern, expression, context_at(start))
        code = redact("".join(lines[line - 1 : line])[:_LONGEST_SEARCHED]).strip()
        # Of a long line, the part around the match is shown.
        at = code.find(match.group().decode(errors="replace").strip()) - _LONGEST_SHOWN // 2
        rows.append((line, mark, shorten(code[max(0, at) :], _LONGEST_SHOWN)))
    return rows


def _mark(pattern: str, expression: bytes, context: bytes) -> str:
    digest = crc32(re.sub(_NOT_WORDS, b"", expression), crc32(pattern.encode("utf-8", "replace")))
    return f"{digest & 0xFFFFFF:06x}{crc32(context) & 0xFFFF:04x}"


def _expression_end(source: bytes, start: int, end: int) -> int:
    """Return where the expression that a match begins ends, over however many lines."""
    depth = 0
    for token in re.compile(_STRUCTURE).finditer(source, start, end + _REACH):
        text, is_past_match = token[0], token.end() >= end
        if text in b"([{":
            if text == b"{" and depth == 0 and is_past_match:
                return token.start()  # a block is not part of its heading
            depth += 1
        elif text in b")]}":
            depth = max(0, depth - 1)
            if depth == 0 and is_past_match:
                return token.start()
        elif depth == 0 and is_past_match and text[:1] not in b"\"'":
            return token.start()
    return end if depth else min(len(source), end + _REACH)
