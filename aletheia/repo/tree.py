"""One interface over the work tree, the index and any commit, so that one checker serves all."""

import hashlib
import os
from binascii import crc32
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from aletheia.errors import BeyondLimits, Missing, Unreadable

T = TypeVar("T")

MIB = 1 << 20
MAX_FILE_BYTES = 32 * MIB
_MOST_LINKS = 40

FILE, FOLDER, LINK, SPECIAL = "file", "folder", "link", "special"


class Tree:
    """A project's files at one moment. Paths are relative to its root, with `/`.

    A tree remembers what it has seen, so each operation makes its own.
    """

    def __init__(self) -> None:
        self._kinds: dict[str, str | None] = {}
        self._plain_folders: set[str] = set()  # known to be reached through no symlink
        self._files: list[str] | None = None
        self._derived: dict[str, Any] = {}
        self.is_repeatable = True  # until a file could not be read or parsed for a passing cause

    def files(self) -> list[str]:
        """Return the paths to search, sorted, without those that are ignored or in a store."""
        if self._files is None:
            self._files = self._list()
        return self._files

    def files_from(self, top: str) -> list[str]:
        """Return those of `files` that are at this path or under it, and maybe a few beside it."""
        paths = self.files()
        return paths[bisect_left(paths, top) : bisect_left(paths, top + "0")]  # "0" follows "/"

    def files_by_name(self) -> dict[str, list[str]]:
        """Return `files` by the last part of their paths."""
        return self.derived("by name", lambda: by_name(self.files()))

    def derived(self, name: str, compute: Callable[[], T]) -> T:
        """Return `compute()`, which is done once for as long as the same files are listed.

        It may go by `files`, `nested_files` and `is_vendored`, but by nothing in a file.
        """
        kept = self._kept_with_listing()
        if name not in kept:
            kept[name] = compute()
        value: T = kept[name]
        return value

    def keep(self, key: object, result: object) -> None:
        """Offer later trees a result that follows from this one's files, and from nothing else."""

    def kept(self, key: object) -> Any:
        """Return what was given to `keep`, if no file that had been looked at has changed since."""
        return None

    def nested_files(self) -> list[str]:
        """Return the files of checked-out submodules and nested clones, which `files` leaves out.

        Names are looked up there, but no verdict's search may depend on what is checked out.
        """
        return []

    def is_vendored(self, path: str) -> bool:
        """Tell whether the file is a dependency's or a build's output, and not our own."""
        raise NotImplementedError

    def is_declared_own(self, path: str) -> bool:
        """Tell whether .gitattributes says that it is our own, whatever it looks like."""
        return False

    def version(self, path: str) -> int | None:
        """Return a number that changes with the content: 0 if unsure, None if not a file."""
        raise NotImplementedError

    def versions(self, paths: list[str]) -> dict[str, int]:
        """Return the versions of the regular files among these paths, in their order."""
        pairs = zip(paths, map(self.version, paths), strict=True)
        return {path: version for path, version in pairs if version is not None}

    def kind(self, path: str) -> str | None:
        """Return what stands at `path` itself, following no symlink."""
        if path not in self._kinds:
            self._kinds[path] = self._kind(path)
        return self._kinds[path]

    def admit(self, folder: str) -> None:
        """Let the files of a folder of our own be read, although it may be outside the root."""
        self._plain_folders.add(folder)

    def resolve(self, path: str) -> str:
        """Return `path` with symlinks followed, or raise if nothing is there inside the root."""
        folder, _, name = path.rpartition("/")
        if folder in self._plain_folders and name != ".." and self.kind(path) in (FILE, FOLDER):
            return path
        real = self._follow(path)
        if real == path:
            self._plain_folders.add(folder)
        return real

    def _follow(self, path: str) -> str:
        reached: list[str] = []
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            part = pending.pop()
            if part in ("", "."):
                continue
            if part == "..":
                if not reached:
                    raise _leaves_project(path)
                reached.pop()
                continue
            here = "/".join([*reached, part])
            kind = self.kind(here)
            if kind is None:
                raise self._absence(path)
            if kind != LINK:
                reached.append(part)
                continue
            links += 1
            if links > _MOST_LINKS:
                raise Unreadable(f"{path} is a loop of symlinks")
            target = self.link_target(here)
            if target.startswith("/") or target[1:3] == ":/":
                raise _leaves_project(path)
            pending += target.split("/")[::-1]
        return "/".join(reached) or "."

    def content_id(self, path: str) -> str:
        """Return git's id for the content of a regular file."""
        return self._content_id(self._regular(path))

    def read(self, path: str) -> bytes:
        """Return a regular file's bytes: those that `content_id` named, if that was asked."""
        return self._read(self._regular(path))

    def link_target(self, path: str) -> str:
        raise NotImplementedError

    def _regular(self, path: str) -> str:
        real = self.resolve(path)
        kind = self.kind(real)
        if kind != FILE:
            what = "a folder" if kind == FOLDER else "a pipe, socket or device"
            raise Unreadable(f"{path} is {what}, not a regular file")
        return real

    def _absence(self, path: str) -> Unreadable:
        return Missing(f"{path} does not exist")

    def _kept_with_listing(self) -> dict[str, Any]:
        return self._derived

    def _list(self) -> list[str]:
        raise NotImplementedError

    def _kind(self, path: str) -> str | None:
        raise NotImplementedError

    def _content_id(self, path: str) -> str:
        raise NotImplementedError

    def _read(self, path: str) -> bytes:
        raise NotImplementedError


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for path in paths:
        grouped.setdefault(path.rpartition("/")[2], []).append(path)
    return grouped


def _leaves_project(path: str) -> Unreadable:
    return Unreadable(f"{path} leads outside the project through a symlink")


def require_size(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BeyondLimits(f"{path} is over the limit of 32 MiB for a searched file")


def blob_id(data: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def version_of_blob(path: str, object_id: str) -> int:
    return int(object_id[:15], 16) ^ crc32(os.fsencode(path))


def digest_of(versions: dict[str, int]) -> int | None:
    """Return one number for all the versions, or None if any of them is not to be trusted."""
    if not all(versions.values()):
        return None
    return hash((crc32(os.fsencode("\0".join(versions))), *versions.values()))
