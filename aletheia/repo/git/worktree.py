"""The files on disk."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from aletheia.errors import Unreadable
from aletheia.repo.cache import Cache
from aletheia.repo.disk import Disk, version_of
from aletheia.repo.git.command import Git
from aletheia.repo.git.filters import require_clear
from aletheia.repo.git.listing import Lister, Listing
from aletheia.repo.git.privacy import Privacy
from aletheia.repo.git.submodules import submodule_paths
from aletheia.repo.git.vendoring import Vendoring
from aletheia.repo.paths import folder_of, folders_above, in_a_store, is_linked_work_tree
from aletheia.repo.tree import FILE, FOLDER, Tree, blob_id, require_size

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class WorkTree(Tree):
    """The project as it is on disk. Git, where there is a repository, says what is ignored."""

    def __init__(self, root: str, cache: Cache, lister: Lister | None = None) -> None:
        super().__init__()
        self.root = root
        self.git = Git(root)
        self._base = os.path.join(root, "")
        self._cache = cache
        self._lister = lister or Lister(Disk(root))
        self.disk = self._lister.disk
        # Copies, since a tree must go on seeing a file as it first did.
        self._kinds = self.disk.kinds.copy()
        self._versions = self.disk.versions.copy()
        self._results = self.disk.results
        self._unwatched_looks = self.disk.unwatched_looks
        self._ids: dict[str, str] = {}
        self._outside: set[str] = set()
        self._last_hashed = ("", b"")
        self._is_private: dict[str, bool] = {}

    def admit_outside(self, versions: dict[str, int]) -> dict[str, int]:
        """Let these files be read by their absolute paths, and return them."""
        for path, version in versions.items():
            self.admit(folder_of(path))
            self._kinds[path], self._versions[path] = FILE, version
        self._outside.update(versions)
        return versions

    def version(self, path: str) -> int | None:
        if path not in self._versions:
            try:
                self.kind(path)
            except Unreadable:
                return None
        if self._kinds[path] is None and self._files is not None and path in self._listing.sparse:
            return 0  # absent from a sparse checkout is not deleted: reading it will say so
        return self._versions[path]

    def versions(self, paths: list[str]) -> dict[str, int]:
        known = self._versions.get
        return {
            path: version
            for path in paths
            if (version := known(path) or self.version(path)) is not None
        }

    def keep(self, key: object, result: object) -> None:
        # Any earlier look counts, as its answer may have been used again without asking.
        is_all_watched = self.disk.is_watched and self.disk.unwatched_looks == self._unwatched_looks
        if is_all_watched and self.is_repeatable:
            self._results[key] = (result, vars(self).get("_listing"))

    def kept(self, key: object) -> Any:
        result, listing = self._results.get(key, (None, None))
        return result if listing is None or listing is self._listing else None

    def private_paths(self, paths: Iterable[str]) -> set[str]:
        """Return the paths whose text a teammate would not get from git in the clear.

        They are ignored, encrypted by a filter, in `.git`, or lead to such a file. If git cannot
        tell, that is all of them.
        """
        asked = set(paths)
        if unknown := asked - self._is_private.keys():
            private = self._privacy.private_paths(unknown, lambda: self._listing.tracked)
            self._is_private |= {path: path in private for path in unknown}
        return {path for path in asked if self._is_private[path]}

    def is_vendored(self, path: str) -> bool:
        return self._vendoring.is_vendored(path)

    def is_declared_own(self, path: str) -> bool:
        return self._vendoring.stated.get(path) is False

    def nested_files(self) -> list[str]:
        return self.derived("nested files", lambda: list(self._list_nested()))

    def _list_nested(self) -> Iterable[str]:
        for folder in self._nested_folders:
            self.is_repeatable = False
            inner = WorkTree(self._base + folder, self._cache)
            yield from (f"{folder}/{path}" for path in inner.files() + inner.nested_files())

    @cached_property
    def _nested_folders(self) -> list[str]:
        kept = self._listing.derived
        if "nested" not in kept:
            kept["nested"] = list(self._repositories_among(self.files()))
        return [each for each in kept["nested"] if not is_linked_work_tree(self._base + each)]

    def _repositories_among(self, entries: list[str]) -> Iterable[str]:
        # Git lists a nested clone with a slash, and a submodule like a file.
        declared = submodule_paths(self.git.top or self.root)
        prefix = self.git.prefix
        for entry in entries:
            has_extension = "." in entry[entry.rfind("/") + 1 :]
            if has_extension and not (declared and prefix + entry in declared):
                continue
            folder = entry.removesuffix("/")
            if os.path.lexists(f"{self._base}{folder}/.git") and self.kind(folder) == FOLDER:
                yield folder

    @cached_property
    def _listing(self) -> Listing:
        return self._lister.listing(self.git)

    @cached_property
    def _privacy(self) -> Privacy:
        if self.disk.is_watched:  # git's answers follow from what its listing does
            return self.derived("privacy", lambda: Privacy(self.root))
        return Privacy(self.root)

    @cached_property
    def _vendoring(self) -> Vendoring:
        return self.derived("vendoring", lambda: Vendoring(self, self.git, self._listing.tracked))

    def _kept_with_listing(self) -> dict[str, Any]:
        # Nothing watches what another repository lists.
        return self._derived if self._nested_folders else self._listing.derived

    def link_target(self, path: str) -> str:
        target = os.readlink(self._base + path)
        if os.path.isabs(target):
            self.is_repeatable = False  # it may pass through links outside the project
            folder = os.path.dirname(self._base + path)
            with suppress(ValueError):  # on another drive
                target = os.path.relpath(os.path.realpath(target), folder)
        return target.replace(os.sep, "/")

    def _list(self) -> list[str]:
        return self._listing.files

    def _kind(self, path: str) -> str | None:
        try:
            kind, self._versions[path] = self.disk.look_at(path)
        except (OSError, ValueError) as error:  # the latter for a NUL, which no path can hold
            raise self._failure(path, error) from error
        return kind

    def _absence(self, path: str) -> Unreadable:
        if not in_a_store(path):
            listed, sparse = self._partial_listing
            if path in sparse:
                return Unreadable(f"{path} is outside the sparse checkout")
            for folder in listed.intersection(folders_above(path)):
                if self.kind(folder) == FOLDER and not self.kind(folder + "/.git"):
                    return Unreadable(f"{path} is in submodule {folder}, which is not checked out")
        return super()._absence(path)

    @cached_property
    def _partial_listing(self) -> tuple[set[str], set[str]]:
        """What git lists, and the files and folders that a sparse checkout leaves out.

        Both are empty, and git is spared, where nothing suggests submodules or a sparse checkout.
        """
        top = self.git.top
        signs = (".git", ".gitmodules", ".git/info/sparse-checkout")  # a file .git is a link
        if top is None or not any(os.path.isfile(os.path.join(top, sign)) for sign in signs):
            return set(), set()
        sparse = self._listing.sparse
        return self.derived(
            "partial", lambda: (set(self.files()), sparse.union(*map(folders_above, sparse)))
        )

    def _content_id(self, path: str) -> str:
        if path not in self._ids:
            version = self.version(path)
            known_version, content_id = self._cache.get("id:" + path) or (None, "")
            if not version or version != known_version:
                data = self._read(path)
                content_id = blob_id(data)
                self._last_hashed = (path, data)
                if version:
                    self._cache.put("id:" + path, (version, content_id))
            self._ids[path] = content_id
        return self._ids[path]

    def _read(self, path: str) -> bytes:
        if self._last_hashed[0] == path:
            return self._last_hashed[1]
        location = path if path in self._outside else self._base + path
        try:
            with open(os.open(location, _OPEN_FLAGS), "rb", buffering=0) as file:
                require_size(path, os.fstat(file.fileno()).st_size)
                data, status = file.readall() or b"", os.fstat(file.fileno())
        except OSError as error:
            raise self._failure(path, error) from error
        # Facts are filed under the id, so they must never come from other bytes.
        version = version_of(status, location)
        is_untouched = version != 0 and version == self._versions.get(path)
        if path in self._ids and not is_untouched and blob_id(data) != self._ids[path]:
            del self._ids[path]
            self._versions[path] = 0
            self.is_repeatable = False
            raise Unreadable(f"{path} changed while it was being read")
        return require_clear(path, data)

    def _failure(self, path: str, error: Exception) -> Unreadable:
        self.is_repeatable = False
        return Unreadable(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}")
