"""Everything that one operation sees of a project, opened together and closed together."""

from __future__ import annotations

from aletheia.anchors.check import Checker
from aletheia.clock import Deadline
from aletheia.repo.cache import Cache
from aletheia.repo.disk import Disk
from aletheia.repo.git.listing import Lister
from aletheia.repo.git.worktree import WorkTree
from aletheia.repo.paths import has_store
from aletheia.repo.state import cache_folder, is_state_in_place, personal_cache_folder
from aletheia.repo.view import View
from aletheia.store.dependents import Dependents, DependentsTable
from aletheia.store.personal import PersonalStore
from aletheia.store.reader import Parsed, Store
from aletheia.store.search.index import MemoryIndex


class _State:
    """What one workspace can hand on to the next. Each part checks for itself what has changed."""

    def __init__(self, root: str, cache: Cache, *, is_watched: bool) -> None:
        self.cache = cache
        self.lister = Lister(Disk(root, is_watched=is_watched))
        self.memories: Parsed = {}
        self.dependents = DependentsTable()

    def close(self) -> None:
        self.cache.close()
        self.lister.disk.close()


# By root and whether it is personal, the least recently used first; none that is in use.
_kept: dict[tuple[str, bool], _State] = {}
_most_kept = 0


def keep_state(projects: int = 8) -> None:
    """Let what a workspace learns serve the next, and have files watched where that is safe.

    This is for a process that answers many requests. `keep_state(0)` ends it.
    """
    global _most_kept
    _most_kept = projects
    _drop_oldest()


def save_kept_state() -> None:
    """Write what the kept caches have learnt, which is best done while nobody waits."""
    for state in _kept.values():
        state.cache.save()


def _drop_oldest() -> None:
    while len(_kept) > _most_kept:
        _kept.pop(next(iter(_kept))).close()


def _state_of(root: str, is_personal: bool) -> _State:
    folder = cache_folder(root) if has_store(root) else None
    if is_personal:
        folder = personal_cache_folder(root)
    if state := _kept.pop((root, is_personal), None):
        if state.cache.is_still_in(folder):
            state.lister.disk.refresh()
            return state
        state.close()
    return _State(root, Cache(folder), is_watched=_most_kept > 0)


class Workspace:
    """It sees every edit that was finished before it was opened. Use it in a `with`."""

    def __init__(
        self, root: str, deadline: Deadline | None = None, *, personal: bool = False
    ) -> None:
        """With `personal`, its store is the user's own in place of the project's."""
        self.root = root
        self._key = (root, personal)
        if not is_state_in_place(root):
            from aletheia.store.carry_over import carry_over_state  # it loads the writer

            carry_over_state(root)
        self._state = state = _state_of(root, personal)
        self._is_open = True
        self.cache = state.cache
        self.tree = WorkTree(root, self.cache, state.lister)
        self.git = self.tree.git
        self.view = View(self.tree, self.cache, deadline, self.tree.private_paths)
        self.checker = Checker(self.view)
        self.symbols = self.checker.symbols
        self.store = (PersonalStore if personal else Store)(self.view, self.tree, state.memories)
        self.search = MemoryIndex(self.store)
        self.dependents = Dependents(self.store, state.dependents)

    def current_store(self) -> Store:
        """Return the memories as they are now, for a writer that has just taken the lock."""
        self._state.lister.disk.refresh()
        tree = WorkTree(self.root, self.cache, self._state.lister)
        return type(self.store)(self.view.of(tree), tree, self._state.memories)

    def close(self) -> None:
        if not self._is_open:
            return
        self._is_open = False
        if _most_kept and self.cache.path and self._key not in _kept:
            _kept[self._key] = self._state
            _drop_oldest()
        else:
            self._state.close()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
