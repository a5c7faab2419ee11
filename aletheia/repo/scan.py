"""Asking one question of many files, and of only those again that have changed."""

from __future__ import annotations

import os
from binascii import crc32
from collections.abc import Callable, Sequence

from aletheia.clock import Deadline
from aletheia.repo.cache import Cache
from aletheia.repo.tree import Tree

_FILES_A_STEP = 500


class CachedScan:
    """Some files of a tree as they are now.

    The cache keeps each list of files and versions once, under its digest. An answer is the files
    that passed, with the digest of the list that it is true of.
    """

    def __init__(self, tree: Tree, cache: Cache, paths: Sequence[str]) -> None:
        self._cache = cache
        self._name = paths[0] if paths else ""  # tells it from other files that get one question
        self._versions: dict[str, int] = {}
        self._just_written: list[str] = []  # nothing can be kept about these
        for path in paths:
            version = tree.version(path)
            if version:
                self._versions[path] = version
            elif version == 0:
                self._just_written.append(path)
        self._digest = _digest_of(self._versions)
        self._differences: dict[int | None, list[str]] = {self._digest: []}
        self._is_kept = False

    def where(self, question: str, test: Callable[[str], bool], deadline: Deadline) -> list[str]:
        """Return the files that pass the test, sorted. Work done survives the deadline."""
        passing = self._settled_where(question, test, deadline) if self._versions else []
        for path in self._just_written:
            deadline.check()
            if test(path):
                passing.append(path)
        return sorted(passing)

    def _settled_where(
        self, question: str, test: Callable[[str], bool], deadline: Deadline
    ) -> list[str]:
        own_key = f"survey:{self._digest}:{question}"
        latest_key = f"latest survey:{self._name}:{question}"
        answer: list[str] | None = self._cache.get(own_key)
        if answer is not None:
            return answer
        digest, passed = self._cache.get(latest_key) or (None, [])
        untested = self._differing_from(digest)
        passing = sorted((self._versions.keys() & passed).difference(untested))
        for count, path in enumerate(untested):
            if deadline.remaining <= 0 and count >= _FILES_A_STEP:
                self._keep_part(latest_key, set(untested[count:]), passing)
            deadline.check()
            if test(path):
                passing.append(path)
        self._cache.put(own_key, passing)
        # A list is long, so a new one is kept only once the old one spares little work.
        if len(untested) > min(_FILES_A_STEP, len(self._versions) // 8):
            if not self._is_kept:
                self._cache.put(f"survey:{self._digest}", self._versions)
                self._is_kept = True
            self._cache.put(latest_key, (self._digest, passing))
        return list(passing)

    def _differing_from(self, digest: int | None) -> list[str]:
        if digest not in self._differences:
            earlier = self._cache.get(f"survey:{digest}") or {}
            self._differences[digest] = [
                path for path, version in self._versions.items() if earlier.get(path) != version
            ]
        return self._differences[digest]

    def _keep_part(self, key: str, untested: set[str], passing: list[str]) -> None:
        tested = {path: version for path, version in self._versions.items() if path not in untested}
        digest = _digest_of(tested)
        self._cache.put(f"survey:{digest}", tested)
        self._cache.put(key, (digest, passing))


def _digest_of(versions: dict[str, int]) -> int:
    return hash((crc32(os.fsencode("\0".join(versions))), *versions.values()))
