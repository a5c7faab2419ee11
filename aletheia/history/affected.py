"""Which memories a change can affect, and what it did to them."""

from __future__ import annotations

from functools import cached_property, lru_cache

from aletheia.anchors import globs
from aletheia.anchors.check import Checker
from aletheia.anchors.moves import can_move
from aletheia.anchors.spec import Anchor, parse_valid
from aletheia.errors import AletheiaError, Unreadable
from aletheia.files.paths import folders_above, in_a_store
from aletheia.files.view import View
from aletheia.history.change import Change
from aletheia.model import AnchorState, Memory, Verdict
from aletheia.record import Record
from aletheia.symbols.mentions import words_in, words_of


class Impact(Record):
    verdict: Verdict
    before: Verdict | None  # None if the change added the memory
    touched: bool  # the change edited the evidence itself

    @property
    def broke(self) -> bool:
        """Stale through this change, as opposed to old debt."""
        if not self.verdict.stale or self.before is None or not self.before.stale:
            return self.verdict.stale
        return self.before.unchecked and not self.verdict.unchecked  # nothing shows that it is old


def impacts(change: Change, memories: list[Memory]) -> list[Impact]:
    """Checks only those of `memories` whose verdict the change can have altered."""
    after, before = Checker(change.after), Checker(change.before)
    reach = _Reach(change, after)
    old_evidence, new_evidence = _Evidence(change.before), _Evidence(change.after)
    found = []
    for verdict in after.verdicts([memory for memory in memories if reach.includes(memory)]):
        earlier = change.earlier(verdict.memory)
        was = before.verdict(earlier) if earlier else None
        states = was.anchors if was and earlier == verdict.memory else before.states(verdict.memory)
        pairs = zip(states, verdict.anchors, strict=True)
        touched = any(old_evidence.of(old) != new_evidence.of(new) for old, new in pairs)
        found.append(Impact(verdict, was, touched))
    if any(it.verdict.stale and it.before and it.before.unchecked for it in found):
        change.require_history()
    return found


class _Evidence:
    def __init__(self, view: View) -> None:
        self._lines = lru_cache(maxsize=16)(lambda path: view.source(path).split(b"\n"))

    def of(self, state: AnchorState) -> object:
        """Where an anchor holds and what stands there, but not at which line."""
        if not state.pointers or not state.pointers[0].start:
            return state.freshness
        path = state.pointers[0].path
        try:
            return path, [self._lines(path)[at.start - 1 : at.end] for at in state.pointers]
        except Unreadable:
            return None


class _Reach:
    """Errs only towards including a memory."""

    def __init__(self, change: Change, checker: Checker) -> None:
        self._change = change
        self._symbols = checker.symbols
        self._paths = [path for path in change.paths if not in_a_store(path)]
        self._folders = {folder for path in change.paths for folder in folders_above(path)}
        # These decide which files are searched at all.
        self._ignores_changed = any(f"/{path}".endswith("/.gitignore") for path in self._paths)
        self._by_path: dict[str, bool] = {}

    def includes(self, memory: Memory) -> bool:
        if memory.file in self._change.paths:
            return True
        return any(map(self._includes_anchor, parse_valid(memory.anchors)))

    def _includes_anchor(self, anchor: Anchor) -> bool:
        if anchor.kind == "absent":
            return self._ignores_changed or self._fits(anchor.path)
        if anchor.path not in self._by_path:
            self._by_path[anchor.path] = self._includes_path(anchor.path)
        if self._by_path[anchor.path]:
            return True
        if anchor.kind != "symbol" or not anchor.seal:
            return False
        may_be_there = self._ignores_changed or words_of(anchor.name) <= self._words
        return may_be_there and not self._is_at_home(anchor)

    def _includes_path(self, path: str) -> bool:
        """The path, something in it or above it, or whatever its symlinks lead to or through."""
        real, earlier = _resolved(self._change.after, path), _resolved(self._change.before, path)
        changed = self._change.paths
        return real != earlier or any(
            place in self._folders or not changed.isdisjoint([place, *folders_above(place)])
            for place in {path, real or path}
        )

    def _fits(self, glob: str) -> bool:
        try:
            return bool(globs.select(glob, self._paths))
        except AletheiaError:
            return False

    def _is_at_home(self, anchor: Anchor) -> bool:
        try:
            return bool(self._symbols.declared(anchor.path, anchor.name))
        except Unreadable:
            return False

    @cached_property
    def _words(self) -> set[bytes]:
        """Those of the changed code, old and new: a declaration may have come or gone."""
        words: set[bytes] = set()
        for path in filter(can_move, self._paths):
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
