"""The code behind each anchor: as it was kept, as it stands, and the difference."""

from __future__ import annotations

import difflib
import textwrap
from dataclasses import dataclass, replace

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Place
from aletheia.anchors.kinds import anchors_with_states
from aletheia.anchors.pattern_words import in_words
from aletheia.anchors.quote.likeness import code_of
from aletheia.anchors.quote.quoted import ELISION
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.memory.overview.authorship import Authorship
from aletheia.model import STALE, AnchorState, Pointer, Verdict, Violation
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import CommitTree
from aletheia.text.display import shorten
from aletheia.workspace import Workspace

_MOST_LINES = 16
_MOST_DIFF_LINES = 60
_MOST_COMPARED_LINES = 600
_MOST_CLOSING_LINES = 8
_MOST_VIOLATIONS = 20
_LONGEST_LINE = 200
_MOST_HISTORY_LOOKUPS = 300  # each may parse an old file


@dataclass(frozen=True)
class AnchorExcerpt:
    """One anchor as a reader would want it shown."""

    anchor: Anchor
    state: AnchorState
    statement: str = ""  # a fact, or the code that a pattern looks for
    quoted: tuple[str, ...] = ()  # the kept code, if it is gone or has changed
    today: tuple[str, ...] = ()  # the first lines of the state's first pointer
    diff: tuple[str, ...] = ()  # each starts with a space, `-` or `+`, or is an ellipsis


class ExcerptReader:
    """Makes the excerpts of any number of memories, and reads each file and commit once."""

    def __init__(self, workspace: Workspace, authorship: Authorship) -> None:
        self._workspace = workspace
        self._authorship = authorship
        self._objects = Objects(workspace.git)
        self._lines: dict[str, list[str]] = {}
        self._lines_shown: dict[Pointer, tuple[str, ...]] = {}
        self._past_diffs: dict[tuple[str, Place], tuple[str, ...]] = {}

    def of(self, verdict: Verdict) -> tuple[AnchorExcerpt, ...]:
        """Return one for each anchor, quotes first, with no code shown twice."""
        pairs = sorted(anchors_with_states(verdict), key=lambda pair: not pair[0].is_quote)
        excerpts: list[AnchorExcerpt] = []
        shown: list[Pointer] = []
        for anchor, state in pairs:
            if anchor.is_derived and not state.doubts:
                continue
            excerpt = AnchorExcerpt(
                anchor, state, _statement(anchor), diff=_shortened(state.changed_lines)
            )
            if anchor.is_quote:
                excerpt = self._with_quote(excerpt)
            elif not any(earlier.diff for earlier in excerpts):
                excerpt = self._with_history(excerpt, verdict.memory.file)
            if state.pointers and not any(_shows(lines, state.pointers[0]) for lines in shown):
                shown.append(state.pointers[0])
                excerpt = replace(excerpt, today=self._lines_at(state.pointers[0]))
            excerpts.append(excerpt)
        return tuple(excerpts)

    def _with_quote(self, excerpt: AnchorExcerpt) -> AnchorExcerpt:
        state, then = excerpt.state, excerpt.anchor.kept_code().split("\n")
        if state.freshness == STALE or (state.edited and ELISION in then):
            return replace(excerpt, quoted=_shortened(then[:_MOST_DIFF_LINES]))
        if not (state.edited and state.changed_lines):
            return excerpt
        now = self._successor(then, state.pointers[0])
        return replace(excerpt, diff=_diff(then, now) or excerpt.diff)

    def _successor(self, quoted: list[str], at: Pointer) -> list[str]:
        """Return the code at `at`, and what follows where the quote would else seem to lose it."""
        symbols = self._workspace.symbols
        least = len(code_of(symbols, at.path, at.start, at.end))
        longer = code_of(symbols, at.path, at.start, at.end + _MOST_CLOSING_LINES)
        candidates = [longer[:length] for length in range(least, len(longer) + 1)]
        return _dedented(max(candidates, key=lambda lines: _compared(quoted, lines).ratio()))

    def _with_history(self, excerpt: AnchorExcerpt, memory_file: str) -> AnchorExcerpt:
        """Compare a declaration, which no quote keeps, with the commit that wrote the memory."""
        anchor, state = excerpt.anchor, excerpt.state
        commit = self._authorship.last_written(memory_file)
        has_changed = state.edited or state.fails(strict=True)
        if excerpt.diff or not (commit and anchor.name and has_changed):
            return excerpt
        key = (commit.id, Place(anchor.path, anchor.name))
        if key not in self._past_diffs and len(self._past_diffs) < _MOST_HISTORY_LOOKUPS:
            self._past_diffs[key] = self._diff_since(*key)
        return replace(excerpt, diff=self._past_diffs.get(key, ()))

    def _diff_since(self, commit: str, place: Place) -> tuple[str, ...]:
        workspace = self._workspace
        try:
            past = Symbols(workspace.view.of(CommitTree(self._objects, commit, workspace.tree)))
            then, now = _declaration(past, place), _declaration(workspace.symbols, place)
        except AletheiaError:
            return ()
        return _diff(then, now) if then and now else ()

    def _lines_at(self, at: Pointer) -> tuple[str, ...]:
        if not at.start:
            return ()
        if at not in self._lines_shown:
            if at.path not in self._lines:
                self._lines[at.path] = _lines_of(self._workspace.symbols, at.path)
            lines = self._lines[at.path][at.start - 1 : _last_shown(at)]
            self._lines_shown[at] = _shortened(_dedented(lines))
        return self._lines_shown[at]


def shown_violations(verdict: Verdict) -> tuple[Violation, ...]:
    first = verdict.violations[:_MOST_VIOLATIONS]
    return tuple(replace(each, code=" ".join(_shortened([each.code]))) for each in first)


def _statement(anchor: Anchor) -> str:
    if anchor.pattern:
        return in_words(anchor.pattern) or anchor.pattern
    return "" if anchor.is_quote else anchor.kept_code()


def _last_shown(at: Pointer) -> int:
    return min(max(at.start, at.end), at.start + _MOST_LINES - 1)


def _shows(excerpt: Pointer, at: Pointer) -> bool:
    return excerpt.path == at.path and excerpt.start <= at.start <= _last_shown(excerpt)


def _lines_of(symbols: Symbols, path: str) -> list[str]:
    try:
        return symbols.view.lines(path)
    except AletheiaError:
        return []


def _declaration(symbols: Symbols, place: Place) -> list[str]:
    lines = []
    for at in places.lines_of(symbols, place):
        lines += _lines_of(symbols, at.path)[at.start - 1 : at.end]
    return _dedented(lines[:_MOST_COMPARED_LINES]) if lines else []


def _dedented(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(line.rstrip() for line in lines)).split("\n")


def _compared(then: list[str], now: list[str]) -> difflib.SequenceMatcher[str]:
    """Match lines whatever their margin, so that a new enclosing block is one change."""
    return difflib.SequenceMatcher(None, list(map(str.strip, then)), list(map(str.strip, now)))


def _diff(then: list[str], now: list[str]) -> tuple[str, ...]:
    lines: list[str] = []
    for hunk in _compared(then, now).get_grouped_opcodes(3):
        if lines:
            lines.append(ELISION)
        for change, old_start, old_end, new_start, new_end in hunk:
            if change == "equal":
                lines += [f"  {line}" for line in now[new_start:new_end]]
            else:
                lines += [f"- {line}" for line in then[old_start:old_end]]
                lines += [f"+ {line}" for line in now[new_start:new_end]]
    if len(lines) > _MOST_DIFF_LINES:
        lines[_MOST_DIFF_LINES:] = [ELISION]
    return _shortened(lines)


def _shortened(lines: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(shorten(line, _LONGEST_LINE) for line in lines)
