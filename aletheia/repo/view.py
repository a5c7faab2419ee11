"""A tree together with the cache that speeds up questions about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from aletheia.clock import Deadline
from aletheia.repo.cache import Cache
from aletheia.repo.scan import CachedScan
from aletheia.repo.tree import Tree
from aletheia.text.decoding import is_binary, legible, to_source
from aletheia.text.display import lines_of

T = TypeVar("T")


class View:
    def __init__(
        self,
        tree: Tree,
        cache: Cache,
        deadline: Deadline | None = None,
        private_paths: Callable[[Iterable[str]], set[str]] = lambda paths: set(),
    ) -> None:
        """`private_paths` picks out the files that a teammate would not get in the clear."""
        self.tree = tree
        self.cache = cache
        self.deadline = deadline or Deadline()
        self.private_paths = private_paths
        self.files_by_glob: dict[str, list[str]] = {}  # for `globs`, since many rules share one
        self._surveys: dict[tuple[str, ...], CachedScan] = {}

    def of(self, tree: Tree) -> View:
        """Return a view of another tree with the same cache, since facts follow content."""
        return View(tree, self.cache, self.deadline, self.private_paths)

    def source(self, path: str) -> bytes:
        return to_source(self.tree.read(path))

    def lines(self, path: str) -> list[str]:
        """Return a text file's lines for display, which a private file has none of."""
        source = self.source(path)
        if is_binary(source) or self.private_paths([path]):
            return []
        return lines_of(self.legible(path, source))

    def legible(self, path: str, source: bytes) -> bytes:
        """Return some of a file's source for display, with text in a legacy encoding put right."""
        return source if source.isascii() else legible(source, self.tree.read(path))

    def key(self, path: str, question: str) -> str:
        return f"{self.tree.content_id(path)}:{question}"

    def fact(self, path: str, question: str, compute: Callable[[], T]) -> T:
        """Return `compute()`, cached. It must depend only on `question` and the file's content."""

        def in_time() -> T:
            self.deadline.check()
            return compute()

        return self.cache.fact(self.key(path, question), in_time)

    def paths_where(
        self, paths: Iterable[str], question: str, test: Callable[[str], bool]
    ) -> list[str]:
        """Return the regular files among `paths` whose content passes `test`.

        Only the files that have changed since the question was last asked of them are tested.
        """
        paths = tuple(paths)
        if paths not in self._surveys:
            self._surveys[paths] = CachedScan(self.tree, self.cache, paths)
        return self._surveys[paths].where(question, test, self.deadline)
