"""A tree together with the cache that speeds up questions about it."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from aletheia.clock import Deadline
from aletheia.repo.cache import Cache
from aletheia.repo.tree import MIB, Tree, digest_of
from aletheia.text.decoding import is_binary, legible, to_source
from aletheia.text.display import lines_of

T = TypeVar("T")

_FILES_A_STEP = 500
_MOST_BYTES_KEPT = 4 * MIB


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
        self._scans: dict[tuple[str, ...], _Scan] = {}
        self._sources: dict[str, bytes] = {}  # by content id
        self._bytes_kept = 0

    def of(self, tree: Tree) -> "View":
        """Return a view of another tree with the same cache, since facts follow content."""
        return View(tree, self.cache, self.deadline, self.private_paths)

    def source(self, path: str) -> bytes:
        content_id = self.tree.content_id(path)
        if content_id not in self._sources:
            if self._bytes_kept > _MOST_BYTES_KEPT:
                self._sources, self._bytes_kept = {}, 0
            self._sources[content_id] = to_source(self.tree.read(path))
            self._bytes_kept += len(self._sources[content_id])
        return self._sources[content_id]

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
        if paths not in self._scans:
            self._scans[paths] = _Scan(self.cache, self.tree.versions(list(paths)))
        return self._scans[paths].where(question, test, self.deadline)


class _Scan:
    """Asks one question of many files, and of only those again that have changed.

    The cache keeps each list of files and versions once, under its digest. An answer is the files
    that passed, with the digest of the list that it is true of.
    """

    def __init__(self, cache: Cache, versions: dict[str, int]) -> None:
        self._cache = cache
        self._name = next(iter(versions), "")  # tells it from other files that get one question
        self._just_written = [path for path, version in versions.items() if not version]
        for path in self._just_written:  # nothing can be kept about these
            del versions[path]
        self._versions = versions
        self._digest = digest_of(versions)
        self._differences: dict[int | None, list[str]] = {self._digest: []}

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
        own_key = f"scan:{self._digest}:{question}"
        latest_key = f"latest scan:{self._name}:{question}"
        if (answer := self._cache.get(own_key)) is not None:
            return list(answer)
        digest, passed = self._cache.get(latest_key) or (None, [])
        untested = self._differing_from(digest)
        passing = sorted((self._versions.keys() & passed).difference(untested))
        for count, path in enumerate(untested):
            if deadline.remaining <= 0 and count >= _FILES_A_STEP:
                self._keep(latest_key, passing, set(untested[count:]))
            deadline.check()
            if test(path):
                passing.append(path)
        self._cache.put(own_key, passing)
        # A list is long, so a new one is kept only once the old one spares little work.
        if len(untested) > min(_FILES_A_STEP, len(self._versions) // 8):
            self._keep(latest_key, passing, set())
        return passing

    def _differing_from(self, digest: int | None) -> list[str]:
        if digest not in self._differences:
            earlier = self._cache.get(f"scan:{digest}") or {}
            self._differences[digest] = [
                path for path, version in self._versions.items() if earlier.get(path) != version
            ]
        return self._differences[digest]

    def _keep(self, key: str, passing: list[str], untested: set[str]) -> None:
        tested = {path: version for path, version in self._versions.items() if path not in untested}
        digest = digest_of(tested)
        self._cache.fact(f"scan:{digest}", lambda: tested)
        self._cache.put(key, (digest, passing))
