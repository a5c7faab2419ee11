"""Which memories only a change to their own files can affect, so that others need not load them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from aletheia.anchors.kinds import anchors_of
from aletheia.code.symbols import Symbols
from aletheia.errors import Unreadable
from aletheia.model import ACTIVE, Memory
from aletheia.workspace import Workspace

_KEY = "homebound memories"
_WORTH_SAVING = 1 / 50  # the share of them that must be new


class Homebound:
    """Keeps, for each such memory, its version and those of the files that showed it to be one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._versions: dict[str, int | None] = {}

    def refresh(self) -> None:
        self.memories_in_reach(())

    def memories_in_reach(self, changed: Collection[str]) -> list[Memory]:
        """Return the active memories, less those that a change to these paths leaves alone."""
        store, changed = self._workspace.store, set(changed)
        homes = self._homes_by_file()
        memories = [
            store.load(file)
            for file in store.unretired_versions()
            if file not in homes or file in changed or not changed.isdisjoint(homes[file])
        ]
        active = [memory for memory in memories if memory.status == ACTIVE]
        return sorted(active, key=lambda memory: (memory.id, memory.file))

    def _homes_by_file(self) -> dict[str, dict[str, int]]:
        store, cache = self._workspace.store, self._workspace.cache
        known: dict[str, Any] = cache.get(_KEY) or {}
        homes_by_file = {}
        versions = store.unretired_versions()
        learnt = {}
        try:
            for file, version in versions.items():
                known_version, homes = known.get(file, (None, None))
                if version != known_version or not self._are_unchanged(homes):
                    homes = self._homes_of(store.load(file)) if version else None
                    if homes is None:
                        continue
                    learnt[file] = (version, homes)
                homes_by_file[file] = homes
        finally:  # if time ran out, the next call carries on
            if len(learnt) > _WORTH_SAVING * len(known):
                kept = {file: entry for file, entry in known.items() if file in versions}
                cache.put(_KEY, kept | learnt)
        return homes_by_file

    def _homes_of(self, memory: Memory) -> dict[str, int] | None:
        """Return the versions of the only files that can affect the memory, if it has such."""
        elsewhere = _EverythingElse(self._workspace.symbols)
        if any(anchor.is_affected(elsewhere) for anchor in anchors_of(memory)):
            return None
        homes = {path: self._version(path) or 0 for path in elsewhere.spared}
        return homes if all(homes.values()) else None

    def _are_unchanged(self, homes: dict[str, int]) -> bool:
        for path, version in homes.items():  # noqa: SIM110 (a generator is three times slower)
            if self._version(path) != version:
                return False
        return True

    def _version(self, path: str) -> int | None:
        """Return the version of a regular file that is reached through no symlink."""
        if path not in self._versions:
            tree = self._workspace.tree
            try:
                self._versions[path] = tree.version(path) if tree.resolve(path) == path else None
            except Unreadable:
                self._versions[path] = None
        return self._versions[path]


class _EverythingElse:
    """A change to all but the paths that an anchor asks about."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.spared: set[str] = set()

    def touch_path(self, path: str) -> bool:
        self.spared.add(path)
        return False

    def touch_glob(self, glob: str) -> bool:
        return True

    def touch_name(self, file_name: str) -> bool:
        return True

    def touch_words(self, text: str) -> bool:
        return True
