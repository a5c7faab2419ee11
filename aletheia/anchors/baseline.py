"""A rule's baseline: the violations that were there when it was saved, told apart from new ones.

A baseline has one entry a file, `PATH: MARK MARK…`, with a mark for each violation. A mark is a
digest of the offending code's words, then a short one of the words before it. Neither has a line
number or any layout in it, so code can shift and be reformatted.
"""

import re
from binascii import crc32
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from aletheia.anchors import matches, patterns
from aletheia.model import Violation
from aletheia.repo.view import View
from aletheia.text.credentials import redact
from aletheia.text.display import lines_of, shorten

Likeness = Callable[[str, str], object]  # what two violations share, given a path and a mark

_CODE_DIGITS = 6
_CONTEXT_LETTERS = 24
_REACH = 2_000  # bytes around a match that are looked at
_LONGEST_SHOWN = 120
_LONGEST_SEARCHED = 10_000
_NOT_WORDS = rb"[^\w\x80-\xff]+"
_STRUCTURE = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//|[#,;\n()\[\]{}]"""


class PatternMatch(NamedTuple):
    line: int
    offset: int
    digest: str  # of the words of the expression that it begins
    code: str  # its line, fit to be shown

    def mark(self, context: bytes) -> str:
        return f"{self.digest}{crc32(context) & 0xFFFF:04x}"


def violations(view: View, paths: list[str], pattern: str) -> list[Violation]:
    """Return every match of the pattern in these files, old or new."""
    every = []
    for path in matches.files_matching(view, paths, pattern):
        for line, mark, code in _in_file(view, path, pattern):
            every.append(Violation(path, line, line, mark, code))
    return every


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
        excuses += [(path, mark) for mark in marks.split()]
    for likeness in (unchanged, _in_same_file, moved):
        present, excuses = unpaired(present, excuses, likeness)
    renamed = [(path, mark) for path, mark in excuses if path in of_lost_files]
    return unpaired(present, renamed, _same_code)[0]


def added(now: Sequence[Violation], before: Sequence[Violation]) -> list[Violation]:
    """Return the violations that a change brought, given those on either side of it."""
    new, old = list(now), [(violation.path, violation.mark) for violation in before]
    for likeness in (unchanged, _in_same_file, moved):
        new, old = unpaired(new, old, likeness)
    return new


def unchanged(path: str, mark: str) -> object:
    return path, mark


def _in_same_file(path: str, mark: str) -> object:
    return path, mark[:_CODE_DIGITS]


def moved(path: str, mark: str) -> object:
    return mark


def _same_code(path: str, mark: str) -> object:
    return mark[:_CODE_DIGITS]


def unpaired(
    present: list[Violation], excuses: list[tuple[str, str]], likeness: Likeness
) -> tuple[list[Violation], list[tuple[str, str]]]:
    """Let each excuse serve one violation that is like it, and return what is left of both."""
    unused: dict[object, list[tuple[str, str]]] = {}
    for excuse in excuses:
        unused.setdefault(likeness(*excuse), []).append(excuse)
    unexcused = []
    for violation in present:
        if alike := unused.get(likeness(violation.path, violation.mark)):
            alike.pop()
        else:
            unexcused.append(violation)
    return unexcused, [excuse for alike in unused.values() for excuse in alike]


def _in_file(view: View, path: str, pattern: str) -> list[tuple[int, str, str]]:
    """Return the line, mark and code of each match, in a file that is known to match."""

    def scan() -> list[tuple[int, str, str]]:
        source = view.source(path)
        rows = []
        for match in matches_in(view, path, source, pattern):
            before = re.sub(_NOT_WORDS, b"", source[max(0, match.offset - _REACH) : match.offset])
            rows.append((match.line, match.mark(before[-_CONTEXT_LETTERS:]), match.code))
        # With no row, it matches only when read in another encoding.
        return rows or [(0, PatternMatch(0, 0, _digest(pattern, b""), "").mark(b""), "")]

    return view.fact(path, f"violations:{pattern}", scan)


def matches_in(view: View, path: str, text: bytes, pattern: str) -> Iterator[PatternMatch]:
    """Yield each match in a file's text, which may have had its comments blanked."""
    lines = lines_of(view.legible(path, text))
    line, counted = 1, 0
    for match in patterns.every(pattern, text):
        start = match.end() - len(match.group().lstrip() or match.group())
        line += text.count(b"\n", counted, start)
        counted = start
        digest = _digest(pattern, text[start : _expression_end(text, start, match.end())])
        yield PatternMatch(line, start, digest, _shown(lines[line - 1 : line], match.group()))


def _digest(pattern: str, expression: bytes) -> str:
    words = re.sub(_NOT_WORDS, b"", expression)
    return f"{crc32(words, crc32(pattern.encode('utf-8', 'replace'))) & 0xFFFFFF:06x}"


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


def _shown(line: list[str], matched: bytes) -> str:
    """Return the line, or of a long one the part around the match."""
    text = redact("".join(line)[:_LONGEST_SEARCHED]).strip()
    start = text.find(matched.decode(errors="replace").strip()) - _LONGEST_SHOWN // 2
    return shorten(text[max(0, start) :], _LONGEST_SHOWN)
