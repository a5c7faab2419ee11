"""Everything that one operation sees of a project, opened together and closed together."""

from __future__ import annotations

import os

from aletheia.anchors.check import Checker
from aletheia.clock import Deadline
from aletheia.repo.cache import Cache
from aletheia.repo.git.worktree import WorkTree
from aletheia.repo.paths import STORE
from aletheia.repo.state import cache_folder
from aletheia.repo.versions import Versions
from aletheia.repo.view import View
from aletheia.store.carry_over import carry_over_state
from aletheia.store.reader import Store
from aletheia.store.search import Search


class Workspace:
    """A snapshot: it may not notice edits made after it was opened. Use it in a `with`."""

    def __init__(
        self, root: str, deadline: Deadline | None = None, disk: Versions | None = None
    ) -> None:
        has_store = os.path.isdir(os.path.join(root, STORE))
        self.root = root
        carry_over_state(root)
        self.cache = Cache(cache_folder(root) if has_store else None)
        self.tree = WorkTree(root, self.cache, disk)
        self.git = self.tree.git
        self.view = View(self.tree, self.cache, deadline, self.tree.private_paths)
        self.checker = Checker(self.view)
        self.symbols = self.checker.symbols
        self.store = Store(self.view, self.tree)
        self.search = Search(self.store)

    def current_store(self) -> Store:
        """Return the memories as they are now, for a writer that has just taken the lock."""
        tree = WorkTree(self.root, self.cache)
        return Store(self.view.of(tree), tree)

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_error: object) -> None:
        self.cache.close()
