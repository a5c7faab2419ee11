"""Which memories a change can affect, and what it did to them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from aletheia.anchors import baseline, matches
from aletheia.anchors.check import Checker
from aletheia.anchors.kinds import anchors_of
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_in, words_of
from aletheia.errors import AletheiaError, Unreadable
from aletheia.history.change import Change
from aletheia.history.memory_edits import MemoryEdit
from aletheia.model import AnchorState, Memory, Verdict, Violation
from aletheia.repo import globs
from aletheia.repo.paths import base_name, folders_above, in_a_store
from aletheia.repo.view import View

_FEW_PATHS = 50


@dataclass(frozen=True)
class Impact:
    """What a change did to one memory."""

    verdict: Verdict
    before: Verdict | None  # None if the change added the memory
    touched: bool  # the change edited the evidence itself
    fails: bool  # the change is to be refused for it
    raised_doubt: bool  # it is to be refused if doubts count too
    broke: bool  # it went stale through the change, or would have if that had not retired it
    new_violations: tuple[Violation, ...] = ()
    edit: MemoryEdit | None = None  # what the change did to the memory itself


def impacts(change: Change, memories: list[Memory], *, spare_old_debt: bool = True) -> list[Impact]:
    """Check only those of `memories` whose verdict the change can have altered."""
    after, before = Checker(change.after), Checker(change.before)
    reach = _ChangedPaths(change, after.symbols)
    old_text, new_text = _AnchoredText(change.before), _AnchoredText(change.after)
    affected = []
    for verdict in after.verdicts([memory for memory in memories if reach.includes(memory)]):
        earlier = change.earlier(verdict.memory)
        was = before.verdict(earlier) if earlier else None
        if was and earlier == verdict.memory:
            old_states = was.anchors
        else:
            old_states = before.states(verdict.memory)
        pairs = zip(old_states, verdict.anchors, strict=True)
        touched = any(old_text.of(old) != new_text.of(new) for old, new in pairs)
        broke = _broke(verdict, was)
        violations = tuple(baseline.added(verdict.violations, was.violations if was else ()))
        fails = bool(violations) or (broke if spare_old_debt else verdict.stale)
        was_doubted = spare_old_debt and was is not None and bool(was.doubts or was.stale)
        is_new_doubt = bool(verdict.doubts) and not was_doubted
        affected.append(Impact(verdict, was, touched, fails, is_new_doubt, broke, violations))
    for impact in affected:
        if impact.verdict.stale and impact.before and impact.before.unchecked:
            change.require_history()
    return affected


def is_idle_ban(change: Change, memory: Memory) -> bool:
    """Tell whether it has only `absent` anchors, whose patterns no changed file has or had.

    Its verdict is then the same on both sides, and no other file need be searched to know that.
    """
    bans = anchors_of(memory)
    if not all(ban.is_glob for ban in bans) or memory.file in change.paths:
        return False
    if len(change.paths) > _FEW_PATHS or ".gitignore" in map(base_name, change.paths):
        return False
    try:
        for ban, view in product(bans, (change.before, change.after)):
            paths = globs.select(ban.path, list(change.paths))
            if None in view.tree.versions(paths) or matches.files_matching(
                view, paths, ban.pattern
            ):
                return False
    except AletheiaError:
        return False
    return True


def _broke(now: Verdict, before: Verdict | None) -> bool:
    """Tell whether it is stale through this change, as opposed to old debt."""
    if not now.stale or before is None or not before.stale:
        return now.stale
    return before.unchecked and not now.unchecked  # nothing shows that it is old


class _AnchoredText:
    def __init__(self, view: View) -> None:
        self._lines = lru_cache(maxsize=16)(lambda path: view.source(path).split(b"\n"))

    def of(self, state: AnchorState) -> object:
        """Return the file in which an anchor holds and what stands there, but not the lines."""
        if not state.pointers or not state.pointers[0].start:
            return state.freshness
        path = state.pointers[0].path
        try:
            return path, [self._lines(path)[at.start - 1 : at.end] for at in state.pointers]
        except Unreadable:
            return None


class _ChangedPaths:
    """Tells anchors what a change can reach. It errs only towards including a memory."""

    def __init__(self, change: Change, symbols: Symbols) -> None:
        self._change = change
        self.symbols = symbols
        self._paths = [path for path in change.paths if not in_a_store(path)]
        self._folders = {folder for path in change.paths for folder in folders_above(path)}
        self._file_names = set(map(base_name, self._paths))
        # These decide which files are searched at all.
        self._ignores_changed = ".gitignore" in self._file_names
        self._by_path: dict[str, bool] = {}

    def includes(self, memory: Memory) -> bool:
        if memory.file in self._change.paths:
            return True
        return any(anchor.is_affected(self) for anchor in anchors_of(memory))

    def touch_path(self, path: str) -> bool:
        """Tell whether it changed, or anything in it, above it or along its symlinks."""
        if path not in self._by_path:
            real = _resolved(self._change.after, path)
            is_redirected = real != _resolved(self._change.before, path)
            self._by_path[path] = is_redirected or any(map(self._is_changed, {path, real or path}))
        return self._by_path[path]

    def touch_glob(self, glob: str) -> bool:
        try:
            return self._ignores_changed or bool(globs.select(glob, self._paths))
        except AletheiaError:
            return False

    def touch_name(self, file_name: str) -> bool:
        return file_name in self._file_names

    def touch_words(self, text: str) -> bool:
        return self._ignores_changed or words_of(text) <= self._words

    def _is_changed(self, path: str) -> bool:
        if path in self._folders:
            return True
        return not self._change.paths.isdisjoint([path, *folders_above(path)])

    @cached_property
    def _words(self) -> set[bytes]:
        """Return the words of the changed files, old and new: a name may have come or gone."""
        words: set[bytes] = set()
        for path in self._paths:
            for view in (self._change.before, self._change.after):
                view.deadline.check()
                try:
                    words |= words_in(view.source(path))
                except Unreadable:
                    continue
        return words


def _resolved(view: View, path: str) -> str | None:
    try:
        return view.tree.resolve(path)
    except Unreadable:
        return None
