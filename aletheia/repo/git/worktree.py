"""The files on disk."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Callable, Iterable
from functools import cached_property

from aletheia.errors import GitError, Unreadable
from aletheia.repo.cache import Cache
from aletheia.repo.git.command import Git
from aletheia.repo.git.filters import require_clear
from aletheia.repo.git.privacy import private_paths
from aletheia.repo.git.submodules import submodule_paths
from aletheia.repo.git.vendoring import Vendoring
from aletheia.repo.ignore import walk
from aletheia.repo.paths import STORE, folders_above, in_a_store, is_linked_work_tree
from aletheia.repo.process import start_aside
from aletheia.repo.tree import FILE, FOLDER, LINK, SPECIAL, Tree, blob_id, require_size
from aletheia.repo.versions import Versions

_LIST_FILES = ("ls-files", "-tcoz", "--exclude-standard", "-x", STORE)
_MOST_FOR_ONE_CORE = 3_000
_FIRST_READ = 1 << 16
_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class WorkTree(Tree):
    """The project as it is on disk. Git, where there is a repository, says what is ignored."""

    def __init__(self, root: str, cache: Cache, disk: Versions | None = None) -> None:
        super().__init__()
        self.root = root
        self.git = Git(root)
        self._base = os.path.join(root, "")
        self._cache = cache
        self._disk = disk or Versions()
        self._versions: dict[str, int | None] = {}
        self._ids: dict[str, str] = {}
        self._last_hashed = ("", b"")
        self._tracked: set[str] = set()
        self._vendoring = Vendoring(self, self.git, self._tracked)
        self._sparse: set[str] = set()
        self._is_private: dict[str, bool] = {}
        self._narrow_listings_left = 2
        self._listing: Callable[[], bytes] | None = None

    def version(self, path: str) -> int | None:
        if path not in self._versions:
            try:
                status = os.lstat(self._base + path)
                self._versions[path] = (
                    self._disk.of(status, self._base + path)
                    if stat.S_ISREG(status.st_mode)
                    else None
                )
            except (OSError, ValueError):  # the latter for a NUL, which no path can hold
                # Absent from a sparse checkout is not the same as deleted: reading it will say so.
                self._versions[path] = 0 if path in self._sparse else None
        return self._versions[path]

    def versions(self, paths: list[str]) -> list[int | None]:
        unseen = [path for path in paths if path not in self._versions]
        if len(unseen) > _MOST_FOR_ONE_CORE:
            own, other = unseen[::2], unseen[1::2]
            wait = start_aside(lambda: [self.version(path) for path in other])
            super().versions(own)
            self._versions.update(zip(other, wait(), strict=True))
        return super().versions(paths)

    def files_from(self, top: str) -> list[str]:
        """Ask git about just that path the first few times, which is far quicker than all."""
        if self._listing is None and self.git.in_repository and self._narrow_listings_left:
            self._narrow_listings_left -= 1
            try:
                if tagged := self.git.fields(*_LIST_FILES, "--", f":(literal){top}"):
                    return self._untagged(tagged)
            except GitError:
                pass
        return super().files_from(top)

    def versions_in(self, folder: str) -> dict[str, int]:
        """Return the versions of a folder's own Markdown files, ignored or not, in one pass."""
        return self._disk.in_folder(self.root, folder)

    def private_paths(self, paths: Iterable[str]) -> set[str]:
        """Return the paths whose text a teammate would not get from git in the clear.

        They are ignored, encrypted by a filter, in `.git`, or lead to such a file. If git cannot
        tell, that is all of them.
        """
        asked = set(paths)
        if unknown := asked - self._is_private.keys():
            private = private_paths(self.root, list(unknown))
            self._is_private |= {path: path in private for path in unknown}
        return {path for path in asked if self._is_private[path]}

    def is_vendored(self, path: str) -> bool:
        return self._vendoring.is_vendored(path)

    def is_declared_own(self, path: str) -> bool:
        return self._vendoring.stated.get(path) is False

    def nested_files(self) -> list[str]:
        return self._nested_files

    @cached_property
    def _nested_files(self) -> list[str]:
        # Git lists a nested clone with a slash, and a submodule like a file.
        declared = submodule_paths(self.git.top or self.root)
        prefix = self.git.prefix
        paths = []
        for entry in self.files():
            has_extension = "." in entry[entry.rfind("/") + 1 :]
            if has_extension and not (declared and prefix + entry in declared):
                continue
            folder = entry.removesuffix("/")
            if not os.path.lexists(f"{self._base}{folder}/.git") or self.kind(folder) != FOLDER:
                continue
            if not is_linked_work_tree(self._base + folder):
                inner = WorkTree(self._base + folder, self._cache)
                paths += [f"{folder}/{path}" for path in inner.files() + inner.nested_files()]
        return paths

    def start_listing(self) -> None:
        """Have git work on `files` while the caller does something else."""
        if self._listing is None and self.git.in_repository:
            with contextlib.suppress(GitError):
                self._listing = self.git.start(*_LIST_FILES)

    def link_target(self, path: str) -> str:
        target = os.readlink(self._base + path)
        if os.path.isabs(target):
            try:
                folder = os.path.dirname(self._base + path)
                target = os.path.relpath(os.path.realpath(target), folder)
            except ValueError:  # on another drive
                pass
        return target.replace(os.sep, "/")

    def _list(self) -> list[str]:
        self.start_listing()
        try:
            tagged = os.fsdecode(self._listing()).split("\0")[:-1] if self._listing else []
        except GitError:
            tagged = []
        if not tagged:
            return walk(self.root)
        return self._untagged(tagged)

    def _untagged(self, tagged: list[str]) -> list[str]:
        """Return the paths that git listed, sorted, and note which are tracked and sparse."""
        self._sparse.update(entry[2:] for entry in tagged if entry[0] == "S")
        self._tracked.update(entry[2:] for entry in tagged if entry[0] != "?")
        paths = [entry[2:] for entry in tagged if STORE not in entry or not in_a_store(entry[2:])]
        # Git's order is nearly right, and it names a file in conflict more than once.
        return sorted(dict.fromkeys(paths))

    def _kind(self, path: str) -> str | None:
        if self._versions.get(path):
            return FILE
        try:
            status = os.lstat(self._base + path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError) as error:
            raise _cannot_read(path, error) from error
        kind = _KINDS.get(stat.S_IFMT(status.st_mode), SPECIAL)
        self._versions.setdefault(
            path, self._disk.of(status, self._base + path) if kind == FILE else None
        )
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
        listed = set(self.files())
        return listed, self._sparse.union(*map(folders_above, self._sparse))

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
        try:
            data, status = _read_file(self._base + path, path)
        except OSError as error:
            raise _cannot_read(path, error) from error
        # Facts are filed under the id, so they must never come from other bytes.
        version = self._disk.of(status, self._base + path)
        is_untouched = version != 0 and version == self._versions.get(path)
        if path in self._ids and not is_untouched and blob_id(data) != self._ids[path]:
            del self._ids[path]
            self._versions[path] = 0
            raise Unreadable(f"{path} changed while it was being read")
        return require_clear(path, data)


def _read_file(location: str, path: str) -> tuple[bytes, os.stat_result]:
    """Return the content and the status just after, in few calls: a search reads thousands."""
    descriptor = os.open(location, _OPEN_FLAGS)
    try:
        data = os.read(descriptor, _FIRST_READ)
        while len(data) < (status := os.fstat(descriptor)).st_size:
            require_size(path, status.st_size)
            if not (rest := os.read(descriptor, status.st_size - len(data))):
                break
            data += rest
        return data, status
    finally:
        os.close(descriptor)


def _cannot_read(path: str, error: Exception) -> Unreadable:
    return Unreadable(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}")
