"""Whether a claim repeats an active memory, or gives another value for the same fact.

Memories are indexed by their words and declarations, so that a new claim is compared with only the
few nearest. "It retries 3 times" clashes with "It retries 5 times" if both are about the same code.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from aletheia.anchors.check import Checker
from aletheia.anchors.kinds import anchors_of
from aletheia.memory.comparison import CONTRADICTS, Gist, relation
from aletheia.model import IMPORTED, Memory
from aletheia.repo.cache import Cache

# Bounds the work for each new claim, so that a batch takes time in proportion to its size.
_MOST_RIVALS_A_KEY = 30
_MOST_COMPARED = 8
# Claims that clash share most of their words, or synonyms of them; this is a generous floor.
_LEAST_SHARED = 0.3
_SUCCEEDS_TOO = "replaces the same memory as"  # which only two branches can do


class Clash(NamedTuple):
    """Two active memories that should not both stand."""

    memory: Memory
    other: Memory
    how: str  # as a verb between the two

    @property
    def is_contradiction(self) -> bool:
        return self.how == CONTRADICTS


def clashes(checker: Checker, settled: Sequence[Memory], added: Sequence[Memory]) -> list[Clash]:
    """Return each pair once in which an added memory clashes with a settled or another added one.

    A pair that somebody has confirmed together, or has written in one file, is left out.
    """
    if not added:
        return []
    added_files = {memory.file for memory in added}
    rivals = ClashFinder(checker, [memory for memory in settled if memory.file not in added_files])
    pairs = []
    for memory in sorted(added, key=lambda each: (each.created or 0, each.id)):
        if memory.error or memory.statement_of:
            continue
        found = rivals.clashes_with(memory)
        pairs += [clash for clash in found if not _are_kept_together(memory, clash.other)]
        rivals.add(memory)
    return pairs


def _are_kept_together(one: Memory, other: Memory) -> bool:
    if other.id in one.kept_with or one.id in other.kept_with:
        return True
    # The items of one list share their context, and so look more alike than they are.
    return IMPORTED in one.tags and IMPORTED in other.tags and one.source == other.source


class _IndexedClaim:
    """An active memory, with the keys under which a claim that clashes with it would find it."""

    def __init__(self, memory: Memory, cache: Cache) -> None:
        self.memory = memory
        self._cache = cache
        anchors = anchors_of(memory)
        self.paths = {anchor.path for anchor in anchors}
        self.declarations = {(anchor.path, anchor.name) for anchor in anchors if anchor.name}
        # Reading a claim is slow, and most are never compared in full.
        text, words = cache.fact(f"gist:{memory.claim}", lambda: (self.gist.text, self.gist.words))
        self.text, self.words = text, frozenset(words)
        self.keys: list[object] = [(text,), self.words, *sorted(self.declarations)]
        self.keys += [(_SUCCEEDS_TOO, old_id) for old_id in memory.supersedes]

    @cached_property
    def gist(self) -> Gist:
        return Gist(self.memory.claim)

    def nearness_to(self, other: _IndexedClaim) -> tuple[float, bool, bool]:
        """Return a cheap rank for how likely the two are to clash: by words, then by place."""
        shared = len(self.words & other.words)
        share = shared / (len(self.words) + len(other.words) - shared or 1)
        same_declaration = not self.declarations.isdisjoint(other.declarations)
        return share, same_declaration, not self.paths.isdisjoint(other.paths)

    def shares_predecessor_with(self, other: _IndexedClaim) -> bool:
        return not set(self.memory.supersedes).isdisjoint(other.memory.supersedes)

    def relation_to(self, other: _IndexedClaim) -> str:
        """Return how the two claims clash if they are about the same code; empty if they do not."""
        least = _LEAST_SHARED * max(len(self.words), len(other.words))
        if self.text != other.text and len(self.words & other.words) < least:
            return ""
        key = f"relation:{self.memory.claim}\0{other.memory.claim}"
        return self._cache.fact(key, lambda: relation(self.gist, other.gist) or "")


class ClashFinder:
    """The active memories, arranged for finding those that a claim might clash with."""

    def __init__(self, checker: Checker, memories: list[Memory]) -> None:
        self._cache = checker.view.cache
        self._by_key: dict[object, list[_IndexedClaim]] = {}
        self.retired: set[str] = set()  # the ids of those that have since been superseded
        self._verdict = cache(checker.verdict)
        for memory in memories:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        if not memory.error and not memory.statement_of:
            rival = _IndexedClaim(memory, self._cache)
            for key in [*rival.keys, *rival.words]:
                self._by_key.setdefault(key, []).append(rival)

    def clashes_with(self, memory: Memory) -> Iterator[Clash]:
        """Yield the memories that `memory` clashes with and does not supersede."""
        new = _IndexedClaim(memory, self._cache)
        for old in self._worth_comparing(new):
            how = new.relation_to(old)
            if how and self._is_about_same_code(new, old):
                yield Clash(memory, old.memory, how)
            elif new.shares_predecessor_with(old):
                yield Clash(memory, old.memory, _SUCCEEDS_TOO)

    def _worth_comparing(self, new: _IndexedClaim) -> list[_IndexedClaim]:
        known_words = [word for word in new.words if word in self._by_key]
        known_words.sort(key=lambda word: (len(self._by_key[word]), word))
        # Whatever resembles the claim closely enough shares one of its rarest words.
        rarest = known_words[: len(known_words) // 2 + 1]
        rivals: list[_IndexedClaim] = []
        for key in [*new.keys, *rarest]:
            rivals += self._by_key.get(key, [])[-_MOST_RIVALS_A_KEY:]
        rivals = [old for old in dict.fromkeys(rivals) if old.memory.id not in self.retired]
        rivals = [old for old in rivals if old.memory.id not in new.memory.supersedes]
        nearest = set(sorted(rivals, key=new.nearness_to, reverse=True)[:_MOST_COMPARED])
        return [old for old in rivals if old in nearest or new.shares_predecessor_with(old)]

    def _is_about_same_code(self, new: _IndexedClaim, old: _IndexedClaim) -> bool:
        is_repeat = new.text == old.text
        if new.declarations and old.declarations:
            if new.declarations & old.declarations:
                return True
            new_names = {name for _, name in new.declarations}
            if new_names.isdisjoint(name for _, name in old.declarations):
                return is_repeat and self._verdict(old.memory).stale
        elif is_repeat or not new.paths or not old.paths or new.paths & old.paths:
            return True
        # The old memory's code may have moved, changed or not, to where the new one points.
        verdict = self._verdict(old.memory)
        return verdict.stale or any(pointer.path in new.paths for pointer in verdict.pointers)
